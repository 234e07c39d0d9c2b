//! The files that go with a module and say what it cost: XLA's buffer assignment, a profile, and the names of a mesh.
//!
//! They can be huge, so they are read a piece at a time, and only sums are kept.

mod assignment;
mod profile;
mod reader;
#[cfg(test)]
mod tests;
mod trace;
mod xplane;

use serde::{Deserialize, Serialize};

pub use assignment::{Allocation, AllocationKind, Assignment};
pub use profile::{ModuleProfile, OpTime, Profile};
pub use reader::{Reading, SideFileReader, is_named_as_side_file};
pub(super) use xplane::{ProfiledModule, is_xplane, modules_of};

use super::Mesh;

/// What has been read from the files that go with one module. Stored as JSON: fields may be added, but never renamed
/// or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurements {
    pub assignment: Option<Assignment>,
    pub profile: Option<ModuleProfile>,
    /// From the module before it was compiled, since compiling drops the names.
    pub mesh: Option<Mesh>,
}
