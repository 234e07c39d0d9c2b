use proptest::prelude::*;

use super::*;
use crate::source::interruption::StaleTest;

/// A ticket here says how often it may be looked at before it counts as withdrawn.
fn counting_down(ticket: String) -> Option<StaleTest> {
    let mut left: i64 = ticket.parse().ok()?;
    Some(Box::new(move || {
        left -= 1;
        left < 0
    }))
}

fn opened(text: &str) -> Server {
    let mut server = Server::new(counting_down);
    server.exchange(Open(Options::default()), text);
    server
}

/// As the editor counts.
fn length(text: &str) -> u32 {
    text.replace("\r\n", "\n").encode_utf16().count() as u32
}

/// Puts `insert` in place of the bytes `from..to` of `text`, there and in the server.
fn send(
    server: &mut Server,
    text: &mut String,
    (from, to): (usize, usize),
    insert: &str,
    looks: Option<u32>,
) -> Checked {
    let range = EditorRange { from: length(&text[..from]), to: length(&text[..to]) };
    let changes = serde_json::to_vec(&[EditorChange { range, insert: insert.into() }]).unwrap();
    let ticket = looks.map(|looks| looks.to_string());
    let request = CheckChanges { options: Options::default(), length: length(text), ticket };
    text.replace_range(from..to, insert);
    server.exchange(request, changes).0
}

#[test]
fn a_check_that_is_given_up_at_any_point_leaves_the_document_and_keeps_the_change() {
    for source in [MODULE, GRAPH_DEF, include_str!("../../../samples/layers.mlir")] {
        let given_up = (0..).map_while(|looks| {
            let (mut server, mut text) = (opened(source), source.to_owned());
            let end = (text.len(), text.len());
            (send(&mut server, &mut text, end, "\n", Some(looks)) == Checked::GivenUp).then_some(())?;
            assert_eq!(
                (server.text(), server.ask(GetMarks).len()),
                (source.into(), opened(source).ask(GetMarks).len())
            );
            let outcome = send(&mut server, &mut text, (0, 0), " ", None);
            assert_eq!(outcome, Checked::Done(opened(source).type_text(&text).into()));
            assert_eq!(server.text(), format!(" {source}\n"));
            Some(())
        });
        assert!(given_up.count() >= 2);
    }
}

#[test]
fn changes_are_refused_where_the_editor_has_another_text() {
    for mut text in [MODULE.replacen('\n', "\r\n", 1), MODULE.replacen('\n', "\r", 1)] {
        assert_eq!(send(&mut opened(&text), &mut text, (0, 0), " ", None), Checked::OutOfStep);
    }
    assert_eq!(send(&mut opened(MODULE), &mut format!("{MODULE} "), (0, 0), " ", None), Checked::OutOfStep);
}

proptest! {
    #![proptest_config(crate::testing::seeded(32))]

    #[test]
    fn changes_give_what_the_whole_text_gives(
        ending in "\r?\n",
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, "[a)é😀\n]{0,3}", 0..30_u32), 1..8),
    ) {
        let mut text = MODULE.replace('\n', &ending);
        let mut server = opened(&text);
        for (place, count, insert, looks) in edits {
            let is_place = |&at: &usize| text.is_char_boundary(at) && !text[..at].ends_with('\r');
            let places: Vec<usize> = (0..=text.len()).filter(is_place).collect();
            let first = place.index(places.len());
            let range = (places[first], places[(first + count).min(places.len() - 1)]);
            let outcome = send(&mut server, &mut text, range, &insert.replace('\n', &ending), Some(looks));
            prop_assert_ne!(outcome, Checked::OutOfStep);
        }
        let outcome = send(&mut server, &mut text, (0, 0), "", None);
        prop_assert_eq!(outcome, Checked::Done(opened(MODULE).type_text(&text).into()));
        prop_assert_eq!(server.text(), text);
    }
}
