//! Runs each polyfill, and the operation that it stands for, against plain Rust.

use std::sync::Arc;

use base::Scalar::{Bool, F32, I32, U32};
use base::{Alu, Scalar, Shape, Stage, TextureKind, TextureOp, TextureOperand};
use fastrand::Rng;
use glsl_compile::LowerPrecision;
use nir::Op;
use simulate::interpreter::{Filter, Level, Sampler, Texture, Wrap};

use super::Sampling;
use super::kernel::{self, Kernel, StandIn, arithmetic, constructor, stores};
use crate::backend::Mode;
use crate::case::{Case, Context, Outcome, fail};
use crate::compile::Source;
use crate::session::Unit;

/// The bits of one lane of `x` and `y`, and the scalars `offset` and `count`.
#[derive(Clone, Copy, Debug)]
struct Words {
    x: u32,
    y: u32,
    offset: u32,
    count: u32,
}

struct Row {
    name: &'static str,
    /// The values of `--polyfill` to run it with.
    lists: &'static [&'static str],
    /// The scalar types of `x` and `y`, and of the result.
    types: (Scalar, Scalar),
    expression: &'static str,
    /// The bits of one lane of the result.
    reference: fn(Words) -> u32,
}

macro_rules! rows {
    ($($name:literal $lists:tt $from:ident $to:ident $expression:literal $reference:expr;)*) => {
        &[$(Row { name: $name, lists: &$lists, types: ($from, $to), expression: $expression, reference: $reference },)*]
    };
}

static LANE_BY_LANE: &[Row] = rows! {
    "insert_bits" ["insert-bits=clamp", "insert-bits"] U32 U32 "bitfieldInsert(x, y, offset, count)" insert;
    "insert_bits" ["insert-bits=clamp", "insert-bits"] I32 I32 "bitfieldInsert(x, y, offset, count)" insert;
    "extract_bits" ["extract-bits=clamp", "extract-bits"] U32 U32 "bitfieldExtract(x, offset, count)"
        |w| extract(w, false);
    "extract_bits" ["extract-bits=clamp", "extract-bits"] I32 I32 "bitfieldExtract(x, offset, count)"
        |w| extract(w, true);
    "find_msb" ["", "first-leading-bit"] U32 I32 "findMSB(x)" |w| highest_bit(w.x);
    "find_msb" ["", "first-leading-bit"] I32 I32 "findMSB(x)" |w| highest_bit(if w.x >> 31 == 1 { !w.x } else { w.x });
    "find_lsb" ["", "first-trailing-bit"] U32 I32 "findLSB(x)" |w| highest_bit(w.x & w.x.wrapping_neg());
    "find_lsb" ["", "first-trailing-bit"] I32 I32 "findLSB(x)" |w| highest_bit(w.x & w.x.wrapping_neg());
    "leading_zeros" ["", "count-leading-zeros", "all"] U32 I32 "findMSB(x)" |w| w.x.leading_zeros();
    "leading_zeros" ["", "count-leading-zeros", "all"] I32 I32 "findMSB(x)" |w| w.x.leading_zeros();
    "trailing_zeros" ["", "count-trailing-zeros", "all"] U32 I32 "findLSB(x)" |w| w.x.trailing_zeros();
    "trailing_zeros" ["", "count-trailing-zeros", "all"] I32 I32 "findLSB(x)" |w| w.x.trailing_zeros();
    "bit_count" ["", "count-one-bits"] U32 I32 "bitCount(x)" |w| w.x.count_ones();
    "bit_count" ["", "count-one-bits"] I32 I32 "bitCount(x)" |w| w.x.count_ones();
    "bit_reverse" ["", "reverse-bits"] U32 U32 "bitfieldReverse(x)" |w| w.x.reverse_bits();
    "bit_reverse" ["", "reverse-bits"] I32 I32 "bitfieldReverse(x)" |w| w.x.reverse_bits();
    "mul_high" ["", "mul-high"] U32 U32 "(umulExtended(x, y, x, y), x)"
        |w| ((u64::from(w.x) * u64::from(w.y)) >> 32) as u32;
    "mul_high" ["", "mul-high"] I32 I32 "(imulExtended(x, y, x, y), x)"
        |w| ((i64::from(w.x as i32) * i64::from(w.y as i32)) >> 32) as u32;
    "sign" ["", "int-sign"] I32 I32 "sign(x)" |w| (w.x as i32).signum() as u32;
    "is_nan" ["", "isnan-isinf"] F32 Bool "isnan(x)" |w| f32::from_bits(w.x).is_nan().into();
    "is_inf" ["", "isnan-isinf"] F32 Bool "isinf(x)" |w| f32::from_bits(w.x).is_infinite().into();
    "saturate" ["", "saturate"] I32 F32 "clamp(FLOATS(x >> 16) / 16384.0, 0.0, 1.0)"
        |w| fixed(w.x >> 16).clamp(0.0, 1.0).to_bits();
    "mod" ["", "float-mod"] I32 F32 "mod(FLOATS(x >> 16), 8.0)" |w| ((w.x as i32 >> 16).rem_euclid(8) as f32).to_bits();
    "rem" ["", "float-rem"] I32 F32 "mod(FLOATS(x >> 16 | 1), 8.0)" |w| (((w.x as i32 >> 16 | 1) % 8) as f32).to_bits();
    "asinh" ["inverse-hyperbolic"] I32 F32 "round(asinh(FLOATS(x >> 26)) * 64.0)"
        |w| coarse(f32::asinh, w.x as i32 >> 26);
    "acosh" ["inverse-hyperbolic"] U32 F32 "round(acosh(FLOATS(x >> 26) + 2.0) * 64.0)"
        |w| coarse(|x| (x + 2.0).acosh(), (w.x >> 26) as i32);
    "atanh" ["inverse-hyperbolic"] I32 F32 "round(atanh(FLOATS(x >> 26) / 40.0) * 64.0)"
        |w| coarse(|x| (x / 40.0).atanh(), w.x as i32 >> 26);
    "frexp_exponent" ["", "frexp"] I32 I32 "(frexp(FLOATS(x >> 16), y), y)"
        |w| libm::frexpf((w.x as i32 >> 16) as f32).1 as u32;
    "frexp_fraction" ["", "frexp"] I32 F32 "frexp(FLOATS(x >> 16), y)"
        |w| libm::frexpf((w.x as i32 >> 16) as f32).0.to_bits();
    "ldexp" ["", "ldexp"] I32 F32 "ldexp(FLOATS(x >> 16), (y & 127) - 64)"
        |w| libm::ldexpf((w.x as i32 >> 16) as f32, (w.y & 127) as i32 - 64).to_bits();
};

/// Only on scalars. `PAIR` and `QUAD` are vectors of numbers from -2 to 2, made from the halves of `x` and `y`.
static PACKING: &[Row] = rows! {
    "pack_unorm_2x16" ["pack-normalized"] U32 U32 "packUnorm2x16(PAIR)" |w| pack(w, 2, 0.0, 65535.0);
    "pack_snorm_2x16" ["pack-normalized"] U32 U32 "packSnorm2x16(PAIR)" |w| pack(w, 2, -1.0, 32767.0);
    "pack_unorm_4x8" ["pack-normalized"] U32 U32 "packUnorm4x8(QUAD)" |w| pack(w, 4, 0.0, 255.0);
    "pack_snorm_4x8" ["pack-normalized"] U32 U32 "packSnorm4x8(QUAD)" |w| pack(w, 4, -1.0, 127.0);
    "unpack_unorm_2x16" ["pack-normalized"] U32 F32 "round(unpackUnorm2x16(x)[y & 1u] * 65535.0)"
        |w| f32::from((w.x >> (w.y % 2 * 16)) as u16).to_bits();
    "unpack_snorm_2x16" ["pack-normalized"] U32 F32 "round(unpackSnorm2x16(x)[y & 1u] * 32767.0)"
        |w| f32::from(((w.x >> (w.y % 2 * 16)) as i16).max(-32767)).to_bits();
    "unpack_unorm_4x8" ["pack-normalized"] U32 F32 "round(unpackUnorm4x8(x)[y & 3u] * 255.0)"
        |w| f32::from(w.x.to_le_bytes()[w.y as usize % 4]).to_bits();
    "unpack_snorm_4x8" ["pack-normalized"] U32 F32 "round(unpackSnorm4x8(x)[y & 3u] * 127.0)"
        |w| f32::from((w.x.to_le_bytes()[w.y as usize % 4] as i8).max(-127)).to_bits();
    "pack_half_2x16" ["pack-half"] F32 U32 "packHalf2x16(vec2(x, y))" |w| half(w.x) | half(w.y) << 16;
    "unpack_half_2x16" ["pack-half"] U32 F32 "unpackHalf2x16(x)[y & 1u]"
        |w| half::f16::from_bits((w.x >> (w.y % 2 * 16)) as u16).to_f32().to_bits();
};

/// The opcodes that GLSL cannot spell, with the one that their expression does.
const STAND_INS: [(Alu, Alu); 3] =
    [(Alu::LeadingZeros, Alu::FindMsb), (Alu::TrailingZeros, Alu::FindLsb), (Alu::Rem, Alu::Mod)];

const PRELUDE: &str = "#define HALVES(w) vec2(int(w << 16) >> 16, int(w) >> 16) / 16384.0
#define PAIR HALVES(x)
#define QUAD vec4(HALVES(x), HALVES(y))";

/// The places of the field, cut short at the end of the word.
fn field(Words { offset, count, .. }: Words) -> std::ops::Range<u32> {
    offset.min(32)..offset.saturating_add(count).min(32)
}

fn insert(w: Words) -> u32 {
    (0..32).map(|bit| (if field(w).contains(&bit) { w.y >> (bit - w.offset) } else { w.x >> bit } & 1) << bit).sum()
}

fn extract(w: Words, is_signed: bool) -> u32 {
    let bits: Vec<u32> = field(w).map(|bit| w.x >> bit & 1).collect();
    let fill = bits.last().copied().filter(|_| is_signed).unwrap_or(0);
    (0..32).map(|bit| bits.get(bit).copied().unwrap_or(fill) << bit).sum()
}

fn highest_bit(word: u32) -> u32 {
    word.checked_ilog2().unwrap_or(u32::MAX)
}

/// In steps of 1/64. The float tests under `--polyfill all` check the last bits.
fn coarse(function: fn(f32) -> f32, x: i32) -> u32 {
    (function(x as f32) * 64.0).round().to_bits()
}

/// The low half of a word, as a number from -2 to 2.
fn fixed(word: u32) -> f32 {
    f32::from(word as i16) / 16384.0
}

fn pack(Words { x, y, .. }: Words, lanes: u32, lowest: f32, scale: f32) -> u32 {
    let bits = 32 / lanes;
    let field =
        |word: u32| (fixed(word).clamp(lowest, 1.0) * scale).round_ties_even() as i32 as u32 & ((1 << bits) - 1);
    (0..lanes).zip([x, x >> 16, y, y >> 16]).map(|(lane, word)| field(word) << (lane * bits)).sum()
}

/// Every NaN becomes the plain one of its sign.
fn half(bits: u32) -> u32 {
    let number = f32::from_bits(bits);
    if number.is_nan() { bits >> 16 & 0x8000 | 0x7e00 } else { half::f16::from_f32(number).to_bits().into() }
}

pub fn cases(file: &str, sampling: Sampling) -> Vec<Case> {
    let sized = LANE_BY_LANE.iter().flat_map(|row| [(row, 1), (row, 3)]).chain(PACKING.iter().map(|row| (row, 1)));
    let mut cases = Vec::new();
    for (row, lanes) in sized {
        for &list in row.lists {
            let shape = Shape { scalar: row.types.0, rows: lanes, columns: 1 };
            let name = format!("{file}/{}/{shape}/{}", row.name, if list.is_empty() { "none" } else { list });
            cases.push(Case::new(name, move |context| row.run(context, shape, list, sampling)));
        }
    }
    cases.push(Case::new(format!("{file}/sample_clamped_to_edge"), sample_clamped_to_edge));
    cases
}

/// The first rows try each of these as the offset with each as the count.
const RANGES: [u32; 9] = [0, 1, 7, 16, 31, 32, 33, 1 << 31, u32::MAX];

fn words(random: &mut Rng, row: usize) -> Words {
    // Zero, all ones, infinity, and the floats where binary16 starts to be normal, overflows, and rounds to zero.
    const EDGES: [u32; 8] =
        [0, 0x7fff_ffff, 0x7f80_0000, 0x387f_f000, 0x477f_efff, 0x477f_f000, 0x3300_0000, 0x3f80_1000];
    let mut word = || match random.u8(..5) {
        0 => EDGES[random.usize(..EDGES.len())] ^ random.u32(..2) << 31,
        1 => (random.u32(..) | 1) >> random.u32(..32) << random.u32(..32),
        2 => !(random.u32(..) >> random.u32(..32)),
        3 => (random.f32() * 2_f32.powi(random.i32(-26..18))).to_bits(),
        _ => random.u32(..),
    };
    let (x, y) = (word(), word());
    let edges = RANGES.get(row / RANGES.len()).map(|&offset| (offset, RANGES[row % RANGES.len()]));
    let (offset, count) = edges.unwrap_or_else(|| (random.u32(..36), random.u32(..36)));
    Words { x, y, offset, count }
}

impl Row {
    fn run(&self, context: &mut Context<'_>, shape: Shape, list: &str, sampling: Sampling) -> Outcome {
        let (lanes, words_shape) = (shape.scalar_count(), shape.with_scalar(U32));
        let from_bits = if shape.scalar == F32 { "uintBitsToFloat".to_owned() } else { shape.to_string() };
        let to_bits = if self.types.1 == F32 { "floatBitsToUint".to_owned() } else { words_shape.to_string() };
        let [x, y] = [2, 2 + lanes].map(|first| constructor(words_shape, first));
        let body = format!(
            "int offset = int(IN(0)), count = int(IN(1));\n\
             {shape} x = {from_bits}({x}), y = {from_bits}({y});\n\
             {words_shape} result = {to_bits}({});\n{}",
            self.expression.replace("FLOATS", &shape.with_scalar(F32).to_string()),
            stores(words_shape),
        );
        let stand_in = STAND_INS.into_iter().find(|(meant, _)| meant.name() == self.name);
        let stand_in = stand_in.map(|(meant, written)| StandIn { written: Op::Alu(written), meant: Op::Alu(meant) });
        let kernel = Kernel { prelude: PRELUDE, storage: U32, body, outputs_per_row: lanes, stand_in };
        let program = kernel.link(context, 2 + 2 * lanes, |options| {
            (options.optimize, options.lower_precision) = (true, LowerPrecision::None);
            options.target.polyfills = list.parse().expect("the table names polyfills");
        })?;
        let has_opcode = arithmetic(&program).any(|(name, _)| name == self.name);
        if has_opcode != (list.is_empty() || list.ends_with("=clamp")) {
            return fail(format!(
                "`{}` is {} with --polyfill `{list}`",
                self.name,
                if has_opcode { "left" } else { "gone" }
            ));
        }

        let mut random = Rng::with_seed(sampling.seed);
        let inputs: Vec<Vec<Words>> = (0..RANGES.len().pow(2) + sampling.count)
            .map(|row| {
                let first = words(&mut random, row);
                (0..lanes)
                    .map(|_| Words { offset: first.offset, count: first.count, ..words(&mut random, row) })
                    .collect()
            })
            .collect();
        let row = |lanes: &Vec<Words>| {
            let operands = lanes.iter().map(|w| w.x).chain(lanes.iter().map(|w| w.y));
            [lanes[0].offset, lanes[0].count].into_iter().chain(operands).map(f64::from).collect()
        };
        kernel.run(context, &program, &inputs.iter().map(row).collect::<Vec<_>>(), |results| {
            for (&words, found) in inputs.iter().flatten().zip(results.concat()) {
                let (found, expected) = (found as u32, (self.reference)(words));
                let [as_found, as_expected] = [found, expected].map(f32::from_bits);
                let is_same_float = as_found == as_expected || as_found.is_nan() && as_expected.is_nan();
                if found != expected && !(self.types.1 == F32 && is_same_float) {
                    return fail(format!("{} on {words:x?} gave {found:#x}, not {expected:#x}", self.expression));
                }
            }
            Ok(())
        })
    }
}

/// A texture that repeats, with a darker second level, must read as its first level clamped to its edge.
fn sample_clamped_to_edge(context: &mut Context<'_>) -> Outcome {
    let vertex = "#version 300 es
        void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 0) * 4.0 - vec4(1, 1, 0, -1); }";
    let fragment = "#version 300 es
        uniform highp sampler2D picture;
        uniform highp vec2 place;
        out highp vec4 colour;
        void main() { colour = texture(picture, place + (gl_FragCoord.xy - 0.5) * 8.0); }";
    let sources =
        [(Stage::Vertex, vertex), (Stage::Fragment, fragment)].map(|(stage, text)| Source { stage, text: text.into() });
    let op = |kind| Op::Texture(TextureOp::new(kind).with(TextureOperand::Coordinate));
    let stand_in = StandIn { written: op(TextureKind::Sample), meant: op(TextureKind::SampleClampedToEdge) };
    let program = kernel::link(context, sources.into(), Some(stand_in), |_| {})?;
    context.execute(&program, |session| {
        let ramp = Level::from_fn([4, 2, 1], |[x, y, _]| [x as f32 / 3.0, y as f32, 1.0, 1.0].map(f32::to_bits));
        let texture = Arc::new(Texture::new(vec![ramp, Level::from_fn([2, 1, 1], |_| [0; 4])]));
        let sampler =
            Sampler { magnify: Filter::Linear, minify: Filter::Linear, wrap: [Wrap::Repeat; 3], ..Sampler::default() };
        session.units.insert(0, Unit { texture, sampler });
        for place @ [u, v] in [[0.0, 0.0], [1.0, 1.0], [-3.3, 0.5], [0.5, 7.1], [0.25, 0.375_f64]] {
            session.set_uniform("place", &place)?;
            session.clear([1, 1], [0.0; 4]);
            session.draw(Mode::Triangles, &[0, 1, 2])?;
            let expected = [(u * 4.0 - 0.5).clamp(0.0, 3.0) / 3.0, (v * 2.0 - 0.5).clamp(0.0, 1.0), 1.0, 1.0];
            let found = session.pixel([0, 0]).unwrap_or_default();
            if !found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.01) {
                return fail(format!("the sample at {place:?} is {found:?}, not {expected:?}"));
            }
        }
        Ok(())
    })
}
