//! The nodes' amounts, added up by scope, Python line, op or phase.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::costs::{Amounts, Costs, Measure};
use crate::graph::jax::{self, Phase};
use crate::graph::{Forwarding, Model, NodeRef, Symbol};

/// The flame chart leaves out what is deeper than this, or narrower than this part of the whole.
const MAX_FLAME_DEPTH: usize = 12;
const NARROWEST: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Grouping {
    Node,
    Scope,
    Line,
    Op,
    Phase,
}

/// What the nodes of one sum have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Node(NodeRef),
    Arguments,
    Scope(Symbol),
    Line(Option<u32>),
    /// And, for a fusion, the heaviest op in it.
    Op(Symbol, Option<Symbol>),
    Phase(Option<Phase>),
}

pub struct Sum {
    /// The position among the tree's nodes of the one with the most.
    pub top: usize,
    pub nodes: usize,
    pub amounts: Amounts,
}

/// A bar of the flame chart. Its start and its amount are in the measure's unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flame {
    /// With the phase, if there is one, and then the parts of the scope.
    pub path: Vec<String>,
    pub start: u64,
    pub amount: u64,
}

impl Grouping {
    pub const ALL: [Self; 5] = [Self::Node, Self::Scope, Self::Line, Self::Op, Self::Phase];

    pub fn title(self) -> &'static str {
        ["Node", "Scope", "Python line", "Op", "Phase"][self as usize]
    }

    /// On the command line.
    pub fn key(self) -> &'static str {
        ["node", "scope", "line", "op", "phase"][self as usize]
    }
}

impl Costs {
    /// Of these positions among the tree's nodes, the most first. Nodes that cost nothing are left out.
    pub fn sums(
        &self,
        model: &Model,
        nodes: impl Iterator<Item = usize>,
        grouping: Grouping,
        order: Measure,
    ) -> Vec<Sum> {
        let (mut sums, mut rows, mut key_of) = (Vec::<Sum>::new(), FxHashMap::default(), self.keys(model, grouping));
        for node in nodes.filter(|&node| Measure::ALL[1..].iter().any(|&measure| self.amounts[node][measure] > 0)) {
            let row = *rows.entry(key_of(node)).or_insert(sums.len());
            sums.extend((row == sums.len()).then_some(Sum { top: node, nodes: 0, amounts: Amounts::default() }));
            let (sum, amounts) = (&mut sums[row], &self.amounts[node]);
            let runs = sum.amounts[Measure::Runs].saturating_add(amounts[Measure::Runs]);
            sum.amounts.add(amounts);
            sum.nodes += 1;
            sum.top = if amounts[order] > self.amounts[sum.top][order] { node } else { sum.top };
            match grouping {
                // One node in several instances.
                Grouping::Node => {
                    (sum.amounts[Measure::Runs], sum.amounts[Measure::Bytes]) = (runs, amounts[Measure::Bytes])
                }
                _ => sum.amounts[Measure::TotalTime] = 0,
            }
        }
        sums.sort_by_key(|sum| Reverse((sum.amounts[order], sum.amounts[Measure::Flops], sum.amounts[Measure::Bytes])));
        sums
    }

    /// What a node's sum is called. Empty if the node has no such thing.
    pub fn group_name(&self, model: &Model, node: usize, grouping: Grouping) -> String {
        let (placed, places) = (self.tree.nodes[node], &self.tree.places);
        let (own, scope) = (model.node(placed.at), &places.scopes[placed.place.scope]);
        match grouping {
            _ if self.is_among_arguments(node, grouping) => "(arguments)".into(),
            Grouping::Node => self.tree.name_of(model, placed.at).into(),
            Grouping::Scope => own_scope(scope).collect::<Vec<_>>().join("/"),
            Grouping::Line => placed.place.line.map(|line| places.lines[line as usize].place()).unwrap_or_default(),
            Grouping::Phase => Phase::of(scope).map(Phase::name).unwrap_or_default().into(),
            Grouping::Op => match inner_op(model, placed.at) {
                Some(inner) => format!("{} ({})", &model.names[own.op], &model.names[inner]),
                None => model.names[own.op].into(),
            },
        }
    }

    /// Whether the file says which scope, line or phase any of its work is in.
    pub fn tells(&self, grouping: Grouping) -> bool {
        let mut places = self
            .tree
            .nodes
            .iter()
            .filter(|it| it.instance > 0 || !self.tree.arguments.contains_key(&it.at))
            .map(|it| it.place);
        match grouping {
            Grouping::Node | Grouping::Op => true,
            Grouping::Line => places.any(|place| place.line.is_some()),
            Grouping::Scope => places.any(|place| own_scope(&self.tree.places.scopes[place.scope]).next().is_some()),
            Grouping::Phase => places.any(|place| Phase::of(&self.tree.places.scopes[place.scope]).is_some()),
        }
    }

    /// The phase and the parts of the scope, as the flame chart nests them.
    pub fn flame_path(&self, node: usize) -> impl Iterator<Item = &str> {
        let scope = &self.tree.places.scopes[self.tree.nodes[node].place.scope];
        let mut parts = Phase::of(scope).map(Phase::name).into_iter().chain(own_scope(scope)).peekable();
        parts.peek().is_none().then_some("(no scope)").into_iter().chain(parts)
    }

    /// Each bar comes before those below it, and the widest of them is on the left.
    pub fn flames(&self, nodes: impl Iterator<Item = usize>, measure: Measure) -> Vec<Flame> {
        let mut by_scope = FxHashMap::<Symbol, (usize, u64)>::default();
        for node in nodes.filter(|&node| self.amounts[node][measure] > 0) {
            let sum = &mut by_scope.entry(self.tree.nodes[node].place.scope).or_insert((node, 0)).1;
            *sum = sum.saturating_add(self.amounts[node][measure]);
        }
        let with_path = |(node, amount)| (self.flame_path(node).take(MAX_FLAME_DEPTH).collect(), amount);
        let mut paths: Vec<(Vec<&str>, u64)> = by_scope.into_values().map(with_path).collect();
        paths.sort_unstable();
        let sum = |paths: &[(Vec<&str>, u64)]| paths.iter().map(|path| path.1).fold(0, u64::saturating_add);
        let (least, mut flames, mut pending) =
            (sum(&paths) as f64 * NARROWEST, Vec::new(), vec![(&paths[..], 0, 0_u64)]);
        while let Some((paths, depth, mut start)) = pending.pop() {
            let Some((first, _)) = paths.first() else { continue };
            flames.push(Flame {
                path: first[..depth].iter().map(|&part| part.into()).collect(),
                start,
                amount: sum(paths),
            });
            let parts = paths.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth));
            let mut parts: Vec<_> = parts.filter(|part| part[0].0.len() > depth && sum(part) as f64 >= least).collect();
            parts.sort_by_cached_key(|part| Reverse(sum(part)));
            for part in parts {
                pending.push((part, depth + 1, start));
                start = start.saturating_add(sum(part));
            }
        }
        flames
    }

    /// No line or phase makes an argument, and one without a name has no scope either.
    fn is_among_arguments(&self, node: usize, grouping: Grouping) -> bool {
        let placed = self.tree.nodes[node];
        let is_apart = match grouping {
            Grouping::Line | Grouping::Phase => placed.place.line.is_none(),
            Grouping::Scope => placed.place.scope == Symbol::default(),
            Grouping::Node | Grouping::Op => false,
        };
        is_apart && placed.instance == 0 && self.tree.arguments.contains_key(&placed.at)
    }

    fn keys<'a>(&'a self, model: &'a Model, grouping: Grouping) -> impl FnMut(usize) -> Key + 'a {
        // Scopes that differ only in JAX's wrappers are one, which the first of them stands for.
        let (mut of_scopes, mut firsts) = (FxHashMap::default(), FxHashMap::default());
        move |node| {
            let (placed, scope) = (self.tree.nodes[node], self.tree.nodes[node].place.scope);
            match grouping {
                _ if self.is_among_arguments(node, grouping) => Key::Arguments,
                Grouping::Node => Key::Node(placed.at),
                Grouping::Line => Key::Line(placed.place.line),
                Grouping::Op => Key::Op(model.node(placed.at).op, inner_op(model, placed.at)),
                Grouping::Phase => {
                    *of_scopes.entry(scope).or_insert_with(|| Key::Phase(Phase::of(&self.tree.places.scopes[scope])))
                }
                Grouping::Scope => *of_scopes.entry(scope).or_insert_with(|| {
                    Key::Scope(*firsts.entry(self.group_name(model, node, grouping)).or_insert(scope))
                }),
            }
        }
    }
}

/// The user's parts of a scope, without that of the whole program.
fn own_scope(scope: &str) -> impl Iterator<Item = &str> {
    let (first, rest) = scope.split_once('/').unwrap_or((scope, ""));
    jax::own_parts(if jax::is_jitted(first) { rest } else { scope })
}

fn inner_op(model: &Model, at: NodeRef) -> Option<Symbol> {
    let (node, principal) = (model.node(at), model.value_flow().principal(at));
    Some(principal.op).filter(|&op| node.forwarding == Some(Forwarding::Fusion) && op != node.op)
}
