//! A console message as DevTools shows it: its placeholders filled in, and its objects opened. No code of the page's runs.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::{BoxFuture, FutureExt, join_all};
use serde::Deserialize;

use crate::cdp::remote::{PreviewProperty, Remote};
use crate::cdp::{CdpSession, runtime};
use crate::tab::console::{Argument, LogEntry};
use crate::text::shortened;

const DEEPEST: usize = 4;
const MOST_PROPERTIES: usize = 30;
/// The browser would send every item of a longer list.
const LONGEST_LIST: usize = 1000;
const STRING_LENGTH: usize = 200;
const OBJECTS_PER_MESSAGE: usize = 60;

/// Reads the objects of one message.
struct Reader<'a> {
    session: &'a CdpSession,
    left: AtomicUsize,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Properties {
    result: Vec<Property>,
    internal_properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Property {
    name: String,
    /// Absent for a getter.
    value: Option<Remote>,
    enumerable: bool,
}

/// From what the browser told as it was logged, which is one level of each object.
pub(super) fn as_logged(entry: &LogEntry) -> String {
    let text = |argument: &Argument| match argument {
        Argument::Plain(text) => text.clone(),
        Argument::Object(object) => previewed(object),
    };
    fill_in(entry, entry.arguments.iter().map(text).collect())
}

/// Whether [`opened`] would say more.
pub(super) fn has_more(entry: &LogEntry) -> bool {
    entry.arguments.iter().any(|argument| matches!(argument, Argument::Object(object) if is_worth_opening(object)))
}

/// What lies deeper than the first level is as it is now, as when an object is expanded in DevTools.
pub(super) async fn opened(entry: &LogEntry, session: &CdpSession) -> String {
    let reader = &Reader { session, left: OBJECTS_PER_MESSAGE.into() };
    let texts = entry.arguments.iter().map(|argument| match argument {
        Argument::Plain(text) => std::future::ready(text.clone()).boxed(),
        Argument::Object(object) => reader.text(object, 0),
    });
    fill_in(entry, join_all(texts).await)
}

/// The page's process has already turned the values for `%d` and `%f` into numbers.
fn fill_in(entry: &LogEntry, texts: Vec<String>) -> String {
    let mut texts = texts.into_iter();
    let Some(first) = texts.next() else { return entry.text.clone() };
    let is_format = matches!(entry.arguments[0], Argument::Plain(_)) && texts.len() > 0;
    let (mut message, mut rest) = if is_format { (String::new(), first.as_str()) } else { (first.clone(), "") };
    while let Some((before, after)) = rest.split_once('%') {
        let filling = match after.chars().next() {
            Some('%') => Some("%".to_owned()),
            Some('c') => texts.next().map(|_style| String::new()),
            Some('s' | 'd' | 'i' | 'f' | 'o' | 'O') => texts.next(),
            _ => None,
        };
        message.extend([before, filling.as_deref().unwrap_or("%")]);
        rest = &after[usize::from(filling.is_some())..];
    }
    texts.fold(message + rest, |message, text| format!("{message} {text}"))
}

/// Nodes, windows, functions and the like are only named.
fn holds_data(object: &Remote) -> bool {
    let kinds = ["", "array", "map", "set", "proxy", "internal#entry"];
    let is_of_browser = ["Window", "Location", "Storage", "global"].contains(&&*object.class_name)
        || object.class_name.ends_with("Function");
    kinds.contains(&&*object.subtype) && !is_of_browser && !object.class_name.is_empty()
}

fn is_worth_opening(object: &Remote) -> bool {
    let count = object.description.as_deref().and_then(|it| it.rsplit_once('(')?.1.strip_suffix(')')?.parse().ok());
    let is_nested = |it: &PreviewProperty| it.r#type == "object" && it.value != "null";
    match &object.preview {
        _ if object.subtype == "error" => object.preview.is_none() || object.property("cause").is_some(),
        _ if !holds_data(object) || count.is_some_and(|count: usize| count > LONGEST_LIST) => false,
        Some(preview) if !["map", "set"].contains(&&*object.subtype) => {
            preview.overflow || preview.properties.iter().any(is_nested)
        }
        _ => true,
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, STRING_LENGTH))
}

fn previewed_value(property: &PreviewProperty) -> String {
    match &*property.r#type {
        "string" => quoted(&property.value),
        "function" => "ƒ".to_owned(),
        "accessor" => "(…)".to_owned(),
        _ => property.value.clone(),
    }
}

fn previewed(object: &Remote) -> String {
    let Some(preview) = object.preview.as_ref().filter(|_| holds_data(object) || object.subtype == "promise") else {
        return object.description.clone().unwrap_or_default();
    };
    let items = preview.properties.iter().map(|property| item(object, &property.name, previewed_value(property)));
    enclose(object, items.collect(), preview.overflow)
}

fn item(object: &Remote, name: &str, value: String) -> String {
    let is_listed = ["array", "map", "set"].contains(&&*object.subtype) && name.parse::<u32>().is_ok();
    if is_listed || object.subtype == "internal#entry" { value } else { format!("{name}: {value}") }
}

fn enclose(object: &Remote, mut items: Vec<String>, has_more: bool) -> String {
    items.extend(has_more.then(|| "…".to_owned()));
    match (&*object.subtype, object.description.as_deref().unwrap_or("Object")) {
        ("internal#entry", _) => items.join(" => "),
        ("array", _) => format!("[{}]", items.join(", ")),
        ("proxy", _) | (_, "Object") => format!("{{{}}}", items.join(", ")),
        (_, name) if items.is_empty() => name.to_owned(),
        (_, name) => format!("{name} {{{}}}", items.join(", ")),
    }
}

impl Reader<'_> {
    fn text<'a>(&'a self, value: &'a Remote, depth: usize) -> BoxFuture<'a, String> {
        async move {
            if value.object_id.is_none() {
                return if value.json().starts_with('"') { quoted(&value.text()) } else { value.text() };
            }
            let opened = if depth <= DEEPEST && is_worth_opening(value) { self.open(value, depth).await } else { None };
            opened.unwrap_or_else(|| match previewed(value) {
                _ if depth > 0 && value.class_name.ends_with("Function") => "ƒ".to_owned(),
                text if depth > 0 && value.subtype != "error" => shortened(&text, STRING_LENGTH),
                text => text,
            })
        }
        .boxed()
    }

    async fn open(&self, object: &Remote, depth: usize) -> Option<String> {
        let Properties { result: mut own, internal_properties: internal } = self.properties(object).await?;
        let value_in = |all: &[Property], name| all.iter().find(|it| it.name == name)?.value.clone();
        match &*object.subtype {
            "error" => {
                let cause = self.text(&value_in(&own, "cause")?, depth + 1).await;
                return Some(format!("{}\nCaused by: {cause}", previewed(object)));
            }
            "proxy" => return Some(self.text(&value_in(&internal, "[[Target]]")?, depth).await),
            "map" | "set" => own = self.properties(&value_in(&internal, "[[Entries]]")?).await?.result,
            _ => {}
        }
        own.retain(|property| property.enumerable);
        // The browser's own objects have their fields on their prototypes, which only a preview reads.
        if own.is_empty() && object.preview.is_some() && !["map", "set"].contains(&&*object.subtype) {
            return None;
        }
        let depth = depth + usize::from(object.subtype != "internal#entry");
        let items = own.iter().take(MOST_PROPERTIES).map(|property| self.item(object, property, depth));
        Some(enclose(object, join_all(items.collect::<Vec<_>>()).await, own.len() > MOST_PROPERTIES))
    }

    async fn item(&self, object: &Remote, Property { name, value, .. }: &Property, depth: usize) -> String {
        let logged = object.preview.as_ref().and_then(|it| it.properties.iter().find(|it| it.name == *name));
        // The page may have changed it since.
        let value =
            match (logged.filter(|it| (it.r#type != "object" || it.value == "null") && !it.value.contains('…')), value)
            {
                (Some(logged), _) => previewed_value(logged),
                (None, Some(value)) => self.text(value, depth).await,
                (None, None) => "(…)".to_owned(),
            };
        item(object, name, value)
    }

    async fn properties(&self, object: &Remote) -> Option<Properties> {
        self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok()?;
        let ask = runtime::GetPropertiesParams::new(object.object_id.clone()?);
        self.session.send(runtime::GetPropertiesParams { own_properties: Some(true), ..ask }).read().await.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(texts: &[&str]) -> String {
        let mut entry = LogEntry::new("log", "", 0.0, &Default::default(), Vec::new(), 0);
        entry.arguments = texts.iter().map(|text| Argument::Plain((*text).to_owned())).collect();
        as_logged(&entry)
    }

    #[test]
    fn placeholders_are_filled_in_and_no_value_is_lost() {
        assert_eq!(filled(&["%c%s: 5%% of %d %s%", "color: red", "a", "3"]), "a: 5% of 3 %s%");
        let (mut random, pieces) = (fastrand::Rng::with_seed(24), ["%", "%s", "%o", "é", "d", " "]);
        for _ in 0..crate::fuzz_rounds(2000) {
            let format: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let message = filled(&[&format, "1", "2%s", "3"]);
            assert_eq!(message.matches(char::is_numeric).collect::<String>(), "123", "{format}");
        }
    }
}
