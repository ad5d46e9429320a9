//! Where elements are on screen, and pictures and prints of the page.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::action::Setback;
use super::engine::{ElementState, Operation};
use super::hang::PROBE;
use super::locate::{Found, Target};
use super::view::labels::Labels;
use super::wait::Until;
use super::{Driver, is_navigated_away};
use crate::cdp::remote::Remote;
use crate::cdp::{CdpSession, Reply, document_gone, dom, emulation, page};
use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::tab::Tab;
use crate::tab::document::{Document, Element, NodeId};
use crate::tab::frames::Frame;
use crate::tab::screencast::Drawing;

const PREPARE: &str = include_str!(concat!(env!("OUT_DIR"), "/screenshot.js"));

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    format: page::CaptureScreenshotFormat,
    quality: Option<u8>,
    element: Option<Target>,
    pub full_page: bool,
    clip: Option<Rect>,
    /// One pixel for each CSS pixel, whatever the screen and the zoom, so that a pixel is a coordinate to click.
    in_css_pixels: bool,
    transparent: bool,
    /// Each with the frame that it starts from.
    mask: Vec<(String, Target)>,
    labels: Option<Labels>,
    /// The temporary changes to the page that `js/page/screenshot.js` makes.
    dressing: Raw,
    /// Whether `dressing` may move what is pictured or masked.
    #[serde(default)]
    moves_things: bool,
    pub path: Option<PathBuf>,
    /// Whether it is a look, which waits for the last action's effects. Playwright's pictures do not.
    #[serde(default)]
    settles: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measures {
    /// Within the page.
    viewport: Rect,
    page: Rect,
    pixel_ratio: f64,
    /// Whether a caret that is to be hidden may be in a frame.
    has_framed_caret: bool,
}

/// Undoes what was done to the page for its picture.
struct PreparedPage {
    /// The main one first.
    documents: Vec<Arc<Document>>,
    transparent: bool,
}

impl Drop for PreparedPage {
    fn drop(&mut self) {
        for document in &self.documents {
            document.post_isolated("globalThis.undress?.()");
        }
        if let Some(main) = self.documents.first().filter(|_| self.transparent) {
            main.session.post(emulation::SetDefaultBackgroundColorOverrideParams::default());
        }
    }
}

/// A capture beyond the viewport takes every scrollbar away, and the browser does not put them back.
struct HiddenScrollbars<'a>(&'a Tab);

impl Drop for HiddenScrollbars<'_> {
    fn drop(&mut self) {
        let documents: Vec<_> = self.0.state.lock().frames.documents().cloned().collect();
        for document in documents.iter().filter(|document| document.session == self.0.session) {
            document.post_isolated(&format!("{PREPARE}.restoreScrollbars()"));
        }
    }
}

impl Rect {
    fn from_edges(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { x: left, y: top, width: right - left, height: bottom - top }
    }

    /// Its left, top, width and height.
    pub fn numbers(self) -> [f64; 4] {
        [self.x, self.y, self.width, self.height].map(f64::round)
    }

    pub(super) fn edges(self) -> [f64; 4] {
        [self.x, self.y, self.x + self.width, self.y + self.height]
    }

    fn moved_by(self, origin: Self) -> Self {
        Self { x: self.x + origin.x, y: self.y + origin.y, ..self }
    }

    fn within(self, bounds: Self) -> Self {
        let ([left, top, right, bottom], limits) = (self.edges(), bounds.edges());
        Self::from_edges(left.max(limits[0]), top.max(limits[1]), right.min(limits[2]), bottom.min(limits[3]))
    }

    pub(super) fn grown_by(self, margin: f64) -> Self {
        let [left, top, right, bottom] = self.edges();
        Self::from_edges(left - margin, top - margin, right + margin, bottom + margin)
    }

    /// As a screencast has it, in a page that is zoomed.
    pub(super) fn scaled(self, zoom: f64) -> Self {
        self.transformed([zoom, 0.0, 0.0, zoom, 0.0, 0.0])
    }

    fn on_whole_pixels(self) -> Self {
        const NOISE: f64 = 1e-3;
        let [left, top, right, bottom] = self.edges();
        Self::from_edges((left + NOISE).floor(), (top + NOISE).floor(), (right - NOISE).ceil(), (bottom - NOISE).ceil())
    }

    /// The smallest rectangle around this one, once transformed.
    fn transformed(self, [a, b, c, d, e, f]: [f64; 6]) -> Self {
        let [left, top, right, bottom] = self.edges();
        let span = |along_x: f64, along_y: f64, offset: f64| {
            let (xs, ys) = ([along_x * left, along_x * right], [along_y * top, along_y * bottom]);
            (xs[0].min(xs[1]) + ys[0].min(ys[1]) + offset, xs[0].max(xs[1]) + ys[0].max(ys[1]) + offset)
        };
        let (across, down) = (span(a, c, e), span(b, d, f));
        Self::from_edges(across.0, down.0, across.1, down.1)
    }
}

impl Driver<'_> {
    /// In the tab's viewport. With `reveal`, once the element is still and has been scrolled to.
    pub async fn bounding_box(&self, target: &Target, reveal: bool) -> Result<Option<Rect>> {
        let Found { document, value: rect }: Found<Option<Rect>> = self.find(target, Operation::Box { reveal }).await?;
        let Some(mut rect) = rect else { return Ok(None) };
        for (parent, owner) in self.owners(&document).await? {
            rect = rect.transformed(parent.ask("frameMatrix", Remote::from_value(&owner)).await?);
        }
        Ok(Some(rect))
    }

    /// In base64.
    pub async fn screenshot(&self, shot: &Screenshot) -> Result<Raw> {
        if shot.settles {
            self.settle_or_notify().await?;
        }
        self.retry(|_| async {
            let document = self.document(&self.tab.main_frame).await?;
            let is_replaced =
                |frame: &Frame| frame.document.as_ref().is_none_or(|it| it.id != document.id).then_some(());
            // The browser never answers a capture whose page it has replaced meanwhile.
            let taken = tokio::select! {
                biased;
                taken = self.stretched_picture_of(&document, shot) => taken,
                _ = self.watch_frame(&self.tab.main_frame, is_replaced) => Err(document_gone()),
            };
            taken.map_err(|error| match is_navigated_away(&error) {
                true => Setback::Blocked(error, Until::TabAnswers),
                false => error.into(),
            })
        })
        .await
    }

    async fn stretched_picture_of(&self, document: &Arc<Document>, shot: &Screenshot) -> Result<Raw> {
        let stretched = if shot.full_page && shot.element.is_none() { self.stretch_to_pane().await? } else { None };
        let picture = self.picture_of(document, shot).await;
        if let Some(stretched) = stretched {
            stretched.undo().await;
        }
        picture
    }

    async fn picture_of(&self, document: &Arc<Document>, shot: &Screenshot) -> Result<Raw> {
        if let Some(target) = &shot.element {
            self.wait_for_element(target, ElementState::Visible).await?;
        }
        // An animation that is yet to be stopped would never let the element stand still.
        let mut element = if shot.moves_things { None } else { self.box_to_picture(shot).await? };
        let _turn = self.tab.input_turn.lock().await;
        let _labels = match &shot.labels {
            Some(labels) => Some(self.draw_labels(labels, shot.full_page).await?),
            None => None,
        };
        let mut prepared = PreparedPage { documents: vec![document.clone()], transparent: shot.transparent };
        if shot.transparent {
            let color = Some(dom::Rgba { a: Some(0.0), ..dom::Rgba::new(0, 0, 0) });
            document.session.post(emulation::SetDefaultBackgroundColorOverrideParams { color });
        }
        if shot.moves_things {
            self.dress_frames(shot, &mut prepared).await;
            if shot.element.is_some() || !shot.mask.is_empty() {
                dress(document, shot, &[]).await?;
                element = self.box_to_picture(shot).await?;
            }
        }
        let Measures { viewport, page, pixel_ratio, has_framed_caret } =
            dress(document, shot, &self.boxes_of(&shot.mask).await?).await?;
        if has_framed_caret && !shot.moves_things {
            self.dress_frames(shot, &mut prepared).await;
        }
        let frame = if shot.full_page { page } else { viewport };
        let area = match (element, shot.clip) {
            (Some(element), _) => element.moved_by(viewport).on_whole_pixels(),
            (None, Some(clip)) => clip.moved_by(frame).within(frame),
            (None, None) => frame,
        };
        if area.width <= 0.0 || area.height <= 0.0 {
            return Err(codes::BAD_ARGUMENT.error("Clipped area is either empty or outside the resulting image"));
        }
        let scale = if shot.in_css_pixels { 1.0 / pixel_ratio } else { 1.0 };
        let clip = if area == viewport && scale == 1.0 { None } else { Some(clip_of(document, area, scale).await?) };
        let capture = page::CaptureScreenshotParams {
            format: Some(shot.format.clone()),
            quality: shot.quality.map(Into::into),
            clip,
            capture_beyond_viewport: Some(area.within(viewport) != area),
            optimize_for_speed: Some(true),
            from_surface: None,
        };
        let is_seen = !self.browser.capabilities().is_headless();
        let _scrollbars = (is_seen && area.within(viewport) != area).then(|| HiddenScrollbars(self.tab));
        let _drawing = self.keep_drawing();
        self.let_other_processes_draw(&document.session).await;
        self.keep_output(|| document.session.send(capture.clone()), shot.path.as_deref()).await
    }

    async fn dress_frames(&self, shot: &Screenshot, prepared: &mut PreparedPage) {
        let framed: Vec<_> = (self.tab.state.lock().frames.iter())
            .filter(|frame| frame.parent.is_some())
            .filter_map(|frame| self.permitted_document(frame)?.ok())
            .collect();
        prepared.documents.extend(framed.iter().cloned());
        // A frame that hangs or has gone is shown as the browser has it.
        let _ = timeout(PROBE, join_all(framed.iter().map(|document| dress(document, shot, &[])))).await;
    }

    async fn box_to_picture(&self, shot: &Screenshot) -> Result<Option<Rect>> {
        let Some(target) = &shot.element else { return Ok(None) };
        self.bounding_box(target, true).await?.ok_or_else(|| has_no_box(target)).map(Some)
    }

    /// The isolated browser draws every tab anyway.
    pub(super) fn keep_drawing(&self) -> Option<Drawing<'_>> {
        (!self.browser.capabilities().draws_background_tabs).then(|| self.tab.keep_drawing())
    }

    /// A capture waits only for the main frame's process, and would show another site's frame as it was.
    async fn let_other_processes_draw(&self, main: &CdpSession) {
        let touched: Vec<_> = (self.tab.state.lock().frames.documents())
            .filter(|document| document.session != *main && document.installed_engine().is_some())
            .cloned()
            .collect();
        let drawn = touched.iter().map(|document| document.ask::<()>("changesDrawn", Remote::default()));
        // A frame that hangs or has gone is shown as the browser has it.
        let _ = timeout(PROBE, join_all(drawn)).await;
    }

    /// In base64.
    pub async fn pdf(&self, layout: &page::PrintToPdfParams, path: Option<&Path>) -> Result<Raw> {
        let session = self.document(&self.tab.main_frame).await?.session.clone();
        self.tab.state.lock().printing.own_prints += 1;
        scopeguard::defer!(self.tab.state.lock().printing.own_prints -= 1);
        self.keep_output(|| session.send(page::PrintToPdfParams { transfer_mode: None, ..layout.clone() }), path).await
    }

    async fn boxes_of(&self, targets: &[(String, Target)]) -> Result<Vec<Rect>> {
        let mut boxes = Vec::new();
        for (frame, target) in targets {
            let found: Found<Vec<NodeId>> = self.in_frame(frame).find(target, Operation::Nodes).await?;
            for element in found.value.iter().map(|node| Element::new(&found.document, *node)).collect::<Vec<_>>() {
                boxes.extend(self.bounding_box(&target.pinned_to(&element)?, false).await?);
            }
        }
        Ok(boxes)
    }

    async fn keep_output(&self, capture: impl Fn() -> Reply, path: Option<&Path>) -> Result<Raw> {
        #[derive(Deserialize)]
        struct Output {
            data: Raw,
        }
        let Output { data } = json::read(self.capture_permitted(capture).await?.get())?;
        if data.get() == "\"\"" {
            let error =
                codes::TOO_LARGE.error("the picture is past the limit of its format: 65,500 pixels a side for JPEG");
            return Err(error.with_hint("Take a PNG with tab.playwright.screenshot(), or pass a clip."));
        }
        if let Some(path) = path {
            let bytes = BASE64_STANDARD.decode(json::read::<String>(data.get())?);
            self.browser
                .policy
                .files()
                .write(path, &bytes.map_err(|cause| codes::GARBLED.error(cause.to_string()))?)?;
        }
        Ok(data)
    }
}

async fn dress(document: &Document, shot: &Screenshot, masks: &[Rect]) -> Result<Measures> {
    document.evaluate_isolated(&format!("{PREPARE}.dress({}, {})", shot.dressing, json::write(&masks)?)).await
}

pub async fn zoom_of(session: &CdpSession) -> Result<f64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metrics {
        css_visual_viewport: VisualViewport,
    }
    #[derive(Deserialize)]
    struct VisualViewport {
        zoom: Option<f64>,
    }
    let metrics: Metrics = session.send(page::GetLayoutMetricsParams::default()).read().await?;
    Ok(metrics.css_visual_viewport.zoom.unwrap_or(1.0))
}

/// The browser takes a clip in pixels that its zoom has already enlarged.
async fn clip_of(document: &Arc<Document>, area: Rect, scale: f64) -> Result<page::Viewport> {
    let zoom = zoom_of(&document.session).await?;
    let Rect { x, y, width, height } = area.transformed([zoom, 0.0, 0.0, zoom, 0.0, 0.0]);
    Ok(page::Viewport { x, y, width: width.round(), height: height.round(), scale })
}

fn has_no_box(target: &Target) -> crate::Error {
    codes::HIDDEN.error(format!("{} is not visible", target.text))
}
