//! The text of `locator.ariaSnapshot()`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::{Item, Node, Qualifier, State};

/// YAML allows a key 1,024 characters, which must also hold the role and the states.
const MAX_NAME_UTF16_UNITS: usize = 900;

/// Text that YAML would read as syntax, or as something other than a string.
static NOT_A_PLAIN_STRING: LazyLock<Regex> = LazyLock::new(|| {
    let syntax = r#"^$|^[\s\-\[\]&*,?!>|@"'\#%]|\s$|:(\s|$)|\s\#|[{}`\p{Cc}--\t]"#;
    let keywords = r"(?i-u:y|n|yes|no|true|false|on|off|null|~|\.inf|\.nan|\+\.inf)";
    let numbers =
        r"\+?(Infinity|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+";
    Regex::new(&format!("{syntax}|^({keywords}|{numbers})$")).expect("the pattern is valid")
});

pub fn render_yaml(tree: &[Item]) -> String {
    let mut yaml = String::new();
    let mut levels = vec![tree.iter()];
    while let Some(level) = levels.last_mut() {
        let Some(item) = level.next() else {
            levels.pop();
            continue;
        };
        let depth = levels.len() - 1;
        match item {
            Item::Text(text) => push_entry(&mut yaml, depth, "text", text),
            Item::Node(node) => levels.push(push_node(&mut yaml, depth, node).iter()),
        }
    }
    yaml
}

/// Writes the node's own lines, and gives the children that are still to be written.
fn push_node<'a>(yaml: &mut String, depth: usize, node: &'a Node) -> &'a [Item] {
    let key = key_of(node);
    if let Some(note) = node.note {
        push_entry(yaml, depth, &key, &format!("({note})"));
        return &[];
    }
    let base_uri = node.extras.as_ref().and_then(|extras| extras.base_uri.clone());
    let properties = [("/url", &node.url), ("/placeholder", &node.placeholder), ("/baseURI", &base_uri)];
    let has_properties = properties.iter().any(|(_, value)| value.is_some());
    if let ([Item::Text(text)], false) = (node.children.as_slice(), has_properties) {
        push_entry(yaml, depth, &key, text);
        return &[];
    }
    push_key(yaml, depth, &key);
    if has_properties || !node.children.is_empty() {
        yaml.push(':');
    }
    for (name, value) in properties {
        if let Some(value) = value {
            push_entry(yaml, depth + 1, name, value);
        }
    }
    &node.children
}

fn push_entry(yaml: &mut String, depth: usize, key: &str, value: &str) {
    push_key(yaml, depth, key);
    yaml.push_str(": ");
    yaml.push_str(&scalar(value));
}

fn push_key(yaml: &mut String, depth: usize, key: &str) {
    if !yaml.is_empty() {
        yaml.push('\n');
    }
    yaml.extend(std::iter::repeat_n("  ", depth));
    yaml.push_str("- ");
    yaml.push_str(key);
}

fn key_of(node: &Node) -> String {
    let mut key = node.role.clone();
    if !node.name.is_empty() && node.name.encode_utf16().count() <= MAX_NAME_UTF16_UNITS {
        key.push(' ');
        key.push_str(&serde_json::Value::from(node.name.as_str()).to_string());
    }
    push_state(&mut key, "checked", node.checked);
    push_state(&mut key, "disabled", node.disabled);
    push_state(&mut key, "expanded", node.expanded);
    push_state(&mut key, "active", State::Flag(node.extras.as_ref().is_some_and(|extras| extras.active)));
    push_state(&mut key, "invalid", node.invalid);
    if let Some(level) = node.level {
        key.push_str(&format!(" [level={level}]"));
    }
    push_state(&mut key, "pressed", node.pressed);
    push_state(&mut key, "required", node.required);
    push_state(&mut key, "selected", node.selected);
    if let Some(extras) = &node.extras {
        key.extend(extras.ref_number.map(|number| format!(" [ref=e{number}]")));
        key.extend(extras.pointer.then_some(" [cursor=pointer]"));
        key.extend(extras.r#box.map(|it| format!(" [box={},{},{},{}]", it.x, it.y, it.width, it.height)));
    }
    if !NOT_A_PLAIN_STRING.is_match(&key) {
        return key;
    }
    // JSON leaves the upper control characters as they are, and a terminal would obey them.
    let printable = escape_controls(&key, |code| format!("\\u{code:04x}"));
    format!("'{}'", printable.replace('\'', "''"))
}

fn push_state(key: &mut String, name: &str, state: State) {
    let qualifier = match state {
        State::Flag(false) => return,
        State::Flag(true) => "",
        State::Qualified(Qualifier::Mixed) => "=mixed",
        State::Qualified(Qualifier::Grammar) => "=grammar",
        State::Qualified(Qualifier::Spelling) => "=spelling",
    };
    key.extend([" [", name, qualifier, "]"]);
}

fn scalar(text: &str) -> Cow<'_, str> {
    if !NOT_A_PLAIN_STRING.is_match(text) {
        return text.into();
    }
    let escaped = escape_controls(&text.replace('\\', "\\\\").replace('"', "\\\""), |code| match code {
        0x08 => "\\b".to_owned(),
        0x09 => "\\t".to_owned(),
        0x0a => "\\n".to_owned(),
        0x0c => "\\f".to_owned(),
        0x0d => "\\r".to_owned(),
        _ => format!("\\x{code:02x}"),
    });
    format!("\"{escaped}\"").into()
}

fn escape_controls(text: &str, escape: impl Fn(u32) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.push_str(&escape(character.into()));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn render(tree: Value) -> String {
        render_yaml(&serde_json::from_value::<Vec<Item>>(tree).unwrap())
    }

    #[test]
    fn nodes_take_the_shortest_form_that_holds_them() {
        for (tree, expected) in [
            (json!([]), ""),
            (json!(["Hello", { "role": "separator" }]), "- text: Hello\n- separator"),
            (json!([{ "role": "paragraph", "children": ["Hi"] }]), "- paragraph: Hi"),
            (json!([{ "role": "heading", "name": "A", "level": 2 }]), "- heading \"A\" [level=2]"),
            (
                json!([{ "role": "checkbox", "checked": "mixed", "required": true }]),
                "- checkbox [checked=mixed] [required]",
            ),
            (json!([{ "role": "button", "name": "It's: on" }]), "- 'button \"It''s: on\"'"),
            (json!([{ "role": "button", "name": "x".repeat(901) }]), "- button"),
            (json!([{ "role": "link", "url": "", "children": ["a"] }]), "- link:\n  - /url: \"\"\n  - text: a"),
            (
                json!([{ "role": "list", "children": [{ "role": "listitem" }] }, "b"]),
                "- list:\n  - listitem\n- text: b",
            ),
        ] {
            assert_eq!(render(tree), expected);
        }
    }

    #[test]
    fn text_is_quoted_only_where_yaml_would_misread_it() {
        for plain in ["a#b", "a, b", ":a", "a[0]", "it's", "1e", "1_0", "NaN", "/path?q=1", "é😀"] {
            assert_eq!(scalar(plain), plain);
        }
        for special in ["a: b", "a:", "-a", "#a", "a #b", "[a", "a{", "1.", "+1e3", "0x1f", "No", "~", ".inf", " a"] {
            assert_eq!(scalar(special), format!("\"{special}\""));
        }
    }

    #[test]
    fn page_text_never_adds_a_line_or_a_terminal_escape() {
        let alphabet: Vec<char> = "a -:#'\"\\\n\r\u{1b}\u{7f}\u{9b}é".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(1..8)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let yaml = render(json!([{ "role": "link", "name": text, "url": text, "children": [text] }]));
            let controls: String = yaml.chars().filter(|character| character.is_control()).collect();
            assert_eq!(controls, "\n\n", "{text:?} gave {yaml:?}");
        }
    }
}
