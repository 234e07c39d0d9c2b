//! The amounts of each node, for one run of a program.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::calls::{CallTree, Edge};
use super::memory::Memory;
use super::places::Place;
use super::times::Times;
use super::work::{Work, WorkCounter, runs_callees_apart};
use crate::formats::measurements::ModuleProfile;
use crate::formats::{Document, Storage};
use crate::graph::{CallPath, CallSite, Forwarding, NodeRef, OpKind, Runs};
use crate::source::wording::{byte_size, duration, grouped, in_units};

/// A column of the cost table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// A sum has the most of its nodes.
    Runs,
    Flops,
    /// Of one run's outputs.
    Bytes,
    /// The bytes that it holds when the most are live.
    Peak,
    Traffic,
    /// In picoseconds, without its callees.
    Time,
    /// With them. A sum has none.
    TotalTime,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amounts([u64; Measure::ALL.len()]);

/// How many nodes a total leaves out, or counts too seldom.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaps {
    /// Their sizes are unknown.
    pub sizes: usize,
    /// They lie in a loop whose trips are unknown, and count once.
    pub runs: usize,
    /// They lie in a branch.
    pub branches: usize,
}

pub struct Costs {
    /// The document with a batch of one, where its batch's size is unknown.
    example: Option<Document>,
    pub tree: CallTree,
    /// For each of the tree's nodes.
    pub amounts: Vec<Amounts>,
    pub total: Amounts,
    /// For each instance, how often it counts: a conditional only in its largest branch, and an unknown loop once.
    pub(super) counted: Vec<u64>,
    /// For each edge of each instance, how often it counts in one run of its caller.
    weights: Vec<Vec<u64>>,
    /// Each node that exchanges data, with the collective that it is or holds, and the bytes of one run.
    pub collectives: Vec<(usize, NodeRef, Option<u64>)>,
    pub(super) flop_gaps: Gaps,
    pub(super) traffic_gaps: Gaps,
    /// How many nodes run code that the file does not hold.
    pub opaque: usize,
    pub memory: Option<Memory>,
    pub times: Option<Times>,
}

impl Measure {
    pub const ALL: [Self; 7] =
        [Self::Runs, Self::Flops, Self::Bytes, Self::Peak, Self::Traffic, Self::Time, Self::TotalTime];

    pub fn title(self) -> &'static str {
        ["Runs", "FLOPs", "Bytes", "At peak", "Traffic", "Self time", "Total time"][self as usize]
    }

    /// On the command line.
    pub fn key(self) -> &'static str {
        ["runs", "flops", "bytes", "peak", "traffic", "time", "total-time"][self as usize]
    }

    pub fn written(self, amount: u64) -> String {
        match self {
            Self::Runs => grouped(amount),
            Self::Flops => in_units(amount, "FLOP"),
            Self::Bytes | Self::Peak | Self::Traffic => byte_size(amount),
            Self::Time | Self::TotalTime => duration(amount),
        }
    }
}

impl Amounts {
    pub fn add(&mut self, other: &Self) {
        for measure in Measure::ALL {
            self[measure] = match measure {
                Measure::Runs => self[measure].max(other[measure]),
                _ => self[measure].saturating_add(other[measure]),
            };
        }
    }
}

impl Index<Measure> for Amounts {
    type Output = u64;

    fn index(&self, measure: Measure) -> &u64 {
        &self.0[measure as usize]
    }
}

impl IndexMut<Measure> for Amounts {
    fn index_mut(&mut self, measure: Measure) -> &mut u64 {
        &mut self.0[measure as usize]
    }
}

impl Costs {
    /// Of the graph at the end of `root`, and all that it calls.
    pub fn new(written: &Document, root: CallPath, profile: Option<&ModuleProfile>) -> Self {
        let example = written.for_one_example();
        let document = example.as_ref().unwrap_or(written);
        let tree = CallTree::new(document, root);
        let mut counter = WorkCounter::new(document);
        let of_node = |node: usize| counter.of(tree.frame_of(&document.model, node), tree.nodes[node].at.node);
        let work: Vec<Work> = (0..tree.nodes.len()).map(of_node).collect();
        let (weights, counted) = count(document, &tree, &work);
        let mut costs = Self {
            example: None,
            amounts: vec![Amounts::default(); tree.nodes.len()],
            total: Amounts::default(),
            counted,
            weights,
            collectives: Vec::new(),
            flop_gaps: Gaps::default(),
            traffic_gaps: Gaps::default(),
            opaque: 0,
            memory: Memory::new(document, &tree, None),
            times: None,
            tree,
        };
        work.iter().enumerate().for_each(|(node, work)| costs.record(document, node, work));
        for buffer in costs.memory.iter().flat_map(|memory| memory.live_at(memory.peak_tick)) {
            costs.amounts[buffer.content][Measure::Peak] += buffer.padded;
        }
        // The copy that sets up a loop's buffer has no place of its own.
        for (owner, content) in costs.memory.iter().flat_map(Memory::contents) {
            if costs.tree.nodes[owner].place == Place::default()
                && !costs.tree.arguments.contains_key(&costs.tree.nodes[owner].at)
            {
                costs.tree.nodes[owner].place = costs.tree.nodes[content].place;
            }
        }
        costs.times = profile.map(|profile| Times::new(&document.model, profile, &mut costs));
        costs.amounts.iter().for_each(|amounts| costs.total.add(amounts));
        Self { example, ..costs }
    }

    /// The document whose sizes were counted, of the one that these are the costs of.
    pub fn counted_in<'a>(&'a self, written: &'a Document) -> &'a Document {
        self.example.as_ref().unwrap_or(written)
    }

    pub fn is_for_one_example(&self) -> bool {
        self.example.is_some()
    }

    /// Each node's amount with that of its callees. Several calls of one instance share it by their runs.
    pub fn inclusive(&self, measure: Measure) -> Vec<u64> {
        self.bottom_up(|node, callees| self.amounts[node][measure].saturating_add(callees), measure)
    }

    /// Gives `of_node` each node with the sum of what it gave for the nodes of its callees.
    pub(super) fn bottom_up(&self, mut of_node: impl FnMut(usize, u64) -> u64, measure: Measure) -> Vec<u64> {
        let (mut of_nodes, mut sums) = (vec![0; self.amounts.len()], vec![0_u64; self.counted.len()]);
        let shares = self.shares(measure);
        for &instance in self.tree.order.iter().rev() {
            let first = self.tree.instances[instance].first;
            for (edge, share) in self.tree.instances[instance].edges.iter().zip(&shares[instance]) {
                let sum: &mut u64 = &mut of_nodes[first + edge.site.node.index()];
                *sum = sum.saturating_add((sums[edge.callee] as f64 * share).round() as u64);
            }
            for node in self.tree.nodes_of(instance) {
                of_nodes[node] = of_node(node, of_nodes[node]);
                sums[instance] = sums[instance].saturating_add(of_nodes[node]);
            }
        }
        of_nodes
    }

    /// For each edge of each instance, the part of its callee's amounts that are due to it.
    pub(super) fn shares(&self, measure: Measure) -> Vec<Vec<f64>> {
        let weight = |instance: usize, position: usize, edge: &Edge| match measure {
            Measure::Flops | Measure::Traffic => {
                self.counted[instance] as f64 * self.weights[instance][position] as f64
            }
            _ => self.tree.instances[instance].runs.times(edge.runs).at_most().unwrap_or(1) as f64,
        };
        let edges = |instance: usize| self.tree.instances[instance].edges.iter().enumerate();
        let mut sums = vec![0.0; self.counted.len()];
        for instance in 0..sums.len() {
            edges(instance).for_each(|(position, edge)| sums[edge.callee] += weight(instance, position, edge));
        }
        let of_instance = |instance| {
            edges(instance)
                .map(|(position, edge)| weight(instance, position, edge) / sums[edge.callee].max(1.0))
                .collect()
        };
        (0..sums.len()).map(of_instance).collect()
    }

    /// The instance that these calls lead to from the root, and the part of its amounts that are due to them.
    pub fn follow(&self, calls: &[CallSite], shares: &[Vec<f64>]) -> Option<(usize, f64)> {
        calls.iter().try_fold((0, 1.0), |(instance, share): (usize, f64), site| {
            let edges = &self.tree.instances[instance].edges;
            let position =
                edges.binary_search_by_key(&(site.node, site.call), |it| (it.site.node, it.site.call)).ok()?;
            Some((edges[position].callee, share * shares[instance][position]))
        })
    }

    fn record(&mut self, document: &Document, node: usize, work: &Work) {
        let (placed, runs) = (self.tree.nodes[node], self.tree.runs(node));
        let (frame, counted) = (self.tree.frame_of(&document.model, node), self.counted[placed.instance as usize]);
        let amounts = &mut self.amounts[node];
        amounts[Measure::Runs] = runs.at_most().unwrap_or(0);
        let of_measure = [
            (Measure::Flops, work.flops, work.lacks_flops, &mut self.flop_gaps),
            (Measure::Traffic, work.traffic, work.lacks_traffic, &mut self.traffic_gaps),
        ];
        for (measure, once, is_lacking, gaps) in of_measure {
            let all = once.checked_mul(counted);
            amounts[measure] = all.unwrap_or(0);
            gaps.sizes += usize::from(is_lacking || all.is_none());
            gaps.runs += usize::from(once > 0 && runs == Runs::Unknown);
            gaps.branches += usize::from(once > 0 && matches!(runs, Runs::AtMost(_)));
        }
        self.opaque += usize::from(work.is_opaque);
        self.collectives
            .extend(work.collective.map(|at| (node, at, Some(work.traffic).filter(|_| !work.lacks_traffic))));
        let (graph, node) = (frame.graph(), placed.at.node);
        let has_own = graph[node].kind != OpKind::Input
            && document.storage(frame.typed(node)) != Storage::Borrowed
            && !runs_callees_apart(document, frame, node);
        let own = || document.sizes().of_node(graph, node, frame.typing).filter(|_| has_own);
        amounts[Measure::Bytes] =
            self.tree.arguments.get(&placed.at).map_or_else(own, |argument| argument.bytes).unwrap_or(0);
    }
}

/// How often each edge counts for one run of its caller, and how often each instance counts in all.
fn count(document: &Document, tree: &CallTree, work: &[Work]) -> (Vec<Vec<u64>>, Vec<u64>) {
    let (mut weights, mut once) = (vec![Vec::new(); tree.instances.len()], vec![[0_u64; 2]; tree.instances.len()]);
    let plus = |sum: [u64; 2], more: [u64; 2], times: u64| {
        [0, 1].map(|at| sum[at].saturating_add(more[at].saturating_mul(times)))
    };
    for &position in tree.order.iter().rev() {
        let instance = &tree.instances[position];
        let mut sum = work[tree.nodes_of(position)].iter().fold([0; 2], |sum, it| plus(sum, [it.flops, it.traffic], 1));
        for edges in instance.edges.chunk_by(|a, b| a.site.node == b.site.node) {
            let is_branch = document.model[instance.graph][edges[0].site.node].forwarding == Some(Forwarding::Branch);
            let largest = edges.iter().max_by_key(|edge| once[edge.callee]).map(|edge| edge.site);
            for edge in edges {
                let weight =
                    if is_branch { (Some(edge.site) == largest).into() } else { edge.runs.at_most().unwrap_or(1) };
                sum = plus(sum, once[edge.callee], weight);
                weights[position].push(weight);
            }
        }
        once[position] = sum;
    }
    let mut counted = vec![0_u64; tree.instances.len()];
    counted[0] = 1;
    for &position in &tree.order {
        for (edge, &weight) in
            tree.instances[position].edges.iter().zip(&weights[position]).filter(|(edge, _)| edge.callee > 0)
        {
            counted[edge.callee] = counted[edge.callee].saturating_add(counted[position].saturating_mul(weight));
        }
    }
    (weights, counted)
}
