//! Content as Markdown, or as the same lines without its marks.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::tree::{Item, Node};

/// What Markdown would take for its own within a line. An underscore inside a word is not.
static INLINE_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\\`*\[\]]|<[[:alpha:]/!]|\b_+|_+\b").expect("the pattern is valid"));
static LINE_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(#+ |[-+] |>|~~~|[-=]+$)").expect("the pattern is valid"));

pub fn write(tree: &[Item], is_marked: bool) -> String {
    Writer { is_marked, text: String::new() }.nested(tree)
}

struct Writer {
    is_marked: bool,
    text: String,
}

impl Writer {
    /// What the items come to by themselves.
    fn nested(&self, items: &[Item]) -> String {
        let mut inner = Self { is_marked: self.is_marked, text: String::new() };
        inner.add_items(items);
        super::trimmed(&inner.text).to_owned()
    }

    fn on_one_line(&self, items: &[Item]) -> String {
        self.nested(items).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn add_items(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Text(text) => self.add_text(text),
                Item::Node(node) => self.add_node(node),
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            let starts_line = self.text.is_empty() || self.text.ends_with('\n');
            let line = if starts_line || self.text.ends_with(' ') { line.trim_start_matches(' ') } else { line };
            if !self.is_marked {
                self.text += line;
                continue;
            }
            self.text.extend((starts_line && LINE_MARK.is_match(line.trim_end())).then_some('\\'));
            let escape = |mark: &Captures| {
                if mark[0].starts_with('_') { "\\_".repeat(mark[0].len()) } else { format!("\\{}", &mark[0]) }
            };
            self.text += &INLINE_MARK.replace_all(line, escape);
        }
    }

    fn add_node(&mut self, node: &Node) {
        let children = &node.children;
        match (node.role.as_str(), self.is_marked) {
            ("br", _) => self.text.push('\n'),
            ("p" | "iframe", _) => {
                self.add_block(&node.note.map_or_else(|| self.nested(children), |note| format!("({note})")), 2);
            }
            ("tr", _) if !cells_of(node).is_empty() => self.add_block(&self.columns(&cells_of(node)).join("\t"), 1),
            ("div" | "li" | "tr", _) => self.add_block(&self.nested(children), 1),
            ("ul" | "ol", _) => self.add_block(&self.list(node), 2),
            ("table", _) => self.add_block(&self.table(node), 2),
            ("pre", false) => self.add_block(verbatim(children).trim_matches('\n'), 2),
            ("pre", true) => {
                let code = verbatim(children);
                let fence = backticks_for(&code, 3);
                self.add_block(&format!("{fence}\n{}\n{fence}", code.trim_matches('\n')), 2);
            }
            (heading @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6"), is_marked) => {
                let marks = if is_marked { "#".repeat(heading[1..].parse().unwrap_or(1)) + " " } else { String::new() };
                self.add_block(&(marks + &self.on_one_line(children)), 2);
            }
            ("blockquote", false) => self.add_block(&self.nested(children), 2),
            ("blockquote", true) => self.add_block(&prefixed(&self.nested(children), "> ", "> "), 2),
            ("hr", true) => self.add_block("---", 2),
            ("img", _) if node.name.is_empty() => {}
            ("img", false) => self.add_text(&node.name),
            ("img", true) => {
                let description = self.on_one_line(&[Item::Text(node.name.clone())]);
                self.text += &format!("![{description}]({})", destination(node));
            }
            ("code", true) if !children.iter().any(holds_link) => {
                let code = verbatim(children);
                let ticks = backticks_for(&code, 1);
                let pad = if ticks.len() > 1 { " " } else { "" };
                self.add_span(children, &format!("{ticks}{pad}"), code.trim(), &format!("{pad}{ticks}"));
            }
            ("a", true) if node.url.is_some() => {
                self.add_span(children, "[", &self.on_one_line(children), &format!("]({})", destination(node)));
            }
            ("strong", true) => self.add_emphasis(children, "**"),
            ("em", true) => self.add_emphasis(children, "*"),
            ("del", true) => self.add_emphasis(children, "~~"),
            ("sup", is_marked) if is_marked || self.would_join_number(children) => {
                self.add_span(children, "^", &self.on_one_line(children), "");
            }
            _ => self.add_items(children),
        }
    }

    fn would_join_number(&self, next: &[Item]) -> bool {
        self.text.ends_with(char::is_numeric) && verbatim(next).starts_with(char::is_numeric)
    }

    fn add_emphasis(&mut self, children: &[Item], mark: &str) {
        let inner = self.nested(children);
        if inner.contains('\n') { self.add_block(&inner, 1) } else { self.add_span(children, mark, &inner, mark) }
    }

    /// The spaces at a span's ends go outside its marks.
    fn add_span(&mut self, children: &[Item], opening: &str, inner: &str, closing: &str) {
        let raw = verbatim(children);
        self.add_text(if raw.starts_with(' ') { " " } else { "" });
        if !inner.is_empty() {
            self.text.extend([opening, inner, closing]);
        }
        self.add_text(if raw.ends_with(' ') { " " } else { "" });
    }

    /// With so many line breaks on either side.
    fn add_block(&mut self, block: &str, breaks: usize) {
        for part in [block, ""].into_iter().filter(|_| !block.is_empty()) {
            let end = self.text.trim_end_matches([' ', '\n']).len();
            let present = self.text[end..].matches('\n').count();
            self.text.truncate(end);
            self.text.extend([&"\n".repeat(present.clamp(breaks, 2)), part]);
        }
    }

    fn list(&self, list: &Node) -> String {
        let mut entries = Vec::new();
        parts_called(&["li"], &list.children, &mut entries);
        let mut items: Vec<(u64, String)> = Vec::new();
        for entry in entries {
            let text = self.nested(std::slice::from_ref(entry));
            let (role, own) = if let Item::Node(node) = entry { (node.role.as_str(), node.level) } else { ("", None) };
            let counted = list.level.unwrap_or(1) + items.len() as u64;
            match items.last_mut() {
                Some((_, last)) if matches!(role, "ul" | "ol") => last.extend(["\n", &text]),
                _ if role == "li" => items.push((own.unwrap_or(counted), text)),
                _ => items.extend((!text.is_empty()).then_some((counted, text))),
            }
        }
        let lines = items.into_iter().filter(|(_, text)| !text.is_empty()).map(|(number, text)| {
            let bullet = if list.role == "ol" { format!("{number}. ") } else { "- ".to_owned() };
            let is_tight = !text.contains("```");
            prefixed(&if is_tight { text.replace("\n\n", "\n") } else { text }, &bullet, &" ".repeat(bullet.len()))
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Each cell's text in its own column. Those that spans take up are empty.
    fn columns(&self, cells: &[&Node]) -> Vec<String> {
        let blanks = |count: usize| std::iter::repeat_n(String::new(), count);
        let texts = cells.iter().flat_map(|cell| blanks(cell.gap.into()).chain([self.on_one_line(&cell.children)]));
        let last_span = cells.last().and_then(|cell| cell.level).unwrap_or(1);
        texts.chain(blanks((last_span as usize).saturating_sub(1))).collect()
    }

    fn table(&self, table: &Node) -> String {
        let mut parts = Vec::new();
        parts_called(&["tr"], &table.children, &mut parts);
        let (mut caption, mut rows) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Item::Node(row) if row.role == "tr" => rows.push(cells_of(row)),
                other => caption.push(self.nested(std::slice::from_ref(other))),
            }
        }
        caption.retain(|text| !text.is_empty());
        // A table that holds whole blocks only lays them out.
        if rows.iter().flatten().any(|cell| cell.children.iter().any(holds_layout)) {
            caption.extend(rows.iter().flatten().map(|cell| self.nested(&cell.children)));
            return caption.join("\n\n");
        }
        let mut rows: Vec<_> = rows.iter().map(|cells| self.columns(cells)).collect();
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        if let Some(first) = rows.first_mut().filter(|_| self.is_marked) {
            first.resize(columns, String::new());
            rows.insert(1, vec!["---".to_owned(); columns]);
        }
        let line = |cells: Vec<String>| match self.is_marked {
            true => cells.iter().fold("|".to_owned(), |line, cell| format!("{line} {} |", cell.replace('|', "\\|"))),
            false => cells.join("\t"),
        };
        caption.push(rows.into_iter().map(line).collect::<Vec<_>>().join("\n"));
        caption.join("\n\n")
    }
}

/// The items, with each block that is only a group of such tags replaced by them.
fn parts_called<'a>(tags: &[&str], items: &'a [Item], parts: &mut Vec<&'a Item>) {
    for item in items {
        match item {
            Item::Node(group) if group.role == "div" && holds(item, tags) => parts_called(tags, &group.children, parts),
            _ => parts.push(item),
        }
    }
}

fn cells_of(row: &Node) -> Vec<&Node> {
    let mut parts = Vec::new();
    parts_called(&["td", "th"], &row.children, &mut parts);
    parts.into_iter().filter_map(|part| if let Item::Node(cell) = part { Some(&**cell) } else { None }).collect()
}

fn holds(item: &Item, tags: &[&str]) -> bool {
    matches!(item, Item::Node(node) if tags.contains(&&*node.role) || node.children.iter().any(|child| holds(child, tags)))
}

fn holds_link(item: &Item) -> bool {
    holds(item, &["a"])
}

fn holds_layout(item: &Item) -> bool {
    holds(item, &["table", "pre", "h1", "h2", "h3", "iframe"])
        || matches!(item, Item::Node(list) if list.role == "ul" && list.children.len() > 20)
}

fn verbatim(items: &[Item]) -> String {
    let text_of = |item: &Item| match item {
        Item::Text(text) => text.clone(),
        Item::Node(node) if node.role == "br" || node.role == "div" => verbatim(&node.children) + "\n",
        Item::Node(node) => verbatim(&node.children),
    };
    items.iter().map(text_of).collect()
}

/// More backticks than the code has in a row.
fn backticks_for(code: &str, least: usize) -> String {
    "`".repeat(code.split(|character| character != '`').map(|run| run.len() + 1).max().unwrap_or(1).max(least))
}

fn destination(node: &Node) -> String {
    node.url.as_deref().unwrap_or_default().replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

fn prefixed(text: &str, first: &str, later: &str) -> String {
    let line = |(index, line)| format!("{}{line}", if index == 0 { first } else { later }).trim_end().to_owned();
    text.lines().enumerate().map(line).collect::<Vec<_>>().join("\n")
}
