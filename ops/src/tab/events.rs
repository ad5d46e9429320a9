//! Where each event of a tab's sessions goes.

use std::sync::Arc;

use serde::Serialize;

use super::document::{Document, DocumentRef};
use super::frames::{LoadState, PendingNavigation, frame_crashed};
use super::popups::Restart;
use super::{State, Tab, reports};
use crate::cdp::{CdpSession, Event};
use crate::journal::note::Note;
use crate::outbox::Topic;

#[derive(Serialize)]
struct BindingCall {
    place: DocumentRef,
    payload: String,
}

impl Tab {
    pub(super) fn handle(self: &Arc<Self>, session: &CdpSession, event: Event) {
        self.context.trace(|traces| traces.note(&event));
        let Some(event) = self.filter_event(session, event) else { return };
        if let Event::RequestSent(sent) = &event {
            self.ask_if_fenced(&sent.request.url);
            self.follow_write(sent);
        }
        match event {
            Event::Attached { session_id, target_info } => {
                self.child_attached(&session.child(&session_id), &target_info)
            }
            Event::Detached { session_id, .. } => self.child_detached(session, session.child(&session_id)),
            Event::Navigated { .. } if self.state.lock().popups.restart == Restart::Stopping => {}
            Event::RequestPaused(paused) if self.restarts_first_load(session, &paused) => {}
            Event::Navigated { frame, r#type } => {
                let is_restored = r#type.as_deref() == Some("BackForwardCacheRestore");
                self.state.lock().popups.is_waiting = false;
                self.state.update(|state| self.committed(state, session, frame, is_restored));
                if is_restored {
                    self.read_frame_tree(session);
                }
            }
            Event::ContextCreated { context } if context.aux_data.frame_id.is_empty() => {
                self.state.update(|state| self.worker_started(state, session, context));
            }
            Event::ContextCreated { .. } if self.has_no_address() => {
                self.state.update(|state| self.record(state, session, event));
                // A pop-up that commits just as we attach to it may never send `frameNavigated`.
                self.read_frame_tree(session);
                self.finish_once_caught_up(session);
            }
            Event::Crashed {} if *session != self.session => {
                self.state.update(|state| state.frames.process_crashed(session));
                session.fail_unanswered(&frame_crashed());
            }
            Event::Revived {} if std::mem::take(&mut self.state.lock().set_up.was_refused) => {
                self.state.update(|state| self.record(state, session, event));
                self.send_set_up(session);
            }
            Event::ScriptPaused { call_frames } => self.script_paused(session, &call_frames),
            Event::BindingCalled { name, payload, .. } if name == reports::BINDING => self.page_reported(payload),
            Event::FileChooserOpened { backend_node_id, .. }
                if !self.outbox.has_subscriber(self.id, Topic::FileChooser) =>
            {
                self.tell_of_chooser(backend_node_id.is_some());
            }
            Event::FileChooserOpened { frame_id, mode, backend_node_id: Some(backend_node_id) } => {
                let document = self.state.lock().frames.get(&frame_id).and_then(|frame| frame.document.clone());
                self.note_effect(&self.state.lock(), || Note::Chooser);
                let is_multiple = mode == "selectMultiple";
                document.into_iter().for_each(|document| self.announce_chooser(document, backend_node_id, is_multiple));
            }
            Event::SocketCreated { request_id, url } => {
                self.socket_created(&url);
                self.socket_opened(&mut self.state.lock(), session, request_id, &url);
            }
            Event::AuthRequired(asked) => self.challenged(session, *asked),
            Event::Drawn(picture) => self.picture_drawn(picture),
            event => self.state.update(|state| self.record(state, session, event)),
        }
        self.close_orphaned_dialog();
    }

    fn record(&self, state: &mut State, session: &CdpSession, event: Event) {
        match event {
            Event::Crashed {} => {
                (state.health.is_crashed, state.set_up.was_revived) = (true, false);
                state.frames.drop_contexts(|_, _| true);
                self.outbox.emit(self.id, Topic::Crash, ());
            }
            Event::Unreadable { method } => state.health.unreadable_event = Some(method),
            Event::StepDone {} => state.person.is_handed_off = false,
            Event::Moved {} => self.note_deed(state, "moved", true),
            Event::Picked { backend_node_id } => state.person.picked = Some((session.clone(), backend_node_id)),
            Event::Revived {} => (state.health.is_crashed, state.set_up.was_revived) = (false, true),
            Event::FrameAttached { frame_id, parent_frame_id } => {
                self.frame_attached(state, &frame_id, Some(&parent_frame_id), session);
            }
            // The frame lives on in another process, but its child frames in this one have gone.
            Event::FrameDetached { frame_id, reason } if reason.as_deref() == Some("swap") => {
                self.remove_frames(state, |frame| {
                    frame.parent.as_ref() == Some(&frame_id) && frame.session == *session
                });
            }
            Event::FrameDetached { frame_id, .. } => self.remove_frames(state, |frame| frame.id == frame_id),
            Event::NavigationRequested { frame_id, disposition } if disposition == "currentTab" => {
                state.count(&frame_id, |counts| counts.requested += 1);
                self.navigation_requested(state, &frame_id);
            }
            Event::NavigationStarted { frame_id, url, loader_id, navigation_type } => {
                self.navigation_started(state, &frame_id, navigation_type.as_deref().unwrap_or_default());
                state.health.unreadable_event.take_if(|_| frame_id == self.main_frame);
                if let Some(frame) = state.frames.get_mut(&frame_id) {
                    let replaces_document =
                        navigation_type.is_some_and(|kind| !kind.to_lowercase().ends_with("samedocument"));
                    frame.pending = Some(PendingNavigation { loader: loader_id, url, replaces_document });
                }
            }
            Event::NavigatedWithinDocument { frame_id, url } => self.moved_within_document(state, &frame_id, url),
            Event::PopupOpened {} => state.network.effects.popup_opened(),
            Event::DocumentOpened { frame } => {
                if let Some(frame) = state.frames.get_mut(&frame.id).filter(|frame| frame.expects_rewrite) {
                    (frame.expects_rewrite, frame.reached) = (false, LoadState::Commit);
                    state.network.abandon(|exchange| exchange.frame.as_ref() == Some(&frame.id));
                    state.network.start_over();
                }
            }
            Event::Lifecycle { frame_id, name } => self.loading_progressed(state, &frame_id, &name),
            // A page that calls `window.stop()` never fires its load event.
            Event::StoppedLoading { frame_id } => {
                if let Some(frame) = state.frames.get_mut(&frame_id).filter(|frame| frame.session == *session) {
                    frame.was_stopped = std::mem::replace(&mut frame.reached, LoadState::Load) < LoadState::Load;
                }
            }
            Event::ContextCreated { context } => {
                self.note_shield(&mut state.shields, session, &context);
                state.frames.context_created(session, context);
            }
            Event::ContextDestroyed { execution_context_unique_id: gone } => {
                state.frames.drop_contexts(|_, context| context == gone);
            }
            Event::ContextsCleared {} => state.frames.drop_contexts(|source, _| source == session),
            Event::SocketSent { request_id, response } => {
                state.network.effects.message_sent();
                self.socket_carried(state, &request_id, response, true);
            }
            Event::SocketReceived { request_id, response } => {
                state.network.effects.message_received();
                self.socket_carried(state, &request_id, response, false);
            }
            Event::BindingCalled { name, payload, .. } if name == self.press_binding => {
                self.press_reported(state, &payload);
            }
            Event::BindingCalled { payload, execution_context_id, .. } => {
                if let Some(document) = state.frames.document_by_context(session, execution_context_id) {
                    self.outbox.emit(self.id, Topic::Binding, BindingCall { place: document.place(), payload });
                }
            }
            Event::DialogOpened { r#type, message, default_prompt, frame_id, .. } => {
                self.dialog_opened(state, frame_id, r#type, message, default_prompt.unwrap_or_default());
            }
            Event::DialogClosed { result } => self.dialog_closed(state, result),
            Event::SocketFailed { request_id, error_message } => self.socket_failed(state, &request_id, &error_message),
            Event::SocketClosed { request_id } => self.sockets_closed(state, |id, _| id == request_id),
            Event::WorkerLoaded {} => state.worker_loaded(session.id()),
            Event::DragBegan { data } => state.input.drag = Some(data),
            Event::ConsoleCalled(call) => self.console_called(state, session, call),
            Event::ExceptionThrown { timestamp, exception_details } => {
                self.page_threw(state, session, timestamp, *exception_details)
            }
            Event::ScriptParsed(script) => state.sources.add(session, state.network.page, *script),
            Event::IssueAdded { issue } => state.console.add_issue(issue),
            Event::TraceEnded(ended) => state.trace = super::profiling::Trace::Ended(ended),
            Event::BrowserLogged { entry } => self.browser_logged(state, entry),
            Event::RequestPaused(paused) => self.request_paused(state, session, *paused),
            event => self.record_traffic(state, session, event),
        }
    }

    fn announce_chooser(self: &Arc<Self>, document: Arc<Document>, input: i64, is_multiple: bool) {
        let tab = self.clone();
        tokio::spawn(async move {
            // If this fails, the page has moved on and there is nothing left to choose for.
            if let Ok(input) = document.adopt(input).await {
                tab.outbox.emit(tab.id, Topic::FileChooser, (input.into_handle(), is_multiple));
            }
        });
    }
}
