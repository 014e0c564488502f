//! Side-by-side timing.

use std::process::Command;
use std::time::Instant;

/// The seconds that `work` takes.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The medians of two measurements that take turns, and swap who goes first, so that drift hits both alike.
pub fn compare(rounds: usize, mut a: impl FnMut() -> f64, mut b: impl FnMut() -> f64) -> (f64, f64) {
    let round = |index: usize| {
        let early = (index % 2 == 1).then(&mut b);
        (a(), early.unwrap_or_else(&mut b))
    };
    let (a, b) = (0..rounds).map(round).unzip();
    (median(a), median(b))
}

/// The benchmark itself, to run one measurement in a fresh process.
pub fn child(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("--child").args(arguments);
    command
}

/// The arguments that [`child`] gave, if this is such a process.
pub fn child_arguments() -> Option<Vec<String>> {
    let mut arguments = std::env::args().skip(1);
    (arguments.next()? == "--child").then(|| arguments.collect())
}
