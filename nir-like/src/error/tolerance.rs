//! How much error a value can bear, and which use says so.

use base::Value;

use super::estimate::ROUNDING;

/// Why a value needs its bits. Of two doubts the later cause is kept, since a warning can rest on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Colour,
    /// Something that this compile does not see will read it.
    Output,
    LoopExit,
    /// Each round of a loop adds to the error of the last.
    Sum,
    /// Each round of a loop multiplies the error of the last.
    Feedback,
    Power,
    Derivative,
    /// A comparison, `step` or `smoothstep`.
    Edge,
    Divisor,
    /// `normalize` or `atan`, which ignore the size of their operand.
    Direction,
    Difference,
    /// A bit cast, or a read of bits that 16 do not include.
    Bits,
    Index,
    Coordinate,
    /// `fract`, `floor`, `mod`, a trigonometric function, or a conversion to an integer.
    Periodic,
    PointSize,
    Depth,
    Position,
}

/// The use that sets a tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Consumer {
    pub cause: Cause,
    pub at: Value,
}

/// How far a use may magnify errors beyond what the typical ranges show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    None,
    /// It is multiplied by an unknown gain, so a subtraction must not lose its small results.
    Scaled,
    /// It must be right in its leading digits however small it gets, so nothing may cancel or underflow.
    Relative,
    /// Any rounding may show.
    Any,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Signs: u8 {
        /// It is on one side of a quotient whose two sides may overflow together, which gives NaN.
        const RATIO = 1;
        /// It is on one side of the difference between two values of one function.
        const DIFFERENCED = 1 << 1;
        /// The use that doubts it is of a kind that often goes wrong, which is enough for a likely warning.
        const SUSPECT = 1 << 2;
        /// It is divided by a product of uniforms, such as the area of the screen, and so may be as large as one.
        const OVER_AREA = 1 << 3;
    }
}

/// An error is harmless if it is within either `absolute` or `relative`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    pub absolute: f32,
    /// As a share of the value.
    pub relative: f32,
    /// The use that set `relative`, and whether a guess went into that.
    pub consumer: Consumer,
    pub is_guess: bool,
    /// Past this size all values have the same effect, so an infinity will do.
    pub ceiling: f32,
    pub doubt: Doubt,
    pub doubter: Consumer,
    pub signs: Signs,
}

/// Two steps of an 8-bit channel.
pub(super) const COLOUR_ERROR: f32 = 1.0 / 128.0;

impl Tolerance {
    const NOBODY: Consumer = Consumer { cause: Cause::Colour, at: Value(0) };

    /// That of a value which nothing uses.
    pub const ANYTHING: Self = Self {
        absolute: f32::INFINITY,
        relative: f32::INFINITY,
        consumer: Self::NOBODY,
        is_guess: false,
        ceiling: 0.0,
        doubt: Doubt::None,
        doubter: Self::NOBODY,
        signs: Signs::empty(),
    };

    /// For a use that bears this error in a value of any size.
    pub fn within(absolute: f32, consumer: Consumer) -> Self {
        Self { absolute, relative: 0.0, consumer, ceiling: f32::INFINITY, ..Self::ANYTHING }
    }

    #[inline]
    pub fn with_errors(self, absolute: f32, relative: f32) -> Self {
        Self { absolute, relative, ..self }
    }

    #[inline]
    pub fn with_ceiling(self, ceiling: f32) -> Self {
        Self { ceiling, ..self }
    }

    #[inline]
    pub fn guessed_if(self, is_guess: bool) -> Self {
        Self { is_guess: self.is_guess || is_guess, ..self }
    }

    #[inline]
    pub fn with_signs(self, signs: Signs) -> Self {
        Self { signs: self.signs | signs, ..self }
    }

    #[inline]
    pub fn suspect_if(self, is_suspect: bool) -> Self {
        if is_suspect { self.with_signs(Signs::SUSPECT) } else { self }
    }

    #[inline]
    pub fn doubting(self, doubt: Doubt, doubter: Consumer) -> Self {
        let is_graver = (doubt, doubter.cause) > (self.doubt, self.doubter.cause);
        if is_graver { Self { doubt, doubter, ..self } } else { self }
    }

    /// For the operand of a function that does not keep small values small.
    #[inline]
    pub fn without_scaling(self) -> Self {
        if self.doubt == Doubt::Any { self } else { Self { doubt: Doubt::None, doubter: Self::NOBODY, ..self } }
    }

    /// Names the operation that magnifies an error, unless a later one already makes it harmful.
    #[inline]
    pub fn magnified_by(self, consumer: Consumer) -> Self {
        if self.harm() < 1.0 { Self { consumer, ..self } } else { self }
    }

    /// How many times too large a 16-bit rounding is.
    #[inline]
    pub fn harm(&self) -> f32 {
        ROUNDING / self.relative
    }

    /// For a value of at most `size`, the absolute tolerance is a relative one too.
    #[inline]
    pub fn for_size(self, size: f32) -> Self {
        Self { relative: self.relative.max(self.absolute / size), ..self }
    }

    /// Takes another use into account, and says whether that changes any verdict much.
    #[inline]
    pub fn tighten(&mut self, other: &Self) -> bool {
        const MUCH: f32 = 1.125;
        let is_news = other.relative * MUCH < self.relative
            || other.doubt > self.doubt
            || other.ceiling > super::estimate::LARGEST && self.ceiling <= super::estimate::LARGEST;
        if other.relative < self.relative {
            (self.relative, self.consumer, self.is_guess) = (other.relative, other.consumer, other.is_guess);
        }
        self.absolute = self.absolute.min(other.absolute);
        self.ceiling = self.ceiling.max(other.ceiling);
        *self = self.doubting(other.doubt, other.doubter).with_signs(other.signs);
        is_news
    }
}
