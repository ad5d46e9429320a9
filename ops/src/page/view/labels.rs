//! Refs drawn on the page for its picture, and what lies under a point.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cdp::remote::Remote;
use crate::error::Result;
use crate::input::Point;
use crate::page::Driver;
use crate::page::engine::{Operation, Walk};
use crate::page::locate::Target;
use crate::tab::document::{Document, Element, NodeId};
use crate::view::{self, Key};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labels {
    Controls,
    Refs(Vec<String>),
}

/// Takes the labels away again.
#[derive(Default)]
pub struct Drawn(Vec<Arc<Document>>);

impl Drop for Drawn {
    fn drop(&mut self) {
        self.0.iter().for_each(|document| document.tell("drawLabels", Remote::from_value(&[(); 0])));
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Probe {
    #[serde(flatten)]
    point: Point,
    /// Whether elements that are no controls count.
    all: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Probed {
    Frame { owner: NodeId, point: Point, selector: String },
    Elements(Vec<(u32, Value)>),
}

#[derive(Serialize)]
pub struct Hit {
    /// The selector of each frame on the way, from the outside in.
    frames: Vec<String>,
    /// Each with the number of its ref.
    elements: Vec<(usize, Value)>,
}

impl Driver<'_> {
    pub async fn draw_labels(&self, labels: &Labels, on_whole_page: bool) -> Result<Drawn> {
        let keys = match labels {
            Labels::Controls => self.controls(on_whole_page).await?,
            Labels::Refs(names) => names.iter().map(|name| self.key_of(name)).collect::<Result<_>>()?,
        };
        let mut by_document: BTreeMap<u64, Vec<(u32, String)>> = BTreeMap::new();
        for key in keys {
            let text = format!("e{}", self.tab.view.lock().refs.number(key));
            by_document.entry(key.source).or_default().push((key.id, text));
        }
        let mut drawn = Drawn::default();
        for (source, labels) in by_document {
            let Some(place) = self.place_of(source) else { continue };
            let document = self.document_at(&place)?;
            drawn.0.push(document.clone());
            document.ask::<()>("drawLabels", Remote::from_value(&labels)).await?;
        }
        Ok(drawn)
    }

    async fn controls(&self, on_whole_page: bool) -> Result<Vec<Key>> {
        let source = self.document(self.frame).await?.id;
        let walk = if on_whole_page { Walk::WHOLE } else { Walk::SCREEN };
        let tree = self.read_view(&Target::whole(None), source, walk, None).await?.value.tree;
        Ok(view::controls_in(&tree, on_whole_page))
    }

    pub async fn elements_at(&self, mut probe: Probe) -> Result<Hit> {
        let mut hit = Hit { frames: Vec::new(), elements: Vec::new() };
        let mut next = Some(self.document(self.frame).await?);
        while let Some(document) = next.take() {
            // The walk of the screen is what tells the engine about closed roots and listeners.
            self.tell_of_listeners(document.id).await;
            self.read_all(&Target::whole(Some(document.place())), Operation::View(Walk::SCREEN)).await?;
            match document.ask("elementsAt", Remote::from_value(&probe)).await? {
                Probed::Frame { owner, point, selector } => {
                    hit.frames.push(selector);
                    probe.point = point;
                    next = self.enter(Element::new(&document, owner)).await?;
                }
                Probed::Elements(elements) => {
                    let refs = &mut self.tab.view.lock().refs;
                    let numbered = |(id, info)| (refs.number(Key { source: document.id, id }), info);
                    hit.elements = elements.into_iter().map(numbered).collect();
                }
            }
        }
        Ok(hit)
    }
}
