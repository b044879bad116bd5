#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathwarden::fuzz::join(data, fuzzed_join::flawed_join));
