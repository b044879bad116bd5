#![no_main]

use pathwarden::fuzzing::filesystem::{Case, check};

libfuzzer_sys::fuzz_target!(|case: Case| check(&case));
