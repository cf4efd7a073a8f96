//! The attributes of MSL's inputs and outputs.

use base::{Sampling, Stage, Storage, SystemValue, VectorType};
use nir::VariableId;

use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::stage_io::{Role, Side, StageIo};
use crate::text::syntax::TypeText;

pub(super) struct Attributes;

impl StageIo for Attributes {
    fn builtin(&self, system: SystemValue, storage: Storage) -> Option<&'static str> {
        use SystemValue::*;
        Some(match system {
            Position | FragCoord => "position",
            PointSize => "point_size",
            ClipDistance if storage == Storage::Output => "clip_distance",
            VertexIndex => "vertex_id",
            InstanceIndex | InstanceId => "instance_id",
            ViewIndex => "amplification_id",
            PrimitiveId => "primitive_id",
            Layer => "render_target_array_index",
            FrontFacing => "front_facing",
            PointCoord => "point_coord",
            FragDepth => "depth(any)",
            SampleId => "sample_id",
            SampleMask => "sample_mask",
            NumWorkgroups => "threadgroups_per_grid",
            WorkgroupId => "threadgroup_position_in_grid",
            LocalInvocationId => "thread_position_in_threadgroup",
            GlobalInvocationId => "thread_position_in_grid",
            LocalInvocationIndex => "thread_index_in_threadgroup",
            _ => return None,
        })
    }

    fn builtin_declaration(&self, name: &str, ty: &TypeText, attribute: &str, is_invariant: bool) -> String {
        format!("{} {name} [[{attribute}{}]]{}", ty.base, if is_invariant { ", invariant" } else { "" }, ty.lengths)
    }

    fn located_declaration(&mut self, draft: &Draft, declaration: &str, location: u32, role: Role) -> String {
        let attributes = match role {
            Role::Attribute => format!("attribute({location})"),
            Role::Colour { source: None } => format!("color({location})"),
            Role::Colour { source: Some(source) } => format!("color({location}), index({source})"),
            // Only the fragment shader says how to interpolate.
            _ if draft.module.language.stage == Stage::Vertex => format!("user(locn{location})"),
            Role::Varying { is_linear: false, sampling: Sampling::Center } => format!("user(locn{location})"),
            Role::Varying { is_linear, sampling } => {
                format!("user(locn{location}), {sampling}_{}perspective", if is_linear { "no_" } else { "" })
            }
            Role::FlatVarying => format!("user(locn{location}), flat"),
        };
        format!("{declaration} [[{attributes}]]")
    }

    fn declare_system_value(&mut self, draft: &mut Draft, side: &mut Side, id: VariableId, system: SystemValue) {
        match system {
            SystemValue::HelperInvocation => {
                draft.accesses[id].root = Expr::call("simd_is_helper_thread", &[], VectorType::BOOL);
            }
            SystemValue::LastFragColor => {
                let variable = &draft.module.variables[id];
                let attribute = format!("color({})", variable.qualifiers.layout.input_attachment.unwrap_or(0));
                let (name, ty) =
                    (draft.name_variable(id, &variable.name), draft.type_text(variable.ty, Default::default()));
                side.entry.parameters.push(self.builtin_declaration(&name.text, &ty, &attribute, false));
            }
            _ => side.declare_builtin(draft, self, id, system),
        }
    }

    fn input_parameter(&self, name: &str, ty: &str) -> String {
        format!("{ty} {name} [[stage_in]]")
    }

    fn output_variable(&self, name: &str, ty: &str) -> String {
        format!("{ty} {name} = {{}}")
    }
}
