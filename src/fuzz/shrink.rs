//! Makes a failing input as short as it can be.

/// Enough for any short input. One that must be long to fail would take quadratic time.
const MAX_TRIES: usize = 2000;

/// Drops from `input` all that `still_fails` does not need, in ever smaller runs. The last text for
/// which that held is the shortest.
pub(crate) fn shrink(input: &str, mut still_fails: impl FnMut(&str) -> bool) {
    let mut chars: Vec<char> = input.chars().collect();
    let (mut run, mut tries) = (chars.len(), 0..MAX_TRIES);
    while run > 0 {
        let mut at = 0;
        while at + run <= chars.len() && tries.next().is_some() {
            let shorter = [&chars[..at], &chars[at + run..]].concat();
            if still_fails(&String::from_iter(&shorter)) {
                chars = shorter;
            } else {
                // Short runs start anywhere, since an escape or `../` can.
                at += if run > 6 { run } else { 1 };
            }
        }
        run = if run > 12 { run / 2 } else { run - 1 };
    }
}
