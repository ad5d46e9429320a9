//! The code for a text, or a pattern, that has inputs or new ids in it.

use crate::locator::Locator;
use crate::text::words::literal;

pub enum Part<'a> {
    Text(&'a str),
    /// The expression that gives it.
    Input(String),
    NewId,
}

/// As `escaped` in `js/shared/checks.js`.
pub fn escaped(text: &str) -> String {
    let escape = |it: char| r"\^$.*+?()[]{}|/".contains(it).then_some('\\').into_iter().chain([it]);
    text.chars().flat_map(escape).collect()
}

pub fn text_code(whole: &str, parts: &[Part]) -> String {
    let filled: Vec<_> = parts.iter().filter(|part| !matches!(part, Part::Text(""))).collect();
    match filled[..] {
        [Part::Input(code)] => code.clone(),
        _ if !filled.iter().any(|part| matches!(part, Part::Input(_))) => literal(whole),
        _ => template(parts, str::to_owned, str::to_owned),
    }
}

pub fn regex_code(parts: &[Part], source_of: fn(&str) -> String, (start, end): (&str, &str), flags: &str) -> String {
    let source = |part: &Part| match part {
        Part::Text(text) => Some(source_of(text)),
        Part::NewId => Some(r"\d+".to_owned()),
        Part::Input(_) => None,
    };
    let fixed = parts.iter().map(source).collect::<Option<String>>().map(|it| format!("/{start}{it}{end}/{flags}"));
    // A literal is written only if it reads back as nothing but one.
    fixed.filter(|code| Locator::is_regex(code)).unwrap_or_else(|| {
        let inner = template(parts, source_of, |code| format!("escaped({code})"));
        let [start, end] = [start, end].map(|anchor| anchor.replace('\\', r"\\"));
        let flags = if flags.is_empty() { String::new() } else { format!(", {}", literal(flags)) };
        format!("new RegExp(`{start}{}{end}`{flags})", &inner[1..inner.len() - 1])
    })
}

fn template(parts: &[Part], text_of: fn(&str) -> String, code_of: fn(&str) -> String) -> String {
    let piece = |part: &Part| match part {
        Part::Text(text) => {
            let stretch = |text: &str| {
                let quoted = literal(text);
                quoted[1..quoted.len() - 1].replace('`', r"\`").replace('$', r"\$")
            };
            text_of(text).split('"').map(stretch).collect::<Vec<_>>().join("\"")
        }
        Part::Input(code) => format!("${{{}}}", code_of(code)),
        Part::NewId => r"\\d+".to_owned(),
    };
    format!("`{}`", parts.iter().map(piece).collect::<String>())
}
