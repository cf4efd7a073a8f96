//! What the uses outside arithmetic can bear: outputs, samples and addresses. The backward pass starts from these.

use base::{ImageFormat, Precision, Stage, Storage, SystemValue, TextureKind, TextureOp, TextureOperand, Value};

use super::estimate::{Estimate, Traits};
use super::tolerance::{COLOUR_ERROR, Cause, Consumer, Doubt, Tolerance};
use crate::{Module, Variable};

/// Half a pixel of a small screen, and half a texel of a small texture. Larger ones are a matter of doubt.
const POSITION_ERROR: f32 = 1.0 / 1024.0;
const COORDINATE_ERROR: f32 = 1.0 / 512.0;
/// No tone mapping tells brighter colours apart.
const BRIGHTEST_COLOUR: f32 = 16.0;
/// An output that is typically larger holds data.
const LARGEST_COLOUR: f32 = 64.0;

/// For a use that may show any error. `error` is what it is sure to show.
fn exacting(cause: Cause, error: f32, at: Value) -> Tolerance {
    let consumer = Consumer { cause, at };
    Tolerance::within(error, consumer).doubting(Doubt::Any, consumer)
}

pub(super) fn colour(estimate: &Estimate, at: Value) -> Tolerance {
    let tolerance = Tolerance::within(COLOUR_ERROR, Consumer { cause: Cause::Colour, at });
    // Intervals make far too much of a texel's product with its lighting.
    let is_lit = estimate.traits.contains(Traits::SAMPLED | Traits::PRODUCT);
    let tolerance = Tolerance { relative: COLOUR_ERROR, ceiling: BRIGHTEST_COLOUR, ..tolerance };
    match estimate.size() > LARGEST_COLOUR && !is_lit {
        true => tolerance.guessed_if(true).doubting(Doubt::Any, Consumer { cause: Cause::Output, at }),
        false => tolerance,
    }
}

fn data(at: Value) -> Tolerance {
    Tolerance { relative: COLOUR_ERROR, ..exacting(Cause::Output, COLOUR_ERROR, at) }
}

pub(super) fn index(at: Value) -> Tolerance {
    exacting(Cause::Index, 0.5, at)
}

pub(super) fn loop_exit(at: Value) -> Tolerance {
    Tolerance::ANYTHING.doubting(Doubt::Any, Consumer { cause: Cause::LoopExit, at })
}

/// For a value that a store or an atomic writes where this program does not read it back.
pub(super) fn of_write(module: &Module, variable: &Variable, write: Value, estimate: &Estimate) -> Tolerance {
    let qualifiers = module.qualifiers_of_access(write).unwrap_or(&variable.qualifiers);
    let is_float = module.body[module.body.operands(write)[0]].ty.scalar.is_float();
    let is_drawn = module.language.stage == Stage::Fragment && variable.storage == Storage::Output;
    let is_colour = is_drawn || qualifiers.precision == Some(Precision::Low);
    let placing = |cause| Tolerance { relative: POSITION_ERROR, ..exacting(cause, POSITION_ERROR, write) };
    match (variable.storage, qualifiers.system) {
        (Storage::Local | Storage::Private | Storage::Shared, _) => Tolerance::ANYTHING,
        (_, Some(SystemValue::Position)) => placing(Cause::Position),
        (_, Some(SystemValue::FragDepth)) => placing(Cause::Depth),
        (_, Some(SystemValue::PointSize)) => exacting(Cause::PointSize, 0.5, write),
        (_, None) if is_float && is_colour => colour(estimate, write),
        _ => data(write),
    }
}

pub(super) fn of_texture_operand(
    module: &Module,
    (user, texture): (Value, TextureOp),
    operand: TextureOperand,
    estimate: &Estimate,
) -> Tolerance {
    use TextureOperand::*;
    let is_filtered =
        matches!(texture.kind, TextureKind::Sample | TextureKind::SampleClampedToEdge | TextureKind::Gather);
    let handle = || module.qualifiers_of_access(module.body.operands(user)[0]);
    match operand {
        Texture | Sampler | Component => Tolerance::ANYTHING,
        Coordinate if is_filtered && is_cube(module, user) => {
            // A direction is as good at any length, and its lanes stay within the size that sets their step.
            let consumer = Consumer { cause: Cause::Direction, at: user };
            let direction = Tolerance { relative: COORDINATE_ERROR, ..Tolerance::within(COORDINATE_ERROR, consumer) };
            direction.doubting(Doubt::Relative, consumer)
        }
        Coordinate if is_filtered => exacting(Cause::Coordinate, COORDINATE_ERROR, user),
        Reference => exacting(Cause::Depth, POSITION_ERROR, user),
        Bias | Lod | GradientX | GradientY if is_filtered => Tolerance {
            relative: 1.0 / 16.0,
            ..Tolerance::within(1.0 / 16.0, Consumer { cause: Cause::Colour, at: user })
        }
        .with_ceiling(BRIGHTEST_COLOUR),
        Data => match handle().and_then(|qualifiers| qualifiers.layout.format) {
            Some(ImageFormat::Rgba8 | ImageFormat::Rgba8Snorm | ImageFormat::Rgba16f) => colour(estimate, user),
            _ => data(user),
        },
        Comparand => data(user),
        _ => index(user),
    }
}

fn is_cube(module: &Module, sample: Value) -> bool {
    let handle = module.body.operands(sample)[0];
    let opaque = module.type_of_access(handle).and_then(|ty| ty.opaque());
    opaque.is_some_and(|opaque| opaque.dimension == base::Dimension::Cube)
}
