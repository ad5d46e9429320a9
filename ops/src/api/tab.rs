//! Requests about a tab that work whatever state its page is in, with the description and the handler of each.

use std::path::PathBuf;

use serde::Deserialize;

use super::description::{Credentials, Description, Effect, Redaction, Scope, topic_permission};
use super::operations;
use crate::browser::hand_off::HandOff;
use crate::browser::tabs::Keep;
use crate::cdp::page;
use crate::error::Result;
use crate::journal::operation::Operation;
use crate::json::{Raw, write};
use crate::outbox::{Audience, Topic};
use crate::page::Driver;
use crate::page::dev::logs::LogQuery;
use crate::page::navigation::Destination;
use crate::page::raw_cdp::{RawCommand, RawTarget};
use crate::policy::Permission;
use crate::progress::Limit;
use crate::tab::Ending;
use crate::tab::console::Recall;
use crate::tab::document::{DocumentRef, Handle};
use crate::tab::effects::Cause;
use crate::tab::frames::LoadState;
use crate::tab::network_log::NetworkQuery;
use crate::tab::raw_events::EventQuery;
use crate::tab::routes::{RouteAction, Stage};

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
    Recall(Recall),
    Requests,
    RequestsOfPage,
    NetworkLog(NetworkQuery),
    OpenRequest { id: u64, max_length: Option<usize> },
    EndProfile { path: Option<PathBuf>, summarizes: bool },
    SendRaw(RawCommand),
    ReadRawEvents { query: EventQuery, target: Option<RawTarget> },
    Exchange { id: u64, stage: Stage },
    ResponseBody(u64),
    Route { id: u64, action: RouteAction },
    OrderSockets { place: DocumentRef, orders: Raw },
    Dispose(Handle),
}

impl TabRequest {
    pub fn describe(&self) -> Description<'_> {
        use Effect::{Change, Internal};
        use Permission::{Access, Cdp, Evaluate, Tabs};
        let of = |effect, needs| Description::new(Scope::Frame, Limit::NAVIGATION, Redaction::BySite, effect, needs);
        let of_exchange = |id, needs| of(Internal, Evaluate).scope(Scope::Exchange(id, needs)).limit(Limit::None);
        match self {
            Self::Describe | Self::Url | Self::Mark(_) | Self::Release | Self::Dispose(_) => of(Internal, Tabs),
            Self::Close { .. } => of(Change, Tabs).operation(Operation::ManageTabs),
            Self::HandOff(_) => of(Internal, Tabs).limit(Limit::None),
            Self::EndHandOff => of(Internal, Tabs),
            // Its destination is judged, since there must be a way out of a refused page.
            Self::Navigate { to, .. } => of(Change, Access).scope(Scope::Handler).operation(operations::navigation(to)),
            // The text of a refused page's dialog are withheld, and dismissing it agrees to nothing.
            Self::Dialog => of(Internal, Access).scope(Scope::Handler),
            Self::AnswerDialog { accept, text, .. } => of(Change, Access)
                .scope(if *accept { Scope::Dialog } else { Scope::Handler })
                .typed(text.as_deref())
                .operation(Operation::AnswerDialog { accept: *accept, text: text.clone() }),
            Self::Listen { topic: Topic::Route, on: true } => of(Internal, Evaluate),
            // Each event is filtered as it comes.
            Self::Listen { topic, .. } => of(Internal, topic_permission(*topic)).scope(Scope::Handler),
            Self::Logs(_) | Self::Recall(_) | Self::NetworkLog(_) | Self::Requests | Self::RequestsOfPage => {
                of(Internal, Access).redaction(Redaction::All)
            }
            Self::OpenRequest { id, .. } => {
                of(Internal, Evaluate).scope(Scope::Exchange(*id, Evaluate)).redaction(Redaction::All)
            }
            // A recording must be able to end on any page. The handler judges all that is in it.
            Self::EndProfile { .. } => of(Internal, Evaluate).scope(Scope::Handler).redaction(Redaction::All),
            Self::SendRaw(_) => of(Change, Cdp).credentials(Credentials::InHeaders),
            Self::ReadRawEvents { .. } => of(Internal, Cdp).redaction(Redaction::All),
            Self::Exchange { id, stage } => {
                of_exchange(*id, stage.permission()).serves_page().credentials(Credentials::InHeaders)
            }
            Self::OrderSockets { .. } => of(Internal, Evaluate).serves_page(),
            Self::ResponseBody(id) => of_exchange(*id, Evaluate),
            // No site check here: a request is paused for the script only where routing is allowed.
            Self::Route { .. } => {
                of(Internal, Evaluate).scope(Scope::Handler).serves_page().credentials(Credentials::InHeaders)
            }
        }
    }
}

pub async fn answer(driver: &Driver<'_>, request: TabRequest) -> Result<String> {
    let Driver { browser, tab, .. } = *driver;
    let work = async {
        match request {
            TabRequest::Describe => write(&tab.describe()),
            TabRequest::Url => write(&tab.url()),
            TabRequest::Close { run_before_unload } => {
                browser.check_may_close(tab).await?;
                browser.tabs.settle_before_leaving(browser, |other| other.id == tab.id).await;
                // The last action may have ended by closing the page.
                if browser.tabs.has_gone(tab.id) {
                    return write(&());
                }
                if run_before_unload {
                    return write(&tab.session.post(page::CloseParams::default()));
                }
                tab.request_close().await?;
                write(&browser.tabs.end_where(Ending::Closed, |other| other.id == tab.id))
            }
            TabRequest::Release => write(&browser.tabs.release(tab)),
            TabRequest::HandOff(step) => write(&step.wait(browser, tab).await?),
            TabRequest::EndHandOff => write(&tab.state.update(|state| state.person.is_handed_off = false)),
            TabRequest::Mark(keep) => write(&browser.tabs.mark(browser, tab, keep)),
            TabRequest::Navigate { to, until } => {
                write(&driver.yielding(Box::pin(driver.navigate_within_policy(&to, until))).await?)
            }
            TabRequest::Dialog => write(&tab.open_dialog().await),
            TabRequest::AnswerDialog { id, accept, text } => {
                driver.follow(Cause::Input);
                write(&tab.answer_dialog(Some(id), accept, text).await?)
            }
            TabRequest::Listen { topic, on } => {
                browser.services.outbox.listen(Audience::Tab(tab.id), topic, on);
                write(&tab.follow_listeners(topic).await?)
            }
            TabRequest::Logs(query) => write(&driver.logs(&query).await),
            TabRequest::Recall(recall) => write(&driver.recall(&recall).await),
            TabRequest::Requests => write(&tab.state.lock().network.latest()),
            TabRequest::RequestsOfPage => {
                let network = &tab.state.lock().network;
                write(&network.of_page().map(|exchange| network.chain(exchange.id)).collect::<Vec<_>>())
            }
            TabRequest::OpenRequest { id, max_length } => write(&driver.open_request(id, max_length).await?),
            TabRequest::EndProfile { path, summarizes } => {
                write(&driver.end_profile(path.as_deref(), summarizes).await?)
            }
            TabRequest::NetworkLog(query) => write(&tab.state.lock().network.log(&query)),
            TabRequest::SendRaw(command) => write(&driver.send_raw(command).await?),
            TabRequest::ReadRawEvents { query, target } => {
                write(&driver.read_raw_events(&query, target.as_ref()).await?)
            }
            TabRequest::Exchange { id, stage } => write(&tab.exchange(id, stage).await?),
            TabRequest::ResponseBody(id) => match driver.pdf_body(id).await? {
                Some(file) => write(&file),
                None => write(&tab.response_body(id).await?),
            },
            TabRequest::Route { id, action } => write(&tab.route(id, action).await?),
            TabRequest::OrderSockets { place, orders } => write(&driver.order_sockets(&place, &orders)?),
            TabRequest::Dispose(handle) => write(&driver.dispose(&handle)),
        }
    };
    tokio::select! {
        biased;
        answer = work => answer,
        ending = tab.state.wait_for(|state| state.ending) => Err(ending.error(tab.id)),
    }
}
