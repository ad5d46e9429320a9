//! Makes a cell the body of a function that returns an async function, whose declarations assign to globals.
//!
//! The text of every function stays as it was written, since a cell may send one to a page.

use std::collections::HashSet;
use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Class, Declaration, ExportDefaultDeclarationKind, Expression, ForStatementInit, ForStatementLeft, Function,
    ImportDeclaration, ImportDeclarationSpecifier, Program, SimpleAssignmentTarget, Statement, VariableDeclaration,
    VariableDeclarationKind,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::ScopeFlags;
use oxc::span::{GetSpan, SourceType, Span};
use serde_json::Value;

use super::source::{Source, Splicer, Stage};
use super::{SyntaxError, parse};

/// The function's first parameter, which `js/kernel/cells.js` supplies.
const CELL: &str = "$tabshell";
/// Its second parameter. The name is as long as `import.meta`, so replacing that shifts no offset.
const META: &str = "$importMeta";

/// The new text, and the names that the cell declares or imports. They must exist before it runs.
pub fn rewrite(source: &Source) -> Result<(Stage, Vec<String>), SyntaxError> {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, source.code(), SourceType::mjs());
    SyntaxError::check(source, &parsed.diagnostics)?;
    let mut plan = Plan::default();
    plan.read(&parsed.program)
        .map_err(|span| SyntaxError::at(source, span.start as usize, "A cell cannot re-export"))?;

    let mut code = source.code().to_owned();
    for span in &parsed.module_record.import_metas {
        code.replace_range(range(*span), &format!("{META}{}", " ".repeat(span.size() as usize - META.len())));
    }
    Ok((plan.write(&code, parsed.program.has_use_strict_directive()), plan.names))
}

pub fn is_empty(statement: &Statement) -> bool {
    matches!(statement, Statement::EmptyStatement(_))
}

/// The expressions that can give a cell's value, if this is its last statement.
pub fn last_expressions<'s, 'a>(statement: &'s Statement<'a>) -> Vec<&'s Expression<'a>> {
    let endings = match statement {
        Statement::ExpressionStatement(last) => return vec![&last.expression],
        Statement::BlockStatement(block) => [block.body.last(), None],
        Statement::IfStatement(choice) => [Some(&choice.consequent), choice.alternate.as_ref()],
        Statement::TryStatement(it) => [it.block.body.last(), it.handler.as_ref().and_then(|it| it.body.body.last())],
        _ => [None, None],
    };
    endings.into_iter().flatten().flat_map(last_expressions).collect()
}

#[derive(Default)]
struct Plan {
    names: Vec<String>,
    /// Each function's name, the name's span, and the function's span. They are assigned before anything else runs.
    functions: Vec<(String, Span, Span)>,
    assigned: AssignedNames,
    /// The statement that takes each import's place, at the top.
    imports: Vec<(Span, String)>,
    /// These never overlap, and those at one offset are in the order of the new text.
    edits: Vec<(Span, String)>,
}

impl Plan {
    /// Fails with the span of a statement that has no meaning in a cell.
    fn read(&mut self, program: &Program) -> Result<(), Span> {
        if let Some(hashbang) = &program.hashbang {
            self.replace(hashbang.span, "");
        }
        let last = program.body.iter().rposition(|statement| !is_empty(statement) && !is_empty_export(statement));
        if let (None, Some(directive)) = (last, program.directives.last()) {
            self.keep_value(directive.expression.span);
        }
        for (index, statement) in program.body.iter().enumerate() {
            self.read_statement(statement)?;
            if Some(index) == last {
                last_expressions(statement).into_iter().for_each(|it| self.keep_value(it.span()));
            } else if let Statement::ExpressionStatement(it) = statement
                && let Expression::AwaitExpression(awaited) = &it.expression
            {
                self.surround(awaited.span, &format!(" {CELL}.discard(("), "))");
            }
        }
        if !self.functions.is_empty() {
            self.assigned.visit_program(program);
        }
        Ok(())
    }

    fn read_statement(&mut self, statement: &Statement) -> Result<(), Span> {
        let span = statement.span();
        match statement {
            Statement::ImportDeclaration(import) => self.hoist_import(import),
            Statement::ExportDeclaration(export) => {
                self.replace(Span::new(span.start, export.declaration.span().start), ";");
                self.declare(&export.declaration);
            }
            Statement::ExportDefaultDeclaration(export) => {
                let exported = export.declaration.span();
                self.replace(Span::new(span.start, exported.start), ";");
                match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) if function.id.is_some() => {
                        self.hoist_function(function);
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) if class.id.is_some() => {
                        self.assign_class(class);
                    }
                    _ => self.surround(exported, "void (", ");"),
                }
            }
            Statement::ExportNamedDeclaration(_) => self.replace(span, ";"),
            Statement::ExportAllDeclaration(_) | Statement::ExportFromDeclaration(_) => return Err(span),
            _ => match statement.as_declaration() {
                Some(declaration) => self.declare(declaration),
                None => self.visit_statement(statement),
            },
        }
        Ok(())
    }

    fn declare(&mut self, declaration: &Declaration) {
        match declaration {
            // `using` stays local, so that its value is disposed of when the cell ends.
            Declaration::VariableDeclaration(variables) if !variables.kind.is_using() => {
                self.assign_variables(variables, ");");
            }
            Declaration::FunctionDeclaration(function) => self.hoist_function(function),
            Declaration::ClassDeclaration(class) => self.assign_class(class),
            _ => {}
        }
    }

    /// `let a = 1, b` becomes `void (a = 1, b = void 0)`.
    fn assign_variables(&mut self, variables: &VariableDeclaration, ending: &str) {
        let Some(last) = variables.declarations.last() else { return };
        self.drop_keyword(variables, "void (");
        for declarator in &variables.declarations {
            if declarator.init.is_none() && variables.kind != VariableDeclarationKind::Var {
                self.replace(Span::empty(declarator.span.end), " = void 0");
            }
        }
        self.replace(Span::new(last.span.end, variables.span.end), ending);
    }

    fn drop_keyword(&mut self, variables: &VariableDeclaration, replacement: &str) {
        let Some(first) = variables.declarations.first() else { return };
        self.replace(Span::new(variables.span.start, first.span.start), replacement);
        let bound = variables.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers());
        self.names.extend(bound.map(|identifier| identifier.name.to_string()));
    }

    fn hoist_function(&mut self, function: &Function) {
        if let Some(identifier) = &function.id {
            self.names.push(identifier.name.to_string());
            self.functions.push((identifier.name.to_string(), identifier.span, function.span));
            self.replace(function.span, ";");
        }
    }

    fn assign_class(&mut self, class: &Class) {
        if let Some(identifier) = &class.id {
            self.names.push(identifier.name.to_string());
            self.surround(class.span, &format!(";{} = ", identifier.name), ";");
        }
    }

    fn hoist_import(&mut self, import: &ImportDeclaration) {
        let from = Value::from(import.source.value.as_str());
        let mut statement = format!("{{ const module = await import({from}); ");
        for specifier in import.specifiers.iter().flatten() {
            let exported = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Value::from(named.imported.name().as_str()).to_string()
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "'default'".into(),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => String::new(),
            };
            self.names.push(specifier.local().name.to_string());
            statement += &format!("{CELL}.bindImport(module, {from}, '{}', {exported}); ", specifier.local().name);
        }
        self.imports.push((import.span, statement + "}"));
        self.replace(import.span, ";");
    }

    fn keep_value(&mut self, expression: Span) {
        // The space keeps the first word apart from a keyword before it.
        self.surround(expression, &format!(" {CELL}.keep(("), "))");
    }

    fn surround(&mut self, span: Span, before: &str, after: &str) {
        self.replace(Span::empty(span.start), before);
        self.replace(Span::empty(span.end), after);
    }

    fn replace(&mut self, span: Span, text: &str) {
        self.edits.push((span, text.to_owned()));
    }

    fn write(&mut self, code: &str, is_strict: bool) -> Stage {
        let mut splicer = Splicer::new(code);
        splicer.insert(
            0,
            &format!("return (async ({CELL}, {META}) => {{ {}", if is_strict { "'use strict';" } else { "" }),
        );
        for (name, label, span) in &self.functions {
            // Within a function expression its own name is constant, which is wrong where the cell assigns to it.
            let cut = if self.assigned.0.contains(name) { *label } else { Span::empty(label.start) };
            splicer.insert(span.start as usize, &format!("{name} = ")).copy(range(Span::new(span.start, cut.start)));
            splicer.copy(range(Span::new(cut.end, span.end))).insert(0, ";");
        }
        for (span, statement) in &self.imports {
            splicer.insert(span.start as usize, statement);
        }
        self.edits.sort_by_key(|(span, _)| span.start);
        let mut copied = 0;
        for (span, text) in &self.edits {
            splicer.copy(copied..span.start as usize).insert(span.start as usize, text);
            copied = span.end as usize;
        }
        splicer.copy(copied..code.len()).insert(code.len(), "\n})");
        splicer.finish()
    }
}

/// Finds each `var` in blocks and loops, since those belong to the top level too.
impl<'a> Visit<'a> for Plan {
    fn visit_variable_declaration(&mut self, variables: &VariableDeclaration<'a>) {
        if variables.kind.is_var() {
            self.assign_variables(variables, ");");
        }
    }

    fn visit_for_statement_init(&mut self, init: &ForStatementInit<'a>) {
        match init {
            ForStatementInit::VariableDeclaration(variables) if variables.kind.is_var() => {
                self.assign_variables(variables, ")");
            }
            _ => walk::walk_for_statement_init(self, init),
        }
    }

    fn visit_for_statement_left(&mut self, left: &ForStatementLeft<'a>) {
        match left {
            ForStatementLeft::VariableDeclaration(variables) if variables.kind.is_var() => {
                self.drop_keyword(variables, "");
            }
            _ => walk::walk_for_statement_left(self, left),
        }
    }

    fn visit_expression(&mut self, _: &Expression<'a>) {}

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}

    fn visit_class(&mut self, _: &Class<'a>) {}
}

#[derive(Default)]
struct AssignedNames(HashSet<String>);

impl<'a> Visit<'a> for AssignedNames {
    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(identifier) = target {
            self.0.insert(identifier.name.to_string());
        }
        walk::walk_simple_assignment_target(self, target);
    }
}

/// What is left when a TypeScript cell's only imports were types.
fn is_empty_export(statement: &Statement) -> bool {
    matches!(statement, Statement::ExportNamedDeclaration(_))
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}
