//! Calls a function in one copy of the subject, in the line format of docs/functions.md.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::driver::guard;
use super::hints::Refused;
use super::launcher::Launcher;
use crate::harness::model::error::{Error, Stage};
use crate::harness::model::function::Returned;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::printable::excerpt;
use crate::harness::model::settings::Settings;
use crate::lab::os::process::{Output, Process, Resume};
use crate::lab::os::trace::Effect;
use crate::lossy_json;

/// How soon an interruption is noticed.
const SLICE: Duration = Duration::from_millis(50);
const FORMAT: &str = "for each line {\"id\":1,\"arguments\":[…]}, a function's program prints and \
                      flushes one line, {\"id\":1,\"result\":…} or {\"id\":1,\"error\":\"…\"}. \
                      Anything else belongs on standard error. --python and --node do this for you.";

pub(crate) struct Caller<'a> {
    settings: &'a Settings,
    launcher: Launcher,
    windows: bool,
    process: Option<Process>,
    /// The arguments of each process's first call.
    greeting: Vec<String>,
    requests: u64,
    refused: Refused,
    /// What the last process wrote to its standard error.
    last_words: String,
}

impl<'a> Caller<'a> {
    pub fn new(settings: &'a Settings, launcher: Launcher, windows: bool) -> Self {
        let (process, greeting, requests, refused, last_words) = Default::default();
        Self { settings, launcher, windows, process, greeting, requests, refused, last_words }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    /// Starts a process, and makes its first call, which must be harmless.
    pub fn start(&mut self, arguments: &[String]) -> Result<Returned, Error> {
        self.greeting = arguments.into();
        // A function that looks at the disk would be slow if it were paused for that too.
        let pauses = self.settings.tracing.then_some(Effect::alters as fn(Effect) -> bool);
        let launched = self.launcher.launch_pausing(pauses);
        self.process = Some(launched.map_err(|error| self.explain(error))?);
        self.call_within(arguments, self.settings.time_to_start())?.map_err(
            |Halt { kind, what }| {
                let error = self.failure(format!("before its first reply, the subject {what}"));
                let error = error.at(Stage::Starting);
                match kind {
                    Kind::Hang => error.or_hint(format!("{FORMAT} --start-timeout gives longer.")),
                    _ if self.settings.subject.is_adapted() => self.explain(error),
                    _ => error.or_hint(FORMAT),
                }
            },
        )
    }

    /// A process that has hung or ended is started again first.
    pub fn call(&mut self, arguments: &[String]) -> Result<Result<Returned, Halt>, Error> {
        if self.process.is_none() {
            self.start(&self.greeting.clone())?;
        }
        self.call_within(arguments, self.settings.timeout)
    }

    /// An error that shows the subject's standard error.
    pub fn failure(&mut self, cause: String) -> Error {
        let stderr = self.process.as_mut().map(Process::stderr);
        Error::new(cause).with_stderr(stderr.unwrap_or_else(|| self.last_words.clone()))
    }

    /// Adds a hint if a module is missing, or if the sandbox has stopped the subject.
    pub fn explain(&self, error: Error) -> Error {
        self.refused.explain(error, &self.settings.subject, !self.refused.is_empty())
    }

    fn call_within(
        &mut self,
        arguments: &[String],
        limit: Duration,
    ) -> Result<Result<Returned, Halt>, Error> {
        let Some(process) = &mut self.process else {
            return Ok(Err(Halt { kind: Kind::Crash, what: "had ended".into() }));
        };
        self.requests += 1;
        let request = json!({"id": self.requests, "arguments": arguments, "windows": self.windows});
        process.send(&in_ascii(&request.to_string()));
        let started = Instant::now();
        let (kind, what) = loop {
            if self.settings.interrupted.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            let line = match process.output() {
                Output::Line(line) => Some(line),
                Output::Overlong => Some(b"an endless line".into()),
                Output::Closed => break (Kind::Crash, process.finish()),
                Output::Pending => None,
            };
            if let Some(line) = line {
                let returned = read(&String::from_utf8_lossy(&line), self.requests);
                return returned.map(Ok).map_err(|cause| self.failure(cause).or_hint(FORMAT));
            }
            let Some(left) = limit.checked_sub(started.elapsed()) else {
                let silence = (Kind::Hang, format!("gave no reply in {} s", limit.as_secs_f64()));
                break process.ending().map_or(silence, |what| (Kind::Crash, what));
            };
            let sandbox = self.launcher.sandbox();
            process.attend(left.min(SLICE), &mut |call| {
                let is_denied = sandbox.is_some_and(|it| guard(it, call, &mut self.refused));
                if is_denied { Resume::Deny } else { Resume::GoAhead }
            });
        };
        self.last_words = process.stderr();
        self.process = None;
        Ok(Err(Halt { kind, what }))
    }
}

/// The same JSON, which no locale or reader of lines can now get wrong.
fn in_ascii(json: &str) -> String {
    if json.is_ascii() {
        return json.into();
    }
    let escape = |unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}

fn read(line: &str, id: u64) -> Result<Returned, String> {
    let line = line.trim().trim_start_matches('\u{FEFF}');
    let reply: Value = lossy_json::parse(line.as_bytes()).unwrap_or_default();
    let rubbish = || format!("the subject printed no reply to call {id}: {}", excerpt(line, 200));
    if reply["id"] != id {
        return Err(rubbish());
    }
    match (&reply["error"], reply.get("result")) {
        (Value::String(error), _) if !error.is_empty() => {
            Ok(Returned::Refusal(format!("raises {error}")))
        }
        (_, Some(Value::String(text))) if !text.is_empty() => Ok(Returned::Text(text.clone())),
        (_, Some(Value::Bool(true))) => Ok(Returned::Yes),
        (_, Some(no @ (Value::Null | Value::Bool(false) | Value::String(_)))) => {
            Ok(Returned::Refusal(format!("gives {no}")))
        }
        (_, Some(other)) => Ok(Returned::Other(excerpt(&other.to_string(), 200))),
        (_, None) => Err(rubbish()),
    }
}

#[cfg(test)]
mod tests {
    use super::{Returned, read};

    #[test]
    fn half_an_emoji_in_a_result_is_still_a_reply() {
        let returned = read(r#"{"id": 1, "result": "../\ud83d"}"#, 1);
        assert!(matches!(returned, Ok(Returned::Text(text)) if text == "../\u{FFFD}"));
    }
}
