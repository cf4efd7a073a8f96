//! Defines and calls the functions that [`crate::text::outline`] has made.

use base::{Precision, Value, VectorType};
use nir::{Op, Variable, VariableId};

use super::{Operations, Walker};
use crate::text::draft::Draft;
use crate::text::expr::Expr;
use crate::text::outline::{FunctionId, Outlined, Role};

/// The call whose arguments or results are being walked.
#[derive(Default)]
pub(super) struct OpenCall {
    arguments: Vec<Expr>,
    /// The variables that took its results, but for the first.
    outputs: Vec<Expr>,
}

fn type_and_precision(variable: &Variable) -> (VectorType, Precision) {
    let ty = variable.ty.as_vector().expect("only values are passed");
    (ty, variable.qualifiers.precision.unwrap_or(Precision::High))
}

/// Leaves the draft at `main`.
pub(super) fn define_functions<'m>(draft: &mut Draft<'m>, target: &mut dyn Operations, outlined: &'m Outlined) {
    let start_of_main = std::mem::take(&mut draft.statements);
    draft.accesses.resize(outlined.main.variables.len(), Default::default());
    for (id, module) in &outlined.definitions {
        draft.module = module;
        let function = &outlined.functions.all[*id];
        let mut declare = |direction: &str, id: VariableId| {
            let (ty, precision) = type_and_precision(&module.variables[id]);
            let name = draft.name_variable(id, &module.variables[id].name);
            format!("{direction}{} {name}", draft.qualified_type_name(ty, precision))
        };
        let mut list: Vec<_> = function.parameters.iter().map(|&id| declare("", id)).collect();
        list.extend(function.results[1..].iter().map(|&id| declare("out ", id)));
        // The variable of the returned result is never spelled, so its name is the function's.
        let name = draft.name_variable(function.results[0], "part");
        let (ty, precision) = type_and_precision(&module.variables[function.results[0]]);
        let signature = format!("{} {name}({})", draft.qualified_type_name(ty, precision), list.join(", "));
        Walker::new(draft, target).walk(None);
        draft.finish_function(&signature);
    }
    draft.module = &outlined.main;
    draft.statements = start_of_main;
}

impl Draft<'_> {
    pub(super) fn role_of(&self, variable: VariableId) -> Option<(FunctionId, Role)> {
        self.outlined?.functions.role_of(variable)
    }

    /// If an instruction reads what a call gave: the function, and which of its results.
    pub(super) fn result_read_by(&self, value: Value) -> Option<(FunctionId, usize)> {
        let Op::Load(variable) = self.module.body[value].op else { return None };
        let (callee, Role::Result(index)) = self.role_of(variable)? else { return None };
        Some((callee, index))
    }
}

impl Walker<'_, '_> {
    /// A store that passes a value to a function, or back from one.
    pub(super) fn pass(&mut self, store: Value, variable: VariableId, role: Role) {
        let passed = self.expr(self.body.operands(store)[0]);
        match role {
            Role::Parameter => self.open_call.arguments.push(passed),
            Role::Result(0) => self.draft.line(format!("return {passed}")),
            Role::Result(_) => self.draft.line(format!("{} = {passed}", self.draft.accesses[variable].root)),
        }
    }

    /// The first result that is read makes the call.
    pub(super) fn result(&mut self, callee: FunctionId, index: usize) -> Expr {
        let results = &self.draft.outlined.expect("there are functions").functions.all[callee].results;
        if !self.open_call.arguments.is_empty() {
            let mut output = |&id: &VariableId| {
                let (ty, precision) = type_and_precision(&self.module.variables[id]);
                let name = self.draft.names.claim("");
                self.draft.line(self.draft.local(&name, ty, precision, false));
                Expr::name(name, ty)
            };
            self.open_call.outputs = results[1..].iter().map(&mut output).collect();
            let mut arguments = std::mem::take(&mut self.open_call.arguments);
            arguments.extend_from_slice(&self.open_call.outputs);
            let call = Expr::call(&self.draft.accesses[results[0]].root, &arguments, VectorType::NONE);
            if index == 0 {
                return call;
            }
            self.draft.line(call.text);
        }
        self.open_call.outputs[index - 1].clone()
    }
}
