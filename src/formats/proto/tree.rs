//! A whole message in memory, for writing it in another form.

use super::{Field, FieldItem, FieldValue, MessageReader};
use crate::source::CompactSort;

/// A message's fields, in the order of their numbers, with each singular one at most once.
#[derive(Debug, Default)]
pub struct MessageTree<'a>(pub Vec<TreeField<'a>>);

#[derive(Debug)]
pub struct TreeField<'a> {
    pub field: &'static Field,
    pub value: FieldValue<'a>,
    /// Empty unless the value is [`FieldValue::Open`].
    pub inner: MessageTree<'a>,
}

impl<'a> MessageTree<'a> {
    /// Reads the rest of the innermost open message.
    pub fn read(reader: &mut dyn MessageReader<'a>) -> Self {
        Self::new(std::iter::from_fn(|| Some(TreeField::read(reader.next()?, reader))).collect())
    }

    /// `fields` are in the order in which they were read.
    pub fn new(fields: Vec<TreeField<'a>>) -> Self {
        let mut tree = Self(fields);
        tree.normalise();
        tree
    }

    /// The elements of each field.
    pub fn runs(&self) -> impl Iterator<Item = &[TreeField<'a>]> {
        self.0.chunk_by(|a, b| a.field.number == b.field.number)
    }

    pub fn get(&self, name: &str) -> Option<&TreeField<'a>> {
        self.0.iter().find(|branch| branch.field.name == name)
    }

    /// Visits every branch at every depth.
    pub fn visit(&mut self, visitor: &mut impl FnMut(&mut TreeField<'a>)) {
        for branch in &mut self.0 {
            visitor(branch);
            branch.inner.visit(visitor);
        }
    }

    /// The binary form may give a singular field twice. Then messages merge, and of scalars the last one counts.
    fn normalise(&mut self) {
        self.0.compact_sort_by_key(|branch| branch.field.number);
        let mut has_merged = false;
        self.0.dedup_by(|later, earlier| {
            let is_again = later.field.number == earlier.field.number && !later.field.is_repeated;
            if is_again {
                std::mem::swap(&mut earlier.value, &mut later.value);
                earlier.inner.0.append(&mut later.inner.0);
                has_merged = true;
            }
            is_again
        });
        if has_merged {
            self.0.iter_mut().for_each(|branch| branch.inner.normalise());
        }
    }
}

impl<'a> TreeField<'a> {
    /// Reads the rest of `item`, which was the last one read.
    pub fn read(item: FieldItem<'a>, reader: &mut dyn MessageReader<'a>) -> Self {
        let inner = if item.value == FieldValue::Open { MessageTree::read(reader) } else { MessageTree::default() };
        Self { field: item.field, value: item.value, inner }
    }
}
