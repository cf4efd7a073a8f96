//! Which polyfills a target needs, and the `--polyfill` lists that override it.

use std::str::FromStr;

use base::named_enum;

named_enum! {
    /// A group of operations that a target may lack.
    pub enum Polyfill {
        InsertBits = "insert-bits",
        ExtractBits = "extract-bits",
        FirstLeadingBit = "first-leading-bit",
        FirstTrailingBit = "first-trailing-bit",
        CountLeadingZeros = "count-leading-zeros",
        CountTrailingZeros = "count-trailing-zeros",
        CountOneBits = "count-one-bits",
        ReverseBits = "reverse-bits",
        MulHigh = "mul-high",
        IntSign = "int-sign",
        Saturate = "saturate",
        FloatMod = "float-mod",
        FloatRem = "float-rem",
        InverseHyperbolic = "inverse-hyperbolic",
        IsNanOrInf = "isnan-isinf",
        Frexp = "frexp",
        Ldexp = "ldexp",
        PackNormalized = "pack-normalized",
        PackHalf = "pack-half",
        SampleClampedToEdge = "sample-clamped-to-edge",
    }
}

named_enum! {
    pub enum Level {
        /// The target's own operation is used.
        None = "none",
        /// The target's own bit-field operation is used, on an offset and count that are kept inside the word.
        Clamp = "clamp",
        /// Simpler operations replace it.
        Full = "full",
    }
}

/// A [`Level`] for each [`Polyfill`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Polyfills([Level; Polyfill::ALL.len()]);

impl Polyfills {
    pub const NONE: Self = Self([Level::None; Polyfill::ALL.len()]);

    /// The writer spells the other missing opcodes in one or two instructions.
    pub const SPIRV: Self = Self::NONE.with_full(&[Polyfill::SampleClampedToEdge]);

    pub const GLSL: Self = {
        use Polyfill::*;
        Self::NONE.with_full(&[CountLeadingZeros, CountTrailingZeros, FloatRem, SampleClampedToEdge])
    };

    /// Its `frexp` drops the sign, and its `ldexp` overflows in `exp2`.
    pub const HLSL: Self = {
        use Polyfill::*;
        Self::NONE
            .with_full(&[InsertBits, ExtractBits, CountLeadingZeros, CountTrailingZeros, MulHigh, FloatMod])
            .with_full(&[InverseHyperbolic, Frexp, Ldexp, PackNormalized, SampleClampedToEdge])
    };

    pub const MSL: Self = {
        use Polyfill::*;
        Self::NONE.with_full(&[FirstLeadingBit, FirstTrailingBit, IntSign, FloatMod, SampleClampedToEdge])
    };

    pub const WGSL: Self = Self::NONE.with_full(&[Polyfill::MulHigh, Polyfill::FloatMod, Polyfill::IsNanOrInf]);

    pub const fn level(&self, polyfill: Polyfill) -> Level {
        self.0[polyfill as usize]
    }

    pub const fn with(mut self, polyfill: Polyfill, level: Level) -> Self {
        self.0[polyfill as usize] = level;
        self
    }

    const fn with_full(self, polyfills: &[Polyfill]) -> Self {
        if let [first, rest @ ..] = polyfills { self.with(*first, Level::Full).with_full(rest) } else { self }
    }

    /// The levels that `list` names, and elsewhere these.
    pub fn overridden(self, list: PolyfillList) -> Self {
        Self(std::array::from_fn(|index| list.0[index].unwrap_or(self.0[index])))
    }
}

/// Levels chosen by the user, from text such as `all,saturate=none,insert-bits=clamp`. A later item wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PolyfillList([Option<Level>; Polyfill::ALL.len()]);

impl FromStr for PolyfillList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut list = Self::default();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (name, level) = item.split_once('=').unwrap_or((item, Level::Full.name()));
            let level = Level::from_name(level).ok_or_else(|| format!("`{level}` is not `none`, `clamp` or `full`"))?;
            let polyfill = Polyfill::from_name(name);
            if polyfill.is_none() && name != "all" {
                let names: Vec<&str> = Polyfill::ALL.iter().map(|polyfill| polyfill.name()).collect();
                return Err(format!("there is no polyfill `{name}`; the names are all, {}", names.join(", ")));
            }
            if level == Level::Clamp && !matches!(polyfill, Some(Polyfill::InsertBits | Polyfill::ExtractBits)) {
                return Err(format!("`{name}` has no `clamp` form; only `insert-bits` and `extract-bits` do"));
            }
            match polyfill {
                Some(polyfill) => list.0[polyfill as usize] = Some(level),
                None => list.0.fill(Some(level)),
            }
        }
        Ok(list)
    }
}
