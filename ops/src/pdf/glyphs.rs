//! The characters that a page draws, and where.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, interpret_page,
};

/// The units of a glyph's own space.
const EM: f64 = 1000.0;

pub(super) struct Placed {
    pub text: String,
    /// On the baseline.
    pub start: Point,
    pub end: Point,
    /// One em along the baseline.
    pub em: Vec2,
}

#[derive(Default)]
struct Collector {
    glyphs: Vec<Placed>,
    /// For each open run of marked content: the text that its glyphs stand for, and the first of them.
    marked: Vec<Option<(String, usize)>>,
}

/// In the order of drawing, which is nearly always that of reading.
pub(super) fn of_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Vec<Placed> {
    let everywhere = Rect::new(-1e6, -1e6, 1e6, 1e6);
    let mut context = Context::new(Affine::IDENTITY, everywhere, cache, page.xref(), InterpreterSettings::default());
    let mut collector = Collector::default();
    interpret_page(page, &mut context, &mut collector);
    collector.glyphs
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let first = self.glyphs.len();
        for glyph in run.glyphs() {
            let text = match glyph.as_unicode() {
                Some(BfString::Char(character)) => character.to_string(),
                Some(BfString::String(text)) => text,
                None => char::REPLACEMENT_CHARACTER.to_string(),
            };
            let width = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let along = |distance| props.transform * glyph.transform() * Point::new(distance, 0.0);
            let (start, end) = (along(0.0), along(width.map_or(EM / 2.0, f64::from)));
            self.glyphs.push(Placed { text, start, end, em: along(EM) - start });
        }
        // Text is drawn twice to give it an outline, a shadow or weight.
        let (earlier, new) = self.glyphs.split_at(first);
        let is_same = |(old, new): (&Placed, &Placed)| {
            old.text == new.text && old.start.distance(new.start) < new.em.length() / 10.0
        };
        if first >= new.len() && earlier[first - new.len()..].iter().zip(new).all(is_same) {
            self.glyphs.truncate(first);
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let meant = properties.and_then(|it| it.get::<object::String>(b"ActualText".as_slice()));
        self.marked.push(meant.map(|text| (decode(text.as_bytes()), self.glyphs.len())));
    }

    fn end_marked_content(&mut self) {
        let Some((text, first)) = self.marked.pop().flatten() else { return };
        if let Some((end, glyph)) = self.glyphs.last().map(|last| last.end).zip(self.glyphs.get_mut(first)) {
            (glyph.text, glyph.end) = (text, end);
            self.glyphs.truncate(first + 1);
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

/// A string without a byte order mark is in an encoding that has the letters of Windows-1252.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned()
}
