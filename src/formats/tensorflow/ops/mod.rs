//! The signatures of TensorFlow's ops. Each is parsed from a generated table when a graph first uses it.

mod forwarding;
mod kinds;

use std::sync::{LazyLock, OnceLock};

pub use forwarding::{forwarding, primitive};
pub use kinds::kind;
use rustc_hash::FxHashMap;

use super::decode;
use super::def::{OpDef, SpannedStr};
use super::schema::SCHEMA;
use crate::formats::proto::TextReader;

/// The release that `registered.txt` comes from, and its number for the format of graphs.
pub const RELEASE: &str = "TensorFlow 2.22";
pub const GRAPH_VERSION: i64 = 2474;

type OpTable = FxHashMap<&'static str, (&'static str, OnceLock<Box<OpDef<'static>>>)>;

static REGISTERED: LazyLock<OpTable> = LazyLock::new(|| index(REGISTERED_TEXT));
static TFJS: LazyLock<OpTable> = LazyLock::new(|| index(include_str!("tfjs.txt")));
static REGISTERED_TEXT: &str = include_str!("registered.txt");

pub fn find(name: &str, is_tfjs: bool) -> Option<&'static OpDef<'static>> {
    let own = if is_tfjs { TFJS.get_key_value(name) } else { None };
    let (&name, (line, parsed)) = own.or_else(|| REGISTERED.get_key_value(name))?;
    Some(parsed.get_or_init(|| {
        let op = decode::op_def(&mut TextReader::new(line, SCHEMA.message("OpDef")));
        Box::new(OpDef { name: SpannedStr { text: name.into(), ..SpannedStr::default() }, ..op })
    }))
}

/// In alphabetical order.
pub fn names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| lines(REGISTERED_TEXT).map(|(name, _)| name).collect());
    &NAMES
}

fn index(text: &'static str) -> OpTable {
    lines(text).map(|(name, line)| (name, (line, OnceLock::new()))).collect()
}

fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().skip(1).filter_map(|line| line.split_once(' '))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::proto::MessageReader;

    #[test]
    fn every_line_of_the_tables_parses() {
        assert!(REGISTERED_TEXT.starts_with(&format!("# {RELEASE}.")));
        for (name, (line, _)) in REGISTERED.iter().chain(TFJS.iter()) {
            let mut reader = TextReader::new(line, SCHEMA.message("OpDef"));
            reader.close();
            assert_eq!(reader.faults().diagnostics, [], "{name}");
        }
    }

    #[test]
    fn tfjs_has_its_own_fused_convolution() {
        let arguments = |is_tfjs| find("_FusedConv2D", is_tfjs).unwrap().inputs.len();
        assert_eq!([arguments(false), arguments(true)], [4, 3]);
        assert!(find("Prelu", false).is_none());
    }
}
