//! What the error analysis is told of an input: its declared range, or what its name suggests.

use base::{Precision, Storage, Type, Value};
use nir::error::{Hint, Traits};
use nir::{Module, Op, Variable};

use super::pragmas::{Directives, Names};
use crate::guess::{Meaning, meaning_of};

/// For a load or a sample. Without `directives`, it has no range, and so cannot change the code.
pub fn hint<'m>(module: &'m Module, directives: Option<&Directives<'m>>, value: Value) -> Hint {
    let Some((variable, names)) = names_of(module, value) else { return Hint::default() };
    let block = || match module.types.innermost(variable.ty) {
        Type::Struct(id) => module.types[id].name.as_str(),
        _ => "",
    };
    match directives.filter(|it| it.has_ranges()).and_then(|it| it.range_of(&names, block())) {
        None => Hint { range: None, traits: traits_of_name(module, value, variable, names[names.len() - 1]) },
        range => Hint { range, traits: Traits::empty() },
    }
}

/// The variable that a load or sample reads, and the names from its own down to its innermost member's.
fn names_of(module: &Module, value: Value) -> Option<(&Variable, Names<'_>)> {
    let body = &module.body;
    let access = match body[value].op {
        Op::Texture(texture) if texture.kind.is_query() => return None,
        Op::Texture(_) => body.operands(value)[0],
        _ => value,
    };
    let variable = Some(&module.variables[body[access].op.access()?.0]).filter(|it| !it.storage.is_private())?;
    let (mut names, mut ty) = (Names::from_slice(&[variable.name.as_str()]), variable.ty);
    for &step in body.path(access) {
        let index = body.as_constant(step).map_or(0, |index| index.lanes[0]);
        if let Type::Struct(id) = ty {
            names.push(module.types[id].members.get(index as usize)?.name.as_str());
        }
        ty = module.types.child(ty, index)?;
    }
    Some((variable, names))
}

fn traits_of_name(module: &Module, value: Value, variable: &Variable, name: &str) -> Traits {
    let inst = &module.body[value];
    let (is_sample, is_varying) = (matches!(inst.op, Op::Texture(_)), variable.storage == Storage::Input);
    // No name says anything of a matrix.
    if !is_sample && module.types.innermost(variable.ty).shape().is_some_and(|shape| shape.is_matrix()) {
        return Traits::empty();
    }
    match meaning_of(name) {
        Some(Meaning::Depth | Meaning::Position) if is_sample => Traits::DATA,
        _ if is_sample => Traits::empty(),
        Some(Meaning::Clock) if !is_varying => Traits::CLOCK,
        Some(Meaning::Clock) => Traits::PERHAPS_CLOCK,
        Some(Meaning::PerhapsClock) if !is_varying && inst.ty.lanes == 1 => Traits::PERHAPS_CLOCK,
        Some(Meaning::Position | Meaning::Depth) if inst.precision == Precision::High => Traits::FAR,
        _ => Traits::empty(),
    }
}
