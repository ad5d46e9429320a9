//! The one gate that every request passes: its permission is checked, a person is asked if need be, its timeout is
//! enforced, and secrets are redacted from its answer.

use std::sync::Arc;
use std::time::Duration;

use tracing::Instrument;

use super::description::{Description, Effect, Handling, Redaction, Scope};
use super::noting::Noting;
use super::request::{self, Envelope, Request};
use super::underway::Underway;
use super::{Host, page, preview, tab};
use crate::browser::Browser;
use crate::error::{Error, Outcome, Result};
use crate::outbox::TabId;
use crate::page::Driver;
use crate::policy::{Pass, Pattern, Permission};
use crate::progress::Progress;
use crate::secrets::Source;
use crate::session::Session;
use crate::session::signals::Signal;
use crate::tab::Tab;
use crate::{codes, json, log};

/// A page can make the browser detach us again and again.
const MOST_INTERRUPTIONS: u8 = 3;

const PDF_IS_OFF_LIMITS: &str = "That is Chrome's PDF viewer. A tab that shows only the PDF can be read with snapshot() \
    and tab.content. For anything else, use a new tab.";

pub async fn answer(session: &Session, host: &Host<'_>, text: &str, progress: &Progress) -> Result<String> {
    let services = session.services();
    let signal = session.signals.open();
    let answer = tokio::select! {
        biased;
        () = signal.aborted() => Err(codes::ABORTED.error("the call was aborted")),
        answer = answer_once_approved(session, host, text, progress, &signal) => answer,
    };
    answer.map_err(|error| {
        services.journal.refusal(&error);
        services.secrets.redact_error(Error { outcome: progress.outcome().or(error.outcome), question: None, ..error })
    })
}

/// A request that meets something which a person may approve starts over once they have, since the page will have
/// moved on meanwhile. So does one during which the browser detached us for a moment.
/// One that has already acted is never repeated.
async fn answer_once_approved(
    session: &Session,
    host: &Host<'_>,
    text: &str,
    progress: &Progress,
    signal: &Signal<'_>,
) -> Result<String> {
    let services = session.services();
    let mut passes = Vec::new();
    let mut interruptions = 0;
    loop {
        let envelope: Envelope = json::parse(text).map_err(wrong_call)?;
        if let Some(id) = &envelope.signal {
            signal.set_id(id);
        }
        let description = envelope.request.describe();
        let Description { effect, redaction, scope, serves_page, reads_pdf, .. } = description;
        let handling = description.handling();
        let uses_browser = !matches!(scope, Scope::NoBrowser);
        if !serves_page {
            services.controls.let_pass().await;
        }
        let tab = envelope.request.address().map(|(tab, _)| tab);
        let browser = &tab.map_or_else(|| session.browser_at(envelope.browser), |tab| Ok(session.browser_of(tab)))?;
        let tab = tab.and_then(|tab| tab.parse().ok().map(TabId));
        let note_tab = || tab.filter(|_| !serves_page).map(|tab| session.last_tab.lock().replace(tab));
        note_tab();
        progress.set_limit(envelope.limit(description.limit), Duration::from_millis(envelope.spent));
        progress.set_one_attempt(envelope.once);
        progress.set_no_wait_after(envelope.no_wait_after);
        progress.reset_outcome(effect == Effect::Action);
        // The tab may navigate between a read and its reply.
        let shown_before = origins_of(browser, tab);
        let noting = Noting::begin(session, browser, &envelope, effect, progress);
        let mut underway = Underway::begin(session, browser, &envelope, description, text, progress);
        let span = log::request(&envelope.call);
        let admitted = admit(browser, &envelope.request, scope, handling, progress).instrument(span.clone()).await;
        let attempting =
            async { attempt(session, browser, host, envelope, admitted?, progress, underway.as_mut()).await };
        let answer = match attempting.instrument(span.clone()).await {
            Err(error) if uses_browser => Err(browser.tell_which_broke(error).await),
            answer => answer,
        };
        if answer.is_err() {
            note_tab();
        }
        if let (Some(noting), Ok(reply)) = (noting, &answer) {
            noting.end(session, reply, progress);
        }
        if let Some(underway) = &mut underway {
            underway.end(&answer);
        }
        let asking = underway.filter(|_| answer.as_ref().is_err_and(|error| error.question.is_some()));
        if !serves_page {
            // All that the person has typed is known by then, and is redacted below.
            services.controls.let_pass().await;
        }
        let may_start_over =
            effect.may_be_repeated() || progress.has_arrived() || progress.outcome() == Some(Outcome::NotSent);
        let is_interruption =
            |error: &Error| error.is(codes::TAB_INTERRUPTED) || (reads_pdf && error.is(codes::TAB_OFF_LIMITS));
        match answer.inspect_err(|error| log::failure(&span, error)) {
            Ok(reply) => {
                let shown = || Source::Origins([shown_before, origins_of(browser, tab)].concat());
                return match redaction {
                    Redaction::None => Ok(reply),
                    Redaction::BySite => services.secrets.redact_json(reply, shown),
                    Redaction::All => services.secrets.redact_json(reply, || Source::Anywhere),
                };
            }
            Err(error) if is_interruption(&error) && may_start_over && interruptions < MOST_INTERRUPTIONS => {
                interruptions += 1;
            }
            Err(error) if progress.outcome() == Some(Outcome::Unknown) => return Err(handling.reword(error)),
            Err(error) => {
                passes.push(seek_approval(browser, error).await.map_err(|error| handling.reword(error))?);
                if let Some(mut attempt) = asking {
                    attempt.is_repeated = true;
                }
            }
        }
    }
}

/// Asks a person the question that a refusal carries, and journals an approval.
pub async fn seek_approval(browser: &Browser, refused: Error) -> Result<Pass> {
    let wanted = refused.question.as_ref().map(|question| question.approval.to_string());
    let pass = browser.policy.seek_approval(refused).await?;
    browser.services.journal.decision("approved", &format!("the user let the script {}", wanted.unwrap_or_default()));
    Ok(pass)
}

fn origins_of(browser: &Browser, tab: Option<TabId>) -> Vec<Pattern> {
    let tab = tab.filter(|_| browser.services.secrets.are_in_use());
    tab.map(|tab| browser.services.outbox.provenance.origins_of(tab)).unwrap_or_default()
}

/// A request that has passed the checks, with the tab and the frame that it is for.
struct Admitted {
    handling: Handling,
    tab: Option<Arc<Tab>>,
    frame: Option<String>,
}

async fn admit(
    browser: &Arc<Browser>,
    request: &Request,
    scope: Scope<'_>,
    handling: Handling,
    progress: &Progress,
) -> Result<Admitted> {
    let Handling { permission, reads_pdf, .. } = handling;
    check_browser(browser, permission, scope)?;
    if matches!(permission, Permission::Evaluate | Permission::Cdp) {
        browser.policy.run_code()?;
    }
    if !matches!(scope, Scope::NoBrowser) {
        bring_up_to_date(browser).await?;
    }
    let Some((tab, frame)) = request.address() else { return Ok(Admitted { handling, tab: None, frame: None }) };
    let tab = reach(browser, tab, reads_pdf).await?;
    check_tab(&Driver::new(browser, &tab, frame, progress, permission), scope)?;
    Ok(Admitted { handling, tab: Some(tab), frame: frame.map(str::to_owned) })
}

async fn attempt(
    session: &Session,
    browser: &Arc<Browser>,
    host: &Host<'_>,
    Envelope { request, call, context, .. }: Envelope,
    Admitted { handling, tab, frame }: Admitted,
    progress: &Progress,
    underway: Option<&mut Underway<'_>>,
) -> Result<String> {
    let Handling { effect, permission, reads_pdf, changes_page, may_close_tabs } = handling;
    let driver = tab.as_ref().map(|tab| Driver::new(browser, tab, frame.as_deref(), progress, permission));
    let is_tracing = browser.services.journal.is_tracing();
    let is_previewed =
        changes_page && tab.as_ref().is_some_and(|tab| is_tracing || session.videos.shows_actions(tab.id));
    let work = async {
        if let (Some(driver), Some(underway), true) = (&driver, underway, is_previewed) {
            Box::pin(preview::preview(session, driver, &request, &call, underway)).await;
        } else if is_tracing && may_close_tabs {
            progress.without_counting(session.trace.flush()).await;
        }
        match (request, &driver) {
            (Request::Tab { request, .. }, Some(driver)) => Box::pin(tab::answer(driver, request)).await,
            (Request::Page { request, .. }, Some(driver)) if reads_pdf && driver.is_closed_by_pdf() => {
                Box::pin(page::answer(driver, request)).await
            }
            (Request::Page { request, .. }, Some(driver)) => {
                let work = driver.supervise(Box::pin(page::answer(driver, request)));
                if effect == Effect::Action { driver.yielding(work).await } else { work.await }
            }
            (request, _) => {
                Box::pin(request::answer(session, browser, &*browser.context(context)?, host, request, progress)).await
            }
        }
    };
    let answer = tokio::select! {
        biased;
        answer = work => Ok(answer),
        limit = progress.expired() => Err(limit),
    };
    let answer = match answer {
        Ok(answer) => answer,
        Err(limit) => Err(timeout_error(driver.as_ref(), &call, limit, progress).await),
    };
    if let Some(tab) = tab.as_ref().filter(|_| is_tracing && is_previewed) {
        session.trace.after(browser, tab);
    }
    // A script that has been told of a hung page need not wait for it again to close it.
    if let (Some(tab), Err(error)) = (&tab, &answer)
        && error.is(codes::TAB_HUNG)
    {
        tab.abandon_effects();
    }
    answer
}

/// Chrome keeps an extension out of a tab that shows a PDF, which can be read all the same.
async fn reach(browser: &Arc<Browser>, tab: &str, reads_pdf: bool) -> Result<Arc<Tab>> {
    let held = browser.tabs.get(tab)?;
    match browser.tabs.reattach(browser, held.clone()).await {
        Err(error) if error.is(codes::TAB_OFF_LIMITS) && reads_pdf && held.shows_pdf() => Ok(held),
        Err(error) if error.is(codes::TAB_OFF_LIMITS) && held.has_pdf() => Err(error.with_hint(PDF_IS_OFF_LIMITS)),
        reached => reached,
    }
}

async fn timeout_error(driver: Option<&Driver<'_>>, call: &str, limit: Duration, progress: &Progress) -> Error {
    let cause = match driver {
        Some(driver) => driver.diagnose().await.unwrap_or_else(|| codes::TIMEOUT.error("the page has not answered")),
        None => progress.obstacle().unwrap_or_else(crate::cdp::browser_silent),
    };
    if let Some(driver) = driver.filter(|_| cause.is(codes::MISSING)) {
        driver.tab.tell_if_loading();
    }
    let message = format!("{call}: Timeout {}ms exceeded: {}", limit.as_millis(), cause.message);
    Error { message, timed_out: true, ..cause }
}

/// Gives the tabs what they have missed since the last request: a new connection, or a change of the policy.
async fn bring_up_to_date(browser: &Arc<Browser>) -> Result<()> {
    browser.reconnect().await;
    browser.follow_file_guard().await?;
    if !browser.policy.is_open() {
        browser.tabs.held().iter().for_each(|tab| tab.follow_policy());
    }
    Ok(())
}

fn check_browser(Browser { policy, .. }: &Browser, permission: Permission, scope: Scope) -> Result<()> {
    if !matches!(scope, Scope::Exempt | Scope::NoBrowser) {
        policy.check_switched_on()?;
    }
    match scope {
        Scope::Browser | Scope::CookiesAt([]) | Scope::NewCookies([]) => policy.check(permission, None),
        Scope::CookiesAt(urls) => urls.iter().try_for_each(|url| policy.check_cookies_at(url)),
        Scope::NewCookies(cookies) => cookies.iter().try_for_each(|cookie| cookie.check(policy)),
        Scope::Frame | Scope::Exchange(..) | Scope::Dialog => Ok(()),
        Scope::Handler | Scope::Exempt | Scope::NoBrowser => Ok(()),
    }
}

fn check_tab(driver: &Driver<'_>, scope: Scope) -> Result<()> {
    let Driver { browser, tab, frame, .. } = *driver;
    match scope {
        Scope::Frame => driver.check_frame_by_id(frame),
        Scope::Exchange(id, permission) => tab.check_exchange(id, permission),
        Scope::Dialog => browser.policy.check(Permission::Access, tab.state.lock().event_filter.dialog_site.as_ref()),
        Scope::Browser | Scope::CookiesAt(_) | Scope::NewCookies(_) => Ok(()),
        Scope::Handler | Scope::Exempt | Scope::NoBrowser => Ok(()),
    }
}

fn wrong_call(cause: serde_json::Error) -> Error {
    codes::BAD_ARGUMENT.error(format!("wrong argument: {}", json::explain_without_position(&cause)))
}
