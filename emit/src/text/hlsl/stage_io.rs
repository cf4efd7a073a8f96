//! The semantics of HLSL's inputs and outputs.

use base::{Sampling, Stage, Storage, SystemValue, VectorType};
use nir::VariableId;

use super::resources::WORKGROUP_COUNT_SPACE;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::stage_io::{Rank, Role, Side, StageIo, declare_unit_point_size};
use crate::text::syntax::TypeText;

pub(super) struct Semantics;

impl StageIo for Semantics {
    fn builtin(&self, system: SystemValue, _: Storage) -> Option<&'static str> {
        use SystemValue::*;
        Some(match system {
            Position | FragCoord => "SV_Position",
            VertexIndex => "SV_VertexID",
            InstanceIndex | InstanceId => "SV_InstanceID",
            ViewIndex => "SV_ViewID",
            PrimitiveId => "SV_PrimitiveID",
            Layer => "SV_RenderTargetArrayIndex",
            FrontFacing => "SV_IsFrontFace",
            FragDepth => "SV_Depth",
            SampleId => "SV_SampleIndex",
            SampleMask => "SV_Coverage",
            WorkgroupId => "SV_GroupID",
            LocalInvocationId => "SV_GroupThreadID",
            GlobalInvocationId => "SV_DispatchThreadID",
            LocalInvocationIndex => "SV_GroupIndex",
            _ => return None,
        })
    }

    fn builtin_declaration(&self, name: &str, ty: &TypeText, semantic: &str, is_invariant: bool) -> String {
        format!("{}{} {name}{} : {semantic}", if is_invariant { "precise " } else { "" }, ty.base, ty.lengths)
    }

    fn located_declaration(&mut self, _: &Draft, declaration: &str, location: u32, role: Role) -> String {
        let modifiers = match role {
            Role::Attribute | Role::Colour { source: None } => String::new(),
            Role::Colour { source: Some(source) } => format!("[[vk::index({source})]] "),
            Role::FlatVarying => "nointerpolation ".into(),
            Role::Varying { is_linear, sampling } => {
                let place = match sampling {
                    Sampling::Center => "",
                    Sampling::Centroid => "centroid ",
                    Sampling::Sample => "sample ",
                };
                [if is_linear { "noperspective " } else { "" }, place].concat()
            }
        };
        let semantic = match role {
            Role::Colour { source } => format!("SV_Target{}", location + source.unwrap_or(0)),
            _ => format!("TEXCOORD{location}"),
        };
        format!("[[vk::location({location})]] {modifiers}{declaration} : {semantic}")
    }

    fn declare_system_value(&mut self, draft: &mut Draft, side: &mut Side, id: VariableId, system: SystemValue) {
        match system {
            SystemValue::ClipDistance => self.declare_distances(draft, side, id, "SV_ClipDistance"),
            SystemValue::CullDistance => self.declare_distances(draft, side, id, "SV_CullDistance"),
            SystemValue::PointSize => declare_unit_point_size(draft, id),
            SystemValue::NumWorkgroups => declare_workgroup_count(draft, id),
            SystemValue::FragCoord => {
                side.declare_builtin(draft, self, id, system);
                draft.line(format!("{0}.w = 1.0 / {0}.w", draft.accesses[id].root));
            }
            _ => side.declare_builtin(draft, self, id, system),
        }
    }

    fn input_parameter(&self, name: &str, ty: &str) -> String {
        format!("{ty} {name}")
    }

    fn output_variable(&self, name: &str, ty: &str) -> String {
        format!("{ty} {name}")
    }

    fn zero_output(&self, draft: &mut Draft, output: &Expr) {
        let zero = draft.number(output.ty, 0.0);
        draft.line(format!("{output} = {zero}"));
    }

    /// Direct3D matches varyings by their order, so both stages list all that they declare.
    fn keeps_unused_inputs(&self, stage: Stage) -> bool {
        stage == Stage::Fragment
    }
}

impl Semantics {
    /// Direct3D has two registers for all distances, and would give one to each element of an array.
    fn declare_distances(&self, draft: &mut Draft, side: &mut Side, id: VariableId, semantic: &str) {
        let variable = &draft.module.variables[id];
        let copy = draft.name_variable(id, &variable.name);
        draft.declare_copy(&copy, variable.ty);
        let count = draft.module.types.child_count(variable.ty).unwrap_or(0);
        let element = |index| copy.clone().element(&Expr::index(index)).typed(VectorType::F32);
        let elements: Vec<Expr> = (0..count).map(element).collect();
        for (register, elements) in elements.chunks(4).enumerate() {
            let ty = VectorType::F32.with_lanes(elements.len() as u8);
            let names = if side.storage == Storage::Input { &mut draft.names } else { &mut side.names };
            let name = names.claim(&format!("{copy}{register}"));
            let declaration =
                self.builtin_declaration(&name, &draft.type_name(ty).into(), &format!("{semantic}{register}"), false);
            if side.storage == Storage::Input {
                side.entry.parameters.push(declaration);
                let packed = Expr::name(name, ty);
                for (element, lane) in elements.iter().zip(0..) {
                    draft.line(format!("{element} = {}", packed.lane(lane)));
                }
            } else {
                side.members.push((Rank::Builtin, declaration));
                elements.iter().for_each(|element| self.zero_output(draft, element));
                let packed = Expr::call(draft.type_name(ty), elements, ty);
                side.entry.epilogue.push(format!("{} = {packed}", side.member(&name, ty)));
            }
        }
    }
}

fn declare_workgroup_count(draft: &mut Draft, id: VariableId) {
    let name = draft.name_variable(id, &draft.module.variables[id].name);
    let block = draft.names.claim("Dispatch");
    let comment = "// The application must put the arguments of the dispatch here.";
    let place = format!("register(b0, space{WORKGROUP_COUNT_SPACE})");
    draft.global(format!("{comment}\ncbuffer {block} : {place} {{\n    uint3 {name};\n}}"));
}
