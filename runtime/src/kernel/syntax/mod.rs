//! Turns cells and modules into the JavaScript that V8 runs.

mod imports;
mod join;
mod nesting;
mod rewrite;
mod source;
#[cfg(test)]
mod tests;
mod typescript;

use std::path::Path;
use std::thread;

use oxc::allocator::Allocator;
use oxc::ast::ast::Expression;
use oxc::diagnostics::OxcDiagnostic;
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::span::SourceType;
use tabshell_ops::Error;

pub use self::imports::{awaits_at_top_level, imported_names, static_imports};
pub use self::join::{RanCell, join_cells};
use self::nesting::Depth;
use self::source::Splicer;
pub use self::source::{Position, Source};
use self::typescript::UnusedImports;
use crate::codes;

/// The parser recurses, at worst once for each byte. A longer text gets a thread with a stack to match.
const STACK_PER_BYTE: usize = 16 << 10;
const SHORT_TEXT: usize = 2 << 10;
const MAX_STACK: usize = 512 << 20;
const MAX_DEPTH: Depth = Depth { brackets: 1000, levels: MAX_STACK / STACK_PER_BYTE };

/// A syntax error, at a position in the author's text.
#[derive(Debug)]
pub struct SyntaxError {
    message: String,
    pub position: Position,
    /// Whether more lines could complete the code.
    is_at_end: bool,
}

impl SyntaxError {
    pub fn error(&self) -> Error {
        codes::SYNTAX.error(&self.message)
    }

    fn at(source: &Source, offset: usize, message: impl Into<String>) -> Self {
        let (code, message) = (source.code(), message.into());
        let is_open_ended = message.starts_with("Unterminated")
            && (message.contains("comment")
                || !code.get(offset..).is_some_and(|rest| rest.starts_with(['"', '\'', '/'])));
        let is_at_end = offset >= code.trim_end().len() || is_open_ended;
        let position = source.original_position(Position::of(code, offset.min(code.trim_end().len())));
        Self { message, position, is_at_end }
    }

    fn check(source: &Source, diagnostics: &[OxcDiagnostic]) -> Result<(), Self> {
        let Some(first) = diagnostics.first() else { return Ok(()) };
        let label = first.labels.iter().find(|label| label.primary()).or(first.labels.first());
        Err(Self::at(source, label.map_or(source.code().len(), |label| label.offset() as usize), &*first.message))
    }
}

/// Rewrites a cell, in JavaScript or TypeScript, as a function whose top-level bindings are globals, and names them.
pub fn prepare_cell(code: &str) -> (Source, Result<Vec<String>, SyntaxError>) {
    prepare(code, |source| {
        parenthesize_object(source);
        let as_javascript = rewrite::rewrite(source);
        let (stage, names) = match as_javascript {
            Ok(rewritten) if !typescript::has_type_arguments(source.code()) => rewritten,
            _ => {
                let stripped = typescript::strip(source, UnusedImports::Keep).map_err(|error| match as_javascript {
                    Err(first) if first.position >= error.position => first,
                    _ => error,
                })?;
                source.push(stripped);
                rewrite::rewrite(source)?
            }
        };
        source.push(stage);
        Ok(names)
    })
}

/// Makes JavaScript of a file, going by its name.
pub fn prepare_module(code: &str, path: &Path) -> (Source, Result<(), SyntaxError>) {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("ts" | "mts" | "cts") => {
            prepare(code, |source| typescript::strip(source, UnusedImports::Drop).map(|stage| source.push(stage)))
        }
        Some("json") => {
            let mut source = Source::new(code);
            let outcome = export_json(&mut source);
            (source, outcome)
        }
        _ => (Source::new(code), Ok(())),
    }
}

/// Whether a cell is unfinished, so that a REPL should ask for another line.
pub fn is_incomplete(code: &str) -> bool {
    // This runs outside the kernel, so it parses only what cannot overflow a stack.
    if code.len() > MAX_DEPTH.levels {
        return false;
    }
    let outcome = thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(super::STACK_SIZE);
        parser.spawn_scoped(scope, || prepare_cell(code).1).ok()?.join().ok()
    });
    outcome.is_some_and(|outcome| outcome.is_err_and(|error| error.is_at_end))
}

fn prepare<T: Send>(
    code: &str,
    work: impl FnOnce(&mut Source) -> Result<T, SyntaxError> + Send,
) -> (Source, Result<T, SyntaxError>) {
    let mut source = Source::new(code);
    if code.len() > SHORT_TEXT {
        return on_large_stack(source, work);
    }
    let outcome = work(&mut source);
    (source, outcome)
}

fn on_large_stack<T: Send>(
    mut source: Source,
    work: impl FnOnce(&mut Source) -> Result<T, SyntaxError> + Send,
) -> (Source, Result<T, SyntaxError>) {
    if let Some(offset) = nesting::too_deep_at(source.code(), MAX_DEPTH) {
        let error = SyntaxError::at(&source, offset, format!("The code nests past the limit of {MAX_DEPTH}"));
        return (source, Err(error));
    }
    let stack_size = source.code().len().max(SHORT_TEXT).saturating_mul(STACK_PER_BYTE).min(MAX_STACK);
    let outcome = thread::scope(|scope| {
        thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, || work(&mut source)).ok()?.join().ok()
    });
    let outcome = outcome
        .unwrap_or_else(|| Err(SyntaxError::at(&source, 0, "The parser ran out of memory or failed on this code")));
    (source, outcome)
}

fn parse<'a>(allocator: &'a Allocator, code: &'a str, language: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    Parser::new(allocator, code, language).with_options(options).parse()
}

/// A cell that is one object literal means the object, not a block.
fn parenthesize_object(source: &mut Source) {
    let code = source.code();
    if !code.trim_start().starts_with('{') {
        return;
    }
    let allocator = Allocator::default();
    let expression = code.trim_end().trim_end_matches(';');
    let parsed = Parser::new(&allocator, expression, typescript::language()).parse_expression();
    let Ok(Expression::ObjectExpression(object)) = &parsed else { return };
    let end = object.span.end as usize;
    let rest = parse(&allocator, &code[end..], SourceType::mjs());
    if rest.diagnostics.is_empty() && rest.program.body.iter().all(rewrite::is_empty) {
        let mut splicer = Splicer::new(code);
        splicer.insert(0, "(").copy(0..end).insert(end, ")");
        source.push(splicer.finish());
    }
}

fn export_json(source: &mut Source) -> Result<(), SyntaxError> {
    let code = source.code();
    serde_json::from_str::<serde::de::IgnoredAny>(code).map_err(|cause| SyntaxError {
        message: format!("Invalid JSON: {cause}"),
        position: Position { line: cause.line().saturating_sub(1), column: cause.column().saturating_sub(1) },
        is_at_end: false,
    })?;
    let mut splicer = Splicer::new(code);
    splicer.insert(0, &format!("module.exports = JSON.parse({});", serde_json::Value::from(code)));
    source.push(splicer.finish());
    Ok(())
}
