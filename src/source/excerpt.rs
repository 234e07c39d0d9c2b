//! Draws a diagnostic's lines with carets under them, as rustc does.
//!
//! The terminal and the page colour the same pieces. Only a window around each label is ever looked at,
//! because a GraphDef is often a single line of many megabytes.

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::wording::printable;
use super::{CompactSort, Diagnostic, Label, Source, Span};

/// A stretch of the drawing in one colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    Gutter,
    Code,
    Primary,
    Secondary,
}

/// Bytes of a line that are shown before the first label of a row, at most.
const LEAD: usize = 44;
/// A cycle can have thousands of labels.
const MAX_LABELS: usize = 12;

/// One line of the source, or a window on it, with the labels that start there.
struct ExcerptRow<'a> {
    line: u32,
    window: Span,
    labels: Vec<&'a Label>,
}

/// The lines of `diagnostic`, each cut to about `width` characters and ended by a newline.
pub fn excerpt(source: &Source, diagnostic: &Diagnostic, width: usize) -> Vec<Piece> {
    let rows = rows(source, diagnostic, width);
    let digits = gutter_width(source, diagnostic);
    let mut pieces = Vec::new();
    let mut write = |tone, text: String| pieces.push(Piece { tone, text });
    let indent = rows.iter().map(|row| indentation(row.window.text(source.text()))).min().unwrap_or(0);
    for (index, row) in rows.iter().enumerate() {
        if index > 0 && row.line > rows[index - 1].line + 1 {
            write(Tone::Gutter, "...\n".into());
        }
        let line = source.line(row.line);
        let opening = if row.window.start > line.start { "…" } else { "" };
        let closing = if row.window.end < line.end { "…" } else { "" };
        let start = row.window.start + if indent > 4 { indent - 2 } else { 0 };
        let shown = |start, end| displayed(Span { start, end }.text(source.text()));
        write(Tone::Gutter, format!("{:>digits$} | ", row.line));
        write(Tone::Code, format!("{opening}{}{closing}\n", shown(start, row.window.end)));
        for label in &row.labels {
            let column = opening.width() + shown(start, label.span.start.min(row.window.end)).width();
            let length = shown(label.span.start, label.span.end.min(row.window.end)).width().max(1);
            let (tone, mark) = if label.primary { (Tone::Primary, "^") } else { (Tone::Secondary, "-") };
            for text in underline(column, &mark.repeat(length), &printable(&label.message), width) {
                write(Tone::Gutter, format!("{:digits$} | ", ""));
                write(tone, format!("{}\n", text.trim_end()));
            }
        }
    }
    pieces
}

/// The marks with their message after them, before them or under them: wherever it fits in `width`.
fn underline(column: usize, marks: &str, message: &str, width: usize) -> Vec<String> {
    let indented = |column: usize, text: &str| format!("{:column$}{text}", "");
    if message.is_empty() || column + marks.len() + message.width() <= width {
        vec![indented(column, &format!("{marks} {message}"))]
    } else if let Some(start) = column.checked_sub(message.width() + 1) {
        vec![indented(start, &format!("{message} {marks}"))]
    } else {
        vec![indented(column, marks), indented(column.min(width.saturating_sub(message.width())), message)]
    }
}

/// How many digits the largest line number in the excerpt has.
pub fn gutter_width(source: &Source, diagnostic: &Diagnostic) -> usize {
    let last = diagnostic.labels.iter().take(MAX_LABELS).map(|label| label.span.start).max();
    source.position(last.unwrap_or(0)).line.to_string().len()
}

fn rows<'a>(source: &Source, diagnostic: &'a Diagnostic, width: usize) -> Vec<ExcerptRow<'a>> {
    let mut labels: Vec<_> = diagnostic.labels.iter().take(MAX_LABELS).collect();
    labels.compact_sort_by_key(|label| label.span);
    let mut rows: Vec<ExcerptRow> = Vec::new();
    for label in labels {
        let line = source.position(label.span.start).line;
        let end = label.span.end.min(source.line(line).end);
        match rows.last_mut() {
            Some(row) if row.line == line && end <= row.window.end => row.labels.push(label),
            _ => rows.push(ExcerptRow { line, window: window(source, line, label.span, width), labels: vec![label] }),
        }
    }
    rows
}

fn window(source: &Source, line: u32, label: Span, width: usize) -> Span {
    let (line, label) = (source.line(line).range(), label.range());
    let fits_from_start = label.end.min(line.end) <= line.start + width;
    let lead = LEAD.min(width / 3);
    let start = if fits_from_start {
        line.start
    } else {
        label.start.saturating_sub(lead).min(line.end.saturating_sub(width)).max(line.start)
    };
    Span::new(source.text().floor_char_boundary(start), source.text().ceil_char_boundary(line.end.min(start + width)))
}

fn indentation(text: &str) -> u32 {
    (text.len() - text.trim_start_matches(' ').len()) as u32
}

fn displayed(code: &str) -> String {
    printable(&code.replace('\t', "    ")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::codes;

    fn drawn(text: &str, primary: &str, secondary: &str) -> String {
        let find = |part: &str| text.find(part).map(|at| Span::new(at, at + part.len())).unwrap();
        let diagnostic =
            Diagnostic::error(codes::SYNTAX, "").primary(find(primary), "here").secondary(find(secondary), "there");
        excerpt(&Source::new(text.into()), &diagnostic, 30).into_iter().map(|piece| piece.text).collect()
    }

    #[test]
    fn carets_line_up_under_tabs_and_wide_characters() {
        assert_eq!(
            drawn("a\n\n\t变量 bad", "bad", "a"),
            "1 | a\n  | - there\n...\n3 |     变量 bad\n  |          ^^^ here\n"
        );
    }

    #[test]
    fn a_message_goes_where_it_fits() {
        assert_eq!(underline(8, "^^", "wrong", 15), ["        ^^ wrong"]);
        assert_eq!(underline(8, "^^", "wrong", 12), ["  wrong ^^"]);
        assert_eq!(underline(8, "^^", "very wrong", 12), ["        ^^", "  very wrong"]);
    }

    #[test]
    fn a_long_line_is_cut_to_a_window_around_each_label() {
        let text = format!("first{0}bad{0}", ".".repeat(100_000));
        let expected = [
            "1 | first.........................…",
            "  | ----- there",
            "1 | …..........bad.................…",
            "  |            ^^^ here\n",
        ];
        assert_eq!(drawn(&text, "bad", "first"), expected.join("\n"));
    }
}
