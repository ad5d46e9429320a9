//! Which cells to record, and what their code does that no other line of a journal tells.

use std::ops::RangeInclusive;
use std::str::FromStr;

use oxc::allocator::Allocator;
use oxc::ast::ast::{Argument, CallExpression, Expression, ObjectPropertyKind, Statement};
use oxc::ast_visit::{Visit, walk};
use oxc::parser::{ParseOptions, Parser};
use oxc::span::SourceType;

use crate::journal::MASK;
use crate::text::is_unprintable;
use crate::text::words::literal;

/// The parser recurses, and a journal's code may be nested as deeply as it is long.
const STACK_SIZE: usize = 1 << 30;
const LONGEST_CODE: usize = 64 << 10;
/// A replay makes these calls again, if all that they are given is written out.
const PAGE_SETTINGS: &str = "route emulateMedia setDefaultTimeout setDefaultNavigationTimeout";
const CONTEXT_SETTINGS: &str = "setGeolocation grantPermissions";
const OTHER_CALLS: &str = "unroute unrouteAll routeFromHAR routeWebSocket setExtraHTTPHeaders setHTTPCredentials \
    setOffline addInitScript exposeFunction exposeBinding addLocatorHandler setFixedTime setSystemTime install \
    setTestIdAttribute waitForResponse waitForRequest waitForFunction";
const ROUTE_ANSWERS: &str = "abort continue fallback fulfill";

/// Numbers of cells, written as `4-9` or `2,5-`.
#[derive(Debug, Clone)]
pub struct Cells(Vec<RangeInclusive<u32>>);

/// What is found in a cell's code.
#[derive(Default)]
pub struct Calls {
    /// The code of each call on the page, written afresh.
    pub settings: Vec<String>,
    /// The names of those that cannot be made again.
    pub others: Vec<String>,
    /// The matchers of its `expect`s.
    pub matchers: Vec<String>,
}

impl Cells {
    /// Every cell.
    pub fn all() -> Self {
        Self(vec![0..=u32::MAX])
    }

    pub(super) fn contains(&self, cell: u32) -> bool {
        self.0.iter().any(|range| range.contains(&cell))
    }
}

impl FromStr for Cells {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let last = if last.is_empty() { u32::MAX } else { last.trim().parse().ok()? };
            Some(first.trim().parse().ok().filter(|first| (1..=last).contains(first))?..=last)
        };
        let ranges: Option<_> = text.split(',').map(range).collect();
        ranges.map(Self).ok_or_else(|| "cells count from 1, and are written as 4-9 or 2,5-".to_owned())
    }
}

impl Calls {
    pub fn of(code: &str) -> Self {
        let read = || {
            let (allocator, mut calls) = (Allocator::default(), Self::default());
            let options =
                ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..Default::default() };
            let parser = Parser::new(
                &allocator,
                &code[..code.floor_char_boundary(LONGEST_CODE)],
                SourceType::ts().with_module(true),
            );
            calls.visit_program(&parser.with_options(options).parse().program);
            calls
        };
        std::thread::scope(|scope| {
            let reading = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, read);
            reading.ok().and_then(|thread| thread.join().ok()).unwrap_or_default()
        })
    }
}

impl<'a> Visit<'a> for Calls {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        walk::walk_call_expression(self, call);
        let Expression::StaticMemberExpression(member) = &call.callee else { return };
        let name = member.property.name.as_str();
        let owner = [(PAGE_SETTINGS, ""), (CONTEXT_SETTINGS, "context().")].into_iter().find(|it| lists(it.0, name));
        match owner.zip(arguments_code(&call.arguments).filter(|code| !code.contains(MASK))) {
            Some(((_, owner), arguments)) => self.settings.push(format!("{owner}{name}({arguments})")),
            None if owner.is_some() || lists(OTHER_CALLS, name) => self.others.push(name.to_owned()),
            None if name.starts_with("to") && is_expectation(&member.object) => self.matchers.push(name.to_owned()),
            None => {}
        }
    }
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

fn is_expectation(mut expression: &Expression) -> bool {
    loop {
        expression = match expression {
            Expression::CallExpression(call) => &call.callee,
            Expression::StaticMemberExpression(member) => &member.object,
            other => return other.is_specific_id("expect"),
        }
    }
}

fn arguments_code(arguments: &[Argument]) -> Option<String> {
    let codes: Option<Vec<_>> = arguments.iter().map(|argument| data_code(argument.as_expression()?)).collect();
    Some(codes?.join(", "))
}

/// `None` for anything but data, or a route's handler that answers with data.
fn data_code(value: &Expression) -> Option<String> {
    let joined = |codes: Option<Vec<String>>| Some(codes?.join(", "));
    Some(match value {
        Expression::StringLiteral(text) => literal(&text.value),
        Expression::TemplateLiteral(text) => literal(&text.single_quasi()?),
        Expression::NumericLiteral(number) => number.value.to_string(),
        Expression::UnaryExpression(it) if it.operator.as_str() == "-" && it.argument.is_number_literal() => {
            format!("-{}", data_code(&it.argument)?)
        }
        Expression::BooleanLiteral(flag) => flag.value.to_string(),
        Expression::NullLiteral(_) => "null".to_owned(),
        Expression::RegExpLiteral(it) => Some(it.regex.to_string()).filter(|code| !code.contains(is_unprintable))?,
        Expression::ArrayExpression(array) => {
            format!("[{}]", joined(array.elements.iter().map(|item| data_code(item.as_expression()?)).collect())?)
        }
        Expression::ObjectExpression(object) => {
            let member = |member: &ObjectPropertyKind| {
                let ObjectPropertyKind::ObjectProperty(member) = member else { return None };
                let key = member.key.static_name()?;
                let is_plain = !key.is_empty() && key.chars().all(|it| it.is_ascii_alphabetic());
                Some(format!(
                    "{}: {}",
                    if is_plain { key.to_string() } else { literal(&key) },
                    data_code(&member.value)?
                ))
            };
            format!("{{ {} }}", joined(object.properties.iter().map(member).collect())?)
        }
        Expression::CallExpression(call) if call.callee.is_specific_member_access("JSON", "stringify") => {
            format!("JSON.stringify({})", arguments_code(&call.arguments)?)
        }
        Expression::ArrowFunctionExpression(handler) => {
            let answer = match (handler.get_expression(), handler.get_function_body().map(|it| &it.statements[..])) {
                (Some(only), _) => only,
                (_, Some([Statement::ExpressionStatement(only)])) => &only.expression,
                (_, Some([Statement::ReturnStatement(only)])) => only.argument.as_ref()?,
                _ => return None,
            };
            let answer = if let Expression::AwaitExpression(it) = answer { &it.argument } else { answer };
            let Expression::CallExpression(call) = answer else { return None };
            let Expression::StaticMemberExpression(member) = &call.callee else { return None };
            let method = Some(member.property.name.as_str()).filter(|name| lists(ROUTE_ANSWERS, name))?;
            format!("(route) => route.{method}({})", arguments_code(&call.arguments)?)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_written_out_is_carried_over() {
        let calls = Calls::of(
            "await page.route(/ads/, async (r) => { await r.fulfill({ json: { 'a b': [-1] } }); });
             await page.route('**/x', (r) => r.fulfill({ body })); expect.soft(1).not.toBe(2); text.toUpperCase();",
        );
        assert_eq!(calls.settings, [r#"route(/ads/, (route) => route.fulfill({ json: { "a b": [-1] } }))"#]);
        assert_eq!((calls.others, calls.matchers), (vec!["route".to_owned()], vec!["toBe".to_owned()]));
        assert!(Calls::of(&"(".repeat(LONGEST_CODE)).settings.is_empty());
    }

    #[test]
    fn a_range_holds_its_cells_and_no_others() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let [first, last, single, cell] = [(); 4].map(|()| random.u32(..12));
            let holds = format!("{first}-{last},{single}").parse::<Cells>().ok().map(|cells| cells.contains(cell));
            let is_valid = (1..=last).contains(&first) && single > 0;
            assert_eq!(holds, is_valid.then(|| (first..=last).contains(&cell) || cell == single));
        }
    }
}
