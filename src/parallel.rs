//! Bounded concurrency.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Maps `items` on at most `workers` threads, and returns the results in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], workers: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next_index = AtomicUsize::new(0);
    let run_worker = || {
        let mut results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return results;
            };
            results.push((index, work(item)));
        }
    };

    let mut results = thread::scope(|scope| {
        // The calling thread is one of the workers.
        let extra_workers = workers.min(items.len()).saturating_sub(1);
        let threads: Vec<_> = (0..extra_workers)
            .map(|_| scope.spawn(run_worker))
            .collect();

        let mut results = run_worker();
        for thread in threads {
            match thread.join() {
                Ok(more) => results.extend(more),
                Err(payload) => panic::resume_unwind(payload),
            }
        }
        results
    });

    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
