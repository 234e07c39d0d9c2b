use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// An interned string. Valid only for the [`Names`] that issued it; the default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

#[derive(Clone)]
pub struct Names {
    /// All the strings, one after another.
    text: String,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
    /// By hash, so that the table can grow without reading the strings again. A taken hash gives way to the next.
    symbols: FxHashMap<u32, Symbol>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { text: String::new(), bounds: vec![0], symbols: FxHashMap::default() };
        names.intern("");
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.search(text).unwrap_or_else(|free| {
            let symbol = Symbol(self.symbols.len() as u32);
            self.text += text;
            self.bounds.push(self.text.len());
            self.symbols.insert(free, symbol);
            symbol
        })
    }

    /// Makes room for strings of these lengths, and for as many again, such as their scopes.
    pub fn reserve(&mut self, lengths: impl ExactSizeIterator<Item = usize>) {
        self.bounds.reserve(2 * lengths.len());
        self.symbols.reserve(lengths.len());
        self.text.reserve(2 * lengths.sum::<usize>());
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.search(text).ok()
    }

    /// The symbol, or else the key that it would have.
    fn search(&self, text: &str) -> Result<Symbol, u32> {
        let mut key = FxBuildHasher.hash_one(text) as u32;
        loop {
            match self.symbols.get(&key) {
                Some(&symbol) if self[symbol] == *text => return Ok(symbol),
                Some(_) => key = key.wrapping_add(1),
                None => return Err(key),
            }
        }
    }
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, Symbol(index): Symbol) -> &str {
        &self.text[self.bounds[index as usize]..self.bounds[index as usize + 1]]
    }
}

#[test]
fn strings_with_one_hash_stay_apart() {
    let mut seen = FxHashMap::default();
    let mut texts = (0_u64..).map(|number| format!("{:x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let twins = texts.find_map(|text| Some([seen.insert(FxBuildHasher.hash_one(&text) as u32, text.clone())?, text]));
    let (twins, mut names) = (twins.unwrap(), Names::default());
    let symbols = twins.each_ref().map(|text| names.intern(text));
    assert_eq!(symbols.map(|symbol| names[symbol].to_owned()), twins);
    assert_eq!(twins.map(|text| names.find(&text)), symbols.map(Some));
}
