//! `pathwarden expire`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`expire` is not built yet".into())
}
