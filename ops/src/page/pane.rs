//! Makes the window as tall as an application that scrolls inside a pane, for a picture of the full page.

use std::sync::Arc;

use serde::Deserialize;

use super::Driver;
use super::capture::zoom_of;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Tab;
use crate::tab::document::Document;

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/pane.js"));
/// The largest surface that graphics hardware commonly draws.
const TALLEST_WINDOW: f64 = 16_384.0;
/// A pane may take only a share of what the window gains, or load more as it grows.
const ATTEMPTS: usize = 3;

/// In CSS pixels.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measures {
    /// How much of the pane's content is out of view.
    hidden: f64,
    width: f64,
    height: f64,
    page_scrolls: bool,
}

/// Puts the window and the pane back when it is dropped.
pub(super) struct Stretched<'a> {
    tab: &'a Tab,
    document: Arc<Document>,
}

impl Stretched<'_> {
    /// As dropping it, but returns only once the page is as it was.
    pub async fn undo(self) {
        let document = self.document.clone();
        drop(self);
        // A page that has gone needs nothing put back.
        let _ = document.evaluate_isolated::<()>("globalThis.scrolledBack").await;
    }
}

impl Drop for Stretched<'_> {
    fn drop(&mut self) {
        self.tab.restore_viewport();
        self.document.post_isolated(&format!("globalThis.scrolledBack = {SCRIPT}.scrollBack()"));
    }
}

impl Driver<'_> {
    /// Gives a notice if a part of the pane stays out of view.
    pub(super) async fn stretch_to_pane(&self) -> Result<Option<Stretched<'_>>> {
        let document = self.document(&self.tab.main_frame).await?;
        let found: Option<Measures> = document.evaluate_isolated(&format!("{SCRIPT}.findPane()")).await?;
        let Some(first) = found else { return Ok(None) };
        let (mut now, mut stretched) = (first, None);
        let zoom = zoom_of(&document.session).await?;
        for _ in 0..ATTEMPTS {
            let height = ((now.height + now.hidden) * zoom).ceil().min(TALLEST_WINDOW);
            if first.page_scrolls || now.hidden <= 1.0 || height <= (now.height * zoom).ceil() {
                break;
            }
            stretched.get_or_insert_with(|| Stretched { tab: self.tab, document: document.clone() });
            self.tab.resize_for_now((first.width * zoom).round() as u16, height as u16).await?;
            let measure = format!("{SCRIPT}.measureAfterResize({})", now.height);
            let last = std::mem::replace(&mut now, document.evaluate_isolated(&measure).await?);
            if now.hidden == last.hidden {
                break;
            }
        }
        if now.hidden > 1.0 {
            let (tab, hidden) = (self.tab.id, now.hidden);
            let text = format!(
                "The picture of tab {tab} leaves out {hidden} pixels of a pane that scrolls by itself. Scroll the pane \
                 and take another, or read it with tab.content."
            );
            self.browser.services.outbox.notify(NoticeKind::Cut, format!("pane {tab}"), text);
        }
        if now.hidden == first.hidden
            && let Some(useless) = stretched.take()
        {
            useless.undo().await;
        }
        Ok(stretched)
    }
}
