//! Turns what a cell threw into a failure that points at the text its author wrote.

use std::collections::{HashMap, VecDeque};

use deno_core::v8;
use serde::Deserialize;
use serde_json::Value;
use tabshell_ops::Error;

use super::protocol::CellId;
use super::state::{Owned, State, owner};
use super::syntax::{Position, Source, SyntaxError};
use super::values;
use crate::codes;
use crate::failure::{Failure, Location, MESSAGE_LIMIT};
use crate::text::{abbreviate, elide};

const CALLERS_SHOWN: usize = 3;
const MAX_CELLS_KEPT: usize = 1000;
const MAX_CELL_BYTES_KEPT: usize = 32 << 20;
/// Few are ever reported, and a loop that never yields can reject more promises than the heap holds.
const MAX_REJECTIONS_KEPT: usize = 10_000;
const PAGE_GLOBALS: [&str; 4] = ["document", "window", "location", "localStorage"];

/// The text of each cell and module, by the name that V8 knows it by. tabshell's own scripts are not
/// here, so stacks leave them out.
#[derive(Default)]
pub struct Sources {
    by_name: HashMap<String, Source>,
    /// The latest cells with their sizes, oldest first.
    cells: VecDeque<(CellId, usize)>,
    cell_bytes: usize,
}

impl Sources {
    pub fn add(&mut self, name: String, source: Source) {
        self.by_name.insert(name, source);
    }

    /// The text that V8 was given.
    pub fn code(&self, name: &str) -> Option<&str> {
        self.by_name.get(name).map(Source::code)
    }

    /// Returns the cell's name.
    pub fn add_cell(&mut self, cell: CellId, source: Source) -> String {
        while (self.cells.len() >= MAX_CELLS_KEPT || self.cell_bytes > MAX_CELL_BYTES_KEPT)
            && let Some((oldest, size)) = self.cells.pop_front()
        {
            self.by_name.remove(&cell_name(oldest));
            self.cell_bytes -= size;
        }
        self.cells.push_back((cell, source.code().len()));
        self.cell_bytes += source.code().len();
        self.add(cell_name(cell), source);
        cell_name(cell)
    }

    /// `name:line:column` in the author's text, for a line and column of the code that ran. All count from 1.
    pub fn locate(&self, name: &str, line: usize, column: usize) -> Option<String> {
        let generated = Position { line: line.checked_sub(1)?, column: column.checked_sub(1)? };
        Some(format_location(name, self.by_name.get(name)?.original_position(generated)))
    }

    /// Reads a frame of a stack that `formatStack` wrote. For a missing name V8 often points at the start of the
    /// statement, so the name is looked for on that line.
    fn parse_frame(&self, frame: &str, missing_name: Option<&str>) -> Option<Location> {
        let location = frame.strip_suffix(')').and_then(|named| named.rsplit_once(" (")).map_or(frame, |(_, it)| it);
        let mut parts = location.rsplitn(3, ':');
        let (column, line): (usize, usize) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let name = parts.next()?;
        let position = Position { line: line.checked_sub(1)?, column: column.checked_sub(1)? };
        let text = self.by_name.get(name)?;
        let position = missing_name.and_then(|missing| text.find_on_line(missing, position)).unwrap_or(position);
        let (excerpt, caret) = text.excerpt(position);
        let mut source = name.to_owned();
        abbreviate(&mut source, 300);
        Some(Location { source, line, column: position.column + 1, excerpt, caret })
    }
}

fn format_location(name: &str, position: Position) -> String {
    format!("{name}:{}:{}", position.line + 1, position.column + 1)
}

fn cell_name(cell: CellId) -> String {
    format!("cell-{cell}")
}

/// Why code could not be loaded.
pub struct LoadError {
    pub error: Error,
    pub location: Option<String>,
    /// What a module threw, if one had to run. The script gets this and not `error`.
    thrown: Option<v8::Global<v8::Value>>,
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self { error, location: None, thrown: None }
    }
}

impl LoadError {
    pub fn from_syntax_error(name: &str, cause: &SyntaxError) -> Box<Self> {
        Box::new(Self { error: cause.error(), location: Some(format_location(name, cause.position)), thrown: None })
    }

    /// Nothing is thrown when a module is terminated.
    pub fn from_exception(scope: &mut v8::PinScope, thrown: Option<v8::Local<v8::Value>>) -> Box<Self> {
        let thrown = thrown.map(|thrown| v8::Global::new(scope, thrown));
        Box::new(Self { thrown, ..codes::CANCELLED.error("loading was stopped").into() })
    }

    /// For what V8 said while it compiled or linked.
    pub fn from_message(scope: &mut v8::PinScope, message: Option<v8::Local<v8::Message>>) -> Box<Self> {
        let Some(message) = message else { return Self::from_exception(scope, None) };
        let text = message.get(scope).to_rust_string_lossy(scope);
        let error = codes::SYNTAX.error(text.trim_start_matches("Uncaught ").trim_start_matches("SyntaxError: "));
        let name = message.get_script_resource_name(scope).and_then(|name| values::text(scope, name));
        let (line, column) = (message.get_line_number(scope), message.get_start_column().saturating_add(1));
        let state = State::of(scope);
        let location = name.zip(line).and_then(|(name, line)| state.sources.borrow().locate(&name, line, column));
        Box::new(Self { error, location, thrown: None })
    }

    /// The exception that a script sees. `caller` is an error that was made where the script asked.
    pub fn to_exception<'s>(
        &self,
        scope: &mut v8::PinScope<'s, '_>,
        caller: Option<v8::Local<'s, v8::Value>>,
    ) -> v8::Local<'s, v8::Value> {
        if let Some(thrown) = &self.thrown {
            return v8::Local::new(scope, thrown);
        }
        let undefined = v8::undefined(scope).into();
        let location = self.location.as_ref().map_or(undefined, |it| values::string(scope, it).into());
        let arguments = [values::json(scope, &self.error), caller.unwrap_or(undefined), location];
        let exception = State::of(scope).call_hook(scope, "reviveError", &arguments);
        exception.unwrap_or_else(|| values::string(scope, &self.error.message).into())
    }
}

/// What the `describe` hook returns.
#[derive(Deserialize)]
struct Description {
    message: String,
    #[serde(default)]
    stack: String,
    ours: Option<Value>,
}

pub fn failure<'s>(scope: &mut v8::PinScope<'s, '_>, thrown: v8::Local<'s, v8::Value>) -> Failure {
    v8::tc_scope!(let scope, scope);
    let state = State::of(scope);
    let described = state.call_hook(scope, "describe", &[thrown]).and_then(|json| values::text(scope, json));
    let Some(Description { message, stack, ours }) = described.and_then(|json| serde_json::from_str(&json).ok()) else {
        return codes::THROWN.error("Uncaught a value that throws when it is read").into();
    };
    let mut error = ours.and_then(|ours| serde_json::from_value(ours).ok()).unwrap_or_else(|| script_error(message));
    for text in [&mut error.message, error.hint.to_mut(), error.code.to_mut()] {
        elide(text, MESSAGE_LIMIT);
    }

    let mut frames: Vec<_> = stack.lines().rev().map_while(|line| line.strip_prefix("    at ")).collect();
    frames.reverse();
    frames.dedup();
    let own = frames.iter().position(|frame| !frame.contains("/node_modules/")).unwrap_or(0);
    let location =
        frames.get(own).and_then(|frame| state.sources.borrow().parse_frame(frame, missing_name(&error.message)));
    let mut callers: Vec<String> = frames.iter().skip(own + 1).map(|frame| (*frame).to_owned()).collect();
    if callers.len() > CALLERS_SHOWN {
        // The outermost frame stays, since it is the cell's own line.
        callers.drain(CALLERS_SHOWN - 1..callers.len() - 1);
    }
    callers.iter_mut().for_each(|caller| abbreviate(caller, 300));
    Failure { error, location, callers, page: None }
}

pub fn prepare_stack_trace<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    error: v8::Local<'s, v8::Value>,
    sites: v8::Local<'s, v8::Array>,
) -> v8::Local<'s, v8::Value> {
    v8::tc_scope!(let scope, scope);
    let stack = State::of(scope).call_hook(scope, "formatStack", &[error, sites.into()]);
    stack.unwrap_or_else(|| v8::undefined(scope).into())
}

pub extern "C" fn track_rejection(message: v8::PromiseRejectMessage) {
    if message.get_event() == v8::PromiseRejectEvent::PromiseRejectWithNoHandler {
        // SAFETY: V8 makes this call on the isolate's thread, with the promise's context entered.
        v8::callback_scope!(unsafe scope, &message);
        let state = State::of(scope);
        let mut rejections = state.rejections.borrow_mut();
        if rejections.len() == 2 * MAX_REJECTIONS_KEPT {
            rejections.retain(|earlier| !v8::Local::new(scope, &earlier.value).has_handler());
            rejections.truncate(MAX_REJECTIONS_KEPT);
        }
        rejections.push(Owned { value: v8::Global::new(scope, message.get_promise()), owner: owner(scope) });
    }
}

fn script_error(message: String) -> Error {
    let hint = match missing_name(&message) {
        Some("module" | "exports") => "This is a cell or an ES module. Use `export`, or name the file .cjs.",
        Some("__dirname" | "__filename") => "Use import.meta.dirname or import.meta.filename.",
        Some(name @ ("fs" | "path" | "os" | "util")) => {
            let hint = format!("Import it first: import {name} from \"node:{name}\";");
            return codes::THROWN.error(message).with_hint(hint);
        }
        Some(name) if PAGE_GLOBALS.contains(&name) => "Cells run outside the page. Use tab.playwright.evaluate(fn).",
        Some("tab" | "page") => "Open a tab first: const tab = await browser.tabs.new(); const page = tab.playwright;",
        _ => return codes::THROWN.error(message),
    };
    codes::THROWN.error(message).with_hint(hint)
}

fn missing_name(message: &str) -> Option<&str> {
    message.strip_prefix("ReferenceError: ")?.strip_suffix(" is not defined")
}
