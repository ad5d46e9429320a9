//! Lists what a live value offers, for completion. It reads descriptors and stops at proxies, so no script runs.

use std::iter::successors;

use deno_core::v8;

use super::state::State;
use super::values;
use crate::repl::Members;

const MAX_NAMES: usize = 5000;
const MAX_NAME_BYTES: usize = 200;
const MAX_PROTOTYPES: usize = 100;

type Object<'s> = v8::Local<'s, v8::Object>;
type Value<'s> = v8::Local<'s, v8::Value>;

/// `None` if the path leads nowhere, or only through a getter or a proxy.
pub fn at(scope: &mut v8::PinScope, path: &[String]) -> Option<Members> {
    v8::tc_scope!(let scope, scope);
    // V8 may still try to run a script, such as to format an error's stack. This makes it throw instead.
    v8::disallow_javascript_execution_scope!(let scope, scope, v8::OnFailure::ThrowOnFailure);
    let shadows = State::of(scope).hook(scope, "shadows")?.try_cast::<v8::Object>().ok()?;
    let is_shadowed = path.first().is_some_and(|name| descriptor(scope, shadows, name).is_some());
    let mut object = if is_shadowed { shadows } else { scope.get_current_context().global(scope) };
    for name in path {
        let found = chain(scope, object).into_iter().find_map(|holder| descriptor(scope, holder, name))?;
        let value = own_value(scope, found, "value").or_else(|| imported(scope, found))?;
        object = (!value.is_null_or_undefined()).then(|| value.to_object(scope))??;
    }
    let mut members = Members::default();
    for (depth, holder) in chain(scope, object).into_iter().enumerate() {
        let class = own_value(scope, holder, "constructor").and_then(|it| it.try_cast::<v8::Function>().ok());
        let class = class.map(|class| class.get_name(scope).to_rust_string_lossy(scope));
        if depth == 0 || class.as_deref() != Some("Object") {
            members.names.extend(own_names(scope, holder, MAX_NAMES - members.names.len()));
        }
        members.classes.extend(class.filter(|class| class.len() <= MAX_NAME_BYTES));
    }
    Some(members)
}

/// The object and its prototypes, up to the first proxy.
fn chain<'s>(scope: &v8::PinScope<'s, '_>, object: Object<'s>) -> Vec<Object<'s>> {
    let unless_proxy = |object: Object<'s>| (!object.is_proxy()).then_some(object);
    let prototype = |object: &Object<'s>| unless_proxy(object.get_prototype(scope)?.try_cast().ok()?);
    successors(unless_proxy(object), prototype).take(MAX_PROTOTYPES).collect()
}

fn descriptor<'s>(scope: &v8::PinScope<'s, '_>, holder: Object<'s>, name: &str) -> Option<Object<'s>> {
    let name = (!holder.is_proxy()).then(|| values::string(scope, name))?;
    holder.get_own_property_descriptor(scope, name.into())?.try_cast().ok()
}

/// The value of an own data property.
fn own_value<'s>(scope: &v8::PinScope<'s, '_>, holder: Object<'s>, name: &str) -> Option<Value<'s>> {
    let found = descriptor(scope, holder, name)?;
    descriptor(scope, found, "value").and_then(|_| values::property(scope, found, "value"))
}

/// An imported binding is a getter. `bindImport` labels it with its namespace and export, so it need not be called.
fn imported<'s>(scope: &v8::PinScope<'s, '_>, binding: Object<'s>) -> Option<Value<'s>> {
    let getter = own_value(scope, binding, "get")?.try_cast().ok()?;
    let namespace = own_value(scope, getter, "namespace")?;
    match values::text(scope, own_value(scope, getter, "exported")?) {
        Some(exported) => own_value(scope, namespace.try_cast().ok()?, &exported),
        None => Some(namespace),
    }
}

fn own_names(scope: &v8::PinScope, holder: Object, limit: usize) -> Vec<String> {
    let which = v8::GetPropertyNamesArgs {
        mode: v8::KeyCollectionMode::OwnOnly,
        property_filter: v8::PropertyFilter::SKIP_SYMBOLS,
        index_filter: v8::IndexFilter::SkipIndices,
        ..Default::default()
    };
    let Some(keys) = holder.get_property_names(scope, which) else { return Vec::new() };
    let names = (0..keys.length()).filter_map(|index| values::text(scope, keys.get_index(scope, index)?));
    names.filter(|name| name.len() <= MAX_NAME_BYTES).take(limit).collect()
}
