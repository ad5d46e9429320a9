//! Asks for an approval through the MCP host's own form, which its model can neither see nor fill in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::BoxFuture;
use rmcp::model::{ClientResult, ElicitRequest, ElicitResult, ElicitationAction, RequestId, ServerRequest};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{Peer, RoleServer};
use serde::Deserialize;
use serde_json::json;
use tabshell::{Approver, Consent, Question};
use tokio::sync::{mpsc, oneshot};

use super::rounds::{Asking, takes_requests};

const SCOPE: &str = "scope";
const STEP: &str = "step";
const DONE: &str = "done";
const NOT_DONE: &str = "not done";

/// How a form reaches the host.
#[derive(Debug)]
enum Host {
    ByRequest(Peer<RoleServer>),
    ByReply(mpsc::UnboundedSender<Asking>),
}

/// Takes the form down if its answer has stopped mattering.
struct OpenForm(Peer<RoleServer>, Option<RequestId>);

/// `None` for a host that shows no forms.
pub fn approver(call: &RequestContext<RoleServer>, forms: mpsc::UnboundedSender<Asking>) -> Option<Arc<dyn Approver>> {
    // A host that names no mode has forms.
    call.client_capabilities()?.elicitation.filter(|modes| modes.form.is_some() || modes.url.is_none())?;
    Some(Arc::new(if takes_requests(call) { Host::ByRequest(call.peer.clone()) } else { Host::ByReply(forms) }))
}

impl Approver for Host {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(async move {
            let answer = match self {
                Self::ByRequest(peer) => request(peer, form_for(question)?).await?,
                Self::ByReply(forms) => {
                    let (sender, answer) = oneshot::channel();
                    forms.send((form_for(question)?, sender)).ok()?;
                    answer.await.ok()?
                }
            };
            consent_in(answer, question)
        })
    }
}

/// A form always has a field that must be filled in, since a host may accept an empty one with nobody there.
fn form_for(question: &Question) -> Option<ElicitRequest> {
    let lasting: Vec<_> = question.choices().iter().filter(|choice| **choice != Consent::No).collect();
    let (name, field) = match question.step {
        Some(_) => (STEP, json!({ "type": "string", "title": "The step is", "enum": [DONE, NOT_DONE] })),
        None => {
            (SCOPE, json!({ "type": "string", "title": "For how long", "enum": lasting, "default": lasting.first() }))
        }
    };
    let schema = json!({ "type": "object", "properties": { name: field }, "required": [name] });
    let form = json!({ "mode": "form", "message": format!("tabshell: {question}"), "requestedSchema": schema });
    serde_json::from_value(form).ok().map(ElicitRequest::new)
}

/// `None` unless somebody has made a choice. A host that has nobody to show a form to cancels it.
fn consent_in(answer: ElicitResult, question: &Question) -> Option<Consent> {
    match answer.action {
        ElicitationAction::Accept if question.step.is_some() => {
            Some(if answer.content?.get(STEP)? == DONE { Consent::Once } else { Consent::No })
        }
        ElicitationAction::Accept => Some(Consent::deserialize(answer.content?.get(SCOPE)?).unwrap_or(Consent::No)),
        ElicitationAction::Decline => Some(Consent::No),
        _ => None,
    }
}

async fn request(peer: &Peer<RoleServer>, form: ElicitRequest) -> Option<ElicitResult> {
    static HAS_ASKED: AtomicBool = AtomicBool::new(false);
    let send = |request| peer.send_cancellable_request(request, PeerRequestOptions::no_options());
    if !HAS_ASKED.swap(true, Ordering::Relaxed) {
        // This uses up the id 0, whose cancellation the TypeScript SDK ignores, leaving the form open.
        send(ServerRequest::PingRequest(Default::default())).await.ok()?;
    }
    let sent = send(ServerRequest::ElicitRequest(form)).await.ok()?;
    let mut open = OpenForm(peer.clone(), Some(sent.id.clone()));
    let answer = sent.await_response().await;
    open.1 = None;
    if let Ok(ClientResult::ElicitResult(answer)) = answer { Some(answer) } else { None }
}

impl Drop for OpenForm {
    fn drop(&mut self) {
        let cancellation = self.1.take().and_then(|id| serde_json::from_value(json!({ "requestId": id })).ok());
        if let (Some(cancellation), Ok(runtime)) = (cancellation, tokio::runtime::Handle::try_current()) {
            let peer = self.0.clone();
            runtime.spawn(async move { peer.notify_cancelled(cancellation).await });
        }
    }
}
