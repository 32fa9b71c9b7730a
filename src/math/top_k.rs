//! Picking the best few of many.

use std::cmp::Ordering;

/// Keeps the first `count` items in `order`, sorted, without sorting the rest.
pub fn keep_first<T>(items: &mut Vec<T>, count: usize, order: impl Fn(&T, &T) -> Ordering) {
    if items.len() > count {
        items.select_nth_unstable_by(count, &order);
        items.truncate(count);
    }
    items.sort_unstable_by(order);
}
