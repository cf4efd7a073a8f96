//! Gives the vertex shader's outputs and the fragment shader's inputs the same registers.
//!
//! Direct3D links the two by register, and its compiler fills registers in order of declaration. So the position comes
//! first, and then each location has a whole register, even one that the shader does not use. A varying's register then
//! follows from its location alone, whatever the other stage declares. Clip and cull distances come last.

use base::{Sampling, Scalar, Storage, SystemValue, VectorType};
use nir::VariableId;

use super::stage_io::Semantics;
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::interface::faces_the_application;
use crate::text::interface::stage_io::{Rank, Role, Side, StageIo};
use crate::text::linked::{MOST_VARYING_REGISTERS, Varyings};

/// An array of distances.
struct Distances {
    system: SystemValue,
    semantic: &'static str,
    rank: Rank,
    count: u32,
}

pub(super) fn complete(draft: &mut Draft, semantics: &mut Semantics, side: &mut Side) {
    if faces_the_application(draft.module.language.stage, side.storage) {
        return;
    }
    let own = Varyings::of(draft.module, side.storage);
    // Where the vertex shader is unknown, the best guess is that it declares the same.
    let given = draft.linked.upstream.as_ref().unwrap_or(&own);
    let has_distances = own.clip_distances + own.cull_distances > 0;
    let [clip, cull] = match has_distances {
        true => [own.clip_distances.max(given.clip_distances), own.cull_distances.max(given.cull_distances)],
        false => [0, 0],
    };
    let last = side.last_location().max(given.scalars.keys().last().copied().filter(|_| has_distances));
    let locations = last.map_or(0, |last| last.saturating_add(1));
    if locations.saturating_add((clip + cull).div_ceil(4)) >= MOST_VARYING_REGISTERS {
        return draft.refuse(format_args!("varyings and a position in more than {MOST_VARYING_REGISTERS} registers"));
    }
    for location in 0..locations {
        if side.members.iter().all(|member| member.0 != Rank::Location(location)) {
            fill_gap(draft, semantics, side, location, given.scalars.get(&location).copied().unwrap_or(Scalar::F32));
        }
    }
    let rows = [
        (SystemValue::ClipDistance, "SV_ClipDistance", Rank::ClipDistances, clip),
        (SystemValue::CullDistance, "SV_CullDistance", Rank::CullDistances, cull),
    ];
    for (system, semantic, rank, count) in rows {
        Distances { system, semantic, rank, count }.declare(draft, semantics, side);
    }
    if side.storage == Storage::Input {
        let needs_position = !side.members.is_empty();
        let unread = || needs_position.then(|| format!("float4 {} : SV_Position", draft.names.claim("FragCoord")));
        if let Some(position) = semantics.position.take().or_else(unread) {
            side.entry.parameters.insert(0, position);
            side.entry.leading_parameters = 1;
        }
    }
}

fn fill_gap(draft: &mut Draft, semantics: &mut Semantics, side: &mut Side, location: u32, scalar: Scalar) {
    let name = side.names.claim(&format!("unused{location}"));
    let ty = VectorType::new(scalar, 4);
    let declaration = format!("{} {name}", draft.type_name(ty));
    if side.storage == Storage::Output {
        semantics.zero_output(draft, &side.member(&name, ty));
    }
    let smooth = Role::Varying { is_linear: false, sampling: Sampling::Center };
    let role = if scalar.is_float() { smooth } else { Role::FlatVarying };
    side.members.push((Rank::Location(location), semantics.located_declaration(draft, &declaration, location, role)));
}

impl Distances {
    /// Direct3D has two registers for all distances, and would give one to each element of an array.
    fn declare(&self, draft: &mut Draft, semantics: &Semantics, side: &mut Side) {
        let elements = self.variable(draft, side.storage).map_or(Vec::new(), |id| declare_copy(draft, id));
        let mut elements = elements.chunks(4);
        for (register, first) in (0..self.count).step_by(4).enumerate() {
            let ty = VectorType::F32.with_lanes((self.count - first).min(4) as u8);
            let semantic = format!("{}{register}", self.semantic);
            let name = side.names.claim(semantic.trim_start_matches("SV_"));
            let declaration = semantics.builtin_declaration(&name, &draft.type_name(ty).into(), &semantic, false);
            side.members.push((self.rank, declaration));
            let packed = side.member(&name, ty);
            let elements = elements.next().unwrap_or_default();
            if side.storage == Storage::Input {
                elements
                    .iter()
                    .zip(0..)
                    .for_each(|(element, lane)| draft.line(format!("{element} = {}", packed.lane(lane))));
            } else if elements.is_empty() {
                semantics.zero_output(draft, &packed);
            } else {
                elements.iter().for_each(|element| semantics.zero_output(draft, element));
                side.entry.epilogue.push(format!("{packed} = {}", Expr::call(draft.type_name(ty), elements, ty)));
            }
        }
    }

    fn variable(&self, draft: &Draft, side: Storage) -> Option<VariableId> {
        let variables = &draft.module.variables;
        let is_this =
            |&id: &VariableId| variables[id].storage == side && variables[id].qualifiers.system == Some(self.system);
        variables.ids().find(is_this).filter(|&id| draft.usage.is_accessed(id))
    }
}

/// Declares the array that the body uses, and gives its elements.
fn declare_copy(draft: &mut Draft, id: VariableId) -> Vec<Expr> {
    let variable = &draft.module.variables[id];
    let copy = draft.name_variable(id, &variable.name);
    draft.declare_copy(&copy, variable.ty);
    let count = draft.module.types.child_count(variable.ty).unwrap_or(0);
    (0..count).map(|index| copy.clone().element(&Expr::index(index)).typed(VectorType::F32)).collect()
}
