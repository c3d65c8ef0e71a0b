//! Spreads independent work on a module over the cores.

use std::sync::{Mutex, PoisonError};

/// The least cost, in MIR instructions, that repays starting a thread.
const MIN_COST_PER_THREAD: usize = 4_000;

/// Calls `visit` on each of `items`, on as many threads as their `total_cost` in MIR instructions justifies.
pub(crate) fn for_each_parallel<T>(items: impl Iterator<Item = T> + Send, total_cost: usize, visit: impl Fn(T) + Sync) {
    let thread_count = match total_cost / MIN_COST_PER_THREAD {
        0 | 1 => 1,
        count => std::thread::available_parallelism().map_or(1, |core_count| count.min(core_count.get())),
    };
    let items = Mutex::new(items);
    let take_item = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let run_worker = || std::iter::from_fn(take_item).for_each(&visit);
    std::thread::scope(|scope| {
        for _ in 1..thread_count {
            // If a thread cannot be started, the others do its share.
            std::thread::Builder::new().spawn_scoped(scope, run_worker).ok();
        }
        run_worker();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_visited_once_at_any_cost() {
        for total_cost in [0, usize::MAX] {
            let mut visit_counts = vec![0; 10_000];
            for_each_parallel(visit_counts.iter_mut(), total_cost, |count| *count += 1);
            assert!(visit_counts.iter().all(|&count| count == 1));
        }
    }
}
