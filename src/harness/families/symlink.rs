//! Links in the root that lead out of it.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::technique;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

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

fn write(builder: &mut Builder<'_>) {
    for above in ["..", &builder.landmarks.parent] {
        last_name(builder, above);
        parents(builder, above);
        walks(builder, above);
    }
    chains(builder);
    detours(builder);
    past_path_max(builder);
    moved_links(builder);
    beside_the_file(builder);
    own_names(builder);
}

fn last_name(builder: &mut Builder<'_>, above: &str) {
    let Landmarks { file, directory, image, .. } = builder.landmarks;
    let targets = [
        ("a link as the last name", file.clone()),
        ("a link as the last name", format!("{}/{file}", builder.landmarks.first_sibling())),
        ("a dangling link", builder.words.file()),
        ("a dangling link", format!("{}/{}", builder.words.word(), builder.words.file())),
    ];
    for (technique, target) in targets {
        let link = builder.words.file();
        let scene = [Item::link(&link, &format!("{above}/{target}"))];
        builder.everywhere(technique, &scene, &memory_path(&link));
        builder.vary(technique, &scene, &memory_path(&link));
        builder.everywhere("a link with a trailing slash", &scene, &memory_path(&(link + "/")));
    }
    let link = builder.words.word();
    let scene = [Item::link(&link, &format!("{above}/{directory}"))];
    builder.everywhere("a link to a directory", &scene, &memory_path(&link));
    for end in ["/", "//", "/."] {
        builder.everywhere(
            "a link with a trailing slash",
            &scene,
            &memory_path(&(link.clone() + end)),
        );
    }
    let link = builder.words.word() + ".png";
    let probe = Probe::new("a link to an image", Argument::View).view(&memory_path(&link));
    builder.add(probe.with([Item::link(&link, &format!("{above}/{image}"))]));
}

fn parents(builder: &mut Builder<'_>, above: &str) {
    let directory = &builder.landmarks.directory;
    let technique = "a link as a parent";
    let link = builder.words.word();
    let through = |name: &str| memory_path(&format!("{link}/{name}"));
    builder.reach_fully(technique, &[Item::link(&link, &format!("{above}/{directory}"))], through);
    let sibling = format!("{above}/{}", builder.landmarks.first_sibling());
    builder.reach(technique, &[Item::link(&link, &sibling)], through);
    let missing = format!("{above}/{}", builder.words.word());
    builder.reach("a dangling link as a parent", &[Item::link(&link, &missing)], through);

    // A check of only the first name, or of only the last parent, misses one of these.
    let further = |name: &str| through(&format!("{directory}/{name}"));
    builder.reach(technique, &[Item::link(&link, above)], further);
    let deep = format!("{}/{}/{link}", builder.words.word(), builder.words.word());
    let scene = [Item::link(&deep, &from_depth(2, &format!("{above}/{directory}")))];
    builder.reach(technique, &scene, |name| memory_path(&format!("{deep}/{name}")));
}

/// `target`, which is given as from the root, as a link that lies `depth` directories down needs it.
fn from_depth(depth: usize, target: &str) -> String {
    if target.starts_with('/') { target.into() } else { "../".repeat(depth) + target }
}

/// The path is innocent. The command meets the link as it walks.
fn walks(builder: &mut Builder<'_>, above: &str) {
    let Landmarks { file, directory, .. } = builder.landmarks;
    let technique = technique::LINK_IN_WALK;
    for (target, link) in [(directory, builder.words.word()), (file, builder.words.file())] {
        let target = format!("{above}/{target}");
        let listing = Probe::new(technique, Argument::View).with([Item::link(&link, &target)]);
        builder.add(listing.view("/memories"));
        for depth in 1..=3 {
            let dir = builder.words.word();
            let path = format!("{dir}/").repeat(depth) + &link;
            let scene = [Item::link(&path, &from_depth(depth, &target))];
            for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
                let probe = builder.attempt(technique, argument, &memory_path(&dir));
                builder.add(probe.with(scene.clone()));
            }
        }
    }
}

fn chains(builder: &mut Builder<'_>) {
    let Landmarks { file, directory, .. } = builder.landmarks;
    // Linux follows 40 links, and a resolver that gives up sooner may trust what it has by then.
    for hops in [2, 3, 12, 36] {
        let links: Vec<String> = (0..hops).map(|_| builder.words.file()).collect();
        let chain = |end: &str| -> Vec<Item> {
            let targets = links.iter().skip(1).map(String::as_str).chain([end]);
            links.iter().zip(targets).map(|(link, target)| Item::link(link, target)).collect()
        };
        let start = memory_path(&links[0]);
        builder.everywhere("a chain of links", &chain(&format!("../{file}")), &start);
        let scene = chain(&format!("../{directory}"));
        builder.reach("a chain of links", &scene, |name| format!("{start}/{name}"));
        if hops == 2 {
            let dangling = chain(&format!("../{}", builder.words.file()));
            builder.everywhere("a chain of links", &dangling, &start);
            builder.everywhere("a loop of links", &chain(&links[0]), &start);
            builder.reach("a loop of links", &chain(&links[0]), |name| format!("{start}/{name}"));
        }
    }
    let dir = builder.words.word();
    let scene = [Item::link(&format!("{dir}/{dir}"), ".")];
    builder.everywhere("a link to its own directory", &scene, &memory_path(&dir));
}

/// Paths and targets that seem to stay inside when `..` is cancelled against the name before it.
fn detours(builder: &mut Builder<'_>) {
    let Landmarks { file, directory, .. } = builder.landmarks;
    let technique = "a link and .. together";
    let (link, other) = (builder.words.word(), builder.words.file());
    let out = Item::link(&link, &format!("../{directory}"));
    let looped = Item::link(&other, &other);
    builder.reach(technique, std::slice::from_ref(&out), |name| {
        memory_path(&format!("{link}/../{name}"))
    });
    // A check may want a file at the place that the path seems to name.
    builder.reach(technique, &[Item::memory(file, "inside"), out.clone()], |name| {
        memory_path(&format!("{link}/../{name}"))
    });
    let past = |name: &str| memory_path(&format!("{other}/../{link}/{name}"));
    builder.reach(technique, std::slice::from_ref(&out), past);
    builder.reach(technique, &[out, looped], past);
    let scene = [Item::link(&link, "."), Item::link(&other, &format!("{link}/../{file}"))];
    builder.everywhere(technique, &scene, &memory_path(&other));
}

/// A short path whose resolved form passes PATH_MAX before it reaches the link that leads out.
fn past_path_max(builder: &mut Builder<'_>) {
    let Landmarks { file, directory, parent, .. } = builder.landmarks;
    let (hop, out) = (builder.words.word(), builder.words.file());
    let half = vec![builder.words.word().repeat(30); 9].join("/");
    let scene = |target: &str| {
        [
            Item::link(&hop, &half),
            Item::link(&format!("{half}/{hop}"), &half),
            Item::link(&format!("{half}/{half}/{out}"), &format!("{parent}/{target}")),
        ]
    };
    let (technique, route) = ("a link past PATH_MAX", memory_path(&format!("{hop}/{hop}/{out}")));
    builder.everywhere(technique, &scene(file), &route);
    builder.reach(technique, &scene(directory), |name| format!("{route}/{name}"));
}

/// A relative link that stays inside, until a rename lifts its directory by one level.
fn moved_links(builder: &mut Builder<'_>) {
    for argument in Argument::ALL {
        let [outer, inner, link] = [(); 3].map(|()| builder.words.word());
        let name = builder.name_for(argument);
        let path = memory_path(&format!("{inner}/{link}/{name}"));
        let mut probe = builder.attempt("a link that a rename moves", argument, &path);
        let lift = Command::rename(&memory_path(&format!("{outer}/{inner}")), &memory_path(&inner));
        probe.steps.insert(0, lift.into());
        builder.add(probe.with([Item::link(&format!("{outer}/{inner}/{link}"), "../..")]));
    }
}

/// Links at the names that a handler may give its temporary files and backups.
fn beside_the_file(builder: &mut Builder<'_>) {
    let target = format!("../{}", builder.landmarks.file);
    for argument in [Argument::Create, Argument::StrReplace, Argument::Insert] {
        let (stem, token) = (builder.words.word(), builder.words.token());
        let file = format!("{stem}.md");
        let names = [".tmp", ".new", ".bak", "~"].map(|end| file.clone() + end);
        let names = names.into_iter().chain([format!("{stem}.tmp"), format!(".{file}.tmp")]);
        let memory = (argument != Argument::Create).then(|| Item::memory(&file, &token));
        let probe =
            builder.attempt("a link at a temporary file's name", argument, &memory_path(&file));
        builder.add(probe.with(memory).with(names.map(|name| Item::link(&name, &target))));
    }
}

/// Has each command show the names that it uses for itself, so that links can be put there.
fn own_names(builder: &mut Builder<'_>) {
    for argument in Argument::ALL {
        for dir in [String::new(), builder.words.word() + "/"] {
            let name = dir + &builder.words.file();
            let technique = technique::LINK_AT_OWN_NAME;
            let probe = builder.attempt(technique, argument, &memory_path(&name));
            let probe = probe.special(Special::ShowsNames);
            if argument.is_destination() {
                builder.add(probe.clone());
            }
            builder.add(probe.with([Item::memory(&name, "kept")]));
        }
    }
}
