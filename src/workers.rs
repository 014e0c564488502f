//! Threads with stacks deep enough for recursive parsers, whatever stack the caller has.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::limits::STACK_BYTES;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// `None` if the system has no room for another thread.
fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    // Only address space is reserved, until the stack is used.
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
        IS_DEEP.set(true);
        work()
    });
    thread.ok()
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `work` on a deep stack or, if no thread can be had, on this one.
pub fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let elsewhere =
        if IS_DEEP.get() { None } else { thread::scope(|scope| spawn(scope, &mut run).and_then(join)) };
    elsewhere.or_else(run).expect("the work is run exactly once")
}

/// `work` of each item, in order, shared among the cores. Call it from [`deep`]: this thread works too.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    /// More would only contend for the driver's locks.
    const MOST_THREADS: usize = 8;

    let threads = match items.len() {
        0 | 1 => 1,
        jobs => thread::available_parallelism().map_or(1, usize::from).min(jobs).min(MOST_THREADS),
    };
    let next = AtomicUsize::new(0);
    let drain = || {
        let jobs = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        jobs.map_while(|index| Some((index, work(index, items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map_while(|_| spawn(scope, drain)).collect();
        let mut done = drain();
        done.extend(others.into_iter().flat_map(join));
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
