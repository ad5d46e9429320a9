//! A page or a part of it to read: Markdown, text or plain HTML.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt};
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::notice::NoticeKind;
use crate::page::Driver;
use crate::page::engine::Operation;
use crate::page::locate::Target;
use crate::tab::document::Document;
use crate::tree::{Item, Node, Reader};
use crate::view::prose::{Excerpt, Format};

#[derive(Debug, Deserialize)]
pub struct Reading {
    pub part: Option<Target>,
    /// Without one, a page is Markdown, and a PDF is exported as it is.
    format: Option<Format>,
}

/// An editor is a table of one column.
#[derive(Deserialize, Serialize)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    /// Such as "25 of 200 rows", if the page says that there are more.
    #[serde(skip_serializing)]
    shortfall: Option<String>,
}

impl Driver<'_> {
    pub async fn read_content(&self, reading: &Reading, excerpt: &Excerpt) -> Result<String> {
        excerpt.of(&self.whole_content(reading).await?)
    }

    /// Saves all of it in the session's folder.
    pub async fn export_content(&self, reading: &Reading) -> Result<PathBuf> {
        if let Reading { part: None, format: None } = reading
            && let Some(pdf) = self.pdf_at(&Target::whole(None)).await?
        {
            return self.save_pdf(&pdf.document).await;
        }
        let content = self.whole_content(reading).await?;
        let files = self.browser.policy.files();
        let extension = reading.format.unwrap_or_default().extension();
        let paths = (1..).map(|number| files.temporary_folder().join(format!("page-{number}.{extension}")));
        files.write(&paths.into_iter().find(|path| !path.exists()).unwrap_or_default(), content.as_bytes())
    }

    /// The engine scrolls through a virtual table for as long as the element is held, so it stops with this request.
    pub async fn read_table(&self, part: Option<&Target>) -> Result<Table> {
        let whole = Target::whole(None);
        let target = part.unwrap_or(&whole);
        self.settle_or_notify().await?;
        let element = self.element(target).await?;
        let scrolling = codes::TIMEOUT.error(format!("still scrolling through the rows of {}", target.text));
        self.progress.set_obstacle(Some(scrolling.with_hint("Pass a longer timeout, or filter the rows first.")));
        let raw: Raw = self.find(&target.pinned_to(&element)?, Operation::Table { held: element.node }).await?.value;
        let outbox = &self.browser.services.outbox;
        let table: Table = json::read(&outbox.redact_from(self.tab.id, raw.get().to_owned())?)?;
        if let Some(amount) = &table.shortfall {
            let text = format!("Only {amount} of {} could be read by scrolling. It may have pages.", target.text);
            outbox.notify(NoticeKind::Cut, &target.text, text);
        }
        Ok(table)
    }

    async fn whole_content(&self, Reading { part, format }: &Reading) -> Result<String> {
        self.settle_or_notify().await?;
        let mut tree = self.content_tree(part.as_ref().unwrap_or(&Target::whole(None))).await?;
        if let Some(editor) = lone_partial_editor(&mut tree).filter(|_| part.is_some()) {
            let lines = self.read_table(part.as_ref()).await?.rows.concat();
            (editor.partial, editor.children) = (None, vec![Item::Text(lines.join("\n"))]);
        }
        note_partial_parts(&mut tree);
        Ok(format.unwrap_or_default().write(&tree))
    }

    fn content_tree<'a>(&'a self, target: &'a Target) -> BoxFuture<'a, Result<Vec<Item>>> {
        let read_frame = move |document: Arc<Document>| async move {
            self.content_tree(&Target::whole(Some(document.place()))).await
        };
        async move {
            if let Some(pdf) = self.pdf_at(target).await? {
                return self.pdf_content(&pdf).await;
            }
            let mut found = self.read_all(target, Operation::Content).await?;
            self.join_frames(&found.document, &mut found.value.tree, read_frame).await?;
            Ok(found.value.tree)
        }
        .boxed()
    }
}

/// The editor that is all of a tree, if it draws only some of its lines.
fn lone_partial_editor(tree: &mut [Item]) -> Option<&mut Node> {
    let mut items = tree.iter_mut().filter(|item| match item {
        Item::Text(text) => !text.trim().is_empty(),
        Item::Node(node) => !node.children.is_empty(),
    });
    let (Some(Item::Node(node)), None) = (items.next(), items.next()) else { return None };
    let is_editor = node.partial.as_ref().is_some_and(|partial| partial.reader == Some(Reader::Text));
    if is_editor { Some(node) } else { lone_partial_editor(&mut node.children) }
}

/// Follows each element that is only partly drawn with a paragraph that says so.
fn note_partial_parts(tree: &mut Vec<Item>) {
    for mut item in std::mem::take(tree) {
        let mut note = None;
        if let Item::Node(node) = &mut item {
            note_partial_parts(&mut node.children);
            note = node.partial.take().map(|partial| Item::Text(format!("({})", partial.note("target"))));
        }
        let paragraph = |note| Node { role: "p".to_owned(), children: vec![note], ..Node::default() };
        tree.push(item);
        tree.extend(note.map(|note| Item::Node(Box::new(paragraph(note)))));
    }
}
