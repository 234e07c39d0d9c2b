//! Tells which kind of side file some bytes are, unzips them, and hands them to that kind's reader.

use std::io::{self, Write};

use flate2::write::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, AssignmentReader};
use super::profile::Profile;
use super::trace::TraceReader;
use super::xplane::{XplaneReader, is_xplane};
use crate::formats::Mesh;

/// The bytes that a file's kind is told from. A module's mesh is in its first lines.
const HEAD_BYTES: usize = 1 << 10;
const MESH_BYTES: usize = 1 << 22;

/// What a side file turned out to hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    Assignment(Assignment),
    Profile(Profile),
    Mesh(Mesh),
}

/// Takes a file in pieces of any size. The first must have two bytes.
#[derive(Default)]
pub struct SideFileReader {
    unzipper: Option<Box<MultiGzDecoder<ContentReader>>>,
    content: ContentReader,
    has_begun: bool,
}

enum ContentReader {
    Undecided(Vec<u8>),
    Assignment(AssignmentReader),
    Trace(Box<TraceReader>),
    Xplane(Box<XplaneReader>),
    /// The start of any other file.
    Other(Vec<u8>),
    Failed(String),
}

pub fn is_named_as_side_file(path: &str) -> bool {
    let name = path.trim_end_matches(".gz");
    ["trace.json", "xplane.pb", "buffer-assignment.txt"].iter().any(|end| name.ends_with(end))
}

impl SideFileReader {
    /// Whether a file that starts with these bytes is a buffer assignment or a profile.
    pub fn recognises(head: &[u8]) -> bool {
        let mut reader = Self::default();
        let is_decided = |reader: &Self| !matches!(reader.content(), ContentReader::Undecided(_));
        head.chunks(HEAD_BYTES).any(|piece| reader.push(piece).is_err() || is_decided(&reader));
        match reader.content() {
            ContentReader::Undecided(head) => !matches!(ContentReader::for_head(head), ContentReader::Other(_)),
            ContentReader::Other(_) => false,
            _ => true,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        if !std::mem::replace(&mut self.has_begun, true) && bytes.starts_with(&[0x1f, 0x8b]) {
            self.unzipper = Some(MultiGzDecoder::new(ContentReader::default()).into());
        }
        let outcome = match &mut self.unzipper {
            Some(unzipper) => unzipper.write_all(bytes).and_then(|()| unzipper.flush()),
            None => self.content.write_all(bytes),
        };
        outcome.map_err(|error| match self.content() {
            ContentReader::Failed(reason) => reason.clone(),
            _ => format!("this gzip file is damaged: {error}"),
        })
    }

    pub fn finish(self) -> Result<Reading, String> {
        let content = self.unzipper.map_or(Ok(self.content), |unzipper| unzipper.finish());
        content.map_err(|_| "this gzip file is cut off or damaged")?.finish()
    }

    fn content(&self) -> &ContentReader {
        self.unzipper.as_ref().map_or(&self.content, |unzipper| unzipper.get_ref())
    }
}

impl Default for ContentReader {
    fn default() -> Self {
        Self::Undecided(Vec::new())
    }
}

impl ContentReader {
    fn for_head(head: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(&head[..head.len().min(HEAD_BYTES)]).0;
        let text = text.trim_start();
        let has_key = |key| crate::source::json::outer_keys(text).any(|found| found == key);
        match text {
            _ if is_xplane(head) => Self::Xplane(Box::default()),
            _ if text.starts_with("BufferAssignment:") || text.starts_with("allocation 0:") => {
                Self::Assignment(AssignmentReader::default())
            }
            _ if text.starts_with('{') && (has_key("traceEvents") || has_key("displayTimeUnit")) => {
                Self::Trace(TraceReader::new().into())
            }
            _ => Self::Other(Vec::new()),
        }
    }

    fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        match self {
            Self::Undecided(head) if head.len() + bytes.len() < HEAD_BYTES => head.extend(bytes),
            Self::Undecided(head) => {
                let (start, rest) = bytes.split_at(HEAD_BYTES - head.len());
                head.extend(start);
                self.decide()?;
                self.push(rest)?;
            }
            Self::Assignment(reader) => reader.push(bytes)?,
            Self::Trace(reader) => reader.push(bytes)?,
            Self::Xplane(reader) => reader.push(bytes)?,
            Self::Other(head) => head.extend(bytes.iter().take(MESH_BYTES - head.len())),
            Self::Failed(reason) => return Err(reason.clone()),
        }
        Ok(())
    }

    fn decide(&mut self) -> Result<(), String> {
        let Self::Undecided(head) = self else { return Ok(()) };
        let head = std::mem::take(head);
        *self = Self::for_head(&head);
        self.push(&head)
    }

    fn finish(mut self) -> Result<Reading, String> {
        self.decide()?;
        match self {
            Self::Assignment(reader) => reader.finish().map(Reading::Assignment),
            Self::Trace(reader) => reader.finish().map(Reading::Profile),
            Self::Xplane(reader) => reader.finish().map(Reading::Profile),
            Self::Failed(reason) => Err(reason),
            Self::Undecided(head) | Self::Other(head) => Mesh::first_in(&String::from_utf8_lossy(&head))
                .map(Reading::Mesh)
                .ok_or("this is neither a buffer assignment, nor a profile, nor a module that names its mesh".into()),
        }
    }
}

impl Write for ContentReader {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len()).map_err(|reason| {
            *self = Self::Failed(reason);
            io::ErrorKind::InvalidData.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
