//! Runs a script's functions in the page's own world.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::action::Setback;
use super::engine::Operation;
use super::locate::{Found, Target};
use super::wait::Until;
use super::{Driver, is_navigated_away};
use crate::cdp::pieces::Pieces;
use crate::cdp::remote::{CallFunction, Remote};
use crate::codes;
use crate::error::{Layer, Result};
use crate::json::{self, Raw};
use crate::progress::{Limit, Receipt};
use crate::tab::document::{Document, DocumentRef, Handle, NodeId, Referent};
use crate::tab::effects::Cause;

/// Up to this many elements are carried between worlds one by one.
const FEW: usize = 4;
/// A list of one `undefined`, as `js/shared/values.js` encodes it.
const NO_ARGUMENT: &str = "[4,1,0]";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    pub code: Code,
    /// As `js/shared/values.js` encodes them.
    pub arguments: Raw,
    #[serde(default)]
    handles: Vec<Handle>,
    subject: Option<Subject>,
    /// The one document to run in, if not whichever the frame shows.
    place: Option<DocumentRef>,
    #[serde(default)]
    wants_handle: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Code {
    Function(String),
    Text(String),
    /// The name of one of the helper's own functions.
    BuiltIn(String),
}

/// What the function gets before its arguments.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Subject {
    One(Target),
    All(Target),
}

/// A result of many tokens, which the page has written as JSON itself.
#[derive(Deserialize)]
struct Written {
    json: String,
}

/// Objects of the page's world that one call needs, and that are released after it.
struct Borrowed {
    document: Arc<Document>,
    objects: Vec<String>,
}

impl Borrowed {
    fn add(&mut self, object: Remote) -> Remote {
        self.objects.extend(object.object_id.clone());
        object
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        self.objects.drain(..).for_each(|object| self.document.release_object(object));
    }
}

impl Driver<'_> {
    /// Gives the JSON of a handle, or of what `run` in `js/page/main-world.js` has made of the value.
    pub async fn evaluate(&self, script: &Script) -> Result<String> {
        let receipt = |result: &Result<_>| match result {
            Err(error) if error.is(codes::DOCUMENT_LOST) || matches!(error.layer, Layer::Connection | Layer::Tab) => {
                Receipt::Possible
            }
            _ => Receipt::Answered,
        };
        let attempt = |_| async {
            match self.run_script(script, receipt, true).await {
                // It never ran, so it can be retried in the new document.
                Err(error) if error.is(codes::DOCUMENT_GONE) && script.is_movable() => {
                    Err(Setback::Blocked(error, Until::FrameChanges))
                }
                ran => Ok(ran?),
            }
        };
        let (document, result, pieces) = self.retry(attempt).await?;
        let Some(pieces) = pieces else { return json::write(&self.hand_out(&document, result).await?) };
        let reply = pieces.restore(result.value)?;
        // Tokens come as a list, and a limit's words as a string.
        if !reply.starts_with('{') {
            return Ok(reply);
        }
        let Written { json: tokens } = json::read(&reply)?;
        // Secrets are redacted from a reply's strings, so it must be JSON whatever the page has done.
        json::read::<IgnoredAny>(&tokens).map(|_| tokens)
    }

    /// Runs the function whenever the page may have changed, or every `interval` milliseconds, until it is truthy.
    pub async fn wait_for_function(&self, script: &Script, interval: Option<u32>) -> Result<Handle> {
        let attempt = |_| async {
            match self.run_script(script, |_| Receipt::Answered, false).await {
                Ok((document, result, _)) if result.is_truthy() => Ok((document, result)),
                Err(error) if !is_navigated_away(&error) => Err(error.into()),
                _ => Err(Setback::Blocked(
                    codes::TIMEOUT.error("the function has not returned a truthy value"),
                    interval.map_or(Until::FrameChanges, |it| Until::Elapsed(Duration::from_millis(it.into()))),
                )),
            }
        };
        let (document, result) = self.retry(attempt).await?;
        self.hand_out(&document, result).await
    }

    /// Does not wait for the page: one that is busy, or shows a dialog, must still get its messages afterwards.
    pub fn order_sockets(&self, place: &DocumentRef, orders: &Raw) -> Result<()> {
        let document = self.document_at(place)?;
        self.admit_code(&document)?;
        document.post_to_main_world(&format!("globalThis[Symbol.for('tabshell.sockets')].obey({orders})"));
        Ok(())
    }

    pub fn dispose(&self, handle: &Handle) {
        self.document_at(&handle.place).into_iter().for_each(|document| document.dispose(handle.to));
    }

    /// A node becomes an element handle, which the engine of its own document can act on.
    async fn hand_out(&self, document: &Arc<Document>, value: Remote) -> Result<Handle> {
        let Some(object_id) = value.object_id.as_deref().filter(|_| value.subtype == "node") else {
            return Ok(document.hold(value));
        };
        let mut borrowed = Borrowed { document: document.clone(), objects: vec![object_id.to_owned()] };
        let described = document.describe_object(object_id);
        let root = document.call_with_node("foreignRootOf", object_id);
        let frame = match borrowed.add(root.await?).object_id {
            Some(root) => document.describe_object(&root).await?.frame_id,
            None => None,
        };
        let home = match frame {
            Some(frame) => self.document(&frame).await?,
            None => document.clone(),
        };
        Ok(home.adopt(described.await?.backend_node_id).await?.into_handle())
    }

    /// A handle comes with no pieces.
    async fn run_script(
        &self,
        script: &Script,
        receipt: fn(&Result<Remote>) -> Receipt,
        may_take_its_time: bool,
    ) -> Result<(Arc<Document>, Remote, Option<Pieces>)> {
        let (mut borrowed, subject) = match (&script.subject, &script.place) {
            (Some(subject), _) => self.carry_subject(subject).await?,
            (None, Some(place)) => {
                self.tab.let_worker_load(&place.frame).await;
                (Borrowed { document: self.document_at(place)?, objects: Vec::new() }, Remote::default())
            }
            (None, None) => {
                (Borrowed { document: self.document(self.frame).await?, objects: Vec::new() }, Remote::default())
            }
        };
        let document = borrowed.document.clone();
        self.admit_code(&document)?;
        let given = match self.pass_by_file(&document, &script.arguments).await {
            Some(tokens) => borrowed.add(tokens),
            None => Remote::from_json(script.arguments.clone()),
        };
        let pieces = (!script.wants_handle).then(|| document.expect_main_world_pieces());
        let key = Remote::from_value(&pieces.as_ref().map(Pieces::key).unwrap_or_default());
        let mut arguments = vec![Remote::default(), given, subject, key];
        for handle in &script.handles {
            arguments.push(self.carry_handle(handle, &mut borrowed).await?);
        }
        let helper = document.helper().await?;
        let running = async {
            // `code` is the declaration's first parameter: a built-in's name, the source, or what the source gave.
            let value;
            (value, arguments[0]) = match &script.code {
                Code::BuiltIn(name) => ("this.builtIns[code]", Remote::from_value(name)),
                code if helper.can_compile => ("this.compile(code)", Remote::from_value(&code.source())),
                // In a block its declarations stay its own, as they do under `eval`.
                code => ("code", borrowed.add(document.main_world_value(&format!("{{{}\n}}", code.source())).await?)),
            };
            let text = match &script.code {
                // The browser compiles a declaration only once, as long as it is the same.
                Code::Text(_) if helper.can_compile => "code".to_owned(),
                Code::Text(text) => json::write(text)?,
                _ => "null".to_owned(),
            };
            let call = CallFunction {
                function_declaration: &format!(
                    "function (code) {{ return this.run({value}, {text}, {}, arguments); }}",
                    script.wants_handle
                ),
                object_id: &helper.object,
                arguments: &arguments,
                return_by_value: !script.wants_handle,
                await_promise: true,
                user_gesture: true,
            };
            document.call(call).await
        };
        if script.subject.is_some() && may_take_its_time {
            // The limit was for finding the element.
            self.progress.set_limit(Limit::None, Duration::ZERO);
        }
        self.progress.set_obstacle(Some(codes::TIMEOUT.error("the function is still running in the page")));
        self.trail.lock().argument_megabytes = script.arguments.get().len() as u64 >> 20;
        let result = self.send(Cause::Code, running, receipt).await;
        Ok((document, result?, pieces))
    }

    async fn carry_subject(&self, subject: &Subject) -> Result<(Borrowed, Remote)> {
        let (document, object) = match subject {
            Subject::One(target) => {
                let element = self.element(target).await?;
                (element.document.clone(), carry(&element.document, element.node, &element.document).await?)
            }
            Subject::All(target) => {
                let Found { document, value: nodes }: Found<Vec<NodeId>> = self.find(target, Operation::Nodes).await?;
                let list = carry_all(&document, &nodes).await;
                document.tell("releaseAll", Remote::from_value(&nodes));
                (document, list?)
            }
        };
        let mut borrowed = Borrowed { document, objects: Vec::new() };
        let object = borrowed.add(object);
        Ok((borrowed, object))
    }

    async fn carry_handle(&self, handle: &Handle, borrowed: &mut Borrowed) -> Result<Remote> {
        let (home, document) = (self.document_at(&handle.place)?, borrowed.document.clone());
        let foreign = || codes::BAD_HANDLE.error("JSHandles can be evaluated only in the context they were created");
        match handle.to {
            Referent::Object(object) if home.id == document.id => home.held(object),
            Referent::Node(node) if home.session == document.session => {
                let object = carry(&home, node, &document).await?;
                // The browser gives `null` for a node that this document's scripts may not touch.
                if object.object_id.is_some() { Ok(borrowed.add(object)) } else { Err(foreign()) }
            }
            _ => Err(foreign()),
        }
    }
}

impl Code {
    pub fn text(&self) -> &str {
        let (Self::Function(text) | Self::Text(text) | Self::BuiltIn(text)) = self;
        text
    }

    /// A script whose value is the function, or whatever the text comes to.
    fn source(&self) -> String {
        if let Self::Function(function) = self { format!("({function}\n)") } else { self.text().to_owned() }
    }
}

impl Script {
    /// The whole of it as code for any page, unless it takes arguments.
    pub fn as_expression(&self) -> Option<String> {
        let is_alone = self.handles.is_empty() && self.subject.is_none() && self.arguments.get() == NO_ARGUMENT;
        match &self.code {
            Code::Function(code) if is_alone => Some(format!("({code})()")),
            Code::Text(code) => Some(code.clone()),
            Code::Function(_) | Code::BuiltIn(_) => None,
        }
    }

    pub fn target(&self) -> Option<&Target> {
        self.subject.as_ref().map(|(Subject::One(target) | Subject::All(target))| target)
    }

    fn is_movable(&self) -> bool {
        self.place.is_none() && self.handles.is_empty()
    }
}

/// A node of the engine's, as the scripts of `destination` see it.
async fn carry(home: &Document, node: NodeId, destination: &Document) -> Result<Remote> {
    destination.resolve_in_main_world(home.describe(node).await?.backend_node_id).await
}

/// An array of the nodes, in the page's own world.
async fn carry_all(document: &Arc<Document>, nodes: &[NodeId]) -> Result<Remote> {
    let (helper, engine) = (&document.helper().await?.object, document.engine().await?);
    if nodes.len() > FEW {
        let kind = Remote::from_value(&format!("tabshell-{}-{}", document.id, nodes[0]));
        let (listening, announcing) = ([kind.clone()], [Remote::from_value(&nodes), kind]);
        let (_, announced, received) = tokio::join!(
            document.call_method(helper, "listen", &listening),
            document.call_method(engine, "announce", &announcing),
            document.call_method(helper, "heard", &listening),
        );
        if let Some(received) =
            received.ok().filter(|received| received.description == Some(format!("Array({})", nodes.len())))
            && announced?.is_truthy()
        {
            return Ok(received);
        }
    }
    let elements = try_join_all(nodes.iter().map(|node| carry(document, *node, document))).await?;
    let mut borrowed = Borrowed { document: document.clone(), objects: Vec::new() };
    let elements: Vec<_> = elements.into_iter().map(|element| borrowed.add(element)).collect();
    let list =
        CallFunction { function_declaration: "(...elements) => elements", object_id: helper, ..Default::default() };
    document.call(CallFunction { arguments: &elements, ..list }).await
}
