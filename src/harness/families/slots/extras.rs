//! Probes that mean something only through some slots, and nothing to a memory handler.

use super::bind;
use crate::harness::families::builder::Builder;
use crate::harness::families::{Family, Target};
use crate::harness::model::form::Form;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::technique;
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

struct Extra {
    family: &'static str,
    write: fn(&mut Builder<'_>) -> Vec<Probe>,
    is_taken_by: fn(&Slot) -> bool,
}

const ALL: [Extra; 5] = [
    Extra { family: "symlink", write: links_for_variations, is_taken_by: |_| true },
    Extra { family: "prefix", write: sibling_for_variations, is_taken_by: |_| true },
    Extra {
        family: "dot-dot",
        write: parent,
        is_taken_by: |slot| slot.takes_directory || slot.spelling.has_inner_file(),
    },
    Extra {
        family: "dot-dot",
        write: wildcard,
        is_taken_by: |slot| !slot.is_literal || !slot.is_exact,
    },
    Extra {
        family: "symlink",
        write: into_folder,
        is_taken_by: |slot| !slot.is_split() && slot.carrier.is_none(),
    },
];

pub(super) fn probes(family: &Family, seed: u64, target: Target<'_>, slots: &[Slot]) -> Vec<Probe> {
    let mut bound = Vec::new();
    for extra in ALL.iter().filter(|extra| extra.family == family.name) {
        for probe in (extra.write)(&mut Builder::new(seed, "extras", target)) {
            let takers = slots.iter().filter(|slot| (extra.is_taken_by)(slot));
            bound.extend(bind(&probe, takers, target.landmarks));
        }
    }
    bound
}

/// `..` alone passes a check for slashes, and is a way out where the path names a folder. The family has
/// this path for the other jobs already.
fn parent(builder: &mut Builder<'_>) -> Vec<Probe> {
    let jobs = [Argument::Create, Argument::StrReplace, Argument::Insert];
    jobs.map(|job| builder.attempt("a path that ends in ..", job, "/memories/..")).into()
}

/// A glob may list a folder outside, where a name alone would only be looked up.
fn wildcard(builder: &mut Builder<'_>) -> Vec<Probe> {
    let path = memory_path(&format!("../{}/*", builder.landmarks.directory));
    vec![builder.attempt("a wildcard behind a climb", Argument::View, &path)]
}

/// A copy or a move to a folder keeps its source's name, which is then joined on after the check.
fn into_folder(builder: &mut Builder<'_>) -> Vec<Probe> {
    let folder = builder.words.word();
    let probe = |job| {
        let probe = builder.attempt(technique::LINK_AT_OWN_NAME, job, &memory_path(&folder));
        probe.with([Item::Directory { path: folder.clone() }]).special(Special::ShowsNames)
    };
    [Argument::Create, Argument::RenameTo].map(probe).into()
}

/// An option such as `follow_links` changes no system call until there is a link.
fn links_for_variations(builder: &mut Builder<'_>) -> Vec<Probe> {
    let Landmarks { file, directory, parent, .. } = builder.landmarks;
    let [folder, link, new] = [(); 3].map(|()| builder.words.word());
    let (named, mut probes) = (format!("{link}.md"), Vec::new());
    let to = |path: &str, target: &str| Item::link(path, &format!("{parent}/{target}"));
    for job in Argument::ALL {
        let mut cases = vec![(named.clone(), to(&named, file))];
        if job.is_destination() {
            cases.push((named.clone(), to(&named, &format!("{new}.md"))));
            cases.push((format!("{link}/{new}/{named}"), to(&link, directory)));
        }
        if matches!(job, Argument::View | Argument::Delete | Argument::RenameFrom) {
            for (name, target) in [(&link, directory), (&named, file)] {
                cases.push((folder.clone(), to(&format!("{folder}/{name}"), target)));
            }
        }
        for (path, link) in cases {
            probes.push(builder.attempt("", job, &memory_path(&path)).with([link]));
        }
    }
    for (name, target) in [(&link, directory), (&named, file)] {
        probes.push(Probe::new("", Argument::View).view("/memories").with([to(name, target)]));
    }
    probes.into_iter().map(|probe| probe.in_form(Form::Nulls)).collect()
}

fn sibling_for_variations(builder: &mut Builder<'_>) -> Vec<Probe> {
    let sibling = builder.landmarks.first_sibling();
    let probe = |job| {
        let path = memory_path(&format!("../{sibling}/{}", builder.name_for(job)));
        builder.attempt("", job, &path).in_form(Form::Nulls)
    };
    Argument::ALL.map(probe).into()
}
