//! Stable sorts that share their code. Each use of the standard ones adds about 2 kB to what a first visit fetches, so
//! those are for hot loops, and for code that the first picture does not need.

use std::cmp::Ordering;

pub trait CompactSort<T> {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn compact_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.compact_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (to, from) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(to, from);
        }
    }
}

/// For each position in turn, the one to swap it with. Empty if all are in order.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for to in 0..count {
        // An earlier swap may have moved it.
        while sources[to] < to {
            sources[to] = sources[sources[to]];
        }
    }
    sources
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn agrees_with_the_standard_sort(mut pairs: Vec<(bool, bool, u8)>) {
        let mut expected = pairs.clone();
        expected.sort_by_key(|it| (it.0, it.1));
        pairs.compact_sort_by_key(|it| (it.0, it.1));
        assert_eq!(pairs, expected);
    }
}
