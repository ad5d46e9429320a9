//! The code that shows a step to have had its effect, and that of a session's own checks and reads.

use serde_json::Value;

use super::outcome::Outcome;
use super::paths::path_pattern;
use super::script::{Form, Script};
use super::step::{Look, Step};
use crate::journal::note::Write;
use crate::locator::Wording;
use crate::text::words::literal;

/// In milliseconds.
const USUAL_TIMEOUT: f64 = 5000.0;
/// In characters.
const SHORTEST_MESSAGE: usize = 5;
const VISIBLE: &str = "filter({ visible: true }).first()";
const READS: &str = "textContent innerText innerHTML inputValue allTextContents allInnerTexts count isChecked isVisible \
                     isDisabled isEnabled isEditable title url";
/// With each, the option that its `state` stands for.
const STATES: [(&str, &str); 5] = [
    ("toBeAttached", "attached"),
    ("toBeVisible", "visible"),
    ("toBeEnabled", "enabled"),
    ("toBeEditable", "editable"),
    ("toBeChecked", "checked"),
];

impl Script<'_> {
    /// The statements that go before the step, and those that confirm it.
    pub(super) fn write_checks(&mut self, page: &str, outcome: &Outcome) -> (Vec<String>, Vec<String>) {
        let mut checks = (Vec::new(), Vec::new());
        for (index, write) in outcome.writes.iter().enumerate() {
            let Write { method, url, status, is_form, .. } = write;
            let Some(path) = path_pattern(url, &self.typed_texts) else { continue };
            let options = options([
                status.filter(|status| *status < 400).map(|status| format!("status: {status}")),
                outcome
                    .counts
                    .get(index)
                    .filter(|count| **count > 1 && !is_form)
                    .map(|count| format!("count: {count}")),
                is_form.then(|| "isForm: true".to_owned()),
                (outcome.loads && index + 1 == outcome.writes.len()).then(|| "loads: true".to_owned()),
            ]);
            let name = self.variable("write");
            let arguments = [page.to_owned(), literal(method), literal(&path)].into_iter().chain(options);
            checks.0.push(format!("const {name} = watchWrite({});", arguments.collect::<Vec<_>>().join(", ")));
            checks.1.push(format!("await {name}.confirm();"));
        }
        checks
    }

    /// The arguments of `expectPath`. A refused form often leads back to itself, which an open pattern would match.
    pub(super) fn path_arguments(&self, step: &Step, path: &str) -> String {
        let is_covered = |left: &String| {
            let fits = |(old, new): (&str, &str)| old == new || new == "*";
            let is_as_long = left.split('/').count() == path.split('/').count();
            left != path && is_as_long && left.split('/').zip(path.split('/')).all(fits)
        };
        // Numbers may differ from run to run, and so may whether a segment is one.
        let left =
            path_pattern(&step.address, &self.typed_texts).filter(|it| is_covered(it) && !it.ends_with(":number"));
        literal(path) + &left.map(|left| format!(", {{ not: {} }}", literal(&left))).unwrap_or_default()
    }

    /// An application may change its address at leisure, so that counts only where the task depends on it.
    pub(super) fn path_after(&self, step: &Step, outcome: &Outcome, is_last: bool) -> Option<String> {
        let matters = step.action.may_commit() && (outcome.loads || is_last || !outcome.writes.is_empty());
        path_pattern(outcome.address.filter(|_| matters)?, &self.typed_texts)
    }

    /// The site's message, or else a line that was typed and is now on the page.
    pub(super) fn page_checks(&mut self, page: &str, outcome: &Outcome) -> Vec<String> {
        let lines = if outcome.writes.is_empty() { Vec::new() } else { std::mem::take(&mut self.unsent_lines) };
        let Some(shown) = outcome.shown.filter(|_| !outcome.is_refused()) else { return Vec::new() };
        let message = shown.message.as_deref().filter(|it| !it.contains(crate::journal::MASK));
        let message =
            message.map(|it| self.inputs.lasting_part(it)).filter(|it| it.chars().count() >= SHORTEST_MESSAGE);
        let message = message.map(|text| {
            let arguments = [self.inputs.text(text, Wording::Content, false, false)];
            arguments.into_iter().chain(self.inputs.within(text)).collect::<Vec<_>>().join(", ")
        });
        let line = || {
            let input = self.inputs.with_example(lines.iter().find(|line| shown.typed.contains(line))?)?;
            Some(format!("await expect({page}.getByText({input}).{VISIBLE}).toBeVisible();"))
        };
        let seen = message.map(|arguments| format!("await expectMessage({page}, {arguments});")).or_else(line);
        (!shown.has_error).then(|| format!("await expectNoError({page});")).into_iter().chain(seen).collect()
    }

    /// `None` for a look that has no code.
    pub(super) fn look(&mut self, look: &Look, target: Option<&str>, page: &str) -> Option<String> {
        let subject = target.unwrap_or(page);
        let timeout = |limit: &Option<f64>| limit.filter(|it| *it > USUAL_TIMEOUT).map(|it| format!("timeout: {it}"));
        Some(match look {
            Look::Expect { matcher, timeout: limit } => self.expectation(matcher, subject, timeout(limit))?,
            Look::WaitFor { state, timeout: limit } => {
                let state = (state != "visible").then(|| format!("state: {}", literal(state)));
                format!("await {subject}.waitFor({});", options([state, timeout(limit)]).unwrap_or_default())
            }
            Look::Read { .. } if self.form == Form::Playwright => return None,
            Look::Read { method, argument } => {
                let call = match (method.as_str(), argument) {
                    ("attribute", Some(name)) => format!("{subject}.getAttribute({})", literal(name)),
                    ("evaluate", Some(code)) => format!("{page}.evaluate({})", literal(code)),
                    ("tab.content.table" | "tab.content.text" | "tab.content.markdown", _) => {
                        let method = method.trim_start_matches("tab.");
                        format!("(await browser.tabs.selected()).{method}({})", target.unwrap_or_default())
                    }
                    _ => format!("{subject}.{}()", READS.split(' ').find(|known| known == method)?),
                };
                self.has_result = true;
                format!("const result = await {call};")
            }
        })
    }

    fn expectation(&mut self, matcher: &Value, subject: &str, timeout: Option<String>) -> Option<String> {
        let name = matcher["name"].as_str().filter(|it| it.starts_with("to") && it.chars().all(char::is_alphabetic))?;
        let is_negated = matcher["negated"] == true;
        if !matcher["template"].is_null() {
            return None;
        }
        if let Some(address) = matcher["text"]["text"].as_str().filter(|_| name == "toHaveURL" && !is_negated) {
            let path = path_pattern(address, &self.typed_texts)?;
            if path.contains('*') || super::paths::ids_in(address).any(|id| self.inputs.new_ids.contains(id)) {
                return Some(format!("await expectPath({subject}, {});", literal(&path)));
            }
        }
        let text = |expected: &Value| match (expected["text"].as_str(), expected["regex"].as_str()) {
            (Some(text), _) => Some(self.inputs.text(text, Wording::Content, true, name != "toContainText")),
            (_, source) => Some(self.inputs.regex(source?, expected["flags"].as_str()?, true)),
        };
        let expected = match (&matcher["text"], matcher["texts"].as_array()) {
            (Value::Null, None) => matcher["count"].as_u64().map(|count| count.to_string()),
            (_, Some(all)) => Some(format!("[{}]", all.iter().map(text).collect::<Option<Vec<_>>>()?.join(", "))),
            (one, None) => Some(text(one)?),
        };
        let flag = |option: &str, value: &Value| value.as_bool().map(|value| format!("{option}: {value}"));
        let options = options([
            STATES.iter().find(|(known, _)| *known == name).and_then(|(_, option)| flag(option, &matcher["state"])),
            flag("ignoreCase", &matcher["text"]["ignoreCase"])
                .or(flag("ignoreCase", &matcher["texts"][0]["ignoreCase"])),
            flag("useInnerText", &matcher["useInnerText"]),
            flag("indeterminate", &matcher["indeterminate"]),
            matcher["ratio"].as_f64().map(|ratio| format!("ratio: {ratio}")),
            matcher["pseudo"].as_str().map(|pseudo| format!("pseudo: {}", literal(pseudo.trim_start_matches(':')))),
            timeout,
        ]);
        let arguments: Vec<_> =
            matcher["property"].as_str().map(literal).into_iter().chain(expected).chain(options).collect();
        Some(format!(
            "await expect({subject}).{}{name}({});",
            if is_negated { "not." } else { "" },
            arguments.join(", ")
        ))
    }
}

/// An object of those that are given, if any is.
pub fn options(all: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let given: Vec<_> = all.into_iter().flatten().collect();
    (!given.is_empty()).then(|| format!("{{ {} }}", given.join(", ")))
}
