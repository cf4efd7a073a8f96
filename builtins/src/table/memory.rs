//! The functions that reach memory, other invocations or the pipeline.

use base::AtomicOp::{Add, And, CompareExchange, Exchange, Max, Min, Or, Xor};
use base::Extension::{Demote, ImageAtomic, MultisampleInterpolation, StandardDerivatives};
use base::feature::{CORE, ES300, ES310, ES320, with};
use base::{AtomicOp, Barrier, Derivative, Feature, InterpolateAt, Stage, TextureKind};

use super::words::*;
use crate::Action::{self, Atomic, Counter, Interpolate, Texture};

const IMAGE_ATOMICS: Feature = ES320.or(ImageAtomic);
const DERIVATIVES: Feature = ES300.or(StandardDerivatives).fragment();
const INTERPOLATION: Feature = ES320.or(MultisampleInterpolation).fragment();
const GEOMETRY: Feature = ES310.stages(&[Stage::Geometry]);

const fn on_image(op: AtomicOp) -> Action {
    Texture(TextureKind::Atomic(op))
}

super::functions! {
    atomicCounterIncrement(c: atomic_uint) -> highp uint, ES310 => Counter { step: 1 };
    atomicCounterDecrement(c: atomic_uint) -> highp uint, ES310 => Counter { step: -1 };
    atomicCounter(c: atomic_uint) -> highp uint, ES310 => Counter { step: 0 };

    atomicAdd(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Add);
    atomicMin(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Min);
    atomicMax(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Max);
    atomicAnd(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(And);
    atomicOr(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Or);
    atomicXor(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Xor);
    atomicExchange(mem: inout memory scalarIU32, data: ignored scalarIU32) -> scalarIU32, ES310 => Atomic(Exchange);
    atomicCompSwap(mem: inout memory scalarIU32, compare: ignored scalarIU32, data: ignored scalarIU32) -> scalarIU32,
        ES310 => Atomic(CompareExchange);

    imageSize(image: gimage | gimageMS) -> highp extent, ES310 => Texture(TextureKind::Size);
    imageSamples(image: gimageMS) -> highp int, CORE => Texture(TextureKind::Samples);
    imageLoad(image: readable gimage, P: texelCoordinate) -> gvec4, ES310 => Texture(TextureKind::Load);
    imageLoad(image: readable gimageMS, P: texelCoordinate, sample: sampleIndex) -> gvec4, CORE =>
        Texture(TextureKind::Load);
    imageStore(image: writable gimage, P: texelCoordinate, data: texel) -> void, ES310 => Texture(TextureKind::Store);
    imageStore(image: writable gimageMS, P: texelCoordinate, sample: sampleIndex, data: texel) -> void, CORE =>
        Texture(TextureKind::Store);
    imageAtomicAdd(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Add);
    imageAtomicAdd(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(Add);
    imageAtomicMin(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Min);
    imageAtomicMin(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(Min);
    imageAtomicMax(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Max);
    imageAtomicMax(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(Max);
    imageAtomicAnd(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(And);
    imageAtomicAnd(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(And);
    imageAtomicOr(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Or);
    imageAtomicOr(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(Or);
    imageAtomicXor(image: atomic gimage, P: texelCoordinate, data: intChannel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Xor);
    imageAtomicXor(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: intChannel) -> highp gscalar,
        CORE => on_image(Xor);
    imageAtomicExchange(image: atomic gimage, P: texelCoordinate, data: channel) -> highp gscalar,
        IMAGE_ATOMICS => on_image(Exchange);
    imageAtomicExchange(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, data: channel) -> highp
        gscalar, CORE => on_image(Exchange);
    imageAtomicCompSwap(image: atomic gimage, P: texelCoordinate, compare: intComparand, data: intChannel)
        -> highp gscalar, IMAGE_ATOMICS => on_image(CompareExchange);
    imageAtomicCompSwap(image: atomic gimageMS, P: texelCoordinate, sample: sampleIndex, compare: intComparand,
        data: intChannel) -> highp gscalar, CORE => on_image(CompareExchange);
    subpassLoad(subpass: gsubpassInput) -> gvec4, ES310.fragment().vulkan() => Texture(TextureKind::Load);
    subpassLoad(subpass: gsubpassInputMS, sample: sampleIndex) -> gvec4,
        ES310.fragment().vulkan() => Texture(TextureKind::Load);

    EmitVertex() -> void, GEOMETRY => Action::EmitVertex;
    EndPrimitive() -> void, GEOMETRY => Action::EndPrimitive;

    // The checker makes its calls, since no row can take a string.
    debugPrintfEXT(format: void) -> void, base::feature::PRINTING => Action::Print;
    // Only the statement `demote;` calls it, since its name is a keyword.
    demote() -> void, with(Demote).fragment() => Action::Demote;
    helperInvocationEXT() -> boolean, with(Demote).fragment() => Action::IsHelper;

    dFdx(p: genFType) -> genFType, DERIVATIVES => Action::Derivative(Derivative::X);
    dFdy(p: genFType) -> genFType, DERIVATIVES => Action::Derivative(Derivative::Y);
    fwidth(p: genFType) -> genFType, DERIVATIVES => Action::Derivative(Derivative::Width);
    dFdxFine(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::XFine);
    dFdyFine(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::YFine);
    fwidthFine(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::WidthFine);
    dFdxCoarse(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::XCoarse);
    dFdyCoarse(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::YCoarse);
    fwidthCoarse(p: genFType) -> genFType, CORE.fragment() => Action::Derivative(Derivative::WidthCoarse);
    interpolateAtCentroid(interpolant: input genFType) -> genFType,
        INTERPOLATION => Interpolate(InterpolateAt::Centroid);
    interpolateAtSample(interpolant: input genFType, sample: ignored int) -> genFType,
        INTERPOLATION => Interpolate(InterpolateAt::Sample);
    interpolateAtOffset(interpolant: input genFType, offset: ignored vec2) -> genFType,
        INTERPOLATION => Interpolate(InterpolateAt::Offset);

    barrier() -> void, ES310.stages(&[Stage::TessControl, Stage::Compute]) => Action::Barrier(Barrier::Execution);
    memoryBarrier() -> void, ES310 => Action::Barrier(Barrier::Memory);
    memoryBarrierAtomicCounter() -> void, ES310 => Action::Barrier(Barrier::AtomicCounter);
    memoryBarrierBuffer() -> void, ES310 => Action::Barrier(Barrier::Buffer);
    memoryBarrierImage() -> void, ES310 => Action::Barrier(Barrier::Image);
    memoryBarrierShared() -> void, ES310.compute() => Action::Barrier(Barrier::Shared);
    groupMemoryBarrier() -> void, ES310.compute() => Action::Barrier(Barrier::Group);
}
