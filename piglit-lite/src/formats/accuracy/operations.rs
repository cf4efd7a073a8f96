//! Every float operator and builtin, with the results that it may give.

use std::f64::consts::PI;

use super::bounds::*;
use super::interval::Interval;

#[derive(Clone, Copy)]
pub enum Reference {
    /// Lane by lane. A scalar argument serves every lane, and a missing one repeats the last.
    Lanes(fn([Interval; 3]) -> Interval),
    /// On all the scalars of each argument.
    Whole(fn([&[Interval]; 3]) -> Vec<Interval>),
}

pub struct Operation {
    pub name: &'static str,
    /// A letter for the result, then one for each argument: `g` a scalar or vector, `s` a scalar, `v` a vector,
    /// `c` three lanes, `m` a square matrix.
    pub signature: &'static str,
    /// Of the arguments `x`, `y` and `z`. `spare` has the type of `x`, and `exponent` is an `int` for each lane.
    pub expression: &'static str,
    pub reference: Reference,
}

macro_rules! operations {
    ($($name:literal $signature:literal $expression:literal $kind:ident $reference:expr;)*) => {
        pub static OPERATIONS: &[Operation] = &[$(Operation {
            name: $name,
            signature: $signature,
            expression: $expression,
            reference: Reference::$kind($reference),
        },)*];
    };
}

/// GLSL cannot spell it, so the `mod` of its expression is changed in the SSA.
pub const FREM: &str = "frem";

operations! {
    "add" "ggg" "x + y" Lanes |[x, y, _]| x + y;
    "subtract" "ggg" "x - y" Lanes |[x, y, _]| x - y;
    "multiply" "ggg" "x * y" Lanes |[x, y, _]| x * y;
    "divide" "ggg" "x / y" Lanes |[x, y, _]| x / y;
    "negate" "gg" "-x" Lanes |[x, ..]| -x;
    "radians" "gg" "radians(x)" Lanes |[x, ..]| x * (PI / 180.0);
    "degrees" "gg" "degrees(x)" Lanes |[x, ..]| x * (180.0 / PI);
    "sin" "gg" "sin(x)" Lanes |[x, ..]| wave(x, f64::sin);
    "cos" "gg" "cos(x)" Lanes |[x, ..]| wave(x, f64::cos);
    "tan" "gg" "tan(x)" Lanes |[x, ..]| wave(x, f64::sin) / wave(x, f64::cos);
    "asin" "gg" "asin(x)" Lanes |[x, ..]| asin(x);
    "acos" "gg" "acos(x)" Lanes |[x, ..]| acos(x);
    "atan" "gg" "atan(x)" Lanes |[x, ..]| atan(x);
    "atan2" "ggg" "atan(x, y)" Lanes |[x, y, _]| atan2(x, y);
    "sinh" "gg" "sinh(x)" Lanes |[x, ..]| sinh(x);
    "cosh" "gg" "cosh(x)" Lanes |[x, ..]| cosh(x);
    "tanh" "gg" "tanh(x)" Lanes |[x, ..]| sinh(x) / cosh(x);
    "asinh" "gg" "asinh(x)" Lanes |[x, ..]| log(x + sqrt(x * x + 1.0));
    "acosh" "gg" "acosh(x)" Lanes |[x, ..]| log(x + sqrt(((x + 1.0) * (x - 1.0)).or(x * x - 1.0)));
    "atanh" "gg" "atanh(x)" Lanes |[x, ..]| 0.5 * log((1.0 + x) / (1.0 - x));
    "pow" "ggg" "pow(x, y)" Lanes |[x, y, _]| exponential(y * logarithm(x, f64::log2), f64::exp2);
    "exp" "gg" "exp(x)" Lanes |[x, ..]| exp(x);
    "exp2" "gg" "exp2(x)" Lanes |[x, ..]| exponential(x, f64::exp2);
    "log" "gg" "log(x)" Lanes |[x, ..]| log(x);
    "log2" "gg" "log2(x)" Lanes |[x, ..]| logarithm(x, f64::log2);
    "sqrt" "gg" "sqrt(x)" Lanes |[x, ..]| sqrt(x);
    "inversesqrt" "gg" "inversesqrt(x)" Lanes |[x, ..]| inverse_sqrt(x);
    "abs" "gg" "abs(x)" Lanes |[x, ..]| x.exactly(f64::abs);
    "sign" "gg" "sign(x)" Lanes |[x, ..]| x.exactly(|x| if x == 0.0 { 0.0 } else { x.signum() });
    "floor" "gg" "floor(x)" Lanes |[x, ..]| x.exactly(f64::floor);
    "ceil" "gg" "ceil(x)" Lanes |[x, ..]| x.exactly(f64::ceil);
    "trunc" "gg" "trunc(x)" Lanes |[x, ..]| x.exactly(f64::trunc);
    "round" "gg" "round(x)" Lanes |[x, ..]| x.exactly(|x| (x - 0.5).ceil()).or(x.exactly(|x| (x + 0.5).floor()));
    "roundEven" "gg" "roundEven(x)" Lanes |[x, ..]| x.exactly(f64::round_ties_even);
    "fract" "gg" "fract(x)" Lanes |[x, ..]| x - x.exactly(f64::floor);
    "mod" "ggg" "mod(x, y)" Lanes |[x, y, _]| remainder(x, y, f64::floor);
    "mod_by_scalar" "vvs" "mod(x, y)" Lanes |[x, y, _]| remainder(x, y, f64::floor);
    "frem" "ggg" "mod(x, y)" Lanes |[x, y, _]| remainder(x, y, f64::trunc);
    "modf_fraction" "gg" "modf(x, spare)" Lanes |[x, ..]| x - x.exactly(f64::trunc);
    "modf_whole" "gg" "(modf(x, spare), spare)" Lanes |[x, ..]| x.exactly(f64::trunc);
    "min" "ggg" "min(x, y)" Lanes |[x, y, _]| x.combine(y, f64::min, 0.0);
    "max" "ggg" "max(x, y)" Lanes |[x, y, _]| x.combine(y, f64::max, 0.0);
    "clamp" "gggg" "clamp(x, y, z)" Lanes |[x, y, z]| clamp(x, y, z);
    "mix" "gggg" "mix(x, y, z)" Lanes |[x, y, z]| (x * (1.0 - z) + y * z).or(x + (y - x) * z);
    "step" "ggg" "step(x, y)" Lanes |[x, y, _]| x.combine(y, |edge, x| f64::from(x >= edge), 0.0);
    "smoothstep" "gggg" "smoothstep(x, y, z)" Lanes |[x, y, z]| smoothstep(x, y, z);
    "fma" "gggg" "fma(x, y, z)" Lanes |[x, y, z]| x * y + z;
    "frexp" "gg" "frexp(x, exponent)" Lanes |[x, ..]| fraction(x);
    "ldexp" "gg" "ldexp(frexp(x, exponent), exponent - 1)" Lanes |[x, ..]| fraction(x).combine(x, |_, x| x / 2.0, 0.0);

    "length" "sg" "length(x)" Whole |[x, ..]| vec![sqrt(squared_length(x))];
    "distance" "sgg" "distance(x, y)" Whole |[x, y, _]| vec![sqrt(squared_length(&zip(x, y, |x, y| x - y)))];
    "dot" "sgg" "dot(x, y)" Whole |[x, y, _]| vec![dot(x, y)];
    "cross" "ccc" "cross(x, y)" Whole
        |[x, y, _]| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| x[i] * y[j] - x[j] * y[i]).into();
    "normalize" "gg" "normalize(x)" Whole |[x, ..]| {
        zip(x, x, |lane, _| (lane / sqrt(squared_length(x))).or(lane * inverse_sqrt(squared_length(x))))
    };
    "faceforward" "gggg" "faceforward(x, y, z)" Whole |[x, y, z]| zip(x, x, |lane, _| by_sign(dot(z, y), lane, -lane));
    "reflect" "ggg" "reflect(x, y)" Whole |[x, y, _]| {
        // The factor of 2 may join the product at any point.
        let twice = (2.0 * dot(y, x)).or(dot(y, &zip(x, x, |i, _| 2.0 * i)));
        zip(x, y, |i, n| i - (twice * n).or(2.0 * (dot(y, x) * n)))
    };
    "refract" "gggs" "refract(x, y, z)" Whole |[x, y, z]| refract(x, y, z[0]);

    "matrixCompMult" "mmm" "matrixCompMult(x, y)" Lanes |[x, y, _]| x * y;
    "outerProduct" "mvv" "outerProduct(x, y)" Whole
        |[x, y, _]| y.iter().flat_map(|&y| x.iter().map(move |&x| x * y)).collect();
    "transpose" "mm" "transpose(x)" Whole |[x, ..]| (0..Matrix(x).size()).flat_map(|row| Matrix(x).row(row)).collect();
    "determinant" "sm" "determinant(x)" Whole |[x, ..]| vec![Matrix(x).determinant()];
    "inverse" "mm" "inverse(x)" Whole |[x, ..]| Matrix(x).inverse();
    "matrix_times_matrix" "mmm" "x * y" Whole |[x, y, _]| Matrix(x).times(y);
    "matrix_times_vector" "vmv" "x * y" Whole |[x, y, _]| Matrix(x).times(y);
    "vector_times_matrix" "vvm" "x * y" Whole |[x, y, _]| y.chunks(x.len()).map(|column| dot(x, column)).collect();
}

fn zip(x: &[Interval], y: &[Interval], lane: impl Fn(Interval, Interval) -> Interval) -> Vec<Interval> {
    x.iter().zip(y).map(|(&x, &y)| lane(x, y)).collect()
}

/// The first result of `frexp`, which is undefined for an infinity. A subnormal may or may not count as zero.
fn fraction(x: Interval) -> Interval {
    let is_one_number = x.low == x.high;
    if is_one_number { x.exactly(|x| libm::frexp(x).0) } else { x.anything() }
}

impl Operation {
    /// The sizes that its vectors and matrices may have.
    pub fn sizes(&self) -> std::ops::RangeInclusive<u8> {
        match self.signature {
            signature if signature.contains('c') => 3..=3,
            signature if signature.contains('g') => 1..=4,
            _ => 2..=4,
        }
    }

    /// What each scalar of the result may be.
    pub fn allowed(&self, arguments: &[Vec<Interval>]) -> Vec<Interval> {
        let arguments: [&[Interval]; 3] = std::array::from_fn(|index| &*arguments[index.min(arguments.len() - 1)]);
        match self.reference {
            Reference::Whole(reference) => reference(arguments),
            Reference::Lanes(reference) => (0..arguments[0].len())
                .map(|lane| reference(arguments.map(|lanes| lanes[lane % lanes.len()])))
                .collect(),
        }
    }
}
