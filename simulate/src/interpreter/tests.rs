//! The interpreter's own machinery. Whole shaders are tested from source, in the suite that `piglit-lite` runs.

use base::{Alu, Dimension, Opaque, OpaqueKind, Scalar, Span, Value, VectorType};
use nir::text::parse;
use pretty_assertions::assert_eq;

use super::sampling::Lookup;
use super::wave::Wave;
use super::*;
use crate::raster::{PrimitiveId, Region, Shape, Topology, View};

/// What each of `count` vertices stores to `@result`. The body finds the vertex's number in `%index`.
fn shade(declarations: &str, body: &str, count: u32) -> Result<Vec<u32>, Trap> {
    let interface = "shader vertex\nin @index: i32 system=vertex_index\nout @result: i32";
    let module = parse(&format!("{interface}\n{declarations}\n%index = load @index\n{body}")).unwrap();
    let mut program = Program::new(&module)?;
    program.step_budget = 10_000;
    let vertices = program.shade_vertices(&VertexId::first(count), &[], &mut Memory::default(), None)?;
    Ok(vertices.iter().map(|vertex| vertex.varyings[0][0]).collect())
}

fn random_lane(random: &mut fastrand::Rng, scalar: Scalar) -> u32 {
    const EDGES: [f64; 10] = [0.0, 0.5, 1.0, 2.5, 6e-8, 255.9, 65504.0, 8_388_607.5, f64::INFINITY, f64::NAN];
    match random.u8(..3) {
        0 => scalar.lane_from_float(EDGES[random.usize(..EDGES.len())] * if random.bool() { 1.0 } else { -1.0 }),
        1 => scalar.lane_from_float(random.f64() * 8.0 - 4.0),
        _ => scalar.lane_from_memory(random.u32(..)),
    }
}

#[test]
fn every_opcode_has_the_value_that_the_table_gives() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut checked = 0;
    for (&op, &scalar) in Alu::ALL.iter().flat_map(|op| Scalar::ALL.iter().map(move |scalar| (op, scalar))) {
        let mut types = vec![VectorType::new(scalar, 3); op.arity()];
        if op == Alu::Select {
            types[0].scalar = Scalar::Bool;
        }
        let results = Scalar::ALL.iter().map(|&scalar| op.result_type(&types).with_scalar(scalar));
        for ty in results.filter(|&ty| op.accepts(ty, &types)) {
            let lines = |line: &dyn Fn(usize) -> String| (0..types.len()).map(line).collect::<String>();
            let mut module = parse(
                &(lines(&|at| format!("in @x{at}: {}\n", types[at])) + &lines(&|at| format!("%x{at} = load @x{at}\n"))),
            )
            .unwrap();
            let operands: Vec<_> = module.body.values().collect();
            let result = module.body.push(nir::Op::Alu(op), ty, &operands);
            let program = Program::new(&module).unwrap();
            let mut wave = Wave::new(&program, 256).unwrap();
            wave.start(wave.width());
            for (port, invocation) in program.inputs.iter().flat_map(|port| (0..256).map(move |at| (port, at))) {
                wave.set_input(port, invocation, [(); 4].map(|()| random_lane(&mut random, port.ty.scalar)));
            }
            wave.run(&mut Memory::default(), None).unwrap();
            for invocation in 0..wave.width() {
                let arguments: Vec<_> = operands.iter().map(|&operand| wave.vector(operand, invocation)).collect();
                let (expected, actual) = (op.evaluate(ty, &arguments), wave.vector(result, invocation));
                let agree = expected.floats().zip(actual.floats()).all(|(a, b)| a == b || a.is_nan() && b.is_nan());
                assert!(agree, "{op} of {arguments:?} is {expected:?}, not {actual:?}");
            }
            checked += 1;
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn an_invocation_that_leaves_a_loop_early_keeps_its_values() {
    let fibonacci = "
        loop {
          %i: i32 = phi 0, %next
          %b: i32 = phi 1, %sum
          %a: i32 = phi 0, %b
          %is_done = equal %i, %index
          if %is_done {
            break
          }
          %next = add %i, 1
          %sum = add %a, %b
          continue
        }
        store @result, %a";
    assert_eq!(shade("", fibonacci, 9), Ok(vec![0, 1, 1, 2, 3, 5, 8, 13, 21]));
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    assert_eq!(shade("", "loop {\ncontinue\n}", 1), Err(Trap::OutOfSteps { budget: 10_000, span: Span::NONE }));
}

#[test]
fn an_index_out_of_bounds_reads_zero_and_writes_nothing() {
    let body = "%at = sub %index, 1\nstore @pair[%at], i32(7)\n%read = load @pair[%at]\nstore @result, %read";
    assert_eq!(shade("local @pair: i32[2]", body, 4), Ok(vec![0, 7, 7, 0]));
}

#[test]
fn a_workgroup_too_large_for_memory_is_refused() {
    let module = parse("shader compute workgroup_size=4000000000x4000000000x4000000000").unwrap();
    assert_eq!(Program::new(&module).unwrap().dispatch([1; 3], &mut Memory::default()), Err(Trap::TooLarge));
}

#[test]
fn two_triangles_cover_each_pixel_once_and_an_observer_sees_no_helper() {
    let text = "
        in @place: f32x4 system=frag_coord
        out @slope: f32
        %place = load @place
        %x = shuffle %place.x
        %square = mul %x, %x
        %slope = ddx %square
        store @slope, %slope";
    let module = parse(text).unwrap();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let vertices = corners.map(|[x, y]| Vertex { position: [x, y, 0.0, 1.0], ..Vertex::default() });
    let view = View::whole([13, 13]);
    let triangle = |corners: [usize; 3]| {
        Shape::new(PrimitiveId::default(), Topology::Triangles, corners.map(|at| &vertices[at]), &view).unwrap()
    };
    let shapes = [[0, 1, 2], [2, 1, 3]].map(triangle);
    let program = Program::new(&module).unwrap();
    let new_fragments = || Fragments::new(&program, Memory::default(), 64).unwrap();

    let mut drawn = Vec::new();
    let mut sink = |fragment: Fragment<'_>| drawn.push((fragment.pixel, fragment.output(0).unwrap().float(0) as u32));
    new_fragments().draw(&shapes, &Region::whole([13, 13]), &mut sink).unwrap();
    drawn.sort_unstable();
    assert_eq!(drawn, (0..13).flat_map(|x| (0..13).map(move |y| ([x, y], 2 * (x | 1)))).collect::<Vec<_>>());

    let mut quad = shapes[0].quad_at([3, 5]);
    quad.samples[..3].iter_mut().for_each(|sample| sample.is_covered = false);
    let mut fragments = new_fragments();
    assert!(!fragments.push(&shapes[0], quad));
    let mut seen = Vec::new();
    fragments.run(Some(&mut |_, value, vector| seen.push((value, vector.float(0)))), &mut |_| {}).unwrap();
    assert_eq!(seen, [(0, 3.5), (1, 3.5), (2, 12.25), (3, 6.0)].map(|(at, x)| (Value(at), x)));
}

#[test]
fn a_device_may_round_towards_zero_or_flush_subnormals() {
    let result = |op: &str, x: f32, rounding| {
        let text = format!("shader vertex\nin @x: f16 location=0\nout @y: f16\n%x = load @x\n%y = {op}\nstore @y, %y");
        let module = parse(&text).unwrap();
        let program = Program { rounding, ..Program::new(&module).unwrap() };
        let x = [Attribute::new(0, [[x.to_bits(); 4]].into())];
        let vertices = program.shade_vertices(&VertexId::first(1), &x, &mut Memory::default(), None).unwrap();
        f32::from_bits(vertices[0].varyings[0][0])
    };
    let nearest = Rounding::default();
    let roundings =
        [nearest, Rounding { towards_zero: true, ..nearest }, Rounding { flushes_subnormals: true, ..nearest }];
    let tiny = 2_f32.powi(-8);
    let cases = [
        ("neg %x", 2049.5, [-2050.0, -2048.0, -2050.0]),
        ("mul %x, %x", 77.0, [5928.0, 5928.0, 5928.0]),
        ("mul %x, %x", 77.25, [5968.0, 5964.0, 5968.0]),
        ("mul %x, %x", 300.0, [f32::INFINITY, 65504.0, f32::INFINITY]),
        ("mul %x, %x", tiny, [tiny * tiny, tiny * tiny, 0.0]),
        ("cosh %x", 8.0625, [1587.0, 1586.0, 1587.0]),
    ];
    for (op, x, expected) in cases {
        assert_eq!(roundings.map(|rounding| result(op, x, rounding)), expected, "{op} of {x}");
    }
}

/// The first channel of a sample of levels whose texels hold their x, plus 10 y, 100 z and 1000 times their level.
fn sample(dimension: Dimension, sizes: &[[u32; 3]], sampler: Sampler, [x, y, z]: [f32; 3], level: f32) -> f32 {
    let fill = |(level, &size): (u32, _)| {
        Level::from_fn(size, |[x, y, z]| [((x + 10 * y + 100 * z + 1000 * level) as f32).to_bits(); 4])
    };
    let texture = Texture::new((0..).zip(sizes).map(fill).collect());
    let levels = sampler.levels_of(&texture);
    let ty = Opaque { dimension, ..Opaque::of(OpaqueKind::Combined) };
    let lookup = Lookup { levels, sampler: &sampler, ty, coordinate: [x, y, z, 0.0], offset: [0; 3], reference: None };
    f32::from_bits(lookup.sample(level)[0])
}

const LINEAR: Sampler = Sampler {
    magnify: Filter::Linear,
    minify: Filter::Linear,
    mipmap: Some(Filter::Linear),
    wrap: [Wrap::ClampToEdge; 3],
    compare: [false; 3],
    clamps_reference: false,
    levels: [0, u32::MAX],
    detail: [f32::MIN, f32::MAX],
    anisotropy: 1.0,
};

#[test]
fn filtering_mixes_texels_slices_and_levels() {
    assert_eq!(sample(Dimension::D2, &[[2, 2, 1]], LINEAR, [0.5, 0.375, 0.0], 0.0), 3.0);
    assert_eq!(sample(Dimension::D3, &[[2, 2, 2]], LINEAR, [0.25, 0.25, 0.5], 0.0), 50.0);
    assert_eq!(sample(Dimension::D2, &[[2, 2, 1], [1, 1, 1]], LINEAR, [0.25, 0.25, 0.0], 0.25), 250.0);
}

#[test]
fn a_sampler_keeps_to_its_levels() {
    let at = |sampler, level| sample(Dimension::D2, &[[4, 1, 1], [2, 1, 1], [1, 1, 1]], sampler, [0.0; 3], level);
    assert_eq!([0.0, 0.5, 9.0].map(|level| at(Sampler { levels: [1, 2], ..LINEAR }, level)), [1000.0, 1500.0, 2000.0]);
    assert_eq!([0.0, 9.0].map(|level| at(Sampler { detail: [0.25, 1.0], ..LINEAR }, level)), [250.0, 1000.0]);
}

#[test]
fn coordinates_outside_wrap_by_their_mode() {
    let at = |wrap, x| sample(Dimension::D2, &[[4, 1, 1]], Sampler { wrap: [wrap; 3], ..LINEAR }, [x, 0.5, 0.0], 0.0);
    assert_eq!([-0.375, 1.375].map(|x| at(Wrap::ClampToEdge, x)), [0.0, 3.0]);
    assert_eq!([-0.375, 1.375].map(|x| at(Wrap::Repeat, x)), [2.0, 1.0]);
    assert_eq!([-0.375, 1.375].map(|x| at(Wrap::MirroredRepeat, x)), [1.0, 2.0]);
    assert!([f32::NAN, f32::INFINITY, f32::MIN].iter().all(|&x| at(Wrap::MirroredRepeat, x).is_finite()));
}

#[test]
fn a_cube_is_filtered_across_its_edges() {
    assert_eq!(sample(Dimension::Cube, &[[2, 2, 6]], LINEAR, [0.5, -1.0, -0.5], 0.0), 311.0);
    // Halfway between the right column of +Z and the left column of +X.
    assert_eq!(sample(Dimension::Cube, &[[2, 2, 6]], LINEAR, [1.0, 0.5, 1.0], 0.0), 200.5);
}

#[test]
fn the_depth_test_waits_for_a_shader_that_may_drop_its_fragment() {
    let is_early = |source: &str| Program::new(&parse(source).unwrap()).unwrap().allows_early_tests;
    assert_eq!(["", "discard", "demote"].map(is_early), [true, false, false]);
    assert!(is_early("shader fragment early_fragment_tests\ndemote"));
}
