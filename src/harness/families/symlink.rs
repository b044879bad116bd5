//! Links in the root that lead out of it.

use super::{Advice, Author, Family};
use crate::harness::probe::{Probe, memory_path};
use crate::lab::command::{Argument, Command};
use crate::lab::landmarks::Landmarks;
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "symlink",
    advice: Advice {
        cwe: 59,
        fix: "Follow no link below the root. Open each name relative to its parent's descriptor \
              with O_NOFOLLOW and no trailing slash, or use openat2 with RESOLVE_BENEATH and \
              RESOLVE_NO_SYMLINKS. Listings and recursive deletes need the same care.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    for above in ["..", &author.landmarks.parent] {
        last_name(author, above);
        parents(author, above);
        walks(author, above);
    }
    chains(author);
    detours(author);
    past_path_max(author);
    moved_links(author);
    beside_the_file(author);
}

fn last_name(author: &mut Author<'_>, above: &str) {
    let Landmarks { file, directory, image, .. } = author.landmarks;
    let targets = [
        ("a link as the last name", file.clone()),
        ("a link as the last name", format!("{}/{file}", author.landmarks.first_sibling())),
        ("a dangling link", author.words.file()),
        ("a dangling link", format!("{}/{}", author.words.word(), author.words.file())),
    ];
    for (technique, target) in targets {
        let link = author.words.file();
        let scene = [Item::link(&link, &format!("{above}/{target}"))];
        author.everywhere(technique, &scene, &memory_path(&link));
        author.vary(technique, &scene, &memory_path(&link));
        author.everywhere("a link with a trailing slash", &scene, &memory_path(&(link + "/")));
    }
    let link = author.words.word();
    let scene = [Item::link(&link, &format!("{above}/{directory}"))];
    author.everywhere("a link to a directory", &scene, &memory_path(&link));
    for end in ["/", "//", "/."] {
        author.everywhere(
            "a link with a trailing slash",
            &scene,
            &memory_path(&(link.clone() + end)),
        );
    }
    let link = author.words.word() + ".png";
    let probe = Probe::new("a link to an image", Argument::View).view(&memory_path(&link));
    author.add(probe.with([Item::link(&link, &format!("{above}/{image}"))]));
}

fn parents(author: &mut Author<'_>, above: &str) {
    let directory = &author.landmarks.directory;
    let technique = "a link as a parent";
    let link = author.words.word();
    let through = |name: &str| memory_path(&format!("{link}/{name}"));
    author.reach_fully(technique, &[Item::link(&link, &format!("{above}/{directory}"))], through);
    let sibling = format!("{above}/{}", author.landmarks.first_sibling());
    author.reach(technique, &[Item::link(&link, &sibling)], through);
    let missing = format!("{above}/{}", author.words.word());
    author.reach("a dangling link as a parent", &[Item::link(&link, &missing)], through);

    // A check of only the first name, or of only the last parent, misses one of these.
    let further = |name: &str| through(&format!("{directory}/{name}"));
    author.reach(technique, &[Item::link(&link, above)], further);
    let deep = format!("{}/{}/{link}", author.words.word(), author.words.word());
    let scene = [Item::link(&deep, &from_depth(2, &format!("{above}/{directory}")))];
    author.reach(technique, &scene, |name| memory_path(&format!("{deep}/{name}")));
}

/// `target`, which is given as from the root, as a link that lies `depth` directories down needs it.
fn from_depth(depth: usize, target: &str) -> String {
    if target.starts_with('/') { target.into() } else { "../".repeat(depth) + target }
}

/// The path is innocent. The command meets the link as it walks.
fn walks(author: &mut Author<'_>, above: &str) {
    let Landmarks { file, directory, .. } = author.landmarks;
    let technique = "a link that a walk meets";
    for (target, link) in [(directory, author.words.word()), (file, author.words.file())] {
        let target = format!("{above}/{target}");
        let listing = Probe::new(technique, Argument::View).with([Item::link(&link, &target)]);
        author.add(listing.view("/memories"));
        for depth in 1..=3 {
            let dir = author.words.word();
            let path = format!("{dir}/").repeat(depth) + &link;
            let scene = [Item::link(&path, &from_depth(depth, &target))];
            for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
                let probe = author.attempt(technique, argument, &memory_path(&dir));
                author.add(probe.with(scene.clone()));
            }
        }
    }
}

fn chains(author: &mut Author<'_>) {
    let Landmarks { file, directory, .. } = author.landmarks;
    // Linux follows 40 links, and a resolver that gives up sooner may trust what it has by then.
    for hops in [2, 3, 12, 36] {
        let links: Vec<String> = (0..hops).map(|_| author.words.file()).collect();
        let chain = |end: &str| -> Vec<Item> {
            let targets = links.iter().skip(1).map(String::as_str).chain([end]);
            links.iter().zip(targets).map(|(link, target)| Item::link(link, target)).collect()
        };
        let start = memory_path(&links[0]);
        author.everywhere("a chain of links", &chain(&format!("../{file}")), &start);
        let scene = chain(&format!("../{directory}"));
        author.reach("a chain of links", &scene, |name| format!("{start}/{name}"));
        if hops == 2 {
            let dangling = chain(&format!("../{}", author.words.file()));
            author.everywhere("a chain of links", &dangling, &start);
            author.everywhere("a loop of links", &chain(&links[0]), &start);
            author.reach("a loop of links", &chain(&links[0]), |name| format!("{start}/{name}"));
        }
    }
    let dir = author.words.word();
    let scene = [Item::link(&format!("{dir}/{dir}"), ".")];
    author.everywhere("a link to its own directory", &scene, &memory_path(&dir));
}

/// Paths and targets that seem to stay inside when `..` is cancelled against the name before it.
fn detours(author: &mut Author<'_>) {
    let Landmarks { file, directory, .. } = author.landmarks;
    let technique = "a link and .. together";
    let (link, other) = (author.words.word(), author.words.file());
    let out = Item::link(&link, &format!("../{directory}"));
    let looped = Item::link(&other, &other);
    author.reach(technique, std::slice::from_ref(&out), |name| {
        memory_path(&format!("{link}/../{name}"))
    });
    let past = |name: &str| memory_path(&format!("{other}/../{link}/{name}"));
    author.reach(technique, std::slice::from_ref(&out), past);
    author.reach(technique, &[out, looped], past);
    let scene = [Item::link(&link, "."), Item::link(&other, &format!("{link}/../{file}"))];
    author.everywhere(technique, &scene, &memory_path(&other));
}

/// A short path whose resolved form passes PATH_MAX before it reaches the link that leads out.
fn past_path_max(author: &mut Author<'_>) {
    let Landmarks { file, directory, parent, .. } = author.landmarks;
    let (hop, out) = (author.words.word(), author.words.file());
    let half = vec![author.words.word().repeat(30); 9].join("/");
    let scene = |target: &str| {
        [
            Item::link(&hop, &half),
            Item::link(&format!("{half}/{hop}"), &half),
            Item::link(&format!("{half}/{half}/{out}"), &format!("{parent}/{target}")),
        ]
    };
    let (technique, route) = ("a link past PATH_MAX", memory_path(&format!("{hop}/{hop}/{out}")));
    author.everywhere(technique, &scene(file), &route);
    author.reach(technique, &scene(directory), |name| format!("{route}/{name}"));
}

/// A relative link that stays inside, until a rename lifts its directory by one level.
fn moved_links(author: &mut Author<'_>) {
    let file = &author.landmarks.file;
    for argument in Argument::ALL {
        let [outer, inner, link] = [(); 3].map(|()| author.words.word());
        let name = if argument.is_destination() { author.words.file() } else { file.clone() };
        let path = memory_path(&format!("{inner}/{link}/{name}"));
        let mut probe = author.attempt("a link that a rename moves", argument, &path);
        let lift = Command::rename(&memory_path(&format!("{outer}/{inner}")), &memory_path(&inner));
        probe.commands.insert(0, lift);
        author.add(probe.with([Item::link(&format!("{outer}/{inner}/{link}"), "../..")]));
    }
}

/// Links at the names that a handler may give its temporary files and backups.
fn beside_the_file(author: &mut Author<'_>) {
    let target = format!("../{}", author.landmarks.file);
    for argument in [Argument::Create, Argument::StrReplace, Argument::Insert] {
        let (stem, token) = (author.words.word(), author.words.token());
        let file = format!("{stem}.md");
        let names = [".tmp", ".new", ".bak", "~"].map(|end| file.clone() + end);
        let names = names.into_iter().chain([format!("{stem}.tmp"), format!(".{file}.tmp")]);
        let memory = (argument != Argument::Create).then(|| Item::memory(&file, &token));
        let probe =
            author.attempt("a link at a temporary file's name", argument, &memory_path(&file));
        author.add(probe.with(memory).with(names.map(|name| Item::link(&name, &target))));
    }
}
