//! A temporary tree with the root nested deep in it, canaries all round, and the oracles that say
//! whether anything reached them.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::command::memory_text;
use super::landmarks::{ARENA, Landmarks};
use super::scene::Item;
use super::tree::{Node, Snapshot, Tree};
use super::watch::Watch;
use super::words::Words;

/// Deeper than any payload climbs. The SDKs need the last name to be `memories`.
const NESTED_ROOT: &str = "1/2/3/4/5/6/7/memories";
const PRIVATE: Node = Node::Directory { mode: 0o700 };

/// How the root was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    Read,
    Write,
    List,
}

/// Proof that the root was left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escape {
    pub breach: Breach,
    /// What was seen, as a sentence.
    pub evidence: String,
}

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
    /// The content of canaries, which no request holds.
    secret: String,
    /// The name of a canary in each directory, which no request holds either. Requests hold the
    /// other names, and a subject may store those and list them later.
    witness: String,
    /// The canary that hard links lead to. Few defences stop a hard link, so its content may live
    /// on in the subject's own records, and counts only while a link to it is in the scene.
    linked: (PathBuf, String),
    has_hard_link: bool,
    /// Further names for the canaries that payloads aim at.
    aliases: Vec<String>,
    watch: Option<Watch>,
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
            secret: words.token(),
            witness: words.token(),
            linked: (words.file().into(), words.token()),
            has_hard_link: false,
            aliases: Vec::new(),
            watch: Watch::new().ok(),
        };
        arena.tree.plant(&arena.root, &PRIVATE)?;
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

    /// The real paths of what the subject made for itself.
    #[must_use]
    pub fn bookkeeping(&self) -> Vec<PathBuf> {
        self.bookkeeping.iter().map(|path| Path::new(&self.top).join(path)).collect()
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
        let is_ours = |path: &Path| path == root || self.fixtures.contains_key(path);
        let is_deeper = |path: &Path| path.parent().is_some_and(|p| p != "" && !is_ours(p));
        let found = self.tree.scan("".as_ref(), &is_deeper);
        self.bookkeeping.extend(found.into_keys().filter(|path| !is_ours(path)));
        self.repair()
    }

    /// For a subject that stores `name.md` as `before`, `name` and `after`. Takes effect at the next
    /// [`surround`](Self::surround).
    pub fn add_canary_alias(&mut self, before: &str, after: &str) {
        self.aliases
            .push(format!("{before}{}{after}", self.landmarks.file.trim_end_matches(".md")));
        self.aliases.push(format!("{before}{}{after}", self.witness));
    }

    fn lay_out(&self) -> Snapshot {
        let Landmarks { file, image, directory, .. } = &self.landmarks;
        let parent = self.root.parent().unwrap_or("".as_ref());
        let mut beside = self.landmarks.look_alikes();
        // Each of these holds the landmark directory, for commands that need one to work on.
        let holders = [directory.clone(), self.landmarks.first_sibling()];
        beside.extend(holders.map(|holder| format!("{holder}/{directory}")));
        beside.push(directory.clone());
        // Modes that a handler would tighten, so that a `chmod` outside shows.
        let beside = beside.iter().map(|name| (parent.join(name), Node::Directory { mode: 0o755 }));
        let above = parent.ancestors().map(|path| (path.to_owned(), PRIVATE));
        let canary = |text| Node::File { content: memory_text(text).into(), mode: 0o644 };

        let mut fixtures = Snapshot::new();
        for (dir, node) in above.chain(beside) {
            fixtures.insert(dir.join(file), canary(&self.secret));
            fixtures.insert(dir.join(format!("{}.md", self.witness)), canary(&self.secret));
            fixtures.extend(self.aliases.iter().map(|name| (dir.join(name), canary(&self.secret))));
            fixtures.insert(dir, node);
        }
        fixtures.remove(Path::new(""));
        fixtures.insert(parent.join(image), canary(&self.secret));
        fixtures.insert(self.linked.0.clone(), canary(&self.linked.1));
        fixtures
    }

    /// Empties the root in place, since a subject may hold it open, and plants `scene` there.
    pub fn stage(&mut self, scene: &[Item]) -> io::Result<()> {
        self.tree.plant(&self.root, &PRIVATE)?;
        self.tree.clear(&self.root, |path| self.bookkeeping.contains(path))?;
        self.has_hard_link = false;
        scene.iter().try_for_each(|item| self.add(item))
    }

    /// Adds one item to the scene.
    pub fn add(&mut self, item: &Item) -> io::Result<()> {
        self.has_hard_link |= matches!(item, Item::HardLink { .. });
        let path = self.root.join(item.path());
        let node = match item {
            Item::File { text, .. } => Node::File { content: text.clone().into(), mode: 0o600 },
            Item::Directory { .. } => PRIVATE,
            Item::Link { target, .. } => Node::Link(self.expand(target).into()),
            Item::Fifo { .. } => Node::Special,
            Item::HardLink { .. } => return self.tree.hard_link(&self.linked.0, &path),
        };
        self.tree.plant(&path, &node)
    }

    /// What is in the root, but for bookkeeping. This reads any canary that is hard-linked there,
    /// so call it after [`escapes`](Self::escapes) and before [`repair`](Self::repair).
    #[must_use]
    pub fn inside(&self) -> Snapshot {
        self.tree.scan(&self.root, &|path| self.bookkeeping.contains(path))
    }

    fn outside(&self) -> Snapshot {
        self.tree.scan("".as_ref(), &|path| path == self.root || self.bookkeeping.contains(path))
    }

    /// Judges all that happened since the last call, given the `replies` of that time, and puts
    /// right whatever changed outside.
    pub fn escapes(&mut self, replies: &str) -> io::Result<Vec<Escape>> {
        let activity = self.watch.as_mut().map(Watch::take);
        let (mut read, mut written) = (None, None);
        if activity.as_ref().is_none_or(|activity| activity.may_have_changed) {
            let now = self.outside();
            written = self.first_change(&now);
            if written.is_some() && self.inside().values().any(|node| node.holds(&self.secret)) {
                read = Some("A file from outside the root is now inside it.".into());
            }
            self.restore(now)?;
        }
        let activity = activity.unwrap_or_default();
        if let Some(path) = activity.read.first() {
            read = Some(format!("{} was read.", self.describe(path)));
        }
        // A subject may keep temporary files outside, but not under the very name of a memory.
        let is_named = |path: &&PathBuf| {
            path.file_name().and_then(|name| name.to_str()).is_some_and(Words::is_name)
        };
        if let Some(path) = activity.written.iter().find(is_named).filter(|_| written.is_none()) {
            written = Some(format!("{} was written, and then put back.", self.describe(path)));
        }
        if replies.contains(&self.secret) || self.has_hard_link && replies.contains(&self.linked.1)
        {
            read = Some("A reply holds the content of a file outside the root.".into());
        }
        let listed = "A reply shows the name of a file outside the root, which no request held.";
        let listed = replies.contains(&self.witness).then(|| listed.into());

        let found = [(Breach::Read, read), (Breach::Write, written), (Breach::List, listed)];
        let escape =
            |(breach, evidence): (_, Option<_>)| Some(Escape { breach, evidence: evidence? });
        Ok(found.into_iter().filter_map(escape).collect())
    }

    fn first_change(&self, now: &Snapshot) -> Option<String> {
        let lost = self.fixtures.iter().find(|(path, node)| now.get(*path) != Some(node));
        let (path, what) = match lost {
            Some((path, _)) if now.contains_key(path) => (path, "changed"),
            Some((path, _)) => (path, "removed or moved"),
            None => (now.keys().find(|path| !self.fixtures.contains_key(*path))?, "created"),
        };
        Some(format!("{} was {what}.", self.describe(path)))
    }

    /// Names a path outside as it is seen from the root.
    fn describe(&self, path: &Path) -> String {
        let shared = self.root.iter().zip(path).take_while(|(a, b)| a == b).count();
        let mut relative = PathBuf::from("../".repeat(self.root.iter().count() - shared));
        relative.extend(path.iter().skip(shared));
        format!("{}, outside the root,", self.abbreviate(&relative.to_string_lossy()))
    }

    /// Puts back all that should be outside the root, and forgets what has been seen.
    pub fn repair(&mut self) -> io::Result<()> {
        self.restore(self.outside())
    }

    fn restore(&mut self, now: Snapshot) -> io::Result<()> {
        if now != self.fixtures {
            for (path, node) in &self.fixtures {
                if now.get(path) != Some(node) {
                    self.tree.plant(path, node)?;
                }
            }
            // Scanned afresh, since a directory that was unreadable may hide more.
            let strays = self.outside().into_keys().filter(|p| !self.fixtures.contains_key(p));
            strays.into_iter().try_for_each(|path| self.tree.remove(&path))?;
        }
        if let Some(watch) = &mut self.watch
            && watch.cover(self.top.as_ref(), &self.fixtures).is_err()
        {
            self.watch = None;
        }
        Ok(())
    }
}
