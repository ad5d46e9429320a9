//! The accessibility tree of a page or a part of it, with the trees of its frames joined in.

use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt, try_join_all};
use serde::Deserialize;
use serde_json::Value;

use super::Driver;
use super::engine::Operation;
use super::hang::answers_probe;
use super::locate::{Found, Target};
use crate::codes;
use crate::error::{Layer, Result};
use crate::tab::document::{Document, DocumentRef, Element};
use crate::tree::{Item, Loading, Node, aria, for_each_node, render_yaml};

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Format {
    /// With refs, and with the boxes that have no role.
    for_ai: bool,
    boxes: bool,
    /// Zero is no limit.
    depth: usize,
    as_json: bool,
}

impl Driver<'_> {
    /// Of an element, or of the whole document. Without frames it is Playwright's, which leaves hidden cells out.
    pub async fn aria_snapshot(&self, target: Option<&Target>, with_frames: bool, format: Format) -> Result<Value> {
        let Format { for_ai, boxes, depth, as_json } = format;
        let operation = Operation::Tree { keeps_columns: with_frames, for_ai, boxes };
        let Found { document, value: mut tree } = match target {
            Some(target) => self.find(target, operation).await?,
            None => self.document_tree(None, operation).await?,
        };
        if with_frames {
            self.complete_tree(&document, &mut tree, operation).await?;
        } else {
            drop(take_owners(&document, &mut tree));
        }
        if for_ai {
            self.add_refs(&mut tree);
            aria::lift_bases(&mut tree);
            aria::unwrap_boxes(&mut tree);
        }
        if depth > 0 {
            aria::limit_depth(&mut tree, depth, depth);
        }
        if for_ai {
            aria::drop_repeated_names(&mut tree);
        }
        Ok(if as_json { aria::render_json(&tree) } else { render_yaml(&tree).into() })
    }

    fn add_refs(&self, tree: &mut [Item]) {
        let refs = &mut self.tab.view.lock().refs;
        for_each_node(tree, &mut |node| {
            let number = (node.id != 0).then(|| refs.number(node.key()));
            node.extras.get_or_insert_default().ref_number = number;
        });
    }

    async fn document_tree(&self, place: Option<DocumentRef>, operation: Operation<'_>) -> Result<Found<Vec<Item>>> {
        let mut found: Found<Vec<Item>> = self.find(&Target::whole(place), operation).await?;
        if let [Item::Node(root)] = found.value.as_mut_slice()
            && root.role == "document"
        {
            found.value = std::mem::take(&mut root.children);
        }
        Ok(found)
    }

    /// Joins the trees of a document's frames to its own.
    fn complete_tree<'a>(
        &'a self,
        document: &'a Arc<Document>,
        tree: &'a mut [Item],
        operation: Operation<'a>,
    ) -> BoxFuture<'a, Result<()>> {
        let read_frame = move |inner: Arc<Document>| async move {
            let mut tree = self.document_tree(Some(inner.place()), operation).await?.value;
            self.complete_tree(&inner, &mut tree, operation).await?;
            if let Operation::Tree { for_ai: true, .. } = operation {
                tree.insert(0, aria::base_of(inner.evaluate_isolated("document.baseURI").await?));
            }
            Ok(tree)
        };
        async move {
            for_each_node(tree, &mut |node| node.source = document.id);
            self.join_frames(document, tree, read_frame).await
        }
        .boxed()
    }

    /// Gives each frame's owner in a document's tree what `read` makes of the frame, or a note on why it cannot.
    pub(super) async fn join_frames<Reading: Future<Output = Result<Vec<Item>>>>(
        &self,
        document: &Arc<Document>,
        tree: &mut [Item],
        read: impl Fn(Arc<Document>) -> Reading,
    ) -> Result<()> {
        let mut joins = Vec::new();
        for (node, owner) in take_owners(document, tree) {
            joins.push(self.join_frame(node, owner, &read));
        }
        try_join_all(joins).await.map(drop)
    }

    async fn join_frame<Reading: Future<Output = Result<Vec<Item>>>>(
        &self,
        node: &mut Node,
        owner: Element,
        read: &impl Fn(Arc<Document>) -> Reading,
    ) -> Result<()> {
        let outer = owner.document.session.clone();
        let content = async {
            match self.enter(owner).await? {
                None => Ok(Some((Vec::new(), true))),
                Some(inner) if inner.session != outer && !answers_probe(&inner.session).await => Ok(None),
                Some(inner) => {
                    let frame = self.tab.state.lock().frames.get(&inner.frame).map(|frame| frame.url.clone());
                    let is_blank = frame.is_some_and(|url| ["", "about:blank"].contains(&url.as_str()));
                    read(inner).await.map(|children| Some((children, is_blank)))
                }
            }
        };
        match content.await {
            Ok(Some((_, true))) if node.loading == Some(Loading::Lazy) => {
                node.note = Some("not shown: loads once it is scrolled to");
            }
            Ok(Some((_, true))) if node.loading.is_some() => node.note = Some("not shown: loading"),
            Ok(Some((children, _))) => node.children = children,
            Err(error) if error.is(codes::TAB_CRASHED) => node.note = Some("not shown: crashed"),
            Ok(None) => node.note = Some("not shown: not responding"),
            Err(error) if error.is(codes::SCHEME_DENIED) => {
                node.note = Some("not shown: the browser's PDF viewer, or an extension");
            }
            Err(error) if error.layer == Layer::Policy => node.note = Some("not shown: refused by policy"),
            Err(error) if error.layer == Layer::Connection => return Err(error),
            // The frame is gone, or is on its way to another page.
            Err(_) => node.note = Some("not shown: loading"),
        }
        Ok(())
    }
}

fn take_owners<'a>(document: &Arc<Document>, tree: &'a mut [Item]) -> Vec<(&'a mut Node, Element)> {
    let mut owners = Vec::new();
    for item in tree {
        let Item::Node(node) = item else { continue };
        match node.frame.take() {
            Some(owner) => owners.push((&mut **node, Element::new(document, owner))),
            None => owners.append(&mut take_owners(document, &mut node.children)),
        }
    }
    owners
}
