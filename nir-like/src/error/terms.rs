//! The rows for sums and differences. A term keeps the relative tolerance of its sum only if nothing cancels.

use base::{Alu, Value};

use super::demands::Site;
use super::estimate::{Estimate, Traits};
use super::magnifiers::PRESUMED_SHARE;
use super::tolerance::{Cause, Consumer, Doubt, Signs, Tolerance};
use crate::Op;
use crate::ranges::Interval;

/// How finely a constant must be resolved that is added to one side of a finite difference, or to a coordinate.
const PARTS_OF_A_DIFFERENCE_STEP: f32 = 64.0;
const PARTS_OF_A_COORDINATE_STEP: f32 = 4.0;

/// A larger typical size comes from the source, and the numbers can be left to judge it.
const LARGEST_PRESUMED: f32 = 256.0;

/// Whether two ranges hold numbers of opposite signs.
fn may_cancel(a: Interval, b: Interval) -> bool {
    a.low < 0.0 && b.high > 0.0 || a.high > 0.0 && b.low < 0.0
}

/// Whether it may be a place or a moment, which is far from zero although what matters about it is small.
pub(super) fn may_be_far(estimate: &Estimate) -> bool {
    let is_size_unknown = !estimate.proven.is_finite() && estimate.size() <= LARGEST_PRESUMED;
    is_size_unknown && !estimate.traits.intersects(Traits::SAMPLED | Traits::COSINE)
}

impl Site<'_> {
    pub fn of_term(&self, position: usize, is_subtraction: bool) -> Tolerance {
        let (a, b, result) = (self.operand(0), self.operand(1), self.result);
        let (own, other) = (self.operand(position), self.operand(position ^ 1));
        let signed = |range: Interval| if is_subtraction { -range } else { range };
        let cancels = may_cancel(a.typical, signed(b.typical));
        let mut term = result.with_errors(self.slack(), if cancels { 0.0 } else { result.relative });
        let overflow_together = cancels && a.extreme.shares_input(b.extreme);
        term.ceiling = if overflow_together { f32::INFINITY } else { result.ceiling + other.size() };
        if !cancels {
            // Where only texels and constants go in, their signs are as they seem.
            let may_hide_signs = (a.traits | b.traits).intersects(Traits::VARYING | Traits::GUESSED);
            if result.doubt == Doubt::Relative && may_hide_signs && may_cancel(a.proven, signed(b.proven)) {
                term = term.doubting(Doubt::Any, Consumer { cause: Cause::Difference, ..result.doubter });
            }
            if self.is_distance_to_an_edge(a, b) || self.is_distance_to_an_edge(b, a) {
                term = term.doubting(Doubt::Any, self.here(Cause::Difference));
            }
            return if self.is_constant(position ^ 1) { self.behind_guard(term, position) } else { term };
        }
        if result.consumer.cause == Cause::Colour {
            term.consumer = self.here(Cause::Difference);
        }
        // Nobody takes 2500 from something that stays below 1.
        if self.is_constant(position ^ 1) && may_be_far(own) && own.size() < other.size() {
            let size = other.size();
            term = term.with_errors(result.absolute * own.size() / size, 0.0).guessed_if(true);
        }
        self.where_it_cancels(term, is_subtraction)
    }

    /// For `x * scale + bias` where only what lies near zero counts, as for a cone or a clipping plane. The bias is there
    /// to cancel the product, and both may be large.
    fn is_distance_to_an_edge(&self, scaled: &Estimate, bias: &Estimate) -> bool {
        let is_cut_off = self.result.ceiling <= 1.0 || self.result.consumer.cause == Cause::Edge;
        is_cut_off
            && self.body[self.value].ty.lanes == 1
            && scaled.traits.contains(Traits::VARYING | Traits::PRODUCT)
            && !bias.traits.contains(Traits::VARYING)
            && may_be_far(scaled)
            && may_be_far(bias)
    }

    /// Whether it is a `dot` with a point such as `vec3(p, 1.0)`, which is the same thing in one operation.
    fn is_plane_equation(&self) -> bool {
        let ends_in_one = |&operand: &Value| {
            let point = self.body.unrelaxed(operand);
            let last = usize::from(self.body[point].ty.lanes) - 1;
            self.forward.proven[point][last] == Interval::point(1.0)
                && self.forward.estimates[point].traits.contains(Traits::VARYING)
                && may_be_far(&self.forward.estimates[point])
        };
        self.body[self.value].op == Op::Alu(Alu::Dot)
            && !self.is_constant(0)
            && !self.is_constant(1)
            && self.body.operands(self.value).iter().any(ends_in_one)
    }

    fn where_it_cancels(&self, term: Tolerance, is_subtraction: bool) -> Tolerance {
        let (a, b, result) = (self.operand(0), self.operand(1), self.result);
        let both = a.traits | b.traits;
        // `1.0 - x` is a weight, and the gain on a difference of colours is a contrast or a saturation.
        let is_weight = is_subtraction && a.proven == Interval::point(1.0) && !b.traits.contains(Traits::COSINE);
        let is_colour =
            self.body[self.value].ty.lanes >= 3 && both & (Traits::SAMPLED | Traits::VARYING) == Traits::SAMPLED;
        let is_magnified = match result.doubt {
            Doubt::None | Doubt::Any => false,
            Doubt::Scaled => is_subtraction && !is_weight && !is_colour,
            Doubt::Relative => true,
        };
        let is_difference = is_subtraction || a.extreme.shares_input(b.extreme);
        let is_offset = is_difference && self.body[self.value].ty.scalar.is_float() && may_be_far(a) && may_be_far(b);
        let mut term = match (is_magnified, is_offset) {
            (true, _) => term.doubting(Doubt::Any, Consumer { cause: Cause::Difference, ..result.doubter }),
            (false, true) => term.doubting(Doubt::Any, self.here(Cause::Difference)),
            (false, false) => return term,
        };
        let has_constant = self.is_constant(0) || self.is_constant(1);
        let is_divisor = result.doubter.cause == Cause::Divisor;
        let is_suspect = match both.intersects(Traits::VARYING | Traits::SAMPLED) {
            // The span between two limits, as in `far - near`, is wide.
            false => !has_constant && !is_divisor,
            true if has_constant => is_divisor && (!is_weight || b.traits.contains(Traits::PRODUCT)),
            true => !is_colour,
        };
        term.signs.set(Signs::SUSPECT, is_suspect || term.signs.contains(Signs::SUSPECT));
        if is_magnified && is_subtraction && a.extreme.shares_input(b.extreme) {
            term.signs |= Signs::DIFFERENCED;
        }
        term
    }

    /// A constant that keeps a divisor from zero does so at 16 bits too, and says nothing of the rest of the divisor.
    pub fn behind_guard(&self, demand: Tolerance, position: usize) -> Tolerance {
        let usual_error = demand.relative * self.operand(position).size() * PRESUMED_SHARE;
        match demand.consumer.cause == Cause::Divisor && !self.is_constant(position) && usual_error > demand.absolute {
            true => demand.with_errors(usual_error, demand.relative).guessed_if(true),
            false => demand,
        }
    }

    /// For the terms inside `dot`, `cross` and `fma`, which may have any signs.
    pub fn of_any_term(&self) -> Tolerance {
        let (result, cancels) = (self.result, self.own().typical.low < 0.0 && self.own().typical.high > 0.0);
        let term = result.with_errors(self.slack(), if cancels { 0.0 } else { result.relative });
        match result.doubt {
            _ if self.is_plane_equation() => term.doubting(Doubt::Any, self.here(Cause::Difference)),
            Doubt::Relative if self.own().proven.low < 0.0 => {
                term.doubting(Doubt::Any, Consumer { cause: Cause::Difference, ..result.doubter })
            }
            // A cosine is not a difference that anybody scales up.
            Doubt::Scaled => term.without_scaling(),
            _ => term,
        }
    }

    /// A small constant is added for a reason. Where errors may be magnified, the sum has to resolve it.
    #[inline]
    pub fn resolve_added_constant(&mut self) {
        let Tolerance { doubt: Doubt::Any, doubter, signs, .. } = self.result else { return };
        let (parts, consumer) = match doubter.cause {
            _ if signs.contains(Signs::DIFFERENCED) => {
                (PARTS_OF_A_DIFFERENCE_STEP, Consumer { cause: Cause::Difference, ..doubter })
            }
            Cause::Coordinate => (PARTS_OF_A_COORDINATE_STEP, doubter),
            _ => return,
        };
        let Some(position) = (0..2).find(|&position| self.is_constant(position)) else { return };
        // Beside what is never negative it keeps a value from zero, and matters only there.
        if self.operand(position ^ 1).proven.low != 0.0 {
            let step = Tolerance::within(self.operand(position).size() / parts, consumer);
            self.result.tighten(&step.for_size(self.own().size()));
        }
    }
}
