//! Properties of generated programs.

mod document;
pub mod properties;

use std::cell::RefCell;

use pngine::Program;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::properties::{
    TARGET, assert_glsl_is_judged, assert_round_trip, assert_toy_is_judged, recompile, run,
};
use crate::support::{files, repository};

fn for_programs(cases: u32, check: impl Fn(&Program)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 1200), |entropy| {
        let (text, files) = document::generate(&entropy);
        let compiled = pngine::compile("generated.sjon", text.as_bytes(), &files, &TARGET);
        check(&compiled.unwrap_or_else(|report| panic!("{report}")).program);
        Ok(())
    });
    outcome
        .unwrap_or_else(|failure| panic!("{}", failure.to_string().split("minimal failing").next().unwrap()));
}

#[test]
fn every_kind_of_form_survives_a_round_trip_and_draws() {
    let unpacked = RefCell::new(String::new());
    for_programs(96, |program| {
        assert_round_trip(program);
        run(program).unwrap();
        *unpacked.borrow_mut() += &program.unpack("generated").document;
    });
    let heads = "canvas limits uniform shader-module data wasm-data image-bitmap wasm-call buffer texture texture-view \
        sampler query-set bind-group-layout storage-texture pipeline-layout render-pipeline compute-pipeline constant \
        blend depth-stencil multisample bind-group render-bundle render-pass timestamp-writes occlusion-query draw \
        draw-indexed draw-indirect draw-indexed-indirect compute-pass dispatch dispatch-indirect queue write-buffer \
        copy-buffer-to-buffer copy-texture-to-texture copy-external-image-to-texture resolve-query-set frame";
    let unpacked = unpacked.into_inner().replace('\n', " ");
    for head in heads.split(' ') {
        assert!(unpacked.contains(&format!("({head} ")), "no program had a `{head}`");
    }
}

#[test]
fn a_minified_program_is_valid_and_unpacks_to_a_valid_document() {
    for_programs(24, |program| {
        let minified = program.minify(&TARGET);
        assert_eq!(minified.warnings, [""; 0]);
        assert!(minified.program.to_chunk().unwrap().len() < program.to_chunk().unwrap().len());
        run(&minified.program).unwrap();
        run(&recompile(&minified.program).unwrap()).unwrap();
    });
}

#[test]
fn glsl_with_a_word_or_a_symbol_swapped_is_accepted_or_refused_in_its_own_terms() {
    let texts: Vec<_> =
        files("fixtures/glsl", "frag").iter().map(|path| std::fs::read(path).unwrap()).collect();
    let (folder, accepted) = (pngine::Folder::new(repository("fixtures/glsl")), RefCell::new(0));
    let config =
        Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&any::<[prop::sample::Index; 3]>(), |[text, target, model]| {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut parts: Vec<_> = text.get(&texts).chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        // A part gives way to one of its own kind, so that many of the results still parse.
        let kind =
            |part: &[u8]| (part[0].is_ascii_digit(), is_word(&part[0]), b"+-*/%<>&|^".contains(&part[0]));
        let solid: Vec<_> = (0..parts.len()).filter(|at| !parts[*at][0].is_ascii_whitespace()).collect();
        let target = *target.get(&solid);
        let alike: Vec<_> = parts.iter().copied().filter(|part| kind(part) == kind(parts[target])).collect();
        parts[target] = alike[model.index(alike.len())];
        *accepted.borrow_mut() += u32::from(assert_glsl_is_judged(&parts.concat(), &folder));
        Ok(())
    });
    outcome.unwrap();
    assert!((30..270).contains(&accepted.into_inner()));
}

#[test]
fn a_damaged_toy_is_judged() {
    let whole = std::fs::read(repository("fixtures/language/assets/toy.wgsl")).unwrap();
    assert!(assert_toy_is_judged(&whole));
    let mut dice = crate::dice::Dice(1);
    let refused = (0..100).filter(|_| {
        let mut damaged = whole.clone();
        let [from, to] = [(); 2].map(|()| dice.below(whole.len() - 16));
        damaged.splice(to..to + dice.below(16), whole[from..from + dice.below(16)].iter().copied());
        !assert_toy_is_judged(&damaged)
    });
    assert!(refused.count() > 50);
}
