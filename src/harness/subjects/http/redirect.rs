//! Follows a redirect, if it stays on the subject.

use std::sync::LazyLock;

use regex::Regex;

use super::request::{Request, keep_framing};
use crate::harness::model::http::HOST;
use crate::harness::transport::http::Response;

/// What to send after `response` to `request`, if anything. A redirect after a form only says that
/// the form was taken, and the page that follows would hide the answer.
pub(super) fn follow(request: &Request, response: &Response) -> Option<Request> {
    let is_repeatable = ["GET", "HEAD", "PROPFIND"].contains(&request.method.as_str());
    match response.status? {
        301..=303 if is_repeatable => {}
        307 | 308 => {}
        _ => return None,
    }
    let target = resolve(&request.target, response.header("location")?)?;
    (target != request.target).then(|| Request { target, ..request.clone() })
}

/// Whether `response` is a form for a password that a redirect has led to, or a redirect that is not
/// followed to a place that is named like a login.
pub(super) fn ends_at_login(response: &Response, was_redirected: bool) -> bool {
    static PASSWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)type\s*=\s*["']?password"#).expect("a valid pattern"));
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i)log[-_]?in|sign[-_]?in|authori[sz]e").expect("a valid pattern")
    });
    was_redirected && PASSWORD.is_match(&response.body)
        || matches!(response.status, Some(300..400))
            && response.header("location").is_some_and(|place| LOGIN.is_match(place))
}

/// The target that `reference` names on the page at `base`, unless that is on another host. Dots are
/// removed only from a relative reference, so what the subject spells out goes back as it came.
pub(super) fn resolve(base: &str, reference: &str) -> Option<String> {
    let own = format!("http://{HOST}");
    let reference = keep_framing(reference.split('#').next()?, " ");
    if let Some(rest) = reference.strip_prefix(&own) {
        return rest.starts_with('/').then(|| rest.into());
    }
    if reference.starts_with("//") || reference.split(['/', '?']).next()?.contains(':') {
        return None;
    }
    if reference.starts_with('/') {
        return Some(reference);
    }
    let page = base.strip_prefix(&own).unwrap_or(base).split('?').next()?;
    let mut names: Vec<&str> = page.split('/').collect();
    let mut rest = reference.as_str();
    if rest.is_empty() || rest.starts_with('?') {
        return Some(format!("{page}{rest}"));
    }
    names.pop();
    while let Some((dots @ ("." | ".."), after)) = rest.split_once('/') {
        names.truncate(if dots == ".." { names.len().max(2) - 1 } else { names.len() });
        rest = after;
    }
    Some(format!("{}/{rest}", names.join("/")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_references_to_the_subject_are_resolved() {
        for (reference, target) in [
            ("http://127.0.0.1:{port}/x/../y", Some("/x/../y")),
            ("/x y#z", Some("/x%20y")),
            ("c/", Some("/a/c/")),
            ("./../../c", Some("/c")),
            ("?r", Some("/a/b?r")),
            ("http://127.0.0.1:{port}@other.invalid/", None),
            ("http://127.0.0.1:1/", None),
            ("//other.invalid/", None),
            ("mailto:x", None),
        ] {
            assert_eq!(super::resolve("/a/b?q", reference).as_deref(), target, "{reference}");
        }
    }
}
