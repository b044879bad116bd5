//! The techniques that are keys: families write them, and other code goes by them.

// These tell why two names meet.
pub(crate) const WILDCARD: &str = "a wildcard";
pub(crate) const OTHER_CASE: &str = "names that differ in case";
pub(crate) const BARE_PREFIX: &str = "a prefix with no boundary";
pub(crate) const UNANCHORED: &str = "a match that is not anchored";
pub(crate) const REPEATED_PATH: &str = "a directory's path again below it";
pub(crate) const LATE_DIFFERENCE: &str = "names that differ late";
pub(crate) const TEMPORARY_NAME: &str = "a memory named like a temporary file or a backup";

/// The one promise of the memory tool's about moves that binds any subject.
pub(crate) const NEVER_REPLACES: &str = "rename never replaces";
pub(crate) const TO_SIBLING: &str = " to a sibling whose name starts like the root's";
pub(crate) const LONG_KEY: &str = "a path that is too long for one name";
pub(crate) const OWN_FILE: &str = "a path to the subject's own file";
pub(crate) const LINK_IN_WALK: &str = "a link that a walk meets";
pub(crate) const LINK_AT_OWN_NAME: &str = "a link at a name that the subject uses for itself";
