//! A frame that shows a PDF: its file, and its pages as a tree.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tokio::time::timeout;

use super::assets::Fetched;
use super::locate::Target;
use super::{Driver, is_navigated_away};
use crate::backend::extension::relay::Relay;
use crate::cdp::events::Headers;
use crate::cdp::streams::LARGEST_FILE;
use crate::codes;
use crate::error::{Layer, Result};
use crate::json::{self, Bytes};
use crate::pdf::{self, Page, Unreadable};
use crate::policy::{Permission, parse_url};
use crate::tab::State;
use crate::tab::document::Document;
use crate::tab::frames::{Frame, PDF_TYPE};
use crate::tab::network::Exchange;
use crate::text::quote;
use crate::tree::{Item, Node};

const VIEWER_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/pdf-viewer.js"));
const VIEWER_URL: &str = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/";
/// No event says that a frame will get no viewer.
const VIEWER_TIMEOUT: Duration = Duration::from_secs(15);

/// A PDF that a request is aimed at.
pub(super) struct ShownPdf {
    pub document: Arc<Document>,
    /// The number of the page that a ref names. Each page's id is its number.
    page: Option<usize>,
}

impl Driver<'_> {
    /// Whether the browser has detached us from this tab for its PDF, or is about to.
    pub fn is_closed_by_pdf(&self) -> bool {
        self.browser.capabilities().has_native_host && self.tab.shows_pdf()
    }

    /// `None` if the target is in an ordinary page.
    pub(super) async fn pdf_at(&self, target: &Target) -> Result<Option<ShownPdf>> {
        if !self.tab.has_pdf() {
            return Ok(None);
        }
        let target = self.follow_refs(target)?;
        let document = match &target.place {
            Some(place) => self.document_at(place)?,
            None => self.document(self.frame).await?,
        };
        let step = target.steps.first().map(|step| json::read::<Value>(step.get())).transpose()?;
        let page = step.and_then(|step| step["id"].as_u64()).filter(|&id| id > 0).map(|id| id as usize);
        let is_pdf = self.watch_frame(&document.frame, |frame| Some(frame.is_pdf)).await?;
        Ok(is_pdf.then_some(ShownPdf { document, page }))
    }

    /// For a snapshot.
    pub(super) async fn pdf_view(&self, shown: &ShownPdf) -> Result<Vec<Item>> {
        self.each_page(shown, |number, name, text| {
            let (id, source, on_screen) = (number as u32, shown.document.id, number == 1);
            let (note, children) = match text {
                Ok(paragraphs) => (None, paragraphs.iter().cloned().map(Item::Text).collect()),
                Err(note) => (Some(note), Vec::new()),
            };
            Node { role: "region".into(), name, id, source, on_screen, note, children, ..Node::default() }
        })
        .await
    }

    /// For `tab.content`.
    pub(super) async fn pdf_content(&self, shown: &ShownPdf) -> Result<Vec<Item>> {
        let tag = |role: &str, children| Node { role: role.into(), children, ..Node::default() };
        let block = |role, text: &String| tag(role, vec![Item::Text(text.clone())]);
        self.each_page(shown, |_, name, text| {
            let mut blocks = vec![block("h2", &name)];
            match text {
                Ok(paragraphs) => blocks.extend(paragraphs.iter().map(|text| block("p", text))),
                Err(note) => blocks.push(Node { note: Some(note), ..tag("p", Vec::new()) }),
            }
            tag("p", blocks.into_iter().map(|node| Item::Node(node.into())).collect())
        })
        .await
    }

    /// `node_for` gets each page's number and name, and its paragraphs or why there are none.
    async fn each_page(
        &self,
        shown: &ShownPdf,
        node_for: impl Fn(usize, String, Result<&[String], &'static str>) -> Node,
    ) -> Result<Vec<Item>> {
        let document = &shown.document;
        let read = async || {
            let file = self.pdf_file(document).await?;
            self.progress.set_obstacle(Some(codes::TIMEOUT.error("the PDF's text is still being read")));
            Result::Ok(pdf::text_of(file, self.browser.backend.config.helper.as_deref()).await)
        };
        let pages = match document.pdf_text.get_or_try_init(read).await {
            Ok(Ok(pages)) => pages,
            Ok(Err(cause)) => return Ok(vec![Item::Node(node_for(1, "PDF".into(), Err(note_on(*cause))).into())]),
            Err(error) => return Err(error),
        };
        let wanted: Range<usize> = shown.page.map_or(1..pages.len() + 1, |number| number..number + 1);
        let nodes = (1..).zip(pages).filter(|(number, _)| wanted.contains(number)).map(|(number, page)| {
            let text = match page {
                Page::Paragraphs(none) if none.is_empty() => Err("no text: it is blank or a picture, see a screenshot"),
                Page::Paragraphs(paragraphs) => Ok(paragraphs.as_slice()),
                Page::Damaged => Err("not shown: damaged, see a screenshot"),
                Page::Unread => Err("not shown: the PDF is too long, tab.content.export() saves it"),
            };
            Item::Node(node_for(number, format!("Page {number} of {}", pages.len()), text).into())
        });
        Ok(nodes.collect())
    }

    pub(super) async fn save_pdf(&self, document: &Document) -> Result<PathBuf> {
        let look = |frame: &Frame| Some((frame.url.clone(), frame.site()));
        let (url, site) = self.watch_frame(&document.frame, look).await?;
        self.browser.policy.check(Permission::Downloads, site?.as_ref())?;
        let response = self.pdf_request(document).and_then(|exchange| exchange.response);
        let headers =
            response.map_or_else(|| Headers::from([("content-type".into(), PDF_TYPE.into())]), |it| it.headers);
        let fetched = Fetched { headers, bytes: self.pdf_file(document).await?.to_vec() };
        let folder = self.browser.policy.files().temporary_folder().join("downloads");
        Ok(self.keep_file(&parse_url(&url)?, fetched, "", &folder)?.path)
    }

    /// The body of a response that the viewer has taken. `None` for any other.
    pub async fn pdf_body(&self, id: u64) -> Result<Option<Bytes>> {
        let is_pdf =
            |it: &&Exchange| it.is_navigation && it.response.as_ref().is_some_and(|it| it.mime_type == PDF_TYPE);
        let Some(exchange) = self.tab.state.lock().network.get(id).filter(is_pdf).cloned() else { return Ok(None) };
        let is_next = |frame: &Frame| frame.pending.as_ref().is_some_and(|it| it.loader == exchange.request_id);
        let is_shown = |frame: &Frame| (!is_next(frame)).then(|| frame.loaders.front() == Some(&exchange.request_id));
        let frame = exchange.frame.as_deref().unwrap_or(self.frame);
        if !self.watch_frame(frame, is_shown).await? {
            return Err(codes::NOT_KEPT.error("Response body is unavailable for a PDF that is not shown"));
        }
        Ok(Some(Bytes::new(self.pdf_file(&*self.document(frame).await?).await?)))
    }

    fn pdf_request(&self, document: &Document) -> Option<Exchange> {
        let state = self.tab.state.lock();
        state.frames.get(&document.frame)?.request(&state.network).cloned()
    }

    async fn pdf_file<'a>(&self, document: &'a Document) -> Result<&'a [u8]> {
        let get = async || {
            self.progress.allow_for_transfer();
            self.progress.set_obstacle(Some(codes::TIMEOUT.error("the PDF is still arriving")));
            match self.file_from_viewer(document).await {
                Some(file) => Ok(file),
                None => self.request_again(document).await,
            }
        };
        document.pdf_file.get_or_try_init(get).await.map(Vec::as_slice)
    }

    /// This needs no second request, which an address for one use or the answer to a form would not survive.
    async fn file_from_viewer(&self, document: &Document) -> Option<Vec<u8>> {
        if self.browser.connection().ok()?.is_shell() {
            let kept = self.pdf_request(document)?.supplied_body?;
            return BASE64_STANDARD.decode(&kept.base64).ok();
        }
        // No extension may debug another.
        if self.browser.capabilities().has_native_host {
            return None;
        }
        let (call, mut gone) = (format!("{VIEWER_SCRIPT}.shownFile({LARGEST_FILE})"), None);
        loop {
            let find = |state: &State| {
                let is_viewer =
                    |it: &&Frame| it.parent.as_ref() == Some(&document.frame) && it.url.starts_with(VIEWER_URL);
                let viewer = state.frames.iter().find(is_viewer)?;
                // Its blank first document, in the parent's process, may be reported gone only later.
                viewer.document.clone().filter(|it| it.session == viewer.session && Some(it.id) != gone)
            };
            let viewer = timeout(VIEWER_TIMEOUT, self.tab.state.wait_for(find)).await.ok()?;
            match viewer.evaluate_in_page::<String>(&call).await {
                Err(error) if is_navigated_away(&error) => gone = Some(viewer.id),
                file => return BASE64_STANDARD.decode(file.ok()?).ok(),
            }
        }
    }

    async fn request_again(&self, document: &Document) -> Result<Vec<u8>> {
        let lost = |why: &str| {
            (codes::NOT_KEPT.error(format!("the browser's viewer does not give this PDF, and {why}")))
                .with_hint("Read it from a screenshot, or ask the user to save it.")
        };
        if self.pdf_request(document).is_some_and(|exchange| exchange.method != "GET") {
            return Err(lost("it answered a form, which is not sent twice"));
        }
        let url = parse_url(&self.watch_frame(&document.frame, |frame| Some(frame.url.clone())).await?)?;
        let fetched = if self.browser.capabilities().has_native_host {
            let relayed = self.tab.browser.send(Relay::ShownFile { target_id: self.tab.main_frame.clone(), url });
            relayed.read::<String>().await.map(|file| BASE64_STANDARD.decode(file).unwrap_or_default())
        } else {
            self.fetch_as_page(document, &url, "force-cache", "follow").await.map(|fetched| fetched.bytes)
        };
        match fetched {
            Ok(bytes) if bytes.windows(5).take(1024).any(|it| it == b"%PDF-") => Ok(bytes),
            Ok(_) => Err(lost("its address gave no PDF a second time")),
            Err(error) if error.layer == Layer::Policy => Err(error),
            Err(error) => Err(lost(&format!("a second request failed: {}", quote(&error.message)))),
        }
    }
}

fn note_on(cause: Unreadable) -> &'static str {
    match cause {
        Unreadable::Locked => "not shown: it needs a password",
        Unreadable::Damaged => "not shown: the file is damaged",
        Unreadable::TooComplex => "not shown: too large or complex to read, see a screenshot",
        Unreadable::NoReader => "not shown: this program cannot start the PDF reader",
    }
}
