//! Bounded concurrency.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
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

/// Lets only so many threads work at once. Work that may hang loses its place after a while, and
/// goes on without one.
pub struct Places {
    count: usize,
    longest_stay: Duration,
    /// When each place was taken, the oldest first.
    taken: Mutex<Vec<Instant>>,
    freed: Condvar,
}

impl Places {
    pub fn new(count: usize, longest_stay: Duration) -> Self {
        Self {
            count,
            longest_stay,
            taken: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// Waits for a place, and does the work in it.
    pub fn work<R>(&self, work: impl FnOnce() -> R) -> R {
        let since = self.take();
        let result = work();

        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(place) = taken.iter().position(|time| *time == since) {
            taken.remove(place);
            self.freed.notify_one();
        }
        result
    }

    fn take(&self) -> Instant {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let now = Instant::now();
            taken.retain(|since| now - *since < self.longest_stay);
            if taken.len() < self.count {
                taken.push(now);
                return now;
            }

            let until_the_oldest_leaves = self.longest_stay - (now - taken[0]);
            (taken, _) = self
                .freed
                .wait_timeout(taken, until_the_oldest_leaves)
                .unwrap_or_else(PoisonError::into_inner);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn no_more_work_at_once_than_there_are_places() {
        let places = Places::new(3, Duration::from_secs(3600));
        let working = AtomicUsize::new(0);

        let seen = map(&[(); 100], 20, |()| {
            places.work(|| {
                let at_once = working.fetch_add(1, Ordering::SeqCst) + 1;
                thread::sleep(Duration::from_millis(1));
                working.fetch_sub(1, Ordering::SeqCst);
                at_once
            })
        });

        assert!(seen.into_iter().all(|at_once| at_once <= 3));
    }

    #[test]
    fn work_that_hangs_loses_its_place() {
        let places = Places::new(2, Duration::from_millis(5));
        let all_have_begun = Barrier::new(7);

        let leaders = map(&[(); 7], 7, |()| {
            places.work(|| all_have_begun.wait().is_leader())
        });

        assert_eq!(leaders.into_iter().filter(|leads| *leads).count(), 1);
    }
}
