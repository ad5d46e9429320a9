//! Requests about the session or one of its browsers, with the description and the handler of each.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::{try_join, try_join_all};
use serde::Deserialize;
use url::Url;

use super::description::{Credentials, Description, Effect, Redaction, Scope, Subject, topic_permission};
use super::host::{Host, HostRequest};
use super::nothing;
use super::page::PageRequest;
use super::tab::TabRequest;
use crate::base::pictures::Pair;
use crate::browser::Browser;
use crate::browser::clipboard::ClipboardEntry;
use crate::browser::contexts::NewContext;
use crate::browser::cookies::NewCookie;
use crate::browser::downloads::DownloadAction;
use crate::browser::history::HistoryQuery;
use crate::browser::storage::StorageState;
use crate::browser::tabs::Keep;
use crate::desktop::DesktopRequest;
use crate::error::Result;
use crate::journal::bounded;
use crate::journal::operation::Operation;
use crate::json::{Bytes, write};
use crate::outbox::{Audience, Topic};
use crate::policy::Permission;
use crate::progress::{Limit, Progress};
use crate::session::fetch::Fetch;
use crate::session::videos::{Start, VideoRequest};
use crate::session::{Session, har};
use crate::tab::context::BrowserContext;
use crate::tab::context::credentials::HttpCredentials;
use crate::tab::settings::{Setting, Viewport};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub request: Request,
    /// The call as the script knows it, such as `locator.click`.
    #[serde(default)]
    pub call: String,
    /// In milliseconds. Zero is no limit.
    pub timeout: Option<f64>,
    /// The id by which [`Request::Abort`] stops it.
    pub signal: Option<String>,
    /// Whether an action returns without waiting for a navigation that it starts.
    #[serde(default)]
    pub no_wait_after: bool,
    /// Set while the client has locator handlers to run between attempts.
    #[serde(default)]
    pub once: bool,
    /// How many milliseconds of the timeout the earlier attempts and the handlers have taken.
    #[serde(default)]
    pub spent: u64,
    /// Its browser's index among the session's, unless it is about a tab.
    #[serde(default)]
    pub browser: usize,
    /// Its context's number in that browser.
    #[serde(default)]
    pub context: usize,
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
    Abort(String),
    NameSession(String),
    Version,
    NewContext(Box<NewContext>),
    CloseContext,
    SetCredentials(Vec<HttpCredentials>),
    StorageState {
        with_databases: bool,
        path: Option<PathBuf>,
    },
    SetStorageState(StorageState),
    /// For every tab of the context, now and later.
    Listen {
        topic: Topic,
        on: bool,
    },
    /// For every tab of the context, now and later.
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
    /// More of a body that was still arriving.
    ReadFetch {
        id: String,
        is_whole: bool,
    },
    AbortFetch(String),
    ReadFile(PathBuf),
    WriteFile {
        path: PathBuf,
        text: String,
    },
    ReadZip(PathBuf),
    /// Into a zip file if `path` names one, and otherwise beside it.
    WriteHar {
        path: PathBuf,
        text: String,
        bodies: Vec<(String, Bytes)>,
        /// Set for a HAR of `tab.dev`, which is screened.
        keeps_credentials: Option<bool>,
    },
    WritePicture {
        path: PathBuf,
        base64: String,
    },
    ComparePictures(Pair),
    Video(Box<VideoRequest>),
    Desktop(Box<DesktopRequest>),
    Host(HostRequest),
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

impl Envelope {
    pub fn limit(&self, default: Limit) -> Limit {
        // What is left of a script's own deadline may be negative, and must not then mean no limit.
        let length = |milliseconds: f64| Duration::try_from_secs_f64(milliseconds.max(1.0) / 1000.0);
        match self.timeout {
            Some(0.0) => Limit::Chosen(Duration::MAX),
            Some(chosen) => Limit::Chosen(length(chosen).unwrap_or(Duration::MAX)),
            None => default,
        }
    }
}

impl Request {
    /// The tab that it is about, and the frame there unless it is the main one.
    pub fn address(&self) -> Option<(&str, Option<&str>)> {
        let (Self::Tab { tab, frame, .. } | Self::Page { tab, frame, .. }) = self else { return None };
        Some((tab, frame.as_deref()))
    }

    pub fn describe(&self) -> Description<'_> {
        use Effect::{Action, Change, Export, Internal};
        use Permission::{Access, Cookies, Desktop, Downloads, Evaluate, Files, History, Tabs};
        let of = |effect, needs| Description::new(Scope::Browser, Limit::NAVIGATION, Redaction::All, effect, needs);
        // A script that reads a file of the user's and writes it back must not lose what was in it.
        let of_file = |effect| of(effect, Files).scope(Scope::NoBrowser).redaction(Redaction::None);
        match self {
            Self::ListBrowsers | Self::GetBrowser(_) | Self::IsVisible | Self::AskForVisibility(_) => {
                of(Internal, Tabs)
            }
            Self::OpenTabs | Self::ListTabs | Self::SelectedTab | Self::ResizeTabs(_) => of(Internal, Tabs),
            Self::NameSession(_) | Self::Manual(_) | Self::ReadClipboard | Self::WriteClipboard(_) => {
                of(Internal, Tabs)
            }
            Self::History(_) => of(Internal, History),
            Self::NewTab => of(Change, Tabs).subject(Subject::NewTab).operation(Operation::OpenTab),
            Self::ClaimTab(_) => of(Change, Tabs).subject(Subject::NewTab).operation(Operation::ManageTabs),
            Self::Finalize(_) => of(Change, Tabs).operation(Operation::ManageTabs),
            Self::Version => of(Internal, Tabs),
            Self::NewContext(_) => {
                of(Change, Tabs).operation(Operation::ManageTabs).credentials(Credentials::InHeaders)
            }
            Self::CloseContext => of(Change, Tabs).operation(Operation::ManageTabs),
            Self::SetCredentials(_) => of(Internal, Evaluate).credentials(Credentials::InHeaders),
            Self::StorageState { path, .. } => match path {
                Some(path) => of(Export, Cookies).operation(Operation::on_file(path)),
                None => of(Internal, Cookies),
            }
            .credentials(Credentials::InCookieList),
            Self::SetStorageState(_) => of(Change, Cookies).credentials(Credentials::InHeaders),
            Self::EndTurn => of(Internal, Tabs).scope(Scope::Exempt).operation(Operation::ManageTabs),
            Self::Abort(_) => of(Internal, Tabs).scope(Scope::NoBrowser).serves_page(),
            Self::Listen { topic, on: true } => of(Internal, topic_permission(*topic)),
            Self::Listen { on: false, .. } | Self::AbortFetch(_) => of(Internal, Access).scope(Scope::Handler),
            Self::Configure(setting) => of(Internal, Access).of_setting(setting),
            Self::Cookies(urls) => {
                of(Internal, Cookies).scope(Scope::CookiesAt(urls)).credentials(Credentials::InCookieList)
            }
            Self::AddCookies(cookies) => {
                of(Change, Cookies).scope(Scope::NewCookies(cookies)).credentials(Credentials::InHeaders)
            }
            Self::ClearCookies => of(Change, Cookies),
            Self::GrantPermissions { names, origin } => (of(Change, Cookies)
                .scope(Scope::CookiesAt(origin.as_slice())))
            .operation(Operation::Grant { names: names.clone(), origin: origin.as_ref().map(Url::to_string) }),
            Self::ClearPermissions => of(Internal, Cookies),
            Self::Download { action, .. } => {
                (of(Change, Downloads).scope(Scope::Handler).limit(Limit::None)).operation(
                    if let DownloadAction::SaveAs(path) = action { Operation::on_file(path) } else { Operation::Other },
                )
            }
            Self::ReadFetch { .. } => (of(Internal, Access).scope(Scope::Handler).limit(Limit::None))
                .redaction(Redaction::BySite)
                .credentials(Credentials::InHeaders),
            Self::Fetch(fetch) => (of(Change, Access).scope(Scope::Handler))
                .limit(if fetch.in_context.is_some() { Limit::NAVIGATION } else { Limit::None })
                .redaction(Redaction::BySite)
                .operation(Operation::Fetch { method: fetch.method.clone(), url: bounded(fetch.url.as_str()) })
                .credentials(Credentials::InHeaders),
            Self::MakeFolder | Self::ReadFile(_) | Self::ReadZip(_) | Self::ComparePictures(_) => of_file(Internal),
            Self::WriteFile { path, .. } | Self::WriteHar { path, .. } | Self::WritePicture { path, .. } => {
                of_file(Change).operation(Operation::on_file(path))
            }
            // Each picture is judged as it is taken.
            Self::Video(request) => match &**request {
                VideoRequest::Start(Start { path: Some(path), .. }) | VideoRequest::SaveAs { path, .. } => {
                    of(Change, Access).operation(Operation::on_file(path))
                }
                _ => of(Internal, Access),
            }
            .scope(Scope::Handler)
            .limit(Limit::None),
            Self::Desktop(request) => (of(if request.is_action() { Action } else { Internal }, Desktop))
                .scope(Scope::NoBrowser)
                .limit(request.default_limit())
                .subject(Subject::Desktop(request))
                .typed(request.typed_text()),
            // A skill has a session of its own, which journals and redacts what it does.
            Self::Host(_) => of(Internal, Tabs).scope(Scope::NoBrowser).limit(Limit::None).redaction(Redaction::None),
            Self::Tab { request, .. } => request.describe(),
            Self::Page { request, .. } => request.describe(),
        }
    }
}

pub async fn answer(
    session: &Session,
    browser: &Arc<Browser>,
    context: &BrowserContext,
    host: &Host<'_>,
    request: Request,
    progress: &Progress,
) -> Result<String> {
    let (tabs, files) = (&browser.tabs, browser.policy.files());
    match request {
        Request::ListBrowsers => write(&session.list_browsers().await),
        Request::GetBrowser(name) => write(&session.get_browser(&name).await?),
        Request::History(query) => write(&browser.history(&query).await?),
        Request::OpenTabs => {
            browser.point_to_users_browser();
            write(&tabs.list_open(&browser.policy, &*browser.connect().await?).await?)
        }
        Request::ListTabs if tabs.held().is_empty() => write(&[(); 0]),
        Request::ListTabs => write(&tabs.list_held(&browser.policy, &*browser.connection()?).await?),
        Request::NewTab => write(&tabs.open(browser, context).await?.describe()),
        Request::ClaimTab(id) => write(&tabs.claim(browser, &*browser.connect().await?, &id).await?.describe()),
        Request::SelectedTab => write(&tabs.selected().map(|tab| tab.describe())),
        Request::Finalize(keep) => write(&tabs.finalize(browser, &keep).await?),
        Request::EndTurn => {
            browser.policy.end_turn();
            nothing(try_join_all(session.browsers().iter().map(|browser| browser.tabs.finalize(browser, &[]))).await)
        }
        Request::Abort(id) => write(&session.signals.abort(&id)),
        Request::NameSession(name) => write(&tabs.name_session(browser, name)?),
        Request::Version => write(&browser.version().await?),
        Request::NewContext(asked) => write(&browser.new_context(*asked).await?),
        Request::CloseContext => write(&browser.close_context(context).await?),
        Request::SetCredentials(all) => write(&browser.set_credentials(context, all).await?),
        Request::StorageState { with_databases, path } => {
            let text = format!("{:#}", serde_json::json!(browser.storage_state(context, with_databases).await?));
            path.map(|path| files.write(&path, text.as_bytes())).transpose()?;
            write(&Bytes::new(text))
        }
        Request::SetStorageState(state) => write(&browser.set_storage_state(context, state).await?),
        Request::Listen { topic, on } => {
            browser.services.outbox.listen(Audience::Context(context.id), topic, on);
            let held = browser.tabs_in(context);
            let following = try_join_all(held.iter().map(|tab| tab.follow_listeners(topic)));
            nothing(try_join(following, browser.prepare_for_popups()).await)
        }
        Request::Configure(setting) => {
            let replaced = setting.clone().add_to(&mut context.settings.lock());
            let held = browser.tabs_in(context);
            let configuring = try_join_all(held.iter().map(|tab| tab.configure(setting.clone())));
            let configured = try_join(configuring, browser.prepare_for_popups()).await;
            nothing(
                configured.inspect_err(|error| setting.undo_if_refused(error, replaced, &mut context.settings.lock())),
            )
        }
        Request::Cookies(urls) => {
            // As bytes, which redaction leaves alone, since the script may save them as a login.
            write(&Bytes::new(write(&browser.connect_to(context).await?.cookies(browser, &urls).await?)?))
        }
        Request::AddCookies(cookies) => write(&browser.connect_to(context).await?.add_cookies(cookies).await?),
        Request::ClearCookies => write(&browser.connect_to(context).await?.clear_cookies(browser).await?),
        Request::GrantPermissions { names, origin } => {
            write(&browser.connect_to(context).await?.grant_permissions(names, origin).await?)
        }
        Request::ClearPermissions => write(&browser.connect_to(context).await?.clear_permissions().await?),
        Request::Download { id, action } => write(&browser.downloads.act(browser, &id, &action).await?),
        Request::Manual(topic) => write(&crate::manual::page_or_guide(topic.as_deref())?),
        Request::ResizeTabs(viewport) => write(&browser.resize_tabs(viewport).await?),
        Request::IsVisible => write(&browser.is_visible().await?),
        Request::AskForVisibility(wanted) => write(&browser.ask_for_visibility(wanted).await?),
        Request::ReadClipboard => write(&browser.read_clipboard().await?),
        Request::WriteClipboard(entries) => write(&browser.write_clipboard(entries).await?),
        Request::MakeFolder => {
            let made = tempfile::Builder::new().prefix("assets-").tempdir_in(files.temporary_folder());
            write(&made.map_err(|cause| crate::codes::FILE.error(format!("cannot make a folder: {cause}")))?.keep())
        }
        Request::Fetch(fetch) => write(&fetch.send(session, browser, context, progress).await?),
        Request::ReadFetch { id, is_whole } => write(&session.fetches.read(id, is_whole).await?),
        Request::AbortFetch(id) => write(&session.fetches.abort(&id)),
        Request::ReadFile(path) => {
            let mime_type = mime_guess::from_path(&path).first_or_octet_stream();
            write(&(BASE64_STANDARD.encode(files.read(&path)?), mime_type.as_ref()))
        }
        Request::WriteFile { path, text } => nothing(files.write(&path, text.as_bytes())),
        Request::ReadZip(path) => write(&har::read_zip(files, &path)?),
        Request::WriteHar { path, text, bodies, keeps_credentials } => {
            let screened = keeps_credentials.map(|keeps| har::screened(&text, &browser.policy, keeps));
            let text = screened.transpose()?.unwrap_or(text);
            write(&har::write(files, &path, &text, bodies)?)
        }
        Request::WritePicture { path, base64 } => {
            let bytes =
                BASE64_STANDARD.decode(base64).map_err(|cause| crate::codes::BAD_ARGUMENT.error(cause.to_string()));
            write(&files.write(&path, &bytes?)?)
        }
        Request::ComparePictures(pair) => {
            let comparing = tokio::task::spawn_blocking(move || pair.compare());
            write(&comparing.await.map_err(|cause| crate::codes::BAD_ARGUMENT.error(cause.to_string()))??)
        }
        Request::Video(request) => Box::pin(session.videos.answer(session, *request)).await,
        Request::Desktop(request) => {
            Box::pin(session.desktop.answer(&browser.policy, &browser.services, *request, progress)).await
        }
        Request::Host(request) => host(request).await,
        Request::Tab { tab, .. } | Request::Page { tab, .. } => nothing(tabs.get(&tab)),
    }
}
