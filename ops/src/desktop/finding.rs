//! Reads an application's elements, and finds the one that a script means.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use atspi_common::State;

use super::codes;
use super::driver::{AppDriver, window_showing};
use super::request::{Query, Target};
use super::tree::{Address, Element, Elements, Extent, Reader};
use super::x11::Window;
use crate::error::Result;
use crate::text::quote;
use crate::view::Key;

const CANDIDATES_NAMED: usize = 5;

/// An element as it is now, among those that were read to find it.
pub struct Found {
    pub elements: Elements,
    place: usize,
}

impl Found {
    pub fn element(&self) -> &Element {
        self.elements.at(self.place)
    }

    pub fn with(elements: Elements, id: u32) -> Option<Self> {
        elements.place_of(id).map(|place| Self { elements, place })
    }

    /// Another element of the same read.
    pub fn moved_to(self, id: u32) -> Self {
        Self { place: self.elements.place_of(id).unwrap_or(self.place), ..self }
    }
}

impl AppDriver<'_> {
    pub async fn read(&self, extent: Extent) -> Result<Elements> {
        let kept = self.app.reader.lock().clone();
        let reader = match kept {
            Some(reader) => reader,
            None => Arc::new(Reader::connect(self.bus, &self.process).await?),
        };
        *self.app.reader.lock() = Some(reader.clone());
        self.is_reading.store(true, Ordering::Relaxed);
        let branches = reader.read(self.bus, &extent).await;
        self.is_reading.store(false, Ordering::Relaxed);
        let (mut branches, all) = (branches?, self.all_windows().await?);
        if self.window.is_some() {
            let own = self.windows().await?;
            let is_own = |window: &Window| own.iter().any(|it| it.id == window.id);
            branches.retain(|branch| window_showing(&all, &branch.data).is_none_or(is_own));
        }
        let mut elements = self.app.memory.lock().learn(branches);
        elements.block(|top| window_showing(&all, top).is_some_and(|window| window.blocker(&all).is_some()));
        Ok(elements)
    }

    pub async fn find(&self, target: &Target) -> Result<Found> {
        match target {
            Target::Index(index) => self.find_by_index(*index).await,
            Target::Query(query) => self.find_by_query(query).await,
            Target::Point(_) => Err(crate::codes::BAD_ARGUMENT.error("this action takes an element, not a point")),
        }
    }

    /// What keys would go to, if the application says.
    pub async fn find_focused(&self) -> Result<Found> {
        let (elements, windows) = (self.read(Extent::Controls(None)).await?, self.windows().await?);
        let wanted = self.keyboard_window(&windows).id;
        let is_there =
            |it: &&Element| window_showing(&windows, &elements.window_of(it).data).is_some_and(|it| it.id == wanted);
        let id = elements.iter().filter(|it| it.data.has(State::Focused)).find(is_there).map(|it| it.id);
        id.and_then(|id| Found::with(elements, id)).ok_or_else(|| codes::MISSING.error("no field has the focus"))
    }

    /// `None` if it no longer shows.
    pub async fn find_again(&self, id: u32) -> Result<Option<Found>> {
        let way = self.app.memory.lock().way_to(id);
        // It may have been moved.
        for extent in [Extent::Through(way), Extent::Controls(None)] {
            if let Some(found) = Found::with(self.read(extent).await?, id) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// For a message, with the index that a script can use.
    pub fn indexed_words(&self, element: &Element) -> String {
        let index = self.call.desktop.refs.lock().number(Key { source: self.app.source, id: element.id });
        format!("{} (index {index})", element.words())
    }

    async fn find_by_index(&self, index: usize) -> Result<Found> {
        let key = self.call.desktop.refs.lock().key(index).ok().filter(|key| key.source == self.app.source);
        let unknown = || codes::STALE_INDEX.error(format!("no state of this application has shown the index {index}"));
        let gone = || codes::STALE_INDEX.error(format!("the element with the index {index} no longer shows"));
        self.find_again(key.ok_or_else(unknown)?.id).await?.ok_or_else(gone)
    }

    async fn find_by_query(&self, query: &Query) -> Result<Found> {
        let extent = match query.role.as_deref() {
            Some("row") => Extent::All,
            None | Some("cell") => Extent::Controls(query.name.as_deref().and_then(Address::parse)),
            Some(_) => Extent::Controls(None),
        };
        let elements = self.read(extent).await?;
        let mut matches: Vec<_> = elements.iter().filter(|it| it.matches(query)).collect();
        // A field's label has its name too, and so may the panel around it.
        let is_label = |it: &&Element| matches!(it.role, "text" | "group");
        if !matches.iter().all(is_label) {
            matches.retain(|it| !is_label(it));
        }
        // And so has the field in a combo box.
        let combo_boxes: Vec<_> = matches.iter().filter(|it| it.role == "combobox").map(|it| it.id).collect();
        matches
            .retain(|it| it.role != "textbox" || !elements.ancestors(it).any(|above| combo_boxes.contains(&above.id)));
        // Older recordings counted those behind a dialog too.
        matches = Some(elements.foremost(matches.clone())).filter(|it| query.nth < Some(it.len())).unwrap_or(matches);
        let words = crate::json::write(query)?;
        if query.nth.is_none() && matches.len() > 1 {
            let describe =
                |it: &&Element| format!("{} in {}", self.indexed_words(it), quote(&elements.window_of(it).name));
            let named: Vec<_> = matches.iter().take(CANDIDATES_NAMED).map(describe).collect();
            return Err(codes::AMBIGUOUS.error(format!(
                "{} elements match {words}: {}",
                matches.len(),
                named.join(", ")
            )));
        }
        let id = matches.get(query.nth.unwrap_or(0)).map(|it| it.id);
        let missing = || codes::MISSING.error(format!("no element that shows matches {words}"));
        id.and_then(|id| Found::with(elements, id)).ok_or_else(missing)
    }
}
