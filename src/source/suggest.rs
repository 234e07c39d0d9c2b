use std::cell::Cell;

/// Finds the name that a misspelt one was meant to be.
///
/// Each search looks at every candidate, so a file with 100,000 bad names would take quadratic time. One
/// suggester serves a whole reading and falls silent when its budget is spent.
pub struct Suggester {
    budget: Cell<usize>,
}

impl Default for Suggester {
    fn default() -> Self {
        Self { budget: Cell::new(40_000_000) }
    }
}

impl Suggester {
    /// The first of the nearest candidates, if any is near enough for a slip of the hand. Case is ignored.
    pub fn nearest<'a>(&self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let mut limit = name.len().div_ceil(3).min(4).min(name.len().saturating_sub(1));
        let mut best = None;
        for candidate in candidates {
            self.spend(8)?;
            if candidate == name || candidate.len().abs_diff(name.len()) > limit {
                continue;
            }
            let (ours, theirs) = differing_parts(name.as_bytes(), candidate.as_bytes());
            self.spend(ours.len().saturating_mul(theirs.len()))?;
            let lowercase = |part| String::from_utf8_lossy(part).to_ascii_lowercase();
            let distance = strsim::osa_distance(&lowercase(ours), &lowercase(theirs));
            if distance <= limit {
                best = Some(candidate);
                let Some(nearer) = distance.checked_sub(1) else { break };
                limit = nearer;
            }
        }
        best
    }

    fn spend(&self, work: usize) -> Option<()> {
        let left = self.budget.get().checked_sub(work);
        self.budget.set(left.unwrap_or(0));
        left.map(drop)
    }
}

/// Both names without their common prefix and suffix, which add nothing to their distance and are often long.
fn differing_parts<'a>(a: &'a [u8], b: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let prefix = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[prefix..], &b[prefix..]);
    let suffix = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
    (&a[..a.len() - suffix], &b[..b.len() - suffix])
}

#[test]
fn suggests_only_what_is_near() {
    let nearest = |name| Suggester::default().nearest(name, ["dense/BiasAdd", "dense/Relu", "ids", "x"]);
    assert_eq!(nearest("dense/BiasAd"), Some("dense/BiasAdd"));
    assert_eq!(nearest("dense/Rleu"), Some("dense/Relu"));
    assert_eq!(nearest("IDS"), Some("ids"));
    assert_eq!(nearest("softmax"), None);
    assert_eq!(nearest("y"), None);
}
