//! Cuts a file at its Markdown fences, and at the `// -----` between the cases of a compiler's test.

use memchr::memmem;

use super::Wrapping;
use crate::formats::embedding::lead_of;
use crate::source::CompactSort;

const FENCES: [&str; 2] = ["```", "~~~"];
const SPLIT: &str = "// -----";

pub struct Region<'a> {
    pub text: &'a str,
    pub wrapping: Wrapping,
    /// Whether a split lies at one of its ends.
    pub is_split_off: bool,
}

/// All of the file except the lines that it is cut at. What lies outside the fences counts too, since people often
/// copy only one of the two.
pub fn regions(file: &str) -> Vec<Region<'_>> {
    let parts = between_lines(file, &FENCES, is_fence);
    let mut regions = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let is_fenced = index % 2 == 1 || parts.len() == 2;
        let wrapping = if is_fenced { Wrapping::Fence } else { Wrapping::Text };
        let cases = between_lines(part, &[SPLIT], is_split);
        regions.extend(cases.iter().map(|text| Region { text, wrapping, is_split_off: cases.len() > 1 }));
    }
    regions
}

/// Python's tracebacks underline with `~~~^^`.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    FENCES.iter().any(|fence| line.starts_with(fence)) && !line.trim_start_matches('~').starts_with('^')
}

/// MLIR also heads the dump of each pass with `// -----// IR Dump After …`. A longer rule is only decoration.
fn is_split(line: &str) -> bool {
    line.trim().strip_prefix(SPLIT).is_some_and(|rest| rest.is_empty() || rest.starts_with("//"))
}

/// The text between the lines that begin with one of `marks` and that `is_cut` accepts.
fn between_lines<'a>(text: &'a str, marks: &[&str], is_cut: fn(&str) -> bool) -> Vec<&'a str> {
    let found = marks.iter().flat_map(|mark| memmem::find_iter(text.as_bytes(), mark));
    let mut starts: Vec<usize> = found.filter(|&at| lead_of(text, at).trim().is_empty()).collect();
    starts.compact_sort();
    let (mut parts, mut done) = (Vec::new(), 0);
    for start in starts {
        let line = (start >= done).then(|| text[start..].split_inclusive('\n').next()).flatten();
        if let Some(line) = line.filter(|line| is_cut(line)) {
            parts.push(&text[done..start]);
            done = start + line.len();
        }
    }
    parts.push(&text[done..]);
    parts
}
