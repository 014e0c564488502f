//! Threads with stacks deep enough for recursive parsers, whatever stack the caller has, and a way to outlive
//! a panic in a library.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::limits::STACK_BYTES;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
    static IS_SURVIVING: Cell<bool> = const { Cell::new(false) };
}

/// The message of a panic.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Panic(String);

impl Panic {
    /// What to tell the author of a shader on which naga has panicked.
    pub const HINT: &str =
        "this is a fault of pngine's, so please report it; writing the code another way may avoid it";
}

/// Runs `work`, which calls a library that may panic on some input, and returns such a panic as an error.
pub fn survive<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    let was_surviving = IS_SURVIVING.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_SURVIVING.set(was_surviving);
    result.map_err(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Panic(crate::text::one_line(message.unwrap_or("it panicked")))
    })
}

/// Whether a panic on this thread would be returned by [`survive`], so that it need not be printed.
#[cfg(feature = "cli")]
pub fn is_surviving() -> bool {
    IS_SURVIVING.get()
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
