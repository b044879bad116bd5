#![no_main]

use pathwarden::fuzzing::tenant::{Case, check};

libfuzzer_sys::fuzz_target!(|case: Case| check(&case));
