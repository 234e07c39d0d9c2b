//! The words and the bar in a group's box.

use super::{MAX_TITLE_LENGTH, kind, tail, work};
use crate::drawing::view::loop_state::StatePart;
use crate::drawing::view::open_graph::OpenGraph;
use crate::drawing::view::outline::{Group, GroupOrigin, OutlineLevel, OutlineMember};
use crate::drawing::view::parts::ItemLabel;
use crate::graph::jax::{self, Phase};
use crate::graph::{Forwarding, NodeId, OpKind, OriginSource};
use crate::source::wording::{clipped, counted, grouped, printable};

/// In percent of the nodes.
const MOST: usize = 45;
const NEARLY_ALL: usize = 90;

/// `level` is the one in which the group is drawn.
pub fn of_group(
    open: &OpenGraph,
    group: &Group,
    level: &OutlineLevel,
    python: Option<&dyn OriginSource>,
) -> ItemLabel<'static> {
    let (mut note, detail) = match group.origin {
        GroupOrigin::Stack(count) => (format!(" ×{}", grouped(count)), size(open, group)),
        GroupOrigin::Run(nth, count) if count > 1 && group.name.is_empty() => {
            (format!(" {nth}/{count}"), size(open, group))
        }
        GroupOrigin::Named | GroupOrigin::Run(..) => (String::new(), size(open, group)),
        GroupOrigin::Values => {
            let values = group
                .nodes
                .iter()
                .filter(|&&node| open.state.part(node) != Some(StatePart::Reshaping) && !open.is_copy_of_input(node));
            (String::new(), counted(values.count(), "value"))
        }
    };
    let title = match group.name.split_once(" … ") {
        Some((first, last)) => span(&jax::plain_scope(first), &jax::plain_scope(last)),
        None if group.name.is_empty() => nameless(open, &group.nodes, level, python),
        None => match (jax::plain_scope(&group.name), Phase::of(&group.name)) {
            (scope, Some(phase)) if scope.is_empty() => match python_function(open, &group.nodes, level, python) {
                Some(function) if phase != Phase::Recomputed => {
                    note = format!(" {}", phase.name());
                    function
                }
                _ => phase.name().into(),
            },
            (scope, phase) => {
                note += &phase.map(|phase| format!(" {}", phase.name())).unwrap_or_default();
                tail(&scope, MAX_TITLE_LENGTH).into_owned()
            }
        },
    };
    ItemLabel { title: title.into(), note, detail: detail.into() }
}

/// `40 nodes · loop ×12`
fn size(open: &OpenGraph, group: &Group) -> String {
    let nodes = counted(group.nodes.len(), "node");
    let loops = group.nodes.iter().filter(|&&node| open.graph[node].forwarding == Some(Forwarding::Loop));
    match Vec::from_iter(loops.filter_map(|&node| open.flow.loop_at(open.at(node))))[..] {
        [] => nodes,
        [only] => format!("{nodes} · loop ×{}", work::trips(only)),
        ref several => format!("{nodes} · {}", counted(several.len(), "loop")),
    }
}

/// Its Python function or its heaviest ops, or with no ops the first name and the last.
fn nameless(open: &OpenGraph, nodes: &[NodeId], level: &OutlineLevel, python: Option<&dyn OriginSource>) -> String {
    match nodes {
        &[first, .., last] if open.op(first).is_empty() => span(open.name(first), open.name(last)),
        _ => python_function(open, nodes, level, python)
            .unwrap_or_else(|| work::of_stretch(open.flow, nodes.iter().map(|&node| open.at(node)))),
    }
}

/// The innermost function that made most of the nodes, unless it made all of their level.
fn python_function(
    open: &OpenGraph,
    nodes: &[NodeId],
    level: &OutlineLevel,
    python: Option<&dyn OriginSource>,
) -> Option<String> {
    let origins = python?.origins();
    let own = work::python_functions(origins, nodes.iter().map(|&node| open.at(node)), MOST);
    let siblings = level.members.iter().flat_map(OutlineMember::nodes).filter(|_| !own.is_empty());
    let common =
        work::python_functions(origins, Vec::from_iter(siblings.map(|&node| open.at(node))).into_iter(), NEARLY_ALL);
    let beyond = own.iter().zip(0..).filter(|&(function, depth)| common.get(depth) != Some(function));
    let name = beyond.map(|(function, _)| work::python_name(function)).filter(|name| !name.is_empty()).last()?;
    Some(printable(&clipped(&name, MAX_TITLE_LENGTH)).into_owned())
}

fn span(first: &str, last: &str) -> String {
    let room = MAX_TITLE_LENGTH / 2;
    format!("{} … {}", printable(&clipped(first, room)).trim_end_matches('…'), tail(last, room).trim_start_matches('…'))
}

/// How much of `nodes` each kind makes up, out of 255. A kind that is there at all gets a visible share.
pub fn mix(open: &OpenGraph, nodes: &[NodeId]) -> [u8; OpKind::ALL.len()] {
    let mut counts = [0_u64; OpKind::ALL.len()];
    nodes.iter().for_each(|&node| counts[kind(open, node) as usize] += 1);
    counts.map(|count| if count == 0 { 0 } else { (count * 255 / nodes.len() as u64).max(6) as u8 })
}
