//! The buffer assignments and profiles that go with a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::files::InputFile;
use super::folders::{InputFolder, main_file};
use super::messages;
use crate::ide::{Options, SideFileReader, Workspace, is_named_as_side_file};

const PIECE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct SideFiles {
    /// A buffer assignment, a profile or its folder, or the module before compiling, which names the mesh
    #[arg(long = "with", value_name = "FILE")]
    paths: Vec<PathBuf>,
}

impl SideFiles {
    /// Opens a file or a folder with these, and says which file that was.
    pub fn open(&self, input: &InputFile, options: &Options) -> io::Result<(Workspace, InputFile)> {
        let folder = InputFolder::read(input)?;
        let file = folder.as_ref().map_or_else(|| input.clone(), InputFolder::chosen_file);
        let mut workspace = file.open(options)?;
        if workspace.has_graph() {
            folder.iter().for_each(|folder| attach_from_folder(&mut workspace, folder));
            for path in &self.paths {
                attach(&mut workspace, &main_file(&InputFile { path: path.clone(), module: None })?.path)?;
            }
        }
        Ok((workspace, file))
    }
}

/// The user did not ask for these, so one that does not fit is no error. Most modules name no mesh.
pub fn attach_from_folder(workspace: &mut Workspace, folder: &InputFolder) {
    for &entry in &folder.module().last().measurements {
        match attach(workspace, &folder.paths[entry]) {
            Err(error) if is_named_as_side_file(&folder.entries[entry].path) => {
                messages::aside(&format!("warning: {error}"))
            }
            _ => {}
        }
    }
}

fn attach(workspace: &mut Workspace, path: &Path) -> io::Result<()> {
    let attached = read(path).and_then(|reader| workspace.attach(reader).map_err(io::Error::other));
    attached.map(drop).map_err(|error| io::Error::other(format!("cannot use {}: {error}", path.display())))
}

fn read(path: &Path) -> io::Result<SideFileReader> {
    let (file, mut reader, mut piece) = (File::open(path)?, SideFileReader::default(), Vec::new());
    while (&file).take(PIECE_BYTES).read_to_end(&mut piece)? > 0 {
        reader.push(&piece).map_err(io::Error::other)?;
        piece.clear();
    }
    Ok(reader)
}
