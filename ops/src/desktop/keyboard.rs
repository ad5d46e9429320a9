//! Keys and typed text, for the front window of the application.

use super::codes;
use super::driver::AppDriver;
use super::pointer::length_of;
use super::request::Text;
use super::session::Call;
use super::x11::{Aim, Keysym, Stroke, Window, keysym_of_character, keysyms_of_chord};
use crate::codes::BAD_ARGUMENT;
use crate::error::{Error, Result};
use crate::input::keys::Key;

/// No more keys than this wait in the queue of an application that has stopped reading it.
const KEYS_AHEAD: usize = 32;

impl AppDriver<'_> {
    pub async fn press_key(&self, chord: &str, milliseconds: Option<f64>) -> Result<()> {
        let (keysyms, length) = (keysyms_of_chord(chord)?, length_of(milliseconds)?);
        if Key::types_character(chord) {
            self.note_field(false).await?;
        }
        let Some(length) = length else { return self.press_keys(&keysyms).await };
        let aim = self.send_keys(vec![Stroke::KeysDown(keysyms)]).await?;
        self.hold(length, &aim).await?;
        self.display.send(aim, vec![Stroke::KeysUp]).await
    }

    pub async fn type_text(&self, text: &Text) -> Result<()> {
        let text = self.reveal(text).await?.replace("\r\n", "\n");
        let keysyms = text.chars().map(keysym_of_character).collect::<Option<Vec<_>>>();
        let keysyms = keysyms.ok_or_else(|| BAD_ARGUMENT.error("no key types a control character: use pressKey()"))?;
        self.note_field(text.trim_end().contains(['\t', '\n'])).await?;
        let mut windows = self.windows().await?;
        for (sent, &keysym) in keysyms.iter().enumerate() {
            self.type_key(keysym, sent, &mut windows).await.map_err(|cause| {
                let message = format!("{}, after {sent} of the text's {} characters", cause.message, keysyms.len());
                if cause.is(codes::USER_ACTED) { Error { message, ..cause } } else { cause }
            })?;
            self.progress.restart_default_limit();
        }
        Ok(())
    }

    /// `windows` are as they were for the last key. The text follows the application into a window that it opens, or
    /// out of one that it closes, but does not follow the user into another.
    async fn type_key(&self, keysym: Keysym, sent: usize, windows: &mut Vec<Window>) -> Result<()> {
        let before = std::mem::replace(windows, self.windows().await?);
        let is_among = |all: &[Window], id| all.iter().any(|window| window.id == id && window.is_shown);
        let (last, front) = (before[0].id, windows[0].id);
        if front != last && is_among(&before, front) && is_among(windows, last) {
            return Err(codes::USER_ACTED.error("another window of the application was brought forward"));
        }
        let strokes = vec![Stroke::KeysDown(vec![keysym]), Stroke::KeysUp];
        match self.send_keys_to(front, strokes.clone()).await {
            Err(obstacle) if codes::may_pass(&obstacle) => _ = self.send_keys(strokes).await?,
            sent => _ = sent?,
        }
        // The application looks a key's meaning up when it reads the key, and Enter or Tab may change its windows.
        let may_change_windows = ['\n', '\t'].map(keysym_of_character).contains(&Some(keysym));
        if self.display.has_borrowed_key() || (sent + 1).is_multiple_of(KEYS_AHEAD) || may_change_windows {
            self.settle().await?;
        }
        Ok(())
    }

    /// The text itself, or the value of a secret that may be typed into this application.
    pub async fn reveal(&self, text: &Text) -> Result<String> {
        let (Call { policy, services, .. }, name) = match text {
            Text::Plain(text) => return Ok(text.clone()),
            Text::Stored { secret } => (self.call, secret),
        };
        policy.check_secret(name)?;
        services.secrets.describe(name)?.check_app(&self.process.id)?;
        services.secrets.reveal(name).await
    }

    /// Brings the front window the focus, and sends nothing.
    pub async fn take_focus(&self) -> Result<()> {
        let before = self.progress.checkpoint();
        self.send_keys(Vec::new()).await?;
        before.restore();
        self.settle().await
    }

    /// Tells the journal whether the text to come is a secret. Where the application does not say, it counts as one.
    async fn note_field(&self, moves_on: bool) -> Result<()> {
        self.take_focus().await?;
        match self.find_focused().await {
            Ok(found) => {
                let may_reach_one = moves_on && found.elements.0.iter().any(|element| element.is_secret);
                self.progress.set_field_is_secret(Some(found.element().is_secret || may_reach_one));
            }
            Err(error) if error.is(codes::MISSING) || error.is(codes::NO_TREE) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn press_keys(&self, keysyms: &[Keysym]) -> Result<()> {
        self.send_keys(vec![Stroke::KeysDown(keysyms.to_vec()), Stroke::KeysUp]).await.map(drop)
    }

    async fn send_keys(&self, strokes: Vec<Stroke>) -> Result<Aim> {
        self.call.attempt(|| async { self.send_keys_to(self.front().await?.id, strokes.clone()).await }).await
    }

    async fn send_keys_to(&self, window: u32, strokes: Vec<Stroke>) -> Result<Aim> {
        let aim = Aim { process: self.process.number, focus: Some(window), under: None };
        self.send(aim.clone(), strokes, window).await.map(|()| aim)
    }
}
