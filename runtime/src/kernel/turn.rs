//! One turn of the event loop: a message, a timer or an import, and all the microtasks that follow from it.

use std::path::PathBuf;
use std::rc::Rc;

use deno_core::v8;

use super::import::Import;
use super::linker::{self, Root};
use super::protocol::{Activity, CellId, CellPlan, FromKernel, RequestId, ToKernel};
use super::state::{Owned, State, set_owner};
use super::watchdog::Watchdog;
use super::{launch, members, report, values};
use crate::codes;
use crate::failure::Failure;
use crate::frame::Frame;

/// Describing an error costs far more than rejecting a promise, and a loop can reject millions.
const UNCAUGHT_PER_TURN: usize = 20;

pub enum Turn {
    Cancel(CellId),
    Message(Frame<ToKernel>),
    Timer,
    Import(Import),
}

pub struct Turns<'a> {
    state: Rc<State>,
    watchdog: &'a Watchdog,
    working_folder: PathBuf,
    /// Why the host's functions were refused. Every cell then fails with it.
    start_failure: Option<Failure>,
    running: Option<(CellPlan, v8::Global<v8::Promise>)>,
    last_begun: Option<CellId>,
    /// The cell that owned the last turn, and the timer that the turn ran.
    last_turn: (Option<CellId>, Option<u64>),
    /// Set when a turn is terminated, to that turn's owner.
    terminated: Option<Option<CellId>>,
}

impl<'a> Turns<'a> {
    pub fn new(
        state: Rc<State>,
        watchdog: &'a Watchdog,
        working_folder: PathBuf,
        start_failure: Option<Failure>,
    ) -> Self {
        Self {
            state,
            watchdog,
            working_folder,
            start_failure,
            running: None,
            last_begun: None,
            last_turn: (None, None),
            terminated: None,
        }
    }

    pub fn take(&mut self, scope: &mut v8::PinScope, turn: Turn) {
        self.recover(scope);
        self.last_turn = (None, None);
        // A timer's callback is the only code here that is not a promise's continuation in Node.js.
        let ticks_come_first = matches!(turn, Turn::Timer);
        match turn {
            Turn::Cancel(cell) => self.cancel_cell(scope, cell),
            Turn::Message(Frame { header, body }) => match header {
                ToKernel::Run(plan) => self.run_cell(scope, *plan, &body),
                ToKernel::Reply(id) => self.answer_request(scope, id, Ok(&body)),
                ToKernel::ErrorReply(id) => self.answer_request(scope, id, Err(&body)),
                ToKernel::Members(path) => self.state.channel.notify(&FromKernel::Members(members::at(scope, &path))),
                ToKernel::Event => self.dispatch_event(scope, &body),
                ToKernel::Input => receive_input(scope, body),
                ToKernel::Start { .. } | ToKernel::Examine(_) | ToKernel::Cancel(_) | ToKernel::Answer(_) => {}
            },
            Turn::Timer => self.fire_timer(scope),
            Turn::Import(import) => self.import(scope, import),
        }
        self.drain(scope, ticks_come_first);
    }

    /// Runs microtasks and ticks in turn, until there are none or the script is terminated.
    fn drain(&mut self, scope: &mut v8::PinScope, mut runs_ticks: bool) {
        while !self.recover(scope) {
            let tick = runs_ticks.then(|| self.state.ticks.borrow_mut().pop_front()).flatten();
            if let Some(Owned { value, owner }) = tick {
                if !self.state.is_cancelled(owner) {
                    v8::scope!(let scope, scope);
                    self.enter(scope, owner);
                    self.call(scope, &value, &[]);
                }
                continue;
            }
            set_owner(scope, None);
            scope.perform_microtask_checkpoint();
            if self.recover(scope) || self.state.ticks.borrow().is_empty() {
                return;
            }
            runs_ticks = true;
        }
    }

    /// Reports uncaught errors, and ends the running cell if it is done.
    pub fn settle(&mut self, scope: &mut v8::PinScope, is_engine_idle: bool) {
        self.recover(scope);
        // After a termination, the cancellation that caused it must come first.
        if self.terminated.is_none() && !self.state.ticks.borrow().is_empty() {
            self.drain(scope, true);
        }
        let is_script = self.running.as_ref().is_some_and(|(plan, _)| plan.is_script);
        for failure in self.take_uncaught(scope) {
            if is_script && self.running.is_some() {
                self.end_script(scope, Some(failure));
            } else {
                self.state.channel.notify(&FromKernel::Uncaught(failure));
            }
        }
        let Some((plan, promise)) = &self.running else { return };
        let state = self.state.clone();
        let is_idle = || is_engine_idle && state.requests.borrow().is_empty() && state.imports.borrow().is_empty();
        let is_done = || is_idle() && !state.timers.borrow().keep_script_alive();
        // Once the browser has been used, a later event of its may still settle the promise.
        let is_stuck = || is_idle() && state.timers.borrow().next_due().is_none() && !state.has_requested.get();
        let promise = v8::Local::new(scope, promise);
        let failure = match promise.state() {
            v8::PromiseState::Rejected => {
                let thrown = promise.result(scope);
                Some(report::failure(scope, thrown))
            }
            v8::PromiseState::Fulfilled if !is_script => None,
            v8::PromiseState::Fulfilled if is_done() => {
                // Its listeners may start more work.
                self.emit(scope, "beforeExit", &[]);
                if !is_done() {
                    return;
                }
                self.take_uncaught(scope).into_iter().next()
            }
            v8::PromiseState::Pending if is_script && !plan.has_deadline && is_stuck() => {
                Some(codes::UNSETTLED.error("the script awaits a promise that nothing is left to settle").into())
            }
            _ => return,
        };
        if is_script { self.end_script(scope, failure) } else { self.end_cell(failure) }
    }

    /// Calls a hook that tells the listeners of `process`, with all that follows from it.
    fn emit<'s>(
        &mut self,
        scope: &mut v8::PinScope<'s, '_>,
        hook: &str,
        arguments: &[v8::Local<'s, v8::Value>],
    ) -> Option<v8::Local<'s, v8::Value>> {
        self.enter(scope, self.state.running.get());
        let answer = {
            v8::tc_scope!(let scope, scope);
            let answer = self.state.call_hook(scope, hook, arguments);
            if let Some(exception) = scope.exception().filter(|_| !scope.has_terminated()) {
                let thrown = Owned { value: v8::Global::new(scope, exception), owner: self.last_turn.0 };
                self.state.uncaught.borrow_mut().push(thrown);
            }
            answer
        };
        self.drain(scope, true);
        answer
    }

    fn end_script(&mut self, scope: &mut v8::PinScope, failure: Option<Failure>) {
        let has_failed = v8::Boolean::new(scope, failure.is_some()).into();
        let code = self.emit(scope, "exit", &[has_failed]).and_then(|code| code.uint32_value(scope));
        let failure = failure.or_else(|| self.take_uncaught(scope).into_iter().next());
        self.end_cell(failure.or_else(|| self.exit_failure(code? as u8)));
    }

    /// Drops all that the running cell still has under way, as a cancellation does.
    fn exit(&mut self, scope: &mut v8::PinScope, code: u8) {
        let Some(cell) = self.state.running.take() else { return };
        self.running = None;
        self.drop_work_of(scope, cell);
        self.state.channel.notify(&FromKernel::Ended { cell, failure: self.exit_failure(code) });
    }

    fn exit_failure(&self, code: u8) -> Option<Failure> {
        (code != 0).then(|| {
            self.state.channel.notify(&FromKernel::ExitCode(code));
            codes::EXITED.error(format!("the script exited with status {code}")).into()
        })
    }

    /// Says whether it had timers.
    fn drop_work_of(&self, scope: &v8::PinScope, cell: CellId) -> bool {
        let state = &self.state;
        state.cancelled.borrow_mut().insert(cell);
        state.requests.borrow_mut().clear_cell(cell);
        state.modules.borrow_mut().forget_unfinished(scope, cell);
        state.ticks.borrow_mut().retain(|tick| tick.owner != Some(cell));
        state.timers.borrow_mut().clear_cell(cell)
    }

    /// Makes the isolate usable after a termination, and says whether there was one.
    fn recover(&mut self, scope: &mut v8::PinScope) -> bool {
        let was_terminated = self.watchdog.take_termination();
        scope.cancel_terminate_execution();
        if was_terminated {
            let (owner, timer) = self.last_turn;
            self.terminated = Some(owner);
            // An interval that never returns would otherwise make every later cell time out too.
            timer.and_then(|id| self.state.timers.borrow_mut().clear(id));
            set_owner(scope, None);
        }
        let exit_code = self.state.exit_code.take().inspect(|code| self.exit(scope, *code));
        was_terminated || exit_code.is_some()
    }

    fn enter(&mut self, scope: &mut v8::PinScope, owner: Option<CellId>) {
        self.last_turn.0 = owner;
        set_owner(scope, owner);
    }

    fn run_cell(&mut self, scope: &mut v8::PinScope, plan: CellPlan, code: &[u8]) {
        let cell = plan.id;
        if let Some(failure) = self.start_failure.clone() {
            return self.state.channel.notify(&FromKernel::Ended { cell, failure: Some(failure) });
        }
        if self.state.is_cancelled(Some(cell)) {
            return;
        }
        self.last_begun = Some(cell);
        self.state.running.set(Some(cell));
        self.state.has_printed.set(false);
        self.state.meta_bytes.set(0);
        self.state.clean_ups.borrow_mut().clear();
        self.state.modules.borrow_mut().forget_local_files();
        self.enter(scope, Some(cell));
        match launch::cell(scope, &plan, code, &self.working_folder) {
            Ok(Some(promise)) => self.running = Some((plan, promise)),
            // It was terminated, and its cancellation or its exit comes next.
            Ok(None) => {}
            Err(_) if self.state.exit_code.get().is_some() => {}
            Err(failure) => self.state.channel.notify(&FromKernel::Ended { cell, failure: Some(*failure) }),
        }
    }

    fn end_cell(&mut self, failure: Option<Failure>) {
        if let Some((plan, _)) = self.running.take() {
            self.state.running.set(None);
            self.state.channel.notify(&FromKernel::Ended { cell: plan.id, failure });
        }
    }

    fn cancel_cell(&mut self, scope: &mut v8::PinScope, cell: CellId) {
        let state = self.state.clone();
        self.running = None;
        state.running.set(None);
        let had_timers = self.drop_work_of(scope, cell);
        let activity = match self.terminated {
            Some(owner) if owner == Some(cell) => Activity::Computing,
            Some(_) => Activity::ComputingElsewhere,
            None if self.last_begun != Some(cell) => Activity::NotBegun,
            None if had_timers => Activity::WaitingForTimer,
            None => Activity::Idle,
        };
        // The watchdog stays on until the end, since a cell may have replaced what the clean-ups call.
        if self.last_begun == Some(cell) {
            self.recover(scope);
            for clean_up in state.clean_ups.take().values() {
                self.call(scope, clean_up, &[]);
            }
            v8::tc_scope!(let scope, scope);
            state.call_hook(scope, "abandonPromises", &[]);
        }
        self.recover(scope);
        scope.perform_microtask_checkpoint();
        self.watchdog.acknowledge();
        self.recover(scope);
        self.terminated = None;
        state.channel.notify(&FromKernel::Stopped { cell, activity });
    }

    fn answer_request(&mut self, scope: &mut v8::PinScope, id: RequestId, answer: Result<&[u8], &[u8]>) {
        let Some(request) = self.state.requests.borrow_mut().take(id) else { return };
        self.enter(scope, request.owner);
        let resolver = v8::Local::new(scope, request.value);
        match answer {
            Ok(reply) => resolver.resolve(scope, values::utf8(scope, reply).into()),
            Err(error) => resolver.reject(scope, values::utf8(scope, error).into()),
        };
    }

    fn dispatch_event(&mut self, scope: &mut v8::PinScope, event: &[u8]) {
        let event = values::utf8(scope, event).into();
        let listeners = self.state.listeners.borrow().clone();
        for listener in &listeners {
            self.call(scope, listener, &[event]);
        }
    }

    fn fire_timer(&mut self, scope: &mut v8::PinScope) {
        let Some((id, timer)) = self.state.timers.borrow_mut().take_next() else { return };
        self.last_turn.1 = Some(id);
        self.enter(scope, timer.owner);
        self.call(scope, &timer.callback, &[]);
    }

    fn import(&mut self, scope: &mut v8::PinScope, Import { specifier, referrer, resolver, caller }: Import) {
        if self.state.is_cancelled(resolver.owner) {
            return;
        }
        self.enter(scope, resolver.owner);
        v8::tc_scope!(let scope, scope);
        let (resolver, caller) = (v8::Local::new(scope, resolver.value), v8::Local::new(scope, caller));
        match linker::load(scope, &Root::Import { specifier: &specifier, referrer: &referrer }) {
            Ok(module) => linker::evaluate(scope, module).and_then(|loaded| resolver.resolve(scope, loaded.into())),
            Err(error) => {
                let exception = error.to_exception(scope, Some(caller));
                resolver.reject(scope, exception)
            }
        };
    }

    /// Calls a callback, and reports what it throws as uncaught.
    fn call(&self, scope: &mut v8::PinScope, function: &v8::Global<v8::Function>, arguments: &[v8::Local<v8::Value>]) {
        v8::tc_scope!(let scope, scope);
        v8::Local::new(scope, function).call(scope, v8::undefined(scope).into(), arguments);
        if let Some(exception) = scope.exception().filter(|_| !scope.has_terminated()) {
            let thrown = Owned { value: v8::Global::new(scope, exception), owner: self.last_turn.0 };
            self.state.uncaught.borrow_mut().push(thrown);
        }
    }

    /// Those that no listener of `process` takes.
    fn take_uncaught(&mut self, scope: &mut v8::PinScope) -> Vec<Failure> {
        let mut uncaught: Vec<_> = self.state.uncaught.take().into_iter().map(|thrown| (thrown, None)).collect();
        for Owned { value, owner } in self.state.rejections.take() {
            let promise = v8::Local::new(scope, value);
            if !promise.has_handler() {
                uncaught.push((Owned { value: v8::Global::new(scope, promise.result(scope)), owner }, Some(promise)));
            }
        }
        let mut failures = Vec::new();
        for (Owned { value, owner }, promise) in uncaught {
            if failures.len() < UNCAUGHT_PER_TURN && !self.state.is_cancelled(owner) {
                let thrown = v8::Local::new(scope, value);
                let arguments = [thrown, promise.map_or(v8::undefined(scope).into(), Into::into)];
                if !self.emit(scope, "uncaught", &arguments).is_some_and(|taken| taken.is_true()) {
                    failures.push(report::failure(scope, thrown));
                }
            }
        }
        failures
    }
}

fn receive_input(scope: &mut v8::PinScope, bytes: Vec<u8>) {
    v8::tc_scope!(let scope, scope);
    let bytes =
        v8::ArrayBuffer::with_backing_store(scope, &v8::ArrayBuffer::new_backing_store_from_vec(bytes).make_shared());
    State::of(scope).call_hook(scope, "input", &[bytes.into()]);
}
