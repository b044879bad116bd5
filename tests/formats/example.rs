//! `examples/custom-store`, a project of its own that runs the harness from its tests.

use std::process::Command;

#[test]
#[ignore = "builds the library again, as the example's dependency; run with --include-ignored"]
fn the_custom_store_is_lint_free_and_passes_its_tests() {
    needs!(sandbox);
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/custom-store");
    // Its dependencies are among the project's, so it is tested with the same versions.
    std::fs::copy("Cargo.lock", "examples/custom-store/Cargo.lock").unwrap();
    for args in ["fmt --check", "clippy --all-targets -- -D warnings", "test"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args.split(' ')).env("CARGO_TARGET_DIR", target);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        let output = cargo.current_dir("examples/custom-store").output().unwrap();
        let printed = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "cargo {args}: {}", String::from_utf8_lossy(&printed));
    }
}
