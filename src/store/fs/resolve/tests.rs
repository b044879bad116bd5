//! The resolver, with neither the validator nor the rest of the store to hide a fault in it.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use rustix::fs::fcntl_getfl;
use rustix::io::{FdFlags, fcntl_getfd};
use tempfile::TempDir;

use super::*;

const ROUTES: [Route; 2] = [Route::Openat2, Route::Walk];

/// Holds `d/file`, and the links `to-d` and `d/to-file`.
fn scene() -> (TempDir, File) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("d")).unwrap();
    fs::write(folder.path().join("d/file"), "text").unwrap();
    symlink("d", folder.path().join("to-d")).unwrap();
    symlink("file", folder.path().join("d/to-file")).unwrap();
    let root = File::open(folder.path()).unwrap();
    (folder, root)
}

fn open(route: Route, root: &File, path: &str, purpose: Purpose) -> Result<File> {
    let names: Vec<&[u8]> = path.split('/').map(str::as_bytes).collect();
    route.open(root, Names::new(&names).unwrap(), purpose)
}

#[test]
fn a_link_is_told_from_a_file_and_neither_is_passed_through() {
    let (_folder, root) = scene();
    for (path, purpose, errno) in [
        ("to-d", Purpose::Search, Errno::LOOP),
        ("to-d", Purpose::Directory, Errno::LOOP),
        ("to-d/file", Purpose::Read, Errno::LOOP),
        ("d/to-file", Purpose::Read, Errno::LOOP),
        ("d/to-file", Purpose::Update, Errno::LOOP),
        ("d/to-file", Purpose::Create, Errno::EXIST),
        ("d/file", Purpose::Create, Errno::EXIST),
        ("d/file", Purpose::Search, Errno::NOTDIR),
        ("d/file", Purpose::Directory, Errno::NOTDIR),
        ("d/file/below", Purpose::Read, Errno::NOTDIR),
    ] {
        for route in ROUTES {
            let refusal = open(route, &root, path, purpose).err();
            assert_eq!(refusal, Some(errno), "{path} for {purpose:?} by {route:?}");
        }
    }
}

#[test]
fn a_descriptor_never_blocks_takes_a_terminal_or_outlives_exec() {
    for route in ROUTES {
        let (folder, root) = scene();
        for (path, purpose, access) in [
            ("d/file", Purpose::Read, OFlags::RDONLY),
            ("d/updated", Purpose::Update, OFlags::WRONLY),
            ("d/created", Purpose::Create, OFlags::WRONLY),
        ] {
            let file = open(route, &root, path, purpose).unwrap();
            let flags = fcntl_getfl(&file).unwrap() & (OFlags::RWMODE | OFlags::NONBLOCK);
            assert_eq!(flags, access | OFlags::NONBLOCK, "{purpose:?}");
            assert_eq!(fcntl_getfd(&file), Ok(FdFlags::CLOEXEC), "{purpose:?}");
            // The kernel does not keep this flag.
            assert!(purpose.flags_and_mode().0.contains(OFlags::NOCTTY), "{purpose:?}");
        }
        for made in ["d/updated", "d/created"] {
            assert_eq!(fs::metadata(folder.path().join(made)).unwrap().mode() & 0o777, 0o600);
        }
    }
}

#[test]
fn one_call_serves_every_path_that_fits_and_the_walk_the_rest() {
    let (_folder, root) = scene();
    let long: &[u8] = &[b'n'; 255];
    let in_one_call = |names: &[&[u8]]| {
        open_in_one_call(&root, Names::new(names).unwrap(), Purpose::Read).map(|file| file.err())
    };
    if in_one_call(&[b"d", b"file"]).is_none() {
        let probe = rustix::fs::openat2(
            &root,
            "d",
            OFlags::PATH,
            Mode::empty(),
            rustix::fs::ResolveFlags::empty(),
        );
        assert!(probe.is_err(), "the kernel has openat2, but it is not used");
        return crate::skip::not_tested("openat2 is not allowed here");
    }
    assert_eq!(in_one_call(&[b"d", b"file"]), Some(None));
    assert_eq!(in_one_call(&[long; 4]), Some(Some(Errno::NOENT)));
    assert_eq!(in_one_call(&[long, long, long, long, b"n"]), None);

    // Only the walk needs this flag, so it shows which route was taken.
    let is_walked = |route| {
        let file = open(route, &root, "d/file", Purpose::Read).unwrap();
        fcntl_getfl(file).unwrap().contains(OFlags::NOFOLLOW)
    };
    assert_eq!(ROUTES.map(is_walked), [false, true]);
}

#[test]
fn a_directory_is_made_private_but_not_through_a_link() {
    let (folder, root) = scene();
    let mode = || fs::metadata(folder.path().join("d")).unwrap().mode() & 0o777;
    fs::set_permissions(folder.path().join("d"), fs::Permissions::from_mode(0o005)).unwrap();
    assert_eq!((make_private(&root, Name(b"to-d")), mode()), (Err(Errno::LOOP), 0o005));
    assert_eq!((make_private(&root, Name(b"d")), mode()), (Ok(()), 0o700));
}
