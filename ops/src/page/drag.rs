//! Drags one element onto another.

use super::engine::Aim;
use super::locate::Target;
use super::pointer::{PointerAction, PointerOptions};
use super::wait::next_change;
use super::{Delivery, Driver};
use crate::error::Result;
use crate::input::Button;
use crate::input::Point;
use crate::page::input::ButtonDown;
use crate::page::input::Clicks;
use crate::page::input::MouseAction;
use crate::tab::document::DOCUMENT_SCRIPT;

/// Just past what the browser takes for a shaky click.
const PULL: f64 = 6.0;

impl Driver<'_> {
    pub async fn drag(
        &self,
        from: (&Target, &PointerOptions),
        to: (&Target, &PointerOptions),
        to_frame: &str,
    ) -> Result<Delivery> {
        let destination = self.in_frame(to_frame);
        self.point_at(from.0, PointerAction::Hover, from.1).await?;
        if from.1.trial {
            return destination.point_at(to.0, PointerAction::Hover, to.1).await;
        }
        let _down = ButtonDown(self.tab, Button::Left);
        self.use_mouse(MouseAction::Down(Clicks::default())).await?;
        self.pick_up().await?;
        // No guard here: pages put what is being dragged under the pointer, and swallowing moves would drop it.
        let aim = |attempt| destination.aim(to.0, Aim { gesture: None, force: to.1.force, attempt }, false, to.1);
        let (point, _) = destination.retry(aim).await?;
        self.use_mouse(MouseAction::Move { to: point, steps: to.1.steps }).await?;
        if self.last_session() != destination.last_session() {
            // A frame in another process accepts a drop only after a `dragEnter`.
            self.deliver(self.tab.announce_drag()).await?;
        }
        self.use_mouse(MouseAction::Up(Clicks::default())).await
    }

    /// The browser drags whatever is under the press at the first move, so that must come before any scrolling. The page
    /// may then lay itself out anew, which must come before the aim.
    async fn pick_up(&self) -> Result<()> {
        let Some(document) = self.trail.lock().document.clone() else { return Ok(()) };
        let holds_draggable = format!("{DOCUMENT_SCRIPT}.holdsDraggable()");
        if let Some(Ok(true)) = self.unless_interrupted(document.evaluate_isolated(&holds_draggable)).await {
            let Point { x, y } = self.tab.held.lock().pointer;
            self.use_mouse(MouseAction::Move { to: Point { x: x + PULL, y }, steps: None }).await?;
            self.unless_interrupted(next_change(&document)).await.transpose()?;
        }
        Ok(())
    }
}
