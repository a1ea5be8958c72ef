//! Bounded concurrency.

use std::collections::{BTreeMap, BTreeSet};
use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// Maps `items` on at most `workers` threads, and returns the results in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], workers: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    for_each_index(items.len(), workers, &|index| {
        let result = work(&items[index]);
        *results[index].lock().unwrap() = Some(result);
    });

    let take = |result: Mutex<Option<R>>| result.into_inner().unwrap();
    results.into_iter().filter_map(take).collect()
}

/// As [`map`], for work that only computes. A thread takes `batch` items at a time, so fewer items
/// than that start no thread.
pub fn compute<T: Sync, R: Send>(
    items: &[T],
    batch: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    /// The work is over too soon for more threads to help.
    const MOST_CORES: usize = 4;
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

    let batches = Vec::from_iter(items.chunks(batch));
    let done = map(&batches, MOST_CORES.min(*CORES), |batch| {
        Vec::from_iter(batch.iter().map(&work))
    });

    let mut results = Vec::with_capacity(items.len());
    done.into_iter().for_each(|batch| results.extend(batch));
    results
}

/// Not generic, so that the code for threads is compiled only once.
fn for_each_index(count: usize, workers: usize, work: &(dyn Fn(usize) + Sync)) {
    let next_index = AtomicUsize::new(0);
    let run_worker = || {
        let indexes = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
        indexes.take_while(|index| *index < count).for_each(work);
    };

    thread::scope(|scope| {
        // The calling thread is one of the workers.
        let extra_workers = workers.min(count).saturating_sub(1);
        let threads = Vec::from_iter((0..extra_workers).map(|_| scope.spawn(run_worker)));

        run_worker();
        threads.into_iter().for_each(join);
    });
}

/// Waits for the thread's result. If the thread has panicked, the panic goes on here.
pub fn join<R>(thread: thread::ScopedJoinHandle<R>) -> R {
    thread
        .join()
        .unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Frees a large value on another thread, which the program does not wait for when it ends.
pub fn drop_aside(value: impl Send + 'static) {
    thread::spawn(|| drop(value));
}

/// How many requests may be open, when some of them may hang.
#[derive(Clone, Copy)]
pub struct Pace {
    pub at_once: usize,
    /// While the requests succeed within this time, twice as many may be open. A slow link or a busy
    /// server makes them slower, and so brings their number down again.
    pub quick: Duration,
    /// When no request has made progress for this long, the open requests no longer count toward
    /// `at_once`.
    ///
    /// Requests that are only slow still count: on a slow link, more requests would slow them all
    /// further.
    pub longest_silence: Duration,
    /// The limit on all open requests, including those that no longer count toward `at_once`.
    pub most_open: usize,
}

enum Event<R> {
    Progress,
    Done(usize, Duration, R),
}

/// As [`map`], but work that hangs does not hold up the rest. `work` calls its second argument
/// whenever it makes progress.
///
/// Only a result that `is_success` raises the pace: an error comes quickly on any link.
pub fn map_past_silence<T: Sync, R: Send>(
    items: &[T],
    pace: Pace,
    is_success: impl Fn(&R) -> bool,
    work: impl Fn(&T, &dyn Fn()) -> R + Sync,
) -> Vec<R> {
    let (sender, events) = mpsc::channel();
    let run = |index: usize| {
        // The receiver outlives every thread.
        let send = |event| sender.send(event).unwrap_or(());
        let started = Instant::now();
        let result = work(&items[index], &|| send(Event::Progress));
        send(Event::Done(index, started.elapsed(), result));
    };

    // A thread is used again, because each new thread costs memory that is given back only later.
    let (queue, queued) = mpsc::channel();
    let queued = Mutex::new(queued);
    let run_worker = || std::iter::from_fn(|| queued.lock().unwrap().recv().ok()).for_each(run);

    let mut results = BTreeMap::new();
    thread::scope(|scope| {
        let mut workers = 0;
        let mut open = BTreeSet::new();
        let mut first_counted = 0;
        let mut at_once = pace.at_once;

        for index in 0..items.len() {
            while open.range(first_counted..).count() >= at_once || open.len() >= pace.most_open {
                match events.recv_timeout(pace.longest_silence) {
                    Ok(Event::Progress) => {}
                    Ok(Event::Done(done, time, result)) => {
                        let is_quick = time < pace.quick && is_success(&result);
                        at_once = pace.at_once * if is_quick { 2 } else { 1 };
                        open.remove(&done);
                        results.insert(done, result);
                    }
                    Err(_) => first_counted = index,
                }
            }
            open.insert(index);
            queue.send(index).unwrap_or(());
            if workers < open.len() {
                workers += 1;
                scope.spawn(run_worker);
            }
        }
        drop(queue);
    });

    for event in events.try_iter() {
        if let Event::Done(done, _, result) = event {
            results.insert(done, result);
        }
    }
    results.into_values().collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    const PATIENT: Pace = Pace {
        at_once: 3,
        quick: Duration::ZERO,
        longest_silence: Duration::from_secs(3600),
        most_open: 7,
    };
    const IMPATIENT: Pace = Pace {
        longest_silence: Duration::from_millis(1),
        ..PATIENT
    };

    const QUICK: Pace = Pace {
        quick: Duration::from_secs(3600),
        ..PATIENT
    };

    fn always<R>(_result: &R) -> bool {
        true
    }

    fn most_at_once(pace: Pace, is_success: fn(&usize) -> bool) -> usize {
        let working = AtomicUsize::new(0);
        let seen = map_past_silence(&[(); 40], pace, is_success, |(), _| {
            let at_once = working.fetch_add(1, Ordering::SeqCst) + 1;
            thread::sleep(Duration::from_millis(10));
            working.fetch_sub(1, Ordering::SeqCst);
            at_once
        });
        seen.into_iter().max().unwrap()
    }

    #[test]
    fn no_more_is_open_than_the_pace_allows() {
        assert!(most_at_once(PATIENT, always) <= 3);
        assert!(most_at_once(IMPATIENT, always) <= 7);
    }

    #[test]
    fn quick_errors_do_not_raise_the_pace() {
        assert!(most_at_once(QUICK, |_| false) <= 3);
    }

    #[test]
    fn quick_work_doubles_the_pace() {
        assert!(most_at_once(QUICK, always) <= 6);

        // The first item ends at once. The other six end only if all of them are open together.
        let six_have_begun = Barrier::new(6);
        map_past_silence(&Vec::from_iter(0..7), QUICK, always, |number, _| {
            (*number > 0).then(|| six_have_begun.wait())
        });
    }

    #[test]
    fn work_that_hangs_does_not_hold_up_the_rest() {
        let numbers = Vec::from_iter(0..7);
        let all_have_begun = Barrier::new(numbers.len());

        let results = map_past_silence(&numbers, IMPATIENT, always, |number, _| {
            all_have_begun.wait();
            *number
        });

        assert_eq!(results, numbers);
    }
}
