//! Keys and typed text, for the window of the application that has the focus.

use super::pointer::length_of;
use crate::codes::BAD_ARGUMENT;
use crate::desktop::codes;
use crate::desktop::driver::AppDriver;
use crate::desktop::request::Text;
use crate::desktop::session::Call;
use crate::desktop::x11::{Aim, Keysym, Stroke, Window, is_command, keysym_of_character, keysyms_of_chord};
use crate::error::{Error, Result};
use crate::input::keys::Key;
use crate::text::quote;

/// No more keys than this wait in the queue of an application that has stopped reading it.
const KEYS_AHEAD: usize = 32;

impl AppDriver<'_> {
    pub async fn press_key(&self, chord: &str, milliseconds: Option<f64>) -> Result<()> {
        let (keysyms, length) = (keysyms_of_chord(chord)?, length_of(milliseconds)?);
        if Key::types_character(chord) {
            self.note_field(false).await?;
        } else if is_command(&keysyms) {
            self.wait_for_commands().await?;
        }
        let Some(length) = length else {
            let before = self.all_windows().await?;
            self.press_keys(&keysyms).await?;
            return if keysyms == keysyms_of_text("\n")? { self.wait_for_dialog(&before).await } else { Ok(()) };
        };
        let aim = self.send_keys(vec![Stroke::KeysDown(keysyms)]).await?;
        self.hold(length, &aim).await?;
        self.display.send(aim, vec![Stroke::KeysUp]).await
    }

    /// Says where the text went.
    pub async fn type_text(&self, text: &Text) -> Result<String> {
        let text = self.reveal(text).await?.replace("\r\n", "\n");
        let keysyms = keysyms_of_text(&text)?;
        let place = self.note_field(text.trim_end().contains(['\t', '\n'])).await?;
        let before = self.all_windows().await?;
        self.type_keys(&keysyms).await?;
        if text.find('\n').is_some_and(|at| at + 1 == text.len()) {
            self.wait_for_dialog(&before).await?;
        }
        Ok(format!("Typed into {place}."))
    }

    pub(super) async fn type_keys(&self, keysyms: &[Keysym]) -> Result<()> {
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
        let (last, front) = (self.keyboard_window(&before).id, self.keyboard_window(windows).id);
        if front != last && is_among(&before, front) && is_among(windows, last) {
            return Err(codes::USER_ACTED.error("another window of the application was brought forward"));
        }
        let strokes = vec![Stroke::KeysDown(vec![keysym]), Stroke::KeysUp];
        match self.send_keys_to(front, strokes.clone()).await {
            Err(obstacle) if codes::may_pass(&obstacle) => _ = self.send_keys(strokes).await?,
            sent => _ = sent?,
        }
        // The application looks a key's meaning up when it reads the key, and Enter or Tab may change its windows.
        let is = |character| keysym_of_character(character) == Some(keysym);
        if is('\n') {
            self.wait_until_idle().await?;
        } else if self.display.has_borrowed_key() || (sent + 1).is_multiple_of(KEYS_AHEAD) || is('\t') {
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
        services.secrets.describe(name)?.check_app(&self.process.id, &self.process.aliases)?;
        services.secrets.reveal(name).await
    }

    /// Gives the focus to a window, or to the one that keys are for, and sends nothing.
    pub(super) async fn focus_window(&self, wanted: Option<u32>) -> Result<()> {
        let before = self.progress.checkpoint();
        match wanted {
            Some(window) => self.call.attempt(|| self.send_keys_to(window, Vec::new())).await?,
            None => self.send_keys(Vec::new()).await?,
        };
        before.restore();
        self.display.ping_manager().await?;
        self.settle().await
    }

    /// Tells the journal whether the text to come is a secret, and says where it would go. Where the application does
    /// not tell, it counts as a secret.
    async fn note_field(&self, moves_on: bool) -> Result<String> {
        self.focus_window(None).await?;
        let window = format!("the window {}", quote(&self.keyboard_window(&self.windows().await?).title));
        match self.find_focused().await {
            Ok(found) => {
                let may_reach_one = moves_on && found.elements.iter().any(|element| element.is_secret);
                self.progress.set_field_is_secret(Some(found.element().is_secret || may_reach_one));
                Ok(format!("{} in {window}", self.indexed_words(found.element())))
            }
            Err(error) if error.is(codes::MISSING) || error.is(codes::NO_TREE) => Ok(window),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn press_keys(&self, keysyms: &[Keysym]) -> Result<()> {
        self.send_keys(vec![Stroke::KeysDown(keysyms.to_vec()), Stroke::KeysUp]).await.map(drop)
    }

    async fn send_keys(&self, strokes: Vec<Stroke>) -> Result<Aim> {
        let once =
            || async { self.send_keys_to(self.keyboard_window(&self.windows().await?).id, strokes.clone()).await };
        self.call.attempt(once).await
    }

    async fn send_keys_to(&self, window: u32, strokes: Vec<Stroke>) -> Result<Aim> {
        let aim = Aim { process: self.process.number, focus: Some(window), under: None };
        self.send(aim.clone(), strokes, window).await.map(|()| aim)
    }
}

pub fn keysyms_of_text(text: &str) -> Result<Vec<Keysym>> {
    let keysyms = text.chars().map(keysym_of_character).collect::<Option<_>>();
    keysyms.ok_or_else(|| BAD_ARGUMENT.error("no key types a control character: use pressKey()"))
}
