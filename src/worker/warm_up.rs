//! A browser compiles each function when it is first called, and well only once it has been called often. So while the
//! start page waits, the worker opens the samples.

use crate::drawing::view::View;
use crate::ide::{Move, Options, Workspace};

const SAMPLES: [&str; 2] = [include_str!("../../samples/attention.hlo"), include_str!("../../samples/convnet.json")];

/// Enough for a graph that must be grouped to be drawn.
const BLOCKS: usize = 24;

/// Opens each sample, whatever it can be exported as, and a larger graph. Returns the last view, for the layout worker to warm up on.
pub fn warm_up() -> Option<View> {
    let open = |file: Vec<u8>| Workspace::open(file, &Options::default());
    let mut workspaces = Vec::new();
    for sample in SAMPLES.map(|text| open(text.into())) {
        let exports =
            sample.format().exports.iter().filter(|export| export.extension != sample.format().saved_extension);
        let files: Vec<_> = exports.flat_map(|export| sample.export(Some(&export.extension))).collect();
        workspaces.extend([sample].into_iter().chain(files.into_iter().map(open)));
    }
    let text = workspaces.last().and_then(|sample| String::from_utf8(sample.export(Some("pbtxt")).ok()?).ok());
    workspaces.extend(text.map(|text| open(in_blocks(&text).into())));
    workspaces.iter_mut().fold(None, |_, workspace| workspace.navigate(Move::Start)?.1)
}

/// Copies of the nodes of a GraphDef, each in a scope of its own.
fn in_blocks(text: &str) -> String {
    let (nodes, rest) = text.split_at(text.find("\nlibrary").unwrap_or(text.len()));
    let in_scope = |text: String, field, block| text.replace(field, &format!("{field}block_{block}/"));
    let block = |block| in_scope(in_scope(nodes.into(), "\n  name: \"", block), "\n  input: \"", block);
    (0..BLOCKS).map(block).collect::<String>() + rest
}

#[test]
fn ends_with_a_sound_graph_that_has_groups() {
    let text = Workspace::open(SAMPLES[1].into(), &Options::default()).export(Some("pbtxt")).unwrap();
    let overview = Workspace::open(in_blocks(str::from_utf8(&text).unwrap()).into(), &Options::default()).overview();
    assert_eq!((overview.errors, overview.nodes > 1000), (0, true));
    assert!(warm_up().unwrap().items.iter().any(|item| item.fold.is_some()));
}
