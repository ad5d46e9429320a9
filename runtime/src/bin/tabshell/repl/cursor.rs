//! What the code before the cursor is in the middle of: a name, and a call.

use std::collections::HashMap;

use oxc::ast::ast::{
    BindingIdentifier, CallExpression, ChainElement, Expression, FunctionBody, IdentifierReference, MemberExpression,
    StaticMemberExpression, VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use oxc::syntax::identifier::is_identifier_part;

use super::tokens;

/// Put at the cursor, it makes a name of nothing after a dot, and of a keyword such as `in`.
const MARK: &str = "$";

/// One step of the way from the global object to a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Member(String),
    Call,
    Await,
}

#[derive(Debug, Default)]
pub struct Cursor {
    /// As much of a name as has been typed.
    pub word: String,
    /// The way to the value whose member it is, if it is a name at all and the way is plain.
    pub owner: Option<Vec<Step>>,
    /// The innermost call that is still open.
    pub call: Option<OpenCall>,
    /// What the entry itself declares, with the way to each value where that is plain.
    pub locals: HashMap<String, Option<Vec<Step>>>,
    offset: u32,
}

#[derive(Debug)]
pub struct OpenCall {
    pub callee: Vec<Step>,
    /// Which argument is being typed.
    pub argument: usize,
    pub is_in_object: bool,
}

impl Cursor {
    pub fn after(code: &str) -> Self {
        let word = &code[code.trim_end_matches(is_identifier_part).len()..];
        let is_name =
            !word.starts_with(|first: char| first.is_ascii_digit()) && (!word.is_empty() || code.ends_with('.'));
        let mut cursor = Self { word: word.to_owned(), offset: code.len() as u32, ..Self::default() };
        let marked = format!("{code}{}", if is_name { MARK } else { "" });
        tokens::read_repaired(&marked, |parsed| cursor.visit_program(&parsed.program));
        cursor
    }

    fn is_within(&self, span: Span) -> bool {
        span.start <= self.offset && self.offset < span.end
    }

    fn is_marked(&self, span: Span) -> bool {
        self.is_within(span) && span.end == self.offset + 1
    }

    fn way_to(&self, expression: &Expression) -> Option<Vec<Step>> {
        let member = |name: &str| Step::Member(name.to_owned());
        let instance_of = |class| Some(vec![member(class), member("prototype")]);
        match expression.get_inner_expression() {
            Expression::Identifier(it) => {
                self.locals.get(it.name.as_str()).cloned().unwrap_or_else(|| Some(vec![member(&it.name)]))
            }
            Expression::AwaitExpression(it) => self.way_through(&it.argument, Step::Await),
            Expression::CallExpression(call) => self.way_through(&call.callee, Step::Call),
            Expression::NewExpression(it) => self.way_through(&it.callee, member("prototype")),
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.way_through(&call.callee, Step::Call),
                other => self.way_to_member(other.as_member_expression()?),
            },
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => instance_of("String"),
            Expression::ArrayExpression(_) => instance_of("Array"),
            Expression::RegExpLiteral(_) => instance_of("RegExp"),
            other => self.way_to_member(other.as_member_expression()?),
        }
    }

    fn way_to_member(&self, member: &MemberExpression) -> Option<Vec<Step>> {
        let name = match member {
            MemberExpression::ComputedMemberExpression(it)
                if let Expression::NumericLiteral(index) = &it.expression =>
            {
                index.value.to_string()
            }
            _ => member.static_property_name()?.to_owned(),
        };
        self.way_through(member.object(), Step::Member(name))
    }

    fn way_through(&self, expression: &Expression, step: Step) -> Option<Vec<Step>> {
        Some([self.way_to(expression)?, vec![step]].concat())
    }
}

impl<'a> Visit<'a> for Cursor {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        if self.is_marked(identifier.span) {
            self.owner = Some(Vec::new());
        }
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        walk::walk_static_member_expression(self, member);
        if self.is_marked(member.property.span) {
            self.owner = self.way_to(&member.object);
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if self.is_within(Span::new(call.callee.span().end + 1, call.span.end)) {
            // An argument that ends at the cursor has had no comma yet.
            let argument = call.arguments.iter().take_while(|argument| argument.span().end < self.offset).count();
            let typed = call.arguments.get(argument).and_then(|argument| argument.as_expression());
            let is_in_object = matches!(typed, Some(Expression::ObjectExpression(it)) if self.is_within(it.span));
            self.call = self.way_to(&call.callee).map(|callee| OpenCall { callee, argument, is_in_object });
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        if self.is_within(body.span) {
            self.call = None;
            walk::walk_function_body(self, body);
        }
    }

    fn visit_binding_identifier(&mut self, identifier: &BindingIdentifier<'a>) {
        if identifier.span.end <= self.offset {
            self.locals.insert(identifier.name.to_string(), None);
        }
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        declarator.init.iter().for_each(|value| self.visit_expression(value));
        // Until it is whole, the name still means what it did before.
        if declarator.span.end <= self.offset {
            let way = declarator.init.as_ref().and_then(|value| self.way_to(value));
            self.visit_binding_pattern(&declarator.id);
            self.locals.extend(declarator.id.get_binding_identifier().map(|it| (it.name.to_string(), way)));
        }
    }
}
