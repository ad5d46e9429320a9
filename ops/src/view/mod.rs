//! The agent's view: an accessibility tree as few lines as will do, within a budget, with refs.
//!
//! Nothing here knows of browsers. A tree is pruned to lines (`prune`), which may be narrowed (`find`, `diff`), put in
//! order of worth (`rank`), cut to the budget (`fit`) and printed (`style`).

mod cursor;
mod diff;
mod find;
mod fit;
mod line;
mod problems;
pub mod prose;
mod prune;
mod rank;
mod refs;
mod style;
#[cfg(test)]
mod tests;

use serde::Deserialize;

pub use cursor::{Cursor, parse_cursor, rest_from};
use find::Pattern;
use fit::{Budget, Page};
use line::{Line, narrowed};
pub use problems::problems_beyond;
pub use refs::{Key, Refs, parse_ref};
pub use style::Style;

use crate::codes;
use crate::error::Result;
use crate::json;
use crate::tree::Item;

pub const NO_CHANGES: &str = "(no changes)";
const DEFAULT_BUDGET: Budget = Budget { characters: 12_000, tokens: Some(3_600) };

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub find: Option<Pattern>,
    #[serde(rename = "ref")]
    pub scope: Option<String>,
    pub from: Option<String>,
    pub interactive: bool,
    pub diff: bool,
    pub urls: bool,
    /// In characters.
    pub budget: Option<u32>,
    pub style: Style,
    /// It follows a failure: it waits for nothing, and leaves out no alert or invalid field.
    pub after_failure: bool,
}

/// What to show.
pub struct Scene<'a> {
    /// Lines of ours that come first, if there is room.
    pub header: String,
    pub tree: &'a [Item],
    /// The same thing as it was last shown, to show only the difference.
    pub earlier: Option<&'a [Item]>,
    /// Where `tree` begins, if it is the rest of another.
    pub start: Option<Cursor>,
}

impl Options {
    /// The number that stands for `Infinity`.
    const NO_BUDGET: u32 = u32::MAX;

    /// How many characters of the page are worth reading. Twice the budget leaves room for what is pruned.
    pub fn quota(&self) -> Option<usize> {
        (self.find.is_none() && self.budget != Some(Self::NO_BUDGET)).then(|| 2 * self.limit().characters)
    }

    /// Whether the whole is shown by what matters most, rather than read in its order.
    pub fn is_overview(&self) -> bool {
        self.scope.is_none() && self.from.is_none() && self.find.is_none()
    }

    fn limit(&self) -> Budget {
        self.budget.map_or(DEFAULT_BUDGET, |characters| Budget { characters: characters as usize, tokens: None })
    }

    /// The options that a call for more must repeat, as JavaScript, each after a comma.
    fn repeated(&self) -> Result<String> {
        let mut options = String::new();
        if let Some(pattern) = &self.find {
            options += &format!(", find: {}", pattern.as_code()?);
        }
        if let Some(scope) = &self.scope {
            options += &format!(", ref: {}", json::write(scope)?);
        }
        for (name, is_set) in [("interactive", self.interactive), ("urls", self.urls)] {
            options.extend(is_set.then(|| format!(", {name}: true")));
        }
        Ok(options)
    }
}

pub fn render(scene: &Scene, options: &Options, refs: &mut Refs) -> Result<String> {
    let budget = options.limit();
    let lines_of = |tree| prune::lines_of(tree, scene.start, budget.line_width());
    let mut lines = lines_of(scene.tree);
    let mut when_empty = "(nothing to show)";
    if options.interactive || options.style == Style::Dom {
        lines = interactive(lines, options.style);
        when_empty = "(no controls)";
    }
    if let Some(earlier) = scene.earlier {
        let earlier = lines_of(earlier);
        lines = diff::changes(if options.interactive { interactive(earlier, options.style) } else { earlier }, lines);
        when_empty = NO_CHANGES;
    }
    let mut header = if scene.header.len() <= budget.characters / 3 { scene.header.clone() } else { String::new() };
    let mut add_to_header = |line: &str| header.extend([if header.is_empty() { "" } else { "\n" }, line]);
    if let Some(pattern) = &options.find {
        if let Some(warning) = find::unsearched_frames(&lines) {
            add_to_header(&warning);
        }
        lines = find::matches(lines, pattern)?;
        when_empty = "(no matches)";
    }
    if lines.is_empty() && options.style != Style::Dom {
        add_to_header(when_empty);
    }
    let is_whole = options.budget == Some(Options::NO_BUDGET);
    let order = match scene.earlier {
        _ if is_whole => rank::in_reading_order(&lines),
        Some(_) => rank::of_changes(&lines),
        None if options.is_overview() => rank::for_overview(&lines),
        None => rank::in_reading_order(&lines),
    };
    let page = Page { lines: &lines, header: &header, options, repeated: &options.repeated()? };
    page.fit(&order, budget, refs).ok_or_else(|| {
        let message = format!("a budget of {} characters has no room for one line", budget.characters);
        codes::BAD_ARGUMENT.error(message).with_hint("Pass a budget of 500 or more.")
    })
}

/// The controls that a snapshot would give refs to.
pub fn controls_in(tree: &[Item], off_screen_too: bool) -> Vec<Key> {
    let lines = prune::lines_of(tree, None, DEFAULT_BUDGET.line_width());
    lines
        .iter()
        .filter(|line| line.is_control && (line.on_screen || off_screen_too))
        .filter_map(Line::shown_key)
        .collect()
}

/// The controls, under the rows and regions that tell them apart.
fn interactive(lines: Vec<Line>, style: Style) -> Vec<Line> {
    if style == Style::Dom {
        return lines.into_iter().filter(|line| line.is_control && line.on_screen).map(Line::without_parent).collect();
    }
    let wanted = lines.iter().map(|line| line.is_control || line.unread > 0 || line.is_news()).collect();
    narrowed(lines, wanted)
}
