use base::{Value, VectorType};

use super::validate;
use crate::Op;
use crate::text::parse;

const PRELUDE: &str = "
    struct $Data std430 {
      count: u32
      items: f32x2[]
    }
    in @input: f32x2
    out @output: f32x2
    buffer @data: $Data
    private @table: f32[2] = 1, 2
    uniform @picture: sampler2D
    uniform @depths: sampler2DShadow
    uniform @separate: texture2D
    uniform @cells: iimage2D
    %c: bool = undefined
    %i: i32 = undefined
    %v = load @input
    %picture = handle @picture
";

/// Lines are separated by `;`. Gives the fault without the instruction's number.
fn fault(lines: &str) -> Option<String> {
    let module = parse(&format!("{PRELUDE}{}", lines.replace(';', "\n"))).unwrap();
    validate(&module).err().map(|message| message.split_once(' ').unwrap().1.to_owned())
}

fn assert_faults(cases: &[(&str, &str)]) {
    for (lines, expected) in cases {
        let found = fault(lines).unwrap_or_default();
        assert!(found.contains(expected), "`{lines}` gave `{found}`");
    }
}

#[test]
fn values_outlive_a_construct_when_they_are_sure_to_have_run() {
    for lines in [
        "if %c {; discard; } else {; %a = neg %v; }; store @output, %a",
        "loop {; %a = neg %v; if %c {; break; }; %b = neg %a; if %c {; break; }; continue; }; store @output, %a",
        "if %c {; %k: f32x2 = constant 1; }; store @output, %k",
        "loop {; %p = phi %v, %q, %p; %q = neg %p; if %c {; continue; }; if %c {; continue; }; break; }; %r = phi %q",
        "loop {; continue; }",
    ] {
        assert_eq!(fault(lines), None, "{lines}");
    }
}

#[test]
fn control_flow_faults() {
    assert_faults(&[
        ("break", "(break): it is outside every loop"),
        ("loop {; }", "must end in a jump"),
        ("discard; %a = neg %v", "(neg): control cannot reach it"),
        ("if %c {; discard; } else {; discard; }; %a = neg %v", "control cannot reach it"),
        ("loop {; continue; }; %a = neg %v", "control cannot reach it"),
        ("%a = phi %v", "a phi must come right after"),
        ("if %c {; }; %a = phi %v", "each of 2 edges"),
        ("if %c {; discard; }; %a = phi %v", "only one arm reaches it"),
        ("loop {; %a = phi %v; continue; }", "each of 2 edges"),
        ("if %c {; %a = neg %v; }; store @output, %a", "(store): %5 is not sure to have run"),
        ("if %c {; %a = neg %v; } else {; store @output, %a; }", "not sure to have run"),
        ("if %c {; %a = neg %v; }; %b = phi %v, %a", "(phi): %5 is not sure to have run"),
        ("loop {; if %c {; break; }; %a = neg %v; break; }; store @output, %a", "not sure to have run"),
        ("loop {; %p: f32x2 = phi %q, %q; %q = neg %p; continue; }", "not sure to have run"),
        ("%a: f32x2 = neg %a", "not sure to have run"),
    ]);
}

#[test]
fn markers_must_nest() {
    for (ops, expected) in [
        (&[Op::Else][..], "%0 (else): no if is waiting for an else"),
        (&[Op::If, Op::EndIf], "%1 (end of if): no else is open"),
        (&[Op::Loop, Op::If, Op::Break, Op::EndLoop], "%3 (end of loop): no loop is open"),
        (&[Op::If, Op::Else], "%1 (else): the shader ends inside an if or loop"),
    ] {
        let mut module = parse("").unwrap();
        ops.iter().for_each(|&op| _ = module.body.push(op, VectorType::NONE, &[]));
        assert_eq!(validate(&module).err().as_deref(), Some(expected));
    }
}

#[test]
fn ids_must_exist() {
    let mut module = parse("").unwrap();
    module.body.push(Op::If, VectorType::NONE, &[Value(9)]);
    assert_eq!(validate(&module).unwrap_err(), "%0 (if): an operand does not exist");
}

#[test]
fn type_and_path_faults() {
    assert_faults(&[
        ("%a = add %v, %i", "(add): it cannot give f32x2 from (f32x2, i32)"),
        ("%a: f16x2 = neg %v", "cannot give f16x2"),
        ("if %i {; }", "(if): it cannot give none from (i32)"),
        ("if %c {; }; %a = phi %v, %i", "(phi): it cannot give"),
        ("%a = shuffle %v.z", "(shuffle): it cannot give"),
        ("%a = shuffle %v.yx; %b = shuffle %a.x", "itself a shuffle"),
        ("%a: f32 = neg %picture", "gives no number"),
        ("%a: f32 = load @input", "its path ends at vec2"),
        ("%a: u32 = load @data[%i]", "a member must be picked by a constant"),
        ("%a: u32 = load @data[2]", "picks nothing in Data"),
        ("%a = load @input[i16(0)]", "no 32-bit integer scalar"),
        ("store @input, %v", "read-only"),
        ("store @table[0], 1", "read-only"),
        ("store @output, %i", "does not fit"),
        ("%a = atomic.add @output[0], 1", "it needs a buffer"),
        ("%a = atomic.add @data[0], %i", "cannot give u32 from (i32, i32)"),
        ("%a = array_length @table", "its path ends at float[2]"),
        ("%a = interpolate.centroid @output", "it needs an input"),
        ("%a = handle @input", "its path ends at vec2"),
        ("local @bad: f32 = 1", "only a private variable"),
    ]);
}

#[test]
fn texture_and_stage_faults() {
    assert_faults(&[
        ("%a: f32x4 = sample texture %v, coordinate %v", "not a handle"),
        ("%a: f32x4 = sample texture %picture", "it needs a coordinate operand"),
        ("%a: f32x4 = sample texture %picture, coordinate %i", "its coordinate is i32, not f32x2"),
        ("%a: i32x4 = sample texture %picture, coordinate %v", "it gives f32x4, not i32x4"),
        ("%a: f32x4 = sample texture %picture, coordinate %v, bias f32(1), lod f32(1)", "cannot have a bias"),
        ("%a: f32x4 = sample texture %picture, coordinate %v, gradient_y %v", "needs a gradient_x"),
        ("%a: f32x4 = fetch texture %picture, coordinate i32x2(0)", "it needs a lod operand"),
        ("%a: f32x4 = gather texture %picture, coordinate %v, component %i", "not constant"),
        ("%a: f32x4 = image_load texture %picture, coordinate i32x2(0)", "cannot use a sampler2D"),
        ("%h = handle @depths; %a: f32 = sample texture %h, coordinate %v", "it needs a reference"),
        ("%h = handle @separate; %a: f32x4 = sample texture %h, coordinate %v", "it needs a sampler"),
        ("%h = handle @cells; image_store texture %h, coordinate i32x2(0), data %i", "its data is i32, not i32x4"),
        ("shader vertex; %a: f32x4 = sample texture %picture, coordinate %v", "a vertex shader cannot"),
        ("shader compute; discard", "a compute shader cannot"),
        ("emit_vertex", "a fragment shader cannot"),
        ("barrier.execution", "a fragment shader cannot"),
    ]);
}
