//! Byte offsets to the lines and columns that editors count in, and back.

/// A place in a text. Both numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// A line ends with LF, CRLF or CR.
    pub line: u32,
    /// In UTF-16 code units, as JavaScript and the Language Server Protocol count.
    pub column: u32,
}

/// An index of a text's lines.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// For each character outside ASCII: where it ends, and how many more bytes than code units precede that.
    wide: Vec<(usize, usize)>,
}

impl<'a> Lines<'a> {
    /// Indexes `text`.
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        let mut wide = Vec::new();
        let mut surplus = 0;
        for (at, character) in text.char_indices() {
            if character == '\n' || character == '\r' && !text[at..].starts_with("\r\n") {
                starts.push(at + 1);
            } else if !character.is_ascii() {
                surplus += character.len_utf8() - character.len_utf16();
                wide.push((at + character.len_utf8(), surplus));
            }
        }
        Self { text, starts, wide }
    }

    /// How many UTF-16 code units precede the byte `offset`.
    pub fn units(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        let before = &self.wide[..self.wide.partition_point(|(end, _)| *end <= offset)];
        offset - before.last().map_or(0, |(_, surplus)| *surplus)
    }

    /// The byte offset that `units` UTF-16 code units precede; the end of the text, if it has fewer.
    pub fn bytes(&self, units: usize) -> usize {
        let before = &self.wide[..self.wide.partition_point(|(end, surplus)| end - surplus <= units)];
        self.text.floor_char_boundary(units.saturating_add(before.last().map_or(0, |(_, surplus)| *surplus)))
    }

    /// The position of the byte `offset`.
    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position { line: line as u32, column: (self.units(offset) - self.units(self.starts[line])) as u32 }
    }

    /// The byte offset of `position`. A position beyond the end of its line, or of the text, is clamped to that end.
    pub fn offset(&self, Position { line, column }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let next = self.starts.get(line as usize + 1).map_or(self.text.len(), |next| *next);
        let end = start + self.text[start..next].trim_end_matches(['\r', '\n']).len();
        self.bytes(self.units(start).saturating_add(column as usize)).min(end)
    }
}
