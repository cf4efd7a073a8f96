//! The semantics of HLSL's inputs and outputs.

use base::{Sampling, Scalar, Storage, SystemValue, VectorType};
use nir::VariableId;

use super::resources::{DRAW_SPACE, WORKGROUP_COUNT_SPACE};
use super::signature;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::stage_io::{Role, Side, StageIo, declare_unit_point_size};
use crate::text::syntax::TypeText;

#[derive(Default)]
pub(super) struct Semantics {
    /// The parameter for `gl_FragCoord`, which must come first.
    pub position: Option<String>,
    /// The name of the constant buffer that has the first vertex and instance of the draw.
    draw: Option<Expr>,
}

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
            // They are part of the signature.
            SystemValue::ClipDistance | SystemValue::CullDistance => {}
            SystemValue::PointSize => declare_unit_point_size(draft, id),
            SystemValue::NumWorkgroups => declare_workgroup_count(draft, id),
            SystemValue::FragCoord => {
                side.declare_builtin(draft, self, id, system);
                self.position = side.entry.parameters.pop();
                draft.line(format!("{0}.w = 1.0f / {0}.w", draft.accesses[id].root));
            }
            SystemValue::VertexIndex => self.declare_counted_from(draft, side, id, system, 0),
            SystemValue::InstanceIndex => self.declare_counted_from(draft, side, id, system, 1),
            SystemValue::ViewIndex => {
                draft.requirements.add_feature("ViewInstancingTier");
                side.declare_builtin(draft, self, id, system);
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

    fn fills_varyings(&self) -> bool {
        true
    }

    fn complete(&mut self, draft: &mut Draft, side: &mut Side) {
        signature::complete(draft, self, side);
    }
}

impl Semantics {
    /// Direct3D counts vertices and instances from 0 in each draw. `lane` picks the first of them that GLSL counts from.
    fn declare_counted_from(
        &mut self,
        draft: &mut Draft,
        side: &mut Side,
        id: VariableId,
        system: SystemValue,
        lane: u8,
    ) {
        side.declare_builtin(draft, self, id, system);
        let first = self.draw.get_or_insert_with(|| declare_draw(draft)).lane(lane);
        draft.line(format!("{} += {first}", draft.accesses[id].root));
    }
}

fn declare_draw(draft: &mut Draft) -> Expr {
    let name = draft.names.claim("first_vertex_and_instance");
    let block = draft.names.claim("Draw");
    draft.define_before_types(&format!(
        "#if defined(__spirv__) || defined(VULKAN)
static const uint2 {name} = uint2(0u, 0u);
#else
// The application must put the draw's first or base vertex here, and its first instance.
cbuffer {block} : register(b0, space{DRAW_SPACE}) {{
    uint2 {name};
}};
#endif"
    ));
    Expr::name(name, VectorType::new(Scalar::U32, 2))
}

fn declare_workgroup_count(draft: &mut Draft, id: VariableId) {
    let name = draft.name_variable(id, &draft.module.variables[id].name);
    let block = draft.names.claim("Dispatch");
    let comment = "// The application must put the arguments of the dispatch here.";
    let place = format!("register(b0, space{WORKGROUP_COUNT_SPACE})");
    draft.global(format!("{comment}\ncbuffer {block} : {place} {{\n    uint3 {name};\n}}"));
}
