//! Tests of the whole module, through its public functions.

mod cases;
mod corpus;
mod minify;
mod reflect;

use pngine_wgsl::tokens::tokenize;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{Needs, analyze, format, is_well_divided, outline, trim};

fn texts(code: &str) -> Vec<&str> {
    tokenize(code).iter().map(|token| token.text).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each case, with some of its tokens replaced by others, or by characters that WGSL lacks.
    #[test]
    fn a_damaged_shader_gets_a_placed_and_readable_answer(
        case: Index,
        edits in prop::collection::vec(any::<(Index, Index)>(), 1..4),
    ) {
        let shader = case.get(&corpus::all()).shader();
        let mut tokens = texts(&shader);
        let spares = [&tokens[..], &["", "", "", "é", "\u{a0}", "/*", "PI", "{", "}", "<"]].concat();
        for (at, spare) in edits {
            *at.get_mut(&mut tokens) = *spare.get(&spares);
        }
        let code = tokens.join(" ");
        outline(&code);
        prop_assert!(Needs::of(&code).declared.iter().all(|(name, span)| code[span.range()] == *name));
        prop_assert!(trim(&code, code.len(), |_| true).into_iter().all(|piece| code.get(piece).is_some()));
        prop_assert!(is_well_divided(&code) || analyze(&code).is_err());
        match analyze(&code) {
            Ok(_) => {
                let formatted = format(&code);
                prop_assert_eq!(texts(&formatted), texts(&code));
            }
            Err(errors) => {
                prop_assert!(errors[0].is_error());
                for error in errors {
                    let mut spans = error.labels.iter().map(|label| label.0).chain([error.span]);
                    prop_assert!(spans.all(|span| code.get(span.range()).is_some()), "{error:?}");
                    let mut prose = error.message.split('`').step_by(2);
                    prop_assert!(!prose.any(|text| text.contains(['[', '{'])), "{error:?}");
                }
            }
        }
    }
}
