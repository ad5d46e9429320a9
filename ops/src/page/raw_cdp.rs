//! Commands of the DevTools protocol that a script writes itself, kept to its own tab.

use chromiumoxide::types::{Method, MethodId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::Driver;
use crate::browser::Intrusion;
use crate::cdp::CdpSession;
use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::policy::{Permission, parse_url, refusal};
use crate::progress::Receipt;
use crate::provenance::Lifetime;
use crate::tab::effects::Cause;
use crate::tab::person::Press;
use crate::tab::raw_events::{EventPage, EventQuery};
use crate::text::quote;

/// The domains that stay within one tab. Any other, and so any that a later browser adds, is refused.
const DOMAINS: &str = "Accessibility Animation Audits CSS Console DOM DOMDebugger DOMSnapshot Debugger \
    DeviceOrientation Emulation EventBreakpoints HeapProfiler Input LayerTree Log Media Network Overlay Page \
    Performance PerformanceTimeline Profiler Runtime Schema WebAudio WebAuthn WebMCP";

/// The methods of those domains that are refused, with the reason and what serves instead.
const REFUSED: [(&str, &str, &str); 5] = [
    (
        "DOM.setFileInputFiles DOM.getFileInfo Input.dispatchDragEvent Page.setDownloadBehavior",
        "reaches the user's files",
        "Use locator.setInputFiles(), locator.dragTo() or download.saveAs().",
    ),
    (
        "Network.clearBrowserCache Network.setCookieControls",
        "acts on the whole browser",
        "Use Network.setCacheDisabled, which holds for one tab.",
    ),
    (
        "Network.loadNetworkResource Network.setRequestInterception Network.continueInterceptedRequest \
         Network.setBlockedURLs",
        "could take a request round the site rules",
        "Use tab.playwright.route(), or fetch() in the page.",
    ),
    ("Page.navigateToHistoryEntry", "goes to an address that it does not name", "Use tab.back() or tab.forward()."),
    (
        "Page.setLifecycleEventsEnabled Page.setInterceptFileChooserDialog Input.setInterceptDrags",
        "changes a setting that tabshell relies on",
        "Lifecycle events are on already. For the others, use waitForEvent(\"filechooser\") or dragTo().",
    ),
];
/// The driver itself listens to these domains.
const KEPT_ENABLED: [&str; 4] = ["Page", "Runtime", "Network", "Log"];
/// These are of use while a navigation is under way.
const FOR_NAVIGATING: [&str; 4] = ["Page.navigate", "Page.reload", "Page.stopLoading", "Page.handleJavaScriptDialog"];

/// A frame in another process, or a worker.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RawTarget {
    SessionId(String),
    TargetId(String),
}

#[derive(Debug, Deserialize)]
pub struct RawCommand {
    method: String,
    params: Map<String, Value>,
    target: Option<RawTarget>,
}

impl Serialize for RawCommand {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.params.serialize(serializer)
    }
}

impl Method for RawCommand {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl RawCommand {
    fn check(&self) -> Result<(&str, &str)> {
        let refuse = |reason: &str, hint: &'static str| {
            let reason = format!("{} {reason} (built-in rule for raw CDP)", quote(&self.method));
            Err(refusal(codes::CDP_DENIED, reason).with_hint(hint))
        };
        let is_in = |names: &str, name: &str| names.split(' ').any(|listed| listed == name);
        let is_name = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let Some((domain, name)) = self.method.split_once('.').filter(|parts| is_name(parts.0) && is_name(parts.1))
        else {
            return Err(codes::BAD_ARGUMENT.error(format!("{} is not a Domain.method", quote(&self.method))));
        };
        if !is_in(DOMAINS, domain) {
            return refuse("is not of a domain that stays within one tab", "Use browser.tabs, route() or context().");
        }
        if let Some((_, reason, hint)) = REFUSED.iter().find(|(methods, ..)| is_in(methods, &self.method)) {
            return refuse(reason, hint);
        }
        if ["Network", "Page"].contains(&domain) && name.contains("Cookie") {
            return refuse("reaches the cookies of every site", "Use tab.playwright.context().cookies() and its kin.");
        }
        // The protocol itself misspells this parameter, and may one day fix it.
        if self.params.iter().any(|(name, value)| name.starts_with("grantUniver") && *value != Value::Bool(false)) {
            return refuse("with universal access reaches every origin", "Leave that parameter out.");
        }
        Ok((domain, name))
    }

    /// The most presses that it can cause, so that none is taken for a person's.
    fn presses(&self) -> Option<(Press, usize)> {
        let name = self.method.strip_prefix("Input.")?;
        let fingers = self.params.get("touchPoints").and_then(Value::as_array).map_or(1, Vec::len);
        let taps = self.params.get("tapCount").and_then(Value::as_u64).map_or(2, |taps| taps.min(1000) as usize);
        match self.params.get("type").and_then(Value::as_str) {
            Some("keyDown" | "rawKeyDown") => Some((Press::Key, 1)),
            Some("mousePressed" | "touchStart") => Some((Press::Button, fingers)),
            _ => name.starts_with("synthesize").then_some((Press::Button, taps)),
        }
    }
}

impl Driver<'_> {
    pub async fn send_raw(&self, mut command: RawCommand) -> Result<Raw> {
        let (domain, name) = command.check()?;
        // The browser would hold the command back, and give it to the next page, which has not been judged yet.
        if !self.browser.policy.is_open() && !FOR_NAVIGATING.contains(&command.method.as_str()) {
            self.watch_frame(&self.tab.main_frame, |frame| frame.pending.is_none().then_some(())).await?;
        }
        let session = self.raw_session(command.target.as_ref())?;
        self.tab.add_code(Lifetime::Tab);
        self.tab.context.trace(|traces| traces.doubt("raw CDP"));
        self.browser.tabs.get(&self.tab.id.to_string())?.record_raw_events();
        if KEPT_ENABLED.contains(&domain) && ["enable", "disable"].contains(&name) {
            self.tab.raw_events.lock().mute(domain, name == "disable");
            return json::read("{}");
        }
        if ["enable", "disable"].contains(&name) && ["Audits", "Debugger"].contains(&domain) {
            let (enabled, it) = (&mut self.tab.state.lock().raw_domains, (session.id().to_owned(), domain.to_owned()));
            if name == "enable" {
                enabled.insert(it)
            } else {
                enabled.remove(&it)
            };
        }
        if domain == "Page" && name.to_lowercase().contains("screencast") && self.tab.is_shown() {
            let reason = "a video or the live view is using this tab's screencast (built-in rule for raw CDP)";
            return Err(refusal(codes::CDP_DENIED, reason).with_hint("Use tab.screenshot()."));
        }
        if command.method == "Page.navigate" {
            let url = parse_url(command.params.get("url").and_then(Value::as_str).unwrap_or_default())?;
            self.browser.policy.admit(Permission::Cdp, &url)?;
            if url.scheme() == "file" {
                self.browser.connection()?.guard_files(self.browser).await?;
            }
            command.params.insert("url".to_owned(), url.as_str().into());
        }
        let receipt = |reply: &Result<_>| match reply {
            Err(error) if error.is(codes::REFUSED) => Receipt::Answered,
            _ => Receipt::Possible,
        };
        let presses = command.presses();
        let _shelter = match presses {
            Some((Press::Button, _)) => self.browser.shelter(self.tab, Intrusion::Button).await,
            _ => None,
        };
        let sending = async {
            if let Some((press, count)) = presses {
                self.tab.expect_presses(press, count);
                self.tab.state.lock().person.script_acts(Cause::Input);
            } else if command.method == "Page.navigate" {
                self.tab.state.lock().person.script_acts(Cause::Navigation);
            }
            match (command.method.as_str(), session == self.tab.session) {
                ("Page.startScreencast", true) => self.tab.start_scripts_screencast(|| session.send(command)).await,
                ("Page.stopScreencast", true) => {
                    let stopped = session.send(command);
                    self.tab.scripts_screencast_stopped();
                    stopped.await
                }
                _ => session.send(command).await,
            }
        };
        let reply = self.send(Cause::Code, sending, receipt).await;
        self.tab.check_raw_access()?;
        reply
    }

    /// With a `wait`, gives no events only once that time has passed without any.
    pub async fn read_raw_events(&self, query: &EventQuery, target: Option<&RawTarget>) -> Result<EventPage> {
        let session = self.raw_session(target)?;
        let source = target.map(|_| session.id());
        self.browser.tabs.get(&self.tab.id.to_string())?.record_raw_events();
        let after = self.tab.raw_events.lock().start_of(query)?;
        let arrival = self.tab.raw_events.wait_until(|events| !events.read(after, query, source).is_empty());
        let _ = timeout(query.wait(), arrival).await;
        // The tab may have gone elsewhere meanwhile.
        self.tab.check_raw_access()?;
        Ok(self.tab.raw_events.lock().read(after, query, source))
    }

    fn raw_session(&self, target: Option<&RawTarget>) -> Result<CdpSession> {
        self.tab.check_raw_access()?;
        let state = self.tab.state.lock();
        let found = match target {
            None => Some(&self.tab.session),
            Some(RawTarget::SessionId(id)) => state.sessions.iter().chain(&state.workers).find(|it| it.id() == id),
            Some(RawTarget::TargetId(id)) => state.frames.get(id).map(|frame| &frame.session),
        };
        found.cloned().ok_or_else(|| codes::BAD_ARGUMENT.error("the target is not a frame or a worker of this tab"))
    }
}
