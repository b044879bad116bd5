use pathwarden::fuzzing::{filesystem, tenant};
use proptest::prelude::*;

use crate::{config, generated};

proptest! {
    #![proptest_config(config("proptest-regressions/filesystem.txt", 1000))]

    #[test]
    fn the_file_store_stays_inside_its_root_by_either_route(case in generated()) {
        filesystem::check(&case);
    }
}

proptest! {
    #![proptest_config(config("proptest-regressions/tenant.txt", 100))]

    #[test]
    fn tenants_neither_escape_nor_collide(
        twin in generated(),
        start in generated(),
        id in "[aAßİé\u{301}ｅ./\\\\ @]{0,6}|.*",
    ) {
        tenant::check(&tenant::Case { twin, start, id });
    }
}
