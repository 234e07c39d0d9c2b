//! What `link` and `html` pass on: a file with its side files, an earlier one, and where to look.

use std::io;
use std::path::PathBuf;

use super::files::InputFile;
use super::side_files::SideFiles;
use super::{find, folders};
use crate::ide::{LinkRequest, Move, Options, Workspace};

#[derive(clap::Args)]
pub struct Finding {
    #[command(flatten)]
    pub file: InputFile,
    #[command(flatten)]
    side_files: SideFiles,
    /// An earlier graph to compare with
    #[arg(long, value_name = "FILE")]
    since: Option<PathBuf>,
    /// Open on the node of this name
    #[arg(long, value_name = "NAME")]
    select: Option<String>,
    /// Open with this search
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    search: Option<String>,
    /// Open with instruction names that must be unique across the HLO module
    #[arg(long)]
    strict_names: bool,
}

impl Finding {
    /// The workspace as the page is to show it, the file that was read, and their names.
    pub fn open(&self) -> io::Result<(Workspace, InputFile, LinkRequest)> {
        let options = Options { strict_names: self.strict_names, ..Options::default() };
        let (mut workspace, file) = self.side_files.open(&self.file, &options)?;
        let mut request = LinkRequest { name: file.short_name(), ..LinkRequest::default() };
        if !workspace.has_graph() {
            return Ok((workspace, file, request));
        }
        if let Some(path) = &self.since {
            let earlier = folders::main_file(&InputFile { path: path.clone(), module: self.file.module.clone() })?;
            let refusal = |reason| io::Error::other(format!("cannot compare with {}: {reason}", earlier.name()));
            workspace.compare_with(earlier.read()?).map_err(refusal)?;
            request.baseline = Some(earlier.short_name());
        }
        self.search.as_deref().map(find::parse).transpose()?;
        let selected =
            self.select.as_deref().map(|name| workspace.any_node_named(name).map_err(io::Error::other)).transpose()?;
        if selected.is_some() || self.search.is_some() {
            let moves = [Some(Move::Start), self.search.clone().map(Move::Find), selected.map(Move::Show)];
            moves.into_iter().flatten().for_each(|step| drop(workspace.navigate(step)));
        }
        Ok((workspace, file, request))
    }
}
