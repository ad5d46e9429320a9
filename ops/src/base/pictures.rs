//! Compares two PNG pictures by how different each pixel looks, and crops one.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::error::{Error, Result};

const MOST_PIXELS: u64 = 64 << 20;
const MARK: Color = [255, 0, 0];

/// Red, green and blue, as seen on white.
type Color = [u8; 3];

/// Both are in base64.
#[derive(Debug, Deserialize)]
pub struct Pair {
    expected: String,
    actual: String,
    /// From 0, where any change counts, to 1, where none does.
    threshold: f32,
}

#[derive(Serialize)]
pub struct Comparison {
    different: usize,
    sizes: [(u32, u32); 2],
    /// In base64: the expected picture, pale, with each pixel that differs in red.
    diff: String,
}

struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<Color>,
}

impl Pair {
    pub fn compare(&self) -> Result<Comparison> {
        let (expected, actual) = (Picture::decode(&self.expected)?, Picture::decode(&self.actual)?);
        let (width, height) = (expected.width.max(actual.width), expected.height.max(actual.height));
        check_size(width, height)?;
        let marked = |(x, y)| match (expected.at(x, y), actual.at(x, y)) {
            (Some(one), Some(other)) if one == other || distance(one, other) <= self.threshold => pale(one),
            _ => MARK,
        };
        let pixels: Vec<_> = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(marked).collect();
        Ok(Comparison {
            different: pixels.iter().filter(|pixel| **pixel == MARK).count(),
            sizes: [(expected.width, expected.height), (actual.width, actual.height)],
            diff: Picture { width, height, pixels }.encode().map_err(not_png)?,
        })
    }
}

/// The part of a PNG within these edges: left, top, right and bottom. Both are in base64.
pub fn crop(base64: &str, edges: [f64; 4]) -> Result<String> {
    let whole = Picture::decode(base64)?;
    let [left, top, right, bottom] = edges.map(|edge| edge as u32);
    let (across, down) = (left..right.min(whole.width), top..bottom.min(whole.height));
    let pixels = down.clone().flat_map(|y| across.clone().map(move |x| (x, y))).filter_map(|(x, y)| whole.at(x, y));
    Picture { width: across.len() as u32, height: down.len() as u32, pixels: pixels.collect() }
        .encode()
        .map_err(not_png)
}

impl Picture {
    fn decode(base64: &str) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(BASE64_STANDARD.decode(base64).map_err(not_png)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(not_png)?;
        check_size(reader.info().width, reader.info().height)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut samples).map_err(not_png)?;
        let pixels = samples.chunks_exact(frame.color_type.samples()).map(on_white).collect();
        Ok(Self { width: frame.width, height: frame.height, pixels })
    }

    fn encode(&self) -> std::result::Result<String, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(BASE64_STANDARD.encode(bytes))
    }

    fn at(&self, x: u32, y: u32) -> Option<Color> {
        self.pixels.get(y as usize * self.width as usize + x as usize).copied().filter(|_| x < self.width)
    }
}

fn on_white(samples: &[u8]) -> Color {
    let (color, alpha) = match *samples {
        [gray] => ([gray; 3], 255),
        [gray, alpha] => ([gray; 3], alpha),
        [red, green, blue] => ([red, green, blue], 255),
        [red, green, blue, alpha, ..] => ([red, green, blue], alpha),
        [] => ([255; 3], 255),
    };
    color.map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8)
}

/// From 0 to 1. The eye minds brightness most, so the colours are compared in YIQ, weighted as by Kotsarenko and Ramos.
fn distance(one: Color, other: Color) -> f32 {
    const GREATEST: f32 = 0.542;
    let [red, green, blue] = std::array::from_fn(|index| (f32::from(one[index]) - f32::from(other[index])) / 255.0);
    let y = 0.299 * red + 0.587 * green + 0.114 * blue;
    let i = 0.596 * red - 0.274 * green - 0.322 * blue;
    let q = 0.211 * red - 0.523 * green + 0.312 * blue;
    ((0.5053 * y * y + 0.299 * i * i + 0.1957 * q * q) / GREATEST).sqrt().min(1.0)
}

fn pale(color: Color) -> Color {
    color.map(|value| 255 - (255 - value) / 5)
}

fn check_size(width: u32, height: u32) -> Result<()> {
    if u64::from(width) * u64::from(height) <= MOST_PIXELS {
        return Ok(());
    }
    Err(codes::TOO_LARGE.error(format!("a picture of {width}×{height} is past the limit of {MOST_PIXELS} pixels")))
}

fn not_png(cause: impl std::fmt::Display) -> Error {
    codes::BAD_ARGUMENT.error(format!("the picture is not a PNG that can be read: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_changed_pixel_counts_once_and_a_damaged_file_is_an_error() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (width, height) = (random.u32(1..9), random.u32(1..9));
            let mut pixels: Vec<Color> = (0..width * height).map(|_| [random.u8(..100); 3]).collect();
            let expected = Picture { width, height, pixels: pixels.clone() }.encode().unwrap();
            let changed = pixels.iter_mut().filter(|_| random.bool()).map(|pixel| *pixel = [255; 3]).count();
            let actual = Picture { width, height, pixels }.encode().unwrap();
            let compare = |actual: &str, threshold| {
                Pair { expected: expected.clone(), actual: actual.to_owned(), threshold }.compare()
            };
            assert_eq!(compare(&actual, 0.2).unwrap().different, changed);
            assert_eq!(compare(&actual, 1.0).unwrap().different, 0);
            assert!(compare(&actual[..random.usize(..12) * 4], 0.2).is_err());
        }
    }
}
