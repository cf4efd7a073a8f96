//! Calls of the shader's own functions, which are all inlined.

use base::{Arithmetic, ArrayLength, Code, Direction, Span, Storage, Type, with_stack};
use glsl::tree::{Expr, FunctionId, Parameter};
use nir::Operands;
use smallvec::SmallVec;

use super::place::{Place, Root};
use super::statement::Exits;
use super::variables::Binding;
use super::{Leaves, Outcome, Translator, refuse};
use crate::infer::infer;

enum Argument {
    Copied(Leaves),
    /// The parameter stands for memory that nothing else changes during the call.
    Aliased(Binding),
    Unset,
}

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn call(&mut self, expr: &Expr<'a>, id: FunctionId, arguments: &[&Expr<'a>]) -> Outcome<Leaves> {
        let parameters = self.shader.functions[id].parameters;
        let mut passed = SmallVec::<[Argument; 4]>::new();
        let mut copied_out = SmallVec::<[_; 1]>::new();
        // An argument may call the same function, so no parameter is bound until all have been evaluated.
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            if parameter.direction == Direction::In && argument.ty.shape().is_some() {
                passed.push(Argument::Copied(self.leaves(argument)?));
                continue;
            }
            let place = self.place(argument)?;
            if let Some(alias) = self.alias_resizable(id, parameter, argument, arguments, &place) {
                passed.push(Argument::Aliased(alias));
                continue;
            }
            passed.push(self.pass(id, parameter, argument, &place)?);
            if parameter.direction != Direction::In {
                copied_out.push((parameter.variable, argument, place));
            }
        }
        self.spend_on_usages(expr.span)?;
        for ((parameter, argument), passed) in parameters.iter().zip(arguments).zip(passed) {
            match passed {
                Argument::Copied(leaves) => self.declare(parameter.variable, Some((leaves, argument.span)))?,
                Argument::Aliased(binding) => self.bindings[parameter.variable] = binding,
                Argument::Unset => self.declare(parameter.variable, None)?,
            }
        }
        let result = self.inline(id, expr.span)?;
        for (parameter, argument, place) in copied_out {
            let (formal, inferred) = (self.variable_place(parameter)?, self.origins.variable(parameter));
            self.at_span(argument.span, inferred);
            let leaves = self.load(&formal)?;
            self.copy_out(&place, argument, leaves)?;
        }
        Ok(result)
    }

    /// An array sized by a specialisation constant cannot be copied, so it is passed as itself where nothing can tell.
    fn alias_resizable(
        &mut self,
        id: FunctionId,
        parameter: &Parameter,
        argument: &Expr<'a>,
        arguments: &[&Expr<'a>],
        place: &Place<'a>,
    ) -> Option<Binding> {
        let (Type::Array(array), Root::Memory(variable, path)) = (argument.ty, &place.root) else { return None };
        if matches!(self.shader.types[array].length, ArrayLength::Fixed(_)) {
            return None;
        }
        let in_memory = |id| if let Binding::Memory(other, _) = self.bindings[id] { Some(other) } else { None };
        let uses =
            arguments.iter().filter(|other| other.root_variable().and_then(in_memory) == Some(*variable)).count();
        let (is_local, callee) = (self.variables[*variable].storage == Storage::Local, self.usages.of_function(id));
        let is_unobservable = match parameter.direction {
            Direction::In => {
                !callee.writes(parameter.variable)
                    && callee.written.iter().all(|&id| is_local || in_memory(id) != Some(*variable))
            }
            _ => is_local,
        };
        // A later argument could change it before the call starts.
        let is_changed = self.usages.of_arguments(arguments).iter().any(|&id| in_memory(id) == Some(*variable));
        (!is_changed && is_unobservable && uses == 1).then(|| Binding::Memory(*variable, path.clone()))
    }

    fn pass(
        &mut self,
        id: FunctionId,
        parameter: &Parameter,
        argument: &Expr<'a>,
        place: &Place<'a>,
    ) -> Outcome<Argument> {
        if parameter.direction == Direction::Out {
            return Ok(Argument::Unset);
        }
        self.at(argument);
        if let Root::Memory(variable, path) = &place.root {
            let types = &self.shader.types;
            let is_read_only = self.variables[*variable].storage.is_read_only();
            if types.innermost(argument.ty).opaque().is_some() {
                let (uniform, path) = self.uniform_behind(*variable, path);
                return Ok(Argument::Aliased(Binding::Memory(uniform, path)));
            } else if is_read_only && !self.usages.of_function(id).writes(parameter.variable) {
                return Ok(Argument::Aliased(Binding::Memory(*variable, path.clone())));
            } else if types.contains_opaque(argument.ty) {
                let copy = self.copy_data(parameter, *variable, path)?;
                return Ok(Argument::Aliased(Binding::Memory(copy, Operands::new())));
            }
        }
        self.load(place).map(Argument::Copied)
    }

    /// Writes an `out` argument, with any implicit conversion.
    pub(super) fn copy_out(&mut self, place: &Place<'a>, argument: &Expr<'a>, mut leaves: Leaves) -> Outcome<()> {
        if let Type::Numeric(shape) = argument.ty {
            leaves.iter_mut().for_each(|leaf| *leaf = self.builder.convert(*leaf, shape.scalar));
        }
        self.write(place, argument, &mut leaves, argument)
    }

    /// Translates a function whose parameters are bound, and gives its result.
    pub(super) fn inline(&mut self, id: FunctionId, call: Span) -> Outcome<Leaves> {
        let function = &self.shader.functions[id];
        let Some(body) = function.body else {
            return refuse(Code::UndefinedFunction, call, format!("`{}` is called but never defined", function.name));
        };
        if !std::mem::replace(&mut self.is_inferred[id], true) {
            infer(self.shader, &mut self.origins, body, Some(id));
        }
        let inferred = self.origins.result(id);
        self.at_span(call, inferred);
        self.spend(1 + self.shader.types.leaf_count(function.result), call)?;
        let result = self.blank_locals(function.result, &function.result_qualifiers, self.is_robust);
        let exits = Exits::of_function(id, result, self.new_flag());
        let caller = std::mem::replace(&mut self.exits, exits);
        with_stack(|| self.statements(body))?;
        self.exits = caller;
        let leaves: Leaves = self.local_range(result, function.result).map(|local| self.builder.get(local)).collect();
        self.mark_exact(&leaves, function.result_qualifiers.precise);
        Ok(leaves)
    }
}
