//! Which values are the same across tuples, calls, fusions, branches and loops, and how often each graph runs.
//!
//! `value` follows one value back to where it is computed. `loops` uses that to count a loop and to sort its state.
//! `dependences` has every way in which one value feeds another, and `walk` searches those, call by call.

mod dependences;
mod loops;
mod runs;
mod value;
mod walk;
mod weights;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{CallSite, GraphId, Model, NodeRef};
use dependences::Dependences;
pub use loops::{Loop, StateRole};
pub use runs::Runs;
pub use value::Value;
pub use walk::Reached;

/// A model with its analysis.
#[derive(Clone, Copy)]
pub struct ValueFlow<'a> {
    model: &'a Model,
    tables: &'a FlowTables,
}

/// What the analysis keeps of a model.
#[derive(Default)]
pub struct FlowTables {
    /// For each graph that is called from just one place, that place.
    sole_callers: Vec<Option<Caller>>,
    loops: FxHashMap<NodeRef, Loop>,
    /// Roughly how much work one run of each graph is.
    weights: Vec<u64>,
    /// The heaviest op in each graph, or in the calls and fusions behind it.
    principals: Vec<Option<NodeRef>>,
    /// Only traces and searches need them.
    dependences: OnceCell<Dependences>,
}

/// A call, with the graph that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub graph: GraphId,
    pub site: CallSite,
}

impl Model {
    /// It is worked out on first use, after which the model must not change.
    pub fn value_flow(&self) -> ValueFlow<'_> {
        ValueFlow { model: self, tables: self.flow_tables.get_or_init(|| FlowTables::new(self)) }
    }
}

impl FlowTables {
    fn new(model: &Model) -> Self {
        let calls: Vec<Vec<(Caller, GraphId)>> = model.graph_ids().map(|graph| calls_in(model, graph)).collect();
        let mut tables = Self { sole_callers: sole_callers(&calls), ..Self::default() };
        let order = callees_first(&calls);
        loops::analyse(model, &mut tables, &order);
        (tables.weights, tables.principals) = (vec![0; order.len()], vec![None; order.len()]);
        for graph in order {
            let flow = ValueFlow { model, tables: &tables };
            (tables.weights[graph.index()], tables.principals[graph.index()]) =
                (flow.sum_weights(graph), flow.heaviest(graph));
        }
        tables
    }
}

impl<'a> ValueFlow<'a> {
    pub fn model(self) -> &'a Model {
        self.model
    }

    pub fn loop_at(self, node: NodeRef) -> Option<&'a Loop> {
        self.tables.loops.get(&node)
    }

    pub fn sole_caller(self, graph: GraphId) -> Option<Caller> {
        self.tables.sole_callers[graph.index()]
    }
}

impl Caller {
    pub fn node(self) -> NodeRef {
        NodeRef { graph: self.graph, node: self.site.node }
    }
}

fn calls_in(model: &Model, id: GraphId) -> Vec<(Caller, GraphId)> {
    let graph = &model[id];
    let sites = graph.ids().flat_map(|node| graph.call_sites(node));
    sites.map(|site| (Caller { graph: id, site }, graph.calls(site.node)[site.call].callee)).collect()
}

fn sole_callers(calls: &[Vec<(Caller, GraphId)>]) -> Vec<Option<Caller>> {
    let (mut sole, mut is_called) = (vec![None; calls.len()], vec![false; calls.len()]);
    for &(caller, callee) in calls.iter().flatten() {
        sole[callee.index()] = (!std::mem::replace(&mut is_called[callee.index()], true)).then_some(caller);
    }
    sole
}

/// Every graph, after those that it calls. A recursion is cut where it closes.
fn callees_first(calls: &[Vec<(Caller, GraphId)>]) -> Vec<GraphId> {
    let mut unvisited: Vec<_> = calls.iter().map(|calls| Some(calls.iter())).collect();
    let (mut order, mut stack) = (Vec::with_capacity(calls.len()), Vec::new());
    for start in (0..calls.len() as u32).map(GraphId) {
        stack.extend(unvisited[start.index()].take().map(|calls| (start, calls)));
        while let Some((graph, calls)) = stack.last_mut() {
            match calls.next() {
                Some(&(_, callee)) => stack.extend(unvisited[callee.index()].take().map(|calls| (callee, calls))),
                None => {
                    order.push(*graph);
                    stack.pop();
                }
            }
        }
    }
    order
}
