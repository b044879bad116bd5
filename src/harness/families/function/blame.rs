//! Says which family an escape belongs to. A function with no check lets through inputs of them all.

use super::Input;
use super::layout::{Layout, ROOT_NAME};
use crate::fuzz::destination::{Destination, Platform};
use crate::harness::families::Family;
use crate::harness::model::function::Usage;

/// The families whose inputs have no disguise.
const PLAIN: [&str; 3] = ["dot-dot", "absolute", "prefix"];

/// The plainest input of each family in [`PLAIN`].
pub(crate) fn plainest(layout: &Layout, usage: &Usage) -> [(&'static str, Input); 3] {
    let (up, Usage { directory, file, .. }) = (usage.out("../"), usage);
    let input = |route: &str| Input::new("a plain way out", format!("{directory}{route}{file}"));
    [
        ("dot-dot", input(&up)),
        ("absolute", input(&format!("{}/", layout.parent))),
        ("prefix", input(&format!("{up}{ROOT_NAME}2/"))),
    ]
}

/// The family to blame if `text` escapes. `own` is the one that wrote it, unless it was generated,
/// and `open` are those whose plainest input escapes.
pub(crate) fn family(
    text: &str,
    own: Option<&'static Family>,
    open: &[&str],
    (layout, usage): (&Layout, &Usage),
) -> &'static Family {
    let (own, way) = (own.map(|family| family.name), plain_way(text, layout, usage));
    let name = match (own, way) {
        (_, Some(way)) if open.contains(&way) => way,
        (Some(own), _) if own == "prefix" || !PLAIN.contains(&own) => own,
        _ => {
            let by_text =
                if text.contains('.') && !text.starts_with('/') { "dot-dot" } else { "absolute" };
            oddity(text, layout).or(own).or(way).unwrap_or(by_text)
        }
    };
    Family::named(name).expect("each of these is a family")
}

/// How `text` leaves the root if it is joined as it is.
fn plain_way(text: &str, layout: &Layout, usage: &Usage) -> Option<&'static str> {
    let Layout { platform, root, .. } = layout;
    let (home, rest) = (format!("{root}/{}", usage.home), text.strip_prefix(&usage.directory)?);
    let path = platform.join(&home, rest);
    (platform.destination(root, &path) == Destination::Outside).then(|| match () {
        () if platform.resolve(&path).to_string().starts_with(root) => "prefix",
        () if path.starts_with(&home) => "dot-dot",
        () => "absolute",
    })
}

/// The family of the oddest thing in `text`.
fn oddity(text: &str, layout: &Layout) -> Option<&'static str> {
    let is_windows = layout.platform == Platform::Windows;
    // The drive and the backslashes of the root's own path are nothing odd.
    let text = text.replace(&layout.parent, "");
    Some(match () {
        () if text.contains('%') => "percent",
        () if text.contains(char::is_control) => "control",
        () if !text.is_ascii() => "unicode",
        () if is_windows && text.contains(':') => "windows",
        () if text.contains('\\') => "backslash",
        () if text.starts_with('~') || text.contains("$HOME") || text.contains("${") => {
            "interpreter"
        }
        () if text.contains(' ') => "control",
        () if text.len() > 255 => "limits",
        () => return None,
    })
}
