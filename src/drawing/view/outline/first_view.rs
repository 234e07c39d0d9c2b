//! Which groups and callers are open before the user has opened any.

use rustc_hash::FxHashSet;

use super::folds::without_numbers;
use super::{Group, GroupOrigin, Outline, OutlineLevel, OutlineMember};
use crate::drawing::view::open_graph::OpenGraph;
use crate::graph::jax::Phase;
use crate::graph::{Forwarding, NodeId};

/// About what a laptop's screen holds at a zoom where labels can be read.
const MAX_RANKS: usize = 13;
const MAX_BOXES: usize = 30;
/// With no more boxes than this, the main group is opened even if the picture then needs scrolling.
const TOO_FEW_BOXES: usize = 4;
/// With no more than this, there is room for the inside of a loop.
const ROOM_FOR_A_LOOP: usize = 10;
/// A group opens only if it holds one in so many of the graph's nodes, or of its work.
const MIN_SHARE: u64 = 5;
/// A loop or a branch is never hidden if it is one part in so many of the graph's work.
const PROMINENT_SHARE: u64 = 12;

pub struct FirstView<'o> {
    outline: &'o Outline<'o>,
    groups: FxHashSet<&'o str>,
    caller: Option<NodeId>,
    /// The keys that the user has opened in this graph.
    opened: FxHashSet<&'o str>,
}

impl<'o> FirstView<'o> {
    pub fn new(outline: &'o Outline<'o>, opened: &'o [String]) -> Self {
        let opened = opened.iter().map(String::as_str).collect();
        let mut first = Self { outline, groups: FxHashSet::default(), caller: None, opened };
        if outline.is_flat {
            return first;
        }
        let boxes = first.open_main_groups() + first.uncover_prominent_nodes();
        let (open, total) = (outline.open, total_weight(outline.open));
        let heaviest = outline.prominent.iter().copied().find(|&node| open.flow.weight(open.at(node)) > total / 2);
        first.caller = heaviest.filter(|&node| {
            open.graph[node].forwarding == Some(Forwarding::Call)
                || boxes <= ROOM_FOR_A_LOOP && outline.prominent.len() == 1
        });
        first
    }

    pub fn has_open(&self, group: &Group) -> bool {
        self.groups.contains(&*group.key) || !self.opened.is_empty() && self.surrounds_opened(group)
    }

    pub fn has_open_caller(&self, node: NodeId) -> bool {
        self.caller == Some(node)
    }

    /// Opens the main group, the main group in that, and so on while the picture stays small. Returns its boxes.
    fn open_main_groups(&mut self) -> usize {
        let (outline, mut level) = (self.outline, &self.outline.top);
        let (mut boxes, mut ranks) = (level.members.len(), level.ranks);
        while let Some(group) = main_group(outline, level) {
            let siblings =
                level.members.iter().filter_map(OutlineMember::as_group).filter(|it| it.origin == GroupOrigin::Named);
            let is_one_layer = siblings.count() > TOO_FEW_BOXES;
            level = outline.level(group);
            // A layer among others says more by its name than by its ops.
            if is_one_layer && level.members.iter().filter(|it| it.as_group().is_none()).count() > ROOM_FOR_A_LOOP {
                break;
            }
            // The forward pass is the model, which is worth some scrolling.
            let is_model = Phase::of(&group.name) == Some(Phase::Forward) && level.members.len() <= MAX_BOXES / 2;
            let is_needed = is_model || boxes <= TOO_FEW_BOXES && group.nodes.len() * 2 > outline.size;
            ranks += level.ranks;
            if !is_needed && (boxes + level.members.len() - 1 > MAX_BOXES || ranks > MAX_RANKS) {
                break;
            }
            boxes += level.members.len() - 1;
            self.groups.insert(&group.key);
        }
        boxes
    }

    /// Returns how many boxes that adds.
    fn uncover_prominent_nodes(&mut self) -> usize {
        let (outline, mut added) = (self.outline, 0);
        let mut levels = vec![&outline.top];
        while let Some(level) = levels.pop().filter(|_| !outline.prominent.is_empty()) {
            for group in level.members.iter().filter(|it| outline.is_prominent(it)).filter_map(OutlineMember::as_group)
            {
                // A named group says that it has a loop, which is enough if there is much else in it.
                let inner = outline.level(group);
                if self.groups.contains(&*group.key) || group.name.is_empty() || inner.members.len() <= ROOM_FOR_A_LOOP
                {
                    added += if self.groups.insert(&group.key) { inner.members.len() - 1 } else { 0 };
                    levels.push(inner);
                }
            }
        }
        added
    }

    /// What the user opened stays in sight when the groups around it change, with an edit or in a link from before.
    fn surrounds_opened(&self, group: &Group) -> bool {
        let (open, own) = (self.outline.open, self.outline.shared_scope(&group.nodes));
        let (mut key, mut last_scope) = (String::new(), own);
        group.nodes.iter().any(|&node| {
            let scope = self.outline.scope(node);
            let is_new = std::mem::replace(&mut last_scope, scope) != scope;
            let outwards = std::iter::successors(Some(scope), |scope| Some(scope.rsplit_once('/')?.0));
            if is_new && outwards.take_while(|scope| scope.len() > own.len()).any(|it| self.opened.contains(it)) {
                return true;
            }
            !open.graph.calls(node).is_empty() && {
                key.clear();
                key.extend([open.name(node), "()"]);
                self.opened.contains(&*key)
            }
        })
    }
}

/// The loops and branches that do much of the work, and a call that does most of it.
pub fn prominent_nodes(open: &OpenGraph, nodes: &[NodeId]) -> Vec<NodeId> {
    let total = total_weight(open);
    let is_prominent = |&node: &NodeId| match open.graph[node].forwarding {
        Some(Forwarding::Loop | Forwarding::Branch) => open.flow.weight(open.at(node)) > total / PROMINENT_SHARE,
        Some(Forwarding::Call) => open.flow.weight(open.at(node)) > total / 2,
        _ => false,
    };
    // Weights that have overflowed are all alike.
    nodes
        .iter()
        .copied()
        .filter(is_prominent)
        .take(if total == u64::MAX { 0 } else { PROMINENT_SHARE as usize })
        .collect()
}

fn total_weight(open: &OpenGraph) -> u64 {
    open.flow.graph_weight(open.id)
}

/// The first large named group, so that a model is preferred to its gradients. `None` if it has siblings with like
/// names, since opening just one of them would mislead.
fn main_group<'l, 'a>(outline: &Outline, level: &'l OutlineLevel<'a>) -> Option<&'l Group<'a>> {
    let groups = || level.members.iter().filter_map(OutlineMember::as_group);
    let named = || groups().filter(|group| !group.name.is_empty() && group.origin != GroupOrigin::Values);
    let (open, total) = (outline.open, total_weight(outline.open));
    let is_large = |group: &&Group| {
        let weight = group.nodes.iter().map(|&node| open.flow.weight(open.at(node))).fold(0, u64::saturating_add);
        let has_nodes = group.nodes.len() * MIN_SHARE as usize >= outline.size;
        weight >= total / if has_nodes { 2 * MIN_SHARE } else { MIN_SHARE } && (has_nodes || weight > 0)
    };
    let group = named().find(is_large)?;
    let pattern = without_numbers(&group.name);
    (named().filter(|other| without_numbers(&other.name) == pattern).count() == 1).then_some(group)
}
