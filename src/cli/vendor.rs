//! `pathwarden vendor`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("`vendor` is not built yet".into())
}
