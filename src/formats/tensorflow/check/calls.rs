//! Finds the functions that a node calls, and compares their signatures with what it gives and expects.

use super::Checker;
use crate::formats::tensorflow::codes::SIGNATURE_MISMATCH;
use crate::formats::tensorflow::def::{ArgDef, AttrValue, FunctionDef, SpannedStr};
use crate::formats::tensorflow::ops;
use crate::graph::{Call, Forwarding, GraphId, NodeId};
use crate::source::wording::{clipped, counted};
use crate::source::{Diagnostic, Severity, codes};

impl<'a> Checker<'a, '_> {
    pub fn resolve_calls(&mut self, node: NodeId) -> Vec<Call> {
        let (def, op) = (self.nodes[node.index()].def, self.nodes[node.index()].op);
        let mut calls = Vec::new();
        if let Some((callee, function)) = self.library.find(&def.op)
            && op.is_some_and(|op| std::ptr::eq(op, &function.signature))
        {
            let role = self.shared.model.names.intern("function");
            calls.push(Call { role, callee, span: def.op.span, first_operand: 0, is_condition: false });
        }
        let declared = op.iter().flat_map(|op| &op.attrs).filter(|attr| attr.kind.contains("func"));
        let undeclared = def.attrs.iter().filter(|attr| op.is_none() && !attr.name.starts_with('_'));
        for attr in declared.filter_map(|declared| def.attr(&declared.name)).chain(undeclared) {
            for (index, func) in attr.value.funcs().iter().enumerate() {
                let Some(callee) = self.find_callee(node, &attr.name, &func.name) else { continue };
                let is_listed = matches!(attr.value, AttrValue::List(_));
                let role = if is_listed { format!("{}[{index}]", attr.name) } else { attr.name.to_string() };
                let (span, is_condition) = (func.name.span, role == "cond");
                let first_operand = (ops::forwarding(&def.op) == Some(Forwarding::Branch)).into();
                calls.push(Call {
                    role: self.shared.model.names.intern(&role),
                    callee,
                    span,
                    first_operand,
                    is_condition,
                });
            }
        }
        calls
    }

    fn find_callee(&mut self, node: NodeId, role: &str, name: &SpannedStr) -> Option<GraphId> {
        let Some((callee, function)) = self.library.find(name) else {
            // `SymbolicGradient` may name an op, and optional functions are written with no name.
            if !name.is_empty() && !self.file.is_damaged && ops::find(name, false).is_none() {
                let warning = Diagnostic::warning(
                    codes::UNDEFINED_NAME,
                    format!("function does not exist: {}", clipped(name, 200)),
                )
                .primary(name.span, "TensorFlow imports this, but cannot run it")
                .did_you_mean(name.span, self.shared.suggester.nearest(name, self.library.names()));
                self.report.remark(node, warning);
            }
            return None;
        };
        let op = &self.nodes[node.index()].def.op;
        let (given, expected) = match (op.trim_start_matches("Stateful").trim_start_matches("Stateless"), role) {
            ("PartitionedCall" | "If" | "Case", _) => ("Tin", "Tout"),
            ("While", "body") => ("T", "T"),
            ("While", "cond") => ("T", ""),
            _ => return Some(callee),
        };
        let signature = &function.signature;
        for (attr, verb, arguments) in [(given, "takes", &signature.inputs), (expected, "returns", &signature.outputs)]
        {
            if !function.is_damaged && !self.report.faulty[node.index()] {
                self.compare(node, attr, function, verb, arguments);
            }
        }
        Some(callee)
    }

    /// Compares the dtypes that `attr` lists with those of the function's inputs or outputs.
    fn compare(&mut self, node: NodeId, attr: &str, function: &FunctionDef, verb: &str, arguments: &[ArgDef]) {
        let (def, name) = (self.nodes[node.index()].def, &function.signature.name);
        let Some((attr, list)) = def.attr(attr).and_then(|attr| Some((attr, attr.value.list()?))) else { return };
        // A function with attributes has dtypes, and perhaps lengths, that depend on them.
        if !function.signature.attrs.is_empty() {
            return;
        }
        let differing =
            arguments.iter().zip(&list.types).find(|(argument, dtype)| argument.dtype.base() != dtype.base());
        let (ours, theirs, span) = match differing {
            _ if arguments.len() != list.types.len() => {
                (counted(list.types.len(), "tensor"), counted(arguments.len(), "tensor"), name.span)
            }
            Some((argument, dtype)) => (dtype.to_string(), argument.dtype.to_string(), argument.name.span),
            None => return,
        };
        let stops_import = list.types.len() < arguments.len() && self.library.inlined_by(def).is_some();
        let message = format!("`{}` of `{}` has {ours} where `{name}` {verb} {theirs}", attr.name, def.name);
        let severity = if stops_import { Severity::Error } else { Severity::Warning };
        let diagnostic = Diagnostic::new(severity, SIGNATURE_MISMATCH, message)
            .primary(attr.value_span, format!("has {ours}"))
            .secondary(span, format!("{verb} {theirs}"));
        self.report.fault(node, diagnostic);
    }
}
