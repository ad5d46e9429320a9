//! What the live view serves of past runs.

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use tabshell_ops::Result;
use tokio::task::spawn_blocking;

use super::{Replay, Site, journals};
use crate::Session;

type Shared = State<Arc<Site>>;
/// The token, which the guard has checked, and a journal's name.
type Named = Path<(String, String)>;
type Answer<T> = std::result::Result<T, (StatusCode, String)>;

pub fn router() -> Router<Arc<Site>> {
    Router::new()
        .route("/{token}/runs", get(runs))
        .route(
            "/{token}/journal/{name}",
            get(async |site, name| read(site, name, journals::read_script).await.map(Json)),
        )
        .route("/{token}/journal/{name}/replay", get(async |site, name| read(site, name, Replay::read).await.map(Json)))
        .route("/{token}/journal/{name}/run.html", get(page))
        .route("/{token}/journal/{name}/run.webm", get(video))
}

async fn runs(State(site): Shared) -> Response {
    Json(spawn_blocking(move || site.journals.runs()).await.unwrap_or_default()).into_response()
}

async fn page(site: Shared, name: Named) -> Answer<Response> {
    Ok(download("text/html", read(site, name, Replay::read).await?.to_html().into()))
}

async fn video(site: Shared, name: Named) -> Answer<Response> {
    let settings = Session::builder().folders(site.folders.clone());
    let video = read(site, name, Replay::read).await?.to_video(settings).await;
    Ok(download("video/webm", video.map_err(unusable)?))
}

/// A journal may hold tens of megabytes, which must not hold up a live session's pictures.
async fn read<T: Send + 'static>(
    State(site): Shared,
    Path((_, name)): Named,
    reader: fn(&std::path::Path) -> Result<T>,
) -> Answer<T> {
    let missing = || (StatusCode::NOT_FOUND, "There is no such journal.".to_owned());
    let file: PathBuf = site.journals.find(&name).ok_or_else(missing)?;
    spawn_blocking(move || reader(&file)).await.map_err(|_| missing())?.map_err(unusable)
}

fn download(kind: &'static str, bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, "attachment")], bytes).into_response()
}

fn unusable(error: tabshell_ops::Error) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, error.message)
}
