//! Groups of nodes that stand for values and do no work: parameters by their paths, and a loop's state by its roles.

use std::collections::BTreeMap;

use super::{GroupOrigin, OutlineMember, scopes};
use crate::drawing::view::open_graph::OpenGraph;
use crate::graph::{Forwarding, NodeId, OpKind, StateRole};

/// No more values than this are shown one by one.
const FEW_NAMED: usize = 6;
/// The same for the leaves of a tree, where they would stand among nodes that work.
const FEW_AMONG_OTHERS: usize = 3;
const FEW_OF_A_ROLE: usize = 2;
const FEW_CARRIED: usize = 6;

/// Takes the nodes of each role that has many out of `nodes`.
pub fn by_role<'a>(open: &OpenGraph, nodes: &mut Vec<NodeId>) -> Vec<OutlineMember<'a>> {
    let role_of = |node| open.state.part(node).map(|part| part.role());
    let mut groups = Vec::new();
    for role in StateRole::ALL.into_iter().filter(|_| open.is_in_loop()) {
        let few = if role == StateRole::Carried { FEW_CARRIED } else { FEW_OF_A_ROLE };
        if nodes.iter().filter(|&&node| role_of(node) == Some(role)).count() > few {
            let taken = nodes.extract_if(.., |node| role_of(*node) == Some(role)).collect();
            groups.push(OutlineMember::group(
                taken,
                format!("={}", role.name()),
                GroupOrigin::Values,
                role.name().into(),
                1,
            ));
        }
    }
    groups
}

/// The path that all the nodes share, if all are named values.
pub fn shared_path<'a>(open: &OpenGraph<'a>, nodes: &[NodeId]) -> &'a str {
    let mut folders = nodes.iter().map(|&node| folder(open, node));
    let first = folders.next().flatten();
    first
        .and_then(|first| folders.try_fold(first, |all, folder| Some(scopes::shared(all, folder?))))
        .unwrap_or_default()
}

/// Puts the named values among `members` into a group for each path directly in `path`. `key` tells the level apart.
pub fn by_path<'a>(open: &OpenGraph<'a>, members: &mut Vec<OutlineMember<'a>>, path: &str, key: &str, depth: usize) {
    let child = |member: &OutlineMember| match *member {
        OutlineMember::Node(node) => scopes::child(path, folder(open, node)?),
        OutlineMember::Group(_) => None,
    };
    let named = members.iter().filter(|member| child(member).is_some()).count();
    if named <= if path.is_empty() { FEW_AMONG_OTHERS } else { FEW_NAMED } {
        return;
    }
    let mut children: BTreeMap<&str, Vec<NodeId>> = BTreeMap::new();
    members.retain(|member| {
        child(member).map(|child| children.entry(child).or_default().extend(member.nodes())).is_none()
    });
    members.extend(children.into_iter().map(|(child, nodes)| {
        if let [only] = nodes[..] {
            return OutlineMember::Node(only);
        }
        let name = scopes::within(path, shared_path(open, &nodes)).into();
        OutlineMember::group(nodes, format!("{key}={child}"), GroupOrigin::Values, name, depth)
    }));
}

/// A named value's path, without its last part.
fn folder<'a>(open: &OpenGraph<'a>, node: NodeId) -> Option<&'a str> {
    let is_value = open.graph[node].kind == OpKind::Input
        || matches!(open.graph[node].forwarding, Some(Forwarding::Return | Forwarding::Copy));
    let label = (is_value || open.state.part(node).is_some()).then(|| open.label(node))??;
    Some(label.rsplit_once('/').map_or("", |(folder, _)| folder))
}
