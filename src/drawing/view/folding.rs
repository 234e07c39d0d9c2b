use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ItemId, ItemRole, Trace, View};

/// How the user's view differs from the first view. Share links keep it for ever, so its keys are made of
/// names, and a key that matches nothing is ignored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folding {
    /// Every node and edge: no groups, nothing inlined or set aside.
    pub flat: bool,
    pub opened: BTreeSet<String>,
    pub closed: BTreeSet<String>,
    #[serde(default)]
    pub trace: Option<Box<Trace>>,
}

impl Folding {
    /// Opens or closes an item of the view that this folding made. A stub opens by growing the trace.
    pub fn toggle(&mut self, view: &View, item: ItemId) {
        let Some(fold) = view[item].fold else { return };
        match (view[item].role, &mut self.trace) {
            (ItemRole::Stub(flow), Some(trace)) => trace.grown.extend([(view.texts[fold.key].into(), Some(flow))]),
            _ => self.set_open(&view.texts[fold.key], !fold.is_open),
        }
    }

    pub fn set_open(&mut self, key: &str, open: bool) {
        let (into, out_of) =
            if open { (&mut self.opened, &mut self.closed) } else { (&mut self.closed, &mut self.opened) };
        out_of.remove(key);
        into.insert(key.into());
    }

    pub(super) fn is_open(&self, key: &str, at_first: bool) -> bool {
        self.opened.contains(key) || at_first && !self.closed.contains(key)
    }
}
