//! How often a loop runs, and what each value of its state is for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Pursuit;
use super::{Caller, FlowTables, Value, ValueFlow};
use crate::graph::{CallSite, Forwarding, GraphId, InputKind, Model, NodeRef, OpKind, Output, Primitive, Type};

/// How many comparisons of one condition are looked at.
const MAX_COMPARISONS: usize = 8;
const WITHIN: Pursuit = Pursuit { leaves: false, through: &[] };
const WITHIN_RESHAPED: Pursuit = Pursuit { leaves: false, through: &[Primitive::Reshape] };

#[derive(Clone, Debug)]
pub struct Loop {
    /// How often the body runs, if the file says so or a counter shows it.
    pub trips: Option<u64>,
    /// One for each value of the state.
    pub roles: Vec<StateRole>,
    pub body: CallSite,
    pub condition: CallSite,
    /// Whether the state is one tuple, and not a list of operands.
    is_packed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StateRole {
    /// Each step computes it from the last.
    Carried,
    /// It never changes, and each step reads a part of it.
    Sliced,
    /// Each step writes a part of it.
    Stacked,
    Unchanged,
    /// An integer that grows by a constant.
    Counter,
}

/// A parameter's position, and the element of it if it is a tuple.
type ParameterPart = (u32, Option<u32>);

impl StateRole {
    pub const ALL: [Self; 5] = [Self::Carried, Self::Sliced, Self::Stacked, Self::Unchanged, Self::Counter];

    pub fn name(self) -> &'static str {
        ["carried", "sliced", "stacked", "unchanged", "counter"][self as usize]
    }

    pub fn is_invariant(self) -> bool {
        matches!(self, Self::Sliced | Self::Unchanged)
    }
}

impl Loop {
    /// The role of a part of the operand, parameter or output at `position`. What a region captures is unchanged.
    pub fn role(&self, position: u32, elements: &[u32]) -> Option<StateRole> {
        match (self.is_packed, position) {
            (true, 0) => self.roles.get(*elements.last()? as usize).copied(),
            (true, _) => Some(StateRole::Unchanged),
            (false, _) => Some(self.roles.get(position as usize).copied().unwrap_or(StateRole::Unchanged)),
        }
    }

    /// Which value of the state this part of an operand, parameter or output is, if it is the whole of one.
    pub fn state_index(&self, position: u32, elements: &[u32]) -> Option<usize> {
        let index = match (self.is_packed, position, elements) {
            (true, 0, &[index]) | (false, index, []) => index as usize,
            _ => return None,
        };
        (index < self.roles.len()).then_some(index)
    }

    /// The inverse of [`Self::state_index`].
    pub(super) fn place_of(&self, index: usize) -> (usize, Vec<u32>) {
        if self.is_packed { (0, vec![index as u32]) } else { (index, Vec::new()) }
    }
}

/// `order` has callees first, since a value that an inner loop leaves alone may be unchanged in an outer one too.
pub fn analyse(model: &Model, tables: &mut FlowTables, order: &[GraphId]) {
    let nodes = order.iter().flat_map(|&graph| model[graph].ids().map(move |node| NodeRef { graph, node }));
    let loops: Vec<NodeRef> =
        nodes.filter(|at| model[at.graph][at.node].forwarding == Some(Forwarding::Loop)).collect();
    for &at in &loops {
        let found = ValueFlow { model, tables }.with_invariants(at);
        tables.loops.extend(found.map(|found| (at, found)));
    }
    let mut sliced = FxHashMap::default();
    for &graph in if loops.is_empty() { &[] } else { order } {
        let parts = ValueFlow { model, tables }.sliced_parameters(graph, &sliced);
        sliced.extend((!parts.is_empty()).then_some((graph, parts)));
    }
    for at in loops {
        let flow = ValueFlow { model, tables };
        let Some(known) = flow.loop_at(at) else { continue };
        let sliced = sliced.get(&model[at.graph].calls(at.node)[known.body.call].callee);
        let roles = (0..known.roles.len()).map(|index| flow.role(at, known, index, sliced)).collect();
        let trips = known.trips.or_else(|| flow.count(at, known));
        tables.loops.insert(at, Loop { roles, trips, ..*known });
    }
}

impl ValueFlow<'_> {
    /// What a value of the state is before the first step. `callers` lead to the loop's graph.
    pub fn first_state(self, callers: Vec<Caller>, at: NodeRef, index: usize) -> Option<Value> {
        let (position, elements) = self.loop_at(at)?.place_of(index);
        Some(Value { callers, graph: at.graph, output: self.model[at.graph].operand(at.node, position)?, elements })
    }

    /// What the body returns for it, as seen from inside the body.
    pub fn next_state(self, at: NodeRef, known: &Loop, index: usize) -> Option<Value> {
        let (graph, (port, elements)) =
            (self.model[at.graph].calls(at.node)[known.body.call].callee, known.place_of(index));
        Some(Value { callers: Vec::new(), graph, output: (*self.model[graph].returns.get(port)?)?, elements })
    }

    /// For a loop's output, or a value of its state that changes: what it starts as, and what each step makes it.
    pub fn loop_sources(self, value: &Value) -> Option<[Option<Value>; 2]> {
        let mut outer = value.callers.clone();
        let (at, position) = match self.node(value).forwarding? {
            Forwarding::Loop => (value.node(), value.output.port),
            Forwarding::Parameter(position) => {
                (outer.pop().or_else(|| self.sole_caller(value.graph))?.node(), position)
            }
            _ => return None,
        };
        let known = self.loop_at(at)?;
        let index = known.state_index(position, &value.elements)?;
        let callers = [&outer[..], &[Caller { graph: at.graph, site: known.body }]].concat();
        Some([
            self.first_state(outer, at, index),
            self.next_state(at, known, index).map(|next| Value { callers, ..next }),
        ])
    }

    /// The role of the state that a value of a loop's body is, or is a slice or another form of.
    pub fn state_behind(self, known: &Loop, body: GraphId, output: Output) -> Option<StateRole> {
        let through = &[Primitive::Slice, Primitive::Reshape];
        let found = self.pursue(Value::new(Vec::new(), body, output), Pursuit { through, ..WITHIN });
        Some(known.roles[self.state_index(known, &found, 0)?])
    }

    /// The loop with each value of its state either unchanged or carried.
    fn with_invariants(self, at: NodeRef) -> Option<Loop> {
        let graph = &self.model[at.graph];
        let site = |is_condition| {
            graph.call_sites(at.node).find(|site| graph.calls(at.node)[site.call].is_condition == is_condition)
        };
        let operands = graph.inputs(at.node).iter().filter(|input| input.kind == InputKind::Data).count();
        let (is_packed, count) = match (operands, graph.outputs(at.node, &graph.typing)) {
            (1, &[ty]) if let Type::Tuple(elements) = &self.model.types[ty] => (true, elements.len()),
            _ => (false, operands),
        };
        let (trips, roles) = (graph.trip_counts.get(&at.node).copied(), vec![StateRole::Carried; count]);
        let known = Loop { trips, roles, body: site(false)?, condition: site(true)?, is_packed };
        let role = |index| match self.next_state(at, &known, index) {
            Some(next) if self.is_state(&known, &self.pursue(next.clone(), WITHIN), 0, index) => StateRole::Unchanged,
            _ => StateRole::Carried,
        };
        Some(Loop { roles: (0..count).map(role).collect(), ..known })
    }

    /// Whether a value that has been followed to its end is this one of the state. It was `depth` calls deep at first.
    fn is_state(self, known: &Loop, value: &Value, depth: usize, index: usize) -> bool {
        self.state_index(known, value, depth) == Some(index)
    }

    fn state_index(self, known: &Loop, value: &Value, depth: usize) -> Option<usize> {
        let Some(Forwarding::Parameter(position)) = self.node(value).forwarding else { return None };
        known.state_index(position, &value.elements).filter(|_| value.callers.len() == depth)
    }

    fn role(self, at: NodeRef, known: &Loop, index: usize, sliced: Option<&FxHashSet<ParameterPart>>) -> StateRole {
        let is_stacked = || {
            let next = self.pursue(self.next_state(at, known, index)?, WITHIN_RESHAPED);
            let updated = self.operand(&next, 0).filter(|_| self.node(&next).primitive == Some(Primitive::Update))?;
            self.is_state(known, &self.pursue(updated, WITHIN_RESHAPED), 0, index).then_some(())
        };
        let (position, elements) = known.place_of(index);
        let is_sliced = || sliced.is_some_and(|parts| parts.contains(&(position as u32, elements.last().copied())));
        match known.roles[index] {
            StateRole::Unchanged if is_sliced() => StateRole::Sliced,
            StateRole::Unchanged => StateRole::Unchanged,
            _ if self.increment(at, known, index).is_some() => StateRole::Counter,
            _ if is_stacked().is_some() => StateRole::Stacked,
            _ => StateRole::Carried,
        }
    }

    /// The parameters that a graph, or a callee of it, takes a part of at a place that is not constant.
    fn sliced_parameters(
        self,
        id: GraphId,
        of_callees: &FxHashMap<GraphId, FxHashSet<ParameterPart>>,
    ) -> FxHashSet<ParameterPart> {
        let (graph, mut sliced) = (&self.model[id], Vec::new());
        for node in graph.ids() {
            let varies =
                |input: &crate::graph::Input| input.node().is_some_and(|index| graph[index].kind != OpKind::Constant);
            if graph[node].primitive == Some(Primitive::Slice) && graph.inputs(node).iter().skip(1).any(varies) {
                sliced.push((graph.operand(node, 0), None));
            } else if matches!(graph[node].forwarding, Some(Forwarding::Call | Forwarding::Fusion)) {
                let parts = graph.calls(node).iter().filter_map(|call| of_callees.get(&call.callee)).flatten();
                sliced.extend(parts.map(|&(position, element)| (graph.operand(node, position as usize), element)));
            }
        }
        let parameter = |(output, element): (Option<Output>, Option<u32>)| {
            let value = Value { elements: Vec::from_iter(element), ..Value::new(Vec::new(), id, output?) };
            let found = self.pursue(value, WITHIN_RESHAPED);
            let Some(Forwarding::Parameter(position)) = self.node(&found).forwarding else { return None };
            found.callers.is_empty().then(|| (position, found.elements.last().copied()))
        };
        sliced.into_iter().filter_map(parameter).collect()
    }

    /// What each step adds to a value of the state, if that is a constant integer.
    fn increment(self, at: NodeRef, known: &Loop, index: usize) -> Option<i128> {
        let next = self.pursue(self.next_state(at, known, index)?, WITHIN);
        let choices: &[(usize, i128)] = match self.node(&next).primitive? {
            Primitive::Add => &[(0, 1), (1, 1)],
            Primitive::Subtract => &[(0, -1)],
            _ => return None,
        };
        choices.iter().find_map(|&(position, sign)| {
            self.is_state(known, &self.pursue(self.operand(&next, position)?, WITHIN), 0, index).then_some(())?;
            let mut amount = self.operand(&next, 1 - position)?;
            amount.callers.insert(0, Caller { graph: at.graph, site: known.body });
            Some(sign * self.integer(amount)?)
        })
    }

    /// The trips of a loop whose condition compares counters with constants.
    fn count(self, at: NodeRef, known: &Loop) -> Option<u64> {
        let graph = self.model[at.graph].calls(at.node)[known.condition.call].callee;
        let callers = vec![Caller { graph: at.graph, site: known.condition }];
        let (mut tests, mut trips) =
            (vec![Value::new(callers, graph, (*self.model[graph].returns.first()?)?)], u64::MAX);
        for _ in 0..MAX_COMPARISONS {
            let Some(test) = tests.pop().map(|test| self.source(test)) else { return Some(trips) };
            let operands = [self.operand(&test, 0)?, self.operand(&test, 1)?];
            match self.node(&test).primitive? {
                Primitive::And => tests.extend(operands),
                relation => trips = trips.min(self.trips_while(at, known, relation, operands)?),
            }
        }
        None
    }

    fn trips_while(self, at: NodeRef, known: &Loop, relation: Primitive, operands: [Value; 2]) -> Option<u64> {
        let counter = |side: usize| {
            let found = self.source(operands[side].clone());
            let is_inside = found.callers == [Caller { graph: at.graph, site: known.condition }];
            Some((side, self.state_index(known, &found, 1).filter(|_| is_inside)?))
        };
        let (side, index) = counter(0).or_else(|| counter(1))?;
        let first = self.first_state(Vec::new(), at, index)?;
        let (range, start) = (self.integer_range(&self.source(first.clone()))?, self.integer(first)?);
        let (step, bound) = (self.increment(at, known, index)?, self.integer(operands[1 - side].clone())?);
        // How far the left operand is below the right one, and how much nearer each step brings it.
        let (gap, pace) = if side == 0 { (bound - start, step) } else { (start - bound, -step) };
        let while_positive = |gap: i128, pace: i128| match gap {
            ..=0 => Some(0),
            _ => (pace > 0).then(|| (gap + pace - 1) / pace),
        };
        let trips = match relation {
            Primitive::Less => while_positive(gap, pace)?,
            Primitive::LessOrEqual => while_positive(gap + 1, pace)?,
            Primitive::Greater => while_positive(-gap, -pace)?,
            Primitive::GreaterOrEqual => while_positive(1 - gap, -pace)?,
            Primitive::NotEqual => gap.checked_div(pace).filter(|trips| trips * pace == gap)?,
            _ => return None,
        };
        // A counter that wraps around may never stop.
        range.contains(&(start + trips * step)).then_some(trips.try_into().ok()?)
    }
}
