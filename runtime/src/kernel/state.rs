//! What the kernel keeps outside JavaScript, where no cell can tamper with it and no termination can leave it half
//! updated.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::Rc;

use deno_core::v8;

use super::channel::Channel;
use super::import::Import;
use super::modules::Modules;
use super::protocol::CellId;
use super::report::Sources;
use super::requests::PendingRequests;
use super::timers::Timers;
use super::values;

/// No borrow of a field may be held while JavaScript runs.
pub struct State {
    pub channel: Channel,
    pub hooks: OnceCell<v8::Global<v8::Object>>,
    pub running: Cell<Option<CellId>>,
    pub has_printed: Cell<bool>,
    pub has_requested: Cell<bool>,
    /// How much has been given to `nodeRepl.setResponseMeta` since the last cell began.
    pub meta_bytes: Cell<usize>,
    pub cancelled: RefCell<HashSet<CellId>>,
    pub requests: RefCell<PendingRequests>,
    pub timers: RefCell<Timers>,
    /// The callbacks of `process.nextTick`.
    pub ticks: RefCell<VecDeque<Owned<v8::Function>>>,
    /// The status that `process.exit` has given the running cell.
    pub exit_code: Cell<Option<u8>>,
    pub listeners: RefCell<Vec<v8::Global<v8::Function>>>,
    /// What to run if the latest cell is cancelled.
    pub clean_ups: RefCell<BTreeMap<u64, v8::Global<v8::Function>>>,
    /// Promises that had no handler when they were rejected.
    pub rejections: RefCell<Vec<Owned<v8::Promise>>>,
    pub uncaught: RefCell<Vec<Owned<v8::Value>>>,
    pub imports: RefCell<VecDeque<Import>>,
    pub modules: RefCell<Modules>,
    pub sources: RefCell<Sources>,
    last_id: Cell<u64>,
}

/// A value, and the cell on whose behalf it exists.
pub struct Owned<T> {
    pub value: v8::Global<T>,
    pub owner: Option<CellId>,
}

impl State {
    pub fn install(isolate: &mut v8::Isolate, channel: Channel) -> Rc<Self> {
        let state = Rc::new(Self {
            channel,
            hooks: OnceCell::new(),
            running: Cell::default(),
            has_printed: Cell::default(),
            has_requested: Cell::default(),
            meta_bytes: Cell::default(),
            cancelled: RefCell::default(),
            requests: RefCell::default(),
            timers: RefCell::default(),
            ticks: RefCell::default(),
            exit_code: Cell::default(),
            listeners: RefCell::default(),
            clean_ups: RefCell::default(),
            rejections: RefCell::default(),
            uncaught: RefCell::default(),
            imports: RefCell::default(),
            modules: RefCell::default(),
            sources: RefCell::default(),
            last_id: Cell::default(),
        });
        isolate.set_slot(state.clone());
        state
    }

    pub fn of(isolate: &v8::Isolate) -> Rc<Self> {
        isolate.get_slot::<Rc<Self>>().expect("the state is installed before any callback").clone()
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    pub fn is_running(&self, owner: Option<CellId>) -> bool {
        owner.is_some() && owner == self.running.get()
    }

    pub fn is_cancelled(&self, owner: Option<CellId>) -> bool {
        owner.is_some_and(|cell| self.cancelled.borrow().contains(&cell))
    }

    /// A member of the object that `startKernel` returned.
    pub fn hook<'s>(&self, scope: &mut v8::PinScope<'s, '_>, name: &str) -> Option<v8::Local<'s, v8::Value>> {
        let hooks = v8::Local::new(scope, self.hooks.get()?);
        values::property(scope, hooks, name)
    }

    /// `None` when the hook threw or was terminated.
    pub fn call_hook<'s>(
        &self,
        scope: &mut v8::PinScope<'s, '_>,
        name: &str,
        arguments: &[v8::Local<'s, v8::Value>],
    ) -> Option<v8::Local<'s, v8::Value>> {
        let hook = self.hook(scope, name)?.try_cast::<v8::Function>().ok()?;
        hook.call(scope, v8::undefined(scope).into(), arguments)
    }
}

/// The cell whose continuation is running. V8 carries it from each `await` or `then` to the code that follows.
pub fn owner(scope: &mut v8::PinScope) -> Option<CellId> {
    scope.get_continuation_preserved_embedder_data().try_cast::<v8::Uint32>().ok().map(|id| id.value())
}

pub fn set_owner(scope: &mut v8::PinScope, owner: Option<CellId>) {
    let data = owner.map_or(v8::undefined(scope).into(), |id| v8::Integer::new_from_unsigned(scope, id).into());
    scope.set_continuation_preserved_embedder_data(data);
}
