//! Everything that is printed. Control characters are escaped here, since text may come from an untrusted file.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

use crate::Report;
use crate::text::printable;

/// Writes a command's result to standard output.
pub fn print(bytes: &[u8]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(bytes).and_then(|()| out.flush())?)
}

/// Writes a line of JSON, with every character that a terminal would interpret escaped.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let escape =
        |c: char| if crate::text::is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    print((serde_json::to_string(value)?.chars().map(escape).collect::<String>() + "\n").as_bytes())
}

/// If standard error is gone, there is nowhere left to say so.
fn say(text: std::fmt::Arguments<'_>) {
    _ = anstream::stderr().write_fmt(text);
}

fn labelled(color: AnsiColor, label: &str, message: &str) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    say(format_args!("{style}{label}{style:#}: {}\n", printable(message)));
}

pub fn note(message: &str) {
    say(format_args!("{}\n", printable(message)));
}

pub fn warning(message: &str) {
    labelled(AnsiColor::BrightYellow, "warning", message);
}

pub fn error(message: &str, hint: Option<&str>) {
    labelled(AnsiColor::BrightRed, "error", message);
    hint.inspect(|hint| note(&format!("  = hint: {hint}")));
}

pub fn report(report: &Report) {
    if !report.is_empty() {
        say(format_args!("{}", report.render(AutoStream::choice(&io::stderr()) != ColorChoice::Never)));
    }
}
