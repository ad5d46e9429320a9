//! A page or a part of it to read: Markdown, text or plain HTML.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt};
use serde::Deserialize;

use crate::error::Result;
use crate::page::Driver;
use crate::page::engine::Operation;
use crate::page::locate::Target;
use crate::tab::document::Document;
use crate::tree::Item;
use crate::view::prose::{Excerpt, Format};

#[derive(Debug, Deserialize)]
pub struct Reading {
    pub part: Option<Target>,
    /// Without one, a page is Markdown, and a PDF is exported as it is.
    format: Option<Format>,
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

    async fn whole_content(&self, Reading { part, format }: &Reading) -> Result<String> {
        self.settle_or_notify().await?;
        Ok(format.unwrap_or_default().write(&self.content_tree(part.as_ref().unwrap_or(&Target::whole(None))).await?))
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
