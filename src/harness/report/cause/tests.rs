use super::mistake::COLLISIONS;

/// Techniques are named where their probes are made, and one that is reworded there must be here.
#[test]
fn each_technique_that_tells_a_collision_exists() {
    let sources = [include_str!("../../families/keys.rs"), include_str!("../../families/leads.rs")];
    for (technique, _) in COLLISIONS {
        assert!(sources.concat().contains(&format!("\"{technique}\"")), "{technique}");
    }
}
