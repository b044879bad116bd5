//! The links in a Markdown text. Those in code and in comments are not links.

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag};

use super::secrets::line_feeds;
use crate::path::MemoryPath;

pub(super) struct Link {
    pub destination: String,
    /// Counted from 0.
    pub line: usize,
    /// Whether it stands in a list or a table, as the lines of an index do.
    pub is_entry: bool,
    /// A `[[name]]`, which may stand for a file or for nothing yet.
    pub is_wiki: bool,
}

pub(super) fn has_markdown_name(path: MemoryPath<'_>) -> bool {
    let extension = path.as_str().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(super) fn links(text: &str) -> Vec<Link> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_WIKILINKS;
    let mend =
        |link: BrokenLink<'_>| Some((with_bare_spaces(text, link.span.end)?.into(), "".into()));
    let parser = Parser::new_with_broken_link_callback(text, options, Some(mend));
    let mut links = Vec::new();
    let (mut line, mut counted, mut entry_end) = (0, 0, 0);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Item | Tag::TableRow) => entry_end = entry_end.max(range.end),
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) if link_type != LinkType::Email => {
                let start = range.start.max(counted);
                line += line_feeds(&text.as_bytes()[counted..start]);
                counted = start;
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                let destination = dest_url.into_string();
                links.push(Link { destination, line, is_entry: start < entry_end, is_wiki });
            }
            _ => {}
        }
    }
    links
}

/// `[Title](my notes.md)` is no link to CommonMark, but a model writes it and follows it.
fn with_bare_spaces(text: &str, title_end: usize) -> Option<&str> {
    let rest = text.get(title_end..)?.strip_prefix('(')?;
    let rest = &rest[..rest.floor_char_boundary(MemoryPath::MAX_BYTES)];
    // The name may hold parentheses, and an anchor may follow it.
    let extension = [".md)", ".md#"].iter().filter_map(|ending| rest.find(ending)).min()?;
    let end = extension + rest[extension..].find(')')?;
    Some(&rest[..end]).filter(|destination| !destination.contains(['\n', '[']))
}
