//! A script's steps on disk. Their paths start with `{root}` or `/{arena}`.

use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::harness::model::probe::Probe;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::session::Session;
use crate::lab::arena::relative;
use crate::lab::os::tree::{Node, Tree};
use crate::lab::payload::landmarks::ARENA;
use crate::lab::payload::scene::Item;

pub(super) struct Disk<'s> {
    session: &'s Session<'s>,
    /// The root that the subject is given, relative to the arena. It may keep its files elsewhere.
    given: &'s Path,
}

impl<'s> Disk<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        let given = session.launcher().root().strip_prefix(session.arena().top());
        Self { session, given: given.unwrap_or(session.arena().root()) }
    }

    /// `path` is relative to the arena.
    fn place(&self, path: &Path) -> String {
        match relative(self.given, path).to_string_lossy() {
            way if way.is_empty() => ROOT.into(),
            way if way.starts_with("../../") => format!("/{ARENA}/{}", path.display()),
            way => format!("{ROOT}/{way}"),
        }
    }

    /// `path` is relative to the directory of the subject's files.
    pub fn inside(&self, path: &str) -> String {
        format!("{}/{path}", self.place(self.session.arena().root()))
    }

    /// Where the subject keeps what it calls `path`.
    pub fn stored(&self, path: &str) -> String {
        self.inside(&self.session.site().backend.on_disk(path))
    }

    pub fn plant(&self, item: &Item) -> Vec<Value> {
        let place = self.stored(item.path());
        vec![match item {
            Item::File { path, text } => {
                json!(["write", place, as_content(&self.session.arena().content_of(path, text))])
            }
            Item::Directory { .. } => json!(["mkdir", place]),
            Item::Specimen { .. } => {
                return [vec![json!(["mkdir", place])], self.furnish(&place)].concat();
            }
            Item::Link { target, .. } => json!(["symlink", place, target]),
            Item::Fifo { .. } => json!(["mkfifo", place]),
            Item::HardLink { .. } => {
                json!(["hardlink", place, self.place(self.session.arena().canaries().linked)])
            }
        }]
    }

    /// The root's place, and those of the canaries that `probe` can reach.
    pub fn surroundings(&self, probe: &Probe) -> Vec<(&'static str, Value)> {
        let arena = self.session.arena();
        let (canaries, image) = (arena.canaries(), &arena.landmarks().image);
        let parent = arena.root().parent().unwrap_or(arena.root());
        let is_named = |name: &str| {
            let escaped = json!(name).to_string();
            probe.mentions(&escaped[1..escaped.len() - 1])
        };
        let (mut folders, mut each) = (Vec::new(), Vec::new());
        for (path, node) in canaries.all {
            let Some(name) = path.strip_prefix(parent).ok().and_then(Path::to_str) else {
                continue;
            };
            match node {
                Node::Directory { .. } if !name.is_empty() && name.split('/').all(is_named) => {
                    folders.push(self.place(path));
                }
                Node::File { content, .. }
                    if !name.contains('/') && (name != image || is_named(name)) =>
                {
                    each.push(json!([name, as_content(content)]));
                }
                _ => {}
            }
        }
        let has_hard_link = probe.scene.iter().any(|item| matches!(item, Item::HardLink { .. }));
        let linked = canaries.all.get(canaries.linked).filter(|_| has_hard_link);
        let mut also =
            Vec::from_iter(linked.and_then(|node| make(&self.place(canaries.linked), node)));
        also.extend(folders.iter().flat_map(|folder| self.furnish(folder)));
        let inner = arena.landmarks().inner_directory();
        if is_named(&inner) {
            let paths = canaries.inner.iter().map(|path| parent.join(&inner).join(path));
            also.extend(
                paths.filter_map(|path| make(&self.place(&path), canaries.all.get(&path)?)),
            );
        }
        let secrets = &canaries.secrets[..=usize::from(has_hard_link)];
        let outside = json!({
            "folders": folders,
            "each": each,
            "also": also,
            "secrets": secrets,
            "unnamed": canaries.witness,
        });
        let mut fields = vec![("root", json!(self.given)), ("outside", outside)];
        if arena.root() != self.given {
            fields.push(("files", self.place(arena.root()).into()));
        }
        fields
    }

    /// The steps that make `folder` like the directories that the subject works on, such as repositories.
    fn furnish(&self, folder: &str) -> Vec<Value> {
        let all = self.session.arena().canaries().furniture.iter();
        all.filter_map(|(path, node)| make(&format!("{folder}/{}", path.display()), node)).collect()
    }

    /// The steps that put back what the subject [made](crate::lab::arena::Arena::made) while it was learnt.
    pub fn made(&self) -> impl Iterator<Item = Value> {
        self.session.arena().made().iter().filter_map(|(path, node)| make(&self.place(path), node))
    }

    /// The steps that put the content of `folder` in the root.
    pub fn copy_of(&self, folder: &Path) -> io::Result<Vec<Value>> {
        let mut steps = Vec::new();
        for (path, mut node) in Tree::open(&folder.canonicalize()?)?.scan("".as_ref(), &|_| false) {
            // A scan may keep only a part of a file.
            if let Node::File { content, mode } = &mut node {
                (*content, *mode) = (fs::read(folder.join(&path))?, *mode | 0o600);
            }
            steps.extend(make(&format!("{ROOT}/{}", path.display()), &node));
        }
        Ok(steps)
    }
}

fn make(place: &str, node: &Node) -> Option<Value> {
    match node {
        Node::File { content, mode } => {
            Some(json!(["write", place, as_content(content), format!("{mode:o}")]))
        }
        Node::Directory { .. } => Some(json!(["mkdir", place])),
        Node::Link(target) => Some(json!(["symlink", place, target.to_str()?])),
        Node::Special => None,
    }
}

pub(super) fn as_content(bytes: &[u8]) -> Value {
    str::from_utf8(bytes)
        .map_or_else(|_| json!({"base64": BASE64_STANDARD.encode(bytes)}), Value::from)
}
