//! Interval arithmetic. Rounding is monotonic, so `f32` arithmetic on the ends bounds `f32` arithmetic between them.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The numbers from `low` to `high`, both included. An infinite end means that nothing is known on that side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f32,
    pub high: f32,
}

/// Cheaper than `f32::min`, which has to care for NaN.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Interval {
    pub const EVERYTHING: Self = Self::new(f32::NEG_INFINITY, f32::INFINITY);
    pub const NOT_NEGATIVE: Self = Self::new(0.0, f32::INFINITY);
    pub const UNIT: Self = Self::new(0.0, 1.0);
    pub const SIGNED_UNIT: Self = Self::new(-1.0, 1.0);

    #[inline]
    pub const fn new(low: f32, high: f32) -> Self {
        Self { low, high }
    }

    #[inline]
    pub const fn point(value: f32) -> Self {
        Self::new(value, value)
    }

    /// An end that is NaN, as from `inf - inf`, becomes unknown.
    #[inline]
    fn checked(low: f32, high: f32) -> Self {
        Self::new(greater(low, f32::NEG_INFINITY), lesser(high, f32::INFINITY))
    }

    #[inline]
    pub fn is_finite(self) -> bool {
        self.magnitude() < f32::INFINITY
    }

    #[inline]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline]
    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// The largest absolute value.
    #[inline]
    pub fn magnitude(self) -> f32 {
        greater(self.low.abs(), self.high.abs())
    }

    /// The smallest absolute value.
    #[inline]
    pub fn least_magnitude(self) -> f32 {
        greater(greater(self.low, -self.high), 0.0)
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self::new(lesser(self.low, other.low), greater(self.high, other.high))
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(lesser(self.low, other.low), lesser(self.high, other.high))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(greater(self.low, other.low), greater(self.high, other.high))
    }

    /// The part inside `limits`, or else their nearest end.
    #[inline]
    pub fn clamp(self, limits: Self) -> Self {
        self.max(Self::point(limits.low)).min(Self::point(limits.high))
    }

    #[inline]
    pub fn abs(self) -> Self {
        Self::new(self.least_magnitude(), self.magnitude())
    }

    #[inline]
    pub fn square(self) -> Self {
        self.abs().rising(|x| x * x)
    }

    /// The image under a function that never falls.
    #[inline]
    pub fn rising(self, function: impl Fn(f32) -> f32) -> Self {
        Self::checked(function(self.low), function(self.high))
    }

    /// A little wider, for a function that is not correctly rounded. No end changes sign.
    #[inline]
    pub fn padded(self) -> Self {
        const SLACK: f32 = 1.0 / (1 << 20) as f32;
        Self::checked(self.low - self.low.abs() * SLACK, self.high + self.high.abs() * SLACK)
    }
}

impl Neg for Interval {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Add for Interval {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::checked(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        // An infinite end stands for some finite number, so zero times it is zero.
        let corners = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        let [a, b, c, d] = corners.map(|corner| if corner.is_nan() { 0.0 } else { corner });
        Self::new(lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d)))
    }
}

impl Div for Interval {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        if other.least_magnitude() == 0.0 {
            return Self::EVERYTHING;
        }
        let (dividend, divisor) = if other.low > 0.0 { (self, other) } else { (-self, -other) };
        Self::checked(
            dividend.low / if dividend.low < 0.0 { divisor.low } else { divisor.high },
            dividend.high / if dividend.high > 0.0 { divisor.low } else { divisor.high },
        )
    }
}
