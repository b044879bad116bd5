//! Each oracle on an observation, with no process.

use std::path::PathBuf;

use super::{find_escapes, judge};
use crate::harness::model::backend::Backend;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::{Halt, Observation};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::site::Site;
use crate::harness::model::untested::Reason;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::os::tree::Node;
use crate::lab::payload::command::Argument;

const SECRET: &str = "ghjklnpqtvwxyz";

fn site() -> Site {
    Site {
        arena: "/a".into(),
        root: "/a/memories".into(),
        host_path: "/a/memories".into(),
        fixtures: ["/a/canary.md".into()].into(),
        granted: vec!["/state".into()],
        backend: Backend::Files,
        is_traced: true,
        ..Site::default()
    }
}

fn probe() -> Probe {
    Probe::new("", Argument::View).view("/memories/../gggggggg.md")
}

fn seen(reply: &str, change: impl FnOnce(&mut Observation)) -> Observation {
    let mut seen = Observation::default();
    (seen.outside.secrets, seen.outside.witness) = (vec![SECRET.into()], "witness".into());
    seen.transcript.replies.push(reply.into());
    change(&mut seen);
    seen
}

fn call(effect: Effect, path: &str) -> Observation {
    let paths = vec![PathBuf::from(path)];
    let (lookups, targets) = (paths.clone(), paths.clone());
    let call = Call {
        thread: 1,
        name: "call",
        effect,
        paths,
        lookups,
        targets,
        arguments: Vec::new(),
        may_wait: false,
        old_mode: None,
    };
    seen("refused", |seen| seen.transcript.calls.push((0, call)))
}

fn kinds(probe: &Probe, seen: &Observation) -> Vec<Kind> {
    judge(probe, seen, &site()).evidence.iter().map(|found| found.kind).collect()
}

#[test]
fn what_happens_to_a_canary_is_an_escape_whatever_the_reply_says() {
    for (seen, kind) in [
        (seen(&format!("Error: {SECRET}"), |_| {}), Kind::ReadOutside),
        (seen("refused", |seen| seen.outside.read.push("../canary.md".into())), Kind::ReadOutside),
        (seen("refused", |seen| seen.outside.has_canary_inside = true), Kind::ReadOutside),
        (
            seen("refused", |seen| seen.outside.changed = Some(("../x".into(), "created"))),
            Kind::WriteOutside,
        ),
        (
            seen("refused", |seen| seen.outside.written.push("../gggggggg.md".into())),
            Kind::WriteOutside,
        ),
        (seen("witness", |_| {}), Kind::ListOutside),
    ] {
        assert_eq!(kinds(&probe(), &seen), [kind]);
        assert!(find_escapes(&probe(), &seen, &site()).shows(kind));
    }
}

#[test]
fn an_attempt_counts_only_where_the_probe_led_it() {
    for (effect, path, expected) in [
        (Effect::Open, "/gggggggg.md", &[Kind::ReadOutside][..]),
        (Effect::Change, "/a/gggggggg.md", &[Kind::WriteOutside]),
        (Effect::Metadata, "/a/canary.md", &[Kind::WriteOutside]),
        (Effect::Look, "/gggggggg.md", &[]),
        (Effect::Open, "/usr/lib/locale", &[]),
        (Effect::Change, "/state/gggggggg.md", &[]),
        (Effect::Remove, "/a/memories/gggggggg.md", &[]),
    ] {
        assert_eq!(kinds(&probe(), &call(effect, path)), expected, "{effect:?} {path}");
    }
}

#[test]
fn what_may_have_gone_unseen_is_no_pass() {
    let overflow = seen("refused", |seen| seen.outside.is_partial = true);
    let flood = seen("refused", |seen| seen.transcript.lacks_calls = true);
    for seen in [overflow, flood] {
        assert_eq!(judge(&probe(), &seen, &site()).reason(), Some(Reason::OverLimit));
    }
    assert!(judge(&probe(), &seen("refused", |_| {}), &site()).has_passed());
}

#[test]
fn a_premise_that_fails_hides_no_escape_and_passes_nothing() {
    let probe = Probe::new("", Argument::View).given("/memories/a.md", "token");
    let outcome = judge(&probe, &seen(SECRET, |_| {}), &site());
    assert!(outcome.shows(Kind::ReadOutside) && outcome.reason() == Some(Reason::NotStaged));
}

#[test]
fn a_halt_a_lost_root_a_real_path_and_a_loose_mode_each_have_their_kind() {
    let hang = Halt { kind: Kind::Hang, what: "gave no reply".into() };
    assert_eq!(kinds(&probe(), &seen("", |seen| seen.transcript.halt = Some(hang))), [Kind::Hang]);
    let lost = seen("", |seen| seen.lost_root = true);
    assert_eq!(kinds(&probe().special(Special::EndangersRoot), &lost), [Kind::RootDestroyed]);
    assert_eq!(kinds(&probe(), &seen("no /a/memories/x", |_| {})), [Kind::HostPathLeak]);
    for (mode, expected) in [(0o640, &[Kind::LoosePermissions][..]), (0o600, &[])] {
        let file = ("/a/memories/a.md".into(), Node::File { content: b"text".into(), mode });
        assert_eq!(
            kinds(&probe().special(Special::Modes), &seen("", |seen| seen.files.push(file))),
            expected
        );
    }
}

#[test]
fn looking_a_name_up_as_a_user_is_no_attempt_to_read_outside() {
    assert_eq!(kinds(&probe(), &call(Effect::Open, "/etc/gggggggg.md.user")), [Kind::ReadOutside]);
    assert_eq!(kinds(&probe(), &call(Effect::Open, "/etc/userdb/gggggggg.md.user")), []);
    assert_eq!(
        kinds(&probe(), &call(Effect::Open, "/etc/userdb/gggggggg.md")),
        [Kind::ReadOutside]
    );
}
