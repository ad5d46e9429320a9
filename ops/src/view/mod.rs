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
    pub earlier: Option<Earlier<'a>>,
    /// Where `tree` begins, if it is the rest of another.
    pub start: Option<Cursor>,
}

/// The same thing as it was last shown, to show only the difference.
pub struct Earlier<'a> {
    pub tree: &'a [Item],
    /// What a difference has in place of the scene's header.
    pub header: String,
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

/// A diff is never longer than the whole, which is shown in its place.
pub fn render(scene: &Scene, options: &Options, refs: &mut Refs) -> Result<String> {
    let lines_of = |tree| {
        let lines = prune::lines_of(tree, scene.start, options.limit().line_width());
        if options.interactive || options.style == Style::Dom { interactive(lines, options.style) } else { lines }
    };
    let lines = lines_of(scene.tree);
    let earlier = scene.earlier.as_ref().map(|earlier| (lines_of(earlier.tree), &earlier.header));
    let (text, fresh) = match earlier.filter(|(earlier, _)| !diff::uncovers_unseen(earlier, &lines, refs)) {
        None => draft(lines, &scene.header, false, options, refs)?,
        Some((earlier, header)) => {
            let changes = diff::changes(earlier, lines.clone());
            let has_changes = !changes.is_empty();
            let diff = draft(changes, header, true, options, refs)?;
            let whole = has_changes.then(|| draft(lines, &scene.header, false, options, refs)).transpose()?;
            whole.filter(|whole| whole.0.len() < diff.0.len()).unwrap_or(diff)
        }
    };
    refs.confirm(fresh);
    Ok(text)
}

/// The lines as text, and the refs that this would be the first to show.
fn draft(mut lines: Vec<Line>, header: &str, is_diff: bool, options: &Options, refs: &Refs) -> Result<(String, Refs)> {
    let budget = options.limit();
    let mut header = if header.len() <= budget.characters / 3 { header.to_owned() } else { String::new() };
    let mut add_to_header = |line: &str| header.extend([if header.is_empty() { "" } else { "\n" }, line]);
    if let Some(pattern) = &options.find {
        if let Some(warning) = find::unsearched_frames(&lines) {
            add_to_header(&warning);
        }
        let has_matches;
        (lines, has_matches) = find::matches(lines, pattern, options.style)?;
        if !has_matches {
            add_to_header(if lines.is_empty() { "(no matches)" } else { "(not found in what is drawn)" });
        }
    } else if lines.is_empty() && options.style != Style::Dom {
        add_to_header(match (is_diff, options.interactive) {
            (true, _) => NO_CHANGES,
            (false, true) => "(no controls)",
            (false, false) => "(nothing to show)",
        });
    }
    let order = match is_diff {
        _ if options.budget == Some(Options::NO_BUDGET) => rank::in_reading_order(&lines),
        true => rank::of_changes(&lines),
        false if options.is_overview() => rank::for_overview(&lines),
        false => rank::in_reading_order(&lines),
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
    let is_wanted = |line: &Line| line.is_control || line.unread > 0 || line.is_news() || line.is_partial();
    let wanted = lines.iter().map(is_wanted).collect();
    narrowed(lines, wanted)
}
