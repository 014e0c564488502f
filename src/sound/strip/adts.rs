//! The ADTS header, which comes before each packet of raw AAC (ISO/IEC 14496-3, 1.A.2.2).

use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;

use super::header::{Header, PacketFormat};
use crate::sound::error::SoundError;

/// The frames in a packet of AAC.
pub const FRAMES: u32 = 1024;
/// The rates that a header can state, by their numbers there.
const RATES: [u32; 12] =
    [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8000];
const LOW_COMPLEXITY: u8 = 1;
/// The size of a header with no checksum.
const BYTES: usize = 7;

/// The header that `bytes` start with.
pub fn parse(bytes: &[u8]) -> Option<Header> {
    let &[0xFF, b1, b2, b3, b4, b5, b6] = bytes.first_chunk::<BYTES>()? else { return None };
    if b1 & 0xF6 != 0xF0 {
        return None;
    }
    let has_checksum = b1 & 1 == 0;
    let profile = b2 >> 6;
    let extra_blocks = b6 & 3;
    let rate = *RATES.get(usize::from(b2 >> 2 & 15))?;
    let channels = (b2 & 1) << 2 | b3 >> 6;
    let length = usize::from(b3 & 3) << 11 | usize::from(b4) << 3 | usize::from(b5 >> 5);
    let payload = if has_checksum { BYTES + 2 } else { BYTES };
    let is_supported = profile == LOW_COMPLEXITY && extra_blocks == 0 && matches!(channels, 1 | 2);
    let format = PacketFormat { codec: CODEC_ID_AAC, rate, channels, is_supported };
    (length > payload).then_some(Header { format, frames: FRAMES, length, payload })
}

/// The header, with no checksum, of a packet of low-complexity AAC.
pub fn header(rate: u32, channels: usize, packet_bytes: usize) -> Result<[u8; BYTES], SoundError> {
    let rate_number = RATES.iter().position(|known| *known == rate);
    let rate_number = rate_number.ok_or_else(|| SoundError::Unreadable(format!("AAC at {rate} Hz")))?;
    let length = (packet_bytes + BYTES) as u64;
    if length >= 1 << 13 {
        return Err(SoundError::Damaged("a packet is too long".into()));
    }
    // Each field is a value and its width in bits: the sync word and version, the profile, the rate, the channels,
    // the length, and the mark of a variable bit rate.
    let fields = [
        (0xFFF1, 16),
        (LOW_COMPLEXITY.into(), 2),
        (rate_number as u64, 4),
        (channels as u64, 4),
        (length, 17),
        (0x7FF << 2, 13),
    ];
    let [_, header @ ..] =
        fields.into_iter().fold(0_u64, |bits, (value, width)| bits << width | value).to_be_bytes();
    Ok(header)
}
