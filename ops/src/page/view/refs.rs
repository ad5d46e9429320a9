//! From the refs in a locator to the document and the elements that they stand for.

use std::borrow::Cow;

use serde_json::{Value, json, value::to_raw_value};

use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::page::Driver;
use crate::page::locate::Target;
use crate::tab::document::DocumentRef;
use crate::view::{Key, parse_ref};

/// Quotes inside a JSON string are escaped, so this cannot match within a selector or a name.
const REF_STEP: &str = r#""kind":"ref""#;

impl Target {
    /// The root element of a document; without a place, of the request's frame.
    pub(in crate::page) fn whole(place: Option<DocumentRef>) -> Self {
        Self { steps: Vec::new(), text: "the page".into(), strict: false, place }
    }

    pub(super) fn of_ref(name: &str) -> Result<Self> {
        let step = json::read(&json::write(&json!({ "kind": "ref", "ref": name }))?)?;
        Ok(Self { steps: vec![step], text: format!("ref({})", json::write(&name)?), strict: true, place: None })
    }
}

impl Driver<'_> {
    pub(super) fn key_of(&self, name: &str) -> Result<Key> {
        self.tab.view.lock().refs.key(parse_ref(name)?)
    }

    /// The target as the engine takes it. Its first ref decides the document, unless a frame is entered before it.
    pub(in crate::page) fn follow_refs<'a>(&self, target: &'a Target) -> Result<Cow<'a, Target>> {
        if !target.steps.iter().any(|step| step.get().contains(REF_STEP)) {
            return Ok(Cow::Borrowed(target));
        }
        let mut steps = target.steps.iter().map(|step| json::read(step.get())).collect::<Result<Vec<Value>>>()?;
        let before_frames = steps.iter().position(|step| step["kind"] == "frame").unwrap_or(steps.len());
        let mut place = target.place.clone();
        let (near, framed) = steps.split_at_mut(before_frames);
        self.fill_in_ids(near, &mut place)?;
        if json::write(&framed)?.contains(REF_STEP) {
            let message = format!("{} has a ref behind a frame locator", target.text);
            return Err(codes::BAD_ARGUMENT.error(message).with_hint("Start from tab.ref(), which knows its frame."));
        }
        let steps: serde_json::Result<Vec<Raw>> = steps.iter().map(to_raw_value).collect();
        let steps = steps.map_err(|cause| codes::BAD_ARGUMENT.error(cause.to_string()))?;
        Ok(Cow::Owned(Target { steps, place, text: target.text.clone(), strict: target.strict }))
    }

    fn fill_in_ids(&self, steps: &mut [Value], place: &mut Option<DocumentRef>) -> Result<()> {
        for step in steps.iter_mut().filter_map(Value::as_object_mut) {
            if let Some(inner) = step.get_mut("steps").and_then(Value::as_array_mut) {
                self.fill_in_ids(inner, place)?;
            }
            let Some(name) = step.get("ref").and_then(Value::as_str) else { continue };
            let key = self.key_of(name)?;
            if place.is_none() {
                *place = self.place_of(key.source);
            }
            let is_here = place.as_ref().is_some_and(|place| place.document == key.source);
            step.insert("id".to_owned(), if is_here { key.id } else { 0 }.into());
        }
        Ok(())
    }

    /// Where a document is, if it is still shown.
    pub(super) fn place_of(&self, document: u64) -> Option<DocumentRef> {
        self.tab.state.lock().frames.documents().find(|it| it.id == document).map(|it| it.place())
    }
}
