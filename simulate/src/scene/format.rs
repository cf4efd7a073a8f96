//! The formats of texels and of vertex data.
//!
//! In memory every texel is four 32-bit lanes, as a shader reads it. A format says how to get those from bytes, and
//! what is left of a colour once it has been stored.

use std::sync::LazyLock;

use base::Scalar;
use serde::Deserialize;

use crate::interpreter::Lanes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Number {
    Unorm,
    Snorm,
    /// Alpha is `Unorm`.
    Srgb,
    /// With 11 or 10 bits, it has no sign.
    Float,
    /// Three mantissas, and then their exponent.
    SharedExponent,
    Int,
    Uint,
}

/// What the fields of a texel are, from its lowest bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fields {
    Rgba,
    /// Red is highest.
    Reversed,
    Luminance,
    Alpha,
    LuminanceAlpha,
    Depth,
    Stencil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Format {
    fields: Fields,
    number: Number,
    /// Of red, green, blue and alpha; 0 if it has no such channel.
    bits: [u32; 4],
}

/// Most names are one of these and then one of [`WIDTHS`]. A 1 marks each channel that it has.
const CHANNELS: [(&str, Fields, [u32; 4]); 7] = [
    ("r", Fields::Rgba, [1, 0, 0, 0]),
    ("rg", Fields::Rgba, [1, 1, 0, 0]),
    ("rgb", Fields::Rgba, [1, 1, 1, 0]),
    ("rgba", Fields::Rgba, [1, 1, 1, 1]),
    ("luminance", Fields::Luminance, [1, 0, 0, 0]),
    ("alpha", Fields::Alpha, [0, 0, 0, 1]),
    ("luminance_alpha", Fields::LuminanceAlpha, [1, 0, 0, 1]),
];

const WIDTHS: [(&str, Number, u32); 14] = [
    ("8", Number::Unorm, 8),
    ("16", Number::Unorm, 16),
    ("32", Number::Unorm, 32),
    ("8_snorm", Number::Snorm, 8),
    ("16_snorm", Number::Snorm, 16),
    ("32_snorm", Number::Snorm, 32),
    ("16f", Number::Float, 16),
    ("32f", Number::Float, 32),
    ("8i", Number::Int, 8),
    ("16i", Number::Int, 16),
    ("32i", Number::Int, 32),
    ("8ui", Number::Uint, 8),
    ("16ui", Number::Uint, 16),
    ("32ui", Number::Uint, 32),
];

const OTHERS: [(&str, Fields, Number, [u32; 4]); 15] = [
    ("srgb8", Fields::Rgba, Number::Srgb, [8, 8, 8, 0]),
    ("srgb8_alpha8", Fields::Rgba, Number::Srgb, [8, 8, 8, 8]),
    ("rgb565", Fields::Reversed, Number::Unorm, [5, 6, 5, 0]),
    ("rgba4", Fields::Reversed, Number::Unorm, [4, 4, 4, 4]),
    ("rgb5_a1", Fields::Reversed, Number::Unorm, [5, 5, 5, 1]),
    ("rgb10_a2", Fields::Rgba, Number::Unorm, [10, 10, 10, 2]),
    ("rgb10_a2_snorm", Fields::Rgba, Number::Snorm, [10, 10, 10, 2]),
    ("rgb10_a2i", Fields::Rgba, Number::Int, [10, 10, 10, 2]),
    ("rgb10_a2ui", Fields::Rgba, Number::Uint, [10, 10, 10, 2]),
    ("r11f_g11f_b10f", Fields::Rgba, Number::Float, [11, 11, 10, 0]),
    ("rgb9_e5", Fields::Rgba, Number::SharedExponent, [9, 9, 9, 0]),
    ("depth16", Fields::Depth, Number::Unorm, [16, 0, 0, 0]),
    ("depth24", Fields::Depth, Number::Unorm, [24, 0, 0, 0]),
    ("depth32f", Fields::Depth, Number::Float, [32, 0, 0, 0]),
    ("stencil8", Fields::Stencil, Number::Uint, [8, 0, 0, 0]),
];

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let (start, end) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let regular = CHANNELS.iter().find(|row| row.0 == start).zip(WIDTHS.iter().find(|row| row.0 == end));
        match (regular, OTHERS.iter().find(|row| row.0 == name)) {
            (Some((&(_, fields, has), &(_, number, bits))), _) => {
                Ok(Self { fields, number, bits: has.map(|it| it * bits) })
            }
            (_, Some(&(_, fields, number, bits))) => Ok(Self { fields, number, bits }),
            _ => Err(format!("`{name}` is not a format, as `rgba8`, `rg16f` and `depth24` are")),
        }
    }
}

static LINEAR_OF_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let encoded = byte as f32 / 255.0;
        if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
    })
});

fn srgb_of_linear(linear: f32) -> u8 {
    let encoded = if linear > 0.003_130_8 { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 } else { linear * 12.92 };
    (encoded * 255.0 + 0.5) as u8
}

/// The greatest unsigned number of so many bits.
#[inline]
fn most(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

#[inline]
fn sign_extend(field: u32, bits: u32) -> i32 {
    (field << (32 - bits)) as i32 >> (32 - bits)
}

impl Format {
    pub fn bytes(self) -> usize {
        self.bits.iter().sum::<u32>().next_multiple_of(8) as usize / 8
    }

    /// The type of its lanes.
    pub fn scalar(self) -> Scalar {
        match self.number {
            Number::Int => Scalar::I32,
            Number::Uint => Scalar::U32,
            _ => Scalar::F32,
        }
    }

    /// What a fixed-point format clamps to.
    pub fn range(self) -> Option<[f32; 2]> {
        match self.number {
            Number::Unorm | Number::Srgb => Some([0.0, 1.0]),
            Number::Snorm => Some([-1.0, 1.0]),
            _ => None,
        }
    }

    pub fn is_srgb(self) -> bool {
        self.number == Number::Srgb
    }

    pub(crate) fn is_depth(self) -> bool {
        self.fields == Fields::Depth
    }

    pub(crate) fn is_stencil(self) -> bool {
        self.fields == Fields::Stencil
    }

    /// The unit of a polygon offset.
    pub(super) fn depth_step(self) -> f64 {
        1.0 / f64::from(most(self.bits[0].clamp(1, 24)))
    }

    #[inline]
    fn number_of(self, channel: usize) -> Number {
        if channel == 3 && self.number == Number::Srgb { Number::Unorm } else { self.number }
    }

    /// Adds the channels that it lacks.
    #[inline]
    fn complete(self, mut lanes: Lanes) -> Lanes {
        if self.bits[3] == 0 {
            lanes[3] = if self.scalar() == Scalar::F32 { 1.0_f32.to_bits() } else { 1 };
        }
        if matches!(self.fields, Fields::Luminance | Fields::LuminanceAlpha) {
            lanes = [lanes[0], lanes[0], lanes[0], lanes[3]];
        }
        lanes
    }

    /// The texel in [`Self::bytes`] little-endian bytes.
    pub(super) fn decode(self, bytes: &[u8]) -> Lanes {
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        let mut rest = u128::from_le_bytes(padded);
        let mut lanes = [0; 4];
        for channel in if self.fields == Fields::Reversed { [3, 2, 1, 0] } else { [0, 1, 2, 3] } {
            let bits = self.bits[channel];
            if bits == 0 {
                continue;
            }
            let field = rest as u32 & most(bits);
            rest >>= bits;
            lanes[channel] = match self.number_of(channel) {
                Number::Unorm => ((f64::from(field) / f64::from(most(bits))) as f32).to_bits(),
                Number::Snorm => {
                    ((f64::from(sign_extend(field, bits)) / f64::from(most(bits - 1))).max(-1.0) as f32).to_bits()
                }
                Number::Srgb => LINEAR_OF_SRGB[field as usize].to_bits(),
                Number::Float if bits < 16 => Scalar::F16.lane_from_memory(field << (15 - bits)),
                Number::Float if bits == 16 => Scalar::F16.lane_from_memory(field),
                Number::SharedExponent => libm::ldexpf(field as f32, i32::from(bytes[3] >> 3) - 24).to_bits(),
                Number::Int => sign_extend(field, bits) as u32,
                Number::Float | Number::Uint => field,
            };
        }
        self.complete(lanes)
    }

    /// What a shader would read back after `lanes` were stored. In a fixed-point format a NaN becomes 0.
    #[inline]
    pub fn store(self, lanes: Lanes) -> Lanes {
        let mut stored = [0; 4];
        for channel in 0..4 {
            let (bits, lane) = (self.bits[channel], lanes[channel]);
            if bits == 0 {
                continue;
            }
            let value = f32::from_bits(lane);
            let fixed = |low: f32, steps: u32| {
                let scaled = f64::from(value.clamp(low, 1.0)) * f64::from(steps);
                (((scaled + 0.5_f64.copysign(scaled)) as i64 as f64 / f64::from(steps)) as f32).to_bits()
            };
            stored[channel] = match self.number_of(channel) {
                Number::Unorm => fixed(0.0, most(bits)),
                Number::Snorm => fixed(-1.0, most(bits - 1)),
                Number::Srgb => LINEAR_OF_SRGB[usize::from(srgb_of_linear(value))].to_bits(),
                Number::Float if bits == 32 => lane,
                Number::Float if bits == 16 => Scalar::F16.lane_from_float(value.into()),
                Number::Float | Number::SharedExponent if value < 0.0 => 0,
                Number::Float if value.is_finite() => {
                    let lost = 15 - bits;
                    let half = Scalar::F16.lane_to_memory(lane) & 0x7fff;
                    Scalar::F16.lane_from_memory((half + (1 << (lost - 1))).min(0x7bff) >> lost << lost)
                }
                Number::Float | Number::SharedExponent => lane,
                Number::Int => (lane as i32).clamp(!most(bits - 1) as i32, most(bits - 1) as i32) as u32,
                Number::Uint => lane.min(most(bits)),
            };
        }
        self.complete(stored)
    }

    /// A stored texel as a screen shows it. An integer is scaled as if it had eight bits.
    pub(super) fn show(self, lanes: Lanes) -> [f32; 4] {
        [0, 1, 2, 3].map(|channel| match self.number_of(channel) {
            Number::Srgb => f32::from(srgb_of_linear(f32::from_bits(lanes[channel]))) / 255.0,
            Number::Int | Number::Uint => self.scalar().lane_to_float(lanes[channel]) as f32 / 255.0,
            _ => f32::from_bits(lanes[channel]),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Format {
        Format::try_from(name.to_owned()).unwrap()
    }

    #[test]
    fn bytes_become_what_a_shader_reads() {
        let cases: [(&str, &[u8], [f64; 4]); 14] = [
            ("rg8", &[255, 0], [1.0, 0.0, 0.0, 1.0]),
            ("rg8_snorm", &[128, 127], [-1.0, 1.0, 0.0, 1.0]),
            ("r16f", &[0, 0xc2], [-3.0, 0.0, 0.0, 1.0]),
            ("rg16i", &[0xfe, 0xff, 7, 0], [-2.0, 7.0, 0.0, 1.0]),
            ("luminance_alpha8", &[255, 0], [1.0, 1.0, 1.0, 0.0]),
            ("alpha8", &[255], [0.0, 0.0, 0.0, 1.0]),
            ("srgb8_alpha8", &[188, 0, 255, 51], [0.50289, 0.0, 1.0, 0.2]),
            ("rgb565", &[0x1f, 0x08], [1.0 / 31.0, 0.0, 1.0, 1.0]),
            ("rgba4", &[0x03, 0xf0], [1.0, 0.0, 0.0, 0.2]),
            ("rgb5_a1", &[0xc0, 0x07], [0.0, 1.0, 0.0, 0.0]),
            ("rgb10_a2ui", &[1, 8, 0x30, 0x80], [1.0, 2.0, 3.0, 2.0]),
            ("r11f_g11f_b10f", &[0xc0, 0x03, 0x20, 0x70], [1.0, 2.0, 0.5, 1.0]),
            ("rgb9_e5", &[0, 0x01, 0x01, 0x80], [1.0, 0.5, 0.0, 1.0]),
            ("depth24", &[0, 0, 0x80], [0.5, 0.0, 0.0, 1.0]),
        ];
        for (name, bytes, expected) in cases {
            let format = named(name);
            let found = format.decode(bytes).map(|lane| format.scalar().lane_to_float(lane));
            assert_eq!(format.bytes(), bytes.len(), "{name}");
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{name}: {found:?}");
        }
    }

    #[test]
    fn storing_keeps_every_texel_that_a_format_can_hold() {
        let mut random = fastrand::Rng::with_seed(1);
        let regular = CHANNELS.iter().flat_map(|start| WIDTHS.iter().map(|end| [start.0, end.0].concat()));
        for name in regular.chain(OTHERS.iter().map(|row| row.0.into())) {
            let format = named(&name);
            for _ in 0..50 {
                let texel = format.decode(&(0..format.bytes()).map(|_| random.u8(..)).collect::<Vec<_>>());
                let pairs = texel.into_iter().zip(format.store(texel));
                let mut pairs =
                    pairs.map(|pair| <[u32; 2]>::from(pair).map(|lane| format.scalar().lane_to_float(lane)));
                assert!(
                    pairs.all(|[a, b]| a == b || a.is_nan() && b.is_nan() || (a - b).abs() < 1e-7),
                    "{name}: {texel:x?}"
                );
            }
        }
    }

    #[test]
    fn storing_rounds_and_clamps() {
        let stored = |name, colour: [f32; 4]| named(name).store(colour.map(f32::to_bits)).map(f32::from_bits);
        assert_eq!(stored("rgba4", [0.21, -1.0, 7.0, f32::NAN]), [0.2, 0.0, 1.0, 0.0]);
        assert_eq!(stored("rg16f", [2049.0, 1e6, 5.0, 5.0]), [2048.0, f32::INFINITY, 0.0, 1.0]);
        assert_eq!(stored("r11f_g11f_b10f", [1.01, -1.0, 1e6, 0.0]), [1.015625, 0.0, 64512.0, 1.0]);
    }
}
