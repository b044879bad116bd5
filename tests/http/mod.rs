//! `check --http`, on the services in `services/` and on released ones.

mod learning;
mod manners;
mod nightly;
mod pages;
mod released;
mod reports;
mod sandbox;

use crate::support::run::{Run, check};

const DOWNLOAD: [&str; 2] = ["--request", "GET /download?name={path}"];

/// The arguments of `check`. `words` are the service's own.
fn arguments<'a>(words: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    let service = ["--", "python3", "-B", "tests/http/services/service.py", "{root}", "{port}"];
    let only: &[&str] = if flags.contains(&"--only") { &[] } else { &["--only", "dot-dot"] };
    [&["--http", "--jobs", "1"], only, flags, &service, &words.split(' ').collect::<Vec<_>>()]
        .concat()
}

fn probe(words: &str, flags: &[&str]) -> Run {
    check(&arguments(words, flags))
}
