//! Finds cycles and words them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Graph, Names, NodeId, Order, Use, Users};
use crate::source::wording::{counted, grouped};
use crate::source::{CompactSort, Diagnostic, codes};

/// Edges that a search for shorter cycles may visit, per graph, once each knot has had its first search.
const SEARCH_BUDGET: usize = 5_000_000;

/// One error for each knot of cycles, with a label on every edge of its shortest one.
pub fn cycle_errors(graph: &Graph, names: &Names) -> Vec<Diagnostic> {
    let error = |cycle: Vec<Use>| {
        let path: Vec<&str> = cycle.iter().map(|edge| &names[graph[edge.user].name]).collect();
        let message = format!("cycle of {}: {}", counted(path.len(), "node"), round_trip(&path));
        let mut error = Diagnostic::error(codes::CYCLE, message).hint("remove or redirect one of these edges");
        for (index, edge) in cycle.iter().enumerate() {
            let span = graph.inputs(edge.user)[edge.input as usize].span;
            let label = format!("`{}` waits for `{}`", path[index], path[(index + path.len() - 1) % path.len()]);
            error = if index == 0 { error.primary(span, label) } else { error.secondary(span, label) };
            error = error.node(path[index]);
        }
        error
    };
    shortest_cycles(graph).into_iter().map(error).collect()
}

/// `a → b → a`, with the middle of a long path left out.
pub fn round_trip(path: &[&str]) -> String {
    let middle = match path {
        [start @ .., last] if path.len() > 12 => {
            format!("{} → ({} more) → {last}", start[..8].join(" → "), grouped(path.len() - 9))
        }
        _ => path.join(" → "),
    };
    format!("{middle} → {}", path[0])
}

/// The shortest cycle in each strongly connected component, as its edges in the direction of flow, starting
/// with the edge into the node that is written first.
pub fn shortest_cycles(graph: &Graph) -> Vec<Vec<Use>> {
    let points_backwards = |node| graph.inputs(node).iter().any(|input| input.prerequisite() >= Some(node));
    // Every cycle has an edge that runs against source order, and most files have none.
    let suspects: Vec<NodeId> = graph.ids().filter(|&node| points_backwards(node)).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let users = Users::new(graph);
    let knots = components(graph, &users, Order::new(graph, &users).blocked());

    let mut budget = SEARCH_BUDGET;
    let mut shortest: FxHashMap<NodeId, Vec<Use>> = FxHashMap::default();
    for start in suspects {
        let Some(knot) = knots[start.index()] else { continue };
        let to_beat = shortest.get(&knot).map_or(usize::MAX, Vec::len);
        if budget > 0 || to_beat == usize::MAX {
            let within = |node: NodeId| knots[node.index()] == Some(knot);
            shortest.extend(cycle_through(graph, start, within, to_beat, &mut budget).map(|cycle| (knot, cycle)));
        }
    }
    let mut cycles: Vec<Vec<Use>> = shortest.into_values().collect();
    for cycle in &mut cycles {
        let first = (0..cycle.len()).min_by_key(|&index| cycle[index].user);
        cycle.rotate_left(first.unwrap_or(0));
    }
    cycles.compact_sort_by_key(|cycle| cycle[0].user);
    cycles
}

/// Searches breadth first, against the flow, for a way back to `start` of fewer than `to_beat` edges.
fn cycle_through(
    graph: &Graph,
    start: NodeId,
    within: impl Fn(NodeId) -> bool,
    to_beat: usize,
    budget: &mut usize,
) -> Option<Vec<Use>> {
    let mut onward: FxHashMap<NodeId, Use> = FxHashMap::default();
    let mut queue = VecDeque::from([(start, 1)]);
    while let Some((user, length)) = queue.pop_front().filter(|&(_, length)| length < to_beat) {
        *budget = budget.saturating_sub(graph.inputs(user).len());
        for (input, index) in graph.inputs(user).iter().zip(0..) {
            let Some(producer) = input.prerequisite().filter(|&node| within(node)) else { continue };
            let edge = Use { user, input: index };
            if producer == start {
                return Some(std::iter::successors(Some(edge), |edge| onward.get(&edge.user).copied()).collect());
            }
            onward.entry(producer).or_insert_with(|| {
                queue.push_back((producer, length + 1));
                edge
            });
        }
    }
    None
}

/// For each of the `blocked` nodes, a node that stands for its strongly connected component (Kosaraju).
fn components(graph: &Graph, users: &Users, blocked: &[NodeId]) -> Vec<Option<NodeId>> {
    let mut unvisited = vec![false; graph.nodes().len()];
    blocked.iter().for_each(|node| unvisited[node.index()] = true);
    let mut finished = Vec::with_capacity(blocked.len());
    let mut stack: Vec<(NodeId, bool)> = blocked.iter().map(|&node| (node, false)).collect();
    while let Some((node, is_leaving)) = stack.pop() {
        if is_leaving {
            finished.push(node);
        } else if std::mem::take(&mut unvisited[node.index()]) {
            stack.push((node, true));
            stack.extend(graph.inputs(node).iter().filter_map(|input| Some((input.prerequisite()?, false))));
        }
    }

    let mut leaders = vec![None; graph.nodes().len()];
    for &leader in finished.iter().rev() {
        let mut pending = vec![leader];
        while let Some(node) = pending.pop() {
            if leaders[node.index()].is_none() {
                leaders[node.index()] = Some(leader);
                let binds = |edge: &&Use| graph.inputs(edge.user)[edge.input as usize].prerequisite().is_some();
                pending.extend(users.of(node).iter().filter(binds).map(|edge| edge.user));
            }
        }
    }
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::testing::{model_of, model_with_edges};

    fn messages(sketch: &str) -> Vec<String> {
        let model = model_of(sketch);
        cycle_errors(&model.graphs[0], &model.names).into_iter().map(|error| error.message).collect()
    }

    #[test]
    fn each_knot_gives_its_shortest_cycle_once() {
        assert_eq!(
            messages("a: e; b: a; c: b ^d; d: c; e: d; f: e; g: f g"),
            ["cycle of 2 nodes: c → d → c", "cycle of 1 node: g → g"]
        );
    }

    #[test]
    fn the_path_follows_the_flow() {
        assert_eq!(messages("a: c; b: a; c: b"), ["cycle of 3 nodes: a → b → c → a"]);
    }

    #[test]
    fn a_loop_and_a_forward_reference_are_not_cycles() {
        assert!(messages("z: n; m: a ~n; n: m; a").is_empty());
    }

    #[test]
    fn a_huge_ring_written_backwards_is_found() {
        let edges: Vec<_> = (0..50_000).map(|node| ((node + 1) % 50_000, node)).collect();
        let cycles = shortest_cycles(&model_with_edges(50_000, &edges).graphs[0]);
        assert_eq!(cycles.iter().map(Vec::len).collect::<Vec<_>>(), [50_000]);
    }
}
