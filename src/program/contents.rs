//! Bytes as the key of an ordered map.

use std::cmp::Ordering;

/// Orders byte strings by length and then by contents, for use as the key of a `BTreeMap`. A hash would read every
/// byte. A comparison usually stops early, and reads nothing if both sides are the same allocation.
#[derive(Clone, Debug)]
pub struct ByContents<B>(pub B);

impl<B: AsRef<[u8]>> Ord for ByContents<B> {
    fn cmp(&self, other: &Self) -> Ordering {
        let (a, b) = (self.0.as_ref(), other.0.as_ref());
        if std::ptr::eq(a, b) { Ordering::Equal } else { a.len().cmp(&b.len()).then_with(|| a.cmp(b)) }
    }
}

impl<B: AsRef<[u8]>> PartialOrd for ByContents<B> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<B: AsRef<[u8]>> PartialEq for ByContents<B> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<B: AsRef<[u8]>> Eq for ByContents<B> {}
