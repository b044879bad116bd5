//! A slot: one place in one entry where a path goes, with a call that is known to work there.

pub mod link_places;
pub mod marks;
pub mod replies;
pub mod spelling;
pub mod wrapping;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::link_places::LinkPlaces;
use self::marks::{EXISTING, EXISTING_STEM, NAME, OTHER, PATH, has_mark};
use self::spelling::Spelling;
use super::carrier::Carrier;
use super::entry::Endpoint;
use super::http::Route;
use super::parameter::{is_slot_of, route_in};
use crate::lab::payload::archive::Format;
use crate::lab::payload::command::Argument;
use crate::lab::payload::scene::Item;

/// One way to send a path through one argument, and what the subject then does with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// `ENTRY.ARGUMENT`
    pub name: String,
    #[serde(flatten)]
    pub endpoint: Endpoint,
    /// The entries that are called after the first, if the path takes several calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub followed_by: Vec<Endpoint>,
    /// All the arguments of the call, with the marks of [`marks`] in them. For several calls, a list
    /// of those of each.
    pub arguments: Value,
    pub spelling: Spelling,
    /// The file that the path goes in, if the arguments have `{file}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carrier: Option<Carrier>,
    /// If its calls write one of the subject's own records, the name at the top of the root that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forged_record: Option<String>,
    /// The files in the root that its other arguments name. One that ends in a slash is an [`Item::Specimen`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<String>,
    /// The values of its strings that no list of the schema's gives. One may come to name a file.
    #[serde(skip)]
    pub free_texts: Vec<String>,
    #[serde(skip)]
    pub link_places: LinkPlaces,
    /// The memory tool's argument that is most like it, and whose probes it gets.
    pub role: Argument,
    /// Whether it does all that the role's command does. A tool that only tells a file's size, or
    /// that copies, does not.
    pub is_exact: bool,
    /// Whether it works on directories, and not on files.
    pub takes_directory: bool,
    /// Whether a name stands for itself alone, as that in a pattern or in a URI does not.
    pub is_literal: bool,
    /// Whether it finds a file by a path's last name, whatever folder comes before that.
    #[serde(skip)]
    pub drops_folders: bool,
    /// Whether it writes a name in lower case, as one does that makes it from a title.
    #[serde(skip)]
    pub makes_slugs: bool,
    /// Whether it refuses a text that has a line break in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_one_line: bool,
    /// Whether a text that it adds takes the place of the one that it added before, as a key's value does.
    #[serde(skip)]
    pub sets_a_value: bool,
    /// Whether it also writes in other places when it adds a text, as one that edits JSON or a mail does.
    #[serde(skip)]
    pub reformats: bool,
    /// Whether it replaces a text that it finds as it is, and not by a regular expression.
    #[serde(skip)]
    pub edits_literally: bool,
    /// What stands between the root and a file's name once it has moved that file, if it keeps the name.
    #[serde(skip)]
    pub moves_to: Option<String>,
    /// Its part of the probes that slots share, if it need not get them all.
    #[serde(skip)]
    pub share: Option<Share>,
    /// Whether it is one call of several, which between them split the path.
    #[serde(skip)]
    pub is_part_of_split: bool,
    /// Whether it is a further form of an argument, which gets only the probes that aim outside.
    pub is_further: bool,
    /// Whether such a form runs other code than the usual one, and not only another spelling.
    #[serde(skip)]
    pub has_own_code: bool,
    /// `arguments` with one optional part changed in each.
    #[serde(skip)]
    pub variations: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Share {
    pub part: usize,
    pub parts: usize,
}

impl Slot {
    /// An argument of which nothing is known yet.
    pub fn new(name: String, endpoint: Endpoint, arguments: Value, spelling: Spelling) -> Self {
        Self {
            name,
            endpoint,
            arguments,
            spelling,
            carrier: None,
            forged_record: None,
            followed_by: Vec::new(),
            companions: Vec::new(),
            free_texts: Vec::new(),
            link_places: LinkPlaces::default(),
            drops_folders: false,
            makes_slugs: false,
            takes_one_line: false,
            sets_a_value: false,
            reformats: false,
            edits_literally: false,
            moves_to: None,
            share: None,
            is_part_of_split: false,
            role: Argument::View,
            is_exact: false,
            takes_directory: false,
            is_literal: true,
            is_further: false,
            has_own_code: false,
            variations: Vec::new(),
        }
    }

    /// Whether it takes only the directories of a path, and another argument the last name.
    pub fn is_split(&self) -> bool {
        self.is_part_of_split || has_mark(&self.arguments, NAME)
    }

    /// Whether one of its other arguments names the harmless file that exists.
    pub fn names_existing(&self) -> bool {
        [EXISTING, EXISTING_STEM].iter().any(|mark| has_mark(&self.arguments, mark))
    }

    /// Its [`companions`](Self::companions). The files hold `token`.
    pub fn companion_scene(&self, token: &str) -> Vec<Item> {
        let item = |name: &String| match name.strip_suffix('/') {
            Some(folder) => Item::Specimen { path: folder.into() },
            None => Item::memory(name, token),
        };
        self.companions.iter().map(item).collect()
    }

    /// Whether it is one call, with its whole path in an argument and not in a file.
    pub fn is_direct(&self) -> bool {
        self.followed_by.is_empty() && self.carrier.is_none() && !self.is_split()
    }

    pub fn archive_format(&self) -> Option<Format> {
        self.carrier.as_ref()?.format()
    }

    /// Whether it has no path, and only walks the root.
    pub fn is_walk(&self) -> bool {
        !has_mark(&self.arguments, PATH)
    }

    /// A slot for each of its calls.
    pub fn calls(&self) -> Vec<Self> {
        if self.followed_by.is_empty() {
            return vec![self.clone()];
        }
        let call = |(index, endpoint): (usize, &Endpoint)| Self {
            endpoint: endpoint.clone(),
            followed_by: Vec::new(),
            arguments: self.arguments[index].clone(),
            is_part_of_split: self.is_split(),
            ..self.clone()
        };
        [&self.endpoint].into_iter().chain(&self.followed_by).enumerate().map(call).collect()
    }

    /// Whether it is a move whose two paths go to different calls. In between, the file is at neither.
    pub fn moves_in_steps(&self) -> bool {
        let has_both =
            |call: &Self| [PATH, OTHER].iter().all(|mark| has_mark(&call.arguments, mark));
        has_mark(&self.arguments, OTHER)
            && matches!(self.role, Argument::RenameFrom | Argument::RenameTo)
            && !self.calls().iter().any(has_both)
    }

    /// Whether its entry puts the path in a URI, or in a place that may be decoded like one.
    pub fn is_in_uri(&self) -> bool {
        match &self.endpoint {
            Endpoint::Route(route) => !self.keys_in_uri(route).is_empty(),
            endpoint => matches!(endpoint, Endpoint::Resource(_)),
        }
    }

    /// Those of `route` that hold the path under test, in such a place.
    pub fn keys_in_uri<'a>(&self, route: &'a Route) -> Vec<&'a String> {
        let is_tested =
            |key: &&String| [PATH, NAME].iter().any(|mark| has_mark(&self.arguments[key], mark));
        let is_like_uri =
            |key: &&String| route.places(key).iter().any(|(place, _)| place.is_like_uri());
        route.keys.iter().filter(is_tested).filter(is_like_uri).collect()
    }

    pub fn is_uri(&self) -> bool {
        self.is_in_uri() || self.spelling.start.contains("://")
    }
}

/// How a probe reaches a subject whose slots were learnt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Binding {
    #[serde(flatten)]
    pub slot: Slot,
    /// The commands that only set the scene or look at the result. The harness carries them out on
    /// disk, so a subject needs no entry for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_disk: Vec<usize>,
}

/// What of a subject was probed, and what was not.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Coverage {
    /// The version of the protocol that was spoken.
    pub protocol: String,
    #[serde(rename = "arguments")]
    pub slots: Vec<Slot>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LeftOut {
    pub tool: String,
    pub reason: String,
    /// Whether it was tried, as one is not that `--tool` does not name.
    #[serde(skip)]
    pub was_called: bool,
}

impl Coverage {
    /// Whether `name`, a `TOOL.ARGUMENT`, went unprobed though its tool was called.
    pub fn has_lost(&self, name: &str) -> bool {
        let is_own = |entry: &str| is_slot_of(name, entry);
        let mut left_out = self.left_out.iter().filter(|one| one.was_called);
        let mut learnt = self.slots.iter().map(|slot| slot.name.as_str());
        let is_called = left_out.any(|one| is_own(&one.tool))
            || learnt
                .clone()
                .any(|other| route_in(other).or(other.split('.').next()).is_some_and(is_own));
        is_called && !learnt.any(|other| other == name)
    }

    /// A sentence for each reason for which tools were left out.
    pub fn omissions(&self) -> Vec<String> {
        let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
        for LeftOut { tool, reason, .. } in &self.left_out {
            match groups.iter_mut().find(|(known, _)| known == reason) {
                Some((_, tools)) => tools.push(tool),
                None => groups.push((reason, vec![tool])),
            }
        }
        let sentence =
            |(reason, tools): (_, Vec<_>)| format!("Left out {}: {reason}.", tools.join(", "));
        groups.into_iter().map(sentence).collect()
    }
}

/// In a report, a probe's binding is called `mcp` if it is to an MCP server, and otherwise `slot`.
pub(super) mod in_report {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Binding;

    pub fn serialize<S: Serializer>(
        binding: &Option<Box<Binding>>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        let key = |binding: &Binding| if binding.slot.endpoint.is_mcp() { "mcp" } else { "slot" };
        out.collect_map(binding.iter().map(|binding| (key(binding), binding)))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(
        input: D,
    ) -> Result<Option<Box<Binding>>, D::Error> {
        #[derive(Deserialize)]
        struct Field {
            #[serde(alias = "mcp")]
            slot: Option<Box<Binding>>,
        }
        Field::deserialize(input).map(|field| field.slot)
    }
}
