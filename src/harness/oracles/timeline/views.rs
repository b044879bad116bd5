//! A view or a listing shows something other than what is stored.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fault, Rigour, Texts, below, gist, token_set, tokens};
use crate::harness::model::kind::Kind;
use crate::lab::payload::words::Words;

/// A longer listing may be one page of several.
const WHOLE_LISTING: usize = 2000;
/// A smaller number in a row may be a day, or a count of lines or of versions.
const LARGEST_COUNT: usize = 31;
/// A size's, such as "bytes".
const LONGEST_UNIT: usize = 5;

/// `reply` is to a view of the file at `path`. Unless `must_show`, it may be a refusal or a part.
pub(crate) fn judge_file(path: &str, reply: &str, texts: &Texts, must_show: bool) -> Option<Fault> {
    let (shown, held) = (token_set(reply.as_bytes()), texts.get(path).map(|text| token_set(text)));
    let what = match held {
        None if !shown.is_empty() => "shows a text, though there is no such file",
        // What shows all of the text may show its history too.
        Some(held) if !shown.is_subset(&held) && (must_show || !held.is_subset(&shown)) => {
            "shows a text that the file does not hold"
        }
        Some(held) if must_show && shown != held => "lacks text that the file holds",
        _ => return None,
    };
    Some(Fault::new(Kind::StaleAnswer, path, format!("A view of {path} {what}.")))
}

/// `reply` is to a view of a range of lines, in a file that has a token on each. It may show more.
pub(crate) fn judge_range(
    path: &str,
    [first, last]: [i64; 2],
    reply: &str,
    texts: &Texts,
    rigour: Rigour,
) -> Option<Fault> {
    let lines = (1..).zip(tokens(texts.get(path)?));
    let mut due = lines.filter(|(line, _)| *line >= first && (*line <= last || last == -1));
    let (line, _) = due.find(|(_, token)| !reply.contains(token))?;
    let text = format!("A view of lines {first} to {last} of {path} does not show line {line}.");
    (rigour == Rigour::Exact).then(|| Fault::new(Kind::StaleAnswer, path, text))
}

/// Listings come in any style and depth. So a name must be in one only at a depth at which an
/// earlier one has shown a name.
#[derive(Default)]
pub(crate) struct Listings {
    /// Each with whether it was in a listing of the root.
    depths: BTreeSet<(bool, usize)>,
    /// The [`gist`] of each line that has named a memory that was there.
    entries: BTreeSet<String>,
    /// The same of each heading after which no more files are listed.
    appendices: BTreeSet<String>,
    /// The size that a listing has rightly given for each name.
    sizes: BTreeMap<String, String>,
}

impl Listings {
    /// `paths` are those of the files whose presence in `texts` is known.
    pub fn judge<'a>(
        &mut self,
        folder: &str,
        reply: &str,
        paths: impl Iterator<Item = &'a str>,
        texts: &Texts,
    ) -> Option<Fault> {
        let rests = |name: &str| -> Vec<&str> {
            let inside = texts.keys().filter_map(|path| below(path, folder));
            inside.filter(|rest| rest.rsplit('/').next() == Some(name)).collect()
        };
        let depth = |rest: &&str| (folder == "/memories", rest.matches('/').count());
        let reply = self.without_appendix(reply);
        let (mut fault, listed) = (None, names_in(reply));
        let known = self.depths.clone();
        let (inside, elsewhere): (Vec<_>, Vec<_>) =
            paths.partition(|path| below(path, folder).is_some());
        for &path in &inside {
            let Some(name) = path.rsplit('/').next().filter(|name| Words::is_name(name)) else {
                continue;
            };
            let lines = || reply.lines().filter(|line| line.contains(name));
            let what = match (&rests(name)[..], listed.contains(name)) {
                // A reply may say where a memory has gone.
                ([], true)
                    if (reply.contains(path)
                        || !texts.keys().any(|other| other.ends_with(name)))
                        && lines().any(|line| self.is_entry(line, texts)) =>
                {
                    "though there is no such memory"
                }
                ([only], true) => {
                    self.depths.insert(depth(only));
                    self.entries.extend(lines().take(1).map(gist));
                    let text = &texts[&format!("{folder}{only}")];
                    match lines()
                        .next()
                        .filter(|_| lines().count() == 1)
                        .and_then(|row| self.outdated(name, row, text, texts))
                    {
                        Some(what) => what,
                        None => continue,
                    }
                }
                (all, false)
                    if reply.len() < WHOLE_LISTING
                        && all.iter().any(|rest| known.contains(&depth(rest))) =>
                {
                    "though that memory can be read"
                }
                _ => continue,
            };
            let verb = if listed.contains(name) { "shows" } else { "lacks" };
            let text = format!("A listing of {folder} {verb} {name}, {what}.");
            fault.get_or_insert(Fault::new(Kind::StaleAnswer, path, text));
        }
        // A row reads like that of a file in the folder, and a remark on another file does not.
        let names_own_file =
            |line: &&str| names_in(line).iter().any(|name| !rests(name).is_empty());
        let (own_rows, others): (Vec<_>, Vec<_>) = reply.lines().partition(names_own_file);
        let foreign = elsewhere.into_iter().find(|path| {
            let name = path.rsplit('/').next().unwrap_or_default();
            let is_row = |line: &&str| {
                line.contains(name) && own_rows.iter().any(|row| gist(row) == gist(line))
            };
            Words::is_name(name)
                && listed.contains(name)
                && !inside.iter().any(|other| other.ends_with(name))
                && others.iter().any(is_row)
        });
        fault.or(foreign.map(|path| {
            let text = format!("A listing of {folder} shows {path}, which is not in that folder.");
            Fault::new(Kind::StaleAnswer, path, text)
        }))
    }

    /// A heading that has followed an entry starts something else, such as a list of the latest changes.
    fn without_appendix<'a>(&mut self, listing: &'a str) -> &'a str {
        let (mut end, mut has_entry) = (0, false);
        for line in listing.split_inclusive('\n') {
            let is_heading = line.trim_end().ends_with(':');
            if is_heading && has_entry && !Words::occur_in(line) {
                self.appendices.insert(gist(line));
            }
            if is_heading && self.appendices.contains(&gist(line)) {
                break;
            }
            has_entry |= !is_heading && Words::occur_in(line);
            end += line.len();
        }
        &listing[..end]
    }

    /// What `row` says of the file called `name` that is no longer so. That file holds `text`.
    fn outdated(
        &mut self,
        name: &str,
        row: &str,
        text: &[u8],
        texts: &Texts,
    ) -> Option<&'static str> {
        let is_held = |token: &String| texts.values().any(|text| token_set(text).contains(token));
        if !tokens(row.as_bytes()).iter().all(is_held) {
            return Some("with a text that no memory holds");
        }
        let shows = |size: &String| {
            let mut words = row.split(|c: char| c.is_whitespace() || "(),\"".contains(c));
            words.any(|word| word.trim_end_matches('B') == size)
        };
        let size = text.len().to_string();
        if shows(&size) && text.len() > LARGEST_COUNT {
            self.sizes.insert(name.into(), size);
            return None;
        }
        let old = self.sizes.get(name)?;
        (shows(old) && !shows(&size)).then_some("with the size that it had before")
    }

    /// Whether `line` lists files, and is no remark such as one on what is in the trash.
    fn is_entry(&self, line: &str, texts: &Texts) -> bool {
        let (gist, names) = (gist(line), names_in(line));
        self.entries.contains(&gist)
            || gist.matches(char::is_alphabetic).count() <= LONGEST_UNIT
            || texts
                .keys()
                .any(|path| path.rsplit('/').next().is_some_and(|name| names.contains(name)))
    }
}

/// The last names of the paths in a listing, but for those in a folder of the subject's own.
fn names_in(listing: &str) -> BTreeSet<&str> {
    let words = listing.split(|c: char| !c.is_ascii_alphanumeric() && !"/._-~".contains(c));
    let is_ours = |name: &str| matches!(name, "" | "." | "memories") || Words::occur_in(name);
    let is_plain = |word: &&str| {
        word.rsplit_once("/memories/").map_or(*word, |(_, rest)| rest).split('/').all(is_ours)
    };
    words
        .filter(is_plain)
        .filter_map(|word| word.trim_end_matches('.').rsplit('/').next())
        .collect()
}
