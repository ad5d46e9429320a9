//! The API manual, made from the declarations and topics in `js/api` when it is first asked for.

mod declarations;
mod render;

use std::sync::LazyLock;

pub use self::declarations::Member;
use self::declarations::{Declaration, words};
use crate::codes;
use crate::error::{Error, Result};
use crate::text::quote;

const GUIDE: &str = include_str!("../../js/api/guide.md");
const TOPICS: &str = include_str!("../../js/api/topics.md");
const SOURCES: &[&str] = &[
    include_str!("../../js/api/tabshell.d.ts"),
    include_str!("../../js/api/view.d.ts"),
    include_str!("../../js/api/dev.d.ts"),
    include_str!("../../js/api/codex.d.ts"),
    include_str!("../../js/api/playwright.d.ts"),
    include_str!("../../js/api/contexts.d.ts"),
    include_str!("../../js/api/expect.d.ts"),
    include_str!("../../js/api/policy.d.ts"),
    include_str!("../../js/api/skills.d.ts"),
    include_str!("../../js/api/desktop.d.ts"),
];
/// How alike a wrong name and a right one must be, from 0 to 1, for the right one to be offered.
const LIKENESS: f64 = 0.6;
const SUGGESTIONS: usize = 3;

static DECLARATIONS: LazyLock<Vec<Declaration>> =
    LazyLock::new(|| SOURCES.iter().copied().flat_map(declarations::read).collect());

/// A section of `topics.md`: `## name, alias`, prose, and a last line `API: Tab.goto, Locator`.
struct Topic {
    names: Vec<&'static str>,
    prose: &'static str,
    api: Vec<&'static str>,
}

/// An interface or type, or one member of an interface.
#[derive(Clone, Copy)]
struct Entry {
    owner: &'static Declaration,
    member: Option<&'static Member>,
}

/// The page on a topic, an interface, a type, or a member such as `Locator.click`, `tab.goto` or `click`.
/// Without a name, the guide: what a first task needs, and the names of all other pages.
pub fn page_or_guide(name: Option<&str>) -> Result<String> {
    name.map_or_else(|| Ok(guide()), page)
}

/// The whole manual as one Markdown document.
pub fn whole() -> String {
    let topics: String = topics().map(|topic| render::section(&topic)).collect();
    format!("<!-- Made by `tabshell docs --all` from js/api. -->\n{GUIDE}{topics}{}", render::reference())
}

/// The members of the interfaces that a type such as `Tab | undefined` names, with those that they inherit.
pub fn members(of_type: &str) -> Vec<&'static Member> {
    words(of_type).filter_map(declared).flat_map(lineage).flat_map(|owner| &owner.members).collect()
}

/// The field names of the plain data that a type or a parameter such as `options?: RoleOptions` names.
pub fn fields(of_type: &str) -> Vec<&'static str> {
    let data = words(of_type).filter_map(declared).filter(|declaration| !declaration.is_object);
    data.flat_map(lineage).flat_map(|owner| &owner.names).map(String::as_str).collect()
}

fn guide() -> String {
    let topics: Vec<_> = topics().map(|topic| topic.names[0]).collect();
    let interfaces: Vec<_> = objects().map(|object| object.name.as_str()).collect();
    format!("{GUIDE}\nTopics: {}.\n\nInterfaces: {}.\n", topics.join(", "), interfaces.join(", "))
}

fn page(name: &str) -> Result<String> {
    let name = name.trim().trim_end_matches("()").trim_end_matches(".md");
    if let Some(topic) = topics().find(|topic| topic.names.iter().any(|known| known.eq_ignore_ascii_case(name))) {
        let entries: Vec<_> = topic.api.iter().flat_map(|name| entries_for(name)).collect();
        return Ok(format!("# {}\n\n{}\n{}", topic.names[0], topic.prose, render::entries(&entries)));
    }
    match entries_for(name) {
        entries if entries.is_empty() => Err(no_such_page(name)),
        entries => Ok(render::entries(&entries).trim_start().to_owned()),
    }
}

fn topics() -> impl Iterator<Item = Topic> {
    TOPICS.split("\n## ").skip(1).filter_map(|section| {
        let (heading, body) = section.split_once('\n')?;
        let (prose, api) = body.rsplit_once("\nAPI:").unwrap_or((body, ""));
        let list = |text: &'static str| text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        Some(Topic { names: list(heading), prose: prose.trim(), api: list(api) })
    })
}

fn objects() -> impl Iterator<Item = &'static Declaration> {
    DECLARATIONS.iter().filter(|declaration| declaration.is_object)
}

fn declared(name: &str) -> Option<&'static Declaration> {
    DECLARATIONS.iter().find(|declaration| declaration.name == name)
}

/// An interface, followed by all that it extends.
fn lineage(declaration: &'static Declaration) -> Vec<&'static Declaration> {
    let bases = declaration.bases.iter().filter_map(|base| declared(base));
    [declaration].into_iter().chain(bases.flat_map(lineage)).collect()
}

fn members_of(owners: impl IntoIterator<Item = &'static Declaration>) -> impl Iterator<Item = Entry> {
    owners.into_iter().flat_map(|owner| owner.members.iter().map(move |member| Entry { owner, member: Some(member) }))
}

impl Entry {
    fn name(self) -> &'static str {
        self.member.map_or(&self.owner.name, |member| &member.name)
    }

    /// The interface that this is or, for a property, holds.
    fn lineage(self) -> Vec<&'static Declaration> {
        let held = self.member.map_or(Some(self.owner), |member| {
            declared(words(&member.gives).next().filter(|_| member.parameters.is_none())?)
        });
        held.map(lineage).unwrap_or_default()
    }
}

/// All that the last name of a dotted path could mean, given the names before it.
fn candidates(path: &str) -> (Vec<Entry>, &str) {
    match path.rsplit_once('.') {
        Some((owner, name)) => (members_of(matches(owner).into_iter().flat_map(Entry::lineage)).collect(), name),
        None => {
            let declarations = DECLARATIONS.iter().map(|owner| Entry { owner, member: None });
            (declarations.chain(members_of(objects())).collect(), path)
        }
    }
}

/// A name in lower case may be an interface's, as `locator` is. One that is written as declared means that alone.
fn matches(path: &str) -> Vec<Entry> {
    let (mut entries, name) = candidates(path);
    entries.retain(|entry| !name.is_empty() && entry.name().eq_ignore_ascii_case(name));
    if entries.iter().any(|entry| entry.member.is_none() && entry.name() == name) {
        entries.retain(|entry| entry.member.is_none());
    }
    entries
}

/// What a path names, with the members of any object that it leads to.
fn entries_for(path: &str) -> Vec<Entry> {
    // No real path is this long, and each step of one is a call deeper.
    let found = if path.len() > 100 { Vec::new() } else { matches(path) };
    let whole = found.iter().flat_map(|entry| entry.lineage()).map(|owner| Entry { owner, member: None });
    found.iter().copied().filter(|entry| entry.member.is_some()).chain(whole).collect()
}

fn no_such_page(path: &str) -> Error {
    let path = &path[..path.floor_char_boundary(100)];
    let (entries, name) = candidates(path);
    let owner = &path[..path.len() - name.len()];
    let mut known: Vec<_> = entries.iter().map(|entry| (format!("{owner}{}", entry.name()), entry.name())).collect();
    if owner.is_empty() {
        known.extend(topics().flat_map(|topic| topic.names).map(|name| (name.to_owned(), name)));
    }
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    known.retain(|(_, known)| likeness(known) >= LIKENESS);
    known.sort_by(|one, other| likeness(other.1).total_cmp(&likeness(one.1)).then(one.cmp(other)));
    known.dedup();
    let nearest: Vec<_> = known.iter().take(SUGGESTIONS).map(|(path, _)| quote(path)).collect();
    let error = codes::NO_SUCH_TOPIC.error(format!("the manual has no page named {}", quote(path)));
    if nearest.is_empty() { error } else { error.with_hint(format!("Did you mean {}?", nearest.join(" or "))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_that_the_manual_gives_has_a_page() {
        let members = members_of(objects()).filter(|entry| !entry.name().is_empty());
        let names = (members.map(|entry| format!("{}.{}", entry.owner.name, entry.name())))
            .chain(DECLARATIONS.iter().map(|declaration| declaration.name.clone()))
            .chain(topics().flat_map(|topic| [topic.names, topic.api].concat()).map(str::to_owned));
        for name in names {
            assert!(page(&name).is_ok_and(|text| text.len() < 30_000), "{name}");
        }
    }

    #[test]
    fn no_two_declarations_share_a_name() {
        for declaration in DECLARATIONS.iter() {
            assert!(std::ptr::eq(declared(&declaration.name).unwrap(), declaration), "{}", declaration.name);
        }
    }

    #[test]
    fn noise_is_refused_calmly() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["tab", ".", "Locator", "é", "(", "playwright", " ", "😀", "page"];
        for _ in 0..300 {
            let noise: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(page(&format!("{noise}é")).unwrap_err().is(codes::NO_SUCH_TOPIC));
        }
    }
}
