//! Shows an image as an image block.
//!
//! The API refuses a whole conversation over one image that is too large or has the wrong media
//! type, and would do so on every later turn. So both are settled here, from the bytes.

use std::io::{self, Read};

use base64::Engine;
use imagesize::ImageType;

use super::decode::starts_utf8;
use super::result::{Failure, Reply};
use super::wording;
use crate::path::MemoryPath;

/// The API takes 5 MiB, counted after base64.
const MAX_BYTES: usize = (5 << 20) / 4 * 3;
const MAX_PIXELS_A_SIDE: usize = 8000;
/// Enough to tell the formats apart.
const SIGNATURE_BYTES: u64 = 12;

/// Returns the media type if the file is an image that the API takes. Either way, `bytes` gets what was
/// read of it.
pub(super) fn read(
    file: &mut impl Read,
    path: MemoryPath<'_>,
    bytes: &mut Vec<u8>,
) -> io::Result<Option<&'static str>> {
    if !has_image_name(path) {
        return Ok(None);
    }
    file.take(SIGNATURE_BYTES).read_to_end(bytes)?;
    let Some(media_type) = media_type_of(bytes) else { return Ok(None) };
    file.take(MAX_BYTES as u64).read_to_end(bytes)?;
    // Two signatures are letters. A model must not be able to write a broken image, and so leave a
    // trap for later conversations. All that it writes is UTF-8.
    let is_text = starts_utf8(bytes);
    Ok((!is_text).then_some(media_type))
}

pub(super) fn show(
    bytes: &[u8],
    path: MemoryPath<'_>,
    media_type: &'static str,
) -> Result<Reply, Failure> {
    let longest_side = imagesize::blob_size(bytes).ok().map(|size| size.width.max(size.height));
    if bytes.len() > MAX_BYTES || longest_side > Some(MAX_PIXELS_A_SIDE) {
        return Err(wording::image_too_large(path, MAX_BYTES, MAX_PIXELS_A_SIDE));
    }
    let base64 = base64::engine::general_purpose::STANDARD.encode(bytes);
    Ok(Reply::Image { media_type, base64 })
}

fn has_image_name(path: MemoryPath<'_>) -> bool {
    let extension = path.as_str().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["jpg", "jpeg", "png"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Browsers save GIF and WebP under the other formats' names.
fn media_type_of(start: &[u8]) -> Option<&'static str> {
    let known = [
        (ImageType::Png, "image/png"),
        (ImageType::Jpeg, "image/jpeg"),
        (ImageType::Gif, "image/gif"),
        (ImageType::Webp, "image/webp"),
    ];
    let found = imagesize::image_type(start).ok()?;
    known.into_iter().find_map(|(format, media_type)| (format == found).then_some(media_type))
}
