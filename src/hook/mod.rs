//! Guards Claude Code's memory folders, which it writes with its own tools, past any handler.
//!
//! `call` reads what a tool is about to do, `folders` finds where its path leads, `draft` works out
//! the file as it would be, and `rules` judges that. `shell` looks for a folder in a command.

mod call;
mod draft;
mod folders;
mod rules;
mod shell;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub(crate) use call::{Call, TOOLS};

use crate::doctor::folders::Installation;
use crate::doctor::hidden::reveal;
use crate::handler::escape::Escaped;
use crate::path::Rules;
use crate::policy::scrub;
use call::{Action, Change};
use folders::{Destination, Folders};

/// There is no `allow`: that would skip the prompts that the user has chosen.
pub(crate) enum Decision {
    Deny(String),
    Ask(String),
}

impl Decision {
    pub fn to_json(&self) -> Value {
        let (decision, reason) = match self {
            Self::Deny(reason) => ("deny", reason),
            Self::Ask(reason) => ("ask", reason),
        };
        let reason = format!("pathwarden: {}", Escaped(reveal(&scrub(reason)).as_bytes()));
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }})
    }
}

/// `roots` are folders to guard besides Claude Code's own. `None` leaves the call to Claude Code.
pub(crate) fn judge(call: &Call, roots: &[PathBuf], rules: Rules) -> io::Result<Option<Decision>> {
    let installation = Installation::find()?;
    let folders = || Folders::find(&installation, &call.cwd, roots);
    Ok(match &call.action {
        Action::Other => None,
        Action::Run { command } => {
            shell::named_folder(command, &call.cwd, &installation, &folders()?).map(|folder| {
                Decision::Ask(format!(
                    "This command names the memory folder {}, and what a shell does there is not \
                 checked. Read, Write and Edit are.",
                    folder.display()
                ))
            })
        }
        Action::Use { path, change } => {
            let path = call.cwd.join(installation.expand(path));
            let mut destinations = folders()?.destinations(&path).into_iter();
            destinations.find_map(|to| check(to, change.as_ref(), rules).err()).map(Decision::Deny)
        }
    })
}

/// The error is the reason to deny the call.
fn check(destination: Destination, change: Option<&Change>, rules: Rules) -> Result<(), String> {
    let stay_in =
        |folder: &Path| format!("Use a path straight to a plain file in {}.", folder.display());
    match destination {
        Destination::Elsewhere => Ok(()),
        Destination::Leaves { folder } => Err(format!(
            "The path starts in a memory folder and leaves it, by `..` or a link. {}",
            stay_in(&folder)
        )),
        Destination::Unknown { folder, cause } => {
            Err(format!("The path cannot be followed: {cause}. {}", stay_in(&folder)))
        }
        Destination::Inside { folder, below } => {
            let file = folder.join(&below);
            rules::check_kind(&file).map_err(|reason| format!("{reason} {}", stay_in(&folder)))?;
            change.map_or(Ok(()), |change| {
                rules::check_draft(&folder, &below, &draft::Draft::new(&file, change)?, rules)
            })
        }
    }
}
