//! The one gate that every request passes: its permission is checked, a person is asked if need be, its time is kept,
//! and secrets are struck from its answer.

use std::sync::Arc;
use std::time::Duration;

use tracing::Instrument;

use super::dispatch::{on_browser, on_page, on_tab};
use super::underway::Underway;
use crate::api::request::{Envelope, Request, Search, TabRequest};
use crate::browser::Browser;
use crate::error::{Error, Outcome, Result};
use crate::outbox::Topic;
use crate::page::Driver;
use crate::policy::{Clock, Pass, Pattern, Permission, Policy};
use crate::progress::Progress;
use crate::secrets::Source;
use crate::session::Session;
use crate::{codes, json, log};

/// A page can make the browser detach us again and again.
const MOST_INTERRUPTIONS: u8 = 3;

pub async fn answer(session: &Session, text: &str, progress: &Progress) -> Result<String> {
    let browser = &session.first;
    let answer = answer_once_approved(session, text, progress)
        .await
        .inspect_err(|error| browser.services.journal.refusal(error));
    answer.map_err(|error| {
        browser.services.secrets.strike_error(Error { outcome: progress.outcome(), question: None, ..error })
    })
}

/// A request that meets something which a person may approve starts over once they have, since the page will have
/// moved on meanwhile. So does one during which the browser detached us for a moment.
/// One that has already acted is never repeated.
async fn answer_once_approved(session: &Session, text: &str, progress: &Progress) -> Result<String> {
    let mut passes = Vec::new();
    let mut interruptions = 0;
    loop {
        let envelope: Envelope = json::parse(text).map_err(wrong_call)?;
        let waits_for_person = !envelope.request.serves_the_page();
        if waits_for_person {
            session.services().controls.let_pass().await;
        }
        let browser = &match &envelope.request {
            Request::Tab { tab, .. } | Request::Page { tab, .. } => session.browser_of(tab),
            _ => session.browser_at(envelope.browser)?,
        };
        progress.set_limit(envelope.limit());
        progress.set_one_attempt(envelope.once);
        progress.set_outcome(envelope.request.is_action().then_some(Outcome::NotSent));
        let search = envelope.request.search();
        // The tab may move on between a read and its reply.
        let shown_before = origins_for(browser, search);
        let only_looks = envelope.request.only_looks();
        let mut underway = Underway::begin(session, browser, &envelope, text, progress);
        let span = log::request(&envelope.call);
        let answer =
            pass_gate(session, browser, envelope.request, &envelope.call, progress).instrument(span.clone()).await;
        let answer = match answer {
            Err(error) => Err(browser.tell_which_broke(error).await).inspect_err(|error| log::failure(&span, error)),
            reply => reply,
        };
        underway.iter_mut().for_each(|underway| underway.end(&answer));
        let asking = underway.filter(|_| answer.as_ref().is_err_and(|error| error.question.is_some()));
        if waits_for_person {
            // All that they have typed is known by then, and is struck below.
            browser.services.controls.let_pass().await;
        }
        let may_start_over = only_looks || progress.has_arrived() || progress.outcome() == Some(Outcome::NotSent);
        match answer {
            Ok(reply) => {
                let shown = || Source::Origins([shown_before, origins_for(browser, search)].concat());
                return match search {
                    Search::None => Ok(reply),
                    Search::OfTab(_) => browser.services.secrets.strike_json(reply, shown),
                    Search::All => browser.services.secrets.strike_json(reply, || Source::Anywhere),
                };
            }
            Err(error) if error.is(codes::TAB_INTERRUPTED) && may_start_over && interruptions < MOST_INTERRUPTIONS => {
                interruptions += 1;
            }
            Err(error) if progress.outcome() == Some(Outcome::Unknown) => return Err(error),
            Err(error) => {
                passes.push(seek_approval(browser, error).await?);
                asking.into_iter().for_each(|mut attempt| attempt.is_repeated = true);
            }
        }
    }
}

/// Like [`Policy::seek_approval`], and journals a yes.
pub async fn seek_approval(browser: &Browser, refused: Error) -> Result<Pass> {
    let wanted = refused.question.as_ref().map(|question| question.approval.to_string());
    let pass = browser.policy.seek_approval(refused).await?;
    browser.services.journal.decision("approved", &format!("the user let the script {}", wanted.unwrap_or_default()));
    Ok(pass)
}

fn origins_for(browser: &Browser, search: Search) -> Vec<Pattern> {
    match search {
        Search::OfTab(Some(tab)) if browser.services.secrets.are_in_use() => {
            browser.services.outbox.provenance.origins_of(tab)
        }
        _ => Vec::new(),
    }
}

async fn pass_gate(
    session: &Session,
    browser: &Arc<Browser>,
    request: Request,
    call: &str,
    progress: &Progress,
) -> Result<String> {
    let permission = request.permission();
    admit(&browser.policy, &request)?;
    browser.reconnect().await;
    browser.follow_file_guard().await;
    if !browser.policy.is_open() {
        browser.tabs.held().iter().for_each(|tab| tab.follow_policy());
    }
    let (tab, frame) = match &request {
        Request::Tab { tab, frame, .. } | Request::Page { tab, frame, .. } => {
            (Some(browser.tabs.take_up_again(browser, browser.tabs.get(tab)?).await?), frame.clone())
        }
        _ => (None, None),
    };
    let driver = tab.as_ref().map(|tab| Driver::new(browser, tab, frame.as_deref(), progress, permission));
    let work = async {
        match (request, &driver) {
            (Request::Tab { request, .. }, Some(driver)) => {
                admit_to_tab(driver, &request)?;
                Box::pin(on_tab(driver, request)).await
            }
            (Request::Page { request, .. }, Some(driver)) => driver.supervise(Box::pin(on_page(driver, request))).await,
            (request, _) => Box::pin(on_browser(session, browser, request, progress)).await,
        }
    };
    let limit = tokio::select! {
        biased;
        answer = work => return answer,
        limit = expiry(progress, browser.policy.clock()) => limit,
    };
    let cause = match &driver {
        Some(driver) => driver.diagnose().await.unwrap_or_else(|| codes::TIMEOUT.error("the page has not answered")),
        None => progress.obstacle().unwrap_or_else(crate::cdp::browser_silent),
    };
    let message = format!("{call}: Timeout {}ms exceeded: {}", limit.as_millis(), cause.message);
    Err(Error { message, timed_out: true, ..cause })
}

/// A request needs its permission for the whole browser, unless it names its sites or is judged by its frames.
fn admit(policy: &Policy, request: &Request) -> Result<()> {
    let permission = request.permission();
    if !matches!(permission, Permission::Files | Permission::Desktop) && !matches!(request, Request::EndTurn) {
        policy.check_switched_on()?;
    }
    match request {
        Request::Tab { .. } | Request::Page { .. } | Request::Download { .. } => Ok(()),
        Request::Listen { on: false, .. } | Request::Fetch(_) | Request::AbortFetch(_) => Ok(()),
        Request::Cookies(urls) if !urls.is_empty() => urls.iter().try_for_each(|url| policy.check_cookies_at(url)),
        Request::GrantPermissions { origin: Some(origin), .. } => policy.check_cookies_at(origin),
        Request::AddCookies(cookies) if !cookies.is_empty() => cookies.iter().try_for_each(|it| it.check(policy)),
        _ => policy.check(permission, None),
    }
}

/// A request needs its permission on what its frame shows, unless it concerns another page.
fn admit_to_tab(driver: &Driver<'_>, request: &TabRequest) -> Result<()> {
    let (policy, tab) = (&driver.browser.policy, driver.tab);
    match request {
        // Its destination is judged, since there must be a way out of a refused page.
        TabRequest::Navigate { .. } => Ok(()),
        // Each event is screened as it comes, and a request is held for the script only where it may route.
        TabRequest::Listen { topic, on } if *topic != Topic::Route || !on => Ok(()),
        TabRequest::Route { .. } => Ok(()),
        TabRequest::Exchange { id, stage } => tab.check_exchange(*id, stage.permission()),
        TabRequest::ResponseBody(id) => tab.check_exchange(*id, Permission::Evaluate),
        // The words of a refused page's dialog are withheld, and dismissing it agrees to nothing.
        TabRequest::Dialog | TabRequest::AnswerDialog { accept: false, .. } => Ok(()),
        TabRequest::AnswerDialog { .. } => {
            policy.check(Permission::Access, tab.state.lock().screen.dialog_site.as_ref())
        }
        _ => driver.check_frame_by_id(driver.frame),
    }
}

/// Resolves with the request's limit once it has passed, not counting the time that a person took to answer.
fn expiry(progress: &Progress, clock: &Clock) -> impl Future<Output = Duration> {
    let mut counted = clock.stopped_for();
    async move {
        loop {
            let limit = progress.expired().await;
            let stopped = clock.stopped_beyond(counted).await;
            if stopped.is_zero() {
                return limit;
            }
            counted += stopped;
            progress.postpone(stopped);
        }
    }
}

fn wrong_call(cause: serde_json::Error) -> Error {
    codes::BAD_ARGUMENT.error(format!("wrong argument: {}", json::explain_without_position(&cause)))
}
