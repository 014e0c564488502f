//! Generated shaders must get the same verdict and compute the same values natively, minified and in a
//! browser.
//!
//! `PARITY_SECONDS` makes the test go on for that long, from the seed `PARITY_SEED` or else from the clock.
//! `make fuzz` sets it. `ENGINE=firefox` chooses the other browser. A shader on which they disagree is printed, cut down to the lines that matter.

#[path = "../../../src/wgsl/tests/corpus.rs"]
mod corpus;
mod dice;
mod expressions;
mod players;
mod programs;
mod verdicts;

use std::time::{Duration, Instant, UNIX_EPOCH};

use pngine::{Gpu, Target};

use self::dice::Dice;
use self::players::{Browser, Outcome, compile, run_natively, shipped_code};
use self::programs::RECORDS;

/// Each seed gives one program to run, and this many shaders of each kind that is only compiled.
const VERDICTS: usize = 10;
/// The seeds of a quick run.
const QUICK_SEEDS: u64 = 16;

/// Words of the errors for what browsers compile and pngine does not. The manual lists the first two kinds.
/// No device takes a workgroup of the third, but browsers say so only when a pipeline is made.
const KNOWN_REFUSALS: [&str; 3] =
    ["native compiler lacks", "players do not offer", "the `@workgroup_size` of"];

/// `code` cut into words, numbers, operators and single other characters.
fn words(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let continues = |c: char| match first {
            '0'..='9' => is_word(c) || c == '.',
            '<' | '>' | '=' | '&' | '|' | '!' => c == first || c == '=',
            _ => is_word(first) && is_word(c),
        };
        let length =
            rest.char_indices().skip(1).find(|&(_, c)| !continues(c)).map_or(rest.len(), |(at, _)| at);
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

/// Whether a browser can judge `code` as it stands: it needs no optional feature, and nothing that pngine
/// supplies.
fn is_portable(code: &str) -> bool {
    !words(code).iter().any(|word| matches!(*word, "enable" | "PI" | "TAU" | "E" | "inverse"))
}

/// The first word in which two outputs differ by more than rounding, or the sign of a zero.
fn difference(ours: &[u32], theirs: &[u32]) -> Option<String> {
    ours.iter().zip(theirs).enumerate().find_map(|(index, (&a, &b))| {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        let agree = match index / RECORDS {
            0 => (x - y).abs() <= 2e-3 * x.abs().max(1.0),
            1 => false,
            _ => x == y,
        };
        (a != b && !agree).then(|| format!("word {index} is {a:#x} ({x}) against {b:#x} ({y})"))
    })
}

/// Who disagrees with whom, and how.
struct Disagreement {
    parties: &'static str,
    detail: String,
}

fn compare(parties: &'static str, ours: &Outcome, theirs: &Outcome) -> Result<(), Disagreement> {
    let detail = match (ours, theirs) {
        (Ok(ours), Ok(theirs)) => difference(ours, theirs),
        (Err(error), _) | (_, Err(error)) => Some(error.clone()),
    };
    detail.map_or(Ok(()), |detail| Err(Disagreement { parties, detail }))
}

struct Comparison {
    gpu: Gpu,
    browser: Browser,
    /// The shaders that were compared, the valid ones, and those of them that were run.
    counts: [usize; 3],
    disagreements: usize,
}

impl Comparison {
    /// Whether the shader is valid. It is run if it is given values for its overrides.
    fn check(&mut self, code: &str, constants: Option<&[(String, f64)]>) -> Result<bool, Disagreement> {
        let program = match compile(code, constants) {
            Ok(program) => program,
            Err(error) => {
                let is_known = KNOWN_REFUSALS.iter().any(|it| error.contains(it));
                // Firefox accepts much that is not valid.
                if is_known || std::env::var("ENGINE").is_ok_and(|engine| engine == "firefox") {
                    return Ok(false);
                }
                return match self.browser.run(code, constants) {
                    Ok(_) => Err(Disagreement { parties: "only the browser accepts it", detail: error }),
                    _ => Ok(false),
                };
            }
        };
        let in_browser = self.browser.run(&shipped_code(&program), constants);
        if let Err(detail) = in_browser {
            return Err(Disagreement { parties: "only the browser refuses it", detail });
        } else if constants.is_some() {
            let native = run_natively(&self.gpu, &program);
            compare("native against browser", &native, &in_browser)?;
            let minified = program.minify(&Target::default());
            if let Some(detail) = minified.warnings.into_iter().next() {
                return Err(Disagreement { parties: "it cannot be minified", detail });
            }
            compare(
                "minified against plain, natively",
                &run_natively(&self.gpu, &minified.program),
                &native,
            )?;
            let minified = self.browser.run(&shipped_code(&minified.program), constants);
            compare("minified against plain, in the browser", &minified, &in_browser)?;
        }
        Ok(true)
    }

    fn judge(&mut self, seed: u64, code: &str, constants: Option<&[(String, f64)]>) {
        if !is_portable(code) {
            return;
        }
        self.counts[0] += 1;
        match self.check(code, constants) {
            Ok(is_valid) => {
                self.counts[1] += usize::from(is_valid);
                self.counts[2] += usize::from(is_valid && constants.is_some());
            }
            Err(first) => {
                self.disagreements += 1;
                let (code, Disagreement { parties, detail }) = self.cut_down(code, constants, first);
                println!("=== seed {seed}: {parties}\n{code}\n--- overrides: {constants:?}\n{detail}\n");
            }
        }
    }

    /// Drops runs of lines, from the last, for as long as the same parties disagree.
    fn cut_down(
        &mut self,
        code: &str,
        constants: Option<&[(String, f64)]>,
        mut found: Disagreement,
    ) -> (String, Disagreement) {
        let mut lines: Vec<_> = code.lines().collect();
        let balance =
            |lines: &[&str]| lines.concat().matches('{').count() == lines.concat().matches('}').count();
        for start in (0..lines.len()).rev() {
            let Some(end) = (start + 1..=lines.len()).find(|&end| balance(&lines[start..end])) else {
                continue;
            };
            let fewer = [&lines[..start], &lines[end..]].concat();
            let code = fewer.join("\n");
            // Without its entry point or an override that is given a value, it is refused for another reason.
            let is_whole = constants.is_none_or(|given| {
                code.contains("fn main")
                    && given.iter().all(|(name, _)| code.contains(&format!("override {name}:")))
            });
            if is_whole
                && !code.trim().is_empty()
                && let Err(again) = self.check(&code, constants)
                && again.parties == found.parties
            {
                (lines, found) = (fewer, again);
            }
        }
        (lines.join("\n"), found)
    }
}

#[test]
fn generated_shaders_agree_natively_minified_and_in_a_browser() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a whole number"));
    let duration = setting("PARITY_SECONDS").map(Duration::from_secs);
    let from_clock = duration.map(|_| UNIX_EPOCH.elapsed().unwrap().as_secs() << 20);
    let (first, start) = (setting("PARITY_SEED").or(from_clock).unwrap_or(0), Instant::now());
    let goes_on =
        |seed: &u64| duration.map_or(*seed < first + QUICK_SEEDS, |duration| start.elapsed() < duration);

    let gpu = Gpu::new(&compile("fn f() {}", None).unwrap()).unwrap();
    let mut comparison = Comparison { gpu, browser: Browser::start(), counts: [0; 3], disagreements: 0 };
    for seed in (first..).take_while(goes_on) {
        let program = programs::program(Dice(seed));
        comparison.judge(seed, &program.code, Some(&program.constants));
        let dice = &mut Dice(!seed);
        for _ in 0..VERDICTS {
            comparison.judge(seed, &verdicts::mutant(dice), None);
            comparison.judge(seed, &verdicts::control_flow(dice), None);
        }
    }
    let [all, valid, run] = comparison.counts;
    println!(
        "from seed {first}: {all} shaders, {valid} valid, {run} run; {} disagreements",
        comparison.disagreements
    );
    assert_eq!(comparison.disagreements, 0);
    assert!(run > 0, "the generator must write programs that run");
}

#[test]
fn the_recorded_verdicts_are_the_browser_s() {
    let mut browser = Browser::start();
    let wrong: Vec<_> = corpus::all()
        .into_iter()
        .filter(|case| is_portable(case.code))
        .filter(|case| browser.run(&case.shader(), None).is_ok() != case.is_valid)
        .map(|case| case.line)
        .collect();
    assert_eq!(wrong, [""; 0]);
}
