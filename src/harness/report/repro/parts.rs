//! Joins the Python modules in `templates/repro` into one, with only those that a script needs.

use std::collections::{BTreeMap, BTreeSet};

macro_rules! modules {
    ($($name:ident)*) => {
        [$((
            stringify!($name),
            include_str!(concat!("../../../../templates/repro/", stringify!($name), ".py")),
        )),*]
    };
}

const MODULES: &[(&str, &str)] = &modules![
    answers_alike ask_code ask_exec ask_function ask_http ask_mcp ask_memory ask_streamable
    breaks_promise earlier halts harms_file leads_outside listener lists_outside loosens_modes
    loses_edit loses_root names_outside pack person program racing reads_outside scene
    shows_real_path shows_stale tears_write tells_of_outside trial watch writes_outside
];

#[derive(Default)]
pub(super) struct Joined {
    /// The names that are taken from each module of the standard library. An empty one is the module.
    imported: BTreeMap<&'static str, BTreeSet<&'static str>>,
    added: BTreeSet<&'static str>,
    pub code: String,
}

impl Joined {
    /// Adds the module called `name`, after those that it imports. Returns whether there is one.
    pub fn add(&mut self, name: &str) -> bool {
        let Some(&(name, source)) = MODULES.iter().find(|(known, _)| *known == name) else {
            return false;
        };
        if !self.added.insert(name) {
            return true;
        }
        let (head, body) = source.split_once("\n\n\n").expect("two empty lines follow the imports");
        debug_assert!(!head.contains(" = "), "{name} has code among its imports");
        for line in head.lines() {
            let from = line.strip_prefix("from ").and_then(|rest| rest.split_once(" import "));
            let whole = line.strip_prefix("import ").map(|module| (module, ""));
            if let Some((module, names)) = from.or(whole)
                && module != "__future__"
                && !self.add(module)
            {
                self.imported.entry(module).or_default().extend(names.split(", "));
            }
        }
        let purpose = head.lines().next().unwrap_or_default().trim_matches('"');
        self.code += &format!("\n\n# --- {purpose}\n\n\n{body}");
        true
    }

    pub fn imports(&self) -> String {
        let (mut whole, mut parts) = (String::new(), String::new());
        for (module, names) in &self.imported {
            if names.contains("") {
                whole += &format!("import {module}\n");
            }
            let names = Vec::from_iter(names.iter().copied().filter(|name| !name.is_empty()));
            if !names.is_empty() {
                parts += &format!("from {module} import {}\n", names.join(", "));
            }
        }
        whole + &parts
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_module_is_listed_and_can_be_joined() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/repro");
        for entry in std::fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(
                name.strip_suffix(".py").is_none_or(|name| super::Joined::default().add(name)),
                "{name}"
            );
        }
    }
}
