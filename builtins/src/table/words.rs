//! The words that rows are written in. They keep the specification's spelling.
#![allow(non_upper_case_globals)]

use base::Scalar::{Bool, F16, F32, I8, I16, I32, U8, U16, U32};
use base::{Dimension, Direction, Feature, OpaqueKind, Precision, TextureOperand};

use crate::pattern::Element::{self, Exactly, Texel};
use crate::pattern::Size::{self, Any, Fixed, M, N};
use crate::pattern::{Pattern, form};
use crate::{Action, Demand, Function, Parameter, ParameterPrecision, ResultPrecision, TextureRole};

#[derive(Clone, Copy)]
pub enum Word {
    /// Several opaque types in one parameter are alternatives.
    Type(Pattern),
    Precision(ParameterPrecision),
    Direction(Direction),
    Demand(Demand),
    /// An argument of a texture or image function. Its precision never counts.
    Operand(Pattern, TextureRole, Demand),
}

pub const fn parameter(name: &'static str, words: &[Word]) -> Parameter {
    let [earlier @ .., last] = words else {
        let (direction, precision) = (Direction::In, ParameterPrecision::Counts);
        return Parameter { name, direction, precision, role: None, demand: Demand::None, pattern: Pattern::Void };
    };
    let so_far = parameter(name, earlier);
    match *last {
        Word::Type(Pattern::Opaque(kind, forms)) => {
            let earlier_forms = if let Pattern::Opaque(_, forms) = so_far.pattern { forms } else { 0 };
            let role =
                if matches!(kind, OpaqueKind::AtomicCounter) { None } else { Some(role(TextureOperand::Texture)) };
            Parameter { pattern: Pattern::Opaque(kind, earlier_forms | forms), role, ..so_far }
        }
        Word::Type(pattern) => Parameter { pattern, ..so_far },
        Word::Precision(precision) => Parameter { precision, ..so_far },
        Word::Direction(direction) => Parameter { direction, ..so_far },
        Word::Demand(demand @ Demand::ClusterSize) => {
            Parameter { demand, precision: ParameterPrecision::Ignored, ..so_far }
        }
        Word::Demand(demand) => Parameter { demand, ..so_far },
        Word::Operand(pattern, role, demand) => {
            Parameter { pattern, role: Some(role), demand, precision: ParameterPrecision::Ignored, ..so_far }
        }
    }
}

pub const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    result: &[Word],
    availability: Feature,
    action: Action,
) -> Function {
    let result = parameter("", result);
    let result_precision = match result.precision {
        ParameterPrecision::Fixed(precision) => ResultPrecision::Fixed(precision),
        _ => ResultPrecision::OfOperation,
    };
    Function { name, parameters, result_precision, action, availability, result: result.pattern }
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $word:expr;)*) => { $($(#[$doc])* pub const $name: Word = $word;)* };
}

const FLOATS: Element = Element::one_of(&[F32, F16]);
const SIGNED: Element = Element::one_of(&[I32, I16, I8]);
const INTEGERS: Element = Element::one_of(&[I32, U32, I16, U16, I8, U8]);
const WORDS: Element = Element::one_of(&[I32, U32]);

const fn lanes(element: Element, rows: Size) -> Pattern {
    Pattern::Numeric { element, rows, columns: Fixed(1) }
}

const fn vector(element: Element, rows: Size) -> Word {
    Word::Type(lanes(element, rows))
}

const fn matrix(columns: Size, rows: Size) -> Word {
    Word::Type(Pattern::Numeric { element: FLOATS, rows, columns })
}

words! {
    highp = Word::Precision(ParameterPrecision::Fixed(Precision::High));
    mediump = Word::Precision(ParameterPrecision::Fixed(Precision::Medium));
    lowp = Word::Precision(ParameterPrecision::Fixed(Precision::Low));
    ignored = Word::Precision(ParameterPrecision::Ignored);
    out = Word::Direction(Direction::Out);
    inout = Word::Direction(Direction::InOut);

    memory = Word::Demand(Demand::Memory);
    cluster = Word::Demand(Demand::ClusterSize);
    input = Word::Demand(Demand::Interpolant);
    readable = Word::Demand(Demand::ReadableImage);
    writable = Word::Demand(Demand::WritableImage);
    atomic = Word::Demand(Demand::AtomicImage);

    void = Word::Type(Pattern::Void);
    boolean = vector(Exactly(Bool), Fixed(1));
    int = vector(Exactly(I32), Fixed(1));
    uint = vector(Exactly(U32), Fixed(1));
    int16_t = vector(Exactly(I16), Fixed(1));
    float = vector(Exactly(F32), Fixed(1));
    vec2 = vector(Exactly(F32), Fixed(2));
    vec4 = vector(Exactly(F32), Fixed(4));
    uvec4 = vector(Exactly(U32), Fixed(4));
    f16vec2 = vector(Exactly(F16), Fixed(2));
    uint16_t = vector(Exactly(U16), Fixed(1));
    i8vec2 = vector(Exactly(I8), Fixed(2));
    u8vec2 = vector(Exactly(U8), Fixed(2));
    i8vec4 = vector(Exactly(I8), Fixed(4));
    u8vec4 = vector(Exactly(U8), Fixed(4));
    i16vec2 = vector(Exactly(I16), Fixed(2));
    u16vec2 = vector(Exactly(U16), Fixed(2));

    /// A scalar or vector of `float` or `float16_t`.
    genFType = vector(FLOATS, Any);
    /// One lane of the row's `genFType`.
    scalarF = vector(FLOATS, Fixed(1));
    vec3F = vector(FLOATS, Fixed(3));
    /// Of any signed integer type.
    genIType = vector(SIGNED, Any);
    /// Of any integer type.
    genIUType = vector(INTEGERS, Any);
    scalarIU = vector(INTEGERS, Fixed(1));
    /// Of `int` or `uint`.
    genIU32Type = vector(WORDS, Any);
    scalarIU32 = vector(WORDS, Fixed(1));
    genIU16Type = vector(Element::one_of(&[I16, U16]), Any);
    genIUBType = vector(Element::one_of(&[I32, U32, I16, U16, I8, U8, Bool]), Any);
    genNumberType = vector(Element::one_of(&[F32, I32, U32, F16, I16, U16, I8, U8]), Any);
    genAnyType = vector(Element::one_of(base::Scalar::ALL), Any);
    genBType = vector(Exactly(Bool), Any);
    genF32Type = vector(Exactly(F32), Any);
    genI32Type = vector(Exactly(I32), Any);
    genU32Type = vector(Exactly(U32), Any);
    genF16Type = vector(Exactly(F16), Any);
    genI16Type = vector(Exactly(I16), Any);
    genU16Type = vector(Exactly(U16), Any);

    bvec = vector(Exactly(Bool), N);
    /// A vector of any type but `bool`.
    numberVec = vector(Element::one_of(&[F32, I32, U32, F16, I16, U16, I8, U8]), N);
    anyVec = vector(Element::one_of(base::Scalar::ALL), N);
    vecN = vector(FLOATS, N);
    vecM = vector(FLOATS, M);
    matN = matrix(N, N);
    matNxM = matrix(N, M);
    matMxN = matrix(M, N);

    /// One texel channel.
    gscalar = vector(Texel, Fixed(1));
    /// Four texel channels.
    gvec4 = vector(Texel, Fixed(4));
    /// The size of the row's texture or image.
    extent = vector(Exactly(I32), Size::Extent);
}

const PLAIN_2D: u32 = form(Dimension::D2, false, false, false);

const FLAT: u32 = PLAIN_2D
    | image(Dimension::D2, true)
    | image(Dimension::D3, false)
    | image(Dimension::D1, false)
    | image(Dimension::D1, true);
const CUBES: u32 = image(Dimension::Cube, false) | image(Dimension::Cube, true);
const MULTISAMPLED: u32 = form(Dimension::D2, false, false, true) | form(Dimension::D2, true, false, true);

const fn with_shadows(forms: u32) -> u32 {
    forms | forms << 1
}

const fn sampler(dimension: Dimension, arrayed: bool, shadow: bool) -> Word {
    Word::Type(Pattern::Opaque(OpaqueKind::Combined, form(dimension, arrayed, shadow, false)))
}

const fn image(dimension: Dimension, arrayed: bool) -> u32 {
    form(dimension, arrayed, false, false)
}

words! {
    gsampler1D = sampler(Dimension::D1, false, false);
    gsampler1DArray = sampler(Dimension::D1, true, false);
    sampler1DShadow = sampler(Dimension::D1, false, true);
    sampler1DArrayShadow = sampler(Dimension::D1, true, true);
    gsampler2D = sampler(Dimension::D2, false, false);
    gsampler3D = sampler(Dimension::D3, false, false);
    gsamplerCube = sampler(Dimension::Cube, false, false);
    gsampler2DArray = sampler(Dimension::D2, true, false);
    gsamplerCubeArray = sampler(Dimension::Cube, true, false);
    gsamplerBuffer = sampler(Dimension::Buffer, false, false);
    samplerExternalOES = sampler(Dimension::External, false, false);
    samplerExternalYuv = sampler(Dimension::ExternalYuv, false, false);
    sampler2DShadow = sampler(Dimension::D2, false, true);
    samplerCubeShadow = sampler(Dimension::Cube, false, true);
    sampler2DArrayShadow = sampler(Dimension::D2, true, true);
    samplerCubeArrayShadow = sampler(Dimension::Cube, true, true);
    gsampler2DMS = Word::Type(Pattern::Opaque(OpaqueKind::Combined, form(Dimension::D2, false, false, true)));
    gsampler2DMSArray = Word::Type(Pattern::Opaque(OpaqueKind::Combined, form(Dimension::D2, true, false, true)));
    gtextureBuffer = Word::Type(Pattern::Opaque(OpaqueKind::Texture, image(Dimension::Buffer, false)));
    /// Every image type but the multisampled ones.
    gimage = Word::Type(Pattern::Opaque(OpaqueKind::Image, FLAT | CUBES | image(Dimension::Buffer, false)));
    gimageMS = Word::Type(Pattern::Opaque(OpaqueKind::Image, MULTISAMPLED));
    /// Every texture without a sampler that has levels, but the cubes.
    gtextureFlat = Word::Type(Pattern::Opaque(OpaqueKind::Texture, FLAT));
    gtextureCubes = Word::Type(Pattern::Opaque(OpaqueKind::Texture, CUBES));
    gtextureMS = Word::Type(Pattern::Opaque(OpaqueKind::Texture, MULTISAMPLED));
    /// Every sampler that has levels.
    gsamplerAny = Word::Type(Pattern::Opaque(OpaqueKind::Combined, with_shadows(FLAT | CUBES)));
    gsubpassInput = Word::Type(Pattern::Opaque(OpaqueKind::SubpassInput, PLAIN_2D));
    gsubpassInputMS = Word::Type(Pattern::Opaque(OpaqueKind::SubpassInput, form(Dimension::D2, false, false, true)));
    atomic_uint = Word::Type(Pattern::Opaque(OpaqueKind::AtomicCounter, PLAIN_2D));
}

const fn role(operand: TextureOperand) -> TextureRole {
    TextureRole::Operand(operand)
}

const fn operand(element: Element, rows: Size, operand: TextureOperand) -> Word {
    Word::Operand(lanes(element, rows), role(operand), Demand::None)
}

const fn special_coordinate(rows: Size, role: TextureRole) -> Word {
    Word::Operand(lanes(Exactly(F32), rows), role, Demand::None)
}

words! {
    coordinate = operand(Exactly(F32), Size::Coordinate, TextureOperand::Coordinate);
    /// Without the layer.
    spatialCoordinate = operand(Exactly(F32), Size::Spatial, TextureOperand::Coordinate);
    texelCoordinate = operand(Exactly(I32), Size::Coordinate, TextureOperand::Coordinate);
    shadowCoordinate = special_coordinate(Size::CoordinateAndOne, TextureRole::ShadowCoordinate);
    /// The coordinate, then its divisor.
    projective = special_coordinate(Size::CoordinateAndOne, TextureRole::ProjectiveCoordinate);
    /// A 2D coordinate in a `vec4`, whose last lane is the divisor.
    projective4 = special_coordinate(Fixed(4), TextureRole::ProjectiveCoordinate);
    reference = operand(Exactly(F32), Fixed(1), TextureOperand::Reference);
    bias = operand(Exactly(F32), Fixed(1), TextureOperand::Bias);
    lod = operand(Exactly(F32), Fixed(1), TextureOperand::Lod);
    level = operand(Exactly(I32), Fixed(1), TextureOperand::Lod);
    gradientX = operand(Exactly(F32), Size::Spatial, TextureOperand::GradientX);
    gradientY = operand(Exactly(F32), Size::Spatial, TextureOperand::GradientY);
    sampleIndex = operand(Exactly(I32), Fixed(1), TextureOperand::Sample);
    texel = operand(Texel, Fixed(4), TextureOperand::Data);
    /// The one channel of an image, which must be an integer.
    intChannel = operand(Element::IntegerTexel, Fixed(1), TextureOperand::Data);
    intComparand = operand(Element::IntegerTexel, Fixed(1), TextureOperand::Comparand);
    channel = operand(Texel, Fixed(1), TextureOperand::Data);
    offset = Word::Operand(lanes(Exactly(I32), Size::Spatial), role(TextureOperand::Offset), Demand::TexelOffset);
    gatherOffset = Word::Operand(lanes(Exactly(I32), Fixed(2)), role(TextureOperand::Offset), Demand::GatherOffset);
    gatherOffsets = Word::Operand(Pattern::FourOffsets, TextureRole::Offsets, Demand::GatherOffsets);
    component = Word::Operand(lanes(Exactly(I32), Fixed(1)), role(TextureOperand::Component), Demand::Component);
}
