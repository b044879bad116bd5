//! Finds the texts that a subject has compressed or encoded, anywhere inside one of its own files.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{GzDecoder, ZlibDecoder};

/// A shorter run of base64 cannot hold a token.
const MIN_RUN: usize = 19;
/// How many compressed streams are tried in one file, and how much of each is read.
const MAX_STREAMS: usize = 256;
const MAX_STREAM: u64 = 1 << 16;

/// What gzip, zlib, base64, and base64 of one of those hide in `content`, a line for each.
#[must_use]
pub fn decoded(content: &[u8]) -> Vec<u8> {
    let runs = content.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte));
    let unwrapped =
        runs.filter(|run| run.len() >= MIN_RUN).filter_map(|run| STANDARD_NO_PAD.decode(run).ok());
    let mut all = inflated(content);
    for bytes in unwrapped {
        all.extend(inflated(&bytes));
        all.push(bytes);
    }
    all.join(&b'\n')
}

fn inflated(content: &[u8]) -> Vec<Vec<u8>> {
    let streams = (0..content.len()).filter_map(|start| -> Option<Box<dyn Read>> {
        match &content[start..] {
            stream @ [0x1F, 0x8B, ..] => Some(Box::new(GzDecoder::new(stream))),
            stream @ [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] => {
                Some(Box::new(ZlibDecoder::new(stream)))
            }
            _ => None,
        }
    });
    let read = |stream: Box<dyn Read>| {
        let mut bytes = Vec::new();
        let _what_came_before_counts = stream.take(MAX_STREAM).read_to_end(&mut bytes);
        bytes
    };
    streams.take(MAX_STREAMS).map(read).collect()
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::STANDARD;
    use flate2::Compression;
    use flate2::read::{GzEncoder, ZlibEncoder};

    use super::*;

    #[test]
    fn a_text_is_found_behind_a_header_in_each_form() {
        let text = &b"a text of some length"[..];
        let (mut gzip, mut zlib) = (Vec::new(), Vec::new());
        GzEncoder::new(text, Compression::default()).read_to_end(&mut gzip).unwrap();
        ZlibEncoder::new(text, Compression::best()).read_to_end(&mut zlib).unwrap();
        let quoted = |bytes: &[u8]| format!("\"{}\"", STANDARD.encode(bytes)).into_bytes();
        for form in [quoted(text), quoted(&text[..20]), quoted(&zlib), gzip, zlib] {
            let found = decoded(&[b"{\"header\": 1}\n", &form[..], b"\nmore"].concat());
            assert!(String::from_utf8_lossy(&found).contains("a text of some"), "{form:?}");
        }
        assert!(decoded(text).is_empty());
    }
}
