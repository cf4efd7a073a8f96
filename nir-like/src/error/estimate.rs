//! What the forward pass knows of a value.

use base::HALF_MAX;

use super::extreme::Extreme;
use crate::ranges::Interval;

/// The largest rounding error of a 16-bit float, as a share of the number.
pub(super) const ROUNDING: f32 = 1.0 / 2048.0;
pub(super) const LARGEST: f32 = HALF_MAX as f32;
/// Below this a GPU may flush a 16-bit float to zero.
pub(super) const SMALLEST: f32 = base::HALF_MIN_NORMAL as f32;

bitflags::bitflags! {
    /// What a value is made from. A result has the traits of its operands, unless its opcode removes them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Its typical range rests on a guess about a uniform, a texel or a divisor.
        const GUESSED = 1;
        /// It changes across a primitive, as a coordinate does.
        const VARYING = 1 << 1;
        const SAMPLED = 1 << 2;
        /// A uniform of one or two lanes has scaled or shifted it by an unknown amount.
        const TUNABLE = 1 << 3;
        /// A product of variables, which gets tiny much sooner than its factors.
        const PRODUCT = 1 << 4;
        /// An input has been multiplied by itself.
        const SQUARED = 1 << 5;
        /// It is mediump only because that is the language's default for an integer.
        const UNVOUCHED = 1 << 6;
        /// A builtin input, which keeps its 32 bits until an operation takes it.
        const UNROUNDED = 1 << 7;

        /// A unit vector, or a product with one, perhaps clamped. Small angles show only in its last bits.
        const COSINE = 1 << 12;

        /// It may carry a 16-bit rounding: its own, an operand's, or one from memory or an earlier round.
        const DOWNSTREAM = 1 << 13;

        /// It comes from an array of the shader's own, or from shared memory, which an earlier round may have written.
        const REMEMBERED = 1 << 14;

        /// Its name says that it grows for as long as the program runs.
        const CLOCK = 1 << 8;
        const PERHAPS_CLOCK = 1 << 9;
        /// It is a highp place in a scene, by its name or as the difference of two.
        const FAR = 1 << 10;
        /// Its name says that it is a texture of depths or other numbers that are not colours.
        const DATA = 1 << 11;
    }
}

impl Traits {
    /// Those that say how large a value is, and so mean nothing once it is bounded.
    pub(super) const OF_SIZE: Self = Self::TUNABLE
        .union(Self::SQUARED)
        .union(Self::CLOCK)
        .union(Self::PERHAPS_CLOCK)
        .union(Self::FAR)
        .union(Self::DATA);
}

/// What the user has said of an input, by a declared range or by its name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hint {
    pub range: Option<Interval>,
    pub traits: Traits,
}

/// For all the lanes of a value together.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// It never leaves this range.
    pub proven: Interval,
    /// Its range if each unknown input lies in 0..1. It is finite.
    pub typical: Interval,
    pub(super) extreme: Extreme,
    /// A power of two that it is always a multiple of, or else 0.
    pub grain: f32,
    pub traits: Traits,
}

impl Estimate {
    /// For an instruction that gives no number.
    pub(super) const NONE: Self = Self {
        proven: Interval::UNIT,
        typical: Interval::UNIT,
        extreme: Extreme::constant(1.0),
        grain: 0.0,
        traits: Traits::empty(),
    };

    /// How large it typically gets.
    #[inline]
    pub fn size(&self) -> f32 {
        self.typical.magnitude()
    }

    /// Whether 16 bits hold every value up to `size` exactly.
    #[inline]
    pub(super) fn is_exact_up_to(&self, size: f32) -> bool {
        size * ROUNDING <= self.grain
    }

    #[inline]
    pub(super) fn is_guessed(&self) -> bool {
        self.traits.contains(Traits::GUESSED)
    }
}
