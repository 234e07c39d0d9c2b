//! Locations, which say where an op came from. Each refers only to those before it in the table.

use super::{Aliased, MlirParser, Parse};
use crate::formats::stablehlo::syntax::Location;
use crate::source::wording::counted;
use crate::source::{CompactSort, Diagnostic, Span, TextEdit, codes};

impl MlirParser<'_> {
    /// `loc(...)`.
    pub(super) fn location(&mut self) -> Parse<u32> {
        self.expect("loc")?;
        self.expect("(")?;
        let location = self.bare_location()?;
        self.expect(")").map(|()| location)
    }

    /// The location after an op or an argument, if there is one. Only here may an alias be used above its definition.
    pub(super) fn trailing_location(&mut self) -> Parse<(Option<u32>, Span)> {
        let start = self.position;
        if !self.eat("loc") {
            return Ok((None, Span::default()));
        }
        self.expect("(")?;
        let location = match self.peek() {
            b'#' => self.prefixed_name().map(|name| self.add_location(Location::Deferred(name)))?,
            _ => self.bare_location()?,
        };
        self.expect(")")?;
        Ok((Some(location), self.since(start)))
    }

    /// Looks up the aliases that ops have for locations. All that are missing make one error.
    pub(super) fn resolve_locations(&mut self) {
        let mut missing = Vec::new();
        for op in &mut self.file.ops {
            let Some(Location::Deferred(name)) = op.location.map(|id| self.file.locations[id as usize]) else {
                continue;
            };
            op.location = match self.aliases.get(name.text(self.text)) {
                Some(&(_, Aliased::Location(id))) => Some(id),
                Some(_) => None,
                None => {
                    missing.push((name, op.location_span));
                    None
                }
            };
        }
        missing.compact_sort();
        let Some(&(first, _)) = missing.first() else { return };
        let with_space =
            |span: Span| Span::new(self.text[..span.start as usize].trim_end_matches(' ').len(), span.end as usize);
        let edits = missing.iter().map(|&(_, whole)| TextEdit::delete(with_space(whole))).collect();
        let error =
            Diagnostic::error(codes::UNDEFINED_NAME, format!("location does not exist: {}", first.text(self.text)))
                .primary(first, "")
                .hint("the `#loc` lines stand at the end of the file; copy them too")
                .fix(format!("Remove {}", counted(missing.len(), "undefined location")), edits);
        self.report_syntax(error);
    }

    /// A Python stack that is written out nests as deeply as it is long, so callers are read in a loop.
    fn bare_location(&mut self) -> Parse<u32> {
        let mut callees = Vec::new();
        while self.eat("callsite") {
            self.expect("(")?;
            callees.push(self.nested(Self::bare_location)?);
            self.expect("at")?;
        }
        let mut location = self.nested(Self::plain_location)?;
        for callee in callees.into_iter().rev() {
            self.expect(")")?;
            location = self.add_location(Location::CallSite(callee, location));
        }
        Ok(location)
    }

    fn plain_location(&mut self) -> Parse<u32> {
        let location = match self.peek() {
            b'#' => match self.prefixed_name().and_then(|name| self.alias(name))? {
                Aliased::Location(id) => return Ok(id),
                _ => Location::Unknown,
            },
            b'"' => self.named_location()?,
            _ if self.eat("unknown") => Location::Unknown,
            _ if self.eat("fused") => return self.fused_location(),
            _ => return Err(self.expected("a location")),
        };
        Ok(self.add_location(location))
    }

    /// `"file":1:2 to 3:4`, `"name"` or `"name"(...)`.
    fn named_location(&mut self) -> Parse<Location> {
        let name = self.string()?;
        if self.eat("(") {
            let inner = self.bare_location()?;
            return self.expect(")").map(|()| Location::Name(name, Some(inner)));
        } else if !self.eat(":") {
            return Ok(Location::Name(name, None));
        }
        let line = self.integer()?;
        if self.eat(":") {
            self.integer()?;
        }
        if self.eat("to") {
            if self.peek() != b':' {
                self.integer()?;
            }
            self.expect(":")?;
            self.integer()?;
        }
        Ok(Location::File(name, line.try_into().unwrap_or(0)))
    }

    /// Stands for the first of its parts that says anything.
    fn fused_location(&mut self) -> Parse<u32> {
        if self.eat("<") {
            self.skip_until(b'>')?;
        }
        let mut parts = Vec::new();
        self.list(["[", "]"], |parser| parser.bare_location().map(|part| parts.push(part)))?;
        let telling = parts.into_iter().find(|&part| match self.file.locations[part as usize] {
            Location::Name(name, None) => !name.text(self.text).ends_with(':'),
            location => !matches!(location, Location::Unknown),
        });
        Ok(telling.unwrap_or_else(|| self.add_location(Location::Unknown)))
    }

    fn add_location(&mut self, location: Location) -> u32 {
        self.file.locations.push(location);
        self.file.locations.len() as u32 - 1
    }
}
