//! The page that is built into the command line.

use std::borrow::Cow;
use std::io;

#[derive(rust_embed::Embed)]
#[folder = "dist"]
#[allow_missing = true]
pub struct StaticSite;

impl StaticSite {
    /// The whole page as one file, with no graph yet.
    pub fn one_file() -> io::Result<Cow<'static, [u8]>> {
        let file = Self::iter().find(|path| path.ends_with("/one_file.html")).and_then(|path| Self::get(&path));
        file.map(|file| file.data)
            .ok_or_else(|| io::Error::other("this build has no page in it; `make dist` builds one"))
    }
}
