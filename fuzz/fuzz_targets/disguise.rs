#![no_main]

use pathwarden::fuzzing::disguise::{Case, check};

libfuzzer_sys::fuzz_target!(|case: Case| check(&case));
