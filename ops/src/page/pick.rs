//! Lets a person point at an element. The browser's own inspector takes the click, so the page never receives it.

use std::sync::Arc;

use super::Driver;
use super::locate::Target;
use crate::cdp::remote::{CallFunction, Remote};
use crate::cdp::{CdpSession, dom, overlay};
use crate::error::Result;
use crate::locator::Locator;
use crate::tab::State;
use crate::tab::document::{Document, Element};
use crate::{codes, json};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/pick.js"));

/// The sessions that are inspecting, until this is dropped.
#[derive(Default)]
struct Inspecting(Vec<CdpSession>);

impl Driver<'_> {
    /// The code of a locator for the element that is clicked next. `page` is the code that it starts from.
    pub async fn pick(&self, page: &str, test_id: &str) -> Result<String> {
        self.progress.set_obstacle(Some(
            codes::TIMEOUT.error("nothing has been clicked").with_hint("Click in the current tab's window."),
        ));
        let (session, node) = self.next_picked().await?;
        let frames: Vec<_> = (self.tab.state.lock().frames.documents())
            .filter(|document| document.session == session)
            .map(|document| document.frame.clone())
            .collect();
        // The browser does not say which of a process's documents holds the node.
        let mut refusal = codes::MISSING.error("the element has gone, or no locator finds it").with_hint("Pick again.");
        for frame in frames {
            match self.locate_in(&frame, node, test_id).await {
                Ok(Some(locator)) => return Ok(locator.plain_code(page)),
                Err(error) if !error.is(codes::REFUSED) => refusal = error,
                _ => {}
            }
        }
        Err(refusal)
    }

    /// The code of a locator that finds the target's element as a person would, from `page`.
    pub async fn normalize(&self, target: &Target, test_id: &str) -> Result<String> {
        let locator = self.locator_of(&self.element(target).await?, test_id).await?;
        let lost = || codes::MISSING.error(format!("no other locator finds {}", target.text));
        Ok(locator.ok_or_else(lost)?.plain_code("page"))
    }

    pub(super) async fn locator_of(&self, element: &Element, test_id: &str) -> Result<Option<Locator>> {
        let locator = locate(&element.document, "locateExactly", Remote::from_value(&element.node), test_id).await?;
        self.through_frames(&element.document, locator, test_id).await
    }

    async fn next_picked(&self) -> Result<(CdpSession, i64)> {
        self.tab.state.update(|state| state.person.picked = None);
        let mut inspecting = Inspecting::default();
        loop {
            let newcomer = |state: &State| state.sessions.iter().find(|it| !inspecting.0.contains(it)).cloned();
            let news = |state: &State| state.person.picked.clone().map(Ok).or_else(|| newcomer(state).map(Err));
            match self.tab.state.wait_for(news).await {
                Ok(picked) => return Ok(picked),
                Err(session) => {
                    session.post(dom::EnableParams::default());
                    session.post(overlay::EnableParams::default());
                    let begun = session.send(inspect_mode(overlay::InspectMode::SearchForNode));
                    inspecting.0.push(session.clone());
                    // A frame in another process may be hung or gone, and the rest can still be picked from.
                    if session == self.tab.session {
                        begun.await?;
                    }
                }
            }
        }
    }

    async fn locate_in(&self, frame: &str, node: i64, test_id: &str) -> Result<Option<Locator>> {
        let document = self.document(frame).await?;
        let picked = document.resolve_in_isolated_world(node).await?;
        let locator = locate(&document, "locatePicked", picked.clone(), test_id).await;
        if let Some(object) = picked.object_id {
            document.release_object(object);
        }
        self.through_frames(&document, locator?, test_id).await
    }

    async fn through_frames(
        &self,
        document: &Arc<Document>,
        locator: Option<Locator>,
        test_id: &str,
    ) -> Result<Option<Locator>> {
        let Some(locator) = locator else { return Ok(None) };
        let mut owners = Vec::new();
        for (parent, owner) in self.owners(document).await?.into_iter().rev() {
            owners.push(locate(&parent, "locatePicked", Remote::from_value(&owner), test_id).await?);
        }
        Ok(owners.into_iter().collect::<Option<Vec<_>>>().map(|owners| locator.within(&owners)))
    }
}

/// `function` is one of `js/page/pick.js`. `node` is a node, or the engine's id for one.
async fn locate(document: &Arc<Document>, function: &str, node: Remote, test_id: &str) -> Result<Option<Locator>> {
    let call = CallFunction {
        function_declaration: &format!(
            "function (node, id) {{ return {SCRIPT}.{function}(this.element(node) ?? node, id); }}"
        ),
        object_id: document.engine().await?,
        arguments: &[node, Remote::from_value(&test_id)],
        return_by_value: true,
        ..CallFunction::default()
    };
    let code: Option<String> = json::read(document.call(call).await?.json())?;
    Ok(code.as_deref().and_then(Locator::parse))
}

fn inspect_mode(mode: overlay::InspectMode) -> overlay::SetInspectModeParams {
    let content_color = Some(dom::Rgba { r: 66, g: 133, b: 244, a: Some(0.35) });
    let highlight = overlay::HighlightConfig { content_color, show_info: Some(true), ..Default::default() };
    overlay::SetInspectModeParams { mode, highlight_config: Some(highlight) }
}

impl Drop for Inspecting {
    /// The overlay stays enabled, since it has yet to swallow the release of the button.
    fn drop(&mut self) {
        self.0.iter().for_each(|session| session.post(inspect_mode(overlay::InspectMode::None)));
    }
}
