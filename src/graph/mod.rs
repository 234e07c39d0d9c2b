//! The one graph model behind every format, and the queries that need nothing but its edges.

pub mod arithmetic;
mod call_path;
mod cycles;
mod element;
mod faults;
mod forwarding;
mod frame_graph;
mod index;
pub mod jax;
mod model;
mod names;
mod order;
mod origins;
mod reach;
mod sizes;
mod tables;
#[cfg(test)]
pub mod testing;
mod typed;
mod types;
mod users;
mod value_flow;

pub use call_path::{CallFrame, CallPath};
pub use cycles::{cycle_errors, round_trip};
pub use element::{ElementKind, ElementType, tensor_bytes};
pub use faults::Faults;
pub use forwarding::{Forwarding, Primitive};
pub use frame_graph::FrameGraph;
pub use index::GraphIndex;
pub use model::{CallSite, Entry, GraphId, Model, NodePath, NodeRef, Typing, TypingId};
pub use names::{Names, Symbol};
pub use order::Order;
pub use origins::{OriginSource, Origins, OwnLines, StackFrame, StackId};
pub use reach::Flow;
pub use sizes::{Sizes, element_count};
pub use tables::{Call, Graph, Input, InputKind, Node, NodeId, OpKind, Output, Producer, short_op};
pub use typed::Typed;
pub use types::{Dim, Type, TypeId, Types};
pub use users::{Use, Users};
pub use value_flow::{Caller, Loop, Reached, Runs, StateRole, Value, ValueFlow};
