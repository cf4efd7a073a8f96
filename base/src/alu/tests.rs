//! Known values for every opcode. They come from the specifications and from tables, not from the formulas here.

use super::{Alu, Signature};
use crate::{Scalar, Vector, VectorType};

/// `opcode operand ... = result`, where a vector is `type:lane,lane`. A result after `~` is good to about an ULP.
const KNOWN: &str = "
    neg f32:1.5,0,-inf = f32:-1.5,-0,inf
    neg i32:5,-2147483648 = i32:-5,-2147483648
    neg u16:1,0 = u16:65535,0
    abs f32:-2,-0,-inf = f32:2,0,inf
    abs i16:-7,-32768 = i16:7,-32768
    sign f32:-3,0,1e-45,inf = f32:-1,0,1,1
    sign i32:-9,0,9 = i32:-1,0,1
    add f32:16777216,0.5,inf f32:1,0.25,-inf = f32:16777216,0.75,NaN
    add f16:2048,2050,65504,65504 f16:1,1,15,16 = f16:2048,2052,65504,inf
    add i32:2147483647 i32:1 = i32:-2147483648
    add u16:65535 u16:2 = u16:1
    sub f32:1,0 f32:1,0 = f32:0,0
    sub u32:0 u32:1 = u32:4294967295
    mul f16:256,0.000244140625,0.000244140625 f16:256,0.000244140625,0.0001220703125 = f16:inf,5.9604645e-8,0
    mul f32:0,-1 f32:inf,0 = f32:NaN,-0
    mul i16:200 i16:200 = i16:-25536
    mul u32:4294967295 u32:4294967295 = u32:1
    div f32:1,-1,0,1 f32:0,0,0,3 = f32:inf,-inf,NaN,0.33333334
    div i32:7,-7,-2147483648 i32:2,2,-1 = i32:3,-3,-2147483648
    div u32:4294967295,1 u32:2,0 = u32:2147483647,4294967295
    rem f32:5.5,-5.5,5.5 f32:2,2,-2 = f32:1.5,-1.5,1.5
    rem i32:7,-7,-2147483648 i32:3,3,-1 = i32:1,-1,0
    rem u32:4294967295 u32:10 = u32:5
    mod f32:5.5,-5.5,5.5 f32:2,2,-2 = f32:1.5,0.5,-0.5
    mod f16:5000,1000 f16:3,0.01 = f16:0,-inf
    fma f32:4097 f32:4097 f32:-16785408 = f32:1
    fma f16:65,256 f16:65,256 f16:-4224,-65504 = f16:1,32
    min f32:1,NaN,-inf f32:2,3,0 = f32:1,3,-inf
    min u32:4294967295 u32:1 = u32:1
    max f32:1,3 f32:2,NaN = f32:2,3
    max i16:-1 i16:1 = i16:1
    clamp f32:-1,0.5,2,NaN f32:0,0,0,0 f32:1,1,1,1 = f32:0,0.5,1,0
    clamp i32:-9,9 i32:-2,-2 i32:3,3 = i32:-2,3
    saturate f32:-1,0.5,inf,NaN = f32:0,0.5,1,0
    floor f32:-0.5,1.5,-0 = f32:-1,1,-0
    ceil f32:-0.5,1.5 = f32:-0,2
    trunc f32:-1.5,1.5,1e30 = f32:-1,1,1e30
    round_even f32:0.5,1.5,2.5,-2.5 = f32:0,2,2,-2
    fract f32:1.25,-0.25,3 = f32:0.25,0.75,0
    mix f32:2,2,2 f32:6,6,6 f32:0,0.25,2 = f32:2,3,10
    mix f16:4096 f16:1 f16:1 = f16:1
    step f32:1,1,1 f32:0.5,1,2 = f32:0,1,1
    smoothstep f32:0,0,0,1 f32:4,4,4,1 f32:-1,1,5,1 = f32:0,0.15625,1,0
    sqrt f32:4,2,-1,-0 = f32:2,1.4142135,NaN,-0
    inverse_sqrt f32:4,0,inf = f32:0.5,inf,0
    exp f32:0,1,-inf,89 ~ f32:1,2.7182818,0,inf
    exp f16:11,11.1 = f16:59872,inf
    exp2 f32:10,-149,128 = f32:1024,1e-45,inf
    log f32:1,10,0,-1 ~ f32:0,2.3025851,-inf,NaN
    log2 f32:8,0.25,0 = f32:3,-2,-inf
    pow f32:2,9,0,2 f32:10,0.5,2,-2 = f32:1024,3,0,0.25
    sin f32:0,1,1000,inf ~ f32:0,0.84147098,0.82687954,NaN
    cos f32:0,1 ~ f32:1,0.54030231
    tan f32:0,1 ~ f32:0,1.5574077
    asin f32:0.5,-1,2 ~ f32:0.52359878,-1.5707963,NaN
    acos f32:0.5,-1,1 ~ f32:1.0471976,3.1415927,0
    atan f32:1,-inf ~ f32:0.78539816,-1.5707963
    atan2 f32:1,-1,1,0 f32:-1,-1,0,-1 ~ f32:2.3561945,-2.3561945,1.5707963,3.1415927
    sinh f32:1,-1e-10 ~ f32:1.1752012,-1e-10
    cosh f32:0,-1 ~ f32:1,1.5430806
    tanh f32:1,-100 ~ f32:0.76159416,-1
    asinh f32:1,-300 ~ f32:0.88137359,-6.3969324
    acosh f32:1,2,0 ~ f32:0,1.3169579,NaN
    atanh f32:0.5,1 ~ f32:0.54930614,inf
    ldexp f32:3,1,1,0 i32:2,-149,2147483647,5 = f32:12,1e-45,inf,0
    frexp_fraction f32:12,-1,0,1e-45 = f32:0.75,-0.5,0,0.5
    frexp_exponent f32:12,-1,0,1e-45 = i32:4,1,0,-148
    equal f32:0,NaN,1 f32:-0,NaN,2 = bool:1,0,0
    equal u32:4294967295,7 u32:4294967294,7 = bool:0,1
    equal bool:1,0 bool:1,1 = bool:1,0
    not_equal f32:0,NaN f32:-0,NaN = bool:0,1
    less f32:1,NaN,-0 f32:2,1,0 = bool:1,0,0
    less i32:-1 i32:0 = bool:1
    less u32:4294967295 u32:0 = bool:0
    less_equal f32:1,NaN,2 f32:1,NaN,1 = bool:1,0,0
    is_nan f16:NaN,inf,0 = bool:1,0,0
    is_inf f32:NaN,inf,-inf,3e38 = bool:0,1,1,0
    select bool:1,0 f32:1,NaN f32:NaN,4 = f32:1,4
    not bool:0,1 = bool:1,0
    not i32:0,5 = i32:-1,-6
    not u16:0 = u16:65535
    and i32:12,-1 i32:10,7 = i32:8,7
    and bool:1,1 bool:0,1 = bool:0,1
    or u32:12 u32:10 = u32:14
    xor i16:12,-1 i16:10,1 = i16:6,-2
    xor bool:1,1 bool:0,1 = bool:1,0
    shift_left i32:1,-1,1 i32:31,4,33 = i32:-2147483648,-16,2
    shift_left i16:1,1 i16:15,20 = i16:-32768,16
    shift_left u32:4294967295 u32:31 = u32:2147483648
    shift_right i32:-16,-1 i32:2,31 = i32:-4,-1
    shift_right u32:4294967295 u32:31 = u32:1
    shift_right u16:65535 u16:15 = u16:1
    mul_high u32:4294967295,65536 u32:4294967295,65536 = u32:4294967294,1
    mul_high i32:-1,-2147483648,-1 i32:1,-2147483648,-1 = i32:-1,1073741824,0
    bit_reverse u32:1,6 = u32:2147483648,1610612736
    bit_reverse i32:1,-1 = i32:-2147483648,-1
    bit_count i32:0,-1,11 = i32:0,32,3
    find_lsb i32:0,12,-2147483648 = i32:-1,2,31
    find_msb i32:0,-1,-2,2147483647 = i32:-1,-1,0,30
    find_msb u32:0,1,4294967295 = i32:-1,0,31
    leading_zeros i32:0,1,-1 = i32:32,31,0
    trailing_zeros u32:0,8,1 = i32:32,3,0
    extract_bits u32:43981,240 i32:4 i32:8 = u32:188,15
    extract_bits i32:43981,240 i32:4 i32:8 = i32:-68,15
    extract_bits i32:-5 i32:0 i32:32 = i32:-5
    extract_bits i32:-5 i32:32 i32:0 = i32:0
    extract_bits u32:4294967295 i32:28 i32:-1 = u32:15
    insert_bits u32:65535,0 u32:0,511 i32:4 i32:8 = u32:61455,4080
    insert_bits i32:1 i32:-5 i32:0 i32:32 = i32:-5
    insert_bits i32:1 i32:-1 i32:40 i32:3 = i32:1
    insert_bits i32:1 i32:-1 i32:31 i32:9 = i32:-2147483647
    convert f32:-1.9,1.9,3e9,NaN = i32:-1,1,2147483647,0
    convert f32:3e9,0.9 = u32:3000000000,0
    convert i32:-1 = u32:4294967295
    convert u32:4294967295,16777217 = f32:4294967296,16777216
    convert i16:-1 = u32:4294967295
    convert u16:65535 = i32:65535
    convert i32:2049,70000 = f16:2048,inf
    convert f32:-0,0.1,NaN = bool:0,1,1
    convert bool:0,1 = f16:0,1
    bitcast f32:1,-0 = u32:1065353216,2147483648
    bitcast i32:-1082130432 = f32:-1
    bitcast f16:1,-2 = i16:15360,-16384
    bitcast u16:31744,1 = f16:inf,5.9604645e-8
    narrow f32:0.1,65520,1e-8 = f16:0.099975586,inf,0
    narrow i32:40000 = i16:-25536
    widen i16:-1 = i32:-1
    widen u16:65535 = u32:65535
    relax f32:0.1 = f32:0.1
    dot f32:1,2,3 f32:4,-5,6 = f32:12
    length f32:3,4 = f32:5
    length f16:200,200,0 = f16:inf
    normalize f32:3,0,-4 = f32:0.6,0,-0.8
    cross f32:1,2,3 f32:4,5,7 = f32:-1,5,-3
    any bool:0,1 = bool:1
    any bool:0,0,0 = bool:0
    all bool:1,1 = bool:1
    all bool:1,1,0 = bool:0
    pack_unorm_2x16 f32:2,0.25 = u32:1073807359
    pack_snorm_2x16 f32:-2,1 = u32:2147450881
    pack_half_2x16 f32:1,-2 = u32:3221240832
    pack_unorm_4x8 f32:0,1,0.2,-1 = u32:3407616
    pack_snorm_4x8 f32:-1,1,0,0.25 = u32:536903553
    unpack_unorm_2x16 u32:65535 = f32:1,0
    unpack_snorm_2x16 u32:2147450880 = f32:-1,1
    unpack_half_2x16 u32:4227873792 = f32:1,-inf
    unpack_unorm_4x8 u32:3407616 = f32:0,1,0.2,0
    unpack_snorm_4x8 u32:8486784 = f32:-1,1,-1,0
";

fn vector(text: &str) -> Vector {
    let (scalar, lanes) = text.split_once(':').unwrap();
    let scalar = Scalar::from_name(scalar).unwrap();
    let lanes: Vec<u32> = lanes.split(',').map(|lane| scalar.lane_from_float(lane.parse().unwrap())).collect();
    Vector::from_lanes(scalar, &lanes)
}

#[test]
fn every_opcode_gives_its_known_values() {
    let mut untested = Alu::ALL.to_vec();
    for line in KNOWN.trim().lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [name, operands @ .., relation, expected] = &words[..] else { panic!("{line}") };
        let (op, expected) = (Alu::from_name(name).unwrap(), vector(expected));
        let operands: Vec<Vector> = operands.iter().copied().map(vector).collect();
        let types: Vec<VectorType> = operands.iter().map(|operand| operand.ty).collect();
        assert!(op.accepts(expected.ty, &types), "{line}");

        let found = op.evaluate(expected.ty, &operands);
        let agrees = |lane: usize| {
            let both_nan = found.float(lane).is_nan() && expected.float(lane).is_nan();
            both_nan || found.lanes[lane].abs_diff(expected.lanes[lane]) <= u32::from(*relation == "~")
        };
        assert!(found.ty == expected.ty && (0..4).all(agrees), "{line} gave {:?}", found.floats().collect::<Vec<_>>());
        untested.retain(|&other| other != op);
    }
    assert_eq!(untested, []);
}

#[test]
fn ill_typed_instructions_are_refused() {
    let [f32x2, f16x2, i16, u32] = ["f32:0,0", "f16:0,0", "i16:0", "u32:0"].map(|text| vector(text).ty);
    for (op, result, operands) in [
        (Alu::Add, f32x2, &[f32x2, f16x2][..]),
        (Alu::Add, f32x2, &[f32x2]),
        (Alu::Sin, u32, &[u32]),
        (Alu::Abs, u32, &[u32]),
        (Alu::And, f32x2, &[f32x2, f32x2]),
        (Alu::Cross, f32x2, &[f32x2, f32x2]),
        (Alu::BitCount, VectorType::I32, &[i16]),
        (Alu::Select, f32x2, &[VectorType::BOOL, f32x2, f32x2]),
        (Alu::Narrow, f32x2, &[f16x2]),
        (Alu::Bitcast, u32, &[i16]),
        (Alu::PackHalf2x16, u32, &[f16x2]),
        (Alu::ExtractBits, u32, &[u32, u32, u32]),
    ] {
        assert!(!op.accepts(result, operands), "{op} {operands:?}");
    }
}

/// Constant folding meets every value, so no formula may overflow or shift too far, even where GLSL defines nothing.
#[test]
fn every_accepted_type_gives_a_number_of_its_type_at_the_edges() {
    let edges = [0, 1, 31, 32, 0x7c00, 0x8000, 0x7f80_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let types = || Scalar::ALL.iter().flat_map(|&scalar| (1..=4).map(move |lanes| VectorType::new(scalar, lanes)));
    for (&op, main) in Alu::ALL.iter().flat_map(|op| types().map(move |main| (op, main))) {
        let operand_type = |index: usize| match (op.signature(), index) {
            (Signature::Select, 0) => main.with_scalar(Scalar::Bool),
            (Signature::Scale, 1) => main.with_scalar(Scalar::I32),
            _ if index >= op.vector_operands() => VectorType::I32,
            _ => main,
        };
        let operand_types: Vec<VectorType> = (0..op.arity()).map(operand_type).collect();
        for result in types().filter(|&result| op.accepts(result, &operand_types)) {
            for case in 0..edges.len().pow(op.arity().min(2) as u32) {
                let operand = |(index, &ty): (usize, &VectorType)| {
                    let edge = edges[(case / edges.len().pow(index as u32 % 2) + index / 2) % edges.len()];
                    Vector::from_fn(ty, |_| ty.scalar.lane_from_memory(edge))
                };
                let found = op.evaluate(result, &operand_types.iter().enumerate().map(operand).collect::<Vec<_>>());
                assert!(found.float(0).is_nan() || found == found.convert(result.scalar), "{op} on {main}");
            }
        }
    }
}
