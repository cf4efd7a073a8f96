//! Holds a value's estimate against its tolerance.

use base::{Scalar, Value, Vector, round_to_half};

use super::estimate::{Estimate, LARGEST, ROUNDING, SMALLEST, Traits};
use super::tolerance::{Cause, Consumer, Doubt, Signs, Tolerance};
use crate::ranges::Interval;

/// How many times too large an error must be for a warning. A colour is then off by 16/255, or by 48/255.
const LIKELY_HARM: f32 = 8.0;
const CERTAIN_HARM: f32 = 24.0;
/// For an error that shows only near an edge or a pole.
const CERTAIN_LOCAL_HARM: f32 = 64.0;
/// A float that comes from a default-mediump integer narrows if it is proven to stay below this.
const WHOLE_NUMBERS: f32 = 1.0 / ROUNDING;

/// A value in which an error of this size is harmless is expected to be in the thousands.
const SLACK_OF_A_HUGE_VALUE: f32 = 64.0;

/// In the order in which they are preferred as the explanation of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The operation is harmless, but it would have to round an operand that is at risk.
    Operand,
    /// It is mediump only by the language's default for integers, and its range is not proven.
    Unvouched,
    /// An inner step of the builtin may overflow or cancel.
    Formula,
    Rounding,
    /// Some of the bits that a later operation reads are gone.
    LostBits,
    Underflow,
    /// A float becomes infinite, or an integer wraps.
    Overflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Nothing proves it safe.
    Possible,
    Likely,
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Risk {
    pub fault: Fault,
    pub confidence: Confidence,
    /// The use that shows the fault.
    pub consumer: Consumer,
    /// Whether the typical ranges show some harm. If not, there is only a doubt.
    pub is_measured: bool,
    /// The constant or builtin input that the instruction rounds, if the fault is not in its result.
    pub operand: Option<Value>,
}

impl Risk {
    #[inline]
    pub(super) fn possible(fault: Fault, consumer: Consumer) -> Self {
        Self { fault, confidence: Confidence::Possible, consumer, is_measured: false, operand: None }
    }

    #[inline]
    pub(super) fn measured(fault: Fault, confidence: Confidence, consumer: Consumer) -> Self {
        Self { confidence, is_measured: true, ..Self::possible(fault, consumer) }
    }

    #[inline]
    fn with_confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// The one that a warning or an explanation should name.
    #[inline]
    pub(super) fn graver(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        // Among mere doubts, a rounding names the use.
        let names_use =
            |risk: &Self| !risk.is_measured && risk.confidence == Confidence::Possible && risk.fault == Fault::Rounding;
        let rank = |risk: &Self| (risk.confidence, risk.is_measured, names_use(risk), risk.fault);
        Some(Self { is_measured: a.is_measured || b.is_measured, ..if rank(&b) > rank(&a) { b } else { a } })
    }
}

fn certain_unless(is_guess: bool) -> Confidence {
    if is_guess { Confidence::Likely } else { Confidence::Certain }
}

fn confidence_in(harm: f32, cause: Cause, is_guess: bool) -> Confidence {
    let is_local = matches!(cause, Cause::Divisor | Cause::Edge | Cause::LoopExit);
    match harm {
        _ if harm < LIKELY_HARM => Confidence::Possible,
        _ => certain_unless(is_guess || harm < if is_local { CERTAIN_LOCAL_HARM } else { CERTAIN_HARM }),
    }
}

/// How a value comes to be mediump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrival {
    Computed,
    /// It is moved from something that is mediump too, or computed from something that is too large already.
    Inherited,
    /// It is moved from something highp.
    Narrowed,
}

/// The risk in giving a number 16 bits.
#[inline]
pub(super) fn of_number(scalar: Scalar, estimate: &Estimate, tolerance: &Tolerance, arrival: Arrival) -> Option<Risk> {
    if !scalar.is_float() {
        return of_integer(scalar, estimate, tolerance);
    }
    let is_unvouched = estimate.traits.contains(Traits::UNVOUCHED) && estimate.proven.magnitude() > WHOLE_NUMBERS;
    let mut risk = is_unvouched.then(|| Risk::possible(Fault::Unvouched, tolerance.consumer));
    if estimate.extreme.size > LARGEST {
        risk = Risk::graver(risk, overflow(estimate, tolerance, arrival));
    } else if is_scaled_down(estimate, tolerance) {
        let confidence =
            if tolerance.signs.contains(Signs::OVER_AREA) { Confidence::Likely } else { Confidence::Possible };
        risk =
            Risk::graver(risk, Some(Risk::possible(Fault::Overflow, tolerance.consumer).with_confidence(confidence)));
    }
    if tolerance.absolute < SMALLEST || tolerance.doubt >= Doubt::Relative {
        risk = Risk::graver(risk, underflow(estimate, tolerance));
    }
    if tolerance.relative < ROUNDING || tolerance.doubt == Doubt::Any {
        risk = Risk::graver(risk, rounding(estimate, tolerance));
    }
    risk
}

/// Whether what becomes of a product says that several of its factors are large at once.
#[inline]
fn is_scaled_down(estimate: &Estimate, tolerance: &Tolerance) -> bool {
    let is_shrunk = (SLACK_OF_A_HUGE_VALUE..f32::INFINITY).contains(&tolerance.absolute);
    (is_shrunk || tolerance.signs.contains(Signs::OVER_AREA))
        && estimate.traits.contains(Traits::PRODUCT)
        && estimate.proven.magnitude() > LARGEST
        && tolerance.ceiling > LARGEST
}

fn overflow(estimate: &Estimate, tolerance: &Tolerance, arrival: Arrival) -> Option<Risk> {
    let saturates = tolerance.ceiling <= LARGEST;
    if estimate.size() > LARGEST {
        let risk = Risk::measured(Fault::Overflow, certain_unless(estimate.is_guessed()), tolerance.consumer);
        return (!saturates || arrival == Arrival::Computed).then_some(risk);
    }
    let has = |traits| estimate.traits.contains(traits);
    let is_squared_distance = has(Traits::SQUARED) && (has(Traits::FAR) || arrival == Arrival::Narrowed);
    let confidence = match saturates {
        // A lamp's falloff ends at once where it overflows, which shows if the lamp is bright.
        true if is_squared_distance && tolerance.consumer.cause == Cause::Divisor => Confidence::Likely,
        true if has(Traits::SQUARED) && tolerance.consumer.cause == Cause::Divisor => Confidence::Possible,
        true => return None,
        false if has(Traits::SQUARED | Traits::FAR) && arrival == Arrival::Narrowed => Confidence::Certain,
        false if is_squared_distance || estimate.proven.is_finite() => Confidence::Likely,
        false if has(Traits::SQUARED) && tolerance.signs.contains(Signs::RATIO) => Confidence::Likely,
        false => Confidence::Possible,
    };
    Some(Risk::possible(Fault::Overflow, tolerance.consumer).with_confidence(confidence))
}

fn underflow(estimate: &Estimate, tolerance: &Tolerance) -> Option<Risk> {
    let (least, flushed) = (estimate.typical.least_magnitude(), estimate.size().min(SMALLEST));
    // What merely passes through zero is tiny in too few places.
    let gets_tiny = estimate.size() < SMALLEST || least > 0.0 && least < SMALLEST;
    if gets_tiny && flushed > tolerance.absolute {
        let is_guess = estimate.is_guessed() && estimate.proven.least_magnitude() == 0.0;
        let confidence = confidence_in(flushed / tolerance.absolute, Cause::Colour, is_guess);
        return Some(Risk::measured(Fault::Underflow, confidence, tolerance.consumer));
    }
    let may_vanish = estimate.traits.contains(Traits::PRODUCT) && tolerance.doubt == Doubt::Relative;
    let is_likely = matches!(tolerance.doubter.cause, Cause::Divisor | Cause::Difference)
        && estimate.traits.contains(Traits::SQUARED | Traits::SAMPLED);
    let confidence = if is_likely { Confidence::Likely } else { Confidence::Possible };
    may_vanish.then(|| Risk::possible(Fault::Underflow, tolerance.doubter).with_confidence(confidence))
}

fn rounding(estimate: &Estimate, tolerance: &Tolerance) -> Option<Risk> {
    if estimate.is_exact_up_to(estimate.proven.magnitude()) {
        return None;
    }
    let is_clock = estimate.traits.intersects(Traits::CLOCK | Traits::PERHAPS_CLOCK);
    let is_exact = estimate.is_exact_up_to(estimate.size()) && !is_clock;
    let Tolerance { consumer, doubter, .. } = *tolerance;
    let measured = (tolerance.harm() > 1.0 && !is_exact).then(|| {
        let holds_at_any_size =
            matches!(consumer.cause, Cause::Sum | Cause::Power) || tolerance.signs.contains(Signs::DIFFERENCED);
        let is_guess = tolerance.is_guess || estimate.is_guessed() && !holds_at_any_size;
        let confidence = confidence_in(tolerance.harm(), consumer.cause, is_guess);
        Risk::measured(Fault::Rounding, confidence, consumer)
    });
    if tolerance.doubt != Doubt::Any {
        return measured.or(Some(Risk::possible(Fault::Rounding, consumer)));
    }
    let doubted = match doubter.cause {
        // A clock outgrows any tolerance.
        _ if is_clock && doubter.cause >= Cause::Difference && tolerance.ceiling > LARGEST => {
            Risk::measured(Fault::Rounding, certain_unless(!estimate.traits.contains(Traits::CLOCK)), doubter)
        }
        _ => {
            Risk::possible(Fault::Rounding, doubter).with_confidence(confidence_in_doubt(estimate, tolerance, is_exact))
        }
    };
    Risk::graver(measured, Some(doubted))
}

/// Where the ranges show no harm, a warning can still rest on what a value is made from and what it feeds.
fn confidence_in_doubt(estimate: &Estimate, tolerance: &Tolerance, is_exact: bool) -> Confidence {
    use Cause::*;
    let (has, cause) = (|traits| estimate.traits.contains(traits), tolerance.doubter.cause);
    let is_likely = match cause {
        _ if has(Traits::DATA) && cause >= Divisor => return Confidence::Certain,
        Position | Depth => true,
        _ if is_exact => false,
        _ if tolerance.signs.contains(Signs::SUSPECT) => true,
        Coordinate if has(Traits::VARYING | Traits::GUESSED) => true,
        Coordinate | Index | Periodic | Feedback | LoopExit => has(Traits::VARYING | Traits::TUNABLE),
        _ => false,
    };
    if is_likely { Confidence::Likely } else { Confidence::Possible }
}

fn range_of_16_bits(scalar: Scalar) -> Interval {
    match scalar.is_unsigned() {
        true => Interval::new(0.0, u16::MAX.into()),
        false => Interval::new(i16::MIN.into(), i16::MAX.into()),
    }
}

/// An integer that fits is exact, whatever uses it.
fn of_integer(scalar: Scalar, estimate: &Estimate, tolerance: &Tolerance) -> Option<Risk> {
    let fitting = range_of_16_bits(scalar);
    let possible = |fault| Some(Risk::possible(fault, tolerance.doubter));
    match () {
        _ if scalar == Scalar::Bool || estimate.proven.is_within(fitting) => None,
        _ if !estimate.typical.is_within(fitting) => {
            Some(Risk::measured(Fault::Overflow, certain_unless(estimate.is_guessed()), tolerance.consumer))
        }
        // A pixel's row times an unknown width.
        _ if estimate.extreme.size > fitting.high && estimate.size() > WHOLE_NUMBERS / 2.0 => {
            let is_likely = estimate.traits.contains(Traits::VARYING | Traits::TUNABLE);
            let confidence = if is_likely { Confidence::Likely } else { Confidence::Possible };
            Some(Risk::possible(Fault::Overflow, tolerance.consumer).with_confidence(confidence))
        }
        _ if estimate.extreme.size > fitting.high => possible(Fault::Overflow),
        _ if estimate.traits.contains(Traits::UNVOUCHED) => possible(Fault::Unvouched),
        _ if tolerance.doubt == Doubt::Any => possible(Fault::Rounding),
        _ => None,
    }
}

/// The risk in a value whose every bit, or whose upper half, is read as it is.
pub(super) fn of_bits(scalar: Scalar, estimate: &Estimate, consumer: Consumer) -> Option<Risk> {
    let is_kept = match scalar.is_float() {
        true => estimate.is_exact_up_to(estimate.proven.magnitude()),
        false => estimate.proven.is_within(range_of_16_bits(scalar)),
    };
    (!is_kept).then(|| Risk::measured(Fault::LostBits, Confidence::Certain, consumer))
}

/// A constant's error is known exactly. One that does not fit is at risk whatever uses it.
#[inline]
pub(super) fn of_constant(constant: &Vector, estimate: &Estimate, tolerance: &Tolerance) -> Option<Risk> {
    let consumer = tolerance.consumer;
    if !constant.ty.scalar.is_float() {
        // A mask such as `~3u` does the same to 16 bits as to 32.
        let is_small_negative = |&lane: &u32| i16::try_from(lane.cast_signed()).is_ok();
        let confidence =
            if constant.as_slice().iter().all(is_small_negative) { Confidence::Possible } else { Confidence::Certain };
        return (!constant.fits_16_bits()).then(|| Risk::measured(Fault::Overflow, confidence, consumer));
    }
    let is_plain = estimate.size() <= LARGEST && estimate.typical.least_magnitude() >= SMALLEST;
    if tolerance.relative >= ROUNDING && is_plain {
        return None;
    }
    let of_lane = |exact: f64| {
        let size = exact.abs() as f32;
        let allowed = tolerance.absolute.max(tolerance.relative * size);
        let harm = (round_to_half(exact) - exact).abs() as f32 / allowed;
        let (fault, confidence) = match size {
            _ if size == 0.0 || !size.is_finite() => return None,
            _ if size > LARGEST => (Fault::Overflow, certain_unless(tolerance.ceiling <= LARGEST)),
            _ if size < SMALLEST => {
                (Fault::Underflow, confidence_in(size / allowed, Cause::Colour, false).max(Confidence::Likely))
            }
            _ if harm > 1.0 => (Fault::Rounding, confidence_in(harm, consumer.cause, tolerance.is_guess)),
            _ => return None,
        };
        Some(Risk::measured(fault, confidence, consumer))
    };
    constant.floats().map(of_lane).fold(None, Risk::graver)
}
