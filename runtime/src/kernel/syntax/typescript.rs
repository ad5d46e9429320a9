//! Strips TypeScript's types. They are never checked.

use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::ast::ast::TSTypeParameterInstantiation;
use oxc::ast_visit::Visit;
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};

use super::source::{Position, Source, Stage};
use super::{SyntaxError, parse};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnusedImports {
    /// A later cell may use them.
    Keep,
    /// They may be types, which the imported module does not export at run time.
    Drop,
}

pub fn language() -> SourceType {
    SourceType::ts().with_module(true)
}

pub fn strip(source: &Source, unused_imports: UnusedImports) -> Result<Stage, SyntaxError> {
    let allocator = Allocator::default();
    let mut parsed = parse(&allocator, source.code(), language());
    SyntaxError::check(source, &parsed.diagnostics)?;
    let scoping = SemanticBuilder::new().with_enum_eval(true).build(&parsed.program).semantic.into_scoping();
    let mut options = TransformOptions::default();
    options.typescript.only_remove_type_imports = unused_imports == UnusedImports::Keep;
    let transformer = Transformer::new(&allocator, Path::new("source.ts"), &options);
    SyntaxError::check(source, &transformer.build_with_scoping(scoping, &mut parsed.program).diagnostics)?;

    let options = CodegenOptions { source_map_path: Some(PathBuf::new()), ..CodegenOptions::default() };
    let generated = Codegen::new().with_options(options).build(&parsed.program);
    let position = |line: u32, column: u32| Position { line: line as usize, column: column as usize };
    let tokens = generated.map.iter().flat_map(|map| map.get_tokens()).map(|token| {
        (position(token.get_dst_line(), token.get_dst_col()), position(token.get_src_line(), token.get_src_col()))
    });
    let tokens = tokens.collect();
    Ok(Stage::from_tokens(generated.code, tokens))
}

/// `f<T>(x)` is also valid JavaScript, as two comparisons, but nobody means that.
pub fn has_type_arguments(code: &str) -> bool {
    struct Search(bool);
    impl<'a> Visit<'a> for Search {
        fn visit_ts_type_parameter_instantiation(&mut self, _: &TSTypeParameterInstantiation<'a>) {
            self.0 = true;
        }
    }
    if !code.contains(">(") {
        return false;
    }
    let allocator = Allocator::default();
    let parsed = parse(&allocator, code, language());
    let mut search = Search(false);
    search.visit_program(&parsed.program);
    search.0 && parsed.diagnostics.is_empty()
}
