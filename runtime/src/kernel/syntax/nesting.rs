//! How deep the parser will recurse on a text, judged without parsing it. The parser has no limit of its own, and a
//! stack that overflows takes the kernel with it.
//!
//! A level is an open bracket, or an operator or keyword of an unfinished expression or statement: `a + b + c` and
//! `if … else if …` nest too. Words, strings, comments and finished list items do not count.

use std::fmt;

/// How many levels of each kind a text may have.
#[derive(Clone, Copy)]
pub struct Depth {
    /// Open brackets. The parser tries some in two ways, at a cost that grows with the square of their number.
    pub brackets: usize,
    pub levels: usize,
}

impl fmt::Display for Depth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} brackets, or {} brackets and chained operators", self.brackets, self.levels)
    }
}

/// Keywords that continue the expression or statement before them.
const INFIX_WORDS: [&str; 8] = ["else", "in", "instanceof", "of", "as", "satisfies", "extends", "is"];
const PREFIX_WORDS: [&str; 15] = [
    "do", "new", "typeof", "void", "delete", "await", "yield", "return", "case", "throw", "async", "class", "keyof",
    "readonly", "infer",
];
/// The bracket after one of these ends no expression: a statement follows it.
const HEADER_WORDS: [&str; 4] = ["if", "for", "while", "with"];

#[derive(Default)]
struct Bracket {
    /// The levels outside it.
    base: usize,
    /// The levels that its current statement has up to the current list item.
    statement: usize,
    item: usize,
    /// The brackets around its content, and each `<` of its current statement that may be one.
    brackets: usize,
    angles: usize,
    is_header: bool,
    is_in_template: bool,
}

/// The kind of the previous token.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Operator,
    HeaderWord,
    Semicolon,
}

/// The offset at which a text first is deeper than `limit`.
pub fn too_deep_at(code: &str, limit: Depth) -> Option<usize> {
    let (bytes, mut outer, mut open, mut last) = (code.as_bytes(), Vec::new(), Bracket::default(), Last::Semicolon);
    let (mut next, mut no_regex_before) = (0, 0);
    while let Some(&byte) = bytes.get(next) {
        let (start, rest) = (next, &code[next..]);
        next += 1;
        if byte.is_ascii_whitespace() {
            continue;
        }
        if let Some(length) = comment_length(rest) {
            next = start + length;
            continue;
        }
        let word = &rest[..rest.bytes().position(|byte| !is_in_word(byte)).unwrap_or(rest.len())];
        let begins_statement = last == Last::Semicolon || (last == Last::Operand && !word.is_empty());
        if begins_statement && !INFIX_WORDS.contains(&word) {
            (open.statement, open.item, open.angles) = (0, 0, 0);
        }
        last = match byte {
            _ if !word.is_empty() => {
                next = start + word.len();
                open.add_word(word)
            }
            b'"' | b'\'' => {
                next += end_of_quoted(&bytes[next..], byte).unwrap_or_else(|line_end| line_end);
                Last::Operand
            }
            b'/' if last != Last::Operand && start >= no_regex_before => {
                match end_of_quoted(&bytes[next..], byte) {
                    Ok(length) => next += length,
                    Err(line_end) => no_regex_before = next + line_end,
                }
                open.item += 1;
                Last::Operand
            }
            b'(' | b'[' | b'{' => {
                open.enter(&mut outer).is_header = last == Last::HeaderWord;
                Last::Operator
            }
            b')' | b']' | b'}' | b'`' => {
                let closed = if byte == b'`' { None } else { outer.pop().map(|it| std::mem::replace(&mut open, it)) };
                open.item += usize::from(byte == b'`');
                if byte == b'`' || closed.as_ref().is_some_and(|closed| closed.is_in_template) {
                    next += end_of_template_text(&bytes[next..]);
                }
                if next > start + 1 && bytes[next - 1] == b'{' {
                    open.enter(&mut outer).is_in_template = true;
                    Last::Operator
                } else if closed.is_some_and(|closed| closed.is_header) {
                    Last::Operator
                } else {
                    Last::Operand
                }
            }
            b',' => {
                open.item = 0;
                Last::Operator
            }
            b';' => Last::Semicolon,
            // A list of type arguments goes on past its commas.
            b'<' if !rest[1..].starts_with(['<', '=']) && !code[..start].ends_with('<') => {
                open.angles += 1;
                Last::Operator
            }
            _ => {
                open.angles -= usize::from(byte == b'>' && open.angles > 0);
                open.item += 1;
                Last::Operator
            }
        };
        if open.depth() > limit.levels || open.brackets + open.angles > limit.brackets {
            return Some(start);
        }
    }
    None
}

impl Bracket {
    fn depth(&self) -> usize {
        self.base + self.statement + self.item + self.angles
    }

    fn enter(&mut self, outer: &mut Vec<Self>) -> &mut Self {
        // It stays counted once closed, since `a()()()` nests as well.
        self.item += 1;
        let inner = Self { base: self.depth(), brackets: self.brackets + self.angles + 1, ..Self::default() };
        outer.push(std::mem::replace(self, inner));
        self
    }

    fn add_word(&mut self, word: &str) -> Last {
        if HEADER_WORDS.contains(&word) || word == "else" {
            (self.statement, self.item) = (self.statement + 1, 0);
            if word == "else" { Last::Operator } else { Last::HeaderWord }
        } else if INFIX_WORDS.contains(&word) || PREFIX_WORDS.contains(&word) {
            self.item += 1;
            Last::Operator
        } else {
            Last::Operand
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        _ => None,
    }
}

/// The length of the rest of a string or a regular expression or, if it is never closed, of its line.
fn end_of_quoted(rest: &[u8], quote: u8) -> Result<usize, usize> {
    let (mut at, mut is_in_class) = (0, false);
    while let Some(&byte) = rest.get(at).filter(|byte| **byte != b'\n') {
        at += 1;
        match byte {
            b'\\' => at += if rest[at..].starts_with(b"\r\n") { 2 } else { 1 },
            b'[' | b']' if quote == b'/' => is_in_class = byte == b'[',
            _ if byte == quote && !is_in_class => return Ok(at),
            _ => {}
        }
    }
    Err(at.min(rest.len()))
}

/// The length up to and including the closing backtick, or the next `${`.
fn end_of_template_text(rest: &[u8]) -> usize {
    let mut at = 0;
    loop {
        match rest[at..] {
            [] => return at,
            [b'`', ..] => return at + 1,
            [b'$', b'{', ..] => return at + 2,
            [b'\\', _, ..] => at += 2,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn too_deep_at(code: &str, levels: usize) -> Option<usize> {
        super::too_deep_at(code, Depth { brackets: levels, levels })
    }

    #[test]
    fn whatever_nests_is_counted() {
        let symbols = "( [ {a: ! - a+ a= a=> a?b: a. () [0] `` `${ if(a) A<1, a: (')'+ (/[)]/, (/*)*/".split(' ');
        let words = ["new ", "await ", "do ", "if(a)\n", "if(a)b\nelse ", "if(a){}else ", "a as ", "async a=>"];
        for opening in symbols.chain(words) {
            assert!(too_deep_at(&opening.repeat(200), 100).is_some(), "{opening}");
        }
    }

    #[test]
    fn what_is_only_long_is_not() {
        let statements = ["a = b + c;", "f(1)\n", "if (a < b) { c() }\n", "function f() {}", "await a.b()\n", "i++;"];
        let items = [
            "-1,",
            "{ a: [1] },",
            "'(((',",
            "`(${a}(`,",
            "/[(]\\(/,",
            "a / b,",
            "// (\n",
            "/* ( */",
            "f<T>(),",
            "1 << 2,",
        ];
        for piece in statements.into_iter().chain(items) {
            assert_eq!(too_deep_at(&piece.repeat(200), 10), None, "{piece}");
        }
    }

    #[test]
    fn any_text_is_judged() {
        let mut random = fastrand::Rng::with_seed(4);
        let alphabet: Vec<_> = "`${}\\'\"/*[](<>;,\r\n a😀é".chars().collect();
        for _ in 0..tabshell_ops::fuzz_rounds(5000) {
            let code: String = (0..random.usize(..16)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            assert_eq!(too_deep_at(&code, code.len()), None, "{code}");
        }
    }
}
