use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::files::InputFile;
use super::folders::InputFolder;
use super::side_files::attach_from_folder;
use super::{Outcome, Verdict, messages};
use crate::ide::{
    ChangeKind, ChangeReport, ChangedNode, DescribedNode, Difference, FigureChange, NamedFate, Options, QualifiedName,
    Workspace,
};
use crate::source::wording::{grouped, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier graph, in any supported format, a dump or SavedModel folder, or `-` for standard input
    old: PathBuf,
    /// The later graph
    new: PathBuf,
    /// Which module to compare, of files, logs or dumps that hold several
    #[arg(long, value_name = "NUMBER|NAME")]
    module: Option<String>,
    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let [old, new] = files(arguments)?;
    let (mut old, mut new) = (open(old)?, open(new)?);
    let report = new.changes_since(&mut old);
    if arguments.json {
        super::json::write_line(out, &as_json(&report))?;
    } else {
        write_for_people(&report, out)?;
    }
    Ok(if report.is_empty() { Verdict::Fine } else { Verdict::HasErrors })
}

/// Of two dumps, the same program is compared, even if another is the largest in the later one.
fn files(Arguments { old, new, module, .. }: &Arguments) -> io::Result<[(InputFile, Option<InputFolder>); 2]> {
    let [old, new] = [old, new].map(|path| InputFile { path: path.clone(), module: module.clone() });
    let (old_folder, mut new_folder) = (InputFolder::read(&old)?, InputFolder::read(&new)?);
    if let (Some(old), Some(new), None) = (&old_folder, &mut new_folder, module) {
        new.follow(old);
    }
    Ok([(old, old_folder), (new, new_folder)]
        .map(|(file, folder)| (folder.as_ref().map_or(file, InputFolder::chosen_file), folder)))
}

/// A graph with errors is compared as far as it can be read.
fn open((file, folder): (InputFile, Option<InputFolder>)) -> io::Result<Workspace> {
    let mut workspace = file.open(&Options::default())?;
    if !workspace.has_graph() {
        messages::conclude(&workspace, &file)?;
        return Err(io::Error::other(format!("{} holds no graph to compare", file.name())));
    }
    folder.iter().for_each(|folder| attach_from_folder(&mut workspace, folder));
    if workspace.has_errors() {
        messages::aside(&format!("warning: {} has errors, which `graphloupe check` lists", file.name()));
    }
    Ok(workspace)
}

fn write_for_people(report: &ChangeReport, out: &mut impl Write) -> io::Result<()> {
    let ChangeReport { verdict, groups, added, removed, changed, renamed, file } = report;
    for change in verdict.iter().filter(|change| !report.is_empty() || change.0.amount != change.1.amount) {
        writeln!(out, "{:<12} {}, {} ({})", change.1.title(), change.amounts(), change.ratio(), change.qualifier())?;
    }
    let line = |sign, DescribedNode { name, op }: &DescribedNode| {
        format!("{sign} {}\t{}\t{}", printable(&name.graph), printable(&name.node), printable(op))
    };
    let remark = |text: &dyn ToString| format!("    {}", printable(&text.to_string()));
    if !file.is_empty() {
        writeln!(out, "~ the module")?;
        file.iter().try_for_each(|difference| writeln!(out, "{}", remark(difference)))?;
    }
    for group in groups {
        let heading = group.heading(groups.len() == 1);
        if !heading.is_empty() {
            writeln!(out, "\n{}:", printable(&heading))?;
        }
        for &(kind, position) in &group.changes {
            let (title, remarks): (_, Vec<String>) = match kind {
                ChangeKind::Added => (line('+', &added[position]), Vec::new()),
                ChangeKind::Removed => {
                    let (node, fate) = &removed[position];
                    (line('-', node), fate.successor.iter().map(|_| fate.description.clone()).collect())
                }
                ChangeKind::Changed => {
                    let ChangedNode { node, was, differences } = &changed[position];
                    let former_name = was.iter().map(|was| &was.node).filter(|was| **was != node.name.node);
                    let renaming = former_name.map(|was| format!("name: {was} → {}", node.name.node));
                    (line('~', node), renaming.chain(differences.iter().map(ToString::to_string)).collect())
                }
            };
            writeln!(out, "{title}")?;
            remarks.iter().try_for_each(|text| writeln!(out, "{}", remark(text)))?;
        }
    }
    let changed = changed.len() + usize::from(!file.is_empty());
    let [added, removed, changed] = [added.len(), removed.len(), changed].map(grouped);
    let renamed = if renamed.is_empty() { String::new() } else { format!("; {} renamed", grouped(renamed.len())) };
    writeln!(out, "{added} added, {removed} removed, {changed} changed{renamed}")
}

fn as_json(report: &ChangeReport) -> Value {
    let name = |name: &QualifiedName| json!({"graph": name.graph, "name": name.node});
    let difference = |Difference { what, values: [old, new], how }: &Difference| json!({"what": what, "old": old, "new": new, "how": how});
    let removed = |(node, fate): &(DescribedNode, NamedFate)| {
        let successor = fate.successor.as_ref().map(name);
        json!({"graph": node.name.graph, "name": node.name.node, "fate": fate.kind, "into": successor})
    };
    let renamed = |[new, was]: &[QualifiedName; 2]| json!({"graph": new.graph, "name": new.node, "was": name(was)});
    let changed = |ChangedNode { node, was, differences }: &ChangedNode| {
        let mut entry = name(&node.name);
        entry["was"] = was.as_ref().map(name).into();
        entry["differences"] = differences.iter().map(difference).collect();
        entry
    };
    let total = |FigureChange(old, new): &FigureChange| json!({"name": new.measure.key(), "old": old.in_plain_units(), "new": new.in_plain_units(), "basis": [old.basis.name(), new.basis.name()]});
    json!({
        "costs": report.verdict.iter().map(total).collect::<Value>(),
        "added": report.added.iter().map(|node| name(&node.name)).collect::<Value>(),
        "removed": report.removed.iter().map(removed).collect::<Value>(),
        "changed": report.changed.iter().map(changed).collect::<Value>(),
        "renamed": report.renamed.iter().map(renamed).collect::<Value>(),
        "module": report.file.iter().map(difference).collect::<Value>(),
    })
}
