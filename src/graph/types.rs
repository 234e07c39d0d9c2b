use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{ElementKind, ElementType, Names};

/// What an output carries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `dims` is `None` if the rank is unknown.
    Tensor { dtype: ElementType, dims: Option<Box<[Dim]>> },
    /// Readers limit how deeply tuples nest, so code may recurse over them.
    Tuple(Box<[TypeId]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    Known(u64),
    /// Known only at run time, and at most this.
    Bounded(u64),
    Unknown,
}

/// An interned [`Type`]: equal ids mean equal types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

impl TypeId {
    /// A tensor of which nothing is known.
    pub const UNKNOWN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Dim {
    pub fn at_most(self) -> Option<u64> {
        if let Self::Known(size) | Self::Bounded(size) = self { Some(size) } else { None }
    }
}

#[derive(Clone)]
pub struct Types {
    types: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { types: Vec::new(), ids: FxHashMap::default() };
        types.intern(Type::Tensor { dtype: ElementType::default(), dims: None });
        types
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            TypeId(self.types.len() as u32 - 1)
        })
    }

    /// In the order of their ids.
    pub fn all(&self) -> &[Type] {
        &self.types
    }

    /// Of an element of a tensor.
    pub fn bits(&self, id: TypeId) -> Option<u32> {
        if let Type::Tensor { dtype, .. } = &self[id] { dtype.bits } else { None }
    }

    /// Whether it only refers to a variable, or to other state.
    pub fn is_handle(&self, id: TypeId) -> bool {
        matches!(self[id], Type::Tensor { dtype, .. } if dtype.kind == ElementKind::Resource)
    }

    /// Afterwards, different ids may stand for equal types.
    pub fn assume_unknown_sizes(&mut self, size: u64) {
        for ty in &mut self.types {
            if let Type::Tensor { dims: Some(dims), .. } = ty {
                dims.iter_mut().filter(|dim| **dim == Dim::Unknown).for_each(|dim| *dim = Dim::Known(size));
            }
        }
    }

    pub fn is_fully_known(&self, id: TypeId) -> bool {
        match &self[id] {
            Type::Tensor { dims, .. } => dims.as_ref().is_some_and(|d| d.iter().all(|d| matches!(d, Dim::Known(_)))),
            Type::Tuple(elements) => elements.iter().all(|&element| self.is_fully_known(element)),
        }
    }

    /// `f32[2,?]`, `(s32[], pred[])`, or `float32[*]` for an unknown rank. Empty if nothing is known.
    /// A tuple is cut short once it is longer than `room`.
    pub fn describe(&self, id: TypeId, names: &Names, room: usize) -> String {
        match &self[id] {
            _ if id == TypeId::UNKNOWN => String::new(),
            Type::Tensor { dtype, dims: None } => format!("{}[*]", &names[dtype.spelling]),
            Type::Tensor { dtype, dims: Some(dims) } => {
                format!("{}[{}]", &names[dtype.spelling], dims.iter().map(Dim::to_string).collect::<Vec<_>>().join(","))
            }
            Type::Tuple(elements) => {
                let mut text = String::from("(");
                for (index, &element) in elements.iter().enumerate() {
                    text += if index == 0 { "" } else { ", " };
                    if text.len() >= room {
                        text += &format!("… {} more", elements.len() - index);
                        break;
                    }
                    text += &self.describe(element, names, room - text.len());
                }
                text + ")"
            }
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Known(size) => write!(f, "{size}"),
            Self::Bounded(bound) => write!(f, "<={bound}"),
            Self::Unknown => f.write_str("?"),
        }
    }
}
