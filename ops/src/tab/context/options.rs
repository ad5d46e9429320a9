//! What a context is made with: by a script, on the command line or in a skill's manifest.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::credentials::HttpCredentials;
use super::devices;
use crate::codes;
use crate::error::Result;
use crate::text::quote;

/// How a browser context presents itself to sites. Its JSON has the names of Playwright's `newContext` options.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ContextOptions {
    /// The name of a device, such as `Pixel 7`. It stands for the six options that follow, unless they are given.
    pub device: Option<String>,
    /// What pages and servers are told that the browser is.
    pub user_agent: Option<String>,
    /// The size of each page. The default is 1280 by 720.
    pub viewport: Option<Size>,
    /// The size of the screen. The default is the viewport's.
    pub screen: Option<Size>,
    /// The screen's pixels to each CSS pixel.
    pub device_scale_factor: Option<f64>,
    /// Whether pages are laid out by their viewport tag, as on a phone.
    pub is_mobile: Option<bool>,
    /// Whether pages are told of a touch screen.
    pub has_touch: Option<bool>,
    /// Whether pages take the size of their window.
    pub no_viewport: Option<bool>,
    /// A language tag, such as `de-DE`.
    pub locale: Option<String>,
    /// A time zone, such as `Europe/Berlin`.
    pub timezone_id: Option<String>,
    /// The position that pages are given.
    pub geolocation: Option<Geolocation>,
    /// `light`, `dark` or `no-preference`.
    pub color_scheme: Option<String>,
    /// `reduce` or `no-preference`.
    pub reduced_motion: Option<String>,
    /// `active` or `none`.
    pub forced_colors: Option<String>,
    /// `more` or `no-preference`.
    pub contrast: Option<String>,
    /// `allow` or `block`.
    pub service_workers: Option<String>,
    /// Whether a server's certificate goes unchecked.
    #[serde(rename = "ignoreHTTPSErrors")]
    pub ignore_https_errors: Option<bool>,
    /// Whether pages' Content Security Policies are set aside.
    #[serde(rename = "bypassCSP")]
    pub bypass_csp: Option<bool>,
    /// Whether pages' scripts run.
    pub java_script_enabled: Option<bool>,
    /// The answers to servers that ask for HTTP authentication. The first that fits is given.
    pub http_credentials: Option<Vec<HttpCredentials>>,
}

/// A size in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

/// A position in degrees, and how many metres off it may be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
    #[serde(default)]
    pub accuracy: f64,
}

impl ContextOptions {
    /// These options, and those of `defaults` that they leave open. Fails if one is wrong.
    pub fn or(&self, defaults: &Self) -> Result<Self> {
        let mut merged = Map::new();
        for options in [defaults, self] {
            merged.extend(options.device.as_deref().map(devices::find).transpose()?.iter().flat_map(Self::given));
            merged.extend(options.given());
        }
        merged.remove("device");
        let merged: Self = serde_json::from_value(merged.into()).map_err(|cause| wrong(cause.to_string()))?;
        merged.check().map(|()| merged)
    }

    /// The options that are set, by their names in JSON.
    pub fn given(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut all)) = serde_json::to_value(self) else { return Map::new() };
        all.retain(|_, value| !value.is_null());
        all
    }

    fn check(&self) -> Result<()> {
        for (name, value, choices) in [
            ("colorScheme", &self.color_scheme, &["light", "dark", "no-preference"][..]),
            ("reducedMotion", &self.reduced_motion, &["reduce", "no-preference"]),
            ("forcedColors", &self.forced_colors, &["active", "none"]),
            ("contrast", &self.contrast, &["more", "no-preference"]),
            ("serviceWorkers", &self.service_workers, &["allow", "block"]),
        ] {
            if value.as_deref().is_some_and(|value| !choices.contains(&value)) {
                return Err(wrong(format!("{name}: expected one of ({})", choices.join("|"))));
            }
        }
        let is_subtag = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric());
        let is_empty = |size: &Size| size.width == 0 || size.height == 0;
        let is_off_earth =
            |at: Geolocation| !(at.latitude.abs() <= 90.0 && at.longitude.abs() <= 180.0 && at.accuracy >= 0.0);
        let is_window_sized = self.no_viewport == Some(true);
        let fault = match &self.locale {
            Some(locale) if !locale.split('-').all(is_subtag) => {
                &format!("locale: {} is no language tag, such as de-DE", quote(locale))
            }
            _ if self.user_agent.as_ref().is_some_and(|text| text.contains(char::is_control)) => {
                "userAgent: it holds a control character"
            }
            _ if self.viewport.iter().chain(&self.screen).any(is_empty) => {
                "viewport and screen: a size must be above 0"
            }
            _ if self.device_scale_factor.is_some_and(|scale| !(scale > 0.0 && scale <= 10.0)) => {
                "deviceScaleFactor: expected a number above 0 and up to 10"
            }
            _ if self.geolocation.is_some_and(is_off_earth) => {
                "geolocation: expected a latitude up to ±90, a longitude up to ±180 and no negative accuracy"
            }
            _ if is_window_sized && (self.is_mobile == Some(true) || self.device_scale_factor.is_some()) => {
                "isMobile and deviceScaleFactor need a viewport"
            }
            _ => return Ok(()),
        };
        Err(wrong(fault.to_owned()))
    }
}

fn wrong(message: String) -> crate::error::Error {
    codes::BAD_ARGUMENT.error(message).with_hint("`tabshell docs contexts` lists the options.")
}
