//! Looking inside a piece: the flags of `render`, the table of `inspect --run`, and the advice that leads to them.

use std::fmt::{self, Display};

use serde::Serialize;

use super::flags::Running;
use super::input::Loaded;
use super::job::Job;
use super::progress::Bar;
use super::{exit, terminal};
use crate::capture::{Capture, RgbaImage, Survey, SurveyedPass};
use crate::engine::inside::Number;
use crate::footage;
use crate::program::TOLERANCE;

/// A poster with no more pixels than this is too small for one colour to be a surprise.
const TINY_POSTER: usize = 16 * 16;

/// What `render` looks at, if not the finished picture.
#[derive(clap::Args)]
pub struct Looking {
    /// Draw this pass, texture, input or layer in place of the canvas; NaN and infinity are magenta
    #[arg(long, value_name = "NAME")]
    pub show: Option<String>,
    /// Print the numbers of that texel, of the canvas or of what `--show` names; `-o` may then be left out
    #[arg(long, value_name = "X,Y", value_parser = texel, conflicts_with_all = ["duration", "supersample", "motion_blur"])]
    pub probe: Option<[u32; 2]>,
}

fn texel(text: &str) -> Result<[u32; 2], &'static str> {
    let parsed =
        text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    parsed.ok_or("expected a column and a row, from 0 at the top left, such as 10,20")
}

/// Prints the numbers of one texel of the job's still.
pub fn probe(job: &Job<'_>, at: [u32; 2]) -> anyhow::Result<()> {
    let pace = job.running.pace(job.program, footage::leading(job.footage));
    let texel = job
        .capture(|capture| capture.probe(job.running.still_time(), pace, at))
        .map_err(exit::from_capture)?;
    terminal::print(format!("{}\n", list(&texel.numbers, |number| number.to_string())).as_bytes())
}

/// Warns if a poster is one flat colour, and says how to find out why. `input` is what was packed.
pub fn warn_if_flat(poster: &RgbaImage, input: &str) {
    let pixels = poster.as_chunks::<4>().0;
    if pixels.len() > TINY_POSTER && pixels.iter().all(|pixel| *pixel == pixels[0]) {
        let [red, green, blue, alpha] = pixels[0];
        let color =
            if alpha == 0 { "transparent".into() } else { format!("#{red:02x}{green:02x}{blue:02x}") };
        terminal::warning(&format!("the poster is one flat colour, {color}"));
        terminal::note(&format!(
            "  = hint: `pngine inspect --run {input}` gives each pass's values and finds a NaN; `-t` takes another moment"
        ));
    }
}

/// What `inspect --run` prints.
#[derive(Serialize)]
struct Report<'a> {
    file: &'a str,
    adapter: String,
    width: u32,
    height: u32,
    time: f64,
    /// The pass that held a NaN before any other did.
    source_of_nan: Option<&'a str>,
    #[serde(flatten)]
    survey: &'a Survey,
}

/// Runs a piece, and prints the time and the values of each pass.
pub fn survey(file: &str, loaded: &Loaded, running: &Running, is_json: bool) -> anyhow::Result<()> {
    let Loaded { program, target, .. } = loaded;
    let gpu = running.gpu(program)?;
    // Any scene of a film may hold the fault, so the run goes on to its last draw.
    let last_draw = |duration: f64| {
        let fps = running.fps.unwrap_or(program.fps());
        ((duration - TOLERANCE) * fps).floor().max(0.0) / fps
    };
    let time = running.time.or(program.duration().map(last_draw)).unwrap_or(running.still_time());
    let survey = {
        let bar = Bar::new();
        let capture = Capture::new(&gpu, program, target.size).with_budget(target.memory_budget);
        capture.with_progress(&|progress| bar.update(progress)).survey(time, running.pace(program, None))
    };
    let survey = &survey.map_err(exit::from_capture)?;
    let report = Report {
        file,
        adapter: gpu.adapter.get_info().name,
        width: target.size.width,
        height: target.size.height,
        time,
        source_of_nan: survey.source_of_nan().map(|pass| pass.name.as_str()),
        survey,
    };
    if is_json {
        terminal::print_json(&report)
    } else {
        terminal::print(crate::text::printable(&report.to_string()).as_bytes())
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, adapter, width, height, time, survey, .. } = self;
        writeln!(f, "{file} at {width}x{height} and {time} s (draw {}), on {adapter}\n", survey.draw)?;
        let cell = |text: Option<String>| text.unwrap_or("-".into());
        let mut rows = vec![["pass", "GPU ms", "least", "greatest", "first NaN"].map(String::from)];
        rows.extend(survey.passes.iter().map(|pass| {
            [
                pass.name.clone(),
                cell(pass.milliseconds.map(|time| format!("{time:.3}"))),
                cell(pass.range.as_ref().map(|range| list(&range.least, Number::brief))),
                cell(pass.range.as_ref().map(|range| list(&range.greatest, Number::brief))),
                cell(pass.first_nan.map(|draw| format!("draw {draw}"))),
            ]
        }));
        // A width in a format may not pass `u16::MAX`, and a name may be longer than that.
        let widest =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max).min(80);
        let [names, times, lows, highs] = std::array::from_fn(widest);
        for [name, time, least, greatest, nan] in &rows {
            writeln!(f, "{name:<names$}  {time:>times$}  {least:<lows$}  {greatest:<highs$}  {nan}")?;
        }
        match survey.milliseconds {
            Some(whole) => {
                let passes =
                    survey.passes.iter().filter_map(|pass| pass.milliseconds).fold(0.0, |a, b| a + b);
                writeln!(f, "\nThe passes take {passes:.3} ms of the frame's {whole:.3} ms on the GPU.")?;
            }
            None => writeln!(f, "\nThis adapter gave no timestamps, so there are no times.")?,
        }
        let computed = survey.passes.iter().filter(|pass| pass.is_shaded_by_compute);
        let computed: Vec<_> = computed.map(|pass| format!("`{}`", pass.name)).collect();
        if !computed.is_empty() {
            writeln!(f, "Compute shaders stand in for the fragment shaders of {}.", computed.join(", "))?;
        }
        let Some(SurveyedPass { name, loses_nan, first_nan, .. }) = survey.source_of_nan() else {
            return Ok(());
        };
        write!(f, "The first NaN is in `{name}`. ")?;
        if *loses_nan {
            writeln!(
                f,
                "Its picture has 8 bits a channel and cannot hold one, so test with `is_nan` in its shader."
            )
        } else {
            // The draws are evenly spaced. Rounding up stays within that draw.
            let moment = first_nan.unwrap_or(0) as f64 * time / survey.draw.max(1) as f64;
            let moment = (moment * 1e4 - 1e-6).ceil().abs() / 1e4;
            writeln!(
                f,
                "`pngine render --show {name} -t {moment}` paints it magenta, with the same other flags."
            )
        }
    }
}

fn list(numbers: &[Number], spell: impl Fn(Number) -> String) -> String {
    numbers.iter().copied().map(spell).collect::<Vec<_>>().join(" ")
}
