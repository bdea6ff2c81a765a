//! Sorting, with one copy of the algorithm in WebAssembly.
//!
//! The standard sorts are compiled anew for each comparison, at several kilobytes a copy. That is
//! quickest, but too much for a module that browsers download.

use std::cmp::Ordering;

const IS_SHARED: bool = cfg!(target_family = "wasm");

/// Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if IS_SHARED { sort_by_positions(items, compare) } else { items.sort_by(compare) }
}

/// Equal items keep their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |one, other| key(one).cmp(&key(other)));
}

/// For items whose equals cannot be told apart.
pub fn sort_unstable_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if IS_SHARED { sort_by_positions(items, compare) } else { items.sort_unstable_by(compare) }
}

fn sort_by_positions<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let sources = sorted_positions(items.len(), &|one, other| compare(&items[one], &items[other]));
    rearrange(sources, &mut |one, other| items.swap(one, other));
}

fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|&one, &other| compare(one, other));
    positions
}

/// Brings to each position the item that was at its source, one cycle at a time.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut sources[position], position);
            if source == start {
                break;
            }
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shared_sort_agrees_with_the_standard_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut items: Vec<_> = (0..count).map(|position| (random.u8(..20), position)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_positions(&mut items, |one, other| one.0.cmp(&other.0));
            assert_eq!(items, expected);
        }
    }
}
