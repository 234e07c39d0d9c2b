//! What a log, or a quotation, puts before every line.

use crate::formats::embedding::Embedding;
use crate::source::CompactSort;

/// One line's margin, which stands for all that differ from it only in their numbers and spaces.
#[derive(Clone, Copy)]
pub struct Margin<'a>(&'a str);

impl<'a> Margin<'a> {
    pub const NONE: Self = Self("");

    /// As much of `lead`, which precedes `module` on its line, as the next lines begin with too.
    pub fn shared_by(lead: &'a str, module: &str, embedding: &dyn Embedding) -> Self {
        let ends_field =
            |&end: &usize| lead[..end].ends_with([']', ':', '|', '>']) || lead[end..].starts_with([' ', '\t']);
        let shared = |line| {
            let alike = marks(lead).zip(marks(line)).take_while(|(ours, theirs)| ours.0 == theirs.0);
            alike.map(|((_, end), _)| end).filter(ends_field).last()
        };
        let lines =
            module.split_inclusive('\n').skip(1).take(6).take_while(|line| embedding.next_header(line, 0).is_none());
        // Most lines decide: another message may come in between, or follow a module that has no margin.
        let mut lengths: Vec<_> = lines.filter(|line| !line.trim().is_empty()).map(shared).collect();
        lengths.compact_sort();
        let margin = Self(&lead[..lengths.get(lengths.len() / 2).copied().flatten().unwrap_or(0)]);
        // Words alone could as well be the start of an instruction.
        if margin.is_of_log() || !margin.0.contains('=') { margin } else { Self::NONE }
    }

    pub fn is_of_log(self) -> bool {
        self.0.contains(|character: char| character.is_ascii_digit())
    }

    /// `None` if the line does not have this margin.
    pub fn strip(self, line: &str) -> Option<&str> {
        let mut theirs = marks(line);
        let end =
            marks(self.0).try_fold(0, |_, (ours, _)| theirs.next().filter(|mark| mark.0 == ours).map(|mark| mark.1))?;
        Some(line[end..].strip_prefix([' ', '\t']).filter(|_| end > 0).unwrap_or(&line[end..]))
    }
}

/// The characters other than spaces, with where each ends. A whole number counts as one `0`.
fn marks(line: &str) -> impl Iterator<Item = (char, usize)> {
    line.char_indices().filter_map(|(start, character)| {
        let end = start + character.len_utf8();
        match character {
            '0'..='9' => (!line[end..].starts_with(|next: char| next.is_ascii_digit())).then_some(('0', end)),
            _ => (!character.is_whitespace()).then_some((character, end)),
        }
    })
}
