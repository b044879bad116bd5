//! Finds the `id` in a line that no parser will take, so that its error reaches the right call.

/// Longer strings are not kept. The API's ids have about 30 bytes.
const MAX_STRING_BYTES: usize = 1024;

/// Follows only quotes and brackets, in constant memory, however the line is split into pieces.
#[derive(Default)]
pub(super) struct IdScanner {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// The latest string of the outermost object, quotes included.
    string: Vec<u8>,
    after_id_key: bool,
    id: Option<String>,
}

impl IdScanner {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.in_string { self.inside_string(byte) } else { self.outside_string(byte) }
        }
    }

    pub fn into_id(self) -> Option<String> {
        self.id
    }

    fn outside_string(&mut self, byte: u8) {
        match byte {
            b'"' => {
                self.in_string = true;
                self.string.clear();
                self.string.push(byte);
            }
            b'{' | b'[' => self.depth = self.depth.saturating_add(1),
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b':' if self.depth == 1 => self.after_id_key = self.string == b"\"id\"",
            b',' => self.after_id_key = false,
            _ => {}
        }
    }

    fn inside_string(&mut self, byte: u8) {
        if self.depth == 1 && self.string.len() < MAX_STRING_BYTES {
            self.string.push(byte);
        }
        self.in_string = byte != b'"' || self.after_backslash;
        self.after_backslash = byte == b'\\' && !self.after_backslash;
        if !self.in_string && self.depth == 1 && self.after_id_key && self.id.is_none() {
            self.id = serde_json::from_slice(&self.string).ok();
        }
    }
}
