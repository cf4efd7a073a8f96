//! Makes functions of the code that inlining and unrolling have repeated, for text that is shipped.
//!
//! Copies of one source function are runs of instructions with the same operations and source positions. They are
//! found after all optimisation, so each copy has the precisions that were chosen for it, and one that differs is
//! left in place.
//!
//! The SSA has no calls. A call is a store to each of the function's parameters, followed by a load of each result.

mod extract;
mod listing;
mod repeats;

use base::{IdVec, Span, Storage, Type, define_id};
use nir::{Body, Module, Variable, VariableId};
use rustc_hash::FxHashMap;

use extract::Signature;
use listing::{Globals, Interner, Listing};

/// Each round can find the repeats inside the functions of the last.
const MOST_ROUNDS: usize = 6;
/// Each is written from its own copy of the module.
const MOST_FUNCTIONS: usize = 64;

define_id!(pub FunctionId);

impl FunctionId {
    const MAIN: Self = Self(0);
}

/// What a variable is to a function.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Parameter,
    /// The first result is returned, and the others are `out` parameters.
    Result(usize),
}

#[derive(Default)]
pub struct Function {
    pub parameters: Vec<VariableId>,
    pub results: Vec<VariableId>,
}

/// The functions of a module, `main` among them, without their bodies.
#[derive(Default)]
pub struct Functions {
    pub all: IdVec<FunctionId, Function>,
    roles: FxHashMap<VariableId, (FunctionId, Role)>,
}

impl Functions {
    pub fn role_of(&self, variable: VariableId) -> Option<(FunctionId, Role)> {
        self.roles.get(&variable).copied()
    }

    fn add(&mut self, module: &mut Module, signature: &Signature) -> FunctionId {
        let id = self.all.add(Function::default());
        let mut declare = |slot: &extract::Slot, role| {
            let variable = module.variables.add(Variable {
                name: slot.name.map(|origin| module.origins[origin].name.clone()).unwrap_or_default(),
                ty: Type::from(slot.ty),
                // Inside its function, a parameter never changes.
                storage: if role == Role::Parameter { Storage::Uniform } else { Storage::Local },
                qualifiers: base::Qualifiers { precision: Some(slot.precision), ..Default::default() },
                initializer: None,
                is_used: true,
                span: Span::NONE,
            });
            self.roles.insert(variable, (id, role));
            variable
        };
        let parameters = signature.parameters.iter().map(|slot| declare(slot, Role::Parameter)).collect();
        let results = signature.results.iter().enumerate().map(|(at, slot)| declare(slot, Role::Result(at))).collect();
        self.all[id] = Function { parameters, results };
        id
    }
}

/// A module in parts. They all have its variables, followed by the parameters and results.
pub struct Outlined {
    pub functions: Functions,
    /// Each comes after those that it calls.
    pub definitions: Vec<(FunctionId, Module)>,
    pub main: Module,
}

/// `None` if no repeat is worth a function.
pub fn outline(whole: &Module) -> Option<Outlined> {
    let mut module = whole.clone();
    let mut bodies: IdVec<FunctionId, Body> = [std::mem::take(&mut module.body)].into_iter().collect();
    let mut functions = Functions::default();
    functions.all.add(Function::default());
    let globals = Globals::of(whole);
    for _ in 0..MOST_ROUNDS {
        let mut interner = Interner::default();
        let listings = bodies.iter().map(|body| Listing::of(&globals, &functions, body, &mut interner)).collect();
        let repeats = repeats::choose(&listings, MOST_FUNCTIONS + 1 - bodies.len());
        if repeats.is_empty() {
            break;
        }
        let repeats: Vec<_> = repeats.into_iter().map(|it| (functions.add(&mut module, &it), it)).collect();
        bodies = extract::rebuild(&listings, &functions, &repeats);
    }
    let mut order = Vec::new();
    add_callees(FunctionId::MAIN, &bodies, &functions, &mut order);
    let mut module_of = |id: FunctionId| Module { body: std::mem::take(&mut bodies[id]), ..module.clone() };
    let definitions: Vec<_> = order.into_iter().map(|id| (id, module_of(id))).collect();
    (!definitions.is_empty()).then(|| Outlined { functions, definitions, main: module_of(FunctionId::MAIN) })
}

fn add_callees(
    caller: FunctionId,
    bodies: &IdVec<FunctionId, Body>,
    functions: &Functions,
    order: &mut Vec<FunctionId>,
) {
    for (_, inst) in bodies[caller].insts() {
        if let Some((callee, _)) = inst.op.access().and_then(|(variable, _)| functions.role_of(variable))
            && callee != caller
            && !order.contains(&callee)
        {
            add_callees(callee, bodies, functions, order);
            order.push(callee);
        }
    }
}
