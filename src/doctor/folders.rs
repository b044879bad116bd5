//! Where Claude Code keeps its memories.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::handler::decode::as_utf8;

/// The name of the memory folder in a project's directory.
pub(crate) const MEMORY: &str = "memory";
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// Claude Code's own files, as the environment places them.
pub(crate) struct Installation {
    pub home: PathBuf,
    pub config: PathBuf,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    auto_memory_directory: String,
}

impl Installation {
    pub fn find() -> io::Result<Self> {
        let home = env::home_dir().ok_or_else(|| io::Error::other("HOME is not set"))?;
        let mut installation = Self { config: home.join(".claude"), home };
        if let Some(config) = env::var_os("CLAUDE_CONFIG_DIR").filter(|config| !config.is_empty()) {
            installation.config = std::path::absolute(installation.expand(config.as_ref()))?;
        }
        Ok(installation)
    }

    /// Holds a directory for each project, with its [`MEMORY`] folder in it.
    pub fn projects(&self) -> PathBuf {
        self.config.join("projects")
    }

    /// Where each project's folder is, if it has one yet.
    pub fn project_folders(&self) -> io::Result<Vec<PathBuf>> {
        match fs::read_dir(self.projects()) {
            Ok(projects) => projects.map(|project| Ok(project?.path().join(MEMORY))).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => {
                Err(io::Error::other(format!("cannot list {}: {error}", self.projects().display())))
            }
        }
    }

    /// The folders that settings name, for work in the directory `project`.
    pub fn moved_folders(&self, project: &Path) -> Vec<PathBuf> {
        let of_projects = project.ancestors().flat_map(|directory| {
            ["settings.json", "settings.local.json"]
                .map(|name| directory.join(".claude").join(name))
        });
        let files = of_projects.chain([self.config.join("settings.json"), MANAGED_SETTINGS.into()]);
        // Settings that cannot be read move nothing, for Claude Code either.
        let read =
            |file| serde_json::from_reader::<_, Settings>(as_utf8(fs::File::open(file).ok()?)).ok();
        let settings = files.filter(|file| file.is_file()).filter_map(read);
        let folders = settings.map(|settings| self.expand(settings.auto_memory_directory.as_ref()));
        folders.filter(|folder| folder.is_absolute()).collect()
    }

    /// `path` with the home directory in place of a leading `~`.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or(path.into(), |rest| self.home.join(rest))
    }
}
