//! What the user reads when a promise breaks.

use std::cell::RefCell;
use std::sync::Once;
use std::{fmt, panic};

/// A headline, and labelled facts below it.
#[derive(Debug)]
pub(super) struct Failure {
    pub(super) headline: &'static str,
    facts: Vec<(&'static str, String)>,
}

impl Failure {
    pub(super) fn new(headline: &'static str) -> Self {
        Self { headline, facts: Vec::new() }
    }

    pub(super) fn with(mut self, label: &'static str, fact: impl Into<String>) -> Self {
        self.facts.push((label, fact.into()));
        self
    }

    /// Shows `text` as a Rust literal, so that it can be pasted and cannot drive a terminal.
    pub(super) fn quoting(self, label: &'static str, text: &str) -> Self {
        self.with(label, format!("{text:?}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pathwarden: {}", self.headline)?;
        for (label, fact) in &self.facts {
            for (number, line) in fact.lines().enumerate() {
                write!(f, "\n  {:<10}{line}", if number == 0 { label } else { "" })?;
            }
        }
        Ok(())
    }
}

/// Runs the user's code, and prints `input` if that panics.
///
/// It takes a panic hook, since libFuzzer's own hook aborts before anything could be caught.
pub(super) fn naming_input<T>(input: &str, call: impl FnOnce() -> T) -> T {
    thread_local!(static INPUT: RefCell<Option<String>> = const { RefCell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let Ok(Some(input)) = INPUT.try_with(RefCell::take) {
                eprintln!("pathwarden: the code under test panics on {input:?}");
            }
            earlier(info);
        }));
    });
    INPUT.set(Some(input.into()));
    let result = call();
    INPUT.set(None);
    result
}
