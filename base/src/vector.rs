//! Scalars and short vectors: the types and constants of SSA values.

use std::fmt;

use crate::{HALF_MAX, HALF_MIN_NORMAL, named_enum, round_to_half};

named_enum! {
    /// The type of one number.
    pub enum Scalar {
        Bool = "bool",
        I16 = "i16",
        U16 = "u16",
        F16 = "f16",
        I32 = "i32",
        U32 = "u32",
        F32 = "f32",
        I8 = "i8",
        U8 = "u8",
    }
}

impl Scalar {
    /// The width in memory, where a bool takes 32 bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 => 16,
            _ => 32,
        }
    }

    /// Whether it has fewer than 32 bits.
    pub const fn is_small(self) -> bool {
        self.bits() < 32
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    pub const fn is_signed_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    pub const fn is_int(self) -> bool {
        self.is_signed_int() || self.is_unsigned()
    }

    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::I16 | Self::U16 | Self::F16)
    }

    /// The 16-bit type of the same kind; a bool or an 8-bit type stays as it is.
    pub const fn narrow(self) -> Self {
        match self {
            Self::I32 => Self::I16,
            Self::U32 => Self::U16,
            Self::F32 => Self::F16,
            other => other,
        }
    }

    /// The 32-bit type of the same kind; a bool stays a bool.
    pub const fn wide(self) -> Self {
        match self {
            Self::I8 | Self::I16 => Self::I32,
            Self::U8 | Self::U16 => Self::U32,
            Self::F16 => Self::F32,
            other => other,
        }
    }

    /// The lane that holds `value`: wrapped for an integer type, rounded for a float type.
    #[inline]
    pub fn lane_from_int(self, value: i64) -> u32 {
        match self {
            Self::Bool => u32::from(value != 0),
            Self::I16 => value as i16 as u32,
            Self::U16 => value as u16 as u32,
            Self::I8 => value as i8 as u32,
            Self::U8 => value as u8 as u32,
            Self::I32 | Self::U32 => value as u32,
            Self::F16 | Self::F32 => self.lane_from_float(value as f64),
        }
    }

    /// The lane that holds `value`: rounded for a float type, truncated for an integer type.
    #[inline]
    pub fn lane_from_float(self, value: f64) -> u32 {
        match self {
            Self::F32 => (value as f32).to_bits(),
            Self::F16 => (round_to_half(value) as f32).to_bits(),
            Self::Bool => u32::from(value != 0.0),
            Self::I16 => value as i16 as u32,
            Self::U16 => value as u16 as u32,
            Self::I8 => value as i8 as u32,
            Self::U8 => value as u8 as u32,
            Self::I32 => value as i32 as u32,
            Self::U32 => value as u32,
        }
    }

    /// The number in a lane. Every lane of every type is exact in an `f64`.
    #[inline]
    pub fn lane_to_float(self, lane: u32) -> f64 {
        if self.is_float() { f32::from_bits(lane).into() } else { self.lane_to_int(lane) as f64 }
    }

    /// The number in a lane of an integer or bool type.
    #[inline]
    pub fn lane_to_int(self, lane: u32) -> i64 {
        if self.is_signed_int() { (lane as i32).into() } else { lane.into() }
    }

    /// The bits that a lane has in memory; a 16-bit type fills the low half.
    pub fn lane_to_memory(self, lane: u32) -> u32 {
        match self {
            Self::F16 => half::f16::from_f32(f32::from_bits(lane)).to_bits().into(),
            Self::I16 => lane & 0xffff,
            Self::I8 => lane & 0xff,
            _ => lane,
        }
    }

    pub fn lane_from_memory(self, bits: u32) -> u32 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f32().to_bits(),
            Self::F32 => bits,
            _ => self.lane_from_int(bits.into()),
        }
    }
}

/// One to four lanes of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl VectorType {
    /// The type of an instruction that gives no number: a store, a control marker or a texture handle.
    pub const NONE: Self = Self::new(Scalar::Bool, 0);
    pub const BOOL: Self = Self::new(Scalar::Bool, 1);
    pub const I32: Self = Self::new(Scalar::I32, 1);
    pub const U32: Self = Self::new(Scalar::U32, 1);
    pub const F32: Self = Self::new(Scalar::F32, 1);

    pub const fn new(scalar: Scalar, lanes: u8) -> Self {
        Self { scalar, lanes }
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    pub const fn narrow(self) -> Self {
        self.with_scalar(self.scalar.narrow())
    }

    pub const fn wide(self) -> Self {
        self.with_scalar(self.scalar.wide())
    }
}

impl fmt::Display for VectorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            0 => f.write_str("none"),
            1 => write!(f, "{}", self.scalar),
            lanes => write!(f, "{}x{lanes}", self.scalar),
        }
    }
}

/// A constant. A lane always holds the 32-bit form of its number: an `f16` as the bits of the equal `f32`, an `i16`
/// sign-extended, a bool as 0 or 1. So widening changes no lane. Unused lanes are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub ty: VectorType,
    pub lanes: [u32; 4],
}

impl Vector {
    #[inline]
    pub fn from_fn(ty: VectorType, mut lane: impl FnMut(usize) -> u32) -> Self {
        let mut lanes = [0; 4];
        for (index, slot) in lanes.iter_mut().enumerate().take(ty.lanes.into()) {
            *slot = lane(index);
        }
        Self { ty, lanes }
    }

    #[inline]
    pub fn from_lanes(scalar: Scalar, lanes: &[u32]) -> Self {
        Self::from_fn(VectorType::new(scalar, lanes.len() as u8), |index| lanes[index])
    }

    /// `value` in every lane.
    pub fn splat(ty: VectorType, value: f64) -> Self {
        let lane = ty.scalar.lane_from_float(value);
        Self::from_fn(ty, |_| lane)
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.lanes[..self.ty.lanes.into()]
    }

    #[inline]
    pub fn float(&self, lane: usize) -> f64 {
        self.ty.scalar.lane_to_float(self.lanes[lane])
    }

    #[inline]
    pub fn int(&self, lane: usize) -> i64 {
        self.ty.scalar.lane_to_int(self.lanes[lane])
    }

    #[inline]
    pub fn floats(&self) -> impl Iterator<Item = f64> {
        self.as_slice().iter().map(|&lane| self.ty.scalar.lane_to_float(lane))
    }

    /// The number in every lane, if they all hold the same.
    pub fn as_splat(&self) -> Option<f64> {
        self.as_slice().iter().all(|&lane| lane == self.lanes[0]).then(|| self.float(0))
    }

    /// Whether every lane is in the range of the 16-bit type of its kind. A float may still round, but is no subnormal.
    #[inline]
    pub fn fits_16_bits(&self) -> bool {
        match self.ty.scalar.is_float() {
            true => {
                self.floats().all(|x| x == 0.0 || !x.is_finite() || (HALF_MIN_NORMAL..=HALF_MAX).contains(&x.abs()))
            }
            false => self.convert(self.ty.scalar.narrow()).lanes == self.lanes,
        }
    }

    /// The same numbers in another scalar type, as a GLSL constructor converts them.
    pub fn convert(&self, to: Scalar) -> Self {
        Self::from_fn(self.ty.with_scalar(to), |lane| match self.ty.scalar.is_float() {
            true => to.lane_from_float(self.float(lane)),
            false => to.lane_from_int(self.int(lane)),
        })
    }
}
