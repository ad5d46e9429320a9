//! Steps in desktop applications: from the journal's requests, and to code.

use serde_json::Value;

use super::script::Script;
use super::step::Typed;
use super::version_1::{read, variant};
use crate::json;
use crate::text::shell_word;
use crate::text::words::literal;

const LAUNCH: &str = "launch_app";

#[derive(Debug)]
pub struct AppStep {
    pub app: String,
    /// The same for all the steps on one run of the application.
    run: String,
    method: &'static str,
    /// What the application calls the element, which names its input or secret.
    label: String,
    arguments: Vec<Argument>,
}

#[derive(Debug)]
enum Argument {
    Data(Value),
    Typed(Typed),
    Files(Vec<Option<String>>),
}

impl AppStep {
    /// `lasting` is the JSON of the queries that stand for its indices, which mean nothing in another session.
    pub fn read(
        request: &Value,
        lasting: Option<&str>,
        is_masked: bool,
        typed: impl Fn(&Value) -> Option<Typed>,
    ) -> Option<Self> {
        let (kind, details) = variant(request)?;
        if kind == "launch" {
            let (app, arguments) = (read(&details["app"])?, vec![Argument::Files(read(&details["files"])?)]);
            return Some(Self { app, run: String::new(), method: LAUNCH, label: String::new(), arguments });
        }
        let mut queries = lasting.and_then(|text| json::parse::<Vec<Value>>(text).ok()).into_iter().flatten();
        let mut lasting = |target: &Value| if target.is_number() { queries.next() } else { Some(target.clone()) };
        let target = lasting(&details["target"])?;
        let label = read(&target["name"]).unwrap_or_default();
        let data = |value: &Value| Argument::Data(value.clone());
        let (method, arguments) = match variant(&details["action"])? {
            ("click", options) => ("click", vec![data(options)]),
            ("drag", to) => ("drag", vec![Argument::Data(lasting(to)?)]),
            ("scroll", how) => ("scroll", vec![data(&how["direction"]), data(&how["distance"])]),
            ("pressKey", _) if is_masked => ("typeText", vec![Argument::Typed(Typed::Secret)]),
            ("pressKey", how) => ("pressKey", vec![data(&how["key"]), data(&without(how, "key"))]),
            ("typeText", text) => ("typeText", vec![Argument::Typed(typed(text)?)]),
            ("paste", text) => (if is_masked { "typeText" } else { "paste" }, vec![Argument::Typed(typed(text)?)]),
            ("setValue", text) => ("setValue", vec![Argument::Typed(typed(text)?)]),
            ("selectText", how) => ("selectText", vec![data(&how["text"]), data(&without(how, "text"))]),
            ("performSecondaryAction", name) => ("performSecondaryAction", vec![data(name)]),
            _ => return None,
        };
        let arguments = [Argument::Data(target)].into_iter().chain(arguments).collect();
        let run = format!("{} {}", details["app"]["process"], details["app"]["started"]);
        Some(Self { app: read(&details["app"]["id"])?, run, method, label, arguments })
    }
}

impl Script<'_> {
    pub(super) fn desktop_statements(&mut self, step: &AppStep) -> Vec<String> {
        if step.method == LAUNCH {
            return vec![format!("await {};", self.desktop_call(step, "cua.computer"))];
        }
        let known = self.apps.iter().position(|run| *run == step.run);
        let variable = match known.unwrap_or(self.apps.len()) {
            0 => "app".to_owned(),
            earlier => format!("app{}", earlier + 1),
        };
        self.apps.extend(known.is_none().then(|| step.run.clone()));
        let opening = known.is_none().then(|| format!("const {variable} = await cua.getApp({});", literal(&step.app)));
        opening.into_iter().chain([format!("await {};", self.desktop_call(step, &variable))]).collect()
    }

    fn desktop_call(&mut self, step: &AppStep, subject: &str) -> String {
        let code_of = |argument: &Argument| match argument {
            Argument::Data(value) => Some(code(value)).filter(|code| !["null", "{  }"].contains(&code.as_str())),
            Argument::Typed(typed) => {
                Some(self.inputs.typed(&step.label, Some(format!("--app {}", shell_word(&step.app))), typed))
            }
            Argument::Files(paths) => {
                let files = self.inputs.files("The path of a file to open", "", paths).join(", ");
                let files = if files.is_empty() { files } else { format!(", files: [{files}]") };
                Some(format!("{{ app: {}{files} }}", literal(&step.app)))
            }
        };
        format!(
            "{subject}.{}({})",
            step.method,
            step.arguments.iter().filter_map(code_of).collect::<Vec<_>>().join(", ")
        )
    }
}

fn without(options: &Value, name: &str) -> Value {
    options
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != name)
        .map(|(key, it)| (key, it.clone()))
        .collect()
}

/// As JavaScript. The application's words stay words.
fn code(value: &Value) -> String {
    let member = |(key, value): (&String, &Value)| {
        let is_plain = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic());
        format!("{}: {}", if is_plain { key.clone() } else { format!("[{}]", literal(key)) }, code(value))
    };
    match value {
        Value::String(text) => literal(text),
        Value::Array(items) => format!("[{}]", items.iter().map(code).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", ")),
        plain => plain.to_string(),
    }
}
