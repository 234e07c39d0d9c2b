//! Carries gradients from the outputs back to the inputs, a node at a time.

use rustc_hash::FxHashSet;

use super::builder::{FormulaValue, NodeBuilder, TensorRef};
use super::codes::{CUSTOM_GRADIENT, NO_GRADIENT, ZERO_GRADIENT};
use super::evaluate::RuleContext;
use super::forward::{Forward, ForwardOutput};
use super::inline::COPIES;
use super::rules::GradientRule;
use crate::formats::tensorflow::def::{AttrValue, DType};
use crate::graph::{NodeId, Order};
use crate::source::{Diagnostic, codes};

pub struct Backward<'b, 'a> {
    forward: &'b Forward<'a>,
    scope: &'b str,
    depends: Vec<bool>,
    /// For each row, what its users have sent back so far.
    terms: Vec<Vec<TensorRef>>,
    /// The ops that have a diagnostic, with its code.
    reported: FxHashSet<(&'a str, &'static str)>,
    pub builder: NodeBuilder,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'b, 'a> Backward<'b, 'a> {
    pub fn new(forward: &'b Forward<'a>, scope: &'b str, xs: &[ForwardOutput]) -> Self {
        let (depends, (reported, builder, diagnostics)) = (forward.dependents(xs), Default::default());
        Self { forward, scope, terms: vec![Vec::new(); depends.len()], depends, reported, builder, diagnostics }
    }

    /// The gradient of the sum of all elements of `ys` for each of `xs`. It is sound unless an error is reported.
    pub fn run(&mut self, ys: &[ForwardOutput], xs: &[ForwardOutput]) -> Vec<TensorRef> {
        let order = Order::new(self.forward.graph, &self.forward.users);
        for &y in ys {
            if order.step(y.node).is_none() {
                let error =
                    Diagnostic::error(codes::CYCLE, format!("`{}` waits for a cycle", self.forward.name(y.node)));
                self.diagnostics.push(self.forward.blame(y.node, error, "").hint("break the cycle first"));
            }
            self.seed(y);
        }
        order.ordered().iter().rev().for_each(|&node| self.visit(node));
        xs.iter().filter_map(|&x| self.result(x)).collect()
    }

    fn seed(&mut self, y: ForwardOutput) -> Option<()> {
        let tensor = self.forward.tensor(y.node, y.port)?;
        self.open_group(y.node);
        let ones = self.builder.op("OnesLike", vec![FormulaValue::Tensor(tensor)], Vec::new())?;
        self.send(tensor, ones.tensor()?)
    }

    fn visit(&mut self, node: NodeId) {
        let rows = self.forward.checked[node].outputs.clone();
        if self.terms[rows.clone()].iter().all(Vec::is_empty) {
            return;
        }
        self.open_group(node);
        let gradients: Vec<_> = rows.map(|row| self.total(row)).collect();
        let inputs = self.forward.inputs(node);
        if inputs.as_ref().is_some_and(|inputs| !inputs.iter().any(|&input| self.is_dependent(input))) {
            return;
        }
        let outcome = match &inputs {
            Some(inputs) if !self.forward.checked[node].is_faulty => self.differentiate(node, inputs, &gradients),
            _ => Err(format!("`{}` has an error, so it has no gradient", self.forward.name(node))),
        };
        if let Err(message) = outcome {
            let error = Diagnostic::error(NO_GRADIENT, message).hint(remedy(self.forward, node));
            self.report(node, error, "on the way from x to y");
            // Dummy gradients keep the walk going, so that all unsupported ops are reported at once.
            for input in inputs.into_iter().flatten() {
                self.send(input, input);
            }
        }
    }

    fn differentiate(
        &mut self,
        node: NodeId,
        inputs: &[TensorRef],
        gradients: &[Option<TensorRef>],
    ) -> Result<(), String> {
        let (forward, op) = (self.forward, self.forward.op(node));
        if let Some(name) = forward.checked[node].attr("_gradient_op_type").and_then(AttrValue::string) {
            let message = format!("the custom gradient `{name}` is Python code, which the file does not hold");
            self.report(node, Diagnostic::warning(CUSTOM_GRADIENT, message), "the ops' own gradients are used");
        }
        if op == "IdentityN" {
            for (&input, &gradient) in inputs.iter().zip(gradients) {
                gradient.and_then(|gradient| self.send(input, gradient));
            }
            return Ok(());
        }
        let (rule, signature) =
            GradientRule::of_op(op).zip(forward.checked[node].op).ok_or(format!("`{op}` has no gradient"))?;
        let mut dtypes = inputs.iter().map(|input| input.dtype).chain(forward.checked.dtypes(node).iter().copied());
        if dtypes.any(DType::is_complex) {
            return Err(format!("`{op}` has no gradient for complex numbers"));
        }

        let (mut rest, mut arguments, mut bindings) = (inputs, Vec::new(), Vec::new());
        for (argument, &name) in signature.inputs.iter().zip(&rule.parameters) {
            let length = forward.checked[node].attr(&argument.number_attr).and_then(AttrValue::int);
            let tensors = rest.split_off(..length.unwrap_or(1) as usize).unwrap_or_default();
            let list = FormulaValue::List(tensors.iter().copied().map(FormulaValue::Tensor).collect());
            bindings
                .push((name, if let (None, &[only]) = (length, tensors) { FormulaValue::Tensor(only) } else { list }));
            arguments.push((&argument.name, tensors));
        }
        for ((name, tensors), formula) in arguments.into_iter().zip(&rule.formulas) {
            if !tensors.iter().any(|&tensor| self.is_dependent(tensor)) {
                continue;
            }
            let unread = gradients.iter().map(Option::is_some).collect();
            let mut site = RuleContext { forward, builder: &mut self.builder, node, gradients, unread };
            let value = site.evaluate(formula, &bindings).ok_or(format!("`{op}` has no gradient for its `{name}`"))?;
            if let Some(port) = site.unread.iter().position(|&is_unread| is_unread) {
                return Err(format!("`{op}` has no gradient from its output {port}"));
            }
            for (index, &tensor) in tensors.iter().enumerate() {
                let gradient = value.list().map_or(Some(&value), |list| list.get(index)).and_then(FormulaValue::tensor);
                self.send(tensor, gradient.ok_or_else(|| format!("`{op}` has no gradient for its `{name}`"))?);
            }
        }
        Ok(())
    }

    /// The gradient of `x`, under a name of its own.
    fn result(&mut self, x: ForwardOutput) -> Option<TensorRef> {
        let (forward, tensor) = (self.forward, self.forward.tensor(x.node, x.port)?);
        self.open_group(x.node);
        if let Some(gradient) = self.total(forward.row(tensor)?) {
            return self.builder.op("Identity", vec![FormulaValue::Tensor(gradient)], Vec::new())?.tensor();
        }
        let message = format!("no y depends on `{}`, so its gradient is zero", forward.name(x.node));
        let hint = "integers, comparisons, rounding and `StopGradient` pass no gradient on";
        self.diagnostics.push(forward.blame(x.node, Diagnostic::warning(ZERO_GRADIENT, message).hint(hint), ""));
        let mut like = FormulaValue::Tensor(tensor);
        if tensor.dtype == DType::RESOURCE {
            like = self.builder.op(
                "ReadVariableOp",
                vec![like],
                vec![("dtype", FormulaValue::Type(forward.element_dtype(x)))],
            )?;
        }
        self.builder.op("ZerosLike", vec![like], Vec::new())?.tensor()
    }

    fn total(&mut self, row: usize) -> Option<TensorRef> {
        if self.terms[row].len() > 1 {
            let terms = FormulaValue::List(self.terms[row].iter().copied().map(FormulaValue::Tensor).collect());
            self.terms[row] = vec![self.builder.op("AddN", vec![terms], Vec::new())?.tensor()?];
        }
        self.terms[row].first().copied()
    }

    fn send(&mut self, to: TensorRef, gradient: TensorRef) -> Option<()> {
        let row = self.forward.row(to)?;
        self.depends[row].then(|| self.terms[row].push(gradient))
    }

    fn is_dependent(&self, tensor: TensorRef) -> bool {
        self.forward.row(tensor).is_some_and(|row| self.depends[row])
    }

    fn open_group(&mut self, node: NodeId) {
        let name = self.forward.name(node);
        let original = name.strip_prefix(&format!("{}/{COPIES}/", self.scope)).unwrap_or(name);
        self.builder.open_group(format!("{}/{original}_grad", self.scope));
    }

    fn report(&mut self, node: NodeId, diagnostic: Diagnostic, label: &str) {
        if self.reported.insert((self.forward.op(node), diagnostic.code.0)) {
            self.diagnostics.push(self.forward.blame(node, diagnostic, label));
        }
    }
}

fn remedy(forward: &Forward, node: NodeId) -> &'static str {
    match forward.graph.calls(node).len() {
        _ if forward.checked[node].is_faulty => "repair the node first",
        1 => "a function that is recursive, has attributes or has a gradient function of its own cannot be inlined",
        _ => "choose an x after this node, or a y before it",
    }
}
