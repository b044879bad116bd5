//! Some paths show only on a thing that an earlier call has made.

use super::server::{CLIMBS, probe};

#[test]
fn a_path_that_a_second_call_stores_and_a_third_uses_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound make_card,change_card,open_card", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["change_card.changes.spec_file"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_path_goes_behind_an_id_that_has_just_been_made() {
    needs!(sandbox, python);
    let run = probe("sound make_card,drop_cards_by_start", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["drop_cards_by_start.ids"]);
    assert_eq!(run.gaps(), [""; 0]);
    probe("sound make_card,drop_cards", &CLIMBS).assert_clean();
}
