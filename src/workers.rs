//! Threads with stacks deep enough for recursive parsers, whatever stack the caller has, and a way to outlive
//! a panic in a library.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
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

/// Starts `work` on a deep stack. Returns `None` if the system has no room for another thread.
///
/// It takes a trait object so that the code for starting a thread is compiled once, and not for every caller.
fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: Box<dyn FnOnce() + Send + 'scope>,
) -> Option<ScopedJoinHandle<'scope, ()>> {
    // Only address space is reserved, until the stack is used.
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
        IS_DEEP.set(true);
        work();
    });
    thread.ok()
}

fn join(thread: ScopedJoinHandle<'_, ()>) {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic));
}

/// Runs `work` on a deep stack or, if no thread can be had, on this one.
pub fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    run_deep(&mut || result = work.take().map(|work| work()));
    result.expect("the work is run exactly once")
}

fn run_deep(work: &mut (dyn FnMut() + Send)) {
    let has_run =
        !IS_DEEP.get() && thread::scope(|scope| spawn(scope, Box::new(&mut *work)).map(join).is_some());
    if !has_run {
        work();
    }
}

/// `work` of each item, in order, shared among the cores. Call it from [`deep`]: this thread works too.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|index| {
        let result = work(index, &items[index]);
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    results
        .into_iter()
        .filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner))
        .collect()
}

/// Calls `work` once with each index below `count`, on this thread and on others.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    /// More would only contend for the driver's locks.
    const MOST_THREADS: usize = 8;

    let threads = match count {
        0 | 1 => 1,
        _ => thread::available_parallelism().map_or(1, usize::from).min(count).min(MOST_THREADS),
    };
    let next = AtomicUsize::new(0);
    let drain = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).for_each(work);
    };
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map_while(|_| spawn(scope, Box::new(drain))).collect();
        drain();
        others.into_iter().for_each(join);
    });
}
