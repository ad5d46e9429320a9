//! One request to one approved application: its windows, and the ways by which input leaves for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use atspi_common::Role;

use super::bus::Bus;
use super::codes;
use super::process::Process;
use super::session::{App, Call};
use super::tree::Accessible;
use super::x11::{Aim, Display, Sent, Stroke, Window};
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::progress::{Checkpoint, Progress, Receipt};
use crate::text::quote;

pub struct AppDriver<'a> {
    pub call: Call<'a>,
    pub display: &'a Display,
    pub bus: &'a Bus,
    pub progress: &'a Progress,
    pub app: Arc<App>,
    pub process: Process,
    /// The window that the script keeps to.
    pub window: Option<u32>,
    /// Set while one long read is under way.
    pub is_reading: AtomicBool,
}

/// Input on its way. If it has not left when this is dropped, it never will, and the outcome is as it was.
struct Sending<'a> {
    before: Checkpoint<'a>,
    is_settled: Arc<AtomicBool>,
}

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        if !self.is_settled.swap(true, Ordering::SeqCst) {
            self.before.restore();
        }
    }
}

impl<'a> AppDriver<'a> {
    pub fn new(call: Call<'a>, app: Arc<App>, process: Process, window: Option<u32>) -> Self {
        let Call { system, progress, .. } = call;
        let (display, bus) = (&system.display, &system.bus);
        Self { call, display, bus, progress, app, process, window, is_reading: AtomicBool::new(false) }
    }

    /// The windows that the script may use, the front one first. With one to keep to, that and its dialogs.
    pub async fn windows(&self) -> Result<Vec<Window>> {
        let all = self.all_windows().await?;
        let parent_of = |id: &u32| all.iter().find(|window| window.id == *id)?.parent;
        let is_within = |window: &&Window| {
            let mut lineage = std::iter::successors(Some(window.id), parent_of).take(all.len());
            self.window.is_none_or(|kept| lineage.any(|id| id == kept))
        };
        let windows: Vec<_> = all.iter().filter(is_within).cloned().collect();
        match (windows.is_empty(), self.window) {
            (false, _) => Ok(windows),
            (true, Some(id)) => Err(codes::APP_CLOSED.error(format!("the window {id} has closed"))),
            (true, None) => Err(codes::NO_WINDOW.error(format!("{} has no window open", quote(&self.process.id)))),
        }
    }

    pub async fn front(&self) -> Result<Window> {
        Ok(self.windows().await?.swap_remove(0))
    }

    /// The one of `windows` that keys are for. A dialog may lie over it and not have the focus.
    pub fn keyboard_window<'w>(&self, windows: &'w [Window]) -> &'w Window {
        let last = *self.app.focused_window.lock();
        let focused = windows.iter().find(|it| it.is_active).or_else(|| windows.iter().find(|it| Some(it.id) == last));
        focused.map_or(&windows[0], |window| window.blocker(windows).unwrap_or(window))
    }

    /// A window that has opened may take the next keys, or have taken the last. So a notice tells of each, unless a
    /// state is about to.
    pub async fn tell_of_new_windows(&self, is_shown: bool) -> Result<()> {
        let (windows, outbox) = (self.all_windows().await?, &self.call.services.outbox);
        let known = self.app.known_windows.lock().replace(windows.iter().map(|window| window.id).collect());
        for Window { id, title, .. } in &windows {
            if is_shown {
                outbox.withdraw(NoticeKind::Dialog, &format!("window {id}"));
            } else if known.as_ref().is_some_and(|known| !known.contains(id)) {
                let text = format!("{} opened the window {}.", quote(&self.process.id), quote(title));
                outbox.notify(NoticeKind::Dialog, format!("window {id}"), text);
            }
        }
        Ok(())
    }

    pub async fn activate(&self, window: u32) -> Result<()> {
        self.display.run(move |server| server.activate(window)).await
    }

    /// Sends input, or asks for `window` to be brought forward so that a later attempt can.
    pub async fn send(&self, aim: Aim, strokes: Vec<Stroke>, window: u32) -> Result<()> {
        loop {
            let sending = Sending { before: self.progress.checkpoint(), is_settled: Arc::default() };
            let input = self.display.send_unless_withdrawn(aim.clone(), strokes.clone(), sending.is_settled.clone());
            let sent = self.progress.send(input, |_| Receipt::Possible).await;
            drop(sending);
            match sent {
                Ok(Sent::Done) => return Ok(()),
                Ok(Sent::KeyLent) => self.settle().await?,
                Err(refusal) if refusal.is(codes::COVERED) => return self.activate(window).await.and(Err(refusal)),
                Err(refusal) => return Err(refusal),
            }
        }
    }

    /// For an action that goes over the accessibility bus.
    pub async fn deliver<T>(&self, action: impl Future<Output = Result<T>>) -> Result<T> {
        self.progress.send(self.answer_to(action), |_| Receipt::Possible).await
    }

    pub async fn all_windows(&self) -> Result<Vec<Window>> {
        let process = self.process.number;
        self.display.run(move |server| server.windows(Some(process))).await
    }
}

/// The window that a tree's top element stands for: by its title, and then by its place. A pop-up has none.
pub fn window_showing<'a>(windows: &'a [Window], top: &Accessible) -> Option<&'a Window> {
    let title = top.name.as_str();
    let distance = |window: &Window| {
        top.area.map_or(0, |it| it.x.abs_diff(window.area.x).saturating_add(it.y.abs_diff(window.area.y)))
    };
    let is_popup = matches!(top.role, Role::Window | Role::PopupMenu | Role::Menu | Role::ToolTip | Role::List);
    windows
        .iter()
        .filter(|_| !is_popup)
        .min_by_key(|window| (!window.title.starts_with(title) || title.is_empty(), distance(window)))
}
