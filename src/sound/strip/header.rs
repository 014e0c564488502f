//! What the header of an MP3 or AAC packet says.

use symphonia::core::codecs::audio::AudioCodecId;

/// What the packets of one part have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct PacketFormat {
    pub codec: AudioCodecId,
    pub rate: u32,
    pub channels: u8,
    pub is_supported: bool,
}

pub struct Header {
    pub format: PacketFormat,
    /// The frames that its packet decodes to.
    pub frames: u32,
    /// The size of the packet, with its header.
    pub length: usize,
    /// The offset in the packet of the bytes that are given to the decoder.
    pub payload: usize,
}
