#![no_main]

use pathwarden::fuzzing::commands::{Case, check};

libfuzzer_sys::fuzz_target!(|case: Case| check(&case));
