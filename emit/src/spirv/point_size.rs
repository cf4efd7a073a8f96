//! OpenGL ES draws a point whose shader gives it no size. Vulkan calls such a pipeline invalid, so the size is set to 1.

use base::{Primitive, Stage, Storage, SystemValue, VectorType};
use spirv::{BuiltIn, Capability, Decoration, Op as Spv, StorageClass};

use super::{Emitter, Id};

impl Emitter<'_> {
    /// Declares `gl_PointSize` if the stage may make points and never writes it.
    pub(super) fn declare_default_point_size(&mut self) -> Option<Id> {
        let layout = &self.module.layout;
        let capability = match self.module.language.stage {
            _ if !self.options.default_point_size => return None,
            Stage::Vertex => Capability::Shader,
            Stage::TessEvaluation if layout.point_mode => Capability::TessellationPointSize,
            Stage::Geometry if layout.output_primitive == Some(Primitive::Points) => Capability::GeometryPointSize,
            _ => return None,
        };
        if self.has_own_point_size() {
            return None;
        }
        self.out.require(capability);
        let pointer = self.out.vector_pointer(StorageClass::Output, VectorType::F32);
        let variable = self.variable(pointer, StorageClass::Output, None, "gl_PointSize");
        self.out.decorate_with(variable, Decoration::BuiltIn, BuiltIn::PointSize as u32);
        Some(variable)
    }

    /// A redeclared `gl_PerVertex` counts too: there the author has said which builtins exist.
    fn has_own_point_size(&self) -> bool {
        self.module.variables.entries().any(|(id, variable)| {
            let is_declared = self.variables[id].id != 0 && variable.qualifiers.system == Some(SystemValue::PointSize);
            variable.storage == Storage::Output && (is_declared || self.module.is_builtin_block(variable))
        })
    }

    /// Emitting a vertex leaves the outputs undefined, so a geometry shader sets the size before each.
    pub(super) fn store_default_point_size(&mut self) {
        if let Some(variable) = self.point_size {
            let one = self.out.splat(VectorType::F32, 1.0);
            self.out.code.put(Spv::Store, [variable, one]);
        }
    }
}
