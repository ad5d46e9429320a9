//! Fits a result's images to what hosts and models take. Past that, a host drops the server, or scales them unannounced.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageReader, ImageResult, Rgb, RgbImage};
use tabshell::{CellResult, Image, Notice, NoticeKind};

/// In pixels. Models refuse more once a conversation has many images.
const LONGEST_SIDE: u32 = 2000;
/// Models take 5 MB of base64.
const LARGEST_IMAGE: usize = 3_700_000;
/// Clients read 10 MiB a line, which must hold these in base64 and the text too.
const LARGEST_TOTAL: usize = 6 << 20;
const JPEG_QUALITY: u8 = 80;

/// Leaves a notice for each image whose size changes.
pub async fn fit(result: &mut CellResult) {
    let room = room_for_each(result.images.iter().map(|image| image.bytes.len()).collect());
    for (number, image) in (1..).zip(std::mem::take(&mut result.images)) {
        let is_long = size_of(&image).is_ok_and(|(width, height)| width.max(height) > LONGEST_SIDE);
        if !is_long && image.bytes.len() <= room {
            result.images.push(image);
            continue;
        }
        let shrunk = tokio::task::spawn_blocking(move || shrink(&image, room).map_err(|cause| cause.to_string())).await;
        let text = match shrunk.unwrap_or_else(|cause| Err(cause.to_string())) {
            Ok((image, scaling)) => {
                result.images.push(image);
                scaling.map(|scaling| format!("Image {number} {scaling}"))
            }
            Err(cause) => {
                Some(format!("Image {number} was dropped, since it is too large and cannot be scaled: {cause}"))
            }
        };
        result.notices.extend(text.map(|text| Notice { kind: NoticeKind::Cut, text }));
    }
}

/// The most bytes that any one may have. Small images leave their share to the large ones.
fn room_for_each(mut sizes: Vec<usize>) -> usize {
    sizes.sort_unstable();
    let mut left = LARGEST_TOTAL;
    for (index, size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - index);
        if *size > share {
            return share.min(LARGEST_IMAGE);
        }
        left -= size;
    }
    LARGEST_IMAGE
}

fn reader_of(image: &Image) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
    Ok(ImageReader::new(Cursor::new(&image.bytes[..])).with_guessed_format()?)
}

fn size_of(image: &Image) -> ImageResult<(u32, u32)> {
    reader_of(image)?.into_dimensions()
}

/// Also says how it was scaled, if it was.
fn shrink(image: &Image, room: usize) -> ImageResult<(Image, Option<String>)> {
    let whole = reader_of(image)?.decode()?;
    let (width, height) = (whole.width(), whole.height());
    let mut side = width.max(height).min(LONGEST_SIDE);
    loop {
        let (scaled, mut bytes) = (on_white(whole.thumbnail(side, side)), Vec::new());
        JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&scaled)?;
        if bytes.len() <= room {
            let factor = f64::from(width.max(height)) / f64::from(side);
            let scaling = (side < width.max(height)).then(|| {
                format!(
                    "was scaled from {width}x{height} to {}x{}: multiply a point in it by {factor:.3}. \
                     For detail, take a screenshot with a clip.",
                    scaled.width(),
                    scaled.height()
                )
            });
            return Ok((Image { format: "jpeg".into(), bytes }, scaling));
        }
        side = side * 3 / 4;
    }
}

/// JPEG has no transparency, and would show black text on black.
fn on_white(image: DynamicImage) -> RgbImage {
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|value| (value * alpha / 255 + (255 - alpha)) as u8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_within_their_room_fit_a_line_and_none_is_shrunk_needlessly() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let sizes: Vec<_> = (0..random.usize(..21)).map(|_| random.usize(..9 << 20) >> random.u8(..8)).collect();
            let room = room_for_each(sizes.clone());
            assert!(sizes.iter().map(|size| room.min(*size)).sum::<usize>() <= LARGEST_TOTAL);
            assert!(room == LARGEST_IMAGE || sizes.iter().sum::<usize>() > LARGEST_TOTAL);
        }
    }
}
