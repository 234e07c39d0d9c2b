//! Takes a graph out of the text that it was copied with: a log, a Markdown fence, a string in a program.

mod escapes;
mod gather;
mod lines;
mod mapped;
mod margin;
mod regions;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::foreign;
use super::recognise::frontend_for;
use super::side_files::SideFile;
use crate::formats::Options;
use crate::formats::embedding::{Embedding, lead_of};
use crate::formats::registry::frontends;
use crate::source::wording::{clipped, grouped};
use crate::source::{CompactSort, Diagnostic, Span};
pub use mapped::MappedText;
use regions::Region;

/// Modules after these are not looked for.
pub const MAX_MODULES: usize = 10_000;

/// The modules in a file that holds more than just one. Empty for any other file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub modules: Vec<Embedded>,
    /// The position of the one that is the source.
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedded {
    /// Empty if it has no header.
    pub name: String,
    /// Where it begins in the file.
    pub line: usize,
    pub wrapping: Wrapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrapping {
    Fence,
    String,
    Log,
    Text,
    Profile,
}

/// The modules of a file, in the order of [`Contents::modules`].
pub struct Unwrapped {
    pub texts: Vec<MappedText>,
    pub contents: Contents,
}

struct Taken {
    text: MappedText,
    name: String,
    wrapping: Wrapping,
}

/// Chooses the module whose number or name is `wanted`, or else the first. `None` if the file needs no unwrapping.
pub fn unwrapped(file: &str, wanted: Option<&str>) -> Option<Unwrapped> {
    if SideFile::of_text(file).is_some() {
        return None;
    }
    let (mut texts, mut modules, mut counted, mut line) = (Vec::new(), Vec::new(), 0, 1);
    for Taken { text, name, wrapping } in modules_of(file)?.into_iter().take(MAX_MODULES) {
        let origin = text.origin().max(counted);
        line += memchr::memchr_iter(b'\n', &file.as_bytes()[counted..origin]).count();
        counted = origin;
        modules.push(Embedded { name, line, wrapping });
        texts.push(text);
    }
    let mut contents = Contents { modules, chosen: 0 };
    contents.chosen = wanted.and_then(|wanted| contents.position_of(wanted)).unwrap_or(0);
    (!texts.is_empty()).then_some(Unwrapped { texts, contents })
}

impl Contents {
    /// Of the first module with this number, from 1, or this name.
    pub fn position_of(&self, wanted: &str) -> Option<usize> {
        self.modules.iter().enumerate().position(|(at, module)| module.answers_to(at, wanted))
    }

    /// Whether the chosen module has this number, from 1, or this name.
    pub fn is_chosen(&self, wanted: &str) -> bool {
        self.modules.get(self.chosen).is_some_and(|module| module.answers_to(self.chosen, wanted))
    }

    /// Where the source comes from, as a clause.
    pub fn provenance(&self) -> Option<String> {
        let Embedded { line, wrapping, .. } = self.modules.get(self.chosen)?;
        let place = match wrapping {
            Wrapping::Fence => "a Markdown fence",
            Wrapping::String => "a string",
            Wrapping::Log => "a log",
            Wrapping::Text => "a longer text",
            Wrapping::Profile => "a profile",
        };
        let subject = match self.modules.len() {
            1 => "this graph".into(),
            MAX_MODULES => format!("module {} of the first {}", self.chosen + 1, grouped(MAX_MODULES)),
            count => format!("module {} of {}", self.chosen + 1, grouped(count)),
        };
        let start =
            if *wrapping == Wrapping::Profile { String::new() } else { format!(", where it began on line {line}") };
        Some(format!("{subject} was taken out of {place}{start}"))
    }
}

impl Embedded {
    /// Its name and its line, for a list.
    pub fn title(&self) -> String {
        match (self.wrapping, self.name.as_str()) {
            (Wrapping::Profile, name) => name.into(),
            (_, "") => format!("line {}", self.line),
            (_, name) => format!("{name}, line {}", self.line),
        }
    }

    fn answers_to(&self, position: usize, wanted: &str) -> bool {
        wanted.parse().map_or(wanted == self.name, |number: usize| number == position + 1)
    }
}

fn modules_of(file: &str) -> Option<Vec<Taken>> {
    let regions = regions::regions(file);
    let is_recognised = regions.len() > 1 && frontend_for(file, None).is_some();
    let mut modules = Vec::new();
    for region in &regions {
        match find_modules(file, region) {
            Found::Whole(..) if regions.len() == 1 => return None,
            Found::Whole(start, name) => modules.push(whole(file, region, start, name)),
            // A case that is too broken to be recognised still gets its error.
            Found::Within(found) if found.is_empty() && is_recognised && region.is_split_off => {
                modules.extend(has_content(region.text).then(|| whole(file, region, 0, "")));
            }
            Found::Within(found) => modules.extend(found),
        }
        if modules.len() >= MAX_MODULES {
            break;
        }
    }
    if modules.is_empty() && !foreign::is_known_text(file) {
        modules = with_embeddings(|embedding| gather::gather(file, file, embedding));
    }
    if modules.is_empty() {
        // Whatever is in the first fence is at least named.
        let is_quoted = |region: &&Region| region.wrapping == Wrapping::Fence && has_content(region.text);
        let first = regions.iter().filter(is_quoted).take(2).min_by_key(|region| !foreign::is_known_text(region.text));
        return Some(vec![whole(file, first?, 0, "")]);
    }
    // To the real system a split is a comment, which a sound module may have anywhere.
    let is_one_module = is_recognised
        && is_sound(file)
        && (modules.len() == 1 || !modules.iter().all(|module| is_sound(&module.text.text)));
    (!is_one_module).then_some(modules)
}

enum Found<'a> {
    /// The region is one module from this offset on, and has this name.
    Whole(usize, &'a str),
    Within(Vec<Taken>),
}

fn find_modules<'a>(file: &str, region: &Region<'a>) -> Found<'a> {
    let (text, frontend) = (region.text, frontend_for(region.text, None));
    let own = frontend.as_ref().and_then(|frontend| frontend.embedding());
    if frontend.is_some() && own.is_none() {
        // This format may quote a module in an attribute.
        return Found::Whole(0, "");
    }
    // One stray character before a header is a slip, which the parser reports.
    let first_token = own.map(|own| own.first_token(text));
    let is_opening = |start| Some(start) == first_token || start == 1 && !text.starts_with(['"', '\'']);
    let headers_from = |from| with_embeddings(|embedding| embedding.next_header(text, from));
    let headers = headers_from(0);
    let opening = headers.iter().find(|header| is_opening(header.start) && !escapes::is_escaped(&text[header.start..]));
    let has_other_header = match opening {
        Some(header) => !headers_from(header.start + 1).is_empty(),
        None => !headers.is_empty(),
    };
    let found =
        if has_other_header { with_headers(file, region, own.filter(|_| opening.is_none())) } else { Vec::new() };
    let is_alone = |start| match &found[..] {
        [] => true,
        [only] => {
            only.wrapping == region.wrapping && only.text.origin() <= Span::of_slice(text, file).start as usize + start
        }
        _ => false,
    };
    match (own, opening) {
        (Some(own), _) if found.len() > 1 && own.may_hold_several() && is_sound(text) => Found::Whole(0, ""),
        (_, Some(header)) if is_alone(header.start) => Found::Whole(header.start, header.name),
        (Some(own), None) if is_alone(own.first_token(text)) => {
            let quotes = (own.is_excerpt(text) && own.has_prose(text)).then(|| gather::gather(file, text, own));
            quotes.filter(|quotes| !quotes.is_empty()).map_or(Found::Whole(0, ""), Found::Within)
        }
        _ => Found::Within(found),
    }
}

/// `headerless` is the format in which the region begins, if it does so without a header.
fn with_headers(file: &str, region: &Region, headerless: Option<&dyn Embedding>) -> Vec<Taken> {
    let text = region.text;
    let mut found = with_embeddings(|embedding| {
        let (mut found, mut from) = (Vec::new(), 0);
        while let Some(header) = embedding.next_header(text, from).filter(|_| found.len() < MAX_MODULES) {
            let taken = lines::take_module(file, text, header.start, embedding);
            from = text.ceil_char_boundary(taken.end.max(header.start + 1));
            let name = clipped(header.name, 200).into();
            found.extend(taken.module.map(|module| (header.start..from, Taken { name, ..module })));
        }
        found
    });
    if let Some(embedding) = headerless {
        let start = embedding.first_token(text);
        let taken = lines::take_module(file, text, start, embedding);
        found.extend(taken.module.filter(|_| taken.is_complete).map(|module| (start..taken.end, module)));
    }
    // A module of one format may quote one of another.
    found.compact_sort_by_key(|(extent, _)| extent.start);
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    let in_region = |module: Taken| match module.wrapping {
        Wrapping::Text => Taken { wrapping: region.wrapping, ..module },
        _ => module,
    };
    found.into_iter().map(|(_, module)| in_region(module)).collect()
}

fn with_embeddings<T, I: IntoIterator<Item = T>>(find: impl Fn(&dyn Embedding) -> I) -> Vec<T> {
    frontends().iter().filter_map(|frontend| frontend.embedding()).flat_map(find).collect()
}

/// The region from the line of `start` on, without the blank lines around it.
fn whole(file: &str, region: &Region, start: usize, name: &str) -> Taken {
    let start = region.text.len() - region.text[start..].trim_start().len();
    let mut text = MappedText::of(&region.text[start - lead_of(region.text, start).len()..], file);
    text.end_line();
    Taken { text, name: clipped(name, 200).into(), wrapping: region.wrapping }
}

fn has_content(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with("//"))
}

fn is_sound(text: &str) -> bool {
    let diagnostics = frontend_for(text, None).map(|frontend| frontend.parse(text, &Options::default()).diagnostics);
    diagnostics.is_some_and(|diagnostics| !diagnostics.iter().any(Diagnostic::is_error))
}
