//! Tells the engine what no script can see: closed shadow roots, who listens for what, and the roles and states that
//! custom elements set through `ElementInternals`.

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{accessibility, dom_debugger};
use futures_util::future::join_all;
use serde::Deserialize;

use super::Walked;
use crate::cdp::remote::{CallFunction, Remote};
use crate::cdp::{dom, runtime};
use crate::error::Result;
use crate::json::{self, Raw};
use crate::page::engine::Operation;
use crate::page::locate::{Found, Target};
use crate::page::{Driver, is_navigated_away};
use crate::tab::document::{Document, Element, NodeId, declaration_of};

/// Each closed root within another costs one more walk.
const MAX_CLOSED_DEPTH: usize = 12;
/// Each costs a command. Any more wait for the next snapshot.
const MAX_NEW_LISTENERS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    value: Walked,
    has_suspects: bool,
    #[serde(default)]
    custom_elements: Vec<NodeId>,
}

/// A value in the protocol's deep serialization.
#[derive(Deserialize)]
struct Deep<T> {
    value: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeepNode {
    backend_node_id: i64,
    shadow_root: Option<Box<Deep<DeepNode>>>,
}

impl Driver<'_> {
    /// Reads a target, and repeats while each read leads to something that it could not see.
    pub(super) async fn read_all(&self, target: &Target, operation: Operation<'_>) -> Result<Found<Walked>> {
        let mut depth = 0;
        loop {
            let Found { document, value: raw } = self.find::<Raw>(target, operation).await?;
            // Once a secret has been escaped, cut in two or saved, it is too late to redact it.
            let Reading { value, has_suspects, custom_elements } =
                json::read(&self.browser.services.outbox.redact_from(self.tab.id, raw.get().to_owned())?)?;
            depth += 1;
            let asking = async {
                let has_new_states = tell_of_internals(&document, custom_elements).await?;
                Result::Ok((has_suspects && open_closed_roots(&document).await?) || has_new_states)
            };
            let is_complete = match asking.await {
                _ if depth > MAX_CLOSED_DEPTH => true,
                Err(error) if is_navigated_away(&error) => false,
                has_news => !has_news?,
            };
            if is_complete {
                return Ok(Found { document, value });
            }
        }
    }

    /// Errors are ignored: the walk that follows reports a document that is gone or refused.
    pub(super) async fn tell_of_listeners(&self, source: u64) {
        let Some(Ok(document)) = self.place_of(source).map(|place| self.document_at(&place)) else { return };
        for (method, nodes) in new_listeners(&document).await.unwrap_or_default() {
            let _ = hand_over(&document, method, nodes).await;
        }
    }
}

/// Gives the engine the browser's own accessibility node for each element. Returns whether any differs from the last.
pub async fn tell_of_internals(document: &Arc<Document>, nodes: Vec<NodeId>) -> Result<bool> {
    #[derive(Deserialize)]
    struct PartialTree {
        nodes: Vec<Raw>,
    }
    if nodes.is_empty() {
        return Ok(false);
    }
    let elements: Vec<Element> = nodes.into_iter().map(|node| Element::new(document, node)).collect();
    let look_up = async |element: &Element| {
        let node = element.describe().await.ok()?.backend_node_id;
        let ask = accessibility::GetPartialAxTreeParams {
            backend_node_id: Some(dom::BackendNodeId::new(node)),
            fetch_relatives: Some(false),
            ..Default::default()
        };
        Some((element.node, document.session.send(ask).read::<PartialTree>().await.ok()?.nodes.into_iter().next()?))
    };
    document.session.post(accessibility::EnableParams {});
    let found: Vec<_> = join_all(elements.iter().map(look_up)).await.into_iter().flatten().collect();
    // Or else the page would keep the browser's tree up to date from now on.
    document.session.post(accessibility::DisableParams {});
    document.ask("learnInternals", Remote::from_value(&found)).await
}

async fn open_closed_roots(document: &Document) -> Result<bool> {
    #[derive(Deserialize)]
    struct Called {
        result: Serialized,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Serialized {
        object_id: String,
        deep_serialized_value: Deep<Vec<Deep<DeepNode>>>,
    }
    let serialization_options = Some(runtime::SerializationOptions {
        additional_parameters: Some(serde_json::json!({ "includeShadowTree": "all", "maxNodeDepth": 0 })),
        ..runtime::SerializationOptions::new(runtime::SerializationOptionsSerialization::Deep)
    });
    let call = runtime::CallFunctionOnParams {
        object_id: Some(document.engine().await?.to_owned().into()),
        serialization_options,
        ..runtime::CallFunctionOnParams::new(declaration_of("takeSuspects"))
    };
    let suspects = document.session.send(call).read::<Called>().await?.result;
    document.release_object(suspects.object_id);
    let roots = suspects.deep_serialized_value.value.into_iter().filter_map(|host| host.value.shadow_root);
    hand_over(document, "learnRoots", roots.map(|root| root.value.backend_node_id).collect()).await
}

/// The engine's method that takes the nodes which listen for an event.
fn method_for(event: &str) -> Option<&'static str> {
    match event {
        "click" | "dblclick" | "mouseup" => Some("learnClickListeners"),
        "mousedown" | "pointerdown" => Some("learnPressListeners"),
        "dragover" => Some("learnDragListeners"),
        _ => None,
    }
}

async fn new_listeners(document: &Document) -> Result<HashMap<&'static str, Vec<i64>>> {
    #[derive(Deserialize)]
    struct Listeners {
        listeners: Vec<Listener>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listener {
        r#type: String,
        backend_node_id: Option<i64>,
    }
    // With `pierce`, or from another world, the browser mixes up the two worlds' node wrappers, and may crash.
    let root = document.main_world_object("document").await?;
    let ask = dom_debugger::GetEventListenersParams { object_id: root.clone().into(), depth: Some(-1), pierce: None };
    let reply = document.session.send(ask);
    document.release_object(root);
    let listeners = reply.read::<Listeners>().await?.listeners.into_iter();
    let listeners = listeners.filter_map(|it| it.backend_node_id.zip(method_for(&it.r#type)));
    let (mut told, mut new) = (document.listeners.lock(), HashMap::<_, Vec<_>>::new());
    for (node, method) in listeners.filter(|&listener| told.insert(listener)).take(MAX_NEW_LISTENERS) {
        new.entry(method).or_default().push(node);
    }
    Ok(new)
}

/// Calls a method of the engine with the nodes, and returns whether it found any of them to be new.
async fn hand_over(document: &Document, method: &str, nodes: Vec<i64>) -> Result<bool> {
    if nodes.is_empty() {
        return Ok(false);
    }
    let object_id = document.engine().await?;
    // One that cannot be resolved has gone.
    let resolved = join_all(nodes.into_iter().map(|node| document.resolve_in_isolated_world(node))).await;
    let arguments: Vec<Remote> = resolved.into_iter().flatten().filter(|node| node.object_id.is_some()).collect();
    let function_declaration = &format!("function (...nodes) {{ return this.{method}(nodes); }}");
    let call = CallFunction { function_declaration, object_id, arguments: &arguments, ..CallFunction::default() };
    let is_new = document.call(call).await;
    arguments.into_iter().filter_map(|node| node.object_id).for_each(|object| document.release_object(object));
    Ok(is_new?.is_truthy())
}
