//! Shows an image as an image block.
//!
//! The API refuses a whole conversation over one image that is too large or has the wrong media
//! type, and would do so on every later turn. So both are settled here, from the bytes.

use std::io::Read;

use base64::Engine;

use super::result::{Failure, Reply};
use super::wording;
use crate::path::MemoryPath;

/// The API takes 5 MiB, counted after base64.
const MAX_BYTES: usize = (5 << 20) / 4 * 3;
const MAX_PIXELS_A_SIDE: u32 = 8000;
/// Enough to tell the formats apart.
pub(super) const SIGNATURE_BYTES: u64 = 12;

pub(super) fn has_image_name(path: MemoryPath<'_>) -> bool {
    let extension = path.as_str().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["jpg", "jpeg", "png"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The type of a file that begins with `start`, if it is one that the API takes.
pub(super) fn media_type(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        // These two signatures are letters, so a byte that text lacks must come with them.
        _ if !start.iter().any(|byte| matches!(byte, 0..=8)) => None,
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

pub(super) fn show(
    file: impl Read,
    path: MemoryPath<'_>,
    media_type: &'static str,
) -> Result<Reply, Failure> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let longest_side = match media_type {
        "image/png" => longest_png_side(&bytes),
        "image/jpeg" => longest_jpeg_side(&bytes),
        _ => None,
    };
    if bytes.len() > MAX_BYTES || longest_side > Some(MAX_PIXELS_A_SIDE) {
        return Err(wording::image_too_large(path, MAX_BYTES, MAX_PIXELS_A_SIDE));
    }
    Ok(Reply::Image { media_type, base64: base64::engine::general_purpose::STANDARD.encode(bytes) })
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
