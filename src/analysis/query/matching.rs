//! Applies a query to every node of a document.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Catalogue;
use super::catalogue::tally;
use super::names::Fuzzy;
use super::patterns::Glob;
use super::syntax::{Filter, Query, QueryTerm, Relation};
use crate::formats::canonical_dtype;
use crate::graph::{Dim, NodeRef, Type, TypeId, Users, short_op};
use crate::source::Suggester;

#[derive(Default)]
pub struct Matches {
    /// The largest or the best named first, if the query asks for size or a name, and otherwise in source order.
    pub nodes: Vec<NodeRef>,
    /// What the later steps of a chain matched.
    pub partners: Vec<NodeRef>,
    /// Why nothing matches, if there is more to say than that.
    pub hint: Option<String>,
}

/// The nodes that pass the filters so far, in source order, each with a distance by which results are ranked.
type Candidates = Vec<(NodeRef, u64)>;

pub fn find(catalogue: &Catalogue, query: &Query) -> Matches {
    let steps = || [&query.first].into_iter().chain(query.chain.iter().map(|(_, terms)| terms));
    let mut found: Vec<Candidates> = steps().map(|terms| catalogue.passing(terms)).collect();
    // The first sweep leaves the nodes from which the rest of the chain follows, and the second what they lead to.
    for (step, &(relation, _)) in query.chain.iter().enumerate().rev() {
        found[step] =
            catalogue.related(&found[step + 1], Relation { flow: relation.flow.reversed(), ..relation }, &found[step]);
    }
    for (step, &(relation, _)) in query.chain.iter().enumerate() {
        found[step + 1] = catalogue.related(&found[step], relation, &found[step + 1]);
    }
    found[0].sort_by_key(|&(_, distance)| distance);
    let nodes = |steps: &[Candidates]| steps.iter().flatten().map(|&(at, _)| at).collect();
    let hint = steps().flatten().filter(|_| found[0].is_empty()).find_map(|term| catalogue.missing_hint(&term.filter));
    Matches { nodes: nodes(&found[..1]), partners: nodes(&found[1..]), hint }
}

impl Catalogue<'_> {
    fn passing(&self, terms: &[QueryTerm]) -> Candidates {
        let mut candidates: Candidates = self.nodes().map(|at| (at, 0)).collect();
        let (regexes, others): (Vec<_>, Vec<_>) =
            terms.iter().partition(|term| matches!(term.filter, Filter::Regex(_)));
        for term in others.into_iter().chain(regexes) {
            let mut measure = self.measure(term);
            candidates.retain_mut(|(at, total)| match (measure(*at), term.is_negated) {
                (Some(distance), false) => {
                    *total = total.saturating_add(distance);
                    true
                }
                (distance, is_negated) => is_negated && distance.is_none(),
            });
        }
        candidates
    }

    /// Gives a node's distance from what the filter asks, or `None` if it does not pass.
    fn measure<'s>(&'s self, term: &'s QueryTerm) -> Box<dyn FnMut(NodeRef) -> Option<u64> + 's> {
        let names = &self.model.names;
        let mut test: Box<dyn FnMut(NodeRef) -> bool> = match &term.filter {
            Filter::Fuzzy(word) => {
                // Nearly every long name has the letters of a short word somewhere, so they are the last resort.
                let mut fuzzy = Fuzzy::new(word);
                let is_held = term.is_negated
                    || self.nodes().flat_map(|at| self.names(at)).any(|it| fuzzy.contained(it).is_some());
                let measure = if is_held { Fuzzy::contained } else { Fuzzy::scattered };
                return Box::new(move |at| {
                    self.names(at).filter_map(|it| measure(&mut fuzzy, it)).min().map(u64::from)
                });
            }
            Filter::Bytes(bounds) | Filter::Padded(bounds) => {
                let size = if matches!(term.filter, Filter::Bytes(_)) { Self::bytes } else { Self::padded_bytes };
                let distance = |bytes: u64| (u64::MAX / 64).saturating_sub(bytes);
                return Box::new(move |at| size(self, at).filter(|&bytes| bounds.contains(bytes)).map(distance));
            }
            Filter::Regex(regex) => Box::new(|at| self.names(at).any(|name| regex.matches(name))),
            Filter::Name(glob) => Box::new(|at| self.names(at).any(|name| glob.matches(name))),
            Filter::Kind(kinds) => Box::new(|at| kinds.contains(&self.node(at).kind)),
            Filter::Op(glob) => {
                by_key(|at| self.node(at).op, |op| glob.matches(&names[op]) || glob.matches(short_op(&names[op])))
            }
            Filter::Scope(glob) => by_key(|at| self.node(at).scope, |scope| glob.matches(&names[scope])),
            Filter::Graph(glob) => by_key(|at| self.model[at.graph].name, |name| glob.matches(&names[name])),
            Filter::Dtype(glob) => self.by_tensor(Box::new(|dtype, _| is_dtype(glob, dtype))),
            Filter::Shape(shape) => self.by_tensor(Box::new(|dtype, dims| {
                dims.is_some_and(|dims| shape.matches(dims)) && shape.dtype.iter().all(|glob| is_dtype(glob, dtype))
            })),
            Filter::Source(line) => Box::new(self.through(|frame| line.matches(frame))),
            Filter::Attribute(name, value) => {
                let column = self.column(name);
                let passing =
                    column.iter().filter(|(_, given)| value.as_ref().is_none_or(|glob| is_value(glob, given)));
                let passing: FxHashSet<NodeRef> = passing.map(|(at, _)| *at).collect();
                Box::new(move |at| passing.contains(&at))
            }
        };
        Box::new(move |at| test(at).then_some(0))
    }

    /// Passes a node if any tensor among its outputs does. Each type is tested once.
    fn by_tensor<'s>(&'s self, test: TensorTest<'s>) -> Box<dyn FnMut(NodeRef) -> bool + 's> {
        let mut known = FxHashMap::default();
        Box::new(move |at| self.outputs(at).iter().any(|&ty| *known.entry(ty).or_insert_with(|| self.holds(ty, &test))))
    }

    fn holds(&self, ty: TypeId, test: &TensorTest) -> bool {
        match &self.model.types[ty] {
            Type::Tensor { dtype, dims } => test(&self.model.names[dtype.spelling], dims.as_deref()),
            Type::Tuple(elements) => elements.iter().any(|&element| self.holds(element, test)),
        }
    }

    /// The `candidates` that are reached from any of `starts` by following `relation`.
    fn related(&self, starts: &Candidates, relation: Relation, candidates: &Candidates) -> Candidates {
        if relation.longest_path == u32::MAX {
            let reached = self.model.value_flow().reach(starts.iter().map(|&(at, _)| at), relation.flow);
            return candidates.iter().filter(|(at, _)| reached[at.graph.index()][at.node.index()]).copied().collect();
        }
        let mut kept = Vec::new();
        for starts in starts.chunk_by(|a, b| a.0.graph == b.0.graph) {
            let (id, starts) = (starts[0].0.graph, starts.iter().map(|(at, _)| at.node).collect());
            let reached =
                relation.flow.reach(&self.model[id], &Users::new(&self.model[id]), starts, relation.longest_path);
            let from_here = candidates[candidates.partition_point(|(at, _)| at.graph < id)..].iter();
            kept.extend(from_here.take_while(|(at, _)| at.graph == id).filter(|(at, _)| reached[at.node.index()]));
        }
        kept
    }

    /// A hint for a filter that names an op, an attribute or a source which the file does not have at all.
    fn missing_hint(&self, filter: &Filter) -> Option<String> {
        let unknown = |what: &str, name: &str, known: &mut dyn Iterator<Item = &str>| {
            let known: Vec<&str> = tally(known).into_iter().map(|(name, _)| name).collect();
            (!known.iter().any(|known| known.eq_ignore_ascii_case(name) && what == "op")).then(|| {
                let nearest = Suggester::default().nearest(name, known);
                let guess = nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
                format!("no node has the {what} `{name}`{guess}")
            })
        };
        match filter {
            Filter::Op(glob) => unknown("op", glob.literal()?, &mut self.nodes().map(|at| self.op(at))),
            Filter::Attribute(name, _) if self.column(name).is_empty() => {
                unknown("attribute", name, &mut self.attribute_names().iter().map(String::as_str))
            }
            Filter::Source(_) if !self.nodes().any(self.through(|_| true)) => {
                Some("this file does not say which lines of Python made its nodes".into())
            }
            _ => None,
        }
    }
}

/// A test of a tensor's dtype and, if its rank is known, its dimensions.
type TensorTest<'a> = Box<dyn Fn(&str, Option<&[Dim]>) -> bool + 'a>;

/// A test of a property that many nodes share, cached for each value of it.
fn by_key<'a, K: Copy + Eq + Hash + 'a>(
    key: impl Fn(NodeRef) -> K + 'a,
    test: impl Fn(K) -> bool + 'a,
) -> Box<dyn FnMut(NodeRef) -> bool + 'a> {
    let mut known = FxHashMap::default();
    Box::new(move |at| *known.entry(key(at)).or_insert_with_key(|&key| test(key)))
}

fn is_dtype(glob: &Glob, dtype: &str) -> bool {
    glob.matches(dtype) || glob.matches(&canonical_dtype(dtype))
}

/// Matches an attribute's value with or without its spaces, so that `[1,2]` finds `[1, 2]`.
fn is_value(glob: &Glob, value: &str) -> bool {
    glob.matches(value) || value.contains(' ') && glob.matches(&value.replace(' ', ""))
}
