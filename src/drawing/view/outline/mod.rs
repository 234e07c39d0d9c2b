//! Sorts a graph's nodes into nested groups, so that no level is too full to read.
//!
//! A group is only a set of nodes with a name. It is split when it is first opened, and the split depends on
//! nothing but its nodes, so a key in a `Folding` always means the same group.

mod first_view;
mod folds;
mod row;
mod scopes;
mod tree;
mod values;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub use first_view::FirstView;
pub use scopes::within;
pub use tree::{Group, GroupOrigin, OutlineLevel, OutlineMember};

use super::open_graph::OpenGraph;
use crate::analysis::query::tally;
use crate::graph::{Forwarding, NodeId, jax};
use folds::Constraints;
use row::MemberRow;

/// A graph with at most this many boxes has no groups, unless they are asked for.
pub const SMALL_GRAPH: usize = 64;
/// A group with at most this many has no groups inside it.
const SMALL_GROUP: usize = 20;
/// The same where the nodes' names do not say what their scopes are, as in a module.
const SMALL_NAMELESS_GROUP: usize = 4;
/// Up to this many named inputs are kept out of nameless groups.
const FEW_INPUTS: usize = 4;
/// In percent.
const NEARLY_ALL: usize = 85;
/// Below this depth only runs are made, so that no names can nest groups without end.
const MAX_NAMED_DEPTH: usize = 32;

pub struct Outline<'a> {
    open: &'a OpenGraph<'a>,
    /// The scope of each node. Empty if the outline has no groups.
    scopes: Vec<&'a str>,
    pub top: OutlineLevel<'a>,
    /// How many nodes have a box.
    pub size: usize,
    /// The few nodes that no nameless group may hide.
    prominent: Vec<NodeId>,
    /// Those that the user has opened or closed in this graph.
    keys: &'a [String],
    is_flat: bool,
}

impl<'a> Outline<'a> {
    /// If `groups_asked`, the scopes among `keys` are groups even in a small graph.
    pub fn new(open: &'a OpenGraph<'a>, is_flat: bool, keys: &'a [String], groups_asked: bool) -> Self {
        let mut nodes: Vec<NodeId> = open.graph.ids().filter(|&node| open.has_box(node)).collect();
        let (size, prominent) = (nodes.len(), first_view::prominent_nodes(open, &nodes));
        let mut outline =
            Self { open, scopes: Vec::new(), top: OutlineLevel::default(), size, prominent, keys, is_flat };
        let state = if is_flat { Vec::new() } else { values::by_role(open, &mut nodes) };
        // A part of a model is read as a block diagram sooner than a whole file is, and a fusion is several ops.
        let has_fusions = nodes.iter().any(|&node| open.graph[node].forwarding == Some(Forwarding::Fusion));
        if is_flat || nodes.len() <= if open.callers.is_empty() && !has_fusions { SMALL_GRAPH } else { SMALL_GROUP } {
            outline.top.members = asked_groups(open, nodes, if groups_asked && !is_flat { keys } else { &[] });
            if !is_flat {
                values::by_path(open, &mut outline.top.members, "", "", 1);
            }
            outline.top.members.splice(0..0, state);
            if outline.top.members.iter().any(|member| member.as_group().is_some()) {
                outline.scopes = scopes::of_nodes(open);
            }
        } else {
            outline.scopes = scopes::of_nodes(open);
            outline.top = outline.split(&nodes, state, 0);
        }
        outline
    }

    pub fn level<'g>(&self, group: &'g Group<'a>) -> &'g OutlineLevel<'a> {
        group.level.get_or_init(|| self.split(&group.nodes, Vec::new(), group.depth))
    }

    fn scope(&self, node: NodeId) -> &'a str {
        self.scopes[node.index()]
    }

    fn shared_scope(&self, nodes: &[NodeId]) -> &'a str {
        nodes.iter().map(|&node| self.scope(node)).reduce(scopes::shared).unwrap_or_default()
    }

    fn is_prominent(&self, member: &OutlineMember) -> bool {
        self.prominent.iter().any(|node| member.nodes().contains(node))
    }

    /// `others` are members of the level that have been grouped already.
    fn split(&self, nodes: &[NodeId], others: Vec<OutlineMember<'a>>, depth: usize) -> OutlineLevel<'a> {
        let (scope, path) = (self.shared_scope(nodes), values::shared_path(self.open, nodes));
        let are_nameless = nodes.iter().all(|&node| self.scope(node).is_empty() || !self.open.name(node).contains('/'));
        let is_full = nodes.len() > if are_nameless { SMALL_NAMELESS_GROUP } else { SMALL_GROUP };
        let splits_by_scope = is_full && depth < MAX_NAMED_DEPTH;
        let scope = if depth == 0 { std::cmp::max_by_key(scope, self.own_scope(nodes), |it| it.len()) } else { scope };
        let mut members = match splits_by_scope {
            true => self.by_scope(nodes, scope, depth + 1),
            false => nodes.iter().copied().map(OutlineMember::Node).collect(),
        };
        if depth < MAX_NAMED_DEPTH {
            values::by_path(self.open, &mut members, path, if depth == 0 { "" } else { scope }, depth + 1);
        }
        members.extend(others);
        let mut row = MemberRow::new(self.open, members, depth + 1);
        let is_named_input = |member: &OutlineMember| matches!(*member, OutlineMember::Node(it) if self.open.graph[it].label().is_some());
        let named_inputs = row.members.iter().filter(|member| is_named_input(member)).count();
        let has_scopes =
            row.members.iter().filter_map(OutlineMember::as_group).any(|it| it.origin == GroupOrigin::Named);
        let are_nameless = are_nameless && has_scopes;
        let is_prominent =
            |member: &OutlineMember| self.is_prominent(member) || is_named_input(member) && named_inputs <= FEW_INPUTS;
        folds::fold(&mut row, &Constraints { is_prominent: &is_prominent, keys: self.keys, are_nameless });
        let ranks = row.ranks();
        let unwrapped = |member: OutlineMember<'a>| match member.nodes() {
            &[only] => OutlineMember::Node(only),
            _ => member,
        };
        OutlineLevel { scope, path, members: row.members.into_iter().map(unwrapped).collect(), ranks }
    }

    /// The scope that nearly all of a graph lies in, if a frame for it would say nothing: that of a jitted function, or
    /// of the caller.
    fn own_scope(&self, nodes: &[NodeId]) -> &'a str {
        let mut inside: Vec<&str> = nodes.iter().map(|&node| self.scope(node)).filter(|it| !it.is_empty()).collect();
        let (total, mut scope) = (inside.len(), "");
        // A sample is enough to name the child to try.
        while let Some(child) =
            tally(&mut inside.iter().step_by(total / 64 + 1).filter_map(|it| scopes::child(scope, it)))
                .first()
                .map(|it| it.0)
        {
            let is_needless = !self.open.callers.is_empty() || scope.is_empty() && jax::is_jitted(child);
            inside.retain(|own| is_needless && scopes::child(scope, own) == Some(child));
            if 100 * inside.len() < NEARLY_ALL * total {
                break;
            }
            scope = child;
        }
        scope
    }

    /// A group for each scope directly in `scope`, and the nodes that lie in none of those.
    fn by_scope(&self, nodes: &[NodeId], scope: &str, depth: usize) -> Vec<OutlineMember<'a>> {
        let mut members = Vec::new();
        let mut inner: Vec<(&str, Vec<NodeId>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for &node in nodes {
            let own = self.scope(node);
            let Some(child) = scopes::child(scopes::shared(scope, own), own) else {
                members.push(OutlineMember::Node(node));
                continue;
            };
            let position = *positions.entry(child).or_insert_with(|| {
                inner.push((child, Vec::new()));
                inner.len() - 1
            });
            inner[position].1.push(node);
        }
        let mut passes: BTreeMap<&str, Vec<NodeId>> = BTreeMap::new();
        let pass_of = |child| jax::unnamed_pass(within(scope, child));
        let is_one_pass = members.is_empty() && inner.iter().all(|(child, _)| pass_of(child) == pass_of(inner[0].0));
        for (child, nodes) in inner {
            match pass_of(child).filter(|_| !is_one_pass) {
                Some(pass) => passes.entry(pass).or_default().extend(nodes),
                None => {
                    // A scope that holds nothing but one other scope is named after both.
                    let name = within(scopes::shared(scope, child), self.shared_scope(&nodes)).into();
                    members.push(OutlineMember::group(nodes, child.into(), GroupOrigin::Named, name, depth));
                }
            }
        }
        members.extend(passes.into_iter().map(|(pass, nodes)| {
            let key = if scope.is_empty() { pass.into() } else { format!("{scope}/{pass}") };
            OutlineMember::group(nodes, key, GroupOrigin::Named, pass.into(), depth)
        }));
        members
    }
}

fn asked_groups<'a>(open: &OpenGraph, mut nodes: Vec<NodeId>, asked: &[String]) -> Vec<OutlineMember<'a>> {
    let mut groups = Vec::new();
    for scope in asked {
        let is_inside =
            |node: &mut NodeId| open.name(*node).strip_prefix(&**scope).is_some_and(|rest| rest.starts_with('/'));
        let inside: Vec<_> = nodes.extract_if(.., is_inside).collect();
        groups.extend(
            (!inside.is_empty())
                .then(|| OutlineMember::group(inside, scope.into(), GroupOrigin::Named, scope.into(), 1)),
        );
    }
    nodes.into_iter().map(OutlineMember::Node).chain(groups).collect()
}
