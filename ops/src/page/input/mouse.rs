//! The mouse, with the browser's own drag and drop, and touches. Points are CSS pixels of the tab's viewport.

use serde::Deserialize;

use super::pause;
use crate::browser::Intrusion;
use crate::cdp::input::{self, DispatchDragEventType as DragEvent, DispatchMouseEventType as MouseEvent};
use crate::cdp::{Reply, keeping_empty_list};
use crate::error::Result;
use crate::input::Button;
use crate::input::Point;
use crate::page::{Delivery, Driver};
use crate::tab::Tab;
use crate::tab::person::Press;

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Clicks {
    pub button: Button,
    pub click_count: Option<u8>,
    /// Milliseconds between press and release.
    delay: f64,
}

impl Clicks {
    /// Whether it is one click of the left button.
    pub fn is_plain(&self) -> bool {
        self.button == Button::Left && self.click_count.unwrap_or(1) == 1
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MouseAction {
    Move { to: Point, steps: Option<u16> },
    Down(Clicks),
    Up(Clicks),
    Click { at: Point, clicks: Clicks },
    Wheel(Point),
    Tap(Point),
}

/// A button that is down for one action. It comes up even if the action is cancelled.
pub struct ButtonDown<'a>(pub &'a Tab, pub Button);

impl Drop for ButtonDown<'_> {
    fn drop(&mut self) {
        if self.0.held.lock().buttons.contains(&self.1) {
            self.0.cancel_drag();
            // Off the page, so that letting go clicks nothing.
            self.0.held.lock().pointer = Point { x: -1.0, y: -1.0 };
            drop(self.0.button(MouseEvent::MouseReleased, self.1, 0));
        }
    }
}

impl Driver<'_> {
    pub async fn use_mouse(&self, action: MouseAction) -> Result<Delivery> {
        let tab = self.tab;
        let count = |clicks: Clicks| clicks.click_count.unwrap_or(1);
        let point = match action {
            MouseAction::Move { to: at, .. } | MouseAction::Click { at, .. } | MouseAction::Tap(at) => at,
            MouseAction::Down(_) | MouseAction::Up(_) | MouseAction::Wheel(_) => tab.held.lock().pointer,
        };
        let _shelter = match action {
            MouseAction::Move { .. } | MouseAction::Wheel(_) => None,
            _ => self.browser.shelter(tab, Intrusion::Button).await,
        };
        let _landing = self.check_landing(Some(point)).await?;
        self.deliver(async {
            match action {
                MouseAction::Move { to, steps } => tab.glide(to, steps.unwrap_or(1)).await,
                MouseAction::Down(clicks) => {
                    tab.button(MouseEvent::MousePressed, clicks.button, count(clicks)).done().await
                }
                MouseAction::Up(clicks) => tab.let_go(clicks.button, count(clicks)).await,
                MouseAction::Click { at, clicks } => tab.click(at, clicks).await,
                MouseAction::Wheel(Point { x, y }) => {
                    let wheel = tab.mouse_event(MouseEvent::MouseWheel);
                    tab.session
                        .send(input::DispatchMouseEventParams { delta_x: Some(x), delta_y: Some(y), ..wheel })
                        .done()
                        .await
                }
                MouseAction::Tap(at) => tab.tap(at).await,
            }
        })
        .await
    }
}

impl Tab {
    async fn click(&self, at: Point, clicks: Clicks) -> Result<()> {
        // A move that is awaited alone costs a frame. A press behind it makes the browser handle both at once.
        let mut replies = vec![self.move_to(at)];
        let _down = ButtonDown(self, clicks.button);
        for count in 1..=clicks.click_count.unwrap_or(1) {
            pause(if count > 1 { clicks.delay } else { 0.0 }).await;
            replies.push(self.button(MouseEvent::MousePressed, clicks.button, count));
            if clicks.delay > 0.0 {
                Reply::all_done(replies.drain(..)).await?;
                pause(clicks.delay).await;
            }
            replies.push(self.button(MouseEvent::MouseReleased, clicks.button, count));
        }
        Reply::all_done(replies).await
    }

    async fn tap(&self, at: Point) -> Result<()> {
        let modifiers = Some(self.held.lock().modifiers());
        let touch = |kind, points| {
            let event =
                input::DispatchTouchEventParams { modifiers, ..input::DispatchTouchEventParams::new(kind, points) };
            self.session.send(keeping_empty_list(&event, &["touchPoints"]))
        };
        self.expect_presses(Press::Button, 1);
        let start = touch(input::DispatchTouchEventType::TouchStart, vec![input::TouchPoint::new(at.x, at.y)]);
        Reply::all_done([start, touch(input::DispatchTouchEventType::TouchEnd, Vec::new())]).await
    }

    async fn glide(&self, to: Point, steps: u16) -> Result<()> {
        let (from, may_drag) = {
            let held = self.held.lock();
            (held.pointer, held.buttons.contains(&Button::Left))
        };
        for step in 1..=steps.max(1) {
            let share = f64::from(step) / f64::from(steps.max(1));
            let point = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
            if self.held.lock().is_dragging {
                self.held.lock().pointer = point;
                self.drag_event(DragEvent::DragOver).await?;
            } else if may_drag {
                // The operating system would run a native drag in its own event loop, which CDP cannot drive.
                self.session.post(input::SetInterceptDragsParams::new(true));
                self.move_to(point).await?;
                self.notice_drag().await?;
            } else {
                self.move_to(point).await?;
            }
        }
        Ok(())
    }

    /// A drag is reported apart from the move that began it, but before the page's next answer.
    async fn notice_drag(&self) -> Result<()> {
        self.session.round_trip().await?;
        if self.state.lock().input.drag.is_some() {
            self.held.lock().is_dragging = true;
            self.announce_drag().await?;
        }
        Ok(())
    }

    pub async fn announce_drag(&self) -> Result<()> {
        self.drag_event(DragEvent::DragEnter).await
    }

    async fn let_go(&self, button: Button, count: u8) -> Result<()> {
        if !self.held.lock().is_dragging && self.state.lock().input.drag.is_some() {
            self.notice_drag().await?;
        }
        if !self.held.lock().is_dragging {
            return self.button(MouseEvent::MouseReleased, button, count).done().await;
        }
        let dropped = self.drag_event(DragEvent::Drop);
        self.held.lock().buttons.retain(|other| *other != button);
        self.end_drag();
        dropped.await
    }

    /// Whether there was a drag to cancel.
    pub(super) fn cancel_drag(&self) -> bool {
        let was_dragging = self.held.lock().is_dragging;
        if was_dragging {
            drop(self.drag_event(DragEvent::DragCancel));
            self.end_drag();
        }
        was_dragging
    }

    fn end_drag(&self) {
        self.held.lock().is_dragging = false;
        self.state.lock().input.drag = None;
        self.session.post(input::SetInterceptDragsParams::new(false));
    }

    fn drag_event(&self, kind: DragEvent) -> impl Future<Output = Result<()>> + use<> {
        let data = self.state.lock().input.drag.clone();
        let held = self.held.lock();
        let reply = data.map(|data| {
            let event = input::DispatchDragEventParams::new(kind, held.pointer.x, held.pointer.y, data);
            let event = input::DispatchDragEventParams { modifiers: Some(held.modifiers()), ..event };
            self.session.send(keeping_empty_list(&event, &["data", "items"]))
        });
        Reply::all_done(reply)
    }

    pub fn move_in_place(&self) -> Reply {
        self.session.send(self.mouse_event(MouseEvent::MouseMoved))
    }

    fn move_to(&self, point: Point) -> Reply {
        self.held.lock().pointer = point;
        self.move_in_place()
    }

    fn button(&self, kind: MouseEvent, button: Button, count: u8) -> Reply {
        self.expect_presses(Press::Button, (kind == MouseEvent::MousePressed).into());
        let mut held = self.held.lock();
        held.buttons.retain(|other| *other != button);
        held.buttons.extend((kind == MouseEvent::MousePressed).then_some(button));
        drop(held);
        let event = self.mouse_event(kind);
        self.session.send(input::DispatchMouseEventParams {
            button: Some(button.into()),
            click_count: Some(count.into()),
            ..event
        })
    }

    fn mouse_event(&self, kind: MouseEvent) -> input::DispatchMouseEventParams {
        let held = self.held.lock();
        input::DispatchMouseEventParams {
            modifiers: Some(held.modifiers()),
            button: Some(held.buttons.last().map_or(input::MouseButton::None, |button| (*button).into())),
            buttons: Some(held.buttons.iter().map(|button| *button as i64).sum()),
            force: Some(if held.buttons.is_empty() { 0.0 } else { 0.5 }),
            ..input::DispatchMouseEventParams::new(kind, held.pointer.x, held.pointer.y)
        }
    }
}
