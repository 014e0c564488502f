//! Plays through PulseAudio, or through PipeWire, which speaks its protocol. That needs no library of the system's.

use std::convert::Infallible;
use std::error::Error;
use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant, SystemTime};

use pulseaudio::protocol::{self, Command, CommandReply, stream};

use super::fader::{Fader, duration_of};
use crate::program::SAMPLE_RATE;

/// One sample is two floats: left and right.
const SAMPLE_BYTES: usize = 8;
/// The bytes that the server keeps ahead of what is heard: 80 ms.
const BUFFERED: u32 = SAMPLE_RATE * 80 / 1000 * SAMPLE_BYTES as u32;
/// Tells the server to choose.
const ANY: u32 = u32::MAX;

/// Plays for as long as it can, and then says why it cannot.
pub fn play(fader: Fader) -> Result<Infallible, String> {
    let path = pulseaudio::socket_path_from_env().ok_or("found no PulseAudio or PipeWire server")?;
    let socket =
        UnixStream::connect(&path).map_err(|error| format!("cannot reach {}: {error}", path.display()))?;
    let server = Server { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
    server.stream(fader).map_err(|error| format!("the sound server failed: {error}"))
}

struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

impl Server {
    fn send(&mut self, command: &Command) -> Result<(), Box<dyn Error>> {
        // Only one command is ever awaiting its reply, so they need no numbers.
        Ok(protocol::write_command_message(self.socket.get_mut(), 0, command, self.version)?)
    }

    fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, Box<dyn Error>> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }

    fn open(&mut self) -> Result<protocol::CreatePlaybackStreamReply, Box<dyn Error>> {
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
        let mut props = protocol::Props::new();
        props.set(protocol::Prop::ApplicationName, c"pngine");
        props.set(protocol::Prop::MediaName, c"pngine");
        self.ask::<protocol::SetClientNameReply>(&Command::SetClientName(props.clone()))?;
        self.ask(&Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
            sample_spec: protocol::SampleSpec {
                format: protocol::SampleFormat::Float32Le,
                channels: 2,
                sample_rate: SAMPLE_RATE,
            },
            channel_map: protocol::ChannelMap::stereo(),
            buffer_attr: stream::BufferAttr {
                max_length: ANY,
                target_length: BUFFERED,
                pre_buffering: ANY,
                minimum_request_length: BUFFERED / 8,
                fragment_size: ANY,
            },
            flags: stream::StreamFlags { adjust_latency: true, ..Default::default() },
            props,
            ..Default::default()
        }))
    }

    /// Answers each request for samples, after asking the server for its latency.
    fn stream(mut self, mut fader: Fader) -> Result<Infallible, Box<dyn Error>> {
        let opened = self.open()?;
        let channel = opened.channel;
        let mut owed = opened.requested_bytes as usize;
        let mut is_asking = false;
        loop {
            if owed >= SAMPLE_BYTES && !is_asking {
                is_asking = true;
                self.send(&Command::GetPlaybackLatency(protocol::LatencyParams {
                    channel,
                    now: SystemTime::now(),
                }))?;
            }
            match protocol::read_command_message(&mut self.socket, self.version)?.1 {
                Command::Request(request) => owed += request.length as usize,
                Command::Reply => {
                    let timing: protocol::PlaybackLatency =
                        protocol::TagStructReader::new(&mut self.socket, self.version).read()?;
                    let queued =
                        timing.write_offset.saturating_sub(timing.read_offset).max(0) as usize / SAMPLE_BYTES;
                    let latency = Duration::from_micros(timing.sink_usec) + duration_of(queued);
                    // This thread may have been kept waiting since the server answered.
                    let age = timing.remote_time.elapsed().unwrap_or_default().min(latency);
                    let mut samples = vec![[0.0; 2]; owed / SAMPLE_BYTES];
                    fader.fill(&mut samples, Instant::now(), latency - age);
                    let bytes: Vec<_> =
                        samples.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
                    protocol::write_memblock(self.socket.get_mut(), channel, &bytes, 0)?;
                    owed %= SAMPLE_BYTES;
                    is_asking = false;
                }
                Command::PlaybackStreamKilled(_) => return Err("it ended the stream".into()),
                Command::Error(error) => return Err(format!("{error:?}").into()),
                _ => {}
            }
        }
    }
}
