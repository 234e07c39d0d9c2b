//! Attribute values, written for people.

use crate::formats::Attribute;
use crate::formats::tensorflow::def::{AttrList, AttrValue, DType, Elements, FuncRef, NodeDef, ShapeDef, TensorDef};
use crate::source::CompactSort;
use crate::source::wording::{byte_size, clipped, grouped};

const MAX_ITEMS: usize = 256;

/// The device, then the op's attributes by name, then TensorFlow's own, which start with `_`.
pub fn attributes(node: &NodeDef) -> Vec<Attribute> {
    let mut attrs: Vec<_> = node.attrs.iter().collect();
    attrs.compact_sort_by_key(|attr| (attr.name.starts_with('_'), &*attr.name));
    let device = (!node.device.is_empty()).then(|| Attribute::new("device", &*node.device));
    device.into_iter().chain(attrs.iter().map(|attr| Attribute::new(&*attr.name, value(&attr.value)))).collect()
}

/// The value of a scalar or a short vector, such as a list of axes, if it is known.
pub fn caption(tensor: &TensorDef) -> Option<String> {
    let caption = match tensor.shape.as_deref()? {
        [] => elements(tensor)?.pop()?,
        [0..=8] => format!("[{}]", elements(tensor)?.join(",")),
        _ => return None,
    };
    Some(clipped(&caption, 16).into_owned())
}

/// The items of a list, as alternatives.
pub fn choices(allowed: &AttrValue) -> String {
    let mut items = allowed.list().map(items).unwrap_or_default();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

pub fn value(value: &AttrValue) -> String {
    match value {
        AttrValue::Unset => String::new(),
        AttrValue::Bytes(string) => bytes(string),
        AttrValue::Int(int) => int.to_string(),
        AttrValue::Float(float) => format!("{float:?}"),
        AttrValue::Bool(bool) => bool.to_string(),
        AttrValue::Type(ty) => dtype(*ty),
        AttrValue::Shape(sizes) => shape(sizes),
        AttrValue::Tensor(constant) => tensor(constant),
        AttrValue::Func(function) => func(function),
        AttrValue::List(list) => format!("[{}]", items(list).join(", ")),
        AttrValue::Placeholder(name) => format!("${name}"),
    }
}

fn items(list: &AttrList) -> Vec<String> {
    let all = (list.strings.iter().map(|string| bytes(string)))
        .chain(list.ints.iter().map(i64::to_string))
        .chain(list.floats.iter().map(|float| format!("{float:?}")))
        .chain(list.bools.iter().map(bool::to_string))
        .chain(list.types.iter().copied().map(dtype))
        .chain(list.shapes.iter().map(shape))
        .chain(list.tensors.iter().map(tensor))
        .chain(list.funcs.iter().map(func));
    let rest = (list.len() > MAX_ITEMS).then(|| format!("… {} more", grouped(list.len() - MAX_ITEMS)));
    all.take(MAX_ITEMS).chain(rest).collect()
}

/// Quoted if it is text. Attributes also hold serialised messages, of which we give the size.
pub fn bytes(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
            format!("{:?}", clipped(text, 500))
        }
        _ => format!("<{}>", byte_size(bytes.len() as u64)),
    }
}

pub fn dtype(dtype: DType) -> String {
    if dtype == DType::UNKNOWN { "no dtype".into() } else { dtype.to_string() }
}

/// `[?,10]`, or `[*]` for an unknown rank.
pub fn shape(shape: &ShapeDef) -> String {
    let Some(sizes) = shape else { return "[*]".into() };
    let size = |&size: &i64| if size == -1 { "?".into() } else { size.to_string() };
    format!("[{}]", sizes.iter().take(MAX_ITEMS).map(size).collect::<Vec<_>>().join(","))
}

fn func(func: &FuncRef) -> String {
    let attrs: Vec<_> = func.attrs.iter().map(|attr| format!("{}={}", attr.name, value(&attr.value))).collect();
    if attrs.is_empty() { func.name.to_string() } else { format!("{}[{}]", func.name, attrs.join(", ")) }
}

/// `int32[2,2] [[1, 2], [3, 4]]`, or `float32[1024,1024] <4.2 MB>`.
fn tensor(tensor: &TensorDef) -> String {
    let contents = match (elements(tensor), &tensor.elements) {
        (Some(elements), _) => nested(&elements, tensor.shape.as_deref().unwrap_or_default()),
        (_, Elements::Large(size)) => format!("<{size}>"),
        (_, Elements::Zeros) => "all zero".into(),
        _ if let Some(one) = repeated_element(tensor) => format!("all {one}"),
        _ => {
            let size =
                tensor.element_count().zip(tensor.dtype.width()).map(|(n, width)| n.saturating_mul(width as u64));
            size.map(|size| format!("<{}>", byte_size(size))).unwrap_or_default()
        }
    };
    format!("{}{} {contents}", tensor.dtype, shape(&tensor.shape)).trim_end().into()
}

fn repeated_element(tensor: &TensorDef) -> Option<String> {
    let is_one = matches!(&tensor.elements, Elements::Ints(ints) if ints.len() == 1)
        || matches!(&tensor.elements, Elements::Floats(floats) if floats.len() == 1);
    is_one.then(|| caption(&TensorDef { shape: Some(Default::default()), ..tensor.clone() }))?
}

fn elements(tensor: &TensorDef) -> Option<Vec<String>> {
    let int = |int: i64| match tensor.dtype {
        DType::BOOL => (int != 0).to_string(),
        dtype if dtype.is_signed_integer() => int.to_string(),
        _ => (int as u64).to_string(),
    };
    let float = |float: f64| match tensor.dtype {
        DType::FLOAT64 => format!("{float:?}"),
        _ => format!("{:?}", float as f32),
    };
    (tensor.ints().map(|ints| ints.into_iter().map(int).collect()))
        .or_else(|| Some(tensor.floats()?.into_iter().map(float).collect()))
        .or_else(|| Some(tensor.strings()?.into_iter().map(bytes).collect()))
}

fn nested(elements: &[String], sizes: &[i64]) -> String {
    match sizes {
        [] => elements.concat(),
        [rows, inner @ ..] if !elements.is_empty() && sizes.len() <= 8 => {
            let rows: Vec<_> = elements.chunks(elements.len() / *rows as usize).map(|row| nested(row, inner)).collect();
            format!("[{}]", rows.join(", "))
        }
        _ => format!("[{}]", elements.join(", ")),
    }
}
