//! What a comparison looks at: a node's attributes, whichever syntax they are written in.

use std::hash::{Hash, Hasher};

use super::attributes::Dictionary;
use super::literal;
use super::outline::{Member, MlirModule, RESULT_NAME, sole_op};
use super::syntax::{MlirAttribute, NamedAttribute};
use crate::formats::{ComparedAttribute, Digest};
use crate::graph::NodeRef;
use crate::source::CompactSort;

/// Aliases can make an attribute far larger than its text, so only this many of its parts are looked at.
const MAX_PARTS: usize = 10_000;

pub fn of_node(module: &MlirModule, text: &str, node: NodeRef, visit: &mut dyn FnMut(ComparedAttribute)) {
    let mut give =
        |name: &str, value: &str| visit(ComparedAttribute { name, digest: Digest::of(value), value: &|| value.into() });
    let op = module.op(node);
    match (module.member(node), op) {
        (Member::Result { index, .. }, _) => give("number", &index.to_string()),
        (_, Some(op)) if op.is_argument => give("number", &node.node.0.to_string()),
        (_, Some(op)) if op.family() == "reduce" => {
            sole_op(&module.file, text, op).into_iter().for_each(|name| give("applies", name))
        }
        _ => {}
    }
    // A callee is compared as a graph, whatever its name.
    let has_callee = op.and_then(|op| op.callee).is_some_and(|callee| {
        module.file.op(callee).regions.iter().any(|&body| module.graph_ids[body as usize].is_some())
    });
    let is_ignored = |key: &str| {
        matches!(key, "applies" | "jax.arg_info" | RESULT_NAME)
            || has_callee && matches!(key, "callee" | "decomposition")
    };
    module.dictionary(text, node).into_iter().for_each(|attributes| of_dictionary(attributes, &is_ignored, visit));
}

pub fn of_dictionary(
    attributes: Dictionary,
    is_ignored: &dyn Fn(&str) -> bool,
    visit: &mut dyn FnMut(ComparedAttribute),
) {
    for entry in attributes.entries.iter().filter(|entry| !is_default(attributes, entry)) {
        let name = entry.key(attributes.text);
        if !is_ignored(name) {
            visit(ComparedAttribute { name, digest: digest(attributes, entry), value: &|| attributes.shown(entry) });
        }
    }
}

/// Whether leaving the attribute out would mean the same.
fn is_default(attributes: Dictionary, entry: &NamedAttribute) -> bool {
    let numbers = |rows: super::syntax::RowRange| attributes.file.integers[rows.range()].iter();
    match (entry.key(attributes.text), entry.value) {
        (
            "window_strides" | "lhs_dilation" | "rhs_dilation" | "base_dilations" | "window_dilations",
            MlirAttribute::Array(rows, _),
        ) => numbers(rows).all(|&number| number == 1),
        ("window_reversal", MlirAttribute::Array(rows, _)) => numbers(rows).all(|&number| number == 0),
        ("precision_config", list) => {
            attributes.inside(list).entries.iter().all(|item| matches!(item.value, MlirAttribute::Case(_, "DEFAULT")))
        }
        (
            "lower" | "indices_are_sorted" | "unique_indices" | "has_side_effect" | "is_stable",
            MlirAttribute::Bool(is_set),
        ) => !is_set,
        (_, MlirAttribute::Array(rows, _)) => rows.range().is_empty(),
        _ => false,
    }
}

fn digest(attributes: Dictionary, entry: &NamedAttribute) -> u64 {
    use MlirAttribute::*;
    let (text, mut digest, mut pending) = (attributes.text, Digest::default(), vec![entry]);
    if entry.key(text) == "padding" {
        return Digest::of(attributes.padding());
    }
    for _ in 0..MAX_PARTS {
        let Some(entry) = pending.pop() else { break };
        entry.key(text).hash(&mut digest);
        match entry.value {
            Unit => {}
            Bool(flag) => flag.hash(&mut digest),
            Integer(number, _) => number.hash(&mut digest),
            Float(number, _) if !number.is_nan() => number.to_bits().hash(&mut digest),
            String(span) | Symbol(span) => span.text(text).hash(&mut digest),
            Case(_, case) => case.hash(&mut digest),
            Type(ty) => attributes.file.types.spelling(ty).hash(&mut digest),
            Array(rows, _) => attributes.file.integers[rows.range()].hash(&mut digest),
            Elements(body, _) => literal::tokens(body.text(text)).for_each(|token| hash_token(token, &mut digest)),
            List(rows) | Dictionary(rows) | Record(_, rows) => {
                let (first, parts) = (pending.len(), &attributes.file.attributes[rows.range()]);
                pending.extend(
                    parts
                        .iter()
                        .take(MAX_PARTS)
                        .filter(|part| matches!(entry.value, List(_)) || !is_default(attributes, part)),
                );
                (pending.len() - first).hash(&mut digest);
                // The axes of a mesh are in an order that matters.
                if !matches!(entry.value, List(_) | Record("axes", _)) {
                    pending[first..].compact_sort_by_key(|part| part.key(text));
                }
            }
            Float(..) | Other => {
                entry.value_span().text(text).split_whitespace().for_each(|word| digest.write(word.as_bytes()))
            }
        }
    }
    digest.finish()
}

/// Takes `1.000000e+00` for `1.0`.
fn hash_token(token: &str, digest: &mut Digest) {
    match token.parse::<f64>() {
        Ok(number) if token.contains('.') => number.to_bits().hash(digest),
        _ => token.hash(digest),
    }
}
