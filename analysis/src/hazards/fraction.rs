//! Periodic functions of values so large that 16 bits leave them few fraction bits.

use base::{Alu, Span, TextureKind, TextureOp, TextureOperand, Value};
use nir::Op;
use nir::ranges::Interval;
use smallvec::SmallVec;

use super::expect::{Marks, reach};
use super::report::number;
use super::seeds::Seed;
use super::{Finder, Kind, is_relaxed};

/// Past this many periods, at most four steps are left in each.
pub const FEW_BITS: f32 = 257.0;
/// From this many periods on, at most two are.
const HARDLY_A_BIT: f32 = 512.0;
/// A 16-bit float holds every whole number up to this.
const EXACT_INTEGERS: f32 = 2048.0;
/// Bounds the walk back from an argument.
const MOST_CARRIERS: usize = 64;

/// An operation that repeats as its argument grows.
#[derive(Clone, Copy)]
pub struct Periodic {
    pub argument: Value,
    /// For an angle, one radian. It is 0 if unknown.
    pub period: f32,
    name: &'static str,
}

/// The distance between neighbouring 16-bit floats of this size.
pub fn half_step(magnitude: f32) -> f32 {
    (magnitude.log2().floor().max(-14.0) - 10.0).exp2()
}

impl Finder<'_> {
    /// It also recognises `x - floor(x)` and `x - y * floor(...)`.
    #[inline]
    pub(super) fn periodic(&self, value: Value, op: Alu) -> Option<Periodic> {
        let body = self.body;
        let least = |period| self.expected.ranges.hull(body, period).least_magnitude();
        let floor_of =
            |it: Value| matches!(body[it].op, Op::Alu(Alu::Floor | Alu::Trunc)).then(|| body.operands(it)[0]);
        let (period, name) = match (op, body.operands(value)) {
            (Alu::Fract | Alu::Sin | Alu::Cos | Alu::Tan, _) => (1.0, op.name()),
            (Alu::Mod, &[_, divisor]) => (least(divisor), "mod"),
            (Alu::Sub, &[x, whole]) if floor_of(body.unrelaxed(whole)) == Some(x) => (1.0, "fract"),
            (Alu::Sub, _) => (least(body.as_written_out_mod(value)?[1]), "mod"),
            _ => return None,
        };
        Some(Periodic { argument: body.operands(value)[0], period, name })
    }

    #[inline]
    pub(super) fn check_fraction(&mut self, value: Value, op: Alu) {
        let Some(periodic) = self.periodic(value, op) else { return };
        let limit = if periodic.period > 0.0 { periodic.period * FEW_BITS } else { f32::INFINITY };
        for (range, marks) in self.expected.lanes(self.body, periodic.argument) {
            let is_certain = !marks.contains(Marks::GUESSED);
            if marks.contains(Marks::REPORTED) {
                continue;
            } else if marks.contains(Marks::CLOCK) {
                return self.check_clock(value, periodic, is_certain);
            } else if reach(range) > limit {
                return self.check_large(value, periodic, is_certain);
            }
        }
        let marks = self.expected.marks(self.body, periodic.argument);
        if !marks.contains(Marks::REPORTED) && self.wants(Kind::FractionLoss, false) {
            self.check_wrapped_angle(value, periodic);
            self.check_scaled(value, periodic);
        }
    }

    /// A texture that scrolls with a clock repeats too.
    pub(super) fn check_sample(&mut self, value: Value, texture: TextureOp) {
        let coordinate = texture.get(TextureOperand::Coordinate, self.body.operands(value));
        if let Some(argument) = coordinate.filter(|_| texture.kind == TextureKind::Sample)
            && self.expected.marks(self.body, argument) & (Marks::CLOCK | Marks::REPORTED) == Marks::CLOCK
        {
            self.check_clock(value, Periodic { argument, period: 1.0, name: "texture" }, false);
        }
        if is_relaxed(self.body, value) && self.directives.has_ranges() {
            self.check_size(value);
        }
    }

    /// The values that carry a large number to `value`, which is the first; `None` if all keep their 32 bits.
    fn rounded_carriers(
        &self,
        value: Value,
        argument: Value,
        is_large: impl Fn(Interval, Marks) -> bool,
    ) -> Option<SmallVec<[Value; 8]>> {
        let (body, mut carriers, mut next) = (self.body, SmallVec::<[Value; 8]>::from_slice(&[value, argument]), 1);
        while let Some(&carrier) = carriers.get(next).filter(|_| next < MOST_CARRIERS) {
            let computes = matches!(body[carrier].op, Op::Alu(_) | Op::Shuffle(_) | Op::Phi);
            for &operand in body.operands(carrier).iter().filter(|&&operand| computes && operand < carrier) {
                let carries = self.expected.lanes(body, operand).any(|(range, marks)| is_large(range, marks));
                if carries && body.as_constant(operand).is_none() && !carriers.contains(&operand) {
                    carriers.push(operand);
                }
            }
            next += 1;
        }
        // Nothing can make `gl_FragCoord` of ES 1.00 more precise, and GPUs hand it over unrounded.
        carriers
            .retain(|carrier| !matches!(body[*carrier].op, Op::Load(id) if self.module.variables[id].span.is_none()));
        let rounds = |&carrier: &Value| {
            is_relaxed(body, carrier) && !matches!(body[carrier].op, Op::Texture(_) if carrier == value)
        };
        carriers.iter().any(rounds).then_some(carriers)
    }

    #[cold]
    fn check_clock(&mut self, value: Value, periodic: Periodic, is_certain: bool) {
        if !self.wants(Kind::FractionLoss, is_certain) {
            return;
        }
        let Some(carriers) = self.rounded_carriers(value, periodic.argument, |_, marks| marks.contains(Marks::CLOCK))
        else {
            return;
        };
        let is_clock = |&carrier: &Value| {
            matches!(self.seed_of(carrier), Some(Seed::Named(_))) && self.body[carrier].op.access().is_some()
        };
        let clock = carriers.iter().copied().find(is_clock).unwrap_or(periodic.argument);
        let root = self.origin_of(clock).map_or(Span::NONE, |origin| origin.span);
        let message = |this: &Self| {
            let (name, clock) = (periodic.name, this.quote(clock));
            format!(
                "`{name}` follows the clock {clock} at 16 bits, which moves in steps of 0.25 past 256, and of 1 past 1024"
            )
        };
        self.flag_fraction(value, &carriers, message, root, None);
    }

    /// Whoever wraps a uniform to one turn expects it to grow, whatever it is called.
    fn check_wrapped_angle(&mut self, value: Value, periodic: Periodic) {
        let (body, argument) = (self.body, periodic.argument);
        let is_uniform =
            matches!(body[argument].op, Op::Load(id) if self.module.variables[id].storage != base::Storage::Input);
        let is_unknown = self.expected.ranges[argument][0] == Interval::EVERYTHING;
        let is_turn = (periodic.period - std::f32::consts::TAU).abs() < 0.01;
        if is_uniform && is_unknown && is_turn && body[argument].ty.lanes == 1 {
            self.check_clock(value, periodic, false);
        }
    }

    /// An unknown number times a huge constant is large, unless the number is always tiny.
    fn check_scaled(&mut self, value: Value, periodic: Periodic) {
        let mut carriers = SmallVec::<[Value; 8]>::from_slice(&[value]);
        let least = periodic.period * EXACT_INTEGERS;
        if least > 0.0
            && !self.expected.ranges.hull(self.body, periodic.argument).is_finite()
            && let Some(factor) = self.huge_factor(periodic.argument, least, &mut carriers)
            && carriers.iter().any(|&carrier| is_relaxed(self.body, carrier))
        {
            let message = |this: &Self| {
                let (name, argument, step) = (periodic.name, this.quote(periodic.argument), number(half_step(factor)));
                format!("`{name}` gets {argument}, and near {} a 16-bit float moves in steps of {step}", number(factor))
            };
            self.flag_fraction(value, &carriers, message, Span::NONE, None);
        }
    }

    /// A factor of `value` that is known to be at least `least`. The way to it is added to `path`.
    fn huge_factor(&self, value: Value, least: f32, path: &mut SmallVec<[Value; 8]>) -> Option<f32> {
        const LONGEST_PATH: usize = 5;
        let (body, operands) = (self.body, self.body.operands(value));
        let scales = matches!(body[value].op, Op::Alu(Alu::Mul | Alu::Dot));
        if path.len() == LONGEST_PATH || !scales && !matches!(body[value].op, Op::Alu(Alu::Add | Alu::Sub | Alu::Relax))
        {
            return None;
        }
        path.push(value);
        let known = operands.iter().find(|&&operand| scales && self.expected.reach(body, operand) > 0.0);
        let factor = match known.map(|&operand| (operand, self.expected.reach(body, operand))) {
            Some((operand, factor)) if factor >= least => {
                path.extend(body.as_constant(operand).is_none().then_some(operand));
                Some(factor)
            }
            _ if scales => None,
            _ => operands.iter().find_map(|&operand| self.huge_factor(operand, least, path)),
        };
        factor.or_else(|| path.pop().and(None))
    }

    #[cold]
    fn check_large(&mut self, value: Value, periodic: Periodic, is_certain: bool) {
        let Periodic { argument, period, name } = periodic;
        let (limit, claimed) = (period * FEW_BITS, self.expected.reach(self.body, argument));
        let is_wanted = |this: &Self, size: f32| {
            size > limit && this.wants(Kind::FractionLoss, is_certain && size >= period * HARDLY_A_BIT)
        };
        let is_exact = claimed <= EXACT_INTEGERS && name == "mod" && self.is_whole(argument, 6);
        if !is_wanted(self, claimed) || is_exact {
            return;
        }
        let Some(carriers) = self.rounded_carriers(value, argument, |range, _| reach(range) > limit) else { return };
        let largest = self.largest_seen(argument, limit);
        if is_wanted(self, largest) {
            let message = |this: &Self| {
                let (largest, step) = (number(largest), number(half_step(largest)));
                let harm = match this.body[argument].precision.is_relaxed() {
                    true => format!("where a 16-bit float moves in steps of {step}"),
                    false => "and is computed from a value that was rounded to 16 bits".into(),
                };
                format!("`{name}` gets {}, which reaches {largest}, {harm}", this.quote(argument))
            };
            self.flag_fraction(value, &carriers, message, Span::NONE, Some(argument));
        }
    }

    fn flag_fraction(
        &mut self,
        value: Value,
        carriers: &[Value],
        message: impl FnOnce(&Self) -> String,
        root: Span,
        evidence: Option<Value>,
    ) {
        let is_sample = matches!(self.body[value].op, Op::Texture(_));
        if let Some(finding) = self.flag_span(Kind::FractionLoss, self.body.source(value).span, message) {
            finding.culprits.extend(carriers[usize::from(is_sample)..].iter().copied());
            (finding.root, finding.evidence) = (root, evidence);
        }
    }

    /// Whether it has no fraction to lose.
    fn is_whole(&self, value: Value, depth: u32) -> bool {
        use Alu::*;
        let body = self.body;
        let are_whole = |values: &[Value]| depth > 0 && values.iter().all(|&operand| self.is_whole(operand, depth - 1));
        match body[value].op {
            _ if !body[value].ty.scalar.is_float() => true,
            Op::Constant(_) => {
                body.as_constant(value).is_some_and(|constant| constant.floats().all(|x| x.fract() == 0.0))
            }
            Op::Alu(Floor | Ceil | Trunc | RoundEven | Step | Sign) => true,
            Op::Shuffle(_)
            | Op::Alu(Add | Sub | Mul | Neg | Abs | Min | Max | Mod | Dot | Relax | Convert | Select) => {
                are_whole(body.operands(value))
            }
            Op::Phi => self.loops.counter(value).is_some_and(|counter| {
                counter.steady_step().is_some_and(|step| step.op != Div && are_whole(&[counter.start, step.amount]))
            }),
            _ => false,
        }
    }
}
