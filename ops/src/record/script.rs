//! The code of a recording, and the inputs, secrets and folders that the code needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Recording;
use super::step::{Action, Answer, NO_TAB, Step, Typed};
use crate::journal::operation::{Choice, Click};
use crate::locator::Locator;
use crate::text::words::{input_name, literal, plain_words, unused};
use crate::text::{shell_word, without_tokens};

const LONGEST_SECRET_NAME: usize = 60;

#[derive(Default)]
pub struct Script {
    /// The statements of each step, a line to each.
    pub steps: Vec<String>,
    pub inputs: Vec<Input>,
    /// With the option that says where each may be typed, unless it is stored already.
    pub secrets: BTreeMap<String, Option<String>>,
    pub readable: BTreeSet<String>,
    skill: String,
    /// Two labels may give one name, as those in another alphabet do.
    secret_labels: BTreeMap<String, String>,
    /// The tabs that have a variable, in order, and whether each is a pop-up.
    pages: Vec<(u32, bool)>,
    last_tab: Option<u32>,
    /// The runs of applications that have a variable, in order.
    pub(super) apps: Vec<String>,
}

pub struct Input {
    pub name: String,
    pub description: String,
    pub default: Option<String>,
}

impl Script {
    pub fn of(recording: &Recording, skill: &str) -> Self {
        let mut script = Self { skill: skill.to_owned(), ..Self::default() };
        for (index, step) in recording.steps.iter().enumerate() {
            let is_used = |tab: &u32| recording.steps[index + 1..].iter().any(|later| later.tab == *tab);
            let code = script.statements(step, step.effects.popups.iter().copied().find(is_used));
            script.steps.push(code.join("\n"));
        }
        script
    }

    /// The whole module.
    pub fn text(&self) -> String {
        let last = self.last_tab.and_then(|tab| self.page_of(tab)).unwrap_or_default();
        let has_ended_in_popup = self.pages.iter().any(|&(tab, is_popup)| is_popup && Some(tab) == self.last_tab);
        // A pop-up may close itself.
        let main = if has_ended_in_popup { "page" } else { &last };
        let ending = [
            String::new(),
            "// Lets the last step's requests finish. Some pages are never idle.".to_owned(),
            format!("await {last}.waitForLoadState(\"networkidle\", {{ timeout: 5000 }}).catch(() => {{}});"),
            format!("return {{ url: {main}.url(), title: await {main}.title() }};"),
        ];
        let ending = ending.iter().filter(|_| self.last_tab.is_some()).map(String::as_str);
        let lines = self.steps.iter().flat_map(|step| step.lines()).chain(ending);
        let body: String = lines.map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
        format!("export default async function ({}) {{\n{body}}}\n", if self.inputs.is_empty() { "" } else { "input" })
    }

    fn statements(&mut self, step: &Step, popup: Option<u32>) -> Vec<String> {
        match &step.action {
            Action::Desktop(step) => return self.desktop_statements(step),
            Action::Stop(_) if step.tab == NO_TAB => return vec![format!("throw {};", self.call(step, ""))],
            _ => {}
        }
        let mut lines = Vec::new();
        let page = self.page_of(step.tab).unwrap_or_else(|| {
            let page = self.name_page(step.tab, false);
            lines.push(format!("const {page} = (await browser.tabs.new()).playwright;"));
            page
        });
        self.last_tab = Some(step.tab);
        if let Some(handler) = self.dialog_handler(&page, &step.effects.dialogs) {
            lines.push(format!("{handler};"));
        }
        let call = self.call(step, &page);
        let awaiting = |event: &str| format!("await Promise.all([{page}.waitForEvent(\"{event}\"), {call}]);");
        match (&step.action, popup, &step.effects.files) {
            (Action::Stop(_), ..) => lines.push(format!("throw {call};")),
            (_, Some(popup), _) => {
                lines.push(format!("const [{}] = {}", self.name_page(popup, true), awaiting("popup")))
            }
            (_, _, Some(files)) => {
                let chooser = format!("chooser{}", self.steps.len() + 1);
                lines.push(format!("const [{chooser}] = {}", awaiting("filechooser")));
                lines.push(format!("await {chooser}.setFiles({});", self.files("", files)));
            }
            _ => lines.push(format!("await {call};")),
        }
        if step.target.as_ref().is_some_and(Locator::is_by_position) {
            lines.insert(lines.len() - 1, "// Nothing but its position tells this element from others.".to_owned());
        }
        lines
    }

    fn call(&mut self, step: &Step, page: &str) -> String {
        let target = step.target.as_ref().map(|target| self.locator(target, page));
        let keys = target.clone().unwrap_or_else(|| format!("{page}.keyboard"));
        let subject = target.as_deref().unwrap_or(page);
        match &step.action {
            Action::Click(click) => format!("{subject}.{}", click_call(click)),
            Action::Check(true) => format!("{subject}.check()"),
            Action::Check(false) => format!("{subject}.uncheck()"),
            Action::Fill(typed) => format!("{subject}.fill({})", self.typed(step, typed)),
            Action::Type(typed) if target.is_some() => format!("{keys}.pressSequentially({})", self.typed(step, typed)),
            Action::Type(typed) => format!("{keys}.type({})", self.typed(step, typed)),
            Action::Press(chord) => format!("{keys}.press({})", literal(chord)),
            Action::Select(choices) => format!("{subject}.selectOption({})", list(choices.iter().map(choice_code))),
            Action::Drag(destination) => format!("{subject}.dragTo({})", self.locator(destination, page)),
            Action::Upload(files) => format!("{subject}.setInputFiles({})", self.files(&step.label, files)),
            Action::Goto(address) => format!("{page}.goto({})", self.address(address)),
            Action::Hover => format!("{subject}.hover()"),
            Action::Call(method) => format!("{subject}.{method}()"),
            Action::Desktop(step) => self.desktop_call(step, subject),
            Action::Stop(reason) => format!("new Error({})", literal(&format!("Write this step by hand: {reason}"))),
        }
    }

    /// Where the page shows what was typed earlier, the locator follows the input.
    fn locator(&self, locator: &Locator, page: &str) -> String {
        locator.code(page, &|text| {
            let input = self.inputs.iter().rfind(|input| input.default.as_deref().map(str::trim) == Some(text));
            let is_distinctive = text.chars().any(char::is_alphabetic) && text.chars().count() > 2;
            input.filter(|_| is_distinctive).map_or_else(|| literal(text), |input| format!("input.{}", input.name))
        })
    }

    fn dialog_handler(&mut self, page: &str, answers: &[Answer]) -> Option<String> {
        let (first, later) = answers.split_first()?;
        let answer = match first {
            Answer::Accept => "dialog.accept()".to_owned(),
            Answer::Dismiss => "dialog.dismiss()".to_owned(),
            Answer::Reply { question, text } => {
                let description = described("The answer to a prompt", question);
                format!("dialog.accept({})", self.input(input_name(question, "answer"), description, text.clone()))
            }
        };
        let body = self.dialog_handler(page, later).map_or(answer.clone(), |next| format!("({next}, {answer})"));
        Some(format!("{page}.once(\"dialog\", (dialog) => {body})"))
    }

    fn typed(&mut self, step: &Step, typed: &Typed) -> String {
        self.typed_into(&step.label, step.site.as_ref().map(|site| format!("--site {}", shell_word(site))), typed)
    }

    pub(super) fn typed_into(&mut self, label: &str, place: Option<String>, typed: &Typed) -> String {
        let name = match typed {
            Typed::Text(text) if text.is_empty() => return literal(""),
            Typed::Text(text) => {
                let description = described("What to type", label);
                return self.input(input_name(label, "text"), description, Some(text.clone()));
            }
            Typed::Stored(name) => {
                self.secrets.entry(name.clone()).or_default();
                name.clone()
            }
            Typed::Secret => {
                // All skills share one store of secrets, so a name such as "password" would not do.
                let words = Some(plain_words(label)).filter(|words| !words.is_empty());
                let mut name = format!("{}-{}", self.skill, words.map_or("secret".into(), |words| words.join("-")));
                name.truncate(LONGEST_SECRET_NAME);
                let is_for_other_field = |name: &str| self.secret_labels.get(name).is_some_and(|other| other != label);
                let is_for_other_place = |name: &str| self.secrets.get(name).is_some_and(|other| *other != place);
                let name = unused(&name, |name| is_for_other_field(name) || is_for_other_place(name));
                self.secret_labels.insert(name.clone(), label.to_owned());
                self.secrets.insert(name.clone(), place);
                name
            }
        };
        format!("secret({})", literal(&name))
    }

    fn files(&mut self, label: &str, paths: &[Option<String>]) -> String {
        list(self.file_inputs("The path of a file to upload", label, paths).into_iter())
    }

    pub(super) fn file_inputs(&mut self, purpose: &str, label: &str, paths: &[Option<String>]) -> Vec<String> {
        let folders = paths.iter().flatten().filter_map(|path| Path::new(path).parent()?.to_str());
        self.readable.extend(folders.map(str::to_owned));
        let description = described(purpose, label);
        paths.iter().map(|path| self.input(input_name(label, "file"), description.clone(), path.clone())).collect()
    }

    /// One that holds a password or a token is not kept, and must be given to each run.
    fn address(&mut self, address: &str) -> String {
        let masked = without_tokens(address);
        if masked == address && !address.contains(crate::journal::MASK) {
            return literal(address);
        }
        self.input("address".to_owned(), format!("An address with its credentials, like {masked}"), None)
    }

    fn input(&mut self, name: String, description: String, default: Option<String>) -> String {
        let name = unused(&name, |name| self.inputs.iter().any(|input| input.name == name));
        let code = format!("input.{name}");
        self.inputs.push(Input { name, description, default });
        code
    }

    fn page_of(&self, tab: u32) -> Option<String> {
        let index = self.pages.iter().position(|(known, _)| *known == tab)?;
        let is_popup = self.pages[index].1;
        let number = self.pages[..=index].iter().filter(|(_, other)| *other == is_popup).count();
        let kind = if is_popup { "popup" } else { "page" };
        Some(if number == 1 { kind.to_owned() } else { format!("{kind}{number}") })
    }

    fn name_page(&mut self, tab: u32, is_popup: bool) -> String {
        self.pages.push((tab, is_popup));
        self.page_of(tab).unwrap_or_default()
    }
}

fn described(purpose: &str, label: &str) -> String {
    if label.is_empty() { purpose.to_owned() } else { format!("{purpose}: {label}") }
}

fn click_call(Click { button, count, modifiers, position }: &Click) -> String {
    let modifiers: Vec<_> = modifiers.iter().map(|name| literal(name)).collect();
    let options = [
        button.as_deref().filter(|button| *button != "left").map(|button| format!("button: {}", literal(button))),
        (*count > 2).then(|| format!("clickCount: {count}")),
        (!modifiers.is_empty()).then(|| format!("modifiers: [{}]", modifiers.join(", "))),
        position.as_ref().map(|position| format!("position: {{ x: {}, y: {} }}", position.x, position.y)),
    ];
    let options: Vec<_> = options.into_iter().flatten().collect();
    let options = if options.is_empty() { String::new() } else { format!("{{ {} }}", options.join(", ")) };
    format!("{}({options})", if *count == 2 { "dblclick" } else { "click" })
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
