//! The picture and the snapshot that a failed row has left. They outlast its batch.

use std::fs;
use std::path::PathBuf;

use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::skill::is_evidence;

#[derive(Deserialize)]
pub struct Place {
    folder: PathBuf,
}

pub async fn serve(Path((_, part)): Path<(String, String)>, Query(Place { folder }): Query<Place>) -> Response {
    let files: &[_] = match &*part {
        "picture" => &[("screenshot.jpeg", "image/jpeg"), ("screenshot.png", "image/png")],
        "snapshot" => &[("snapshot.txt", "text/plain; charset=utf-8")],
        _ => &[],
    };
    let read = |(name, kind): &(&str, &'static str)| {
        Some(([(header::CONTENT_TYPE, *kind)], fs::read(folder.join(name)).ok()?))
    };
    files.iter().filter(|_| is_evidence(&folder)).find_map(read).ok_or(StatusCode::NOT_FOUND).into_response()
}
