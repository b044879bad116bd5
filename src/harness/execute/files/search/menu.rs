//! What a search may generate.

/// The families whose features a case may have.
pub(super) struct Menu(Vec<&'static str>);

impl Menu {
    pub fn new(has_files: bool, allows: impl Fn(&str) -> bool) -> Self {
        let on_disk = ["symlink", "special-file"].into_iter().filter(|_| has_files);
        let sent = [
            "dot-dot",
            "backslash",
            "percent",
            "unicode",
            "control",
            "request",
            "keys",
            "protocol",
            "sequence",
        ];
        Self(on_disk.chain(sent).filter(|name| allows(name)).collect())
    }

    pub(super) fn allows(&self, family: Option<&str>) -> bool {
        family.is_none_or(|name| self.0.contains(&name))
    }
}
