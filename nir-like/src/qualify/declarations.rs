//! Declares highp what the error analysis holds, as far as that cannot break a link.

use base::{Extension, Name, Precision, Qualifiers, Stage, Storage, StructId, Type, Version};
use rustc_hash::FxHashSet;

use crate::{Module, Variable};

/// What other stages know a declaration by: the struct or block that it is a member of, if any, and its name.
type Key = (Option<Name>, Name);

fn is_builtin(variable: &Variable) -> bool {
    variable.name.starts_with("gl_")
}

/// Every stage that declares it must give it the same precision.
fn is_shared(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Uniform | Storage::UniformBlock | Storage::Buffer)
}

fn hold(qualifiers: &mut Qualifiers) {
    qualifiers.is_held = qualifiers.precision.is_some_and(Precision::is_relaxed);
}

/// The structs and blocks at any depth of the chosen variables.
fn structs_in(module: &Module, is_chosen: impl Fn(&Variable) -> bool) -> FxHashSet<StructId> {
    let mut pending: Vec<Type> = module.variables.iter().filter(|it| is_chosen(it)).map(|it| it.ty).collect();
    let mut found = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if let Type::Struct(id) = module.types.innermost(ty)
            && found.insert(id)
        {
            pending.extend(module.types[id].members.iter().map(|member| member.ty));
        }
    }
    found
}

/// Visits the qualifiers of the chosen variables, and of all their members.
fn for_each_declaration(
    module: &mut Module,
    is_chosen: impl Fn(&Variable) -> bool,
    mut visit: impl FnMut(Key, &mut Qualifiers),
) {
    for id in structs_in(module, &is_chosen) {
        let owner = &mut module.types[id];
        for member in &mut owner.members {
            visit((Some(owner.name.clone()), member.name.clone()), &mut member.qualifiers);
        }
    }
    for variable in module.variables.iter_mut().filter(|variable| is_chosen(variable)) {
        visit((None, variable.name.clone()), &mut variable.qualifiers);
    }
}

pub(super) fn hold_all(module: &mut Module) {
    for_each_declaration(module, |_| true, |_, qualifiers| hold(qualifiers));
}

/// Between separable programs a varying must have one precision, and neither knows what the other holds. So both hold
/// them all. A source that is too old to be separable is only being compiled on its own.
pub(super) fn hold_open_ends(modules: &mut [Module]) {
    let last = modules.len() - 1;
    for (at, module) in modules.iter_mut().enumerate() {
        let base::Language { stage, version, extensions, .. } = module.language;
        let is_open = |variable: &Variable| match variable.storage {
            Storage::Input => at == 0 && stage != Stage::Vertex,
            Storage::Output => at == last && stage != Stage::Fragment,
            _ => false,
        };
        if version >= Version::Es310 || extensions.contains(Extension::SeparateShaderObjects) {
            for_each_declaration(module, is_open, |_, qualifiers| hold(qualifiers));
        }
    }
}

/// Makes all stages hold a uniform that any of them holds, or else none.
pub(super) fn share_holds(modules: &mut [Module], may_raise: bool) {
    let mut held = FxHashSet::default();
    for module in modules.iter_mut().filter(|_| may_raise) {
        for_each_declaration(module, is_shared, |key, qualifiers| held.extend(qualifiers.is_held.then_some(key)));
    }
    for module in modules {
        for_each_declaration(module, is_shared, |key, qualifiers| match held.contains(&key) {
            true => hold(qualifiers),
            false => qualifiers.is_held = false,
        });
    }
}

pub(super) fn raise_held(module: &mut Module) {
    for_each_declaration(
        module,
        |variable| !is_builtin(variable),
        |_, qualifiers| {
            if qualifiers.is_held {
                qualifiers.precision = Some(Precision::High);
            }
        },
    );
}

/// Whether two stages that have been through [`super::qualify`] both declare a uniform, or a part of one, that it raised.
pub fn shares_raised_uniform(first: &Module, second: &Module) -> bool {
    let raised = |module: &Module| -> FxHashSet<Key> {
        let owners = structs_in(module, is_shared).into_iter().map(|id| &module.types[id]);
        let members =
            owners.flat_map(|owner| owner.members.iter().map(|it| (Some(&owner.name), &it.name, &it.qualifiers)));
        let variables = module.variables.iter().filter(|it| is_shared(it)).map(|it| (None, &it.name, &it.qualifiers));
        let held = variables.chain(members).filter(|(.., qualifiers)| qualifiers.is_held);
        held.map(|(owner, name, _)| (owner.cloned(), name.clone())).collect()
    };
    !raised(first).is_disjoint(&raised(second))
}
