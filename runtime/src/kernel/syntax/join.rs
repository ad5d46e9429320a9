//! Joins the cells that a session ran into one ES module, as near to their own text as a module's rules allow.
//!
//! Cells may declare a name again, assign to a `const`, use a name that nothing declares, and `return`. A module may
//! not, so such names become `var`s, and such a cell a labelled block.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    ExportDefaultDeclarationKind, Expression, ImportDeclaration, ImportDeclarationSpecifier, Statement,
};
use oxc::semantic::{AstNodes, NodeId, SemanticBuilder};
use oxc::span::{GetSpan, SourceType, Span};

use super::typescript::{self, UnusedImports};
use super::{Position, Source, parenthesize_object, parse, prepare, rewrite};
use crate::codes;
use crate::failure::Failure;

pub struct RanCell<'a> {
    pub code: &'a str,
    pub failure: Option<&'a Failure>,
    pub shows_value: bool,
}

pub fn join_cells<'a>(cells: impl Iterator<Item = RanCell<'a>>, imports_from: Option<&Path>) -> String {
    // A cell that reads `_error` is left out, since the module will not have that error.
    let parts = cells.filter_map(|cell| Part::read(&cell, imports_from)).filter(|it| !it.inputs.contains_key("_error"));
    let parts = keep_needed(parts.collect());

    let (mut written, mut read_first) = (HashSet::new(), BTreeSet::new());
    for part in &parts {
        read_first.extend(part.inputs.iter().filter(|(name, now)| **now && !written.contains(name)).map(|it| it.0));
        written.extend(part.writes());
    }
    // A built-in that the cells use and then replace.
    read_first.retain(|name| written.contains(name));

    let assigned: BTreeSet<_> = parts.iter().flat_map(|part| part.assigned.keys()).collect();
    let (mut declared, mut vars) = (read_first.clone(), read_first.clone());
    for Declaration { name, is_constant, .. } in parts.iter().flat_map(|part| &part.declarations) {
        if !declared.insert(name) || (*is_constant && assigned.contains(name)) {
            vars.insert(name);
        }
    }
    let head = (read_first.iter().map(|name| format!("var {name} = globalThis.{name};")))
        .chain(assigned.difference(&declared).map(|name| format!("var {name};")));
    head.chain(parts.iter().map(|part| part.write(&vars))).map(|text| text + "\n").collect()
}

/// Keeps the cells that succeeded, and the failed ones whose bindings they use. Marks those whose value is a later `_`.
fn keep_needed(parts: Vec<Part>) -> Vec<Part> {
    let owns_underscore = parts.iter().position(|part| part.writes().any(|name| name == "_")).unwrap_or(usize::MAX);
    let (mut needed, mut kept) = (HashSet::new(), Vec::new());
    for (index, mut part) in parts.into_iter().enumerate().rev() {
        if !part.has_succeeded && !part.writes().any(|name| needed.contains(name)) {
            continue;
        }
        if index < owns_underscore && part.has_succeeded && !part.values.is_empty() && needed.contains("_") {
            part.sets_underscore = true;
            part.assigned.insert("_".into(), 0);
            if part.shows_value {
                needed.remove("_");
            }
        }
        for declaration in &part.declarations {
            needed.remove(&declaration.name);
        }
        needed.extend(part.inputs.keys().cloned());
        kept.push(part);
    }
    kept.reverse();
    kept
}

type Edit = (Span, String);

/// One cell, as JavaScript.
#[derive(Default)]
struct Part {
    code: String,
    has_succeeded: bool,
    shows_value: bool,
    sets_underscore: bool,
    /// It returns, or disposes of something when it ends.
    is_block: bool,
    /// Each last expression: its span, its text as an operand, and whether it is an assignment, which is not printed.
    values: Vec<(Span, String, bool)>,
    declarations: Vec<Declaration>,
    /// The top-level names that it assigns, each with the offset at which it has first done so.
    assigned: HashMap<String, u32>,
    /// The names that it needs from earlier cells, each with whether it is read at once rather than in a function.
    inputs: BTreeMap<String, bool>,
    edits: Vec<Edit>,
}

struct Declaration {
    name: String,
    is_constant: bool,
    /// The edits that make it a `var`.
    to_var: Vec<Edit>,
}

impl Part {
    fn read(cell: &RanCell, imports_from: Option<&Path>) -> Option<Self> {
        let (_, part) = prepare(cell.code, |source| {
            if let Some(failure) = cell.failure {
                *source = Source::new(finished_before(source.code(), failure));
            }
            parenthesize_object(source);
            if rewrite::rewrite(source).is_err() || typescript::has_type_arguments(source.code()) {
                source.push(typescript::strip(source, UnusedImports::Keep)?);
            }
            let code = imports_from.map_or_else(|| source.code().into(), |it| resolve_imports(source.code(), it));
            let (has_succeeded, shows_value) = (cell.failure.is_none(), cell.shows_value);
            let mut part = Self { has_succeeded, shows_value, ..Self::default() };
            part.analyze(&code);
            Ok(Self { code, ..part })
        });
        part.ok().filter(|part| !part.code.trim().is_empty())
    }

    fn writes(&self) -> impl Iterator<Item = &String> {
        self.declarations.iter().map(|declaration| &declaration.name).chain(self.assigned.keys())
    }

    fn write(&self, vars: &BTreeSet<&String>) -> String {
        let changed = self.declarations.iter().filter(|it| self.is_block || vars.contains(&it.name));
        let values = self.values.iter().map(|(span, text, is_assignment)| {
            let text = match (self.sets_underscore, self.shows_value) {
                (false, _) => text.clone(),
                (true, true) => format!("_ = {text}"),
                (true, false) => format!("_ = ({text}) ?? _"),
            };
            let text = if self.shows_value && !is_assignment { format!("console.log({text})") } else { text };
            (*span, if self.code[..span.start as usize].ends_with("else") { format!(" {text}") } else { text })
        });
        let text = edited(&self.code, changed.flat_map(|it| it.to_var.clone()).chain(values).chain(self.edits.clone()));
        if self.is_block { format!("cell: {{\n{}\n}}", text.trim()) } else { text.trim().to_owned() }
    }

    fn analyze(&mut self, code: &str) {
        let allocator = Allocator::default();
        let program = parse(&allocator, code, SourceType::mjs()).program;
        let semantic = SemanticBuilder::new().with_build_nodes(true).build(&program).semantic;
        let (scoping, nodes, root) = (semantic.scoping(), semantic.nodes(), semantic.scoping().root_scope_id());

        let mut ready_at = HashMap::new();
        for symbol in scoping.iter_bindings_in(root) {
            let (name, flags) = (scoping.symbol_name(symbol), scoping.symbol_flags(symbol));
            for node in scoping.symbol_declarations(symbol) {
                let (offset, to_var) = declaration_as_var(code, name, nodes, node);
                let is_constant = flags.is_const_variable() || flags.is_import();
                ready_at.entry(name).or_insert(offset);
                self.declarations.push(Declaration { name: name.into(), is_constant, to_var });
            }
        }
        for node in nodes.iter() {
            let in_function =
                || scoping.scope_ancestors(node.scope_id()).any(|it| scoping.scope_flags(it).is_function());
            match node.kind() {
                AstKind::IdentifierReference(identifier) => {
                    let (name, span) = (identifier.name.as_str(), identifier.span);
                    let reference = scoping.get_reference(identifier.reference_id());
                    if reference.symbol_id().is_some_and(|symbol| scoping.symbol_scope_id(symbol) != root) {
                        continue;
                    }
                    if reference.is_read() && ready_at.get(name).is_none_or(|at| span.start < *at && !in_function()) {
                        let is_assigned = self.assigned.get(name).is_some_and(|at| span.start >= *at);
                        *self.inputs.entry(name.into()).or_default() |= !is_assigned && !in_function();
                    }
                    if reference.is_write() {
                        let assignment = nodes.parent_kind(node.id()).as_assignment_expression();
                        self.assigned.entry(name.into()).or_insert(assignment.map_or(span, |it| it.span).end);
                    }
                }
                AstKind::VariableDeclaration(it) if it.kind.is_using() && node.scope_id() == root => {
                    self.is_block = true
                }
                AstKind::ReturnStatement(statement) if !in_function() => {
                    self.is_block = true;
                    let print =
                        statement.argument.iter().map(|it| format!("console.log({}); ", it.span().source_text(code)));
                    self.edits.push((statement.span, format!("{{ {}break cell; }}", String::from_iter(print))));
                }
                _ => {}
            }
        }

        self.edits.extend(program.hashbang.iter().map(|hashbang| (hashbang.span, String::new())));
        for statement in &program.body {
            self.remove_module_syntax(code, statement);
        }
        let last = program.body.iter().rfind(|statement| !rewrite::is_empty(statement));
        let directive = program.directives.last().filter(|_| last.is_none());
        self.values
            .extend(directive.map(|it| (it.expression.span, it.expression.span.source_text(code).into(), false)));
        for value in last.into_iter().flat_map(rewrite::last_expressions) {
            let text = value.span().source_text(code);
            let text =
                if matches!(value, Expression::SequenceExpression(_)) { format!("({text})") } else { text.into() };
            self.values.push((value.span(), text, matches!(value, Expression::AssignmentExpression(_))));
        }
        // A last statement that would take a semicolon needs one, or the next cell could be read as more of it.
        let ended = format!("{code}\n;");
        if !parse(&allocator, &ended, SourceType::mjs()).program.body.last().is_some_and(rewrite::is_empty) {
            let end = program.body.last().map(GetSpan::span).or(directive.map(|it| it.span));
            self.edits.extend(end.map(|span| insertion(span.end, ";")));
        }
    }

    fn remove_module_syntax(&mut self, code: &str, statement: &Statement) {
        let before = |inner: Span, text: &str| (Span::new(statement.span().start, inner.start), text.to_owned());
        self.edits.extend(match statement {
            Statement::ImportDeclaration(import) if self.is_block => vec![import_as_var(code, import)],
            Statement::ExportNamedDeclaration(export) => vec![(export.span, ";".into())],
            Statement::ExportDeclaration(export) => vec![before(export.declaration.span(), "")],
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(it) if it.id.is_some() => vec![before(it.span, "")],
                ExportDefaultDeclarationKind::ClassDeclaration(it) if it.id.is_some() => vec![before(it.span, "")],
                value => vec![before(value.span(), "void ("), insertion(value.span().end, ");")],
            },
            _ => return,
        });
    }
}

/// The offset from which a declared name has its value, and the edits that make it a `var`.
fn declaration_as_var(code: &str, name: &str, nodes: &AstNodes, node: NodeId) -> (u32, Vec<Edit>) {
    match (nodes.kind(node), nodes.parent_kind(node)) {
        (AstKind::VariableDeclarator(it), AstKind::VariableDeclaration(all)) => {
            let keyword = (Span::new(all.span.start, all.declarations[0].span.start), "var ".into());
            let reset = it.init.is_none().then(|| insertion(it.span.end, " = undefined"));
            let is_lexical = !all.kind.is_var() && !all.kind.is_using();
            (it.span.end, reset.into_iter().chain([keyword]).filter(|_| is_lexical).collect())
        }
        // It is hoisted to the start of its own cell, and no further.
        (AstKind::Function(it), _) => {
            let hoisted = insertion(0, &format!("var {name} = {};\n", it.span.source_text(code)));
            (0, vec![hoisted, (it.span, if it.span.start == 0 { "" } else { ";" }.into())])
        }
        (AstKind::Class(it), _) => {
            (it.body.span.start, vec![insertion(it.span.start, &format!("var {name} = ")), insertion(it.span.end, ";")])
        }
        (_, AstKind::ImportDeclaration(import)) => (0, vec![import_as_var(code, import)]),
        _ => (0, Vec::new()),
    }
}

fn import_as_var(code: &str, import: &ImportDeclaration) -> Edit {
    let module = format!("await import({})", import.source.span.source_text(code));
    let bindings = import.specifiers.iter().flatten().map(|specifier| {
        let (local, text) = (specifier.local().name, |span: Span| span.source_text(code));
        let pattern = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) if it.span == it.local.span => format!("{{ {local} }}"),
            ImportDeclarationSpecifier::ImportSpecifier(it) => format!("{{ {}: {local} }}", text(it.imported.span())),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => format!("{{ default: {local} }}"),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => local.to_string(),
        };
        format!("var {pattern} = {module};")
    });
    (import.span, bindings.reduce(|all, next| all + " " + &next).unwrap_or_else(|| format!("{module};")))
}

/// The statements that had ended when a cell failed. Where that is not known, its opening declarations.
fn finished_before<'c>(code: &'c str, failure: &Failure) -> &'c str {
    if failure.error.is(codes::SYNTAX) {
        return "";
    }
    let outermost = failure.callers.last().and_then(|caller| {
        let mut numbers = caller.trim_end_matches(')').rsplit(':').map(|number| number.parse::<usize>().ok());
        numbers.next()?.zip(numbers.next()?)
    });
    let at = outermost.or(failure.location.as_ref().map(|location| (location.column, location.line)));
    let at = at.map(|(column, line)| Position { line: line.saturating_sub(1), column: column.saturating_sub(1) });
    let has_ended = |statement: &&Statement| match at {
        Some(at) => Position::of(code, statement.span().end as usize) <= at,
        None => statement.is_declaration() || statement.is_module_declaration(),
    };
    let allocator = Allocator::default();
    let body = parse(&allocator, code, typescript::language()).program.body;
    let finished = body.iter().take(body.len().saturating_sub(1)).take_while(has_ended).last();
    &code[..finished.map_or(0, |statement| statement.span().end as usize)]
}

/// Turns each relative specifier into the URL that it has from `folder`.
fn resolve_imports(code: &str, folder: &Path) -> String {
    let allocator = Allocator::default();
    let program = parse(&allocator, code, SourceType::mjs()).program;
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(&program).semantic;
    let edits = semantic.nodes().iter().filter_map(|node| {
        let (literal, parent) = (node.kind().as_string_literal()?, semantic.nodes().parent_kind(node.id()));
        let is_specifier = matches!(parent, AstKind::ImportDeclaration(_) | AstKind::ImportExpression(_));
        let base = (is_specifier && literal.value.starts_with('.')).then(|| url::Url::from_directory_path(folder))?;
        Some((literal.span, serde_json::to_string(&base.ok()?.join(&literal.value).ok()?).ok()?))
    });
    edited(code, edits)
}

fn insertion(offset: u32, text: &str) -> Edit {
    (Span::empty(offset), text.to_owned())
}

/// Insertions at one offset keep their order. An edit that several names ask for is made once.
fn edited(code: &str, edits: impl Iterator<Item = Edit>) -> String {
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits.dedup();
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        text.extend([code.get(copied..span.start as usize).unwrap_or_default(), &replacement]);
        copied = copied.max(span.end as usize);
    }
    text + &code[copied..]
}
