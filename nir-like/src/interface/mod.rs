//! The interface of a stage in Vulkan's resource model: giving everything a place, and describing the result.

mod aliasing;
mod bindings;
mod broadcast;
mod clip_space;
mod counters;
mod feedback;
mod flatten;
mod framebuffer;
mod interpolation;
mod lay_out;
mod locations;
mod lookup;
mod orientation;
mod pixel_local;
mod reflect;
mod reflection;
mod storage_width;
#[cfg(test)]
mod tests;
mod unused;
mod vertices;

pub use aliasing::merge_aliased_attributes;
use base::{Name, OpaqueKind, Storage, StructId, Type, is_per_vertex};
pub use broadcast::broadcast_color;
pub use feedback::{Captured, Feedback, capture};
pub use interpolation::match_interpolation;
pub(crate) use lay_out::in_pipeline_order;
pub use lay_out::{Options, lay_out};
pub use locations::{PORTABLE_LOCATIONS, connections};
pub(crate) use locations::{first_location, located, location_total};
pub use pixel_local::keep_in_attachments;
pub use reflect::reflect;
pub use reflection::{
    ArrayDimension, BufferPlace, FeedbackPlace, Field, Reflection, Resource, ResourceKind, SpecConstant, StageVariable,
};
pub use storage_width::narrow;
pub(crate) use vertices::at_each_vertex;

use crate::{Builder, Module, Operands, Variable, VariableId, Workspace, rewrite};

/// The name of the block that gathers the loose uniforms, as in glslang.
pub const DEFAULT_BLOCK_NAME: &str = "gl_DefaultUniformBlock";
/// The storage buffer for the atomic counters of one binding has this name, followed by the binding in the source.
const COUNTER_BLOCK_PREFIX: &str = "gl_AtomicCounterBlock_";

impl Module {
    /// Whether a variable is a member of the default block, once the interface is laid out.
    #[inline]
    pub fn is_loose_uniform(&self, variable: &Variable) -> bool {
        variable.storage == Storage::Uniform && !self.types.contains_opaque(variable.ty)
    }

    /// The contents of a variable that is an interface block or an array of them.
    #[inline]
    pub fn block_of(&self, variable: &Variable) -> Option<StructId> {
        match self.types.innermost(variable.ty) {
            Type::Struct(id) if self.types[id].block.is_some() => Some(id),
            _ => None,
        }
    }

    /// Whether a variable is `gl_in`, `gl_out` or another block of builtins.
    pub fn is_builtin_block(&self, variable: &Variable) -> bool {
        let first_member = self.block_of(variable).and_then(|block| self.types[block].members.first());
        first_member.is_some_and(|member| member.qualifiers.system.is_some())
    }

    /// The name by which other stages and the application know a variable: for a block, that of the block.
    pub fn interface_name<'m>(&'m self, variable: &'m Variable) -> &'m Name {
        self.block_of(variable).map_or(&variable.name, |id| &self.types[id].name)
    }

    /// The type of an input or output for one vertex.
    pub fn vertex_type(&self, variable: &Variable) -> Type {
        match variable.ty {
            Type::Array(id) if is_per_vertex(self.language.stage, variable.storage, &variable.qualifiers) => {
                self.types[id].element
            }
            ty => ty,
        }
    }

    /// Whether an input, an output or one of their members has a `component`.
    pub fn has_components(&self) -> bool {
        self.variables.iter().any(|variable| self.has_component(variable))
    }

    pub fn has_component(&self, variable: &Variable) -> bool {
        let members = self.block_of(variable).map_or(&[][..], |block| &self.types[block].members);
        members.iter().map(|it| &it.qualifiers).chain([&variable.qualifiers]).any(|it| it.layout.component.is_some())
    }

    /// Where transform feedback puts an output.
    pub fn feedback_place(&self, output: &Variable) -> Option<FeedbackPlace> {
        let layout = &output.qualifiers.layout;
        let (buffer, offset) = layout.feedback_buffer.zip(layout.offset)?;
        let in_buffer = self.variables.iter().filter(|other| other.qualifiers.layout.feedback_buffer == Some(buffer));
        Some(FeedbackPlace {
            buffer,
            offset,
            stride: in_buffer.map(|it| 4 * self.types.scalar_count(it.ty) as u32).sum(),
        })
    }

    /// What a variable is bound as; `None` for a loose uniform and for all that is no resource.
    pub fn resource_kind(&self, variable: &Variable) -> Option<ResourceKind> {
        Some(match variable.storage {
            Storage::UniformBlock => ResourceKind::UniformBlock,
            Storage::PushConstant => ResourceKind::PushConstants,
            _ if variable.qualifiers.reference_alignment(variable.storage).is_some() => return None,
            _ if variable.qualifiers.is_pixel_local(variable.storage) => return None,
            Storage::Buffer if self.interface_name(variable).starts_with(COUNTER_BLOCK_PREFIX) => {
                ResourceKind::AtomicCounters
            }
            Storage::Buffer => ResourceKind::StorageBlock,
            Storage::Uniform => match self.types.innermost(variable.ty).opaque()?.kind {
                OpaqueKind::Combined => ResourceKind::CombinedSampler,
                OpaqueKind::Texture => ResourceKind::Texture,
                OpaqueKind::Sampler => ResourceKind::Sampler,
                OpaqueKind::Image => ResourceKind::Image,
                OpaqueKind::SubpassInput => ResourceKind::SubpassInput,
                OpaqueKind::AtomicCounter => ResourceKind::AtomicCounters,
            },
            _ => return None,
        })
    }
}

/// Mends the body after the variables have changed. `route` gives the new variable for each access, and edits its path.
fn redirect(
    module: &mut Module,
    workspace: &mut Workspace,
    mut route: impl FnMut(&mut Builder, VariableId, &mut Operands) -> VariableId,
) {
    rewrite(module, workspace, |rewriter, value| {
        let inst = rewriter.old[value];
        let (variable, before_path) = inst.op.access()?;
        let mut operands = rewriter.mapped_operands(value);
        let mut path = operands.drain(before_path..).collect();
        let attributes = rewriter.builder.attributes;
        let variable = route(rewriter.builder, variable, &mut path);
        operands.extend(path);
        rewriter.builder.attributes = attributes;
        Some(rewriter.builder.instruction(inst.op.with_variable(variable), inst.ty, &operands))
    });
}
