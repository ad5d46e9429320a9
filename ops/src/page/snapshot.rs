//! The accessibility tree of a page or a part of it, with the trees of its frames joined in.

use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt, try_join_all};

use super::Driver;
use super::engine::Operation;
use super::locate::{Found, Target};
use crate::error::{Layer, Result};
use crate::json;
use crate::tab::document::{Document, Element, Place};
use crate::tree::{Item, Node, render_yaml};

impl Driver<'_> {
    /// Of an element, or of the whole document.
    pub async fn aria_snapshot(&self, target: Option<&Target>, with_frames: bool) -> Result<String> {
        let Found { document, value: mut tree } = match target {
            Some(target) => self.find(target, Operation::Tree).await?,
            None => self.document_tree(None).await?,
        };
        self.join_frames(&document, &mut tree, with_frames).await?;
        Ok(render_yaml(&tree))
    }

    async fn document_tree(&self, place: Option<Place>) -> Result<Found<Vec<Item>>> {
        let steps = json::read(r#"[{"kind":"selector","selector":":root"}]"#)?;
        let root = Target { steps, text: "the page".into(), strict: false, place };
        let mut found: Found<Vec<Item>> = self.find(&root, Operation::Tree).await?;
        if let [Item::Node(root)] = found.value.as_mut_slice()
            && root.role == "document"
        {
            found.value = std::mem::take(&mut root.children);
        }
        Ok(found)
    }

    fn join_frames<'a>(
        &'a self,
        document: &'a Arc<Document>,
        tree: &'a mut [Item],
        enter: bool,
    ) -> BoxFuture<'a, Result<()>> {
        let mut owners = Vec::new();
        find_owners(tree, &mut owners);
        let join = move |node: &'a mut Node| async move {
            let Some(owner) = node.frame.take().map(|owner| Element::new(document, owner)).filter(|_| enter) else {
                return Ok(());
            };
            node.children = match self.frame_tree(owner).await {
                Err(error) if error.layer == Layer::Policy => vec![Item::Text("(not shown: refused by policy)".into())],
                // The frame is gone, or is on its way to another page.
                Err(error) if error.layer != Layer::Connection => vec![Item::Text("(not shown: loading)".into())],
                tree => tree?,
            };
            Ok(())
        };
        try_join_all(owners.into_iter().map(join)).map(|joined| joined.map(drop)).boxed()
    }

    async fn frame_tree(&self, owner: Element) -> Result<Vec<Item>> {
        let Some(document) = self.enter(owner).await? else { return Ok(Vec::new()) };
        let mut tree = self.document_tree(Some(document.place())).await?.value;
        self.join_frames(&document, &mut tree, true).await?;
        Ok(tree)
    }
}

fn find_owners<'a>(tree: &'a mut [Item], owners: &mut Vec<&'a mut Node>) {
    for item in tree {
        if let Item::Node(node) = item {
            if node.frame.is_some() { owners.push(node) } else { find_owners(&mut node.children, owners) }
        }
    }
}
