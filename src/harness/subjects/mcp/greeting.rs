//! Finds out which generation of MCP a server speaks, and lists what it offers.

use serde_json::{Value, json};

use super::pages::{PROMPTS, Pages, TEMPLATES, TOOLS, Turn};
use crate::harness::model::printable::excerpt;

pub(super) const STATELESS: &str = "2026-07-28";
/// The versions that start with `initialize`, newest first.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const UNSUPPORTED_VERSION: i64 = -32022;
const MAX_PAGES: usize = 1000;

const DISCOVER: &str = "server/discover";
const INITIALIZE: &str = "initialize";

/// What a server lists.
#[derive(Debug, Default)]
pub(super) struct Offer {
    pub protocol: String,
    pub capabilities: Value,
    pub tools: Vec<Value>,
    pub templates: Vec<Value>,
    pub prompts: Vec<Value>,
}

impl Offer {
    /// Those that it has beside its tools.
    fn further_lists(&self) -> Vec<&'static str> {
        let all = [("prompts", PROMPTS), ("resources", TEMPLATES)].into_iter();
        all.filter(|(name, _)| !self.capabilities[name].is_null()).map(|(_, list)| list).collect()
    }

    pub fn needs_task(&self, name: &Value) -> bool {
        self.tools
            .iter()
            .any(|tool| tool["name"] == *name && tool["execution"]["taskSupport"] == "required")
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Generation {
    #[default]
    Unknown,
    Stateless,
    Handshake,
}

pub(super) enum Next {
    Ask { notify: Option<&'static str>, method: &'static str, parameters: Value },
    Done,
}

/// The generation is kept from one process to the next.
#[derive(Default)]
pub(super) struct Greeting {
    pub generation: Generation,
    /// Whether the handshake is tried only because `server/discover` went unanswered.
    is_guess: bool,
    has_ever_ended: bool,
    is_over: bool,
    /// The lists that are still to be asked for, the next one last.
    lists: Vec<&'static str>,
    pages: Pages,
    pub offer: Offer,
}

pub(super) fn capabilities() -> Value {
    json!({"roots": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}})
}

pub(super) fn client() -> Value {
    json!({"name": "pathwarden", "version": env!("CARGO_PKG_VERSION")})
}

fn ask(method: &'static str, parameters: Value) -> Next {
    Next::Ask { notify: None, method, parameters }
}

fn introduction(version: &str) -> Value {
    json!({"protocolVersion": version, "capabilities": capabilities(), "clientInfo": client()})
}

impl Greeting {
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn is_listing(&self) -> bool {
        !self.is_over && !self.offer.protocol.is_empty()
    }

    pub fn begin(&mut self) -> (&'static str, Value) {
        (self.is_over, self.pages, self.offer) = Default::default();
        match self.generation {
            Generation::Handshake => (INITIALIZE, introduction(WITH_HANDSHAKE[0])),
            _ => (DISCOVER, json!({})),
        }
    }

    /// Asks a server that has been greeted for its lists again.
    pub fn reopen(&mut self) -> (&'static str, Value) {
        (self.is_over, self.lists) = (false, self.offer.further_lists());
        (TOOLS, json!({}))
    }

    /// Older servers may ignore a request that comes before `initialize`, or end at it. Returns
    /// whether a new process is worth a try.
    pub fn fall_back(&mut self) -> bool {
        let is_worth_it =
            !self.is_guess && !self.has_ever_ended && self.generation != Generation::Stateless;
        if is_worth_it {
            (self.generation, self.is_guess) = (Generation::Handshake, true);
        }
        is_worth_it
    }

    /// Takes the response to `method`. The error completes "the subject …".
    pub fn take(&mut self, method: &str, response: &Value) -> Result<Next, String> {
        let (result, error) = (&response["result"], &response["error"]);
        let refusal = || excerpt(&error.to_string(), 200);
        match method {
            DISCOVER => {
                let is_unsupported = error["code"] == UNSUPPORTED_VERSION;
                let versions = if is_unsupported {
                    &error["data"]["supported"]
                } else {
                    &result["supportedVersions"]
                };
                let offers = |version: &&str| {
                    versions.as_array().is_some_and(|all| all.contains(&json!(version)))
                };
                if offers(&STATELESS) && !is_unsupported {
                    self.generation = Generation::Stateless;
                    return Ok(self.start_listing(STATELESS, result, None));
                }
                let version = WITH_HANDSHAKE.into_iter().find(offers);
                if is_unsupported && version.is_none() || self.is_guess {
                    return Err(format!(
                        "speaks no version of MCP that pathwarden does: {}",
                        refusal()
                    ));
                }
                self.generation = Generation::Handshake;
                Ok(ask(INITIALIZE, introduction(version.unwrap_or(WITH_HANDSHAKE[0]))))
            }
            INITIALIZE if result.is_object() => {
                let version =
                    result["protocolVersion"].as_str().filter(|version| !version.is_empty());
                let version = excerpt(version.unwrap_or(WITH_HANDSHAKE[0]), 40);
                Ok(self.start_listing(&version, result, Some("notifications/initialized")))
            }
            // It is of the newer generation after all, and was slow to start.
            INITIALIZE if self.is_guess && !self.has_ever_ended => {
                self.generation = Generation::Stateless;
                Ok(ask(DISCOVER, json!({})))
            }
            INITIALIZE => Err(format!("refused initialize: {}", refusal())),
            // Half a list would pass for the whole.
            _ if !result.is_object() && self.pages.count() > 0 => {
                Err(format!("refused the next page of {method}: {}", refusal()))
            }
            TOOLS => self.take_page(TOOLS, result),
            PROMPTS => self.take_page(PROMPTS, result),
            _ => self.take_page(TEMPLATES, result),
        }
    }

    fn start_listing(
        &mut self,
        version: &str,
        result: &Value,
        notify: Option<&'static str>,
    ) -> Next {
        self.offer.protocol = version.into();
        self.offer.capabilities = result["capabilities"].clone();
        self.lists = self.offer.further_lists();
        Next::Ask { notify, method: TOOLS, parameters: json!({}) }
    }

    fn take_page(&mut self, method: &'static str, page: &Value) -> Result<Next, String> {
        let list = match method {
            TOOLS => &mut self.offer.tools,
            PROMPTS => &mut self.offer.prompts,
            _ => &mut self.offer.templates,
        };
        match self.pages.take(method, page) {
            Turn::More(_) if self.pages.count() > MAX_PAGES => {
                return Err(format!("has over {MAX_PAGES} pages of {method}"));
            }
            Turn::More(parameters) => return Ok(ask(method, parameters)),
            Turn::Whole(items) if page.is_object() => *list = items,
            Turn::Whole(_) => {}
        }
        if let Some(next) = self.lists.pop() {
            return Ok(ask(next, json!({})));
        }
        (self.is_over, self.has_ever_ended) = (true, true);
        Ok(Next::Done)
    }
}
