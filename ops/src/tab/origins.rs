//! Tracks, from a tab's events, which origins it shows, whether the script's code is in it, and where secrets go.

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use super::settings::Setting;
use super::{Origin, State, Tab};
use crate::cdp::events::{FrameInfo, RequestSent};
use crate::cdp::{Event, network};
use crate::error::Result;
use crate::outbox::Topic;
use crate::policy::{Pattern, Permission};
use crate::provenance::Lifetime;

impl Tab {
    pub(super) fn enter_provenance(&self) {
        self.outbox.provenance.attach(&self.main_frame, self.id, self.opener());
        if self.origin == Origin::Claimed {
            self.outbox.provenance.restore(&self.main_frame);
        }
    }

    /// Called before the event changes the tab's state.
    pub(super) fn note_provenance(&self, event: &Event) {
        let (provenance, target) = (&self.outbox.provenance, &self.main_frame);
        match event {
            Event::Navigated { frame, r#type } => {
                if r#type.as_deref() == Some("BackForwardCacheRestore") {
                    provenance.restore(target);
                } else if frame.id == *target && self.state.lock().is_from_server(frame) {
                    provenance.load(target);
                }
                self.show_origin(&frame.url);
            }
            Event::ContextCreated { context } if context.aux_data.is_default => self.show_origin(&context.origin),
            Event::ResponseReceived { response, .. } if response.from_service_worker => provenance.restore(target),
            Event::RequestSent(sent) => {
                self.follow_secrets(sent);
                // A request that is paused is checked when it is continued, since a route may answer it instead.
                if !self.outbox.has_subscriber(self.id, Topic::Route)
                    && let Some(site) = self.site_used_by(&sent.request.url, false)
                {
                    drop(self.policy.use_site(&site));
                }
            }
            _ => {}
        }
    }

    /// A request is the script's use of a site if it loads the whole tab, or if the script's code may have made it.
    /// What a page loads by itself is not.
    pub(super) fn site_used_by(&self, address: &str, is_load: bool) -> Option<Url> {
        (is_load || self.has_code()).then(|| Url::parse(address).ok()).flatten()
    }

    pub(super) fn has_code(&self) -> bool {
        self.outbox.provenance.code_in(&self.main_frame).is_some()
    }

    fn show_origin(&self, address: &str) {
        let Some(origin) = origin_of(address) else { return };
        self.context.note_origin(address);
        if self.has_init_script() && self.policy.check_site(Permission::Evaluate, Some(&origin)).is_ok() {
            self.add_code(Lifetime::Page);
        }
        self.outbox.provenance.show(&self.main_frame, origin);
    }

    pub fn has_init_script(&self) -> bool {
        self.state.lock().settings.iter().any(|setting| matches!(setting, Setting::Script(script) if script.is_code()))
    }

    /// Notes that a script's code is about to run in the tab.
    pub fn add_code(&self, lifetime: Lifetime) {
        self.outbox.provenance.add_code(&self.main_frame, lifetime);
    }

    /// A response that the script supplies or redirects is its code, as far as the page is concerned.
    pub(super) fn supply_response(&self, exchange: u64) -> Result<()> {
        let state = &mut *self.state.lock();
        let Some(exchange) = state.network.get(exchange) else { return Ok(()) };
        if exchange.is_navigation && exchange.frame.as_ref() == Some(&self.main_frame) {
            state.event_filter.supplied_load = Some(exchange.request_id.clone());
        } else if let Some(frame) = exchange.frame.as_ref().and_then(|id| state.frames.get(id)) {
            // The request may have been held since before a secret was typed.
            frame.check(&self.policy, Permission::Evaluate)?;
        }
        // This empties the renderer's memory cache, from which a later page would take the same response.
        exchange.session.post(network::SetCacheDisabledParams::new(true));
        self.add_code(Lifetime::Page);
        Ok(())
    }

    fn follow_secrets(&self, sent: &RequestSent) {
        let secrets = &self.outbox.secrets;
        let Some(destination) = secrets.are_in_use().then(|| origin_of(&sent.request.url)).flatten() else { return };
        let body = sent.request.post_data_entries.iter().filter_map(|it| BASE64_STANDARD.decode(&it.bytes).ok());
        let content = [sent.request.url.as_bytes().to_vec()].into_iter().chain(body).collect::<Vec<_>>().join(&b'\n');
        let origins = self.outbox.provenance.origins_of(self.id);
        secrets.follow(&origins, &String::from_utf8_lossy(&content), &destination);
        // A sign-in server may pass the secret on to the server that it redirects to.
        let state = self.state.lock();
        let redirector = state.network.newest(&sent.request_id).filter(|_| sent.redirect_response.is_some());
        if let Some(redirector) = redirector.and_then(|exchange| origin_of(&exchange.url)) {
            secrets.follow_redirect(&redirector, &destination);
        }
    }
}

impl State {
    /// False for a `blob:` or `javascript:` page, which the previous page wrote.
    fn is_from_server(&self, frame: &FrameInfo) -> bool {
        let is_supplied = self.event_filter.supplied_load.as_ref() == Some(&frame.loader_id);
        let is_new = self.frames.get(&frame.id).is_some_and(|known| !known.loaders.contains(&frame.loader_id));
        let response = self.network.newest(&frame.loader_id).and_then(|exchange| exchange.response.as_ref());
        frame.url.starts_with("http") && is_new && !is_supplied && !response.is_some_and(|it| it.from_service_worker)
    }
}

fn origin_of(address: &str) -> Option<Pattern> {
    Pattern::origin_of(&Url::parse(address).ok()?)
}
