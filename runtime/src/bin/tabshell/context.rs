//! The options that say how a session's tabs present themselves to sites.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::{Deserialize, Serialize};
use tabshell::{ContextOptions, Geolocation, HttpCredentials, Proxy, Result, SessionBuilder, Size};

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Context options")]
pub struct ContextFlags {
    /// Pass for a phone or a tablet, such as 'Pixel 7' or 'iPhone 15 landscape'
    #[arg(long, global = true, value_name = "NAME")]
    device: Option<String>,
    /// The size of pages [default: 1280x720]
    #[arg(long, global = true, value_name = "WxH", value_parser = parse_size)]
    viewport: Option<Size>,
    /// What sites are told that the browser is
    #[arg(long, global = true, value_name = "TEXT")]
    user_agent: Option<String>,
    /// The language of pages, such as de-DE
    #[arg(long, global = true, value_name = "TAG")]
    locale: Option<String>,
    /// The time zone of pages, such as Europe/Berlin
    #[arg(long, global = true, value_name = "ZONE")]
    timezone: Option<String>,
    /// The position that pages get
    #[arg(long, global = true, value_name = "LAT,LON", value_parser = parse_position, allow_hyphen_values = true)]
    geolocation: Option<Geolocation>,
    /// The colours that pages are asked for
    #[arg(long, global = true, value_name = "SCHEME", value_parser = ["light", "dark"])]
    color_scheme: Option<String>,
    /// Answer HTTP authentication as this user, with a stored secret, on that secret's sites
    #[arg(long, global = true, value_name = "USER:SECRET_NAME", value_parser = parse_login)]
    http_credentials: Vec<HttpCredentials>,
    /// Accept any server's certificate
    #[arg(long, global = true)]
    ignore_https_errors: bool,
    /// Start with the cookies and storage that storageState() wrote
    #[arg(long, global = true, value_name = "FILE")]
    storage_state: Option<PathBuf>,
    /// Go through this proxy, in place of the environment's
    #[arg(long, global = true, value_name = "URL")]
    proxy: Option<String>,
    /// The hosts to reach without it, separated by commas
    #[arg(long, global = true, value_name = "HOSTS", requires = "proxy")]
    proxy_bypass: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextSettings {
    options: ContextOptions,
    storage_state: Option<PathBuf>,
    proxy: Option<Proxy>,
}

impl ContextFlags {
    pub fn settings(&self, working_folder: &Path) -> Result<ContextSettings> {
        let flags = self.clone();
        let mut options = ContextOptions::default();
        options.device = flags.device;
        options.viewport = flags.viewport;
        options.user_agent = flags.user_agent;
        options.locale = flags.locale;
        options.timezone_id = flags.timezone;
        options.geolocation = flags.geolocation;
        options.color_scheme = flags.color_scheme;
        options.http_credentials = Some(flags.http_credentials).filter(|all| !all.is_empty());
        options.ignore_https_errors = flags.ignore_https_errors.then_some(true);
        options.or(&ContextOptions::default())?;
        let bypass = flags.proxy_bypass.unwrap_or_default();
        Ok(ContextSettings {
            options,
            storage_state: flags.storage_state.map(|file| working_folder.join(file)),
            proxy: flags.proxy.map(|server| Proxy::new(&server, &bypass)).transpose()?,
        })
    }
}

impl ContextSettings {
    pub fn apply(&self, builder: SessionBuilder) -> SessionBuilder {
        let builder = self.storage_state.iter().fold(builder, SessionBuilder::storage_state);
        self.proxy.iter().cloned().fold(builder, SessionBuilder::proxy).context(self.options.clone())
    }

    pub fn has_proxy(&self) -> bool {
        self.proxy.is_some()
    }

    /// The options that say who is signed in, each after a space.
    pub fn logins(&self) -> String {
        let state = self.storage_state.iter().map(|file| format!(" --storage-state {}", file.display()));
        let users = self.options.http_credentials.iter().flatten();
        state.chain(users.map(|login| format!(" --http-credentials {}:…", login.username()))).collect()
    }

    /// The first thing asked for here that a running session does not have. It names no value, which may be a password.
    pub fn conflict_with(&self, running: &Self) -> Option<String> {
        let had = running.options.given();
        let option = self.options.given().into_iter().find(|(name, value)| had.get(name) != Some(value));
        let has_other_state = self.storage_state.is_some() && self.storage_state != running.storage_state;
        (option.map(|(name, _)| format!("that {name}")))
            .or_else(|| has_other_state.then(|| "that --storage-state".to_owned()))
            .or_else(|| (self.proxy.is_some() && self.proxy != running.proxy).then(|| "that --proxy".to_owned()))
    }
}

fn parse_size(text: &str) -> Result<Size, &'static str> {
    let size = text.split_once(['x', ',']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    size.map(|(width, height)| Size { width, height }).ok_or("expected a width and a height, such as 1280x720")
}

fn parse_position(text: &str) -> Result<Geolocation, &'static str> {
    let degrees = text.split_once(',').and_then(|(north, east)| north.parse().ok().zip(east.trim().parse().ok()));
    let position = degrees.map(|(latitude, longitude)| Geolocation { latitude, longitude, accuracy: 0.0 });
    position.ok_or("expected a latitude and a longitude, such as 52.52,13.40")
}

fn parse_login(text: &str) -> Result<HttpCredentials, &'static str> {
    let (user, secret) =
        text.split_once(':').ok_or("expected a user and the name of a stored secret, such as ann:wiki")?;
    Ok(HttpCredentials::with_secret(user, secret))
}
