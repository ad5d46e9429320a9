//! The ops that only `js/node` needs: loading, the process and compression.

use deno_core::{op2, v8};

use super::{or_throw, unless_cancelled};
use crate::codes;
use crate::kernel::compression::{Codec, Settings};
use crate::kernel::linker::{self, Root, Unit};
use crate::kernel::protocol::{FromKernel, INTERNALS, Loader, Question};
use crate::kernel::state::{Owned, State};
use crate::kernel::{commonjs, values};

const MAX_TICKS: usize = 2_000_000;
const MAX_CODEC_OUTPUT: u32 = 1 << 20;

#[op2(reentrant)]
#[string]
pub fn op_kernel_resolve(
    scope: &mut v8::PinScope,
    #[string] specifier: String,
    #[string] referrer: String,
    #[serde] loader: Loader,
) -> Option<String> {
    let answer = State::of(scope).channel.ask(Question::Resolve { specifier, referrer, loader }, &[]);
    String::from_utf8(or_throw(scope, answer)?.1).ok()
}

#[op2(reentrant)]
pub fn op_kernel_load<'s>(scope: &mut v8::PinScope<'s, '_>, #[string] url: String) -> Option<v8::Local<'s, v8::Value>> {
    // The linker has compiled it already if it was imported.
    let state = State::of(scope);
    if let Some(function) = state.modules.borrow_mut().take_function(&url) {
        return Some(v8::Local::new(scope, function).into());
    }
    let loaded =
        linker::load_unit(scope, &Root::Import { specifier: &url, referrer: INTERNALS }).and_then(|unit| match unit {
            Unit::Module(module) => commonjs::evaluate_now(scope, module, &url).map(Some),
            Unit::CommonJs(url) => {
                Ok(state.modules.borrow_mut().take_function(url.as_str()).map(|it| v8::Local::new(scope, it).into()))
            }
        });
    loaded.unwrap_or_else(|error| {
        if !scope.is_execution_terminating() {
            let caller = v8::Exception::error(scope, v8::String::empty(scope));
            let exception = error.to_exception(scope, Some(caller));
            scope.throw_exception(exception);
        }
        None
    })
}

#[op2(nofast, reentrant)]
pub fn op_kernel_next_tick(scope: &mut v8::PinScope, callback: v8::Local<v8::Function>) {
    let Some((state, owner)) = unless_cancelled(scope) else { return };
    if state.ticks.borrow().len() >= MAX_TICKS {
        let error = codes::TOO_MANY.error(format!("the limit of {MAX_TICKS} pending ticks has been reached"));
        or_throw::<()>(scope, Err(error));
        return;
    }
    state.ticks.borrow_mut().push_back(Owned { value: v8::Global::new(scope, callback), owner });
}

#[op2(nofast, reentrant)]
pub fn op_kernel_exit(scope: &mut v8::PinScope, code: u8) {
    let state = State::of(scope);
    state.exit_code.set(state.exit_code.get().or(Some(code)));
    scope.terminate_execution();
}

#[op2(reentrant)]
#[buffer]
pub fn op_kernel_read_input(scope: &mut v8::PinScope, blocks: bool) -> Option<Vec<u8>> {
    let (state, _) = unless_cancelled(scope)?;
    state.channel.notify(&FromKernel::ReadInput { blocks });
    let answer = blocks.then(|| state.channel.wait_for_answer())?;
    Some(or_throw(scope, answer)?.1)
}

#[op2(reentrant)]
#[cppgc]
pub fn op_kernel_open_codec(#[serde] settings: Settings, #[buffer] dictionary: &[u8]) -> Codec {
    Codec::new(&settings, dictionary)
}

#[op2(reentrant)]
#[buffer]
pub fn op_kernel_run_codec(
    scope: &mut v8::PinScope,
    #[cppgc] codec: &Codec,
    #[buffer] input: &[u8],
    flush: i32,
    room: u32,
    #[buffer] progress: &mut [u32],
) -> Option<Vec<u8>> {
    let mut output = vec![0; room.min(MAX_CODEC_OUTPUT) as usize];
    let step =
        codec.run(input, &mut output, flush).map_err(|why| scope.throw_exception(values::string(scope, why).into()));
    let step = step.ok()?;
    *progress.first_chunk_mut()? = [step.read as u32, step.has_ended.into()];
    output.truncate(step.written);
    Some(output)
}

#[op2(nofast, reentrant)]
pub fn op_kernel_close_codec(#[cppgc] codec: &Codec) {
    codec.close();
}

#[op2(nofast, reentrant)]
pub fn op_kernel_crc32(#[buffer] data: &[u8], start: u32) -> u32 {
    zlib_rs::crc32::crc32(start, data)
}
