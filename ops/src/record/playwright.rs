//! The files of a recording as a test for `@playwright/test`, and the command that runs it.

use serde_json::{Value, json};

use super::Recording;
use super::folder::{CHECKS, body_of, imports_for};
use super::script::Script;
use crate::text::shell_word;
use crate::text::words::literal;

/// The options of a context that `test.use` does not take by their own name.
const NOT_FIXTURES: [&str; 5] = ["screen", "reducedMotion", "forcedColors", "contrast", "noViewport"];

pub fn files(name: &str, recording: &Recording, script: &Script) -> Vec<(String, String)> {
    let body = body_of(script, []);
    let checks = imports_for(&body);
    let mut parts = vec![
        ["import { expect, test } from \"@playwright/test\";".to_owned()]
            .into_iter()
            .chain(checks.clone())
            .collect::<Vec<_>>()
            .join("\n"),
    ];
    if !variables(script).is_empty() {
        parts.push(
            "function secret(name) {\n  const variable = name.replace(/\\W/g, \"_\").toUpperCase();\n  \
             if (!process.env[variable]) throw new Error(`Set ${variable} in the environment.`);\n  \
             return process.env[variable];\n}"
                .to_owned(),
        );
    }
    if !script.inputs.all.is_empty() {
        let members = script.inputs.all.iter().map(|input| {
            let value = input.example.as_deref().map_or_else(|| format!("secret({})", literal(&input.name)), literal);
            format!("  {}: {value},\n", input.name)
        });
        parts.push(format!("const input = {{\n{}}};", members.collect::<String>()));
    }
    let (inner, mut fixtures): (serde_json::Map<_, _>, serde_json::Map<_, _>) =
        recording.context.clone().into_iter().partition(|(key, _)| NOT_FIXTURES.contains(&key.as_str()));
    fixtures.extend((!inner.is_empty()).then(|| ("contextOptions".to_owned(), Value::from(inner))));
    parts.extend((!fixtures.is_empty()).then(|| format!("test.use({});", json!(fixtures))));
    parts.push(format!("test({}, async ({{ page }}) => {{\n  test.slow();\n{body}}});\n", literal(name)));
    let checks = checks.map(|_| ("checks.js".to_owned(), CHECKS.to_owned()));
    checks.into_iter().chain([(format!("{name}.spec.js"), parts.join("\n\n"))]).collect()
}

pub fn commands(script: &Script, folder: &str) -> Vec<String> {
    let settings: String = variables(script).iter().map(|variable| format!("{variable}=VALUE ")).collect();
    vec![format!("{settings}npx playwright test {}", shell_word(folder.trim_start_matches("./")))]
}

/// The environment gives what the recording did not keep.
fn variables(script: &Script) -> Vec<String> {
    let unknown = script.inputs.all.iter().filter(|input| input.example.is_none()).map(|input| &input.name);
    let names = script.inputs.secrets.keys().chain(unknown);
    names.map(|name| name.replace(|it: char| !it.is_ascii_alphanumeric(), "_").to_uppercase()).collect()
}
