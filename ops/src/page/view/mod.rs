//! The agent's view of a tab: one tree through all its frames, and the refs that lead back into it.

pub mod content;
pub mod labels;
mod look;
mod refs;
pub(super) mod unseen;

use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt};
use serde::Deserialize;

use super::Driver;
use super::engine::{Operation, Purpose, Walk};
use super::locate::{Found, Target};
use crate::codes;
use crate::error::Result;
use crate::tab::document::Document;
use crate::tab::memory::{Baseline, Memory};
use crate::text::{quote, quote_url};
use crate::tree::{Item, for_each_node};
use crate::view::{self, Cursor, Earlier, Key, Options, Scene, Style};

#[derive(Deserialize)]
struct Walked {
    #[serde(default)]
    title: String,
    tree: Vec<Item>,
}

impl Walk {
    const SCREEN: Self = Self { purpose: Purpose::Screen, quota: Some(0), only_controls: true, from: None };
    const WHOLE: Self = Self { purpose: Purpose::Reading, quota: None, ..Self::SCREEN };

    /// The walk for one document. With a `start` in another document it is read whole, since it may hold that frame.
    fn in_document(self, document: u64, start: Option<Cursor>) -> Self {
        match start {
            Some(start) if start.key.source == document => Self { from: Some(start.key.id), ..self },
            Some(_) => Self::WHOLE,
            None => self,
        }
    }
}

impl Driver<'_> {
    /// The page as it is now. `pending` is what it is still waiting for.
    async fn view_now(&self, options: &Options, pending: Option<&str>) -> Result<String> {
        let cursor = |from: &String| view::parse_cursor(from, &self.tab.view.lock().refs);
        let start = options.from.as_ref().map(cursor).transpose()?;
        let (target, subject) = match &options.scope {
            Some(scope) => (Target::of_ref(scope)?, self.key_of(scope)?),
            None => (Target::whole(None), Key { source: self.document(self.frame).await?.id, id: 0 }),
        };
        let is_part = options.scope.is_some();
        let compares = options.diff
            && start.is_none()
            && self.tab.view.lock().baselines.get(&is_part).is_some_and(|baseline| baseline.subject == subject);
        let walk = walk_for(options, compares);
        let Found { document, value: Walked { title, mut tree } } =
            self.read_view(&target, subject.source, walk, start).await?;
        let compares = compares && document.id == subject.source;
        if let Some(start) = start {
            tree = view::rest_from(tree, start).ok_or_else(|| {
                codes::STALE_REF.error("the element to go on from is no longer shown, or lies outside the given ref")
            })?;
        }

        let loading = pending.filter(|_| options.style != Style::Dom).map(|it| format!("(still loading: {it})"));
        let mut header = if options.is_overview() { self.header(&title, options.style) } else { Vec::new() };
        let has_no_baseline = options.diff && !compares && !options.after_failure;
        header.extend(has_no_baseline.then(|| "(no earlier snapshot to compare with)".to_owned()));
        header.extend(loading.clone());
        let since = options.after_failure.then(|| "(since the last snapshot)".to_owned());
        let diff_header = since.into_iter().chain(loading).collect::<Vec<_>>().join("\n");
        let Memory { refs, baselines, .. } = &mut *self.tab.view.lock();
        let earlier = baselines.get(&is_part).filter(|_| compares);
        let earlier = earlier.map(|baseline| Earlier { tree: &baseline.tree, header: diff_header });
        let mut text = view::render(&Scene { header: header.join("\n"), tree: &tree, earlier, start }, options, refs)?;
        if options.after_failure {
            let problems = view::problems_beyond(&text, &tree, refs);
            text.extend((!problems.is_empty()).then(|| format!("\n(it also shows)\n{}", problems.join("\n"))));
        }
        let is_remembered = matches!(walk.purpose, Purpose::Overview | Purpose::Changes);
        if is_remembered || (is_part && start.is_none() && options.find.is_none()) {
            baselines.insert(is_part, Baseline { subject: Key { source: document.id, ..subject }, tree });
        }
        Ok(text)
    }

    /// The page as it is now, for a person to read later. The script's refs and its next `diff` stay as they were.
    pub async fn snapshot_aside(&self) -> Result<String> {
        let (options, source) = (Options::default(), self.document(self.frame).await?.id);
        let walk = Walk { quota: options.quota(), only_controls: false, ..Walk::WHOLE };
        let Walked { title, tree } = self.read_view(&Target::whole(None), source, walk, None).await?.value;
        let header = self.header(&title, options.style).join("\n");
        view::render(&Scene { header, tree: &tree, earlier: None, start: None }, &options, &mut Default::default())
    }

    fn header(&self, title: &str, style: Style) -> Vec<String> {
        let (title, url) = (quote(title), quote_url(&self.tab.url()));
        match style {
            Style::Snapshot if self.tab.shows_pdf() => vec![format!("PDF {url} (tab.content.export() saves the file)")],
            Style::Snapshot => vec![format!("page {title} {url}")],
            Style::Ax | Style::App => vec![format!("Browser tab: {}, Title: {title}, URL: {url}.", self.tab.id)],
            Style::Dom => Vec::new(),
        }
    }

    /// The view of a target in the document `source`, with the views of its frames joined in.
    fn read_view<'a>(
        &'a self,
        target: &'a Target,
        source: u64,
        walk: Walk,
        start: Option<Cursor>,
    ) -> BoxFuture<'a, Result<Found<Walked>>> {
        let read_frame = move |document: Arc<Document>| async move {
            Ok(self.read_view(&Target::whole(Some(document.place())), document.id, walk, start).await?.value.tree)
        };
        async move {
            if let Some(pdf) = self.pdf_at(target).await? {
                let value = Walked { title: String::new(), tree: self.pdf_view(&pdf).await? };
                return Ok(Found { document: pdf.document, value });
            }
            self.tell_of_listeners(source).await;
            let mut found = self.read_all(target, Operation::View(walk.in_document(source, start))).await?;
            for_each_node(&mut found.value.tree, &mut |node| node.source = found.document.id);
            self.join_frames(&found.document, &mut found.value.tree, read_frame).await?;
            hide_frames_off_screen(&mut found.value.tree);
            Ok(found)
        }
        .boxed()
    }
}

fn walk_for(options: &Options, compares: bool) -> Walk {
    let (purpose, quota) = match options.style {
        Style::Dom => return Walk::SCREEN,
        // A part is read whole for comparison, since only a walk of the whole page tracks what it skipped.
        _ if options.scope.is_some() && options.from.is_none() => (Purpose::Reading, None),
        _ if compares => (Purpose::Changes, options.quota()),
        _ if options.is_overview() => (Purpose::Overview, options.quota()),
        _ => (Purpose::Reading, options.quota()),
    };
    Walk { purpose, quota, only_controls: options.interactive, from: None }
}

/// A document knows only what is in its own viewport.
fn hide_frames_off_screen(tree: &mut [Item]) {
    for_each_node(tree, &mut |owner| {
        if owner.role == "iframe" && !owner.on_screen {
            for_each_node(&mut owner.children, &mut |node| node.on_screen = false);
        }
    });
}
