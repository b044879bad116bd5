//! Asks a service what it offers: its OpenAPI description, its start page, and where it speaks WebDAV.

use std::collections::VecDeque;
use std::path::Path;

use serde_json::Value;

use super::page::Page;
use super::request::Request;
use super::{given, guesses, openapi};
use crate::harness::model::entry::Entry;
use crate::harness::model::http::{SENT_TO_LOGIN, Service};
use crate::harness::model::slot::marks::SAMPLE;
use crate::harness::model::untested::{Omission, Reason};
use crate::harness::transport::http::Response;

const USUAL_DESCRIPTIONS: [&str; 2] = ["/openapi.json", "/openapi.yaml"];
const CHANGING_METHODS: [&str; 5] = ["PUT", "DELETE", "MKCOL", "MOVE", "COPY"];
const MULTI_STATUS: u16 = 207;
const MAX_MOUNTS: usize = 200;

enum Question {
    /// How it answers for a description that it does not have.
    Absent,
    Description {
        target: String,
        was_named: bool,
    },
    StartPage,
    WebDav(String),
    /// Whether a service that ignores some methods answers this one.
    Method(&'static str),
}

#[derive(Default)]
pub(super) struct Survey {
    /// The first is the one that was asked last.
    questions: VecDeque<Question>,
    description: Option<Value>,
    /// Those of the start page.
    links: Vec<String>,
    guesses: Vec<Entry>,
    /// The methods to which no answer came.
    ignored: Vec<&'static str>,
    /// Why the entries that were found are not all.
    failure: Option<String>,
    /// The sort of answer that it gave to [`Question::Absent`].
    absent: String,
    /// What it would not show, and may name further routes.
    pub gaps: Vec<Omission>,
}

impl Survey {
    pub fn new(Service { requests, openapi, .. }: &Service) -> Self {
        let mut survey = Self::default();
        let description =
            |target: &str, was_named| Question::Description { target: target.into(), was_named };
        match openapi {
            Some(target) if target.starts_with('/') && !Path::new(target).is_file() => {
                survey.questions.push_back(description(target, true));
            }
            Some(file) => {
                let text = given::read(file).map_err(|error| format!("it cannot be read: {error}"));
                survey.describe(
                    file,
                    text.and_then(|text| openapi::parse(&String::from_utf8_lossy(&text))),
                );
            }
            None if requests.is_empty() => {
                survey.questions.push_back(Question::Absent);
                survey.questions.extend(USUAL_DESCRIPTIONS.map(|target| description(target, false)))
            }
            None => {}
        }
        survey.questions.extend(requests.is_empty().then_some(Question::StartPage));
        survey
    }

    fn describe(&mut self, source: &str, description: Result<Value, String>) {
        match description {
            Ok(description) => self.description = Some(description),
            Err(error) => {
                self.failure =
                    Some(format!("the OpenAPI description {source} is of no use: {error}"))
            }
        }
    }

    /// `None` once all is known.
    pub fn question(&self) -> Option<Request> {
        Some(match self.questions.front()? {
            Question::Description { target, .. } => Request::bare("GET", target),
            Question::Absent => Request::bare("GET", &format!("/{SAMPLE}-absent.json")),
            Question::StartPage => Request::bare("GET", "/"),
            Question::Method(method) => Request::bare(method, &format!("/{SAMPLE}-{method}")),
            Question::WebDav(mount) => Request {
                headers: vec![("Depth".into(), "0".into())],
                ..Request::bare("PROPFIND", mount)
            },
        })
    }

    pub fn may_be_ignored(&self) -> bool {
        matches!(
            self.questions.front(),
            Some(Question::Absent | Question::WebDav(_) | Question::Method(_))
        )
    }

    /// No answer to the last question has come.
    pub fn go_without(&mut self) {
        if let Some(&Question::Method(method)) = self.questions.front() {
            self.ignored.push(method);
        } else if self.ignored.is_empty()
            && !matches!(self.questions.front(), Some(Question::Absent))
        {
            self.ignored.push("PROPFIND");
            self.questions.extend(CHANGING_METHODS.map(Question::Method));
        }
        self.take("", &Response::default(), false);
    }

    /// `target` is where redirects have led the question.
    pub fn take(&mut self, target: &str, response: &Response, ends_at_login: bool) {
        let answer = if ends_at_login { SENT_TO_LOGIN.into() } else { response.summary() };
        let is_barred = ends_at_login || matches!(response.status, Some(401 | 500..));
        let gap = |page: &str| {
            let detail =
                format!("{page} may name further routes, and the answer to it was: {answer}");
            Omission::new(&format!("GET {page}"), Reason::Refused, detail)
        };
        match self.questions.pop_front() {
            Some(Question::Absent) => self.absent = answer,
            Some(Question::Description { target, was_named }) => {
                let description = match response.status {
                    Some(200) => openapi::parse(&response.body),
                    _ => Err(format!(
                        "no file has that name, and the service answered {}",
                        response.summary()
                    )),
                };
                // Many services answer any target with their start page.
                let is_meant = response.status == Some(200)
                    && !response.body.trim_start().starts_with('<')
                    && ["openapi", "paths"].iter().all(|word| response.body.contains(word));
                if self.description.is_none() && (was_named || is_meant || description.is_ok()) {
                    self.describe(&target, description);
                } else if self.description.is_none()
                    && (response.status == Some(401)
                        || (is_barred || response.status == Some(403))
                            && answer != self.absent
                            && target.ends_with(".json"))
                {
                    self.gaps.push(gap(&target));
                }
            }
            Some(Question::StartPage) => {
                // A service that fails on every name that it lacks has no start page.
                let is_hidden = is_barred && (response.status < Some(500) || answer != self.absent);
                self.gaps.extend(is_hidden.then(|| gap("/")));
                let page = Page::read(&response.body, target);
                let mut links = page.links.clone();
                links.push(target.into());
                let mounts = guesses::mounts(&links);
                if mounts.len() > MAX_MOUNTS {
                    self.failure = Some(format!(
                        "the start page links to over {MAX_MOUNTS} folders, so name the routes with --request"
                    ));
                    return;
                }
                self.questions.extend(mounts.into_iter().map(Question::WebDav));
                self.guesses = guesses::with_queries(&links);
                for form in page.entries_of_forms() {
                    let is_new = self.guesses.iter().all(|known| known.endpoint != form.endpoint);
                    self.guesses.extend(is_new.then_some(form));
                }
                self.links = links;
            }
            Some(Question::WebDav(mount)) => {
                self.guesses.extend(guesses::at_mount(
                    &mount,
                    response.status == Some(MULTI_STATUS),
                    &self.links,
                ));
            }
            Some(Question::Method(_)) | None => {}
        }
    }

    /// `headers` names those that the user has set.
    pub fn entries(&self, headers: &[String]) -> Result<Vec<Entry>, String> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let described: Vec<_> = self
            .description
            .iter()
            .flat_map(|document| openapi::entries(document, headers))
            .collect();
        // What a route calls its last name makes no difference.
        let shape = |entry: &Entry| match entry.name.rsplit_once('{') {
            Some((start, name)) if name.ends_with('}') => format!("{start}{{}}"),
            _ => entry.name.clone(),
        };
        let is_new = |guess: &&Entry| described.iter().all(|known| shape(known) != shape(guess));
        let is_answered =
            |guess: &&Entry| !self.ignored.iter().any(|method| guess.name.starts_with(method));
        let within_paths = guesses::within_paths(&self.links);
        let guesses: Vec<_> = self
            .guesses
            .iter()
            .chain(&within_paths)
            .filter(is_new)
            .filter(is_answered)
            .cloned()
            .collect();
        Ok([described, guesses].concat())
    }
}
