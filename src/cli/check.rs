//! `pathwarden check`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`check` is not built yet".into())
}
