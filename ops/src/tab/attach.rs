//! Sets up the sessions of a tab: its own, and those of its workers and of its frames in other processes.

use std::sync::Arc;

use serde::Deserialize;

use super::context::BrowserContext;
use super::context::traces::Traces;
use super::document::DOCUMENT_SCRIPT;
use super::frames::LoadState;
use super::popups::Restart;
use super::settings::Setting;
use super::visits::Visits;
use super::workers::Worker;
use super::{Origin, State, Tab, TabId};
use crate::backend::Capabilities;
use crate::cdp::events::{FrameTree, TargetInfo};
use crate::cdp::remote::Evaluation;
use crate::cdp::{CdpSession, emulation, inspector, log, network, page, runtime};
use crate::codes;
use crate::input::Held;
use crate::json;
use crate::notice::NoticeKind;
use crate::policy::Policy;
use crate::services::Services;
use crate::watched::Watched;

/// What a tab needs from its browser and its session.
pub struct TabContext {
    pub context: Arc<BrowserContext>,
    pub capabilities: Capabilities,
    pub policy: Arc<Policy>,
    pub services: Services,
    pub visits: Arc<Visits>,
    /// Whether the tab must refuse requests for denied sites itself.
    pub is_guarded: bool,
    /// Whether its pop-ups wait until they have been set up.
    pub holds_popups: bool,
    pub incidents: tokio::sync::mpsc::UnboundedSender<super::person::Incident>,
}

/// A tab in the background would otherwise get no animation frames, and no screenshots.
fn emulate_focus(session: &CdpSession) {
    session.post(emulation::SetFocusEmulationEnabledParams::new(true));
}

impl Tab {
    pub fn attach(
        context: TabContext,
        id: TabId,
        origin: Origin,
        browser: &CdpSession,
        session: CdpSession,
        target: &TargetInfo,
        mut settings: Vec<Setting>,
    ) -> Arc<Self> {
        let TabContext { context, capabilities, policy, services, visits, is_guarded, holds_popups, incidents } =
            context;
        settings.extend(policy.may_load_refused_pages().then_some(Setting::Shield));
        if capabilities.is_headless() {
            settings.extend([Setting::NoPasskeyPrompt, Setting::WatchCalls]);
        }
        if holds_popups {
            Setting::AwaitPopups.add_to(&mut settings);
        }
        let mut state = State { settings, ..State::default() };
        state.set_up.is_announced = origin == Origin::Claimed;
        state.frames.place(&target.target_id, None, &session);
        state.person.owns_tab = origin == Origin::Claimed;
        state.popups.is_waiting = target.is_waiting;
        let is_popup = matches!(origin, Origin::Opened { by: Some(_) });
        state.set_up.defers_focus = is_popup && !capabilities.auto_attaches;
        if is_popup && capabilities.restarts_popups && state.settings.iter().any(Setting::is_script) {
            state.popups.restart = Restart::Due;
        }
        let tab = Arc::new(Self {
            id,
            origin,
            main_frame: target.target_id.clone(),
            browser: browser.clone(),
            session: session.clone(),
            state: Watched::new(state),
            held: Held::new(capabilities.shares_system_clipboard()).into(),
            input_turn: Default::default(),
            view: Default::default(),
            capture_turn: Default::default(),
            dev_turn: Default::default(),
            unexplained: Default::default(),
            screencast: Default::default(),
            scripts: Default::default(),
            context,
            visits,
            policy,
            is_guarded,
            capabilities,
            raw_events: Watched::default(),
            outbox: services.outbox,
            journal: services.journal,
            is_recordable: services.is_recordable,
            controls: services.controls,
            press_binding: super::person::new_binding(),
            incidents,
        });
        tab.outbox.add_tab(id, tab.context.id);
        tab.context.trace(Traces::note_tab);
        tab.enter_provenance();
        // Report the pop-up now, so that the notice is there before the click that opened it returns.
        tab.popup_notice(None).into_iter().for_each(|text| tab.outbox.notify(NoticeKind::Popup, id, text));
        tab.describe();
        tab.set_up_frame_session(&session);
        // This reports a crash from before we attached, even of a tab that we have only just opened.
        session.post(inspector::EnableParams::default());
        if target.url.starts_with("http") && !target.is_waiting {
            tab.note_stopped_load();
        }
        tab
    }

    pub(super) fn child_attached(self: &Arc<Self>, session: &CdpSession, target: &TargetInfo) {
        if target.r#type == "iframe" {
            self.state.update(|state| {
                self.frame_attached(state, &target.target_id, target.parent_frame_id.as_deref(), session)
            });
            self.set_up_frame_session(session);
        } else if target.r#type == "service_worker" && !self.capabilities.auto_attaches {
            self.users_worker_attached(session);
        } else {
            self.state.lock().workers.push(session.clone());
            match target.r#type.as_str() {
                "service_worker" => self.service_worker_attached(session),
                _ => {
                    self.state.lock().dedicated_workers.push(Worker::new(session, &target.url));
                    self.subscribe(session);
                }
            }
            self.give_headers(session);
            session.post(runtime::RunIfWaitingForDebuggerParams::default());
        }
    }

    pub(super) fn child_detached(self: &Arc<Self>, parent: &CdpSession, session: CdpSession) {
        self.state.update(|state| {
            state.sessions.retain(|other| *other != session);
            state.workers.retain(|other| *other != session);
            state.users_workers.retain(|other| *other != session);
            self.worker_ended(state, &session);
            self.sockets_closed(state, |_, owner| *owner == session);
            state.network.service_workers.retain(|other| *other != session);
            state.frames.drop_contexts(|source, _| *source == session);
            state.frames.engine_sources.remove(session.id());
            state.network.abandon(|exchange| exchange.session == session && !exchange.is_navigation);
        });
        session.forget();
        self.scripts.forget(&session);
        // The frame may be moving to its parent's process, which will have said so by the time it answers.
        let tab = self.clone();
        parent.after_round_trip(move |_| {
            tab.state.update(|state| tab.remove_frames(state, |frame| frame.session == session));
            tab.close_orphaned_dialog();
        });
    }

    fn set_up_frame_session(self: &Arc<Self>, session: &CdpSession) {
        self.state.lock().sessions.push(session.clone());
        self.send_set_up(session);
    }

    pub(super) fn send_set_up(self: &Arc<Self>, session: &CdpSession) {
        session.post(page::EnableParams { enable_file_chooser_opened_event: Some(true) });
        self.read_frame_tree(session);
        session.post(page::SetLifecycleEventsEnabledParams::new(true));
        self.subscribe(session);
        session.post(log::EnableParams::default());
        if *session != self.session || !self.state.lock().set_up.defers_focus {
            emulate_focus(session);
        }
        self.restore_settings(session);
        super::document::add_binding(session, super::reports::BINDING);
        super::document::add_binding(session, crate::cdp::pieces::BINDING);
        // Before the guard, which stops the presses that it swallows.
        self.listen_for_person(session);
        super::document::listen_first(session);
        session.post(runtime::RunIfWaitingForDebuggerParams::default());
        if *session == self.session {
            self.finish_once_caught_up(session);
        }
    }

    /// The browser replays a load event from before we attached, but says nothing of a load that was stopped.
    fn note_stopped_load(self: &Arc<Self>) {
        let tab = self.clone();
        let has_ended = runtime::EvaluateParams::new(format!("{DOCUMENT_SCRIPT}.hasLoaded()"));
        self.session.send_then(has_ended, move |reply| {
            let Ok(answer) = reply.and_then(|reply| json::read::<Evaluation>(reply.get())?.value()) else { return };
            tab.state.update(|state| {
                let frame = state.frames.get_mut(&tab.main_frame).filter(|frame| frame.counts.moved == 0);
                frame
                    .filter(|it| it.has_address && answer.is_truthy())
                    .into_iter()
                    .for_each(|it| it.reached = LoadState::Load);
            });
        });
    }

    pub(super) fn finish_once_caught_up(self: &Arc<Self>, session: &CdpSession) {
        let (tab, again) = (self.clone(), session.clone());
        session.after_round_trip(move |reply| {
            let was_refused = reply.is_err_and(|error| error.is(codes::TAB_CRASHED));
            let has_next_page = tab.state.update(|state| {
                // The refusal may come before or after the event that the crashed tab has a new page.
                let has_next_page = std::mem::take(&mut state.set_up.was_revived);
                state.set_up.was_refused = was_refused && !has_next_page;
                tab.finish_set_up(state);
                has_next_page
            });
            if was_refused && has_next_page {
                tab.send_set_up(&again);
            }
        });
    }

    /// A pop-up that is given the focus as it leaves its opener's process can crash that process.
    pub(super) fn focus_once_arrived(&self, state: &mut State) {
        let has_arrived = state.frames.get(&self.main_frame).is_some_and(|frame| frame.has_address);
        if has_arrived && std::mem::take(&mut state.set_up.defers_focus) {
            emulate_focus(&self.session);
        }
    }

    pub(super) fn has_no_address(&self) -> bool {
        self.state.lock().frames.get(&self.main_frame).is_some_and(|frame| !frame.has_address)
    }

    fn subscribe(self: &Arc<Self>, session: &CdpSession) {
        let (tab, source) = (self.clone(), session.clone());
        session.listen(move |event| tab.handle(&source, event));
        self.tap_if_recording(session);
        session.post(runtime::EnableParams::default());
        session.post(network::EnableParams::default());
        self.fence_sockets(session);
        drop(self.await_children(session));
    }

    fn finish_set_up(&self, state: &mut State) {
        state.set_up.is_done = true;
        state.network.effects.attached();
        self.focus_once_arrived(state);
        // A pop-up that is on its way to an address is announced when it gets there.
        if self.opener().is_none() || state.frames.get(&self.main_frame).is_some_and(|frame| frame.has_address) {
            self.announce(state);
        }
    }

    /// Learns of the frames that were there before we attached.
    pub(super) fn read_frame_tree(self: &Arc<Self>, session: &CdpSession) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            frame_tree: FrameTree,
        }
        let (tab, source) = (self.clone(), session.clone());
        session.send_then(page::GetFrameTreeParams::default(), move |reply| {
            let Ok(found) = reply.and_then(|reply| json::read::<Found>(reply.get())) else { return };
            let mut unvisited = vec![found.frame_tree];
            tab.state.update(|state| {
                // What a waiting pop-up shows for now is only the error of its stopped load.
                if state.popups.is_waiting && unvisited.iter().any(|tree| tree.frame.unreachable_url.is_some()) {
                    return;
                }
                while let Some(tree) = unvisited.pop() {
                    tab.frame_attached(state, &tree.frame.id, tree.frame.parent_id.as_deref(), &source);
                    let pending = state.frames.get(&tree.frame.id).and_then(|frame| frame.pending.as_ref());
                    if pending.is_some_and(|pending| pending.loader == tree.frame.loader_id) {
                        tab.committed(state, &source, tree.frame, false);
                    } else if let Some(frame) = state.frames.get_mut(&tree.frame.id).filter(|it| !it.has_address) {
                        frame.show(tree.frame);
                        tab.emit_moved(frame, &state.network, true);
                    }
                    unvisited.extend(tree.child_frames.into_iter().rev());
                }
            });
        });
    }
}
