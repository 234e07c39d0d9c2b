use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::measurements::Measurements;

/// The user's choices for a file, and what goes with it. Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Instruction names must be unique across an HLO module, as older XLA demanded.
    pub strict_names: bool,
    #[serde(rename = "trials")]
    pub shape_overrides: Vec<ShapeOverride>,
    /// Which module to open, of a file that holds several: its number, from 1, or its name.
    pub module: Option<String>,
    /// The file is what an editor held, as in a link, so no graph is taken out of it.
    pub is_whole_text: bool,
    /// Whether a stub without a checksum stands for this file's weights. True only for what the first release stored,
    /// which had neither checksums nor this field.
    #[serde(default = "is_of_first_release")]
    pub unchecked_stubs: bool,
    pub measurements: Arc<Measurements>,
    /// Those of the file that it is compared with.
    pub baseline_measurements: Arc<Measurements>,
}

impl Options {
    /// For another graph, which the side files do not describe.
    pub fn without_side_files(self) -> Self {
        Self { measurements: Arc::default(), baseline_measurements: Arc::default(), ..self }
    }
}

fn is_of_first_release() -> bool {
    true
}

/// A shape to try on an input of the main graph, in place of the declared one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeOverride {
    pub node: String,
    /// `None` for a size that stays unknown.
    pub dims: Vec<Option<u64>>,
}

impl ShapeOverride {
    /// Reads sizes as people write them: `32, 224`, `[32,?]`, `(None, 3)`, `8x8`, or `[]` for a scalar.
    pub fn parse(node: &str, text: &str) -> Result<Self, String> {
        let size = |word: &str| match word {
            "?" | "-1" | "None" => Ok(None),
            _ => match word.parse::<i64>().map(u64::try_from) {
                Ok(Ok(size)) => Ok(Some(size)),
                _ => Err(format!("“{word}” is not a size. Write numbers, or ? for a size that stays unknown.")),
            },
        };
        let words = text.split([',', ' ', 'x', '[', ']', '(', ')']).filter(|word| !word.is_empty());
        Ok(Self { node: node.to_owned(), dims: words.map(size).collect::<Result<_, _>>()? })
    }

    pub fn written_dims(&self) -> String {
        let sizes: Vec<_> = self.dims.iter().map(|size| size.map_or("?".into(), |size| size.to_string())).collect();
        format!("[{}]", sizes.join(", "))
    }
}

#[test]
fn reads_shapes_as_people_write_them() {
    let written = |text| ShapeOverride::parse("x", text).map(|shape_override| shape_override.written_dims());
    for text in ["32, ?", "(32,None)", "32x-1", "[32 ?]"] {
        assert_eq!(written(text).unwrap(), "[32, ?]");
    }
    assert_eq!(written("[]").unwrap(), "[]");
    assert!(written("32, -2").unwrap_err().starts_with("“-2” is not a size"));
}
