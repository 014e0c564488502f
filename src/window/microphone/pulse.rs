//! Records through PulseAudio or PipeWire.

use std::convert::Infallible;
use std::error::Error;
use std::io::Read;

use pulseaudio::protocol::{self, Command, stream};

use super::recent::Recorder;
use crate::program::SAMPLE_RATE;
use crate::window::pulse::{self, ANY, SAMPLE_BYTES, SAMPLES, Server};

/// The bytes that the server gathers before it sends them: 5 ms.
const FRAGMENT: u32 = SAMPLE_RATE * 5 / 1000 * SAMPLE_BYTES as u32;
/// The channel of every message that is not samples.
const COMMANDS: u32 = u32::MAX;

/// Calls `started` once the device is open. Records for as long as it can, and then says why it cannot.
pub fn record(recorder: Recorder, started: impl FnOnce()) -> Result<Infallible, String> {
    pulse::run(|mut server| {
        open(&mut server)?;
        started();
        receive(server, &recorder)
    })
}

fn open(server: &mut Server) -> Result<protocol::CreateRecordStreamReply, Box<dyn Error>> {
    let opened = server.ask(&Command::CreateRecordStream(protocol::RecordStreamParams {
        sample_spec: SAMPLES,
        channel_map: protocol::ChannelMap::stereo(),
        buffer_attr: stream::BufferAttr {
            max_length: ANY,
            target_length: ANY,
            pre_buffering: ANY,
            minimum_request_length: ANY,
            fragment_size: FRAGMENT,
        },
        flags: stream::StreamFlags { adjust_latency: true, ..Default::default() },
        props: pulse::props(),
        ..Default::default()
    }));
    opened.map_err(|error| match error.downcast_ref() {
        Some(protocol::ProtocolError::ServerError(protocol::PulseError::NoEntity)) => {
            "it has nothing to record from".into()
        }
        _ => error,
    })
}

fn receive(mut server: Server, recorder: &Recorder) -> Result<Infallible, Box<dyn Error>> {
    // A message may end in the middle of a sample, whose first bytes then wait here for the next.
    let mut bytes = Vec::new();
    while recorder.is_wanted() {
        let header = protocol::read_descriptor(&mut server.socket)?;
        let start = bytes.len();
        (&mut server.socket).take(header.length.into()).read_to_end(&mut bytes)?;
        if header.channel == COMMANDS {
            let command = Command::read_tag_prefixed(&mut &bytes.split_off(start)[..], server.version);
            if let Ok((_, Command::RecordStreamKilled(_))) = command {
                break;
            }
            continue;
        }
        let whole = bytes.len() - bytes.len() % SAMPLE_BYTES;
        let numbers: Vec<_> = bytes[..whole].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        recorder.add(&numbers, SAMPLES.channels.into(), SAMPLE_RATE);
        bytes.drain(..whole);
    }
    Err("it ended the stream".into())
}
