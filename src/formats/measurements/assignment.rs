//! Where XLA has put each value of a module: the `-buffer-assignment.txt` of a dump.

use serde::{Deserialize, Serialize};

use crate::formats::xla::explain::enclosed;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// Summed by kind and space.
    pub allocations: Vec<Allocation>,
    /// Each instruction that defines a value, with its bytes unless it is a tuple. They tell which module this is of.
    pub values: Vec<(String, Option<u64>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    pub kind: AllocationKind,
    /// Zero for the device's main memory.
    pub space: u32,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AllocationKind {
    Argument,
    Output,
    Temporary,
    Constant,
}

impl AllocationKind {
    pub const ALL: [Self; 4] = [Self::Argument, Self::Output, Self::Temporary, Self::Constant];

    pub fn name(self) -> &'static str {
        ["arguments", "outputs", "temporaries", "constants"][self as usize]
    }

    /// An output that is written over a donated argument counts as the argument.
    pub(in crate::formats) fn of(is_parameter: bool, is_constant: bool, may_be_output: bool) -> Self {
        let kinds = [(is_parameter, Self::Argument), (is_constant, Self::Constant), (may_be_output, Self::Output)];
        kinds.into_iter().find(|kind| kind.0).map_or(Self::Temporary, |kind| kind.1)
    }
}

impl Assignment {
    pub fn bytes(&self, is_wanted: impl Fn(&Allocation) -> bool) -> u64 {
        self.allocations.iter().filter(|it| is_wanted(it)).map(|it| it.bytes).fold(0, u64::saturating_add)
    }

    pub(in crate::formats) fn allocate(&mut self, new: Allocation) {
        // Spaces are few, unless the file is damaged.
        match self.allocations.iter_mut().take(256).find(|known| (known.kind, known.space) == (new.kind, new.space)) {
            Some(known) => known.bytes = known.bytes.saturating_add(new.bytes),
            None => self.allocations.push(new),
        }
    }

    pub(in crate::formats) fn define(&mut self, instruction: &str, bytes: Option<u64>) {
        if self.values.last().is_none_or(|(last, _)| last != instruction) {
            self.values.push((instruction.into(), bytes));
        }
    }
}

#[derive(Default)]
pub struct AssignmentReader {
    assignment: Assignment,
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    lines: usize,
    /// Whether the allocations are over, and the summaries that follow them have begun.
    is_past: bool,
}

/// The shape at the end of a line can be of any length, and is not needed.
const MAX_LINE: usize = 1 << 16;

impl AssignmentReader {
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(MAX_LINE - self.line.len()));
            if piece.ends_with(b"\n") {
                self.end_line().ok_or_else(|| format!("line {} of this buffer assignment is damaged", self.lines))?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Assignment, String> {
        self.end_line().ok_or("this buffer assignment is cut off")?;
        Some(self.assignment).filter(|it| !it.allocations.is_empty()).ok_or("this buffer assignment is empty".into())
    }

    fn end_line(&mut self) -> Option<()> {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        self.lines += 1;
        self.is_past |= ["Total bytes", "Used values", "HloLiveRange"].iter().any(|it| line.starts_with(it));
        let number_after =
            |word| line.split_once(word)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
        if self.is_past || line.is_empty() || line == "BufferAssignment:" {
            return Some(());
        } else if line.starts_with("allocation ") {
            let kind = AllocationKind::of(
                line.contains(", parameter "),
                line.contains(", constant"),
                line.contains("maybe-live-out"),
            );
            let space = number_after(", color ").map_or(Some(0), |space| space.try_into().ok())?;
            self.assignment.allocate(Allocation { kind, space, bytes: number_after(" size ")? });
            return line.ends_with(':').then_some(());
        }
        // `value: <64 copy.8{1} (phi) @0> (size=4,offset=0): s32[]`
        let name = enclosed(line, "value: <", '>')?.0.split(' ').nth(1)?;
        let (instruction, bytes) = (name.split('{').next()?, number_after("(size=")?);
        self.assignment.define(instruction.trim_start_matches('%'), (instruction == name).then_some(bytes));
        line.contains("): ").then_some(())
    }
}
