//! Samplers that are lowp by default, and whose error of 1/256 is magnified.

use base::{Alu, IdVec, Precision, TextureKind, Value};
use nir::Op;

use super::expect::reach;
use super::report::number;
use super::{Finder, Kind};
use crate::guess::{Meaning, meaning_of};

/// The gain that puts a colour's error beyond doubt, and the one that is enough for data.
const LARGE_GAIN: f32 = 80.0;
const DATA_GAIN: f32 = 16.0;

/// How a value depends on a lowp sample.
#[derive(Clone, Copy)]
struct Dependence {
    sample: Value,
    meaning: Option<Meaning>,
    /// How many times the sample's error it has.
    gain: f32,
    /// Whether it is the difference of one sample and something else, which may leave little but the error.
    is_difference: bool,
}

/// Scaling by 255 recovers the byte that a texture holds.
fn is_byte(gain: f32) -> bool {
    (254.0..=257.0).contains(&gain)
}

impl Dependence {
    fn is_data(self) -> bool {
        self.meaning.is_some_and(Meaning::is_data)
    }
}

impl Finder<'_> {
    fn lowp_sample(&self, value: Value) -> Option<Dependence> {
        let Op::Texture(texture) = self.body[value].op else { return None };
        let is_filtered_compare = texture.has(base::TextureOperand::Reference);
        let gives_texel =
            self.body[value].ty.scalar.is_float() && texture.kind != TextureKind::Size && !is_filtered_compare;
        let origin = self.origin_of(value).filter(|it| it.kind.is_default() && it.precision == Precision::Low)?;
        let meaning = meaning_of(&origin.name).or_else(|| meaning_of(self.names_of(value)?.1.last()?));
        gives_texel.then_some(Dependence { sample: value, meaning, gain: 1.0, is_difference: false })
    }

    pub(super) fn check_samplers(&mut self) {
        let (body, wants_likely) = (self.body, self.wants(Kind::LowpSampler, false));
        let is_suspect = |it: &Dependence| wants_likely || it.is_data();
        if !self.wants(Kind::LowpSampler, true)
            || !body.values().any(|value| self.lowp_sample(value).is_some_and(|it| is_suspect(&it)))
        {
            return;
        }
        let mut dependences = IdVec::<Value, Option<Dependence>>::filled(None, body.len());
        for (value, inst) in body.insts() {
            let operands = body.operands(value).iter().enumerate();
            let dependents = operands.filter_map(|(position, &operand)| Some((position, dependences[operand]?)));
            let Some((position, strongest)) = dependents.clone().max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else {
                dependences[value] = self.lowp_sample(value).filter(is_suspect);
                continue;
            };
            let is_alone = dependents.count() == 1;
            let divisor = body.operands(value).get(1).and_then(|&divisor| dependences[divisor]);
            dependences[value] = match inst.op {
                Op::Texture(_) => self.lowp_sample(value).filter(is_suspect),
                Op::Shuffle(_) | Op::Phi => Some(strongest),
                Op::Alu(Alu::Div) if let Some(divisor) = divisor => self.check_divisor(value, divisor, is_alone),
                Op::Alu(op) => self.carry(value, op, position, strongest, is_alone),
                _ => None,
            };
        }
    }

    fn check_divisor(&mut self, value: Value, divisor: Dependence, is_alone: bool) -> Option<Dependence> {
        let operands = self.body.operands(value);
        let [dividend, range] = [0, 1].map(|at| self.expected.ranges.hull(self.body, operands[at]));
        let slope = dividend.magnitude() / range.least_magnitude().powi(2) * divisor.gain;
        let is_steep = slope.is_nan() || slope >= if divisor.is_data() { DATA_GAIN } else { LARGE_GAIN };
        let is_scalar = self.body[operands[1]].ty.lanes == 1;
        if is_steep && (divisor.meaning == Some(Meaning::Depth) || divisor.is_difference && is_alone && is_scalar) {
            self.flag_sampler(divisor, divisor.is_data(), value, "divides by it");
        }
        None
    }

    fn carry(
        &mut self,
        value: Value,
        op: Alu,
        position: usize,
        mut from: Dependence,
        is_alone: bool,
    ) -> Option<Dependence> {
        use Alu::*;
        let operands = self.body.operands(value);
        let partner = operands[(position + 1) % operands.len()];
        let other = self.expected.ranges.hull(self.body, partner);
        let is_scale = other.is_finite() && matches!(self.body[partner].op, Op::Constant(_) | Op::Load(_));
        let is_depth = from.meaning == Some(Meaning::Depth);
        match op {
            Sub | Add => from.is_difference = is_alone && (from.is_difference || op == Sub || other.low < 0.0),
            Neg | Select | Relax => {}
            Floor | RoundEven if is_byte(from.gain) => return None,
            SmoothStep if position == 2 => {
                let [low, high] = [0, 1].map(|at| self.expected.ranges.hull(self.body, operands[at]));
                from.gain /= Some((high - low).magnitude()).filter(|width| width.is_normal()).unwrap_or(1.0);
            }
            Abs | Min | Max | Clamp | Saturate | Mix | Length | Floor => from.is_difference = false,
            Mul | Dot | Pow if is_alone && is_scale && (op != Pow || position == 0) => from.gain *= reach(other),
            Mul | Dot => from.is_difference &= is_alone,
            Div => from.gain /= if other.is_point() { other.magnitude() } else { 1.0 },
            Less | LessEqual | Step if is_depth && !other.is_point() && is_alone => {
                self.flag_sampler(from, false, value, "compares it with a finer depth");
                return None;
            }
            _ => return None,
        }
        let is_decoded = is_byte(from.gain) && !is_depth;
        if matches!(op, Mul | Dot | Pow | Div | SmoothStep)
            && !is_decoded
            && from.gain >= if from.is_data() { DATA_GAIN } else { LARGE_GAIN }
        {
            let is_certain = from.is_data() && from.gain >= LARGE_GAIN;
            self.flag_sampler(from, is_certain, value, &format!("magnifies that {} times", number(from.gain)));
        }
        Some(from)
    }

    fn flag_sampler(&mut self, dependence: Dependence, is_certain: bool, user: Value, effect: &str) {
        let sample = dependence.sample;
        let Some(sampler) = self.origin_of(sample).filter(|_| self.wants(Kind::LowpSampler, is_certain)).cloned()
        else {
            return;
        };
        let message = |this: &Self| {
            format!("`{}` is lowp, so a sample may be off by 1/256, and {} {effect}", sampler.name, this.quote(user))
        };
        if let Some(finding) = self.flag_span(Kind::LowpSampler, self.body.source(sample).span, message) {
            finding.root = sampler.span;
            finding.culprits.push(sample);
        }
    }
}
