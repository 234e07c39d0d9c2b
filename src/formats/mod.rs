//! The formats that graphloupe reads, and the way from a file's bytes to a checked [`Document`].
//!
//! Each format is a private folder behind a [`Frontend`], so that no other module can depend on one.

mod compared;
mod costs;
mod differentiator;
mod document;
mod embedding;
pub mod folder;
mod format;
mod frontend;
mod hlo;
#[cfg(test)]
mod manual;
pub mod measurements;
mod options;
mod parsed_file;
mod plain;
mod proto;
mod registry;
mod rewriter;
mod stablehlo;
mod tensorflow;
mod vocabulary;
mod xla;

pub use compared::{ComparedAttribute, Digest};
pub use costs::{Collective, Devices, Overlap, Program, Storage, TensorLayout};
pub use differentiator::{Differentiator, GradientRequest, GradientTensor, Gradients};
pub use document::{ByteOrderMark, CheckedFile, Contents, Document, Embedded, MAX_FILE_BYTES, WithSource};
pub use format::{Capabilities, ExportFormat, Format, WeightPresence};
use frontend::{BinaryFile, Frontend, ShownText};
pub use options::{Options, ShapeOverride};
pub use parsed_file::{Attribute, redefinition};
use parsed_file::{ParseResult, ParsedFile};
pub use registry::export_extensions;
use rewriter::cut_outputs;
pub use rewriter::{Coupling, EditResult, Rewrite, Rewriter, UnmetDemand};
pub use vocabulary::{canonical_dtype, is_commutative};
pub use xla::mesh::Mesh;
