//! Where each variable of the source lives: in SSA values, or in memory.

use base::{
    Arithmetic, ArrayLength, Precision, Qualifiers, Scalar, Span, Stage, Storage, Type, Types, Value, Vector,
    VectorType,
};
use glsl::tree::{Inferred, Shader, Stmt, Variable, VariableId};
use nir::{Local, Operands};

use super::place::{Place, Root};
use super::{Leaves, Outcome, Translator};

/// A larger variable would cost more in phis than it saves in loads.
const MOST_LEAVES_IN_VALUES: u64 = 64;

#[derive(Clone)]
pub(super) enum Binding {
    Unbound,
    /// One local for each leaf, from this one on.
    Locals(Local),
    /// A variable, or for a parameter that stands for its argument, a part of one.
    Memory(nir::VariableId, Operands),
}

pub(super) fn is_exact(qualifiers: &Qualifiers) -> bool {
    qualifiers.precise || qualifiers.invariant
}

/// Whether any variable but an input, any member or any function's result has such qualifiers.
pub(super) fn has_results(shader: &Shader<'_>, are_wanted: fn(&Qualifiers) -> bool) -> bool {
    shader.variables.iter().any(|variable| variable.storage != Storage::Input && are_wanted(&variable.qualifiers))
        || shader.functions.iter().any(|function| are_wanted(&function.result_qualifiers))
        || shader.types.structs().any(|(_, owner)| owner.members.iter().any(|member| are_wanted(&member.qualifiers)))
}

pub(super) fn in_memory(variable: &Variable<'_>, initializer: Option<Box<[u32]>>) -> nir::Variable {
    let &Variable { name, ty, storage, qualifiers, is_used, span, .. } = variable;
    nir::Variable { name: name.into(), ty, storage, qualifiers, initializer, is_used, span }
}

fn holds_array(types: &Types, ty: Type, is_wanted: fn(ArrayLength) -> bool) -> bool {
    match ty {
        Type::Array(id) => is_wanted(types[id].length) || holds_array(types, types[id].element, is_wanted),
        Type::Struct(id) => types[id].members.iter().any(|member| holds_array(types, member.ty, is_wanted)),
        _ => false,
    }
}

fn fits_in_values(types: &Types, variable: &Variable<'_>) -> bool {
    let needs_memory =
        if variable.is_indexed_dynamically { |_| true } else { |length| !matches!(length, ArrayLength::Fixed(_)) };
    variable.ty.shape().is_some()
        || types.leaf_count(variable.ty) <= MOST_LEAVES_IN_VALUES && !holds_array(types, variable.ty, needs_memory)
}

impl<'a> Translator<'_, '_, 'a> {
    /// Gives the outputs that are held in values until the shader ends, each with its place in memory.
    pub(super) fn bind_globals(&mut self) -> Outcome<Vec<(VariableId, nir::VariableId)>> {
        let shader = self.shader;
        // Other invocations read the outputs of tessellation control, and a geometry shader emits its own as it goes.
        let holds_outputs = !matches!(shader.language.stage, Stage::TessControl | Stage::Geometry);
        let mut held_outputs = Vec::new();
        for (id, variable) in shader.variables.entries() {
            match variable.storage {
                Storage::Local => {}
                Storage::Private if variable.is_used && variable.constant.is_none() => self.declare(id, None)?,
                Storage::Private => {}
                _ => {
                    let in_memory = self.put_in_memory(variable, variable.constant.map(Box::from));
                    self.bindings[id] = Binding::Memory(in_memory, Operands::new());
                    if variable.storage == Storage::Output && variable.qualifiers.system.is_some() {
                        self.unnamed_outputs.push((id, in_memory));
                    }
                    let is_held = holds_outputs && variable.storage == Storage::Output && variable.is_used;
                    if is_held && fits_in_values(&shader.types, variable) {
                        self.at_variable(id);
                        let is_zero = self.is_robust && !self.is_builtin_block(variable.ty);
                        self.bindings[id] =
                            Binding::Locals(self.blank_locals(variable.ty, &variable.qualifiers, is_zero));
                        if variable.qualifiers.layout.input_attachment.is_some() {
                            let fetched =
                                self.load(&Place::new(Root::Memory(in_memory, Operands::new()), variable.ty))?;
                            self.assign_variable(id, fetched, variable.span)?;
                        }
                        held_outputs.push((id, in_memory));
                    }
                }
            }
        }
        Ok(held_outputs)
    }

    pub(super) fn initialize_globals(&mut self) -> Outcome<()> {
        for statement in self.shader.initializers {
            if let Stmt::Declare(id, Some(value)) = *statement {
                let leaves = self.leaves(value)?;
                if !matches!(self.bindings[id], Binding::Unbound) {
                    self.assign_variable(id, leaves, value.span)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn store_outputs(&mut self, outputs: &[(VariableId, nir::VariableId)]) -> Outcome<()> {
        for &(id, in_memory) in outputs {
            self.at_variable(id);
            let held = self.variable_place(id)?;
            let leaves = self.load(&held)?;
            self.store(&Place { root: Root::Memory(in_memory, Operands::new()), ..held }, &leaves)?;
        }
        Ok(())
    }

    /// Starts the life of a variable. One in values that has no initialiser starts as zero, as WebGL demands.
    pub(super) fn declare(&mut self, id: VariableId, mut value: Option<(Leaves, Span)>) -> Outcome<()> {
        let variable = &self.shader.variables[id];
        if let Some((leaves, span)) = &mut value
            && variable.ty.shape().is_some()
        {
            let inferred = self.origins.variable(id);
            self.adopt(leaves, Some(id), inferred, *span);
            self.mark_exact(leaves, is_exact(&variable.qualifiers));
            self.at_variable(id);
            self.bindings[id] = Binding::Locals(self.builder.next_local());
            leaves.iter().for_each(|&leaf| _ = self.builder.new_local(leaf));
            return Ok(());
        }
        if fits_in_values(&self.shader.types, variable) {
            self.at_variable(id);
            self.spend(self.shader.types.leaf_count(variable.ty), variable.span)?;
            self.bindings[id] = Binding::Locals(self.blank_locals(variable.ty, &variable.qualifiers, value.is_none()));
        } else {
            let in_memory = self.put_in_memory(variable, None);
            self.bindings[id] = Binding::Memory(in_memory, Operands::new());
            if self.is_robust && value.is_none() {
                self.clear(in_memory, &[])?;
            }
        }
        value.map_or(Ok(()), |(leaves, span)| self.assign_variable(id, leaves, span))
    }

    pub(super) fn assign_variable(&mut self, id: VariableId, mut leaves: Leaves, span: Span) -> Outcome<()> {
        let (place, inferred) = (self.variable_place(id)?, self.origins.variable(id));
        self.adopt(&mut leaves, Some(id), inferred, span);
        self.store(&place, &leaves)
    }

    /// Locals for each leaf of a type, zero or else undefined.
    pub(super) fn blank_locals(&mut self, ty: Type, qualifiers: &Qualifiers, is_zero: bool) -> Local {
        let (first, shader) = (self.builder.next_local(), self.shader);
        shader.types.for_each_leaf(ty, qualifiers, &mut |ty, qualifiers| {
            self.builder.attributes.precision = qualifiers.precision.unwrap_or(Precision::High);
            let blank = match is_zero {
                true if self.builder.keeps_unset && ty.scalar == Scalar::F32 => self.load_unset(ty),
                true => self.builder.constant(Vector::splat(ty, 0.0)),
                false => self.builder.undefined(ty),
            };
            self.builder.new_local(blank);
        });
        first
    }

    /// Reads a variable that nothing writes. There is one for each type.
    fn load_unset(&mut self, ty: VectorType) -> Value {
        let qualifiers = Qualifiers { precision: Some(Precision::High), ..Qualifiers::default() };
        let unset = nir::Variable::new("unset", ty.into(), Storage::Private, qualifiers, Span::NONE);
        let known = self.variables.ids().find(|&id| self.variables[id] == unset);
        let id = known.unwrap_or_else(|| self.add_variable(unset));
        self.builder.instruction(nir::Op::Load(id), ty, &[])
    }

    pub(super) fn local_range(&self, first: Local, ty: Type) -> impl Iterator<Item = Local> + use<> {
        (first.0..first.0 + self.shader.types.leaf_count(ty) as u32).map(Local)
    }

    /// The value of a scalar or vector variable, if it is held in a local.
    #[inline]
    pub(super) fn held_value(&self, id: VariableId) -> Option<Value> {
        if let Binding::Locals(local) = self.bindings[id] { Some(self.builder.get(local)) } else { None }
    }

    fn at_variable(&mut self, id: VariableId) {
        let inferred: Inferred = self.origins.variable(id);
        self.at_span(self.shader.variables[id].span, inferred);
        self.builder.attributes.source.variable = Some(self.origins.id_of(id));
    }

    pub(super) fn put_in_memory(
        &mut self,
        variable: &Variable<'_>,
        initializer: Option<Box<[u32]>>,
    ) -> nir::VariableId {
        self.add_variable(in_memory(variable, initializer))
    }

    pub(super) fn add_variable(&mut self, variable: nir::Variable) -> nir::VariableId {
        self.builder.note_variable(&variable);
        self.variables.add(variable)
    }
}
