//! Which nodes are folded into edges, because they only name, pack or count values.
//!
//! A folded node has no part in the groups. It belongs to a neighbour that has a box, its host, and is drawn beside
//! that when it has a fault or is wanted. So neither a search nor a slip in typing regroups the drawing.

use super::indexed_graph::IndexedGraph;
use super::loop_state::StatePart;
use crate::graph::{Forwarding, InputKind, NodeId, StateRole};
use crate::source::CompactSort;

/// Every so many nodes of a chain keep their box, so that following an edge through it takes a bounded time.
const MAX_CHAIN: u8 = 8;
/// A tuple that more nodes than this take whole keeps its box, since each would get an edge for every element.
const MAX_TAKERS: usize = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Presence {
    #[default]
    Boxed,
    /// Edges pass through it.
    Folded,
    /// Its edges are left out with it.
    Omitted,
}

#[derive(Default)]
pub struct Plumbing {
    /// Empty if nothing is folded.
    presence: Vec<Presence>,
    hosts: Vec<Option<NodeId>>,
    /// Each host with a node that belongs to it. Sorted.
    guests: Vec<(NodeId, NodeId)>,
}

impl Plumbing {
    /// `is_fed` says whether the caller has an edge for a parameter to take over.
    pub fn new(open: &IndexedGraph, is_fed: &dyn Fn(u32) -> bool) -> Self {
        let count = open.graph.nodes().len();
        let (mut presence, mut chains) = (vec![Presence::Boxed; count], vec![0; count]);
        for &node in open.order.ordered().iter().filter(|&&node| open.is_shown(node) && !open.is_kept(node)) {
            let own = presence_of(open, node, is_fed, &presence);
            let chain = || open.graph.inputs(node).iter().filter_map(|it| Some(chains[it.node()?.index()])).max();
            match own {
                Presence::Folded if let chain @ ..MAX_CHAIN = chain().unwrap_or(0) => {
                    (presence[node.index()], chains[node.index()]) = (own, chain + 1);
                }
                Presence::Omitted => presence[node.index()] = own,
                _ => {}
            }
        }
        Self { presence, ..Self::default() }
    }

    /// Finds each folded node a host, once it is known which constants have a box. One that has none gets its box back.
    pub fn lodge(&mut self, open: &IndexedGraph, inlined: &[Option<NodeId>]) {
        let folded: Vec<NodeId> = open.order.ordered().iter().copied().filter(|&node| self.hides(node)).collect();
        let is_host = |node: NodeId| !self.hides(node) && open.is_shown(node) && inlined[node.index()].is_none();
        let mut hosts: Vec<Option<NodeId>> = open.graph.ids().map(|node| is_host(node).then_some(node)).collect();
        let of_producers =
            |hosts: &[Option<NodeId>], node| open.graph.inputs(node).iter().find_map(|it| hosts[it.node()?.index()]);
        let of_users =
            |hosts: &[Option<NodeId>], node| open.users.of(node).iter().find_map(|it| hosts[it.user.index()]);
        for &node in folded.iter().filter(|&&node| open.graph[node].forwarding != Some(Forwarding::Tuple)) {
            hosts[node.index()] = of_producers(&hosts, node);
        }
        folded
            .iter()
            .rev()
            .for_each(|&node| hosts[node.index()] = hosts[node.index()].or_else(|| of_users(&hosts, node)));
        let any = open.graph.ids().find(|&node| is_host(node));
        for &node in &folded {
            hosts[node.index()] = hosts[node.index()].or_else(|| of_producers(&hosts, node)).or(any);
            match hosts[node.index()] {
                Some(host) => self.guests.push((host, node)),
                None => self.presence[node.index()] = Presence::Boxed,
            }
        }
        self.guests.compact_sort();
        self.hosts = hosts;
    }

    pub fn presence(&self, node: NodeId) -> Presence {
        self.presence.get(node.index()).copied().unwrap_or_default()
    }

    pub fn hides(&self, node: NodeId) -> bool {
        self.presence(node) != Presence::Boxed
    }

    pub fn host(&self, node: NodeId) -> Option<NodeId> {
        self.hosts.get(node.index()).copied().flatten().filter(|_| self.hides(node))
    }

    pub fn guests(&self, host: NodeId) -> impl Iterator<Item = NodeId> {
        let from_here = self.guests[self.guests.partition_point(|pair| pair.0 < host)..].iter();
        from_here.take_while(move |pair| pair.0 == host).map(|pair| pair.1)
    }
}

/// `known` has those of the nodes before it.
fn presence_of(open: &IndexedGraph, node: NodeId, is_fed: &dyn Fn(u32) -> bool, known: &[Presence]) -> Presence {
    let (graph, uses) = (open.graph, open.users.of(node));
    let users = || uses.iter().map(|edge| edge.user);
    let has_control = || graph.inputs(node).iter().any(|input| input.kind == InputKind::Control);
    let when = |holds: bool, presence| if holds { presence } else { Presence::Boxed };
    if open.state.is_counting(node) {
        return Presence::Omitted;
    }
    if let Some(StatePart::Value(role, _)) = open.state.part(node) {
        // Its box is that of what slices or stacks it. A value that is only handed on needs none.
        let is_covered = |user| open.state.part(user) == Some(StatePart::Access(role)) || open.is_result(user);
        return when(
            role != StateRole::Carried && users().all(is_covered) || uses.is_empty() && !open.is_result(node),
            Presence::Omitted,
        );
    }
    let Some(forwarding) = graph[node].forwarding.filter(|_| open.state.part(node).is_none()) else {
        // What a function's results wait for, so that its side effects happen.
        let is_barrier = graph.output_rows(node).is_empty() && !uses.is_empty() && !graph.inputs(node).is_empty();
        let is_ending = |user| graph[user].forwarding == Some(Forwarding::Identity) && open.is_result(user);
        return when(is_barrier && graph.operand(node, 0).is_none() && users().all(is_ending), Presence::Omitted);
    };
    let leads_on = !uses.is_empty() || open.is_result(node);
    let is_element = |user: NodeId| matches!(graph[user].forwarding, Some(Forwarding::Element(_)));
    match forwarding {
        Forwarding::Parameter(position) if is_fed(position) => when(!open.is_weight(node), Presence::Folded),
        // Its elements stand for it.
        Forwarding::Parameter(_) => {
            when(users().all(is_element) && (open.is_in_loop() || !uses.is_empty()), Presence::Omitted)
        }
        Forwarding::Element(_)
            if graph.operand(node, 0).is_some_and(|it| known[it.node.index()] == Presence::Omitted) =>
        {
            Presence::Boxed
        }
        Forwarding::Element(_) => when(!has_control() && (leads_on || !open.is_traced()), Presence::Folded),
        Forwarding::Identity => when(leads_on && (!has_control() || open.is_result(node)), Presence::Folded),
        Forwarding::Tuple | Forwarding::Return => when(
            leads_on && !has_control() && users().filter(|&user| !is_element(user)).count() <= MAX_TAKERS,
            Presence::Folded,
        ),
        _ => Presence::Boxed,
    }
}
