//! Tells the engine what no script can see: closed shadow roots, and who listens for clicks.

use std::collections::HashSet;

use chromiumoxide::cdp::browser_protocol::dom_debugger;
use futures_util::future::join_all;
use serde::Deserialize;

use super::Walked;
use crate::cdp::remote::{CallFunction, Remote};
use crate::cdp::runtime;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::page::engine::Operation;
use crate::page::locate::{Found, Target};
use crate::page::{Driver, is_navigated_away};
use crate::tab::document::{Document, declaration_of};

/// Each closed root within another costs one more walk.
const MAX_CLOSED_DEPTH: usize = 12;
/// Each costs a command. Any more wait for the next snapshot.
const MAX_NEW_LISTENERS: usize = 1000;
const CLICK_EVENTS: [&str; 5] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    value: Walked,
    has_suspects: bool,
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
    /// Reads a target, and repeats while each read finds new closed shadow roots.
    pub(super) async fn read_all(&self, target: &Target, operation: Operation<'_>) -> Result<Found<Walked>> {
        let mut depth = 0;
        loop {
            let Found { document, value: raw } = self.find::<Raw>(target, operation).await?;
            // Once a secret has been escaped, cut in two or saved, it is too late to redact it.
            let Reading { value, has_suspects } =
                json::read(&self.browser.services.outbox.redact_from(self.tab.id, raw.get().to_owned())?)?;
            depth += 1;
            let is_complete = !has_suspects
                || depth > MAX_CLOSED_DEPTH
                || match open_closed_roots(&document).await {
                    Err(error) if is_navigated_away(&error) => false,
                    found_any => !found_any?,
                };
            if is_complete {
                return Ok(Found { document, value });
            }
        }
    }

    /// Errors are ignored: the walk that follows reports a document that is gone or refused.
    pub(super) async fn tell_of_listeners(&self, source: u64) {
        let Some(Ok(document)) = self.place_of(source).map(|place| self.document_at(&place)) else { return };
        if let Ok(nodes) = new_click_listeners(&document).await {
            let _ = hand_over(&document, nodes).await;
        }
    }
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
    hand_over(document, roots.map(|root| root.value.backend_node_id).collect()).await
}

async fn new_click_listeners(document: &Document) -> Result<Vec<i64>> {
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
    let clicks =
        reply.read::<Listeners>().await?.listeners.into_iter().filter(|it| CLICK_EVENTS.contains(&&*it.r#type));
    let told: &mut HashSet<i64> = &mut document.click_listeners.lock();
    Ok(clicks.filter_map(|it| it.backend_node_id).filter(|&node| told.insert(node)).take(MAX_NEW_LISTENERS).collect())
}

/// Returns whether a closed root among the nodes was new to the engine.
async fn hand_over(document: &Document, nodes: Vec<i64>) -> Result<bool> {
    if nodes.is_empty() {
        return Ok(false);
    }
    let object_id = document.engine().await?;
    // One that cannot be resolved has gone.
    let resolved = join_all(nodes.into_iter().map(|node| document.resolve_in_isolated_world(node))).await;
    let arguments: Vec<Remote> = resolved.into_iter().flatten().filter(|node| node.object_id.is_some()).collect();
    let function_declaration = "function (...nodes) { return this.learnOf(nodes); }";
    let call = CallFunction { function_declaration, object_id, arguments: &arguments, ..CallFunction::default() };
    let is_new = document.call(call).await;
    arguments.into_iter().filter_map(|node| node.object_id).for_each(|object| document.release_object(object));
    Ok(is_new?.is_truthy())
}
