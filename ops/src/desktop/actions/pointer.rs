//! Clicks, drags and the wheel.

use std::time::Duration;

use atspi_common::State;
use tokio::time::sleep;

use super::places::ScreenPoint;
use crate::codes::BAD_ARGUMENT;
use crate::desktop::codes;
use crate::desktop::driver::AppDriver;
use crate::desktop::request::{Click, Direction, Distance, Target};
use crate::desktop::tree::Element;
use crate::desktop::x11::{Aim, Stroke, keysyms_of_chord};
use crate::error::{Error, Result};
use crate::input::Button;

const LEFT: u8 = 1;
/// Toolkits differ, and none says.
const PIXELS_A_NOTCH: f64 = 50.0;
const MOST_NOTCHES: f64 = 1000.0;
const DRAG_STEPS: i32 = 10;
/// How many changes of the screen to wait for a window manager to pass a click on.
const HANDOVER: usize = 10;

impl AppDriver<'_> {
    /// A plain click on a checkbox or an expander has not succeeded until that has changed.
    pub async fn click(&self, target: &Target, click: &Click) -> Result<()> {
        if let Target::Point(_) = target {
            return self.call.attempt(|| async { self.click_at(&self.locate(target).await?, click).await }).await;
        }
        let once = || async {
            let (found, windows) = (self.find_in_lists(target).await?, self.all_windows().await?);
            self.click_at(&self.reach(&found).await?, click).await.map(|()| (found, windows))
        };
        let (found, windows) = self.call.attempt(once).await?;
        if found.element().data.has(State::IsDefault) {
            self.wait_for_dialog(&windows).await?;
        }
        let (before, state_of) = (found.element(), |it: &Element| (it.is_checked(), it.is_expanded(), it.is_mixed()));
        let is_plain = matches!(click.mouse_button, Button::Left) && click.click_count.is_none_or(|it| it.get() == 1);
        // Qt calls the buttons of a toolbar checkboxes, of which one may stay down until another is pressed.
        let may_stay = before.is_checked() && found.elements.ancestors(before).any(|it| it.role == "toolbar");
        if is_plain && !may_stay && (before.role == "checkbox" || before.is_expander()) {
            self.confirm(before, "did not change", |now| state_of(now) != state_of(before)).await?;
        }
        Ok(())
    }

    pub async fn click_at(&self, place: &ScreenPoint, click: &Click) -> Result<()> {
        let button = match click.mouse_button {
            Button::Left => LEFT,
            Button::Middle => 2,
            Button::Right => 3,
            Button::Back => 8,
            Button::Forward => 9,
        };
        let (mut aim, mut strokes) = (place.aim(), vec![middle_of(place)]);
        if let Some(chord) = &click.key {
            aim.focus = Some(place.window.id);
            strokes.push(Stroke::KeysDown(keysyms_of_chord(chord)?));
        }
        for _ in 0..click.click_count.map_or(1, u8::from) {
            strokes.extend([Stroke::ButtonDown(button), Stroke::ButtonUp(button)]);
        }
        strokes.push(Stroke::KeysUp);
        let Some(length) = length_of(click.duration_ms)? else { return self.point(aim, strokes, place).await };
        let release = strokes.split_off(strokes.len() - 2);
        self.send(aim.clone(), strokes, place.window.id).await?;
        self.hold(length, &aim).await?;
        self.point(aim, release, place).await.map_err(cut_short)
    }

    pub async fn hover(&self, target: &Target) -> Result<()> {
        let hover = || async {
            let place = self.locate(target).await?;
            self.point(place.aim(), vec![middle_of(&place)], &place).await
        };
        self.call.attempt(hover).await
    }

    /// Every step must be over the application, since a drop elsewhere would hand another one its data.
    pub async fn drag(&self, from: &Target, to: &Target) -> Result<()> {
        let press = || async {
            let (start, end) = (self.locate(from).await?, self.locate(to).await?);
            let aim = Aim { under: None, ..start.aim() };
            let strokes = vec![middle_of(&end), middle_of(&start), Stroke::ButtonDown(LEFT)];
            self.send(aim.clone(), strokes, start.window.id).await?;
            Ok((aim, start, end))
        };
        let (aim, start, end) = self.call.attempt(press).await?;
        let ((x, y), (end_x, end_y)) = (start.area.middle(), end.area.middle());
        for step in 1..=DRAG_STEPS {
            let along = |from: i32, to: i32| from + (to - from) * step / DRAG_STEPS;
            self.display.send(aim.clone(), vec![Stroke::Move(along(x, end_x), along(y, end_y))]).await?;
            // Toolkits merge the moves that wait in their queue, and would see no drag.
            self.settle().await?;
            self.display.change().await;
        }
        self.point(aim, vec![middle_of(&end), Stroke::ButtonUp(LEFT)], &end).await
    }

    pub async fn scroll(&self, target: &Target, direction: Direction, distance: Distance) -> Result<()> {
        let scroll = || async {
            let place = self.locate(target).await?;
            // An element this small is not what scrolls: something around it does.
            let page = if place.area.height < 100 { place.window.area } else { place.area };
            let page = if matches!(direction, Direction::Up | Direction::Down) { page.height } else { page.width };
            let notches = match distance {
                Distance::Pages(pages) => pages * f64::from(page),
                Distance::Pixels { pixels } => pixels,
            } / PIXELS_A_NOTCH;
            if !(0.0..=MOST_NOTCHES).contains(&notches) {
                let most = MOST_NOTCHES * PIXELS_A_NOTCH;
                return Err(BAD_ARGUMENT.error(format!("one scroll goes from 0 to {most} pixels")));
            }
            self.turn_wheel(&place, direction, notches.ceil() as usize).await
        };
        self.call.attempt(scroll).await
    }

    /// Keeps down what is down, for only as long as it stays with the application.
    pub async fn hold(&self, length: Duration, aim: &Aim) -> Result<()> {
        let guard = async {
            loop {
                self.display.change().await;
                self.progress.restart_default_limit();
                if let Err(lost) = self.display.send(aim.clone(), Vec::new()).await {
                    return cut_short(lost);
                }
            }
        };
        tokio::select! {
            () = sleep(length) => Ok(()),
            lost = guard => Err(lost),
        }
    }

    pub(super) async fn turn_wheel(&self, place: &ScreenPoint, direction: Direction, notches: usize) -> Result<()> {
        let button = match direction {
            Direction::Up => 4,
            Direction::Down => 5,
            Direction::Left => 6,
            Direction::Right => 7,
        };
        let turns = (0..notches).flat_map(|_| [Stroke::ButtonDown(button), Stroke::ButtonUp(button)]);
        self.point(place.aim(), [middle_of(place)].into_iter().chain(turns).collect(), place).await
    }

    /// Sends pointer input, and waits until it is with the application: a window manager holds a click for a moment.
    async fn point(&self, aim: Aim, strokes: Vec<Stroke>, place: &ScreenPoint) -> Result<()> {
        let process = aim.process;
        self.send(aim, strokes, place.window.id).await?;
        for _ in 0..HANDOVER {
            if self.display.run(move |server| server.has_delivered(process)).await.unwrap_or(true) {
                break;
            }
            self.display.change().await;
        }
        Ok(())
    }
}

/// `None` for no time at all.
pub fn length_of(milliseconds: Option<f64>) -> Result<Option<Duration>> {
    let length = Duration::try_from_secs_f64(milliseconds.unwrap_or_default() / 1000.0);
    let length = length.map_err(|_| BAD_ARGUMENT.error("durationMs: expected a number from 0"))?;
    Ok(Some(length).filter(|length| !length.is_zero()))
}

/// What stops an action that has begun is not waited out, since the action must not start again.
fn cut_short(cause: Error) -> Error {
    let code = if cause.is(codes::USER_ACTED) { codes::USER_ACTED } else { codes::REFUSED };
    code.error(format!("the action was cut short: {}", cause.message))
}

fn middle_of(place: &ScreenPoint) -> Stroke {
    let (x, y) = place.area.middle();
    Stroke::Move(x, y)
}
