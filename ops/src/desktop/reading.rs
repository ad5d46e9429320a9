//! What a script sees of an application: its tree as numbered lines, and its window as a picture.

use std::path::Path;
use std::time::Duration;

use atspi_common::Role;
use tokio::time::sleep;

use super::bus::refused;
use super::codes;
use super::driver::AppDriver;
use super::tree::Extent;
use super::x11::Picture;
use crate::error::Result;
use crate::json::Bytes;
use crate::notice::NoticeKind;
use crate::text::quote;
use crate::view::{self, Earlier, Options, Scene};

/// Toolkits paint a frame after the event that calls for it, and nothing tells another program when they have.
const FRAME: Duration = Duration::from_millis(40);
const MOST_FRAMES: usize = 8;
const MOST_UNPAINTED_FRAMES: usize = 50;

impl AppDriver<'_> {
    pub async fn state(&self, options: &Options) -> Result<String> {
        let (windows, elements) =
            self.call.attempt(|| async { Ok((self.windows().await?, self.read(Extent::All).await?)) }).await?;
        let (front, has_menu) = (self.keyboard_window(&windows), self.shows_menu().await?);
        self.tell_of_new_windows(true).await?;
        let (refs, memory) = (&mut *self.call.desktop.refs.lock(), &mut *self.app.memory.lock());
        memory.describe(&elements);
        let mut tree = elements.tree(self.app.source);
        let start = options.from.as_ref().map(|from| view::parse_cursor(from, refs)).transpose()?;
        if let Some(start) = start {
            let gone = || codes::STALE_INDEX.error("the element to go on from no longer shows");
            tree = view::rest_from(tree, start).ok_or_else(gone)?;
        }
        let (app, title) = (quote(&self.process.id), quote(&front.title));
        let mut header = format!("App: {app}, Window: {}, Title: {title}.", front.id);
        if has_menu
            && !elements
                .iter()
                .any(|it| elements.is_in_menu(it) || it.data.role == Role::Window || it.role == "listitem")
        {
            header += " A pop-up is open that is not in the tree: see app.getScreenshot().";
        }
        let earlier = memory.baselines.get(&self.window).filter(|_| options.diff && options.is_overview());
        let earlier = earlier.map(|tree| Earlier { tree, header: format!("{header} Changes since the last state:") });
        let text = view::render(&Scene { header, tree: &tree, earlier, start }, options, refs)?;
        if options.is_overview() {
            memory.baselines.insert(self.window, tree);
        }
        Ok(text)
    }

    /// A PNG.
    pub async fn screenshot(&self, path: Option<&Path>) -> Result<Bytes> {
        let mut picture = self.call.attempt(|| self.still_picture()).await?;
        self.hide_shown_secrets(&mut picture).await?;
        if picture.is_covered {
            let text = "Another window lies over the application's. That part of the screenshot is grey.";
            self.call.services.outbox.notify(NoticeKind::Policy, "covered", text.to_owned());
        }
        let png = self.display.run(move |_| Ok(picture.png().map_err(refused)?)).await?;
        path.map(|path| self.call.policy.files().write(path, &png)).transpose()?;
        Ok(Bytes::new(png))
    }

    /// Two equal frames, or the last of a window that keeps changing or stays covered.
    async fn still_picture(&self) -> Result<Picture> {
        let (front, process) = (self.front().await?, self.process.number);
        let capture = || self.display.run(move |server| server.capture(front.id, process));
        if !front.is_shown || capture().await?.is_covered {
            self.activate(front.id).await?;
            self.display.change().await;
        }
        let (mut earlier, mut frames) = (None::<Picture>, 0);
        loop {
            let next = capture().await?;
            frames += 1;
            let is_last = frames >= if next.is_unpainted { MOST_UNPAINTED_FRAMES } else { MOST_FRAMES };
            if earlier.as_ref().is_none_or(|earlier| earlier.layers != next.layers) {
                let layers = next.layers.clone();
                self.display.run(move |server| server.wipe(&layers)).await?;
                frames = 0;
            } else if is_last || (!next.is_unpainted && !next.is_covered && earlier.as_ref() == Some(&next)) {
                return Ok(next);
            }
            earlier = Some(next);
            self.settle().await?;
            sleep(FRAME).await;
        }
    }

    /// A password field draws dots by itself, until it is told to show its text.
    async fn hide_shown_secrets(&self, picture: &mut Picture) -> Result<()> {
        let elements = match self.read(Extent::Controls(None)).await {
            Ok(elements) => elements,
            Err(error) if error.is(codes::NO_TREE) => return Ok(()),
            Err(error) => return Err(error),
        };
        for field in elements.iter().filter(|it| it.is_secret && it.data.role != Role::PasswordText) {
            match self.place_of(&elements, field).await {
                Ok(place) => picture.blank(place.area),
                Err(error) if error.is(codes::OUT_OF_VIEW) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
