//! Gathers what will go into the next result. Every reply is bounded here.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};
use tabshell_ops::{Files, Journal, Notice, NoticeKind, Outcome, Stream};

use super::cell::{CellResult, Output};
use crate::failure::{Failure, MESSAGE_LIMIT};
use crate::image::LARGEST_IMAGE;
use crate::kernel::backlog::LARGEST_BACKLOG;
use crate::kernel::protocol::CellId;
use crate::text::{abbreviate, elide, printable, truncate};

/// Output past this many bytes is dropped, so that a loop that prints cannot fill the memory or the disk.
const KEPT_BYTES: usize = 64 << 20;
const KEPT_IMAGES: usize = 20;
const KEPT_NOTICES: usize = 30;
const NOTICE_LIMIT: usize = 1000;

pub type Sink = Box<dyn FnMut(Output) + Send>;

pub struct Transcript {
    journal: Arc<Journal>,
    /// How many of the notices are from an unread result, and so have gone to subscribers already.
    carried_notices: usize,
    result: CellResult,
    sink: Option<Sink>,
    dropped_bytes: usize,
    dropped_images: usize,
    dropped_notices: usize,
    has_dropped_events: bool,
}

impl Transcript {
    pub fn new(journal: Arc<Journal>) -> Self {
        let (carried_notices, dropped_bytes, dropped_images, dropped_notices, has_dropped_events) = Default::default();
        let result = CellResult::default();
        Self {
            journal,
            carried_notices,
            result,
            sink: None,
            dropped_bytes,
            dropped_images,
            dropped_notices,
            has_dropped_events,
        }
    }

    /// Sends output to `sink` until the cell ends, starting with what listeners wrote since the last one.
    pub fn stream_to(&mut self, mut sink: Sink) {
        if !self.result.output.is_empty() {
            sink(Output::Text(mem::take(&mut self.result.output)));
        }
        self.result.images.drain(..).for_each(|image| sink(Output::Image(image)));
        self.sink = Some(sink);
    }

    pub fn write(&mut self, output: Output) {
        match &output {
            Output::Text(text) => self.journal.output(Stream::Text, text),
            Output::Diagnostic(text) => self.journal.output(Stream::Diagnostic, text),
            Output::Value(text) => self.journal.output(Stream::Value, text),
            Output::Image(image) => self.journal.image(&image.format, &image.bytes),
        }
        if let Some(sink) = &mut self.sink {
            return sink(output);
        }
        let result = &mut self.result;
        result.shows_value = matches!(output, Output::Value(_));
        match output {
            Output::Text(text) | Output::Diagnostic(text) | Output::Value(text) => {
                let room = if self.dropped_bytes > 0 { 0 } else { KEPT_BYTES - result.output.len() };
                let (kept, dropped) = text.split_at(text.floor_char_boundary(room));
                result.output.push_str(kept);
                self.dropped_bytes += dropped.len();
            }
            Output::Image(image) => {
                let size: usize = result.images.iter().chain([&image]).map(|image| image.bytes.len()).sum();
                if result.images.len() < KEPT_IMAGES && size <= LARGEST_IMAGE {
                    result.images.push(image);
                } else {
                    self.dropped_images += 1;
                }
            }
        }
    }

    pub fn keep_value(&mut self, json: String) {
        self.result.json = json;
    }

    pub fn keep_exit_code(&mut self, code: u8) {
        self.result.exit_code = Some(code);
    }

    pub fn notice(&mut self, kind: NoticeKind, text: &str) {
        if self.result.notices.len() >= KEPT_NOTICES {
            self.dropped_notices += 1;
            return;
        }
        let mut text = printable(text).replace('\n', " ");
        abbreviate(&mut text, NOTICE_LIMIT);
        self.result.notices.push(Notice { kind, text });
    }

    pub fn warn(&mut self, Failure { error, location, .. }: &Failure) {
        let at = location.as_ref().map(|at| format!(" at {}:{}:{}", at.source, at.line, at.column));
        let text = format!("Unhandled rejection or uncaught error{}: {error}", at.unwrap_or_default());
        self.notice(NoticeKind::Warning, &text);
    }

    pub fn note_dropped_events(&mut self) {
        if !mem::replace(&mut self.has_dropped_events, true) {
            let limit = LARGEST_BACKLOG >> 20;
            let text =
                format!("Listeners fell behind the page by the limit of {limit} MiB, so some events were dropped.");
            self.result.notices.push(cut(text));
        }
    }

    /// Moves the notices of a result that nobody read, and any unknown outcome, into the next result.
    pub fn carry_over(&mut self, unread: &CellResult) {
        // A message comes again by itself, with its picture.
        let notices = unread.notices.iter().filter(|notice| notice.kind != NoticeKind::Message);
        notices.for_each(|notice| self.notice(notice.kind, &notice.text));
        self.carried_notices = self.result.notices.len();
        if let Some(failure) = unread.failure.as_ref().filter(|failure| failure.error.outcome == Some(Outcome::Unknown))
        {
            let text = format!("An action of the last cell may have reached the page: {}", failure.error.message);
            self.notice(NoticeKind::Warning, &text);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.result.output.is_empty() && self.result.images.is_empty() && self.result.notices.is_empty()
    }

    pub fn merge_meta(&mut self, meta: Map<String, Value>) {
        self.result.response_meta.extend(meta);
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        let mut notices = mem::take(&mut self.result.notices);
        let dropped = mem::take(&mut self.dropped_notices);
        notices.extend((dropped > 0).then(|| cut(format!("{dropped} more notices were left out."))));
        notices.iter().skip(mem::take(&mut self.carried_notices)).for_each(|notice| self.journal.notice(notice));
        notices
    }

    /// Makes a cell's result, and starts afresh.
    pub fn finish(
        &mut self,
        cell: CellId,
        failure: Option<Failure>,
        limit: Option<usize>,
        files: &Files,
    ) -> CellResult {
        let notices = self.take_notices();
        let journaled = notices.len();
        let Self { result, dropped_bytes, dropped_images, .. } = mem::replace(self, Self::new(self.journal.clone()));
        let mut result = CellResult { failure, notices, ..result };
        if let Some(failure) = &mut result.failure {
            elide(&mut failure.error.message, MESSAGE_LIMIT);
        }
        if let Some(limit) = limit.filter(|limit| result.output.chars().nth(*limit).is_some()) {
            let path = files.temporary_folder().join(format!("output-{cell}.txt"));
            result.notices.push(spill(&mut result.output, limit, &path, files));
        }
        if dropped_bytes > 0 {
            let text = format!("Output past {} MiB was dropped ({dropped_bytes} bytes).", KEPT_BYTES >> 20);
            result.notices.push(cut(text));
        }
        if dropped_images > 0 {
            let limit = format!("{KEPT_IMAGES} images of {} MiB in all", LARGEST_IMAGE >> 20);
            result.notices.push(cut(format!("{dropped_images} images were dropped: a result holds {limit}.")));
        }
        result.notices[journaled..].iter().for_each(|notice| self.journal.notice(notice));
        result
    }
}

fn spill(output: &mut String, limit: usize, path: &Path, files: &Files) -> Notice {
    let whole = match files.write(path, output.as_bytes()) {
        Ok(path) => format!("All of it is in {}", path.display()),
        Err(error) => format!("The rest could not be saved: {}", error.message),
    };
    let length = output.chars().count();
    truncate(output, limit);
    cut(format!("The output was cut to {limit} of its {length} characters. {whole}"))
}

fn cut(text: String) -> Notice {
    Notice { kind: NoticeKind::Cut, text }
}
