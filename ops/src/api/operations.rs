//! The parts of requests, in the journal's terms.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::journal::operation::{Click, Operation, Position, Text};
use crate::journal::{TEXT_LIMIT, bounded};
use crate::json::{self, Raw};
use crate::page::evaluate::Script;
use crate::page::forms::{FormAction, Upload};
use crate::page::input::{KeyboardAction, MouseAction};
use crate::page::navigation::Destination;
use crate::page::pointer::{PointerAction, PointerOptions};
use crate::page::secret::Typing;

pub fn navigation(to: &Destination) -> Operation {
    match to {
        Destination::Url { url, .. } => Operation::Goto { url: bounded(url) },
        Destination::Reload => Operation::Reload,
        Destination::Back => Operation::GoBack,
        Destination::Forward => Operation::GoForward,
    }
}

pub fn pointing(action: &PointerAction, options: &PointerOptions) -> Operation {
    match action {
        _ if options.trial => Operation::Other,
        PointerAction::Click(clicks) => Operation::Click(Click {
            button: Some(format!("{:?}", clicks.button).to_lowercase()),
            count: clicks.click_count.unwrap_or(1),
            modifiers: options.modifiers.clone().unwrap_or_default(),
            position: options.position.map(|at| Position { x: at.x, y: at.y }),
        }),
        PointerAction::Hover => Operation::Hover,
        PointerAction::Tap => Operation::Tap,
    }
}

pub fn control(action: &FormAction) -> Operation {
    match action {
        FormAction::Fill { value, .. } => Operation::Fill(Text::Text(value.clone())),
        FormAction::Focus => Operation::Focus,
        FormAction::Blur => Operation::Blur,
        FormAction::SelectText { .. } => Operation::SelectText,
        FormAction::SelectStretch(_) => Operation::Input { text: None },
        FormAction::SelectOption { choices, .. } => {
            read(choices).map_or(Operation::Input { text: None }, |choices| Operation::Select { choices })
        }
        FormAction::Keys(action) => keys(action),
    }
}

pub fn keys(action: &KeyboardAction) -> Operation {
    match action {
        KeyboardAction::Down(key) | KeyboardAction::Up(key) => Operation::input(key),
        KeyboardAction::Press { chord, .. } => Operation::Press { key: chord.clone() },
        KeyboardAction::Type { text, .. } | KeyboardAction::InsertText(text) => {
            Operation::Type(Text::Text(text.clone()))
        }
    }
}

pub fn secret(name: &str, how: &Typing) -> Operation {
    let text = Text::Secret(name.to_owned());
    if matches!(how, Typing::Fill { .. }) { Operation::Fill(text) } else { Operation::Type(text) }
}

pub fn mouse(actions: &[MouseAction]) -> Operation {
    let points = actions.iter().filter_map(|action| match action {
        MouseAction::Move { to: at, .. }
        | MouseAction::Click { at, .. }
        | MouseAction::Wheel(at)
        | MouseAction::Tap(at) => Some(format!("{},{}", at.x, at.y)),
        MouseAction::Down(_) | MouseAction::Up(_) => None,
    });
    Operation::input(points.collect::<Vec<_>>().join(" "))
}

pub fn upload(upload: &Upload) -> Operation {
    match upload {
        Upload::Paths(paths) => Operation::Upload { paths: paths.clone() },
        Upload::Payloads(files) => {
            let names = files.iter().filter_map(|file| Some(read::<Value>(file)?["name"].as_str()?.to_owned()));
            Operation::input(names.collect::<Vec<_>>().join(", "))
        }
    }
}

pub fn script(Script { code, arguments, .. }: &Script) -> Operation {
    // Bytes travel as objects, and may be a file's.
    let without_bytes =
        |tokens: Vec<Value>| tokens.into_iter().filter(|it| !it.is_object() && !it.is_array()).collect();
    Operation::Evaluate { code: bounded(code.text()), arguments: read(arguments).map(without_bytes) }
}

/// `None` for a long value, which is not worth parsing.
pub fn read<T: DeserializeOwned>(value: &Raw) -> Option<T> {
    json::parse(Some(value.get()).filter(|text| text.len() <= TEXT_LIMIT)?).ok()
}
