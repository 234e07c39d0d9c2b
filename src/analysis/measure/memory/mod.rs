//! An estimate of the memory in use as a program runs, from the module alone.
//!
//! `simulation` runs through the program once, into every call and through one trip of every loop, and notes when each
//! buffer is first written and last read. `leaves` takes tuples apart for it, and `sharing` knows which nodes need no
//! buffer of their own.

mod leaves;
mod sharing;
mod simulation;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::calls::CallTree;
use crate::formats::Document;
use crate::formats::measurements::AllocationKind;
use crate::graph::{NodeId, TypeId};
use simulation::Simulation;

/// How many copies a buffer's content is followed through.
const MAX_COPIES: usize = 32;

/// One tensor's memory. A tick is one node's run.
struct Buffer {
    /// Positions among the tree's nodes: the one that needs the memory, and the last that writes into it.
    owner: usize,
    writer: usize,
    /// The buffer whose elements the writer only moves into it.
    source: Option<usize>,
    /// Whether it is better known by that source than by its writer.
    is_named_by_source: bool,
    ty: TypeId,
    bytes: u64,
    padded: u64,
    space: u32,
    kind: AllocationKind,
    /// False if it is never written out, or lies in another buffer.
    takes_room: bool,
    first: u32,
    last: u32,
}

pub struct LiveBuffer {
    /// Positions among the tree's nodes: the one that needs the memory, and the one that computes what is in it.
    pub owner: usize,
    pub content: usize,
    pub ty: TypeId,
    pub bytes: u64,
    pub padded: u64,
    pub kind: AllocationKind,
}

/// Of the device's main memory, with padding, unless it says otherwise.
pub struct Memory {
    buffers: Vec<Buffer>,
    /// The live bytes at each tick.
    totals: Vec<u64>,
    /// The first tick of each step of the root.
    steps: Vec<u32>,
    pub peak_tick: usize,
    /// Each other memory space, with its own peak.
    pub spaces: Vec<(u32, u64)>,
    /// How many tensors are left out, since their size is unknown.
    pub unknown: usize,
}

impl Memory {
    /// `order` has every node of the root. `None` if there are too many calls to follow, or the bytes overflow.
    pub fn new(document: &Document, tree: &CallTree, order: Option<&[NodeId]>) -> Option<Self> {
        let mut memory = Simulation::run(document, tree, order)?;
        memory.totals = memory.totals_in(0)?;
        memory.peak_tick = highest(&memory.totals);
        let spaces = other_spaces(memory.buffers.iter().map(|buffer| buffer.space));
        let peak = |space: u32| Some((space, memory.totals_in(space)?.into_iter().max()?));
        memory.spaces = spaces.into_iter().map(peak).collect::<Option<_>>()?;
        Some(memory)
    }

    pub fn peak(&self) -> u64 {
        self.totals[self.peak_tick]
    }

    /// For each step of the root, the tick in it at which the most bytes are live, and how many.
    pub fn steps(&self) -> impl Iterator<Item = (usize, u64)> {
        let ends = self.steps.iter().skip(1).map(|&tick| tick as usize).chain([self.totals.len()]);
        self.steps.iter().zip(ends).map(|(&start, end)| {
            let tick = start as usize + highest(&self.totals[start as usize..end]);
            (tick, self.totals[tick])
        })
    }

    /// The largest first.
    pub fn live_at(&self, tick: usize) -> Vec<LiveBuffer> {
        let is_live = |it: &&Buffer| it.space == 0 && it.padded > 0 && (it.first..=it.last).contains(&(tick as u32));
        let describe = |buffer: &Buffer| {
            let Buffer { owner, ty, bytes, padded, kind, .. } = *buffer;
            LiveBuffer { owner, content: self.content_of(buffer), ty, bytes, padded, kind }
        };
        let mut live: Vec<_> = self.buffers.iter().filter(|it| it.takes_room).filter(is_live).map(describe).collect();
        live.sort_by_key(|buffer| Reverse(buffer.padded));
        live
    }

    /// Each node that makes room for what another computes, with that other.
    pub fn contents(&self) -> impl Iterator<Item = (usize, usize)> {
        self.buffers
            .iter()
            .filter(|buffer| buffer.is_named_by_source)
            .map(|buffer| (buffer.owner, self.content_of(buffer)))
    }

    /// An argument keeps its name, also when it is donated and written over.
    fn content_of(&self, buffer: &Buffer) -> usize {
        if buffer.kind == AllocationKind::Argument {
            return buffer.owner;
        }
        let sources = std::iter::successors(Some(buffer), |it| it.source.map(|source| &self.buffers[source]));
        let computed = sources.take(MAX_COPIES).find(|it| it.source.is_none() || it.kind == AllocationKind::Argument);
        let computed = computed.filter(|it| buffer.is_named_by_source && it.kind != AllocationKind::Constant);
        computed.map_or(buffer.writer, |it| if it.kind == AllocationKind::Argument { it.owner } else { it.writer })
    }

    fn totals_in(&self, space: u32) -> Option<Vec<u64>> {
        let mut changes = vec![0_i128; self.totals.len() + 1];
        for buffer in self.buffers.iter().filter(|buffer| buffer.takes_room && buffer.space == space) {
            changes[buffer.first as usize] += i128::from(buffer.padded);
            changes[(buffer.last as usize).min(self.totals.len() - 1) + 1] -= i128::from(buffer.padded);
        }
        let mut live = 0;
        let total = |change: &i128| {
            live += change;
            u64::try_from(live).ok()
        };
        changes[..self.totals.len()].iter().map(total).collect()
    }
}

/// The position of the first of the highest.
fn highest(totals: &[u64]) -> usize {
    totals.iter().enumerate().rev().max_by_key(|&(_, bytes)| bytes).map_or(0, |(at, _)| at)
}

/// The memory spaces besides the default one, in order. A device has a handful, so only the first few count.
pub fn other_spaces(spaces: impl Iterator<Item = u32>) -> Vec<u32> {
    spaces.filter(|&space| space > 0).collect::<BTreeSet<_>>().into_iter().take(16).collect()
}
