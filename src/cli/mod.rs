//! The command line: a file for each verb, and all printing, paths and exit codes.

mod backup;
mod defaults;
mod diff;
mod exit;
mod feeding;
mod flags;
mod folder;
mod given;
mod html;
mod import;
mod input;
mod inspect;
mod interrupt;
mod job;
mod live;
mod looking;
mod lsp;
mod mastering;
mod minifying;
mod new;
mod output;
mod pack;
mod pattern;
mod play;
mod progress;
mod render;
mod replace;
mod save_controls;
mod stamp;
mod terminal;
mod tips;
mod unpack;
mod validate;
mod writing;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const EXAMPLES: &str = "\
Examples:
  pngine new art                       write art.sjon, a starter document
  pngine play art.sjon                 play it, and reload it each time it is saved
  pngine pack art.sjon                 write art.png: a poster with the program inside
  pngine unpack art.png -o copy.sjon   get a document back
  pngine render art.png --duration 5 -o art.mp4
  pngine render crt.png --input clip.mp4 -o out.mp4

An INPUT is a document or a packed PNG. `-` is standard input, and `-o -` standard output.
Exit codes: 0 done, 1 refused or different, 2 wrong usage, 3 the machine (GPU, display, ffmpeg).";

/// A GPU program that travels as one picture.
#[derive(Parser)]
#[command(name = "pngine", version, after_help = EXAMPLES, max_term_width = 100)]
enum Command {
    New(new::Args),
    Play(play::Args),
    Pack(pack::Args),
    Unpack(unpack::Args),
    Import(import::Args),
    Render(render::Args),
    Validate(validate::Args),
    Inspect(inspect::Args),
    Diff(diff::Args),
    Html(html::Args),
    Lsp(lsp::Args),
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  pngine completions bash > ~/.local/share/bash-completion/completions/pngine"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    exit::silence_caught_panics();
    let command = Command::try_parse().unwrap_or_else(|error| exit::usage(&tips::with_tip(error)));
    exit::code(match command {
        Command::New(args) => new::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Pack(args) => pack::run(&args),
        Command::Unpack(args) => unpack::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Html(args) => html::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "pngine", &mut script);
            terminal::print(&script)
        }
    })
}
