//! Places in a text, what is wrong at them, and changes to them. Knows nothing of graphs.

pub mod codes;
mod diagnostic;
mod edit;
pub mod excerpt;
pub mod interruption;
pub mod json;
mod listing;
pub mod refusals;
mod sorting;
mod span;
mod suggest;
mod text;
pub mod wording;

pub use diagnostic::{Code, Diagnostic, Fix, Label, Severity};
pub use edit::{TextEdit, apply_edits, common_prefix, common_suffix};
pub use listing::{Comments, Listing, indented};
pub use sorting::CompactSort;
pub use span::Span;
pub use suggest::Suggester;
pub use text::Source;
