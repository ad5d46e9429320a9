//! The replay as one page, which holds the view's own scripts and styles and loads nothing.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::watch::Replay;
use crate::watch::routes::embedded_file;

const ENTRY: &str = "replay/exported.js";
const STYLES: [&str; 3] = ["frame.css", "timeline.css", "replay/replay.css"];

impl Replay {
    /// A page that opens offline.
    pub fn to_html(&self) -> String {
        let mut modules = BTreeMap::new();
        add_module(ENTRY, &mut modules);
        let imports = json!({ "imports": modules }).to_string();
        let hash = BASE64_STANDARD.encode(Sha256::digest(&imports));
        let link = |name| format!(r#"<link rel="stylesheet" href="{}">"#, address_of("text/css", text_of(name)));
        // Nothing in the data can then end its element, or begin a comment.
        let data = json!(self).to_string().replace('<', "\\u003c");
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; script-src data: 'sha256-{hash}'; style-src data:; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tabshell</title>
<link rel="icon" href="{icon}">
{styles}
<script type="importmap">{imports}</script>
<script type="module" src="{entry}"></script>
<body>
<script type="application/json" id="data">{data}</script>
"#,
            icon = address_of("image/svg+xml", text_of("icon.svg")),
            styles = STYLES.map(link).join("\n"),
            entry = address_of("text/javascript", &format!("import \"{ENTRY}\";")),
        )
    }
}

/// A module at a `data:` address can import only by name, so each relative import becomes its file's name.
fn add_module(name: &str, modules: &mut BTreeMap<String, String>) {
    const RELATIVE: &str = "from \".";
    if modules.contains_key(name) {
        return;
    }
    // Modules may import each other in a circle.
    modules.insert(name.to_owned(), String::new());
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    let mut pieces = text_of(name).split(RELATIVE);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (path, rest) in pieces.filter_map(|piece| piece.split_once('"')) {
        let imported = path.strip_prefix("./").map_or_else(|| format!("{folder}{}", &path[1..]), str::to_owned);
        if imported.ends_with(".js") {
            add_module(&imported, modules);
        }
        text += &format!("from \"{imported}\"{rest}");
    }
    modules.insert(name.to_owned(), address_of("text/javascript", &text));
}

fn text_of(name: &str) -> &'static str {
    embedded_file(name).unwrap_or_default()
}

fn address_of(kind: &str, text: &str) -> String {
    format!("data:{kind};charset=utf-8;base64,{}", BASE64_STANDARD.encode(text))
}
