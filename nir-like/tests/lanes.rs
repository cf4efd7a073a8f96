//! Regrouping lanes. These tests run their shaders, and the interpreter is in a crate that depends on this one.

use base::{AluFlags, Scalar};
use expect_test::{Expect, expect};
use glsl_compile_nir::text::{parse, print};
use glsl_compile_nir::{Module, Op, Regrouping, Workspace, regroup_lanes, validate};
use pretty_assertions::assert_eq;
use simulate::interpreter::{Attribute, Lanes, Memory, Program, VertexId};

const SCALARS: Regrouping = Regrouping { scalarize: true, pack_pairs: false };
const PAIRS: Regrouping = Regrouping { scalarize: false, pack_pairs: true };
const BOTH: Regrouping = Regrouping { scalarize: true, pack_pairs: true };

fn outputs(module: &Module) -> Vec<Vec<Lanes>> {
    let mut random = fastrand::Rng::with_seed(5);
    let values = (0..64).map(|_| [(); 4].map(|()| Scalar::F16.lane_from_float(random.f64() * 8.0 - 3.0))).collect();
    let (ids, attributes) = (VertexId::first(64), [Attribute::new(0, values)]);
    let vertices = Program::new(module).unwrap().shade_vertices(&ids, &attributes, &mut Memory::default(), None);
    vertices.unwrap().into_iter().map(|vertex| vertex.varyings).collect()
}

/// Regroups a vertex shader that reads `%x`, and checks that no bit of its output changes.
fn regrouped(output: &str, lines: &str, regrouping: Regrouping) -> Module {
    let head = format!("shader vertex\nin @x: f16x4 location=0\nout @y: {output} location=0\n%x = load @x");
    let before = parse(&format!("{head}\n{lines}\nstore @y, %y")).unwrap();
    let mut after = before.clone();
    regroup_lanes(&mut after, regrouping, &mut Workspace::default());
    assert_eq!((validate(&before), validate(&after)), (Ok(()), Ok(())));
    assert_eq!(outputs(&before), outputs(&after), "{lines}");
    after
}

fn check(output: &str, lines: &str, regrouping: Regrouping, expected: Expect) {
    expected.assert_eq(print(&regrouped(output, lines, regrouping)).split_once("\n\n").unwrap().1);
}

#[test]
fn a_dot_product_becomes_scalar_steps() {
    check(
        "f16",
        "%v = shuffle %x.xw\n%y = dot %v, %v",
        SCALARS,
        expect![[r#"
        %0: f16x4 = load @x
        %1: f16 = shuffle %0.x
        %2: f16 = mul %1, %1
        %3: f16 = shuffle %0.w
        %4: f16 = mul %3, %3
        %5: f16 = add %2, %4
        store @y, %5
    "#]],
    );
}

#[test]
fn three_lanes_become_a_pair_and_a_scalar_while_32_bits_stay_whole() {
    check(
        "f32x3",
        "%v = shuffle %x.xyz\n%s = mul %v, %v\n%w = widen %s\n%y = sin %w",
        PAIRS,
        expect![[r#"
        %0: f16x4 = load @x
        %1: f16x2 = shuffle %0.xy
        %2: f16x2 = mul %1, %1
        %3: f16 = shuffle %0.z
        %4: f16 = mul %3, %3
        %5: f32x2 = widen %2
        %6: f32 = widen %4
        %7: f32x3 = shuffle %5.xy, %6.x
        %8: f32x3 = sin %7
        store @y, %8
    "#]],
    );
}

#[test]
fn chains_of_scalars_from_one_register_are_paired() {
    let lines = "%a = shuffle %x.x
                 %a2 = mul %a, 2
                 %a3 = floor %a2
                 %b = shuffle %x.y
                 %b2 = mul %b, 3
                 %b3 = floor %b2
                 %y = add %a3, %b3";
    check(
        "f16",
        lines,
        PAIRS,
        expect![[r#"
        %0: f16x4 = load @x
        %1: f16x2 = shuffle %0.xy
        %2: f16x2 = constant 2.0, 3.0
        %3: f16x2 = mul %1, %2
        %4: f16x2 = floor %3
        %5: f16 = shuffle %4.x
        %6: f16 = shuffle %4.y
        %7: f16 = add %5, %6
        store @y, %7
    "#]],
    );
}

#[test]
fn scalars_stay_apart_across_registers_branches_and_dependences() {
    for lines in [
        "%a = shuffle %x.y\n%b = shuffle %x.z\n%c = floor %a\n%d = floor %b\n%y = sub %c, %d",
        "%a = shuffle %x.x\n%c = sin %a\n%y = sin %c",
        "%a = shuffle %x.x\n%b = shuffle %x.y\n%c = floor %a\n%p = less %c, 1
         if %p {\n%d = floor %b\n}\n%y = phi %d, %c",
    ] {
        let body = regrouped("f16", lines, PAIRS).body;
        assert!(body.insts().all(|(_, inst)| !matches!(inst.op, Op::Alu(_)) || inst.ty.lanes == 1), "{lines}");
    }
}

#[test]
fn no_operation_is_left_wider_than_the_target() {
    let lines = "%v = shuffle %x.xyz
                 %u = shuffle %x.wzx
                 %cross = cross %v, %u
                 %unit = normalize %cross
                 %wide = widen %unit
                 %scaled = mul %wide, 1000
                 %whole: i32x3 = convert %scaled
                 %field = extract_bits %whole, i32(1), i32(5)
                 %back: f16x3 = convert %field
                 %below = less %back, %v
                 %chosen = select %below, %u, %back
                 %length = length %chosen
                 %any = any %below
                 %all = all %below
                 %some = xor %any, %all
                 %y = select %some, %length, 0";
    for (regrouping, most_16_bit, most_32_bit) in [(SCALARS, 1, 1), (PAIRS, 2, 4), (BOTH, 2, 1)] {
        let body = regrouped("f16", lines, regrouping).body;
        for (value, inst) in body.insts() {
            let Op::Alu(op) = inst.op else { continue };
            let is_16_bit = body.operands(value).iter().chain([&value]).any(|&value| body[value].ty.scalar.is_16_bit());
            let most = if is_16_bit { most_16_bit } else { most_32_bit };
            assert!(inst.ty.lanes <= most && (most == 4 || !op.is(AluFlags::ACROSS_LANES)), "{op} with {regrouping:?}");
        }
    }
}

#[test]
fn random_scalar_programs_keep_their_values() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..60 {
        let mut lines: Vec<String> =
            "xyzw".chars().zip(0..).map(|(lane, n)| format!("%{n} = shuffle %x.{lane}")).collect();
        for n in 4..24 {
            let (op, a) = (["min", "max"][random.usize(..2)], random.usize(..n));
            let b = if random.bool() { format!("%{}", random.usize(..n)) } else { format!("{}.5", random.u8(..3)) };
            lines.push(format!("%{n} = {op} %{a}, {b}"));
        }
        lines.extend((24..44).map(|n| format!("%{n} = add %{}, %{}", n - 1, n - 20)));
        regrouped("f16", &format!("{}\n%y = neg %43", lines.join("\n")), BOTH);
    }
}
