//! The files of a recorded skill, and the commands that run it.

use serde_json::json;

use super::Recording;
use super::folder::{CHECKS, body_of, imports_for};
use super::inputs::Input;
use super::script::Script;
use crate::policy::{Pattern, Permission};
use crate::text::shell_word;
use crate::text::words::literal;

const ENTRY: &str = "scripts/main.js";
/// `runtime/src/skill/repair.rs` reads it.
const TARGETS: &str = "scripts/targets.json";
/// `save` in `js/shared/checks.js` writes there.
const DOWNLOADS: &str = "downloads";

pub fn files(name: &str, recording: &Recording, script: &Script) -> Vec<(String, String)> {
    let module = module(script);
    let marks: Vec<_> =
        script.marks.iter().map(|(code, marks)| format!("  {}: {}", literal(code), json!(marks))).collect();
    [
        module.contains("./checks.js").then(|| ("scripts/checks.js", CHECKS.to_owned())),
        (!marks.is_empty()).then(|| (TARGETS, format!("{{\n{}\n}}\n", marks.join(",\n")))),
        Some((ENTRY, module)),
        Some(("SKILL.md", manifest(name, recording, script))),
    ]
    .into_iter()
    .flatten()
    .map(|(path, text)| (path.to_owned(), text))
    .collect()
}

/// Those that store its secrets and approve it, and last the one that runs it.
pub fn commands(recording: &Recording, script: &Script, folder: &str) -> Vec<String> {
    let secrets = script.inputs.secrets.iter();
    let storing =
        secrets.filter_map(|(name, it)| Some(format!("tabshell secret set {} {}", shell_word(name), it.as_ref()?)));
    let holds_logins = recording.options.iter().any(|option| ["--browser", "--profile"].contains(&option.as_str()));
    let approving = holds_logins.then(|| format!("tabshell skills approve {}", shell_word(folder)));
    let uploads = recording.steps.iter().filter(|step| step.uploads()).map(|step| (Permission::Uploads, &step.site));
    let sites = recording.steps.iter().map(|step| &step.site).filter(|_| !script.downloads.is_empty());
    let transfers = uploads.chain(sites.map(|site| (Permission::Downloads, site))).filter(|_| holds_logins);
    let allowances =
        transfers.filter_map(|(permission, site)| Some(permission.flag(&site.as_ref()?.parse::<Pattern>().ok()?)));
    let mut words: Vec<_> = ["tabshell run".to_owned(), shell_word(folder)].into();
    words.extend(recording.options.iter().map(|option| shell_word(option)));
    words.extend(allowances.collect::<std::collections::BTreeSet<_>>());
    words.extend(recording.apps.iter().map(|app| format!("--allow-app {}", shell_word(app))));
    words.extend((!script.inputs.all.is_empty()).then(|| "--".to_owned()));
    words.extend(script.inputs.all.iter().map(|input| format!("--{} VALUE", input.name)));
    storing.chain(approving).chain([words.join(" ")]).collect()
}

fn module(script: &Script) -> String {
    let ending = script.last_pages.iter().flat_map(|(last, lasting)| {
        let files = script.downloads.join(", ");
        let result = match (script.has_result, files.is_empty()) {
            (true, true) => "result".to_owned(),
            (true, false) => format!("{{ result, files: [{files}] }}"),
            (false, true) => format!("{{ url: {lasting}.url(), title: await {lasting}.title() }}"),
            (false, false) => format!("{{ url: {lasting}.url(), files: [{files}] }}"),
        };
        [
            String::new(),
            "// Lets the last step's requests finish. Some pages are never idle.".to_owned(),
            format!("await {last}.waitForLoadState(\"networkidle\", {{ timeout: 5000 }}).catch(() => {{}});"),
            format!("return {result};"),
        ]
    });
    let body = body_of(script, ending);
    let imports = imports_for(&body).map(|line| line + "\n\n").unwrap_or_default();
    let parameter = if script.inputs.all.is_empty() { "" } else { "input" };
    format!("{imports}export default async function ({parameter}) {{\n{body}}}\n")
}

/// A page's words appear only in the front matter's quoted strings, since agents take the rest as instructions.
fn manifest(name: &str, recording: &Recording, script: &Script) -> String {
    let first_site = recording.steps.iter().find_map(|step| step.site.as_ref()).or(recording.sites.first());
    let place = first_site.map(|site| format!(" on {site}")).unwrap_or_default();
    let mut lines = vec![
        "---".to_owned(),
        format!("name: {}", literal(name)),
        format!("description: {}", literal(&format!("Replays the steps that were recorded{place}."))),
        "metadata:".to_owned(),
        format!("  entry: {ENTRY}"),
    ];
    lines.extend((!script.inputs.all.is_empty()).then(|| "  inputs:".to_owned()));
    for Input { name, description, example, .. } in &script.inputs.all {
        let is_keyword = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&name.as_str());
        lines.push(format!("    {}:", if is_keyword { literal(name) } else { name.clone() }));
        lines.push("      type: string".to_owned());
        lines.push(format!("      description: {}", literal(description)));
        lines.extend(example.iter().map(|example| format!("      example: {}", literal(example))));
    }
    lines.extend((!recording.context.is_empty()).then(|| format!("  context: {}", json!(recording.context))));
    let lists: [(_, Vec<&str>); 5] = [
        ("sites", recording.sites.iter().map(String::as_str).collect()),
        ("apps", recording.apps.iter().map(String::as_str).collect()),
        ("secrets", script.inputs.secrets.keys().map(String::as_str).collect()),
        ("read", script.inputs.readable.iter().map(String::as_str).collect()),
        ("write", script.downloads.iter().take(1).map(|_| DOWNLOADS).collect()),
    ];
    for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("  {key}:"));
        lines.extend(items.into_iter().map(|item| format!("    - {}", literal(item))));
    }
    lines.push(format!("---\n\n# {name}\n\nThe steps are in `{ENTRY}`. From this folder:\n\n```sh"));
    lines.extend(commands(recording, script, "."));
    lines.join("\n") + "\n```\n"
}
