//! What the targets in `fuzz/` call. Each does what the page would, and panics only on a fault of ours.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::formats::Document;
use crate::graph::{NodeId, NodePath};
use crate::source::{Diagnostic, apply_edits};
use crate::worker::protocol::*;
use crate::worker::server::Server;

/// Returns whether the format's id is one of `formats`. If it is not, the file has only been read.
pub fn file(bytes: &[u8], formats: &[&str]) -> bool {
    check_whole_file(bytes);
    let options = Options::default();
    let mut document = Document::open(bytes.into(), &options);
    if !formats.contains(&document.format.id.as_str()) {
        return false;
    }
    let document = document.printed();
    check_places(document.source.text(), &document.diagnostics);
    document.format.exports.iter().for_each(|export| drop(document.export(&export.extension)));
    show(bytes.into(), options, Move::Start);
    true
}

/// What the command line's `check` does: every module, at the places of the file itself.
pub fn check_whole_file(bytes: &[u8]) {
    let checked = Document::open_verbatim(bytes.into(), &Options::default()).check_file();
    check_places(checked.source.text(), &checked.diagnostics);
}

fn check_places(text: &str, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert!(diagnostic.labels.iter().all(|label| text.get(label.span.range()).is_some()), "{diagnostic:?}");
        drop(diagnostic.fix.as_ref().map(|fix| apply_edits(text, fix.edits.clone())));
    }
}

/// Takes the bytes both as a link's fragment and as its unpacked content, which no fuzzer would guess its way to.
pub fn link(bytes: &[u8]) {
    let mut zipper = ZlibEncoder::new(Vec::new(), Compression::none());
    zipper.write_all(bytes).unwrap();
    let packed = format!("v1.{}", URL_SAFE_NO_PAD.encode(zipper.finish().unwrap()));
    for text in [String::from_utf8_lossy(bytes).into(), format!("#{packed}")] {
        if let Some(Ok((header, source))) = link::fragment_of(&text).map(link::decode) {
            show(source, header.options, Move::Restore(header.view_state));
        }
    }
}

/// Reads a buffer assignment or a profile in uneven pieces, and gives it to a module. A profile may also open alone.
pub fn side_file(bytes: &[u8]) {
    let mut server = Server::default();
    server.exchange(
        Open(Options::default()),
        "HloModule jit_step, is_scheduled=true ENTRY e { ROOT x = f32[] parameter(0) }",
    );
    server.exchange(IsSideFile, bytes);
    let mut pieces = bytes.chunks(2 + bytes.len() % 997).enumerate();
    if pieces.all(|(index, piece)| server.exchange(ReadSideFile { is_first: index == 0 }, piece).0.is_ok()) {
        drop(server.exchange(AttachSideFile, []));
    }
    count_costs(&mut server);
    server.exchange(Open(Options::default()), bytes);
    count_costs(&mut server);
}

fn count_costs(server: &mut Server) {
    server.exchange(GetStats, []);
    server.exchange(GetMemory(OrderKind::Topological), []);
    server.exchange(ExportCosts(CostRequest { grouping: None, order: None, within: None, rows: 40 }), []);
    server.exchange(Navigate(Move::Colour(Some(Colouring::Peak))), []);
}

/// Checks, orders, lays out and counts.
fn show(bytes: Vec<u8>, options: Options, first: Move) {
    let mut server = Server::default();
    server.exchange(Open(options), bytes);
    let (_, view) = server.exchange(Navigate(first), []);
    server.exchange(LayOut, view);
    server.exchange(GetText, []);
    server.exchange(GetProblems { count: 40, width: 60, unfold_notes: true }, []);
    server.exchange(GetMarks, []);
    server.exchange(GetOrder(OrderKind::Topological, 0..40), []);
    for node in (0..4).map(NodeId) {
        server.exchange(Navigate(Move::Select(Some(NodePath { calls: Vec::new(), node }))), []);
    }
    count_costs(&mut server);
    _ = server.exchange(
        MakeLink(LinkRequest { baseline: None, name: String::new(), light: true, url: None, is_part: false }),
        [],
    );
}
