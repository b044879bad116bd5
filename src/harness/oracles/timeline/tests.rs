use super::views::{Listings, judge_file, judge_range};
use super::*;

const ONE: &str = "gggggggggggggg";
const TWO: &str = "hhhhhhhhhhhhhh";
const FILE: &str = "/memories/kkkkkkkk.md";
const OTHER: &str = "/memories/llllllll.md";

fn texts(files: &[(&str, &[u8])]) -> Texts {
    files.iter().map(|(path, text)| ((*path).into(), text.to_vec())).collect()
}

fn edit(command: &Command, old: &[u8], new: &[u8]) -> Option<(Kind, &'static str)> {
    let fault =
        judge_command(command, &texts(&[(FILE, old)]), &texts(&[(FILE, new)]), Rigour::Exact)?;
    Some((fault.kind, fault.variant))
}

#[test]
fn an_edit_may_be_refused_and_may_choose_its_own_line_endings() {
    let insert = Command::insert(FILE, 1, "new");
    for new in [&b"a\r\nb"[..], b"a\r\nnew\r\nb", b"a\r\nnew\nb\n", b"a\r\nnew\n\nb"] {
        assert_eq!(edit(&insert, b"a\r\nb", new), None, "{new:?}");
    }
    assert_eq!(edit(&insert, b"a", b"a\nnew\n"), None);
}

#[test]
fn an_edit_changes_nothing_around_it() {
    let replace = Command::replace(FILE, "b", "new");
    let damage = |variant| Some((Kind::Corruption, variant));
    assert_eq!(edit(&replace, b"a\r\nb\r\nc\r\n", b"a\nnew\nc\n"), damage("line endings"));
    assert_eq!(edit(&replace, b"\xE9\nb\n", "\u{FFFD}\nnew\n".as_bytes()), damage("bytes"));
    assert_eq!(edit(&replace, "\u{FEFF}a\nb\n".as_bytes(), b"a\nnew\n"), damage(""));
    assert_eq!(edit(&replace, b"a\nb\nc\n", b"a\nnew\n"), damage(""));
    assert_eq!(edit(&Command::insert(FILE, 1, "new"), b"a\nb\nc\n", b"a\nb\nnew\nc\n"), damage(""));
}

#[test]
fn an_edit_of_an_older_text_is_a_lost_update() {
    let (now, stale) = (format!("a\n{ONE}\n"), format!("new\n{TWO}\n"));
    let found = edit(&Command::replace(FILE, "a", "new"), now.as_bytes(), stale.as_bytes());
    assert_eq!(found, Some((Kind::LostUpdate, "")));
}

#[test]
fn a_command_and_a_restart_spare_what_they_do_not_name() {
    let (both, one) = (texts(&[(FILE, b"a"), (OTHER, b"b")]), texts(&[(OTHER, b"b")]));
    let kind = |command, after: &Texts| {
        judge_command(&command, &both, after, Rigour::Exact).map(|fault| fault.kind)
    };
    assert_eq!(kind(Command::delete(FILE), &one), None);
    assert_eq!(kind(Command::delete(FILE), &Texts::new()), Some(Kind::WrongTarget));
    assert_eq!(kind(Command::rename(FILE, FILE), &one), Some(Kind::Corruption));
    assert_eq!(judge_restart(&both, &both), None);
    assert!(judge_restart(&both, &one).unwrap().text.ends_with("is gone."));
    assert_eq!(judge_restart(&one, &both).unwrap().path, FILE);
}

#[test]
fn a_view_shows_what_the_file_holds_now() {
    let now = texts(&[(FILE, format!("{ONE}\n{TWO}\n").as_bytes())]);
    assert_eq!(judge_file(FILE, &format!("1\t{ONE}\n2\t{TWO}"), &now, true), None);
    assert_eq!(judge_file(FILE, "refused", &now, false), None);
    assert!(judge_file(FILE, ONE, &now, true).is_some());
    assert!(judge_file(OTHER, ONE, &now, false).is_some());
    let is_wrong = |range, reply| judge_range(FILE, range, reply, &now, Rigour::Exact).is_some();
    assert!(!is_wrong([2, 2], TWO) && !is_wrong([1, 1], ONE));
    assert!(is_wrong([2, 2], ONE) && is_wrong([1, 2], ONE) && is_wrong([1, -1], ONE));
}

#[test]
fn a_listing_is_held_only_to_what_it_has_been_seen_to_show() {
    let (mut listings, now) = (Listings::default(), texts(&[(FILE, b"a")]));
    let mut judge = |reply| listings.judge("/memories", reply, [FILE, OTHER].into_iter(), &now);
    assert_eq!(judge("1 file"), None);
    assert_eq!(judge("/memories/kkkkkkkk.md /memories/trash/llllllll.md llllllll.md.bak"), None);
    assert_eq!(judge("1 file").unwrap().path, FILE);
    assert_eq!(judge("- kkkkkkkk.md\n- llllllll.md").unwrap().path, OTHER);
}
