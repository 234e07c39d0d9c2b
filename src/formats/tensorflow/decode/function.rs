use super::attr::{attr, dtype, placed_value, shape};
use super::{NodeReader, each, entry, int, text};
use crate::formats::proto::MessageReader;
use crate::formats::tensorflow::def::{
    ArgDef, Attr, AttrDef, DType, FunctionDef, NodeDef, OpDef, ShapeDef, SpannedStr,
};
use crate::source::Span;

pub fn function<'a>(reader: &mut dyn MessageReader<'a>, start: u32) -> FunctionDef<'a> {
    let (mut function, mut argument_attrs) = (FunctionDef::default(), Vec::new());
    let mut nodes = NodeReader::default();
    while let Some(item) = reader.next() {
        match item.field.name {
            "signature" => function.signature = op_def(reader),
            "node_def" => function.nodes.push(nodes.read(reader, item.start)),
            "attr" => function.attrs.push(attr(reader)),
            "ret" => function.returns.push(string_entry(reader)),
            "control_ret" => function.control_returns.push(string_entry(reader)),
            "arg_attr" => argument_attrs.push(entry(reader, |reader, _| attrs(reader))),
            _ => reader.skip(&item),
        }
    }
    let mut arguments: Vec<_> = function.signature.inputs.iter().map(argument_node).collect();
    for (index, attrs) in argument_attrs {
        if let Some(argument) = arguments.get_mut(index.as_ref().map_or(0, int) as usize) {
            argument.attrs = attrs;
        }
    }
    function.nodes.splice(..0, arguments);
    function.span = Span { start, end: reader.position().max(start) };
    if function.signature.name.span == Span::default() {
        function.signature.name.span = Span { start, end: start + 1 };
    }
    function
}

fn argument_node<'a>(argument: &ArgDef<'a>) -> NodeDef<'a> {
    let op = SpannedStr { text: "_Arg".into(), span: argument.name.span };
    NodeDef { name: argument.name.clone(), op, span: argument.span, ..NodeDef::default() }
}

fn attrs<'a>(reader: &mut dyn MessageReader<'a>) -> Vec<Attr<'a>> {
    let mut attrs = Vec::new();
    each(reader, "attr", |reader, _| attrs.push(attr(reader)));
    attrs
}

fn string_entry<'a>(reader: &mut dyn MessageReader<'a>) -> (SpannedStr<'a>, SpannedStr<'a>) {
    let (key, value) = entry(reader, |_, item| Some(text(item)));
    let key = key.map(text).unwrap_or_default();
    let value = value.unwrap_or(SpannedStr { span: key.span, ..SpannedStr::default() });
    (key, value)
}

pub fn op_def<'a>(reader: &mut dyn MessageReader<'a>) -> OpDef<'a> {
    let mut op = OpDef::default();
    while let Some(item) = reader.next() {
        match item.field.name {
            "name" => op.name = text(item),
            "input_arg" => op.inputs.push(arg_def(reader, item.start)),
            "output_arg" => op.outputs.push(arg_def(reader, item.start)),
            "attr" => op.attrs.push(attr_def(reader)),
            "deprecation" => each(reader, "version", |_, item| op.removed_in = Some(int(&item))),
            _ => reader.skip(&item),
        }
    }
    op
}

fn arg_def<'a>(reader: &mut dyn MessageReader<'a>, start: u32) -> ArgDef<'a> {
    let mut argument = ArgDef::default();
    argument.name.span = Span { start, end: start + 1 };
    while let Some(item) = reader.next() {
        match item.field.name {
            "name" => argument.name = text(item),
            "type" => argument.dtype = dtype(&item),
            "type_attr" => argument.type_attr = text(item),
            "number_attr" => argument.number_attr = text(item),
            "type_list_attr" => argument.type_list_attr = text(item),
            "is_ref" => argument.is_ref = int(&item) != 0,
            "handle_data" => argument.handle_data.push(dtype_and_shape(reader)),
            _ => reader.skip(&item),
        }
    }
    argument.span = Span { start, end: reader.position().max(start) };
    argument
}

fn dtype_and_shape(reader: &mut dyn MessageReader) -> (DType, ShapeDef) {
    let (key, shape) = entry(reader, |reader, _| Some(shape(reader)));
    (key.as_ref().map(dtype).unwrap_or_default(), shape.unwrap_or(Some(Default::default())))
}

fn attr_def<'a>(reader: &mut dyn MessageReader<'a>) -> AttrDef<'a> {
    let (mut attr, mut has_minimum, mut minimum) = (AttrDef::default(), false, 0);
    while let Some(item) = reader.next() {
        match item.field.name {
            "name" => attr.name = text(item),
            "type" => attr.kind = text(item),
            "default_value" => attr.default = Some(placed_value(reader, &item).0),
            "allowed_values" => attr.allowed = Some(placed_value(reader, &item).0),
            "has_minimum" => has_minimum = int(&item) != 0,
            "minimum" => minimum = int(&item),
            _ => reader.skip(&item),
        }
    }
    AttrDef { minimum: has_minimum.then_some(minimum), ..attr }
}
