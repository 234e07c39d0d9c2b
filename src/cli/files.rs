//! Where commands read from and write to.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::messages;
use crate::graph::{GraphId, Model};
use crate::ide::{CheckedFile, MAX_FILE_BYTES, Options, Workspace, folder};
use crate::source::Suggester;
use crate::source::wording::byte_size;

#[derive(Clone, clap::Args)]
pub struct InputFile {
    /// A graph in any supported format, perhaps gzipped; a dump or SavedModel folder; or `-` for standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Which module to read, of a file, log or dump that holds several
    #[arg(long, value_name = "NUMBER|NAME")]
    pub module: Option<String>,
}

impl InputFile {
    pub fn open(&self, options: &Options) -> io::Result<Workspace> {
        self.open_quietly(options).inspect(|workspace| messages::contents(workspace.contents(), self))
    }

    /// Checks all its modules, or the one that `--module` names.
    pub fn check(&self, options: &Options) -> io::Result<CheckedFile> {
        self.open_quietly(options).map(Workspace::check_file)
    }

    fn open_quietly(&self, options: &Options) -> io::Result<Workspace> {
        let mut workspace =
            Workspace::open_verbatim(self.read()?, &Options { module: self.module.clone(), ..options.clone() });
        if let Some(file) = self.debug_info() {
            workspace.attach_debug_info(file.read()?);
        }
        match &self.module {
            Some(wanted) if !workspace.contents().modules.is_empty() && !workspace.contents().is_chosen(wanted) => {
                messages::contents(workspace.contents(), self);
                Err(io::Error::other(format!("{} has no module `{wanted}`", self.name())))
            }
            _ => Ok(workspace),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let bytes = if self.is_stdin() {
            read_to_limit(io::stdin(), 0)
        } else {
            File::open(&self.path).and_then(|file| read_to_limit(&file, file.metadata()?.len()))
        };
        bytes.map_err(|error| io::Error::other(format!("cannot read {}: {error}", self.name())))
    }

    /// The file beside this one that has its Python stacks.
    fn debug_info(&self) -> Option<Self> {
        let path = self.path.with_file_name(folder::debug_info_beside(&self.short_name())?);
        path.is_file().then_some(Self { path, module: None })
    }

    /// What the page calls it.
    pub fn short_name(&self) -> String {
        self.path.file_name().filter(|_| !self.is_stdin()).map_or("graph".into(), |name| name.to_string_lossy().into())
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "<stdin>".into() } else { self.path.display().to_string() }
    }

    pub fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }
}

/// `size` is 0 for a pipe, which may also never end.
fn read_to_limit(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than {}, which is the limit", byte_size(MAX_FILE_BYTES)));
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let size = reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if size as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The graph that `--graph` names, or the main one.
pub fn chosen_graph(model: &Model, name: Option<&str>) -> io::Result<GraphId> {
    let Some(name) = name else { return Ok(GraphId::MAIN) };
    model.graph_named(name).or_else(|| model.graph_named(name.strip_prefix('%')?)).ok_or_else(|| {
        let nearest = Suggester::default().nearest(name, model.graphs.iter().map(|graph| &model.names[graph.name]));
        let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
        io::Error::other(format!("the file has no graph named `{name}`{hint}"))
    })
}

/// Standard output for which a reader that has seen enough, such as `head`, is no error.
#[derive(Default)]
pub struct Stdout(());

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}
