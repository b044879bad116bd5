//! A process for each message, with no shell between. The message gives values to the marks in the
//! program's words. All that the program prints is the reply, in the form that an adapter gives one.

use std::ffi::OsString;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Transport;
use super::launcher::Launcher;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::fill;
use crate::lab::os::process::{MAX_REPLY, Output, Process};
use crate::lab::os::starter::Starter;

/// Linux passes no argument of this many bytes (`MAX_ARG_STRLEN`).
const MAX_ARGUMENT: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Exec {
    started: Option<(Launcher, Arc<Starter>)>,
    /// It is kept after its end, so that what its children still do is seen.
    process: Option<Process>,
    /// The reply to a message for which no process was started.
    ready: Option<Value>,
}

impl Transport for Exec {
    fn start(&mut self, launcher: &Launcher) -> Result<(), Error> {
        self.started = Some((launcher.clone(), launcher.starter()?));
        Ok(())
    }

    fn is_started(&self) -> bool {
        self.started.is_some()
    }

    fn process(&mut self) -> Option<&mut Process> {
        self.process.as_mut()
    }

    fn send(&mut self, message: &[u8]) {
        let Some((launcher, starter)) = &self.started else { return };
        self.process = None;
        let words = filled(launcher.words(), &serde_json::from_slice(message).unwrap_or_default());
        let is_passable =
            |word: &OsString| word.len() < MAX_ARGUMENT && !word.as_encoded_bytes().contains(&0);
        if !words.iter().all(is_passable) {
            let text = "(no program can be given such an argument)";
            self.ready = Some(json!({"text": text, "is_error": true}));
            return;
        }
        match launcher.launch_words(&words, Arc::clone(starter)) {
            Ok(process) => self.process.insert(process).close_input(),
            Err(error) => self.ready = Some(json!({"failure": error.cause()})),
        }
    }

    fn receive(&mut self) -> Output {
        let reply = match (self.ready.take(), &mut self.process) {
            (Some(reply), _) => reply,
            (None, None) => return Output::Closed,
            (None, Some(process)) if process.printed().len() > MAX_REPLY => {
                return Output::Overlong;
            }
            (None, Some(process)) if process.is_known_to_run() => return Output::Pending,
            (None, Some(process)) => match process.status().map(|status| status.exit_status()) {
                None => return Output::Pending,
                // A signal has ended it, which is a crash and no refusal.
                Some(None) => return Output::Closed,
                Some(Some(code)) => {
                    let errors = process.read_the_rest();
                    let text = format!("{}{errors}", String::from_utf8_lossy(process.printed()));
                    json!({"text": text, "is_error": code != 0})
                }
            },
        };
        Output::Message(json!({"pathwarden": reply}).to_string().into())
    }

    fn stop(&mut self) {
        *self = Self::default();
    }
}

fn filled(words: &[OsString], message: &Value) -> Vec<OsString> {
    let variables = message["variables"].as_object().into_iter().flatten();
    let (marks, values): (Vec<String>, Vec<String>) = variables
        .map(|(name, value)| (format!("{{{name}}}"), value.as_str().unwrap_or_default().into()))
        .unzip();
    let marks: Vec<_> = marks.iter().map(String::as_str).zip(values).collect();
    let fill = |word: &OsString| word.to_str().map_or(word.clone(), |it| fill(it, &marks).into());
    words.iter().map(fill).collect()
}
