//! What the window's title says.

use std::fmt;
use std::time::{Duration, Instant};

use crate::text::one_line;

/// How long draws are counted for one reading of the rate.
const MEASURING_PERIOD: Duration = Duration::from_secs(1);

pub struct Title<'a> {
    pub name: &'a str,
    /// The time on screen, while paused.
    pub paused_at: Option<f64>,
    pub rate: Option<f64>,
    /// Whether the file, as it was last saved, does not play.
    pub is_broken: bool,
}

impl fmt::Display for Title<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(self.name))?;
        if self.is_broken {
            f.write_str(" - error, see the terminal")?;
        }
        match (self.paused_at, self.rate) {
            (Some(time), _) => write!(f, " - paused at {time:.3} s")?,
            (None, Some(rate)) if rate < 9.95 => write!(f, " - {rate:.1} fps")?,
            (None, Some(rate)) => write!(f, " - {rate:.0} fps")?,
            (None, None) => {}
        }
        f.write_str(" - pngine")
    }
}

/// Measures draws a second.
#[derive(Default)]
pub struct RateMeter {
    since: Option<Instant>,
    draws: u32,
    pub rate: Option<f64>,
}

impl RateMeter {
    pub fn count(&mut self, now: Instant) {
        let Some(since) = self.since else {
            self.since = Some(now);
            return;
        };
        self.draws += 1;
        if now - since >= MEASURING_PERIOD {
            let rate = f64::from(self.draws) / (now - since).as_secs_f64();
            *self = Self { since: Some(now), draws: 0, rate: Some(rate) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_has_the_measured_rate_and_a_harmless_name() {
        let (mut meter, began) = (RateMeter::default(), Instant::now());
        (0..=25).for_each(|draw| meter.count(began + draw * Duration::from_millis(40)));
        let title = Title { name: "a\0\n\u{202e}b.png", paused_at: None, rate: meter.rate, is_broken: false };
        assert_eq!(title.to_string(), "a b.png - 25 fps - pngine");
    }
}
