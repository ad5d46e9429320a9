//! The tokens of code that is still being typed. The parser gives none for a text that it cannot finish, so the text
//! is repaired as its own diagnostics suggest, with every offset kept.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::diagnostics::OxcDiagnostic;
use oxc::parser::config::TokensParserConfig;
use oxc::parser::{Kind, ParseOptions, Parser, ParserReturn};
use oxc::span::SourceType;

/// A longer entry is edited as plain text, since it would be parsed for each key.
const LONGEST_CODE: usize = 16 << 10;
/// The parser recurses, at worst once for each byte.
pub const STACK_SIZE: usize = LONGEST_CODE * (32 << 10);
const MOST_REPAIRS: usize = 40;
/// After these the parser ends as if all were well, but asserts that its tokens are complete.
const LEXER_STOPS: [&str; 3] = ["Unterminated", "Invalid Character", "Unexpected end"];

pub const COMMENT: Kind = Kind::HashbangComment;

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    /// It ends past the code if the code ends inside it.
    pub range: Range<usize>,
}

/// In order, with the comments. What makes no sense is left out.
pub fn of(code: &str) -> Vec<Token> {
    let tokens = read_repaired(code, |parsed| {
        let comments = parsed.program.comments.iter().map(|comment| (COMMENT, comment.span));
        let all = parsed.tokens.iter().map(|token| (token.kind(), token.span())).chain(comments);
        all.map(|(kind, span)| Token { kind, range: span.start as usize..span.end as usize }).collect()
    });
    let mut tokens: Vec<Token> = tokens.unwrap_or_default();
    tokens.retain(|token| token.range.start < code.len());
    tokens.sort_by_key(|token| token.range.start);
    tokens
}

/// The offsets of each opening bracket and, if it has one, of its partner.
pub fn brackets(tokens: &[Token]) -> Vec<(usize, Option<usize>)> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for Token { kind, range } in tokens {
        match kind {
            Kind::LParen | Kind::LBrack | Kind::LCurly => open.push(range.start),
            Kind::RParen | Kind::RBrack | Kind::RCurly => pairs.extend(open.pop().map(|it| (it, Some(range.start)))),
            _ => {}
        }
    }
    pairs.extend(open.into_iter().map(|start| (start, None)));
    pairs
}

pub fn read_repaired<T>(code: &str, read: impl FnOnce(&ParserReturn) -> T) -> Option<T> {
    let mut text = (code.len() <= LONGEST_CODE).then(|| code.to_owned())?;
    for _ in 0..MOST_REPAIRS {
        let allocator = Allocator::default();
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parser = || Parser::new(&allocator, &text, SourceType::ts().with_module(true)).with_options(options);
        let trial = parser().parse();
        let stop = trial.diagnostics.iter().find(|fault| LEXER_STOPS.iter().any(|it| fault.message.starts_with(it)));
        let Some(fault) = stop.or(trial.diagnostics.last().filter(|_| trial.panicked)) else {
            return Some(read(&parser().with_config(TokensParserConfig).parse()));
        };
        let (range, replacement) = repair(&text, fault)?;
        text.replace_range(range, &replacement);
    }
    None
}

fn repair(text: &str, fault: &OxcDiagnostic) -> Option<(Range<usize>, String)> {
    let label = fault.labels.iter().find(|label| label.primary()).or(fault.labels.first())?;
    let (start, length) = (label.offset() as usize, label.len() as usize);
    let (rest, message) = (text.get(start..)?, &*fault.message);
    let append = |ending: &str| Some((text.len()..text.len(), ending.to_owned()));
    if message.starts_with("Unterminated") {
        match rest.chars().next()? {
            _ if message.contains("comment") => return append("*/"),
            '"' | '\'' | '/' if rest.contains('\n') => {}
            '"' | '\'' | '/' => return append(&rest[..1]),
            _ => return append("`"),
        }
    }
    if rest.trim().is_empty() {
        let expected = message.split_once("` but found").and_then(|(before, _)| before.rsplit('`').next());
        // The line break ends any comment.
        return append(&format!("\n{}", expected.unwrap_or("_")));
    }
    if length == 0 && rest.starts_with(' ') {
        return Some((start..start + 1, ";".to_owned()));
    }
    let start = text.len() - rest.trim_start().len();
    let end = text.ceil_char_boundary(start + length.max(1));
    Some((start..end, " ".repeat(end - start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_start_of_a_program_keeps_its_first_token() {
        let code = "const a = async (b: number, { c }) => { if (b) try { await f(`x${[1, 'y'][0]}`, /z/g) } \
                    catch { return c ? { d: 1 } : class { e() {} } } /* g */ for (const h of \"i\") switch (h) { case 1: } }";
        let lost = (5..=code.len()).filter(|end| of(&code[..*end]).first().is_none_or(|it| it.kind != Kind::Const));
        assert_eq!(lost.map(|end| &code[..end]).collect::<Vec<_>>(), [""; 0]);
    }
}
