//! Stable sorting through one shared copy of the standard sort.
//!
//! `sort_by_key` is compiled anew for each closure, which came to a twelfth of all the program's code. Clippy refuses it.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// As the slice's `sort`, `sort_by_key` and `sort_by`.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let partners = swaps_that_sort(self.len(), &mut |a, b| compare(&self[a], &self[b]));
            partners.iter().enumerate().for_each(|(place, &partner)| self.swap(place, partner));
        }
    }
}

/// For each place in turn, the one to swap it with. Empty if the items are in order already.
fn swaps_that_sort(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> SmallVec<[usize; 8]> {
    if (1..length).all(|index| compare(index - 1, index).is_le()) {
        return SmallVec::new();
    }
    let mut sources: SmallVec<_> = (0..length).collect();
    #[expect(clippy::disallowed_methods, reason = "this is the one copy")]
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // An item that stood before this place has been swapped away, perhaps several times.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn items_end_in_order_and_equal_ones_keep_theirs() {
        let mut random = fastrand::Rng::with_seed(19);
        for length in 0..100 {
            let before: Vec<(u8, usize)> = (0..length).map(|place| (random.u8(..8), place)).collect();
            let (mut ordered, mut expected) = (before.clone(), before);
            ordered.order_by_key(|&(key, _)| key);
            expected.sort_unstable();
            assert_eq!(ordered, expected);
        }
    }
}
