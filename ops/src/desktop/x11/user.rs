//! Whether the user has taken the keyboard or the pointer. The server reports every press, and those that we have not
//! sent are theirs.

use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{ConnectionExt as _, KeyButMask};

use super::{Aim, Answer, Display, Server};
use crate::desktop::codes;
use crate::error::Result;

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

impl Display {
    /// Fails if the user has turned from the window that an action is typing in. A window that closes hands the focus to
    /// anybody, so this is only about the one that got our last keys.
    pub(super) async fn check_focus_kept(&self, aim: &Aim) -> Result<()> {
        let Some(window) = self.server.held.lock().focus.filter(|it| aim.focus == Some(*it)) else { return Ok(()) };
        let (process, is_manager_current) = (aim.process, self.ping_manager().await?);
        match self.run(move |server| server.has_lost_focus(window, process, is_manager_current)).await? {
            true => Err(codes::USER_ACTED.error("the user turned away from the window")),
            false => Ok(()),
        }
    }
}

impl Server {
    /// An action waits for the user until it has begun, and from then on ends for them.
    pub(super) fn check_user(&self) -> Answer<()> {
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

    /// The focus moves before the window manager tells where to, and before it takes a closed window off its list.
    fn has_lost_focus(&self, window: u32, process: u32, is_manager_current: bool) -> Answer<bool> {
        let _frozen = self.freeze()?;
        let windows = self.windows(Some(process))?;
        let is_open = windows.iter().any(|it| it.id == window && (it.is_shown || is_manager_current));
        // Some toolkits take the focus themselves, once they are offered it.
        let is_offered_to_another = windows.iter().any(|it| it.id != window && it.is_active);
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        Ok(is_open && !is_offered_to_another && self.owner_of(focus)? != Some(process))
    }
}
