//! Drives a page that is ours and no tab, such as the clipboard's. None of its events are followed.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::cdp::remote::Evaluation;
use crate::cdp::{CdpSession, page, runtime, target};
use crate::error::Result;
use crate::json;
use crate::tab::document::is_navigated_away;

pub async fn open(browser: &CdpSession, create: target::CreateTargetParams) -> Result<CdpSession> {
    #[derive(Deserialize)]
    struct Made {
        #[serde(alias = "targetId", alias = "sessionId")]
        id: String,
    }
    let target: Made = browser.send(create).read().await?;
    let attach = target::AttachToTargetParams::new(target.id);
    let attached: Made = browser.send(target::AttachToTargetParams { flatten: Some(true), ..attach }).read().await?;
    Ok(browser.child(&attached.id))
}

/// The browser answers a navigation before the page has left its old document, so this waits until it has.
pub async fn load(page: &CdpSession, url: &str) -> Result<()> {
    page.send(page::NavigateParams::new(url)).await?;
    loop {
        match evaluate::<String>(page, "location.href".into()).await {
            Ok(shown) if shown.starts_with(url) => return Ok(()),
            Ok(shown) if shown.starts_with("chrome-error:") => return Err(crate::cdp::document_gone()),
            Err(error) if !is_navigated_away(&error) => return Err(error),
            _ => {}
        }
    }
}

pub async fn evaluate<T: DeserializeOwned>(page: &CdpSession, script: String) -> Result<T> {
    let evaluate = runtime::EvaluateParams {
        return_by_value: Some(true),
        await_promise: Some(true),
        user_gesture: Some(true),
        ..runtime::EvaluateParams::new(script)
    };
    json::read(page.send(evaluate).read::<Evaluation>().await?.value()?.json())
}
