//! What a session's pages may have left in their context, as far as it decides whether the next session may have it.
//!
//! Cookies and storage can be cleared. This watches for what cannot be, and for anything that could happen unseen.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::cdp::Event;
use crate::cdp::events::{Headers, RequestSent, header, is_about_password};
use crate::tab::network::{ABORTED, is_favicon};

const MOST_REQUESTS: usize = 10_000;
/// Files of an application, as opposed to its data.
const ASSETS: [&str; 4] = ["Script", "Stylesheet", "Font", "Image"];
/// Any other request may be one that outlives its page, and sets a cookie after the jar has been emptied.
const ENDING_WITH_PAGE: [&str; 6] = ["Document", "XHR", "Media", "EventSource", "TextTrack", "Manifest"];
/// Each makes the browser remember something that no command clears.
const LASTING_HEADERS: [&str; 5] = [
    "accept-ch",
    "sec-private-state-token",
    "sec-session-registration",
    "secure-session-registration",
    "use-as-dictionary",
];

#[derive(Default)]
pub struct Traces {
    /// Why the context must not be used again.
    doubt: Option<&'static str>,
    host: Option<String>,
    requests: HashMap<String, Request>,
    has_private_responses: bool,
    /// The frames that are on their way to another document.
    leaving: HashSet<String>,
    /// Whether the tab shows a page that may still run scripts.
    shows_page: bool,
    /// How often the browser has said, since the last navigation, that the tab's script worlds are gone.
    world_resets: usize,
    /// Whether a page has asked to be kept apart from other origins' pages, and so from a blank one.
    pub has_opener_policy: bool,
    tabs: usize,
    unfinished_downloads: usize,
}

/// Its events come in any order.
#[derive(Default)]
struct Request {
    is_asset: bool,
    may_outlive_page: bool,
    is_write: bool,
    is_answered: bool,
    caching: Caching,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Caching {
    #[default]
    NotStored,
    /// The server lets any cache give it to anybody.
    Public,
    Private,
}

impl Traces {
    pub fn doubt(&mut self, reason: &'static str) {
        self.doubt.get_or_insert(reason);
    }

    pub fn note_tab(&mut self) {
        self.tabs += 1;
    }

    pub fn note_scripts_stopped(&mut self) {
        self.shows_page = false;
    }

    /// `event` is one of a tab's, or one about a download.
    pub fn note(&mut self, event: &Event) {
        if self.requests.len() >= MOST_REQUESTS {
            self.doubt("too many requests to follow");
        }
        if let Event::Navigated { frame, .. } = event {
            self.leaving.remove(&frame.id);
        }
        match event {
            _ if self.doubt.is_some() => {}
            // A worker's first requests come before we listen.
            Event::Attached { target_info, .. } if target_info.r#type == "worker" => self.has_private_responses = true,
            Event::Attached { .. } => self.doubt("a frame in another process, or a service worker"),
            Event::Crashed {} | Event::Unreadable { .. } => self.doubt("events may have been missed"),
            Event::NavigationStarted { frame_id, .. } => _ = self.leaving.insert(frame_id.clone()),
            Event::NavigatedWithinDocument { frame_id, .. } => _ = self.leaving.remove(frame_id),
            Event::ContextsCleared {} => self.world_resets += 1,
            Event::Navigated { frame, .. } if frame.parent_id.is_none() => {
                // A second reset tells of a new frame. The old one's last requests are then not reported.
                let has_kept_frame = std::mem::take(&mut self.world_resets) == 1;
                if std::mem::replace(&mut self.shows_page, frame.url != "about:blank") && !has_kept_frame {
                    self.doubt("a page was left for another process");
                }
            }
            Event::SocketCreated { url, .. } => drop(self.note_address(url)),
            Event::RequestSent(sent) => self.note_request(sent),
            // A route's answer stays in the renderer's cache.
            Event::RequestPaused(_) => self.has_private_responses = true,
            Event::RequestHeadersSent { headers, .. } if is_about_password(headers, "authorization") => {
                self.doubt("HTTP authentication")
            }
            Event::ResponseHeadersReceived { request_id, headers } => {
                if LASTING_HEADERS.iter().any(|name| header(headers, name).is_some()) {
                    self.doubt("a header that the browser remembers");
                }
                self.has_opener_policy |= header(headers, "cross-origin-opener-policy").is_some();
                let request = self.request(request_id);
                request.caching = request.caching.max(Caching::of(headers));
            }
            Event::ResponseReceived { request_id, .. } => self.request(request_id).is_answered = true,
            // A page reports a request as aborted when it goes on without that page.
            Event::LoadingFailed { request_id, error_text, .. } if error_text != ABORTED => {
                self.request(request_id).is_answered = true;
            }
            Event::DownloadBegan(began) => {
                self.note_address(&began.url);
                self.has_private_responses = true;
                self.unfinished_downloads += 1;
            }
            Event::DownloadProgressed(progress) if progress.state != "inProgress" => {
                self.unfinished_downloads = self.unfinished_downloads.saturating_sub(1);
            }
            _ => {}
        }
    }

    pub fn reason_for_doubt(&self) -> Option<&'static str> {
        let is_pending = |request: &Request| request.may_outlive_page && !request.is_answered;
        (self.doubt.or((self.tabs != 1).then_some("no tab, or several")))
            .or((self.unfinished_downloads > 0).then_some("an unfinished download"))
            .or(self.requests.values().any(is_pending).then_some("a request that may outlive its page"))
    }

    /// Whether the cache holds nothing but files of the application that the server has called public.
    pub fn is_cache_public(&self) -> bool {
        let is_harmless = |request: &Request| match request.caching {
            Caching::NotStored => request.is_answered || request.is_write,
            Caching::Public => request.is_asset,
            Caching::Private => request.is_write,
        };
        !self.has_private_responses && self.requests.values().all(is_harmless)
    }

    fn request(&mut self, id: &str) -> &mut Request {
        self.requests.entry(id.to_owned()).or_default()
    }

    fn note_request(&mut self, sent: &RequestSent) {
        let Some(url) = self.note_address(&sent.request.url) else { return };
        let (kind, host) = (sent.r#type.as_str(), url.host_str().unwrap_or_default());
        // The last requests of a page are not reported once its frame has moved to another site's process.
        if kind == "Document" && self.host.get_or_insert_with(|| host.to_owned()) != host {
            self.doubt("pages of several hosts");
        }
        // Not all of a worker's responses are reported with their headers.
        self.has_private_responses |= sent.loader_id.is_empty();
        // An image that a page asks for as it goes is kept alive like a beacon.
        let is_parting_image = kind == "Image" && !self.leaving.is_empty();
        let request = self.request(&sent.request_id);
        request.is_asset = ASSETS.contains(&kind);
        request.is_write = sent.redirect_response.is_none() && sent.request.method == "POST" && kind != "Document";
        request.may_outlive_page = is_parting_image
            || (!request.is_asset && !ENDING_WITH_PAGE.contains(&kind) && !is_favicon(&sent.request, kind));
    }

    /// `None` for an address whose content the page itself has made.
    fn note_address(&mut self, address: &str) -> Option<Url> {
        let is_pages_own = ["data:", "blob:", "about:"].iter().any(|scheme| address.starts_with(scheme));
        let url = Url::parse(Some(address).filter(|_| !is_pages_own)?).ok();
        if url.as_ref().is_none_or(|url| !url.username().is_empty() || url.password().is_some()) {
            self.doubt("a login in an address");
        }
        url
    }
}

impl Caching {
    fn of(headers: &Headers) -> Self {
        let control = header(headers, "cache-control").unwrap_or_default().to_ascii_lowercase();
        let says = |word| control.split([',', '\n']).any(|it| it.split('=').next().map(str::trim) == Some(word));
        let vary = header(headers, "vary").unwrap_or_default().to_ascii_lowercase();
        let varies = vary.contains("cookie") || vary.contains("authorization");
        if says("no-store") {
            Self::NotStored
        } else if says("public") && !says("private") && !varies && header(headers, "set-cookie").is_none() {
            Self::Public
        } else {
            Self::Private
        }
    }
}
