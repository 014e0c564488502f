//! What the header of an MP3 or AAC packet says.

use symphonia::core::codecs::audio::AudioCodecId;

/// What the packets of one part have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Coding {
    pub codec: AudioCodecId,
    pub rate: u32,
    pub channels: u8,
    pub is_supported: bool,
}

pub struct Header {
    pub coding: Coding,
    /// The frames that its packet decodes to.
    pub frames: u32,
    /// Of the packet, with its header.
    pub length: usize,
    /// Where in the packet the bytes that a decoder takes begin.
    pub payload: usize,
}
