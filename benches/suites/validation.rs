//! The validator: beside other checks, beside a whole command, and on hostile paths.

use pathwarden::MemoryPath;
use pathwarden::handler::Handler;
use pathwarden::store::FileStore;
use pathwarden_benches::memories::{self, Root};
use pathwarden_benches::{Comparisons, Side, paths};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

type Check = fn(&str) -> bool;

fn main() {
    let mut comparisons = Comparisons::from_args();
    for (kind, paths) in [
        ("ascii", paths::ascii()),
        ("cjk", paths::cjk()),
        ("percent", paths::percent()),
        ("percent throughout", paths::percent_throughout()),
        ("emoji", paths::emoji()),
        ("scripts", paths::other_scripts()),
        ("tilde", paths::tilde()),
    ] {
        for check in [validate, clean, recipe, gix] as [Check; 4] {
            assert_eq!(paths.iter().find(|path| !check(path)), None, "a refusal would be quick");
        }
        let sides = [
            Side::over("path-clean", &paths, |path| clean(path)),
            Side::over("pathwarden", &paths, |path| MemoryPath::parse(path).map(drop)),
            Side::over("gix-validate", &paths, |path| gix(path)),
            Side::over("recipe", &paths, |path| recipe(path)),
        ];
        comparisons.run(&format!("validate {kind}"), sides);
    }
    share_of_a_view(&mut comparisons);
    for (shape, long, short) in paths::hostile() {
        assert!(validate(&long) && validate(&short), "{shape} must be read to its end");
        let (long, short) = ([long], [short]);
        let side = |name, path| Side::over(name, path, |path: &String| validate(path));
        comparisons.run(&format!("hostile {shape}"), [side("small", &short), side("large", &long)]);
    }
}

fn validate(path: &str) -> bool {
    MemoryPath::parse(path).is_ok()
}

fn clean(path: &str) -> bool {
    path_clean::clean(path).starts_with("/memories")
}

/// Decode once, normalise, and test the prefix.
fn recipe(path: &str) -> bool {
    clean(&percent_decode_str(path).decode_utf8_lossy().nfkc().collect::<String>())
}

fn gix(path: &str) -> bool {
    let is_valid = |name: &str| {
        gix_validate::path::component(name.as_bytes().into(), None, Default::default()).is_ok()
    };
    path.strip_prefix("/memories/").is_some_and(|names| names.split_terminator('/').all(is_valid))
}

/// The view is the quickest there is: a few small files, no policy, no pipe and no JSON text.
fn share_of_a_view(comparisons: &mut Comparisons) {
    let (paths, root) = (paths::ascii(), Root::temporary());
    let files = Vec::from_iter(paths.iter().filter(|path| path.ends_with(".md")).take(100));
    root.fill(&files, &memories::prose(200));
    let handler = Handler::new(FileStore::open(root.path()).unwrap());
    let views = Vec::from_iter(files.iter().map(|path| memories::view(path)));
    let sides = [
        Side::over("validation", &paths, |path| MemoryPath::parse(path).map(drop)),
        Side::over("view", &views, |view| assert!(!handler.handle(view).is_error())),
    ];
    comparisons.run("share", sides);
}
