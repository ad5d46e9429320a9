//! One document of one frame: its two script worlds, and the elements and objects handed out of it.
//!
//! Each call is addressed to an object that lives in the document, so none can land in the document that follows.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use futures_util::future::join;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::OnceCell;

use super::engine_source::{self, EngineSource, INSTALL};
use crate::cdp::events::ContextInfo;
use crate::cdp::remote::{CallFunction, Evaluation, Remote};
use crate::cdp::{CdpSession, Reply, Untyped, document_gone, dom, page, pieces, runtime};
use crate::codes;
use crate::error::{Error, Result};
use crate::json;

pub(super) const WORLD_NAME: &str = "tabshell";
const FIRST_LISTENERS: &str =
    concat!(include_str!(concat!(env!("OUT_DIR"), "/first-listeners.js")), ".keepPlaceForGuard()");
pub const MAIN_WORLD_HELPER: &str = include_str!(concat!(env!("OUT_DIR"), "/main-world.js"));
pub const DOCUMENT_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/document.js"));

/// A bound function or a proxy has no name in this text.
const HAS_EVAL: &str = "(() => {}).toString.call(eval) === 'function eval() { [native code] }'";

const LOGGED_VALUES_KEPT: usize = 10_000;
const LOGGED_BYTES_KEPT: usize = 16 << 20;

pub type NodeId = u32;

pub struct Document {
    pub id: u64,
    pub frame: String,
    pub session: CdpSession,
    pub main_context: Context,
    isolated_context: Mutex<Option<Context>>,
    engine_source: EngineSource,
    engine: OnceCell<String>,
    helper: OnceCell<Helper>,
    /// The element that holds this document's frame, in the parent's document.
    pub owner: OnceCell<Element>,
    /// The nodes that the engine has been told listen, each with the method that told it.
    pub listeners: Mutex<HashSet<(i64, &'static str)>>,
    /// Of a document that shows a PDF, once they have been asked for.
    pub pdf_file: OnceCell<Vec<u8>>,
    pub pdf_text: OnceCell<crate::pdf::Text>,
    spare_keys: pieces::SpareKeys,
    /// Kept apart, since the page's scripts may have seen them.
    main_world_spare_keys: pieces::SpareKeys,
    objects: Mutex<HashMap<u64, Remote>>,
    /// The ids and sizes of the objects that the page logged, oldest first; and their total size.
    logged: Mutex<(VecDeque<(u64, usize)>, usize)>,
}

/// The object that runs scripts' functions in the page's own world.
pub struct Helper {
    pub object: String,
    /// False if the page had replaced `eval` before the helper could take it.
    pub can_compile: bool,
}

#[derive(Debug, Clone)]
pub struct Context {
    pub id: i64,
    /// `id` alone is not unique: it is reused after the frame changes process.
    pub unique_id: String,
}

/// Names a document to the client.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DocumentRef {
    pub frame: String,
    pub document: u64,
}

/// A node or an object in a page that the client holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Handle {
    pub place: DocumentRef,
    pub to: Referent,
    #[serde(default)]
    pub preview: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Referent {
    Node(NodeId),
    Object(u64),
}

/// An element that the engine keeps for us until this is dropped.
pub struct Element {
    pub document: Arc<Document>,
    pub node: NodeId,
    is_ours: bool,
}

fn next_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// The arguments are named, not spread, since a page can override array iteration.
pub fn declaration_of(method: &str) -> String {
    format!("function (first, second, third) {{ return this.{method}(first, second, third); }}")
}

/// Whether an error means only that the page navigated away.
pub fn is_navigated_away(error: &Error) -> bool {
    error.is(codes::DOCUMENT_GONE) || error.is(codes::DOCUMENT_LOST)
}

/// Gives the isolated world of each document a function that sends us a text.
pub(super) fn add_binding(session: &CdpSession, name: &str) {
    let binding = runtime::AddBindingParams::new(name);
    session.post(runtime::AddBindingParams { execution_context_name: Some(WORLD_NAME.to_owned()), ..binding });
}

/// Has each new document listen for presses in the isolated world before the page itself can.
pub(super) fn listen_first(session: &CdpSession) {
    let add = page::AddScriptToEvaluateOnNewDocumentParams::new(FIRST_LISTENERS);
    session.post(page::AddScriptToEvaluateOnNewDocumentParams { world_name: Some(WORLD_NAME.into()), ..add });
}

impl Document {
    pub(super) fn new(session: CdpSession, context: ContextInfo, engine_source: EngineSource) -> Self {
        Self {
            id: next_id(),
            frame: context.aux_data.frame_id,
            session,
            main_context: Context { id: context.id, unique_id: context.unique_id },
            isolated_context: Mutex::default(),
            engine_source,
            engine: OnceCell::new(),
            helper: OnceCell::new(),
            owner: OnceCell::new(),
            listeners: Mutex::default(),
            pdf_file: OnceCell::new(),
            pdf_text: OnceCell::new(),
            spare_keys: Default::default(),
            main_world_spare_keys: Default::default(),
            objects: Mutex::default(),
            logged: Mutex::default(),
        }
    }

    pub(super) fn note_isolated_world(&self, context: ContextInfo) {
        *self.isolated_context.lock() = Some(Context { id: context.id, unique_id: context.unique_id });
    }

    pub fn place(&self) -> DocumentRef {
        DocumentRef { frame: self.frame.clone(), document: self.id }
    }

    async fn isolated_context(&self) -> Result<Context> {
        if self.isolated_context.lock().is_none() {
            let create = page::CreateIsolatedWorldParams::new(self.frame.clone());
            self.session
                .send(page::CreateIsolatedWorldParams { world_name: Some(WORLD_NAME.into()), ..create })
                .await?;
        }
        // `executionContextCreated` precedes that reply. If it was for another document, this one has gone.
        self.isolated_context.lock().clone().ok_or_else(document_gone)
    }

    async fn evaluate_in(&self, context: &Context, expression: &str, by_value: bool) -> Result<Remote> {
        let evaluate = runtime::EvaluateParams {
            unique_context_id: Some(context.unique_id.clone()),
            return_by_value: Some(by_value),
            await_promise: Some(by_value),
            ..runtime::EvaluateParams::new(expression)
        };
        self.session.send(evaluate).read::<Evaluation>().await?.value()
    }

    /// Runs an expression of ours where the page's scripts cannot interfere, without installing the engine.
    pub async fn evaluate_isolated<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        json::read(self.evaluate_in(&self.isolated_context().await?, expression, true).await?.json())
    }

    /// As `evaluate_isolated`, for a page of the browser's own whose objects we need.
    pub async fn evaluate_in_page<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        json::read(self.evaluate_in(&self.main_context, expression, true).await?.json())
    }

    /// Runs an expression for its effect alone, if the isolated world is there.
    pub fn post_isolated(&self, expression: &str) {
        if let Some(context) = self.isolated_context.lock().clone() {
            let unique_context_id = Some(context.unique_id);
            self.session
                .post(runtime::EvaluateParams { unique_context_id, ..runtime::EvaluateParams::new(expression) });
        }
    }

    /// Runs a script in the page's own world for its effect alone.
    pub fn post_to_main_world(&self, script: &str) {
        let unique_context_id = Some(self.main_context.unique_id.clone());
        self.session.post(runtime::EvaluateParams { unique_context_id, ..runtime::EvaluateParams::new(script) });
    }

    /// Gives the engine's id.
    async fn install_engine(&self) -> Result<String> {
        let world = self.isolated_context().await?;
        if let Some(engine) = self.evaluate_in(&world, INSTALL, false).await?.object_id {
            return Ok(engine);
        }
        self.engine_source.send_once(&self.session).await?;
        if let Some(engine) = self.evaluate_in(&world, INSTALL, false).await?.object_id {
            return Ok(engine);
        }
        self.evaluate_in(&world, &engine_source::whole_installation(), false).await?.object_id.ok_or_else(document_gone)
    }

    pub async fn engine(&self) -> Result<&str> {
        self.engine.get_or_try_init(|| self.install_engine()).await.map(String::as_str)
    }

    pub fn installed_engine(&self) -> Option<&str> {
        self.engine.get().map(String::as_str)
    }

    pub async fn helper(&self) -> Result<&Helper> {
        // The page cannot lie in wait for a name that it does not know.
        static BINDING: LazyLock<String> = LazyLock::new(|| format!("{}{}", pieces::BINDING, pieces::random_key()));
        let install = || async {
            let binding = json!({ "name": *BINDING, "executionContextId": self.main_context.id });
            self.session.post(Untyped("Runtime.addBinding".into(), binding));
            let helper = format!("{MAIN_WORLD_HELPER}.withBinding({:?})", *BINDING);
            let (object, has_eval) = join(self.main_world_object(&helper), self.main_world_value(HAS_EVAL)).await;
            Ok(Helper { object: object?, can_compile: has_eval.is_ok_and(|answer| answer.is_truthy()) })
        };
        self.helper.get_or_try_init(install).await
    }

    /// What a script gives in the page's own world. The caller releases it.
    pub async fn main_world_value(&self, script: &str) -> Result<Remote> {
        self.evaluate_in(&self.main_context, script, false).await
    }

    /// The id of the object that an expression gives in the page's own world.
    pub async fn main_world_object(&self, expression: &str) -> Result<String> {
        self.main_world_value(expression).await?.object_id.ok_or_else(document_gone)
    }

    pub async fn call(&self, call: CallFunction<'_>) -> Result<Remote> {
        self.session.send(call).read::<Evaluation>().await?.value()
    }

    /// Calls a method of the engine or the helper, with up to three arguments. The caller releases the result.
    pub async fn call_method(&self, object_id: &str, method: &str, arguments: &[Remote]) -> Result<Remote> {
        let function_declaration = &declaration_of(method);
        self.call(CallFunction { function_declaration, object_id, arguments, ..Default::default() }).await
    }

    /// Calls a function of `js/page/document.js` with a node, in that node's world. The caller releases the result.
    pub async fn call_with_node(&self, function: &str, object_id: &str) -> Result<Remote> {
        let function_declaration = &format!("function () {{ return {DOCUMENT_SCRIPT}.{function}(this); }}");
        self.call(CallFunction { function_declaration, object_id, ..Default::default() }).await
    }

    pub fn expect_pieces(&self) -> pieces::Pieces {
        self.session.expect_pieces(&self.spare_keys)
    }

    pub fn expect_main_world_pieces(&self) -> pieces::Pieces {
        self.session.expect_pieces(&self.main_world_spare_keys)
    }

    /// Calls a method of the page engine.
    pub async fn ask<T: DeserializeOwned>(&self, method: &str, argument: Remote) -> Result<T> {
        self.engine().await?;
        let pieces = self.expect_pieces();
        let reply = self.send_to_engine(method, argument, Remote::from_value(&pieces.key()));
        let answer = reply.ok_or_else(document_gone)?.read::<Evaluation>().await?.value()?;
        let text: String = json::read(&pieces.restore(answer.value)?)?;
        json::read(&text)
    }

    /// Calls a method of the engine for its effect alone, if the engine is there.
    pub fn tell(&self, method: &str, argument: Remote) {
        drop(self.send_to_engine(method, argument, Remote::default()));
    }

    fn send_to_engine(&self, method: &str, argument: Remote, key: Remote) -> Option<Reply> {
        Some(self.session.send(CallFunction {
            function_declaration: &declaration_of("answer"),
            object_id: self.engine.get()?,
            arguments: &[Remote::from_value(&method), argument, key],
            return_by_value: true,
            await_promise: true,
            ..CallFunction::default()
        }))
    }

    /// The browser's own id for a node of the engine's, and the frame that the node holds, if any.
    pub async fn describe(&self, node: NodeId) -> Result<Described> {
        let object = self.call_method(self.engine().await?, "element", &[Remote::from_value(&node)]).await?;
        let object = object.object_id.ok_or_else(|| codes::BAD_HANDLE.error("the element handle has been disposed"))?;
        let described = self.describe_object(&object);
        self.release_object(object);
        described.await
    }

    pub fn describe_object(&self, object: &str) -> impl Future<Output = Result<Described>> + use<> {
        #[derive(Deserialize)]
        struct Found {
            node: Described,
        }
        let describe = dom::DescribeNodeParams { object_id: Some(object.to_owned().into()), ..Default::default() };
        let reply = self.session.send(describe);
        async { Ok(reply.read::<Found>().await?.node) }
    }

    /// A node as the page's own scripts see it. The caller releases it.
    pub async fn resolve_in_main_world(&self, backend_node: i64) -> Result<Remote> {
        self.session.resolve_node(backend_node, self.main_context.id).await
    }

    /// The caller releases it.
    pub async fn resolve_in_isolated_world(&self, backend_node: i64) -> Result<Remote> {
        self.session.resolve_node(backend_node, self.isolated_context().await?.id).await
    }

    /// Registers a node with the engine.
    pub async fn adopt(self: &Arc<Self>, backend_node: i64) -> Result<Element> {
        let object = self.resolve_in_isolated_world(backend_node).await?;
        let node = self.ask("adopt", object.clone()).await;
        if let Some(object) = object.object_id {
            self.release_object(object);
        }
        Ok(Element::new(self, node?))
    }

    pub fn release_object(&self, object: String) {
        self.session.post(runtime::ReleaseObjectParams::new(object));
    }

    /// Keeps a value of the page's own world for the client, which never learns the browser's id for it.
    pub fn hold(&self, value: Remote) -> Handle {
        let (id, preview) = (next_id(), value.text());
        self.objects.lock().insert(id, value);
        Handle { place: self.place(), to: Referent::Object(id), preview }
    }

    /// Keeps a value that the page logged until newer ones push it out, since no script disposes of these.
    pub(super) fn hold_logged(&self, value: Remote) -> Handle {
        let (logged, bytes) = &mut *self.logged.lock();
        while (logged.len() >= LOGGED_VALUES_KEPT || *bytes > LOGGED_BYTES_KEPT)
            && let Some((oldest, size)) = logged.pop_front()
        {
            *bytes -= size;
            self.dispose(Referent::Object(oldest));
        }
        let handle = self.hold(value);
        if let Referent::Object(id) = handle.to {
            logged.push_back((id, handle.preview.len()));
            *bytes += handle.preview.len();
        }
        handle
    }

    pub fn held(&self, object: u64) -> Result<Remote> {
        self.objects.lock().get(&object).cloned().ok_or_else(|| codes::BAD_HANDLE.error("the handle has been disposed"))
    }

    pub fn dispose(&self, held: Referent) {
        match held {
            Referent::Node(node) => self.tell("release", Remote::from_value(&node)),
            Referent::Object(id) => {
                let object = self.objects.lock().remove(&id).and_then(|value| value.object_id);
                object.into_iter().for_each(|object| self.release_object(object));
            }
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Described {
    pub backend_node_id: i64,
    /// For a frame owner such as `<iframe>`, its content frame; for a root element, its own frame.
    pub frame_id: Option<String>,
}

impl Element {
    pub fn new(document: &Arc<Document>, node: NodeId) -> Self {
        Self { document: document.clone(), node, is_ours: true }
    }

    pub async fn describe(&self) -> Result<Described> {
        self.document.describe(self.node).await
    }

    /// Gives the element to the client, which disposes of it.
    pub fn into_handle(mut self) -> Handle {
        self.is_ours = false;
        Handle { place: self.document.place(), to: Referent::Node(self.node), preview: "JSHandle@node".to_owned() }
    }
}

impl Drop for Element {
    fn drop(&mut self) {
        if self.is_ours {
            self.document.dispose(Referent::Node(self.node));
        }
    }
}
