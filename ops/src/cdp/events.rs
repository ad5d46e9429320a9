//! The events that we act on, with only the fields that we read. Browsers keep adding fields and values, so the
//! protocol's own strict types would drop events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::remote::{Exception, Remote};
use crate::json::{self, Raw};
use crate::source::CallSite;

pub type Headers = BTreeMap<String, String>;

/// The browser keeps the letter case in which a name was sent.
pub fn header<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// Whether that header of HTTP authentication is there, and of a scheme that the browser itself answers and remembers.
pub fn is_about_password(headers: &Headers, name: &str) -> bool {
    header(headers, name).is_some_and(|value| !value.to_ascii_lowercase().starts_with("bearer"))
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(skip)]
    Disconnected,
    /// A `Page` or execution context event that we act on, but could not parse.
    #[serde(skip)]
    Unreadable { method: String },

    #[serde(rename = "Target.attachedToTarget")]
    Attached { session_id: String, target_info: TargetInfo },
    #[serde(rename = "Target.detachedFromTarget")]
    Detached {
        session_id: String,
        /// From the native host, for a tab that is still open.
        reason: Option<Detachment>,
    },
    #[serde(rename = "Target.targetCreated")]
    Created { target_info: TargetInfo },
    #[serde(rename = "Target.targetDestroyed")]
    Destroyed { target_id: String },
    #[serde(rename = "Tabshell.stepDone")]
    StepDone {},
    #[serde(rename = "Tabshell.tabMoved")]
    Moved {},
    #[serde(rename = "Tabshell.resumed")]
    Resumed {},
    #[serde(rename = "Overlay.inspectNodeRequested")]
    Picked { backend_node_id: i64 },
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
    #[serde(rename = "Inspector.targetReloadedAfterCrash")]
    Revived {},
    #[serde(rename = "Browser.downloadWillBegin")]
    DownloadBegan(DownloadBegan),
    #[serde(rename = "Browser.downloadProgress")]
    DownloadProgressed(DownloadProgress),

    #[serde(rename = "Page.frameAttached")]
    FrameAttached { frame_id: String, parent_frame_id: String },
    #[serde(rename = "Page.frameDetached")]
    FrameDetached { frame_id: String, reason: Option<String> },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested { frame_id: String, disposition: String },
    #[serde(rename = "Page.frameStartedNavigating")]
    NavigationStarted { frame_id: String, url: String, loader_id: String, navigation_type: Option<String> },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: FrameInfo, r#type: Option<String> },
    #[serde(rename = "Page.navigatedWithinDocument")]
    NavigatedWithinDocument { frame_id: String, url: String },
    #[serde(rename = "Page.frameStoppedLoading")]
    StoppedLoading { frame_id: String },
    #[serde(rename = "Page.windowOpen")]
    PopupOpened {},
    #[serde(rename = "Page.documentOpened")]
    DocumentOpened { frame: FrameInfo },
    #[serde(rename = "Page.lifecycleEvent")]
    Lifecycle { frame_id: String, name: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened {
        r#type: String,
        message: String,
        default_prompt: Option<String>,
        url: String,
        frame_id: Option<String>,
    },
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed { result: bool },
    #[serde(rename = "Page.fileChooserOpened")]
    FileChooserOpened { frame_id: String, mode: String, backend_node_id: Option<i64> },
    #[serde(rename = "Page.screencastFrame")]
    Drawn(Picture),
    #[serde(rename = "Input.dragIntercepted")]
    DragBegan { data: super::input::DragData },

    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated { context: ContextInfo },
    #[serde(rename = "Runtime.executionContextDestroyed")]
    ContextDestroyed { execution_context_unique_id: String },
    #[serde(rename = "Runtime.executionContextsCleared")]
    ContextsCleared {},
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled { name: String, payload: String, execution_context_id: i64 },
    #[serde(rename = "Runtime.consoleAPICalled")]
    ConsoleCalled(ConsoleCall),
    #[serde(rename = "Runtime.exceptionThrown")]
    ExceptionThrown { timestamp: f64, exception_details: Box<Exception> },
    #[serde(rename = "Debugger.paused")]
    ScriptPaused { call_frames: Vec<CallFrame> },
    #[serde(rename = "Debugger.scriptParsed")]
    ScriptParsed(Box<ScriptParsed>),
    #[serde(rename = "Audits.issueAdded")]
    IssueAdded { issue: Issue },
    #[serde(rename = "Tracing.tracingComplete")]
    TraceEnded(TraceEnded),
    #[serde(rename = "Log.entryAdded")]
    BrowserLogged { entry: BrowserLog },

    #[serde(rename = "Network.requestWillBeSent")]
    RequestSent(Box<RequestSent>),
    #[serde(rename = "Network.requestWillBeSentExtraInfo")]
    RequestHeadersSent { request_id: String, headers: Headers },
    #[serde(rename = "Network.responseReceived")]
    ResponseReceived { request_id: String, response: Box<ResponseInfo>, has_extra_info: Option<bool> },
    #[serde(rename = "Network.responseReceivedExtraInfo")]
    ResponseHeadersReceived { request_id: String, headers: Headers },
    #[serde(rename = "Network.requestServedFromCache")]
    ServedFromCache { request_id: String },
    #[serde(rename = "Network.dataReceived")]
    DataReceived { request_id: String, data_length: usize },
    #[serde(rename = "Network.loadingFinished")]
    LoadingFinished { request_id: String, timestamp: f64, encoded_data_length: f64 },
    #[serde(rename = "Network.loadingFailed")]
    LoadingFailed {
        request_id: String,
        timestamp: f64,
        error_text: String,
        blocked_reason: Option<String>,
        cors_error_status: Option<CorsFailure>,
    },
    #[serde(rename = "Network.webSocketCreated")]
    SocketCreated { request_id: String, url: String },
    #[serde(rename = "Network.webSocketFrameSent")]
    SocketSent { request_id: String, response: SocketFrame },
    #[serde(rename = "Network.webSocketFrameReceived")]
    SocketReceived { request_id: String, response: SocketFrame },
    #[serde(rename = "Network.webSocketFrameError")]
    SocketFailed { request_id: String, error_message: String },
    #[serde(rename = "Network.webSocketClosed")]
    SocketClosed { request_id: String },
    #[serde(rename = "Inspector.workerScriptLoaded")]
    WorkerLoaded {},
    #[serde(rename = "Fetch.requestPaused")]
    RequestPaused(Box<RequestPaused>),
    #[serde(rename = "Fetch.authRequired")]
    AuthRequired(Box<AuthRequired>),
}

impl Event {
    /// `None` for an event that we do not act on.
    pub(super) fn parse(method: &str, params: Option<&RawValue>) -> Option<Self> {
        let tells_of_documents = || ["Page.", "Runtime.executionContext"].iter().any(|start| method.starts_with(start));
        match json::parse(&format!("{{\"{method}\":{}}}", params.map_or("{}", RawValue::get))) {
            Err(cause) if tells_of_documents() && !cause.to_string().starts_with("unknown variant") => {
                Some(Self::Unreadable { method: method.to_owned() })
            }
            event => event.ok(),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub title: String,
    pub url: String,
    pub opener_id: Option<String>,
    pub browser_context_id: Option<super::browser::BrowserContextId>,
    pub parent_frame_id: Option<String>,
    /// Set for a page that no tab shows, such as one that is being prerendered.
    pub subtype: Option<String>,
    /// Set on targets of type `tab`.
    pub embedder_data: Option<TabPosition>,
    // The rest come from the native host alone.
    pub tab_group: Option<String>,
    pub last_opened: Option<f64>,
    /// Whether it is a pop-up whose first load was stopped, and is made again once it has been set up.
    pub is_waiting: bool,
    /// The id that the tab had when it was listed.
    pub replaces: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TabPosition {
    pub tab_active: bool,
    pub tab_pinned: bool,
    pub tab_strip_index: i64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: String,
}

impl TargetInfo {
    pub fn is_tab(&self) -> bool {
        self.r#type == "page" && self.subtype.is_none()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    /// In base64.
    pub data: String,
    pub metadata: PictureSize,
    /// The id to pass to `Page.screencastFrameAck`.
    pub session_id: i64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PictureSize {
    pub device_width: f64,
    pub device_height: f64,
    /// When it was drawn, in seconds since 1970.
    pub timestamp: Option<f64>,
}

#[derive(Debug, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadBegan {
    pub frame_id: String,
    pub guid: String,
    pub url: String,
    pub suggested_filename: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadProgress {
    pub guid: String,
    pub state: String,
    #[serde(default)]
    pub total_bytes: f64,
    #[serde(default)]
    pub received_bytes: f64,
    pub file_path: Option<std::path::PathBuf>,
    /// Not in the protocol, which calls every failure a cancellation. The native host adds it.
    pub interrupt_reason: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FrameInfo {
    pub id: String,
    pub parent_id: Option<String>,
    pub loader_id: String,
    pub name: String,
    pub url: String,
    pub url_fragment: String,
    pub unreachable_url: Option<String>,
    pub mime_type: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTree {
    pub frame: FrameInfo,
    #[serde(default)]
    pub child_frames: Vec<FrameTree>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ContextInfo {
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
    pub name: String,
    pub aux_data: ContextFrame,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ContextFrame {
    pub frame_id: String,
    pub is_default: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ConsoleCall {
    pub r#type: String,
    pub args: Vec<Remote>,
    pub execution_context_id: i64,
    pub timestamp: f64,
    pub stack_trace: StackTrace,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<CallSite>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ScriptParsed {
    pub script_id: String,
    pub url: String,
    pub hash: String,
    pub start_line: u32,
    pub start_column: u32,
    pub execution_context_id: i64,
    #[serde(rename = "sourceMapURL")]
    pub source_map_url: Option<String>,
    /// Its address is from a comment in it, and its positions then count from its own start.
    #[serde(rename = "hasSourceURL")]
    pub has_source_url: bool,
}

/// An entry of DevTools' Issues panel.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Issue {
    pub code: String,
    pub details: serde_json::Value,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TraceEnded {
    pub stream: String,
    pub data_loss_occurred: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CorsFailure {
    pub cors_error: String,
    pub failed_parameter: String,
}

/// What made a request: a script's stack, or else a place in a document or a module.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Initiator {
    stack: StackTrace,
    url: String,
    line_number: Option<i64>,
    column_number: Option<i64>,
}

impl Initiator {
    pub fn into_stack(self) -> impl Iterator<Item = CallSite> {
        let Self { stack, url, line_number, column_number } = self;
        let (line_number, column_number) = (line_number.unwrap_or(-1), column_number.unwrap_or(-1));
        let place = CallSite { url, line_number, column_number, ..CallSite::default() };
        stack.call_frames.into_iter().chain([place])
    }
}

#[derive(Debug, Clone, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Location {
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct BrowserLog {
    pub source: String,
    pub level: String,
    pub text: String,
    pub timestamp: f64,
    pub url: String,
    pub line_number: Option<i64>,
    pub stack_trace: StackTrace,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RequestSent {
    pub request_id: String,
    pub loader_id: String,
    pub frame_id: Option<String>,
    pub r#type: String,
    pub request: RequestInfo,
    pub timestamp: f64,
    pub wall_time: f64,
    pub redirect_response: Option<ResponseInfo>,
    pub redirect_has_extra_info: bool,
    pub initiator: Initiator,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RequestInfo {
    pub url: String,
    pub method: String,
    pub headers: Headers,
    pub has_post_data: bool,
    pub post_data_entries: Vec<PostDataEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SocketFrame {
    pub opcode: u8,
    /// In base64, unless the frame is text.
    pub payload_data: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct PostDataEntry {
    /// Empty for a blob or a file, except in a request that is paused.
    pub bytes: String,
}

#[derive(Debug, Clone, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SecurityDetails {
    issuer: String,
    protocol: String,
    subject_name: String,
    valid_from: f64,
    valid_to: f64,
}

#[derive(Debug, Clone, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ResponseInfo {
    pub status: u16,
    pub status_text: String,
    pub headers: Headers,
    pub mime_type: String,
    pub charset: String,
    pub security_details: Option<SecurityDetails>,
    pub protocol: String,
    #[serde(rename(deserialize = "remoteIPAddress"))]
    pub remote_address: Option<String>,
    pub remote_port: Option<u16>,
    pub from_service_worker: bool,
    pub encoded_data_length: f64,
    pub timing: Option<Raw>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RequestPaused {
    pub request_id: String,
    pub network_id: Option<String>,
    pub frame_id: String,
    pub resource_type: String,
    pub redirected_request_id: Option<String>,
    pub request: RequestInfo,
    pub response_error_reason: Option<String>,
    pub response_status_code: Option<u16>,
    pub response_status_text: String,
    pub response_headers: Vec<super::fetch::HeaderEntry>,
    /// Whether we have added to its headers, which the browser must then be given.
    #[serde(skip)]
    pub has_extra_headers: bool,
}

impl RequestPaused {
    pub fn is_response(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthRequired {
    pub request_id: String,
    pub request: RequestInfo,
    pub auth_challenge: Challenger,
}

#[derive(Debug, Deserialize)]
pub struct Challenger {
    /// "Server" or "Proxy".
    pub source: Option<String>,
    pub origin: String,
}

/// Why the extension is no longer attached to a tab that is still open.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Detachment {
    Stopped,
    /// The user has released this one tab.
    TakenBack,
    /// It shows something that extensions may not touch.
    OffLimits,
    /// It has followed a link that is for another application, such as `mailto:`, and still shows its page.
    CalledApplication,
    HostLost,
}
