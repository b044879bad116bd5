//! One long-lived process that listens on a port of loopback.
//!
//! A message to it is a line that names the route, and then a request as it goes on the wire. One with
//! no request only waits until the subject listens. A message from it is a [`Response`], as JSON.

mod exchange;
mod lateness;
mod server;
mod streamable;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::exchange::Exchange;
use self::lateness::{Lateness, Watch};
use self::server::Server;
pub(crate) use self::streamable::StreamableHttp;
use super::Transport;
use super::launcher::Launcher;
use crate::harness::model::error::Error;
use crate::harness::model::http::Header;
use crate::lab::os::process::{OnPause, Output, Process};

/// How often a subject that has replied is looked at.
const MOMENT: Duration = Duration::from_micros(200);

/// A reply, with its chunks joined and its compression undone.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Response {
    /// `None` if the subject hung up, or said something that is not HTTP.
    pub status: Option<u16>,
    /// Their names are in lower case.
    pub headers: Vec<Header>,
    pub body: String,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Such as "HTTP 404".
    pub fn summary(&self) -> String {
        self.status.map_or("no HTTP reply".into(), |status| format!("HTTP {status}"))
    }

    pub fn is_error(&self) -> bool {
        self.status.is_none_or(|status| status >= 400)
    }
}

pub(crate) fn message(route: &str, request: &[u8]) -> Vec<u8> {
    [route.replace('\n', " ").as_bytes(), b"\n", request].concat()
}

#[derive(Default)]
pub(crate) struct Http {
    server: Option<Server>,
    arena: PathBuf,
    route: String,
    request: Vec<u8>,
    /// Whether the subject has touched the arena for that request.
    has_worked: bool,
    stage: Stage,
    lateness: Lateness,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Unsent,
    Sent(Box<Exchange>),
    /// The reply is held back while the subject may still be at work.
    Answered(Response, Option<Watch>),
}

impl Http {
    /// The error is all that there is to say for now.
    fn advance(&mut self) -> Result<Response, Output> {
        let server = self.server.as_mut().ok_or(Output::Closed)?;
        loop {
            self.stage = match &mut self.stage {
                Stage::Idle | Stage::Answered(_, Some(_)) => return Err(Output::Pending),
                Stage::Unsent if self.request.is_empty() => {
                    server.address()?;
                    Stage::Answered(Response::default(), None)
                }
                Stage::Unsent => {
                    self.stage = Stage::Sent(server.send(&self.request)?.into());
                    return Err(Output::Pending);
                }
                Stage::Sent(exchange) => {
                    exchange.advance();
                    let Stage::Sent(mut exchange) = take_if(&mut self.stage)? else { continue };
                    let (response, is_repeated) =
                        (response(&mut exchange, server), exchange.must_be_repeated());
                    server.release(*exchange);
                    // One that hangs up may be about to die. A GET that has done its work is over.
                    let may_go_on = response.status.is_none()
                        || !self.request.starts_with(b"GET ")
                        || response.status == Some(202)
                        || !self.has_worked && !response.is_error();
                    let watch =
                        may_go_on.then(|| self.lateness.watch(&self.route, response.status));
                    if is_repeated { Stage::Unsent } else { Stage::Answered(response, watch) }
                }
                Stage::Answered(response, None) => {
                    let response = std::mem::take(response);
                    self.stage = Stage::Idle;
                    let has_died = response.status.is_none() && server.process.ending().is_some();
                    return if has_died { Err(Output::Closed) } else { Ok(response) };
                }
            };
        }
    }
}

/// Takes the stage, unless it is an exchange that still goes on.
fn take_if(stage: &mut Stage) -> Result<Stage, Output> {
    match stage {
        Stage::Sent(exchange) if !exchange.is_done() => Err(Output::Pending),
        _ => Ok(std::mem::take(stage)),
    }
}

fn response(exchange: &mut Exchange, server: &Server) -> Response {
    let text = |bytes: &[u8]| server.without_port(&String::from_utf8_lossy(bytes));
    let body = text(&exchange.take_content());
    let headers = exchange.head.iter().flat_map(|head| head.headers());
    let headers = headers.map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect();
    Response { status: exchange.status(), headers, body }
}

impl Transport for Http {
    fn start(&mut self, launcher: &Launcher) -> Result<(), Error> {
        (self.server, self.stage) = (Some(Server::start(launcher)?), Stage::Idle);
        self.arena = launcher.arena().into();
        Ok(())
    }

    fn is_started(&self) -> bool {
        self.server.is_some()
    }

    fn process(&mut self) -> Option<&mut Process> {
        self.server.as_mut().map(|server| &mut server.process)
    }

    fn send(&mut self, message: &[u8]) {
        let end = memchr::memchr(b'\n', message).unwrap_or(message.len());
        self.route = String::from_utf8_lossy(&message[..end]).into();
        self.request = message.get(end + 1..).unwrap_or_default().into();
        (self.stage, self.has_worked) = (Stage::Unsent, false);
        // Two copies are raced by sending to both, and only then waiting for either.
        if let Some(server) = &mut self.server
            && !self.request.is_empty()
            && let Ok(exchange) = server.send(&self.request)
        {
            self.stage = Stage::Sent(exchange.into());
        }
    }

    fn receive(&mut self) -> Output {
        match self.advance() {
            Ok(response) => Output::Message(serde_json::to_vec(&response).unwrap_or_default()),
            Err(output) => output,
        }
    }

    fn attend(&mut self, longest: Duration, on_pause: OnPause<'_>) -> bool {
        let Some(server) = &mut self.server else { return false };
        let (watch, ongoing) = match &mut self.stage {
            Stage::Sent(exchange) => {
                return server.attend([&**exchange], longest, &mut |call| {
                    self.has_worked |= call.paths.iter().any(|path| path.starts_with(&self.arena));
                    on_pause(call)
                });
            }
            Stage::Answered(_, ongoing @ Some(_)) => (ongoing.take(), ongoing),
            _ => return server.attend([], longest, on_pause),
        };
        let Some(mut watch) = watch else { return false };
        // A thread that is paused looks asleep, so it is asked first whether it sleeps.
        let is_asleep = server.process.is_asleep();
        let is_over = watch.is_over(is_asleep);
        let wait = if is_over { Duration::ZERO } else { longest.min(MOMENT) };
        let was_paused = server.attend([], wait, &mut |call| {
            if call.paths.iter().any(|path| path.starts_with(&self.arena)) {
                self.lateness.note_work(&mut watch);
            }
            on_pause(call)
        });
        if !is_over || is_asleep && was_paused {
            *ongoing = Some(watch);
        }
        was_paused
    }

    fn wind_down(&mut self) {
        self.stage = Stage::Idle;
        self.server.iter_mut().for_each(Server::wind_down);
    }

    fn stop(&mut self) {
        (self.server, self.stage) = Default::default();
    }
}
