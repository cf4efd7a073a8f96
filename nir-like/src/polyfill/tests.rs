//! What each polyfill builds. `piglit-lite` checks their values on both back ends.

use std::fmt::Write;

use base::Alu;
use pretty_assertions::assert_eq;

use super::{Level, Polyfill, PolyfillList, Polyfills, polyfill};
use crate::text::{parse, print};
use crate::{LowerPrecision, Module, Op, Options, Workspace, select_widths, validate};

/// A `--polyfill` item, the type of the result, and an instruction that the item replaces.
const CASES: &[(&str, &str, &str)] = &[
    ("insert-bits=clamp", "u32x2", "insert_bits %u, %v, %offset, %count"),
    ("insert-bits", "u32x2", "insert_bits %u, %v, %offset, %count"),
    ("extract-bits=clamp", "i32", "extract_bits %i, %offset, %count"),
    ("extract-bits", "i32", "extract_bits %i, %offset, %count"),
    ("first-leading-bit", "i32", "find_msb %i (lowp)"),
    ("first-trailing-bit", "i32x2", "find_lsb %u (lowp)"),
    ("count-leading-zeros", "i32", "leading_zeros %i"),
    ("count-trailing-zeros", "i32x2", "trailing_zeros %u"),
    ("count-one-bits", "i32x2", "bit_count %u (lowp)"),
    ("reverse-bits", "u32x2", "bit_reverse %u"),
    ("mul-high", "i32", "mul_high %i, %count"),
    ("int-sign", "i32", "sign %i (mediump)"),
    ("saturate", "f32x2", "saturate %x (mediump)"),
    ("float-mod", "f32x2", "mod %x, %y (mediump)"),
    ("float-rem", "f32x2", "rem %x, %y"),
    ("inverse-hyperbolic", "f32x2", "asinh %x (mediump)"),
    ("isnan-isinf", "boolx2", "is_nan %x (mediump)"),
    ("frexp", "f32x2", "frexp_fraction %x"),
    ("ldexp", "f32x2", "ldexp %x, %exponent"),
    ("pack-normalized", "u32", "pack_snorm_2x16 %x"),
    ("pack-half", "u32", "pack_half_2x16 %x (mediump)"),
    ("sample-clamped-to-edge", "f32x4", "sample_clamped_to_edge texture %picture, coordinate %x (lowp)"),
];

fn module(ty: &str, instruction: &str) -> Module {
    let inputs = "u:u32x2 v:u32x2 i:i32 offset:i32 count:i32 exponent:i32x2 x:f32x2 y:f32x2 picture:sampler2D";
    let mut text = String::new();
    for (name, ty) in inputs.split(' ').filter_map(|input| input.split_once(':')) {
        if instruction.split([' ', ',']).any(|word| word.strip_prefix('%') == Some(name)) {
            let read = if name == "picture" { "handle" } else { "load" };
            writeln!(text, "uniform @{name}: {ty}\n%{name} = {read} @{name}").unwrap();
        }
    }
    parse(&format!("{text}out @result: {ty}\n%result: {ty} = {instruction}\nstore @result, %result")).unwrap()
}

fn polyfilled(module: &Module, list: &str) -> Module {
    let mut module = module.clone();
    polyfill(&mut module, &Polyfills::NONE.overridden(list.parse().unwrap()), &mut Workspace::default());
    assert_eq!(validate(&module), Ok(()));
    module
}

#[test]
fn before_and_after() {
    let instructions = |module: &Module| print(module).split_once("\n\n").unwrap().1.to_owned();
    let mut text = String::new();
    for (list, ty, instruction) in CASES {
        let before = module(ty, instruction);
        let after = polyfilled(&before, list);
        writeln!(text, "// Before --polyfill {list}\n{}// After\n{}", instructions(&before), instructions(&after))
            .unwrap();
    }
    expect_test::expect_file!["before_and_after.txt"].assert_eq(&text);
}

#[test]
fn nothing_changes_with_the_option_off_though_all_others_are_on() {
    for polyfill in Polyfill::ALL {
        let (_, ty, instruction) = CASES.iter().find(|case| case.0 == polyfill.name()).unwrap();
        let before = module(ty, instruction);
        assert_eq!(polyfilled(&before, &format!("all,{polyfill}=none")), before);
    }
}

#[test]
fn all_leaves_nothing_that_a_polyfill_replaces_even_after_width_selection() {
    let all = Polyfills::NONE.overridden("all".parse().unwrap());
    for (_, ty, instruction) in CASES {
        let mut module = polyfilled(&module(ty, instruction), "all");
        let options = Options { lower_precision: LowerPrecision::All, ..Options::default() };
        select_widths(&mut module, &options, &mut Workspace::default());
        assert_eq!(validate(&module), Ok(()));
        for (_, inst) in module.body.insts() {
            assert_eq!(super::level(&all, inst.op, inst.ty), Level::None, "{instruction}");
            assert!(!matches!(inst.op, Op::Alu(Alu::ShiftRight | Alu::And)) || !inst.ty.scalar.is_16_bit());
        }
    }
}

#[test]
fn lists_override_a_target_and_later_items_win() {
    let polyfills = Polyfills::GLSL.overridden("saturate=none, insert-bits,insert-bits=clamp".parse().unwrap());
    assert_eq!(
        polyfills,
        Polyfills::GLSL.with(Polyfill::Saturate, Level::None).with(Polyfill::InsertBits, Level::Clamp)
    );
    assert_eq!(Polyfills::HLSL.overridden("all=none".parse().unwrap()), Polyfills::NONE);
}

#[test]
fn bad_lists_are_explained() {
    for (list, start) in [
        ("saturation", "there is no polyfill `saturation`; the names are all, insert-bits, "),
        ("saturate=half", "`half` is not `none`, `clamp` or `full`"),
        ("all=clamp", "`all` has no `clamp` form"),
    ] {
        assert!(list.parse::<PolyfillList>().unwrap_err().starts_with(start), "{list}");
    }
}
