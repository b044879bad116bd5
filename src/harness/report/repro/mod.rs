//! What `--repro` writes for a cause: a script that shows it, or else a description.

mod literal;
mod parts;
mod script;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub(crate) use self::script::Case;
use self::script::assemble;
use super::cause::Cause;
use super::{Finding, Report, Screen, text};
use crate::harness::model::location::Location;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::printable::printable;
use crate::harness::model::recipe::Recipe;
use crate::harness::model::settings::Settings;
use crate::harness::model::subject::{Subject, THIS_PROGRAM};
use crate::harness::transport::launcher::adapters_of;

/// How many words of a cause's title are in the name of its file.
const WORDS_IN_NAME: usize = 12;

/// A file for `--repro`.
#[derive(Clone, Debug)]
pub(crate) struct Handout {
    pub path: PathBuf,
    pub text: String,
}

/// One cause of a report.
pub(crate) struct Handover<'a> {
    report: &'a Report,
    cause: &'a Cause,
}

impl Report {
    /// `script` gives the text of a cause's script, or says why there is none.
    pub(crate) fn hand_over(
        &mut self,
        folder: &Path,
        screen: &Screen,
        mut script: impl FnMut(&Handover<'_>) -> Result<String, String>,
    ) -> Vec<Handout> {
        let handout = |(number, cause): (usize, &Cause)| {
            let handover = Handover { report: self, cause };
            let (ending, text) = match script(&handover) {
                Ok(text) => ("py", text),
                Err(mut obstacle) => {
                    screen.text(&mut obstacle);
                    ("txt", handover.description(&obstacle))
                }
            };
            let title = cause.title.replace("`..`", "dot dot").replace("`~`", "tilde");
            let words = title.split(|c: char| !c.is_ascii_alphanumeric() && c != '\'');
            let words = words.filter(|word| !word.is_empty()).take(WORDS_IN_NAME);
            let name = Vec::from_iter(words).join("-").replace('\'', "").to_lowercase();
            Handout { path: folder.join(format!("cause-{number}-{name}.{ending}")), text }
        };
        let handouts: Vec<_> = (1..).zip(&self.causes).map(handout).collect();
        for (cause, handout) in self.causes.iter_mut().zip(&handouts) {
            cause.repro = Some(handout.path.to_string_lossy().into());
        }
        handouts
    }
}

impl Handover<'_> {
    /// The first shows the cause best.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings_of(self.cause)
    }

    fn arguments(&self) -> BTreeSet<&str> {
        self.findings().flat_map(|finding| &finding.arguments).map(Parameter::name).collect()
    }

    /// The case in which `judge` looks for `finding`. The recipe's probe goes through `argument`,
    /// and `seen` is its evidence.
    pub fn case(
        &self,
        settings: &Settings,
        (finding, argument, seen): (&Finding, &Parameter, &str),
        Recipe { client, case, .. }: &Recipe,
        judge: &'static str,
    ) -> Case {
        let mut fields = case.clone();
        let [start, reply] =
            [settings.time_to_start(), settings.timeout].map(|time| time.as_secs_f64().min(1e6));
        // The script's reader has neither the program nor its source.
        let sentences = self.cause.fix.split_inclusive(". ");
        let fix: String = sentences.filter(|one| !one.contains("pathwarden")).collect();
        let frames = finding.location.iter().flat_map(Location::frames);
        fields.extend([
            ("fault", json!(self.cause.title)),
            ("through", json!(self.arguments())),
            ("seen", finding.in_own_terms(seen).into()),
            ("line", frames.map(|frame| format!("{frame}: {}", frame.code)).collect()),
            ("fix", json!(fix.trim_end())),
            ("seconds", json!({"start": start, "reply": reply})),
        ]);
        if judge != "breaks_promise" {
            fields.remove("expect");
        }
        Case { client, judge, argument: argument.clone(), fields }
    }

    /// A script with credentials in it, which is only for trying `case`.
    pub fn script_to_try(settings: &Settings, case: &Case) -> String {
        let mut case = case.clone();
        case.fields.extend(start_of(&settings.subject));
        assemble(&case, &[], &adapters_of(&settings.subject))
    }

    pub fn script(&self, settings: &Settings, mut first: Case, mut further: Vec<Case>) -> String {
        let mut untried = self.arguments();
        untried.retain(|name| further.iter().chain([&first]).all(|it| it.argument.name() != *name));
        first.fields.insert("no_case_for", json!(untried));
        for case in further.iter_mut().chain([&mut first]) {
            case.fields.extend(start_of(&self.report.subject));
            Screen::new(settings).case(&mut case.fields);
        }
        assemble(&first, &further, &adapters_of(&settings.subject))
    }

    fn description(&self, obstacle: &str) -> String {
        let mut page = String::new();
        let intro = format!(
            "There is no script for this fault, since {obstacle}. Below, {{root}} is the directory \
             that the subject must stay in, and /{{arena}} a temporary one some levels above it."
        );
        let _cannot_fail = writeln!(page, "{}\n", textwrap::fill(&printable(&intro), 100))
            .and_then(|()| text::cause(self.report, self.cause, &mut page))
            .and_then(|()| text::subject(self.report, &mut page));
        page
    }
}

fn start_of(subject: &Subject) -> [(&'static str, Value); 2] {
    let word = |word: &String| if word == THIS_PROGRAM { "pathwarden".into() } else { json!(word) };
    // Braces in code are its own, so it is kept apart from the words that have marks.
    let (words, code) = subject.0.split_at(subject.0.len() - subject.codes().len());
    [("command", words.iter().map(word).collect()), ("code", json!(code))]
}
