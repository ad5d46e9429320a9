//! A PDF has no words, lines or paragraphs. They are told by the gaps between its glyphs.

use unicode_bidi::{BidiClass, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

use super::glyphs::Placed;

/// All in ems.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.5;
/// A superscript is raised by less.
const LINE_STEP: f64 = 0.6;
const PARAGRAPH_STEP: f64 = 1.7;

pub(super) fn paragraphs_of(glyphs: &[Placed]) -> Vec<String> {
    let (mut text, mut last, mut has_space) = (String::new(), None, false);
    for glyph in glyphs.iter().filter(|glyph| !glyph.text.is_empty()) {
        if glyph.text.trim().is_empty() {
            has_space = true;
            continue;
        }
        text += last.replace(glyph).map_or("", |last| separator(last, glyph, has_space));
        has_space = false;
        let characters = glyph.text.chars().filter(|it| !it.is_control()).flat_map(without_ligature);
        let mut characters: Vec<char> = characters.collect();
        // The line is turned round as a whole, but one glyph's letters are in their order already.
        if characters.iter().any(is_right_to_left) {
            characters.reverse();
        }
        text.extend(characters);
    }
    let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
    paragraphs.map(|it| it.lines().map(in_reading_order).collect::<Vec<_>>().join("\n")).collect()
}

fn separator(last: &Placed, next: &Placed, has_space: bool) -> &'static str {
    let (forward, size) = (last.em.normalize(), last.em.length().max(next.em.length()));
    let step = next.start - last.end;
    let (gap, drop) = (step.dot(forward) / size, step.cross(forward).abs() / size);
    match () {
        () if drop > PARAGRAPH_STEP => "\n\n",
        () if drop > LINE_STEP => "\n",
        () if gap.abs() > COLUMN_GAP => "\t",
        () if gap > WORD_GAP || has_space => " ",
        () => "",
    }
}

/// Of the compatibility characters only these are spelled out, since a superscript or a fraction has a meaning.
fn without_ligature(character: char) -> Vec<char> {
    let is_shaped = matches!(character, '\u{2f00}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    if is_shaped { character.nfkc().collect() } else { vec![character] }
}

fn is_right_to_left(character: &char) -> bool {
    matches!(bidi_class(*character), BidiClass::R | BidiClass::AL)
}

/// Glyphs are drawn from left to right in every script. The reordering for display is its own inverse, or nearly.
fn in_reading_order(line: &str) -> String {
    let leftward = line.chars().filter(is_right_to_left).count();
    if leftward == 0 {
        return line.to_owned();
    }
    let is_mostly = 2 * leftward > line.chars().filter(|it| it.is_alphabetic()).count();
    let level = if is_mostly { unicode_bidi::RTL_LEVEL } else { unicode_bidi::LTR_LEVEL };
    ParagraphBidiInfo::new(line, Some(level)).reorder_line(0..line.len()).into_owned()
}
