//! Conversions to and from V8's values. None of them runs a cell's code.

use deno_core::v8;
use serde::Serialize;

/// Frames are smaller than V8's longest string, so the fallback is never seen.
pub fn string<'s>(scope: &v8::PinScope<'s, '_>, text: &str) -> v8::Local<'s, v8::String> {
    utf8(scope, text.as_bytes())
}

pub fn utf8<'s>(scope: &v8::PinScope<'s, '_>, bytes: &[u8]) -> v8::Local<'s, v8::String> {
    v8::String::new_from_utf8(scope, bytes, v8::NewStringType::Normal).unwrap_or_else(|| v8::String::empty(scope))
}

/// A value's JSON text.
pub fn json<'s>(scope: &v8::PinScope<'s, '_>, value: &impl Serialize) -> v8::Local<'s, v8::Value> {
    utf8(scope, &serde_json::to_vec(value).unwrap_or_default()).into()
}

pub fn text(scope: &v8::PinScope, value: v8::Local<v8::Value>) -> Option<String> {
    Some(value.try_cast::<v8::String>().ok()?.to_rust_string_lossy(scope))
}

pub fn number(value: v8::Local<v8::Value>) -> Option<f64> {
    Some(value.try_cast::<v8::Number>().ok()?.value())
}

pub fn function(scope: &v8::PinScope, value: v8::Local<v8::Value>) -> Option<v8::Global<v8::Function>> {
    Some(v8::Global::new(scope, value.try_cast::<v8::Function>().ok()?))
}

pub fn property<'s>(
    scope: &v8::PinScope<'s, '_>,
    object: v8::Local<v8::Object>,
    name: &str,
) -> Option<v8::Local<'s, v8::Value>> {
    object.get(scope, string(scope, name).into())
}

pub fn origin<'s>(scope: &v8::PinScope<'s, '_>, name: &str, is_module: bool) -> v8::ScriptOrigin<'s> {
    v8::ScriptOrigin::new(scope, string(scope, name).into(), 0, 0, false, -1, None, false, false, is_module, None)
}
