//! Numbers and names as messages write them.

use std::borrow::Cow;

/// `1 input`, `20,836 nodes`. For nouns whose plural ends in a plain `s`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `a, b or c`.
pub fn alternatives(words: &[String]) -> String {
    match words {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// `20,836`.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `812 B`, `4.2 MB`.
pub fn byte_size(bytes: u64) -> String {
    in_units(bytes, "B")
}

/// `812 FLOP`, `4.2 GFLOP`.
pub fn in_units(amount: u64, unit: &str) -> String {
    let thousands = amount.max(1).ilog10() / 3;
    let Some(prefix) = thousands.checked_sub(1).and_then(|at| "kMGTPE".chars().nth(at as usize)) else {
        return format!("{amount} {unit}");
    };
    let tenth = 1000_u64.pow(thousands) / 10;
    let tenths = amount.saturating_add(tenth / 2) / tenth;
    format!("{}.{} {prefix}{unit}", tenths / 10, tenths % 10)
}

/// `89.2 µs`, `1.4 s`.
pub fn duration(picoseconds: u64) -> String {
    let units = [(1e12, "s"), (1e9, "ms"), (1e6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| picoseconds as f64 >= size).unwrap_or((1e3, "ns"));
    format!("{:.1} {unit}", picoseconds as f64 / size)
}

/// At most `limit` characters of `text`, with an ellipsis if there was more.
pub fn clipped(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Text from a file, with the characters that could command a terminal or reorder a line made visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, |c| c.escape_default().to_string())
}

/// One line of JSON with those characters written as `\u` escapes, which keeps its meaning.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    escaped(json, |c| format!("\\u{:04x}", u32::from(c)))
}

/// A field of CSV that a spreadsheet shows as it is, and does not take for a formula, a number or a date.
pub fn csv_text(text: &str) -> String {
    let is_read_otherwise = text.trim_start().starts_with(|c: char| c.is_ascii_digit() || "=+-@".contains(c));
    format!("\"{}{}\"", if is_read_otherwise { "'" } else { "" }, printable(text).replace('"', "\"\""))
}

/// Makes an untrusted name safe for a download: no folders, no leading dot, and no extension that a system would run.
pub fn safe_file_name(name: &str) -> String {
    const ENDINGS: [&str; 12] = ["hlo", "mlir", "csv", "txt", "log", "md", "json", "pbtxt", "pb", "meta", "svg", "png"];
    let name = name.replace(|c| is_unsafe_to_show(c) || r#"/\:*?"<>|"#.contains(c), "_");
    let known = name.rsplit_once('.').filter(|(_, ending)| ENDINGS.contains(ending));
    let (stem, ending) = known.unwrap_or((&name, "txt"));
    let stem = stem.trim_start_matches(['.', ' ']);
    format!("{}.{ending}", if stem.is_empty() { "graph" } else { &stem[..stem.floor_char_boundary(200)] })
}

fn escaped(text: &str, escape: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unsafe_to_show) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe_to_show(c) { escape(c) } else { c.to_string() }).collect()
}

fn is_unsafe_to_show(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[test]
fn a_download_name_stays_a_plain_name() {
    let names = ["größe.1.hlo", "../../.profile", "a\u{202e}txt.exe", "page.html", ".svg", "C:\\a\nb.json"];
    let safe = ["größe.1.hlo", "_.._.profile.txt", "a_txt.exe.txt", "page.html.txt", "graph.svg", "C__a_b.json"];
    assert_eq!(names.map(safe_file_name), safe);
}

#[test]
fn writes_numbers_and_names_for_people() {
    assert_eq!([counted(1, "node"), counted(1_020_836, "node")], ["1 node", "1,020,836 nodes"]);
    assert_eq!([byte_size(812), byte_size(4_200_000)], ["812 B", "4.2 MB"]);
    assert_eq!([clipped("größe", 3), clipped("größe", 5)], ["grö…", "größe"]);
    assert_eq!(printable("a\x1b[2J\nb"), "a\\u{1b}[2J\\nb");
}
