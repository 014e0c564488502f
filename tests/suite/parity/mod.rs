//! Generated shaders must get the same verdict and compute the same values natively, minified and in a
//! browser.
//!
//! [`seeds`] says how to make a long run, and `ENGINE=firefox` chooses the other browser. A shader on which they
//! disagree is printed, cut down to the lines that matter.

mod bounds;
#[path = "../../../src/wgsl/tests/corpus.rs"]
mod corpus;
mod expressions;
mod players;
mod programs;
mod resources;
mod verdicts;

use pngine::{Gpu, Target};

use self::players::{Browser, Outcome, compile, run_natively};
use self::programs::RECORDS;
use self::resources::BUFFER_BYTES;
use crate::dice::Dice;
use crate::seeds::seeds;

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

fn is_firefox() -> bool {
    std::env::var("ENGINE").is_ok_and(|engine| engine == "firefox")
}

/// The first word in which two outputs differ by more than rounding, or the sign of a zero.
fn difference(ours: &[u32], theirs: &[u32]) -> Option<String> {
    let (lengths, whole) = ([ours.len(), theirs.len()], BUFFER_BYTES / 4);
    if lengths != [whole; 2] {
        return Some(format!("the outputs have {lengths:?} words, and each should have {whole}"));
    }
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

/// What became of the shaders of one kind.
#[derive(Debug, Default)]
struct Tally {
    /// Both sides accept them, and agree on what they compute if they were run.
    agreed: usize,
    /// Neither side accepts them.
    invalid: usize,
    /// They could not be compared: see [`is_portable`] and [`KNOWN_REFUSALS`].
    dropped: usize,
    disagreed: usize,
}

impl Tally {
    fn total(&self) -> usize {
        self.agreed + self.invalid + self.dropped + self.disagreed
    }
}

enum Verdict {
    Agreed,
    Invalid,
    Dropped,
}

struct Comparison {
    gpu: Gpu,
    browser: Browser,
}

impl Comparison {
    /// Compares the verdicts on a shader. It is also run if it is given values for its overrides.
    fn check(&mut self, code: &str, constants: Option<&[(String, f64)]>) -> Result<Verdict, Disagreement> {
        if !is_portable(code) {
            return Ok(Verdict::Dropped);
        }
        let program = match compile(code, constants) {
            Ok(program) => program,
            Err(error) => {
                return match self.browser.compile(code, constants) {
                    Err(_) => Ok(Verdict::Invalid),
                    Ok(()) if KNOWN_REFUSALS.iter().any(|it| error.contains(it)) => Ok(Verdict::Dropped),
                    // Firefox accepts much that is not valid.
                    Ok(()) if is_firefox() => Ok(Verdict::Invalid),
                    Ok(()) => Err(Disagreement { parties: "only the browser accepts it", detail: error }),
                };
            }
        };
        let in_browser = self.browser.play(&program);
        if let Err(detail) = in_browser {
            return Err(Disagreement { parties: "only the browser refuses it", detail });
        }
        if constants.is_none() {
            return Ok(Verdict::Agreed);
        }
        let native = run_natively(&self.gpu, &program);
        compare("native against browser", &native, &in_browser)?;
        if !is_firefox() {
            compare("our clamps against Chromium's", &in_browser, &self.browser.play_unclamped(&program))?;
        }
        let minified = program.minify(&Target::default());
        if let Some(detail) = minified.warnings.into_iter().next() {
            return Err(Disagreement { parties: "it cannot be minified", detail });
        }
        compare("minified against plain, natively", &run_natively(&self.gpu, &minified.program), &native)?;
        compare(
            "minified against plain, in the browser",
            &self.browser.play(&minified.program),
            &in_browser,
        )?;
        Ok(Verdict::Agreed)
    }

    fn judge(&mut self, seed: u64, code: &str, constants: Option<&[(String, f64)]>, tally: &mut Tally) {
        match self.check(code, constants) {
            Ok(Verdict::Agreed) => tally.agreed += 1,
            Ok(Verdict::Invalid) => tally.invalid += 1,
            Ok(Verdict::Dropped) => tally.dropped += 1,
            Err(first) => {
                tally.disagreed += 1;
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
    let gpu = Gpu::new(&compile("fn f() {}", None).unwrap()).unwrap();
    let mut comparison = Comparison { gpu, browser: Browser::start() };
    let (mut run, mut mutants, mut flows) = <(Tally, Tally, Tally)>::default();
    for seed in seeds(QUICK_SEEDS) {
        let program = programs::program(Dice(seed));
        comparison.judge(seed, &program.code, Some(&program.constants), &mut run);
        let dice = &mut Dice(!seed);
        for _ in 0..VERDICTS {
            comparison.judge(seed, &verdicts::mutant(dice), None, &mut mutants);
            comparison.judge(seed, &verdicts::control_flow(dice), None, &mut flows);
        }
    }
    println!("programs {run:?}\nmutants {mutants:?}\ncontrol flow {flows:?}");
    // Each kind, and the least percentage of it that both sides must accept for the comparison to mean anything.
    for (tally, least) in [(run, 50), (mutants, 5), (flows, 20)] {
        assert_eq!(tally.disagreed, 0, "{tally:?}");
        assert!(
            tally.agreed > 0 && tally.agreed * 100 >= tally.total() * least,
            "too few are valid: {tally:?}"
        );
        assert!(tally.dropped * 10 <= tally.total(), "too many are dropped: {tally:?}");
    }
}

#[test]
fn outputs_that_are_cut_short_differ() {
    let whole = [0; BUFFER_BYTES / 4];
    assert_eq!(difference(&whole, &whole), None);
    assert!(difference(&whole, &whole[1..]).is_some() && difference(&[], &[]).is_some());
}

#[test]
fn the_recorded_verdicts_are_the_browser_s() {
    let mut browser = Browser::start();
    let wrong: Vec<_> = corpus::all()
        .into_iter()
        .filter(|case| is_portable(case.code))
        .filter(|case| browser.compile(&case.shader(), None).is_ok() != case.is_valid)
        .map(|case| case.line)
        .collect();
    assert_eq!(wrong, [""; 0]);
}
