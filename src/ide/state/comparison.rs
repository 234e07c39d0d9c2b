//! The document beside an earlier one. Both are drawn as one model, in which the document's own ids hold.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cost_cache::CostCache;
use crate::analysis::diff::{Diff, Fate, Merged, NEW, differences};
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::analysis::query::{Catalogue, Columns};
use crate::formats::Document;
use crate::graph::{CallFrame, Model, NodeRef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeCount {
    pub added: usize,
    pub removed: usize,
    /// Nodes, and the file's own attributes as one more.
    pub changed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

pub struct Comparison {
    pub old: Document,
    pub old_costs: CostCache,
    pub diff: Diff,
    pub merged: Merged,
}

/// The model that is drawn: the document's own or, in a comparison, the merged one.
pub fn drawn_model<'a>(document: &'a Document, comparison: &'a Option<Comparison>) -> &'a Model {
    comparison.as_ref().map_or(&document.model, |comparison| &comparison.merged.model)
}

/// The nodes of the drawn model, to be searched.
pub fn catalogue<'a>(
    document: &'a Document,
    comparison: &'a Option<Comparison>,
    columns: &'a Columns,
) -> Catalogue<'a> {
    match comparison {
        Some(Comparison { old, merged, .. }) => Catalogue::of_comparison([old, document], merged, columns),
        None => Catalogue::new(document, columns),
    }
}

/// A graph of the drawn model without its removed nodes. `None` if it was removed itself.
pub fn in_document<'a>(document: &'a Document, frame: CallFrame<'a>) -> Option<CallFrame<'a>> {
    (frame.id.index() < document.model.graphs.len()).then_some(CallFrame { model: &document.model, ..frame })
}

impl Comparison {
    pub fn new(old: Document, new: &Document) -> Self {
        let diff = Diff::new([&old, new]);
        Self { merged: Merged::new([&old.model, &new.model], &diff), old, old_costs: CostCache::default(), diff }
    }

    /// The node of the merged model at a position among the changes of one kind.
    pub fn node(&self, kind: ChangeKind, position: usize) -> NodeRef {
        match kind {
            ChangeKind::Added => self.diff.added[position],
            ChangeKind::Removed => self.merged.place_of(self.diff.removed[position]),
            ChangeKind::Changed => self.diff.changed[position],
        }
    }

    /// How a node of the merged model has changed, and the remarks on that.
    pub fn change_of(&self, document: &Document, at: NodeRef) -> Option<(ChangeKind, Vec<String>)> {
        let change = self.changes().find(|&(_, other)| other == at)?;
        Some((change.0, self.remarks(document, &[change]).pop()?))
    }

    /// For each of these changes, how the node differs or where it went.
    pub fn remarks(&self, document: &Document, changes: &[(ChangeKind, NodeRef)]) -> Vec<Vec<String>> {
        let changed = changes.iter().filter(|(change, _)| *change == ChangeKind::Changed);
        let mut changed: Vec<_> = changed.map(|&(_, at)| at).collect();
        changed.sort_unstable_by_key(|at| (at.graph, at.node));
        let differences: FxHashMap<_, _> =
            changed.iter().zip(differences([&self.old, document], &self.diff, &changed)).collect();
        let remarks = |&(change, at): &(ChangeKind, NodeRef)| match change {
            ChangeKind::Changed => differences.get(&at).into_iter().flatten().map(ToString::to_string).collect(),
            _ => Vec::from_iter(self.departure(document, at).map(|fate| fate.describe(&document.model))),
        };
        changes.iter().map(remarks).collect()
    }

    /// Where a removed node of the merged model lives on, if it does.
    pub fn departure(&self, document: &Document, at: NodeRef) -> Option<Fate> {
        Some(self.diff.fate([&self.old, document], self.merged.removed(at)?)).filter(|&fate| fate != Fate::Removed)
    }

    /// What a node of the document was called, if that was something else.
    pub fn former_name(&self, document: &Document, at: NodeRef) -> Option<String> {
        let (old, model) = (self.diff.partner(NEW, at)?, &self.old.model);
        let is_kept = matches!(self.diff.fate([&self.old, document], old), Fate::Kept(_));
        (!is_kept).then(|| model.names[model[old.graph][old.node].name].into())
    }

    pub fn changes(&self) -> impl Iterator<Item = (ChangeKind, NodeRef)> {
        let (changed, added) = (self.diff.changed.iter(), self.diff.added.iter());
        let removed = self.diff.removed.iter().map(|&at| (ChangeKind::Removed, self.merged.place_of(at)));
        changed.map(|&at| (ChangeKind::Changed, at)).chain(added.map(|&at| (ChangeKind::Added, at))).chain(removed)
    }

    pub fn marking(&self) -> Option<Marking> {
        let mut marking = Marking::new(&self.merged.model, "Changes");
        let classes =
            [(ChangeKind::Added, Hue::Green), (ChangeKind::Removed, Hue::Red), (ChangeKind::Changed, Hue::Amber)].map(
                |(change, hue)| {
                    marking.add_class(LegendClass { sign: Some(change.sign()), ..LegendClass::new(change.name(), hue) })
                },
            );
        self.changes().for_each(|(change, at)| marking.mark(at, classes[change as usize]));
        self.changes().next().map(|_| marking)
    }
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        ["added", "removed", "changed"][self as usize]
    }

    pub fn sign(self) -> char {
        ['+', '−', '~'][self as usize]
    }
}

impl ChangeCount {
    pub fn of(diff: &Diff) -> Self {
        Self {
            added: diff.added.len(),
            removed: diff.removed.len(),
            changed: diff.changed.len() + usize::from(!diff.file.is_empty()),
        }
    }

    pub fn by_kind(self) -> [(ChangeKind, usize); 3] {
        [(ChangeKind::Added, self.added), (ChangeKind::Removed, self.removed), (ChangeKind::Changed, self.changed)]
    }
}
