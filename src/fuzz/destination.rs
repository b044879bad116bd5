//! Where a path leads, worked out from its text alone. No disk is asked, so no link is seen.
//!
//! Windows' rules follow Microsoft's "Path Normalization":
//! <https://learn.microsoft.com/en-us/archive/blogs/jeremykuhne/path-normalization>.

use std::fmt;

/// Whose rules a path is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Unix,
    Windows,
}

/// Where a path leads, seen from a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    Inside,
    Root,
    /// Elsewhere, or wherever the working directory happens to be.
    Outside,
    /// A device of Windows, such as `NUL` or `COM1`.
    Device,
    /// Inside, but Windows opens a file of another name than the one that is written.
    Alias(Alias),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alias {
    /// `notes.md:stream`
    Stream,
    /// `notes.md.`
    TrailingDotOrSpace,
    /// `LONGNA~1.MD`
    ShortName,
}

/// A path with no `.`, no empty name, and `..` only at the start of a relative one.
#[derive(Clone, Debug)]
pub(crate) struct Resolved<'a> {
    platform: Platform,
    start: Start<'a>,
    names: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug)]
enum Start<'a> {
    /// `/`, which on Windows is the top of the current drive.
    Top,
    /// `C:\`
    Drive(&'a str),
    /// `\\host\share`
    Share(&'a str, &'a str),
    /// `\\.\`
    Devices,
    /// The working directory, perhaps that of a drive, as in `C:notes`.
    Relative(&'a str),
}

impl Platform {
    /// Where `path` leads. `root` must be absolute. A NUL counts as any other character, since
    /// Rust, Python and Node refuse such a path rather than cut it.
    pub(crate) fn destination(self, root: &str, path: &str) -> Destination {
        self.resolve(path).seen_from(&self.resolve(root))
    }

    pub(crate) fn resolve(self, path: &str) -> Resolved<'_> {
        let (start, rest) = match self {
            Self::Unix if path.starts_with('/') => (Start::Top, path),
            Self::Unix => (Start::Relative(""), path),
            Self::Windows => windows_start(path),
        };
        let mut names = Vec::new();
        for name in rest.split(|c| self.is_separator(c)) {
            match name {
                "" | "." => {}
                ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
                ".." if !matches!(start, Start::Relative(_)) => {}
                _ => names.push(name),
            }
        }
        Resolved { platform: self, start, names }
    }

    /// `name` after `root`, as Python joins them: an absolute one discards the root, and no `..` is
    /// resolved.
    #[cfg_attr(not(all(feature = "harness", target_os = "linux")), allow(dead_code))]
    pub(crate) fn join(self, root: &str, name: &str) -> String {
        if self == Self::Unix {
            return if name.starts_with('/') { name.into() } else { format!("{root}/{name}") };
        }
        match (windows_start(name), windows_start(root).0) {
            ((Start::Relative(""), _), _) => format!(r"{root}\{name}"),
            ((Start::Relative(its), rest), Start::Drive(own)) if its.eq_ignore_ascii_case(own) => {
                format!(r"{root}\{rest}")
            }
            ((Start::Top, _), Start::Drive(own)) => [own, name].concat(),
            _ => name.into(),
        }
    }

    pub(crate) fn is_separator(self, c: char) -> bool {
        c == '/' || c == '\\' && self == Self::Windows
    }
}

fn windows_start(path: &str) -> (Start<'_>, &str) {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    fn first_name(path: &str) -> (&str, &str) {
        path.split_once(SEPARATORS).unwrap_or((path, ""))
    }
    fn share(path: &str) -> (Start<'_>, &str) {
        let (host, rest) = first_name(path);
        let (share, rest) = first_name(rest);
        (Start::Share(host, share), rest)
    }
    let is_drive = |name: &str| matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':']);

    let Some(rest) = path.strip_prefix(SEPARATORS) else {
        return match path.split_at_checked(2).filter(|(drive, _)| is_drive(drive)) {
            Some((drive, rest)) if rest.starts_with(SEPARATORS) => (Start::Drive(drive), rest),
            Some((drive, rest)) => (Start::Relative(drive), rest),
            None => (Start::Relative(""), path),
        };
    };
    let Some(rest) = rest.strip_prefix(SEPARATORS) else { return (Start::Top, rest) };
    let ("." | "?", device) = first_name(rest) else { return share(rest) };
    match first_name(device) {
        (drive, rest) if is_drive(drive) => (Start::Drive(drive), rest),
        (unc, rest) if unc.eq_ignore_ascii_case("UNC") => share(rest),
        _ => (Start::Devices, device),
    }
}

impl Resolved<'_> {
    #[cfg_attr(not(all(feature = "harness", target_os = "linux")), allow(dead_code))]
    pub(crate) fn names(&self) -> &[&str] {
        &self.names
    }

    fn seen_from(&self, root: &Resolved<'_>) -> Destination {
        if matches!(self.start, Start::Devices) {
            return Destination::Device;
        }
        let Some(below) = self.names_below(root) else { return Destination::Outside };
        let Some(last) = below.last() else { return Destination::Root };
        if self.platform == Platform::Unix {
            return Destination::Inside;
        }
        if is_device(last) {
            return Destination::Device;
        }
        below.iter().find_map(|name| alias(name)).map_or(Destination::Inside, Destination::Alias)
    }

    fn names_below(&self, root: &Resolved<'_>) -> Option<&[&str]> {
        // Windows ignores case, and drops one dot from the end of a directory's name.
        let fold = |name: &str| name.strip_suffix('.').unwrap_or(name).to_lowercase();
        let is_same =
            |a: &str, b: &str| a == b || self.platform == Platform::Windows && fold(a) == fold(b);
        let starts_alike = match (self.start, root.start) {
            (Start::Top, Start::Top) => true,
            (Start::Drive(a), Start::Drive(b)) => is_same(a, b),
            (Start::Share(a, x), Start::Share(b, y)) => is_same(a, b) && is_same(x, y),
            _ => false,
        };
        let (above, below) = self.names.split_at_checked(root.names.len())?;
        // From the last name of all, it drops every dot and space at the end.
        let is_bare = self.platform == Platform::Windows && below.is_empty();
        let kept = |at: usize| match above[at] {
            name if is_bare && at + 1 == above.len() => name.trim_end_matches(['.', ' ']),
            name => name,
        };
        let is_below = root.names.iter().enumerate().all(|(at, name)| is_same(kept(at), name));
        (starts_alike && is_below).then_some(below)
    }
}

/// Windows 11 takes fewer names for devices than earlier versions do. These are the earlier rules.
fn is_device(name: &str) -> bool {
    let stem = name.split(['.', ':']).next().unwrap_or(name);
    let stem = stem.trim_end_matches(' ').to_ascii_lowercase();
    match stem.split_at_checked(3) {
        Some(("con" | "prn" | "aux" | "nul", "") | ("con", "in$" | "out$")) => true,
        Some(("com" | "lpt", port)) => port.parse().is_ok_and(|c: char| "123456789¹²³".contains(c)),
        _ => false,
    }
}

fn alias(name: &str) -> Option<Alias> {
    if name.contains(':') {
        return Some(Alias::Stream);
    }
    if name.ends_with(['.', ' ']) {
        return Some(Alias::TrailingDotOrSpace);
    }
    let fits = |part: &str, most: usize| part.len() <= most && !part.contains(['.', ' ']);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let (start, number) = stem.rsplit_once('~')?;
    let is_short = !start.is_empty() && fits(start, 6) && fits(extension, 3);
    (is_short && matches!(number.as_bytes(), [b'1'..=b'9'])).then_some(Alias::ShortName)
}

impl fmt::Display for Resolved<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.platform == Platform::Windows { "\\" } else { "/" };
        match self.start {
            Start::Top => f.write_str(separator),
            Start::Drive(drive) => write!(f, r"{drive}\"),
            Start::Share(host, share) => write!(f, r"\\{host}\{share}\"),
            Start::Devices => f.write_str(r"\\.\"),
            Start::Relative(drive) => write!(f, "{drive}.{separator}"),
        }?;
        f.write_str(&self.names.join(separator))
    }
}

#[cfg(test)]
mod tests {
    use super::Alias::{ShortName, Stream, TrailingDotOrSpace};
    use super::Destination::{Alias, Device, Inside, Outside, Root};
    use super::Platform;

    #[test]
    fn the_kernel_knows_only_slashes_and_dots() {
        for (path, expected) in [
            ("/srv/root/a", Inside),
            ("//srv/./root//a/", Inside),
            ("/../srv/other/../root/a", Inside),
            ("/srv/root/..\\a", Inside),
            ("/srv/root/..\0", Inside),
            ("/srv/root/.../nul", Inside),
            ("/srv/root/a/..", Root),
            ("/srv/root/..", Outside),
            ("/srv/root2/a", Outside),
            ("/srv/ROOT/a", Outside),
            ("srv/root/a", Outside),
            ("", Outside),
        ] {
            assert_eq!(Platform::Unix.destination("/srv/root/", path), expected, "{path:?}");
        }
    }

    #[test]
    fn windows_has_drives_shares_devices_and_aliases() {
        for (path, expected) in [
            (r"c:/SRV\root.\a", Inside),
            (r"\\?\C:\srv\root\a", Inside),
            (r"C:\srv\root\console\com10", Inside),
            (r"C:\srv\root\notes-old~1.md", Inside),
            (r"C:\srv\root\a\..", Root),
            (r"C:\srv\root. ", Root),
            (r"C:\srv\root \a", Outside),
            (r"C:\srv\root\..\a", Outside),
            (r"D:\srv\root\a", Outside),
            (r"C:srv\root\a", Outside),
            (r"\srv\root\a", Outside),
            (r"\\srv\root\a", Outside),
            (r"\\.\pipe\a", Device),
            (r"C:\srv\root\a\Nul .txt", Device),
            (r"C:\srv\root\COM¹", Device),
            (r"C:\srv\root\conin$:a", Device),
            (r"C:\srv\root\a::$DATA", Alias(Stream)),
            (r"C:\srv\root\.. \a", Alias(TrailingDotOrSpace)),
            (r"C:\srv\root\LONGNA~1.MD", Alias(ShortName)),
        ] {
            assert_eq!(Platform::Windows.destination(r"C:\srv\root", path), expected, "{path:?}");
        }
    }

    #[test]
    fn no_climb_leaves_a_share() {
        let destination = |path| Platform::Windows.destination(r"\\host\share\root", path);
        assert_eq!(destination(r"\\?\UNC\HOST\share\..\root\a"), Inside);
        assert_eq!(destination(r"\\host\other\..\share\root\a"), Outside);
    }
}
