//! Giving the document a buffer assignment or a profile.

use std::sync::Arc;

use super::Workspace;
use super::state::CostCache;
use crate::formats::measurements::{Measurements, SideFileReader};

impl Workspace {
    /// Takes what `reader` has read, and returns all the side files' sums. After an error, nothing has changed.
    pub fn attach(&mut self, reader: SideFileReader) -> Result<Arc<Measurements>, String> {
        let reading = reader.finish()?;
        if !self.has_graph() {
            return Err("there is no graph for it to go with".into());
        }
        self.document.options.measurements = self.document.measurements_with(reading)?;
        self.navigator.costs = CostCache::default();
        Ok(self.document.options.measurements.clone())
    }
}
