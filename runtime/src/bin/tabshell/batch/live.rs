//! What a batch tells the live view.

use std::path::{Path, PathBuf};

use serde_json::json;
use tabshell::live::{BatchView, RowEnding};
use tabshell::{CancellationToken, Session, SessionBuilder};

use super::ending::{Ending, Fate};
use super::{Program, Rows};

/// Empty where a sandbox allows no sockets.
pub struct Live(Option<BatchView>);

impl Live {
    pub fn new(builder: &mut SessionBuilder, program: &Program, rows: &Path, total: usize, waiting: usize) -> Self {
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let program = program.skill.map_or_else(|| name_of(program.entry), |skill| skill.name.clone());
        Self(builder.show_batch(format!("{program} for each row of {}", name_of(rows)), total, waiting))
    }

    pub fn stop(&self) -> CancellationToken {
        self.0.as_ref().map(BatchView::stop).unwrap_or_default()
    }

    pub async fn let_pass(&self) {
        if let Some(view) = &self.0 {
            view.let_pass().await;
        }
    }

    pub async fn end_row(
        &self,
        index: usize,
        rows: &Rows,
        ending: &Ending,
        evidence: Option<PathBuf>,
        session: &Session,
    ) {
        let Some(view) = &self.0 else { return };
        let Some(failure) = &ending.error else { return view.end_row(None) };
        let texts = session.redact(json!([rows.input(index).ok(), failure.error.to_string()])).await;
        let (input, error) = texts.and_then(|texts| serde_json::from_value(texts).ok()).unwrap_or_default();
        let is_unknown = ending.status == Fate::Unknown;
        view.end_row(Some(RowEnding { number: index + 1, input, is_unknown, error, evidence }));
    }

    pub async fn close(&self) {
        if let Some(view) = &self.0 {
            view.close().await;
        }
    }
}
