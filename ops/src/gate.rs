//! The one gate that every request passes: its permission is checked, and its time is kept.

use std::sync::Arc;

use crate::dispatch::{on_browser, on_page, on_tab};
use crate::error::{Error, Outcome, Result};
use crate::page::Driver;
use crate::progress::Progress;
use crate::request::{Envelope, Request};
use crate::{Shared, codes, json};

pub async fn answer(shared: &Arc<Shared>, text: &str, progress: &Progress) -> Result<String> {
    let envelope: Envelope = json::parse(text).map_err(wrong_call)?;
    progress.set_limit(envelope.limit());
    progress.set_one_attempt(envelope.once);
    progress.set_outcome(envelope.request.is_action().then_some(Outcome::NotSent));
    let answer = pass_gate(shared, envelope.request, &envelope.call, progress).await;
    answer.map_err(|error| Error { outcome: progress.outcome(), ..error })
}

async fn pass_gate(shared: &Arc<Shared>, request: Request, call: &str, progress: &Progress) -> Result<String> {
    let permission = request.permission();
    shared.policy.check(permission, None)?;
    let (tab, frame) = match &request {
        Request::Tab { tab, frame, .. } | Request::Page { tab, frame, .. } => {
            (Some(shared.tabs.take_up_again(shared, shared.tabs.get(tab)?).await?), frame.clone())
        }
        _ => (None, None),
    };
    let driver = tab.as_ref().map(|tab| Driver::new(shared, tab, frame.as_deref(), progress, permission));
    let work = async {
        match (request, &driver) {
            (Request::Tab { request, .. }, Some(driver)) => Box::pin(on_tab(driver, request)).await,
            (Request::Page { request, .. }, Some(driver)) => driver.supervise(Box::pin(on_page(driver, request))).await,
            (request, _) => Box::pin(on_browser(shared, request)).await,
        }
    };
    let limit = tokio::select! {
        biased;
        answer = work => return answer,
        limit = progress.expired() => limit,
    };
    let cause = match &driver {
        Some(driver) => driver.diagnose().await.unwrap_or_else(|| codes::TIMEOUT.error("the page has not answered")),
        None => codes::BROWSER_SILENT.error("the browser has not answered"),
    };
    let message = format!("{call}: Timeout {}ms exceeded: {}", limit.as_millis(), cause.message);
    Err(Error { message, timed_out: true, ..cause })
}

/// The position that serde adds is one in our own JSON, which would only mislead.
fn wrong_call(cause: serde_json::Error) -> Error {
    let cause = cause.to_string();
    codes::BAD_ARGUMENT
        .error(format!("wrong argument: {}", cause.rsplit_once(" at line ").map_or(&*cause, |(words, _)| words)))
}
