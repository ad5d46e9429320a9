//! The commands that give a tab its context's options.

use super::options::ContextOptions;
use crate::cdp::{CdpSession, Reply, emulation, page, security};
use crate::codes;
use crate::error::Result;
use crate::tab::settings::{Setting, Viewport};
use crate::text::quote;

const NO_SERVICE_WORKERS: &str = "if (globalThis.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = \
    async () => console.warn('The context blocks service workers, so this one was not registered.')";

const ONE_TO_A_PROCESS: &str =
    "Tabs that share a process share one locale and one time zone. End the other tab's, or use browser.newContext().";

impl ContextOptions {
    /// What a tab starts with, other than the user's own.
    pub(crate) fn as_settings(&self) -> Vec<Setting> {
        let viewport = self.as_viewport().map(Setting::Viewport);
        let media = (!self.media_features().is_empty())
            .then(|| Setting::Media { media: String::new(), features: Default::default() });
        let position = self.geolocation.map(|position| Setting::Geolocation(Some(position)));
        let rest = (*self != Self::default()).then_some(Setting::ContextOptions);
        [viewport, media, position, rest].into_iter().flatten().collect()
    }

    fn as_viewport(&self) -> Option<Viewport> {
        (self.no_viewport != Some(true)).then(|| self.viewport.map_or(Viewport::DEFAULT, Viewport::from))
    }

    /// A page's own choices go on top of these.
    pub(in crate::tab) fn media_features(&self) -> Vec<(String, String)> {
        let features = [
            ("prefers-color-scheme", &self.color_scheme),
            ("prefers-reduced-motion", &self.reduced_motion),
            ("forced-colors", &self.forced_colors),
            ("prefers-contrast", &self.contrast),
        ];
        features.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))).collect()
    }

    /// Sends those that no script can change later.
    pub(in crate::tab) fn apply(&self, session: &CdpSession) {
        self.present(session, false);
        if self.ignore_https_errors == Some(true) {
            session.post(security::SetIgnoreCertificateErrorsParams::new(true));
        }
        if self.bypass_csp == Some(true) {
            session.post(page::SetBypassCspParams::new(true));
        }
        if self.java_script_enabled == Some(false) {
            session.post(emulation::SetScriptExecutionDisabledParams::new(true));
        }
        if self.service_workers.as_deref() == Some("block") {
            session.post(page::AddScriptToEvaluateOnNewDocumentParams::new(NO_SERVICE_WORKERS));
        }
    }

    /// Sends those that `tab.emulate` can change. If it `resets`, those that are not set go back to the browser's own.
    pub(in crate::tab) fn present(&self, session: &CdpSession, resets: bool) {
        self.identify(session, resets);
        if self.locale.is_some() || resets {
            // It is refused, and needless, where another tab of the same process has set it.
            drop(self.send_locale(session));
        }
        if self.timezone_id.is_some() || resets {
            drop(self.send_time_zone(session));
        }
        if self.has_touch == Some(true) || resets {
            session.post(emulation::SetTouchEmulationEnabledParams::new(self.has_touch == Some(true)));
        }
    }

    pub(in crate::tab) fn has_identity(&self) -> bool {
        self.user_agent.is_some() || self.locale.is_some()
    }

    /// Sends the user agent and the language, which a worker does not take from its page.
    pub(in crate::tab) fn identify(&self, session: &CdpSession, resets: bool) {
        if self.has_identity() || resets {
            session.post(emulation::SetUserAgentOverrideParams {
                accept_language: self.locale.clone(),
                platform: self.user_agent.as_deref().map(|agent| platform_of(agent).1.to_owned()),
                user_agent_metadata: self.user_agent.as_deref().map(client_hints),
                ..emulation::SetUserAgentOverrideParams::new(self.user_agent.clone().unwrap_or_default())
            });
        }
    }

    fn send_locale(&self, session: &CdpSession) -> Reply {
        session.send(emulation::SetLocaleOverrideParams { locale: self.locale.clone() })
    }

    fn send_time_zone(&self, session: &CdpSession) -> Reply {
        session.send(emulation::SetTimezoneOverrideParams::new(self.timezone_id.clone().unwrap_or_default()))
    }

    pub(in crate::tab) async fn check_locale(&self, session: &CdpSession) -> Result<()> {
        self.send_locale(session).done().await.map_err(|error| error.with_hint(ONE_TO_A_PROCESS))
    }

    /// Only the browser knows which time zones there are, and it tells only a page.
    pub(crate) async fn check_time_zone(&self, session: &CdpSession) -> Result<()> {
        let Some(zone) = &self.timezone_id else { return Ok(()) };
        match self.send_time_zone(session).await {
            Err(error) if error.message.contains("already in effect") => Err(error.with_hint(ONE_TO_A_PROCESS)),
            Err(error) if error.message.contains("Invalid timezone") => Err(codes::BAD_ARGUMENT
                .error(format!("Invalid timezone ID: {}", quote(zone).trim_matches('"')))
                .with_hint("Name one such as Europe/Berlin.")),
            _ => Ok(()),
        }
    }
}

/// The system that a user agent names, as client hints and as `navigator.platform` spell it.
fn platform_of(agent: &str) -> (&'static str, &'static str) {
    let systems = [
        ("Android", "Android", "Linux armv81"),
        ("iPhone", "iOS", "iPhone"),
        ("iPad", "iOS", "iPad"),
        ("Macintosh", "macOS", "MacIntel"),
        ("Windows", "Windows", "Win32"),
        ("Linux", "Linux", "Linux x86_64"),
    ];
    systems.into_iter().find(|(sign, ..)| agent.contains(sign)).map_or(("", ""), |(_, hint, name)| (hint, name))
}

/// Many servers choose their mobile pages by these rather than by the user agent.
fn client_hints(agent: &str) -> emulation::UserAgentMetadata {
    emulation::UserAgentMetadata {
        brands: None,
        full_version_list: None,
        platform: platform_of(agent).0.to_owned(),
        platform_version: String::new(),
        architecture: String::new(),
        model: String::new(),
        mobile: agent.contains("Mobile"),
        bitness: None,
        wow64: None,
        form_factors: None,
    }
}
