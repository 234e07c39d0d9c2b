//! MLIR's own attributes: numbers, strings, lists, dictionaries and tensors.

use smallvec::SmallVec;

use super::cursor::string_length;
use super::{Aliased, MlirParser, Parse, syntax_error};
use crate::formats::stablehlo::literal;
use crate::formats::stablehlo::syntax::{AttributeKey, MlirAttribute, NamedAttribute, RowRange};
use crate::formats::stablehlo::types::{MlirType, MlirTypeId, ScalarType};
use crate::formats::xla::codes::INVALID_LITERAL;
use crate::graph::Dim;
use crate::source::{CompactSort, Diagnostic, Span, codes};

impl MlirParser<'_> {
    pub(super) fn attribute(&mut self) -> Parse<MlirAttribute> {
        Ok(match self.peek() {
            b'"' => {
                let contents = self.string()?;
                self.type_suffix()?;
                MlirAttribute::String(contents)
            }
            b'@' => {
                let mut name = self.symbol()?;
                while self.eat("::") {
                    name = name.to(self.symbol()?);
                }
                MlirAttribute::Symbol(name)
            }
            b'[' => self.list_of(Self::attribute)?,
            b'{' => MlirAttribute::Dictionary(self.collected(Self::dictionary)?),
            b'#' => self.hash_attribute()?,
            b'-' | b'0'..=b'9' => self.typed_number()?,
            _ => self.keyword_attribute()?,
        })
    }

    /// Reads a value, and adds it to the open entries under a key that is not written.
    pub(super) fn entry(&mut self, key: &'static str, read: impl FnOnce(&mut Self) -> Parse<MlirAttribute>) -> Parse {
        let start = self.position;
        let value = read(self)?;
        self.imply(key, self.since(start), value);
        Ok(())
    }

    pub(super) fn imply(&mut self, key: &'static str, span: Span, value: MlirAttribute) {
        self.entries.push(NamedAttribute { key: AttributeKey::Implied(key), span, value_start: span.start, value });
    }

    /// Reads the value of a key that has just been read, and began at `start`.
    pub(super) fn keyed(
        &mut self,
        start: usize,
        key: Span,
        read: impl FnOnce(&mut Self) -> Parse<MlirAttribute>,
    ) -> Parse {
        let value_start = self.position as u32;
        let value = read(self)?;
        let span = self.since(start);
        self.entries.push(NamedAttribute {
            key: AttributeKey::Written(key),
            span,
            value_start: value_start.min(span.end),
            value,
        });
        Ok(())
    }

    /// Moves the entries that `read` adds to the file.
    pub(super) fn collected(&mut self, read: impl FnOnce(&mut Self) -> Parse) -> Parse<RowRange> {
        let first = self.entries.len();
        let outcome = self.nested(read);
        let rows = RowRange::of(&mut self.file.attributes, self.entries.drain(first..));
        outcome.map(|()| rows)
    }

    pub(super) fn list_of(&mut self, item: fn(&mut Self) -> Parse<MlirAttribute>) -> Parse<MlirAttribute> {
        self.collected(|parser| parser.list(["[", "]"], |parser| parser.entry("", item))).map(MlirAttribute::List)
    }

    /// Adds the entries of `{a = 1, b}` to the open ones.
    pub(super) fn dictionary(&mut self) -> Parse {
        let first = self.entries.len();
        self.list(["{", "}"], |parser| {
            let start = parser.position;
            let key = if parser.peek() == b'"' { parser.string()? } else { parser.word("the name of an attribute")? };
            let has_value = parser.eat("=");
            parser.keyed(start, key, |parser| if has_value { parser.attribute() } else { Ok(MlirAttribute::Unit) })
        })?;
        self.refuse_repeated_keys(first)
    }

    pub(super) fn optional_dictionary(&mut self) -> Parse {
        if self.peek() == b'{' { self.dictionary() } else { Ok(()) }
    }

    pub(super) fn refuse_repeated_keys(&self, first: usize) -> Parse {
        let mut keys: SmallVec<[_; 8]> = self.entries[first..].iter().map(|it| (it.key(self.text), it.span)).collect();
        keys.compact_sort();
        let Some(pair) = keys.windows(2).find(|pair| pair[0].0 == pair[1].0) else { return Ok(()) };
        let error = Diagnostic::error(codes::INVALID_ATTRIBUTE, format!("`{}` is given twice", pair[0].0));
        Err(error.primary(pair[1].1, "given again here").secondary(pair[0].1, "first given here").into())
    }

    /// `[1, 2]`.
    pub(super) fn integers(&mut self) -> Parse<MlirAttribute> {
        self.array_of(MlirTypeId::I64, |parser| parser.list(["[", "]"], Self::push_integer))
    }

    /// The integers that `read` adds to the file.
    pub(super) fn array_of(&mut self, ty: MlirTypeId, read: impl FnOnce(&mut Self) -> Parse) -> Parse<MlirAttribute> {
        let start = self.file.integers.len() as u32;
        read(self)?;
        Ok(MlirAttribute::Array(RowRange { start, end: self.file.integers.len() as u32 }, ty))
    }

    pub(super) fn push_integer(&mut self) -> Parse {
        self.integer().map(|number| self.file.integers.push(number))
    }

    pub(super) fn push_flag(&mut self) -> Parse {
        let flag = if self.eat("true") {
            1
        } else if self.eat("false") {
            0
        } else {
            self.integer()?
        };
        self.file.integers.push(flag);
        Ok(())
    }

    fn hash_attribute(&mut self) -> Parse<MlirAttribute> {
        let name = self.prefixed_name()?;
        if name.text(self.text).contains('.') || self.peek() == b'<' {
            return self.dialect_attribute(name);
        }
        match self.alias(name)? {
            Aliased::Attribute(value) => Ok(value),
            _ => Ok(self.keep_locations()),
        }
    }

    /// An attribute is a location, so the aliases of locations are no longer mere metadata.
    fn keep_locations(&mut self) -> MlirAttribute {
        self.file.has_location_attribute = true;
        MlirAttribute::Other
    }

    pub(super) fn type_suffix(&mut self) -> Parse<Option<MlirTypeId>> {
        Ok(if self.eat(":") { Some(self.any_type()?.id) } else { None })
    }

    fn typed_number(&mut self) -> Parse<MlirAttribute> {
        let span = self.number()?;
        let token = span.text(self.text);
        let ty = self.type_suffix()?.unwrap_or(if token.contains('.') { MlirTypeId::F64 } else { MlirTypeId::I64 });
        let MlirType::Scalar(scalar) = self.file.types[ty] else {
            return Err(invalid_literal(span, "a number needs an integer or a float type".into()));
        };
        literal::check_number(token, scalar).map_err(|message| invalid_literal(span, message))?;
        Ok(match scalar {
            ScalarType::Float(..) => MlirAttribute::Float(token.parse().unwrap_or(f64::NAN), ty),
            ScalarType::Signless(1) => MlirAttribute::Bool(token != "0"),
            _ => MlirAttribute::Integer(literal::integer(token).unwrap_or(0) as i64, ty),
        })
    }

    fn keyword_attribute(&mut self) -> Parse<MlirAttribute> {
        let word = self.peek_word();
        match word {
            "true" | "false" | "unit" => {
                self.advance(word.len());
                Ok(if word == "unit" { MlirAttribute::Unit } else { MlirAttribute::Bool(word == "true") })
            }
            "array" => self.array(),
            "dense" | "dense_resource" | "sparse" => self.elements(word),
            "loc" => self.location().map(|_| self.keep_locations()),
            "affine_map" | "affine_set" | "strided" | "distinct" => {
                self.advance(word.len());
                if self.eat("[") {
                    self.skip_until(b']')?;
                }
                self.expect("<")?;
                self.skip_until(b'>').map(|()| MlirAttribute::Other)
            }
            _ => {
                let start = self.position;
                let ty = self.any_type();
                let is_no_type = ty.is_err() && self.position == start;
                if is_no_type { Err(self.expected("an attribute's value")) } else { Ok(MlirAttribute::Type(ty?.id)) }
            }
        }
    }

    /// `array<i64: 1, 2>`.
    fn array(&mut self) -> Parse<MlirAttribute> {
        self.expect("array")?;
        self.expect("<")?;
        let ty = self.any_type()?.id;
        if self.file.types.is_float(ty) {
            return self.skip_until(b'>').map(|()| MlirAttribute::Other);
        }
        let item = if ty == MlirTypeId::I1 { Self::push_flag } else { Self::push_integer };
        self.array_of(ty, |parser| if parser.eat(":") { parser.list_until(">", item) } else { parser.expect(">") })
    }

    /// `dense<[1, 2]> : tensor<2xi32>` and its like.
    fn elements(&mut self, keyword: &str) -> Parse<MlirAttribute> {
        self.advance(keyword.len());
        self.expect("<")?;
        let (start, rest) = (self.position, self.rest());
        let mut length = 0;
        loop {
            length += memchr::memchr3(b'>', b'"', b':', &rest.as_bytes()[length..]).unwrap_or(rest.len() - length);
            if !rest[length..].starts_with('"') {
                break;
            }
            length += string_length(&rest[length..]).unwrap_or_else(|length| length);
        }
        let body = self.advance(rest[..length].trim_ascii_end().len());
        self.expect(">")?;
        self.expect(":")?;
        let ty = self.any_type()?;
        let is_static = |dims: &[Dim]| dims.iter().all(|dim| matches!(dim, Dim::Known(_)));
        if keyword == "dense" && !matches!(self.file.types[ty.id], MlirType::Opaque(_) | MlirType::Unknown) {
            if !self.file.types.dims(ty.id).is_some_and(is_static) {
                return Err(syntax_error(ty.span, "a literal needs a tensor type with a static shape"));
            }
            literal::check(body.text(self.text), &self.file.types, ty.id).map_err(|(place, message)| {
                let error =
                    invalid_literal(Span::new(start + place.start as usize, start + place.end as usize), message);
                Box::new(error.secondary(ty.span, "its type"))
            })?;
        }
        Ok(MlirAttribute::Elements(body, ty))
    }
}

fn invalid_literal(span: Span, message: String) -> Box<Diagnostic> {
    Diagnostic::error(INVALID_LITERAL, message).primary(span, "").into()
}
