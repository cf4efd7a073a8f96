use base::Alu;
use clap::Parser;

use super::Sampling;
use super::floats::{MODES, Test};
use super::interval::{Format, Interval};
use super::operations::{FREM, OPERATIONS};
use crate::backend::BackendKind;
use crate::case::{Context, Pass, Stop};
use crate::cli::Arguments;
use crate::compile::Compiler;

#[test]
fn an_frem_that_rounds_the_quotient_down_is_caught_in_every_mode() {
    let arguments = Arguments::parse_from(["piglit-lite", "."]);
    let backend = BackendKind::Interpreter.open(false).unwrap();
    let mut context = Context { arguments: &arguments, compiler: Compiler::new(&arguments, true), backend };
    let operation = OPERATIONS.iter().find(|operation| operation.name == FREM).unwrap();
    for mode in MODES {
        let test = Test { operation, mode, size: 2, sampling: Sampling { seed: 1, count: 32 } };
        assert_eq!(test.run(&mut context, Some(Alu::Rem)), Ok(Pass::Complete));
        let Err(Stop::Fail(message)) = test.run(&mut context, Some(Alu::Mod)) else { panic!("it was not caught") };
        assert!(["x = [", "y = [", " gave [", "must be in ["].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn intervals_round_outwards_and_no_further() {
    let half = |x: f64| Interval::of(x, Format::Half);
    let ends = |interval: Interval| (interval.low, interval.high);
    assert_eq!(ends(half(1.5) + half(2.0)), (3.5, 3.5));
    assert_eq!(ends(half(2048.0) + half(1.0)), (2048.0, 2050.0));
    assert_eq!(ends(half(-256.0) * half(256.0)), (f64::NEG_INFINITY, -65504.0));
    assert_eq!(ends(half(2_f64.powi(-15))), (0.0, 2_f64.powi(-15)));
    assert_eq!(ends(Interval::of(1025.0, Format::Medium)), (1024.0, 1026.0));
    assert!((half(1.0) / half(0.0)).contains(f64::NAN) && !(half(1.0) / half(3.0)).contains(f64::NAN));
    assert!((half(1.0) / half(3.0)).contains(0.3333) && !(half(1.0) / half(3.0)).contains(0.335));
}

#[test]
fn every_float_builtin_is_in_the_table() {
    use builtins::{Action, all_functions};
    // These give or take bits, which leaves nothing to round.
    let is_exact = |name: &str| {
        ["Bits", "bit", "find", "pack", "Carry", "Borrow", "Extended"].iter().any(|part| name.contains(part))
    };
    let tests = [
        "isnan",
        "isinf",
        "lessThan",
        "lessThanEqual",
        "greaterThan",
        "greaterThanEqual",
        "equal",
        "notEqual",
        "any",
        "all",
        "not",
    ];
    let computing = all_functions()
        .filter(|row| matches!(row.action, Action::Alu(_) | Action::Expand(_) | Action::ExpandFragile(_)));
    // `GL_EXT_YUV_target` states no bounds.
    let bounded = computing.filter(|row| row.availability != base::feature::YUV);
    for name in bounded.map(|row| row.name).filter(|name| !is_exact(name) && !tests.contains(name)) {
        assert!(OPERATIONS.iter().any(|operation| operation.expression.contains(&format!("{name}("))), "{name}");
    }
}
