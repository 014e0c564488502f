//! Recording and inspecting a piece that has a timeline, and the film in `fixtures`.

use serde_json::{Value, json};

use crate::recording::decode;
use crate::rig::{Rig, compile_file};
use crate::support::*;

/// Four frames, whose reds are 0, 50, 100 and 150, and a sound that is longer than they are.
fn short_film() -> Sandbox {
    let forms = r#"(timeline :duration 1 :fps 4 :bpm 60)
        (uniform :name level :value [0] (key :beat 1 :value [200]))
        (audio :name hum :duration 9 :code "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.5); }")"#;
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", forms.to_owned() + &shader("return vec4f(params.level / 255, 0, 0, 1);"));
    sandbox.ok("pack a.sjon -s 16x16 -t 0.5");
    sandbox
}

#[test]
fn a_recording_runs_to_the_end_of_the_timeline_and_a_picture_stays_a_still() {
    let sandbox = short_film();
    let reds = |name: &str| Vec::from_iter(decode(&sandbox, name).into_iter().step_by(16 * 16 * 4));
    for name in ["b.mp4", "b.webm", "b.gif", "b.apng"] {
        sandbox.ok(&format!("render a.png -o {name}"));
        assert_eq!(Vec::from_iter(reds(name).iter().map(|red| (red + 10) / 50)), [0, 1, 2, 3], "{name}");
    }
    for (flags, wanted) in [
        ("-t 0.5 -o c.apng", &[100, 150][..]),
        ("--duration 0.5 -o d.apng", &[0, 50]),
        ("--input b.mp4 -o e.apng", &[0, 50, 100, 150]),
        ("-o f.png", &[200]),
    ] {
        let input = if flags.contains("--input") { "effect.sjon" } else { "a.png" };
        sandbox.write(
            "effect.sjon",
            "(timeline :duration 9) (input :name clip) (piece :name film :file \"a.png\")",
        );
        sandbox.ok(&format!("render {input} {flags}"));
        assert_eq!(reds(flags.rsplit(' ').next().unwrap()), wanted, "{flags}");
    }
    assert_eq!(reds("a.png"), [100]);
    sandbox.ok("render a.png -t 0.25 -o g%d.png");
    assert_eq!(
        Vec::from_iter(sandbox.list().into_iter().filter(|name| name.starts_with('g'))),
        ["g1.png", "g2.png", "g3.png"]
    );
    assert!(sandbox.fails(2, "render a.png -t 1 -o h.gif").contains("the timeline ends at 1.000 s"));

    sandbox.ok("render a.png -o whole.wav");
    sandbox.ok("render a.png --duration 1 -o second.wav");
    assert!(sandbox.read("whole.wav") == sandbox.read("second.wav"));
}

#[test]
fn inspect_shows_the_timeline_and_what_is_keyed() {
    let sandbox = short_film();
    let text = String::from_utf8(sandbox.ok("inspect a.png").stdout).unwrap();
    assert!(
        text.contains("timeline: 1 s, at 60 beats a minute") && text.contains("= 0, then keyed"),
        "{text}"
    );
    let all: Value = serde_json::from_slice(&sandbox.ok("inspect a.png --json").stdout).unwrap();
    assert_eq!(json!([all["duration"], all["loop"], all["bpm"]]), json!([1.0, false, 60.0]));
    let keyed = all["uniforms"].as_array().unwrap().iter().filter(|uniform| uniform["keyed"] == true);
    assert_eq!(Vec::from_iter(keyed.map(|uniform| &uniform["name"])), ["level"]);
}

#[test]
fn daylong_cuts_on_the_beat_and_fades_from_dusk_to_night() {
    let path = repository("fixtures/daylong.sjon");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.lines().count() < 80 && !text.contains("pngine.time"));
    let mut rig = Rig::new(&compile_file(&path));
    assert!(!rig.engine.is_stateful());
    let mut at_beat = |beat: f64| rig.draw(beat * 0.6);
    let change = |a: &RgbaImage, b: &RgbaImage| -> u32 {
        a.iter().zip(b.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    };
    for cut in [8.0, 16.0] {
        let [earlier, before, after] = [0.1, 0.05, 0.0].map(|early| at_beat(cut - early));
        assert!(change(&before, &after) > 5 * change(&earlier, &before), "beat {cut}");
    }

    // The screen is in the middle of every shot.
    let mut middle = |beat| {
        let picture = at_beat(beat);
        let pixels = (28..36).flat_map(|x| (22..30).map(move |y| (x, y)));
        [0, 1, 2].map(|channel| pixels.clone().map(|at| u32::from(picture[at][channel])).sum::<u32>() / 64)
    };
    let [noon, dusk, fading, night, end] = [2.0, 19.0, 22.0, 25.0, 32.0].map(&mut middle);
    assert!(noon[2] > 200 && dusk[0] > dusk[2] && night[1] > night[0], "{noon:?} {dusk:?} {night:?}");
    assert!(dusk[0] > fading[0] + 15 && fading[0] > night[0] + 15, "{dusk:?} {fading:?} {night:?}");
    assert_eq!(end, [0; 3]);
}
