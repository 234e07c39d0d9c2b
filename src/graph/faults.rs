use super::{Graph, NodeId, Typing};
use crate::source::{CompactSort, Diagnostic, Severity, Span, codes};

/// Which nodes and edges of one graph the errors and warnings point at. It follows from spans alone, so a
/// reader marks the drawing just by labelling the source well.
pub struct Faults {
    nodes: Vec<Tally>,
    edges: Vec<Option<Severity>>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    worst: Option<Severity>,
    count: u32,
}

impl Faults {
    pub fn new(graph: &Graph, typing: &Typing, diagnostics: &[Diagnostic]) -> Self {
        let mut marks: Vec<(Span, Severity, bool)> = Vec::new();
        for diagnostic in diagnostics.iter().filter(|fault| fault.severity > Severity::Note && typing.admits(fault)) {
            let at_fault = diagnostic.labels.iter().filter(|label| label.primary || diagnostic.code == codes::CYCLE);
            marks.extend(at_fault.map(|label| (label.span, diagnostic.severity, label.primary)));
        }
        marks.compact_sort();
        let inside = |span: Span| {
            let first = marks.partition_point(|(mark, ..)| mark.start < span.start);
            marks[first..].iter().take_while(move |(mark, ..)| mark.start < span.end)
        };
        let worst = |span| inside(span).map(|&(_, severity, _)| severity).max();
        let tally = |span| Tally { worst: worst(span), count: inside(span).filter(|mark| mark.2).count() as u32 };
        Self {
            nodes: graph.nodes().iter().map(|node| tally(node.span)).collect(),
            edges: graph.ids().flat_map(|node| graph.inputs(node)).map(|input| worst(input.span)).collect(),
        }
    }

    pub fn of_node(&self, node: NodeId) -> Option<Severity> {
        self.nodes[node.index()].worst
    }

    /// How many diagnostics have their primary label in the node. Summing these counts each fault once.
    pub fn count(&self, node: NodeId) -> u32 {
        self.nodes[node.index()].count
    }

    /// `row` is one of [`Graph::input_rows`].
    pub fn of_edge(&self, row: usize) -> Option<Severity> {
        self.edges[row]
    }
}

#[test]
fn a_cycle_marks_all_its_nodes_and_edges_and_counts_once() {
    let model = super::testing::model_of("x; a: x b; b: a; c: b");
    let graph = &model.graphs[0];
    let faults = Faults::new(graph, &graph.typing, &super::cycle_errors(graph, &model.names));
    assert_eq!(graph.ids().map(|node| faults.of_node(node).is_some()).collect::<Vec<_>>(), [false, true, true, false]);
    assert_eq!([0, 1, 2, 3].map(|row| faults.of_edge(row).is_some()), [false, true, true, false]);
    assert_eq!(graph.ids().map(|node| faults.count(node)).sum::<u32>(), 1);
}
