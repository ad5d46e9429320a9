//! What a script has set on a tab. Each setting also reaches the frames that later open in other processes.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use futures_util::future::{FutureExt, OptionFuture, join};
use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::context::options::{ContextOptions, Geolocation, Size};
use super::document::is_navigated_away;
use super::recording::Watch;
use super::scripts::Script;
use super::{State, Tab};
use crate::cdp::{CdpSession, Reply, emulation, fetch, network, page, web_authn};
use crate::codes;
use crate::error::{Error, Result};
use crate::outbox::Topic;
use crate::provenance::Lifetime;

const WATCH_CALLS: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/page-calls.js")), ".watchCalls()");

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Setting {
    Viewport(Viewport),
    Media {
        media: String,
        features: BTreeMap<String, String>,
    },
    Headers(BTreeMap<String, String>),
    Offline(bool),
    Geolocation(Option<Geolocation>),
    Script(Script),
    /// Takes back one script that equals this. It is not kept itself.
    WithoutScript(Script),
    /// Internal, like the variants below: no script can ask for it.
    #[serde(skip)]
    Shield,
    #[serde(skip)]
    ContextOptions,
    #[serde(skip)]
    Conditions(Arc<Conditions>),
    #[serde(skip)]
    AwaitPopups,
    /// A service worker's cache may hold what a script put there.
    #[serde(skip)]
    BypassServiceWorkers,
    /// For a browser whose prompt nobody could answer.
    #[serde(skip)]
    NoPasskeyPrompt,
    /// A page can see this script, so it is only for a browser that does not pass for a person's anyway.
    #[serde(skip)]
    WatchCalls,
    #[serde(skip)]
    FilePickers,
    #[serde(skip)]
    Record(Arc<Watch>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub(super) width: u16,
    pub(super) height: u16,
    #[serde(skip_serializing)]
    device_scale_factor: Option<f64>,
}

impl Viewport {
    pub const DEFAULT: Self = Self { width: 1280, height: 720, device_scale_factor: None };

    fn as_metrics(self, options: &ContextOptions) -> emulation::SetDeviceMetricsOverrideParams {
        use emulation::ScreenOrientationType::{LandscapePrimary, PortraitPrimary};
        let Self { width, height, device_scale_factor: scale } = self;
        let (size, is_mobile) = (Size { width, height }, options.is_mobile == Some(true));
        // A page that has been resized takes its screen with it.
        let screen = options.screen.filter(|_| options.viewport.is_none_or(|first| first == size)).unwrap_or(size);
        let (way_up, angle) = if width > height { (LandscapePrimary, 90) } else { (PortraitPrimary, 0) };
        let scale = scale.or(options.device_scale_factor).unwrap_or(1.0);
        emulation::SetDeviceMetricsOverrideParams {
            screen_width: Some(screen.width.into()),
            screen_height: Some(screen.height.into()),
            screen_orientation: is_mobile.then(|| emulation::ScreenOrientation::new(way_up, angle)),
            ..emulation::SetDeviceMetricsOverrideParams::new(width, height, scale, is_mobile)
        }
    }
}

impl From<Size> for Viewport {
    fn from(Size { width, height }: Size) -> Self {
        Self { width, height, device_scale_factor: None }
    }
}

impl Setting {
    /// Scripts accumulate. Any other setting replaces the last of its kind, which is returned.
    pub fn add_to(self, settings: &mut Vec<Self>) -> Option<Self> {
        if let Self::WithoutScript(script) = &self {
            let index =
                settings.iter().rposition(|it| matches!(it, Self::Script(other) if script.stands_for(other)))?;
            return Some(settings.remove(index));
        }
        let replaced = self.take_kind_from(settings);
        settings.push(self);
        replaced
    }

    /// The browser keeps to the setting that was `replaced`, so new tabs and frames must get that one too.
    pub fn undo_if_refused(&self, error: &Error, replaced: Option<Self>, settings: &mut Vec<Self>) {
        if error.is(codes::REFUSED) {
            self.take_kind_from(settings);
            settings.extend(replaced);
        }
    }

    fn take_kind_from(&self, settings: &mut Vec<Self>) -> Option<Self> {
        let is_replaced = |other: &mut Self| match (self, &*other) {
            (Self::Script(script), Self::Script(other)) => script.replaces(other),
            (_, other) => discriminant(other) == discriminant(self),
        };
        settings.extract_if(.., is_replaced).next()
    }

    pub fn is_script(&self) -> bool {
        matches!(self, Self::Script(_))
    }

    /// Whether a new tab must have it before its first request or script.
    pub fn is_needed_at_once(&self) -> bool {
        self.is_script()
            || matches!(self, Self::Offline(true) | Self::Record(_))
            || matches!(self, Self::Headers(all) if !all.is_empty())
    }

    fn apply(&self, tab: &Tab, session: &CdpSession) -> Option<Reply> {
        Some(match self.clone() {
            Self::Viewport(_) if *session != tab.session => return None,
            Self::Viewport(viewport) => {
                let conditions = tab.state.lock().conditions();
                session.send(viewport.as_metrics(conditions.as_ref().map_or(&tab.context.options, |it| &it.options)))
            }
            Self::Conditions(conditions) => conditions.apply(tab, session),
            Self::ContextOptions => {
                tab.context.options.apply(session);
                return None;
            }
            Self::Media { media, features } => {
                let features = BTreeMap::from_iter(tab.context.options.media_features().into_iter().chain(features));
                let features = features.into_iter().map(|(name, value)| emulation::MediaFeature::new(name, value));
                session
                    .send(emulation::SetEmulatedMediaParams { media: Some(media), features: Some(features.collect()) })
            }
            Self::Headers(headers) => {
                session.send(network::SetExtraHttpHeadersParams::new(network::Headers::new(serde_json::json!(headers))))
            }
            Self::Offline(_) => tab.emulate_offline(session, tab.is_offline()),
            Self::Geolocation(position) => session.send(emulation::SetGeolocationOverrideParams {
                latitude: position.map(|position| position.latitude),
                longitude: position.map(|position| position.longitude),
                accuracy: position.map(|position| position.accuracy),
                ..Default::default()
            }),
            Self::Script(script) => tab.add_script(session, script),
            Self::WithoutScript(script) => tab.remove_script(session, &script)?,
            Self::NoPasskeyPrompt => session.send(web_authn::EnableParams { enable_ui: Some(false) }),
            Self::WatchCalls => session.send(page::AddScriptToEvaluateOnNewDocumentParams::new(WATCH_CALLS)),
            Self::BypassServiceWorkers => session.send(network::SetBypassServiceWorkerParams::new(true)),
            Self::FilePickers => super::file_pickers::install(session),
            Self::Shield => super::shield::install(session),
            Self::AwaitPopups => super::popups::install(session),
            Self::Record(watch) => watch.install(tab.id, session),
        })
    }
}

impl State {
    pub(super) fn viewport(&self) -> Option<Viewport> {
        self.settings.iter().rev().find_map(|setting| match setting {
            Setting::Viewport(viewport) => Some(*viewport),
            _ => None,
        })
    }
}

impl Tab {
    pub async fn configure(&self, setting: Setting) -> Result<()> {
        let replaced = setting.clone().add_to(&mut self.state.lock().settings);
        if matches!(&setting, Setting::Script(script) if script.is_code() && script.runs_at_once()) {
            self.add_code(Lifetime::Page);
        }
        if let Setting::Headers(_) | Setting::Conditions(_) = setting {
            let workers = self.state.lock().workers.clone();
            workers.iter().for_each(|worker| self.give_headers(worker));
        }
        let applied = self.on_each_session(&|session| setting.apply(self, session));
        let workers =
            matches!(setting, Setting::Offline(_) | Setting::Conditions(_)).then(|| self.follow_service_workers());
        let applied = join(applied, OptionFuture::from(workers));
        // A page that cannot answer now gets the setting before anything that is sent later.
        let is_busy = |state: &State| {
            let is_leaving = state.frames.get(&self.main_frame).is_some_and(|frame| frame.pending.is_some());
            is_leaving || state.dialogs.open.is_some() || state.health.is_crashed
        };
        let applied = tokio::select! {
            (applied, _) = applied => applied,
            () = self.state.wait_until(is_busy) => Ok(()),
        };
        applied.inspect_err(|error| setting.undo_if_refused(error, replaced, &mut self.state.lock().settings))
    }

    /// Gives the page another size until `restore_viewport`, and leaves the script's setting as it is.
    pub async fn resize_for_now(&self, width: u16, height: u16) -> Result<()> {
        // A factor of zero is the screen's own.
        let usual = self.state.lock().viewport().unwrap_or(Viewport { width, height, device_scale_factor: Some(0.0) });
        let resized = Setting::Viewport(Viewport { width, height, ..usual }).apply(self, &self.session);
        OptionFuture::from(resized).await.transpose().map(drop)
    }

    pub fn restore_viewport(&self) {
        let viewport = self.state.lock().viewport();
        match viewport {
            Some(viewport) => drop(Setting::Viewport(viewport).apply(self, &self.session)),
            None => self.session.post(emulation::ClearDeviceMetricsOverrideParams::default()),
        }
    }

    /// A worker has headers of its own. A busy one must not hold the call up.
    pub(super) fn give_headers(&self, worker: &CdpSession) {
        let conditions = self.state.lock().conditions();
        if let Some(conditions) = conditions {
            conditions.options.identify(worker, true);
        } else if self.state.lock().settings.iter().any(|it| matches!(it, Setting::ContextOptions)) {
            self.context.options.identify(worker, false);
        }
        let headers = self.state.lock().settings.iter().find(|it| matches!(it, Setting::Headers(_))).cloned();
        drop(headers.and_then(|headers| headers.apply(self, worker)));
    }

    /// Turns interception of requests or file choosers on or off, to match the client's subscriptions.
    pub fn follow_listeners(&self, topic: Topic) -> impl Future<Output = Result<()>> + use<'_> {
        if topic == Topic::Route && !self.outbox.has_subscriber(self.id, topic) {
            self.let_paused_requests_go();
        }
        let intercepted = self.on_each_session(&|session| self.intercept(session, topic));
        let workers = (topic == Topic::Route).then(|| self.follow_service_workers());
        join(intercepted, OptionFuture::from(workers)).map(|(intercepted, _)| intercepted)
    }

    pub(super) fn restore_scripts(&self) {
        let settings = self.state.lock().settings.clone();
        for script in settings.iter().filter(|setting| setting.is_script()) {
            drop(self.on_each_session(&|session| script.apply(self, session)));
        }
    }

    pub(super) fn restore_settings(&self, session: &CdpSession) {
        let settings = self.state.lock().settings.clone();
        for setting in settings {
            drop(setting.apply(self, session));
        }
        for topic in [Topic::Route, Topic::FileChooser] {
            let is_filtered = || self.pauses_all_requests() || !self.policy.views().all().is_empty();
            if self.outbox.has_subscriber(self.id, topic) || (topic == Topic::Route && is_filtered()) {
                drop(self.intercept(session, topic));
            }
        }
    }

    fn pauses_all_requests(&self) -> bool {
        self.is_guarded || self.policy.holds_files() || self.context.answers_challenges()
    }

    fn intercept(&self, session: &CdpSession, topic: Topic) -> Option<Reply> {
        let is_on = self.outbox.has_subscriber(self.id, topic);
        if is_on && topic == Topic::FileChooser {
            self.convert_file_pickers();
        }
        match topic {
            Topic::FileChooser => Some(session.send(page::SetInterceptFileChooserDialogParams::new(is_on))),
            Topic::Route => {
                // A response from the cache would bypass the routes.
                session.post(network::SetCacheDisabledParams::new(is_on));
                // A live view may open at any time, so no flag of the browser's can keep its port from a page.
                let on_port = |port| fetch::RequestPattern::builder().url_pattern(format!("*:{port}/*")).build();
                let views: Vec<_> = self.policy.views().all().into_iter().map(on_port).collect();
                Some(if is_on || self.pauses_all_requests() {
                    let handle_auth_requests = Some(self.context.answers_challenges());
                    session.send(fetch::EnableParams { handle_auth_requests, patterns: None })
                } else if !views.is_empty() {
                    session.send(fetch::EnableParams { patterns: Some(views), ..Default::default() })
                } else {
                    session.send(fetch::DisableParams {})
                })
            }
            _ => None,
        }
    }

    pub(super) fn on_each_session(
        &self,
        send: &dyn Fn(&CdpSession) -> Option<Reply>,
    ) -> impl Future<Output = Result<()>> + use<> {
        let sessions = self.state.lock().sessions.clone();
        let replies: Vec<_> = sessions.iter().filter_map(send).collect();
        async {
            for reply in replies {
                match reply.await {
                    // A frame that has just gone needs no setting.
                    Err(error) if !is_navigated_away(&error) => return Err(error),
                    _ => {}
                }
            }
            Ok(())
        }
    }
}
