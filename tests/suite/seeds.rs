//! The seeds that a test of generated input runs through.

use std::time::{Duration, Instant, UNIX_EPOCH};

/// The first `quick` seeds, which are the same in every run.
///
/// `FUZZ_SECONDS` gives seeds for that long instead, from the clock. `FUZZ_SEED` chooses the first, to repeat a failure.
pub fn seeds(quick: u64) -> impl Iterator<Item = u64> {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a whole number"));
    let duration = setting("FUZZ_SECONDS").map(Duration::from_secs);
    let from_clock = duration.map(|_| UNIX_EPOCH.elapsed().unwrap().as_secs() << 20);
    let (first, start) = (setting("FUZZ_SEED").or(from_clock).unwrap_or(0), Instant::now());
    (first..).take_while(move |seed| match duration {
        Some(duration) => start.elapsed() < duration,
        None => *seed < first + quick,
    })
}
