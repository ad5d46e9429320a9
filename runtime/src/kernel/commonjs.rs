//! What CommonJS needs of V8. `js/node/commonjs.js` has `require` itself, and keeps the exports.

use std::fmt::Write;

use deno_core::v8;
use deno_core::v8::script_compiler::{CompileOptions, NoCacheReason, Source, compile_function};
use serde_json::json;
use url::Url;

use super::linker::Loaded;
use super::modules::Module;
use super::protocol::INTERNALS;
use super::report::LoadError;
use super::state::State;
use super::values;
use crate::codes;

const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

pub fn compile<'s>(scope: &mut v8::PinScope<'s, '_>, url: &Url, code: &str) -> Loaded<v8::Local<'s, v8::Function>> {
    v8::tc_scope!(let scope, scope);
    let mut source = Source::new(values::string(scope, code), Some(&values::origin(scope, url.as_str(), false)));
    let parameters = PARAMETERS.map(|name| values::string(scope, name));
    let (options, reason) = (CompileOptions::NoCompileOptions, NoCacheReason::NoReason);
    compile_function(scope, &mut source, &parameters, &[], options, reason).ok_or_else(|| {
        let message = scope.message();
        LoadError::from_message(scope, message)
    })
}

/// The source of an ES module that requires `url` when its turn comes, and exports these members of the result.
pub fn facade(url: &Url, names: &[String]) -> String {
    let (internals, url, list) = (json!(INTERNALS), json!(url), json!(names));
    let mut code = format!("import {{ importCommonJs }} from {internals}; const all = importCommonJs({url}, {list});");
    for (index, name) in names.iter().enumerate() {
        let _ = write!(code, "const e{index} = all[{index}]; export {{ e{index} as {} }};", json!(name));
    }
    code
}

/// Every name that an importer could take. They are known only once the module has run, so this runs it.
pub fn export_names(scope: &mut v8::PinScope, url: &Url) -> Loaded<Vec<String>> {
    v8::tc_scope!(let scope, scope);
    let url = values::string(scope, url.as_str()).into();
    let names = State::of(scope).call_hook(scope, "exportNames", &[url]).and_then(|names| values::text(scope, names));
    names.and_then(|names| serde_json::from_str(&names).ok()).ok_or_else(|| {
        let thrown = scope.exception().filter(|_| !scope.has_terminated());
        LoadError::from_exception(scope, thrown)
    })
}

/// Runs an ES module for `require`, which cannot wait, and gives its namespace.
pub fn evaluate_now<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    module: Module<'s>,
    url: &str,
) -> Loaded<v8::Local<'s, v8::Value>> {
    let refuse = |code: &tabshell_ops::Code, why| Box::new(code.error(format!("cannot require {url}: {why}")).into());
    if module.get_status() != v8::ModuleStatus::Errored && module.is_graph_async() {
        return Err(refuse(&codes::REQUIRE_ASYNC, "it is an ES module that awaits at its top level"));
    }
    if State::of(scope).modules.borrow().reaches_evaluating(scope, module) {
        return Err(refuse(&codes::REQUIRE_CYCLE, "it is an ES module in a cycle with this file"));
    }
    let evaluated = module.evaluate(scope).and_then(|promise| promise.try_cast::<v8::Promise>().ok());
    match evaluated.inspect(|promise| promise.mark_as_handled()) {
        Some(promise) if promise.state() == v8::PromiseState::Fulfilled => Ok(module.get_module_namespace()),
        Some(promise) if promise.state() == v8::PromiseState::Rejected => {
            State::of(scope).rejections.borrow_mut().retain(|other| v8::Local::new(scope, &other.value) != promise);
            let thrown = promise.result(scope);
            Err(LoadError::from_exception(scope, Some(thrown)))
        }
        _ => Err(LoadError::from_exception(scope, None)),
    }
}
