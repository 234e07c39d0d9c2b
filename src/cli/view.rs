//! Serves the built-in page and one file or folder, to this machine alone.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::time::Duration;

use oxhttp::Server;
use oxhttp::model::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};

use super::files::InputFile;
use super::folders::InputFolder;
use super::site::StaticSite;
use super::{Outcome, Verdict, messages};
use crate::ide::Options;
use crate::ide::link::{self, Header};

/// The browser keeps edits by origin, so the same port finds them again.
const USUAL_PORT: u16 = 8642;
/// A file that has not been written to for this long is taken to be whole.
const SETTLING: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: InputFile,
    /// The port on 127.0.0.1 [default: 8642, or any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
    /// Show the new graph, and what has changed, whenever the file is written again
    #[arg(long)]
    watch: bool,
}

struct FileServer {
    /// Hard to guess, since other users of this machine can reach the port.
    file_path: String,
    /// The file or, for a folder, the list of `entries`.
    file: Vec<u8>,
    /// With `--watch`, it is read again whenever the page asks for it.
    watched: Option<InputFile>,
    /// Each is read when the page asks for it.
    entries: Vec<InputFile>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let folder = InputFolder::read(&arguments.file)?;
    if arguments.watch && (folder.is_some() || arguments.file.is_stdin()) {
        return Err(io::Error::other("`--watch` takes a file, and neither a folder nor standard input"));
    }
    let (file, entries) = match &folder {
        Some(folder) => listing(folder)?,
        None => (arguments.file.read()?, Vec::new()),
    };
    let ports = arguments.port.map_or(vec![USUAL_PORT, 0], |port| vec![port]);
    let addresses: Vec<SocketAddr> = ports.into_iter().map(|port| (Ipv4Addr::LOCALHOST, port).into()).collect();
    let free = TcpListener::bind(addresses.as_slice())
        .and_then(|listener| listener.local_addr())
        .map_err(|error| io::Error::other(format!("cannot listen on {}: {error}", addresses[0])))?;
    let secret = RandomState::new().hash_one(());
    let file_server = FileServer {
        file_path: format!("file-{secret:x}"),
        file,
        watched: arguments.watch.then(|| arguments.file.clone()),
        entries,
    };

    let header = Header {
        name: arguments.file.short_name(),
        options: Options { module: arguments.file.module.clone(), ..Options::default() },
        url: Some(file_server.file_path.clone()),
        is_folder: folder.is_some(),
        is_watched: arguments.watch,
        ..Header::default()
    };
    let address = link::join(&format!("http://{free}/"), &link::encode(&header, "").unwrap_or_default());
    let server = Server::new(move |request| file_server.answer(request)).bind(free).spawn()?;
    writeln!(out, "{address}")?;
    out.flush()?;
    messages::aside("Serving until Ctrl+C.");
    if !arguments.no_browser && opener::open_browser(&address).is_err() {
        messages::aside("No browser could be started: open that address yourself.");
    }
    server.join().map(|()| Verdict::Fine)
}

/// The files of a folder that the page may ask for, as JSON and as they lie on disk.
fn listing(folder: &InputFolder) -> io::Result<(Vec<u8>, Vec<InputFile>)> {
    let used = || folder.contents.used_entries();
    let list = serde_json::to_vec(&used().map(|entry| &folder.entries[entry]).collect::<Vec<_>>())?;
    Ok((list, used().map(|entry| InputFile { path: folder.paths[entry].clone(), module: None }).collect()))
}

impl FileServer {
    fn answer(&self, request: &Request<Body>) -> Response<Body> {
        let plain = |status, reason: &str| response(status, "text/plain", reason.into());
        // Another site could make its own name lead here, and would then be allowed to read the file.
        if !request.headers().get(HOST).and_then(|host| host.to_str().ok()).is_some_and(link::is_loopback) {
            return plain(
                StatusCode::FORBIDDEN,
                "This page is served only as localhost or 127.0.0.1. Forward its port.",
            );
        }
        if request.method() != Method::GET {
            return plain(StatusCode::METHOD_NOT_ALLOWED, "Only GET is answered.");
        }
        let path = match request.uri().path().trim_start_matches('/') {
            "" => "index.html",
            path => path,
        };
        match StaticSite::get(path) {
            _ if let Some(file) =
                self.watched.as_ref().filter(|_| path.strip_suffix("/version") == Some(&self.file_path)) =>
            {
                version_of(&file.path).map_or_else(
                    || plain(StatusCode::CONFLICT, "It is being written."),
                    |version| plain(StatusCode::OK, &version),
                )
            }
            _ if path == self.file_path && self.watched.is_none() => {
                response(StatusCode::OK, media_type(path), self.file.clone())
            }
            _ if let Some(entry) = self.entry_at(path) => match entry.read() {
                Ok(file) => response(StatusCode::OK, media_type(path), file),
                Err(error) => plain(StatusCode::GONE, &error.to_string()),
            },
            Some(part) => response(StatusCode::OK, media_type(path), part.data.into()),
            None => plain(StatusCode::NOT_FOUND, "There is nothing at this address."),
        }
    }

    fn entry_at(&self, path: &str) -> Option<&InputFile> {
        match path.strip_prefix(&self.file_path)? {
            "" => self.watched.as_ref(),
            rest => self.entries.get(rest.strip_prefix('/')?.parse::<usize>().ok()?),
        }
    }
}

/// `None` while the file is missing or empty, or has only just been written to.
fn version_of(path: &Path) -> Option<String> {
    let file = path.metadata().ok().filter(|file| file.len() > 0)?;
    let written = file.modified().ok().filter(|time| !time.elapsed().is_ok_and(|age| age < SETTLING))?;
    Some(format!("{written:?} {}", file.len()))
}

fn response(status: StatusCode, media_type: &'static str, content: Vec<u8>) -> Response<Body> {
    let mut response = Response::new(content.into());
    *response.status_mut() = status;
    let headers = [(CONTENT_TYPE, media_type), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-cache")];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn media_type(path: &str) -> &'static str {
    match Path::new(path).extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
