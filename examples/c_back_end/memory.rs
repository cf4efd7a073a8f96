//! Variables and textures. Everything in memory is an array of 32-bit words, and a path becomes an index into it.

use glsl_compile::ssa::{
    Builtin, Dimension, Instruction, Number, Opcode, StorageClass, TextureAccess, TextureOperand, Type, TypeKind,
    Variable,
};

use crate::{Lines, assign, lane, lanes};

/// The definition of a constant array.
pub fn table(variable: Variable<'_>) -> Option<String> {
    let words: Vec<_> = variable.initializer()?.iter().map(|bits| format!("{{.u = {bits:#x}}}")).collect();
    Some(format!("static const Word m{}[] = {{{}}};", variable.index(), words.join(", ")))
}

/// The declaration of a variable that is the fragment's own.
pub fn array(variable: Variable<'_>) -> Option<String> {
    let is_own = matches!(variable.storage_class(), StorageClass::Local | StorageClass::Private);
    (is_own && variable.initializer().is_none())
        .then(|| format!("Word m{}[{}];", variable.index(), variable.ty().scalar_count()))
}

/// The words from the start of a value to one of its parts. `size` measures what is not in a buffer.
fn step<'m>(ty: Type<'m>, index: Instruction<'_>, size: fn(Type<'_>) -> u64) -> (String, Type<'m>) {
    let known = if let Opcode::Constant([known, ..]) = index.opcode() { known } else { 0 };
    let child = ty.child(known).expect("a path fits its variable");
    let words = match (ty.member(known), ty.kind()) {
        (Some(member), _) => {
            let earlier = || (0..known).filter_map(|at| ty.child(at)).map(size).sum();
            member.offset.map_or_else(earlier, |bytes| u64::from(bytes / 4)).to_string()
        }
        (None, TypeKind::Value(_)) => format!("{} * {}", lane(index, 0), lane_words(ty)),
        (None, _) => format!("{} * {}", lane(index, 0), ty.stride().map_or(size(child), |bytes| (bytes / 4).into())),
    };
    (words, child)
}

fn lane_words(vector: Type<'_>) -> u32 {
    vector.stride().map_or(1, |bytes| bytes / 4)
}

/// The C for lane `at` of what `access` reaches, which has the type of `like`.
pub fn scalar(
    variable: Variable<'_>,
    access: Instruction<'_>,
    like: Instruction<'_>,
    at: u8,
) -> Result<String, String> {
    let by_scalars: fn(Type<'_>) -> u64 = |ty| ty.scalar_count();
    let by_locations: fn(Type<'_>) -> u64 = |ty| 4 * u64::from(ty.location_count());
    let (qualifiers, mut ty, mut path) = (variable.qualifiers(), variable.ty(), access.path());
    let first = 4 * qualifiers.location().unwrap_or(0);
    let (array, start, size) = match (variable.storage_class(), qualifiers.builtin()) {
        (StorageClass::Local | StorageClass::Private, _) => (format!("m{}", variable.index()), 0, by_scalars),
        (StorageClass::Input, None) => ("fragment->inputs".into(), first, by_locations),
        (StorageClass::Output, None) => ("fragment->outputs".into(), first, by_locations),
        (_, Some(Builtin::FragCoord)) => ("fragment->coordinate".into(), 0, by_scalars),
        (_, Some(Builtin::FrontFacing)) => ("fragment->is_front_facing".into(), 0, by_scalars),
        (_, Some(Builtin::FragDepth)) => ("fragment->depth".into(), 0, by_scalars),
        (StorageClass::Uniform, _) if let Some((set, binding, offset)) = variable.in_default_block() => {
            (format!("draw->buffer({set}, {binding}, 0)"), offset / 4, by_scalars)
        }
        (StorageClass::UniformBlock, _) => {
            let descriptor = descriptor(variable, &mut path);
            ty = if matches!(ty.kind(), TypeKind::Array(_)) { ty.child(0).expect("an array has elements") } else { ty };
            (format!("draw->buffer({descriptor})"), 0, by_scalars)
        }
        _ => return Err(format!("{variable:?}")),
    };
    let mut terms = vec![start.to_string()];
    for index in path {
        let (words, child) = step(ty, index, size);
        terms.push(words);
        ty = child;
    }
    terms.push((u32::from(at) * lane_words(ty)).to_string());
    let field = match like.result().map(|ty| ty.number) {
        Some(Number::Float) => "f",
        Some(Number::Signed) => "i",
        _ => "u",
    };
    Ok(format!("{array}[{}].{field}", terms.join(" + ")))
}

/// The set, binding and element of a resource. The element is the first step of the path, if there is a choice.
fn descriptor<'m>(variable: Variable<'m>, path: &mut dyn Iterator<Item = Instruction<'m>>) -> String {
    let (set, binding) = variable.set_and_binding().expect("a resource has been laid out");
    let index = if matches!(variable.ty().kind(), TypeKind::Array(_)) { path.next() } else { None };
    format!("{set}, {binding}, {}", index.map_or("0".into(), |index| lane(index, 0)))
}

pub fn store(variable: Variable<'_>, store: Instruction<'_>) -> Lines {
    let data = store.operands().next().expect("a store has a value");
    lanes(data).map(|at| Ok(format!("{} = {};", scalar(variable, store, data, at)?, lane(data, at)))).collect()
}

/// Only the plain sample of a 2D texture, which the driver's callback filters as it likes.
pub fn sample(access: TextureAccess, value: Instruction<'_>) -> Lines {
    let (handle, coordinate) =
        (value.operand_for(TextureOperand::Texture), value.operand_for(TextureOperand::Coordinate));
    let (Some(handle), Some(coordinate), TextureAccess::Sample, 2) =
        (handle, coordinate, access, value.operands().len())
    else {
        return Err(format!("such {access:?} of a texture"));
    };
    let Opcode::Handle(variable) = handle.opcode() else { unreachable!("a texture operand is a handle") };
    let sampler = variable.ty().child(0).unwrap_or(variable.ty());
    if !sampler.opaque().is_some_and(|it| it.dimension == Dimension::D2 && !it.is_arrayed && it.texel == Number::Float)
    {
        return Err(sampler.to_string());
    }
    let descriptor = descriptor(variable, &mut handle.path());
    assign(value, |at| {
        Ok(format!("draw->sample({descriptor}, {}, {}, {at})", lane(coordinate, 0), lane(coordinate, 1)))
    })
}
