//! `main`, and the execution modes of its stage.

use base::{DepthChange, Primitive, Spacing, Stage, SystemValue, VectorType, Winding};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op as Spv};

use super::{Emitter, Id};

fn primitive_mode(primitive: Primitive, is_output: bool) -> Mode {
    match primitive {
        Primitive::Points if is_output => Mode::OutputPoints,
        Primitive::Points => Mode::InputPoints,
        Primitive::Lines => Mode::InputLines,
        Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
        Primitive::Triangles => Mode::Triangles,
        Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        Primitive::LineStrip => Mode::OutputLineStrip,
        Primitive::TriangleStrip => Mode::OutputTriangleStrip,
        Primitive::Quads => Mode::Quads,
        Primitive::Isolines => Mode::Isolines,
    }
}

impl Emitter<'_> {
    pub(super) fn begin_main(&mut self) -> Id {
        let void = self.out.unique_type(Spv::TypeVoid, &[]);
        let signature = self.out.new_type(Spv::TypeFunction, &[void]);
        let main = self.out.emit(Spv::Function, void, &[0, signature]);
        self.out.name(main, "main");
        let label = self.out.fresh();
        self.begin_block(label);
        main
    }

    pub(super) fn entry_point(&mut self, main: Id) {
        let (model, capability) = match self.module.language.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
            other => unreachable!("SPIR-V has no {other} stage"),
        };
        self.out.require(capability);
        let section = &mut self.out.entry_point;
        let start = section.begin(Spv::EntryPoint, [model as u32, main]);
        section.text(self.options.entry_point);
        section.words.extend_from_slice(self.interface);
        section.end(start);
        self.execution_modes(main);
        self.specialised_workgroup_size();
    }

    fn execution_modes(&mut self, main: Id) {
        let (layout, captures) =
            (&self.module.layout, self.out.capabilities().contains(&Capability::TransformFeedback));
        let mut put = |mode: Mode, operands: &[u32]| {
            self.out.entry_point.put_list(Spv::ExecutionMode, [main, mode as u32], operands);
        };
        if captures {
            put(Mode::Xfb, &[]);
        }
        layout.input_primitive.into_iter().for_each(|primitive| put(primitive_mode(primitive, false), &[]));
        layout.output_primitive.into_iter().for_each(|primitive| put(primitive_mode(primitive, true), &[]));
        // OpenGL allows `max_vertices = 0`, and Vulkan does not.
        layout.output_vertices.into_iter().for_each(|count| put(Mode::OutputVertices, &[count.max(1)]));
        match self.module.language.stage {
            Stage::Vertex | Stage::TessControl => {}
            Stage::TessEvaluation => {
                let spacing = match layout.spacing.unwrap_or(Spacing::Equal) {
                    Spacing::Equal => Mode::SpacingEqual,
                    Spacing::FractionalEven => Mode::SpacingFractionalEven,
                    Spacing::FractionalOdd => Mode::SpacingFractionalOdd,
                };
                put(spacing, &[]);
                let is_clockwise = layout.winding == Some(Winding::Clockwise);
                put(if is_clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw }, &[]);
                if layout.point_mode {
                    put(Mode::PointMode, &[]);
                }
            }
            Stage::Geometry => put(Mode::Invocations, &[layout.invocations.unwrap_or(1)]),
            Stage::Fragment => {
                put(Mode::OriginUpperLeft, &[]);
                if layout.early_fragment_tests {
                    put(Mode::EarlyFragmentTests, &[]);
                }
                let writes = |system| {
                    let mut variables = self.module.variables.iter().zip(self.variables.iter());
                    variables.any(|(it, declared)| declared.is_accessed && it.qualifiers.system == Some(system))
                };
                if writes(SystemValue::FragDepth) {
                    put(Mode::DepthReplacing, &[]);
                    match layout.depth_change {
                        Some(DepthChange::Greater) => put(Mode::DepthGreater, &[]),
                        Some(DepthChange::Less) => put(Mode::DepthLess, &[]),
                        Some(DepthChange::Unchanged) => put(Mode::DepthUnchanged, &[]),
                        Some(DepthChange::Any) | None => {}
                    }
                }
                if writes(SystemValue::FragStencilRef) {
                    put(Mode::StencilRefReplacingEXT, &[]);
                }
            }
            Stage::Compute => put(Mode::LocalSize, &layout.workgroup_size.unwrap_or([1; 3])),
            other => unreachable!("SPIR-V has no {other} stage"),
        }
    }

    fn specialised_workgroup_size(&mut self) {
        let (ids, sizes) = (self.module.layout.workgroup_size_ids, self.module.layout.workgroup_size.unwrap_or([1; 3]));
        if ids == [None; 3] {
            return;
        }
        let parts: [Id; 3] = std::array::from_fn(|axis| match ids[axis] {
            Some(constant_id) => self.spec_constant(constant_id, Some(base::Scalar::U32), sizes[axis]).0,
            None => self.out.uint(sizes[axis]),
        });
        let ty = self.out.value_type(VectorType::U32.with_lanes(3));
        let size = self.out.global(Spv::SpecConstantComposite, ty, &parts);
        self.out.decorate_with(size, Decoration::BuiltIn, BuiltIn::WorkgroupSize as u32);
    }
}
