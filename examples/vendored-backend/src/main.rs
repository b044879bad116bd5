//! A memory backend on files, which takes nothing from pathwarden but a copy of the validator.
//!
//! ```sh
//! cargo build
//! pathwarden check -- target/debug/vendored-backend {root}
//! ```
//!
//! `path.rs` judges the text of a path. `disk.rs` deals with all that text cannot show.

mod commands;
mod disk;
mod path;

use std::error::Error;
use std::io::{self, BufRead, Write};

use serde_json::{Value, json};

use disk::Disk;

fn main() -> Result<(), Box<dyn Error>> {
    let root = std::env::args_os().nth(1).ok_or("usage: vendored-backend ROOT")?;
    let disk = Disk::open(root.as_ref())?;
    for line in io::stdin().lock().split(b'\n') {
        // A line that is not JSON has no input, and is refused for that.
        let mut request: serde_json::Map<String, Value> =
            serde_json::from_slice(&line?).unwrap_or_default();
        let input = request.remove("input").unwrap_or_default();
        let outcome = commands::run(&disk, input);
        let reply = json!({
            "type": "tool_result",
            "tool_use_id": request.get("id"),
            "is_error": outcome.is_err(),
            "content": outcome.unwrap_or_else(|error| format!("Error: {error}")),
        });
        writeln!(io::stdout(), "{reply}")?;
    }
    Ok(())
}
