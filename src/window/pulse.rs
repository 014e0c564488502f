//! A connection to PulseAudio, or to PipeWire, which speaks its protocol. That needs no library of the system's.

use std::convert::Infallible;
use std::error::Error;
use std::io::BufReader;
use std::os::unix::net::UnixStream;

use pulseaudio::protocol::{self, Command, CommandReply};

use crate::program::SAMPLE_RATE;

/// The samples of every stream.
pub const SAMPLES: protocol::SampleSpec =
    protocol::SampleSpec { format: protocol::SampleFormat::Float32Le, channels: 2, sample_rate: SAMPLE_RATE };
/// One sample is two floats: left and right.
pub const SAMPLE_BYTES: usize = 8;
/// Tells the server to choose.
pub const ANY: u32 = u32::MAX;

/// Runs `stream` on a new connection for as long as it can, and then says why it cannot.
pub fn run(stream: impl FnOnce(Server) -> Result<Infallible, Box<dyn Error>>) -> Result<Infallible, String> {
    let path = pulseaudio::socket_path_from_env().ok_or("found no PulseAudio or PipeWire server")?;
    let socket =
        UnixStream::connect(&path).map_err(|error| format!("cannot reach {}: {error}", path.display()))?;
    let mut server = Server { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
    server.greet().and_then(|()| stream(server)).map_err(|error| format!("the sound server failed: {error}"))
}

/// The names that a mixer shows for pngine and its streams.
pub fn props() -> protocol::Props {
    let mut props = protocol::Props::new();
    props.set(protocol::Prop::ApplicationName, c"pngine");
    props.set(protocol::Prop::MediaName, c"pngine");
    props
}

pub struct Server {
    pub socket: BufReader<UnixStream>,
    pub version: u16,
}

impl Server {
    pub fn send(&mut self, command: &Command) -> Result<(), Box<dyn Error>> {
        // Only one command is ever awaiting its reply, so they need no numbers.
        Ok(protocol::write_command_message(self.socket.get_mut(), 0, command, self.version)?)
    }

    pub fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, Box<dyn Error>> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }

    fn greet(&mut self) -> Result<(), Box<dyn Error>> {
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        // A server that knows its user by the socket still wants a cookie of the right length.
        let cookie = cookie.unwrap_or_else(|| vec![0; 256]);
        let greeting = protocol::AuthParams {
            version: self.version,
            supports_shm: false,
            supports_memfd: false,
            cookie,
        };
        self.version = self.version.min(self.ask::<protocol::AuthReply>(&Command::Auth(greeting))?.version);
        self.ask::<protocol::SetClientNameReply>(&Command::SetClientName(props()))?;
        Ok(())
    }
}
