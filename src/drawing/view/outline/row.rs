//! The members of one level in topological order. Any stretch of that order can fold into a group without
//! making the picture show a cycle that the graph does not have.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{GroupOrigin, OutlineMember};
use crate::drawing::view::open_graph::OpenGraph;
use crate::graph::NodeId;
use crate::source::CompactSort;

pub struct MemberRow<'a> {
    open: &'a OpenGraph<'a>,
    depth: usize,
    pub members: Vec<OutlineMember<'a>>,
    /// The positions of a producer and a later user. Sorted, and each pair once.
    pub links: Vec<(usize, usize)>,
}

/// Neighbours in a row that become one group.
pub struct Stretch {
    pub range: Range<usize>,
    pub origin: GroupOrigin,
    pub name: String,
}

impl<'a> MemberRow<'a> {
    pub fn new(open: &'a OpenGraph<'a>, members: Vec<OutlineMember<'a>>, depth: usize) -> Self {
        let last_position = |member: &OutlineMember| member.nodes().iter().map(|&node| open.order.position(node)).max();
        let mut members: Vec<_> = members.into_iter().map(|member| (last_position(&member), member)).collect();
        members.compact_sort_by_key(|(position, _)| *position);
        let members: Vec<_> = members.into_iter().map(|(_, member)| member).collect();
        let links = links_between(open, &members);
        let positions = depth_first_positions(members.len(), &links);
        let mut placed: Vec<Option<OutlineMember>> = positions.iter().map(|_| None).collect();
        positions.iter().zip(members).for_each(|(&position, member)| placed[position] = Some(member));
        let mut row = Self { open, depth, members: placed.into_iter().flatten().collect(), links };
        row.move_links(&positions);
        row
    }

    /// How many members the longest chain has.
    pub fn ranks(&self) -> usize {
        let mut ranks = vec![1; self.members.len()];
        self.links.iter().for_each(|&(from, to)| ranks[to] = ranks[to].max(ranks[from] + 1));
        ranks.into_iter().max().unwrap_or(0)
    }

    /// Makes a group of each stretch. They must be in order and apart. One that is the whole row is left as it is.
    pub fn fold(&mut self, stretches: Vec<Stretch>) {
        let count = self.members.len();
        let mut stretches =
            stretches.into_iter().filter(|stretch| (2..count).contains(&stretch.range.len())).peekable();
        if stretches.peek().is_none() {
            return;
        }
        let mut rest = std::mem::take(&mut self.members).into_iter();
        let mut positions = Vec::with_capacity(count);
        while positions.len() < count {
            let stretch = stretches.next_if(|stretch| stretch.range.start == positions.len());
            positions.resize(stretch.as_ref().map_or(positions.len() + 1, |s| s.range.end), self.members.len());
            let member = match stretch {
                Some(stretch) => Some(self.merge(rest.by_ref().take(stretch.range.len()).collect(), stretch)),
                None => rest.next(),
            };
            self.members.extend(member);
        }
        self.move_links(&positions);
    }

    /// The stretches that have one of these keys and lie in no other, apart from the whole row.
    pub fn ranges_of(&self, keys: &[String]) -> Vec<Range<usize>> {
        let members = self.members.iter().take(if keys.iter().any(|key| key.contains("..")) { usize::MAX } else { 0 });
        let positions: FxHashMap<&str, usize> = members.map(|member| self.key_of(member)).zip(0..).collect();
        let range = |key: &String| {
            key.match_indices("..")
                .find_map(|(at, _)| Some(*positions.get(&key[..at])?..positions.get(&key[at + 2..])? + 1))
        };
        let mut ranges: Vec<_> =
            keys.iter().filter_map(range).filter(|it| (2..self.members.len()).contains(&it.len())).collect();
        ranges.compact_sort_by_key(|range| (range.start, usize::MAX - range.end));
        ranges.dedup_by(|later, earlier| later.start < earlier.end);
        ranges
    }

    fn key_of<'m>(&'m self, member: &'m OutlineMember) -> &'m str {
        match member {
            OutlineMember::Node(node) => self.open.name(*node),
            OutlineMember::Group(group) => &group.key,
        }
    }

    fn merge(&self, members: Vec<OutlineMember>, stretch: Stretch) -> OutlineMember<'a> {
        let key = format!("{}..{}", self.key_of(&members[0]), self.key_of(&members[members.len() - 1]));
        let nodes = members.iter().flat_map(OutlineMember::nodes).copied().collect();
        OutlineMember::group(nodes, key, stretch.origin, stretch.name, self.depth)
    }

    fn move_links(&mut self, positions: &[usize]) {
        self.links.iter_mut().for_each(|link| *link = (positions[link.0], positions[link.1]));
        self.links.retain(|(from, to)| from < to);
        self.links.sort_unstable();
        self.links.dedup();
    }
}

/// Each (producer, user) pair of members once, sorted by user and then by producer.
fn links_between(open: &OpenGraph, members: &[OutlineMember]) -> Vec<(usize, usize)> {
    let mut owners = FxHashMap::<NodeId, usize>::default();
    owners.reserve(members.iter().map(|member| member.nodes().len()).sum());
    owners.extend(members.iter().zip(0..).flat_map(|(member, at)| member.nodes().iter().map(move |&node| (node, at))));
    let (mut links, mut last_users) = (Vec::new(), vec![usize::MAX; members.len()]);
    for (to, member) in members.iter().enumerate() {
        let start = links.len();
        for &from in open.producers_of_any(member.nodes().iter().copied()).filter_map(|node| owners.get(&node)) {
            links.extend((from != to && std::mem::replace(&mut last_users[from], to) != to).then_some((from, to)));
        }
        links[start..].sort_unstable();
    }
    links
}

/// Puts each member right after its producers, the latest of them first. That keeps the main path in one piece
/// and a weight beside its user, where the breadth-first order of the step numbers would scatter them.
fn depth_first_positions(count: usize, links: &[(usize, usize)]) -> Vec<usize> {
    let mut has_users = vec![false; count];
    let mut unvisited = vec![0..0; count];
    for (index, &(from, to)) in links.iter().enumerate() {
        has_users[from] = true;
        unvisited[to] = if unvisited[to].is_empty() { index } else { unvisited[to].start }..index + 1;
    }
    let (mut positions, mut seen, mut placed) = (vec![0; count], vec![false; count], 0);
    let mut stack = Vec::new();
    // Members on a cycle may lead to no sink, so all are tried after the sinks.
    for start in (0..count).filter(|&member| !has_users[member]).chain((0..count).rev()) {
        stack.extend((!std::mem::replace(&mut seen[start], true)).then_some(start));
        while let Some(&member) = stack.last() {
            if let Some(link) = unvisited[member].next_back() {
                let producer = links[link].0;
                stack.extend((!std::mem::replace(&mut seen[producer], true)).then_some(producer));
            } else {
                positions[member] = placed;
                placed += 1;
                stack.pop();
            }
        }
    }
    positions
}
