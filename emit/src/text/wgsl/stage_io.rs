//! The attributes of WGSL's inputs and outputs.

use base::{Sampling, Storage, SystemValue};
use indexmap::IndexSet;
use nir::VariableId;

use super::limits::Demands;
use super::{CLIP_DISTANCES, DUAL_SOURCE_BLENDING, Extension, PRIMITIVE_INDEX};
use crate::text::draft::Draft;
use crate::text::interface::stage_io::{Role, Side, StageIo, declare_unit_point_size};
use crate::text::syntax::TypeText;

#[derive(Default)]
pub(super) struct Attributes {
    /// What must be enabled for those that have been written.
    pub extensions: IndexSet<Extension>,
    pub demands: Demands,
}

impl StageIo for Attributes {
    fn builtin(&self, system: SystemValue, storage: Storage) -> Option<&'static str> {
        use SystemValue::*;
        Some(match system {
            Position | FragCoord => "position",
            ClipDistance if storage == Storage::Output => "clip_distances",
            VertexIndex => "vertex_index",
            InstanceIndex | InstanceId => "instance_index",
            PrimitiveId => "primitive_index",
            FrontFacing => "front_facing",
            FragDepth => "frag_depth",
            SampleId => "sample_index",
            SampleMask => "sample_mask",
            NumWorkgroups => "num_workgroups",
            WorkgroupId => "workgroup_id",
            LocalInvocationId => "local_invocation_id",
            GlobalInvocationId => "global_invocation_id",
            LocalInvocationIndex => "local_invocation_index",
            _ => return None,
        })
    }

    fn builtin_declaration(&self, name: &str, ty: &TypeText, attribute: &str, is_invariant: bool) -> String {
        format!("{}@builtin({attribute}) {name}: {}", if is_invariant { "@invariant " } else { "" }, ty.base)
    }

    fn located_declaration(&mut self, _: &Draft, declaration: &str, location: u32, role: Role) -> String {
        let attribute = match role {
            Role::Attribute | Role::Colour { source: None } => String::new(),
            Role::Colour { source: Some(source) } => {
                self.extensions.insert(DUAL_SOURCE_BLENDING);
                format!("@blend_src({source}) ")
            }
            Role::FlatVarying => "@interpolate(flat) ".into(),
            Role::Varying { is_linear: false, sampling: Sampling::Center } => String::new(),
            Role::Varying { is_linear, sampling } => {
                format!("@interpolate({}, {sampling}) ", if is_linear { "linear" } else { "perspective" })
            }
        };
        format!("@location({location}) {attribute}{declaration}")
    }

    fn declare_system_value(&mut self, draft: &mut Draft, side: &mut Side, id: VariableId, system: SystemValue) {
        match system {
            SystemValue::PointSize => return declare_unit_point_size(draft, id),
            SystemValue::ClipDistance => _ = self.extensions.insert(CLIP_DISTANCES),
            SystemValue::PrimitiveId => _ = self.extensions.insert(PRIMITIVE_INDEX),
            _ => {}
        }
        side.declare_builtin(draft, self, id, system);
    }

    fn input_parameter(&self, name: &str, ty: &str) -> String {
        format!("{name}: {ty}")
    }

    fn output_variable(&self, name: &str, ty: &str) -> String {
        format!("var {name}: {ty}")
    }

    fn complete(&mut self, draft: &mut Draft, side: &mut Side) {
        self.demands.note_side(draft, side);
    }
}
