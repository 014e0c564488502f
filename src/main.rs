//! The `pngine` command.

fn main() -> std::process::ExitCode {
    pngine::cli::main()
}
