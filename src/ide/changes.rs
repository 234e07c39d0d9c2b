//! Comparing the document with an earlier one.

use std::mem::replace;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::QualifiedName;
use super::state::{ChangeCount, ChangeGroup, ChangeKind, ChangeRole, change_groups};
use super::verdict::{FigureChange, verdict};
use crate::analysis::diff::{Diff, Difference, Fate, NEW, OLD, differences};
use crate::formats::{Contents, Document, Embedded, Options};
use crate::graph::{Model, NodeRef};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeList {
    pub verdict: Vec<FigureChange>,
    /// How the file's own attributes differ.
    pub file: Vec<String>,
    /// The first of them.
    pub nodes: Vec<ChangeRow>,
    pub total: usize,
    /// How many of the last are only shapes that follow from the others.
    pub consequences: usize,
}

/// A line of the Changes list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeRow {
    /// Of the group that starts here, if one does.
    pub heading: String,
    pub node: NodeRef,
    pub change: ChangeKind,
    pub name: QualifiedName,
    pub op: String,
    /// How it differs, or where it went.
    pub remarks: Vec<String>,
}

/// A whole comparison, in names.
pub struct ChangeReport {
    pub verdict: Vec<FigureChange>,
    /// Positions in the next three lists, in the order in which they are best read.
    pub groups: Vec<ChangeGroup>,
    pub added: Vec<DescribedNode>,
    pub removed: Vec<(DescribedNode, NamedFate)>,
    pub changed: Vec<ChangedNode>,
    /// Each under its new name and its old one. A new name alone is no difference.
    pub renamed: Vec<[QualifiedName; 2]>,
    pub file: Vec<Difference>,
}

pub struct NamedFate {
    /// One word, for scripts.
    pub kind: &'static str,
    pub successor: Option<QualifiedName>,
    pub description: String,
}

pub struct DescribedNode {
    pub name: QualifiedName,
    pub op: String,
}

pub struct ChangedNode {
    pub node: DescribedNode,
    /// Its name in the earlier file.
    pub was: Option<QualifiedName>,
    pub differences: Vec<Difference>,
}

/// How one file of a series differs from the one before.
#[derive(Serialize, Deserialize)]
pub struct Scanned {
    /// `None` unless both files could be read.
    pub changes: Option<ChangeCount>,
    pub followed: Option<Followed>,
    /// Our estimate, in bytes.
    pub peak: Option<u64>,
}

/// What one file of a series does to a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Followed {
    /// It is still there, though its graph may have another name.
    Kept(QualifiedName),
    /// It was renamed, moved or fused.
    Became(QualifiedName),
    Gone,
}

impl Workspace {
    /// From now on, draws the document together with what it has lost since this earlier file.
    pub fn compare_with(&mut self, earlier: Vec<u8>) -> Result<(), String> {
        let mut old = self.open_same_module(earlier);
        if old.model.graphs.is_empty() {
            return Err(old.diagnostics.first().map_or("it holds no graph".into(), |reason| reason.message.clone()));
        }
        // The merged model copies spans, which printing would change.
        old.printed();
        self.document.printed();
        self.set_baseline(Some(old));
        Ok(())
    }

    pub fn end_comparison(&mut self) {
        self.set_baseline(None);
    }

    /// The first `count` changes of the comparison, causes before consequences. `None` if nothing is compared.
    pub fn changes(&mut self, count: usize) -> Option<ChangeList> {
        let Self { document, comparison, navigator, .. } = self;
        let comparison = comparison.as_mut().filter(|_| !document.model.graphs.is_empty())?;
        let costs = [comparison.old_costs.of_start(&mut comparison.old), navigator.costs.of_start(document)];
        let (documents, diff) = ([&comparison.old, &*document], &comparison.diff);
        let groups = change_groups(documents, diff);
        let listed = groups.iter().flat_map(|group| {
            let headings = [group.heading(groups.len() == 1)].into_iter().chain(std::iter::repeat(String::new()));
            group.changes.iter().map(|&(kind, position)| (kind, comparison.node(kind, position))).zip(headings)
        });
        let (first, headings): (Vec<_>, Vec<_>) = listed.take(count).unzip();
        let row = |((&(change, node), remarks), heading): ((&(ChangeKind, NodeRef), _), _)| {
            let DescribedNode { name, op } = DescribedNode::of(&comparison.merged.model, node);
            ChangeRow { heading, node, change, name, op, remarks }
        };
        Some(ChangeList {
            verdict: verdict([OLD, NEW].map(|side| (documents[side], &*costs[side]))),
            file: diff.file.iter().map(ToString::to_string).collect(),
            nodes: first.iter().zip(comparison.remarks(document, &first)).zip(headings).map(row).collect(),
            total: comparison.changes().count(),
            consequences: groups
                .iter()
                .filter(|it| it.role == ChangeRole::Consequence)
                .map(|it| it.changes.len())
                .sum(),
        })
    }

    /// Compares once. Both workspaces must have a graph.
    pub fn changes_since(&mut self, earlier: &mut Self) -> ChangeReport {
        let costs = [&mut *earlier, &mut *self].map(|it| it.navigator.costs.of_start(&mut it.document));
        let documents = [&earlier.document, &self.document];
        let diff = Diff::new(documents);
        let described = |side: usize, at: NodeRef| DescribedNode::of(&documents[side].model, at);
        let changed = |(&at, differences)| ChangedNode {
            node: described(NEW, at),
            was: diff.partner(NEW, at).map(|was| described(OLD, was).name),
            differences,
        };
        let removed = |&at: &NodeRef| {
            let fate = diff.fate(documents, at);
            let successor = fate.node().map(|at| described(NEW, at).name);
            (described(OLD, at), NamedFate { kind: fate.name(), successor, description: fate.describe(self.model()) })
        };
        let renamed = |old: NodeRef| match diff.fate(documents, old) {
            Fate::Renamed(new) => Some([described(NEW, new).name, described(OLD, old).name]),
            _ => None,
        };
        ChangeReport {
            verdict: verdict([OLD, NEW].map(|side| (documents[side], &*costs[side]))),
            groups: change_groups(documents, &diff),
            added: diff.added.iter().map(|&at| described(NEW, at)).collect(),
            removed: diff.removed.iter().map(removed).collect(),
            renamed: earlier.model().node_refs().filter_map(renamed).collect(),
            file: diff.file.clone(),
            changed: diff.changed.iter().zip(differences(documents, &diff, &diff.changed)).map(changed).collect(),
        }
    }

    /// Opens the next file of a series in place of the document. `followed` is a node of the file before or, at the
    /// first, of this one.
    pub fn scan(&mut self, next: Vec<u8>, followed: Option<QualifiedName>) -> Scanned {
        let mut next = Self::open(next, &self.document.options);
        let wants_peak = followed.is_none() && next.has_graph();
        let peak = wants_peak
            .then(|| Some(next.navigator.costs.of_start(&mut next.document).memory.as_ref()?.peak()))
            .flatten();
        let unchanged = Scanned { peak, changes: None, followed: followed.clone().map(Followed::Kept) };
        if !next.has_graph() {
            return unchanged;
        }
        let earlier = replace(self, next);
        if !earlier.has_graph() {
            return unchanged;
        }
        let documents = [&earlier.document, &self.document];
        let diff = Diff::new(documents);
        let follow = |at| match diff.fate(documents, at) {
            Fate::Kept(at) => Followed::Kept(QualifiedName::of(self.model(), at)),
            fate => fate.node().map_or(Followed::Gone, |at| Followed::Became(QualifiedName::of(self.model(), at))),
        };
        let followed = followed.and_then(|name| name.find(earlier.model())).map(follow);
        Scanned { peak, changes: Some(ChangeCount::of(&diff)), followed }
    }

    /// Of a file with several modules, the one that answers to the document's: in the same place with the same name,
    /// or else with the same name, or else in the same place.
    fn open_same_module(&self, file: Vec<u8>) -> Document {
        let measurements = &self.document.options.baseline_measurements;
        let open = |file, module| {
            Document::open(file, &Options { module, measurements: measurements.clone(), ..Options::default() })
        };
        let Contents { modules, chosen, .. } = self.contents();
        let Some(Embedded { name, .. }) = modules.get(*chosen) else { return open(file, None) };
        let by_place = open(file.clone(), Some((chosen + 1).to_string()));
        let is_elsewhere =
            !by_place.contents.is_chosen(name) && by_place.contents.modules.iter().any(|it| it.name == *name);
        if is_elsewhere { open(file, Some(name.clone())) } else { by_place }
    }
}

impl ChangeReport {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty() && self.file.is_empty()
    }
}

impl DescribedNode {
    fn of(model: &Model, at: NodeRef) -> Self {
        Self { name: QualifiedName::of(model, at), op: model.names[model[at.graph][at.node].op].into() }
    }
}
