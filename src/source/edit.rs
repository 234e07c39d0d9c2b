use super::{CompactSort, Span};

/// Replaces the text under a span. Every change to a graph is a list of these.
#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: u32, text: impl Into<String>) -> Self {
        Self::replace(Span { start: at, end: at }, text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// All spans refer to `text` as it is given. An edit that starts inside an earlier one is left out.
pub fn apply_edits(text: &str, mut edits: Vec<TextEdit>) -> String {
    edits.compact_sort_by_key(|edit| edit.span.start);
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let (mut result, mut done) = (String::with_capacity(text.len() + added), 0);
    for edit in edits {
        if let Some(untouched) = text.get(done..edit.span.start as usize) {
            result.push_str(untouched);
            result.push_str(&edit.text);
            done = edit.span.end as usize;
        }
    }
    result + &text[done..]
}

/// How many bytes both begin with.
#[inline]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let start = 8 * words.take_while(|(a, b)| u64::from_ne_bytes(**a) == u64::from_ne_bytes(**b)).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

/// How many bytes both end with.
pub fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_rchunks().1.iter().rev().zip(b.as_rchunks().1.iter().rev());
    let end = 8 * words.take_while(|(a, b)| u64::from_ne_bytes(**a) == u64::from_ne_bytes(**b)).count();
    end + a.iter().rev().skip(end).zip(b.iter().rev().skip(end)).take_while(|(a, b)| a == b).count()
}

#[test]
fn edits_apply_in_any_order_and_nested_ones_are_left_out() {
    let edits = [(4, 7, "2"), (0, 3, "1"), (5, 6, "!")].map(|(a, b, text)| TextEdit::replace(Span::new(a, b), text));
    assert_eq!(apply_edits("one two three", edits.into()), "1 2 three");
}
