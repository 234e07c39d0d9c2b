//! Python stacks, from inline metadata, and the stack-frame tables of newer JAX.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, TokenKind};
use super::syntax::{HloModule, Instruction, StackFrames};
use crate::graph::{NodeId, NodeRef, Origins, StackFrame, StackId};
use crate::source::wording::clipped;
use crate::source::{Span, TextEdit};

/// Many frames can share one name, and each keeps a copy.
const NAME_LENGTH: usize = 500;

pub fn origins(module: &HloModule, text: &str) -> Origins {
    let mut origins = Origins::default();
    let tabled = module.frames.stacks(text, &mut origins);
    let mut inline = FxHashMap::default();
    for (position, computation) in module.computations.iter().enumerate() {
        for (instruction, node) in computation.instructions.iter().zip((0..).map(NodeId)) {
            let in_table = |id: &str| id.parse().ok().and_then(|id| *row(&tabled, id)?);
            let (mut file, mut line, mut stack) = ("", 0, last_frame_id(instruction, text).and_then(in_table));
            for (key, value) in stack.is_none().then(|| metadata(instruction, text)).into_iter().flatten() {
                match key {
                    "source_file" => file = value,
                    "source_line" => line = value.parse().unwrap_or(0),
                    "stack_frame_id" => stack = in_table(value),
                    _ => {}
                }
            }
            let written = || origins.push(StackFrame { file: unescaped(file), line, function: String::new() }, None);
            if stack.is_none() && !file.is_empty() {
                stack = Some(*inline.entry((file, line)).or_insert_with(written));
            }
            stack.inspect(|&stack| origins.assign(NodeRef { graph: module.graph_id(position), node }, stack));
        }
    }
    origins
}

/// XLA writes it at the end of the metadata, which then need not be read again.
fn last_frame_id<'a>(instruction: &Instruction, text: &'a str) -> Option<&'a str> {
    let fields = instruction.attributes.get("metadata")?.span.text(text).strip_suffix('}')?;
    let before = fields.trim_end_matches(|c: char| c.is_ascii_digit());
    before.ends_with(" stack_frame_id=").then(|| &fields[before.len()..])
}

/// Writes each instruction's own Python line into its metadata, as older JAX did, and drops the tables of all stacks.
pub fn inline_lines(module: &HloModule, text: &str) -> Vec<TextEdit> {
    let (origins, mut edits) = (origins(module, text), vec![TextEdit::delete(module.frames.span)]);
    let lines = origins.own_lines();
    for (position, computation) in module.computations.iter().enumerate() {
        for (instruction, node) in computation.instructions.iter().zip((0..).map(NodeId)) {
            let Some((key, id)) = metadata(instruction, text).find(|&(key, _)| key == "stack_frame_id") else {
                continue;
            };
            let frame =
                lines.of(NodeRef { graph: module.graph_id(position), node }).map(|line| lines.frames[line as usize]);
            let escaped = |file: &str| file.replace('\\', "\\\\").replace('"', "\\\"");
            let inline =
                frame.map(|frame| format!("source_file=\"{}\" source_line={}", escaped(&frame.file), frame.line));
            edits.push(TextEdit::replace(
                Span::of_slice(key, text).to(Span::of_slice(id, text)),
                inline.unwrap_or_default(),
            ));
        }
    }
    edits
}

/// The keys of an instruction's `metadata`, each with the first token of its value. A string loses its quotes.
pub fn metadata<'a>(instruction: &Instruction, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let fields = instruction.attributes.get("metadata").map_or("", |attribute| attribute.parts(text).1);
    let mut tokens = Lexer::new(fields, 0);
    std::iter::from_fn(move || {
        let key = tokens.find(|token| token.kind == TokenKind::Key)?.span.text(fields).trim_end_matches('=');
        let token = tokens.next()?;
        let value = token.span.text(fields);
        Some((key, if token.kind == TokenKind::String { &value[1..value.len() - 1] } else { value }))
    })
}

impl StackFrames {
    /// The stack that ends in each row of the table.
    fn stacks(&self, text: &str, origins: &mut Origins) -> Vec<Option<StackId>> {
        // XLA prints each parent's id one too high, which shows in the first frame, since that has no parent.
        let excess = self.frames.first().map_or(0, |&[_, parent]| parent.clamp(0, 1));
        let mut stacks = Vec::new();
        for &[location, parent] in &self.frames {
            let caller = row(&stacks, parent - excess).copied().flatten();
            stacks.push(self.frame(location, text).map(|frame| origins.push(frame, caller)));
        }
        stacks
    }

    fn frame(&self, location: i64, text: &str) -> Option<StackFrame> {
        let &[file, function, line] = row(&self.locations, location)?;
        Some(StackFrame {
            file: unescaped(row(&self.files, file)?.text(text)),
            line: line.try_into().unwrap_or(0),
            function: unescaped(row(&self.functions, function)?.text(text)),
        })
    }
}

fn row<T>(table: &[T], id: i64) -> Option<&T> {
    table.get(usize::try_from(id).ok()?.checked_sub(1)?)
}

/// XLA writes each byte of a name that is not ASCII in octal.
fn unescaped(name: &str) -> String {
    let name = clipped(name, NAME_LENGTH);
    let (mut rest, mut bytes) = (name.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', byte @ (b'\\' | b'"' | b'\''), ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::Options;
    use crate::graph::{GraphId, NodeId, NodeRef};

    fn stack(text: &str) -> Vec<String> {
        let result = crate::formats::hlo::read(text, &Options::default());
        let origins = result.parsed.origins(text, &result.model);
        let frames = origins.stack(NodeRef { graph: GraphId::MAIN, node: NodeId(0) });
        frames.map(|frame| format!("{}:{} {}", frame.file, frame.line, frame.function)).collect()
    }

    fn with_parents([first, second]: [u32; 2]) -> String {
        format!(
            r#"HloModule m
            FileNames 1 "a.py"
            FunctionNames 1 "main" 2 "layer"
            FileLocations
            1 {{file_name_id=1 function_name_id=1 line=9 end_line=9 column=0 end_column=1}}
            2 {{file_name_id=1 function_name_id=2 line=4 end_line=4 column=0 end_column=1}}
            StackFrames
            1 {{file_location_id=1 parent_frame_id={first}}}
            2 {{file_location_id=2 parent_frame_id={second}}}
            ENTRY e {{ x = f32[] parameter(0), metadata={{stack_frame_id=2}} }}"#
        )
    }

    #[test]
    fn follows_parents_whether_or_not_they_are_printed_one_too_high() {
        assert_eq!(stack(&with_parents([1, 2])), ["a.py:4 layer", "a.py:9 main"]);
        assert_eq!(stack(&with_parents([0, 1])), ["a.py:4 layer", "a.py:9 main"]);
    }

    #[test]
    fn a_parent_that_is_not_an_earlier_frame_ends_the_stack() {
        assert_eq!(stack(&with_parents([0, 2])), ["a.py:4 layer"]);
    }

    #[test]
    fn reads_inline_metadata() {
        let text =
            r#"x = f32[] parameter(0), metadata={op_name="source_line=1" source_file="c:\\\303\251.py" source_line=7}"#;
        assert_eq!(stack(text), ["c:\\é.py:7 "]);
    }
}
