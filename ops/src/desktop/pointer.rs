//! Where an element is on the screen, and clicks, drags and the wheel.

use std::time::Duration;

use tokio::time::sleep;
use xa11y::Role;

use super::codes;
use super::driver::{AppDriver, window_showing};
use super::elements::{Element, Elements, ITEMS};
use super::reader::{object_of, toolkit_role};
use super::request::{Click, Direction, Distance, Target};
use super::x11::{Aim, Area, Stroke, Window, keysyms_of_chord};
use crate::codes::BAD_ARGUMENT;
use crate::error::{Error, Result};
use crate::input::Button;
use crate::text::quote;

const LEFT: u8 = 1;
/// Toolkits differ, and none says.
const PIXELS_A_NOTCH: f64 = 50.0;
const MOST_NOTCHES: f64 = 1000.0;
const DRAG_STEPS: i32 = 10;
/// How many changes of the screen to wait for a window manager to pass a click on.
const HANDOVER: usize = 10;
/// AT-SPI's two systems of coordinates.
const OF_SCREEN: u32 = 0;
const OF_WINDOW: u32 = 1;

pub struct ScreenPoint {
    /// As much as shows.
    pub area: Area,
    /// The window that it is in, or that its pop-up belongs to.
    window: Window,
    is_in_popup: bool,
    /// Whether a click on it is meant for an open menu.
    is_for_menu: bool,
}

impl ScreenPoint {
    fn aim(&self) -> Aim {
        Aim { process: self.window.process, focus: None, under: (!self.is_for_menu).then_some(self.window.id) }
    }
}

impl AppDriver<'_> {
    pub async fn click(&self, target: &Target, click: &Click) -> Result<()> {
        self.call.attempt(|| async { self.click_at(&self.locate(target).await?, click).await }).await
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
            let (button, page) = match direction {
                Direction::Up => (4, page.height),
                Direction::Down => (5, page.height),
                Direction::Left => (6, page.width),
                Direction::Right => (7, page.width),
            };
            let notches = match distance {
                Distance::Pages(pages) => pages * f64::from(page),
                Distance::Pixels { pixels } => pixels,
            } / PIXELS_A_NOTCH;
            if !(0.0..=MOST_NOTCHES).contains(&notches) {
                let most = MOST_NOTCHES * PIXELS_A_NOTCH;
                return Err(BAD_ARGUMENT.error(format!("one scroll goes from 0 to {most} pixels")));
            }
            let turns =
                (0..notches.ceil() as usize).flat_map(|_| [Stroke::ButtonDown(button), Stroke::ButtonUp(button)]);
            self.point(place.aim(), [middle_of(&place)].into_iter().chain(turns).collect(), &place).await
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

    pub async fn place_of(&self, elements: &Elements, element: &Element) -> Result<ScreenPoint> {
        let (windows, top) = (self.windows().await?, elements.window_of(element));
        let window = window_showing(&windows, &top.data);
        let holds_popup = |it: &Element| matches!(it.data.role, Role::Menu | Role::MenuItem);
        let is_in_popup =
            window.is_none() || is_option(elements, element) || elements.ancestors(element).any(holds_popup);
        let window = window.unwrap_or(&windows[0]).clone();

        // GTK counts in units that are several pixels on a dense screen, and GTK 4 only from the window's corner.
        let whole = self.extents(top, OF_SCREEN).await?;
        let scale = (f64::from(window.area.width - 2 * window.shadow.0) / f64::from(whole.width.max(1))).round();
        let scale = if window_showing(&windows, &top.data).is_some() { (scale as i32).clamp(1, 4) } else { 1 };
        let is_relative = self.app.reader.lock().as_ref().is_some_and(|reader| reader.is_gtk4);
        let system = if is_relative { OF_WINDOW } else { OF_SCREEN };
        let mut area = self.extents(element, system).await?;
        let hidden = || codes::OUT_OF_VIEW.error(format!("{} is out of view", element.words()));
        let clips =
            |it: &&Element| ["scroll pane", "list", "table", "tree", "tree table"].contains(&toolkit_role(&it.data));
        for frame in
            elements.ancestors(element).take_while(|it| !holds_popup(it) && it.role != "combobox").filter(clips)
        {
            area = area.within(self.extents(frame, system).await?).ok_or_else(hidden)?;
        }
        let corner = (window.area.x + window.shadow.0, window.area.y + window.shadow.1);
        let area = area.scaled(scale, if is_relative { corner } else { (0, 0) });
        let area = area.within(if is_in_popup { area } else { window.area }).ok_or_else(hidden)?;
        Ok(ScreenPoint { area, window, is_in_popup, is_for_menu: is_in_popup || holds_popup(element) })
    }

    /// As `place_of`, for an element that must be able to take input.
    pub async fn reach(&self, elements: &Elements, element: &Element) -> Result<ScreenPoint> {
        check_enabled(element)?;
        let process = self.process.number;
        // Qt lists the options of a closed combo box too.
        if is_option(elements, element) && !self.display.run(move |server| server.shows_menu(process)).await? {
            let error = codes::OUT_OF_VIEW.error(format!("{} is in a list that is closed", element.words()));
            return Err(error.with_hint("Open it first, or call setValue() on its combo box."));
        }
        let place = self.place_of(elements, element).await?;
        if !place.is_in_popup {
            self.check_unblocked(&place.window).await?;
        }
        Ok(place)
    }

    /// A window behind a modal dialog would ignore input.
    pub async fn check_unblocked(&self, window: &Window) -> Result<()> {
        let windows = self.windows().await?;
        let mut in_front = windows.iter().take_while(|other| other.id != window.id);
        let Some(dialog) = in_front.find(|other| other.is_modal && other.is_shown) else { return Ok(()) };
        Err(codes::COVERED.error(format!("the dialog {} must be answered first", quote(&dialog.title))))
    }

    async fn locate(&self, target: &Target) -> Result<ScreenPoint> {
        let Target::Point([x, y]) = *target else {
            let found = self.find(target).await?;
            return self.reach(&found.elements, found.element()).await;
        };
        let window = self.front().await?;
        let area = Area { x: x as i32, y: y as i32, width: 1, height: 1 }.scaled(1, (window.area.x, window.area.y));
        let (process, is_inside) = (self.process.number, area.within(window.area).is_some());
        let is_in_popup = self.display.run(move |server| server.shows_menu(process)).await?;
        if !is_inside && !is_in_popup {
            let Area { width, height, .. } = window.area;
            return Err(BAD_ARGUMENT.error(format!("[{x}, {y}] is outside the window, which is {width} by {height}")));
        }
        Ok(ScreenPoint { area, window, is_in_popup, is_for_menu: is_in_popup })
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

    async fn extents(&self, element: &Element, system: u32) -> Result<Area> {
        let (x, y, width, height) =
            self.bus.call(object_of(&element.data), ("Component", "GetExtents"), &system).await?;
        Ok(Area { x, y, width, height })
    }
}

pub fn check_enabled(element: &Element) -> Result<()> {
    let disabled = || codes::DISABLED.error(format!("{} is disabled", element.words()));
    element.data.states.enabled.then_some(()).ok_or_else(disabled)
}

/// Whether it is one of a combo box's.
fn is_option(elements: &Elements, element: &Element) -> bool {
    ITEMS.contains(&element.role) && elements.ancestors(element).any(|it| it.data.role == Role::ComboBox)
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
