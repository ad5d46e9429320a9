//! Notes what actions bring about in a tab, for the journal or for the recorder.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::frames::LoadState;
use super::network::{Exchange, Exposure};
use super::recording::Watch;
use super::settings::{Setting, Viewport};
use super::{State, Tab};
use crate::cdp::events::RequestSent;
use crate::journal::note::{Note, Shown, Write};
use crate::policy::Permission;

const SHOWN: &str = include_str!(concat!(env!("OUT_DIR"), "/shown.js"));
const TYPED_KEPT: usize = 30;
/// In bytes. A shorter text turns up by chance, and of a longer one the start is enough.
const TYPED_LENGTHS: std::ops::Range<usize> = 3..200;
/// In base64.
const LONGEST_BODY: usize = 1 << 20;
const MOST_BODY_PARTS: usize = 8;
const MOST_OPEN_WRITES: usize = 16;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause before each look at the page after a write. No event tells that a page has shown its answer.
const PAUSES: [Duration; 3] = [Duration::from_millis(100), Duration::from_millis(350), Duration::from_millis(900)];

#[derive(Default)]
pub struct Notes {
    /// The newest first, each after the page that it was typed on. None is secret.
    typed: VecDeque<(Option<u64>, String)>,
    /// Counts input and answered writes. Each ends the looks after the write before it.
    turn: u64,
    /// The writes that have yet to be noted, or to have their first look.
    open_writes: usize,
    /// `None` until the tab's settings have been noted.
    viewport: Option<Option<Viewport>>,
}

impl Notes {
    pub(super) fn has_had_input(&self) -> bool {
        self.turn > 0
    }
}

impl State {
    fn recorder(&self) -> Option<&Arc<Watch>> {
        self.settings.iter().find_map(|it| if let Setting::Record(watch) = it { Some(watch) } else { None })
    }

    fn write_with_id(&self, request_id: &str) -> Option<&Exchange> {
        let chain = std::iter::successors(self.network.newest(request_id), |it| self.network.get(it.redirected_from?));
        chain.filter(|exchange| !exchange.is_read()).last()
    }

    pub fn has_open_writes(&self) -> bool {
        self.notes.open_writes > 0
    }
}

impl Tab {
    pub(super) fn note(&self, state: &State, began: SystemTime, note: Note) {
        match state.recorder() {
            Some(watch) => watch.note(self.id, began, note),
            None => self.journal.note(self.id, began, &note),
        }
    }

    /// Only if it may be the doing of the script's action, or of the person who is being recorded.
    pub(super) fn note_effect(&self, state: &State, note: impl FnOnce() -> Note) {
        if self.notes_effects(state) {
            self.note(state, SystemTime::now(), note());
        }
    }

    fn page_id(&self, state: &State) -> Option<u64> {
        Some(state.frames.get(&self.main_frame)?.document.as_ref()?.id)
    }

    fn notes_effects(&self, state: &State) -> bool {
        state.recorder().is_some() || (self.is_recordable && state.network.effects.is_active())
    }

    /// Call as input begins.
    pub fn note_input(&self) {
        self.state.lock().notes.turn += 1;
    }

    /// It must be no secret.
    pub fn note_typed(&self, text: &str) {
        let is_distinctive =
            |line: &&str| line.chars().filter(|it| it.is_alphanumeric()).count() >= TYPED_LENGTHS.start;
        if let Some(line) = text.trim().lines().next().filter(is_distinctive) {
            let mut state = self.state.lock();
            let (page, typed) = (self.page_id(&state), &mut state.notes.typed);
            typed.truncate(TYPED_KEPT - 1);
            typed.push_front((page, line[..line.floor_char_boundary(TYPED_LENGTHS.end)].to_owned()));
        }
    }

    /// Notes them before the tab's first step, unless they are the usual ones, and then each new size.
    pub fn note_settings(&self, options: impl FnOnce() -> Vec<String>) {
        let mut state = self.state.lock();
        let viewport = state.viewport();
        let noted = state.notes.viewport.replace(viewport);
        if noted.is_none() {
            let (options, mut context) = (options(), self.context.options.given());
            context.remove("httpCredentials");
            if !options.is_empty() || !context.is_empty() {
                self.note(&state, SystemTime::now(), Note::Settings { options, context });
            }
        }
        let first = self.context.options.viewport.map_or(Viewport::DEFAULT, Viewport::from);
        if let Some(Viewport { width, height, .. }) = viewport.filter(|it| *it != noted.flatten().unwrap_or(first)) {
            self.note(&state, SystemTime::now(), Note::Viewport { width, height });
        }
    }

    pub(super) fn follow_write(self: &Arc<Self>, sent: &RequestSent) {
        let is_read = matches!(sent.request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
        if is_read || sent.redirect_response.is_some() || !["Document", "Fetch", "XHR"].contains(&&*sent.r#type) {
            return;
        }
        let mut state = self.state.lock();
        if self.notes_effects(&state) && state.notes.open_writes < MOST_OPEN_WRITES {
            state.notes.open_writes += 1;
            // The body is taken now, since the tab keeps it only where the script may read it.
            let body = sent.request.post_data_entries.iter().filter(|part| part.bytes.len() <= LONGEST_BODY);
            let body = body.take(MOST_BODY_PARTS).map(|part| part.bytes.clone()).collect();
            tokio::spawn(self.clone().note_write(
                sent.request_id.clone(),
                body,
                self.page_id(&state),
                SystemTime::now(),
            ));
        }
    }

    async fn note_write(self: Arc<Self>, request_id: String, body: Vec<String>, page: Option<u64>, began: SystemTime) {
        let mut open = Some(scopeguard::guard((), |()| self.state.update(|state| state.notes.open_writes -= 1)));
        let has_ended = |state: &State| {
            let is_answered = |exchange: &Exchange| exchange.response.is_some() || exchange.end.is_some();
            state.ending.is_some() || state.write_with_id(&request_id).is_some_and(is_answered)
        };
        let _ = timeout(ANSWER_TIMEOUT, self.state.wait_until(has_ended)).await;
        let turn = {
            let mut state = self.state.lock();
            // A person needs no approval for a site.
            let is_allowed = |exchange: &&Exchange| match state.recorder() {
                Some(_) => self.policy.denial_of(&exchange.url).is_none(),
                None => exchange.exposure != Exposure::Nothing,
            };
            let Some(exchange) = state.write_with_id(&request_id).filter(is_allowed) else { return };
            // A name that was typed to sign in is in many a later address.
            let typed = state.notes.typed.iter().filter(|(on, _)| *on == page).map(|(_, text)| text.as_str());
            let write = Write {
                method: exchange.method.clone(),
                url: exchange.url.split(['?', '#']).next().unwrap_or_default().to_owned(),
                status: exchange.response.as_ref().map(|response| response.status),
                is_form: exchange.is_navigation,
                has_typed: holds_any(&exchange.url, &body, &typed.collect::<Vec<_>>()),
            };
            self.note(&state, began, Note::Write(write));
            if !state.notes.has_had_input() {
                return;
            }
            state.notes.turn += 1;
            state.notes.turn
        };
        let mut noted = None;
        for pause in PAUSES {
            sleep(pause).await;
            let Ok(Some(shown)) = timeout(LOAD_TIMEOUT, self.what_shows(turn)).await else { return };
            if noted.as_ref() != Some(&json!(shown)) {
                noted = Some(json!(shown));
                self.note(&self.state.lock(), SystemTime::now(), Note::Shown(shown));
            }
            drop(open.take());
        }
    }

    /// `None` once the turn is over, or if the page may not be read.
    async fn what_shows(&self, turn: u64) -> Option<Shown> {
        loop {
            let ready = |state: &State| {
                let frame = state.frames.get(&self.main_frame);
                let Some(frame) = frame.filter(|_| state.notes.turn == turn && state.ending.is_none()) else {
                    return Some(None);
                };
                let document = frame.document.clone().filter(|_| frame.pending.is_none())?;
                let may_read = match state.recorder() {
                    Some(_) => self.policy.denial_of(&frame.url).is_none(),
                    None => frame.check(&self.policy, Permission::Access).is_ok(),
                };
                (frame.reached >= LoadState::DomContentLoaded).then(|| {
                    may_read
                        .then(|| (document, json!(state.notes.typed.iter().map(|(_, text)| text).collect::<Vec<_>>())))
                })
            };
            let (document, typed) = self.state.wait_for(ready).await?;
            match document.evaluate_isolated(&format!("{SHOWN}.whatShows({typed})")).await {
                Err(error) if super::document::is_navigated_away(&error) => sleep(PAUSES[0]).await,
                shown => return shown.ok().filter(|_| self.state.lock().notes.turn == turn),
            }
        }
    }
}

/// By its words, which are the same in JSON, in a form's encoding and in an editor's own format.
fn holds_any(url: &str, body: &[String], texts: &[&str]) -> bool {
    let mut bytes = url.as_bytes().to_vec();
    for part in body.iter().filter(|_| !texts.is_empty()) {
        // What cannot be decoded holds no text.
        let _ = BASE64_STANDARD.decode_vec(part, &mut bytes);
    }
    let whole = percent_decode(&bytes).decode_utf8_lossy();
    texts.iter().any(|text| text.split(|it: char| !it.is_alphanumeric()).all(|word| whole.contains(word)))
}
