//! Texture and image operations. Vulkan takes their operands, and gives their results, only at 32 bits.

use base::{
    Dimension, ImageFormat, Opaque, OpaqueKind, Scalar, Stage, TextureKind, TextureOp, TextureOperand as Operand,
    Value, VectorType,
};
use nir::{Op, VariableId};
use smallvec::SmallVec;
use spirv::{Capability, ImageOperands, Op as Spv, Scope, StorageClass};

use super::{Emitter, Id};

type Words = SmallVec<[u32; 12]>;

/// An opaque value, which is loaded anew for each use since a sampled image may not leave its block.
#[derive(Clone, Copy)]
struct Handle {
    value: Value,
    variable: VariableId,
    ty: Opaque,
    format: Option<ImageFormat>,
}

#[derive(Clone, Copy)]
struct Call<'b> {
    value: Value,
    op: TextureOp,
    arguments: &'b [Value],
    texture: Handle,
}

impl Call<'_> {
    fn get(&self, operand: Operand) -> Option<Value> {
        self.op.get(operand, self.arguments)
    }
}

impl Emitter<'_> {
    /// Gives the result, or 0 for a store.
    pub(super) fn texture(&mut self, value: Value, op: TextureOp) -> Id {
        let (ty, arguments) = (self.body[value].ty, self.body.operands(value));
        let call = Call { value, op, arguments, texture: self.handle(arguments[0]) };
        let wide = match op.kind {
            TextureKind::Sample | TextureKind::Gather => self.sample(call, ty.wide()),
            TextureKind::SampleClampedToEdge => {
                self.refuse(self.body.source(value).span, "a sample clamped to the edge without its polyfill");
                self.out.splat(ty.wide(), 0.0)
            }
            TextureKind::Size => self.size(call, ty.wide()),
            TextureKind::Levels | TextureKind::Samples => {
                self.out.require(Capability::ImageQuery);
                let query = if op.kind == TextureKind::Levels { Spv::ImageQueryLevels } else { Spv::ImageQuerySamples };
                let image = self.image(call.texture);
                self.out.compute(query, ty.wide(), &[image])
            }
            TextureKind::QueryLod => {
                self.out.require(Capability::ImageQuery);
                let operands = [self.sampled_image(call), self.coordinate(call)];
                self.out.compute(Spv::ImageQueryLod, ty.wide(), &operands)
            }
            TextureKind::Fetch => {
                let words = self.texel_operands(call, None);
                self.out.compute(Spv::ImageFetch, ty.wide(), &words)
            }
            TextureKind::Load => {
                self.require_without_format(call.texture, Capability::StorageImageReadWithoutFormat);
                let words = self.texel_operands(call, None);
                self.out.compute(Spv::ImageRead, ty.wide(), &words)
            }
            TextureKind::Store => {
                self.require_without_format(call.texture, Capability::StorageImageWriteWithoutFormat);
                let words = self.texel_operands(call, call.get(Operand::Data));
                self.out.code.put_list(Spv::ImageWrite, [], &words);
                return 0;
            }
            TextureKind::Atomic(atomic) => {
                let operands = [
                    self.handle_pointer(call.texture),
                    self.coordinate(call),
                    self.wide_or_zero(call, Operand::Sample),
                ];
                let pointer_type = self.out.vector_pointer(StorageClass::Image, ty.wide());
                let pointer = self.out.emit(Spv::ImageTexelPointer, pointer_type, &operands);
                self.mark_like(pointer, call.texture);
                let data = call.get(Operand::Data).expect("an atomic has data");
                self.atomic(atomic, ty.wide(), pointer, Scope::Device, data, call.get(Operand::Comparand))
            }
        };
        self.narrowed(wide, ty)
    }

    fn handle(&self, value: Value) -> Handle {
        let Op::Handle(variable) = self.body[value].op else { unreachable!("{value:?} is not a handle") };
        let declaration = &self.module.variables[variable];
        let ty = self.module.types.innermost(declaration.ty).opaque().expect("the interface is laid out");
        Handle { value, variable, ty, format: declaration.qualifiers.layout.format }
    }

    fn handle_pointer(&mut self, handle: Handle) -> Id {
        self.pointer(handle.variable, self.body.operands(handle.value), |this| {
            let pointee = this.opaque_type(handle.ty, handle.format);
            this.out.unique_type(Spv::TypePointer, &[StorageClass::UniformConstant as u32, pointee])
        })
    }

    fn load_handle(&mut self, handle: Handle) -> Id {
        let (pointer, ty) = (self.handle_pointer(handle), self.opaque_type(handle.ty, handle.format));
        let id = self.out.emit(Spv::Load, ty, &[pointer]);
        self.mark_like(id, handle);
        let precision = self.module.variables[handle.variable].qualifiers.precision;
        if self.options.relaxed_values && precision.is_some_and(|precision| precision.is_relaxed()) {
            self.out.decorate(id, spirv::Decoration::RelaxedPrecision);
        }
        id
    }

    /// The image without any sampler.
    fn image(&mut self, handle: Handle) -> Id {
        let loaded = self.load_handle(handle);
        if handle.ty.kind != OpaqueKind::Combined || handle.ty.dimension == Dimension::Buffer {
            return loaded;
        }
        let ty = self.image_type(handle.ty, None);
        let image = self.out.emit(Spv::Image, ty, &[loaded]);
        self.mark_like(image, handle);
        image
    }

    fn sampled_image(&mut self, call: Call) -> Id {
        let texture = self.load_handle(call.texture);
        let Some(sampler) = call.get(Operand::Sampler) else { return texture };
        let sampler = self.handle(sampler);
        let is_sampler_non_uniform = self.is_non_uniform(sampler.variable, self.body.operands(sampler.value));
        let loaded = self.load_handle(sampler);
        let ty = self.opaque_type(Opaque { kind: OpaqueKind::Combined, ..call.texture.ty }, None);
        let combined = self.out.emit(Spv::SampledImage, ty, &[texture, loaded]);
        self.mark_like(combined, if is_sampler_non_uniform { sampler } else { call.texture });
        combined
    }

    /// Marks what was made from `handle`, if that is not uniform.
    fn mark_like(&mut self, id: Id, handle: Handle) {
        self.mark_if_non_uniform(id, handle.variable, self.body.operands(handle.value));
    }

    fn require_without_format(&mut self, handle: Handle, capability: Capability) {
        if handle.ty.kind == OpaqueKind::Image && handle.format.is_none() {
            self.out.require(capability);
        }
    }

    fn wide_or_zero(&mut self, call: Call, operand: Operand) -> Id {
        match call.get(operand) {
            Some(value) => self.wide_id(value),
            None => self.out.lane(Scalar::I32, 0),
        }
    }

    /// A subpass input has none, and is read at (0, 0) from the fragment.
    fn coordinate(&mut self, call: Call) -> Id {
        match call.get(Operand::Coordinate) {
            Some(coordinate) => self.wide_id(coordinate),
            None => self.out.splat(VectorType::I32.with_lanes(2), 0.0),
        }
    }

    fn sample(&mut self, call: Call, ty: VectorType) -> Id {
        let mut words = Words::from_slice(&[self.sampled_image(call), self.coordinate(call)]);
        let reference = call.get(Operand::Reference);
        words.extend(reference.map(|reference| self.wide_id(reference)));
        let is_implicit = call.op.uses_derivatives() && self.module.language.stage == Stage::Fragment;
        let op = match (call.op.kind, reference.is_some(), is_implicit) {
            (TextureKind::Gather, true, _) => Spv::ImageDrefGather,
            (TextureKind::Gather, false, _) => {
                words.push(self.wide_or_zero(call, Operand::Component));
                Spv::ImageGather
            }
            (_, true, true) => Spv::ImageSampleDrefImplicitLod,
            (_, true, false) => Spv::ImageSampleDrefExplicitLod,
            (_, false, true) => Spv::ImageSampleImplicitLod,
            (_, false, false) => Spv::ImageSampleExplicitLod,
        };
        self.optional_operands(call, call.op.uses_derivatives() && !is_implicit, &mut words);
        self.out.compute(op, ty, &words)
    }

    fn texel_operands(&mut self, call: Call, data: Option<Value>) -> Words {
        let mut words = Words::from_slice(&[self.image(call.texture), self.coordinate(call)]);
        words.extend(data.map(|data| self.wide_id(data)));
        self.optional_operands(call, false, &mut words);
        words
    }

    /// Appends the mask and what it lists. Without derivatives, a sample is `at_base_level`.
    fn optional_operands(&mut self, call: Call, at_base_level: bool, words: &mut Words) {
        let (mut mask, mask_at) = (ImageOperands::empty(), words.len());
        if at_base_level && !call.op.has(Operand::Bias) {
            mask |= ImageOperands::LOD;
            words.push(self.out.lane(Scalar::F32, 0));
        }
        for (operand, &value) in call.op.operands().zip(call.arguments) {
            mask |= match operand {
                Operand::Bias if !at_base_level => ImageOperands::BIAS,
                Operand::Bias | Operand::Lod => ImageOperands::LOD,
                Operand::GradientX | Operand::GradientY => ImageOperands::GRAD,
                Operand::Offset if self.body.as_constant(value).is_some() => ImageOperands::CONST_OFFSET,
                Operand::Offset => {
                    if call.op.kind != TextureKind::Gather {
                        self.refuse(
                            self.body.source(call.value).span,
                            "a texel offset that is not constant, except in a gather",
                        );
                    }
                    self.out.require(Capability::ImageGatherExtended);
                    ImageOperands::OFFSET
                }
                Operand::Sample => ImageOperands::SAMPLE,
                _ => continue,
            };
            words.push(self.wide_id(value));
        }
        if !mask.is_empty() {
            words.insert(mask_at, mask.bits());
        }
    }

    fn size(&mut self, call: Call, ty: VectorType) -> Id {
        self.out.require(Capability::ImageQuery);
        let (image, opaque) = (self.image(call.texture), call.texture.ty);
        if opaque.kind == OpaqueKind::Image || opaque.multisampled || opaque.dimension == Dimension::Buffer {
            return self.out.compute(Spv::ImageQuerySize, ty, &[image]);
        }
        let level = self.wide_or_zero(call, Operand::Lod);
        self.out.compute(Spv::ImageQuerySizeLod, ty, &[image, level])
    }
}
