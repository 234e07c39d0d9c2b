use std::borrow::Cow;
use std::sync::Arc;

use super::{DType, ShapeDef, SpannedStr, TensorDef};
use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attr<'a> {
    pub name: SpannedStr<'a>,
    pub value: AttrValue<'a>,
    pub value_span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum AttrValue<'a> {
    /// Written with no value, which passes for an empty list.
    #[default]
    Unset,
    Bytes(Cow<'a, [u8]>),
    Int(i64),
    Float(f32),
    Bool(bool),
    Type(DType),
    Shape(ShapeDef),
    Tensor(Arc<TensorDef<'a>>),
    Func(Box<FuncRef<'a>>),
    List(Arc<AttrList<'a>>),
    /// In a function's body, the value of the function's own attribute of this name.
    Placeholder(Cow<'a, str>),
}

/// In a sound list, at most one of these has any items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttrList<'a> {
    pub strings: Vec<Cow<'a, [u8]>>,
    pub ints: Vec<i64>,
    pub floats: Vec<f32>,
    pub bools: Vec<bool>,
    pub types: Vec<DType>,
    pub shapes: Vec<ShapeDef>,
    pub tensors: Vec<TensorDef<'a>>,
    pub funcs: Vec<FuncRef<'a>>,
}

/// A function, with values for its attributes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FuncRef<'a> {
    pub name: SpannedStr<'a>,
    pub attrs: Vec<Attr<'a>>,
}

static EMPTY_LIST: AttrList = AttrList {
    strings: Vec::new(),
    ints: Vec::new(),
    floats: Vec::new(),
    bools: Vec::new(),
    types: Vec::new(),
    shapes: Vec::new(),
    tensors: Vec::new(),
    funcs: Vec::new(),
};

impl Attr<'_> {
    /// The same attribute, written so many bytes later.
    pub fn moved(&self, distance: u32) -> Self {
        let moved = |span: Span| match span == Span::default() {
            true => span,
            false => Span { start: span.start + distance, end: span.end + distance },
        };
        let name = SpannedStr { text: self.name.text.clone(), span: moved(self.name.span) };
        Self { name, value: self.value.clone(), value_span: moved(self.value_span) }
    }
}

/// Each accessor gives `None` for a value of another kind.
impl<'a> AttrValue<'a> {
    /// As signatures spell it: `int`, `list(type)`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Unset => "empty",
            Self::Bytes(_) => "string",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Bool(_) => "bool",
            Self::Type(_) => "type",
            Self::Shape(_) => "shape",
            Self::Tensor(_) => "tensor",
            Self::Func(_) => "func",
            Self::List(list) => list.kinds().next().map_or("an empty list", |(kind, _)| kind),
            Self::Placeholder(_) => "placeholder",
        }
    }

    pub fn string(&self) -> Option<&str> {
        if let Self::Bytes(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    pub fn int(&self) -> Option<i64> {
        if let Self::Int(int) = *self { Some(int) } else { None }
    }

    pub fn bool(&self) -> Option<bool> {
        if let Self::Bool(bool) = *self { Some(bool) } else { None }
    }

    pub fn dtype(&self) -> Option<DType> {
        if let Self::Type(dtype) = *self { Some(dtype) } else { None }
    }

    pub fn shape(&self) -> Option<&ShapeDef> {
        if let Self::Shape(shape) = self { Some(shape) } else { None }
    }

    pub fn tensor(&self) -> Option<&TensorDef<'a>> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    pub fn list(&self) -> Option<&AttrList<'a>> {
        match self {
            Self::List(list) => Some(list),
            Self::Unset => Some(&EMPTY_LIST),
            _ => None,
        }
    }

    /// The functions that the value names: one, a list of them, or none.
    pub fn funcs(&self) -> &[FuncRef<'a>] {
        match self {
            Self::Func(func) => std::slice::from_ref(func),
            Self::List(list) => &list.funcs,
            _ => &[],
        }
    }
}

impl AttrList<'_> {
    pub fn len(&self) -> usize {
        self.kinds().map(|(_, length)| length).sum()
    }

    /// Each kind of item that the list has, and how many.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let lengths = [
            ("list(string)", self.strings.len()),
            ("list(int)", self.ints.len()),
            ("list(float)", self.floats.len()),
            ("list(bool)", self.bools.len()),
            ("list(type)", self.types.len()),
            ("list(shape)", self.shapes.len()),
            ("list(tensor)", self.tensors.len()),
            ("list(func)", self.funcs.len()),
        ];
        lengths.into_iter().filter(|&(_, length)| length > 0)
    }
}
