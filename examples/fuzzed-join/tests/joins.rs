#![cfg(unix)]

use fuzzed_join::{flawed_join, sound_join};

#[test]
fn the_sound_join_stays_inside() {
    for seed in 0..100_000_u32 {
        pathwarden::fuzz::join(&seed.to_le_bytes(), sound_join);
    }
}

#[test]
#[should_panic(expected = "a path leads outside the root")]
fn the_flawed_join_does_not() {
    for seed in 0..100_000_u32 {
        pathwarden::fuzz::join(&seed.to_le_bytes(), flawed_join);
    }
}
