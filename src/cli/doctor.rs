//! `pathwarden doctor`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`doctor` is not built yet".into())
}
