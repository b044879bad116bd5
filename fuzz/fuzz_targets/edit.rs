#![no_main]

use pathwarden::fuzzing::edit::{Case, check};

libfuzzer_sys::fuzz_target!(|case: Case| check(&case));
