use base::{Diagnostics, Scalar};
use expect_test::{Expect, expect};
use pretty_assertions::assert_eq;

use super::*;
use crate::{Capabilities, text, validate};

fn laid_out(source: &str, options: &Options) -> Module {
    let (mut modules, mut diagnostics) = ([text::parse(source).unwrap()], [Diagnostics::default()]);
    lay_out(&mut modules, options, &mut Workspace::default(), &mut diagnostics);
    assert_eq!(diagnostics[0].as_slice(), []);
    let [module] = modules;
    module
}

#[track_caller]
fn check(module: &Module, expected: Expect) {
    assert_eq!(validate(module), Ok(()));
    expected.assert_eq(text::print(module).splitn(3, '\n').last().unwrap());
}

const LIGHTS: &str = "
    struct $Light {
      maps: sampler2D[3]
      power: f32
      turn: f32x2x2[2]
    }
    uniform @gain: f32
    uniform @lights: $Light[2]
    in @which: u32 flat
    out @colour: f32x4
    %which = load @which
    %map = handle @lights[%which][i32(0)][i32(2)]
    %uv = load @lights[%which][i32(2)][i32(1)][i32(0)]
    %texel: f32x4 = sample texture %map, coordinate %uv
    store @colour, %texel";

#[test]
fn an_array_of_structs_splits_into_data_and_one_array_of_samplers() {
    check(
        &laid_out(LIGHTS, &Options::default()),
        expect![[r#"
        default_block set=0 binding=0 size=176
        struct $Light.0 {
          maps: sampler2D[3]
          power: f32
          turn: f32x2x2[2]
        }
        struct $Light.1 {
          power: f32
          turn: f32x2x2[2]
        }
        uniform @gain: f32 offset=0
        uniform @lights: $Light.1[2] offset=16
        uniform @"lights.maps": sampler2D[6] set=0 binding=1
        in @which: u32 flat location=0
        out @colour: f32x4 location=0
        flattened @"lights.maps" "lights[2].maps[3]"

        %0: u32 = load @which
        %1: i32 = constant 0
        %2: i32 = constant 2
        %3: i32 = convert %0
        %4: i32 = constant 3
        %5: i32 = mul %3, %4
        %6: i32 = add %5, %2
        %7 = handle @"lights.maps"[%6]
        %8: i32 = constant 1
        %9: f32x2 = load @lights[%0][%8][%8][%1]
        %10: f32x4 = sample texture %7, coordinate %9
        store @colour, %10
    "#]],
    );
}

#[test]
fn a_uniform_is_found_by_its_glsl_name() {
    let reflection = reflect(&laid_out(LIGHTS, &Options::default()));
    let offset = |name| reflection.find_data(name).map(|place| place.offset);
    assert_eq!(
        ["gain", "lights[0].power", "lights[1].turn", "lights[1].turn[1]"].map(offset),
        [0, 16, 112, 144].map(Some)
    );
    let wrong = ["lights[2].power", "lights.power", "lights[0].maps", "gain[0]", "gain.x", "lights[-1].power", "", "["];
    assert_eq!(wrong.map(offset), [None; 8]);
    assert_eq!(reflection.find_data("lights[1].turn").unwrap().scalar_offset(1, 1, 1), Some(164));

    let descriptor =
        |name| reflection.find_resource(name).map(|(resource, index)| (resource.binding, resource.count, index));
    assert_eq!(["lights[1].maps[2]", "lights[1].maps"].map(descriptor), [Some((1, 6, 5)), Some((1, 6, 3))]);
    assert_eq!(["lights[1].maps[3]", "lights.maps", "lights[1]", "lights[0].maps[0].x"].map(descriptor), [None; 4]);
}

#[test]
fn reflection_describes_blocks_to_the_byte() {
    let source = "
        shader compute version=3.10 dialect=gles workgroup_size=8x1x1
        struct $Data std430 {
          scale: f16
          frame: f32x3x2 row_major
          points: f32x3[]
        }
        buffer @data: $Data[2][3] binding=4";
    let reflection = reflect(&laid_out(source, &Options::default()));
    let [block] = &reflection.resources[..] else { panic!("{reflection:?}") };
    assert_eq!((block.kind, block.binding, block.count, block.size), (ResourceKind::StorageBlock, 4, 6, 32));
    assert_eq!(block.members[0].shape.unwrap().scalar, Scalar::F16);
    let frame = reflection.find_data("Data[1][2].frame").unwrap();
    assert_eq!((frame.descriptor, frame.offset, frame.scalar_offset(0, 1, 2)), (5, 8, Some(28)));
    assert_eq!(reflection.find_data("Data[0][0].points[100]").unwrap().offset, 32 + 1600);
}

#[test]
fn counters_of_one_binding_share_a_block() {
    let source = "
        shader compute version=3.10 dialect=gles workgroup_size=1x1x1
        uniform @b: atomic_uint[2] binding=1 offset=4
        uniform @c: atomic_uint binding=0 offset=0
        uniform @a: atomic_uint binding=1 offset=0
        %first: u32 = load @c
        %old: u32 = atomic.add @b[i32(1)], %first
        %second: u32 = load @c
        %older: u32 = atomic.add @a, %second";
    check(
        &laid_out(source, &Options::default()),
        expect![[r#"
        struct $gl_AtomicCounterBlock_0 std430 {
          c: u32 coherent volatile offset=0
        }
        struct $gl_AtomicCounterBlock_1 std430 {
          a: u32 coherent volatile offset=0
          b: u32[2] coherent volatile offset=4
        }
        buffer @"".0: $gl_AtomicCounterBlock_0 coherent volatile set=0 binding=0 unit=0
        buffer @"".1: $gl_AtomicCounterBlock_1 coherent volatile set=0 binding=1 unit=1

        %0: i32 = constant 0
        %1: u32 = load @"".0[%0]
        %2: i32 = constant 1
        %3: u32 = atomic.add @"".1[%2][%2], %1
        %4: u32 = load @"".0[%0]
        %5: u32 = atomic.add @"".1[%0], %4
    "#]],
    );
}

#[test]
fn the_position_is_converted_last() {
    let source = "
        shader vertex version=3.00 dialect=gles
        in @p: f32x4
        out @gl_Position: f32x4 system=position
        %p = load @p
        store @gl_Position, %p";
    check(
        &laid_out(source, &Options { invert_y: true, depth_zero_to_one: true, ..Options::default() }),
        expect![[r#"
        in @p: f32x4 location=0
        out @gl_Position: f32x4 system=position

        %0: f32x4 = load @p
        store @gl_Position, %0
        %2: f32x4 = load @gl_Position
        %3: f32 = shuffle %2.y
        %4: f32 = shuffle %2.z
        %5: f32 = shuffle %2.w
        %6: f32 = neg %3
        %7: f32 = add %4, %5
        %8: f32 = constant 0.5
        %9: f32 = mul %7, %8
        %10: f32x4 = shuffle %2.x, %6.x, %9.x, %2.w
        store @gl_Position, %10
    "#]],
    );
}

const MIXED: &str = "
    shader vertex version=3.00 dialect=gles
    struct $Pair {
      low: f32x2 mediump
      high: f32x2 highp
    }
    uniform @pair: $Pair
    private @copy: $Pair
    in @index: i32 mediump
    out @unlinked: f32x2 mediump
    %index = load @index
    %low = load @pair[i32(0)] (mediump)
    %high = load @pair[i32(1)]
    store @unlinked, %low
    store @unlinked[%index], f32(1.0)
    store @unlinked, %high";

#[test]
fn narrowing_converts_each_access_and_leaves_other_users_of_a_struct_alone() {
    let mut modules = [text::parse(MIXED).unwrap()];
    narrow(&mut modules, Capabilities::FLOAT | Capabilities::INT, &mut Workspace::default());
    assert_eq!(modules[0], text::parse(MIXED).unwrap());
    narrow(&mut modules, Capabilities::all(), &mut Workspace::default());
    check(
        &modules[0],
        expect![[r#"
        struct $Pair.0 {
          low: f32x2 mediump
          high: f32x2 highp
        }
        struct $Pair.1 {
          low: f16x2 mediump
          high: f32x2 highp
        }
        uniform @pair: $Pair.1
        private @copy: $Pair.0
        in @index: i16 mediump
        out @unlinked: f32x2 mediump

        %0: i16 = load @index (mediump)
        %1: i32 = widen %0 (mediump)
        %2: i32 = constant 0
        %3: f16x2 = load @pair[%2] (mediump)
        %4: f32x2 = widen %3 (mediump)
        %5: i32 = constant 1
        %6: f32x2 = load @pair[%5]
        store @unlinked, %4
        %8: f32 = constant 1.0
        store @unlinked[%1], %8
        store @unlinked, %6
    "#]],
    );
}

#[test]
fn uniforms_whose_structs_double_at_each_level_are_narrowed() {
    let structs: String = (1..=23).map(|n| format!("struct $S{n} {{\na: $S{0}\nb: $S{0}\n}}\n", n - 1)).collect();
    let uniforms: String = (0..1000).map(|n| format!("uniform @u{n}: $S23\n")).collect();
    let stage = |stage| text::parse(&format!("shader {stage}\nstruct $S0 {{\nx: f32 mediump\n}}\n{structs}{uniforms}"));
    let mut modules = ["vertex", "fragment"].map(|name| stage(name).unwrap());
    narrow(&mut modules, Capabilities::UNIFORMS, &mut Workspace::default());
    for Module { types, variables, .. } in &modules {
        let first_leaf = std::iter::successors(Some(variables[VariableId(999)].ty), |&ty| types.child(ty, 0));
        assert_eq!(first_leaf.filter_map(|ty| ty.shape()).map(|shape| shape.scalar).next(), Some(Scalar::F16));
    }
}
