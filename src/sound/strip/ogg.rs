//! Writes a Vorbis stream as an Ogg file, with no comments (RFC 3533, and the Vorbis I specification's appendix A).

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

/// The bytes of Vorbis's first header.
const IDENTIFICATION_BYTES: usize = 30;
const NO_COMMENTS: &[u8] = b"\x03vorbis\0\0\0\0\0\0\0\0\x01";
/// A page has at most 255 segments, of at most 255 bytes.
const MOST: usize = 255;

const CONTINUES: u8 = 1;
const FIRST: u8 = 2;
const LAST: u8 = 4;

#[derive(Default)]
pub struct Ogg {
    file: Vec<u8>,
    pages: u32,
    /// The lengths of the segments of the page that is being filled, and their bytes.
    segments: Vec<u8>,
    body: Vec<u8>,
    flags: u8,
    /// The frames up to the end of the last packet that ends on this page, if any does.
    granule: Option<u64>,
    frames: u64,
    sound_packets: u64,
}

impl Ogg {
    /// `headers` are Vorbis's identification and setup headers, which symphonia gives joined.
    pub fn new(headers: &[u8]) -> Self {
        let (identification, setup) = headers.split_at(IDENTIFICATION_BYTES.min(headers.len()));
        let mut ogg = Self { flags: FIRST, ..Self::default() };
        ogg.packet(identification);
        ogg.end_page();
        ogg.packet(NO_COMMENTS);
        ogg.packet(setup);
        ogg.end_page();
        ogg
    }

    /// Adds a packet that gives that many frames of the sound.
    pub fn add(&mut self, packet: &[u8], frames: u64) {
        // The second packet must end a page (Vorbis I, A.2). Otherwise a decoder could not tell frames that are trimmed
        // from the start from those that are trimmed from the end.
        if self.sound_packets == 2 {
            self.end_page();
        }
        self.sound_packets += 1;
        self.frames += frames;
        self.packet(packet);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.flags |= LAST;
        self.end_page();
        self.file
    }

    fn packet(&mut self, packet: &[u8]) {
        let (whole, rest) = packet.as_chunks::<MOST>();
        if !self.segments.is_empty() && self.segments.len() + whole.len() >= MOST {
            self.end_page();
        }
        // A segment that is not full ends the packet, even if it is empty.
        for segment in whole.iter().map(|segment| &segment[..]).chain([rest]) {
            if self.segments.len() == MOST {
                self.end_page();
                self.flags = CONTINUES;
            }
            self.segments.push(segment.len() as u8);
            self.body.extend(segment);
        }
        self.granule = Some(self.frames);
    }

    fn end_page(&mut self) {
        const SERIAL: [u8; 4] = [1, 0, 0, 0];
        const CHECKSUM_AT: usize = 22;

        let start = self.file.len();
        self.file.extend(b"OggS\0");
        self.file.push(std::mem::take(&mut self.flags));
        self.file.extend(self.granule.take().unwrap_or(u64::MAX).to_le_bytes());
        self.file.extend([SERIAL, self.pages.to_le_bytes(), [0; 4]].as_flattened());
        self.file.push(self.segments.len() as u8);
        self.file.append(&mut self.segments);
        self.file.append(&mut self.body);
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(&self.file[start..]);
        self.file[start + CHECKSUM_AT..][..4].copy_from_slice(&checksum.crc().to_le_bytes());
        self.pages += 1;
    }
}
