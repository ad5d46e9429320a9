//! Watches a person in a tab and in its pop-ups.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use regex::Regex;
use serde::Deserialize;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::navigation::Navigation;
use super::page::{Report, Subject};
use super::step::{Action, Answer, Step};
use super::{Recording, site_of};
use crate::browser::Browser;
use crate::cdp::page;
use crate::error::Result;
use crate::journal::note::Note;
use crate::locator::Locator;
use crate::policy::parse_url;
use crate::session::config::Config;
use crate::tab::recording::{Activity, Address, Event, Observation, Source, Watch};
use crate::tab::settings::Setting;
use crate::tab::{Detachment, Ending, Origin, State, Tab, TabId};
use crate::text::quote_url;
use crate::{codes, json};

/// How often a tab that Chrome keeps us from is tried again. No event tells that it may be had.
const RETRY: Duration = Duration::from_millis(250);

/// How much later than a request that it set off a step may be heard of.
const REPORT_DELAY: Duration = Duration::from_millis(20);
/// How long the end of a recording waits for the answers to the last step's writes.
const LAST_WRITES_TIMEOUT: Duration = Duration::from_secs(5);

/// A browser in which a person is being watched.
pub struct Recorder {
    browser: Arc<Browser>,
    watch: Arc<Watch>,
    queue: UnboundedReceiver<Observation>,
    first_tab: TabId,
    recording: Recording,
    /// By main frame.
    tabs: HashMap<String, Watched>,
    /// A locator for the element that holds each frame, from when the frame was last in use.
    owners: HashMap<String, Locator>,
}

#[derive(Default)]
struct Watched {
    navigation: Navigation,
    has_shown_page: bool,
    is_off_limits: bool,
    /// Its type and its message.
    dialog: Option<(String, String)>,
}

impl Recorder {
    /// Opens a tab in front of the person, at an address or else blank.
    pub async fn start(mut config: Config, address: Option<&str>) -> Result<Self> {
        let mut context = config.context.given();
        context.remove("httpCredentials");
        let recording = Recording { options: config.browser_options(), context, ..Recording::default() };
        // A fixed size would hide the foot of the page in a smaller window.
        config.context.no_viewport = config.context.no_viewport.or(config.context.viewport.is_none().then_some(true));
        let browser = Arc::new(config.new_browser(drop)?);
        browser.policy.check_switched_on()?;
        let address = address.map(parse_url).transpose()?;
        if let Some(denial) = address.as_ref().and_then(|address| browser.policy.denial_of(address.as_str())) {
            return Err(denial);
        }
        let (sender, queue) = mpsc::unbounded_channel();
        let owner = Arc::downgrade(&browser);
        let find_tab = move |id| owner.upgrade()?.tabs.held().into_iter().find(|tab| tab.id == id);
        let watch = Arc::new(Watch::new(find_tab, sender));
        Setting::Record(watch.clone()).add_to(&mut browser.own_context.settings.lock());
        let opening = async {
            let tab = browser.tabs.open(&browser, &browser.own_context).await?;
            tab.session.post(page::BringToFrontParams::default());
            if let Some(address) = address {
                visit(&tab, address.as_str()).await?;
            }
            Ok(tab.id)
        };
        match opening.await {
            Ok(first_tab) => {
                let (tabs, owners) = Default::default();
                Ok(Self { browser, watch, queue, first_tab, recording, tabs, owners })
            }
            Err(error) => {
                browser.close().await;
                Err(error)
            }
        }
    }

    /// Calls `show` after each change, until the person closes the first tab or `stop` is ready.
    pub async fn record(mut self, stop: impl Future, mut show: impl FnMut(&Recording)) -> Recording {
        let mut stop = std::pin::pin!(stop);
        let mut retries = tokio::time::interval(RETRY);
        let has_ended = |state: &State| !matches!(state.ending, None | Some(Ending::Detached(_)));
        while let Some(tab) = self.browser.tabs.held().into_iter().find(|tab| tab.id == self.first_tab) {
            let has_changed = tokio::select! {
                biased;
                _ = &mut stop => break,
                () = tab.state.wait_until(has_ended) => break,
                Some(observation) = self.queue.recv() => self.handle(observation).await,
                () = self.watch.notes.wait_until(|notes| !notes.is_empty()) => self.take_notes(),
                _ = retries.tick() => self.attach_again().await,
            };
            if has_changed {
                show(&self.recording);
            }
        }
        join_all(self.watch.worlds().iter().map(|world| world.stop())).await;
        self.queue.close();
        while let Some(observation) = self.queue.recv().await {
            self.handle(observation).await;
        }
        let tabs = self.browser.tabs.held();
        let answered = join_all(tabs.iter().map(|tab| tab.state.wait_until(|state| !state.has_open_writes())));
        let _ = tokio::time::timeout(LAST_WRITES_TIMEOUT, answered).await;
        self.take_notes();
        show(&self.recording);
        self.browser.close().await;
        self.recording
    }

    fn take_notes(&mut self) -> bool {
        let notes = std::mem::take(&mut *self.watch.notes.lock());
        self.recording.notes.extend(notes.into_iter().map(|(tab, time, note)| (tab.0, time, note)));
        true
    }

    /// Takes up the tabs from which Chrome has detached the extension. Says whether the steps have changed.
    async fn attach_again(&mut self) -> bool {
        let mut has_changed = false;
        for tab in self.browser.tabs.held() {
            let is_off_limits = matches!(tab.state.lock().ending, Some(Ending::Detached(Detachment::OffLimits)));
            let was_off_limits = std::mem::replace(&mut self.watched(&tab.main_frame).is_off_limits, is_off_limits);
            if is_off_limits && !was_off_limits {
                self.stop_replay(&tab, "Chrome hid the tab while it showed another extension's frame or its own page");
                has_changed = true;
            }
            // One that is still off limits is tried again, and one that has closed is no longer held.
            let _ = self.browser.tabs.reattach(&self.browser, tab).await;
        }
        has_changed
    }

    /// Says whether the steps may have changed.
    async fn handle(&mut self, Observation { tab, time, activity }: Observation) -> bool {
        match activity {
            Activity::Report { payload, frames } => {
                self.note_first_page(&tab);
                match json::parse(&payload) {
                    Ok(report) => self.handle_report(&tab, report, &frames, time).await,
                    Err(_) => self.stop_replay(&tab, "its element could not be described"),
                }
            }
            Activity::Moved { address, is_loaded, is_new_document } => {
                let action = self.watched(&tab.main_frame).navigation.moved(&tab, &address, is_new_document).await;
                let is_popups_first = address != "about:blank" && self.note_first_page(&tab);
                let is_allowed = is_loaded && self.browser.policy.denial_of(&address).is_none();
                if is_allowed {
                    self.recording.visit(&address);
                }
                if let Some((action, began)) =
                    action.filter(|_| is_allowed && !is_popups_first && address != "about:blank")
                {
                    self.recording.add(Step { site: site_of(&address), ..Step::on_page(tab.id.0, began, action) });
                }
            }
            Activity::Other(event) => return self.handle_event(&tab, event, time),
        }
        true
    }

    fn handle_event(&mut self, tab: &Tab, event: Event, time: SystemTime) -> bool {
        match event {
            // One tab may send another on its way.
            Event::Requested { frame_id, url, disposition } if disposition == "currentTab" => {
                self.watched(&frame_id).navigation.requested(url);
            }
            Event::Started { frame_id, url, navigation_type } if frame_id == tab.main_frame => {
                self.watched(&frame_id).navigation.started(url, navigation_type, time);
            }
            // A skill's pages can load only from the sites that it declares.
            Event::RequestSent { request: Address { url } } | Event::SocketCreated { url }
                if self.browser.policy.denial_of(&url).is_none() =>
            {
                self.recording.visit(&url);
            }
            Event::DialogOpened { r#type, message } => self.watched(&tab.main_frame).dialog = Some((r#type, message)),
            Event::DialogClosed { result, user_input } => {
                let Some((kind, question)) = self.watched(&tab.main_frame).dialog.take() else { return false };
                let answer = match (result, kind.as_str()) {
                    // Whether a page asks this depends on how it was used, and a replay's own `goto` leaves anyway.
                    (true, "beforeunload") => return false,
                    (true, "prompt") => reply_to(question, user_input),
                    (true, _) | (_, "alert") => Answer::Accept,
                    (false, _) => Answer::Dismiss,
                };
                self.recording.answer(tab.id.0, time, answer);
                return true;
            }
            _ => {}
        }
        false
    }

    async fn handle_report(&mut self, tab: &Tab, report: Report, frames: &[Source], time: SystemTime) {
        let Some(source) = frames.last() else { return };
        if frames
            .iter()
            .any(|frame| !frame.address.is_empty() && self.browser.policy.denial_of(&frame.address).is_some())
        {
            return self.recording.omit(format!("what was done at {}, which is denied", quote_url(&source.address)));
        }
        match report {
            Report::Approach => self.locate_owners(frames).await,
            Report::Traversal => self.watched(&tab.main_frame).navigation.page_is_traversing(),
            Report::Omission(what) => self.recording.omit(what),
            Report::Size(size) if tab.id == self.first_tab => {
                self.recording.context.entry("viewport").or_insert_with(|| serde_json::json!(size));
            }
            Report::Size(_) => {}
            Report::InvalidForm => self.recording.notes.push((tab.id.0, time, Note::InvalidForm)),
            Report::Step { subject, action, age } => {
                let age = Duration::try_from_secs_f64(age / 1000.0).unwrap_or_default() + REPORT_DELAY;
                let step =
                    Step { ended: time, ..Step::on_page(tab.id.0, time.checked_sub(age).unwrap_or(time), action) };
                self.add_step(tab, frames, subject, step).await;
            }
            Report::Upload { subject, indices, is_by_chooser } => {
                let path_of = async |index| source.world.as_ref()?.path_of_file(index).await;
                let paths = join_all(indices.into_iter().map(path_of)).await;
                match self.recording.last_step_in(tab.id.0).filter(|_| is_by_chooser) {
                    Some(opening) => (opening.effects.files, opening.ended) = (Some(paths), time),
                    None => {
                        let step = Step::on_page(tab.id.0, time - REPORT_DELAY, Action::Upload(paths));
                        self.add_step(tab, frames, Some(subject), step).await;
                    }
                }
            }
        }
    }

    async fn add_step(&mut self, tab: &Tab, frames: &[Source], subject: Option<Subject>, mut step: Step) {
        if frames[1..].iter().any(|inner| !self.owners.contains_key(&inner.frame)) {
            self.locate_owners(frames).await;
        }
        let owners: Option<Vec<_>> = frames[1..].iter().map(|inner| self.owners.get(&inner.frame).cloned()).collect();
        let Some(owners) = owners else { return self.stop_replay(tab, "its frame could not be found") };
        frames.iter().for_each(|frame| self.recording.visit(&frame.address));
        if let Action::Drag(drag) = &mut step.action {
            drag.to = drag.to.clone().within(&owners);
        }
        step.texts().for_each(|text| tab.note_typed(text));
        (step.site, step.address) = (frames.last().and_then(|source| site_of(&source.address)), tab.url());
        let Some(Subject { locator, element, label, marks, hovers }) = subject else { return self.recording.add(step) };
        (step.target, step.element, step.label) = (Some(locator.within(&owners)), Some(element), label);
        step.marks = marks;
        let last = self.recording.steps.last();
        let is_under_pointer = last.is_some_and(|last| step.is_on_element_of(last));
        // The page's count goes on from a click elsewhere, or from one that was not recorded.
        if !last.is_some_and(|last| step.supersedes(last))
            && let Action::Click(click) = &mut step.action
        {
            click.count = 1;
        }
        for hovered in hovers.into_iter().filter(|_| !is_under_pointer) {
            self.recording.add(Step {
                target: Some(hovered.within(&owners)),
                ..Step::on_page(tab.id.0, step.began, Action::Hover)
            });
        }
        self.recording.add(step);
    }

    async fn locate_owners(&mut self, frames: &[Source]) {
        for (outer, inner) in frames.iter().zip(frames.iter().skip(1)) {
            if let Some(world) = &outer.world
                && let Some(owner) = world.locate_owner(&inner.frame).await
            {
                self.owners.insert(inner.frame.clone(), owner);
            }
        }
    }

    /// Whether this is a pop-up's first sign of life. By now the step that opened it has been heard.
    fn note_first_page(&mut self, tab: &Tab) -> bool {
        let is_first = !std::mem::replace(&mut self.watched(&tab.main_frame).has_shown_page, true);
        let Origin::Opened { by: Some(opener) } = tab.origin else { return false };
        if let Some(opening) = self.recording.last_step_in(opener.0).filter(|_| is_first) {
            opening.effects.popups.push(tab.id.0);
        }
        is_first
    }

    fn stop_replay(&mut self, tab: &Tab, reason: &str) {
        self.recording.omit(format!("a step, since {reason}"));
        self.recording.add(Step::on_page(tab.id.0, SystemTime::now(), Action::Stop(reason.to_owned())));
    }

    fn watched(&mut self, main_frame: &str) -> &mut Watched {
        self.tabs.entry(main_frame.to_owned()).or_default()
    }
}

/// The person is the one who acts, so a site that only needs approval needs none here.
async fn visit(tab: &Tab, address: &str) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Visit {
        error_text: Option<String>,
    }
    let Visit { error_text } = tab.session.send(page::NavigateParams::new(address)).read().await?;
    error_text.map_or(Ok(()), |cause| Err(codes::NAVIGATION.error(format!("{cause} at {}", quote_url(address)))))
}

/// A prompt cannot be given a stored secret, so each run must be told what may be one.
fn reply_to(question: String, text: String) -> Answer {
    static SECRET_WORDING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)pass|secret|token|card|\b(pin|code|key|t?otp|cv[vc])\b").expect("a valid pattern")
    });
    Answer::Reply { text: Some(text).filter(|_| !SECRET_WORDING.is_match(&question)), question }
}
