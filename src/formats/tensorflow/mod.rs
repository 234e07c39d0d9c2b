//! TensorFlow's GraphDef, in its containers.
//!
//! `decode` fills the tables of `def` from a protobuf reader, `check` builds the model from them, and
//! `shapes` adds what it can infer.

mod check;
pub mod codes;
mod decode;
mod def;
mod edit;
mod explain;
mod file;
mod frontend;
mod gradients;
mod opencv;
mod ops;
mod parsed;
mod read;
mod schema;
mod shapes;
mod signatures;
mod tfjs;

pub use frontend::TensorFlow;
#[cfg(test)]
pub use schema::SCHEMA;
