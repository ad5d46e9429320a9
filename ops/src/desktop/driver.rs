//! One request to one approved application: finding its elements and windows, and watching that it lives.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::bus::Bus;
use super::codes;
use super::elements::{Element, Elements};
use super::process::Process;
use super::reader::Reader;
use super::request::{Action, Query, Target};
use super::session::{App, Call};
use super::x11::{Aim, Display, Stroke, Window};
use crate::error::{Error, Result};
use crate::progress::{Checkpoint, Progress, Receipt};
use crate::text::quote;

/// How often a slow request asks whether the application still answers, and how long an answer may take.
const PULSE: Duration = Duration::from_millis(250);
const SILENCE: Duration = Duration::from_secs(1);

pub struct AppDriver<'a> {
    pub call: Call<'a>,
    pub display: &'a Display,
    pub bus: &'a Bus,
    pub progress: &'a Progress,
    pub app: Arc<App>,
    pub process: Process,
    /// The window that the script keeps to.
    pub window: Option<u32>,
    /// Set while one long read is under way.
    is_reading: AtomicBool,
}

/// An element as it is now, among those that were read to find it.
pub struct Found {
    pub reader: Arc<Reader>,
    pub elements: Elements,
    place: usize,
}

/// Input on its way. If it has not left when this is dropped, it never will, and the outcome is as it was.
struct Sending<'a> {
    before: Checkpoint<'a>,
    is_settled: Arc<AtomicBool>,
}

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        if !self.is_settled.swap(true, Ordering::SeqCst) {
            self.before.restore();
        }
    }
}

impl Found {
    pub fn element(&self) -> &Element {
        &self.elements.0[self.place]
    }
}

impl<'a> AppDriver<'a> {
    pub fn new(call: Call<'a>, app: Arc<App>, process: Process, window: Option<u32>) -> Self {
        let Call { system, progress, .. } = call;
        let (display, bus) = (&system.display, &system.bus);
        Self { call, display, bus, progress, app, process, window, is_reading: AtomicBool::new(false) }
    }

    pub async fn act(&self, target: Option<&Target>, action: &Action) -> Result<()> {
        let needed = || target.ok_or_else(|| crate::codes::BAD_ARGUMENT.error("this action needs a target"));
        match action {
            Action::Click(click) => self.click(needed()?, click).await,
            Action::Drag(to) => self.drag(needed()?, to).await,
            Action::Scroll { direction, distance } => self.scroll(needed()?, *direction, *distance).await,
            Action::PressKey { key, duration_ms } => self.press_key(key, *duration_ms).await,
            Action::TypeText(text) => self.type_text(text).await,
            Action::Paste(text) => self.paste(text).await,
            Action::SetValue(value) => self.set_value(needed()?, value).await,
            Action::SelectText(stretch) => self.select_text(needed()?, stretch).await,
            Action::Perform(name) => self.perform(needed()?, name).await,
        }?;
        self.settle().await
    }

    /// Does the work once the application has shown that it answers, so that no input waits in its queue and no thread
    /// on its bus. If it stops answering or closes, that is what the error says.
    pub async fn supervise<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.settle().await?;
        let answer = tokio::select! {
            biased;
            answer = work => answer,
            closed = self.watch() => Err(closed),
        };
        answer.map_err(|error| if self.is_running() { error } else { self.closed() })
    }

    /// Waits until the application has dealt with all that was sent. Closing is one way to.
    pub async fn settle(&self) -> Result<()> {
        self.answer_to(self.ping()).await
    }

    /// If time runs out meanwhile, the application is to blame. Afterwards it no longer is.
    async fn answer_to<T>(&self, question: impl Future<Output = Result<T>>) -> Result<T> {
        let earlier = self.progress.obstacle().filter(codes::may_pass);
        self.progress.set_obstacle(Some(self.hung()));
        let answer = question.await;
        self.progress.set_obstacle(Some(earlier.unwrap_or_else(|| self.slow())));
        answer
    }

    /// The windows that the script may use, the front one first. With one to keep to, that and its dialogs.
    pub async fn windows(&self) -> Result<Vec<Window>> {
        let all = self.all_windows().await?;
        let parent_of = |id: &u32| all.iter().find(|window| window.id == *id)?.parent;
        let is_within = |window: &&Window| {
            let mut lineage = std::iter::successors(Some(window.id), parent_of).take(all.len());
            self.window.is_none_or(|kept| lineage.any(|id| id == kept))
        };
        let windows: Vec<_> = all.iter().filter(is_within).cloned().collect();
        match (windows.is_empty(), self.window) {
            (false, _) => Ok(windows),
            (true, Some(id)) => Err(codes::APP_CLOSED.error(format!("the window {id} has closed"))),
            (true, None) => Err(codes::NO_WINDOW.error(format!("{} has no window open", quote(&self.process.id)))),
        }
    }

    pub async fn front(&self) -> Result<Window> {
        Ok(self.windows().await?.swap_remove(0))
    }

    pub async fn activate(&self, window: u32) -> Result<()> {
        self.display.run(move |server| server.activate(window)).await
    }

    /// Sends input, or asks for `window` to be brought forward so that a later attempt can.
    pub async fn send(&self, aim: Aim, strokes: Vec<Stroke>, window: u32) -> Result<()> {
        let sending = Sending { before: self.progress.checkpoint(), is_settled: Arc::default() };
        let input = self.display.send_unless_withdrawn(aim, strokes, sending.is_settled.clone());
        let sent = self.progress.send(input, |_| Receipt::Possible).await;
        drop(sending);
        let Err(refusal) = sent else { return Ok(()) };
        if refusal.is(codes::COVERED) {
            self.activate(window).await?;
        }
        Err(refusal)
    }

    /// For an action that goes over the accessibility bus.
    pub async fn deliver<T>(&self, action: impl Future<Output = Result<T>>) -> Result<T> {
        self.progress.send(self.answer_to(action), |_| Receipt::Possible).await
    }

    /// All that shows, or with `through` only what lies beside those paths.
    pub async fn read(&self, through: Option<HashSet<String>>) -> Result<(Arc<Reader>, Elements)> {
        let kept = self.app.reader.lock().clone().filter(|reader| !reader.is_worn());
        let reader = match kept {
            Some(reader) => reader,
            None => Arc::new(Reader::connect(self.bus, &self.process).await?),
        };
        *self.app.reader.lock() = Some(reader.clone());
        // An application can answer the display and not its bus.
        reader.greet(self.bus).await?;
        self.is_reading.store(true, Ordering::Relaxed);
        let windows = reader.read(self.bus, through).await;
        self.is_reading.store(false, Ordering::Relaxed);
        let mut windows = windows?;
        if self.window.is_some() {
            let (all, own) = (self.all_windows().await?, self.windows().await?);
            let is_own = |window: &Window| own.iter().any(|it| it.id == window.id);
            windows.retain(|branch| window_showing(&all, &branch.data).is_none_or(is_own));
        }
        Ok((reader, self.app.memory.lock().learn(windows)))
    }

    pub async fn find(&self, target: &Target) -> Result<Found> {
        match target {
            Target::Index(index) => self.find_by_index(*index).await,
            Target::Query(query) => self.find_by_query(query, |_, _| true).await,
            Target::Point(_) => Err(crate::codes::BAD_ARGUMENT.error("this action takes an element, not a point")),
        }
    }

    pub async fn find_by_query(&self, query: &Query, counts: impl Fn(&Elements, &Element) -> bool) -> Result<Found> {
        let (reader, elements) = self.read(None).await?;
        let is_match = |place: &usize| elements.0[*place].matches(query) && counts(&elements, &elements.0[*place]);
        let mut places: Vec<usize> = (0..elements.0.len()).filter(is_match).collect();
        // A field's label has its name too.
        let is_text = |place: &usize| elements.0[*place].role == "text";
        if !places.iter().all(is_text) {
            places.retain(|place| !is_text(place));
        }
        let words = crate::json::write(query)?;
        match (places.get(query.nth.unwrap_or(0)), places.len()) {
            (None, _) => Err(codes::MISSING.error(format!("no element that shows matches {words}"))),
            (_, count @ 2..) if query.nth.is_none() => {
                Err(codes::AMBIGUOUS.error(format!("{count} elements match {words}")))
            }
            (Some(&place), _) => Ok(Found { reader, elements, place }),
        }
    }

    /// The field that keys would go to, if the application says.
    pub async fn find_focused(&self) -> Result<Found> {
        let (reader, elements) = self.read(None).await?;
        let is_focused =
            |(_, it): &(usize, &Element)| it.data.states.focused && elements.window_of(it).data.states.active;
        // Several may claim it.
        let claims = elements.0.iter().enumerate().filter(is_focused);
        let likeliest = claims.max_by_key(|(_, it)| (it.is_secret, it.data.states.editable));
        let (place, _) = likeliest.ok_or_else(|| codes::MISSING.error("no field has the focus"))?;
        Ok(Found { reader, elements, place })
    }

    async fn find_by_index(&self, index: usize) -> Result<Found> {
        let key = self.call.desktop.refs.lock().key(index).ok().filter(|key| key.source == self.app.source);
        let unknown = || codes::STALE_INDEX.error(format!("no state of this application has shown the index {index}"));
        let id = key.ok_or_else(unknown)?.id;
        let way = self.app.memory.lock().way_to(id);
        // It may have been moved.
        for through in [Some(way), None] {
            let (reader, elements) = self.read(through).await?;
            if let Some(place) = elements.0.iter().position(|element| element.id == id) {
                return Ok(Found { reader, elements, place });
            }
        }
        Err(codes::STALE_INDEX.error(format!("the element with the index {index} no longer shows")))
    }

    async fn all_windows(&self) -> Result<Vec<Window>> {
        let process = self.process.number;
        self.display.run(move |server| server.windows(Some(process))).await
    }

    async fn ping(&self) -> Result<()> {
        match self.all_windows().await?.first() {
            Some(window) => self.display.ping(window.id).await,
            None => Ok(()),
        }
    }

    /// Ends when the application does. A large tree gets the time that it needs, while the application answers.
    async fn watch(&self) -> Error {
        loop {
            sleep(PULSE).await;
            if !self.is_running() {
                // An action whose last step closed it has yet to see that.
                sleep(SILENCE).await;
                return self.closed();
            }
            if timeout(SILENCE, self.ping()).await.is_err() {
                // A connection that has failed fails the work too.
                drop(self.settle().await);
            } else if self.is_long_read() {
                self.progress.restart_default_limit();
            }
        }
    }

    /// A read that is only one of many attempts must not put the end off for ever.
    fn is_long_read(&self) -> bool {
        self.is_reading.load(Ordering::Relaxed)
            && self.progress.obstacle().is_none_or(|obstacle| !codes::may_pass(&obstacle))
    }

    fn is_running(&self) -> bool {
        Process::is_running(self.process.number, self.process.started)
    }

    fn hung(&self) -> Error {
        codes::APP_HUNG.error(format!("{} is not answering", quote(&self.process.id)))
    }

    fn slow(&self) -> Error {
        codes::APP_SLOW.error(format!("{} answers, but has not finished", quote(&self.process.id)))
    }

    fn closed(&self) -> Error {
        codes::APP_CLOSED.error(format!("{} has closed", quote(&self.process.id)))
    }
}

/// The window that a tree's top element stands for: by its title, and then by its place. A pop-up has none.
pub fn window_showing<'a>(windows: &'a [Window], top: &xa11y::ElementData) -> Option<&'a Window> {
    let title = top.name.as_deref().unwrap_or_default();
    let distance = |window: &Window| {
        top.bounds.map_or(0, |it| it.x.abs_diff(window.area.x).saturating_add(it.y.abs_diff(window.area.y)))
    };
    let is_popup = ["window", "popup menu", "menu", "tool tip", "list"].contains(&super::reader::toolkit_role(top));
    windows
        .iter()
        .filter(|_| !is_popup)
        .min_by_key(|window| (!window.title.starts_with(title) || title.is_empty(), distance(window)))
}
