//! The replay as a video: each step's page before and after, with its element marked and its words below.

use std::time::Duration;

use serde_json::{Value, json};
use tabshell_ops::{Conclusion, EventKind, Result, Size, VideoFrame};

use crate::watch::Replay;
use crate::watch::replay::Step;
use crate::{SessionBuilder, codes};

const TITLE: Duration = Duration::from_millis(1600);
const BEFORE: Duration = Duration::from_millis(800);
const AFTER: Duration = Duration::from_millis(800);
const FAILURE: Duration = Duration::from_millis(3200);
const LONGEST_SIDE: f64 = 1920.0;
const LONGEST_CAPTION: usize = 240;
const HIGHLIGHT: &str = "outline: 3px solid #3359e3; outline-offset: 2px; border-radius: 4px; background: #3359e322";

impl Replay {
    /// A WebM file. It is encoded by the browser that `settings` would start.
    ///
    /// # Errors
    ///
    /// When the journal has no picture, or no browser can be started.
    pub async fn to_video(&self, settings: SessionBuilder) -> Result<Vec<u8>> {
        let Some([width, height]) = self.shots.iter().find_map(|shot| shot.jpeg.and(shot.viewport)) else {
            let error =
                codes::NOTHING_TO_WATCH.error(format!("{:?} has no pictures to make a video of", self.run.file));
            return Err(error.with_hint("Run it again with --trace, or export it as a page."));
        };
        let even = |side: f64| (side * (LONGEST_SIDE / width.max(height)).min(1.0) / 2.0).round().max(1.0) as u16 * 2;
        let title = json!({ "kind": "chapter", "title": self.run.name, "description": self.run.sites.join(", ") });
        let title = (VideoFrame { layers: vec![title], ..VideoFrame::default() }, TITLE);
        let frames = [title].into_iter().chain(self.steps.iter().flat_map(|step| self.frames_of(step)));
        let config = settings.journal(false).trace(false).prepared_config()?;
        config.encode_video(Size { width: even(width), height: even(height) }, frames).await
    }

    fn frames_of(&self, step: &Step) -> Vec<(VideoFrame, Duration)> {
        let (mut title, has_failed) = caption_of(&self.entries[step.entry].kind);
        title.truncate(title.floor_char_boundary(LONGEST_CAPTION));
        let frame = |shot: usize, target: Option<[f64; 4]>, is_red: bool| {
            let shot = &self.shots[shot];
            let mut frame = shot.blank.as_deref().map(VideoFrame::blank).unwrap_or_default();
            (frame.jpeg, frame.viewport) = (shot.jpeg.map(|jpeg| self.jpegs[jpeg].clone()), shot.viewport);
            let style = json!({ "highlight": HIGHLIGHT, "title": if is_red { "background: #bb2528" } else { "" } });
            frame.layers.push(json!({
                "kind": "action", "title": title, "target": target, "style": style,
                "position": "bottom", "fontSize": 20, "cursor": "none",
            }));
            frame
        };
        let is_kept = |shot: &usize| self.shots[*shot].jpeg.is_some() || self.shots[*shot].blank.is_some();
        let before = step
            .before
            .filter(|shot| step.target.is_some() && is_kept(shot))
            .map(|shot| (frame(shot, step.target, false), BEFORE));
        let after = step
            .after
            .filter(is_kept)
            .map(|shot| (frame(shot, None, has_failed), if has_failed { FAILURE } else { AFTER }));
        before.into_iter().chain(after).collect()
    }
}

/// A step's words, and whether it is a cell's failure.
fn caption_of(step: &EventKind) -> (String, bool) {
    match step {
        EventKind::Action { call, target, locator, request, outcome, .. } => {
            let subject = locator.as_deref().or(target.as_ref().and_then(Value::as_str));
            let argument = ["url", "text", "key", "secret"].iter().find_map(|name| request.as_ref()?[name].as_str());
            let outcome = (*outcome != Conclusion::Done).then_some("(failed)");
            (
                [Some(call.as_str()), subject, argument, outcome].into_iter().flatten().collect::<Vec<_>>().join("  "),
                false,
            )
        }
        EventKind::CellEnded { error: Some(error), .. } => {
            (error.message.lines().next().unwrap_or_default().to_owned(), true)
        }
        _ => ("The cell failed.".to_owned(), true),
    }
}
