//! Keeps at 32 bits what is legal at 16 but known to go badly there.

use base::{Alu, AluFlags, HALF_MAX, HALF_MIN_NORMAL, IdVec, Scalar, Value, Vector, round_to_half};

use super::counters::Counting;
use super::{Width, Widths, hashes, roles};
use crate::analysis::{Loops, Uses};
use crate::ranges::{Interval, MEDIUMP_LIMIT, RangeTable};
use crate::{Body, InstFlags, Module, Op, Options, VariableId};

/// The lengths whose squares are normal 16-bit numbers, with room for rounding.
const SAFE_LENGTHS: Interval = Interval::new(0.02, 250.0);
/// `mod` loses as many bits as its quotient has.
const MOST_SAFE_QUOTIENT: f32 = 64.0;
/// `mix` from something no larger than a colour is off by no more than a colour's own rounding.
const MOST_SAFE_MIX_START: f32 = 4.0;
/// How much of the distance between the edges of a `smoothstep` their rounding may change.
const MOST_EDGE_ERROR: f64 = 0.25;
/// Each sweep follows a misfit once more round a loop or through an array.
const MOST_SWEEPS: usize = 4;

/// Why a value must not be narrowed on the way to its users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    None,
    /// It counts the rounds of a loop, and might stop growing or wrap short of the bound.
    Counter,
    /// It may be too small for 16 bits, like a guard against division by zero.
    Tiny,
    Huge,
}

enum Remedy {
    None,
    LongForm,
    StayWide,
}

#[derive(Default)]
pub(super) struct Traps {
    misfits: IdVec<Value, Misfit>,
    /// The worst entry of each constant table that has been read, and the worst that each private array is given.
    of_variables: IdVec<VariableId, Option<Misfit>>,
    /// The phis of loops that were judged before the values that later rounds give them.
    carried: Vec<Value>,
    ranges: RangeTable,
    loops: Loops,
}

impl Traps {
    /// Closes the open choices that a trap lies in.
    pub fn avoid(&mut self, module: &Module, uses: &Uses, options: &Options, widths: &mut Widths) {
        self.of_variables.clear();
        self.of_variables.resize(module.variables.len(), None);
        self.misfits.clear();
        self.misfits.resize(module.body.len(), Misfit::None);
        self.ranges.clear();
        self.loops = Loops::of(&module.body);
        for sweeps in 1..=MOST_SWEEPS {
            if self.sweep(module, uses, widths) || sweeps == MOST_SWEEPS {
                break;
            }
            roles::open_choices(module, options, widths);
        }
        widths.long_forms.sort_unstable();
    }

    /// One pass in program order. It is final unless a misfit flows back to something that it has passed.
    fn sweep(&mut self, module: &Module, uses: &Uses, widths: &mut Widths) -> bool {
        let (body, mut is_final) = (&module.body, true);
        self.carried.clear();
        for (value, inst) in body.insts() {
            if widths.of_values[value] != Width::Open {
                self.misfits[value] = match inst.op {
                    Op::Load(variable) => self.of_table(module, variable, inst.ty.scalar),
                    _ => body.as_constant(value).map_or(Misfit::None, misfit_of),
                };
                continue;
            }
            let operands = body.operands(value);
            let worst = operands.iter().map(|&operand| self.misfits[operand]).max().unwrap_or(Misfit::None);
            let own = match inst.op {
                Op::Phi if let Some(Counting { cycle, bound }) = Counting::of(body, &self.loops, uses, value) => {
                    let bound = bound.and_then(|bound| body.as_constant(bound));
                    let misfit = bound.map_or(Misfit::None, misfit_of).max(Misfit::Counter);
                    cycle.members.iter().for_each(|&step| self.misfits[step] = misfit);
                    misfit
                }
                Op::Phi => {
                    self.carried.extend(operands.iter().any(|&operand| operand > value).then_some(value));
                    if worst > Misfit::Counter { worst } else { Misfit::None }
                }
                Op::Load(variable) => self.of_variables[variable].unwrap_or(Misfit::None),
                Op::Store(variable) if self.misfits[operands[0]] > Misfit::Counter => {
                    let stored = Some(self.misfits[operands[0]]);
                    is_final &= stored <= self.of_variables[variable];
                    self.of_variables[variable] = self.of_variables[variable].max(stored);
                    worst
                }
                Op::Alu(Alu::ShiftLeft) if body.as_constant(operands[1]).is_none_or(|count| exceeds(count, 7.0)) => {
                    Misfit::Huge
                }
                _ if self.passes_on(body, value, worst) => worst,
                _ => Misfit::None,
            };
            self.misfits[value] = self.misfits[value].max(own);
            let meets_misfit = match (worst, inst.op) {
                (Misfit::Counter, Op::Alu(op)) => op.signature() == base::Signature::Test,
                _ => worst > Misfit::Counter,
            };
            let stays_wide = meets_misfit || self.misfits[value] != Misfit::None;
            hashes::keep_wide(body, widths, value);
            match if stays_wide { Remedy::StayWide } else { self.remedy(body, value) } {
                Remedy::StayWide => widths.of_values[value] = Width::Wide,
                Remedy::LongForm => widths.long_forms.push(value),
                Remedy::None => {}
            }
            if inst.op == Op::Alu(Alu::Div) {
                widths.long_forms.extend(self.length_that_may_vanish(body, operands[1]));
            }
        }
        let knows = |phi: Value, operand: Value| self.misfits[operand] <= self.misfits[phi].max(Misfit::Counter);
        is_final && self.carried.iter().all(|&phi| body.operands(phi).iter().all(|&operand| knows(phi, operand)))
    }

    fn of_table(&mut self, module: &Module, variable: VariableId, scalar: Scalar) -> Misfit {
        let Some(lanes) = &module.variables[variable].initializer else { return Misfit::None };
        let entries = lanes.iter().map(|&lane| misfit_of(&Vector::from_lanes(scalar, &[lane])));
        *self.of_variables[variable].get_or_insert_with(|| entries.max().unwrap_or(Misfit::None))
    }

    /// The plain length of a tiny vector is 0. That is as near as a colour needs, but no good as a divisor.
    fn length_that_may_vanish(&mut self, body: &Body, divisor: Value) -> Option<Value> {
        let length = if let Op::Shuffle(_) = body[divisor].op { body.operands(divisor)[0] } else { divisor };
        if body[length].op != Op::Alu(Alu::Length) || body[length].ty.scalar != Scalar::F32 {
            return None;
        }
        (!self.is_proven_safe(body, Alu::Normalize, body.operands(length))).then_some(length)
    }

    /// Whether the result may be as much of a misfit as the worst operand.
    fn passes_on(&self, body: &Body, value: Value, worst: Misfit) -> bool {
        use Alu::*;
        match (worst, body[value].op) {
            (_, Op::Alu(Relax)) => true,
            (Misfit::None | Misfit::Counter, _) => false,
            (_, Op::Shuffle(_) | Op::Store(_)) => true,
            (_, Op::Alu(Select | Neg | Abs | Convert | Add | Sub | Mul | Fma | Max | Min | Clamp | Mix | Dot)) => true,
            (Misfit::Huge, Op::Alu(Or | Xor | And | Not | ShiftLeft | Floor | Ceil | Trunc | RoundEven)) => true,
            (_, Op::Alu(Div)) => self.misfits[body.operands(value)[0]] == worst,
            _ => false,
        }
    }

    fn remedy(&mut self, body: &Body, value: Value) -> Remedy {
        let (inst, operands) = (&body[value], body.operands(value));
        match inst.op {
            _ if inst.flags.contains(InstFlags::FRAGILE) => Remedy::StayWide,
            Op::Alu(Alu::ShiftRight) if body.as_constant(operands[1]).is_none_or(|count| exceeds(count, 15.0)) => {
                Remedy::StayWide
            }
            Op::Alu(Alu::SmoothStep) if edges_misfit(body, operands[0], operands[1]) => Remedy::StayWide,
            Op::Alu(op) if op.is(AluFlags::FRAGILE) && inst.ty.scalar.is_float() => match op {
                _ if self.is_proven_safe(body, op, operands) => Remedy::None,
                Alu::Length | Alu::Normalize | Alu::Mix => Remedy::LongForm,
                _ => Remedy::StayWide,
            },
            _ => Remedy::None,
        }
    }

    fn is_proven_safe(&mut self, body: &Body, op: Alu, operands: &[Value]) -> bool {
        let ranges = &mut self.ranges;
        ranges.prove(body, &self.loops, operands[0]);
        match op {
            Alu::Length => (SAFE_LENGTHS.low..SAFE_LENGTHS.high).contains(&ranges.length(body, operands[0]).high),
            Alu::Normalize => ranges.length(body, operands[0]).is_within(SAFE_LENGTHS),
            Alu::Mix => ranges.hull(body, operands[0]).magnitude() <= MOST_SAFE_MIX_START,
            Alu::Mod | Alu::Rem => {
                ranges.prove(body, &self.loops, operands[1]);
                let least_divisor = ranges.hull(body, operands[1]).least_magnitude();
                ranges.hull(body, operands[0]).magnitude() < MOST_SAFE_QUOTIENT * least_divisor
            }
            _ => false,
        }
    }
}

pub(super) fn exceeds(constant: &Vector, limit: f64) -> bool {
    constant.floats().any(|x| x.abs() > limit)
}

fn misfit_of(constant: &Vector) -> Misfit {
    match constant.fits_16_bits() {
        true => Misfit::None,
        false if exceeds(constant, 1.0) => Misfit::Huge,
        false => Misfit::Tiny,
    }
}

/// Whether constants show that at 16 bits the distance between two edges may overflow, or round away.
fn edges_misfit(body: &Body, low: Value, high: Value) -> bool {
    match (body.as_constant(low), body.as_constant(high)) {
        (Some(low), Some(high)) => low.floats().zip(high.floats()).any(|(low, high)| {
            let (exact, rounded) = (high - low, round_to_half(round_to_half(high) - round_to_half(low)));
            let kept = if rounded.abs() < HALF_MIN_NORMAL { 0.0 } else { rounded };
            (kept - exact).abs() > MOST_EDGE_ERROR * exact.abs()
        }),
        (low, high) => low.or(high).is_some_and(|edge| exceeds(edge, HALF_MAX - MEDIUMP_LIMIT)),
    }
}
