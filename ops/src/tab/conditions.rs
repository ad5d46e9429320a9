//! The device, network, processor, language and time zone that `tab.emulate` gives one tab.
//!
//! The browser drops all of them when we detach, so a released tab needs no undoing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::context::options::ContextOptions;
use super::settings::{Setting, Viewport};
use super::{State, Tab};
use crate::cdp::{CdpSession, Reply, emulation};
use crate::codes;
use crate::error::{Error, Result};
use crate::json;
use crate::text::quote;

const OFFLINE: &str = "offline";
const SLOWEST_CPU: f64 = 100.0;
/// DevTools' presets, with its allowances for what is lost below HTTP.
const NETWORKS: [(&str, Throttle); 5] = [
    ("3G", Throttle { latency: 2000.0, download: Some(400.0), upload: Some(400.0) }),
    ("Slow 3G", Throttle { latency: 2000.0, download: Some(400.0), upload: Some(400.0) }),
    ("Fast 3G", Throttle { latency: 562.5, download: Some(1440.0), upload: Some(675.0) }),
    ("Slow 4G", Throttle { latency: 562.5, download: Some(1440.0), upload: Some(675.0) }),
    ("Fast 4G", Throttle { latency: 165.0, download: Some(8100.0), upload: Some(1350.0) }),
];
const DEVICE_OPTIONS: [&str; 6] = ["userAgent", "viewport", "screen", "deviceScaleFactor", "isMobile", "hasTouch"];

#[derive(Debug, Default)]
pub struct Conditions {
    /// As the script has named them, over all its calls.
    given: Map<String, Value>,
    /// The context's, with these on top.
    pub(super) options: ContextOptions,
    throttle: Throttle,
    cpu: Option<f64>,
    /// The size to go back to when the device is taken away.
    viewport_before: Option<Viewport>,
}

/// In milliseconds, and kilobits a second.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Throttle {
    pub latency: f64,
    download: Option<f64>,
    upload: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    device: Option<Value>,
    network: Option<Value>,
    cpu: Option<f64>,
    locale: Option<String>,
    timezone: Option<String>,
}

#[derive(Serialize)]
pub struct Emulated {
    conditions: Map<String, Value>,
    viewport: Option<Viewport>,
}

fn wrong(message: String) -> Error {
    codes::BAD_ARGUMENT.error(message).with_hint("`tabshell docs tab.emulate` lists the conditions.")
}

fn read<T: serde::de::DeserializeOwned>(name: &str, value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|cause| wrong(format!("{name}: {}", json::explain_without_position(&cause))))
}

impl Throttle {
    /// Down and up, in bytes a second as the protocol has them.
    pub fn throughputs(&self) -> [f64; 2] {
        [self.download, self.upload].map(|kilobits| kilobits.map_or(-1.0, |kilobits| kilobits * 125.0))
    }

    fn of(network: Value) -> Result<Self> {
        let Value::String(name) = network else {
            let it: Self = read("network", network)?;
            let is_right = it.latency >= 0.0 && it.download.iter().chain(&it.upload).all(|speed| *speed > 0.0);
            return is_right
                .then_some(it)
                .ok_or_else(|| wrong("network: expected speeds above 0, and no negative latency".into()));
        };
        let preset = NETWORKS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name.replace('-', " ")));
        preset.map(|(_, throttle)| *throttle).or((name == OFFLINE).then(Self::default)).ok_or_else(|| {
            let names = NETWORKS.map(|(name, _)| name).join("|");
            wrong(format!("network: expected one of ({OFFLINE}|{names}), got {}", quote(&name)))
        })
    }
}

impl Conditions {
    fn new(given: Map<String, Value>, context: &ContextOptions, viewport_before: Option<Viewport>) -> Result<Self> {
        let Given { device, network, cpu, locale, timezone } = read("emulate", given.clone().into())?;
        if cpu.is_some_and(|rate| !(1.0..=SLOWEST_CPU).contains(&rate)) {
            return Err(wrong(format!("cpu: expected how many times slower, from 1 to {SLOWEST_CPU}")));
        }
        let mut options = match device {
            None => ContextOptions::default(),
            Some(Value::String(name)) => ContextOptions { device: Some(name), ..ContextOptions::default() },
            Some(device) => {
                let names = device.as_object().into_iter().flat_map(Map::keys);
                if let Some(other) = names.into_iter().find(|name| !DEVICE_OPTIONS.contains(&name.as_str())) {
                    return Err(wrong(format!(
                        "device has no option {}: use {}",
                        quote(other),
                        DEVICE_OPTIONS.join(", ")
                    )));
                }
                read("device", device)?
            }
        };
        (options.locale, options.timezone_id) = (locale, timezone);
        options.no_viewport = given.contains_key("device").then_some(false);
        let throttle = network.map(Throttle::of).transpose()?.unwrap_or_default();
        Ok(Self { given, options: options.or(context)?, throttle, cpu, viewport_before })
    }

    pub(super) fn is_offline(&self) -> bool {
        self.given.get("network").is_some_and(|network| network == OFFLINE)
    }

    pub(super) fn apply(&self, tab: &Tab, session: &CdpSession) -> Reply {
        self.options.present(session, true);
        session.post(emulation::SetCpuThrottlingRateParams::new(self.cpu.unwrap_or(1.0)));
        tab.emulate_offline(session, tab.is_offline())
    }
}

impl State {
    pub(super) fn conditions(&self) -> Option<Arc<Conditions>> {
        self.settings.iter().find_map(|setting| match setting {
            Setting::Conditions(conditions) => Some(conditions.clone()),
            _ => None,
        })
    }
}

impl Tab {
    pub(super) fn throttle(&self) -> Throttle {
        self.state.lock().conditions().map(|conditions| conditions.throttle).unwrap_or_default()
    }

    /// Changes the conditions that are named, and ends those that are null.
    pub async fn emulate(&self, changes: Map<String, Value>) -> Result<Emulated> {
        let (before, viewport, has_options) = {
            let state = self.state.lock();
            let has_options = state.settings.iter().any(|it| matches!(it, Setting::ContextOptions));
            (state.conditions().unwrap_or_default(), state.viewport(), has_options)
        };
        let (had_device, changes_device) = (before.given.contains_key("device"), changes.contains_key("device"));
        let mut given = before.given.clone();
        given.extend(changes);
        given.retain(|_, value| !value.is_null());
        // A tab of the user's has none of its context's options.
        let context = if has_options { &self.context.options } else { &ContextOptions::default() };
        let after =
            Arc::new(Conditions::new(given, context, if had_device { before.viewport_before } else { viewport })?);
        let usual = if before.given.is_empty() { context } else { &before.options };
        let put_back = |_: &Error| usual.present(&self.session, true);
        if after.options.timezone_id != usual.timezone_id {
            // The browser checks a name only while it has no other.
            self.session.post(emulation::SetTimezoneOverrideParams::new(""));
            after.options.check_time_zone(&self.session).await.inspect_err(put_back)?;
        }
        if after.given.get("locale").is_some_and(|locale| Some(locale) != before.given.get("locale")) {
            after.options.check_locale(&self.session).await.inspect_err(put_back)?;
        }
        self.configure(Setting::Conditions(after.clone())).await?;
        let has_device = after.given.contains_key("device");
        if changes_device && (has_device || had_device) {
            let of_device = has_device
                .then(|| after.options.viewport.map(Viewport::from).or(viewport).unwrap_or(Viewport::DEFAULT));
            self.set_viewport(of_device.or(after.viewport_before)).await?;
        }
        Ok(Emulated { conditions: after.given.clone(), viewport: self.state.lock().viewport() })
    }

    /// `None` is the window's own size.
    async fn set_viewport(&self, viewport: Option<Viewport>) -> Result<()> {
        let Some(viewport) = viewport else {
            self.state.lock().settings.retain(|setting| !matches!(setting, Setting::Viewport(_)));
            self.restore_viewport();
            return self.session.round_trip().done().await;
        };
        self.configure(Setting::Viewport(viewport)).await
    }
}
