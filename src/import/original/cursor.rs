//! Reads the numbers of the original's format from a slice.

use super::refusal::{Result, malformed};

/// Fixed-width numbers are little-endian. The unsigned ones are all returned as `u32`, as the forms hold them.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// What the bytes are, for messages.
    what: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self { rest: bytes, what }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn bytes(&mut self, length: u32) -> Result<&'a [u8]> {
        self.rest.split_off(..length as usize).ok_or_else(|| malformed(format!("{} is cut short", self.what)))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N as u32)?);
        Ok(array)
    }

    pub fn u8(&mut self) -> Result<u32> {
        Ok(u8::from_le_bytes(self.array()?).into())
    }

    pub fn u16(&mut self) -> Result<u32> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }

    pub fn u32(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.array()?))
    }

    pub fn u64(&mut self) -> Result<u64> {
        Ok(u64::from_le_bytes(self.array()?))
    }

    /// A finite number.
    pub fn f32(&mut self) -> Result<f32> {
        let number = f32::from_le_bytes(self.array()?);
        if number.is_finite() { Ok(number) } else { Err(malformed(format!("{} holds {number}", self.what))) }
    }

    /// A big-endian number of 1, 2 or 4 bytes, which starts with the bits `0`, `10` or `11`.
    pub fn varint(&mut self) -> Result<u32> {
        let first = self.u8()?;
        let more = match first {
            0..0x80 => return Ok(first),
            0x80..0xC0 => 1,
            _ => 3,
        };
        Ok(self.bytes(more)?.iter().fold(first & 0x3F, |number, byte| number << 8 | u32::from(*byte)))
    }

    /// `N` values, each of which `read` reads.
    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = read(self)?;
        }
        Ok(values)
    }

    /// A byte that counts the items, and then the items.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u8()?).map(|_| read(self)).collect()
    }

    /// A byte that counts some bytes, and then those.
    pub fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.u8()?;
        self.bytes(length)
    }

    /// Skips `wanted`, which must come next.
    pub fn expect(&mut self, wanted: &[u8]) -> Result<()> {
        let rest = self.rest.strip_prefix(wanted);
        self.rest = rest.ok_or_else(|| malformed(format!("{} has an unknown layout", self.what)))?;
        Ok(())
    }
}
