//! Float arithmetic that rounds every step to binary16 or binary32.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub const HALF_MAX: f64 = 65504.0;
pub const HALF_MIN_NORMAL: f64 = 1.0 / 16384.0;

/// The nearest binary16 number, ties to even. `half::f16::from_f64` rounds twice, and so errs near ties.
#[inline]
pub fn round_to_half(value: f64) -> f64 {
    const HALFWAY_TO_INFINITY: f64 = 65520.0;
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let magnitude = value.abs();
    if magnitude >= HALFWAY_TO_INFINITY {
        return f64::INFINITY.copysign(value);
    }
    // Adding a number 42 binades higher pushes all but ten fraction bits out of the sum.
    let binade = f64::from_bits(magnitude.max(HALF_MIN_NORMAL).to_bits() & EXPONENT_BITS);
    let shifter = binade * (1u64 << 42) as f64;
    ((magnitude + shifter) - shifter).copysign(value)
}

/// A number of one width. A formula written with these overflows and rounds where a GPU of that width would.
#[derive(Clone, Copy)]
pub(crate) struct Real {
    pub value: f64,
    pub half: bool,
}

impl Real {
    /// `value` at the width of `self`.
    #[inline]
    pub fn with(self, value: f64) -> Self {
        Self { value: if self.half { round_to_half(value) } else { (value as f32).into() }, ..self }
    }

    #[inline]
    pub fn map(self, function: impl FnOnce(f64) -> f64) -> Self {
        self.with(function(self.value))
    }

    /// A NaN gives 0, as on GPUs.
    pub fn saturate(self) -> Self {
        self.map(|x| if x > 0.0 { x.min(1.0) } else { 0.0 })
    }

    /// `self * factor + addend` with a single rounding.
    pub fn fused(self, factor: Self, addend: Self) -> Self {
        self.with(match self.half {
            true => self.value * factor.value + addend.value,
            false => libm::fmaf(self.value as f32, factor.value as f32, addend.value as f32).into(),
        })
    }
}

macro_rules! rounded_operators {
    ($($trait:ident $method:ident $operator:tt),*) => {$(
        impl $trait for Real {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.with(self.value $operator other.value)
            }
        }
    )*};
}

rounded_operators!(Add add +, Sub sub -, Mul mul *, Div div /);

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::f16;

    #[test]
    fn every_half_and_every_tie_rounds_to_nearest_even() {
        for bits in 0..0x7bff_u16 {
            let (low, high) = (f16::from_bits(bits).to_f64(), f16::from_bits(bits + 1).to_f64());
            let tie = (low + high) / 2.0;
            assert_eq!(round_to_half(-low), -low);
            assert_eq!(round_to_half(tie), if bits % 2 == 0 { low } else { high });
            assert_eq!(round_to_half(tie.next_down()), low);
            assert_eq!(round_to_half(tie.next_up()), high);
        }
    }

    #[test]
    fn overflow_starts_halfway_past_the_largest_half() {
        assert_eq!(round_to_half(65519.9), HALF_MAX);
        assert_eq!(round_to_half(-65520.0), f64::NEG_INFINITY);
        assert!(round_to_half(f64::NAN).is_nan());
    }
}
