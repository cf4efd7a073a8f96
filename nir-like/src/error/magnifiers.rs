//! The rows for operations that can turn a small error in an operand into a large one in the result.

use base::Alu;

use super::demands::Site;
use super::estimate::{Estimate, LARGEST, ROUNDING, Traits};
use super::extreme::HIGHEST_GROWING_POWER;
use super::terms::may_be_far;
use super::tolerance::{COLOUR_ERROR, Cause, Doubt, Signs, Tolerance};
use crate::Op;
use crate::ranges::Interval;

/// Dividing by this much magnifies an error no more than a colour can bear.
const SAFE_DIVISOR: f32 = 1.0 / 8.0;
/// A value that may be zero is taken to be this share of its size in the places that matter.
pub(super) const PRESUMED_SHARE: f32 = 1.0 / 4.0;
/// How far the edge of a cell may move, as a share of the cell.
const CELL_ERROR: f32 = 1.0 / 128.0;
/// From here on 16 bits have only a few values in each period, whatever uses the result.
const RUINOUS_PERIODS: f32 = 512.0;
/// How far an edge may move: as a share of the value's range, and of the threshold's distance from zero or that range's end.
const EDGE_SHIFT: f32 = 1.0 / 256.0;
const THRESHOLD_ERROR: f32 = 1.0 / 16.0;
/// Up to here `asin` and its kin have a slope of about 2.
const GENTLE_ARGUMENT: f32 = 0.9;
const HIGHEST_PLAIN_POWER: f32 = 64.0;
/// What is wrapped at this much is split into bytes or degrees, and may be many times as large.
const LARGE_MODULUS: f32 = 64.0;
/// The steepest slope of `smoothstep`, between edges that are 1 apart.
const RAMP_SLOPE: f32 = 1.5;

/// How small a range typically gets, and whether that is a guess.
fn least_of(range: Interval) -> (f32, bool) {
    match range.least_magnitude() {
        0.0 => (range.magnitude() * PRESUMED_SHARE, true),
        least => (least, false),
    }
}

/// To divide by a uniform is to apply a gain. Any other divisor may be tiny in just the places where the dividend is.
fn doubt_of_quotient(divisor: Traits) -> Doubt {
    if divisor.intersects(Traits::VARYING | Traits::SAMPLED) { Doubt::Relative } else { Doubt::Scaled }
}

impl Site<'_> {
    pub fn of_dividend(&self) -> Tolerance {
        let (result, divisor) = (self.result, self.operand(1));
        let least = divisor.typical.least_magnitude();
        let least = if self.is_constant(1) { least } else { least.max(divisor.size() * PRESUMED_SHARE) };
        let dividend = result.with_errors(result.absolute * least, result.relative);
        let dividend =
            dividend.with_ceiling(result.ceiling * divisor.proven.magnitude()).with_signs(self.ratio_signs());
        let is_area = divisor.traits & (Traits::PRODUCT | Traits::TUNABLE | Traits::VARYING | Traits::SAMPLED)
            == Traits::PRODUCT | Traits::TUNABLE;
        let dividend = if is_area { dividend.with_signs(Signs::OVER_AREA) } else { dividend };
        match divisor.proven.least_magnitude() < SAFE_DIVISOR && !self.is_constant(1) {
            // A quotient is off only where its divisor is small, and the range does not say how often that is.
            true => dividend.guessed_if(true).doubting(doubt_of_quotient(divisor.traits), self.here(Cause::Difference)),
            false => dividend,
        }
    }

    fn ratio_signs(&self) -> Signs {
        let &[a, b] = self.body.operands(self.value) else { return Signs::empty() };
        let [a, b] = [a, b].map(|side| &self.forward.estimates[side]);
        let is_varied = a.traits.intersects(Traits::VARYING | Traits::SAMPLED);
        let overflow_together = a.extreme.shares_input(b.extreme) && a.extreme.size.min(b.extreme.size) > LARGEST;
        let needs_large_divisor = a.size() * a.size() > LARGEST;
        if is_varied && (overflow_together || needs_large_divisor) { Signs::RATIO } else { Signs::empty() }
    }

    pub fn of_divisor(&self, position: usize, dividend: &Estimate) -> Tolerance {
        let (result, divisor) = (self.result, self.operand(position));
        let (least, is_guess) = least_of(divisor.typical);
        let demand =
            result.magnified_by(self.here(Cause::Divisor)).with_errors(result.relative * least, result.relative);
        // Dividing by infinity gives 0, which is right if the true quotient is too small to see.
        let root = dividend.extreme.size / result.absolute;
        let demand = demand.with_ceiling(if position == 0 { root * root } else { root }).with_signs(self.ratio_signs());
        self.unless_away_from_zero(demand.guessed_if(is_guess), divisor.proven, Cause::Divisor)
    }

    fn unless_away_from_zero(&self, demand: Tolerance, proven: Interval, cause: Cause) -> Tolerance {
        match proven.least_magnitude() < SAFE_DIVISOR {
            true => demand.doubting(Doubt::Relative, self.here(cause)),
            false => demand.without_scaling(),
        }
    }

    pub fn of_logarithm(&self) -> Tolerance {
        let (operand, slack) = (self.operand(0), self.slack());
        let (least, is_guess) = least_of(operand.typical);
        let demand = self.result.magnified_by(self.here(Cause::Divisor)).with_errors(slack * least, slack);
        self.unless_away_from_zero(
            demand.with_ceiling(f32::INFINITY).guessed_if(is_guess),
            operand.proven,
            Cause::Divisor,
        )
    }

    /// `normalize` divides by the length, and `atan(y, x)` does as much.
    pub fn of_direction(&self, position: usize) -> Tolerance {
        let vector = self.body.operands(self.value)[position];
        let (least, is_guess) = least_of(self.forward.typical.length(self.body, vector));
        let demand =
            self.result.magnified_by(self.here(Cause::Direction)).with_errors(self.slack() * least, self.slack());
        let proven = self.forward.proven.length(self.body, vector);
        self.unless_away_from_zero(demand.with_ceiling(f32::INFINITY).guessed_if(is_guess), proven, Cause::Direction)
    }

    pub fn of_root(&self) -> Tolerance {
        let (result, (least, is_guess)) = (self.result, least_of(self.own().typical));
        let demand = result.with_errors(2.0 * least * self.slack(), 2.0 * result.relative).guessed_if(is_guess);
        self.unless_rounded_below_zero(demand.with_ceiling(result.ceiling * result.ceiling))
    }

    /// A difference that should be just above zero may round to below it, where a root or a power is NaN.
    fn unless_rounded_below_zero(&self, demand: Tolerance) -> Tolerance {
        let operand = self.body.unrelaxed(self.body.operands(self.value)[0]);
        let is_difference = self.body[operand].op == Op::Alu(Alu::Sub) && self.operand(0).proven.low < 0.0;
        if is_difference { demand.doubting(Doubt::Relative, self.here(Cause::Power)) } else { demand }
    }

    /// A power multiplies the relative error of its base by its exponent.
    pub fn of_base(&self) -> Tolerance {
        let (result, exponent, here) = (self.result, self.operand(1), self.here(Cause::Power));
        let gain = exponent.size().max(1.0);
        let demand = result.magnified_by(here).with_errors(self.slack() / gain, result.relative / gain);
        let demand = demand.with_ceiling(result.ceiling.powf(exponent.typical.least_magnitude().recip()));
        let demand = self.unless_rounded_below_zero(demand.guessed_if(exponent.is_guessed()));
        // A power of a whole colour is a gamma, and one of a single number may be a highlight's.
        let may_be_high = !self.is_constant(1) && exponent.proven.high > HIGHEST_GROWING_POWER;
        match () {
            _ if may_be_high && self.body[self.value].ty.lanes == 1 => demand.doubting(Doubt::Any, here),
            // The several roundings on the way to its base add up to a visible error.
            _ if gain > HIGHEST_PLAIN_POWER => demand.doubting(Doubt::Any, here).suspect_if(true),
            _ if exponent.typical.low < 0.0 => demand.doubting(Doubt::Relative, here),
            _ => demand,
        }
    }

    /// An absolute error in an exponent is a relative one in the result.
    pub fn of_exponent(&self, position: usize) -> Tolerance {
        let result = self.result.without_scaling();
        // Where the result falls with the exponent's size, it falls faster than the rounding grows.
        let falls = self.own().size() <= 1.001 && self.result.doubt < Doubt::Relative;
        let relative = if falls { result.absolute * std::f32::consts::E } else { 0.0 };
        let ceiling = if self.operand(position).typical.high <= 0.0 { 32.0 } else { result.ceiling.ln().max(32.0) };
        result.magnified_by(self.here(Cause::Power)).with_errors(result.relative, relative).with_ceiling(ceiling)
    }

    /// The operand of a function that repeats is needed to an absolute error, however large it is.
    fn of_periodic(&self, error: f32, period: f32) -> Tolerance {
        let here = self.here(Cause::Periodic);
        let mut demand = self.result.without_scaling().magnified_by(here);
        if self.operand(0).size() >= RUINOUS_PERIODS * period {
            (demand.consumer, demand.is_guess) = (here, false);
        }
        demand.with_errors(error, 0.0).with_ceiling(f32::INFINITY)
    }

    pub fn of_angle(&self, op: Alu) -> Tolerance {
        let demand = self.of_periodic(self.slack(), 1.0);
        let is_safe = op != Alu::Tan && self.operand(0).proven.magnitude() * ROUNDING <= demand.absolute;
        if is_safe { demand } else { demand.doubting(Doubt::Any, self.here(Cause::Periodic)) }
    }

    pub fn of_steep_function(&self) -> Tolerance {
        let demand = self.result.with_errors(self.slack() / 2.0, 0.0).with_ceiling(f32::INFINITY);
        let is_cosine = self.operand(0).traits.contains(Traits::COSINE);
        match self.operand(0).proven.magnitude() <= GENTLE_ARGUMENT {
            true => demand,
            false => demand.doubting(Doubt::Any, self.here(Cause::Periodic)).suspect_if(is_cosine),
        }
    }

    pub fn of_whole_part(&self) -> Tolerance {
        // Where a whole step does not show, as in `floor(c * 255.0) / 255.0`, neither does crossing one.
        if (1.0..f32::INFINITY).contains(&self.slack()) && self.result.doubt == Doubt::None {
            return self.result.with_errors(self.slack(), 0.0);
        }
        let mut demand = self.of_periodic(CELL_ERROR, 1.0);
        (demand.consumer, demand.is_guess) = (self.here(Cause::Periodic), false);
        // Texels have few levels, which rarely lie near an edge.
        let is_decoded = self.operand(0).traits & (Traits::SAMPLED | Traits::VARYING) == Traits::SAMPLED;
        let demand = if is_decoded { demand.with_errors(0.25, 0.0) } else { demand };
        demand.doubting(Doubt::Any, self.here(Cause::Periodic))
    }

    /// The result jumps where it wraps, so no range makes this safe.
    pub fn of_wrapped(&self, period: f32) -> Tolerance {
        let demand = self.of_periodic(self.slack().min(period * CELL_ERROR), period);
        demand.doubting(Doubt::Any, self.here(Cause::Periodic)).suspect_if(period >= LARGE_MODULUS)
    }

    pub fn of_remainder(&self, position: usize) -> Tolerance {
        let (dividend, modulus) = (self.operand(0), self.operand(1));
        let demand = self.of_wrapped(modulus.size()).guessed_if(modulus.is_guessed());
        // What is wrapped by a uniform runs through an unknown number of periods.
        let demand = demand.suspect_if(modulus.traits.contains(Traits::TUNABLE));
        // An error in the modulus counts once for each time that it is taken away.
        let times = if position == 0 { 1.0 } else { (dividend.size() / modulus.size()).max(1.0) };
        demand.with_errors(demand.absolute / times, 0.0).guessed_if(position == 1 && dividend.is_guessed())
    }

    pub fn of_compared(&self, op: Alu, position: usize) -> Tolerance {
        let (own, other) = (self.operand(position), self.operand(position ^ 1));
        let is_equality = matches!(op, Alu::Equal | Alu::NotEqual);
        match (self.is_constant(position), self.is_constant(position ^ 1)) {
            (false, true) if is_equality && other.size() == 0.0 => self.of_zero_test(position),
            (false, true) => self.of_threshold(position, other.size()),
            (true, _) => self.of_threshold(position ^ 1, own.size()).with_ceiling(other.extreme.size),
            (false, false) => {
                let size = own.size().max(other.size());
                let demand = self.at_edge(size * EDGE_SHIFT).with_ceiling(other.extreme.size);
                // In a shadow test the two sides are nearly equal over whole surfaces.
                let sources = [own, other].map(|side| side.traits & (Traits::SAMPLED | Traits::VARYING));
                let is_depth_test = sources.contains(&Traits::SAMPLED) && sources.contains(&Traits::VARYING);
                let is_cone = (own.traits | other.traits).contains(Traits::COSINE);
                match is_depth_test || is_cone || is_equality {
                    true => demand.doubting(Doubt::Any, self.here(Cause::Edge)).suspect_if(is_depth_test || is_cone),
                    false => demand,
                }
            }
        }
    }

    /// Only the values near the threshold count, so the relative tolerance is theirs.
    pub fn of_threshold(&self, position: usize, threshold: f32) -> Tolerance {
        let size = self.operand(position).size();
        // A counter stops at its limit, so that is no threshold near the end of its range.
        let to_end = if self.ends_loop() { 0.0 } else { (size - threshold).abs() };
        // Cosines and depths crowd towards 1.
        let to_one = if threshold < 1.0 { 1.0 - threshold } else { 0.0 };
        let margins = [threshold, to_end, to_one].into_iter().filter(|&margin| margin > size * 1e-5);
        let error = margins.fold(size.max(threshold) * EDGE_SHIFT, |error, margin| error.min(margin * THRESHOLD_ERROR));
        let demand = self.at_edge(error).with_errors(error, (error / threshold).min(1.0));
        demand.with_ceiling(threshold)
    }

    /// To tell a value from exactly zero, nothing on the way to it may cancel or underflow.
    pub fn of_zero_test(&self, position: usize) -> Tolerance {
        self.of_threshold(position, 0.0).doubting(Doubt::Relative, self.here(Cause::Edge))
    }

    fn ends_loop(&self) -> bool {
        self.result.doubt == Doubt::Any && self.result.doubter.cause == Cause::LoopExit
    }

    fn at_edge(&self, error: f32) -> Tolerance {
        let ends_loop = self.ends_loop();
        let edge = Tolerance::within(error, self.here(if ends_loop { Cause::LoopExit } else { Cause::Edge }));
        // An edge that moves a little changes a few pixels, whatever is chosen there. But a loop may never end.
        if ends_loop { edge.doubting(Doubt::Any, edge.consumer) } else { edge }
    }

    /// `smoothstep` divides a difference by the distance between its edges.
    pub fn of_ramp(&self, position: usize) -> Tolerance {
        let (low, high, here) = (self.operand(0), self.operand(1), self.here(Cause::Edge));
        let (width, is_guess) = least_of(high.typical - low.typical);
        // The error is largest in the middle of the ramp, where nothing that follows is at its steepest.
        let error = self.slack().max(COLOUR_ERROR / 4.0) * width / RAMP_SLOPE;
        let farthest = low.size().max(high.size());
        // Nobody puts an edge at 1000 for something that stays below 1.
        let own = self.operand(position);
        let share = if position == 2 && may_be_far(own) { (own.size() / farthest).min(1.0) } else { 1.0 };
        let demand = self.result.without_scaling().magnified_by(here).with_errors(error * share, error / farthest);
        let demand = demand.guessed_if(share < 1.0);
        let ceiling = if position == 2 { farthest } else { f32::INFINITY };
        let demand = demand.with_ceiling(ceiling).guessed_if(is_guess || low.is_guessed() || high.is_guessed());
        let starts_at_zero = low.proven == Interval::point(0.0) || high.proven == Interval::point(0.0);
        match (high.proven - low.proven).least_magnitude() < SAFE_DIVISOR
            && !(self.is_constant(0) && self.is_constant(1))
        {
            true if starts_at_zero => demand.doubting(doubt_of_quotient(low.traits | high.traits), here),
            true => demand.doubting(Doubt::Any, here),
            false => demand,
        }
    }

    /// For the operand of a bit cast, an unpacking, a right shift or a bit field.
    pub fn of_bits(&self, op: Alu) -> Tolerance {
        let highest_read = match op {
            Alu::ShiftRight => self.operand(1).size(),
            Alu::ExtractBits => self.operand(1).size() + self.operand(2).size() - 1.0,
            Alu::Bitcast if self.own().grain == 1.0 && self.operand(0).grain == 1.0 && self.keeps_kind() => 0.0,
            _ => 31.0,
        };
        if highest_read < 16.0 {
            return self.of_discrete();
        }
        let here = self.here(Cause::Bits);
        // Half a rounding is enough to hold the operand wide, and no ground for blaming what it was computed from.
        Tolerance { relative: ROUNDING / 2.0, ..Tolerance::within(0.0, here) }.doubting(Doubt::Any, here)
    }

    /// Whether a bit cast only changes the signedness of an integer.
    fn keeps_kind(&self) -> bool {
        let operand = self.body.operands(self.value)[0];
        self.body[self.value].ty.scalar.is_int() && self.body[operand].ty.scalar.is_int()
    }

    /// A derivative is the difference between neighbouring pixels.
    pub fn of_derivative(&self) -> Tolerance {
        let here = self.here(Cause::Derivative);
        let demand = self.result.magnified_by(here).with_errors(self.slack(), 0.0).with_ceiling(f32::INFINITY);
        demand.guessed_if(true).doubting(Doubt::Any, here)
    }
}
