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

use rustc_hash::FxHashMap;

pub use first_view::FirstView;
pub use scopes::within;
pub use tree::{Group, GroupOrigin, OutlineLevel, OutlineMember};

use super::open_graph::OpenGraph;
use crate::graph::NodeId;
use row::MemberRow;

/// A graph with at most this many boxes has no groups, unless they are asked for.
pub const SMALL_GRAPH: usize = 64;
/// A group with at most this many has no groups inside it.
const SMALL_GROUP: usize = 20;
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
    is_flat: bool,
}

impl<'a> Outline<'a> {
    /// `asked` has the scopes that the user has opened or closed, which are groups even in a small graph.
    pub fn new(open: &'a OpenGraph<'a>, is_flat: bool, asked: &[&str]) -> Self {
        let mut nodes: Vec<NodeId> = open.graph.ids().filter(|&node| open.has_box(node)).collect();
        let (size, prominent) = (nodes.len(), first_view::prominent_nodes(open, &nodes));
        let mut outline = Self { open, scopes: Vec::new(), top: OutlineLevel::default(), size, prominent, is_flat };
        let state = if is_flat { Vec::new() } else { values::by_role(open, &mut nodes) };
        // A part of a model is read as a block diagram sooner than a whole file is.
        if is_flat || nodes.len() <= if open.callers.is_empty() { SMALL_GRAPH } else { SMALL_GROUP } {
            outline.top.members = asked_groups(open, nodes, if is_flat { &[] } else { asked });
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
        let splits_by_scope = nodes.len() > SMALL_GROUP && depth < MAX_NAMED_DEPTH;
        let mut members = match splits_by_scope {
            true => self.by_scope(nodes, scope, depth + 1),
            false => nodes.iter().copied().map(OutlineMember::Node).collect(),
        };
        if depth < MAX_NAMED_DEPTH {
            values::by_path(self.open, &mut members, path, scope, depth + 1);
        }
        members.extend(others);
        let mut row = MemberRow::new(self.open, members, depth + 1);
        folds::fold(&mut row, &|member| self.is_prominent(member));
        let ranks = row.ranks();
        let unwrapped = |member: OutlineMember<'a>| match member.nodes() {
            &[only] => OutlineMember::Node(only),
            _ => member,
        };
        OutlineLevel { scope, path, members: row.members.into_iter().map(unwrapped).collect(), ranks }
    }

    /// A group for each scope directly in `scope`, and the nodes that lie in none of those.
    fn by_scope(&self, nodes: &[NodeId], scope: &str, depth: usize) -> Vec<OutlineMember<'a>> {
        let mut members = Vec::new();
        let mut inner: Vec<(&str, Vec<NodeId>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for &node in nodes {
            let Some(child) = scopes::child(scope, self.scopes[node.index()]) else {
                members.push(OutlineMember::Node(node));
                continue;
            };
            let position = *positions.entry(child).or_insert_with(|| {
                inner.push((child, Vec::new()));
                inner.len() - 1
            });
            inner[position].1.push(node);
        }
        members.extend(inner.into_iter().map(|(child, nodes)| {
            // A scope that holds nothing but one other scope is named after both.
            let path = self.shared_scope(&nodes);
            OutlineMember::group(nodes, child.into(), GroupOrigin::Named, within(scope, path).into(), depth)
        }));
        members
    }
}

fn asked_groups<'a>(open: &OpenGraph, mut nodes: Vec<NodeId>, asked: &[&str]) -> Vec<OutlineMember<'a>> {
    let mut groups = Vec::new();
    for &scope in asked {
        let is_inside =
            |node: &mut NodeId| open.name(*node).strip_prefix(scope).is_some_and(|rest| rest.starts_with('/'));
        let inside: Vec<_> = nodes.extract_if(.., is_inside).collect();
        groups.extend(
            (!inside.is_empty())
                .then(|| OutlineMember::group(inside, scope.into(), GroupOrigin::Named, scope.into(), 1)),
        );
    }
    nodes.into_iter().map(OutlineMember::Node).chain(groups).collect()
}
