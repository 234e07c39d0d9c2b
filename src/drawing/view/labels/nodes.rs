//! The words in a node's box.

use std::borrow::Cow;

use super::{MAX_NAME_LENGTH, MAX_TITLE_LENGTH, tail, work};
use crate::drawing::view::callees::sole_op;
use crate::drawing::view::loop_state::StatePart;
use crate::drawing::view::open_graph::OpenGraph;
use crate::drawing::view::outline::{OutlineLevel, within};
use crate::drawing::view::parts::ItemLabel;
use crate::graph::jax::{self, Phase};
use crate::graph::{Forwarding, Input, InputKind, Loop, NodeId, OpKind, StateRole, short_op};
use crate::source::wording::{clipped, grouped, printable};

const MAX_VALUE_LENGTH: usize = 14;
const MAX_NOTE_LENGTH: usize = 30;

/// `level` is the one in which the node is drawn.
pub fn of_node<'a>(open: &OpenGraph<'a>, node: NodeId, level: &OutlineLevel) -> ItemLabel<'a> {
    let name = tail(within(level.scope, open.name(node)), MAX_NAME_LENGTH);
    if let Some(known) = open.flow.loop_at(open.at(node)) {
        return of_loop(open, node, known, &name, level);
    }
    let role = open.state.part(node).filter(|part| matches!(part, StatePart::Value(..) | StatePart::Access(_)));
    match (open.label(node), role.map(|part| part.role().name())) {
        (Some(label), role) => {
            let role = role.or(open.is_copy_of_input(node).then(|| short_op(open.op(node))));
            let title = tail(within(level.path, label), MAX_TITLE_LENGTH);
            ItemLabel {
                title,
                note: role.map(|role| format!(" {role}")).unwrap_or_default(),
                detail: held_type(open, node),
            }
        }
        (None, Some(role)) => ItemLabel { title: role.into(), note: String::new(), detail: held_type(open, node) },
        (None, None) if open.op(node).is_empty() => {
            ItemLabel { title: name, note: note(open, node), detail: "".into() }
        }
        (None, None) => {
            ItemLabel { title: title(open, node), note: note(open, node), detail: placed(open, node, level, name) }
        }
    }
}

fn held_type(open: &OpenGraph, node: NodeId) -> Cow<'static, str> {
    let ty = open.model.describe(open.flow.held_type(open.at(node), open.typing, &open.users), MAX_NAME_LENGTH);
    printable(&clipped(&ty, MAX_NAME_LENGTH)).into_owned().into()
}

/// The family that the node is coloured as.
pub fn kind(open: &OpenGraph, node: NodeId) -> OpKind {
    match open.state.part(node) {
        Some(StatePart::Value(..)) => OpKind::Input,
        _ if open.is_given(node) => OpKind::Input,
        _ => open.flow.apparent_kind(open.at(node)),
    }
}

/// A fusion is called after its work, and a call after its function.
fn title<'a>(open: &OpenGraph<'a>, node: NodeId) -> Cow<'a, str> {
    let callee = open.graph.calls(node).first().map(|call| call.callee);
    let own = || tail(short_op(open.op(node)), MAX_TITLE_LENGTH);
    match (open.graph[node].forwarding, callee) {
        (Some(Forwarding::Fusion), Some(callee)) => work::of_fusion(open.flow, callee).map_or_else(own, Cow::from),
        (Some(Forwarding::Call), Some(callee)) => {
            let function = work::function_name(&open.model.names[open.model[callee].name]);
            if function.is_empty() || function.contains('/') { own() } else { tail(function, MAX_TITLE_LENGTH) }
        }
        _ => own(),
    }
}

fn note(open: &OpenGraph, node: NodeId) -> String {
    let calls = open.graph.calls(node);
    let is_named_after_callee = match open.graph[node].forwarding {
        Some(Forwarding::Fusion) => return String::new(),
        Some(Forwarding::Call) => {
            calls.first().is_some_and(|call| open.model[call.callee].name == open.graph[node].caption)
        }
        _ => false,
    };
    let caption = if is_named_after_callee { "" } else { &open.model.names[open.graph[node].caption] };
    let reducer = sole_op(open.model, calls).map(short_op).filter(|op| *op != caption);
    let mut note = operands(open, node);
    for word in [caption].into_iter().chain(reducer).filter(|word| !word.is_empty()) {
        note = format!("{note} {word}");
    }
    printable(&clipped(&note, MAX_NOTE_LENGTH)).into_owned()
}

/// `(·, 0.5)`, if any operand is inlined. A loop's counter is `i`.
fn operands(open: &OpenGraph, node: NodeId) -> String {
    let inputs = open.graph.inputs(node).iter().filter(|input| input.kind != InputKind::Control);
    let written = |input: &Input| match (input.node()?, open.inlined(input.node()?)) {
        (_, Some(constant)) => Some(&open.model.names[open.graph[constant].caption]),
        (operand, None) if !open.plumbing.hides(operand) || !open.state.is_counting(operand) => None,
        (operand, None) => Some(if open.state.part(operand) == Some(StatePart::Index) { "f(i)" } else { "i" }),
    };
    if !inputs.clone().any(|input| written(input).is_some()) {
        return String::new();
    }
    let operand = |input| match written(input) {
        None => "·".into(),
        Some("") => "const".into(),
        Some(value) => clipped(value, MAX_VALUE_LENGTH),
    };
    format!("({})", inputs.take(MAX_NOTE_LENGTH).map(operand).collect::<Vec<_>>().join(", "))
}

/// The name, after what the node's scope says beyond that of its level, unless the name says it too.
fn placed<'a>(open: &OpenGraph, node: NodeId, level: &OutlineLevel, name: Cow<'a, str>) -> Cow<'a, str> {
    let scope = &open.model.names[open.graph[node].scope];
    let Some(rest) =
        scope.strip_prefix(level.scope).filter(|_| !level.scope.is_empty() && !open.name(node).starts_with(scope))
    else {
        return name;
    };
    let recomputed = Phase::of(rest).filter(|&phase| phase == Phase::Recomputed).map(Phase::name);
    let part = rest.split('/').take_while(|part| !part.contains("jit(")).flat_map(jax::own_parts).next();
    let words: Vec<Cow<str>> = recomputed.into_iter().chain(part).map(|word| tail(word, MAX_VALUE_LENGTH)).collect();
    if words.is_empty() { name } else { format!("{} · {name}", words.join(" ")).into() }
}

/// `layers ×12`, over `while.3 · 1 carried, 16 sliced`.
fn of_loop<'a>(open: &OpenGraph<'a>, node: NodeId, known: &Loop, name: &str, level: &OutlineLevel) -> ItemLabel<'a> {
    let title = work::of_body(open.flow, open.at(node), known).unwrap_or(short_op(open.op(node)));
    let count = |role| known.roles.iter().filter(|&&own| own == role).count();
    let roles = [StateRole::Carried, StateRole::Sliced, StateRole::Stacked].into_iter().filter(|&role| count(role) > 0);
    let roles: Vec<String> = roles.map(|role| format!("{} {}", grouped(count(role)), role.name())).collect();
    let phase = Phase::of(&open.model.names[open.graph[node].scope]).filter(|_| Phase::of(level.scope).is_none());
    let parts = [phase.map_or("", Phase::name), name, &roles.join(", ")];
    ItemLabel {
        title: tail(title, MAX_TITLE_LENGTH),
        note: format!(" ×{}", work::trips(known)),
        detail: parts
            .into_iter()
            .filter(|part| part.contains(char::is_alphabetic))
            .collect::<Vec<_>>()
            .join(" · ")
            .into(),
    }
}
