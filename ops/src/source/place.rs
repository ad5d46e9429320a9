//! A position as its author knows it, and stacks of them as text.

use std::fmt::{self, Display, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::names::within_packages;
use super::{CallSite, is_library};
use crate::text::{is_unprintable, one_line, without_tokens};

const NAME_LENGTH: usize = 160;
const CODE_LENGTH: usize = 120;

/// Lines and columns count from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub function: String,
    /// A source's path or, where no map has one, the script's address.
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub code: Option<String>,
    pub is_library: bool,
    /// Why the position is not the author's, where a build has changed the code.
    pub caveat: Option<String>,
}

/// How much of a stack is written.
#[derive(Debug, Clone, Copy)]
pub struct Detail {
    pub frames: usize,
    pub lines_of_code: usize,
    /// Whether a line stands for each run of library frames.
    pub counts_folded: bool,
}

impl Detail {
    pub const FULL: Self = Self { frames: 10, lines_of_code: 3, counts_folded: true };
}

impl Place {
    /// As the browser gave it.
    pub fn unmapped(site: &CallSite) -> Self {
        let from_one =
            |number: i64| u32::try_from(number.saturating_add(1)).ok().filter(|it| *it > 0 && site.offset.is_none());
        Self {
            function: site.function_name.clone(),
            file: without_tokens(within_packages(&site.url)),
            line: from_one(site.line_number),
            column: from_one(site.column_number),
            is_library: is_library(&site.url),
            ..Self::default()
        }
    }

    /// The one that a stack is blamed on: the first of the author's, or else the first.
    pub fn blamed(stack: &[Self]) -> Option<&Self> {
        stack.iter().find(|place| !place.is_library).or(stack.first())
    }

    /// For the start of a function whose name a minifier has taken.
    pub fn named_by_its_code(self) -> Self {
        static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
            let name = "([A-Za-z_$][0-9A-Za-z_$]*)";
            Regex::new(&format!(
                r"^(?:export |default |async )*(?:function\*? {name}|(?:const|let) {name}(?::[^=]+)? = (?:async )?(?:[(<]|function|[a-z]+ =>))"
            ))
            .expect("a valid pattern")
        });
        let found = self.code.as_deref().filter(|_| self.function.is_empty()).and_then(|code| DECLARED.captures(code));
        let name = found.and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
        Self { function: name.unwrap_or(self.function), ..self }
    }

    /// As a line of V8's stacks, without its indent.
    pub fn as_frame(&self) -> String {
        match one_line(&self.function, NAME_LENGTH) {
            name if name.is_empty() => format!("at {self}"),
            name => format!("at {name} ({self})"),
        }
    }

    /// What follows the position: its caveat and its line of code.
    pub fn annotation(&self) -> String {
        let caveat = self.caveat.as_ref().map(|caveat| format!(" [{caveat}]")).unwrap_or_default();
        caveat + &self.code.as_ref().map(|code| format!(" | {code}")).unwrap_or_default()
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The end of a name tells most.
        let start = self.file.ceil_char_boundary(self.file.len().saturating_sub(NAME_LENGTH));
        write!(formatter, "{}{}", if start > 0 { "…" } else { "" }, one_line(&self.file[start..], NAME_LENGTH))?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(formatter, ":{number}"))
    }
}

/// The part of a line that is around `column`, which counts UTF-16 units from 0.
pub(super) fn excerpt(line: &str, column: u32) -> Option<String> {
    let mut units = 0;
    let is_reached = |(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > column as usize
    };
    let at = line.char_indices().find(is_reached).map_or(line.len(), |(index, _)| index);
    let start =
        if line.trim().len() <= CODE_LENGTH { 0 } else { line.floor_char_boundary(at.saturating_sub(CODE_LENGTH / 2)) };
    let is_cut = line[..start].contains(|it: char| !it.is_whitespace() && !is_unprintable(it));
    let code = one_line(&line[start..], CODE_LENGTH);
    (!code.is_empty()).then(|| format!("{}{code}", if is_cut { "…" } else { "" }))
}

/// Appends a line for each of the author's frames. A stack with none of those shows its first.
pub fn write_stack(text: &mut String, stack: &[Place], indent: &str, detail: Detail) {
    let has_own = stack.iter().any(|place| !place.is_library);
    let (mut shown, mut folded) = (0, 0);
    let fold = |text: &mut String, folded: &mut usize| match std::mem::take(folded) {
        count if count == 0 || !detail.counts_folded => {}
        count => drop(write!(text, "\n{indent}… {count} library frame{}", if count == 1 { "" } else { "s" })),
    };
    for (index, place) in stack.iter().enumerate() {
        if place.is_library && (has_own || index > 0) {
            folded += 1;
        } else if shown < detail.frames {
            fold(text, &mut folded);
            let annotation = if shown < detail.lines_of_code { place.annotation() } else { String::new() };
            let _ = write!(text, "\n{indent}{}{annotation}", place.as_frame());
            shown += 1;
        }
    }
    fold(text, &mut folded);
}
