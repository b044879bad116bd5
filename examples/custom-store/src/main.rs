//! Serves the store on standard input and output, which makes it a subject for the harness.

mod table;

use std::io::{self, stdin, stdout};

use pathwarden::handler::Handler;

fn main() -> io::Result<()> {
    Handler::new(table::Table::default()).serve(stdin().lock(), stdout().lock())
}
