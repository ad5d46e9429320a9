//! What the line editor asks while a person types: completions, hints, colours, and whether the entry is whole.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use oxc::syntax::identifier::is_identifier_name;
use parking_lot::Mutex;
use rustyline::completion::{Completer, FilenameCompleter, Pair, longest_common_prefix};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};
use tabshell::manual::{self, Member};

use super::cursor::{Cursor, OpenCall, Step};
use super::screen::{FAINT, Screen};
use super::shapes::{FOR_COMPLETION, FOR_HINT, Inquiry, Shapes};
use super::{commands, highlight};

pub const INDENT: &str = "  ";
const KEYWORDS: &str = "async await break catch class const continue delete else false finally for function import \
                        instanceof let new null return switch throw true try typeof while";

/// How many rows one line of a hint may wrap over.
const HINT_ROWS: usize = 2;

pub struct Assistant {
    pub shapes: Shapes,
    /// A closing bracket that has been typed on an empty line. Only a completion can both delete and insert.
    pub closing: Arc<Mutex<Option<char>>>,
    screen: Screen,
    is_editing: Cell<bool>,
    /// What Tab could not choose between, for the next hint to show.
    choices: Cell<Vec<String>>,
}

/// Shown after the entry.
pub struct Suggestion {
    text: String,
    /// How much of the text the right arrow accepts.
    acceptable: usize,
}

impl Assistant {
    pub fn new(shapes: Shapes, screen: Screen) -> Self {
        Self { shapes, closing: Arc::default(), screen, is_editing: Cell::new(true), choices: Cell::default() }
    }

    /// Gives the editor only the common start of several candidates. It would print their list over the hint.
    fn narrow(&self, before: &str, start: usize, candidates: Vec<Pair>) -> (usize, Vec<Pair>) {
        if candidates.len() < 2 {
            return (start, candidates);
        }
        let typed = &before[start..];
        let common = longest_common_prefix(&candidates).filter(|common| common.len() > typed.len()).unwrap_or(typed);
        let only = Pair { display: common.to_owned(), replacement: common.to_owned() };
        self.choices.set(candidates.into_iter().map(|candidate| candidate.display).collect());
        (start, vec![only])
    }

    /// The whole words that the one before the cursor may become, and the lines that explain the place.
    fn suggest(&self, before: &str) -> (usize, Vec<String>, Vec<String>) {
        if commands::is_being_typed(before) {
            return (before.len(), commands::completions(before), commands::usage_of(before).into_iter().collect());
        }
        let (cursor, inquiry) = (Cursor::after(before), self.shapes.within(FOR_HINT));
        let names = if cursor.word.is_empty() { Vec::new() } else { candidates(&cursor, inquiry) };
        let meant = names.iter().find(|name| **name == cursor.word || names.len() == 1);
        let way =
            cursor.owner.clone().zip(meant).map(|(owner, name)| [owner, vec![Step::Member(name.clone())]].concat());
        let of_member = way.and_then(|way| inquiry.declarations(&way).first().map(|member| explanation(member)));
        let lines = of_member.or_else(|| explain_call(cursor.call.as_ref()?, inquiry));
        let has_choice = names.len() > 1 && cursor.owner.is_some_and(|owner| !owner.is_empty());
        let lines = lines.or_else(|| has_choice.then(|| vec![names.join("  ")]));
        (cursor.word.len(), names, lines.unwrap_or_default())
    }
}

/// Only identifiers are offered, so a key that a page chose can neither command the terminal nor become code.
fn candidates(Cursor { word, owner, locals, .. }: &Cursor, inquiry: Inquiry) -> Vec<String> {
    let Some(owner) = owner else { return Vec::new() };
    let mut names = inquiry.names(owner);
    if owner.is_empty() {
        names.extend(locals.keys().cloned().chain(KEYWORDS.split_whitespace().map(str::to_owned)));
    }
    let fits = |name: &String| name.starts_with(word) && is_identifier_name(name);
    names.retain(|name| fits(name) && !(word.is_empty() && name == "constructor"));
    if names.is_empty() && word.starts_with(char::is_alphabetic) && !owner.is_empty() {
        names.extend(inquiry.inherited_from("Object").into_iter().filter(fits));
    }
    names.sort();
    names.dedup();
    names
}

/// As many as fit below the entry, in rows, and then how many are left.
fn in_columns(words: &[String], screen: Screen) -> Vec<String> {
    let widest = words.iter().map(|word| word.chars().count()).max().unwrap_or_default() + INDENT.len();
    let columns = (screen.width().saturating_sub(INDENT.len() + 1) / widest).max(1);
    let (shown, left) = words.split_at(words.len().min(columns * (screen.height() / 2)));
    let row = |words: &[String]| words.iter().map(|word| format!("{word:widest$}")).collect::<String>();
    let more = (!left.is_empty()).then(|| format!("and {} more", left.len()));
    shown.chunks(columns).map(|words| row(words).trim_end().to_owned()).chain(more).collect()
}

fn explanation(member: &Member) -> Vec<String> {
    vec![member.signature.clone(), member.comment.clone()]
}

/// Inside an object of options, their fields say more than the method's comment does.
fn explain_call(OpenCall { callee, argument, is_in_object }: &OpenCall, inquiry: Inquiry) -> Option<Vec<String>> {
    let signatures = inquiry.signatures(callee);
    let parameter = |member: &'static Member| member.parameters.as_ref()?.get(*argument);
    let member = signatures.iter().find(|member| parameter(member).is_some()).or(signatures.first())?;
    let fields = parameter(member).filter(|_| *is_in_object).map(|it| manual::fields(it)).unwrap_or_default();
    Some(if fields.is_empty() {
        explanation(member)
    } else {
        vec![member.signature.clone(), format!("{{ {} }}", fields.join(", "))]
    })
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, entry: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &entry[..position];
        let (replaced, words) = if let Some(bracket) = self.closing.lock().take() {
            (INDENT.len(), vec![bracket.to_string()])
        } else if before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
            (0, vec![INDENT.to_owned()])
        } else if commands::takes_file(before) {
            let (start, mut files) = FilenameCompleter::new().complete_path(entry, position)?;
            // A download's name is a page's choice.
            files.retain(|file| !file.replacement.contains(char::is_control));
            return Ok(self.narrow(before, start, files));
        } else if commands::is_being_typed(before) {
            (before.len(), commands::completions(before))
        } else {
            let cursor = Cursor::after(before);
            (cursor.word.len(), candidates(&cursor, self.shapes.within(FOR_COMPLETION)))
        };
        let pairs = words.into_iter().map(|word| Pair { display: word.clone(), replacement: word });
        Ok(self.narrow(before, position - replaced, pairs.collect()))
    }
}

impl Hinter for Assistant {
    type Hint = Suggestion;

    fn hint(&self, entry: &str, position: usize, _: &Context) -> Option<Suggestion> {
        let (typed, words, lines) = self.screen.is_capable.then(|| self.suggest(&entry[..position]))?;
        let choices = self.choices.take();
        let lines = if choices.is_empty() { lines } else { in_columns(&choices, self.screen) };
        // Without colour, the rest of a word could not be told from what was typed.
        let rest = longest_common_prefix(&words).filter(|_| self.screen.has_colour && position == entry.len());
        let mut text = rest.and_then(|word| word.get(typed..)).unwrap_or_default().to_owned();
        let (acceptable, room) = (text.len(), (HINT_ROWS * self.screen.width()).saturating_sub(INDENT.len() + 2));
        for line in lines.iter().filter(|line| !line.is_empty()) {
            let kept: String = line.chars().take(room).collect();
            text += &format!("\n{INDENT}{kept}{}", if kept.len() < line.len() { "…" } else { "" });
        }
        Some(Suggestion { text, acceptable })
    }
}

impl Hint for Suggestion {
    fn display(&self) -> &str {
        &self.text
    }

    fn completion(&self) -> Option<&str> {
        Some(&self.text[..self.acceptable]).filter(|rest| !rest.is_empty())
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, entry: &'l str, position: usize) -> Cow<'l, str> {
        highlight::code(self.screen, entry, self.is_editing.get().then_some(position)).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.screen.paint(FAINT, hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_editing.set(kind != CmdKind::ForcedRefresh);
        self.is_editing.get()
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Helper for Assistant {}

pub fn is_unfinished(entry: &str) -> bool {
    !commands::is_command(entry) && tabshell::is_incomplete(entry)
}
