//! The function that rounds a float to 16 bits in 32-bit arithmetic, for text that emulates mediump.

use base::{Alu, Scalar, VectorType, Version};
use nir::Op;

use crate::text::draft::Draft;

/// `unit` is the distance between two 16-bit floats near `x`.
const WITH_BITS: &str =
    "    $T unit = uintBitsToFloat(clamp(floatBitsToUint(x) & 0x7f800000u, 0x38800000u, 0x47000000u)) / 1024.0;
    $T rounded = roundEven(x / unit) * unit;";

/// GLSL ES 1.00 has neither bits nor `roundEven`. A tie goes up, and then back if that is odd.
const WITH_LOGARITHM: &str = "    $T power = clamp(floor(log2(max(abs(x), 0.00001))), -14.0, 15.0) - 10.0;
    $T units = x * exp2(-power);
    $T finite = clamp(units, -4096.0, 4096.0);
    $T odd_tie = step(0.5, floor(finite + 0.5) - finite) * mod(floor(finite + 0.5), 2.0);
    $T rounded = (floor(units + 0.5) - odd_tie) * exp2(power);";

/// What is too large is divided by zero, which gives the infinity of its sign.
const RESULT: &str = "    return rounded / step(abs(rounded), $T(65504.0));";

/// Defines an overload for each type that the body rounds. Nothing may have been declared yet, since a name of the
/// interface can hide a builtin.
pub(super) fn define(draft: &mut Draft) {
    let module = draft.module;
    let name = draft.names.claim("round_half");
    let steps = if module.language.version == Version::Es100 { WITH_LOGARITHM } else { WITH_BITS };
    for ty in (1..=4).map(|lanes| VectorType::new(Scalar::F32, lanes)) {
        if module.body.insts().any(|(_, inst)| inst.op == Op::Alu(Alu::Relax) && inst.ty == ty) {
            let definition = draft.fill(&format!("$T {name}($T x) {{\n{steps}\n{RESULT}\n}}"), ty, &[]);
            draft.define_before_types(&definition);
        }
    }
    draft.rounding_function = Some(name);
}
