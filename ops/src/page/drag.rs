//! Drags one element onto another, at the pace that the page sets. `js/page/actions/drag.js` does the watching.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::engine::{Aim, Operation};
use super::input::{ButtonDown, Clicks, MouseAction};
use super::locate::{Found, Target};
use super::pointer::{PointerAction, PointerOptions};
use super::{Delivery, Driver, is_navigated_away};
use crate::cdp::remote::Remote;
use crate::error::Result;
use crate::input::{Button, Point};
use crate::notice::NoticeKind;
use crate::tab::document::Document;

/// Sortable lists make way for one item at a time, so the pointer must be seen on its way.
const DEFAULT_STEPS: u16 = 8;
/// How often the pointer sets out for a destination that keeps moving away.
const MOST_APPROACHES: usize = 5;

type End<'a> = (&'a Target, &'a PointerOptions);

impl Driver<'_> {
    pub async fn drag(&self, from: End<'_>, to: End<'_>, to_frame: &str) -> Result<Delivery> {
        let destination = self.in_frame(to_frame);
        self.point_at(from.0, PointerAction::Hover, from.1).await?;
        if from.1.trial {
            return destination.point_at(to.0, PointerAction::Hover, to.1).await;
        }
        self.with_frames(self.drag_from_pointer(from, to, &destination)).await.inspect(|_| self.keep_drag([from, to]))
    }

    async fn drag_from_pointer(&self, from: End<'_>, to: End<'_>, destination: &Driver<'_>) -> Result<Delivery> {
        let watch = |is_source, end: End<'_>| Operation::WatchDrag { is_source, position: end.1.position };
        let home = self.find::<()>(from.0, watch(true, from)).await?.document;
        // It tells which way to pull. But it may appear only once the drag has begun.
        drop(destination.attempt::<()>(to.0, watch(false, to)).await);

        let _down = ButtonDown(self.tab, Button::Left);
        self.use_mouse(MouseAction::Down(Clicks::default())).await?;
        self.pick_up(&home).await?;
        let Found { document: away, .. } = destination.find::<()>(to.0, watch(false, to)).await?;
        for _ in 0..MOST_APPROACHES {
            // No guard here: pages put what is being dragged under the pointer, and swallowing moves would drop it.
            let aim = |attempt| destination.aim(to.0, Aim { gesture: None, force: to.1.force, attempt }, false, to.1);
            let (point, _) = destination.retry(aim).await?;
            self.use_mouse(MouseAction::Move { to: point, steps: to.1.steps.or(Some(DEFAULT_STEPS)) }).await?;
            if home.session != away.session {
                // A frame in another process accepts a drop only after a `dragEnter`.
                self.deliver(self.tab.announce_drag()).await?;
            }
            self.progress.restart_default_limit();
            // A page ignores moves while it animates, and a hand never rests entirely.
            if self.ask_of_drag::<bool>(&away, "restDrag").await? {
                self.use_mouse(MouseAction::Move { to: point, steps: None }).await?;
            }
            if !self.ask_of_drag::<bool>(&away, "hasDestinationLeft").await? {
                break;
            }
        }
        let before = self.navigation_counts();
        let delivery = self.use_mouse(MouseAction::Up(Clicks::default())).await?;
        let documents = if home.id == away.id { vec![home] } else { vec![home, away] };
        self.catch_up(delivery, before, self.tell_if_idle(&documents, from.0, to.0)).await
    }

    /// The browser drags whatever is under the press at the first move, so that must come before any scrolling. The page
    /// may then lay itself out anew, which must come before the aim.
    async fn pick_up(&self, document: &Document) -> Result<()> {
        let start = self.tab.held.lock().pointer;
        for Point { x, y } in self.ask_of_drag::<Vec<Point>>(document, "holdPress").await? {
            self.use_mouse(MouseAction::Move { to: Point { x: start.x + x, y: start.y + y }, steps: None }).await?;
            if self.tab.held.lock().is_dragging {
                break;
            }
        }
        self.ask_of_drag::<bool>(document, "restDrag").await.map(drop)
    }

    /// It is no error, since a drag on a canvas, or one that only a server hears of, leaves no trace either.
    async fn tell_if_idle(&self, documents: &[Arc<Document>], from: &Target, to: &Target) -> Result<()> {
        let mut has_changed = false;
        for document in documents {
            has_changed |= !self.ask_of_drag::<bool>(document, "endDrag").await.unwrap_or(false);
        }
        if !has_changed {
            let text = format!("Nothing changed when {} was dragged to {}. Check the page.", from.text, to.text);
            self.browser.services.outbox.notify(NoticeKind::Warning, &from.text, text);
        }
        Ok(())
    }

    /// A document that has gone gives the default answer.
    async fn ask_of_drag<T: DeserializeOwned + Default>(&self, document: &Document, method: &str) -> Result<T> {
        match self.unless_interrupted(document.ask(method, Remote::default())).await {
            Some(Err(error)) if is_navigated_away(&error) => Ok(T::default()),
            answer => answer.unwrap_or_else(|| Err(self.interruption())),
        }
    }
}
