//! How a result becomes a 16-bit float. OpenGL ES leaves that open, and phones differ.

use base::{HALF_MAX, HALF_MIN_NORMAL, Scalar, Vector};

const MIN_NORMAL: f32 = HALF_MIN_NORMAL as f32;

/// The default is IEEE's: to the nearest, with subnormals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rounding {
    /// Whatever is below 2^-14 becomes zero.
    pub flushes_subnormals: bool,
    /// A finite result then overflows to 65504, and not to infinity.
    pub towards_zero: bool,
}

/// Takes a result to its width.
pub(super) trait Round: Copy {
    fn single(self, value: f32) -> f32;

    fn double(self, value: f64) -> f32;
}

/// To 32 bits.
#[derive(Clone, Copy)]
pub(super) struct Wide;

/// As the default [`Rounding`], but with no test to make.
#[derive(Clone, Copy)]
pub(super) struct NearestHalf;

impl Round for Wide {
    #[inline]
    fn single(self, value: f32) -> f32 {
        value
    }

    #[inline]
    fn double(self, value: f64) -> f32 {
        value as f32
    }
}

impl Round for NearestHalf {
    /// Rounding an `f32` sum, product, quotient or root of halves again does no harm, as `f32` has more than twice
    /// their bits.
    #[inline]
    fn single(self, value: f32) -> f32 {
        let magnitude = value.abs();
        let exponent = (magnitude.to_bits() & 0x7f80_0000) as i32;
        let shifter = f32::from_bits(exponent.max(MIN_NORMAL.to_bits() as i32) as u32) * 8192.0;
        if magnitude >= 65520.0 { f32::INFINITY } else { (magnitude + shifter) - shifter }.copysign(value)
    }

    #[inline]
    fn double(self, value: f64) -> f32 {
        base::round_to_half(value) as f32
    }
}

impl Round for Rounding {
    #[inline]
    fn single(self, value: f32) -> f32 {
        self.flush(if self.towards_zero { truncate(value) } else { NearestHalf.single(value) })
    }

    #[inline]
    fn double(self, value: f64) -> f32 {
        self.single(value as f32)
    }
}

impl Rounding {
    #[inline]
    pub(super) fn flush(self, half: f32) -> f32 {
        if self.flushes_subnormals && half.abs() < MIN_NORMAL { 0.0_f32.copysign(half) } else { half }
    }

    /// What this rounding makes of a result that is `exact` at 32 bits and `nearest` by IEEE's.
    pub(super) fn instead_of(self, nearest: f32, exact: f32) -> f32 {
        let went_up = self.towards_zero && nearest.abs() > exact.abs();
        self.flush(if went_up { truncate(nearest.abs().next_down()).copysign(nearest) } else { nearest })
    }

    /// A 32-bit vector at 16 bits. An integer wraps.
    #[inline]
    pub(super) fn narrow(self, wide: Vector) -> Vector {
        let ty = wide.ty.narrow();
        match ty.scalar {
            Scalar::F16 => Vector::from_fn(ty, |lane| self.single(f32::from_bits(wide.lanes[lane])).to_bits()),
            scalar => wide.convert(scalar),
        }
    }
}

#[inline]
fn truncate(value: f32) -> f32 {
    const LOST_BITS: u32 = (1 << 13) - 1;
    const SUBNORMALS_IN_ONE: f32 = 16_777_216.0;
    if !value.is_finite() {
        value
    } else if value.abs() < MIN_NORMAL {
        ((value * SUBNORMALS_IN_ONE) as i32 as f32 / SUBNORMALS_IN_ONE).copysign(value)
    } else {
        f32::from_bits(value.to_bits() & !LOST_BITS).clamp(-HALF_MAX as f32, HALF_MAX as f32)
    }
}
