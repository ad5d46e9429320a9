//! Several moves of the mouse as one action, with keys held throughout.

use futures_util::FutureExt;

use super::{Delivery, Driver};
use crate::error::Result;
use crate::input::Button;
use crate::input::keys::Key;
use crate::page::input::ButtonDown;
use crate::page::input::MouseAction;

impl Driver<'_> {
    /// The keys and the button come up again even if this is cancelled.
    pub async fn gesture(&self, names: &[String], actions: Vec<MouseAction>) -> Result<Delivery> {
        let keys = names.iter().map(|name| Key::named(name)).collect::<Result<Vec<_>>>()?;
        let before = self.navigation_counts();
        let mut delivery = Delivery::Handled;
        {
            let _turn = self.tab.input_turn.lock().await;
            let _landing = if keys.is_empty() { None } else { Some(self.check_landing(None).await?) };
            let _held = self.tab.hold(&keys);
            let _down = ButtonDown(self.tab, Button::Left);
            for action in actions {
                if delivery == Delivery::Interrupted {
                    return Err(self.interruption());
                }
                self.browser.services.controls.let_pass().await;
                delivery = self.use_mouse_at_point(action, names).await?;
            }
        }
        self.catch_up(delivery, before, self.tab.session.round_trip().map(|_| Ok(()))).await
    }
}
