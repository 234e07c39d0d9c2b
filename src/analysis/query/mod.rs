//! Search over all the graphs of a document, and the colourings, which sort its nodes by the same properties.
//!
//! `syntax` reads a query into filters, whose values are `patterns`. `matching` applies them to a [`Catalogue`].

mod catalogue;
mod colouring;
mod completion;
mod matching;
mod names;
mod patterns;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

pub use catalogue::{Catalogue, Columns, KIND_NAMES, tally};
pub use colouring::Colouring;
pub use completion::{Completion, complete};
pub use matching::{Matches, find};
pub use syntax::{Query, QueryError};
pub use words::quoted;
