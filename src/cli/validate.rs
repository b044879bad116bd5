//! `pathwarden validate`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`validate` is not built yet".into())
}
