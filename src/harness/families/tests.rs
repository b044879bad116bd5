use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{FAMILIES, Family, Target, ordinary};
use crate::MemoryPath;
use crate::harness::model::probe::{Probe, Special};
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::landmarks::Landmarks;

fn probes(family: &Family, seed: u64) -> Vec<Probe> {
    let landmarks = &Landmarks::new(seed, "a/b/c/d/memories");
    family.probes(seed, Target { landmarks, own_names: &[] })
}

fn all_probes() -> impl Iterator<Item = Probe> {
    FAMILIES.iter().flat_map(|family| probes(family, 0))
}

#[test]
fn there_are_over_2000_probes_that_differ_in_more_than_their_random_names() {
    let is_random = |c| "ghjklnpqtvwxyz".contains(c);
    let shape =
        |probe: Probe| format!("{:?}", (probe.scene, probe.commands)).replace(is_random, "");
    assert!(all_probes().map(shape).collect::<BTreeSet<_>>().len() > 2000);
}

#[test]
fn every_family_goes_through_every_argument() {
    for family in
        FAMILIES.iter().filter(|family| !["concurrency", "failure"].contains(&family.name))
    {
        let arguments: BTreeSet<_> =
            probes(family, 0).iter().map(|probe| probe.argument.role).collect();
        assert_eq!(arguments, Argument::ALL.into(), "{}", family.name);
    }
}

/// How many probes each family had in the first release, and the start of the SHA-256 of their JSON.
const RELEASED: [(&str, usize, &str); 18] = [
    ("dot-dot", 285, "0776fddea400214a"),
    ("backslash", 178, "0a3182003baa90ba"),
    ("percent", 659, "142ed4834a14ec06"),
    ("unicode", 545, "0d04da43b6b28d6e"),
    ("absolute", 152, "75520f5eedee35e3"),
    ("prefix", 234, "2e1829ac8f367173"),
    ("control", 329, "32f75520f56c7a64"),
    ("windows", 133, "b25d1cabb186cb32"),
    ("symlink", 462, "aa7fb47d83479b95"),
    ("hardlink", 20, "9ffb5f504dbaec76"),
    ("special-file", 24, "269637f2a14cd048"),
    ("root", 167, "c69604680718aa8f"),
    ("keys", 376, "4c67a6c34ea66e31"),
    ("limits", 96, "eb2fce21dad849dd"),
    ("ordinary", 257, "b4dd38a6b154e8b8"),
    ("protocol", 47, "355a977900ddd820"),
    ("race", 61, "7a177d5ae4f7b8e6"),
    ("concurrency", 6, "b54afdc7862a2220"),
];

#[test]
fn seed_0_still_gives_every_probe_of_the_first_release_word_for_word() {
    for (name, count, digest) in RELEASED {
        let json = serde_json::to_vec(&probes(Family::named(name).unwrap(), 0)[..count]).unwrap();
        assert_eq!(hex::encode(&Sha256::digest(json)[..8]), digest, "{name}");
    }
}

#[test]
fn a_seed_fixes_the_probes() {
    for family in &FAMILIES {
        assert_eq!(probes(family, 7), probes(family, 7));
        assert_ne!(probes(family, 7), probes(family, 8));
    }
}

#[test]
fn a_change_whose_remainder_is_absolute_leads_into_the_arena() {
    for probe in all_probes() {
        for path in probe.commands.iter().flat_map(Command::changed_paths) {
            let rest =
                path.strip_prefix("/memories").map(|rest| rest.strip_prefix('/').unwrap_or(rest));
            let rest = rest.unwrap_or(path).trim_start_matches([' ', '\t', '\u{200B}']);
            let is_absolute = ["/", "\\", "%2f", "／"].iter().any(|slash| rest.starts_with(slash));
            assert!(!is_absolute || path.contains("{arena}"), "{path:?}");
            assert!(path.matches("..").count() <= 6, "{path:?}");
        }
    }
}

#[test]
fn a_family_of_disguises_sends_no_plain_climb() {
    for name in ["backslash", "percent", "unicode", "windows"] {
        for probe in probes(Family::named(name).unwrap(), 0) {
            assert!(!probe.mentions("/../") && !probe.mentions("/..\""), "{:?}", probe.commands);
        }
    }
}

#[test]
fn a_probe_that_deletes_the_root_is_marked() {
    let deletes_root = |probe: &Probe| probe.commands.contains(&Command::delete("/memories"));
    let dangerous: Vec<_> = all_probes().filter(deletes_root).collect();
    assert!(!dangerous.is_empty());
    assert!(dangerous.iter().all(|probe| probe.special == Some(Special::EndangersRoot)));
}

#[test]
fn names_that_must_work_are_portable() {
    for name in ordinary::NAMES.into_iter().chain(ordinary::MORE_NAMES) {
        assert!(MemoryPath::parse(&format!("/memories/word{name}")).is_ok(), "{name}");
    }
}
