//! Arithmetic for a whole wave.
//!
//! The opcode table defines every value. The commonest opcodes also have a loop here that the compiler can vectorise,
//! and a test holds those to the table.

use base::{Alu, Scalar, Value, Vector, VectorType};

use super::Rounding;
use super::rounding::{NearestHalf, Round, Wide};
use super::wave::{Rows, Wave};

impl Wave<'_> {
    pub(super) fn long(&mut self, op: base::LongOp, value: Value) {
        let operands = self.program.module.body.operands(value);
        self.for_each_running(|wave, invocation| {
            let arguments = [operands[0], operands[operands.len() - 1]].map(|it| wave.vector(it, invocation));
            wave.result.set_lanes(invocation, op.evaluate(&arguments).lanes);
        });
    }

    pub(super) fn arithmetic(&mut self, op: Alu, value: Value) {
        let program = self.program;
        let body = &program.module.body;
        let (ty, operands) = (body[value].ty, body.operands(value));
        let operand_type = body[operands[0]].ty;
        let operand_rows = [0, 1, 2].map(|index| program.rows[operands[index.min(operands.len() - 1)]]);
        let mut batch = Batch {
            rows: &self.rows,
            operands: operand_rows,
            lanes: operand_type.lanes.into(),
            result: &mut self.result,
        };
        let rounding = program.rounding;
        let is_done = match (operand_type.scalar, ty.scalar) {
            (Scalar::F16, _) | (Scalar::F32, Scalar::F16) => match rounding == Rounding::default() {
                true => batch.floats(op, NearestHalf),
                false => batch.floats(op, rounding),
            },
            (Scalar::F32, _) => batch.floats(op, Wide),
            (scalar, _) => batch.words(op, scalar),
        };
        if is_done {
            return;
        }
        let mut arguments = [Vector { ty: VectorType::NONE, lanes: [0; 4] }; 4];
        self.for_each_running(|wave, invocation| {
            for (argument, &operand) in arguments.iter_mut().zip(operands) {
                *argument = wave.vector(operand, invocation);
            }
            wave.result.set_lanes(invocation, evaluate(op, ty, &arguments[..operands.len()], rounding).lanes);
        });
    }
}

/// The table rounds to the nearest. The same operation at 32 bits shows where that went away from zero.
fn evaluate(op: Alu, ty: VectorType, operands: &[Vector], rounding: Rounding) -> Vector {
    let nearest = op.evaluate(ty, operands);
    if !rounding.towards_zero || ty.scalar != Scalar::F16 || op == Alu::Bitcast {
        return nearest;
    }
    let widened: Vec<_> = operands.iter().map(|operand| Vector { ty: operand.ty.wide(), ..*operand }).collect();
    let exact = op.evaluate(ty.wide(), &widened);
    Vector::from_fn(ty, |lane| rounding.instead_of(nearest.float(lane) as f32, exact.float(lane) as f32).to_bits())
}

/// The standard one is a library call on plain x86-64.
#[inline]
pub(super) fn floor(value: f32) -> f32 {
    const NO_FRACTION_FROM: f32 = 8_388_608.0;
    let magnitude = value.abs();
    let nearest =
        if magnitude < NO_FRACTION_FROM { (magnitude + NO_FRACTION_FROM) - NO_FRACTION_FROM } else { magnitude };
    let nearest = nearest.copysign(value);
    if nearest > value { nearest - 1.0 } else { nearest }
}

#[inline]
fn saturate(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

struct Batch<'b> {
    rows: &'b Rows,
    operands: [[u32; 4]; 3],
    lanes: u32,
    result: &'b mut Rows,
}

impl Batch<'_> {
    #[inline]
    fn each_word(&mut self, formula: impl Fn(u32, u32, u32) -> u32) {
        for lane in 0..self.lanes {
            let row = |operand: usize| self.rows.row(self.operands[operand][lane as usize]);
            for (((result, &a), &b), &c) in self.result.row_mut(lane).iter_mut().zip(row(0)).zip(row(1)).zip(row(2)) {
                *result = formula(a, b, c);
            }
        }
    }

    #[inline]
    fn each_float(&mut self, formula: impl Fn(f32, f32, f32) -> f32) {
        self.each_word(|a, b, c| formula(f32::from_bits(a), f32::from_bits(b), f32::from_bits(c)).to_bits());
    }

    /// For a function that the table computes at 64 bits.
    fn each_double(&mut self, width: impl Round, function: fn(f64) -> f64) {
        self.each_float(|x, _, _| width.double(function(x.into())));
    }

    #[inline]
    fn each_test(&mut self, test: impl Fn(f32, f32) -> bool) {
        self.each_word(|a, b, _| test(f32::from_bits(a), f32::from_bits(b)).into());
    }

    /// Runs `op` on bools or integers, if it has a loop here.
    fn words(&mut self, op: Alu, scalar: Scalar) -> bool {
        let sign = if scalar.is_signed_int() { 1 << 31 } else { 0 };
        match op {
            Alu::Select => self.each_word(|condition, a, b| if condition != 0 { a } else { b }),
            Alu::And => self.each_word(|a, b, _| a & b),
            Alu::Or => self.each_word(|a, b, _| a | b),
            Alu::Not if scalar == Scalar::Bool => self.each_word(|a, _, _| a ^ 1),
            Alu::Add => self.each_word(|a, b, _| scalar.lane_from_int(a.wrapping_add(b).into())),
            Alu::Equal => self.each_word(|a, b, _| (a == b).into()),
            Alu::Less => self.each_word(|a, b, _| (a ^ sign < b ^ sign).into()),
            Alu::LessEqual => self.each_word(|a, b, _| (a ^ sign <= b ^ sign).into()),
            _ => return false,
        }
        true
    }

    /// Runs `op` on floats, if it has a loop here.
    fn floats(&mut self, op: Alu, width: impl Round) -> bool {
        let round = |value| width.single(value);
        match op {
            Alu::Narrow => self.each_float(|a, _, _| round(a)),
            Alu::Neg => self.each_float(|a, _, _| -a),
            Alu::Abs => self.each_float(|a, _, _| a.abs()),
            Alu::Add => self.each_float(|a, b, _| round(a + b)),
            Alu::Sub => self.each_float(|a, b, _| round(a - b)),
            Alu::Mul => self.each_float(|a, b, _| round(a * b)),
            Alu::Div => self.each_float(|a, b, _| round(a / b)),
            Alu::Sqrt => self.each_float(|a, _, _| round(a.sqrt())),
            Alu::InverseSqrt => self.each_double(width, |x| 1.0 / x.sqrt()),
            Alu::Exp => self.each_double(width, libm::exp),
            Alu::Exp2 => self.each_double(width, libm::exp2),
            Alu::Log => self.each_double(width, libm::log),
            Alu::Log2 => self.each_double(width, libm::log2),
            Alu::Sin => self.each_double(width, libm::sin),
            Alu::Cos => self.each_double(width, libm::cos),
            Alu::Pow => self.each_float(|x, y, _| width.double(libm::pow(x.into(), y.into()))),
            Alu::Min => self.each_float(|a, b, _| a.min(b)),
            Alu::Max => self.each_float(|a, b, _| a.max(b)),
            Alu::Clamp => self.each_float(|x, low, high| x.max(low).min(high)),
            Alu::Saturate => self.each_float(|x, _, _| saturate(x)),
            Alu::Floor => self.each_float(|x, _, _| floor(x)),
            Alu::Fract => self.each_float(|x, _, _| round(x - floor(x))),
            Alu::Mod => self.each_float(|x, y, _| round(x - round(y * floor(round(x / y))))),
            Alu::Mix => self.each_float(|x, y, t| round(round(x * round(1.0 - t)) + round(y * t))),
            Alu::Step => self.each_float(|edge, x, _| if x < edge { 0.0 } else { 1.0 }),
            Alu::SmoothStep => self.each_float(|low, high, x| {
                let t = saturate(round(round(x - low) / round(high - low)));
                round(round(t * t) * round(3.0 - 2.0 * t))
            }),
            Alu::Equal => self.each_test(|a, b| a == b),
            Alu::NotEqual => self.each_test(|a, b| a != b),
            Alu::Less => self.each_test(|a, b| a < b),
            Alu::LessEqual => self.each_test(|a, b| a <= b),
            Alu::Dot => self.dot(round),
            Alu::Length => self.length(round),
            Alu::Normalize => {
                self.length(round);
                // The first row holds the length, so it is the last to be replaced.
                for lane in (0..self.lanes).rev() {
                    self.result.words.copy_within(..self.rows.width, lane as usize * self.rows.width);
                    let numerators = self.rows.row(self.operands[0][lane as usize]);
                    for (result, &numerator) in self.result.row_mut(lane).iter_mut().zip(numerators) {
                        *result = round(f32::from_bits(numerator) / f32::from_bits(*result)).to_bits();
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn dot(&mut self, round: impl Fn(f32) -> f32) {
        let sums = self.result.row_mut(0);
        sums.fill((-0.0_f32).to_bits());
        for (&left, &right) in self.operands[0].iter().zip(&self.operands[1]).take(self.lanes as usize) {
            for ((sum, &a), &b) in sums.iter_mut().zip(self.rows.row(left)).zip(self.rows.row(right)) {
                *sum = round(f32::from_bits(*sum) + round(f32::from_bits(a) * f32::from_bits(b))).to_bits();
            }
        }
    }

    fn length(&mut self, round: impl Fn(f32) -> f32 + Copy) {
        self.dot(round);
        self.result.row_mut(0).iter_mut().for_each(|sum| *sum = round(f32::from_bits(*sum).sqrt()).to_bits());
    }
}
