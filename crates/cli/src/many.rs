//! Work on many files at once.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// Runs `work` on all cores, and has `report` hear each result in the order of the `items`, as
/// soon as those before it are done.
pub(crate) fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    report: impl FnMut(&T, R) + Send,
) {
    let queue = Mutex::new((0, BTreeMap::new(), report));
    petrel_base::parallel::for_each(items.iter().enumerate(), |(position, item)| {
        let result = work(item);
        let (next, waiting, report) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.insert(position, result);
        while let Some(result) = waiting.remove(next) {
            report(&items[*next], result);
            *next += 1;
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_come_in_order_however_long_each_takes() {
        let items: Vec<u64> = (0..200).collect();
        let slow_if_even = |item: &u64| {
            (0..(item + 1) % 2 * 20).for_each(|_| std::thread::yield_now());
            item * 2
        };
        let mut heard = Vec::new();
        super::in_order(&items, slow_if_even, |item, result| heard.push((*item, result)));
        assert_eq!(heard, items.iter().map(|item| (*item, item * 2)).collect::<Vec<_>>());
    }
}
