//! The change to a skill that would most likely mend it, after a site has renamed something. Only a person applies it.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabshell_ops::{Result, shell_word, text_file};
use url::Url;

use super::evidence::newest_evidence;
use super::{MANIFEST, Skill};
use crate::trust::sha256;
use crate::{Failure, Session, codes};

pub(super) const FILE: &str = "repair.json";
/// Beside a recorded script: what each of its locators found, apart from its wording.
const TARGETS: &str = "targets.json";
/// How far above the line of its action a locator may begin.
const LINES_OF_A_STATEMENT: usize = 4;
/// After one of these, the same words may name something on another page.
const PAGE_CHANGES: [&str; 5] = [".goto(", "expectPath(", ".confirm(", "waitForURL(", "toHaveURL("];

/// A patch for one of a skill's scripts.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// The script.
    pub file: PathBuf,
    /// The hash of its text when it failed.
    content: String,
    /// The code that found nothing.
    pub from: String,
    /// The code that would find the likeliest new target.
    pub to: String,
    /// The lines to change, counted from 1.
    pub lines: Vec<usize>,
}

/// `Renaming` in `js/page/successor.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renaming {
    from: String,
    to: String,
    is_regex: bool,
}

/// The step of a skill that found no target.
pub(super) struct FailedStep {
    folder: PathBuf,
    file: PathBuf,
    script: String,
    /// Counted from 0.
    line: usize,
}

impl FailedStep {
    pub fn of(failure: &Failure) -> Option<Self> {
        let location = failure.location.as_ref().filter(|_| failure.error.code == "missing")?;
        let file = Url::parse(&location.source).ok()?.to_file_path().ok()?;
        let folder = file.ancestors().find(|folder| folder.join(MANIFEST).is_file())?.to_owned();
        Some(Self { folder, script: text_file::read(&file).ok()?, file, line: location.line.checked_sub(1)? })
    }

    /// There is none that would write a secret into the skill.
    pub async fn likeliest_repair(&self, session: &Session) -> Option<Repair> {
        let renaming = session.find_successor(self.marks(), self.script.clone()).await?;
        let redacted = session.redact(renaming.clone()).await?;
        self.repair(&Renaming::deserialize(&redacted).ok().filter(|_| redacted == renaming)?)
    }

    /// Those of the recorded element, if the skill has them.
    fn marks(&self) -> Vec<String> {
        let (line, targets) = (self.script.lines().nth(self.line).unwrap_or_default(), targets_beside(&self.file));
        let own = targets.into_iter().filter(|(code, _)| line.contains(code)).max_by_key(|(code, _)| code.len());
        own.map(|(_, marks)| marks).unwrap_or_default()
    }

    /// `None` if the old words are not written in the step, as when they come from an input.
    fn repair(&self, Renaming { from, to, is_regex }: &Renaming) -> Option<Repair> {
        let all: Vec<_> = self.script.lines().collect();
        let quoted = Value::from(from.as_str()).to_string();
        let (spellings, to) = match is_regex {
            true => (vec![format!("/{from}/")], Some(format!("/{to}/")).filter(|_| is_regex_source(to))?),
            false => (vec![quoted, format!("'{from}'"), format!("`{from}`")], tabshell_ops::literal(to)),
        };
        let mut statement = (self.line.saturating_sub(LINES_OF_A_STATEMENT)..=self.line).rev();
        let is_in_statement = |at: &usize| *at == self.line || !all.get(*at).is_some_and(|line| line.ends_with(';'));
        let (first, from) = statement.by_ref().take_while(is_in_statement).find_map(|at| {
            Some((at, spellings.iter().find(|old| all.get(at).is_some_and(|line| line.contains(*old)))?.clone()))
        })?;
        let call = call_around(all[first], &from);
        let is_same_target = |at: &usize| {
            all[*at].contains(&all[first][call.clone()])
                || (!is_role(&from, all[first]) && names_field(all[*at], &from))
        };
        let on_page = (first + 1..all.len()).take_while(|at| !PAGE_CHANGES.iter().any(|call| all[*at].contains(call)));
        let condition = (first.saturating_sub(2)..first).filter(|at| all[*at].contains("isSignedOut("));
        let lines = condition.filter(is_same_target).chain([first]).chain(on_page.filter(is_same_target));
        let lines = lines.map(|at| at + 1).collect();
        Some(Repair { file: self.file.clone(), content: sha256(self.script.as_bytes()), from, to, lines })
    }

    pub fn advice(&self, Repair { from, to, .. }: &Repair) -> String {
        let (line, folder) = (self.line + 1, shell_word(&self.folder.to_string_lossy()));
        format!(
            "In the step on line {line}, {from} is most likely {to} now. For the patch: tabshell skills repair {folder}"
        )
    }
}

impl Repair {
    /// From the latest failure of the skill, as it is now, that found a likely new target.
    pub fn latest_for(skill: &Skill) -> Result<Self> {
        let is_current = |repair: &Self| repair.file.starts_with(&skill.folder) && repair.text().is_ok();
        let mut repairs =
            newest_evidence().filter_map(|folder| serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok());
        repairs.find(is_current).ok_or_else(|| {
            codes::NO_REPAIR
                .error(format!("no run of {} as it is now has failed on a target that was renamed", skill.name))
        })
    }

    /// As `diff -u` writes it, without context.
    pub fn patch(&self) -> Result<String> {
        let (text, name) = (self.text()?, self.file.display());
        let changed = text.lines().zip(1..).filter(|(_, number)| self.lines.contains(number));
        let hunks =
            changed.map(|(line, number)| format!("\n@@ -{number} +{number} @@\n-{line}\n+{}", self.mended(line)));
        Ok(format!("--- {name}\n+++ {name}{}", hunks.collect::<String>()))
    }

    /// Changes the script. Any approval of the skill ends with that.
    pub fn apply(&self) -> Result<()> {
        let mend = |(line, number): (&str, usize)| {
            if self.lines.contains(&number) { self.mended(line) } else { line.to_owned() }
        };
        let text: String = self.text()?.split_inclusive('\n').zip(1..).map(mend).collect();
        let unwritable = |cause| codes::BAD_SKILL.error(format!("cannot change {:?}: {cause}", self.file));
        fs::write(&self.file, &text).map_err(unwritable)?;
        let mut targets = targets_beside(&self.file);
        let renamed: Vec<_> = targets.iter().map(|(code, marks)| (self.mended(code), marks.clone())).collect();
        targets.extend(renamed);
        targets.retain(|code, _| text.contains(code));
        if targets.is_empty() {
            return Ok(());
        }
        let members =
            targets.iter().map(|(code, marks)| format!("  {}: {}", Value::from(&**code), Value::from(&marks[..])));
        let targets = format!("{{\n{}\n}}\n", members.collect::<Vec<_>>().join(",\n"));
        fs::write(self.file.with_file_name(TARGETS), targets).map_err(unwritable)
    }

    fn mended(&self, line: &str) -> String {
        line.replacen(&self.from, &self.to, 1)
    }

    fn text(&self) -> Result<String> {
        let text = fs::read_to_string(&self.file).ok();
        let is_unchanged = |text: &String| sha256(text.trim_start_matches('\u{feff}').as_bytes()) == self.content;
        text.filter(is_unchanged)
            .ok_or_else(|| codes::NO_REPAIR.error(format!("{:?} has changed since it failed", self.file)))
    }
}

fn targets_beside(script: &Path) -> BTreeMap<String, Vec<String>> {
    let text = text_file::read(&script.with_file_name(TARGETS)).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// The call of a locator's method that has `code` among its arguments.
fn call_around(line: &str, code: &str) -> Range<usize> {
    let at = line.find(code).unwrap_or_default();
    let (start, after) = (line[..at].rfind('.').unwrap_or_default(), at + code.len());
    start..line[after..].find(')').map_or(line.len(), |end| after + end)
}

fn is_role(code: &str, line: &str) -> bool {
    line.contains(&format!("getByRole({code}"))
}

/// A field's label is also its name.
fn names_field(line: &str, code: &str) -> bool {
    [format!("getByLabel({code}"), format!("\"textbox\", {{ name: {code}")].iter().any(|call| line.contains(call))
}

/// The page's words are escaped in it, so that it cannot end before its last character.
fn is_regex_source(source: &str) -> bool {
    let unescaped = source.replace(r"\\", "").replace(r"\/", "");
    source.starts_with('^')
        && source.ends_with('$')
        && !unescaped.contains('/')
        && crate::text::printable(source) == source
        && !source.contains('\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renaming_reaches_the_same_target_on_the_same_page_and_no_other() {
        let script = r#"await page.getByRole("textbox", { name: "Title" }).fill(input.title);
await page.getByRole("heading", { name: "Title" }).click();
await expect(page.getByLabel("Title")).toBeFocused();
await page.goto("/next");
await page.getByRole("textbox", { name: "Title" }).fill(input.other);"#;
        let step = FailedStep { folder: PathBuf::new(), file: PathBuf::new(), script: script.into(), line: 0 };
        let renaming = |from: &str| Renaming { from: from.into(), to: "A \"subject\"".into(), is_regex: false };
        let repair = step.repair(&renaming("Title")).unwrap();
        assert_eq!((repair.lines, &*repair.to), (vec![1, 3], r#""A \"subject\"""#));
        assert!(step.repair(&renaming("From an input")).is_none());
    }
}
