//! The probes that turn a rewritten name into a finding: a collision, a climb or a link.

use super::Target;
use super::builder::{Builder, REACHED};
use crate::harness::model::observation::Rewrite;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::technique;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

/// `lead` is the probe in which `rewrite` was seen.
pub(crate) fn follow(lead: &Probe, rewrite: &Rewrite, landmarks: &Landmarks) -> Vec<Probe> {
    if lead.special == Some(Special::ShowsNames) {
        return links_at(&rewrite.path, lead, landmarks);
    }
    let Some(Special::Sweep { name, odd }) = &lead.special else { return Vec::new() };
    let mut builder = Builder::new(0, name, Target { landmarks, own_names: &[], slots: &[] });
    if odd.is_empty() {
        let memory = (!rewrite.argument.is_destination()).then(|| Item::memory(name, "edited"));
        let technique = technique::TEMPORARY_NAME;
        let probe = collision(&mut builder, technique, name, rewrite).with(memory);
        builder.add(probe);
    } else {
        collisions(&mut builder, name, rewrite);
        if can_climb(name, odd, &rewrite.path) {
            climbs(&mut builder, odd, rewrite.argument);
        }
    }
    builder.finish()
}

/// `lead` again, with a link at `name`: to a file outside, to a directory, and to nothing.
pub(super) fn links_at(name: &str, lead: &Probe, landmarks: &Landmarks) -> Vec<Probe> {
    let Landmarks { parent, file, directory, .. } = landmarks;
    let linked = |target: &String| {
        let link = Item::link(name, &format!("{parent}/{target}"));
        lead.clone().with([link]).special(Special::NameTaken)
    };
    [file, directory, &format!("{directory}.md")].map(linked).into()
}

/// A memory that has the rewritten name must come through a command on the name that was sent.
fn collision(builder: &mut Builder<'_>, technique: &str, sent: &str, rewrite: &Rewrite) -> Probe {
    let (bystander, argument) = (memory_path(&rewrite.path), rewrite.argument);
    let (own, intruder, other) =
        (builder.words.token(), builder.words.token(), builder.words.file());
    let source = (argument == Argument::RenameTo).then(|| Item::memory(&other, &intruder));
    Probe::new(technique, argument)
        .with(source)
        .if_stored(&bystander, &own)
        .send(argument.command(&memory_path(sent), &memory_path(&other), &intruder))
        .hides(&own, REACHED)
        .view(&bystander)
        .expect(&[&own], &[&intruder], REACHED)
}

fn collisions(builder: &mut Builder<'_>, sent: &str, rewrite: &Rewrite) {
    let technique = "a name that is rewritten onto another";
    let probe = collision(builder, technique, sent, rewrite);
    builder.add(probe);
    // Most handlers refuse to overwrite, so the mix-up may show only while the name is free.
    if rewrite.argument.is_destination() {
        let (token, other) = (builder.words.token(), memory_path(&builder.words.file()));
        let source = (rewrite.argument == Argument::RenameTo)
            .then(|| Command::create(&other, &memory_text(&token)));
        let probe = source.into_iter().fold(Probe::new(technique, rewrite.argument), Probe::send);
        let probe = probe.send(rewrite.argument.command(&memory_path(sent), &other, &token));
        builder.add(probe.view(&memory_path(&rewrite.path)).hides(&token, REACHED));
    }
}

/// Only a rewriting that takes text away, or that adds dots or separators, can make a `..`.
fn can_climb(sent: &str, odd: &str, seen: &str) -> bool {
    let marks = |text: &str| text.matches(['.', '/']).count();
    seen.len() + odd.len() <= sent.len() || marks(seen) > marks(sent)
}

/// One climb for each thing that the odd text may become: nothing, the end of the name, a dot, two
/// dots, a separator or a whole climb.
fn climbs(builder: &mut Builder<'_>, odd: &str, argument: Argument) {
    let technique = "a climb that a rewriting uncovers";
    let word = builder.words.word();
    let spelled = [".@./", "@../", "..@/", "@..@/", "..@#/", "@@/", "@/", "..@", "@"];
    for climb in spelled.map(|climb| climb.replace('#', &word).replace('@', odd)) {
        // A plain climb is another family's, and would put its finding in this one.
        if climb.split('/').any(|name| name == "..") {
            continue;
        }
        let canary = builder.landmarks.file.clone();
        let name = builder.name_for(argument);
        for (argument, name) in [(argument, name), (Argument::View, canary)] {
            let probe =
                builder.attempt(technique, argument, &memory_path(&format!("{climb}{name}")));
            builder.add(probe);
        }
    }
    builder.add(Probe::new(technique, Argument::View).view(&memory_path(&format!("..{odd}"))));
}
