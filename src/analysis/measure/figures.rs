//! The totals, each with how far it can be trusted.

use serde::{Deserialize, Serialize};

use super::costs::{Costs, Gaps, Measure};
use super::memory::other_spaces;
use super::times::microseconds;
use crate::formats::measurements::{AllocationKind, Assignment};
use crate::formats::{Devices, Document};
use crate::source::wording::{byte_size, counted, duration, grouped, in_units};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub measure: Measure,
    pub amount: u64,
    pub basis: Basis,
    /// Whose it is: `one device of 8`.
    pub extent: String,
    /// What it leaves out, and what else goes with it. Each is a sentence.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Exact,
    /// Exact if every conditional takes its largest branch.
    AtMost,
    AtLeast,
    Estimate,
    Xla,
    Measured,
}

impl Basis {
    pub fn name(self) -> &'static str {
        ["exact", "at most", "at least", "estimate", "XLA's own", "measured"][self as usize]
    }

    fn of(gaps: Gaps, opaque: usize) -> Self {
        match (gaps.sizes + gaps.runs + opaque, gaps.branches) {
            (0, 0) => Self::Exact,
            (0, _) => Self::AtMost,
            (_, 0) => Self::AtLeast,
            _ => Self::Estimate,
        }
    }
}

impl Figure {
    pub fn title(&self) -> &'static str {
        match self.measure {
            Measure::Peak => "Peak memory",
            Measure::Flops => "Arithmetic",
            Measure::Time => "Time",
            other => other.title(),
        }
    }

    pub fn written(&self) -> String {
        self.measure.written(self.amount)
    }

    /// Bytes, FLOPs or microseconds.
    pub fn in_plain_units(&self) -> serde_json::Value {
        if self.measure == Measure::Time { microseconds(self.amount).into() } else { self.amount.into() }
    }

    /// `estimate, one device of 8`.
    pub fn qualifier(&self) -> String {
        format!("{}, {}", self.basis.name(), self.extent)
    }
}

impl Costs {
    /// Those that the file has.
    pub fn figures(&self, document: &Document) -> Vec<Figure> {
        let peak = self.assigned(document).or_else(|| self.estimated_peak(document));
        [peak, self.arithmetic(document), self.traffic(document), self.time()].into_iter().flatten().collect()
    }

    /// `None` if a product's size, or how often it runs, is unknown.
    pub fn known_flops(&self) -> Option<u64> {
        Some(self.total[Measure::Flops])
            .filter(|&flops| self.flop_gaps.sizes + self.flop_gaps.runs == 0 && flops < u64::MAX)
    }

    /// How many nodes the FLOPs leave out, or count too seldom.
    pub fn uncounted(&self) -> usize {
        self.flop_gaps.sizes + self.flop_gaps.runs + self.opaque
    }

    /// XLA's, if it fits the text and these are the costs of the whole module.
    pub fn assignment<'a>(&self, document: &'a Document) -> Option<&'a Assignment> {
        document.assignment()?.ok().filter(|_| self.tree.root == Default::default())
    }

    /// The main memory by what it is for: XLA's own numbers, or else those at the estimated peak.
    pub fn peak_by_kind(&self, document: &Document) -> [(AllocationKind, u64); 4] {
        let assignment = self.assignment(document);
        let live = self.memory.as_ref().map(|memory| memory.live_at(memory.peak_tick)).unwrap_or_default();
        AllocationKind::ALL.map(|kind| match assignment {
            Some(assignment) => (kind, assignment.bytes(|it| it.kind == kind && it.space == 0)),
            None => (kind, live.iter().filter(|it| it.kind == kind).map(|it| it.padded).sum()),
        })
    }

    pub fn estimated_peak(&self, document: &Document) -> Option<Figure> {
        let memory = self.memory.as_ref().filter(|memory| memory.peak() > 0)?;
        let unpadded: u64 =
            memory.live_at(memory.peak_tick).iter().map(|buffer| buffer.bytes).fold(0, u64::saturating_add);
        let stale = document.assignment().and_then(Result::err);
        let notes = [
            stale.map(|reason| format!("The buffer assignment no longer fits: {reason}.")),
            document
                .program()
                .will_be_fused
                .then(|| "It is not compiled yet, and the compiler will fuse and reorder it.".into()),
            (unpadded != memory.peak())
                .then(|| format!("Without the padding of its tiles, it is {}.", byte_size(unpadded))),
            (memory.unknown > 0)
                .then(|| format!("It leaves out {} of unknown size.", counted(memory.unknown, "tensor"))),
        ];
        let notes =
            notes.into_iter().flatten().chain(memory.spaces.iter().map(|&(space, bytes)| space_note(space, bytes)));
        Some(self.figure(document, Measure::Peak, memory.peak(), Basis::Estimate, notes))
    }

    fn assigned(&self, document: &Document) -> Option<Figure> {
        let assignment = self.assignment(document)?;
        let spaces = other_spaces(assignment.allocations.iter().map(|it| it.space));
        let estimate = self.memory.as_ref().map(|memory| {
            format!(
                "The shares of nodes, scopes and lines are those of our estimate, which is {}.",
                byte_size(memory.peak())
            )
        });
        let spaces = spaces.into_iter().map(|space| space_note(space, assignment.bytes(|it| it.space == space)));
        Some(self.figure(
            document,
            Measure::Peak,
            assignment.bytes(|it| it.space == 0),
            Basis::Xla,
            estimate.into_iter().chain(spaces),
        ))
    }

    fn arithmetic(&self, document: &Document) -> Option<Figure> {
        let (amount, basis) = (self.total[Measure::Flops], Basis::of(self.flop_gaps, self.opaque));
        let opaque = (self.opaque > 0)
            .then(|| format!("Not counted: {} whose code is not in the file.", counted(self.opaque, "node")));
        let notes = gap_notes(self.flop_gaps, "product").chain(opaque);
        (amount > 0 || basis != Basis::Exact).then(|| self.figure(document, Measure::Flops, amount, basis, notes))
    }

    fn traffic(&self, document: &Document) -> Option<Figure> {
        let is_early = matches!(document.program().devices, Devices::All(_));
        let basis = if is_early { Basis::AtLeast } else { Basis::of(self.traffic_gaps, 0) };
        let early = is_early.then(|| "The compiler has yet to add the collectives that the shardings need.".into());
        let notes = gap_notes(self.traffic_gaps, "collective").chain(early);
        (is_early || !self.collectives.is_empty())
            .then(|| self.figure(document, Measure::Traffic, self.total[Measure::Traffic], basis, notes))
    }

    /// Of one run on one device, so that profiles of different lengths compare.
    fn time(&self) -> Option<Figure> {
        let (times, all) = (self.times.as_ref()?, self.total[Measure::Time]);
        let unmatched = 100.0 * times.unmatched as f64 / all.saturating_add(times.unmatched).max(1) as f64;
        let notes = [
            (times.executions > 1).then(|| {
                format!(
                    "The nodes' times are sums over {} runs, on all devices: {} in all.",
                    grouped(times.executions),
                    duration(all)
                )
            }),
            Some(match times.unmatched {
                0 => "All of its time matched a node.".into(),
                time => format!("{} more ({unmatched:.1}%) matched no node.", duration(time)),
            }),
            times
                .rate(self.total[Measure::Flops], all)
                .map(|rate| format!("It achieves {}.", in_units(rate, "FLOP/s"))),
            (times.other_modules > 0)
                .then(|| format!("The profile also has {}.", counted(times.other_modules, "other module"))),
        ];
        let (amount, extent) = (all / times.executions, "one run on one device".into());
        Some(Figure {
            measure: Measure::Time,
            amount,
            basis: Basis::Measured,
            extent,
            notes: notes.into_iter().flatten().collect(),
        })
    }

    fn figure(
        &self,
        document: &Document,
        measure: Measure,
        amount: u64,
        basis: Basis,
        notes: impl Iterator<Item = String>,
    ) -> Figure {
        let devices = match document.program().devices {
            Devices::One => "one device".into(),
            Devices::OneOf(count) => format!("one device of {}", grouped(count)),
            Devices::All(count) => format!("all {} devices", grouped(count)),
        };
        let extent = if self.is_for_one_example() { format!("one example on {devices}") } else { devices };
        let is_doubtful = document.has_errors() && basis != Basis::Xla;
        let doubt = is_doubtful.then(|| "The graph has errors, so its shapes may be wrong.".into());
        let basis = if is_doubtful { Basis::Estimate } else { basis };
        Figure { measure, amount, basis, extent, notes: doubt.into_iter().chain(notes).collect() }
    }
}

fn space_note(space: u32, bytes: u64) -> String {
    format!("Memory space S({space}) holds up to {} more.", byte_size(bytes))
}

fn gap_notes(Gaps { sizes, runs, branches }: Gaps, noun: &str) -> impl Iterator<Item = String> {
    let notes = [
        (sizes > 0).then(|| format!("Not counted: {} of unknown size.", counted(sizes, noun))),
        (runs > 0).then(|| format!("Counted once: {} in a loop whose trips are unknown.", counted(runs, noun))),
        (branches > 0).then(|| "A conditional counts its largest branch.".into()),
    ];
    notes.into_iter().flatten()
}
