//! Makes nodes. Their dtypes and list lengths follow from their inputs and the op's signature.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::formats::tensorflow::def::{ArgDef, AttrValue, DType, OpDef};
use crate::formats::tensorflow::ops;
use crate::graph::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TensorRef {
    pub node: NodeOrigin,
    pub port: u32,
    pub dtype: DType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeOrigin {
    Old(NodeId),
    New(usize),
}

/// An input, an output or an attribute. A number that is given as an input becomes a constant.
#[derive(Clone, Debug, PartialEq)]
pub enum FormulaValue {
    Tensor(TensorRef),
    List(Vec<FormulaValue>),
    Int(i64),
    Real(f64),
    Bool(bool),
    Text(String),
    Type(DType),
}

pub type NewAttrs = Vec<(&'static str, FormulaValue)>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct NewNode {
    op: &'static str,
    inputs: Vec<TensorRef>,
    /// In protobuf text.
    attributes: String,
}

#[derive(Default)]
pub struct NodeBuilder {
    /// Each with its position in `groups`.
    nodes: Vec<(usize, NewNode)>,
    groups: Vec<String>,
    /// The nodes of the open group, so that a formula which comes twice is made once.
    made: FxHashMap<NewNode, usize>,
}

impl NodeBuilder {
    /// The nodes that follow are named under `name`.
    pub fn open_group(&mut self, name: String) {
        self.groups.push(name);
        self.made = FxHashMap::default();
    }

    /// The op's one output argument, or a list of them all. `None` if the inputs do not suit the op.
    pub fn op(&mut self, name: &str, arguments: Vec<FormulaValue>, mut attributes: NewAttrs) -> Option<FormulaValue> {
        let op = ops::find(name, false).filter(|op| op.inputs.len() == arguments.len())?;
        for attr in op.attrs.iter().filter(|attr| *attr.kind == *"type") {
            if find(&attributes, &attr.name).is_none() {
                let given =
                    op.inputs.iter().zip(&arguments).filter(|(input, _)| input.type_attr.text == attr.name.text);
                let dtype = common_dtype(given.map(|(_, value)| value)).or_else(|| attr.default.as_ref()?.dtype())?;
                let allowed = attr.allowed.as_ref().and_then(AttrValue::list);
                let is_barred = dtype.is_integer() && allowed.is_some_and(|list| !list.types.contains(&dtype));
                attributes.push((&attr.name, FormulaValue::Type(if is_barred { DType::INT32 } else { dtype })));
            }
        }
        let mut inputs = Vec::new();
        for (input, value) in op.inputs.iter().zip(&arguments) {
            let is_list = !input.number_attr.is_empty();
            let values = if is_list { value.list()? } else { std::slice::from_ref(value) };
            if is_list && find(&attributes, &input.number_attr).is_none() {
                attributes.push((&input.number_attr, FormulaValue::Int(values.len() as i64)));
            }
            for value in values {
                inputs.push(self.converted(value, dtype_of(input, &attributes)?)?);
            }
        }
        let node = self.add(NewNode { op: &op.name, inputs, attributes: written(op, &attributes)? });
        outputs(op, node, &attributes)
    }

    /// `value` as a tensor of `dtype`.
    pub fn converted(&mut self, value: &FormulaValue, dtype: DType) -> Option<TensorRef> {
        let field = match (value, dtype) {
            (&FormulaValue::Tensor(tensor), _) if tensor.dtype == dtype => return Some(tensor),
            (FormulaValue::Tensor(_), _) => {
                return self.op("Cast", vec![value.clone()], vec![("DstT", FormulaValue::Type(dtype))])?.tensor();
            }
            (_, DType::INT32) => "int_val",
            (_, DType::INT64) => "int64_val",
            (_, DType::FLOAT32) => "float_val",
            (_, DType::FLOAT64) => "double_val",
            _ => {
                let single = self.converted(value, DType::FLOAT32)?;
                return self.converted(&FormulaValue::Tensor(single), dtype);
            }
        };
        let dims = value.list().map(|items| format!("dim {{ size: {} }}", items.len())).unwrap_or_default();
        let tensor = format!("tensor {{ dtype: {} tensor_shape {{ {dims} }} {field}: {} }}", dtype.0, value.numbers()?);
        let attributes = attribute("dtype", &format!("type: {}", dtype.0)) + &attribute("value", &tensor);
        Some(TensorRef { node: self.add(NewNode { op: "Const", inputs: Vec::new(), attributes }), port: 0, dtype })
    }

    fn add(&mut self, node: NewNode) -> NodeOrigin {
        NodeOrigin::New(*self.made.entry(node).or_insert_with_key(|node| {
            self.nodes.push((self.groups.len() - 1, node.clone()));
            self.nodes.len() - 1
        }))
    }

    /// The nodes that `results` need, in protobuf text, and the name of each result.
    pub fn finish<'a>(
        self,
        results: &[TensorRef],
        old_name: &mut dyn FnMut(NodeId) -> &'a str,
    ) -> (String, Vec<String>) {
        let mut is_needed = vec![false; self.nodes.len()];
        let mut pending = results.to_vec();
        while let Some(tensor) = pending.pop() {
            if let NodeOrigin::New(index) = tensor.node
                && !std::mem::replace(&mut is_needed[index], true)
            {
                pending.extend(&self.nodes[index].1.inputs);
            }
        }
        let mut counts: FxHashMap<(&str, &str), usize> = FxHashMap::default();
        let (mut text, mut names) = (String::new(), vec![String::new(); self.nodes.len()]);
        let mut name_of = |tensor: &TensorRef, names: &[String]| match tensor.node {
            NodeOrigin::Old(node) => old_name(node).to_string(),
            NodeOrigin::New(index) => names[index].clone(),
        };
        // Writing to a string cannot fail.
        for (index, (group, node)) in self.nodes.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
            let (group, op) = (&self.groups[*group], node.op);
            let count = counts.entry((group, op)).and_modify(|count| *count += 1).or_default();
            names[index] = if *count == 0 { format!("{group}/{op}") } else { format!("{group}/{op}_{count}") };
            let _ = write!(text, "node {{ name: {:?} op: {op:?}", names[index]);
            for input in &node.inputs {
                let port = if input.port == 0 { String::new() } else { format!(":{}", input.port) };
                let _ = write!(text, " input: {:?}", name_of(input, &names) + &port);
            }
            let _ = writeln!(text, "{} }}", node.attributes);
        }
        (text, results.iter().map(|result| format!("{}:{}", name_of(result, &names), result.port)).collect())
    }
}

impl FormulaValue {
    pub fn of_attribute(value: &AttrValue) -> Option<Self> {
        Some(match value {
            AttrValue::Int(int) => Self::Int(*int),
            AttrValue::Float(float) => Self::Real((*float).into()),
            AttrValue::Bool(bool) => Self::Bool(*bool),
            AttrValue::Type(dtype) => Self::Type(*dtype),
            AttrValue::Bytes(_) => Self::Text(value.string()?.into()),
            _ => {
                let list = value.list().filter(|list| list.len() == list.ints.len())?;
                Self::List(list.ints.iter().copied().map(Self::Int).collect())
            }
        })
    }

    pub fn tensor(&self) -> Option<TensorRef> {
        if let Self::Tensor(tensor) = *self { Some(tensor) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    fn numbers(&self) -> Option<String> {
        match self {
            Self::Int(int) => Some(int.to_string()),
            Self::Real(real) => Some(format!("{real:?}")),
            _ => Some(format!("[{}]", self.list()?.iter().map(Self::numbers).collect::<Option<Vec<_>>>()?.join(", "))),
        }
    }
}

/// The dtype of the tensors among `values`, the widest if they are integers. Numbers alone are `int32`.
pub fn common_dtype<'v>(values: impl Iterator<Item = &'v FormulaValue>) -> Option<DType> {
    let mut items = values.flat_map(|value| value.list().unwrap_or(std::slice::from_ref(value))).peekable();
    items.peek()?;
    let dtypes = items.filter_map(FormulaValue::tensor).map(|tensor| tensor.dtype);
    Some(dtypes.max_by_key(|dtype| dtype.width()).unwrap_or(DType::INT32))
}

fn find<'v>(attributes: &'v NewAttrs, name: &str) -> Option<&'v FormulaValue> {
    attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| &attribute.1)
}

fn dtype_of(argument: &ArgDef, attributes: &NewAttrs) -> Option<DType> {
    let dtype = if let Some(&FormulaValue::Type(dtype)) = find(attributes, &argument.type_attr) {
        dtype
    } else {
        argument.dtype
    };
    dtype.is_valid().then_some(dtype)
}

fn outputs(op: &OpDef, node: NodeOrigin, attributes: &NewAttrs) -> Option<FormulaValue> {
    let (mut ports, mut outputs) = (0.., Vec::new());
    for output in &op.outputs {
        let dtype = dtype_of(output, attributes)?;
        let mut tensors = ports.by_ref().map(|port| FormulaValue::Tensor(TensorRef { node, port, dtype }));
        outputs.push(match find(attributes, &output.number_attr) {
            Some(&FormulaValue::Int(count)) => FormulaValue::List(tensors.take(count.try_into().ok()?).collect()),
            _ => tensors.next()?,
        });
    }
    if outputs.len() == 1 { outputs.pop() } else { Some(FormulaValue::List(outputs)) }
}

/// Defaults other than dtypes are left out, so that older releases of TensorFlow can read the node.
fn written(op: &OpDef, attributes: &NewAttrs) -> Option<String> {
    let mut text = String::new();
    for (name, value) in attributes {
        let is_default = op.attr(name)?.default.as_ref().and_then(FormulaValue::of_attribute).as_ref() == Some(value);
        let field = match value {
            FormulaValue::Type(dtype) => format!("type: {}", dtype.0),
            _ if is_default => continue,
            FormulaValue::Int(int) => format!("i: {int}"),
            FormulaValue::Real(real) => format!("f: {real:?}"),
            FormulaValue::Bool(bool) => format!("b: {bool}"),
            FormulaValue::Text(text) => format!("s: \"{}\"", text.as_bytes().escape_ascii()),
            _ => format!("list {{ i: {} }}", value.numbers()?),
        };
        text += &attribute(name, &field);
    }
    Some(text)
}

fn attribute(name: &str, field: &str) -> String {
    format!(" attr {{ key: \"{name}\" value {{ {field} }} }}")
}
