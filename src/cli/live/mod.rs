//! The flags that let other programs set uniforms while a piece plays, and the threads that listen to them.

mod complaints;
mod lines;
mod osc;

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use self::complaints::Complaints;
use super::exit::Failure;
use super::input::is_standard;
use super::terminal;
use crate::window::Remote;

/// A uniform's name and its numbers, or what is wrong with a line or a packet. With no numbers, it presses a button.
type Message = Result<(String, Vec<f64>), String>;

/// Whether the value of `--audio` names the recording device. `./mic` is a file.
pub fn is_microphone(audio: &Path) -> bool {
    audio.as_os_str() == "mic"
}

/// Where values come from while a piece plays.
#[derive(clap::Args)]
pub struct Listening {
    /// Set uniforms from lines such as `tint=1,0.5,0` on standard input
    #[arg(long, value_name = "-", value_parser = ["-"], hide_possible_values = true)]
    listen: Option<String>,
    /// Set uniforms from OSC messages such as `/tint 1 0.5 0`, on this UDP port [default address: 127.0.0.1]
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = osc::address)]
    osc: Option<SocketAddr>,
}

impl Listening {
    /// Checks the flags against the path of the piece, and opens the port.
    pub fn open(&self, piece: &Path) -> anyhow::Result<Listeners> {
        let reads_lines = self.listen.is_some();
        let aliases = ["/dev/stdin", "/dev/fd/0"].map(Path::new);
        if reads_lines && (is_standard(piece) || aliases.contains(&piece)) {
            let problem = "`--listen -` needs standard input, so the piece must come from a file";
            return Err(Failure::Usage(problem.into()).into());
        }
        Ok(Listeners { reads_lines, socket: self.osc.map(osc::bind).transpose()?.map(Arc::new) })
    }
}

/// What has been opened. Messages wait there until there is a piece to take them.
pub struct Listeners {
    reads_lines: bool,
    socket: Option<Arc<UdpSocket>>,
}

impl Listeners {
    /// Starts a thread for each source. It ends with its input, or with the process.
    pub fn start(&self, remote: &Remote) {
        if self.reads_lines {
            let deliver = deliverer(remote.clone());
            thread::spawn(move || report_end("standard input", lines::read(io::stdin().lock(), deliver)));
        }
        if let Some(socket) = self.socket.clone() {
            let deliver = deliverer(remote.clone());
            thread::spawn(move || report_end("OSC", osc::receive(&socket, deliver)));
        }
    }
}

/// A function that gives each message to `remote`, and reports the bad ones.
fn deliverer(remote: Remote) -> impl FnMut(Message) + Send {
    let mut complaints = Complaints::default();
    move |message| {
        let set = |(name, numbers): (String, Vec<f64>)| {
            let delivered =
                if numbers.is_empty() { remote.press(&name) } else { remote.set(&name, &numbers) };
            delivered.map_err(|error| format!("a value: {error}"))
        };
        if let Some(warning) = message.and_then(set).err().and_then(|problem| complaints.warning(&problem)) {
            terminal::warning(&warning);
        }
    }
}

fn report_end(source: &str, result: io::Result<()>) {
    if let Err(error) = result {
        terminal::warning(&format!("stopped listening to {source}: {error}"));
    }
}
