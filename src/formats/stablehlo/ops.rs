//! The table of ops, which `ops.txt` holds and explains.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::constraint::TypeConstraint;
use crate::graph::OpKind;
use crate::source::CompactSort;

#[derive(Default)]
pub struct OpDefinition {
    /// The first name in its row.
    pub family: &'static str,
    pub kind: OpKind,
    /// Whether the operands and results all have the same element type.
    pub has_same_element: bool,
    /// Whether the first operand and the result have.
    pub keeps_element: bool,
    pub has_same_shape: bool,
    pub is_terminator: bool,
    pub is_isolated: bool,
    pub operands: Vec<TypeConstraint>,
    pub results: Vec<TypeConstraint>,
    pub attributes: Vec<AttributeDefinition>,
    pub regions: Vec<&'static str>,
    pub has_variadic_regions: bool,
    pub form: Vec<FormPiece>,
}

#[derive(Clone, Copy)]
pub struct AttributeDefinition {
    pub key: &'static str,
    pub kind: &'static str,
    pub is_optional: bool,
}

/// A step in reading an op's custom syntax.
#[derive(Clone, Copy)]
pub enum FormPiece {
    Literal(&'static str),
    Operand,
    Operands,
    Attribute(AttributeDefinition),
    Dictionary,
    /// The pieces up to [`Self::EndOptional`] are read if the literals that they start with are there.
    Optional,
    EndOptional,
    Types(&'static str),
    Custom(&'static str),
}

struct OpTable {
    definitions: Vec<OpDefinition>,
    rows: FxHashMap<String, usize>,
}

static TABLE: LazyLock<OpTable> = LazyLock::new(|| {
    let (mut table, mut is_naming) = (OpTable { definitions: Vec::new(), rows: FxHashMap::default() }, false);
    for line in include_str!("ops.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        let was_naming = std::mem::replace(&mut is_naming, !line.starts_with(' '));
        if is_naming && !was_naming {
            let family = line.split(' ').next().unwrap_or_default();
            table.definitions.push(OpDefinition { family, ..OpDefinition::default() });
        }
        let row = table.definitions.len() - 1;
        if is_naming {
            for name in words {
                let dialects: &[&str] = if name.contains('.') { &[""] } else { &["stablehlo.", "mhlo."] };
                table.rows.extend(dialects.iter().map(|dialect| (format!("{dialect}{name}"), row)));
            }
        } else if let Some(topic) = words.next() {
            words.for_each(table.definitions[row].reader(topic));
        }
    }
    table
});

/// An `mhlo` op is taken for the StableHLO op of the same name.
pub fn definition(name: &str) -> Option<&'static OpDefinition> {
    let name = match name {
        "module" => "builtin.module",
        "return" => "func.return",
        "call" => "func.call",
        _ => name,
    };
    TABLE.rows.get(name).map(|&row| &TABLE.definitions[row])
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = TABLE.rows.keys().map(String::as_str).collect();
    names.compact_sort();
    names
}

impl OpDefinition {
    /// What takes in each word of a line about `topic`.
    fn reader(&mut self, topic: &'static str) -> impl FnMut(&'static str) {
        let mut is_past_arrow = false;
        move |word| match (topic, word) {
            ("kind", "same-type") => (self.has_same_element, self.has_same_shape) = (true, true),
            ("kind", "same-element") => self.has_same_element = true,
            ("kind", "same-element-as-first") => self.keeps_element = true,
            ("kind", "same-shape") => self.has_same_shape = true,
            ("kind", "terminator") => self.is_terminator = true,
            ("kind", "isolated") => self.is_isolated = true,
            ("kind", _) => {
                self.kind = OpKind::ALL.into_iter().find(|kind| format!("{kind:?}") == word).expect("a kind")
            }
            ("types", "->") => is_past_arrow = true,
            ("types", _) if is_past_arrow => self.results.push(TypeConstraint::new(word)),
            ("types", _) => self.operands.push(TypeConstraint::new(word)),
            ("takes", _) => {
                let (key, kind) = word.trim_end_matches('?').split_once(':').expect("a key and a kind");
                self.attributes.push(AttributeDefinition { key, kind, is_optional: word.ends_with('?') });
            }
            ("regions", _) => {
                self.regions.push(word.trim_end_matches('.'));
                self.has_variadic_regions = word.ends_with('.');
            }
            _ => self.form.push(self.piece(word)),
        }
    }

    fn piece(&self, word: &'static str) -> FormPiece {
        match (word, word.split_at(1)) {
            ("%", _) => FormPiece::Operand,
            ("%...", _) => FormPiece::Operands,
            ("{}", _) => FormPiece::Dictionary,
            ("(?", _) => FormPiece::Optional,
            (")?", _) => FormPiece::EndOptional,
            (_, ("$", key)) => FormPiece::Attribute(*self.attributes.iter().find(|it| it.key == key).expect("a key")),
            (_, (":", style)) => FormPiece::Types(style),
            (_, ("@", name)) => FormPiece::Custom(name),
            _ => FormPiece::Literal(word),
        }
    }

    /// What the op calls its region number `index`.
    pub fn role(&self, index: usize) -> String {
        match self.regions.get(index) {
            _ if self.has_variadic_regions => format!("{} {index}", self.regions[0]),
            Some(&role) => role.into(),
            None => format!("region {index}"),
        }
    }
}
