//! The statements of a recording.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Recording;
use super::inputs::Inputs;
use super::outcome::Outcome;
use super::paths::ids_in;
use super::plan::Plan;
use super::step::{Action, Look, NO_TAB, Step};
use crate::locator::Locator;
use crate::text::words::{literal, unused};

/// A page that took this long to be used gets more than the usual time in a replay.
const SLOW_START: Duration = Duration::from_millis(2500);

/// What a recording is written as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// A skill.
    #[default]
    Skill,
    /// A test for `@playwright/test`.
    Playwright,
}

pub struct Script<'a> {
    /// The statements of each step, a line to each, and the cell that it came from.
    pub steps: Vec<(String, Option<u32>)>,
    pub checks: usize,
    pub inputs: Inputs,
    /// What each locator found, by its code.
    pub marks: BTreeMap<String, &'a [String]>,
    pub omissions: Vec<String>,
    pub form: Form,
    pub downloads: Vec<String>,
    pub has_result: bool,
    /// The variables of the tab that was used last, and of the last that is no pop-up.
    pub last_pages: Option<(String, String)>,
    pub(super) typed_texts: Vec<&'a str>,
    /// What has been typed into fields of one line since the last write.
    pub(super) unsent_lines: Vec<String>,
    /// The runs of applications that have a variable, in order.
    pub(super) apps: Vec<String>,
    /// By tab.
    pages: BTreeMap<u32, String>,
    variables: Vec<String>,
    /// In seconds.
    timeout: Option<u64>,
    /// Confirmations that wait for a step which takes the focus out of the field.
    deferred: Vec<String>,
}

impl<'a> Script<'a> {
    pub fn of(recording: &'a Recording, name: &str, form: Form) -> Self {
        let plan = Plan::of(recording);
        let mut script = Self {
            steps: Vec::new(),
            checks: 0,
            inputs: Inputs::new(name),
            marks: BTreeMap::new(),
            omissions: plan.omissions.clone(),
            form,
            downloads: Vec::new(),
            has_result: false,
            last_pages: None,
            typed_texts: recording.typed_texts(),
            unsent_lines: Vec::new(),
            apps: Vec::new(),
            pages: BTreeMap::new(),
            variables: Vec::new(),
            timeout: timeout_for(&plan),
            deferred: Vec::new(),
        };
        let is_read = |step: &Step| matches!(step.action, Action::Look(Look::Read { .. }));
        let last_write = plan.steps.iter().rposition(|(_, outcome)| !outcome.writes.is_empty());
        // What was read before the task was done only served to find the way.
        let result = plan.steps.iter().rposition(|(step, _)| is_read(step)).filter(|index| Some(*index) > last_write);
        for (index, (step, _)) in plan.steps.iter().enumerate() {
            if !is_read(step) || Some(index) == result {
                let lines = script.step_in(&plan, index);
                script.steps.extend((!lines.is_empty()).then(|| (lines.join("\n"), step.cell)));
            }
        }
        script
    }

    fn step_in(&mut self, plan: &Plan<'a>, index: usize) -> Vec<String> {
        let ((step, outcome), later) = (&plan.steps[index], &plan.steps[index + 1..]);
        let is_used = |tab: &u32| later.iter().any(|(later, _)| later.tab == *tab);
        let is_last = !later.iter().any(|(later, _)| later.action.is_input());
        let sign_in = plan.sign_in.as_ref().filter(|steps| steps.contains(&index));
        self.inputs.is_signing_in = sign_in.is_some();
        let mut lines = self.statements(step, outcome, step.effects.popups.iter().copied().find(is_used), is_last);
        if let (Some(steps), Some(page)) = (sign_in, self.pages.get(&step.tab).cloned()) {
            lines.iter_mut().for_each(|line| line.insert_str(0, "  "));
            let (last, arrival) = &plan.steps[steps.end - 1];
            let path = self.path_after(last, arrival, true).map(|path| literal(&path));
            if index == steps.start {
                let first = plan.steps[steps.clone()].iter().find_map(|(step, _)| step.target.as_ref());
                let arguments = [Some(page.clone()), first.map(|it| it.plain_code(&page)), path.clone()];
                let arguments: Vec<_> = arguments.into_iter().flatten().collect();
                lines.insert(0, format!("if (await isSignedOut({})) {{", arguments.join(", ")));
            }
            if index + 1 == steps.end {
                lines.push("}".to_owned());
                lines
                    .extend(path.filter(|_| later.is_empty()).map(|path| format!("await expectPath({page}, {path});")));
            }
        }
        if let Some(address) = outcome.address.filter(|_| !outcome.writes.is_empty()) {
            let earlier = plan.steps[..=index].iter().flat_map(|(step, _)| ids_in(&step.address));
            let known: Vec<_> = earlier.chain(self.typed_texts.iter().copied()).collect();
            self.inputs.new_ids.extend(ids_in(address).filter(|id| !known.contains(id)).map(str::to_owned));
        }
        lines
    }

    fn statements(&mut self, step: &'a Step, outcome: &Outcome, popup: Option<u32>, is_last: bool) -> Vec<String> {
        match &step.action {
            Action::Desktop(step) => return self.desktop_statements(step),
            Action::Stop(reason) if step.tab == NO_TAB => return vec![stop(reason)],
            _ => {}
        }
        let (page, mut lines) = self.enter(step.tab);
        let target = step.target.as_ref().map(|target| self.inputs.locator(target, &page, step.action.is_look()));
        self.marks.extend(target.clone().zip(Some(&step.marks[..]).filter(|marks| !marks.is_empty())));
        match &step.action {
            Action::Stop(reason) => lines.push(stop(reason)),
            Action::Look(look) => {
                let code = self.look(look, target.as_deref(), &page);
                let is_repeat = |code: &String| self.steps.last().is_some_and(|(last, _)| last.contains(code));
                if code.as_ref().is_some_and(is_repeat) {
                    return lines;
                }
                self.checks += usize::from(code.is_some() && matches!(look, Look::Expect { .. }));
                self.omissions.extend(code.is_none().then(|| look.to_string()));
                lines.extend(code);
            }
            _ => {
                lines.extend(self.dialog_handler(&page, &step.effects.dialogs).map(|handler| format!("{handler};")));
                if !step.effects.dialogs.is_empty() {
                    let dialog = self.variable("asked");
                    lines.push(format!("const {dialog} = {page}.waitForEvent(\"dialog\");"));
                    self.deferred.push(format!("await {dialog};"));
                }
                let (watches, confirmations) = self.write_checks(&page, outcome);
                lines.extend(watches);
                if step.target.as_ref().is_some_and(Locator::is_by_position) {
                    lines.push("// Nothing but its position tells this element from others.".to_owned());
                }
                lines.extend(self.input(step, target, &page, popup, outcome.downloads));
                self.deferred.extend(confirmations);
                if step.action.may_commit() || is_last {
                    let path = self.path_after(step, outcome, is_last);
                    let mut checks = std::mem::take(&mut self.deferred);
                    let arguments = path.map(|path| self.path_arguments(step, &path));
                    checks.extend(arguments.map(|arguments| format!("await expectPath({page}, {arguments});")));
                    checks.extend(self.page_checks(&page, outcome));
                    self.checks += checks.len();
                    lines.extend(checks);
                }
            }
        }
        lines
    }

    /// The tab's variable, and the statements that open it if it is new.
    fn enter(&mut self, tab: u32) -> (String, Vec<String>) {
        let mut lines = Vec::new();
        if !self.pages.contains_key(&tab) {
            let page = self.variable("page");
            lines.extend(match self.form {
                Form::Skill => Some(format!("const {page} = (await browser.tabs.new()).playwright;")),
                Form::Playwright => (page != "page").then(|| format!("const {page} = await page.context().newPage();")),
            });
            lines.extend(self.timeout.map(|seconds| format!("{page}.setDefaultTimeout({seconds}_000);")));
            self.pages.insert(tab, page);
        }
        let page = self.pages.get(&tab).cloned().unwrap_or_default();
        // A pop-up may close itself.
        let lasting = self.last_pages.take().map(|(_, lasting)| lasting).filter(|_| page.starts_with("popup"));
        self.last_pages = Some((page.clone(), lasting.unwrap_or_else(|| page.clone())));
        (page, lines)
    }

    /// With the wait for what it opens.
    fn input(
        &mut self,
        step: &Step,
        target: Option<String>,
        page: &str,
        popup: Option<u32>,
        downloads: bool,
    ) -> Vec<String> {
        let mut calls = self.calls(step, target.as_deref(), page);
        let last = calls.pop().unwrap_or_default();
        let mut lines: Vec<_> = calls.into_iter().map(|call| format!("await {call};")).collect();
        let mut awaiting = |script: &mut Self, variable: &str, event: &str| {
            let name = script.variable(variable);
            lines.push(format!("const [{name}] = await Promise.all([{page}.waitForEvent(\"{event}\"), {last}]);"));
            name
        };
        if let Some(popup) = popup {
            let name = awaiting(self, "popup", "popup");
            self.pages.insert(popup, name);
        } else if let Some(files) = &step.effects.files {
            let chooser = awaiting(self, "chooser", "filechooser");
            lines.push(format!("await {chooser}.setFiles({});", self.files("", files)));
        } else if downloads {
            let (download, file) = (awaiting(self, "download", "download"), self.variable("file"));
            lines.push(format!("const {file} = await save({download});"));
            self.downloads.push(file);
            self.checks += 1;
        } else {
            lines.push(format!("await {last};"));
        }
        lines
    }

    pub(super) fn variable(&mut self, kind: &str) -> String {
        let name = unused(kind, |name| self.variables.iter().any(|known| known == name));
        self.variables.push(name.clone());
        name
    }
}

/// In seconds. The wait of whoever was recorded is all that tells how long an application takes to start.
fn timeout_for(plan: &Plan) -> Option<u64> {
    let waits = plan.steps.windows(2).filter_map(|pair| {
        let [(step, outcome), (next, _)] = pair else { return None };
        next.began.duration_since(step.began).ok().filter(|_| outcome.loads || step.action.is_navigation())
    });
    waits.max().filter(|wait| *wait > SLOW_START).map(|wait| if wait > 4 * SLOW_START { 30 } else { 15 })
}

fn stop(reason: &str) -> String {
    format!("throw new Error({});", literal(&format!("Write this step by hand: {reason}")))
}
