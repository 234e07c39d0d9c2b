use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use unicode_width::UnicodeWidthStr;

use super::files::InputFile;
use super::side_files::SideFiles;
use super::{Outcome, find, json, messages};
use crate::ide::{CostRequest, CostRow, CostTable, Grouping, Measure, Options, RowList, StatsTables};
use crate::source::wording::{clipped, grouped, printable};

const NAME_ROOM: usize = 60;
const USUAL_ROWS: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: InputFile,
    #[command(flatten)]
    side_files: SideFiles,
    /// What the table's rows are
    #[arg(long, default_value = "node", value_parser = one_of(Grouping::ALL, Grouping::key))]
    by: Grouping,
    /// The column to sort by [default: time, or else flops]
    #[arg(long, value_parser = one_of(Measure::ALL, Measure::key))]
    sort: Option<Measure>,
    /// List only the nodes that match this search
    #[arg(long, value_name = "QUERY")]
    find: Option<String>,
    /// How many rows each list has [default: 10, and all for CSV]
    #[arg(long, value_name = "COUNT")]
    rows: Option<usize>,
    /// Print only the table, as CSV
    #[arg(long)]
    csv: bool,
    /// Print the totals, the collectives and the times as JSON
    #[arg(long, conflicts_with_all = ["by", "sort", "find", "rows", "csv"])]
    json: bool,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    key: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let value =
        move |word: String| all.into_iter().find(|&value| key(value) == word).ok_or("it is not one of the choices");
    PossibleValuesParser::new(all.map(key)).try_map(value)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let query = arguments.find.as_deref().unwrap_or_default();
    find::parse(query)?;
    let (mut workspace, file) = arguments.side_files.open(&arguments.file, &Options::default())?;
    workspace.start(query);
    let rows = arguments.rows.unwrap_or(if arguments.csv { usize::MAX } else { USUAL_ROWS });
    let request = CostRequest { grouping: Some(arguments.by), order: arguments.sort, within: None, rows };
    if arguments.json {
        workspace.cost_report().iter().try_for_each(|report| json::write_line(out, report))?;
    } else if let Some(table) = workspace.cost_table(&request) {
        if arguments.csv {
            out.write_all(table.csv().as_bytes())?;
        } else {
            workspace.stats(rows).into_iter().try_for_each(|stats| write_summary(out, stats))?;
            write_table(out, &table)?;
        }
    }
    out.flush()?;
    messages::conclude(&workspace, &file)
}

fn write_summary(out: &mut impl Write, StatsTables { figures, lists }: StatsTables) -> io::Result<()> {
    for figure in figures {
        writeln!(out, "{:<12} {} ({})", figure.title(), figure.written(), figure.qualifier())?;
        figure.notes.iter().try_for_each(|note| writeln!(out, "{:13}{}", "", printable(note)))?;
    }
    // The table says what these would.
    let is_wanted =
        |list: &RowList| !matches!(list, RowList::Slowest | RowList::Heaviest | RowList::Ops | RowList::Lines);
    for (list, rows) in lists.into_iter().filter(|(list, rows)| is_wanted(list) && rows.total > 0) {
        writeln!(out, "\n{}", list.title())?;
        let lines =
            rows.shown.iter().map(|row| vec![format!("  {}", clipped(&row.name, NAME_ROOM)), row.remark.clone()]);
        write_columns(out, lines.collect(), 1..2, rows.left_out())?;
    }
    Ok(())
}

fn write_table(out: &mut impl Write, table: &CostTable) -> io::Result<()> {
    let line = |name: &str, amounts: Vec<String>, rate: String, rest: [&str; 2]| {
        let cells =
            [clipped(name, NAME_ROOM).into()].into_iter().chain(amounts).chain(table.has_rates().then_some(rate));
        cells.chain(rest.map(|text| clipped(text, NAME_ROOM).into())).collect::<Vec<_>>()
    };
    let titles = table.columns.iter().map(|measure| measure.title().into()).collect();
    let amounts = |row: &CostRow| table.columns.iter().map(|&measure| row.written(measure)).collect();
    let rows =
        table.rows.shown.iter().map(|row| line(&row.title, amounts(row), row.written_rate(), [&row.line, &row.remark]));
    let lines: Vec<_> =
        [line(table.grouping.title(), titles, "FLOP/s".into(), ["", ""])].into_iter().chain(rows).collect();
    let numbers = 1..lines[0].len() - 2;
    writeln!(out)?;
    write_columns(out, lines, numbers, table.rows.left_out())
}

fn write_columns(
    out: &mut impl Write,
    lines: Vec<Vec<String>>,
    flush_right: std::ops::Range<usize>,
    left_out: usize,
) -> io::Result<()> {
    let width = |column: usize| lines.iter().map(|line| printable(&line[column]).width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    for line in &lines {
        let cell = |column: usize| {
            let text = printable(&line[column]);
            let gap = " ".repeat(widths[column] - text.width());
            if flush_right.contains(&column) { gap + &text } else { text.into_owned() + &gap }
        };
        let cells: Vec<_> = (0..line.len()).filter(|&column| widths[column] > 0).map(cell).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    if left_out > 0 { writeln!(out, "  and {} more", grouped(left_out)) } else { Ok(()) }
}
