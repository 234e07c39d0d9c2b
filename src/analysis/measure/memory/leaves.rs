//! The tensors in a value, which may be a tuple of tuples, numbered from left to right.

use std::ops::Range;

use crate::graph::{Type, TypeId, Types};

pub struct Leaves<'a> {
    types: &'a Types,
    /// For each tuple, where each element's leaves end.
    ends: Vec<Vec<usize>>,
}

impl<'a> Leaves<'a> {
    pub fn new(types: &'a Types) -> Self {
        let mut leaves = Self { types, ends: Vec::new() };
        // A tuple's elements are interned before it is.
        for ty in types.all() {
            let elements = if let Type::Tuple(elements) = ty { &elements[..] } else { &[] };
            let ends = elements.iter().scan(0_usize, |end, &element| {
                *end = end.saturating_add(leaves.count(element));
                Some(*end)
            });
            leaves.ends.push(ends.collect());
        }
        leaves
    }

    pub fn count(&self, ty: TypeId) -> usize {
        if let Type::Tuple(_) = self.types[ty] { self.ends[ty.index()].last().copied().unwrap_or(0) } else { 1 }
    }

    /// The leaves at a path of indices, as far as it leads into tuples.
    pub fn part(&self, mut ty: TypeId, path: &[usize]) -> Range<usize> {
        let mut start = 0_usize;
        for &index in path {
            let Type::Tuple(elements) = &self.types[ty] else { break };
            let Some(&element) = elements.get(index) else { return 0..0 };
            start = start.saturating_add(index.checked_sub(1).map_or(0, |before| self.ends[ty.index()][before]));
            ty = element;
        }
        start..start.saturating_add(self.count(ty))
    }

    /// Which element of the tuple a leaf lies in.
    pub fn element_of(&self, ty: TypeId, leaf: usize) -> usize {
        self.ends[ty.index()].partition_point(|&end| end <= leaf)
    }

    pub fn type_of(&self, mut ty: TypeId, mut leaf: usize) -> TypeId {
        while let Type::Tuple(elements) = &self.types[ty] {
            let element = self.element_of(ty, leaf);
            leaf -= self.part(ty, &[element]).start;
            ty = elements[element];
        }
        ty
    }
}
