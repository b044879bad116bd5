//! Shows an image as an image block.
//!
//! The API refuses a whole conversation over one image that is too large or has the wrong media
//! type, and would do so on every later turn. So both are settled here, from the bytes.

use std::io::{self, Read};

use base64::Engine;

use super::result::{Failure, Reply};
use super::wording;
use crate::path::MemoryPath;

/// The API takes 5 MiB, counted after base64.
const MAX_BYTES: usize = (5 << 20) / 4 * 3;
const MAX_PIXELS_A_SIDE: u32 = 8000;
/// Enough to tell the formats apart.
const SIGNATURE_BYTES: u64 = 12;

#[derive(Clone, Copy)]
pub(super) struct Format {
    media_type: &'static str,
    longest_side: fn(&[u8]) -> Option<u32>,
}

/// Returns the format if the file is an image that the API takes. Either way, `bytes` gets what was
/// read of it.
pub(super) fn read(
    file: &mut impl Read,
    path: MemoryPath<'_>,
    bytes: &mut Vec<u8>,
) -> io::Result<Option<Format>> {
    if !has_image_name(path) {
        return Ok(None);
    }
    file.take(SIGNATURE_BYTES).read_to_end(bytes)?;
    let Some(format) = format_of(bytes) else { return Ok(None) };
    file.take(MAX_BYTES as u64).read_to_end(bytes)?;
    // Two signatures are letters. A model must not be able to write a broken image, and so leave a
    // trap for later conversations. All that it writes is UTF-8.
    let is_text = str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none());
    Ok((!is_text).then_some(format))
}

pub(super) fn show(bytes: &[u8], path: MemoryPath<'_>, format: Format) -> Result<Reply, Failure> {
    if bytes.len() > MAX_BYTES || (format.longest_side)(bytes) > Some(MAX_PIXELS_A_SIDE) {
        return Err(wording::image_too_large(path, MAX_BYTES, MAX_PIXELS_A_SIDE));
    }
    let base64 = base64::engine::general_purpose::STANDARD.encode(bytes);
    Ok(Reply::Image { media_type: format.media_type, base64 })
}

fn has_image_name(path: MemoryPath<'_>) -> bool {
    let extension = path.as_str().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["jpg", "jpeg", "png"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Browsers save GIF and WebP under the other formats' names.
fn format_of(start: &[u8]) -> Option<Format> {
    let format = |media_type, longest_side| Some(Format { media_type, longest_side });
    match start {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => {
            format("image/png", longest_png_side)
        }
        [0xFF, 0xD8, 0xFF, ..] => format("image/jpeg", longest_jpeg_side),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => format("image/gif", longest_gif_side),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            format("image/webp", longest_webp_side)
        }
        _ => None,
    }
}

fn longest_gif_side(bytes: &[u8]) -> Option<u32> {
    let (sides, _) = bytes.get(6..10)?.as_chunks();
    sides.iter().map(|&side| u16::from_le_bytes(side).into()).max()
}

/// The first chunk is lossy, lossless or extended, and each packs the sides in its own way.
fn longest_webp_side(bytes: &[u8]) -> Option<u32> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (width, height) = match bytes.get(12..16)? {
        b"VP8 " => (word(26)? & 0x3FFF, word(26)? >> 16 & 0x3FFF),
        b"VP8L" => (1 + (word(21)? & 0x3FFF), 1 + (word(21)? >> 14 & 0x3FFF)),
        b"VP8X" => (1 + (word(23)? >> 8), 1 + (word(26)? >> 8)),
        _ => return None,
    };
    Some(width.max(height))
}

/// The first chunk, `IHDR`, starts with the width and the height.
fn longest_png_side(bytes: &[u8]) -> Option<u32> {
    let (sides, _) = bytes.get(12..24)?.strip_prefix(b"IHDR")?.as_chunks();
    sides.iter().copied().map(u32::from_be_bytes).max()
}

/// Walks the segments up to a start of frame, which holds the height and the width.
fn longest_jpeg_side(bytes: &[u8]) -> Option<u32> {
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xFF, 0xC0..=0xC2, _, _, _, h0, h1, w0, w1, ..] => {
                return Some(u16::from_be_bytes([h0, h1]).max(u16::from_be_bytes([w0, w1])).into());
            }
            [0xFF, 0xFF, ..] => &rest[1..],
            [0xFF, _, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => return None,
        };
    }
}
