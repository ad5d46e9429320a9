//! The task behind a session. It runs commands in order, and serves the kernel whether or not a cell is running.

use std::collections::{HashSet, VecDeque};
use std::future::pending;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use tabshell_ops::{Error, Journal, Layer, Notice, NoticeKind, Ops, Outcome, Result};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::aliases::Aliases;
use super::cell::{Cell, CellResult, Image, Output};
use super::failed_page::{Seen, Showing, calls_for_look};
use super::host::Caller;
use super::imports::{Imports, file_url};
use super::input::Input;
use super::link::{Link, Outbox};
use super::messages;
use super::requests::{Interrupted, Request, Requests};
use super::running::{Change, Running, Settling, next_change};
use super::stop::{Reason, Stop};
use super::transcript::{Sink, Transcript};
use super::{SessionBuilder, closed};
use crate::codes;
use crate::failure::Failure;
use crate::frame::Frame;
use crate::kernel::protocol::{
    Activity, Answer, CellId, CellPlan, FromKernel, LastValue, OutputKind, Question, Surroundings, ToKernel,
    check_depth,
};
use crate::repl::Members;
use crate::skill::offers::Offers;
use crate::trust::TrustStore;

/// How long a kernel may take to stop a cell. Only native code that V8 cannot interrupt takes so long.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);
/// How long printing a tab may wait for its title.
const LIST_TABS_TIMEOUT: Duration = Duration::from_secs(1);
/// A cell that takes this long may have needed much memory, and giving that back adds little to its time.
const LONG_CELL: Duration = Duration::from_millis(100);
const MAX_WAITING: usize = 1000;
const END_TURN_TIMEOUT: Duration = Duration::from_secs(30);

/// A question of the kernel's, with its body.
type Asked = (Question, Vec<u8>);

pub enum Command {
    Run(Box<Cell>, Option<Sink>, oneshot::Sender<CellResult>),
    Reset(oneshot::Sender<()>),
    AddModuleFolder(PathBuf, oneshot::Sender<Result<bool>>),
    FindSuccessor(Vec<String>, String, oneshot::Sender<Option<serde_json::Value>>),
    EndTurn(oneshot::Sender<Result<Vec<Notice>>>),
    Members(Vec<String>, oneshot::Sender<Option<Members>>),
    BetweenCells(oneshot::Sender<CellResult>),
    /// The only command that does not wait for its turn.
    Close(oneshot::Sender<Vec<Notice>>),
}

pub struct SessionTask {
    ops: Arc<Ops>,
    settings: Arc<SessionBuilder>,
    offers: Offers,
    kernel: Option<Link>,
    outbox: Outbox,
    imports: Imports,
    input: Input,
    requests: Requests,
    transcript: Transcript,
    running: Option<Running>,
    /// A question of the kernel's that waits for a person's approval.
    approving: Option<BoxFuture<'static, Result<Asked>>>,
    last_cell: CellId,
    cancelled: HashSet<CellId>,
    /// Cancelled when a person presses Stop in the live view.
    users_stop: Option<CancellationToken>,
    /// The callers of `Session::members`, in the order in which the kernel will answer.
    member_replies: VecDeque<oneshot::Sender<Option<Members>>>,
    between_cells: Option<oneshot::Sender<CellResult>>,
}

impl SessionTask {
    pub fn new(settings: SessionBuilder) -> Result<Self> {
        let config = settings.prepared_config()?;
        let user_file = config.policy.user_file();
        let outbox = Outbox::default();
        let events = outbox.clone();
        // An event past the size limit is dropped, since there is no caller to give the error to.
        let ops = Ops::new(config, move |event| drop(events.send(&ToKernel::Event, event.as_bytes())))?;
        let trust = TrustStore::new(&settings.own_folders()?);
        Ok(Self {
            transcript: Transcript::new(ops.journal().clone()),
            ops: Arc::new(ops),
            kernel: None,
            outbox,
            imports: Imports::new(trust, Aliases::load(&user_file)?, &settings),
            // The skills that its cells call are built from these.
            settings: Arc::new(settings.share_journal()),
            offers: Offers::default(),
            input: Input::default(),
            requests: Requests::default(),
            running: None,
            approving: None,
            last_cell: 0,
            cancelled: HashSet::new(),
            users_stop: None,
            member_replies: VecDeque::new(),
            between_cells: None,
        })
    }

    pub fn journal(&self) -> &Arc<Journal> {
        self.ops.journal()
    }

    pub async fn run(mut self, mut commands: mpsc::UnboundedReceiver<Command>) {
        let mut waiting = VecDeque::new();
        let close_reply = loop {
            while self.running.is_none()
                && let Some(command) = waiting.pop_front()
            {
                self.execute(command).await;
            }
            self.report_between_cells();
            tokio::select! {
                // The deadline comes first, so that a flood of messages from the kernel cannot delay it.
                biased;
                change = next_change(self.running.as_mut(), self.ops.clock()) => match change {
                    Change::Interrupted(reason) => self.interrupt(reason).await,
                    Change::Settled(settled) => self.finish_settling(settled.err()),
                    Change::Looked(Seen { page, picture }) => {
                        let showing = self.running.as_mut().and_then(|running| {
                            running.failed_page = picture;
                            running.showing.take()
                        });
                        self.finish(showing.and_then(|showing| showing.into_failure(page)));
                    }
                },
                Some(()) = OptionFuture::from(self.users_stop.as_ref().map(CancellationToken::cancelled)) => {
                    self.stop_for_user().await;
                }
                command = commands.recv() => match command {
                    Some(Command::Close(reply)) => break Some(reply),
                    Some(Command::Run(_, _, reply)) if waiting.len() >= MAX_WAITING => {
                        let message = format!("the limit of {MAX_WAITING} cells that wait their turn has been reached");
                        drop(reply.send(codes::TOO_MANY.error(message).into()));
                    }
                    Some(command) => waiting.push_back(command),
                    None => break None,
                },
                () = self.requests.reap() => {}
                () = self.input.serve(&self.outbox) => {}
                Some(asked) = OptionFuture::from(self.approving.as_mut()) => self.answer(asked),
                message = receive(self.kernel.as_mut()) => match message {
                    Some(message) => self.handle_message(message).await,
                    None => self.handle_kernel_loss("the kernel died, most likely because it ran out of memory").await,
                },
            }
        };
        drop((commands, waiting));
        let notices = self.close().await;
        close_reply.map(|reply| reply.send(notices));
    }

    /// A reply that cannot be sent means only that its caller has stopped waiting.
    async fn execute(&mut self, command: Command) {
        match command {
            Command::Run(cell, sink, reply) => self.begin(cell, sink, reply),
            Command::Reset(reply) => {
                self.end_kernel().await;
                self.ops.forget_client().await;
                let _ = reply.send(());
            }
            Command::AddModuleFolder(folder, reply) => {
                let _ = reply.send(self.imports.add_module_folder(&folder, self.ops.files()));
            }
            Command::FindSuccessor(marks, script, reply) => {
                let _ = reply.send(self.ops.find_successor(&marks, &script).await);
            }
            Command::EndTurn(reply) => {
                let ended = timeout(END_TURN_TIMEOUT, self.ops.end_turn()).await;
                let ended = ended.unwrap_or_else(|_| Err(codes::TURN_TIMEOUT.error("the tabs did not close in time")));
                let _ = reply.send(ended.map(|()| self.take_notices()));
            }
            Command::Members(path, reply) => {
                if self.start_kernel().and_then(|()| self.outbox.send(&ToKernel::Members(path), &[])).is_ok() {
                    self.member_replies.push_back(reply);
                }
            }
            Command::BetweenCells(reply) => self.between_cells = Some(reply),
            Command::Close(_) => {}
        }
    }

    fn begin(&mut self, mut cell: Box<Cell>, sink: Option<Sink>, reply: oneshot::Sender<CellResult>) {
        if cell.cancellation.is_cancelled() {
            let _ = reply.send(codes::CANCELLED.error("the cell was cancelled before it began").into());
            return;
        }
        self.last_cell += 1;
        let start = Instant::now();
        if let Some(sink) = sink {
            self.transcript.stream_to(sink);
        }
        cell.timeout = cell.timeout.or(self.settings.timeout);
        let deadline = cell.timeout.and_then(|timeout| self.ops.clock().now().checked_add(timeout));
        self.ops.begin_cell(cell.approver.clone().or_else(|| self.settings.approver.clone()));
        let sent = self.send_cell(&cell);
        self.ops.journal().begin_cell(self.last_cell, &cell.record());
        if let (Some(_), Some(title), Some(input)) = (&cell.entry, &cell.title, cell.globals.get("input")) {
            self.ops.show_part(title, input);
        }
        self.users_stop.get_or_insert_with(|| self.ops.next_stop());
        let request_meta = Arc::new(std::mem::take(&mut cell.request_meta));
        self.running = Some(Running {
            id: self.last_cell,
            cell,
            request_meta,
            start,
            deadline,
            kill_at: None,
            stop: None,
            settling: None,
            showing: None,
            failed_page: None,
            reply,
        });
        if let Err(error) = sent {
            self.finish(Some(error.into()));
        }
    }

    fn start_kernel(&mut self) -> Result<()> {
        let files = self.ops.files();
        if self.kernel.is_none() {
            let host = self.settings.kernel;
            let kernel = self.settings.lender.as_ref().map_or_else(|| Link::start(host), |it| it.take_kernel(host))?;
            kernel.connect(&self.outbox);
            let text = |path: &Path| path.to_string_lossy().into_owned();
            let surroundings = Surroundings {
                cwd: text(files.working_folder()),
                home_dir: std::env::home_dir().as_deref().map(text),
                tmp_dir: text(files.temporary_folder()),
                env: self.settings.env.clone(),
                browser_id: self.ops.browser_id(),
            };
            let functions = self.settings.additions.function_names();
            self.outbox.send(&ToKernel::Start { surroundings, functions }, &[])?;
            self.kernel = Some(kernel);
        }
        Ok(())
    }

    fn send_cell(&mut self, cell: &Cell) -> Result<()> {
        check_depth("the input", &cell.globals)?;
        check_depth("the request's _meta", &cell.request_meta)?;
        self.start_kernel()?;
        let files = self.ops.files();
        let (resolver, file) =
            (&self.imports.resolver, cell.file.as_ref().map(|file| files.working_folder().join(file)));
        resolver.forget();
        let plan = CellPlan {
            id: self.last_cell,
            file: file.as_ref().map(|file| file_url(file).map(|url| (url, resolver.format(file)))).transpose()?,
            main: file.as_ref().or(cell.entry.as_ref()).map(|main| main.to_string_lossy().into_owned()),
            is_script: cell.is_script,
            last_value: match cell.last_value {
                LastValue::Shown if cell.is_script => LastValue::Dropped,
                LastValue::Shown if cell.is_interactive => LastValue::Interactive,
                wanted => wanted,
            },
            has_deadline: cell.timeout.is_some(),
            request_meta: cell.request_meta.clone(),
            globals: cell.globals.clone(),
        };
        self.outbox.send(&ToKernel::Run(Box::new(plan)), cell.code.as_bytes())
    }

    async fn handle_message(&mut self, Frame { header, body }: Frame<FromKernel>) {
        let text = |body| String::from_utf8(body).unwrap_or_default();
        let running = self.running.as_mut();
        match header {
            // It was sent before the cancellation reached the kernel.
            FromKernel::Request { cell: Some(cell), .. } if self.cancelled.contains(&cell) => {}
            FromKernel::Request { id, cell, label } => {
                let own = running.as_deref().filter(|running| Some(running.id) == cell);
                let caller = Caller { cell, request_meta: own.map(|own| own.request_meta.clone()) };
                let cell_deadline = own.and_then(|own| own.deadline);
                let request = Request { id, caller, cell_deadline, is_stray: own.is_none(), label, text: text(body) };
                self.requests.start(request, &self.settings, &self.ops, &self.outbox);
            }
            FromKernel::Ask(question) => self.answer(Ok((question, body))),
            FromKernel::Output(OutputKind::Text) => self.transcript.write(Output::Text(text(body))),
            FromKernel::Output(OutputKind::Diagnostic) => self.transcript.write(Output::Diagnostic(text(body))),
            FromKernel::Output(OutputKind::Value) => self.transcript.write(Output::Value(text(body))),
            FromKernel::Output(OutputKind::Image) => {
                Image::new(body).into_iter().for_each(|image| self.transcript.write(Output::Image(image)));
            }
            FromKernel::Data { cell } => {
                if running.is_some_and(|running| running.id == cell) {
                    self.transcript.keep_value(text(body));
                }
            }
            FromKernel::ResponseMeta(meta) => self.transcript.merge_meta(meta),
            FromKernel::Uncaught(failure) => self.transcript.warn(&failure),
            FromKernel::ListTabs { browser } => self.list_tabs(browser).await,
            FromKernel::ReadInput { blocks } => {
                let may_read = running.is_some_and(|running| running.cell.reads_stdin && running.stop.is_none());
                self.input.ask(blocks, may_read, &self.outbox);
            }
            FromKernel::ExitCode(code) => self.transcript.keep_exit_code(code),
            FromKernel::Members(members) => drop(self.member_replies.pop_front().map(|reply| reply.send(members))),
            FromKernel::EventsDropped => self.transcript.note_dropped_events(),
            FromKernel::Examined(_) => {}
            FromKernel::Ended { cell, failure } => match running.filter(|it| it.id == cell && !it.is_ending()) {
                Some(running) if running.cell.is_script => {
                    running.deadline = None;
                    running.settling = Some(Settling { effects: Box::pin(self.ops.settle()), failure });
                }
                Some(_) => self.conclude(failure),
                None => {}
            },
            FromKernel::Stopped { cell, activity } => {
                if let Some(stop) = running.filter(|running| running.id == cell).and_then(|running| running.stop.take())
                {
                    let was_on_page = stop.interrupted.obstacle.as_ref().is_some_and(|it| it.layer == Layer::Page);
                    match Failure::from(stop.error(activity)) {
                        failure if failure.error.timed_out => self.show_page(Some(failure), was_on_page),
                        failure => self.finish(Some(failure)),
                    }
                }
            }
        }
    }

    /// The kernel is blocked until it has the answer, even while a person is asked for approval.
    fn answer(&mut self, asked: Result<Asked>) {
        let answer = match asked.map(|asked| (self.imports.answer(&asked.0, &asked.1, &self.ops), asked)) {
            Ok((Err(refused), asked)) if refused.question.is_some() => {
                let ops = self.ops.clone();
                self.approving = Some(Box::pin(async move { ops.seek_approval(refused).await.map(|()| asked) }));
                return;
            }
            answered => answered.and_then(|(answer, _)| answer),
        };
        self.approving = None;
        self.outbox.answer(answer.inspect_err(|error| self.ops.journal().refusal(error)));
    }

    /// Nothing else is done meanwhile, so the answer cannot reach a later kernel.
    async fn list_tabs(&mut self, browser: usize) {
        let tabs = timeout(LIST_TABS_TIMEOUT, self.ops.list_tabs(browser)).await;
        let tabs = tabs.ok().and_then(Result::ok).unwrap_or_else(|| "[]".to_owned());
        self.outbox.answer(Ok((Answer::Body, tabs.into_bytes())));
    }

    fn report_between_cells(&mut self) {
        let is_due = self.running.is_none() && !self.transcript.is_empty();
        if let Some(reply) = self.between_cells.take_if(|reply| is_due && !reply.is_closed()) {
            let _ = reply.send(self.transcript.finish(self.last_cell, None, None, self.ops.files()));
        }
    }

    /// Ends the running cell, and whatever earlier ones have left at work in the browser.
    async fn stop_for_user(&mut self) {
        // A batch's stop is final.
        self.users_stop = Some(self.ops.next_stop()).filter(|next| !next.is_cancelled());
        if self.running.as_ref().is_some_and(|running| !running.is_ending()) {
            self.interrupt(Reason::StoppedByUser).await;
        }
        self.requests.reject_listeners(&self.outbox);
        for cell in self.requests.take_lingering() {
            if self.cancelled.insert(cell) {
                let Interrupted { own, outcome, .. } = self.requests.interrupt(cell);
                self.outbox.notify(&ToKernel::Cancel(cell));
                let calls = own.map(|calls| format!(": {calls}")).unwrap_or_default();
                let doubt = if outcome == Some(Outcome::Unknown) { " It may have reached the page." } else { "" };
                let deed = format!("stopped, in the live view, anything that cell {cell} had left running");
                self.ops.journal().decision("noted", &format!("the user {deed}"));
                self.ops.notify(NoticeKind::User, format!("The user {deed}{calls}.{doubt}"));
            }
        }
    }

    async fn interrupt(&mut self, reason: Reason) {
        let Some(running) = &mut self.running else { return };
        if running.stop.is_some() {
            return self.handle_kernel_loss("the cell could not be stopped, so its kernel was killed").await;
        }
        self.cancelled.insert(running.id);
        let mut stop = Stop { reason, interrupted: self.requests.interrupt(running.id) };
        // Whoever stops a script does not wait for its effects either.
        if running.cell.is_script && (self.ops.abandon_effects() || running.settling.is_some()) {
            stop.interrupted.outcome = Some(Outcome::Unknown);
        }
        if running.settling.is_some() {
            stop.interrupted.own = Some("the effects of its last action".to_owned());
            return self.finish_settling(Some(stop.error(Activity::Idle)));
        }
        running.stop = Some(stop);
        running.kill_at = Some(Instant::now() + STOP_TIMEOUT);
        self.ops.end_cell();
        self.outbox.notify(&ToKernel::Cancel(running.id));
        self.input.cancel(&self.outbox);
    }

    fn finish_settling(&mut self, error: Option<Error>) {
        let settling = self.running.as_mut().and_then(|running| running.settling.take());
        self.conclude(settling.and_then(|settling| settling.failure_with(error)));
    }

    fn conclude(&mut self, failure: Option<Failure>) {
        let looks = failure.as_ref().is_some_and(|failure| calls_for_look(&failure.error));
        self.show_page(failure, looks);
    }

    /// Ends the cell once its notices are complete and, if it has failed, its page has been seen.
    fn show_page(&mut self, failure: Option<Failure>, looks: bool) {
        let explaining = self.ops.explain_notices();
        let Some(running) = self.running.as_mut().filter(|_| failure.is_some() || explaining.is_some()) else {
            return self.finish(failure);
        };
        // Nobody is asked to approve this look.
        self.ops.end_cell();
        running.showing = Some(Showing::new(self.ops.clone(), failure, looks, running.cell.is_script, explaining));
    }

    fn finish(&mut self, failure: Option<Failure>) {
        let Some(Running { id, cell, start, reply, failed_page, .. }) = self.running.take() else { return };
        self.ops.end_cell();
        if !cell.is_script && self.settings.skills.is_empty() {
            self.offers.make(&self.ops);
        }
        self.gather_notices();
        let mut result = self.transcript.finish(id, failure, cell.output_limit, self.ops.files());
        result.failed_page = failed_page.map(Box::new);
        let error = result.failure.as_ref().map(|failure| &failure.error);
        self.ops.journal().end_cell(&cell.record(), &result.output, error, start.elapsed());
        self.ops.deliver_messages(|said| {
            messages::add(said, &mut result);
            reply.send(result).inspect_err(|unread| self.transcript.carry_over(unread)).is_ok()
        });
        if start.elapsed() > LONG_CELL && !cell.is_script {
            tabshell_ops::platform::release_free_memory();
        }
    }

    async fn handle_kernel_loss(&mut self, cause: &str) {
        let outcome = self.running.as_mut().and_then(|running| match running.stop.take() {
            Some(stop) => stop.interrupted.outcome,
            None => self.requests.interrupt(running.id).outcome,
        });
        let status = self.end_kernel().await.map(|status| format!(" ({status})")).unwrap_or_default();
        self.ops.forget_client().await;
        let message = format!("{cause}{status}; all bindings are gone");
        let is_reported = self.running.as_ref().is_some_and(|running| !running.cell.cancellation.is_cancelled());
        if let Some(running) = self.running.as_mut().filter(|running| is_reported && running.cell.is_script) {
            running.failed_page = self.ops.picture_failure(true).await;
        }
        self.finish(Some(Error { outcome, ..codes::KERNEL_DIED.error(&message) }.into()));
        if !is_reported {
            self.transcript.notice(NoticeKind::Restart, &format!("Before this cell, {message}. Tabs are still open."));
        }
    }

    async fn end_kernel(&mut self) -> Option<std::process::ExitStatus> {
        self.take_kernel().await?.end().await
    }

    /// Drops all that is under way for the kernel.
    async fn take_kernel(&mut self) -> Option<Link> {
        self.member_replies.clear();
        self.approving = None;
        self.input.cancel(&self.outbox);
        self.requests.clear().await;
        self.kernel.take()
    }

    async fn close(mut self) -> Vec<Notice> {
        if self.running.is_some() {
            self.finish(Some(closed().into()));
            self.end_kernel().await;
        }
        // Routes and dialog handlers may have a part in the last action's effects.
        let mut settling = std::pin::pin!(self.ops.settle());
        let settled = loop {
            tokio::select! {
                biased;
                settled = &mut settling => break settled,
                () = self.requests.reap() => {}
                message = receive(self.kernel.as_mut()) => match message {
                    Some(message) => self.handle_message(message).await,
                    None => drop(self.end_kernel().await),
                },
            }
        };
        if let Err(error) = settled {
            self.ops.notify(NoticeKind::Warning, format!("The session has ended, and {}.", error.message));
        }
        // The system takes a while to clear the kernel's process away, and the browser need not wait for that.
        let kernel = self.take_kernel().await;
        tokio::join!(biased; OptionFuture::from(kernel.map(Link::end)), self.ops.close());
        let notices = self.take_notices();
        self.ops.close_journal().await;
        notices
    }

    fn gather_notices(&mut self) {
        self.ops.take_notices().iter().for_each(|notice| self.transcript.notice(notice.kind, &notice.text));
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        self.gather_notices();
        self.transcript.take_notices()
    }
}

async fn receive(kernel: Option<&mut Link>) -> Option<Frame<FromKernel>> {
    match kernel {
        Some(kernel) => kernel.receive().await,
        None => pending().await,
    }
}
