//! Interval arithmetic: the results that a GPU may give, when each step may round either way.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The least that an implementation must offer for one kind of float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    High,
    /// As the OpenGL ES conformance suite takes it: a bit less than binary16 in both range and precision.
    Medium,
    /// Binary16, with the bounds of the Vulkan conformance suite.
    Half,
}

impl Format {
    pub fn exponents(self) -> (i32, i32) {
        match self {
            Self::High => (-126, 127),
            Self::Medium => (-13, 13),
            Self::Half => (-14, 15),
        }
    }

    fn fraction_bits(self) -> i32 {
        match self {
            Self::High => 23,
            Self::Medium => 9,
            Self::Half => 10,
        }
    }

    pub fn smallest_normal(self) -> f64 {
        2_f64.powi(self.exponents().0)
    }

    pub fn largest(self) -> f64 {
        2_f64.powi(self.exponents().1 + 1) - self.ulp(f64::MAX)
    }

    /// The gap between `x` and the next number away from zero.
    pub fn ulp(self, x: f64) -> f64 {
        let ((lowest, highest), exponent) = (self.exponents(), (x.abs().to_bits() >> 52) as i32 - 1023);
        2_f64.powi(exponent.clamp(lowest, highest) - self.fraction_bits())
    }

    /// The largest number of the format that is not above `x`.
    pub fn round_down(self, x: f64) -> f64 {
        match (x / self.ulp(x)).floor() * self.ulp(x) {
            rounded if rounded < -self.largest() => f64::NEG_INFINITY,
            rounded => rounded.min(self.largest()),
        }
    }
}

/// Every number from `low` to `high`. The whole line also stands for an undefined result, and alone admits a NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    pub format: Format,
}

impl Interval {
    /// What a shader may read when it is given `x`.
    pub fn of(x: f64, format: Format) -> Self {
        Self { low: x, high: x, format }.rounded()
    }

    pub fn constant(self, x: f64) -> Self {
        Self::of(x, self.format)
    }

    pub fn anything(self) -> Self {
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY, ..self }
    }

    pub fn is_anything(self) -> bool {
        self == self.anything()
    }

    /// Whether it would show a result that is off by a tenth.
    pub fn is_narrow(self) -> bool {
        self.magnitude().is_finite() && self.high - self.low <= 0.1 * self.magnitude()
    }

    pub fn contains(self, x: f64) -> bool {
        self.is_anything() || (self.low..=self.high).contains(&x)
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The results of either of two methods.
    pub fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
    }

    /// The smallest interval around `points`; anything, if one is a NaN.
    pub fn around(self, points: impl IntoIterator<Item = f64>) -> Self {
        let point = |x: f64| if x.is_nan() { self.anything() } else { Self { low: x, high: x, ..self } };
        points.into_iter().map(point).reduce(Self::or).unwrap_or(self.anything())
    }

    /// Rounds outwards. An overflow may give the largest number or infinity, and a subnormal may be flushed to zero.
    pub fn rounded(self) -> Self {
        let format = self.format;
        let down = |x: f64| match format.round_down(x) {
            low if low > 0.0 && low < format.smallest_normal() => 0.0,
            low => low,
        };
        Self { low: down(self.low), high: -down(-self.high), format }
    }

    /// A monotonic function with no error.
    pub fn exactly(self, function: impl Fn(f64) -> f64) -> Self {
        self.within(function, |_, _| 0.0)
    }

    /// A monotonic function, off by at most `error(argument, result)`.
    pub fn within(self, function: impl Fn(f64) -> f64, error: impl Fn(f64, f64) -> f64) -> Self {
        let ends = [self.low, self.high].map(|x| spread(function(x), error(x, function(x))));
        if self.is_anything() { self } else { self.around(ends.into_iter().flatten()).rounded() }
    }

    /// A function that is monotonic in each argument, off by at most `ulps`.
    pub fn combine(self, other: Self, function: impl Fn(f64, f64) -> f64, ulps: f64) -> Self {
        if self.is_anything() || other.is_anything() {
            return self.anything();
        }
        let corners = [self.low, self.high].into_iter().flat_map(|x| [function(x, other.low), function(x, other.high)]);
        self.around(corners.flat_map(|result| spread(result, ulps * self.format.ulp(result)))).rounded()
    }

    /// The sum in any order that takes no term through more than `depth` additions. Each of those may be off by an ULP
    /// of the largest partial sum there could be.
    pub fn sum(terms: &[Self], depth: usize) -> Self {
        let [first, rest @ ..] = terms else { unreachable!("a sum has a term") };
        let (format, largest) = (first.format, terms.iter().map(|term| term.magnitude()).sum::<f64>());
        match rest {
            [] => *first,
            [second] => *first + *second,
            _ if largest * 1.01 > format.largest() => first.anything(),
            _ => {
                let error = depth as f64 * format.ulp(largest * 1.01).max(format.smallest_normal());
                let (low, high) =
                    terms.iter().fold((-error, error), |(low, high), term| (low + term.low, high + term.high));
                Self { low, high, format }.rounded()
            }
        }
    }
}

fn spread(result: f64, error: f64) -> [f64; 2] {
    if result.is_finite() { [result - error, result + error] } else { [result; 2] }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}, {:?}]", self.low as f32, self.high as f32)
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, |x, y| x + y, 0.0)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |x, y| x - y, 0.0)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let meets_infinity = |a: Self, b: Self| a.contains(0.0) && b.magnitude().is_infinite();
        let is_undefined = meets_infinity(self, other) || meets_infinity(other, self);
        if is_undefined { self.anything() } else { self.combine(other, |x, y| x * y, 0.0) }
    }
}

impl Div for Interval {
    type Output = Self;

    /// 2.5 ULP, directly or through the reciprocal, where the divisor and its reciprocal are both normal.
    fn div(self, divisor: Self) -> Self {
        if divisor.contains(0.0) || divisor.magnitude() * self.format.smallest_normal() > 1.0 {
            return self.anything();
        }
        let quotient = |dividend: Self| dividend.combine(divisor, |x, y| x / y, 2.5);
        quotient(self).or(self * quotient(self.constant(1.0)))
    }
}

macro_rules! with_numbers {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<f64> for Interval {
            type Output = Self;

            fn $method(self, number: f64) -> Self {
                self.$method(self.constant(number))
            }
        }

        impl $trait<Interval> for f64 {
            type Output = Interval;

            fn $method(self, interval: Interval) -> Interval {
                interval.constant(self).$method(interval)
            }
        }
    )*};
}

with_numbers!(Add add, Sub sub, Mul mul, Div div);
