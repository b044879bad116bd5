//! Reads the UTF-16 that Windows PowerShell and Notepad write. Nothing is ever written back.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

const CHUNK_BYTES: u64 = 8192;

type ToUnit = fn([u8; 2]) -> u16;

/// Streams UTF-16 as UTF-8, and any other file as it is.
pub(crate) fn as_utf8<'a>(file: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut file = BufReader::new(file);
    Ok(match byte_order(file.fill_buf()?) {
        None => Box::new(file),
        Some(to_unit) => {
            let decoder = Decoder { file, to_unit, held: None, decoded: VecDeque::new() };
            Box::new(BufReader::new(decoder))
        }
    })
}

/// Two bytes can be chance, so a BOM counts only with some ASCII after it, such as a line's end.
fn byte_order(start: &[u8]) -> Option<ToUnit> {
    let (bom, units) = start.as_chunks().0.split_first()?;
    let to_unit: ToUnit = match bom {
        // With two zero bytes after it, this is the BOM of UTF-32.
        [0xFF, 0xFE] if units.first() != Some(&[0, 0]) => u16::from_le_bytes,
        [0xFE, 0xFF] => u16::from_be_bytes,
        _ => return None,
    };
    units.iter().any(|&unit| matches!(to_unit(unit), 0x0A | 0x20..=0x7E)).then_some(to_unit)
}

struct Decoder<R> {
    file: R,
    to_unit: ToUnit,
    /// The first half of a surrogate pair that the last chunk ended in.
    held: Option<u16>,
    decoded: VecDeque<u8>,
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.is_empty() {
            let mut chunk = Vec::new();
            let length = self.file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            let (pairs, odd_byte) = chunk.as_chunks();
            let mut units = Vec::from_iter(self.held.take());
            units.extend(pairs.iter().copied().map(self.to_unit));
            units.extend(odd_byte.iter().map(|_| 0xFFFD));
            if length as u64 == CHUNK_BYTES {
                self.held = units.pop_if(|unit| matches!(unit, 0xD800..=0xDBFF));
            }
            self.decoded = String::from_utf16_lossy(&units).into_bytes().into();
        }
        self.decoded.read(buffer)
    }
}
