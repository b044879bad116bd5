#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathwarden::fuzzing::wire::fuzz(data));
