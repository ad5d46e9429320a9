//! Keeps from scripts what a tab's events would tell them of pages that they may not read.
//!
//! Each event is judged as it arrives, so what was withheld is never stored, and a later approval does not reveal it.

use url::Url;

use super::frames::Frame;
use super::network::Exposure;
use super::{State, Tab};
use crate::cdp::events::RequestSent;
use crate::cdp::{CdpSession, Event};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::policy::{Pattern, Permission, Policy, Typer, has_no_site, parse_url};

const WITHHELD: &str = "(not shown: refused by policy)";

#[derive(Default)]
pub struct EventFilter {
    /// The address of each worker, by its session.
    workers: Vec<(String, String)>,
    /// The page that opened the newest dialog.
    pub dialog_site: Option<Url>,
    /// The newest load of the whole tab that a route answered.
    pub(super) supplied_load: Option<String>,
}

impl Frame {
    /// Whose page this is. `None` for the browser's page for a failed load, which holds nothing of any site's.
    pub fn site(&self) -> Result<Option<Url>> {
        let url = self.failed_url.is_none().then(|| parse_url(&self.url)).transpose()?;
        Ok(url.map(|url| self.creator.clone().filter(|_| has_no_site(&url)).unwrap_or(url)))
    }

    /// A load that failed because its site is denied is explained by the denial.
    pub fn check(&self, policy: &Policy, permission: Permission) -> Result<()> {
        match self.failed_url.as_ref().and_then(|url| policy.denial_of(url)) {
            Some(denial) if denial.is(codes::DENIED) && permission != Permission::Tabs => Err(denial),
            _ => self.site()?.map_or(Ok(()), |site| policy.check(permission, Some(&site))),
        }
    }

    /// Whether it shows content that scripts may not read or act on.
    pub fn is_refused(&self, policy: &Policy) -> bool {
        self.failed_url.is_none() && self.check(policy, Permission::Access).is_err()
    }
}

impl Tab {
    /// What may be known of an event.
    pub(super) fn filter_event(&self, session: &CdpSession, mut event: Event) -> Option<Event> {
        self.note_sites(session, &event);
        self.note_provenance(&event);
        // A page may log what a person types, key by key, and no part of a secret could be redacted from that.
        let is_log =
            matches!(event, Event::ConsoleCalled(_) | Event::ExceptionThrown { .. } | Event::BrowserLogged { .. });
        if is_log && self.state.lock().person.views_in_control > 0 {
            return None;
        }
        if self.policy.is_open() {
            return Some(event);
        }
        let state = self.state.lock();
        let permits = |permission, context| self.context_permits(&state, session, context, permission);
        let is_permitted = match &mut event {
            Event::ConsoleCalled(call) => permits(Permission::Access, Some(call.execution_context_id)),
            Event::ExceptionThrown { exception_details, .. } => {
                permits(Permission::Access, exception_details.execution_context_id)
            }
            Event::BrowserLogged { .. } | Event::IssueAdded { .. } => permits(Permission::Access, None),
            Event::ScriptParsed(script) => permits(Permission::Access, Some(script.execution_context_id)),
            Event::BindingCalled { name, execution_context_id, .. } if name == super::reports::BINDING => {
                permits(Permission::Access, Some(*execution_context_id))
            }
            Event::BindingCalled { name, .. } if *name == self.press_binding => true,
            Event::BindingCalled { execution_context_id, .. } => {
                permits(Permission::Evaluate, Some(*execution_context_id))
            }
            Event::FileChooserOpened { frame_id, .. } => {
                state.frames.get(frame_id).is_some_and(|frame| !frame.is_refused(&self.policy))
            }
            Event::DialogOpened { message, default_prompt, .. } => {
                if self.policy.check(Permission::Access, state.event_filter.dialog_site.as_ref()).is_err() {
                    (*message, *default_prompt) = (WITHHELD.to_owned(), None);
                }
                true
            }
            _ => true,
        };
        is_permitted.then_some(event)
    }

    /// Seals the sites of these frames, since a person is about to type a secret there.
    pub fn seal_for_person(&self, frames: &[String]) {
        let site_of = |id: &String| Pattern::origin_of(&self.state.lock().frames.get(id)?.site().ok()??);
        frames.iter().filter_map(site_of).for_each(|site| self.policy.seal(site, Typer::Person));
        self.follow_policy();
    }

    /// Learns whose pages and workers these are. It may come to matter later, when a secret is typed.
    fn note_sites(&self, session: &CdpSession, event: &Event) {
        match event {
            Event::Attached { session_id, target_info } if target_info.r#type != "iframe" => {
                self.state.lock().event_filter.workers.push((session_id.clone(), target_info.url.clone()));
            }
            Event::Detached { session_id, .. } => {
                self.state.lock().event_filter.workers.retain(|(id, _)| id != session_id)
            }
            Event::ContextCreated { context } if context.aux_data.is_default => {
                let frames = &mut self.state.lock().frames;
                let parent = frames.get(&context.aux_data.frame_id).and_then(|it| frames.get(it.parent.as_ref()?));
                let own = Url::parse(&context.origin).ok().filter(|origin| Pattern::origin_of(origin).is_some());
                let creator = own.or_else(|| parent?.site().ok()?);
                if let Some(frame) = frames.get_mut(&context.aux_data.frame_id).filter(|it| it.session == *session) {
                    frame.creator = creator;
                }
            }
            Event::DialogOpened { url, frame_id, .. } => {
                let mut state = self.state.lock();
                let frame = frame_id.as_ref().and_then(|id| state.frames.get(id));
                state.event_filter.dialog_site = frame.map_or_else(|| Url::parse(url).ok(), |frame| frame.site().ok()?);
            }
            _ => {}
        }
    }

    /// If the context is unknown, every frame of the session must permit it.
    pub fn context_permits(
        &self,
        state: &State,
        session: &CdpSession,
        context: Option<i64>,
        permission: Permission,
    ) -> bool {
        if let Some((_, address)) = state.event_filter.workers.iter().find(|(id, _)| id == session.id()) {
            let own = Url::parse(address).ok().filter(|url| !has_no_site(url));
            let page =
                || state.frames.get(&self.main_frame).is_some_and(|it| it.check(&self.policy, permission).is_ok());
            return own.map_or_else(page, |url| self.policy.check(permission, Some(&url)).is_ok());
        }
        let document = context.and_then(|context| state.frames.document_by_context(session, context));
        (state.frames.iter().filter(|frame| frame.session == *session && frame.failed_url.is_none()))
            .filter(|frame| document.as_ref().is_none_or(|document| document.frame == frame.id))
            .all(|frame| frame.check(&self.policy, permission).is_ok())
    }

    /// Strips from a request what scripts may not see.
    pub(super) fn filter_request(&self, state: &State, session: &CdpSession, sent: &mut RequestSent) -> Exposure {
        if self.policy.is_open() {
            return Exposure::Whole;
        }
        let url = Url::parse(&sent.request.url).ok();
        let frame = sent.frame_id.as_ref().and_then(|id| state.frames.get(id)).filter(|it| it.failed_url.is_none());
        let maker_permits = |permission| match frame {
            Some(frame) => frame.check(&self.policy, permission).is_ok(),
            None => self.context_permits(state, session, None, permission),
        };
        let target_permits = |permission| url.is_some() && self.policy.check(permission, url.as_ref()).is_ok();
        // A navigation away from a refused page may be reported, but its request body belongs to that page.
        let is_navigation = sent.r#type == "Document";
        let is_own_business = is_navigation && sent.request.post_data_entries.is_empty();
        let exposure = if !target_permits(Permission::Access) || !(is_navigation || maker_permits(Permission::Access)) {
            Exposure::Nothing
        } else if target_permits(Permission::Evaluate) && (is_own_business || maker_permits(Permission::Evaluate)) {
            Exposure::Whole
        } else {
            Exposure::Outline
        };
        if exposure != Exposure::Whole {
            sent.request.post_data_entries.clear();
        }
        if self.policy.denial_of(&sent.request.url).is_some_and(|denial| denial.is(codes::DENIED)) {
            let site = url.as_ref().and_then(Pattern::origin_of);
            let rule = self.policy.rule_against(site.as_ref());
            let site = site.map(String::from).unwrap_or_default();
            let text = format!("Tab {}: a request to {site} was denied by {rule}.", self.id);
            self.outbox.notify(NoticeKind::Policy, site, text);
        }
        exposure
    }
}
