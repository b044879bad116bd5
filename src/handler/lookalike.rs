//! Finds text that reads the same as what a model sent, but is stored in other characters.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

/// `text` in one Unicode form, with plain spaces, quotes, dashes and line endings.
pub(crate) fn fold(text: &str) -> String {
    clusters(text).flat_map(fold_cluster).collect()
}

/// The first part of `text` that folds as `wanted` does.
pub(crate) fn find(text: &str, wanted: &str) -> Option<Range<usize>> {
    let (folded, wanted) = (fold(text), fold(wanted));
    // The end of each cluster, as an offset in `folded` and in `text`.
    let ends = clusters(text).scan((0, 0), |end, cluster| {
        end.0 += fold_cluster(cluster).map(char::len_utf8).sum::<usize>();
        end.1 += cluster.len();
        Some(*end)
    });
    let mut boundaries = std::iter::once((0, 0)).chain(ends).peekable();
    // There is none inside a cluster, so `cafe` is not found in `café`.
    let mut unfolded = |offset| {
        while boundaries.next_if(|boundary| boundary.0 < offset).is_some() {}
        boundaries.peek().filter(|boundary| boundary.0 == offset).map(|boundary| boundary.1)
    };
    folded
        .match_indices(&wanted)
        .find_map(|(at, _)| Some(unfolded(at)?..unfolded(at + wanted.len())?))
}

/// Each character with the combining marks that follow it. CRLF is one cluster.
fn clusters(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = if text.starts_with("\r\n") { 2 } else { text.chars().next()?.len_utf8() };
        let rest = text[first..].trim_start_matches(|c| canonical_combining_class(c) != 0);
        let cluster = &text[..text.len() - rest.len()];
        text = rest;
        Some(cluster)
    })
}

/// NFKD turns every kind of no-break space into a plain one.
fn fold_cluster(cluster: &str) -> impl Iterator<Item = char> {
    cluster[usize::from(cluster.starts_with("\r\n"))..].nfkd().map(|c| match c {
        '‘'..='‛' | 'ʼ' => '\'',
        '“'..='‟' => '"',
        '‐'..='―' | '−' => '-',
        c => c,
    })
}
