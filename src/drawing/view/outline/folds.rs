//! Ways to shorten a long level by grouping its members: by name if possible, and otherwise by position.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::row::{MemberRow, Stretch};
use super::{GroupOrigin, OutlineMember};
use crate::source::CompactSort;

/// A level with no more members than this is not grouped by name.
const FEW: usize = 14;
/// A level with more members is crowded, unless they hold few nodes in all.
const MANY: usize = 28;
const FEW_NODES: usize = 120;
/// A level is too wide to read if it has more members than this for each rank.
const WIDEST: usize = 8;
const MIN_STACK: usize = 4;
const MIN_GAP: usize = 5;
const MIN_RUN: usize = 12;
const MAX_RUNS: usize = 8;

/// What the groups that have only positions to go by must respect.
pub struct Constraints<'c> {
    /// Such a member is left out of them.
    pub is_prominent: &'c dyn Fn(&OutlineMember) -> bool,
    /// The keys that the user has opened or closed. Those that are of runs keep their ends, whatever is edited.
    pub keys: &'c [String],
    /// Whether the lone nodes have no names to be read by, as in a module, and so are better grouped early.
    pub are_nameless: bool,
}

pub fn fold(row: &mut MemberRow, constraints: &Constraints) {
    for numbers in 1..=3 {
        if row.members.len() > FEW {
            row.fold(families(row, numbers));
        }
    }
    row.fold(stacks(row));
    if is_crowded(row) || constraints.are_nameless && row.members.len() > FEW {
        row.fold(gaps(row, constraints.is_prominent));
    }
    if is_crowded(row) {
        row.fold(runs(row, constraints));
    }
}

fn is_crowded(row: &MemberRow) -> bool {
    let count = row.members.len();
    let nodes: usize = row.members.iter().map(|member| member.nodes().len()).sum();
    count > MANY && (nodes > FEW_NODES || count > WIDEST * row.ranks())
}

/// Scopes whose names agree up to their first few numbers: `block_3_expand` and `block_3_add` make `block_3`.
fn families(row: &MemberRow, numbers: usize) -> Vec<Stretch> {
    let stem = |name: &str| {
        let is_digit = |at: usize| name.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let last = (0..name.len()).filter(|&at| is_digit(at) && !is_digit(at + 1)).nth(numbers - 1)?;
        Some(name[..=last].to_owned())
    };
    let stretch =
        |similar: SimilarMembers| Stretch { range: similar.range, origin: GroupOrigin::Named, name: similar.pattern };
    similar_members(row, 2, stem).into_iter().map(stretch).collect()
}

/// Scopes whose names differ only in their numbers.
fn stacks(row: &MemberRow) -> Vec<Stretch> {
    let stretch = |similar: SimilarMembers| Stretch {
        name: span_name(row, &similar.range),
        origin: GroupOrigin::Stack(similar.count),
        range: similar.range,
    };
    similar_members(row, MIN_STACK, |name| Some(without_numbers(name))).into_iter().map(stretch).collect()
}

/// `dense` for both `dense` and `dense_2`.
pub fn without_numbers(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "").trim_end_matches('_').into()
}

/// Members whose names fit one pattern, and the range from the first of them to the last.
struct SimilarMembers {
    pattern: String,
    range: Range<usize>,
    count: usize,
    nodes: usize,
}

/// The sets of at least `fewest` members with one `pattern` that have few other nodes between them.
fn similar_members(row: &MemberRow, fewest: usize, pattern: impl Fn(&str) -> Option<String>) -> Vec<SimilarMembers> {
    let mut all: Vec<SimilarMembers> = Vec::new();
    let mut known = FxHashMap::default();
    let mut nodes_before = vec![0];
    for (at, member) in row.members.iter().enumerate() {
        nodes_before.push(nodes_before[at] + member.nodes().len());
        let Some(pattern) = name_of(member).and_then(|name| pattern(name.split('/').next()?)) else { continue };
        let index = *known.entry(pattern.clone()).or_insert(all.len());
        all.extend((index == all.len()).then_some(SimilarMembers { pattern, range: at..at, count: 0, nodes: 0 }));
        all[index].range.end = at + 1;
        all[index].count += 1;
        all[index].nodes += member.nodes().len();
    }
    let mut taken = 0;
    all.retain(|similar| {
        let others = nodes_before[similar.range.end] - nodes_before[similar.range.start] - similar.nodes;
        let is_kept = similar.count >= fewest && others * 8 <= similar.nodes && similar.range.start >= taken;
        taken = if is_kept { similar.range.end } else { taken };
        is_kept
    });
    all
}

/// The lone nodes before, between and after the groups, such as a training step's weights and its optimiser.
fn gaps(row: &MemberRow, is_prominent: &dyn Fn(&OutlineMember) -> bool) -> Vec<Stretch> {
    let is_lone = |member: &OutlineMember| member.nodes().len() == 1 && !is_prominent(member);
    let (mut stretches, mut start) = (Vec::new(), 0);
    for alike in row.members.chunk_by(|a, b| is_lone(a) && is_lone(b)) {
        if alike.len() >= MIN_GAP {
            stretches.push(Stretch {
                range: start..start + alike.len(),
                origin: GroupOrigin::Run(1, 1),
                name: String::new(),
            });
        }
        start += alike.len();
    }
    stretches
}

/// A few stretches of about equal length, cut where the fewest values are live.
fn runs(row: &MemberRow, &Constraints { is_prominent, keys, .. }: &Constraints) -> Vec<Stretch> {
    let length = row.members.len();
    let count = (length / MIN_RUN).clamp(2, MAX_RUNS);
    let live = live_values(row);
    let cut = |nth: usize| {
        let (even, slack) = (length * nth / count, if nth.is_multiple_of(count) { 0 } else { length / count / 3 });
        (even - slack..=even + slack).min_by_key(|&at| (live[at], at.abs_diff(even))).unwrap_or(even)
    };
    let around_prominent = (0..length).filter(|&at| is_prominent(&row.members[at])).flat_map(|at| [at, at + 1]);
    let kept = row.ranges_of(keys);
    let is_clear =
        |&at: &usize| kept.iter().all(|it| at + length / count / 3 < it.start || at > it.end + length / count / 3);
    let ends = kept.iter().flat_map(|range| [range.start, range.end]).chain([0, length]);
    let mut cuts: Vec<usize> = (1..count).map(cut).filter(is_clear).chain(ends).chain(around_prominent).collect();
    cuts.compact_sort();
    let ranges: Vec<_> = cuts.windows(2).map(|pair| pair[0]..pair[1]).filter(|range| range.len() > 1).collect();
    let count = ranges.len();
    let run = |(range, nth)| Stretch { name: span_name(row, &range), origin: GroupOrigin::Run(nth, count), range };
    ranges.into_iter().zip(1..).map(run).collect()
}

/// For each position, how many members before it have a user at it or after it.
fn live_values(row: &MemberRow) -> Vec<i32> {
    let mut live = vec![0; row.members.len() + 1];
    for &(from, last_user) in row.links.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
        live[from + 1] += 1;
        live[last_user + 1] -= 1;
    }
    (1..live.len()).for_each(|at| live[at] += live[at - 1]);
    live
}

/// `first … last` of the named members, if they hold most of the stretch's nodes.
fn span_name(row: &MemberRow, range: &Range<usize>) -> String {
    let members = &row.members[range.clone()];
    let nodes =
        |named: bool| members.iter().filter(|m| name_of(m).is_some() == named).flat_map(OutlineMember::nodes).count();
    let mut names = members.iter().filter_map(name_of).filter_map(|name| name.split('/').next());
    match (names.next(), names.next_back()) {
        (Some(first), Some(last)) if nodes(true) > nodes(false) => format!("{first} … {last}"),
        _ => String::new(),
    }
}

fn name_of<'m>(member: &'m OutlineMember) -> Option<&'m str> {
    member.as_group().map(|group| group.name.as_str()).filter(|name| !name.is_empty())
}
