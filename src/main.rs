//! The `pathwarden` program.

fn main() -> std::process::ExitCode {
    pathwarden::cli::main()
}
