//! `pathwarden erase`.

pub(super) mod tenant;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`erase` is not built yet".into())
}
