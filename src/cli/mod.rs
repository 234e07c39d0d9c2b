//! The command line: a thin shell over the library.

mod check;
mod convert;
mod destination;
mod diff;
mod draw;
mod edit;
mod files;
mod find;
mod finding;
mod folders;
mod gradients;
#[cfg(feature = "site")]
mod html;
mod inspect;
mod json;
mod link;
mod messages;
mod order;
mod output_file;
mod report;
mod side_files;
#[cfg(feature = "site")]
mod site;
#[cfg(feature = "site")]
mod view;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

/// Checks, sorts and draws StableHLO, XLA HLO and TensorFlow graphs.
///
/// Exit status: 0 if all is well, 1 if the graph has errors, 2 for a wrong call or an unreadable path.
#[derive(Parser)]
#[command(name = "graphloupe", version)]
enum Command {
    /// Report what is wrong with a graph
    Check(check::Arguments),
    /// Print the graphs, nodes, edges and shapes of a file as JSON
    Inspect(inspect::Arguments),
    /// Print the names of the nodes in topological order
    Order(order::Arguments),
    /// Print a link that opens the file in the page
    Link(link::Arguments),
    /// Write a TensorFlow graph as JSON, protobuf text or binary, or an HLO proto as HLO text
    Convert(convert::Arguments),
    /// Draw a graph as SVG, or write its layout as JSON
    Draw(draw::Arguments),
    /// Rewire, sort, rename, delete, bypass or extract, if the result passes the checks
    Edit(edit::Arguments),
    /// Add the nodes that compute gradients to a TensorFlow graph
    Gradients(gradients::Arguments),
    /// Print the nodes that match a query, each after its graph and a tab
    Find(find::Arguments),
    /// List the nodes that were added, removed and changed; exit with 1 if there are any
    Diff(diff::Arguments),
    /// Say where the memory, the FLOPs, the traffic and the time go
    Report(report::Arguments),
    /// Write one HTML file with the page and the graph in it, which opens with no network
    #[cfg(feature = "site")]
    Html(html::Arguments),
    /// Serve the page on this machine, and open a file in the browser
    #[cfg(feature = "site")]
    View(view::Arguments),
}

/// How a command that could do its work ends.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Fine,
    HasErrors,
}

/// An error is a wrong call or an unreadable path.
type Outcome = io::Result<Verdict>;

impl Command {
    /// Puts the file that matters in the place of a folder. The other commands need more of a folder than that.
    fn enter_folder(&mut self) -> io::Result<()> {
        let file = match self {
            Self::Check(check::Arguments { file, .. })
            | Self::Inspect(inspect::Arguments { file, .. })
            | Self::Order(order::Arguments { file, .. })
            | Self::Convert(convert::Arguments { file, .. })
            | Self::Draw(draw::Arguments { file, .. })
            | Self::Edit(edit::Arguments { file, .. })
            | Self::Gradients(gradients::Arguments { file, .. })
            | Self::Find(find::Arguments { file, .. }) => file,
            _ => return Ok(()),
        };
        folders::main_file(file).map(|main| *file = main)
    }
}

pub fn run() -> ExitCode {
    let out = &mut BufWriter::new(files::Stdout::default());
    let mut command = Command::parse();
    let outcome = command.enter_folder().and_then(|()| match command {
        Command::Check(arguments) => check::run(&arguments, out),
        Command::Inspect(arguments) => inspect::run(&arguments, out),
        Command::Order(arguments) => order::run(&arguments, out),
        Command::Link(arguments) => link::run(&arguments, out),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments, out),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Edit(arguments) => edit::run(&arguments, out),
        Command::Gradients(arguments) => gradients::run(&arguments, out),
        Command::Report(arguments) => report::run(&arguments, out),
        #[cfg(feature = "site")]
        Command::Html(arguments) => html::run(&arguments),
        Command::Find(arguments) => find::run(&arguments, out),
        #[cfg(feature = "site")]
        Command::View(arguments) => view::run(&arguments, out),
    });
    match outcome.and_then(|verdict| out.flush().map(|()| verdict)) {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::HasErrors) => ExitCode::from(1),
        Err(error) => {
            messages::aside(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}
