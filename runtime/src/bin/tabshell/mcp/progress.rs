//! Tells a host that a long cell is still running, so that it neither gives up nor leaves the user guessing.

use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::time::{Instant, sleep};

const INTERVAL: Duration = Duration::from_secs(1);

/// Reports the seconds that have passed, until it is dropped, if the request asked for progress.
pub async fn report(context: &RequestContext<RoleServer>, title: Option<String>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return pending().await };
    let (title, start) = (title.unwrap_or_else(|| "Running".to_owned()), Instant::now());
    loop {
        sleep(INTERVAL).await;
        let seconds = start.elapsed().as_secs();
        let progress = ProgressNotificationParam::new(token.clone(), seconds as f64);
        // A host that has gone also ends the request.
        let _ = context.peer.notify_progress(progress.with_message(format!("{title} ({seconds} s)"))).await;
    }
}
