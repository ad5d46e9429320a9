//! Describes the elements that a request reaches, so that a recording can find them in another session.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::input::MouseAction;
use super::locate::Target;
use super::pointer::PointerOptions;
use super::{Delivery, Driver};
use crate::base::located::{Located, Pointer, Position};
use crate::cdp::remote::Remote;
use crate::error::Result;
use crate::input::Point;
use crate::steps::code_of;
use crate::tab::document::Document;

const SUCCESSOR: &str = include_str!(concat!(env!("OUT_DIR"), "/successor.js"));

impl Driver<'_> {
    /// `asked` is when the call left that found the element ready.
    pub(super) async fn keep_located(
        &self,
        target: &Target,
        document: &Arc<Document>,
        mut own: Located,
        asked: Instant,
    ) {
        if own.locator.is_some() && document.frame != self.tab.main_frame {
            match self.unless_interrupted(self.owner_locators(document)).await.flatten() {
                Some(frames) => own.frames = frames,
                None => own.locator = None,
            }
        }
        self.progress.keep_located(&target.text, own, asked);
    }

    async fn owner_locators(&self, document: &Arc<Document>) -> Option<Vec<String>> {
        let mut frames = Vec::new();
        for (parent, owner) in self.owners(document).await.ok()?.into_iter().rev() {
            frames.push(parent.ask::<Located>("locatedNode", Remote::from_value(&owner)).await.ok()?.locator?);
        }
        Some(frames)
    }

    /// Keeps both ends with their positions, even if they are one element.
    pub(super) fn keep_drag(&self, ends: [(&Target, &PointerOptions); 2]) {
        let kept = self.progress.take_located();
        let ends = ends.into_iter().filter_map(|(target, options)| {
            let mut located = kept.iter().find(|(text, _)| *text == target.text)?.1.clone();
            located.locator = located.locator.or_else(|| Some(code_of(&target.journal_steps()?)));
            located.position = options.position.map(|Point { x, y }| Position { x, y });
            Some((target.text.clone(), located))
        });
        self.progress.set_located(ends.collect());
    }

    /// For input that the script gives by coordinates, while it holds the keys in `modifiers`.
    pub async fn use_mouse_at_point(&self, action: MouseAction, modifiers: &[String]) -> Result<Delivery> {
        self.keep_pointed_at(&action, modifiers).await;
        self.use_bare_mouse(action).await
    }

    async fn keep_pointed_at(&self, action: &MouseAction, modifiers: &[String]) {
        let held = self.tab.held.lock().pointer;
        let (point, button, pointer) = match action {
            _ if !self.progress.keeps_located() => return,
            MouseAction::Click { at, clicks } => {
                let (button, count) = (format!("{:?}", clicks.button).to_lowercase(), clicks.click_count.unwrap_or(1));
                (*at, "click", Pointer::Click { button, count, modifiers: modifiers.to_vec() })
            }
            MouseAction::Down(_) => (held, "down", Pointer::Down),
            MouseAction::Up(_) => (held, "up", Pointer::Up),
            MouseAction::Move { .. } | MouseAction::Wheel(_) | MouseAction::Tap(_) => return,
        };
        let Ok(document) = self.document(&self.tab.main_frame).await else { return };
        let asking = document.ask("locatedAt", Remote::from_value(&json!({ "point": point, "button": button })));
        if let Some(Ok(Some(located))) = self.unless_interrupted(asking).await {
            self.progress.keep_located(button, Located { pointer: Some(pointer), ..located }, Instant::now());
        }
    }

    /// For the last locator that matched nothing in this tab: the renaming that would most likely make it match.
    pub async fn successor(&self, marks: &[String], script: &str) -> Result<Value> {
        let Some((place, blocked)) = self.tab.view.lock().missing.take() else { return Ok(Value::Null) };
        let call = format!("{SUCCESSOR}.successorOf({}, {}, {})", blocked.get(), json!(marks), json!(script));
        self.document_at(&place)?.evaluate_isolated(&call).await
    }
}
