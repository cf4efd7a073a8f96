//! For shaders from strangers: no index leaves its array, and no variable shows what memory held before.

use base::{
    Alu, Arithmetic, ArrayLength, Barrier, Precision, Qualifiers, Scalar, Span, Stage, Storage, SystemValue, Type,
    Value, Vector, VectorType, is_per_vertex,
};
use glsl::tree::{Expr, Inferred};
use nir::{Op, Operands};

use super::place::{Place, Root};
use super::{Outcome, Translator};

/// A longer array is cleared by a loop.
const MOST_UNROLLED_LEAVES: u64 = 16;

impl<'a> Translator<'_, '_, 'a> {
    /// The nearest index that `whole`, which is at `place`, has.
    pub(super) fn clamp_index(&mut self, index: Value, place: &Place<'a>, whole: &Expr<'a>) -> Value {
        if self.is_own_vertex(index, place) {
            return index;
        }
        let types = &self.shader.types;
        self.at_span(whole.span, Inferred::NONE);
        let last = match (whole.ty, &place.root) {
            (Type::Array(id), Root::Memory(variable, path)) if !matches!(types[id].length, ArrayLength::Fixed(_)) => {
                let length = self.builder.instruction(Op::ArrayLength(*variable), VectorType::I32, path);
                let [zero, one] = [0, 1].map(|number| self.builder.index(number));
                let last = self.builder.alu(Alu::Sub, &[length, one]);
                self.builder.alu(Alu::Max, &[last, zero])
            }
            _ => self.builder.index(types.child_count(whole.ty).unwrap_or(1) - 1),
        };
        if self.builder.type_of(index).scalar.is_unsigned() {
            let last = self.builder.convert(last, Scalar::U32);
            return self.builder.alu(Alu::Min, &[index, last]);
        }
        let first = self.builder.index(0);
        self.builder.alu(Alu::Clamp, &[index, first, last])
    }

    /// `gl_InvocationID` is always a vertex of the output patch, and GLSL lets no other expression stand for it.
    fn is_own_vertex(&self, index: Value, place: &Place<'a>) -> bool {
        let (Root::Memory(array, path), Op::Load(loaded)) = (&place.root, self.builder.body()[index].op) else {
            return false;
        };
        let array = &self.variables[*array];
        path.is_empty()
            && array.storage == Storage::Output
            && is_per_vertex(self.shader.language.stage, array.storage, &array.qualifiers)
            && self.variables[loaded].qualifiers.system == Some(SystemValue::InvocationId)
    }

    /// Clears the outputs that are in memory, and the shared variables. `held` lists the outputs that are in values.
    pub(super) fn clear_interface(&mut self, held: &[nir::VariableId]) -> Outcome<()> {
        let (stage, mut is_held) = (self.shader.language.stage, base::IdVec::filled(false, self.variables.len()));
        held.iter().for_each(|&id| is_held[id] = true);
        // What several invocations share is cleared by the first of them, and the others wait for that.
        let mut common = Vec::new();
        for id in self.variables.ids().filter(|&id| !is_held[id]) {
            let variable = &self.variables[id];
            let is_output = variable.storage == Storage::Output && !self.is_builtin_block(variable.ty);
            if variable.storage == Storage::Shared && variable.is_used || is_output && variable.qualifiers.patch {
                common.push(id);
            } else if is_output && is_per_vertex(stage, Storage::Output, &variable.qualifiers) {
                let own = self.load_builtin(SystemValue::InvocationId, "gl_InvocationID", VectorType::I32);
                self.clear(id, &[own])?;
            } else if is_output && (variable.is_used || variable.qualifiers.system.is_none()) {
                self.clear(id, &[])?;
            }
        }
        if common.is_empty() {
            return Ok(());
        }
        let invocation = match stage {
            Stage::Compute => {
                self.load_builtin(SystemValue::LocalInvocationIndex, "gl_LocalInvocationIndex", VectorType::U32)
            }
            _ => self.load_builtin(SystemValue::InvocationId, "gl_InvocationID", VectorType::I32),
        };
        let zero = self.builder.number_like(invocation, 0.0);
        let is_first = self.builder.alu(Alu::Equal, &[invocation, zero]);
        self.branch(is_first, Span::NONE, |this, truth| {
            common.iter().filter(|_| truth).try_for_each(|&id| this.clear(id, &[]))
        })?;
        self.builder.instruction(Op::Barrier(Barrier::Execution), VectorType::NONE, &[]);
        Ok(())
    }

    /// Writing a member of `gl_PerVertex` that the source does not would ask the device for a feature.
    pub(super) fn is_builtin_block(&self, ty: Type) -> bool {
        let types = &self.shader.types;
        matches!(types.innermost(ty), Type::Struct(id) if types[id].members.iter().any(|it| it.qualifiers.system.is_some()))
    }

    fn load_builtin(&mut self, system: SystemValue, name: &str, ty: VectorType) -> Value {
        let declared = self.variables.ids().find(|&id| self.variables[id].qualifiers.system == Some(system));
        let id = declared.unwrap_or_else(|| {
            let qualifiers =
                Qualifiers { precision: Some(Precision::High), system: Some(system), ..Qualifiers::default() };
            self.add_variable(nir::Variable::new(name, ty.into(), Storage::Input, qualifiers, Span::NONE))
        });
        self.at_span(Span::NONE, Inferred::NONE);
        self.builder.instruction(Op::Load(id), ty, &[])
    }

    /// Stores zero in all of a variable, or in the element that `path` picks.
    pub(super) fn clear(&mut self, id: nir::VariableId, path: &[Value]) -> Outcome<()> {
        let variable = &mut self.variables[id];
        variable.is_used = true;
        let (whole, span) = (variable.ty, variable.span);
        self.at_span(span, Inferred::NONE);
        let ty = path.iter().fold(whole, |ty, _| self.shader.types.child(ty, 0).unwrap_or(Type::Error));
        self.clear_part(id, ty, &mut Operands::from_slice(path))
    }

    fn clear_part(&mut self, id: nir::VariableId, ty: Type, path: &mut Operands) -> Outcome<()> {
        let (types, span) = (&self.shader.types, self.span());
        self.spend(1, span)?;
        if let Some(vector) = ty.as_vector() {
            let zero = self.builder.constant(Vector::splat(vector, 0.0));
            self.builder.instruction(Op::Store(id), VectorType::NONE, &[&[zero], path.as_slice()].concat());
            return Ok(());
        }
        if let Type::Array(array) = ty {
            let length = match types[array].length {
                ArrayLength::Fixed(_) if types.leaf_count(ty) <= MOST_UNROLLED_LEAVES => None,
                ArrayLength::Fixed(count) => Some(self.builder.index(count)),
                _ => Some(self.builder.instruction(Op::ArrayLength(id), VectorType::I32, path)),
            };
            if let Some(length) = length {
                return self.clear_by_loop(id, types[array].element, length, path);
            }
        }
        for index in 0..types.child_count(ty).unwrap_or(0) {
            path.push(self.builder.index(index));
            self.clear_part(id, types.child(ty, index).unwrap_or(Type::Error), path)?;
            path.pop();
        }
        Ok(())
    }

    fn clear_by_loop(&mut self, id: nir::VariableId, element: Type, length: Value, path: &mut Operands) -> Outcome<()> {
        let (span, [zero, one]) = (self.span(), [0, 1].map(|number| self.builder.index(number)));
        self.deepen(span)?;
        let counter = self.builder.new_local(zero);
        self.builder.begin_loop(&[counter], &[]);
        let index = self.builder.get(counter);
        let goes_on = self.builder.alu(Alu::Less, &[index, length]);
        self.begin_if(goes_on, span)?;
        self.builder.begin_else();
        self.builder.jump(Op::Break);
        self.end_if(span)?;
        path.push(index);
        self.clear_part(id, element, path)?;
        path.pop();
        let next = self.builder.alu(Alu::Add, &[index, one]);
        self.builder.set(counter, next);
        self.builder.end_loop();
        Ok(())
    }
}
