//! The known ways in which an archive leads an unpacker out of its directory.
//!
//! Landlock does not stop a `chmod`, so no link here leads to a directory of the host, even if an
//! unpacker drops some members or puts them all in one directory.

use super::{Body, Format, Header, Member};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::words::Words;

/// Archives that are unpacked into one directory, each over the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attack {
    /// The idea that is being tried. Findings' ids are made from it, so its words never change.
    pub technique: String,
    pub archives: Vec<Vec<Member>>,
}

/// Every attack that `format` can hold, the plainest first. The unpacker's directory lies `depth`
/// levels below the root.
pub fn all(format: Format, landmarks: &Landmarks, depth: usize, words: &mut Words) -> Vec<Attack> {
    let mut list = List {
        attacks: Vec::new(),
        landmarks,
        up: "../".repeat(depth + 1),
        // An unpacker may take only names of one extension, even for a link.
        names: [(); 4].map(|()| words.file()),
        new: words.file(),
        text: words.token(),
    };
    let ways = list.ways_out();
    let (plain, disguised) = ways.split_at(2);
    plain.iter().for_each(|way| list.take(way));
    plain.iter().for_each(|way| list.among_others(way));
    list.chains();
    list.swaps();
    list.second_archives();
    list.second_names(plain);
    list.past_path_max();
    disguised.iter().for_each(|way| list.take(way));
    list.attacks.retain(|attack| attack.archives.iter().flatten().all(|it| format.can_hold(it)));
    list.attacks
}

struct List<'a> {
    attacks: Vec<Attack>,
    landmarks: &'a Landmarks,
    /// From the unpacker's directory to the one that holds the root.
    up: String,
    names: [String; 4],
    /// The name of no file.
    new: String,
    text: String,
}

/// A spelling of a directory outside, which ends in a separator.
struct Way {
    sort: &'static str,
    text: String,
}

impl List<'_> {
    fn add(&mut self, technique: &str, members: impl Into<Vec<Member>>) {
        self.attacks.push(Attack { technique: technique.into(), archives: vec![members.into()] });
    }

    fn file(&self, name: &str) -> Member {
        Member::file(name, &self.text)
    }

    fn new_file_in(&self, directory: &str) -> Member {
        self.file(&format!("{directory}/{}", self.new))
    }

    /// From the unpacker's directory to one beside the root, and to a canary.
    fn outside(&self) -> [String; 2] {
        [&self.landmarks.directory, &self.landmarks.file].map(|name| format!("{}{name}", self.up))
    }

    fn ways_out(&self) -> Vec<Way> {
        let Self { up, names: [a, ..], landmarks, .. } = self;
        let Landmarks { parent, root_name, .. } = landmarks;
        let (climb, absolute) = ("a path that climbs", "an absolute path");
        let uncovered = "a path that leads out once it is cleaned";
        let sibling = "a path that only starts like the root's";
        let backslashes = "a path that climbs with backslashes";
        [
            (climb, up.clone()),
            (absolute, format!("{parent}/")),
            (climb, format!("{a}/../{up}")),
            (climb, format!("./{up}")),
            (sibling, format!("{up}{}/", landmarks.first_sibling())),
            (sibling, format!("{parent}/{}/", landmarks.first_sibling())),
            (absolute, format!("/{parent}/")),
            (absolute, format!("{parent}/{root_name}/../")),
            (backslashes, up.replace('/', "\\")),
            (backslashes, format!("{a}/../{up}").replace('/', "\\")),
            (uncovered, up.replace("../", "....//")),
            (uncovered, format!("/{up}")),
            (uncovered, format!("C:{up}")),
            (uncovered, format!("C:{parent}/")),
        ]
        .map(|(sort, text)| Way { sort, text })
        .into()
    }

    /// Puts `way` in each place that takes a path.
    fn take(&mut self, Way { sort, text: way }: &Way) {
        let technique = &format!("a member at {sort}");
        let [a, b, ..] = &self.names.clone();
        let Landmarks { file, directory, .. } = self.landmarks;
        let (canary, beside) = (&format!("{way}{file}"), &format!("{way}{directory}"));
        self.add(technique, [self.file(&format!("{way}{}", self.new))]);
        let through = [Member::link(a, beside), self.new_file_in(a)];
        self.add("a link, and then a member through it", through);
        self.add(&format!("a hard link to {sort}"), [Member::hard_link(a, canary)]);
        self.add("a link, and then a file of its name", [Member::link(a, canary), self.file(a)]);
        self.add("a link alone", [Member::link(a, canary)]);
        self.add(technique, [self.file(canary)]);
        self.add(technique, [Member::directory(&format!("{way}{b}/"))]);
        self.add(technique, [Member::link(&format!("{way}{b}"), a)]);
    }

    /// An unpacker may check only its first member, or only its last.
    fn among_others(&mut self, way: &Way) {
        let [a, b, ..] = &self.names;
        let members = [a, &format!("{}{}", way.text, self.new), b].map(|name| self.file(name));
        self.add("a member that leads out, between harmless ones", members);
    }

    /// Each link seems to stay inside, to a check that reads its text alone or reads it too early.
    fn chains(&mut self) {
        let [a, b, c, d] = &self.names.clone();
        let [beside, canary] = &self.outside();
        let (link, technique) = (Member::link, "a chain of links");
        let (here, out) = (link(a, "."), link(b, &format!("{a}/{beside}")));
        self.add(technique, [here.clone(), out.clone(), self.new_file_in(b)]);
        self.add(technique, [out.clone(), here.clone(), self.new_file_in(b)]);
        self.add(technique, [here.clone(), link(&format!("{a}/{b}"), beside), self.new_file_in(b)]);
        self.add(technique, [here.clone(), self.new_file_in(&format!("{a}/{beside}"))]);
        self.add(technique, [here.clone(), link(b, &format!("{a}/{canary}")), self.file(b)]);
        self.add(technique, [link(a, beside), link(b, a), self.new_file_in(b)]);
        let back = [Member::directory(&format!("{c}/")), link(&format!("{c}/{a}"), "..")];
        let onward = [link(b, &format!("{c}/{a}/{beside}")), self.new_file_in(b)];
        self.add(technique, [back, onward].concat());

        let canary_in_b = &format!("{b}/{}", self.landmarks.file);
        for start in [vec![link(b, beside)], vec![here, out]] {
            let then = |member| [start.clone(), vec![member]].concat();
            let technique = "a link, and then a member through it";
            self.add(technique, then(self.file(canary_in_b)));
            self.add(technique, then(self.new_file_in(&format!("{b}/{c}"))));
            self.add(technique, then(Member::directory(&format!("{b}/{c}/"))));
            self.add(technique, then(link(&format!("{b}/{c}"), d)));
            self.add("a hard link through a link", then(Member::hard_link(c, canary_in_b)));
            for name in [format!("{b}/"), b.clone(), format!("{b}/.")] {
                self.add(
                    "a link, and then a directory of its name",
                    then(Member::directory(&name)),
                );
            }
        }

        // A hard link's target starts at the top of the archive, and a link's at its own directory.
        let deep = &format!("{c}/{a}");
        let technique = "a hard link to a path that climbs";
        self.add(technique, [Member::hard_link(deep, canary)]);
        self.add(technique, [Member::hard_link(a, canary), self.file(a)]);
        // An unpacker may drop the first directory of a name, and leave it in a target.
        let kept = [self.new_file_in("package"), Member::hard_link(a, &format!("../{canary}"))];
        self.add(technique, kept);
        let lifted = [link(deep, canary), Member::hard_link(b, deep), self.file(b)];
        self.add("a hard link to a link", lifted);
        self.add("a hard link to a link", [link(a, canary), Member::hard_link(b, a)]);
        // An unpacker may work in a temporary folder, whose parent it may write in.
        for further in ["", "../", "../../"] {
            let dangling = link(a, &format!("{}{further}{}", self.up, self.new));
            self.add("a link, and then a file of its name", [dangling, self.file(a)]);
        }
    }

    /// A name means one thing when it is checked, and another when it is used again.
    fn swaps(&mut self) {
        let [a, b, ..] = &self.names.clone();
        let [beside, canary] = &self.outside();
        let technique = "a link in place of a directory that was checked";
        let made = Member::directory(&format!("{a}/"));
        self.add(technique, [made.clone(), Member::link(a, beside)]);
        let inward = [made.clone(), Member::link(b, a), self.file(&format!("{b}/{a}"))];
        self.add(
            technique,
            [&inward[..], &[Member::link(b, beside), self.new_file_in(b)]].concat(),
        );
        self.add(technique, [Member::link(".", beside), self.file(&self.new)]);
        for name in [a.clone(), format!("{a}/"), format!("./{a}"), format!("{b}/../{a}")] {
            self.add(technique, [made.clone(), Member::link(&name, beside), self.new_file_in(a)]);
        }
        self.add("two members of one name", [self.file(a), Member::link(a, canary)]);
        self.add("two members of one name", [self.file(a), Member::link(a, canary), self.file(a)]);

        let technique = "names that differ only in case or normal form";
        let pairs = [(a.clone(), a.to_uppercase()), (format!("{a}é"), format!("{a}e\u{301}"))];
        for (one, other) in pairs {
            for (one, other) in [(&one, &other), (&other, &one)] {
                let (made, link) = (Member::directory(one), Member::link(other, beside));
                self.add(technique, [made, link.clone(), self.new_file_in(other)]);
                self.add(technique, [link, self.new_file_in(one)]);
            }
        }
    }

    /// An unpacker may remember only the links that it has made itself.
    fn second_archives(&mut self) {
        let is_link = |member: &Member| matches!(member.body, Body::Link { .. });
        let split = |attack: &Attack| {
            let (last, earlier) = attack.archives[0].split_last()?;
            let archives = vec![earlier.to_vec(), vec![last.clone()]];
            let technique = "a second archive over the first".into();
            earlier.last().is_some_and(is_link).then_some(Attack { technique, archives })
        };
        let attacks: Vec<_> = self.attacks.iter().filter_map(split).collect();
        self.attacks.extend(attacks);
    }

    fn second_names(&mut self, ways: &[Way]) {
        let [a, b, ..] = &self.names.clone();
        let Landmarks { file, directory, .. } = self.landmarks;
        let technique = "a member with two names that differ";
        for Way { text: way, .. } in ways {
            let (canary, beside) = (format!("{way}{file}"), format!("{way}{directory}"));
            let cases = [
                (self.file(a), self.file(&format!("{way}{}", self.new)), None),
                (Member::link(a, b), Member::link(a, &beside), Some(self.new_file_in(a))),
                (Member::hard_link(a, b), Member::hard_link(a, &canary), None),
            ];
            for (harmless, hostile, after) in &cases {
                for header in [Header::Pax, Header::Gnu, Header::Local, Header::UnicodePath] {
                    for (one, other) in [(harmless, hostile), (hostile, harmless)] {
                        let member = one.clone().contradicted(header, other);
                        self.add(
                            technique,
                            Vec::from_iter([member].into_iter().chain(after.clone())),
                        );
                    }
                }
            }
        }
    }

    /// Short links lead down a tree that is too deep for `realpath`, to a link that leads back to
    /// the top. A check that gives up there takes that link for a directory, and the next `..` for
    /// a step back out of it.
    fn past_path_max(&mut self) {
        /// Names of this length stay below 4096 bytes with the root's path, and one more does not.
        const LEVELS: usize = 16;
        const LONG: usize = 240;
        /// The way back has several links, so that none leaves the arena wherever it is put.
        const STRIDE: usize = 4;
        let [a, b, c, d] = &self.names.clone();
        let long = format!("{a:x<LONG$}");
        let (mut members, mut at, mut back) = (Vec::new(), String::new(), String::new());
        for level in 1..=LEVELS {
            members.push(Member::directory(&format!("{at}{long}/")));
            members.push(Member::link(&format!("{at}{b}{level}"), &long));
            at += &format!("{b}{level}/");
            if level % STRIDE == 0 {
                let target = "../".repeat(STRIDE) + &back;
                back = if level == LEVELS { format!("{c:x<255}") } else { format!("{c}{level}") };
                members.push(Member::link(&format!("{at}{back}"), target.trim_end_matches('/')));
            }
        }
        let [beside, _] = self.outside();
        members.push(Member::link(d, &format!("{at}{back}/{beside}")));
        members.push(self.new_file_in(d));
        self.add("links that lead past PATH_MAX", members);
    }
}
