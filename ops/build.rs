//! Joins the ES modules that run in pages into plain scripts, so that building needs no Node.
//!
//! `js` is a link to the workspace's folder, and `cargo package` puts a copy in its place.

use std::collections::HashSet;
use std::error::Error;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, fs};

use oxc::allocator::Allocator;
use oxc::ast::ast::{ImportDeclarationSpecifier, Program, Statement};
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::mangler::Mangler;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{GetSpan, SourceType, Span};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ENTRIES: &[&str] = &[
    "assets",
    "blanking",
    "clipboard",
    "clock",
    "dev",
    "document",
    "encoder",
    "engine",
    "fence",
    "file-pickers",
    "first-listeners",
    "frame-owner",
    "input-count",
    "main-world",
    "may-evaluate",
    "page-calls",
    "pane",
    "pdf-viewer",
    "person",
    "pick",
    "popups",
    "proxy",
    "record",
    "screenshot",
    "selector-engine",
    "shield",
    "shown",
    "socket-routes",
    "storage",
    "successor",
    "take-over",
    "webmcp",
];

fn main() -> Result<()> {
    let output = PathBuf::from(env::var("OUT_DIR")?);
    for entry in ENTRIES {
        let mut bundle = Bundle::default();
        let exports = bundle.add(&Path::new("js/page").join(entry).with_extension("js"))?.join(", ");
        // The modules share one block, where a name that two of them declare is a syntax error.
        let script = format!("(() => {{ \"use strict\"; {{\n{}\nreturn {{ {exports} }}; }} }})()", bundle.code);
        let allocator = Allocator::default();
        let program = Parser::new(&allocator, &script, SourceType::script()).parse().program;
        if let Some(error) = SemanticBuilder::new().with_check_syntax_error(true).build(&program).diagnostics.first() {
            return Err(format!("the bundle of {entry}.js: {error}").into());
        }
        // Every renderer parses the engine before a first action.
        let script = if *entry == "engine" { minified(&program) } else { script.clone() };
        fs::write(output.join(entry).with_extension("js"), script)?;
    }
    Ok(())
}

/// It stays an expression.
fn minified(program: &Program) -> String {
    let names = Mangler::new().build(program).scoping;
    let code = Codegen::new().with_options(CodegenOptions::minify()).with_scoping(Some(names)).build(program).code;
    code.trim_end_matches(';').to_owned()
}

#[derive(Default)]
struct Bundle {
    added: HashSet<PathBuf>,
    code: String,
}

impl Bundle {
    /// Appends a module after those that it imports, without its comments. Returns the names that it exports.
    fn add(&mut self, path: &Path) -> Result<Vec<String>> {
        let fail = |cause: &dyn Display| format!("{}: {cause}", path.display());
        if !self.added.insert(path.canonicalize().map_err(|cause| fail(&cause))?) {
            return Ok(Vec::new());
        }
        println!("cargo::rerun-if-changed={}", path.display());
        let (source, allocator) = (fs::read_to_string(path)?, Allocator::default());
        let parsed = Parser::new(&allocator, &source, SourceType::mjs()).parse();
        if let Some(error) = parsed.diagnostics.first() {
            return Err(fail(error).into());
        }
        let mut cuts: Vec<_> = parsed.program.comments.iter().map(|comment| comment.span).collect();
        for statement in parsed.program.body.iter().filter(|statement| statement.is_module_declaration()) {
            cuts.push(match statement {
                Statement::ImportDeclaration(import) if import.specifiers.iter().flatten().all(keeps_its_name) => {
                    self.add(&path.with_file_name(import.source.value.as_str()))?;
                    import.span
                }
                Statement::ExportDeclaration(export) => Span::new(export.span.start, export.declaration.span().start),
                _ => return Err(fail(&"only `import { name }` and `export` of a declaration can be bundled").into()),
            });
        }
        cuts.sort_by_key(|cut| cut.start);
        let mut copied = 0;
        for cut in cuts {
            self.code += source.get(copied..cut.start as usize).unwrap_or_default();
            copied = copied.max(cut.end as usize);
        }
        self.code += &source[copied..];
        let mut exports: Vec<_> = parsed.module_record.exported_bindings.keys().map(ToString::to_string).collect();
        exports.sort();
        Ok(exports)
    }
}

fn keeps_its_name(specifier: &ImportDeclarationSpecifier) -> bool {
    matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(it) if it.imported.name() == it.local.name)
}
