//! Summaries of the graphs that a closed caller hides: their faults, or their only op.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::open_graph::OpenGraph;
use crate::graph::{Call, CallFrame, CallSite, FrameGraph, GraphId, Model, OpKind};
use crate::source::{CompactSort, Diagnostic, Severity};

/// A count looks into no more graphs than this beyond the direct callees, which keeps a view's cost linear.
const MAX_INDIRECT: usize = 256;

/// The number of faults, and the worst of them.
#[derive(Clone, Copy, Default)]
pub struct FaultCount {
    pub count: u32,
    pub worst: Option<Severity>,
}

impl FaultCount {
    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count.saturating_add(other.count), worst: self.worst.max(other.worst) }
    }
}

/// The faults in each frame that the subject's calls lead to.
pub struct CalleeFaults<'a> {
    frame_graph: FrameGraph<'a>,
    own: Vec<FaultCount>,
    call_graph: PrunedCallGraph,
}

impl<'a> CalleeFaults<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let frame_graph =
            FrameGraph::new(CallFrame { model: subject.model, id: subject.graph, typing: subject.typing });
        let (frames, of_graphs) = (&frame_graph.frames, faults_by_graph(subject));
        let count = |frame: &CallFrame| {
            let faults = of_graphs[frame.id.index()].iter().filter(|fault| frame.typing.admits(fault));
            faults.fold(FaultCount::default(), |sum, it| sum.plus(FaultCount { count: 1, worst: Some(it.severity) }))
        };
        let own: Vec<FaultCount> = frames.iter().map(count).collect();
        let callees = |at: usize| frames[at].callees().filter_map(|(_, to)| frame_graph.position(to.id, to.typing));
        let call_graph = PrunedCallGraph::new(frames.len(), callees, |at| own[at].count > 0);
        Self { frame_graph, own, call_graph }
    }

    /// The faults in the graphs that these calls lead to. Each graph counts once, by the worst of its calls.
    pub fn behind(&self, open: &OpenGraph, calls: impl IntoIterator<Item = CallSite>) -> FaultCount {
        let callees = calls.into_iter().filter_map(|site| open.model.enter(open.graph, open.typing, site));
        let starts = callees.filter_map(|(graph, typing)| self.frame_graph.position(graph, typing));
        let mut of_graphs: FxHashMap<GraphId, FaultCount> = FxHashMap::default();
        for at in self.call_graph.follow(starts, MAX_INDIRECT) {
            let (most, own) = (of_graphs.entry(self.frame_graph.frames[at].id).or_default(), self.own[at]);
            *most = FaultCount { count: most.count.max(own.count), worst: most.worst.max(own.worst) };
        }
        of_graphs.into_values().fold(FaultCount::default(), FaultCount::plus)
    }
}

/// A call graph, cut down to the calls that lead to some graphs of interest. Graphs are numbered from 0.
pub struct PrunedCallGraph {
    /// For each graph, its remaining callees. `None` for a graph that leads to nothing of interest.
    onward: Vec<Option<Vec<usize>>>,
}

impl PrunedCallGraph {
    pub fn new<Callees: Iterator<Item = usize>>(
        graphs: usize,
        callees: impl Fn(usize) -> Callees,
        is_of_interest: impl Fn(usize) -> bool,
    ) -> Self {
        let mut onward: Vec<_> = (0..graphs).map(|graph| is_of_interest(graph).then(Vec::new)).collect();
        let mut pending: Vec<usize> = (0..graphs).filter(|&graph| onward[graph].is_some()).collect();
        if pending.is_empty() {
            return Self { onward };
        }
        let mut callers: Vec<Vec<usize>> = vec![Vec::new(); graphs];
        for caller in 0..graphs {
            for callee in callees(caller) {
                let known = &mut callers[callee];
                known.extend((known.last() != Some(&caller)).then_some(caller));
            }
        }
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                pending.extend(onward[caller].is_none().then_some(caller));
                onward[caller].get_or_insert_default().push(callee);
            }
        }
        Self { onward }
    }

    /// The graphs that are reachable from `starts` in no more than `budget` calls in all.
    pub fn follow(&self, starts: impl Iterator<Item = usize>, mut budget: usize) -> FxHashSet<usize> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<usize> = starts.filter(|&graph| self.onward[graph].is_some()).collect();
        while let Some(graph) = pending.pop() {
            if let Some(callees) = self.onward[graph].as_ref().filter(|_| seen.insert(graph)) {
                pending.extend(callees.iter().take(budget));
                budget = budget.saturating_sub(callees.len());
            }
        }
        seen
    }
}

/// The errors and warnings that lie in each graph's nodes.
fn faults_by_graph(subject: Subject<'_>) -> Vec<Vec<&Diagnostic>> {
    let faults = subject.diagnostics.iter().filter(|diagnostic| diagnostic.severity > Severity::Note);
    let mut marks: Vec<_> = faults.filter_map(|fault| Some((fault.span()?.start, fault))).collect();
    marks.compact_sort_by_key(|mark| mark.0);
    let of_graph = |id: GraphId| {
        let inside = subject.model[id].nodes().iter().flat_map(|node| {
            let first = marks.partition_point(|mark| mark.0 < node.span.start);
            marks[first..].iter().take_while(move |mark| mark.0 < node.span.end)
        });
        inside.map(|mark| mark.1).collect()
    };
    subject.model.graph_ids().map(of_graph).collect()
}

/// The op of a callee that does just one thing to its inputs, as most reducers do.
pub fn sole_op<'m>(model: &'m Model, calls: &[Call]) -> Option<&'m str> {
    let [call] = calls else { return None };
    let callee = Some(&model[call.callee]).filter(|callee| callee.nodes().len() <= 3)?;
    let mut ops = callee.ids().filter(|&node| callee[node].kind != OpKind::Input);
    let only = ops.next().filter(|&node| ops.next().is_none() && callee.calls(node).is_empty())?;
    Some(&model.names[callee[only].op])
}
