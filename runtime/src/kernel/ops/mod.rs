//! The deno_core extension that `js/kernel` calls. `js/kernel/ops.d.ts` describes each op.
//!
//! Every op is `reentrant`, because a cell's getter may run inside one of deno_web's ops and call ours. None is `fast`,
//! because V8 cannot keep a fast call in a snapshot.

mod crypto;
mod node;

use std::rc::Rc;
use std::time::Duration;

use deno_core::{op2, v8};
use serde::Deserialize;
use tabshell_ops::{FileCall, Result, parse_json};
use url::Url;

use self::crypto::*;
use self::node::*;
use super::channel::Channel;
use super::protocol::{CellId, FromKernel, MAX_META_BYTES, OutputKind, Question, check_depth, too_deep};
use super::state::{Owned, State, owner};
use super::timers::Timer;
use super::values;
use crate::image::Image;
use crate::{codes, frame};

macro_rules! declare_ops {
    ($($op:ident,)*) => { deno_core::extension!(kernel, ops = [$($op),*]); };
}
include!("list.rs");

/// Longer delays are cut to this, which is about 25 days.
const MAX_DELAY_MS: f64 = i32::MAX as f64;

#[op2(reentrant)]
fn op_kernel_request<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    #[string] label: String,
    #[string] request: &str,
) -> Option<v8::Local<'s, v8::Promise>> {
    let resolver = v8::PromiseResolver::new(scope)?;
    if let Some((state, owner)) = unless_cancelled(scope) {
        let (id, room) = (state.next_id(), state.requests.borrow().check_room(request.len()));
        let message = FromKernel::Request { id, cell: owner, label };
        or_throw(scope, room.and_then(|()| state.channel.enqueue(&message, request.as_bytes())))?;
        state.requests.borrow_mut().add(id, Owned { value: v8::Global::new(scope, resolver), owner }, request.len());
        state.has_requested.set(true);
    }
    Some(resolver.get_promise(scope))
}

#[op2(reentrant)]
#[string]
fn op_kernel_list_tabs(scope: &mut v8::PinScope, browser: u32) -> Option<String> {
    let (state, _) = unless_cancelled(scope)?;
    state.channel.notify(&FromKernel::ListTabs { browser: browser as usize });
    String::from_utf8(state.channel.wait_for_answer().ok()?.1).ok()
}

#[op2]
#[string]
fn op_kernel_devices() -> String {
    tabshell_ops::devices_as_json()
}

#[op2(nofast, reentrant)]
fn op_kernel_on_event(scope: &mut v8::PinScope, listener: v8::Local<v8::Function>) {
    State::of(scope).listeners.borrow_mut().push(v8::Global::new(scope, listener));
}

#[op2(nofast, reentrant)]
#[number]
fn op_kernel_add_clean_up(scope: &mut v8::PinScope, clean_up: v8::Local<v8::Function>) -> u64 {
    let state = State::of(scope);
    let id = state.next_id();
    if state.is_running(owner(scope)) {
        state.clean_ups.borrow_mut().insert(id, v8::Global::new(scope, clean_up));
    }
    id
}

#[op2(nofast, reentrant)]
fn op_kernel_remove_clean_up(scope: &mut v8::PinScope, #[number] id: u64) {
    State::of(scope).clean_ups.borrow_mut().remove(&id);
}

#[op2(nofast, reentrant)]
#[number]
fn op_kernel_set_timer(
    scope: &mut v8::PinScope,
    callback: v8::Local<v8::Function>,
    milliseconds: f64,
    repeats: bool,
    keeps_alive: bool,
) -> u64 {
    let id = State::of(scope).next_id();
    if let Some((state, owner)) = unless_cancelled(scope) {
        // The delay may be negative or NaN.
        let delay = Duration::try_from_secs_f64(milliseconds.clamp(0.0, MAX_DELAY_MS) / 1000.0).unwrap_or_default();
        let timer = Timer { callback: v8::Global::new(scope, callback), owner, delay, repeats, keeps_alive };
        let added = state.timers.borrow_mut().add(id, timer);
        or_throw(scope, added);
    }
    id
}

#[op2(nofast, reentrant)]
fn op_kernel_clear_timer(scope: &mut v8::PinScope, #[number] id: u64) {
    if let Some((state, _)) = unless_cancelled(scope) {
        state.timers.borrow_mut().clear(id);
    }
}

#[op2(nofast, reentrant)]
fn op_kernel_keep_timer(scope: &mut v8::PinScope, #[number] id: u64, keeps_alive: bool) {
    State::of(scope).timers.borrow_mut().set_keeps_alive(id, keeps_alive);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum WriteKind {
    Text,
    Diagnostic,
    Value,
    ValueIfSilent,
}

#[op2(reentrant)]
fn op_kernel_write(scope: &mut v8::PinScope, #[serde] kind: WriteKind, #[string] text: &str) {
    let kind = match kind {
        WriteKind::ValueIfSilent if State::of(scope).has_printed.get() => return,
        WriteKind::Value | WriteKind::ValueIfSilent => OutputKind::Value,
        WriteKind::Diagnostic => OutputKind::Diagnostic,
        WriteKind::Text => OutputKind::Text,
    };
    let mut rest = text;
    while !rest.is_empty() {
        let (part, later) = rest.split_at(rest.floor_char_boundary(frame::LIMIT / 16));
        let Some(()) = send_output(scope, kind, part.as_bytes()) else { return };
        rest = later;
    }
}

#[op2(nofast, reentrant)]
fn op_kernel_return_data(scope: &mut v8::PinScope, #[string] json: &str) {
    if let Some(cell) = owner(scope) {
        let sent = State::of(scope).channel.send(&FromKernel::Data { cell }, json.as_bytes());
        or_throw(scope, sent);
    }
}

#[op2(nofast, reentrant)]
fn op_kernel_emit_image(scope: &mut v8::PinScope, #[buffer] bytes: &[u8]) {
    // The size is checked before the copy, since a failed allocation would abort the kernel.
    let size = frame::check_size(0, bytes.len()).map_err(|cause| codes::TOO_LARGE.error(cause.to_string()));
    if let Some(image) = or_throw(scope, size.and_then(|_| Image::new(bytes.to_vec()))) {
        send_output(scope, OutputKind::Image, &image.bytes);
    }
}

#[op2(reentrant)]
#[buffer]
fn op_kernel_read_url(scope: &mut v8::PinScope, #[string] url: &str) -> Option<Vec<u8>> {
    let url = Url::parse(url).map_err(|_| codes::BAD_IMAGE.error("the string is not a URL"));
    let answer = url.and_then(|url| State::of(scope).channel.ask(Question::Read(url), &[]));
    Some(or_throw(scope, answer)?.1)
}

#[op2(reentrant)]
#[buffer]
fn op_kernel_file_call(
    scope: &mut v8::PinScope,
    #[serde] call: FileCall,
    #[buffer] content: Option<&[u8]>,
) -> Option<Vec<u8>> {
    let answer = match unless_cancelled(scope) {
        Some((state, _)) => state.channel.ask(Question::File(call), content.unwrap_or_default()),
        None => Err(codes::CANCELLED.error("the cell was cancelled")),
    };
    Some(or_throw(scope, answer)?.1)
}

#[op2(nofast, reentrant)]
fn op_kernel_set_response_meta(scope: &mut v8::PinScope, #[string] json: &str) {
    const NAME: &str = "the result";
    let Some((state, _)) = unless_cancelled(scope) else { return };
    let size = state.meta_bytes.get() + json.len();
    let meta = match size {
        ..=MAX_META_BYTES => parse_json(json).map_err(|_| too_deep(NAME)),
        _ => Err(codes::TOO_LARGE.error(format!("{NAME} is past the limit of {} MiB of JSON", MAX_META_BYTES >> 20))),
    };
    if let Some(meta) = or_throw(scope, meta.and_then(|meta| check_depth(NAME, &meta).map(|()| meta))) {
        state.meta_bytes.set(size);
        state.channel.notify(&FromKernel::ResponseMeta(meta));
    }
}

#[op2(nofast, reentrant)]
fn op_kernel_report_uncaught(scope: &mut v8::PinScope, thrown: v8::Local<v8::Value>) {
    let thrown = Owned { value: v8::Global::new(scope, thrown), owner: owner(scope) };
    State::of(scope).uncaught.borrow_mut().push(thrown);
}

#[op2(reentrant)]
#[string]
fn op_kernel_locate(scope: &mut v8::PinScope, #[string] script: &str, line: u32, column: u32) -> Option<String> {
    State::of(scope).sources.borrow().locate(script, line as usize, column as usize)
}

/// The state, and the cell whose code is calling. `None` if that cell has been cancelled.
fn unless_cancelled(scope: &mut v8::PinScope) -> Option<(Rc<State>, Option<CellId>)> {
    let (state, owner) = (State::of(scope), owner(scope));
    (!state.is_cancelled(owner)).then_some((state, owner))
}

fn send_output(scope: &mut v8::PinScope, kind: OutputKind, bytes: &[u8]) -> Option<()> {
    let (state, owner) = unless_cancelled(scope)?;
    if state.is_running(owner) {
        state.has_printed.set(true);
    }
    // A cell's last value goes together with the message of its end.
    let send = if kind == OutputKind::Value { Channel::enqueue } else { Channel::send };
    or_throw(scope, send(&state.channel, &FromKernel::Output(kind), bytes))
}

/// Throws an error as its JSON text. The ops do not return a `Result`, because deno_core builds that error in
/// JavaScript and drops a termination that arrives there, so a loop of failing calls would be hard to stop.
fn or_throw<T>(scope: &mut v8::PinScope, result: Result<T>) -> Option<T> {
    result.map_err(|error| scope.throw_exception(values::json(scope, &error))).ok()
}
