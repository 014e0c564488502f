//! Plays through PulseAudio or PipeWire.

use std::convert::Infallible;
use std::error::Error;
use std::time::{Duration, Instant, SystemTime};

use pulseaudio::protocol::{self, Command, stream};

use super::fader::{Fader, duration_of};
use crate::program::SAMPLE_RATE;
use crate::window::pulse::{self, ANY, SAMPLE_BYTES, SAMPLES, Server};

/// The bytes that the server keeps ahead of what is heard: 80 ms.
const BUFFERED: u32 = SAMPLE_RATE * 80 / 1000 * SAMPLE_BYTES as u32;

/// Plays for as long as it can, and then says why it cannot.
pub fn play(fader: Fader) -> Result<Infallible, String> {
    pulse::run(|server| stream(server, fader))
}

fn open(server: &mut Server) -> Result<protocol::CreatePlaybackStreamReply, Box<dyn Error>> {
    server.ask(&Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
        sample_spec: SAMPLES,
        channel_map: protocol::ChannelMap::stereo(),
        buffer_attr: stream::BufferAttr {
            max_length: ANY,
            target_length: BUFFERED,
            pre_buffering: ANY,
            minimum_request_length: BUFFERED / 8,
            fragment_size: ANY,
        },
        flags: stream::StreamFlags { adjust_latency: true, ..Default::default() },
        props: pulse::props(),
        ..Default::default()
    }))
}

/// Answers each request for samples, after asking the server for its latency.
fn stream(mut server: Server, mut fader: Fader) -> Result<Infallible, Box<dyn Error>> {
    let opened = open(&mut server)?;
    let channel = opened.channel;
    let mut owed = opened.requested_bytes as usize;
    let mut is_asking = false;
    loop {
        if owed >= SAMPLE_BYTES && !is_asking {
            is_asking = true;
            server.send(&Command::GetPlaybackLatency(protocol::LatencyParams {
                channel,
                now: SystemTime::now(),
            }))?;
        }
        match protocol::read_command_message(&mut server.socket, server.version)?.1 {
            Command::Request(request) => owed += request.length as usize,
            Command::Reply => {
                let timing: protocol::PlaybackLatency =
                    protocol::TagStructReader::new(&mut server.socket, server.version).read()?;
                let queued =
                    timing.write_offset.saturating_sub(timing.read_offset).max(0) as usize / SAMPLE_BYTES;
                let latency = Duration::from_micros(timing.sink_usec) + duration_of(queued);
                // This thread may have been kept waiting since the server answered.
                let age = timing.remote_time.elapsed().unwrap_or_default().min(latency);
                let mut samples = vec![[0.0; 2]; owed / SAMPLE_BYTES];
                fader.fill(&mut samples, Instant::now(), latency - age);
                let bytes: Vec<_> = samples.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
                protocol::write_memblock(server.socket.get_mut(), channel, &bytes, 0)?;
                owed %= SAMPLE_BYTES;
                is_asking = false;
            }
            Command::PlaybackStreamKilled(_) => return Err("it ended the stream".into()),
            Command::Error(error) => return Err(format!("{error:?}").into()),
            _ => {}
        }
    }
}
