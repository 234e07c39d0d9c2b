//! Writes edits to plain graph JSON.

mod extract;
mod links;

use links::{GraphLinks, Link};
use rustc_hash::FxHashMap;

use super::forms;
use super::resolve::disagreement;
use super::written::WrittenGraph;
use crate::formats::{EditResult, Rewrite, Rewriter, UnmetDemand};
use crate::graph::{GraphId, Model, NodeId, NodeRef, Output, TypeId, Typing, Use};
use crate::source::json::Json;
use crate::source::refusals::IMPOSSIBLE_EDIT;
use crate::source::{Diagnostic, Span, TextEdit};

pub struct PlainRewriter<'a> {
    text: &'a str,
    model: &'a Model,
    graphs: Vec<WrittenGraph<'a>>,
    /// What each listed edge says that it carries, by the end of its source's name.
    carried: FxHashMap<u32, TypeId>,
}

impl<'a> PlainRewriter<'a> {
    /// `standard` is the text without what only Python would read.
    pub fn new(text: &'a str, standard: &'a str, model: &'a Model) -> Option<Self> {
        // With the model's own tables, the types that are read again get the ids that they have there.
        let mut tables = model.without_graphs();
        let graphs = forms::graphs(Json::parse(standard).ok()?, &mut tables, &mut Vec::new());
        let edges = graphs.iter().flat_map(|graph| &graph.edges);
        let carried = edges.filter_map(|edge| Some((edge.source.span.end, edge.carries?.ty))).collect();
        Some(Self { text, model, graphs, carried })
    }

    fn sheet(&self, id: GraphId) -> GraphLinks<'_> {
        GraphLinks::new(self.text, &self.model[id], &self.graphs[id.index()])
    }
}

impl Rewriter for PlainRewriter<'_> {
    fn rewrite(&self, rewrite: &Rewrite) -> EditResult {
        let mut sheet = self.sheet(rewrite.graph);
        let is_removed = |node: &NodeId| rewrite.removed.binary_search(node).is_ok();
        sheet.renumber(sheet.graph.ids().filter(|node| !is_removed(node)));
        let (mut edits, mut gone) = (Vec::new(), Vec::new());
        for link in &sheet.links {
            match rewrite.change_to(link.edge) {
                _ if is_removed(&link.edge.user) => gone.extend(link.listed.map(|edge| edge.span)),
                Some(None) => gone.push(sheet.whole(link)),
                change => edits.extend(sheet.respell(link, change.flatten())),
            }
        }
        for (user, nodes) in &rewrite.control_inputs {
            edits.push(add_controls(&sheet, *user, nodes)?);
        }
        gone.extend(sheet.written.nodes.iter().flat_map(|_| &rewrite.removed).map(|&node| sheet.graph[node].span));
        gone.sort_unstable();
        edits.extend(sheet.listing().remove(&gone));
        Ok(edits)
    }

    fn rename(&self, NodeRef { graph, node }: NodeRef, name: &str) -> EditResult {
        let sheet = self.sheet(graph);
        let old = &self.model.names[sheet.graph[node].name];
        let quoted = |text: String| serde_json::Value::from(text).to_string();
        let mut edits = vec![TextEdit::replace(sheet.literal(sheet.graph[node].name_span), quoted(name.into()))];
        let id = sheet.written.nodes.as_ref().and_then(|nodes| nodes[node.index()].id.as_ref());
        let sources = sheet.links.iter().filter(|link| link.input.node() == Some(node)).map(|link| link.source);
        let targets = sheet.links.iter().filter(|link| link.edge.user == node).filter_map(|link| link.listed);
        // An edge that goes by the node's id, or by its position, still finds it.
        for end in sources.chain(targets.map(|edge| &edge.target)) {
            let is = |key: &str| {
                let rest = end.text.strip_prefix(key).or_else(|| end.text.strip_prefix('^')?.strip_prefix(key));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
            };
            if !end.is_position && is(old) && id.is_none_or(|id| !is(&id.text)) {
                edits.push(TextEdit::replace(sheet.literal(end.span), quoted(end.text.replacen(old, name, 1))));
            }
        }
        Ok(edits)
    }

    fn sort(&self, orders: &[(GraphId, Vec<NodeId>)]) -> Vec<TextEdit> {
        let sort = |(id, order): &(GraphId, Vec<NodeId>)| {
            let mut sheet = self.sheet(*id);
            sheet.renumber(order.iter().copied());
            if sheet.written.nodes.is_none() {
                return sort_edges(&sheet);
            }
            let renumbered = sheet.links.iter().flat_map(|link| sheet.respell(link, None)).collect();
            let spans: Vec<Span> = sheet.graph.nodes().iter().map(|node| node.span).collect();
            sheet.listing().permute(&spans, &order.iter().map(|node| node.index()).collect::<Vec<_>>(), renumbered)
        };
        orders.iter().flat_map(sort).collect()
    }

    fn extract(&self, graph: GraphId, _: &Typing, kept: &[bool]) -> String {
        extract::extract(self.sheet(graph), kept)
    }

    fn unmet_demand(&self, graph: GraphId, typing: &Typing, edge: Use, source: Output) -> Option<UnmetDemand> {
        let graph = &self.model[graph];
        let wanted = *self.carried.get(&graph.inputs(edge.user)[edge.input as usize].span.end)?;
        let code = disagreement(self.model, *graph.outputs(source.node, typing).get(source.port as usize)?, wanted)?;
        Some(UnmetDemand { code, reason: format!("the edge carries {}", self.model.describe(wanted, 80)) })
    }

    fn has_fixed_outputs(&self, NodeRef { graph, node }: NodeRef) -> bool {
        self.graphs[graph.index()].nodes.as_ref().is_some_and(|nodes| nodes[node.index()].outputs.is_some())
    }

    fn has_unique_names(&self) -> bool {
        false
    }

    fn has_optional_inputs(&self) -> bool {
        true
    }
}

/// A graph that is only a list of edges has nothing else to sort.
fn sort_edges(sheet: &GraphLinks) -> Vec<TextEdit> {
    let mut links: Vec<&Link> = sheet.links.iter().collect();
    links.sort_by_key(|link| sheet.whole(link));
    let mut order: Vec<usize> = (0..links.len()).collect();
    // The edges into one node keep their order, which is that of its inputs.
    order.sort_by_key(|&index| sheet.position(links[index].edge.user));
    sheet.listing().permute(&links.iter().map(|link| sheet.whole(link)).collect::<Vec<_>>(), &order, Vec::new())
}

fn add_controls(sheet: &GraphLinks, user: NodeId, nodes: &[NodeId]) -> Result<TextEdit, Box<Diagnostic>> {
    let last = sheet.written.nodes.as_ref().and_then(|nodes| nodes[user.index()].inputs.last()).ok_or_else(|| {
        Diagnostic::error(IMPOSSIBLE_EDIT, "a node with no list of `inputs` cannot take over control inputs")
            .primary(sheet.graph[user].name_span, "")
    })?;
    let names = nodes.iter().map(|&node| format!(", {}", sheet.reference(Output { node, port: 0 }, true)));
    Ok(TextEdit::insert(sheet.literal(last.span).end, names.collect::<String>()))
}
