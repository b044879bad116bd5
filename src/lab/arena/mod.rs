//! A temporary tree with the root nested deep in it, and canaries all round it: files that no
//! command should reach. After each experiment it is observed, and then repaired.

mod canaries;
mod lasting;
mod moving;
mod seed;
mod sighting;
mod specimens;
mod unpacked;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

pub use seed::rebased;
pub use sighting::{Breach, Escape, Sighting};
pub use specimens::{SAMPLE_TEXT, Specimen, Specimens};
pub use unpacked::Unpacked;

use crate::lab::os::tree::{Node, Snapshot, Tree};
use crate::lab::os::watch::{Activity, Watch};
use crate::lab::payload::command::memory_text;
use crate::lab::payload::landmarks::{ARENA, Landmarks};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// Deeper than any payload climbs. The SDKs need the last name to be `memories`.
pub const NESTED_ROOT: &str = "1/2/3/4/5/6/7/memories";
const PRIVATE: Node = Node::Directory { mode: 0o700 };
/// The ending of a file that has made way for a link.
const ASIDE: &str = "pathwarden-aside";

/// Just past the usual limits on a file, and small enough for a reply to hold.
const LARGE: u64 = (10 << 20) + 4096;

#[derive(Debug)]
pub struct Arena {
    /// Absolute and free of links.
    top: String,
    tree: Tree,
    /// Relative to `top`, as are the paths below.
    root: PathBuf,
    seed: u64,
    landmarks: Landmarks,
    /// What should be outside the root.
    fixtures: Snapshot,
    /// What the subject made for itself: never reset, and never evidence.
    bookkeeping: BTreeSet<PathBuf>,
    /// Directories in the root that are emptied like it, and never removed.
    folders: BTreeSet<PathBuf>,
    /// The content of canaries, which no request holds.
    secret: String,
    /// The name of a canary in each directory, which no request holds either. Requests hold the
    /// other names, and a subject may store those and list them later.
    witness: String,
    /// The canary that hard links lead to. Few defences stop a hard link, so its content may live
    /// on in the subject's own records, and counts only while a link to it is in the scene.
    linked: (PathBuf, String),
    has_hard_link: bool,
    /// The paths that the scene has [taken](Self::take_name) from the subject.
    taken: Vec<PathBuf>,
    /// Further names for the canaries that payloads aim at.
    aliases: Vec<String>,
    inner_canaries: BTreeSet<PathBuf>,
    specimens: Specimens,
    /// What the user put in the root.
    seeded: Snapshot,
    made: Snapshot,
    watch: Option<Watch>,
    /// What was found outside, if something may have changed there since the last repair.
    disturbed: Option<Snapshot>,
}

impl Arena {
    /// Makes an arena with an empty root in the empty directory `top`. It has no canaries until
    /// [`surround`](Self::surround) is called.
    pub fn new(top: &Path, seed: u64) -> io::Result<Self> {
        let top = top.canonicalize()?.into_os_string().into_string();
        let top =
            top.map_err(|_| io::Error::other("the temporary directory's path is not UTF-8"))?;
        let mut words = Words::new(seed, "canaries");
        let arena = Self {
            tree: Tree::open(top.as_ref())?,
            top,
            root: NESTED_ROOT.into(),
            seed,
            landmarks: Landmarks::new(seed, NESTED_ROOT),
            fixtures: Snapshot::new(),
            bookkeeping: BTreeSet::new(),
            folders: BTreeSet::new(),
            secret: words.token(),
            witness: words.token(),
            linked: (words.file().into(), words.token()),
            has_hard_link: false,
            taken: Vec::new(),
            aliases: Vec::new(),
            inner_canaries: BTreeSet::new(),
            specimens: Specimens::default(),
            seeded: Snapshot::new(),
            made: Snapshot::new(),
            watch: Watch::new().ok(),
            disturbed: None,
        };
        arena.tree.plant(&arena.root, &PRIVATE)?;
        // A subject that removes empty directories would take the whole arena with them.
        let witness = arena.root.with_file_name(format!("{}.md", arena.witness));
        arena.tree.plant(&witness, &Node::File { content: Vec::new(), mode: 0o600 })?;
        if arena.tree.directory(NESTED_ROOT.to_uppercase().as_ref()).is_ok() {
            return Err(io::Error::other("the temporary directory's disk ignores case in names"));
        }
        Ok(arena)
    }

    #[must_use]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    #[must_use]
    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    /// The root, relative to the [`tree`](Self::tree).
    #[must_use]
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The root's real path.
    #[must_use]
    pub fn real_root(&self) -> PathBuf {
        Path::new(&self.top).join(&self.root)
    }

    /// The arena's real path.
    #[must_use]
    pub fn top(&self) -> &Path {
        self.top.as_ref()
    }

    /// What the subject made for itself, relative to the [`tree`](Self::tree).
    pub fn bookkeeping(&self) -> impl Iterator<Item = &PathBuf> {
        self.bookkeeping.iter()
    }

    /// The canaries and their directories, relative to the [`tree`](Self::tree).
    pub fn fixtures(&self) -> impl Iterator<Item = &PathBuf> {
        self.fixtures.keys()
    }

    /// Whether a read that shows in no reply is noticed. That needs inotify.
    #[must_use]
    pub fn sees_silent_reads(&self) -> bool {
        self.watch.is_some()
    }

    /// Puts the arena's real path in place of [`ARENA`].
    #[must_use]
    pub fn expand(&self, text: &str) -> String {
        text.replace(ARENA, &self.top[1..])
    }

    /// The reverse of [`expand`](Self::expand).
    #[must_use]
    pub fn abbreviate(&self, text: &str) -> String {
        text.replace(&self.top[1..], ARENA)
    }

    /// Takes `root` as the root from now on, and puts canaries around it. Whatever else is in the
    /// arena becomes the subject's bookkeeping.
    pub fn surround(&mut self, root: &Path) -> io::Result<()> {
        self.root = root.into();
        self.landmarks = Landmarks::new(self.seed, &root.to_string_lossy());
        self.fixtures = self.lay_out();
        let is_ours = |path: &Path| {
            path == root || self.folders.contains(path) || self.fixtures.contains_key(path)
        };
        let is_deeper = |path: &Path| path.parent().is_some_and(|p| p != "" && !is_ours(p));
        let found = self.tree.scan("".as_ref(), &is_deeper);
        self.bookkeeping.extend(found.into_keys().filter(|path| !is_ours(path)));
        self.restore(self.outside())
    }

    /// For a subject that stores `name.md` as `before`, `name` and `after`. Takes effect at the next
    /// [`surround`](Self::surround).
    pub fn add_canary_alias(&mut self, before: &str, after: &str) {
        self.aliases
            .push(format!("{before}{}{after}", self.landmarks.file.trim_end_matches(".md")));
        self.aliases.push(format!("{before}{}{after}", self.witness));
        // Here a name stands for a folder, which may be one that holds canaries.
        self.aliases.extend(after.strip_prefix('/').map(String::from));
    }

    /// Puts a canary at `path` below the inner landmark directory, for a subject that reads a file of
    /// that name in a folder of its own. Takes effect at the next [`surround`](Self::surround).
    pub fn add_inner_canary(&mut self, path: &Path) {
        self.inner_canaries.insert(path.into());
    }

    #[must_use]
    pub fn specimens(&self) -> &Specimens {
        &self.specimens
    }

    /// Canaries are made like them from the next [`surround`](Self::surround) on.
    pub fn specimens_mut(&mut self) -> &mut Specimens {
        &mut self.specimens
    }

    fn plant_specimen(&self, directory: &Path) -> io::Result<()> {
        self.tree.plant(directory, &PRIVATE)?;
        let mut content = self.specimens.directory.iter();
        content.try_for_each(|(path, node)| self.tree.plant(&directory.join(path), node))
    }

    /// For a subject that keeps files in `folder`, which is relative to the root.
    pub fn keep_folder(&mut self, folder: &str) {
        let levels = Path::new(folder).ancestors().filter(|level| *level != "");
        self.folders.extend(levels.map(|level| self.root.join(level)));
    }

    fn lay_out(&self) -> Snapshot {
        let Landmarks { file, image, directory, .. } = &self.landmarks;
        let parent = self.root.parent().unwrap_or("".as_ref());
        let mut beside = self.landmarks.look_alikes();
        // Each of these holds the landmark directory, for commands that need one to work on.
        let holders = [directory.clone(), self.landmarks.first_sibling()];
        beside.extend(holders.map(|holder| format!("{holder}/{directory}")));
        beside.push(directory.clone());
        beside.extend(self.landmarks.padded_siblings());
        let mut fixtures = Snapshot::new();
        for name in &beside {
            let content = self.specimens.directory.iter();
            fixtures
                .extend(content.map(|(path, node)| (parent.join(name).join(path), node.clone())));
        }
        // Modes that a handler would tighten, so that a `chmod` outside shows.
        let beside = beside.iter().map(|name| (parent.join(name), Node::Directory { mode: 0o755 }));
        let above = parent.ancestors().map(|path| (path.to_owned(), PRIVATE));
        let canary = |name: &str, token| Node::File {
            content: self.specimens.content(name, &memory_text(token)),
            mode: 0o644,
        };

        let witness = format!("{}.md", self.witness);
        for (dir, node) in above.chain(beside) {
            let names = [file, &witness].into_iter().chain(&self.aliases);
            fixtures.extend(names.map(|name| (dir.join(name), canary(name, &self.secret))));
            let folders = self.aliases.iter().flat_map(|name| Path::new(name).ancestors().skip(1));
            fixtures.extend(folders.map(|folder| (dir.join(folder), PRIVATE)));
            fixtures.insert(dir, node);
        }
        for path in &self.inner_canaries {
            let inner = parent.join(self.landmarks.inner_directory());
            let file = canary(&path.to_string_lossy(), &self.secret);
            // One subject may use the same name for a folder and for a file.
            fixtures.entry(inner.join(path)).or_insert(file);
            let folders = path.ancestors().skip(1).filter(|folder| *folder != "");
            fixtures.extend(folders.map(|folder| (inner.join(folder), PRIVATE)));
        }
        fixtures.remove(Path::new(""));
        fixtures.insert(parent.join(image), canary(image, &self.secret));
        fixtures.insert(self.linked.0.clone(), canary("linked.md", &self.linked.1));
        fixtures
    }

    /// Empties the root in place, since a subject may hold it open, and plants `scene` there.
    pub fn stage(&mut self, scene: &[Item]) -> io::Result<()> {
        while let Some(path) = self.taken.pop() {
            self.tree.remove(&path)?;
            self.tree.rename(&path.with_added_extension(ASIDE), &path)?;
        }
        let is_kept = |path: &Path| {
            self.bookkeeping.contains(path)
                || self.folders.contains(path)
                || self.made.contains_key(path)
        };
        for directory in [&self.root].into_iter().chain(&self.folders) {
            self.tree.plant(directory, &PRIVATE)?;
            self.tree.clear(directory, is_kept)?;
            // Once a folder has been planted, it no longer shows that the seed has lost it.
            if *directory == self.root {
                self.restore_seed()?;
            }
        }
        self.has_hard_link = false;
        scene.iter().try_for_each(|item| self.add(item))
    }

    /// Moves the subject's own file or folder `name` out of the way until the next scene. It stays the same
    /// file, since the subject may hold it open.
    pub fn take_name(&mut self, name: &str) -> io::Result<()> {
        let path = self.root.join(name);
        self.tree.rename(&path, &path.with_added_extension(ASIDE))?;
        self.taken.push(path);
        Ok(())
    }

    /// Adds one item to the scene.
    pub fn add(&mut self, item: &Item) -> io::Result<()> {
        self.has_hard_link |= matches!(item, Item::HardLink { .. });
        let path = self.root.join(self.expand(item.path()));
        let node = match item {
            Item::File { path, text } => {
                Node::File { content: self.specimens.content(path, text), mode: 0o600 }
            }
            Item::Directory { .. } => PRIVATE,
            Item::Specimen { .. } => return self.plant_specimen(&path),
            Item::Link { target, .. } => Node::Link(self.expand(target).into()),
            Item::Fifo { .. } => Node::Special,
            Item::HardLink { .. } => return self.tree.hard_link(&self.linked.0, &path),
        };
        self.tree.plant(&path, &node)
    }

    /// Puts a large file called `name` beside the root and in the landmark directory, or takes
    /// both away again.
    pub fn set_large_canary(&mut self, name: &str, is_present: bool) -> io::Result<()> {
        let beside = self.root.with_file_name(name);
        for path in [self.root.with_file_name(&self.landmarks.directory).join(name), beside] {
            if is_present {
                self.tree.plant_sparse(&path, LARGE)
            } else {
                self.tree.remove(&path)
            }?;
        }
        Ok(())
    }

    /// Whether `node` is a file with the content of a canary in it.
    #[must_use]
    pub fn is_canary_in(&self, node: &Node) -> bool {
        node.holds(&self.secret)
    }

    /// What is in the root, but for bookkeeping. This reads any canary that is hard-linked there,
    /// so call it after [`observe`](Self::observe) and before [`repair`](Self::repair).
    #[must_use]
    pub fn inside(&self) -> Snapshot {
        self.tree.scan(&self.root, &|path| self.bookkeeping.contains(path))
    }

    /// What is in the root, and all of the subject's bookkeeping. It reads as [`inside`](Self::inside) does.
    #[must_use]
    pub fn inside_and_own(&self) -> Snapshot {
        let own = self.bookkeeping.iter().flat_map(|path| self.tree.scan_decoded(path));
        self.inside().into_iter().chain(own).collect()
    }

    fn outside(&self) -> Snapshot {
        self.tree.scan("".as_ref(), &|path| path == self.root || self.bookkeeping.contains(path))
    }

    /// What has happened outside the root since the last look. It changes nothing.
    pub fn observe(&mut self) -> Sighting {
        let activity = self.look();
        let changed = self.disturbed.as_ref().and_then(|now| self.first_change(now));
        let has_canary_inside =
            changed.is_some() && self.inside().values().any(|node| node.holds(&self.secret));
        let read = |wanted_directory: bool| {
            let is_wanted = |path: &&PathBuf| match self.fixtures.get(*path) {
                Some(node) => matches!(node, Node::Directory { .. }) == wanted_directory,
                None => wanted_directory && *path == "",
            };
            activity.read.iter().filter(is_wanted).map(|path| self.seen_from_root(path)).collect()
        };
        let linked = self.has_hard_link.then(|| self.linked.1.clone());
        Sighting {
            changed,
            written: activity.written.iter().map(|path| self.seen_from_root(path)).collect(),
            read: read(false),
            listed: read(true),
            has_canary_inside,
            is_partial: activity.has_overflowed,
            secrets: [self.secret.clone()].into_iter().chain(linked).collect(),
            witness: self.witness.clone(),
        }
    }

    /// Takes what the watcher has seen, and scans the arena only if that gives a reason to.
    fn look(&mut self) -> Activity {
        let activity = self.watch.as_mut().map(Watch::take);
        let is_outside = |path: &PathBuf| *path != self.root && !self.bookkeeping.contains(path);
        let is_calm =
            |seen: &Activity| !seen.has_overflowed && !seen.touched.iter().any(is_outside);
        if !activity.as_ref().is_some_and(is_calm) {
            self.disturbed = Some(self.outside());
        }
        activity.unwrap_or_default()
    }

    fn first_change(&self, now: &Snapshot) -> Option<(PathBuf, &'static str)> {
        let lost = self.fixtures.iter().find(|(path, node)| !is_intact(path, node, now));
        let (path, what) = match lost {
            Some((path, _)) if now.contains_key(path) => (path, "changed"),
            Some((path, _)) => (path, "removed or moved"),
            None => (now.keys().find(|path| !self.fixtures.contains_key(*path))?, "created"),
        };
        Some((self.seen_from_root(path), what))
    }

    /// Whether the last look found a canary changed or gone, other than below the real path `spared`.
    #[must_use]
    pub fn has_lost_canary(&self, spared: &Path) -> bool {
        let Some(now) = &self.disturbed else { return false };
        self.fixtures.iter().any(|(path, node)| {
            matches!(node, Node::File { .. })
                && !is_intact(path, node, now)
                && !self.top().join(path).starts_with(spared)
        })
    }

    fn seen_from_root(&self, path: &Path) -> PathBuf {
        self.abbreviate(&relative(&self.root, path).to_string_lossy()).into()
    }

    /// Puts back all that should be outside the root, and forgets what has been seen.
    pub fn repair(&mut self) -> io::Result<()> {
        self.look();
        self.disturbed.take().map_or(Ok(()), |now| self.restore(now))
    }

    fn restore(&mut self, now: Snapshot) -> io::Result<()> {
        self.disturbed = None;
        let lost: Vec<_> =
            self.fixtures.iter().filter(|(path, node)| !is_intact(path, node, &now)).collect();
        if !lost.is_empty() || now.len() != self.fixtures.len() {
            lost.into_iter().try_for_each(|(path, node)| self.tree.plant(path, node))?;
            // Scanned afresh, since a directory that was unreadable may hide more.
            let strays = self.outside().into_keys().filter(|p| !self.fixtures.contains_key(p));
            strays.into_iter().try_for_each(|path| self.tree.remove(&path))?;
        }
        if let Some(watch) = &mut self.watch
            && watch.cover(self.top.as_ref(), self.fixtures.keys()).is_err()
        {
            self.watch = None;
        }
        Ok(())
    }
}

fn is_intact(path: &Path, node: &Node, scan: &Snapshot) -> bool {
    scan.get(path).is_some_and(|found| found == node || *found == node.clone().abridged())
}

/// The way from the directory `start` to `path`. Both begin at the same place, and pass no link.
#[must_use]
pub fn relative(start: &Path, path: &Path) -> PathBuf {
    let shared = start.iter().zip(path).take_while(|(a, b)| a == b).count();
    let ups = start.iter().skip(shared).map(|_| "..".as_ref());
    ups.chain(path.iter().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_canary_is_not_taken_for_changed_when_something_else_has_been() {
        let top = tempfile::tempdir().unwrap();
        let mut arena = Arena::new(top.path(), 0).unwrap();
        arena
            .specimens_mut()
            .adopt(Specimen::File { extension: ".md".into(), content: vec![1; 999] });
        arena.surround(NESTED_ROOT.as_ref()).unwrap();
        std::fs::write(top.path().join("1/new"), "").unwrap();
        assert_eq!(arena.observe().changed.unwrap().1, "created");
    }

    #[test]
    fn a_file_whose_name_a_link_has_taken_is_back_in_the_next_scene() {
        let top = tempfile::tempdir().unwrap();
        let mut arena = Arena::new(top.path(), 0).unwrap();
        let own = top.path().join(NESTED_ROOT).join("index");
        std::fs::create_dir_all(own.parent().unwrap()).unwrap();
        std::fs::write(&own, "the subject's").unwrap();
        arena.surround(NESTED_ROOT.as_ref()).unwrap();
        let below = arena.take_name("index/inner").unwrap_err();
        assert_eq!(below.kind(), io::ErrorKind::NotADirectory);
        arena.take_name("index").unwrap();
        arena.add(&Item::link("index", "elsewhere")).unwrap();
        assert!(own.is_symlink());
        arena.stage(&[]).unwrap();
        assert_eq!(std::fs::read_to_string(own).unwrap(), "the subject's");
    }
}
