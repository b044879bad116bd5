//! `pathwarden replay`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`replay` is not built yet".into())
}
