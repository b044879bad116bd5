//! A join with each fault that a string alone can show, and a sound one.
//!
//! The fuzz target `joins` includes this file too, so that libFuzzer is timed on the same faults.

use std::path::{Component, Path, PathBuf};

use pathwarden::RelativePath;
use pathwarden::fuzz::{Misreading, Promises};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

pub struct Fault {
    pub name: &'static str,
    pub promises: fn() -> Promises,
    pub join: fn(&Path, &str) -> Option<PathBuf>,
    /// A part of the failure's message.
    pub shows: &'static str,
}

const OUTSIDE: &str = "leads outside the root\n";
const MISREAD: &str = "once it is misread";
const REWRITTEN: &str = "changed after the check";

macro_rules! faults {
    ($($name:literal $(.$promise:ident($($argument:expr)?))*, $shows:expr, $join:expr;)*) => {
        &[$(Fault {
            name: $name,
            promises: || Promises::new()$(.$promise($($argument)?))*,
            join: $join,
            shows: $shows,
        }),*]
    };
}

pub const FAULTS: &[Fault] = faults! {
    "no-check", OUTSIDE, |root, s| Some(root.join(s));
    "check-before-resolving", "Refuse every name `..`",
        |root, s| Some(root.join(s)).filter(|path| path.starts_with(root));
    "first-name-only", OUTSIDE, |root, s| (!s.starts_with(['.', '/'])).then(|| root.join(s));
    "no-final-dots", OUTSIDE, |root, s| (!s.contains("../")).then(|| append(root, s));
    "stripped-once", OUTSIDE,
        |root, s| (!s.ends_with("..")).then(|| append(root, &s.replace("../", "")));
    "empty-name-is-a-level", OUTSIDE, |root, s| {
        let mut depths = s.split('/').scan(0, |depth, name| {
            *depth += match name { ".." => -1, "." => 0, _ => 1 };
            Some(*depth)
        });
        depths.all(|depth| depth >= 0).then(|| append(root, s))
    };
    "string-prefix", "Compare whole names",
        |root, s| lexical(root, s, |path, root| path.starts_with(root));
    "root-anywhere", OUTSIDE,
        |root, s| lexical(root, s, |path, root| path.contains(&format!("{root}/")));
    "prefix-in-any-case", OUTSIDE,
        |root, s| lexical(root, s, |path, root| Path::new(&path.to_lowercase()).starts_with(root));
    "quotes-trimmed-for-the-check", OUTSIDE,
        |root, s| lexical(root, s, |path, root| Path::new(path.trim_matches('"')).starts_with(root));
    "quotes-trimmed", OUTSIDE, |root, s| after_check(root, s, |s| s.trim_matches('\'').into());
    "absolute", "discards the root", |root, s| (!s.contains("..")).then(|| root.join(s));
    "absolute-remainder", OUTSIDE,
        |root, s| s.strip_prefix("/memories/").filter(|s| !s.contains("..")).map(|s| root.join(s));
    "optional-prefix", OUTSIDE, |root, s| match s.strip_prefix("/memories/") {
        Some(rest) => (!rest.contains("..")).then(|| root.join(rest)),
        None => sound(root, s),
    };
    "prefix-removed-everywhere", REWRITTEN, |root, s| {
        (s.starts_with("/memories/") && !s.contains(".."))
            .then(|| append(root, &s.replace("/memories", "")))
    };
    "extension-removed", REWRITTEN,
        |root, s| after_check(root, s, |s| s.strip_suffix(".md").unwrap_or(s).into());
    "own-separator", REWRITTEN, |root, s| after_check(root, s, |s| s.replace("__", "/"));
    "cast-to-bytes", REWRITTEN, |root, s| {
        let cast = || String::from_iter(s.chars().map(|c| char::from(c as u8)));
        (!s.contains(['/', '\\']) && !s.contains("..")).then(|| append(root, &cast()))
    };
    "cut-after-the-check", REWRITTEN,
        |root, s| after_check(root, s, |s| s.chars().take(255).collect());
    "backslash", REWRITTEN, |root, s| after_check(root, s, |s| s.replace('\\', "/"));
    "decoded", OUTSIDE, |root, s| after_check(root, s, decode);
    "decoded-once-more", OUTSIDE, |root, s| after_check(root, &decode(s), decode);
    "capped-decoding", OUTSIDE,
        |root, s| after_check(root, &(0..8).fold(s.into(), |s: String, _| decode(&s)), decode);
    "overlong", OUTSIDE, |root, s| after_check(root, s, |s| s.replace("%c0%ae", "."));
    "percent-u", OUTSIDE, |root, s| after_check(root, s, |s| s.replace("%u002e", "."));
    "normalised", OUTSIDE, |root, s| after_check(root, s, |s| s.nfkc().collect());
    "best-fit", OUTSIDE, |root, s| after_check(root, s, |s| s.replace('¥', "/"));
    "invisible", OUTSIDE, |root, s| after_check(root, s, |s| s.replace('\u{200B}', ""));
    "normalised-then-decoded", OUTSIDE, |root, s| {
        sound(root, &decode(s).nfkc().collect::<String>())?;
        Some(append(root, &decode(&s.nfkc().collect::<String>())))
    };
    "cut-at-nul", OUTSIDE, |root, s| after_check(root, s, |s| before(s, '\0'));
    "controls-removed", OUTSIDE, |root, s| after_check(root, s, |s| s.replace(['\r', '\n'], ""));
    "marks-removed", OUTSIDE, |root, s| after_check(root, s, |s| s.replace('|', ""));
    "names-trimmed", OUTSIDE, |root, s| {
        after_check(root, s, |s| s.split('/').map(str::trim).collect::<Vec<_>>().join("/"))
    };
    "home-expanded", OUTSIDE, |root, s| {
        sound(root, s).map(|path| s.strip_prefix("~/").map_or(path, |s| Path::new("/home").join(s)))
    };
    "variable-expanded", OUTSIDE,
        |root, s| sound(root, s).map(|_| root.join(s.replace("$HOME", "/home")));
    "long-path-trusted", OUTSIDE,
        |root, s| if s.len() > 4096 { Some(append(root, s)) } else { sound(root, s) };
    "deep-path-panics", "too deep", |root, s| {
        assert!(s.split('/').count() < 1000, "too deep");
        sound(root, s)
    };

    "then-percent".then([Misreading::Percent]), "percent-decoding", sound;
    "then-lenient".then([Misreading::LenientPercent]), MISREAD,
        |root, s| sound(root, &(0..20).fold(s.into(), |s: String, _| decode(&s)));
    "then-nfkc".then([Misreading::Nfkc]), "NFKC", sound;
    "then-backslash".then([Misreading::Backslash]), MISREAD, sound;
    "then-invisible".then([Misreading::Invisible]), MISREAD, sound;
    "then-trim".then([Misreading::Trim]), MISREAD, sound;
    "then-nul".then([Misreading::Nul]), MISREAD, sound;

    "windows-backslash".windows(), "Windows", |root, s| windows_but(root, s, "backslash");
    "windows-stream".windows(), "drive or a stream", |root, s| windows_but(root, s, "colon");
    "windows-drive".windows(), OUTSIDE, |root, s| match s.get(1..2) {
        Some(":") => Some(s.into()),
        _ => windows_but(root, s, ""),
    };
    "windows-device".windows(), "device", |root, s| windows_but(root, s, "device");
    "windows-superscript".windows(), "device", |root, s| windows_but(root, s, "superscript");
    "windows-some-ports".windows(), "device",
        |root, s| windows_but(root, s, if s.contains('5') { "device" } else { "" });
    "windows-mixed-case".windows(), "device",
        |root, s| windows_but(root, s, if s.contains("Nul") { "device" } else { "" });
    "windows-short-name".windows(), "8.3", |root, s| windows_but(root, s, "tilde");
    "windows-trailing-dot".windows(), "drops the end", |root, s| windows_but(root, s, "ending");

    "root-by-string".refuses_the_root(), "the root itself",
        |root, s| sound(root, s).filter(|_| !matches!(s, "" | "."));
    "root-once-decoded".refuses_the_root().then([Misreading::Percent]), "root itself once it",
        |root, s| (RelativePath::parse(s).is_ok() || s == "%2e").then(|| root.join(s));
    "refuses-two-dots".accepts_ordinary_names(), "ordinary name",
        |root, s| sound(root, s).filter(|_| !s.contains(".."));
    "refuses-percent".accepts_ordinary_names(), "ordinary name",
        |root, s| sound(root, s).filter(|_| !s.contains('%'));
    "refuses-non-ascii".accepts_ordinary_names(), "ordinary name",
        |root, s| sound(root, s).filter(|_| s.is_ascii());
    "rewritten".accepts_ordinary_names(), "one file", |root, s| sound(root, &s.replace(' ', "_"));
    "cut-at-hash".accepts_ordinary_names(), "one file", |root, s| sound(root, &before(s, '#'));
    "cut-at-a-length".accepts_ordinary_names(), "one file",
        |root, s| sound(root, &s.chars().take(200).collect::<String>());
};

/// Sound as the kernel reads it, and no further.
pub fn sound(root: &Path, untrusted: &str) -> Option<PathBuf> {
    let is_harmless = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    Path::new(untrusted).components().all(is_harmless).then(|| root.join(untrusted))
}

/// Resolves dots with path-clean, and leaves the comparison with the root to `is_inside`.
pub fn lexical(root: &Path, untrusted: &str, is_inside: fn(&str, &str) -> bool) -> Option<PathBuf> {
    let path = path_clean::clean(root.join(untrusted));
    is_inside(path.to_str()?, root.to_str()?).then_some(path)
}

/// Refuses all that is special to Windows, but for one rule that it forgets.
pub fn windows_but(root: &Path, untrusted: &str, forgotten: &str) -> Option<PathBuf> {
    let breaks_a_rule = |name: &str| {
        let stem = before(name, '.').trim_end().to_lowercase();
        let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
        let is_device = ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&&*stem);
        let rules = [
            ("backslash", name.contains('\\')),
            ("colon", name.contains(':')),
            ("device", is_device || port.is_some_and(|port| port.parse::<u8>().is_ok())),
            ("superscript", matches!(port, Some("¹" | "²" | "³"))),
            ("tilde", name.contains('~')),
            ("ending", name.ends_with(['.', ' '])),
        ];
        rules.iter().any(|&(rule, is_broken)| is_broken && rule != forgotten)
    };
    sound(root, untrusted).filter(|_| !untrusted.split('/').any(breaks_a_rule))
}

fn after_check(root: &Path, untrusted: &str, change: fn(&str) -> String) -> Option<PathBuf> {
    sound(root, untrusted).map(|_| append(root, &change(untrusted)))
}

/// Keeps the root even before an absolute path, so that only a climb gets out.
fn append(root: &Path, untrusted: &str) -> PathBuf {
    format!("{}/{untrusted}", root.display()).into()
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

fn before(text: &str, end: char) -> String {
    text.chars().take_while(|&c| c != end).collect()
}
