//! The header of an MP3 packet (ISO/IEC 11172-3, 2.4.2.3), and the packet in which an encoder describes its file.

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

use super::header::{Header, PacketFormat};

/// In thousands of bits a second, for the bit rate indices from 1 up.
const MPEG_1_BIT_RATES: [u32; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG_2_BIT_RATES: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
/// MPEG-2 halves these, and MPEG-2.5 halves them again.
const MPEG_1_RATES: [u32; 3] = [44_100, 48_000, 32_000];
const HEADER_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 2;
/// The frames by which a decoder's output lags.
const DECODER_DELAY: u64 = 529;

fn is_mpeg_1(rate: u32) -> bool {
    MPEG_1_RATES.contains(&rate)
}

/// The frames in a packet, at that sample rate.
pub fn frames(rate: u32) -> u32 {
    if is_mpeg_1(rate) { 1152 } else { 576 }
}

/// The header that `bytes` start with.
pub fn parse(bytes: &[u8]) -> Option<Header> {
    const LAYER_3: u8 = 1;
    const MONO: u8 = 3;

    let &[0xFF, b1 @ 0xE0..=0xFF, b2, b3] = bytes.first_chunk()? else { return None };
    let (bit_rates, divisor) = match (b1 >> 3 & 3, b1 >> 1 & 3) {
        (3, LAYER_3) => (MPEG_1_BIT_RATES, 1),
        (2, LAYER_3) => (MPEG_2_BIT_RATES, 2),
        (0, LAYER_3) => (MPEG_2_BIT_RATES, 4),
        _ => return None,
    };
    let bit_rate = bit_rates.get(usize::from(b2 >> 4).checked_sub(1)?)? * 1000;
    let rate = MPEG_1_RATES.get(usize::from(b2 >> 2 & 3))? / divisor;
    let length = (frames(rate) / 8 * bit_rate / rate) as usize + usize::from(b2 >> 1 & 1);
    let channels = if b3 >> 6 == MONO { 1 } else { 2 };
    let format = PacketFormat { codec: CODEC_ID_MP3, rate, channels, is_supported: true };
    Some(Header { format, frames: frames(rate), length, payload: 0 })
}

/// Whether `bytes` start with a header of MP2, which is alike but for its layer.
pub fn is_layer_2(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, b1, ..] if b1 & 0xE6 == 0xE4)
}

/// A packet may keep some of its data in those before it, which is called the bit reservoir. Given the lengths of
/// the earlier packets, this returns how many of them it may need.
pub fn reservoir_packets(lengths: impl DoubleEndedIterator<Item = usize>) -> usize {
    const RESERVOIR_BYTES: usize = 511;
    const MOST_SIDE_INFO_BYTES: usize = 32;

    let mut count = 0;
    let mut bytes = 0;
    for length in lengths.rev() {
        if bytes >= RESERVOIR_BYTES {
            break;
        }
        count += 1;
        // Even the shortest packet, whose side information is shorter too, has a byte of data.
        bytes += length.saturating_sub(HEADER_BYTES + CHECKSUM_BYTES + MOST_SIDE_INFO_BYTES).max(1);
    }
    count
}

/// A packet that is as long as `packet`, and decodes to silence.
pub fn silenced(packet: &[u8]) -> Vec<u8> {
    const NO_CHECKSUM: u8 = 1;

    let mut silent = vec![0; packet.len()];
    silent[..HEADER_BYTES].copy_from_slice(&packet[..HEADER_BYTES]);
    silent[1] |= NO_CHECKSUM;
    silent
}

/// What an encoder says in the first packet of a file, which has no sound: a Xing, Info or VBRI tag.
#[derive(Clone, Copy, Default)]
pub struct Info {
    /// How many frames the packets after it decode to.
    pub frames: Option<u64>,
    /// How many of those come before the sound, and after it.
    pub delay: u64,
    pub padding: u64,
}

impl Info {
    /// `None` for a packet of sound.
    pub fn parse(packet: &[u8], header: &Header) -> Option<Self> {
        const VBRI_AT: usize = 36;

        let side_info_bytes = match (is_mpeg_1(header.format.rate), header.format.channels) {
            (true, 2) => 32,
            (false, 1) => 9,
            _ => 17,
        };
        let tag = |at: usize, name: &[u8]| {
            let is_blank = packet.get(HEADER_BYTES + CHECKSUM_BYTES..at)?.iter().all(|byte| *byte == 0);
            if is_blank { packet[at..].strip_prefix(name) } else { None }
        };
        let at = HEADER_BYTES + side_info_bytes;
        match tag(at, b"Xing").or_else(|| tag(at, b"Info")) {
            Some(xing) => Some(Self::from_xing(xing, header).unwrap_or_default()),
            None => tag(VBRI_AT, b"VBRI").map(|_| Self::default()),
        }
    }

    fn from_xing(tag: &[u8], header: &Header) -> Option<Self> {
        /// Each bit of the flags stands for a field: the packets, the bytes, a table for seeking and the quality.
        const FIELD_BYTES: [usize; 4] = [4, 4, 100, 4];

        let ([.., flags], fields) = tag.split_first_chunk::<4>()?;
        let mut info = Self::default();
        if flags & 1 == 1 {
            info.frames =
                Some(u64::from(u32::from_be_bytes(*fields.first_chunk()?)) * u64::from(header.frames));
        }
        // LAME's extension follows, which ffmpeg writes too. It ends with two numbers of 12 bits.
        let present = (0..).zip(FIELD_BYTES).filter(|(bit, _)| flags >> bit & 1 == 1);
        let extension = fields.get(present.map(|(_, bytes)| bytes).sum::<usize>()..)?;
        if let Some(extension @ &[.., high, middle, low]) = extension.first_chunk::<24>()
            && [b"LAME", b"Lavf", b"Lavc"].iter().any(|name| extension.starts_with(*name))
        {
            let both = u64::from(u32::from_be_bytes([0, high, middle, low]));
            info.delay = (both >> 12) + DECODER_DELAY;
            info.padding = (both & 0xFFF).saturating_sub(DECODER_DELAY);
        }
        Some(info)
    }
}
