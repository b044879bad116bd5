//! `pathwarden hook`.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use serde_json::json;

use super::validate::RulesName;
use crate::hook::{self, Call};

#[derive(clap::Args)]
pub struct Args {
    /// Also guard this folder; can be repeated
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Which names to refuse [default: the host's]
    #[arg(long, value_enum)]
    rules: Option<RulesName>,
    /// Print the lines to paste into Claude Code's settings.json
    #[arg(long)]
    settings: bool,
}

pub fn run(args: Args) -> super::Outcome {
    let roots: Vec<_> = args.root.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
    let output = match args.settings {
        true => Some(settings(&roots, args.rules)?),
        // Claude Code lets a call through after any exit code but 2, and a panic's is 101.
        false => std::panic::catch_unwind(|| answer(&roots, args.rules))
            .map_err(|_| "the hook failed")??,
    };
    output.into_iter().try_for_each(|output| writeln!(io::stdout(), "{output}"))?;
    Ok(ExitCode::SUCCESS)
}

fn answer(roots: &[PathBuf], rules: Option<RulesName>) -> Result<Option<String>, Box<dyn Error>> {
    let call = Call::read(io::stdin().lock())
        .map_err(|error| format!("cannot read the hook's input: {error}"))?;
    let decision = hook::judge(&call, roots, rules.unwrap_or(RulesName::HOST).into())?;
    Ok(decision.map(|decision| decision.to_json().to_string()))
}

fn settings(roots: &[PathBuf], rules: Option<RulesName>) -> Result<String, Box<dyn Error>> {
    // A hook that is not found lets every call through, so its path is spelled out.
    let mut words = vec![std::env::current_exe()?, "hook".into()];
    words.extend(roots.iter().flat_map(|root| ["--root".into(), root.clone()]));
    if let Some(rules) = rules.and_then(|rules| rules.to_possible_value()) {
        words.extend(["--rules".into(), rules.get_name().into()]);
    }
    let words: Option<Vec<_>> = words.iter().map(|word| word.to_str()).collect();
    let command = shlex::try_join(words.ok_or("settings cannot hold a path that is not UTF-8")?)?;
    let hook = json!({"matcher": hook::TOOLS, "hooks": [{"type": "command", "command": command}]});
    Ok(format!("{:#}", json!({"hooks": {"PreToolUse": [hook]}})))
}
