//! The options of every command that starts a session.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use serde::{Deserialize, Serialize};
use tabshell::policy::{Pattern, Permission, SiteFlag};
use tabshell::{BrowserChoice, Cell, Folders, Result, Session, SessionBuilder};

use crate::codes;
use crate::context::{ContextFlags, ContextSettings};

const LONGEST_NAME: usize = 64;
const AGENT_TIMEOUT: Duration = Duration::from_secs(30);
const AGENT_OUTPUT_LIMIT: usize = 40_000;

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Session options")]
pub struct SessionOptions {
    /// The browser to drive: `isolated` (the default), your own `chrome`, or a CDP endpoint's URL
    #[arg(long, global = true, value_name = "KIND")]
    pub browser: Option<String>,
    /// One more flag for the isolated browser, such as --browser-arg=--lang=de
    #[arg(long, global = true, value_name = "FLAG", allow_hyphen_values = true)]
    pub browser_arg: Vec<String>,
    /// A header for the browser's URL, such as 'Authorization: Bearer KEY'
    #[arg(long, global = true, value_name = "HEADER")]
    pub browser_header: Vec<String>,
    /// Show the browser's window
    #[arg(long, global = true)]
    pub headed: bool,
    /// Keep the isolated browser's logins under this name, and ask before each site
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_name)]
    pub profile: Option<String>,
    /// Approve these sites, such as https://**.example.com
    #[arg(long, global = true, value_name = "PATTERN")]
    pub allow_site: Vec<Pattern>,
    /// Let no request reach these sites; '*' denies all that are not allowed by name
    #[arg(long, global = true, value_name = "PATTERN")]
    pub deny_site: Vec<Pattern>,
    /// Approve evaluate, downloads, uploads, cookies, full_cdp_access or history on these sites; or other_browsers=*.
    /// For mcp, also send_files on these sites, or credentials=*
    #[arg(long, global = true, value_name = "PERMISSION=PATTERN", value_parser = parse_allowance)]
    pub allow: Vec<SiteFlag>,
    /// Turn desktop control on, and approve the application with this id or path
    #[arg(long, global = true, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub allow_app: Vec<String>,
    /// Let scripts read this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub allow_read: Vec<PathBuf>,
    /// Let scripts read and write this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub allow_write: Vec<PathBuf>,
    /// Give scripts this variable in process.env, with its value here if you give none
    #[arg(long, global = true, value_name = "NAME[=VALUE]", value_parser = parse_variable)]
    pub env: Vec<(String, String)>,
    /// Keep no journal
    #[arg(long, global = true)]
    pub no_journal: bool,
    /// Keep pictures, requests and logs in the journal, for `tabshell watch` to replay
    #[arg(long, global = true, conflicts_with = "no_journal")]
    pub trace: bool,
    /// The time limit of a cell or script [default: 30 for eval and mcp, otherwise none]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub context: ContextFlags,
    /// A script's own folder, where that holds too much to be read.
    #[arg(skip)]
    pub importable: Option<PathBuf>,
}

/// What is fixed for the life of a session, checked and with every path absolute.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub working_folder: PathBuf,
    pub browser: Option<BrowserChoice>,
    pub chrome: Option<PathBuf>,
    #[serde(default)]
    pub browser_args: Vec<String>,
    #[serde(default)]
    pub browser_headers: Vec<(String, String)>,
    pub headed: bool,
    pub profile: Option<String>,
    pub site_flags: Vec<SiteFlag>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub no_journal: bool,
    #[serde(default)]
    pub trace: bool,
    pub importable: Option<PathBuf>,
    #[serde(default)]
    pub context: ContextSettings,
}

impl SessionOptions {
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let choose = |text: &String| {
            let refuse = |hint: &'static str| {
                codes::WRONG_CALL.error(format!("Browser is not available: {text}")).with_hint(hint)
            };
            text.parse::<BrowserChoice>().map_err(refuse)
        };
        let real_folders = |flag: &str, folders: &[PathBuf]| {
            let real = |folder: &PathBuf| {
                let found = folder.canonicalize().ok().filter(|real| real.is_dir());
                found.ok_or_else(|| {
                    codes::WRONG_CALL.error(format!("{flag} {folder:?} is not a folder")).with_hint("Make it first.")
                })
            };
            folders.iter().map(real).collect::<Result<Vec<_>>>()
        };
        let working_folder = env::current_dir().context("cannot find the working folder")?;
        let chrome = env::var_os("TABSHELL_CHROME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let allowed = self.allow_site.iter().map(|sites| SiteFlag::Allow(Permission::Access, sites.clone()));
        let denied = self.deny_site.iter().cloned().map(SiteFlag::Deny);
        let apps = self.allow_app.iter().cloned().map(SiteFlag::AllowApp);
        Ok(Settings {
            // A bare name is left for the search path.
            chrome: chrome.map(|path| if path.iter().count() > 1 { working_folder.join(path) } else { path }),
            context: self.context.settings(&working_folder)?,
            working_folder,
            browser: self.browser.as_ref().map(choose).transpose()?,
            browser_args: self.browser_arg.clone(),
            browser_headers: self.browser_header.iter().map(|text| parse_header(text)).collect::<Result<_>>()?,
            headed: self.headed,
            profile: self.profile.clone(),
            site_flags: allowed.chain(denied).chain(self.allow.iter().cloned()).chain(apps).collect(),
            readable: real_folders("--allow-read", &self.allow_read)?,
            writable: real_folders("--allow-write", &self.allow_write)?,
            env: self.env.iter().cloned().collect(),
            no_journal: self.no_journal,
            trace: self.trace,
            importable: self.importable.clone(),
        })
    }
}

impl Settings {
    pub fn builder(&self, folders: &Folders) -> SessionBuilder {
        let mut builder = (Session::builder().folders(folders.clone()).working_folder(&self.working_folder))
            .browser(self.browser.clone().unwrap_or_default())
            .headed(self.headed)
            .overwrite_files(true)
            .journal(!self.no_journal)
            .trace(self.trace)
            .timeout(None);
        builder = self.context.apply(builder);
        let profile = self.profile.iter().map(|name| folders.state.join("profiles").join(name));
        builder = profile.fold(builder, SessionBuilder::profile);
        builder = self.chrome.iter().fold(builder, SessionBuilder::chrome);
        builder = self.browser_args.iter().fold(builder, SessionBuilder::browser_arg);
        builder = self.browser_headers.iter().fold(builder, |it, (name, value)| it.browser_header(name, value));
        builder = self.readable.iter().fold(builder, SessionBuilder::allow_read);
        builder = self.importable.iter().fold(builder, SessionBuilder::allow_import);
        builder = self.writable.iter().fold(builder, SessionBuilder::allow_write);
        builder = self.env.iter().fold(builder, |builder, (name, value)| builder.env(name, value));
        self.site_flags.iter().cloned().fold(builder, SessionBuilder::rule)
    }

    /// The first thing asked for here that a running session does not have.
    pub fn conflict_with(&self, running: &Self) -> Option<String> {
        let missing = |flag: &str, asked: &[PathBuf], granted: &[&Vec<PathBuf>]| {
            let is_granted = |folder| granted.iter().any(|folders| folders.contains(folder));
            asked.iter().find(|folder| !is_granted(*folder)).map(|folder| format!("{flag} {}", folder.display()))
        };
        let profile = self.profile.as_ref().filter(|_| self.profile != running.profile);
        let chrome = self.chrome.as_ref().filter(|_| self.chrome != running.chrome);
        let browser = self.browser.as_ref().filter(|asked| **asked != running.browser.clone().unwrap_or_default());
        let argument = self.browser_args.iter().find(|flag| !running.browser_args.contains(flag));
        let header = self.browser_headers.iter().find(|header| !running.browser_headers.contains(header));
        ((self.headed && !running.headed).then(|| "--headed".to_owned()))
            .or_else(|| (self.no_journal && !running.no_journal).then(|| "--no-journal".to_owned()))
            .or_else(|| (self.trace && !running.trace).then(|| "--trace".to_owned()))
            .or_else(|| browser.map(|browser| format!("--browser {browser}")))
            .or_else(|| argument.map(|flag| format!("--browser-arg={flag}")))
            .or_else(|| header.map(|(name, _)| format!("--browser-header {name}")))
            .or_else(|| profile.map(|name| format!("--profile {name}")))
            .or_else(|| self.context.conflict_with(&running.context))
            .or_else(|| self.site_flags.iter().find(|flag| !running.site_flags.contains(flag)).map(SiteFlag::to_string))
            .or_else(|| missing("--allow-read", &self.readable, &[&running.readable, &running.writable]))
            .or_else(|| missing("--allow-write", &self.writable, &[&running.writable]))
            .or_else(|| {
                let differing = self.env.iter().find(|(name, value)| running.env.get(*name) != Some(value));
                differing.map(|(name, _)| format!("that value of --env {name}"))
            })
            .or_else(|| chrome.map(|chrome| format!("TABSHELL_CHROME={}", chrome.display())))
    }
}

/// A cell of `eval` or `mcp`, whose reader is usually a model: bounded in time and in length.
pub fn agent_cell(code: String, timeout: Option<Duration>) -> Cell {
    let mut cell = Cell::new(code);
    cell.timeout = timeout.or(Some(AGENT_TIMEOUT));
    cell.output_limit = Some(AGENT_OUTPUT_LIMIT);
    cell
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

/// The name of a session or a profile, which becomes that of a file.
pub fn parse_name(name: &str) -> Result<String, String> {
    let is_valid = (1..=LONGEST_NAME).contains(&name.len())
        && !name.starts_with(['.', '-'])
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character));
    is_valid.then(|| name.to_owned()).ok_or_else(|| {
        format!("expected up to {LONGEST_NAME} letters, digits, dots, dashes or underscores, with no dot or dash first")
    })
}

pub fn parse_permission(name: &str) -> Result<Permission, String> {
    let permission = serde_json::from_value(name.into()).ok().filter(|it| Permission::RULED.contains(it));
    permission.ok_or_else(|| format!("expected one of {}", Permission::RULED.map(|it| it.to_string()).join(", ")))
}

/// Clap's own error would repeat the value, which is usually a key.
fn parse_header(text: &str) -> Result<(String, String)> {
    let header = text.split_once(':').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    header.ok_or_else(|| codes::WRONG_CALL.error("--browser-header takes 'NAME: VALUE'"))
}

fn parse_variable(text: &str) -> Result<(String, String), String> {
    let (name, value) = match text.split_once('=') {
        Some((name, value)) => (name, value.to_owned()),
        None => (text, env::var(text).map_err(|cause| cause.to_string())?),
    };
    if name.is_empty() { Err("expected NAME or NAME=VALUE".into()) } else { Ok((name.to_owned(), value)) }
}

fn parse_allowance(text: &str) -> Result<SiteFlag, String> {
    let (name, sites) = text.split_once('=').ok_or("expected PERMISSION=PATTERN, such as 'cookies=*'")?;
    let only_flags = [Permission::OtherBrowsers, Permission::SendFiles, Permission::Credentials];
    let permission =
        only_flags.into_iter().find(|it| it.to_string() == name).map_or_else(|| parse_permission(name), Ok);
    match (permission?, sites.parse()?) {
        (Permission::History | Permission::OtherBrowsers | Permission::Credentials, sites)
            if sites != Pattern::EVERY_SITE =>
        {
            Err(format!("{name} is allowed only as '{name}=*'"))
        }
        (permission, sites) => Ok(SiteFlag::Allow(permission, sites)),
    }
}
