//! Types a secret, on its own sites and nowhere else.

use serde::Deserialize;

use super::Driver;
use super::forms::FormAction;
use super::frame_detached;
use super::locate::Target;
use crate::error::Result;
use crate::input::KeyboardAction;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Typing {
    Fill { force: bool },
    Type { delay: Option<f64> },
    InsertText,
}

impl Driver<'_> {
    /// Into `target`, or else wherever the focus is.
    pub async fn type_secret(&self, name: &str, how: Typing, target: Option<&Target>) -> Result<()> {
        self.shared.config.policy.skills.iter().try_for_each(|skill| skill.check_secret(name))?;
        let secret = self.shared.secrets.describe(name)?;
        let typist = Driver { secret: Some(&secret), ..self.in_frame(self.frame) };
        self.tab.shield_new_documents().await?;
        // The engine is handed the value, so the element is found first, and then no other will do.
        let element = match target {
            Some(target) => Some(self.element(target).await?),
            None => None,
        };
        match &element {
            Some(element) => {
                self.document_at(&element.document.place())?;
                let state = self.tab.state.lock();
                typist.check_receiver(state.frames.get(&element.document.frame).ok_or_else(frame_detached)?)?;
            }
            None => drop(typist.check_landing(None).await?),
        }
        let text = self.shared.secrets.reveal(name).await?;
        let pinned = target.zip(element.as_ref()).map(|(target, element)| target.pinned_to(element)).transpose()?;
        let keys = match (how, &pinned) {
            (Typing::Fill { force }, Some(pinned)) => {
                return typist.use_control(pinned, &FormAction::Fill { value: text, force }).await.map(drop);
            }
            (Typing::Type { delay }, _) => KeyboardAction::Type { text, delay },
            _ => KeyboardAction::InsertText(text),
        };
        match pinned {
            Some(pinned) => typist.use_control(&pinned, &FormAction::Keys(keys)).await.map(drop),
            None => typist.use_keyboard(&keys).await.map(drop),
        }
    }
}
