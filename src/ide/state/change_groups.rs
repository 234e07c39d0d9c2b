//! The order in which changes are best read: causes before their consequences, and each Python line's together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::ChangeKind;
use crate::analysis::diff::{Diff, NEW, OLD};
use crate::formats::Document;
use crate::graph::{GraphId, NodeRef, OpKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeRole {
    /// An input of the program has changed.
    Input,
    Other,
    /// Its shape has changed because another has.
    Consequence,
}

pub struct ChangeGroup {
    pub role: ChangeRole,
    /// Empty for the nodes that have no Python line.
    pub line: String,
    /// Each with its position among those of its kind in the [`Diff`].
    pub changes: Vec<(ChangeKind, usize)>,
}

/// Within a role, the line that changes first comes first.
pub fn change_groups(documents: [&Document; 2], diff: &Diff) -> Vec<ChangeGroup> {
    let model = &documents[NEW].model;
    let shape = |side: usize, at: NodeRef| {
        let model = &documents[side].model;
        let outputs = model[at.graph].outputs(at.node, &model[at.graph].typing).iter();
        outputs.map(|&ty| model.describe(ty, 1 << 12)).collect::<Vec<_>>()
    };
    let is_reshaped = |&new: &NodeRef| diff.partner(NEW, new).is_some_and(|old| shape(OLD, old) != shape(NEW, new));
    let reshaped: FxHashSet<NodeRef> =
        diff.changed.iter().copied().filter(|at| documents[NEW].declares_types() && is_reshaped(at)).collect();
    let is_input = |at: &NodeRef| at.graph == GraphId::MAIN && model.node(*at).kind == OpKind::Input;
    let has_new_input = reshaped.iter().any(is_input);
    let is_fed_anew = |at: NodeRef| {
        let mut operands = model[at.graph].inputs(at.node).iter().filter_map(|input| input.node());
        model.node(at).kind == OpKind::Input || operands.any(|node| reshaped.contains(&NodeRef { node, ..at }))
    };

    let lines = documents.map(|document| document.origins().own_lines());
    let (mut groups, mut positions) = (Vec::<ChangeGroup>::new(), FxHashMap::default());
    let kinds = [
        (ChangeKind::Changed, NEW, &diff.changed),
        (ChangeKind::Added, NEW, &diff.added),
        (ChangeKind::Removed, OLD, &diff.removed),
    ];
    for (kind, side, nodes) in kinds {
        for (position, &at) in nodes.iter().enumerate() {
            let role = match kind {
                ChangeKind::Changed if is_input(&at) => ChangeRole::Input,
                ChangeKind::Changed if reshaped.contains(&at) && (has_new_input || is_fed_anew(at)) => {
                    ChangeRole::Consequence
                }
                _ => ChangeRole::Other,
            };
            let frame =
                lines[side].of(at).map(|line| lines[side].frames[line as usize]).filter(|_| role != ChangeRole::Input);
            let group = *positions.entry((role, frame.map(|frame| (&frame.file, frame.line)))).or_insert(groups.len());
            if group == groups.len() {
                groups.push(ChangeGroup {
                    role,
                    line: frame.map(|frame| frame.short_place()).unwrap_or_default(),
                    changes: Vec::new(),
                });
            }
            groups[group].changes.push((kind, position));
        }
    }
    groups.sort_by_key(|group| (group.role, group.line.is_empty()));
    groups
}

impl ChangeGroup {
    /// Empty if it is the only group, and has nothing to say.
    pub fn heading(&self, is_alone: bool) -> String {
        match (self.role, self.line.as_str()) {
            (_, "") if is_alone => String::new(),
            (ChangeRole::Input, _) => "Inputs".into(),
            (ChangeRole::Other, "") => "Other changes".into(),
            (ChangeRole::Other, line) => line.into(),
            (ChangeRole::Consequence, "") => "Shapes that follow".into(),
            (ChangeRole::Consequence, line) => format!("Shapes that follow, at {line}"),
        }
    }
}
