//! Runs a request under a policy, and keeps credentials out of its reply.

use super::Handler;
use super::json::Json;
use super::request::Request;
use super::result::{Failure, Reply, ToolResult};
use crate::policy::{Call, Guard, Policy, REDACTED, Remark, find_secrets, scrub};
use crate::store::StoreError;

/// The fields that a failure may quote.
const QUOTED_FIELDS: [&str; 5] = ["command", "path", "old_path", "new_path", "old_str"];

impl Handler {
    /// Puts every command under `policy`, in place of any earlier one. [`Policy`] has an example.
    ///
    /// # Errors
    ///
    /// If the policy names a tenant and the store has no partitions.
    pub fn with_policy(mut self, policy: Policy) -> Result<Self, StoreError> {
        self.guard = Some(Guard::new(policy, &*self.store)?);
        Ok(self)
    }

    pub(super) fn answer_under(&self, guard: &Guard, request: &Request<'_>) -> ToolResult {
        let input = request.input().ok();
        let field = |name| input?.get(name).and_then(Json::as_text);
        let command = field("command");
        let paths = match command {
            Some("rename") => [field("old_path"), field("new_path")],
            _ => [field("path"), None],
        };
        let store =
            guard.supervise(&*self.store, Call { tool_use_id: request.id(), command, paths });
        let outcome = self.run(&store, request);
        let remark = store.finish(outcome.as_ref().err().map(Failure::code));

        let outcome = match outcome {
            _ if guard.allows_secrets() => outcome,
            // A view shows what is stored, or the model could never take a credential out.
            Ok(Reply::Text(text)) if command != Some("view") => {
                Ok(Reply::Text(reword_success(&text, command == Some("str_replace"), remark)))
            }
            Ok(shown) => Ok(shown),
            Err(failure) => {
                Err(reword_failure(&failure, QUOTED_FIELDS.into_iter().filter_map(field)))
            }
        };
        ToolResult::new(request.id(), outcome)
    }
}

/// An excerpt is left out rather than scrubbed: it may show some lines of a key without its header.
fn reword_success(text: &str, has_excerpt: bool, remark: Option<Remark>) -> String {
    let is_dropped = has_excerpt && remark.is_some();
    // Each row of an excerpt has a tab after its number.
    let kept: Vec<_> =
        text.split('\n').take_while(|line| !(is_dropped && line.contains('\t'))).collect();
    let text = scrub(&kept.join("\n")).into_owned();
    match remark {
        Some(Remark::Redacted(kinds)) => {
            format!(
                "{text}\nA secret was redacted ({kinds}), since credentials are not stored. The file has {REDACTED} in its place."
            )
        }
        Some(Remark::Kept) if has_excerpt => {
            format!("{text}\nNo excerpt is shown, since the file holds a credential.")
        }
        _ => text,
    }
}

/// A long field is quoted up to a `…`, which can cut a credential too short to be recognised. So
/// the word before the cut goes too.
fn reword_failure<'a>(failure: &Failure, mut quoted: impl Iterator<Item = &'a str>) -> Failure {
    let mut message = scrub(failure.message()).into_owned();
    if message.contains('…') && quoted.any(|field| !find_secrets(field.as_bytes()).is_empty()) {
        let pieces = message.split_inclusive('…').map(|piece| match piece.strip_suffix('…') {
            Some(cut) => {
                [cut.trim_end_matches(|c: char| c.is_ascii_graphic() && c != '`'), "…"].concat()
            }
            None => piece.into(),
        });
        message = pieces.collect();
    }
    Failure::new(failure.code(), message)
}
