//! What the live view serves to a page that its guard has let in.

use std::sync::Arc;

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use tabshell_ops::live::Opening;

use super::{Site, evidence, guard, past, sessions};

/// In bytes. Only pasted text is ever long.
const LONGEST_COMMAND: usize = 8 << 20;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/js/watch/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embedded! {
    "index.html", "icon.svg", "frame.css", "stage.css", "timeline.css", "batch.css", "bar.js", "batch.js",
    "chooser.js", "directory.js", "dom.js", "input.js", "main.js", "members.js", "picker.js", "pointing.js",
    "questions.js", "server.js", "session.js", "stage.js", "steps.js", "timeline.js", "underway.js", "visit.js",
    "zoom.js", "card.js",
    "replay/activity.js", "replay/cells.js", "replay/exported.js", "replay/player.js", "replay/replay.css",
    "replay/replay.js", "replay/runs.js", "replay/screen.js", "replay/words.js"
};

type Shared = State<Arc<Site>>;
/// The token, which the guard has checked, and a name.
type Named = Path<(String, String)>;

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/{token}/", get(async || file("index.html")))
        .route("/{token}/{name}", get(async |Path((_, name)): Named| file(&name)))
        .route("/{token}/sessions", get(sessions))
        .route("/{token}/session/{id}/{member}/{view}", get(session))
        .route("/{token}/evidence/{part}", get(evidence::serve))
        .route("/{token}/replay/{name}", get(async |Path((_, name)): Named| file(&format!("replay/{name}"))))
        .merge(past::router())
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(site.clone(), guard::admit))
        .with_state(site)
}

fn file(name: &str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    embedded_file(name).map(|text| ([(header::CONTENT_TYPE, kind)], text)).ok_or(StatusCode::NOT_FOUND).into_response()
}

pub fn embedded_file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

async fn sessions(State(site): Shared, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |page| {
        site.guard.closing.run_until_cancelled(sessions::follow_all(&site, page)).await;
    })
}

async fn session(
    State(site): Shared,
    Path((_, id, member, view)): Path<(String, String, u32, String)>,
    upgrade: WebSocketUpgrade,
) -> Response {
    upgrade.max_message_size(LONGEST_COMMAND).on_upgrade(async move |page| {
        let visit = sessions::visit(&site, &id, Opening::Visit { member, view }, page);
        site.guard.closing.run_until_cancelled(visit).await;
    })
}
