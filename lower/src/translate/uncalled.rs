//! A body for a source without `main`, such as a chunk that an engine pastes into its shaders.

use base::{Direction, Precision, Qualifiers, Span, Storage, Type};
use glsl::tree::{FunctionId, Parameter};
use nir::Operands;

use super::place::{Place, Root};
use super::variables::Binding;
use super::{Leaves, Outcome, Translator};

impl Translator<'_, '_, '_> {
    /// Callers follow what they call, so from the last function back each is reached either by a call or from here.
    pub(super) fn run_uncalled_functions(&mut self) -> Outcome<()> {
        for id in self.shader.functions.ids().rev() {
            if !self.is_inferred[id] && self.shader.functions[id].body.is_some() {
                self.run_with_unknown_arguments(id)?;
            }
        }
        Ok(())
    }

    fn run_with_unknown_arguments(&mut self, id: FunctionId) -> Outcome<()> {
        let function = &self.shader.functions[id];
        function.parameters.iter().try_for_each(|parameter| self.bind_to_input(parameter))?;
        let result = self.inline(id, function.span)?;
        self.show(function.result, &result, function.span)?;
        for parameter in function.parameters.iter().filter(|parameter| parameter.direction != Direction::In) {
            let (variable, place) =
                (&self.shader.variables[parameter.variable], self.variable_place(parameter.variable)?);
            let leaves = self.load(&place)?;
            self.show(variable.ty, &leaves, variable.span)?;
        }
        Ok(())
    }

    fn bind_to_input(&mut self, parameter: &Parameter) -> Outcome<()> {
        let (id, variable) = (parameter.variable, &self.shader.variables[parameter.variable]);
        if parameter.direction == Direction::Out {
            return self.declare(id, None);
        }
        let input = self.put_in_memory(variable, None);
        self.bindings[id] = Binding::Memory(input, Operands::new());
        if self.shader.types.contains_opaque(variable.ty) {
            self.variables[input].storage = Storage::Uniform;
            return Ok(());
        }
        self.variables[input].storage = Storage::Input;
        let (place, inferred) = (self.variable_place(id)?, self.origins.variable(id));
        self.at_span(variable.span, inferred);
        let leaves = self.load(&place)?;
        self.declare(id, Some((leaves, variable.span)))
    }

    /// Stores a result as a colour, which asks no more of it than any caller will.
    fn show(&mut self, ty: Type, leaves: &Leaves, span: Span) -> Outcome<()> {
        if leaves.is_empty() {
            return Ok(());
        }
        let qualifiers = Qualifiers { precision: Some(Precision::Low), ..Qualifiers::default() };
        let output = self.add_variable(nir::Variable::new("", ty, Storage::Output, qualifiers, span));
        self.store(&Place::new(Root::Memory(output, Operands::new()), ty), leaves)
    }
}
