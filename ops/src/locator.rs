//! A locator's code, from a page or a journal. It is taken apart and written afresh, so it can be nothing else.

use oxc::allocator::Allocator;
use oxc::ast::ast::{CallExpression, Expression, ObjectPropertyKind};
use oxc::parser::Parser;
use oxc::span::SourceType;
use serde::Deserialize;

use crate::text::is_unprintable;
use crate::text::words::literal;

const LONGEST_CODE: usize = 1500;
const METHODS: &str = "getByRole getByText getByLabel getByPlaceholder getByAltText getByTitle getByTestId locator \
                       frameLocator contentFrame owner filter first last nth and or";
/// These are named by what they show, which may be what was typed earlier.
const CONTENT_ROLES: [&str; 7] = ["cell", "gridcell", "heading", "link", "listitem", "option", "row"];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Locator {
    /// The calls that lead from the page to the frame that it searches.
    frame: Vec<Piece>,
    own: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    /// The page or the frame.
    Root,
    Code(String),
    Text(String),
    /// Text that the page shows as its content.
    Content(String),
    Regex {
        source: String,
        flags: String,
    },
}

/// What a text in a locator is.
#[derive(Clone, Copy)]
pub enum Wording<'a> {
    /// What the page calls something, or a selector.
    Name,
    /// What the page shows, which may be what was typed.
    Content,
    Regex {
        flags: &'a str,
    },
}

impl TryFrom<String> for Locator {
    type Error = &'static str;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        Self::parse(&code).ok_or("not a locator")
    }
}

impl Locator {
    pub fn parse(code: &str) -> Option<Self> {
        let allocator = Allocator::default();
        let parser = Parser::new(&allocator, Some(code).filter(|it| it.len() <= LONGEST_CODE)?, SourceType::mjs());
        let Expression::CallExpression(call) = &parser.parse_expression().ok()? else { return None };
        let mut own = Vec::new();
        add_call(&mut own, call)?;
        Some(Self { frame: Vec::new(), own })
    }

    /// The same search, inside the frames that these elements hold. The outermost comes first.
    pub fn within(mut self, owners: &[Self]) -> Self {
        for owner in owners {
            let mut pieces = owner.own.iter().skip(1).cloned().chain([Piece::Code(".contentFrame()".into())]);
            let outer = self.frame.clone();
            for piece in &mut pieces {
                let is_root = piece == Piece::Root;
                self.frame.push(piece);
                self.frame.extend(outer.iter().filter(|_| is_root).cloned());
            }
        }
        self
    }

    /// The same search, inside the frame that shows an address.
    pub fn in_frame_at(mut self, address: &str) -> Self {
        self.frame = vec![Piece::Code(format!(".frame({{ url: {} }})", literal(address)))];
        self
    }

    /// The last words in it, which are the nearest to a name for the element.
    pub fn wording(&self) -> &str {
        let mut texts = self.own.iter().filter_map(|piece| match piece {
            Piece::Text(text) | Piece::Content(text) | Piece::Regex { source: text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.next_back().unwrap_or_default()
    }

    /// Whether those words are a selector or a role, and so no name.
    pub fn is_nameless(&self) -> bool {
        let last = self.own.iter().rposition(|piece| !matches!(piece, Piece::Code(_) | Piece::Root));
        let before = last.and_then(|at| self.own.get(at.checked_sub(1)?));
        matches!(before, Some(Piece::Code(call)) if call == ".locator(" || call == ".getByRole(")
    }

    pub fn is_by_position(&self) -> bool {
        self.frame.iter().chain(&self.own).any(|piece| matches!(piece, Piece::Code(code) if code == ".nth("))
    }

    pub fn plain_code(&self, page: &str) -> String {
        self.code(page, &|text, wording| match wording {
            Wording::Regex { flags } => format!("/{text}/{flags}"),
            Wording::Name | Wording::Content => literal(text),
        })
    }

    /// Whether `code` is one regular expression's literal, and nothing else.
    pub fn is_regex(code: &str) -> bool {
        let is_whole =
            |piece: &Piece| matches!(piece, Piece::Regex { source, flags } if format!("/{source}/{flags}") == code);
        Self::parse(&format!("getByText({code})")).is_some_and(|locator| locator.own.iter().any(is_whole))
    }

    /// `expression` gives the code for each text.
    pub fn code(&self, page: &str, expression: &dyn Fn(&str, Wording) -> String) -> String {
        let join = |pieces: &[Piece], root: &str| -> String {
            let code_of = |piece: &Piece| match piece {
                Piece::Root => root.to_owned(),
                Piece::Code(code) => code.clone(),
                Piece::Text(text) => expression(text, Wording::Name),
                Piece::Content(text) => expression(text, Wording::Content),
                Piece::Regex { source, flags } => expression(source, Wording::Regex { flags }),
            };
            pieces.iter().map(code_of).collect()
        };
        join(&self.own, &format!("{page}{}", join(&self.frame, page)))
    }
}

fn add_call(pieces: &mut Vec<Piece>, call: &CallExpression) -> Option<()> {
    let method = match &call.callee {
        Expression::Identifier(method) => {
            pieces.push(Piece::Root);
            method.name.as_str()
        }
        Expression::StaticMemberExpression(member) => {
            let Expression::CallExpression(before) = &member.object else { return None };
            add_call(pieces, before)?;
            member.property.name.as_str()
        }
        _ => return None,
    };
    METHODS.split(' ').find(|known| *known == method)?;
    pieces.push(Piece::Code(format!(".{method}(")));
    let mut is_content = method == "getByText";
    for (index, argument) in call.arguments.iter().enumerate() {
        pieces.extend((index > 0).then(|| Piece::Code(", ".into())));
        add_value(pieces, argument.as_expression()?, is_content)?;
        is_content = matches!(pieces.last(), Some(Piece::Text(role)) if CONTENT_ROLES.contains(&role.as_str()));
    }
    pieces.push(Piece::Code(")".into()));
    Some(())
}

fn add_value(pieces: &mut Vec<Piece>, value: &Expression, is_content: bool) -> Option<()> {
    let piece = match value {
        Expression::StringLiteral(text) if is_content => Piece::Content(text.value.to_string()),
        Expression::StringLiteral(text) => Piece::Text(text.value.to_string()),
        Expression::BooleanLiteral(flag) => Piece::Code(flag.value.to_string()),
        Expression::NumericLiteral(number) => Piece::Code(number.value.to_string()),
        Expression::RegExpLiteral(pattern) => {
            let source = Some(pattern.regex.pattern.text.to_string()).filter(|code| !code.contains(is_unprintable))?;
            Piece::Regex { source, flags: pattern.regex.flags.to_string() }
        }
        Expression::UnaryExpression(negated) if negated.operator.as_str() == "-" => {
            let Expression::NumericLiteral(number) = &negated.argument else { return None };
            Piece::Code((-number.value).to_string())
        }
        Expression::CallExpression(call) => return add_call(pieces, call),
        Expression::ObjectExpression(options) => {
            pieces.push(Piece::Code("{".into()));
            for (index, option) in options.properties.iter().enumerate() {
                let ObjectPropertyKind::ObjectProperty(option) = option else { return None };
                let key = option.key.static_name().filter(|key| key.chars().all(|it| it.is_ascii_alphabetic()))?;
                pieces.push(Piece::Code(format!("{} {key}: ", if index > 0 { "," } else { "" })));
                add_value(pieces, &option.value, is_content || key == "hasText")?;
            }
            Piece::Code(" }".into())
        }
        _ => return None,
    };
    pieces.push(piece);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locator_is_written_afresh_and_nested_ones_stay_in_its_frame() {
        let row =
            Locator::parse(r"getByRole('row').filter({has: getByText('a\'\n')}).getByText(/b/i).nth(-1)").unwrap();
        let code = row.within(&[Locator::parse("getByTitle('Pay')").unwrap()]).plain_code("page");
        let frame = r#"page.getByTitle("Pay").contentFrame()"#;
        let filter = format!(r#"filter({{ has: {frame}.getByText("a'\n") }})"#);
        assert_eq!(code, format!(r#"{frame}.getByRole("row").{filter}.getByText(/b/i).nth(-1)"#));
    }

    #[test]
    fn other_code_is_no_locator() {
        for code in ["ref('e1')", "locator('a').evaluate('b')", "locator(`${a}`)", "locator(a)", "locator('a'), b()"] {
            assert_eq!(Locator::parse(code), None, "{code}");
        }
        assert_eq!(Locator::parse(&"(".repeat(LONGEST_CODE + 1)), None);
    }
}
