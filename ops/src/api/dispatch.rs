//! The handler of each request that has passed the gate.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::{try_join, try_join_all};

use crate::api::request::{PageRequest, Request, TabRequest};
use crate::browser::Browser;
use crate::cdp::page;
use crate::error::Result;
use crate::json::{Bytes, write};
use crate::page::Driver;
use crate::progress::Progress;
use crate::session::Session;
use crate::tab::Ending;
use crate::tab::document::Element;

const TITLE: &str = "document.title";
const CONTENT: &str = "(document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '') \
    + (document.documentElement?.outerHTML ?? '')";

pub async fn on_browser(
    session: &Session,
    browser: &Arc<Browser>,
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
        Request::NewTab => write(&tabs.open(browser, &*browser.connect().await?).await?.describe()),
        Request::ClaimTab(id) => write(&tabs.claim(browser, &*browser.connect().await?, &id).await?.describe()),
        Request::SelectedTab => write(&tabs.selected().map(|tab| tab.describe())),
        Request::Finalize(keep) => write(&tabs.finalize(browser, &keep).await?),
        Request::EndTurn => {
            browser.policy.end_turn();
            nothing(try_join_all(session.browsers().iter().map(|browser| browser.tabs.finalize(browser, &[]))).await)
        }
        Request::NameSession(name) => write(&tabs.name_session(browser, name)?),
        Request::Listen { topic, on } => {
            browser.services.outbox.listen(None, topic, on);
            let held = tabs.held();
            let following = try_join_all(held.iter().map(|tab| tab.follow_listeners(topic)));
            nothing(try_join(following, browser.prepare_for_popups()).await)
        }
        Request::Configure(setting) => {
            let replaced = setting.clone().add_to(&mut browser.settings.lock());
            let held = tabs.held();
            let configuring = try_join_all(held.iter().map(|tab| tab.configure(setting.clone())));
            let configured = try_join(configuring, browser.prepare_for_popups()).await;
            nothing(
                configured.inspect_err(|error| setting.undo_if_refused(error, replaced, &mut browser.settings.lock())),
            )
        }
        Request::Cookies(urls) => {
            // As bytes, since they may be saved as a login.
            write(&Bytes::new(write(&browser.connect().await?.cookies(browser, &urls).await?)?))
        }
        Request::AddCookies(cookies) => write(&browser.connect().await?.add_cookies(cookies).await?),
        Request::ClearCookies => write(&browser.connect().await?.clear_cookies(browser).await?),
        Request::GrantPermissions { names, origin } => {
            write(&browser.connect().await?.grant_permissions(names, origin).await?)
        }
        Request::ClearPermissions => write(&browser.connect().await?.clear_permissions().await?),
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
        Request::Fetch(fetch) => write(&fetch.send(session, progress).await?),
        Request::AbortFetch(id) => write(&session.fetches.abort(&id)),
        Request::ReadFile(path) => {
            let mime_type = mime_guess::from_path(&path).first_or_octet_stream();
            write(&(BASE64_STANDARD.encode(files.read(&path)?), mime_type.as_ref()))
        }
        Request::WriteFile { path, text } => nothing(files.write(&path, text.as_bytes())),
        Request::Desktop(request) => {
            Box::pin(session.desktop.answer(&browser.policy, &browser.services, *request, progress)).await
        }
        Request::Tab { tab, .. } | Request::Page { tab, .. } => nothing(tabs.get(&tab)),
    }
}

pub async fn on_tab(driver: &Driver<'_>, request: TabRequest) -> Result<String> {
    let Driver { browser, tab, .. } = *driver;
    let work = async {
        match request {
            TabRequest::Describe => write(&tab.describe()),
            TabRequest::Url => write(&tab.url()),
            TabRequest::Close { run_before_unload: true } => write(&tab.session.post(page::CloseParams::default())),
            TabRequest::Close { run_before_unload: false } => {
                tab.request_close().await?;
                write(&browser.tabs.end_where(Ending::Closed, |other| other.id == tab.id))
            }
            TabRequest::Release => write(&browser.tabs.release(tab)),
            TabRequest::HandOff(step) => write(&step.wait(browser, tab).await?),
            TabRequest::EndHandOff => write(&tab.state.update(|state| state.is_handed_off = false)),
            TabRequest::Mark(keep) => write(&browser.tabs.mark(browser, tab, keep)),
            TabRequest::Navigate { to, until } => {
                write(&driver.between_documents(|| driver.navigate_within_policy(&to, until)).await?)
            }
            TabRequest::Dialog => write(&tab.open_dialog().await),
            TabRequest::AnswerDialog { id, accept, text } => write(&tab.answer_dialog(Some(id), accept, text).await?),
            TabRequest::Listen { topic, on } => {
                browser.services.outbox.listen(Some(tab.id), topic, on);
                write(&tab.follow_listeners(topic).await?)
            }
            TabRequest::Logs(query) => write(&tab.state.lock().console.read(&query)),
            TabRequest::NetworkLog(query) => write(&tab.state.lock().network.log(&query)),
            TabRequest::SendRaw(command) => write(&driver.send_raw(command).await?),
            TabRequest::ReadRawEvents { query, target } => {
                write(&driver.read_raw_events(&query, target.as_ref()).await?)
            }
            TabRequest::Exchange { id, stage } => write(&tab.exchange(id, stage).await?),
            TabRequest::ResponseBody(id) => write(&tab.response_body(id).await?),
            TabRequest::Route { id, action } => write(&tab.route(id, action).await?),
            TabRequest::Dispose(handle) => write(&driver.dispose(&handle)),
        }
    };
    tokio::select! {
        biased;
        answer = work => answer,
        ending = tab.state.wait_for(|state| state.ending) => Err(ending.error(tab.id)),
    }
}

pub async fn on_page(driver: &Driver<'_>, request: PageRequest) -> Result<String> {
    match request {
        PageRequest::Title => write(&driver.read_document(TITLE).await?),
        PageRequest::WindowSize => write(&driver.read_document("({ width: innerWidth, height: innerHeight })").await?),
        PageRequest::Content => write(&driver.read_document(CONTENT).await?),
        PageRequest::SetContent { html, until } => write(&driver.set_content(&html, until).await?),
        PageRequest::WaitForLoad(until) => write(&driver.wait_for_load(until).await?),
        PageRequest::Configure(setting) => write(&driver.tab.configure(setting).await?),
        PageRequest::Evaluate(script) => write(&driver.evaluate(&script).await?),
        PageRequest::WaitForFunction { script, interval } => write(&driver.wait_for_function(&script, interval).await?),
        PageRequest::Query { target, query } => write(&driver.query(&target, &query).await?),
        PageRequest::WaitForElement { target, state, wants_handle } => {
            write(&driver.wait_for_element(&target, state).await?.filter(|_| wants_handle).map(Element::into_handle))
        }
        PageRequest::Elements(target) => write(&driver.element_handles(&target).await?),
        PageRequest::ContentFrame(target) => write(&driver.content_frame(&target).await?),
        PageRequest::FrameElement => write(&driver.frame_element().await?),
        PageRequest::BoundingBox { target, reveal } => write(&driver.bounding_box(&target, reveal).await?),
        PageRequest::AriaSnapshot { target, with_frames } => {
            write(&driver.aria_snapshot(target.as_ref(), with_frames).await?)
        }
        PageRequest::Snapshot(options) => write(&driver.snapshot(&options).await?),
        PageRequest::ReadContent { reading, excerpt } => write(&driver.read_content(&reading, &excerpt).await?),
        PageRequest::ExportContent(reading) => write(&driver.export_content(&reading).await?),
        PageRequest::ElementsAt(probe) => write(&driver.elements_at(probe).await?),
        PageRequest::Pick { page } => write(&driver.pick(&page).await?),
        PageRequest::Screenshot(shot) => write(&driver.between_documents(|| driver.screenshot(&shot)).await?),
        PageRequest::Pdf { layout, path } => write(&driver.pdf(&layout, path.as_deref()).await?),
        PageRequest::Point { target, action, options } => nothing(driver.point_at(&target, action, &options).await),
        PageRequest::Check { target, checked, options } => {
            write(&driver.set_checked(&target, checked, &options).await?)
        }
        PageRequest::Drag { from, to, to_frame } => {
            nothing(driver.drag((&from.0, &from.1), (&to.0, &to.1), &to_frame).await)
        }
        PageRequest::Control { target, action } => write(&driver.use_control(&target, &action).await?),
        PageRequest::Upload { target, upload } => write(&driver.upload(&target, &upload).await?),
        PageRequest::Keyboard(action) => nothing(driver.send_keys_to_focus(&action).await),
        PageRequest::TypeSecret { name, how, target } => write(&driver.type_secret(&name, how, target.as_ref()).await?),
        PageRequest::Mouse(action) => nothing(driver.use_mouse(action).await),
        PageRequest::Gesture { keys, actions } => nothing(driver.gesture(&keys, actions).await),
        PageRequest::ListAssets => write(&driver.list_assets().await?),
        PageRequest::SaveAsset { url, folder } => write(&driver.save_asset(&url, &folder).await?),
        PageRequest::DownloadMedia(target) => write(&driver.download_media(&target).await?),
        PageRequest::ListPageTools => write(&driver.list_page_tools().await?),
        PageRequest::CallPageTool { place, name, input } => write(&driver.call_page_tool(&place, &name, &input).await?),
    }
}

fn nothing<T>(result: Result<T>) -> Result<String> {
    result.map(|_| "null".to_owned())
}
