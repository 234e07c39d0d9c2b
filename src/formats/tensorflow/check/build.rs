//! Makes the model of one graph, with dtypes but no shapes.

use rustc_hash::FxHashMap;

use super::Checker;
use super::inputs::GraphInputs;
use super::signature::output_tensors;
use crate::formats::is_commutative;
use crate::formats::tensorflow::def::{DType, NodeDef};
use crate::formats::tensorflow::explain::describe;
use crate::formats::tensorflow::ops;
use crate::graph::{Forwarding, Graph, Model, Node, NodeId, OpKind, Symbol, Type, TypeId};
use crate::source::Span;

/// Interned op names and scopes, which many nodes share.
#[derive(Default)]
pub struct LabelCache<'a> {
    /// A node with all that follows from its op.
    ops: FxHashMap<&'a str, Node>,
    types: FxHashMap<DType, TypeId>,
    /// The scope of the last node, which is mostly that of the next.
    scope: (&'a str, Symbol),
}

impl<'a> Checker<'a, '_> {
    /// Gives the graph and the dtype of each of its outputs.
    pub fn build(&mut self, inputs: &GraphInputs) -> (Graph, Vec<DType>) {
        let name = self.function.map(|function| &function.signature.name);
        let (name, name_span) = name.map_or(("main", Span::default()), |name| (name, name.span));
        let mut graph = Graph::new(self.shared.model.names.intern(name), name_span);
        graph.reserve(self.nodes.len(), inputs.count());
        self.shared.model.names.reserve(self.nodes.iter().map(|node| node.def.name.len()));
        let mut dtypes = Vec::with_capacity(self.nodes.len());
        for id in self.ids() {
            let rows = self.add_dtypes(id, &mut dtypes);
            let (calls, is_argument) = (self.resolve_calls(id), self.is_argument(id));
            let super::FileState { model, labels, .. } = &mut *self.shared;
            let mut node = labels.node(self.nodes[id.index()].def, model);
            if calls.iter().any(|call| model.names[call.role] == *"function") {
                (node.kind, node.forwarding, node.primitive) = (OpKind::Control, Some(Forwarding::Call), None);
            } else if !calls.is_empty() && node.kind == OpKind::Other {
                node.kind = OpKind::Control;
            } else if is_argument {
                node.forwarding = Some(Forwarding::Parameter(id.0));
            }
            let types = dtypes[rows.clone()].iter().map(|&dtype| labels.type_of(dtype, model));
            graph.push(node, inputs.of(id).iter().copied(), types, calls);
            self.nodes[id.index()].outputs = rows;
        }
        (graph, dtypes)
    }

    fn add_dtypes(&self, node: NodeId, dtypes: &mut Vec<DType>) -> std::ops::Range<usize> {
        let (start, outputs) = (dtypes.len(), self.outputs[node.index()]);
        let declared = output_tensors(&self.nodes[node.index()], self.argument(node)).into_iter().flatten();
        let counted = declared.map(|(_, tensors)| tensors).take_while(|tensors| tensors.count().is_some());
        dtypes.extend(counted.flat_map(|tensors| tensors.dtypes()).take(outputs.count));
        dtypes.resize(start + outputs.count, DType::UNKNOWN);
        start..dtypes.len()
    }
}

impl<'a> LabelCache<'a> {
    #[inline(never)]
    fn node(&mut self, def: &'a NodeDef, model: &mut Model) -> Node {
        let names = &mut model.names;
        let of_op = *self.ops.entry(&def.op).or_insert_with(|| Node {
            op: names.intern(&def.op),
            kind: ops::kind(&def.op),
            is_commutative: is_commutative(&def.op),
            forwarding: ops::forwarding(&def.op),
            primitive: ops::primitive(&def.op),
            ..Node::default()
        });
        let scope = &def.name[..memchr::memrchr(b'/', def.name.as_bytes()).unwrap_or(0)];
        if scope != self.scope.0 {
            self.scope = (scope, names.intern(scope));
        }
        let value = def.attr("value").filter(|_| of_op.kind == OpKind::Constant).and_then(|attr| attr.value.tensor());
        let caption = value.and_then(describe::caption).map(|caption| names.intern(&caption)).unwrap_or_default();
        let name = names.intern(&def.name);
        Node { name, scope: self.scope.1, caption, span: def.span, name_span: def.name.span, ..of_op }
    }

    fn type_of(&mut self, dtype: DType, model: &mut Model) -> TypeId {
        let intern = || model.types.intern(Type::Tensor { dtype: dtype.element_type(&mut model.names), dims: None });
        *self.types.entry(dtype).or_insert_with(intern)
    }
}
