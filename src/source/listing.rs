//! Moves, removes and adds the items of a list in a text, each with its comments.

use super::{CompactSort, Span, TextEdit, apply_edits};

/// A text whose items follow one another, perhaps with commas between them. Spans are given in source order.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub text: &'a str,
    pub comments: Comments,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    None,
    Hash,
    /// `//` and `/* */`.
    Slashes,
}

#[derive(Clone, Copy)]
struct ListItem {
    /// The item, and the comments that stand directly above it.
    body: Span,
    /// The comment at the end of its last line. It starts after the item's comma, and may be empty.
    trailing_comment: Span,
}

impl<'a> Listing<'a> {
    /// Puts item `order[n]` where item `n` is. `inner` are other edits, and those inside an item go along with it.
    pub fn permute(self, spans: &[Span], order: &[usize], mut inner: Vec<TextEdit>) -> Vec<TextEdit> {
        inner.compact_sort_by_key(|edit| edit.span);
        let items = self.items(spans);
        let (mut edits, mut vacated) = (Vec::new(), Vec::new());
        for (slot, incoming) in items.iter().zip(order).map(|(slot, &from)| (slot, items[from])) {
            if slot.body == incoming.body {
                continue;
            }
            vacated.push(slot.body);
            edits.push(TextEdit::replace(slot.body, self.edited(incoming.body, &inner)));
            let trailing_comment = incoming.trailing_comment.text(self.text);
            if trailing_comment != slot.trailing_comment.text(self.text) {
                let ending =
                    if trailing_comment.is_empty() || self.ends_line(slot.trailing_comment.end) { "" } else { "\n" };
                edits.push(TextEdit::replace(slot.trailing_comment, [trailing_comment, ending].concat()));
            }
        }
        let has_moved = |edit: &TextEdit| {
            let before = &vacated[..vacated.partition_point(|body| body.start <= edit.span.start)];
            before.last().is_some_and(|body| body.contains(edit.span))
        };
        edits.extend(inner.into_iter().filter(|edit| !has_moved(edit)));
        edits.compact_sort_by_key(|edit| edit.span);
        edits
    }

    /// Deletes these items, with the commas and the space that they would leave over.
    pub fn remove(self, spans: &[Span]) -> Vec<TextEdit> {
        let mut runs: Vec<Span> = Vec::new();
        for item in self.items(spans) {
            match runs.last_mut() {
                Some(run) if self.skip_space(run.end) >= item.body.start => *run = run.to(item.trailing_comment),
                _ => runs.push(item.body.to(item.trailing_comment)),
            }
        }
        let widened = |run: Span| {
            let (before, next) = (self.text[..run.start as usize].trim_end(), self.skip_space(run.end));
            let is_last = self.text[next as usize..].starts_with([']', '}']);
            match before.strip_suffix(',') {
                Some(kept) if is_last => Span { start: kept.len() as u32, ..run },
                _ if self.ends_line(run.end) && !before.is_empty() => Span { start: before.len() as u32, ..run },
                _ => Span { end: next, ..run },
            }
        };
        runs.into_iter().map(widened).map(TextEdit::delete).collect()
    }

    /// Adds `items` after `last`, on lines that are indented like its own or, if it has none of its own, on the same.
    pub fn append(self, last: Span, items: &[String], has_commas: bool) -> TextEdit {
        let margin = self.margin(last.start as usize);
        let newline = if self.text[last.end as usize..].starts_with('\r') { "\r\n" } else { "\n" };
        let mut added = String::new();
        for item in items {
            added += if has_commas { "," } else { "" };
            for line in item.lines() {
                added.extend(margin.map_or([" ", "", line.trim_start()], |margin| [newline, margin, line]));
            }
        }
        let at = if has_commas || margin.is_none() { last.end } else { self.trailing_comment(last.end).end };
        TextEdit::insert(at, added)
    }

    /// The text of each item with its comments and with those of the `edits` that lie inside it, no longer indented.
    pub fn copy(self, spans: &[Span], mut edits: Vec<TextEdit>) -> Vec<String> {
        edits.compact_sort_by_key(|edit| edit.span);
        let copy = |item: &ListItem| {
            let newline = ["\n", self.margin(item.body.start as usize).unwrap_or_default()].concat();
            self.edited(item.body, &edits).replace(&newline, "\n") + item.trailing_comment.text(self.text)
        };
        self.items(spans).iter().map(copy).collect()
    }

    /// The indentation before `at`, if nothing else precedes it on its line.
    pub fn margin(self, at: usize) -> Option<&'a str> {
        let above = self.text[..at].trim_end_matches([' ', '\t']);
        (above.is_empty() || above.ends_with('\n')).then(|| &self.text[above.len()..at])
    }

    fn edited(self, body: Span, sorted: &[TextEdit]) -> String {
        let onward = &sorted[sorted.partition_point(|edit| edit.span.start < body.start)..];
        let shifted = |TextEdit { span, text }: &TextEdit| {
            TextEdit::replace(Span { start: span.start - body.start, end: span.end - body.start }, text)
        };
        let inside = onward.iter().take_while(|edit| body.contains(edit.span));
        apply_edits(body.text(self.text), inside.map(shifted).collect())
    }

    fn items(self, spans: &[Span]) -> Vec<ListItem> {
        let mut floor = 0;
        let item = |&span: &Span| {
            let mut start = span.start as usize;
            while let Some(comment) = self.comment_above(floor, start) {
                start = comment;
            }
            let trailing_comment = self.trailing_comment(span.end);
            floor = trailing_comment.end as usize;
            ListItem { body: Span { start: start as u32, ..span }, trailing_comment }
        };
        spans.iter().map(item).collect()
    }

    /// The start of the comment directly above `start`, if it has its line to itself. It looks back no further than
    /// `floor`.
    fn comment_above(self, floor: usize, start: usize) -> Option<usize> {
        let marker = self.marker()?;
        let gap = self.text.get(floor..start)?;
        let before = gap.trim_end();
        if gap[before.len()..].matches('\n').count() > 1 {
            return None;
        }
        let line = before[before.rfind('\n').map_or(0, |newline| newline + 1)..].trim_start();
        let comment = if line.starts_with(marker) {
            before.len() - line.len()
        } else {
            before.strip_suffix("*/").filter(|_| self.comments == Comments::Slashes)?.rfind("/*")?
        };
        self.margin(floor + comment).map(|_| floor + comment)
    }

    fn trailing_comment(self, end: u32) -> Span {
        let next = self.skip_space(end) as usize;
        let start = if self.text[next..].starts_with([',', ';']) { next + 1 } else { end as usize };
        let rest = self.text[start..].trim_start_matches([' ', '\t']);
        let line = || &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
        let length = match self.marker() {
            Some(marker) if rest.starts_with(marker) => Some(line().len()),
            Some("//") if rest.starts_with("/*") => rest.find("*/").map(|closer| closer + 2),
            _ => None,
        };
        Span::new(start, length.map_or(start, |length| self.text.len() - rest.len() + length))
    }

    fn marker(self) -> Option<&'static str> {
        match self.comments {
            Comments::None => None,
            Comments::Hash => Some("#"),
            Comments::Slashes => Some("//"),
        }
    }

    fn skip_space(self, from: u32) -> u32 {
        (self.text.len() - self.text[from as usize..].trim_start().len()) as u32
    }

    fn ends_line(self, at: u32) -> bool {
        let rest = self.text[at as usize..].trim_start_matches([' ', '\t']);
        rest.is_empty() || rest.starts_with(['\r', '\n'])
    }
}

/// Moves every line in by one step.
pub fn indented(lines: &str) -> String {
    format!("  {}", lines.replace('\n', "\n  "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The items are the capital letters.
    fn changed(text: &str, change: impl Fn(Listing, &[Span]) -> Vec<TextEdit>) -> String {
        let spans: Vec<_> = text.match_indices(char::is_uppercase).map(|(at, _)| Span::new(at, at + 1)).collect();
        apply_edits(text, change(Listing { text, comments: Comments::Slashes }, &spans))
    }

    #[test]
    fn comments_move_with_their_items() {
        let swapped = |text| changed(text, |listing, spans| listing.permute(spans, &[1, 0], Vec::new()));
        assert_eq!(swapped("// head\n\n// a\nA // aa\n/* b\n b */\nB\n"), "// head\n\n/* b\n b */\nB\n// a\nA // aa\n");
        assert_eq!(swapped("[A, // a\r\n B]"), "[B,\r\n A // a\n]");
    }

    #[test]
    fn removing_leaves_a_tidy_list() {
        let without = |text, range: std::ops::Range<usize>| changed(text, |it, spans| it.remove(&spans[range.clone()]));
        let lists = [0..1, 1..2, 1..3, 0..3].map(|range| without("[A, B, C]", range));
        assert_eq!(lists, ["[B, C]", "[A, C]", "[A]", "[]"]);
        assert_eq!(without("[\n A,\n B\n]", 1..2), "[\n A\n]");
        assert_eq!(without("A\n// b\nB // b\nC\n", 1..2), "A\nC\n");
        assert_eq!(without("A // a\nB C", 1..2), "A // a\nC");
    }

    #[test]
    fn new_items_are_laid_out_like_the_last() {
        let added = |text, commas| changed(text, |it, spans| vec![it.append(spans[0], &["{\n x\n}".into()], commas)]);
        assert_eq!(added("[\n  A\n]", true), "[\n  A,\n  {\n   x\n  }\n]");
        assert_eq!(added("[A]", true), "[A, { x }]");
        assert_eq!(added("A // a\n", false), "A // a\n{\n x\n}\n");
    }
}
