//! Vulkan binds an opaque value or a block alone or in a plain array. This takes opaque members out of structs and
//! joins array dimensions.

use base::{
    Alu, Arithmetic, ArrayLength, Code, Diagnostic, IdVec, Member, Name, Qualifiers, Storage, StructId, StructType,
    Type, Types, Value, VectorType,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ResourceKind, redirect};
use crate::{Builder, Module, Operands, Variable, VariableId, Workspace};

/// As many as SPIR-V has room for.
const MOST_VARIABLES: usize = 65_535;

/// Where the accesses to part of an old variable go.
enum Route {
    /// To the variable that keeps the plain data.
    Data,
    /// To one resource, by the indices met so far joined into one.
    Resource(VariableId),
    /// On, past an index into an array of this length.
    Element(u32, Box<Route>),
    /// On, by member. Each has its index in the struct of plain data.
    Members(Vec<(u32, Route)>),
}

fn is_nested(module: &Module, variable: &Variable) -> bool {
    let types = &module.types;
    match (module.resource_kind(variable), variable.ty) {
        (None, ty) => variable.storage == Storage::Uniform && types.contains_opaque(ty),
        (Some(kind), Type::Array(id)) => {
            kind != ResourceKind::AtomicCounters && matches!(types[id].element, Type::Array(_))
        }
        (Some(_), _) => false,
    }
}

pub(super) fn flatten_resources(module: &mut Module, workspace: &mut Workspace) -> Result<(), Diagnostic> {
    if !module.variables.iter().any(|variable| is_nested(module, variable)) {
        return Ok(());
    }
    let (mut routes, mut data_structs) = (IdVec::<VariableId, _>::default(), FxHashMap::default());
    for variable in std::mem::take(&mut *module.variables) {
        if !is_nested(module, &variable) {
            routes.push((Some(module.variables.add(variable)), Route::Data));
            continue;
        }
        let data_type = plain_data(&mut module.types, variable.ty, &mut data_structs);
        let data = data_type.map(|ty| module.variables.add(Variable { ty, ..variable.clone() }));
        let (name, declared_as) = (variable.name.clone(), module.interface_name(&variable).clone());
        let part =
            Part { ty: variable.ty, qualifiers: variable.qualifiers, name, declared_as, lengths: SmallVec::new() };
        routes.push((data, route(module, &variable, part)?));
    }
    redirect(module, workspace, |builder, variable, path| {
        let (data, route) = &routes[variable];
        follow(builder, route, path).or(*data).expect("an access reaches plain data or a resource")
    });
    Ok(())
}

/// What is left of a type without its opaque values and blocks, if anything.
fn plain_data(types: &mut Types, ty: Type, made: &mut FxHashMap<StructId, Option<Type>>) -> Option<Type> {
    match ty {
        Type::Opaque(_) => None,
        Type::Array(id) => {
            plain_data(types, types[id].element, made).map(|element| types.array(element, types[id].length))
        }
        Type::Struct(id) if types[id].block.is_some() => None,
        Type::Struct(id) if types.contains_opaque(ty) => made.get(&id).copied().unwrap_or_else(|| {
            let whole = types[id].clone();
            let kept = |member: Member| Some(Member { ty: plain_data(types, member.ty, made)?, ..member });
            let members: Vec<_> = whole.members.into_iter().filter_map(kept).collect();
            let data = (!members.is_empty()).then(|| Type::Struct(types.add_struct(StructType { members, ..whole })));
            *made.entry(id).or_insert(data)
        }),
        _ => Some(ty),
    }
}

/// Something inside a variable, and the way to it.
#[derive(Clone)]
struct Part {
    ty: Type,
    qualifiers: Qualifiers,
    name: Name,
    declared_as: Name,
    lengths: SmallVec<[ArrayLength; 4]>,
}

/// Makes a variable for each resource in `part`.
fn route(module: &mut Module, whole: &Variable, mut part: Part) -> Result<Route, Diagnostic> {
    let types = &module.types;
    match part.ty {
        _ if whole.storage == Storage::Uniform && !types.contains_opaque(part.ty) => Ok(Route::Data),
        Type::Array(id) => {
            let count = types[id].length.count().unwrap_or(1);
            part.ty = types[id].element;
            part.lengths.push(types[id].length);
            part.declared_as += &format!("[{count}]");
            Ok(Route::Element(count, Box::new(route(module, whole, part)?)))
        }
        Type::Struct(id) if types[id].block.is_none() => {
            let (mut routes, mut data_index) = (Vec::new(), 0);
            for Member { name, ty, qualifiers, .. } in types[id].members.clone() {
                let [name, declared_as] = [&part.name, &part.declared_as].map(|outer| format!("{outer}.{name}").into());
                let route =
                    route(module, whole, Part { ty, qualifiers, name, declared_as, lengths: part.lengths.clone() })?;
                let has_data = reaches_data(&route);
                routes.push((data_index, route));
                data_index += u32::from(has_data);
            }
            Ok(Route::Members(routes))
        }
        _ => add_resource(module, whole, part).map(Route::Resource),
    }
}

fn reaches_data(route: &Route) -> bool {
    match route {
        Route::Data => true,
        Route::Resource(_) => false,
        Route::Element(_, inner) => reaches_data(inner),
        Route::Members(members) => members.iter().any(|(_, member)| reaches_data(member)),
    }
}

fn first_resource(route: &Route) -> Option<VariableId> {
    match route {
        Route::Data => None,
        Route::Resource(resource) => Some(*resource),
        Route::Element(_, inner) => first_resource(inner),
        Route::Members(members) => members.iter().find_map(|(_, member)| first_resource(member)),
    }
}

fn add_resource(module: &mut Module, whole: &Variable, part: Part) -> Result<VariableId, Diagnostic> {
    let Part { ty, mut qualifiers, name, declared_as, lengths } = part;
    if module.variables.len() >= MOST_VARIABLES {
        let message =
            format!("`{}` holds too many opaque members: the limit is {MOST_VARIABLES} variables", whole.name);
        return Err(Diagnostic::error(Code::Limit, whole.span, message));
    }
    let fixed = |length: &ArrayLength| if let ArrayLength::Fixed(count) = *length { Some(count) } else { None };
    let ty = match lengths[..] {
        [] => ty,
        [length] => module.types.array(ty, length),
        _ => {
            let count = lengths.iter().try_fold(1u32, |count, length| count.checked_mul(fixed(length)?)).ok_or_else(|| {
                let message = format!("`{declared_as}` must become one array for Vulkan, so each of its lengths must be a plain constant");
                Diagnostic::error(Code::UnsupportedInSpirv, whole.span, message)
            })?;
            module.types.array(ty, ArrayLength::Fixed(count))
        }
    };
    qualifiers.layout.set = whole.qualifiers.layout.set;
    let id = module.variables.add(Variable { name, ty, qualifiers, ..whole.clone() });
    if !lengths.is_empty() {
        module.flattened.push((id, declared_as));
    }
    Ok(id)
}

/// Changes `path` to fit the new variable, and gives that unless it is the one with the plain data.
fn follow(builder: &mut Builder, mut route: &Route, path: &mut Operands) -> Option<VariableId> {
    let mut indices: SmallVec<[(Value, u32); 4]> = SmallVec::new();
    for at in 0.. {
        route = match route {
            Route::Data => break,
            Route::Resource(resource) => {
                path.drain(..at);
                path.insert_many(0, joined(builder, &indices));
                return Some(*resource);
            }
            // Only a specialised length is asked for, and each resource inside has that as its one length.
            Route::Element(..) if at == path.len() => {
                path.clear();
                return first_resource(route);
            }
            Route::Element(length, inner) => {
                indices.push((path[at], *length));
                inner
            }
            Route::Members(members) => {
                let old_index =
                    builder.body().as_constant(path[at]).expect("a member is picked by a constant").lanes[0];
                let (data_index, inner) = &members[old_index as usize];
                path[at] = builder.index(*data_index);
                inner
            }
        };
    }
    None
}

/// One index from several, each with the length of its array.
fn joined(builder: &mut Builder, indices: &[(Value, u32)]) -> Option<Value> {
    let signed = |builder: &mut Builder, index| match builder.type_of(index) {
        VectorType::I32 => index,
        _ => builder.alu_typed(Alu::Convert, VectorType::I32, &[index]),
    };
    let (&(outermost, _), rest) = indices.split_first()?;
    builder.attributes.precision = base::Precision::High;
    Some(rest.iter().fold(outermost, |outer, &(index, length)| {
        let operands = [signed(builder, outer), builder.index(length)];
        let operands = [builder.alu(Alu::Mul, &operands), signed(builder, index)];
        builder.alu(Alu::Add, &operands)
    }))
}
