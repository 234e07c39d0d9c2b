//! Share links. `docs/stored-formats.md` specifies the format; every version ever written must keep opening.

mod address;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::{self, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

#[cfg(feature = "site")]
pub use address::is_loopback;
pub use address::{fragment_of, is_local, join, with_scheme};

use super::state::ViewState;
use crate::formats::Options;
use crate::source::wording::{byte_size, grouped};

const VERSION: u32 = 1;
/// Where this build of the page is served to everyone, if it was told.
pub const PUBLIC_ADDRESS: Option<&str> = match option_env!("GRAPHLOUPE_ADDRESS") {
    Some(address) if !address.is_empty() => Some(address),
    _ => None,
};
/// The longest link and the longest message of Slack, in characters.
pub const CHAT_LINK: usize = 3_000;
pub const CHAT_MESSAGE: usize = 40_000;
/// The longest link that Chromium opens, in characters.
pub const MAX_LENGTH: usize = 2_000_000;
/// More than this after an unfinished payload is the rest of it, behind a changed character.
const MAX_PUNCTUATION: usize = 3;
pub const MAX_CONTENT_BYTES: u64 = 256_000_000;

/// All that a link says besides the source. Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub name: String,
    pub options: Options,
    #[serde(rename = "place")]
    pub view_state: ViewState,
    /// Whether `view_state` holds even if it is empty, which otherwise leaves it to the file where to open.
    pub has_place: bool,
    /// Where to fetch the file, if the link does not carry it.
    pub url: Option<String>,
    /// Whether `url` gives a list of files, each of which is at its position in the list after `url` and a slash.
    pub is_folder: bool,
    /// Whether `url`, a slash and `version` gives a text that changes whenever the file does.
    pub is_watched: bool,
    pub baseline: Option<Baseline>,
}

/// The earlier file that the source is compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Damage {
    CutOff,
    Corrupt,
    TooLarge,
    UnknownVersion(String),
}

/// The part of a link after `#`, or `None` if that would be longer than [`MAX_LENGTH`].
pub fn encode(header: &Header, source: &str) -> Option<String> {
    pack(header, source, MAX_LENGTH / 4 * 3, Compression::best())
}

/// What turns the page's `one_file.html` into one that opens a graph. Its payload is a link's, in which no character
/// means anything to HTML. `None` if the page would not unpack so much.
pub fn one_file_ending(header: &Header, source: &str) -> Option<String> {
    let fragment = pack(header, source, usize::MAX, Compression::default())?;
    Some(format!("<script type=\"text/plain\" id=\"graph\">#{fragment}</script>\n"))
}

fn pack(header: &Header, source: &str, most_bytes: usize, compression: Compression) -> Option<String> {
    let mut zipper = ZlibEncoder::new(Vec::new(), compression);
    let header = serde_json::to_string(header).ok()? + "\n";
    (header.len() + source.len() <= MAX_CONTENT_BYTES as usize).then_some(())?;
    // In pieces, so that a file that cannot fit is given up on early.
    for piece in [&header, source].into_iter().flat_map(|part| part.as_bytes().chunks(1 << 20)) {
        zipper.write_all(piece).ok().filter(|()| zipper.get_ref().len() <= most_bytes)?;
    }
    let mut zipped = zipper.finish().ok().filter(|zipped| zipped.len() <= most_bytes)?;
    // Autolinkers take a last `_` or `-` for punctuation. Readers ignore what follows the checksum.
    if zipped.len() % 3 == 0 && zipped[zipped.len() - 1] % 64 >= 62 {
        zipped.push(0);
    }
    Some(format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(zipped)))
}

/// The header and the source.
pub fn decode(fragment: &str) -> Result<(Header, Vec<u8>), Damage> {
    let (version, payload) = fragment.split_once('.').ok_or(Damage::CutOff)?;
    if version != format!("v{VERSION}") {
        return Err(Damage::UnknownVersion(version.to_owned()));
    }
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    let written: Vec<u8> = payload.replace("%20", "").bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    // Punctuation may follow. The checksum tells whether all of the link came before it.
    let (payload, rest) = written.split_at(written.iter().take_while(|byte| is_digit(byte)).count());
    let mut content = match unpacked(payload) {
        // Links that were made with a last `_` lose it to autolinkers.
        Err(Damage::CutOff) => unpacked(&[payload, b"_"].concat()).map_err(|_| match rest.len() {
            0..=MAX_PUNCTUATION => Damage::CutOff,
            _ => Damage::Corrupt,
        }),
        other => other,
    }?;
    let newline = memchr::memchr(b'\n', &content).ok_or(Damage::Corrupt)?;
    let header = serde_json::from_slice(&content[..newline]).map_err(|_| Damage::Corrupt)?;
    content.drain(..=newline);
    Ok((header, content))
}

fn unpacked(payload: &[u8]) -> Result<Vec<u8>, Damage> {
    // A cut can fall inside a group of four characters; the missing checksum then tells what happened.
    let whole_groups = &payload[..payload.len() / 4 * 4];
    let zipped = URL_SAFE_NO_PAD.decode(payload).or_else(|_| URL_SAFE_NO_PAD.decode(whole_groups));
    let zipped = zipped.map_err(|_| Damage::Corrupt)?;

    let mut content = Vec::new();
    match ZlibDecoder::new(zipped.as_slice()).take(MAX_CONTENT_BYTES + 1).read_to_end(&mut content) {
        Ok(size) if size as u64 > MAX_CONTENT_BYTES => Err(Damage::TooLarge),
        Ok(0) => Err(Damage::CutOff),
        Ok(_) => Ok(content),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(Damage::CutOff),
        Err(_) => Err(Damage::Corrupt),
    }
}

/// Says where a link of this many characters cannot be pasted.
pub fn length_warning(length: usize) -> Option<String> {
    let limits = [
        (CHAT_LINK, "a Slack link"),
        (CHAT_MESSAGE, "a Slack message"),
        (65_536, "a GitHub comment"),
        (80_000, "Safari"),
        (1_048_576, "Firefox"),
    ];
    let exceeded = limits.iter().filter(|(limit, _)| length > *limit);
    let places: Vec<String> = exceeded.map(|(limit, place)| format!("{place} ({})", grouped(*limit))).collect();
    (!places.is_empty()).then(|| format!("Too long for {}.", places.join(", ")))
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CutOff => write!(f, "This link is cut off: its end is missing. Ask for it again, or for the file."),
            Self::Corrupt => write!(f, "This link is corrupt: some of its characters have changed. Ask for it again."),
            Self::TooLarge => write!(f, "This link unpacks to more than {}, the limit.", byte_size(MAX_CONTENT_BYTES)),
            Self::UnknownVersion(version) => {
                write!(f, "This link has format {version}, and needs a newer graphloupe than this one.")
            }
        }
    }
}
