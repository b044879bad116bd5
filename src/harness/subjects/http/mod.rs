//! An HTTP service. Its entries are the requests that the user gives, or the routes that a survey finds.

mod curl;
pub mod given;
mod guesses;
mod login;
mod multipart;
mod openapi;
mod page;
mod redirect;
mod request;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::given::Given;
use self::login::Login;
use self::request::Request;
use self::survey::Survey;
use super::content::{parse, text_of};
use super::{Heard, Protocol, Reply, Shown};
use crate::harness::model::entry::{Catalogue, Endpoint, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::form::Form;
use crate::harness::model::http::{Header, Route, SENT_TO_LOGIN, Service, Withheld};
use crate::harness::model::probe::Probe;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::model::slot::replies::Replies;
use crate::harness::transport::http::{Response, message};
use crate::harness::transport::launcher::Launcher;
use crate::lab::payload::command::Command;

const MAX_REDIRECTS: usize = 5;
/// Headers that tell nothing of a file, or that change from one reply to the next.
const UNTOLD: [&str; 14] = [
    "date",
    "expires",
    "last-modified",
    "etag",
    "set-cookie",
    "server",
    "connection",
    "keep-alive",
    "content-length",
    "transfer-encoding",
    "content-type",
    "cache-control",
    "accept-ranges",
    "vary",
];

pub(super) struct Client {
    service: Service,
    root: String,
    /// The headers of `--header` that are the same in every probe.
    headers: Vec<Header>,
    /// Those of each request file that reports leave out.
    in_files: HashMap<String, Vec<Header>>,
    login: Login,
    survey: Survey,
    is_surveying: bool,
    last: Sent,
}

#[derive(Default)]
struct Sent {
    route: String,
    /// Without what [`Login`] adds.
    request: Request,
    private: Vec<Header>,
    redirects: usize,
}

impl Client {
    pub fn new(service: &Service, launcher: &Launcher) -> Self {
        let headers = given::sort_headers(&service.headers.given, &mut Route::default());
        let (root, survey) = (launcher.root().to_string_lossy().into(), Survey::new(service));
        let (in_files, login, is_surveying, last) = Default::default();
        Self {
            service: service.clone(),
            root,
            headers,
            in_files,
            login,
            survey,
            is_surveying,
            last,
        }
    }

    fn send(&mut self, sent: Sent) -> Vec<u8> {
        let signed = self.login.sign(&sent.request, self.headers.iter().chain(&sent.private));
        self.last = sent;
        message(&self.last.route, &signed.to_bytes())
    }

    fn requests(&self) -> Result<Vec<Given>, Error> {
        let read =
            |text: &String| given::parse(text, &self.service.headers.given).map_err(Error::new);
        self.service.requests.iter().map(read).collect()
    }

    fn headers_in(&mut self, file: &String) -> Vec<Header> {
        let read = || {
            given::parse(&format!("@{file}"), &self.headers)
                .map(|one| one.private)
                .unwrap_or_default()
        };
        self.in_files.entry(file.clone()).or_insert_with(read).clone()
    }

    /// All that `response` tells, in the same words in every arena.
    fn said(&self, response: &Response) -> String {
        let Response { status, headers, body } = response;
        let mut parts = vec![body.clone()];
        if *status != Some(200) {
            parts.insert(0, response.summary());
        }
        // JSON may escape a name, or hold a file in base64.
        if ["\\u", "\\/", "\"data\"", "\"blob\""].iter().any(|sign| body.contains(sign)) {
            parts.push(text_of(&parse(body.as_bytes())));
        }
        let told = headers.iter().filter(|(name, _)| !UNTOLD.contains(&name.as_str()));
        parts.extend(told.map(|(name, value)| format!("{name}: {value}")));
        parts.retain(|part| !part.is_empty());
        self.login.screen(parts.join("\n").replace(&self.root, ROOT))
    }
}

fn entry_of(Given { route, arguments, private }: Given) -> Entry {
    let withheld = Withheld(private.into_iter().map(|(name, _)| name).collect());
    let entry = Entry::new(
        route.name(),
        Endpoint::Route(Route { withheld, ..route }.into()),
        json!({}),
        String::new(),
    );
    Entry { given: Some(arguments), ..entry }
}

impl Protocol for Client {
    fn greeting(&mut self) -> Vec<u8> {
        (self.login, self.is_surveying, self.last) = Default::default();
        Vec::new()
    }

    fn entry(&self, written: &str) -> Result<Entry, Error> {
        let given = given::parse(written, &self.headers);
        given.map(entry_of).map_err(|error| Error::new(format!("--before: {error}")))
    }

    fn note_replies(&mut self, replies: &Replies) {
        self.login.replies = replies.clone();
    }

    fn survey(&mut self) -> Option<Vec<u8>> {
        if self.is_surveying {
            self.survey.go_without();
        }
        let request = self.survey.question();
        self.is_surveying = request.is_some();
        request.map(|request| self.send(Sent { request, ..Sent::default() }))
    }

    fn may_be_ignored(&self) -> bool {
        self.is_surveying && self.survey.may_be_ignored()
    }

    fn catalogue(&self) -> Result<Catalogue, Error> {
        let texts: Value =
            self.requests()?.iter().map(|one| json!([one.arguments, one.private])).collect();
        if let Some(mark) = self.login.unfilled(&json!([texts, self.headers]).to_string()) {
            return Err(Error::new(format!("no reply to --before has a field for {mark}")));
        }
        let mut entries: Vec<_> = self.requests()?.into_iter().map(entry_of).collect();
        for mut entry in self.survey.entries(&self.service.headers.names).map_err(Error::new)? {
            if let Endpoint::Route(route) = &mut entry.endpoint {
                given::set_public_headers(&self.service.headers.given, route);
            }
            entries.push(entry);
        }
        let mut names: Vec<_> = self.headers.iter().map(|(name, _)| name.clone()).collect();
        names.extend(self.login.has_cookies().then(|| "Cookie".into()));
        for entry in &mut entries {
            if let Endpoint::Route(route) = &mut entry.endpoint {
                let Withheld(withheld) = &mut route.withheld;
                withheld.extend_from_slice(&names);
                withheld.sort_by_key(|name| name.to_lowercase());
                withheld.dedup_by_key(|name| name.to_lowercase());
            }
        }
        Ok(Catalogue {
            protocol: "HTTP/1.1".into(),
            entries,
            gaps: self.survey.gaps.clone(),
            ..Catalogue::default()
        })
    }

    fn request(&mut self, command: &Command, probe: Option<&Probe>) -> Option<Vec<u8>> {
        let (slot, form) = (&probe?.binding.as_ref()?.slot, probe?.form);
        let Endpoint::Route(route) = &slot.endpoint else { return None };
        let request = Request::through(slot, route, command, form, &self.root);
        let private = route.file.as_ref().map(|file| self.headers_in(file)).unwrap_or_default();
        Some(self.send(Sent { route: route.name(), request, private, redirects: 0 }))
    }

    fn read(&mut self, message: &[u8]) -> Result<Heard, String> {
        let response: Response =
            serde_json::from_slice(message).map_err(|error| error.to_string())?;
        self.login.keep_cookies(&response);
        if let Some(request) = redirect::follow(&self.last.request, &response)
            && self.last.redirects < MAX_REDIRECTS
        {
            let last = std::mem::take(&mut self.last);
            let again = self.send(Sent { request, redirects: last.redirects + 1, ..last });
            return Ok(Heard { answers: vec![again], reply: None });
        }
        let ends_at_login = redirect::ends_at_login(&response, self.last.redirects > 0);
        if std::mem::take(&mut self.is_surveying) {
            self.survey.take(&self.last.request.target, &response, ends_at_login);
        }
        let mut reply = Reply { text: self.said(&response), is_error: response.is_error() };
        if ends_at_login {
            reply = Reply { text: format!("{SENT_TO_LOGIN}\n{}", reply.text), is_error: true };
        }
        Ok(Heard { answers: Vec::new(), reply: Some(reply) })
    }

    fn screen(&self, text: String) -> String {
        self.login.screen(text)
    }

    fn hint(&self) -> &'static str {
        "--http needs a command that stays in the foreground, and serves plain HTTP on 127.0.0.1 at \
         {port}, which is also in PATHWARDEN_PORT."
    }
}

pub(super) fn show(slot: &Slot, route: &Route, command: &Command, form: Option<Form>) -> Shown {
    let mut request = Request::through(slot, route, command, form, ROOT);
    request.restore_marks();
    let text = curl::line(&request, &route.withheld.0);
    let Request { method, target, headers, body } = request;
    let body = String::from_utf8_lossy(&body);
    Shown {
        json: json!({"method": method, "target": target, "headers": headers, "body": body, "curl": text}),
        text,
    }
}

/// The headers that a request to `endpoint` carries, and that [`show`] leaves out.
pub(crate) fn private_headers(service: &Service, endpoint: Option<&Endpoint>) -> Vec<Header> {
    let mut headers = given::sort_headers(&service.headers.given, &mut Route::default());
    if let Some(Endpoint::Route(route)) = endpoint
        && let Some(file) = &route.file
        && let Ok(saved) = given::parse(&format!("@{file}"), &headers)
    {
        headers.extend(saved.private);
    }
    headers
}
