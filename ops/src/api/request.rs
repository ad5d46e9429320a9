//! Everything that the client can ask for, with the permission and the time that each request gets.
//!
//! The matches here have no catch-all for permissions, so a new request does not compile until it names one.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use url::Url;

use crate::browser::clipboard::ClipboardEntry;
use crate::browser::cookies::NewCookie;
use crate::browser::downloads::DownloadAction;
use crate::browser::hand_off::HandOff;
use crate::browser::history::HistoryQuery;
use crate::browser::tabs::Keep;
use crate::cdp::page::PrintToPdfParams;
use crate::desktop::DesktopRequest;
use crate::json::Raw;
use crate::outbox::{TabId, Topic};
use crate::page::capture::Screenshot;
use crate::page::evaluate::Script;
use crate::page::forms::{FormAction, Upload};
use crate::page::input::KeyboardAction;
use crate::page::input::MouseAction;
use crate::page::locate::Target;
use crate::page::navigation::Destination;
use crate::page::pointer::{PointerAction, PointerOptions};
use crate::page::raw_cdp::{RawCommand, RawTarget};
use crate::page::secret::Typing;
use crate::page::view::content::Reading;
use crate::page::view::labels::Probe;
use crate::page::{ElementState, Query};
use crate::policy::Permission;
use crate::progress::Limit;
use crate::session::fetch::Fetch;
use crate::tab::console::LogQuery;
use crate::tab::document::{Handle, Place};
use crate::tab::frames::LoadState;
use crate::tab::network_log::NetworkQuery;
use crate::tab::raw_events::EventQuery;
use crate::tab::routes::{RouteAction, Stage};
use crate::tab::settings::{Setting, Viewport};
use crate::view::{self, prose::Excerpt};

#[derive(Debug, Deserialize)]
pub struct Envelope {
    pub request: Request,
    /// The call as the script knows it, such as `locator.click`.
    #[serde(default)]
    pub call: String,
    /// In milliseconds. Zero is no limit.
    timeout: Option<f64>,
    /// Set while the client has locator handlers to run between attempts.
    #[serde(default)]
    pub once: bool,
    /// Its browser's place among the session's, unless it is about a tab.
    #[serde(default)]
    pub browser: usize,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    ListBrowsers,
    GetBrowser(String),
    History(HistoryQuery),
    OpenTabs,
    ListTabs,
    NewTab,
    ClaimTab(String),
    SelectedTab,
    Finalize(Vec<(String, Keep)>),
    EndTurn,
    NameSession(String),
    /// For every tab, now and later.
    Listen {
        topic: Topic,
        on: bool,
    },
    /// For every tab, now and later.
    Configure(Setting),
    Cookies(Vec<Url>),
    AddCookies(Vec<NewCookie>),
    ClearCookies,
    GrantPermissions {
        names: Vec<String>,
        origin: Option<Url>,
    },
    ClearPermissions,
    Download {
        id: String,
        action: DownloadAction,
    },
    Manual(Option<String>),
    ResizeTabs(Option<Viewport>),
    IsVisible,
    AskForVisibility(bool),
    ReadClipboard,
    WriteClipboard(Vec<ClipboardEntry>),
    /// A new folder in the session's temporary one.
    MakeFolder,
    Fetch(Box<Fetch>),
    AbortFetch(String),
    ReadFile(PathBuf),
    WriteFile {
        path: PathBuf,
        text: String,
    },
    Desktop(Box<DesktopRequest>),
    Tab {
        tab: String,
        frame: Option<String>,
        request: TabRequest,
    },
    Page {
        tab: String,
        frame: Option<String>,
        request: PageRequest,
    },
}

/// These work whatever state the tab's page is in.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TabRequest {
    Describe,
    Url,
    Close { run_before_unload: bool },
    Mark(Keep),
    Release,
    HandOff(HandOff),
    EndHandOff,
    Navigate { to: Destination, until: LoadState },
    Dialog,
    AnswerDialog { id: u64, accept: bool, text: Option<String> },
    Listen { topic: Topic, on: bool },
    Logs(LogQuery),
    NetworkLog(NetworkQuery),
    SendRaw(RawCommand),
    ReadRawEvents { query: EventQuery, target: Option<RawTarget> },
    Exchange { id: u64, stage: Stage },
    ResponseBody(u64),
    Route { id: u64, action: RouteAction },
    Dispose(Handle),
}

/// These need a page that answers.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageRequest {
    Title,
    Content,
    WindowSize,
    SetContent { html: Raw, until: LoadState },
    WaitForLoad(LoadState),
    Configure(Setting),
    Evaluate(Box<Script>),
    WaitForFunction { script: Box<Script>, interval: Option<u32> },
    Query { target: Target, query: Query },
    WaitForElement { target: Target, state: ElementState, wants_handle: bool },
    Elements(Target),
    ContentFrame(Target),
    FrameElement,
    BoundingBox { target: Target, reveal: bool },
    AriaSnapshot { target: Option<Target>, with_frames: bool },
    Snapshot(view::Options),
    ReadContent { reading: Reading, excerpt: Excerpt },
    ExportContent(Reading),
    ElementsAt(Probe),
    Pick { page: String },
    Screenshot(Box<Screenshot>),
    Pdf { layout: Box<PrintToPdfParams>, path: Option<PathBuf> },
    Point { target: Target, action: PointerAction, options: PointerOptions },
    Check { target: Target, checked: bool, options: PointerOptions },
    Drag { from: Box<(Target, PointerOptions)>, to: Box<(Target, PointerOptions)>, to_frame: String },
    Control { target: Target, action: FormAction },
    Upload { target: Target, upload: Upload },
    Keyboard(KeyboardAction),
    Mouse(MouseAction),
    TypeSecret { name: String, how: Typing, target: Option<Target> },
    Gesture { keys: Vec<String>, actions: Vec<MouseAction> },
    ListAssets,
    SaveAsset { url: String, folder: PathBuf },
    DownloadMedia(Target),
    ListPageTools,
    CallPageTool { place: Place, name: String, input: Raw },
}

#[derive(Clone, Copy)]
pub enum Search {
    None,
    /// Those of the sites that the tab shows, and of any that the reply names.
    OfTab(Option<TabId>),
    All,
}

impl Envelope {
    pub fn limit(&self) -> Limit {
        // What is left of a script's own deadline may be negative, and must not then mean no limit.
        let length = |milliseconds: f64| Duration::try_from_secs_f64(milliseconds.max(1.0) / 1000.0);
        match self.timeout {
            Some(0.0) => Limit::Chosen(Duration::MAX),
            Some(chosen) => Limit::Chosen(length(chosen).unwrap_or(Duration::MAX)),
            None => self.request.usual_limit(),
        }
    }
}

impl Request {
    pub fn permission(&self) -> Permission {
        match self {
            Self::OpenTabs | Self::ListTabs | Self::NewTab | Self::ClaimTab(_) | Self::SelectedTab => Permission::Tabs,
            Self::ListBrowsers | Self::GetBrowser(_) => Permission::Tabs,
            Self::History(_) => Permission::History,
            Self::Finalize(_) | Self::EndTurn | Self::NameSession(_) => Permission::Tabs,
            Self::Listen { topic, .. } => topic_permission(*topic),
            Self::Configure(setting) => setting_permission(setting),
            Self::Cookies(_) | Self::AddCookies(_) | Self::ClearCookies => Permission::Cookies,
            Self::GrantPermissions { .. } | Self::ClearPermissions => Permission::Cookies,
            Self::Manual(_) | Self::ResizeTabs(_) | Self::IsVisible | Self::AskForVisibility(_) => Permission::Tabs,
            Self::ReadClipboard | Self::WriteClipboard(_) => Permission::Tabs,
            Self::Download { .. } => Permission::Downloads,
            Self::Fetch(_) | Self::AbortFetch(_) => Permission::Access,
            Self::MakeFolder | Self::ReadFile(_) | Self::WriteFile { .. } => Permission::Files,
            Self::Desktop(_) => Permission::Desktop,
            Self::Tab { request, .. } => request.permission(),
            Self::Page { request, .. } => request.permission(),
        }
    }

    /// Whether a failure must say if anything reached the page.
    pub fn is_action(&self) -> bool {
        use PageRequest::{Check, Control, Drag, Keyboard, Mouse, Point, TypeSecret, Upload};
        match self {
            Self::Desktop(request) => request.is_action(),
            Self::Page { request: PageRequest::Gesture { .. }, .. } => true,
            Self::Page { request, .. } => {
                matches!(
                    request,
                    Point { .. }
                        | Check { .. }
                        | Drag { .. }
                        | Control { .. }
                        | Upload { .. }
                        | Keyboard(_)
                        | Mouse(_)
                        | TypeSecret { .. }
                )
            }
            _ => false,
        }
    }

    /// Whether it leaves the page as it is, and so may be asked again.
    pub fn only_looks(&self) -> bool {
        use PageRequest::{
            AriaSnapshot, BoundingBox, Content, Elements, ElementsAt, Query, ReadContent, Screenshot, Snapshot, Title,
            WaitForElement, WaitForFunction, WaitForLoad,
        };
        let Self::Page { request, .. } = self else { return false };
        matches!(request, Title | Content | Query { .. } | Elements(_) | ElementsAt(_) | BoundingBox { .. })
            || matches!(request, WaitForLoad(_) | WaitForFunction { .. } | WaitForElement { .. })
            || matches!(request, AriaSnapshot { .. } | Snapshot(_) | ReadContent { .. } | Screenshot(_))
    }

    /// Which secrets its reply is searched for.
    pub fn search(&self) -> Search {
        use TabRequest::{Logs, NetworkLog, ReadRawEvents};
        match self {
            // A script that reads a file of the user's and writes it back must not lose what was in it.
            Self::MakeFolder | Self::ReadFile(_) | Self::WriteFile { .. } => Search::None,
            Self::Page { request: PageRequest::Screenshot(_) | PageRequest::Pdf { .. }, .. } => Search::None,
            Self::Tab { request: Logs(_) | NetworkLog(_) | ReadRawEvents { .. }, .. } => Search::All,
            Self::Tab { tab, .. } | Self::Page { tab, .. } => Search::OfTab(tab.parse().ok().map(TabId)),
            Self::Fetch(_) => Search::OfTab(None),
            _ => Search::All,
        }
    }

    /// Whether the page may be waiting for it, so that it must go on while a person has the script wait.
    pub fn serves_the_page(&self) -> bool {
        matches!(self, Self::Tab { request: TabRequest::Route { .. } | TabRequest::Exchange { .. }, .. })
    }

    fn usual_limit(&self) -> Limit {
        use PageRequest::{
            Evaluate, ExportContent, Pdf, Screenshot, SetContent, Snapshot, WaitForFunction, WaitForLoad,
        };
        match self {
            Self::Download { .. } | Self::Fetch(_) | Self::Tab { request: TabRequest::HandOff(_), .. } => Limit::None,
            Self::Tab { request: TabRequest::Exchange { .. } | TabRequest::ResponseBody(_), .. } => Limit::None,
            Self::Page { request: Evaluate(script), .. } if !script.has_subject() => Limit::None,
            Self::Page { request: SetContent { .. } | WaitForLoad(_) | WaitForFunction { .. }, .. } => {
                Limit::NAVIGATION
            }
            Self::Page { request: Pdf { .. } | Snapshot(_) | ExportContent(_), .. } => Limit::NAVIGATION,
            Self::Page { request: PageRequest::CallPageTool { .. }, .. } => Limit::NAVIGATION,
            Self::Page { request: PageRequest::ReadContent { reading, .. }, .. } if reading.part.is_none() => {
                Limit::NAVIGATION
            }
            Self::Page { request: Screenshot(shot), .. } if shot.full_page => Limit::NAVIGATION,
            Self::Page { .. } => Limit::ACTION,
            Self::Desktop(request) => request.usual_limit(),
            _ => Limit::NAVIGATION,
        }
    }
}

impl TabRequest {
    fn permission(&self) -> Permission {
        match self {
            Self::HandOff(_) | Self::EndHandOff => Permission::Tabs,
            Self::Describe | Self::Url | Self::Close { .. } | Self::Mark(_) | Self::Dispose(_) => Permission::Tabs,
            Self::Navigate { .. } | Self::Dialog | Self::AnswerDialog { .. } | Self::Logs(_) => Permission::Access,
            Self::Listen { topic, .. } => topic_permission(*topic),
            Self::Release => Permission::Tabs,
            Self::NetworkLog(_) => Permission::Access,
            Self::SendRaw(_) | Self::ReadRawEvents { .. } => Permission::Cdp,
            Self::Exchange { .. } | Self::ResponseBody(_) | Self::Route { .. } => Permission::Evaluate,
        }
    }
}

impl PageRequest {
    fn permission(&self) -> Permission {
        match self {
            Self::Title | Self::Content | Self::WaitForLoad(_) | Self::Query { .. } => Permission::Access,
            Self::WaitForElement { .. } | Self::Elements(_) | Self::ContentFrame(_) | Self::FrameElement => {
                Permission::Access
            }
            Self::BoundingBox { .. } | Self::AriaSnapshot { .. } | Self::Screenshot(_) | Self::Pdf { .. } => {
                Permission::Access
            }
            Self::Point { .. } | Self::Check { .. } | Self::Drag { .. } | Self::Control { .. } => Permission::Access,
            Self::Snapshot(_) | Self::ReadContent { .. } | Self::ExportContent(_) | Self::ElementsAt(_) => {
                Permission::Access
            }
            Self::Keyboard(_) | Self::Mouse(_) | Self::TypeSecret { .. } => Permission::Access,
            Self::SetContent { .. } | Self::Evaluate(_) | Self::WaitForFunction { .. } => Permission::Evaluate,
            Self::Configure(setting) => setting_permission(setting),
            Self::Gesture { .. } | Self::ListAssets | Self::ListPageTools | Self::CallPageTool { .. } => {
                Permission::Access
            }
            Self::SaveAsset { .. } | Self::DownloadMedia(_) => Permission::Downloads,
            Self::Pick { .. } | Self::WindowSize => Permission::Access,
            Self::Upload { .. } => Permission::Uploads,
        }
    }
}

fn topic_permission(topic: Topic) -> Permission {
    if topic == Topic::Route { Permission::Evaluate } else { Permission::Access }
}

fn setting_permission(setting: &Setting) -> Permission {
    if setting.is_script() || matches!(setting, Setting::Headers(_)) {
        Permission::Evaluate
    } else {
        Permission::Access
    }
}
