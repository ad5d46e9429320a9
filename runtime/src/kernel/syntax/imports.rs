//! What a module's text says about how it is to be loaded.

use std::collections::HashMap;

use oxc::allocator::Allocator;
use oxc::ast::ast::{ArrowFunctionExpression, AwaitExpression, Function};
use oxc::ast_visit::Visit;
use oxc::parser::ParserReturn;
use oxc::span::SourceType;
use oxc::syntax::module_record::{ExportImportName, ImportImportName, NameSpan};
use oxc::syntax::scope::ScopeFlags;

use super::{Source, SyntaxError, parse, prepare};

/// The specifiers of a JavaScript module's static imports and re-exports.
pub fn static_imports(code: &str) -> Result<Vec<String>, SyntaxError> {
    let specifiers =
        |parsed: &ParserReturn| parsed.module_record.requested_modules.keys().map(ToString::to_string).collect();
    // This runs outside the kernel too, where the stack is small.
    super::on_large_stack(Source::new(code), |source| read_module(source, specifiers)).1
}

/// The names that a module takes from each specifier. One is left out if it takes them all, as `import *` does.
pub fn imported_names(code: &str) -> HashMap<String, Vec<String>> {
    let names = |parsed: &ParserReturn| {
        let record = &parsed.module_record;
        let imports = record.import_entries.iter().map(|entry| {
            let name = match &entry.import_name {
                ImportImportName::Name(name) => Some(name.name.as_str()),
                ImportImportName::Default(_) => Some("default"),
                ImportImportName::NamespaceObject => None,
            };
            (entry.module_request.name.as_str(), name)
        });
        let exports = record.indirect_export_entries.iter().chain(&record.star_export_entries).filter_map(|entry| {
            let name =
                if let ExportImportName::Name(name) = &entry.import_name { Some(name.name.as_str()) } else { None };
            // An import that is exported again is listed here too, under its local name.
            let is_own =
                |request: &&NameSpan| record.import_entries.iter().all(|it| it.module_request.span != request.span);
            Some((entry.module_request.as_ref().filter(is_own)?.name.as_str(), name))
        });
        let mut names: HashMap<_, Vec<_>> =
            record.requested_modules.keys().map(|it| (it.to_string(), Vec::new())).collect();
        for (specifier, name) in imports.chain(exports) {
            match (name, names.get_mut(specifier)) {
                (Some(name), Some(taken)) => taken.push(name.to_owned()),
                _ => drop(names.remove(specifier)),
            }
        }
        names
    };
    prepare(code, |source| read_module(source, names)).1.unwrap_or_default()
}

pub fn awaits_at_top_level(code: &str) -> bool {
    struct Search(bool);
    impl<'a> Visit<'a> for Search {
        fn visit_await_expression(&mut self, _: &AwaitExpression<'a>) {
            self.0 = true;
        }
        fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}
        fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {}
    }
    let search = |parsed: &ParserReturn| {
        let mut search = Search(false);
        search.visit_program(&parsed.program);
        search.0
    };
    code.contains("await") && prepare(code, |source| read_module(source, search)).1.unwrap_or(false)
}

fn read_module<T>(source: &Source, read: impl FnOnce(&ParserReturn) -> T) -> Result<T, SyntaxError> {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, source.code(), SourceType::mjs());
    SyntaxError::check(source, &parsed.diagnostics)?;
    Ok(read(&parsed))
}
