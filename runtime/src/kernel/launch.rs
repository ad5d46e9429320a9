//! Compiles and starts what the kernel is given: first the host's functions, then each cell.

use std::path::Path;

use deno_core::v8;
use deno_core::v8::script_compiler::{CompileOptions, NoCacheReason, Source, compile_function};
use url::Url;

use super::linker::{self, Root, Unit};
use super::protocol::CellPlan;
use super::report::{self, LoadError};
use super::state::State;
use super::{import, syntax, values};
use crate::codes;
use crate::failure::Failure;

/// Installs the host's functions, after every other global.
pub fn functions(scope: &mut v8::PinScope, names: &[String]) -> Result<(), Box<Failure>> {
    let names = values::serialize(scope, names);
    let taken = State::of(scope).call_hook(scope, "installFunctions", &[names]);
    taken.and_then(|name| values::text(scope, name)).map_or(Ok(()), |name| {
        let message = format!("the host's function {name:?} has the name of a built-in global");
        Err(Box::new(codes::BAD_SETTING.error(message).into()))
    })
}

/// Runs a cell up to its first `await`. There is no promise if it was terminated before that.
pub fn cell(
    scope: &mut v8::PinScope,
    plan: &CellPlan,
    code: &[u8],
    working_folder: &Path,
) -> Result<Option<v8::Global<v8::Promise>>, Box<Failure>> {
    v8::tc_scope!(let scope, scope);
    let arguments = [
        values::json(scope, &plan.request_meta),
        values::json(scope, &plan.globals),
        values::serialize(scope, &plan.main),
    ];
    State::of(scope).call_hook(scope, "prepareCell", &arguments);
    let started = match &plan.file {
        Some((url, format)) => run_file(scope, &Root::Script { url, format: *format, code }),
        None => rewrite_and_run(scope, plan, &String::from_utf8_lossy(code), working_folder),
    };
    let promise = started.map_err(|error| load_failure(scope, &error))?;
    Ok(promise.inspect(|promise| promise.mark_as_handled()).map(|promise| v8::Global::new(scope, promise)))
}

fn run_file<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    root: &Root,
) -> Result<Option<v8::Local<'s, v8::Promise>>, Box<LoadError>> {
    Ok(match linker::load_unit(scope, root)? {
        Unit::Module(module) => linker::evaluate(scope, module),
        Unit::CommonJs(url) => {
            let url = values::string(scope, url.as_str()).into();
            State::of(scope).call_hook(scope, "runCommonJs", &[url]).and_then(|promise| promise.try_cast().ok())
        }
    })
}

fn rewrite_and_run<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    plan: &CellPlan,
    code: &str,
    working_folder: &Path,
) -> Result<Option<v8::Local<'s, v8::Promise>>, Box<LoadError>> {
    v8::tc_scope!(let scope, scope);
    let state = State::of(scope);
    let (source, outcome) = syntax::prepare_cell(code);
    let rewritten = values::string(scope, source.code());
    let name = state.sources.borrow_mut().add_cell(plan.id, source);
    let names = values::serialize(scope, outcome.map_err(|error| LoadError::from_syntax_error(&name, &error))?);
    let shadows = state.call_hook(scope, "declare", &[names, rewritten.into()]).and_then(|found| found.try_cast().ok());
    let mut source = Source::new(rewritten, Some(&values::origin(scope, &name, false)));
    let (options, reason) = (CompileOptions::NoCompileOptions, NoCacheReason::NoReason);
    let outer = compile_function(scope, &mut source, &[], shadows.as_slice(), options, reason);
    let global = scope.get_current_context().global(scope).into();
    let Some(body) = outer.and_then(|outer| outer.call(scope, global, &[])) else {
        let message = scope.message();
        return Err(LoadError::from_message(scope, message));
    };
    let meta = v8::Object::new(scope);
    // Few cells read `import.meta`, so it is filled only when the text may name it.
    if code.contains("meta")
        && let Ok(url) = Url::from_file_path(working_folder.join(name))
    {
        import::fill_import_meta(scope, meta, &url);
    }
    let arguments = [body, meta.into(), values::serialize(scope, plan.last_value)];
    Ok(state.call_hook(scope, "runCell", &arguments).and_then(|promise| promise.try_cast().ok()))
}

fn load_failure(scope: &mut v8::PinScope, error: &LoadError) -> Failure {
    let exception = error.to_exception(scope, None);
    report::failure(scope, exception)
}
