//! The isolate and its event loop, which goes on between cells.

use std::env::consts;
use std::future::poll_fn;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

use deno_core::{JsRuntime, PollEventLoopOptions, RuntimeOptions, v8};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::backlog::Backlog;
use super::channel::Channel;
use super::confinement::Confinement;
use super::protocol::{CellId, FromKernel, Surroundings, ToKernel};
use super::state::State;
use super::turn::{Turn, Turns};
use super::watchdog::Watchdog;
use super::{import, launch, ops, report, values};
use crate::frame::Frame;

static SNAPSHOT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernel.snapshot"));
const HEAP_LIMIT: usize = 1 << 30;
/// V8 caches the code of every cell, and frees it only when told that memory is low. It is told so after this much.
const MAX_CACHED_BYTES: usize = 2 << 20;
const CACHED_BYTES_PER_CELL: usize = 2 << 10;

pub struct Inbox {
    /// Cancellations overtake everything, since the cell to be stopped may have filled the other queue.
    pub urgent: UnboundedReceiver<CellId>,
    pub in_order: UnboundedReceiver<Frame<ToKernel>>,
    pub backlog: Arc<Backlog>,
}

pub fn run(
    channel: Channel,
    mut inbox: Inbox,
    watchdog: &Watchdog,
    confinement: Option<Confinement>,
) -> io::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let (mut runtime, state) = create_isolate(channel);
        if confinement.is_none() {
            end_before_heap_is_full(&mut runtime, state.clone());
        }
        // The time zone is read now, while files can still be opened.
        runtime.v8_isolate().date_time_configuration_change_notification(v8::TimeZoneDetection::Redetect);
        let confinement = confinement.map(Confinement::complete).unwrap_or_default();
        find_hooks(&mut runtime, &state)?;
        let mut turns = match inbox.in_order.recv().await.map(|frame| frame.header) {
            Some(ToKernel::Start { surroundings, functions }) => {
                start(&mut runtime, state.clone(), watchdog, &surroundings, &functions)?
            }
            Some(ToKernel::Examine(targets)) => {
                state.channel.notify(&FromKernel::Examined(confinement.attempt(&targets)));
                return Ok(());
            }
            _ => return Ok(()),
        };
        watchdog.attach(runtime.v8_isolate().thread_safe_handle());
        let mut cached_bytes = 0;
        while let Some(turn) = next_turn(&mut runtime, &state, &mut inbox, &mut turns).await {
            if let Turn::Message(Frame { header: ToKernel::Event, body }) = &turn
                && inbox.backlog.release(body)
            {
                state.channel.notify(&FromKernel::EventsDropped);
            }
            if let Turn::Message(Frame { header: ToKernel::Run(_), body }) = &turn {
                if cached_bytes > MAX_CACHED_BYTES {
                    runtime.v8_isolate().low_memory_notification();
                    cached_bytes = 0;
                }
                cached_bytes += CACHED_BYTES_PER_CELL + body.len();
            }
            deno_core::scope!(scope, runtime);
            turns.take(scope, turn);
        }
        Ok(())
    })
}

fn create_isolate(channel: Channel) -> (JsRuntime, Rc<State>) {
    let blobs = Arc::new(deno_web::BlobStore::default());
    let mut runtime = JsRuntime::new(RuntimeOptions {
        startup_snapshot: Some(SNAPSHOT),
        skip_op_registration: true,
        extensions: vec![
            deno_webidl::deno_webidl::init(),
            deno_web::deno_web::init(blobs, None, false, deno_web::InMemoryBroadcastChannel::default()),
            ops::kernel::init(),
        ],
        create_params: Some(v8::CreateParams::default().heap_limits(0, HEAP_LIMIT).allow_atomics_wait(false)),
        ..RuntimeOptions::default()
    });
    let isolate = runtime.v8_isolate();
    let state = State::install(isolate, channel);
    isolate.set_prepare_stack_trace_callback(report::prepare_stack_trace);
    isolate.set_promise_reject_callback(report::track_rejection);
    isolate.set_host_import_module_dynamically_callback(import::queue_import);
    isolate.set_host_import_module_with_phase_dynamically_callback(import::refuse_phased_import);
    isolate.set_host_initialize_import_meta_object_callback(import::initialize_import_meta);
    (runtime, state)
}

/// On a full heap V8 aborts the process, which a kernel on a thread shares with its host. So the kernel ends first, and
/// the limit is raised to let the script unwind.
fn end_before_heap_is_full(runtime: &mut JsRuntime, state: Rc<State>) {
    let isolate = runtime.v8_isolate().thread_safe_handle();
    runtime.add_near_heap_limit_callback(move |limit, _| {
        state.channel.close();
        isolate.terminate_execution();
        limit + HEAP_LIMIT
    });
}

fn find_hooks(runtime: &mut JsRuntime, state: &State) -> io::Result<()> {
    deno_core::scope!(scope, runtime);
    let hooks = (|| {
        let global = scope.get_current_context().global(scope);
        let start = values::property(scope, global, "startKernel")?.try_cast::<v8::Function>().ok()?;
        start.call(scope, global.into(), &[])?.try_cast::<v8::Object>().ok()
    })();
    let hooks = hooks.ok_or_else(|| io::Error::other("the snapshot did not start"))?;
    state.hooks.get_or_init(|| v8::Global::new(scope, hooks));
    Ok(())
}

fn start<'a>(
    runtime: &mut JsRuntime,
    state: Rc<State>,
    watchdog: &'a Watchdog,
    surroundings: &Surroundings,
    functions: &[String],
) -> io::Result<Turns<'a>> {
    deno_core::scope!(scope, runtime);
    let arguments = [values::serialize(scope, surroundings), values::serialize(scope, [consts::OS, consts::ARCH])];
    state.call_hook(scope, "startSession", &arguments).ok_or_else(|| io::Error::other("the session did not start"))?;
    let start_failure = launch::functions(scope, functions).err();
    Ok(Turns::new(state, watchdog, PathBuf::from(&surroundings.cwd), start_failure.map(|failure| *failure)))
}

/// Waits for something to do, driving deno_core's own work (blobs, WebAssembly) meanwhile. `None` ends the kernel.
async fn next_turn(runtime: &mut JsRuntime, state: &State, inbox: &mut Inbox, turns: &mut Turns<'_>) -> Option<Turn> {
    // Timers that are always due would otherwise keep tokio's own clock from ever advancing.
    tokio::task::coop::consume_budget().await;
    let mut sleep = std::pin::pin!(sleep_until(Instant::now()));
    poll_fn(|context| {
        if let Poll::Ready(cell) = inbox.urgent.poll_recv(context) {
            return Poll::Ready(cell.map(Turn::Cancel));
        }
        let is_engine_idle = runtime.poll_event_loop(context, PollEventLoopOptions::default()).is_ready();
        {
            deno_core::scope!(scope, runtime);
            turns.settle(scope, is_engine_idle);
        }
        state.channel.flush();
        let due = state.timers.borrow().next_due();
        let is_timer_due = due.is_some_and(|due| {
            sleep.as_mut().reset(due);
            due <= Instant::now() || sleep.as_mut().poll(context).is_ready()
        });
        match inbox.in_order.poll_recv(context) {
            Poll::Ready(message) => Poll::Ready(message.map(Turn::Message)),
            Poll::Pending => match state.imports.borrow_mut().pop_front() {
                Some(import) => Poll::Ready(Some(Turn::Import(import))),
                None if is_timer_due => Poll::Ready(Some(Turn::Timer)),
                None => Poll::Pending,
            },
        }
    })
    .await
}
