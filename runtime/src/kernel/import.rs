//! What V8 calls for `import()` and `import.meta`.

use std::path::Path;

use deno_core::v8;
use serde_json::json;
use url::Url;

use super::state::{Owned, State, owner};
use super::values;

/// A dynamic import, waiting for its turn. V8 cannot evaluate one module in the middle of another.
pub struct Import {
    pub specifier: String,
    pub referrer: String,
    pub resolver: Owned<v8::PromiseResolver>,
    /// An error made at the `import()`, for its stack.
    pub caller: v8::Global<v8::Value>,
}

pub fn queue_import<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    _options: v8::Local<'s, v8::Data>,
    referrer: v8::Local<'s, v8::Value>,
    specifier: v8::Local<'s, v8::String>,
    _attributes: v8::Local<'s, v8::FixedArray>,
) -> Option<v8::Local<'s, v8::Promise>> {
    let resolver = v8::PromiseResolver::new(scope)?;
    let caller = v8::Exception::error(scope, v8::String::empty(scope));
    let import = Import {
        specifier: specifier.to_rust_string_lossy(scope),
        referrer: values::text(scope, referrer).unwrap_or_default(),
        resolver: Owned { value: v8::Global::new(scope, resolver), owner: owner(scope) },
        caller: v8::Global::new(scope, caller),
    };
    State::of(scope).imports.borrow_mut().push_back(import);
    Some(resolver.get_promise(scope))
}

/// Refuses `import.source()` and `import.defer()`, which would otherwise go to deno_core's loader.
pub fn refuse_phased_import<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    options: v8::Local<'s, v8::Data>,
    referrer: v8::Local<'s, v8::Value>,
    specifier: v8::Local<'s, v8::String>,
    phase: v8::ModuleImportPhase,
    attributes: v8::Local<'s, v8::FixedArray>,
) -> Option<v8::Local<'s, v8::Promise>> {
    if phase == v8::ModuleImportPhase::kEvaluation {
        return queue_import(scope, options, referrer, specifier, attributes);
    }
    let error = v8::Exception::syntax_error(scope, values::string(scope, "Only a plain import() is supported"));
    scope.throw_exception(error);
    None
}

pub extern "C" fn initialize_import_meta(
    context: v8::Local<v8::Context>,
    module: v8::Local<v8::Module>,
    meta: v8::Local<v8::Object>,
) {
    // SAFETY: V8 makes this call on the isolate's thread, with the context entered.
    v8::callback_scope!(unsafe scope, context);
    let url = State::of(scope).modules.borrow().url_of(module);
    if let Some(url) = url {
        let meta = v8::Local::new(scope, meta);
        fill_import_meta(scope, meta, &url);
    }
}

pub fn fill_import_meta<'s>(scope: &mut v8::PinScope<'s, '_>, meta: v8::Local<'s, v8::Object>, url: &Url) {
    let fields = match url.to_file_path() {
        Ok(path) => json!({
            "url": url,
            "filename": path.to_string_lossy(),
            "dirname": path.parent().map(Path::to_string_lossy),
        }),
        Err(()) => json!({ "url": url }),
    };
    let arguments = [meta.into(), values::serialize(scope, fields)];
    State::of(scope).call_hook(scope, "fillImportMeta", &arguments);
}
