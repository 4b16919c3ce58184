//! Makes a smaller copy of a picture.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

/// A file up to this size is sent as it is.
const SMALL_ENOUGH: usize = 16 << 10;

/// A file of a few kilobytes can claim gigabytes of pixels. This allows 8192 × 4096 with transparency.
const MOST_DECODED_BYTES: u64 = 128 << 20;

const JPEG_QUALITY: u8 = 85;

/// A copy of at most `side` pixels each way, of the first frame if it is animated. None if the
/// original is the smaller file, or cannot be decoded within the limit.
pub fn reduced(original: &[u8], side: u32) -> Option<Vec<u8>> {
    if original.len() <= SMALL_ENOUGH {
        return None;
    }
    // A decoder's panic on a damaged file is only a picture with no smaller copy.
    let copy = std::panic::catch_unwind(|| encoded(&decoded(original)?, side)).ok()??;
    (copy.len() < original.len()).then_some(copy)
}

/// The same, but none for an animation, since an approver must see all of its frames.
pub fn reduced_if_still(original: &[u8], side: u32) -> Option<Vec<u8>> {
    let is_still = std::panic::catch_unwind(|| is_still(original)).ok()??;
    is_still.then(|| reduced(original, side))?
}

/// None if the file is damaged. Any GIF counts as an animation.
fn is_still(file: &[u8]) -> Option<bool> {
    let reader = Cursor::new(file);
    Some(match image::guess_format(file).ok()? {
        ImageFormat::Jpeg => true,
        ImageFormat::Png => !PngDecoder::with_limits(reader, limits()).ok()?.is_apng().ok()?,
        ImageFormat::WebP => !WebPDecoder::new(reader).ok()?.has_animation(),
        _ => false,
    })
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_DECODED_BYTES);
    limits
}

fn decoded(file: &[u8]) -> Option<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?;
    reader.limits(limits());
    let mut decoder = reader.into_decoder().ok()?;
    // The limits cover the decoder's own buffers, and not the pixels that it is asked to fill.
    if decoder.total_bytes() > MOST_DECODED_BYTES {
        return None;
    }
    let orientation = decoder.orientation().ok()?;
    let mut picture = DynamicImage::from_decoder(decoder).ok()?;
    picture.apply_orientation(orientation);
    Some(picture)
}

fn encoded(picture: &DynamicImage, side: u32) -> Option<Vec<u8>> {
    let small = picture.thumbnail(side.min(picture.width()), side.min(picture.height()));
    let with_transparency = small.to_rgba8();
    let mut file = Vec::new();
    let written = if with_transparency.pixels().all(|pixel| pixel[3] == u8::MAX) {
        small.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY))
    } else {
        with_transparency.write_with_encoder(PngEncoder::new(&mut file))
    };
    written.ok().map(|()| file)
}

#[cfg(test)]
mod tests {
    use image::{Rgba, RgbaImage};

    use super::*;
    use crate::pictures::store::media_type;

    /// Noise, which no PNG can hold in a small file.
    fn noise(alpha: u8) -> Vec<u8> {
        let mut rng = fastrand::Rng::with_seed(7);
        let pixels =
            RgbaImage::from_fn(160, 80, |_, _| Rgba([rng.u8(..), rng.u8(..), rng.u8(..), alpha]));
        let mut file = Vec::new();
        pixels.write_with_encoder(PngEncoder::new(&mut file)).unwrap();
        file
    }

    #[test]
    fn a_copy_keeps_its_shape_and_its_transparency() {
        for (alpha, expected) in [(255, "image/jpeg"), (128, "image/png")] {
            let copy = reduced(&noise(alpha), 32).unwrap();
            let picture = decoded(&copy).unwrap();
            assert_eq!((picture.width(), picture.height()), (32, 16));
            assert_eq!(media_type(&copy), Some(expected));
        }
    }

    #[test]
    fn what_may_be_animated_is_not_reduced_for_a_review() {
        let still = noise(255);
        assert!(reduced_if_still(&still, 32).is_some());
        let mut gif = Cursor::new(Vec::new());
        RgbaImage::new(2, 2).write_to(&mut gif, ImageFormat::Gif).unwrap();
        assert_eq!(is_still(gif.get_ref()), Some(false));
    }

    #[test]
    fn a_damaged_file_and_one_that_claims_too_many_pixels_have_no_copy() {
        let whole = noise(255);
        assert_eq!(reduced(&whole[..whole.len() / 2], 32), None);
        // A GIF of one pixel, on a screen of 65,535 × 65,535.
        let vast = b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
        assert!(decoded(vast).is_none());
    }
}
