//! Specialisation constants, tables, shared memory, and the arrays that are indexed at run time.

use base::{Precision, Scalar, Storage, Type, Types, Vector, VectorType};
use nir::{Module, Variable, VariableId};

use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::profile::{SharedMemory, SpecialisedLengths};
use crate::text::syntax::SpecConstant;
use crate::text::usage::Part;

pub(super) fn has_specialised_length(types: &Types, ty: Type) -> bool {
    match ty {
        Type::Array(id) => types[id].length.is_specialized() || has_specialised_length(types, types[id].element),
        Type::Struct(id) => types[id].members.iter().any(|member| has_specialised_length(types, member.ty)),
        _ => false,
    }
}

fn is_finite(types: &Types, ty: Type, mut lanes: &[u32]) -> bool {
    let mut is_finite = true;
    types.for_each_leaf(ty, &Default::default(), &mut |ty, _| {
        let own = lanes.split_off(..ty.lanes.into()).unwrap_or_default();
        is_finite &= own.iter().all(|&lane| ty.scalar.lane_to_float(lane).is_finite());
    });
    is_finite
}

/// Whether it is a table of constants that every target declares outside the entry point.
pub fn is_global_table(module: &Module, variable: &Variable) -> bool {
    let lanes = variable.initializer.as_deref().filter(|_| variable.storage.is_private());
    lanes.is_some_and(|lanes| is_finite(&module.types, variable.ty, lanes))
}

pub fn is_spec_constant(variable: &Variable) -> bool {
    variable.storage == Storage::SpecConstant
}

pub fn spec_constant_type(variable: &Variable) -> VectorType {
    VectorType::new(variable.ty.shape().map_or(Scalar::I32, |shape| shape.scalar), 1)
}

pub fn declare_spec_constant(draft: &mut Draft, id: VariableId) {
    let variable = &draft.module.variables[id];
    let lanes = variable.initializer.as_deref().unwrap_or(&[0]);
    let default = draft.constant(&Vector::from_lanes(spec_constant_type(variable).scalar, lanes));
    let constant_id = variable.qualifiers.layout.constant_id.unwrap_or(0);
    draft.accesses[id].root = match draft.spec_constants.contains_key(&constant_id) {
        true => Expr::atom(spec_constant(draft, constant_id, &variable.name, &default), default.ty),
        false => Expr::untyped(spec_constant(draft, constant_id, &variable.name, &default)),
    };
}

/// Makes the body read a local copy of a specialisation constant, so that no expression of it is constant. `keyword`
/// declares the copy.
pub fn copy_spec_constant(draft: &mut Draft, id: VariableId, keyword: &str) {
    if draft.usage.is_accessed(id) {
        let constant = draft.accesses[id].root.clone();
        let copy = draft.name_variable(id, &format!("{}_value", draft.module.variables[id].name));
        draft.line(format!("{keyword} {copy} = {constant}"));
    }
}

/// Declares a constant, unless its id has been, and gives what stands for it.
pub fn spec_constant(draft: &mut Draft, id: u32, wanted: &str, default: &Expr) -> String {
    let ty = draft.type_name(default.ty);
    if let Some(earlier) = draft.spec_constants.get(&id) {
        return format!("{ty}({earlier})");
    }
    let name = draft.names.claim_global(wanted).to_string();
    let definition = draft.profile.syntax.spec_constant(draft, &SpecConstant { id, name: &name, ty: &ty, default });
    draft.define_before_types(&definition);
    draft.spec_constants.insert(id, name.clone());
    name
}

/// For a target whose ids of constants have 16 bits.
pub fn refuse_long_constant_id(draft: &mut Draft, id: u32) {
    if id > u16::MAX.into() {
        draft.refuse("a `constant_id` above 65535");
    }
}

/// Declares the shader's own memory: tables, private arrays and shared memory.
pub fn declare_own_memory(draft: &mut Draft) {
    let is_own = |variable: &Variable| variable.storage.is_private() || variable.storage == Storage::Shared;
    draft.for_each_variable(is_own, |draft, id| {
        if draft.usage.is_accessed(id) {
            declare_own_variable(draft, id);
        }
    });
}

fn declare_own_variable(draft: &mut Draft, id: VariableId) {
    let Draft { module, profile, .. } = *draft;
    let variable = &module.variables[id];
    let is_shared = variable.storage == Storage::Shared;
    if profile.specialised_lengths == SpecialisedLengths::OutermostOfSharedMemory {
        let inside = match variable.ty {
            Type::Array(array) if is_shared => module.types[array].element,
            whole => whole,
        };
        if has_specialised_length(&module.types, inside) {
            draft.refuse("an array whose length is a specialisation constant here");
        }
    }
    let splits_matrices = variable.initializer.is_some() && !profile.has_matrix_tables;
    let home = draft.home_of(Part::Variable(id), Home { splits_matrices, ..Home::contended(draft, is_shared) });
    let wanted = if variable.name.is_empty() { "table" } else { &variable.name };
    let name =
        if variable.initializer.is_some() { draft.names.claim_global(wanted) } else { draft.names.claim(wanted) };
    draft.accesses[id].root = Expr::untyped(name.as_str());
    draft.accesses[id].home = home;

    let mut ty = draft.type_text(variable.ty, home);
    ty.base.insert_str(0, draft.precision_word(variable.ty, variable.qualifiers.precision.or(Some(Precision::High))));
    let declaration = profile.syntax.declaration(&name, &ty);
    match (variable.initializer.as_deref(), profile.shared_memory) {
        (Some(lanes), _) => {
            let value = draft.initializer(variable.ty, home, &mut &*lanes);
            if profile.has_non_finite_tables || is_finite(&module.types, variable.ty, lanes) {
                draft.global(format!("{} {declaration} = {value}", profile.table_keyword));
            } else {
                draft.line(format!("{} = {value}", profile.syntax.variable(&name, &ty)));
            }
        }
        (None, SharedMemory::Global(keyword)) if is_shared => draft.global(format!("{keyword} {declaration}")),
        (None, SharedMemory::InEntryPoint(keyword)) if is_shared => draft.line(format!("{keyword} {declaration}")),
        (None, _) => draft.line(profile.syntax.variable(&name, &ty)),
    }
}
