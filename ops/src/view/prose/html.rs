//! Content as HTML with no scripts, styles or classes.

use crate::tree::{Item, Node};

const EMPTY_TAGS: [&str; 3] = ["br", "hr", "img"];
const INLINE_TAGS: [&str; 10] = ["a", "code", "del", "em", "img", "strong", "sub", "sup", "td", "th"];

pub fn write(tree: &[Item]) -> String {
    let mut html = String::new();
    write_items(tree, false, &mut html);
    html
}

fn write_items(items: &[Item], is_verbatim: bool, html: &mut String) {
    for item in items {
        match item {
            Item::Text(text) if !is_verbatim && html.ends_with([' ', '\n']) => *html += &escape(text.trim_start()),
            Item::Text(text) => *html += &escape(text),
            Item::Node(node) => write_node(node, is_verbatim, html),
        }
    }
}

fn write_node(node: &Node, is_verbatim: bool, html: &mut String) {
    let tag = if node.role == "iframe" { "div" } else { &node.role };
    let attribute = |name: &str, value: &str| format!(" {name}=\"{}\"", escape(value).replace('"', "&quot;"));
    html.extend(["<", tag]);
    html.extend(node.url.as_deref().map(|url| attribute(if tag == "a" { "href" } else { "src" }, url)));
    html.extend((!node.name.is_empty()).then(|| attribute("alt", &node.name)));
    let name_of_count = match tag {
        "ol" => "start",
        "li" => "value",
        _ => "colspan",
    };
    let count = node.level.filter(|&count| count != 1 || tag == "li");
    html.extend(count.map(|count| attribute(name_of_count, &count.to_string())));
    html.extend((node.row_span > 1).then(|| attribute("rowspan", &node.row_span.to_string())));
    html.push('>');
    html.extend(node.note.map(|note| format!("({note})")));
    write_items(&node.children, is_verbatim || tag == "pre", html);
    if !EMPTY_TAGS.contains(&tag) {
        html.extend(["</", tag, ">"]);
    }
    if !is_verbatim && !INLINE_TAGS.contains(&tag) {
        html.push('\n');
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
