//! Whether an application still answers, has read its input, and has finished with it.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::codes;
use super::driver::AppDriver;
use super::process::Process;
use super::x11::Window;
use crate::error::{Error, Result};
use crate::text::quote;

/// How often a slow request asks whether the application still answers, and how long an answer may take.
const PULSE: Duration = Duration::from_millis(250);
const SILENCE: Duration = Duration::from_secs(1);
/// No event says that a process is idle. Two looks span a frame, since toolkits put work off until the next.
const IDLE_GAP: Duration = Duration::from_millis(17);
const COMMAND_DELAY: Duration = Duration::from_millis(300);
const LONGEST_IDLE_WAIT: Duration = Duration::from_secs(2);

impl AppDriver<'_> {
    /// Does the work once the application has shown that it answers, so that no input waits in its queue.
    /// If it stops answering or closes, that is what the error says.
    pub async fn supervise<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.settle().await?;
        let answer = tokio::select! {
            biased;
            answer = work => answer,
            closed = self.watch() => Err(closed),
        };
        answer.map_err(|error| if self.is_running() { error } else { self.closed() })
    }

    /// Waits until the application has dealt with all that was sent. Closing is one way to.
    pub async fn settle(&self) -> Result<()> {
        self.answer_to(self.ping()).await
    }

    /// Waits until it has also finished what that set off, such as saving a file and closing a dialog: its threads
    /// sleep, and its windows stay as they are. Of one that is never idle, it is enough that it answers.
    pub async fn wait_until_idle(&self) -> Result<()> {
        self.progress.restart_default_limit();
        let end = Instant::now() + LONGEST_IDLE_WAIT.min(self.progress.time_left() / 2);
        let mut earlier = None;
        while self.is_running() {
            self.settle().await?;
            self.display.ping_manager().await?;
            let windows = self.all_windows().await?;
            if let Some(active) = windows.iter().find(|window| window.is_active) {
                *self.app.focused_window.lock() = Some(active.id);
            }
            let now = (!self.process.is_busy()).then_some(windows);
            if (now.is_some() && now == earlier) || Instant::now() >= end {
                break;
            }
            earlier = now;
            sleep(IDLE_GAP).await;
        }
        self.progress.restart_default_limit();
        Ok(())
    }

    /// A modal dialog that has been submitted may stay for a moment while the application sleeps, as GTK's does to
    /// check a file's name. Keys would be lost in it. So this waits until it, or another window, has come or gone.
    pub async fn wait_for_dialog(&self, before: &[Window]) -> Result<()> {
        if !before.first().is_some_and(|front| front.is_modal) {
            return Ok(());
        }
        self.wait_until_idle().await?;
        let end = Instant::now() + LONGEST_IDLE_WAIT.min(self.progress.time_left() / 2);
        let is_same = |now: Vec<Window>| now.iter().map(|it| it.id).eq(before.iter().map(|it| it.id));
        while is_same(self.all_windows().await?) && Instant::now() < end {
            self.display.change().await;
        }
        Ok(())
    }

    /// An application may enable its commands on a timer, as a file manager does Cut after a click on a file. It drops
    /// a shortcut that comes sooner than a person's would, and nothing tells that it has.
    pub async fn wait_for_commands(&self) -> Result<()> {
        let acted_at = *self.app.acted_at.lock();
        let Some(rest) = acted_at.and_then(|at| COMMAND_DELAY.checked_sub(at.elapsed())) else { return Ok(()) };
        sleep(rest.min(self.progress.time_left() / 2)).await;
        self.wait_until_idle().await
    }

    /// If time runs out meanwhile, the application is to blame. Afterwards it no longer is.
    pub async fn answer_to<T>(&self, question: impl Future<Output = Result<T>>) -> Result<T> {
        let earlier = self.progress.obstacle().filter(codes::may_pass);
        self.progress.set_obstacle(Some(self.hung()));
        let answer = question.await;
        self.progress.set_obstacle(Some(earlier.unwrap_or_else(|| self.slow())));
        answer
    }

    async fn ping(&self) -> Result<()> {
        let Some(window) = self.all_windows().await?.into_iter().next() else { return Ok(()) };
        let end = Instant::now() + SILENCE / 2;
        // One that answers no pings has read its input once it sleeps again.
        while !self.display.ping(window.id).await? && self.process.is_busy() && Instant::now() < end {
            sleep(IDLE_GAP).await;
        }
        Ok(())
    }

    /// Ends when the application does. A large tree gets the time that it needs, while the application answers.
    async fn watch(&self) -> Error {
        loop {
            sleep(PULSE).await;
            if !self.is_running() {
                // An action whose last step closed it has yet to see that.
                sleep(SILENCE).await;
                return self.closed();
            }
            if timeout(SILENCE, self.ping()).await.is_err() {
                // A connection that has failed fails the work too.
                drop(self.settle().await);
            } else if self.is_long_read() {
                self.progress.restart_default_limit();
            }
        }
    }

    /// A read that is only one of many attempts must not put the end off for ever.
    fn is_long_read(&self) -> bool {
        self.is_reading.load(Ordering::Relaxed)
            && self.progress.obstacle().is_none_or(|obstacle| !codes::may_pass(&obstacle))
    }

    fn is_running(&self) -> bool {
        Process::is_running(self.process.number, self.process.started)
    }

    fn hung(&self) -> Error {
        codes::APP_HUNG.error(format!("{} is not answering", quote(&self.process.id)))
    }

    fn slow(&self) -> Error {
        codes::APP_SLOW.error(format!("{} answers, but has not finished", quote(&self.process.id)))
    }

    fn closed(&self) -> Error {
        codes::APP_CLOSED.error(format!("{} has closed", quote(&self.process.id)))
    }
}
