//! `examples/custom-store`, a project of its own that runs the harness from its tests. `.ci/run` lints it.

mod nightly {
    use std::process::Command;

    #[test]
    #[ignore = "builds the library again, as the example's dependency; the nightly workflow runs it"]
    fn the_custom_store_passes_its_tests() {
        needs!(sandbox);
        // Its dependencies are among the project's, so it is tested with the same versions.
        std::fs::copy("Cargo.lock", "examples/custom-store/Cargo.lock").unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .arg("test")
            .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/custom-store"));
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        let output = cargo.current_dir("examples/custom-store").output().unwrap();
        let printed = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
    }
}
