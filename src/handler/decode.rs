//! Turns a file as people save it into UTF-8. Nothing is ever written back.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Drops a BOM, and decodes the UTF-16 that one announces. Any other file passes as it is.
pub(crate) fn as_utf8(file: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

/// Whether `start` is UTF-8, but for a last character that may be cut short.
pub(crate) fn starts_utf8(start: &[u8]) -> bool {
    str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none())
}
