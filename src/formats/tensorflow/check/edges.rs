//! Checks the number and the dtypes of each node's inputs against its signature.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::inputs::GraphInputs;
use super::signature::{ArgTensors, total};
use crate::formats::tensorflow::def::{ArgDef, DType, OpDef};
use crate::graph::{Input, InputKind, NodeId};
use crate::source::wording::counted;
use crate::source::{Diagnostic, codes};

/// An edge whose ends disagree.
struct DTypeMismatch<'a> {
    user: NodeId,
    producer: NodeId,
    input: Input,
    argument: &'a ArgDef<'a>,
    given: DType,
    wanted: DType,
}

impl<'a> Checker<'a, '_> {
    pub fn check_edges(&mut self, inputs: &GraphInputs, dtypes: &[DType]) {
        let mut mismatches = Vec::new();
        for user in self.ids() {
            let data = || inputs.of(user).iter().filter(|input| input.kind != InputKind::Control);
            let Some(op) = self.nodes[user.index()].op.filter(|_| inputs.is_counted(user)) else { continue };
            let wanted = total(op.inputs.iter().map(|argument| ArgTensors::of(argument, &self.nodes[user.index()])));
            match wanted.filter(|_| !self.outputs[user.index()].is_doubtful) {
                Some(wanted) if wanted == data().count() => {
                    self.find_mismatches(user, op, data(), dtypes, &mut mismatches)
                }
                Some(wanted) => self.wrong_count(user, op, wanted, &data().collect::<Vec<_>>()),
                None => {}
            }
        }
        self.report_mismatches(&mismatches);
    }

    /// The dtype of a node's output, unless the node's attributes are at fault.
    pub fn trusted_dtype(&self, node: NodeId, port: u32, dtypes: &[DType]) -> Option<DType> {
        let dtype = *dtypes[self.nodes[node.index()].outputs.clone()].get(port as usize)?;
        (dtype != DType::UNKNOWN && !self.outputs[node.index()].is_doubtful).then_some(dtype)
    }

    #[inline(never)]
    fn find_mismatches<'i>(
        &self,
        user: NodeId,
        op: &'a OpDef<'a>,
        mut data: impl Iterator<Item = &'i Input>,
        dtypes: &[DType],
        mismatches: &mut Vec<DTypeMismatch<'a>>,
    ) {
        for argument in &op.inputs {
            for (wanted, &input) in ArgTensors::of(argument, &self.nodes[user.index()]).dtypes().zip(&mut data) {
                if let Some(producer) = input.node()
                    && let Some(given) = self.trusted_dtype(producer, input.port, dtypes)
                    && ![given, given.base(), DType::UNKNOWN].contains(&wanted)
                {
                    mismatches.push(DTypeMismatch { user, producer, input, argument, given, wanted });
                }
            }
        }
    }

    /// A node with the wrong `T` disagrees with all its neighbours, and a tensor of the wrong dtype with all its
    /// users. Each is one fault.
    fn report_mismatches(&mut self, mismatches: &[DTypeMismatch]) {
        let forward = mismatches.iter().filter(|edge| edge.input.kind == InputKind::Data && edge.producer != edge.user);
        let mistaken: FxHashSet<_> = forward.map(|edge| (edge.user, edge.wanted)).collect();
        let (mut by_user, mut by_tensor) = (FxHashMap::default(), FxHashMap::default());
        for edge in mismatches {
            let (user, tensor) = ((edge.user, edge.wanted), (edge.producer, edge.input.port));
            if mistaken.contains(&(edge.producer, edge.given)) {
                self.report.faulty[edge.user.index()] = true;
                self.outputs[edge.producer.index()].is_doubtful = true;
            } else if let Some(&position) = by_user.get(&user).or(by_tensor.get(&tensor)) {
                let label = format!("also {} where {} is expected", edge.given, edge.wanted);
                self.report.also(position, edge.user, edge.input.span, &label);
            } else if let Some(position) = self.report.fault(edge.user, self.mismatch_error(edge)) {
                by_user.insert(user, position);
                by_tensor.insert(tensor, position);
            }
            self.outputs[edge.user.index()].is_doubtful = true;
        }
    }

    fn mismatch_error(
        &self,
        &DTypeMismatch { user, producer, input, argument, given, wanted }: &DTypeMismatch,
    ) -> Diagnostic {
        let (user, producer) = (self.nodes[user.index()].def, self.nodes[producer.index()].def);
        let port = if input.port == 0 { String::new() } else { format!(":{}", input.port) };
        let message = format!("`{}` expects {wanted}, but `{}{port}` is {given}", user.name, producer.name);
        let error = Diagnostic::error(codes::INCOMPATIBLE_TYPES, message)
            .primary(input.span, format!("input `{}` of {} expects {wanted}", argument.name, user.op))
            .secondary(producer.name.span, format!("produces {given}"));
        match [&argument.type_attr, &argument.type_list_attr].into_iter().find_map(|name| user.attr(name)) {
            _ if wanted.base() == given => error.hint("this op changes its input, which must come from a variable"),
            Some(attr) => error.secondary(attr.value_span, format!("because of `{}`", attr.name)),
            None => error,
        }
    }

    fn wrong_count(&mut self, user: NodeId, op: &OpDef, wanted: usize, given: &[&Input]) {
        let def = self.nodes[user.index()].def;
        let message = format!("`{}` has {}, but {} takes {wanted}", def.name, counted(given.len(), "input"), op.name);
        let names: Vec<_> = op.inputs.iter().take(12).map(|argument| format!("`{}`", argument.name)).collect();
        let takes = format!("takes {}", if names.is_empty() { "nothing".into() } else { names.join(", ") });
        let error = Diagnostic::error(codes::INPUT_COUNT, message);
        let mut error = match given.get(wanted) {
            Some(extra) => error.primary(extra.span, "one too many").secondary(def.op.span, takes),
            None => error.primary(def.op.span, takes),
        };
        let mut lengths = op.inputs.iter().flat_map(|argument| [&argument.number_attr, &argument.type_list_attr]);
        if let Some(attr) = lengths.find_map(|name| def.attr(name).filter(|_| !name.is_empty())) {
            error = error.secondary(attr.value_span, format!("`{}` gives the number", attr.name));
        }
        self.report.fault(user, error);
    }
}
