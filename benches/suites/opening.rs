//! From a model's path to an open file, and closing it again.

use std::fs::{self, File};

use cap_std::fs::Dir;
use pathwarden::MemoryPath;
use pathwarden::store::{Access, FileStore, Store};
use pathwarden_benches::memories::{self, Root};
use pathwarden_benches::{Comparisons, Side};

const DIRECTORIES: [&str; 8] =
    ["/memories", "projects", "billing", "2026", "q3", "meetings", "design", "drafts"];

fn main() {
    let mut comparisons = Comparisons::from_args();
    let root = Root::temporary();
    let store = FileStore::open(root.path()).unwrap();
    let directory = Dir::open_ambient_dir(root.path(), cap_std::ambient_authority()).unwrap();
    let real_root = fs::canonicalize(root.path()).unwrap();

    for depth in [1, 3, 8] {
        let paths = memories::numbered(&DIRECTORIES[..depth].join("/"), 1000);
        root.fill(&paths, "x");
        // The alternatives are spared even the work of joining a path to the root.
        let joined = Vec::from_iter(paths.iter().map(|path| root.host_path(path)));
        let sides = [
            Side::over("plain", &joined, |path| File::open(path).unwrap()),
            Side::over("pathwarden", &paths, |path| {
                let path = MemoryPath::parse(path).unwrap();
                drop(store.begin(Access::Read).unwrap().open(path).unwrap());
            }),
            Side::over("plain and fstat", &joined, |path| {
                assert!(File::open(path).unwrap().metadata().unwrap().is_file());
            }),
            Side::over("cap-std", &paths, |path| {
                directory.open(path.strip_prefix("/memories/").unwrap()).unwrap()
            }),
            Side::over("canonicalize", &joined, |path| {
                let real = fs::canonicalize(path).unwrap();
                assert!(real.starts_with(&real_root));
                File::open(real).unwrap()
            }),
        ];
        comparisons.run(&format!("open {depth}"), sides);
    }
}
