//! The time of each instruction, summed over the events of a profile.
//!
//! On a CPU or a GPU, an event has `hlo_module` and `hlo_op`. On a TPU it is named after its instruction, and lies on
//! the line `XLA Ops`. XProf derives such a line for a GPU too, and the host has events for launching what a device
//! runs. So only the most direct of these accounts is counted.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub const OPS_LINE: &str = "XLA Ops";
pub const MODULES_LINE: &str = "XLA Modules";

/// Every module that ran, the slowest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub modules: Vec<ModuleProfile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModuleProfile {
    /// Empty if the profile does not say.
    pub module: String,
    pub ops: Vec<OpTime>,
    /// How many other modules ran in the profile.
    pub other_modules: usize,
}

/// An instruction's name, its number of events, and their sum in picoseconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpTime(pub String, pub u64, pub u64);

/// Who recorded an event, the most direct first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Witness {
    Device,
    OpsLine,
    Host,
}

type Sums = FxHashMap<String, FxHashMap<String, (u64, u64)>>;

/// By witness, module and instruction.
#[derive(Default)]
pub struct EventSums([Sums; 3]);

impl ModuleProfile {
    pub fn picoseconds(&self) -> u64 {
        self.ops.iter().map(|op| op.2).fold(0, u64::saturating_add)
    }
}

impl Witness {
    pub fn of(plane: &str, line: &str) -> Self {
        match plane.contains("/device:") {
            true if line == OPS_LINE => Self::OpsLine,
            true => Self::Device,
            false => Self::Host,
        }
    }
}

impl EventSums {
    pub fn add(&mut self, witness: Witness, module: &str, op: &str, count: u64, picoseconds: u64) {
        // A GPU puts the instructions around it first, and a TPU may give the whole instruction.
        let op = op.split(" = ").next().and_then(|op| op.rsplit("::").next()).unwrap_or(op).trim_start_matches('%');
        let sum = entry(entry(&mut self.0[witness as usize], without_program_id(module)), op);
        *sum = (sum.0.saturating_add(count), sum.1.saturating_add(picoseconds));
    }

    pub fn finish(self) -> Result<Profile, String> {
        let sums = self.0.into_iter().find(|sums| !sums.is_empty());
        let sums = sums.ok_or("this profile has no event of an XLA instruction")?;
        let other_modules = sums.len() - 1;
        let module = |(module, ops): (String, FxHashMap<_, _>)| {
            let mut ops: Vec<_> = ops.into_iter().map(|(name, (count, time))| OpTime(name, count, time)).collect();
            ops.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            ModuleProfile { module, ops, other_modules }
        };
        let mut modules: Vec<_> = sums.into_iter().map(module).collect();
        modules.sort_by_cached_key(|it| (std::cmp::Reverse(it.picoseconds()), it.module.clone()));
        Ok(Profile { modules })
    }
}

/// `jit_f`, of `jit_f(12)`.
pub fn without_program_id(module: &str) -> &str {
    module.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map_or(module, |(name, _)| name)
}

/// Copies the key only if it is new.
fn entry<'m, V: Default>(map: &'m mut FxHashMap<String, V>, key: &str) -> &'m mut V {
    if !map.contains_key(key) {
        map.insert(key.into(), V::default());
    }
    map.get_mut(key).expect("it was just inserted")
}
