//! Puts copies of the functions that the main graph calls in the place of the calls, so that gradients can go through.
//!
//! A gradient needs values from inside a function, which no name reaches from outside. So the copies that it reads are
//! added to the file too, and compute those values again. The calls and their functions stay as they are.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::tensorflow::check::Checked;
use crate::formats::tensorflow::def::{Attr, AttrList, AttrValue, NodeDef, SpannedStr};
use crate::graph::{Flow, Forwarding, GraphId, InputKind, Model, NodeId, Order, Users};

/// Beyond these, a call stays one, and is refused if a gradient must pass it.
const MAX_DEPTH: usize = 32;
const MAX_COPIES: usize = 300_000;

/// The part of a copy's name that follows the scope of the gradients.
pub const COPIES: &str = "forward";

/// The nodes of the main graph, and then the copies. A call that `ys` depend on has become an `IdentityN` of what its
/// copies return.
pub fn inlined<'a>(checked: &Checked<'a>, model: &Model, scope: &str, ys: &[String]) -> Vec<NodeDef<'a>> {
    let main = &model[GraphId::MAIN];
    let ends: FxHashSet<_> = ys.iter().filter_map(|y| model.names.find(y.split(':').next()?)).collect();
    let ends: Vec<NodeId> = main.ids().filter(|&node| ends.contains(&main[node].name)).collect();
    let mut is_needed = Flow::Upstream.reach(main, &Users::new(main), ends.clone(), u32::MAX);
    ends.iter().for_each(|end| is_needed[end.index()] = true);

    let mut inliner = Inliner { checked, model, copies: Vec::new(), orders: FxHashMap::default(), work: 0 };
    let mut nodes = checked.file.nodes.clone();
    for node in main.ids().filter(|node| is_needed[node.index()]) {
        let def = &mut nodes[node.index()];
        let given = def.inputs.iter().filter(|input| !input.starts_with('^')).map(ToString::to_string).collect();
        let Some(returned) = inliner.call(GraphId::MAIN, node, &format!("{scope}/{COPIES}/{}", def.name), given, 0)
        else {
            continue;
        };
        let types = checked[GraphId::MAIN].dtypes(node).to_vec();
        let value = AttrValue::List(AttrList { types, ..AttrList::default() }.into());
        def.op.text = "IdentityN".into();
        def.inputs = returned.into_iter().map(unplaced).collect();
        def.attrs = vec![Attr { name: unplaced("T".into()), value, ..Attr::default() }];
    }
    nodes.extend(inliner.copies);
    nodes
}

struct Inliner<'i, 'a> {
    checked: &'i Checked<'a>,
    model: &'i Model,
    copies: Vec<NodeDef<'a>>,
    orders: FxHashMap<GraphId, Vec<NodeId>>,
    /// How many nodes have been visited.
    work: usize,
}

impl Inliner<'_, '_> {
    /// Copies the function that a node calls, and gives the tensors that it returns. `None` if the node is no call, or
    /// one whose gradient is not that of its function's nodes.
    fn call(
        &mut self,
        caller: GraphId,
        node: NodeId,
        prefix: &str,
        given: Vec<String>,
        depth: usize,
    ) -> Option<Vec<String>> {
        let (model, checked) = (self.model, self.checked);
        let call = model[caller]
            .calls(node)
            .first()
            .filter(|_| model.graphs[caller.index()][node].forwarding == Some(Forwarding::Call))?;
        let (id, graph, function) = (call.callee, &model[call.callee], checked[call.callee].function?);
        self.work += graph.nodes().len();
        let is_plain = function.signature.attrs.is_empty()
            && !checked.file.gradient_names.iter().any(|name| name.text == function.signature.name.text)
            && function.argument_count() == given.len()
            && graph.returns.len() == checked[caller].dtypes(node).len();
        if !is_plain || checked[caller][node].is_faulty || depth >= MAX_DEPTH || self.work > MAX_COPIES {
            return None;
        }
        let order =
            self.orders.entry(id).or_insert_with(|| Order::new(graph, &Users::new(graph)).ordered().to_vec()).clone();
        let mut tensors: FxHashMap<NodeId, Vec<String>> =
            graph.ids().zip(given).map(|(node, it)| (node, vec![it])).collect();
        for node in order.into_iter().filter(|node| node.index() >= function.argument_count()) {
            let operands = graph.inputs(node).iter().filter(|input| input.kind != InputKind::Control);
            let inputs: Option<Vec<String>> =
                operands.map(|it| tensors.get(&it.node()?)?.get(it.port as usize).cloned()).collect();
            let (Some(inputs), def) = (inputs, checked[id][node].def) else { continue };
            let name = format!("{prefix}/{}", def.name);
            let outputs = self.call(id, node, &name, inputs.clone(), depth + 1).unwrap_or_else(|| {
                let attrs = def.attrs.iter().filter(|attr| *attr.name != *"_class").cloned().collect();
                let (name, inputs) =
                    (SpannedStr { text: name.clone().into(), span: def.name.span }, inputs.into_iter().map(unplaced));
                self.copies.push(NodeDef {
                    name,
                    inputs: inputs.collect(),
                    attrs,
                    op: def.op.clone(),
                    device: SpannedStr::default(),
                    ..*def
                });
                graph.output_rows(node).zip(0..).map(|(_, port)| format!("{prefix}/{}:{port}", def.name)).collect()
            });
            tensors.insert(node, outputs);
        }
        graph.returns.iter().map(|&it| tensors.get(&it?.node)?.get(it?.port as usize).cloned()).collect()
    }
}

fn unplaced(text: String) -> SpannedStr<'static> {
    SpannedStr { text: text.into(), ..SpannedStr::default() }
}
