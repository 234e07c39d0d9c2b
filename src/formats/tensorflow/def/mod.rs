//! What a file says, whatever its container: the parts of a GraphDef that we check, each with its place.
//!
//! Strings are borrowed from the file wherever they need no unescaping.

mod attr;
mod dtype;
mod op;
mod tensor;

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

pub use attr::{Attr, AttrList, AttrValue, FuncRef};
pub use dtype::DType;
pub use op::{ArgDef, AttrDef, OpDef};
use rustc_hash::FxHashMap;
pub use tensor::{Elements, ShapeDef, TensorDef};

use crate::source::Span;

#[derive(Default)]
pub struct GraphDef<'a> {
    pub nodes: Vec<NodeDef<'a>>,
    pub functions: Vec<FunctionDef<'a>>,
    /// The functions that the library pairs with gradients, and those gradients.
    pub gradient_names: Vec<SpannedStr<'a>>,
    /// The version of the format that the writer used. Zero if it did not say.
    pub producer: i64,
    /// The oldest version of the format that may read the graph.
    pub min_consumer: Option<(i64, Span)>,
    /// Versions of the format that must not read it.
    pub bad_consumers: Vec<(i64, Span)>,
    /// Where the call stacks are written. They are read only when asked for.
    pub debug_info: Option<Span>,
    /// A TF.js model, which has ops and habits of its own and keeps its weights in other files.
    pub is_tfjs: bool,
    /// The ports of the main graph's nodes, by name, whose shapes a TF.js model's signature gives.
    pub signature_shapes: FxHashMap<String, Vec<(usize, ShapeDef)>>,
    /// Some of the text was unreadable, so a name that seems to be missing may only have been lost.
    pub is_damaged: bool,
}

#[derive(Clone, Default)]
pub struct NodeDef<'a> {
    pub name: SpannedStr<'a>,
    pub op: SpannedStr<'a>,
    pub device: SpannedStr<'a>,
    pub inputs: Vec<SpannedStr<'a>>,
    pub attrs: Vec<Attr<'a>>,
    pub span: Span,
    /// It has a syntax error, so it may be incomplete.
    pub is_damaged: bool,
}

#[derive(Default)]
pub struct FunctionDef<'a> {
    pub signature: OpDef<'a>,
    /// An `_Arg` node for each argument, which holds the argument's attributes, and then the body.
    pub nodes: Vec<NodeDef<'a>>,
    pub attrs: Vec<Attr<'a>>,
    /// From the name of an output to the tensor that it returns.
    pub returns: Vec<(SpannedStr<'a>, SpannedStr<'a>)>,
    /// From the name of a control output to the node that must run.
    pub control_returns: Vec<(SpannedStr<'a>, SpannedStr<'a>)>,
    pub span: Span,
    /// It has a syntax error, so it may be incomplete.
    pub is_damaged: bool,
}

/// A string and where it is written, without its quotes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpannedStr<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl<'a> NodeDef<'a> {
    /// The attribute as it is written, without regard to the op's defaults.
    pub fn attr(&self, name: &str) -> Option<&Attr<'a>> {
        self.attrs.iter().rfind(|attr| attr.name.text == name)
    }
}

impl FunctionDef<'_> {
    pub fn argument_count(&self) -> usize {
        self.signature.inputs.len()
    }
}

impl Deref for SpannedStr<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for SpannedStr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}
