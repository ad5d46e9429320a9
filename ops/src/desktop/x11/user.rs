//! Whether the user has taken the keyboard or the pointer. The server reports every press, and those that we have not
//! sent are theirs.

use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{ConnectionExt as _, KeyButMask};

use super::{Aim, Answer, Server};
use crate::desktop::codes;

/// Somebody who has pressed a key this recently is still typing, and their next key would follow the focus.
const TYPING_PAUSE: Duration = Duration::from_millis(1500);
const WHEEL: std::ops::RangeInclusive<u32> = 4..=7;

#[derive(Default)]
pub struct Presses {
    /// Ours, until they are reported.
    keys_sent: usize,
    buttons_sent: usize,
    user_typed_at: Option<Instant>,
    user_clicked_at: Option<Instant>,
}

impl Presses {
    pub(super) fn key_sent(&mut self) {
        self.keys_sent += 1;
    }

    pub(super) fn button_sent(&mut self, button: u8) {
        self.buttons_sent += usize::from(!WHEEL.contains(&button.into()));
    }

    pub(super) fn key_seen(&mut self) {
        match self.keys_sent.checked_sub(1) {
            Some(fewer) => self.keys_sent = fewer,
            None => self.user_typed_at = Some(Instant::now()),
        }
    }

    pub(super) fn button_seen(&mut self, button: u32) {
        match self.buttons_sent.checked_sub(1) {
            _ if WHEEL.contains(&button) => {}
            Some(fewer) => self.buttons_sent = fewer,
            None => self.user_clicked_at = Some(Instant::now()),
        }
    }
}

impl Server {
    /// An action waits for the user until it has begun, and from then on ends for them.
    pub(super) fn check_user(&self, aim: &Aim) -> Answer<()> {
        let Presses { user_typed_at, user_clicked_at, .. } = *self.presses.lock();
        let Some(began_at) = self.held.lock().began_at else {
            let is_typing = user_typed_at.is_some_and(|at| at.elapsed() < TYPING_PAUSE);
            return if is_typing { Err(codes::INPUT_TAKEN.error("the user is typing").into()) } else { Ok(()) };
        };
        let cause = if user_typed_at > Some(began_at) {
            "the user pressed a key"
        } else if user_clicked_at > Some(began_at) {
            "the user clicked"
        } else if self.has_lost_pointer()? {
            "the user took the pointer"
        } else if self.has_lost_focus(aim)? {
            "another application was given the keyboard"
        } else {
            return Ok(());
        };
        Err(codes::USER_ACTED.error(cause).into())
    }

    /// While we hold a button.
    fn has_lost_pointer(&self) -> Answer<bool> {
        let held = self.held.lock().clone();
        let Some(button) = held.buttons.first() else { return Ok(false) };
        let pointer = self.connection.query_pointer(self.root)?.reply()?;
        let is_released = *button == 1 && !pointer.mask.contains(KeyButMask::BUTTON1);
        // A window manager that holds our press back holds the moves behind it too.
        let has_strayed = !held.path.contains(&(pointer.root_x.into(), pointer.root_y.into()));
        Ok(has_strayed || (is_released && held.path.len() > 3))
    }

    /// A window that closes hands the focus to anybody, so this is only about the one that got our last keys.
    fn has_lost_focus(&self, aim: &Aim) -> Answer<bool> {
        let Some(window) = self.held.lock().focus.filter(|window| aim.focus == Some(*window)) else { return Ok(false) };
        let active = self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?.first().copied().unwrap_or_default();
        let is_elsewhere = self.owner_of(active)?.is_some_and(|owner| owner != aim.process);
        Ok(is_elsewhere && self.managed()?.contains(&window))
    }
}
