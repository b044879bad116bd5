//! `pathwarden serve`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`serve` is not built yet".into())
}
