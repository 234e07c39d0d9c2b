use std::cell::OnceCell;

use super::Span;

/// A text that can say where a byte offset is, in the units of people (lines and characters) and of the
/// editor (UTF-16). The index is built on first use: a valid file on the command line never needs it.
#[derive(Default)]
pub struct Source {
    text: String,
    index: OnceCell<LengthIndex>,
    line_starts: OnceCell<Vec<u32>>,
}

/// Lines and columns start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

struct LengthIndex {
    /// Where each `\r\n` begins.
    crlfs: Vec<u32>,
    /// What precedes each block, so that a look-up is quick even when the whole file is one line.
    before_block: Vec<Length>,
}

const BLOCK: usize = 1024;

#[derive(Clone, Copy, Default)]
struct Length {
    characters: u32,
    utf16: u32,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        let column = self.length_before(offset).characters - self.length_before(starts[line - 1]).characters;
        Position { line: line as u32, column: column + 1 }
    }

    /// The line with this number, without its line ending.
    pub fn line(&self, number: u32) -> Span {
        let starts = self.line_starts();
        let start = starts[number as usize - 1] as usize;
        let end = starts.get(number as usize).map_or(self.text.len(), |&next| next as usize);
        Span::new(start, start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    /// As the editor counts: in UTF-16 units, with one for a line break however it is written.
    pub fn to_utf16(&self, offset: u32) -> u32 {
        self.length_before(offset).utf16 - self.index().crlfs.partition_point(|&start| start < offset) as u32
    }

    pub fn offset_of_utf16(&self, utf16: u32) -> u32 {
        let (mut low, mut high) = (0, self.text.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            if self.to_utf16(middle) < utf16 { low = middle + 1 } else { high = middle }
        }
        self.text.ceil_char_boundary(low as usize) as u32
    }

    /// Whether all lines end in `\n`, or all in `\r\n`, as those of an edited text do.
    pub fn has_one_line_ending(&self) -> bool {
        let returns = memchr::memchr_iter(b'\r', self.text.as_bytes()).count();
        returns == 0 || returns == self.index().crlfs.len() && returns == self.line_starts().len() - 1
    }

    fn length_before(&self, offset: u32) -> Length {
        let offset = self.text.len().min(offset as usize);
        let block = offset / BLOCK;
        self.index().before_block[block].plus(&self.text.as_bytes()[block * BLOCK..offset])
    }

    fn line_starts(&self) -> &[u32] {
        let after_newlines = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline as u32 + 1);
        self.line_starts.get_or_init(|| [0].into_iter().chain(after_newlines()).collect())
    }

    fn index(&self) -> &LengthIndex {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let after_block = bytes.chunks(BLOCK).scan(Length::default(), |length, block| {
                *length = length.plus(block);
                Some(*length)
            });
            LengthIndex {
                crlfs: memchr::memmem::find_iter(bytes, b"\r\n").map(|start| start as u32).collect(),
                before_block: [Length::default()].into_iter().chain(after_block).collect(),
            }
        })
    }
}

impl Length {
    /// Adds the length of `bytes`. A character counts at its first byte, so they may be cut anywhere.
    fn plus(self, bytes: &[u8]) -> Self {
        let (characters, surrogate_pairs) = if bytes.is_ascii() {
            (bytes.len() as u32, 0)
        } else {
            let count = |wanted: fn(&&u8) -> bool| bytes.iter().filter(wanted).count() as u32;
            (count(|byte| !matches!(byte, 0x80..0xC0)), count(|&&byte| byte >= 0xF0))
        };
        Self { characters: self.characters + characters, utf16: self.utf16 + characters + surrogate_pairs }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_line_leaves_out_its_ending() {
        let source = Source::new("a\r\nbc\n".into());
        assert_eq!([1, 2, 3].map(|number| source.line(number).text(source.text())), ["a", "bc", ""]);
    }

    #[test]
    fn a_windows_line_break_is_one_unit_in_the_editor() {
        let source = Source::new("a\r\nb\nc\r\n".into());
        assert_eq!([0, 1, 2, 3, 4, 5, 6, 7, 8].map(|offset| source.to_utf16(offset)), [0, 1, 1, 2, 3, 4, 5, 5, 6]);
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|utf16| source.offset_of_utf16(utf16)), [0, 1, 3, 4, 5, 6, 8]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(16))]

        #[test]
        fn every_offset_agrees_with_counting_from_the_start(text in "[a\né变😀]{0,1200}") {
            let source = Source::new(text.clone());
            let (mut expected, mut utf16) = (Position { line: 1, column: 1 }, 0);
            for (offset, character) in text.char_indices().chain([(text.len(), ' ')]) {
                prop_assert_eq!(source.position(offset as u32), expected);
                prop_assert_eq!(source.to_utf16(offset as u32), utf16);
                prop_assert_eq!(source.offset_of_utf16(utf16), offset as u32);
                utf16 += character.len_utf16() as u32;
                expected = match character {
                    '\n' => Position { line: expected.line + 1, column: 1 },
                    _ => Position { column: expected.column + 1, ..expected },
                };
            }
        }
    }
}
