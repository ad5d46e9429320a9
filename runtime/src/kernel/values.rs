//! Conversions to and from V8's values. None of them runs a cell's code.

use deno_core::{serde_v8, v8};
use serde::Serialize;

/// Frames are smaller than V8's longest string, so the fallback is never seen.
pub fn string<'s>(scope: &v8::PinScope<'s, '_>, text: &str) -> v8::Local<'s, v8::String> {
    utf8(scope, text.as_bytes())
}

pub fn utf8<'s>(scope: &v8::PinScope<'s, '_>, bytes: &[u8]) -> v8::Local<'s, v8::String> {
    v8::String::new_from_utf8(scope, bytes, v8::NewStringType::Normal).unwrap_or_else(|| v8::String::empty(scope))
}

/// For the kernel's own types. Objects get no prototype.
pub fn serialize<'s>(scope: &mut v8::PinScope<'s, '_>, value: impl Serialize) -> v8::Local<'s, v8::Value> {
    serde_v8::to_v8(scope, value).unwrap_or_else(|_| v8::undefined(scope).into())
}

/// For errors, and for data that must read as `JSON.parse` reads it: serde_v8 turns a large integer into a `BigInt`.
pub fn json<'s>(scope: &v8::PinScope<'s, '_>, value: &impl Serialize) -> v8::Local<'s, v8::Value> {
    utf8(scope, &serde_json::to_vec(value).unwrap_or_default()).into()
}

pub fn text(scope: &v8::PinScope, value: v8::Local<v8::Value>) -> Option<String> {
    Some(value.try_cast::<v8::String>().ok()?.to_rust_string_lossy(scope))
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
