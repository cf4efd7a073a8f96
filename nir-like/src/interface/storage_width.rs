//! Changes the width at which inputs, outputs and loose uniforms are stored, with a conversion at each access.

use base::{
    Alu, Arithmetic, IdVec, Member, Precision, Qualifiers, Scalar, Stage, Storage, StructId, StructType, Type, Types,
    Value,
};
use rustc_hash::FxHashMap;

use super::lay_out::in_pipeline_order;
use super::locations::{connections, located};
use crate::{Capabilities, Module, Op, Variable, VariableId, Workspace, rewrite};

/// Stores in 16 bits the mediump inputs, outputs and loose uniforms of a program's stages, as far as `capabilities`
/// allows. Run it before width selection, which cancels the conversions that it adds.
pub fn narrow(modules: &mut [Module], capabilities: Capabilities, workspace: &mut Workspace) {
    let (floats, ints) = (capabilities.contains(Capabilities::FLOAT), capabilities.contains(Capabilities::INT));
    if capabilities.contains(Capabilities::IO) {
        let chosen = narrowable_inputs_and_outputs(modules);
        for (module, chosen) in modules.iter_mut().zip(chosen) {
            retype(module, &chosen, workspace, &|scalar, qualifiers| {
                let is_supported = if scalar.is_float() { floats } else { ints };
                if is_supported && qualifiers.may_narrow() { scalar.narrow() } else { scalar }
            });
        }
    }
    if capabilities.contains(Capabilities::UNIFORMS) {
        let chosen = narrowable_uniforms(modules);
        // A stage that is compiled alone must store a uniform as the others do, and they cannot know that it is held.
        let may_narrow = match modules.len() {
            1 => |qualifiers: &Qualifiers| qualifiers.precision.is_some_and(Precision::is_relaxed),
            _ => Qualifiers::may_narrow,
        };
        for (module, chosen) in modules.iter_mut().zip(chosen) {
            retype(module, &chosen, workspace, &|scalar, qualifiers| {
                if scalar.is_float() && may_narrow(qualifiers) { Scalar::F16 } else { scalar }
            });
        }
    }
}

/// For a target that has no 16-bit inputs or outputs.
pub(super) fn widen_inputs_and_outputs(module: &mut Module, workspace: &mut Workspace) {
    let all = located(module, Storage::Input).chain(located(module, Storage::Output));
    let chosen: Vec<_> = all.map(|(id, _)| id).collect();
    retype(module, &chosen, workspace, &|scalar, _| scalar.wide());
}

/// A varying qualifies only if the stage at its other end is here too, and would narrow the same parts of it.
fn narrowable_inputs_and_outputs(modules: &[Module]) -> Vec<Vec<VariableId>> {
    let facing_the_application = |module: &Module| match module.language.stage {
        Stage::Vertex => located(module, Storage::Input).map(|(id, _)| id).collect(),
        Stage::Fragment => located(module, Storage::Output).map(|(id, _)| id).collect(),
        _ => Vec::new(),
    };
    let mut chosen: Vec<Vec<_>> = modules.iter().map(facing_the_application).collect();
    let mut likeness = Likeness::default();
    for &[earlier, later] in in_pipeline_order(modules).array_windows() {
        let (producer, consumer) = (&modules[earlier], &modules[later]);
        // Vulkan interpolates on request only what is stored in 32 bits.
        let mut is_interpolated = IdVec::filled(false, consumer.variables.len());
        for (_, inst) in consumer.body.insts() {
            if let Op::Interpolate(variable, _) = inst.op {
                is_interpolated[variable] = true;
            }
        }
        for (output, input) in connections(producer, consumer) {
            let ends = [(producer, &producer.variables[output]), (consumer, &consumer.variables[input])];
            let is_captured = ends[0].1.qualifiers.layout.feedback_buffer.is_some();
            if !is_interpolated[input] && !is_captured && likeness.are_relaxed_alike(ends) {
                chosen[earlier].push(output);
                chosen[later].push(input);
            }
        }
    }
    chosen
}

/// The stages share each uniform, and ES 1.00 lets one that does not use it declare another precision.
fn narrowable_uniforms(modules: &[Module]) -> Vec<Vec<VariableId>> {
    fn uniforms(module: &Module) -> impl Iterator<Item = (VariableId, &Variable)> {
        module.variables.entries().filter(|(_, variable)| variable.storage == Storage::Uniform)
    }
    let mut agreed = FxHashMap::default();
    let mut likeness = Likeness::default();
    for module in modules {
        for (_, uniform) in uniforms(module) {
            let entry = agreed.entry(&uniform.name);
            let entry =
                entry.and_modify(|(first, alike)| *alike &= likeness.are_relaxed_alike([*first, (module, uniform)]));
            entry.or_insert(((module, uniform), true));
        }
    }
    let chosen = |module| uniforms(module).filter(|(_, uniform)| agreed[&uniform.name].1).map(|(id, _)| id).collect();
    modules.iter().map(chosen).collect()
}

/// Compares declarations. It remembers each pair of structs, since a type can hold one exponentially many times.
#[derive(Default)]
struct Likeness(FxHashMap<[*const StructType; 2], bool>);

impl Likeness {
    /// Whether 16 bits are allowed for the same parts of both.
    fn are_relaxed_alike(&mut self, declarations: [(&Module, &Variable); 2]) -> bool {
        self.are_parts_alike(declarations.map(|(module, variable)| (&module.types, variable.ty, &variable.qualifiers)))
    }

    fn are_parts_alike(&mut self, parts: [(&Types, Type, &Qualifiers); 2]) -> bool {
        match parts.map(|(types, ty, qualifiers)| (types, types.innermost(ty), qualifiers)) {
            [(ours, Type::Struct(a), _), (theirs, Type::Struct(b), _)] => {
                let key = [&ours[a], &theirs[b]].map(std::ptr::from_ref);
                if let Some(&known) = self.0.get(&key) {
                    return known;
                }
                let (a, b) = (&ours[a].members, &theirs[b].members);
                let pair_is_alike = |(a, b): (&Member, &Member)| {
                    self.are_parts_alike([(ours, a.ty, &a.qualifiers), (theirs, b.ty, &b.qualifiers)])
                };
                let are_alike = a.len() == b.len() && a.iter().zip(b).all(pair_is_alike);
                *self.0.entry(key).or_insert(are_alike)
            }
            [(_, a, ours), (_, b, theirs)] => a == b && ours.may_narrow() == theirs.may_narrow(),
        }
    }
}

struct Retyper<'t> {
    types: &'t mut Types,
    choose: &'t dyn Fn(Scalar, &Qualifiers) -> Scalar,
    /// A struct may also be the type of something that must not change, so each gets a copy.
    copies: FxHashMap<StructId, StructId>,
}

impl Retyper<'_> {
    fn retyped(&mut self, ty: Type, qualifiers: &Qualifiers) -> Type {
        match ty {
            Type::Numeric(shape) => Type::Numeric(shape.with_scalar((self.choose)(shape.scalar, qualifiers))),
            Type::Array(id) => {
                let element = self.retyped(self.types[id].element, qualifiers);
                self.types.array(element, self.types[id].length)
            }
            Type::Struct(id) => Type::Struct(self.copies.get(&id).copied().unwrap_or_else(|| {
                let mut copy: StructType = self.types[id].clone();
                copy.members.iter_mut().for_each(|member| member.ty = self.retyped(member.ty, &member.qualifiers));
                let copy = if copy == self.types[id] { id } else { self.types.add_struct(copy) };
                *self.copies.entry(id).or_insert(copy)
            })),
            _ => ty,
        }
    }
}

/// Gives each scalar of the `chosen` variables the type that `choose` picks.
fn retype(
    module: &mut Module,
    chosen: &[VariableId],
    workspace: &mut Workspace,
    choose: &dyn Fn(Scalar, &Qualifiers) -> Scalar,
) {
    let mut retyper = Retyper { types: &mut module.types, choose, copies: FxHashMap::default() };
    let mut has_changed = false;
    for &id in chosen {
        let variable = &mut module.variables[id];
        let ty = retyper.retyped(variable.ty, &variable.qualifiers);
        has_changed |= std::mem::replace(&mut variable.ty, ty) != ty;
    }
    if !has_changed {
        return;
    }
    let stored: IdVec<Value, _> = module.body.values().map(|value| stored_scalar(module, value)).collect();
    rewrite(module, workspace, |rewriter, value| {
        let (inst, (scalar, is_explicit)) = (rewriter.old[value], stored[value]?);
        let is_store = matches!(inst.op, Op::Store(_));
        let used = rewriter.old[if is_store { rewriter.old.operands(value)[0] } else { value }].ty;
        if used.scalar == scalar {
            return None;
        }
        let (mut operands, stored) = (rewriter.mapped_operands(value), used.with_scalar(scalar));
        let builder = &mut *rewriter.builder;
        if !is_explicit {
            builder.attributes.precision = inst.precision.min(Precision::Medium);
        }
        let op = match (if is_store { stored } else { used }.scalar.is_16_bit(), is_explicit) {
            (_, true) => Alu::Convert,
            (true, false) => Alu::Narrow,
            (false, false) => Alu::Widen,
        };
        if is_store {
            operands[0] = builder.alu_typed(op, stored, &operands[..1]);
            return Some(builder.instruction(inst.op, inst.ty, &operands));
        }
        let loaded = builder.instruction(inst.op, stored, &operands);
        Some(builder.alu_typed(op, used, &[loaded]))
    });
}

/// The scalar type of what an access reads or writes, and whether the source spells its width out.
fn stored_scalar(module: &Module, access: Value) -> Option<(Scalar, bool)> {
    let is_relaxed = module.qualifiers_of_access(access)?.precision.is_some_and(Precision::is_relaxed);
    Some((module.type_of_access(access)?.shape()?.scalar, !is_relaxed))
}
