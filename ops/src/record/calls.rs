//! The code of the call that takes a step.

use super::checks::options;
use super::inputs::described;
use super::paths::ids_in;
use super::script::{Form, Script};
use super::step::{Action, Answer, Drag, Step, Typed};
use crate::journal::operation::{Choice, Click, Position};
use crate::text::words::{input_name, literal};
use crate::text::{quote_url, shell_word};

impl Script<'_> {
    /// Playwright takes more than one for an editor, and for a list that is no `<select>`.
    pub(super) fn calls(&mut self, step: &Step, target: Option<&str>, page: &str) -> Vec<String> {
        let keys = target.map_or_else(|| format!("{page}.keyboard"), str::to_owned);
        let subject = target.unwrap_or(page);
        let is_foreign = |mark: &str| self.form == Form::Playwright && step.marks.iter().any(|own| own == mark);
        let call = match &step.action {
            Action::Fill(typed) if is_foreign("editor") => {
                let text = self.typed(step, typed);
                return vec![
                    format!("{subject}.press(\"ControlOrMeta+a\")"),
                    format!("{page}.keyboard.insertText({text})"),
                ];
            }
            Action::Select(choices) if is_foreign("chooser") => {
                let pick = |choice: &Choice| match choice {
                    Choice::Index(index) => format!("{page}.getByRole(\"option\").nth({index}).click()"),
                    Choice::Label(name) | Choice::Value(name) | Choice::ValueOrLabel(name) => {
                        format!("{page}.getByRole(\"option\", {{ name: {}, exact: true }}).click()", literal(name))
                    }
                };
                return [format!("{subject}.click({{ force: true }})")]
                    .into_iter()
                    .chain(choices.iter().map(pick))
                    .collect();
            }
            Action::Click(click) => format!("{subject}.{}", click_call(click)),
            Action::Check(true) => format!("{subject}.check()"),
            Action::Check(false) => format!("{subject}.uncheck()"),
            Action::Fill(typed) => format!("{subject}.fill({})", self.typed(step, typed)),
            Action::Type(typed) if target.is_some() => format!("{keys}.pressSequentially({})", self.typed(step, typed)),
            Action::Type(typed) => format!("{keys}.type({})", self.typed(step, typed)),
            Action::Press(chord) => format!("{keys}.press({})", literal(chord)),
            Action::Select(choices) => format!("{subject}.selectOption({})", list(choices.iter().map(choice_code))),
            Action::Drag(Drag { to, source_position, target_position }) => {
                let options = options([
                    position_option("sourcePosition", source_position),
                    position_option("targetPosition", target_position),
                    (self.form == Form::Playwright).then(|| "steps: 10".to_owned()),
                ]);
                let arguments: Vec<_> = [self.inputs.locator(to, page, false)].into_iter().chain(options).collect();
                format!("{subject}.dragTo({})", arguments.join(", "))
            }
            Action::Upload(files) => format!("{subject}.setInputFiles({})", self.files(&step.label, files)),
            Action::Goto(address) => {
                if ids_in(address).any(|id| self.inputs.new_ids.contains(id)) {
                    let address = quote_url(address);
                    self.omissions
                        .push(format!("the id in {address}, which is new each time; a replay goes to this one"));
                }
                format!("{page}.goto({})", self.inputs.address(address))
            }
            Action::Hover => format!("{subject}.hover()"),
            Action::Call(method) => format!("{subject}.{method}()"),
            Action::Setting(call) | Action::Hold(call) => format!("{page}.{call}"),
            Action::Look(_) | Action::Desktop(_) | Action::Stop(_) => return Vec::new(),
        };
        vec![call]
    }

    pub(super) fn dialog_handler(&mut self, page: &str, answers: &[Answer]) -> Option<String> {
        let (first, later) = answers.split_first()?;
        let answer = match first {
            Answer::Accept => "dialog.accept()".to_owned(),
            Answer::Dismiss => "dialog.dismiss()".to_owned(),
            Answer::Reply { question, text } => {
                let description = described("The answer to a prompt", question);
                format!("dialog.accept({})", self.inputs.add(input_name(question, "answer"), description, text.clone()))
            }
        };
        let body = self.dialog_handler(page, later).map_or(answer.clone(), |next| format!("({next}, {answer})"));
        Some(format!("{page}.once(\"dialog\", (dialog) => {body})"))
    }

    fn typed(&mut self, step: &Step, typed: &Typed) -> String {
        if let (Typed::Text(text), true) = (typed, step.marks.iter().any(|mark| mark == "tag=input")) {
            self.unsent_lines.push(text.trim().to_owned());
        }
        self.inputs.typed(&step.label, step.site.as_ref().map(|site| format!("--site {}", shell_word(site))), typed)
    }

    pub(super) fn files(&mut self, label: &str, paths: &[Option<String>]) -> String {
        list(self.inputs.files("The path of a file to upload", label, paths).into_iter())
    }
}

fn position_option(name: &str, position: &Option<Position>) -> Option<String> {
    position.map(|Position { x, y }| format!("{name}: {{ x: {x}, y: {y} }}"))
}

fn click_call(Click { button, count, modifiers, position }: &Click) -> String {
    let modifiers: Vec<_> = modifiers.iter().map(|name| literal(name)).collect();
    let options = options([
        button.as_deref().filter(|button| *button != "left").map(|button| format!("button: {}", literal(button))),
        (*count > 2).then(|| format!("clickCount: {count}")),
        (!modifiers.is_empty()).then(|| format!("modifiers: [{}]", modifiers.join(", "))),
        position_option("position", position),
    ]);
    format!("{}({})", if *count == 2 { "dblclick" } else { "click" }, options.unwrap_or_default())
}

fn choice_code(choice: &Choice) -> String {
    match choice {
        Choice::Label(label) => format!("{{ label: {} }}", literal(label)),
        Choice::Value(value) => format!("{{ value: {} }}", literal(value)),
        Choice::ValueOrLabel(either) => literal(either),
        Choice::Index(index) => format!("{{ index: {index} }}"),
    }
}

/// An array, or its only item.
fn list(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        items => format!("[{}]", items.join(", ")),
    }
}
