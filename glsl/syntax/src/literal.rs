//! The values of numbers.

use std::num::IntErrorKind;

use base::feature::LITERAL_SUFFIXES;
use base::{Extension, Language, Scalar};

/// Why a number is refused; it completes a sentence that starts with the number.
pub type Refusal = &'static str;

const MALFORMED: Refusal = "is not a valid number";

/// The value of a decimal, octal or hexadecimal integer, and its suffix.
pub fn integer(text: &str) -> Result<(u64, &str), Refusal> {
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let length = rest.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(rest.len());
    match u64::from_str_radix(&rest[..length], radix) {
        Ok(value) => Ok((value, &rest[length..])),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err("is too large"),
        Err(_) if radix == 8 => Err("starts with 0, so it is octal and cannot hold an 8 or a 9"),
        Err(_) => Err(MALFORMED),
    }
}

/// Whether a literal with the suffix of a 64-bit integer is signed, and its halves.
pub fn long(text: &str) -> Option<(bool, [u32; 2])> {
    let (value, suffix @ ("l" | "L" | "ul" | "UL" | "uL" | "Ul")) = integer(text).ok()? else { return None };
    Some((suffix.len() == 1, [value as u32, (value >> 32) as u32]))
}

/// The type and lane of a literal.
pub fn value(text: &str, language: &Language) -> Result<(Scalar, u32), Refusal> {
    let is_hexadecimal = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if !is_hexadecimal && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        return float(text, language);
    }
    let (value, suffix) = integer(text)?;
    let scalar = match suffix {
        "" => Scalar::I32,
        "u" | "U" if !language.has(LITERAL_SUFFIXES) => return Err("is unsigned, which needs `#version 300 es`"),
        "u" | "U" => Scalar::U32,
        "s" | "S" | "us" | "US" if !language.extensions.contains(Extension::Int16) => {
            return Err("needs GL_EXT_shader_explicit_arithmetic_types_int16");
        }
        "s" | "S" => Scalar::I16,
        "us" | "US" => Scalar::U16,
        _ if long(text).is_some() => return Err("needs GL_EXT_shader_explicit_arithmetic_types_int64"),
        "f" | "F" => return Err("needs a decimal point to be a float"),
        _ => return Err(MALFORMED),
    };
    match value >> scalar.bits() {
        0 => Ok((scalar, scalar.lane_from_int(value as i64))),
        _ if scalar.is_16_bit() => Err("does not fit in 16 bits"),
        _ => Err("does not fit in 32 bits"),
    }
}

fn float(text: &str, language: &Language) -> Result<(Scalar, u32), Refusal> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    match &text[digits.len()..] {
        "f" | "F" if !language.has(LITERAL_SUFFIXES) => Err("has a suffix, which needs `#version 300 es`"),
        "" | "f" | "F" => digits.parse::<f32>().map(|value| (Scalar::F32, value.to_bits())).map_err(|_| MALFORMED),
        "hf" | "HF" if !language.extensions.contains(Extension::Float16) => {
            Err("needs GL_EXT_shader_explicit_arithmetic_types_float16")
        }
        "hf" | "HF" => digits.parse().map(|value| (Scalar::F16, Scalar::F16.lane_from_float(value))).or(Err(MALFORMED)),
        "lf" | "LF" if language.version.is_es() => Err("is a double, which GLSL ES does not have"),
        "lf" | "LF" => Err("is a double, which this compiler does not support"),
        _ => Err(MALFORMED),
    }
}
