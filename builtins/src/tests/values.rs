//! The formulas, against known values and plain Rust.

use base::{Direction, Member, Scalar, Shape, Span, StructType, Type, Types};
use pretty_assertions::assert_eq;

use super::{LATEST, type_named};
use crate::{BinaryOp, Constant, UnaryOp, fold_binary, fold_call, fold_construct, fold_equal, fold_unary, resolve};
use crate::{Function, Parameter};

#[derive(Clone, Debug, PartialEq)]
struct Numbers(Shape, Vec<u32>);

impl Numbers {
    /// `vec2:1,2`.
    fn parse(text: &str) -> Self {
        let (name, lanes) = text.split_once(':').unwrap();
        let shape = type_named(name, &mut Types::default()).shape().unwrap();
        Self(shape, lanes.split(',').map(|lane| shape.scalar.lane_from_float(lane.parse().unwrap())).collect())
    }

    fn constant(&self) -> Constant<'_> {
        Constant { shape: self.0, lanes: &self.1 }
    }

    fn at(&self, column: usize, row: usize) -> f64 {
        self.0.scalar.lane_to_float(self.1[column * usize::from(self.0.rows) + row])
    }
}

fn call(name: &str, arguments: &[Numbers]) -> Option<Numbers> {
    let types: Vec<Type> = arguments.iter().map(|argument| Type::Numeric(argument.0)).collect();
    let call = resolve(name, &types, LATEST, &Types::default()).unwrap();
    let lanes = fold_call(call.function, arguments.iter().map(Numbers::constant))?;
    Some(Numbers(call.result.shape()?, lanes.to_vec()))
}

/// Each line is an operator, function or `new`, then the operands, `=` and the result.
fn check(lines: &str) {
    for line in lines.trim().lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [name, operands @ .., "=", expected] = &words[..] else { panic!("{line}") };
        let operands: Vec<Numbers> = operands.iter().copied().map(Numbers::parse).collect();
        let expected = Numbers::parse(expected);
        let lanes = match (&operands[..], UnaryOp::from_name(name), BinaryOp::from_name(name)) {
            ([operand], Some(op), _) => fold_unary(op, operand.constant()).to_vec(),
            ([left, right], _, Some(op)) => fold_binary(op, left.constant(), right.constant()).to_vec(),
            _ if *name == "new" => fold_construct(expected.0, operands.iter().map(Numbers::constant)).to_vec(),
            _ => call(name, &operands).unwrap().1,
        };
        let numbers =
            |lanes: &[u32]| lanes.iter().map(|&lane| expected.0.scalar.lane_to_float(lane)).collect::<Vec<_>>();
        assert_eq!(numbers(&lanes), numbers(&expected.1), "{line}");
    }
}

#[test]
fn operators() {
    check(
        "- mat2:1,2,3,-4 = mat2:-1,-2,-3,4
         + int:3 = int:3
         ~ uvec2:0,1 = uvec2:4294967295,4294967294
         ! bool:0 = bool:1
         - float:1 mat2:1,2,3,4 = mat2:0,-1,-2,-3
         / mat2:2,4,6,8 mat2:2,2,3,2 = mat2:1,2,2,4
         * mat2:1,2,3,4 float:2 = mat2:2,4,6,8
         * vec2:1,2 vec2:3,4 = vec2:3,8
         * mat2x3:1,2,3,4,5,6 vec2:1,10 = vec3:41,52,63
         * vec3:1,10,100 mat2x3:1,2,3,4,5,6 = vec2:321,654
         * mat2:1,2,3,4 mat3x2:1,0,0,1,1,1 = mat3x2:1,2,3,4,4,6
         % ivec2:7,9 int:4 = ivec2:3,1
         << uvec2:1,3 int:4 = uvec2:16,48
         >> ivec2:-8,8 uvec2:1,2 = ivec2:-4,2
         << int16_t:1 uint:15 = int16_t:-32768
         & int:6 ivec2:3,12 = ivec2:2,4
         | int:6 int:3 = int:7
         ^^ bool:1 bool:1 = bool:0
         > uint:4294967295 uint:1 = bool:1
         >= float:NaN float:1 = bool:0
         == mat2:0,2,3,4 mat2:-0,2,3,4 = bool:1
         == mat2:1,2,3,4 mat2:1,2,3,5 = bool:0
         != mat2:1,2,3,4 mat2:1,2,3,5 = bool:1
         != bvec2:1,0 bvec2:1,0 = bool:0",
    );
}

#[test]
fn constructors() {
    check(
        "new vec3:-1.5,2,3 = int:-1
         new mat2:5,6,7,8 = float:5
         new bool:1 = vec3:1,1,1
         new int:2 = mat2x3:2,0,0,0,2,0
         new float:0.5 ivec2:1,2 bvec3:1,0,0 = vec4:0.5,1,2,1
         new mat2:1,2,3,4 = ivec3:1,2,3
         new vec3:1,2,3 vec2:4,5 = mat2:1,2,3,4
         new vec4:1,2,3,4 = mat2:1,2,3,4
         new mat2:5,6,7,8 = mat3:5,6,0,7,8,0,0,0,1
         new mat2x3:1,2,3,4,5,6 = mat3x2:1,2,4,5,0,0",
    );
}

#[test]
fn functions() {
    check(
        "radians vec2:180,-90 = vec2:3.14159265,-1.57079633
         degrees float:0.78539816 = float:45
         clamp ivec3:-5,1,5 int:0 int:2 = ivec3:0,1,2
         mix vec2:1,2 vec2:3,4 bvec2:1,0 = vec2:3,2
         smoothstep float:0 float:4 vec2:1,2 = vec2:0.15625,0.5
         greaterThan ivec3:1,2,3 ivec3:2,2,2 = bvec3:0,0,1
         greaterThanEqual ivec3:1,2,3 ivec3:2,2,2 = bvec3:0,1,1
         length float:-3 = float:3
         normalize float:-3 = float:-1
         dot float:2 float:3 = float:6
         distance vec2:1,1 vec2:4,5 = float:5
         faceforward vec2:1,2 vec2:1,0 vec2:-1,0 = vec2:1,2
         faceforward vec2:1,2 vec2:1,0 vec2:0,1 = vec2:-1,-2
         reflect vec2:1,-1 vec2:0,1 = vec2:1,1
         refract vec2:0.5,-0.5 vec2:0,1 float:1 = vec2:0.5,-0.5
         refract vec2:3,-1 vec2:0,1 float:0.5 = vec2:1.5,-1
         refract vec2:0.8,-0.6 vec2:0,1 float:1.5 = vec2:0,0
         matrixCompMult mat2:1,2,3,4 mat2:2,2,3,3 = mat2:2,4,9,12
         outerProduct vec3:1,2,3 vec2:1,10 = mat2x3:1,2,3,10,20,30
         transpose mat2x3:1,2,3,4,5,6 = mat3x2:1,4,2,5,3,6
         floatBitsToUint float:1 = uint:1065353216
         bitfieldExtract uvec2:43981,240 int:4 int:8 = uvec2:188,15
         ldexp f16vec2:3,1 ivec2:2,16 = f16vec2:12,inf
         ldexp float16_t:3 int16_t:-1 = float16_t:1.5
         bitCount i16vec2:-1,5 = i16vec2:16,2
         findMSB i16vec2:-1,-32768 = i16vec2:-1,14
         findMSB uint16_t:65535 = int16_t:15
         findLSB u16vec2:0,8 = i16vec2:-1,3
         bitfieldReverse i16vec2:1,-2 = i16vec2:-32768,32767
         bitfieldExtract int16_t:240 int16_t:4 int16_t:4 = int16_t:-1
         bitfieldInsert uint16_t:1 uint16_t:3 int16_t:14 int16_t:2 = uint16_t:49153
         halfBitsToUint16 float16_t:1 = uint16_t:15360
         packFloat2x16 f16vec2:1,-2 = uint:3221240832
         unpackFloat2x16 uint:3221240832 = f16vec2:1,-2
         packInt2x16 i16vec2:-1,1 = int:131071
         unpack16 int:-65535 = i16vec2:1,-1
         unpack16 uint:4294901761 = u16vec2:1,65535
         dFdx vec2:1,2 = vec2:0,0",
    );
}

#[test]
fn functions_with_out_parameters_are_not_constant_but_give_their_values() {
    for (name, arguments, inputs, expected) in [
        ("modf", "float:-2.5 float:0", 1, "float:-0.5 float:-2"),
        ("frexp", "float:12 int:0", 1, "float:0.75 int:4"),
        ("frexp", "float16_t:0.125 int16_t:0", 1, "float16_t:0.5 int16_t:-2"),
        ("uaddCarry", "uvec2:4294967295,1 uvec2:2,0 uvec2:0,0", 2, "uvec2:1,1 uvec2:1,0"),
        ("usubBorrow", "uvec2:1,2 uvec2:2,2 uvec2:0,0", 2, "uvec2:4294967295,0 uvec2:1,0"),
        ("imulExtended", "int:-65536 int:196609 int:0 int:0", 2, "int:-4 int:-65536"),
    ] {
        let arguments: Vec<Numbers> = arguments.split(' ').map(Numbers::parse).collect();
        assert_eq!(call(name, &arguments), None);

        let types: Vec<Type> = arguments.iter().map(|argument| Type::Numeric(argument.0)).collect();
        let row = resolve(name, &types, LATEST, &Types::default()).unwrap().function;
        let parameters: &[Parameter] = &row.parameters[..inputs];
        assert!(parameters.iter().all(|parameter| parameter.direction == Direction::In));
        let lanes = fold_call(&Function { parameters, ..*row }, arguments[..inputs].iter().map(Numbers::constant));
        let expected: Vec<u32> = expected.split(' ').flat_map(|text| Numbers::parse(text).1).collect();
        assert_eq!(lanes.unwrap()[..], expected[..], "{name}");
    }
}

/// By expansion along the first column.
fn plain_determinant(matrix: &Numbers, rows: &[usize]) -> f64 {
    let column = usize::from(matrix.0.columns) - rows.len();
    let term = |(index, &row): (usize, &usize)| {
        let others: Vec<usize> = rows.iter().copied().filter(|&other| other != row).collect();
        matrix.at(column, row) * plain_determinant(matrix, &others) * if index % 2 == 0 { 1.0 } else { -1.0 }
    };
    if rows.is_empty() { 1.0 } else { rows.iter().enumerate().map(term).sum() }
}

#[test]
fn determinants_and_inverses_of_random_matrices() {
    let mut random = fastrand::Rng::with_seed(3);
    for size in (2..=4).cycle().take(90) {
        let lanes = (0..size * size).map(|_| f32::from(random.i8(-9..=9)).to_bits()).collect();
        let matrix = [Numbers(Shape { scalar: Scalar::F32, rows: size as u8, columns: size as u8 }, lanes)];
        let determinant = plain_determinant(&matrix[0], &[0, 1, 2, 3][..size]);
        assert_eq!(call("determinant", &matrix).unwrap().at(0, 0), determinant);

        let inverse = call("inverse", &matrix).unwrap();
        for (column, row) in (0..size * size).map(|cell| (cell / size, cell % size)).filter(|_| determinant != 0.0) {
            let product: f64 = (0..size).map(|k| matrix[0].at(k, row) * inverse.at(column, k)).sum();
            assert!((product - f64::from(column == row)).abs() < 1e-3, "{matrix:?}");
        }
    }
}

#[test]
fn aggregates_compare_each_member_by_its_own_type() {
    let types = &mut Types::default();
    let member = |ty| Member { name: "m".into(), ty, qualifiers: Default::default(), span: Span::NONE };
    let members = vec![member(Type::FLOAT), member(Type::INT)];
    let pair = Type::Struct(types.add_struct(StructType { name: "S".into(), members, block: None, span: Span::NONE }));
    let pairs = types.array(pair, base::ArrayLength::Fixed(2));
    let minus_zero = 1 << 31;
    assert!(fold_equal(types, pairs, &[0, 1, minus_zero, 0], &[0, 1, 0, 0]));
    assert!(!fold_equal(types, pairs, &[0, 1, 0, minus_zero], &[0, 1, 0, 0]));
}
