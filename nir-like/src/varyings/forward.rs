//! Lets the next stage do without a varying: it computes one that is the same at every vertex, and reads one of two that are
//! equal.

use base::{
    Alu, Arithmetic, Dialect, Lane, Member, Qualifiers, Span, Storage, StructId, StructType, Type, Types, Value,
    VectorType,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::recipe::Recipe;
use super::twins::{self, VaryingScalar};
use super::{Varying, has_fixed_size, has_vertex_index};
use crate::{InstFlags, Module, Op, Operands, Variable, VariableId, Workspace, rewrite};

/// Every API lets a stage have twelve, and the default block may need one.
const MOST_UNIFORM_BLOCKS: usize = 11;

/// What the consumer can read in place of a scalar of a varying.
enum Substitute {
    /// Nothing writes it.
    Zero,
    Recipe(Recipe),
    /// A lane of another input, for the same vertex.
    Twin {
        input: VariableId,
        is_per_vertex: bool,
        steps: Vec<u32>,
        ty: VectorType,
        lane: u8,
    },
}

impl Substitute {
    fn twin(consumer: &Module, input: VariableId, mut scalar: usize) -> Self {
        let (types, variable) = (&consumer.types, &consumer.variables[input]);
        let (mut part, mut steps) = (consumer.vertex_type(variable), Vec::new());
        loop {
            if let Some(ty) = part.as_vector() {
                return Self::Twin {
                    input,
                    is_per_vertex: has_vertex_index(consumer, variable),
                    steps,
                    ty,
                    lane: scalar as u8,
                };
            }
            let starts =
                (0..types.child_count(part).unwrap_or(0)).map(|at| (at, types.scalars_before(part, at) as usize));
            let (step, start) = starts.take_while(|&(_, start)| start <= scalar).last().expect("a varying has scalars");
            (part, scalar) = (types.child(part, step).unwrap_or(Type::Error), scalar - start);
            steps.push(step);
        }
    }
}

/// Says whether the consumer's code has changed.
pub(super) fn pass_on(
    producer: &Module,
    consumer: &mut Module,
    uniform_scalars: u64,
    workspace: &mut Workspace,
) -> bool {
    workspace.liveness.find(consumer);
    let varyings = Varying::all(producer, consumer);
    let mut uniforms = Uniforms::new(producer, consumer, uniform_scalars);
    let is_read: Vec<_> = varyings.iter().map(|varying| varying.read_scalars(&workspace.liveness)).collect();
    let mut substitutes: FxHashMap<VaryingScalar, Substitute> = FxHashMap::default();
    for (index, varying) in varyings.iter().enumerate() {
        // Another program must get the same bits from the same source, whatever it is linked with.
        if varying.stores.iter().any(|store| producer.body[store.access].flags.contains(InstFlags::EXACT)) {
            continue;
        }
        for (scalar, stored) in varying.stored_lanes(producer).iter().enumerate().filter(|&(at, _)| is_read[index][at])
        {
            let mut recipe = || common_recipe(producer, stored)?.moved(&mut |id| uniforms.share(id, consumer));
            let substitute = if stored.is_empty() { Some(Substitute::Zero) } else { recipe().map(Substitute::Recipe) };
            substitutes.extend(substitute.map(|substitute| ((index, scalar), substitute)));
        }
    }
    let is_passed =
        |(index, scalar): VaryingScalar| is_read[index][scalar] && !substitutes.contains_key(&(index, scalar));
    for (twin, (index, scalar)) in twins::find(&varyings, producer, consumer, is_passed) {
        substitutes.insert(twin, Substitute::twin(consumer, varyings[index].input, scalar));
    }

    // For each load that changes, what takes the place of each of its lanes.
    let mut replaced: FxHashMap<Value, SmallVec<[Option<&Substitute>; 4]>> = FxHashMap::default();
    for (index, load) in
        varyings.iter().enumerate().flat_map(|(index, it)| it.loads.iter().map(move |load| (index, load)))
    {
        let lanes: SmallVec<_> = load.scalars().map(|(_, scalar)| substitutes.get(&(index, scalar))).collect();
        if lanes.iter().any(Option::is_some) {
            replaced.insert(load.access, lanes);
        }
    }
    if !replaced.is_empty() {
        replace_loads(consumer, &replaced, workspace);
    }
    !replaced.is_empty()
}

/// What all the stores to a scalar give it, if they agree.
fn common_recipe(producer: &Module, stored: &[(Value, Lane)]) -> Option<Recipe> {
    let mut is_uniform = |id: VariableId| {
        let variable = &producer.variables[id];
        producer.is_loose_uniform(variable) || variable.storage == Storage::UniformBlock
    };
    let mut recipes = stored.iter().map(|&(_, lane)| Recipe::of(&producer.body, lane, &mut is_uniform));
    let first = recipes.next()??;
    recipes.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

fn replace_loads(
    consumer: &mut Module,
    replaced: &FxHashMap<Value, SmallVec<[Option<&Substitute>; 4]>>,
    workspace: &mut Workspace,
) {
    rewrite(consumer, workspace, |rewriter, load| {
        let substitutes = replaced.get(&load)?;
        let (loaded, inst, path) = (rewriter.copy(load), rewriter.old[load], rewriter.mapped_operands(load));
        let builder = &mut *rewriter.builder;
        let lane = |(substitute, lane): (&Option<&Substitute>, u8)| match substitute {
            None => (loaded, lane),
            Some(Substitute::Zero) => (builder.number_like(loaded, 0.0), 0),
            Some(Substitute::Recipe(recipe)) => recipe.build(builder),
            Some(Substitute::Twin { input, is_per_vertex, steps, ty, lane }) => {
                let mut twin_path = Operands::from_slice(&path[..usize::from(*is_per_vertex)]);
                twin_path.extend(steps.iter().map(|&step| builder.index(step)));
                (builder.instruction(Op::Load(*input), *ty, &twin_path), *lane)
            }
        };
        let lanes: SmallVec<[Lane; 4]> = substitutes.iter().zip(0..).map(lane).collect();
        let value = builder.shuffle(&lanes);
        // A mediump input may still round what it is given.
        let may_round = inst.precision.is_relaxed() && inst.ty != inst.ty.narrow();
        Some(if may_round { builder.alu_typed(Alu::Relax, inst.ty, &[value]) } else { value })
    });
}

/// For a copy in a stage whose source does not declare it.
fn undeclared(qualifiers: Qualifiers) -> Qualifiers {
    Qualifiers { declaration: None, ..qualifiers }
}

/// Makes the producer's uniforms available to the consumer.
struct Uniforms<'p> {
    producer: &'p Module,
    /// The consumer's, by the name that the application knows.
    declared: FxHashMap<(Storage, base::Name), VariableId>,
    /// The answer for each of the producer's that has been asked for.
    shared: FxHashMap<VariableId, Option<VariableId>>,
    copied_structs: FxHashMap<StructId, StructId>,
    spare_scalars: u64,
    spare_blocks: usize,
}

impl<'p> Uniforms<'p> {
    fn new(producer: &'p Module, consumer: &Module, uniform_scalars: u64) -> Self {
        let (mut declared, mut scalars, mut blocks) = (FxHashMap::default(), 0, 0);
        for (id, variable) in consumer.variables.entries() {
            declared.insert((variable.storage, consumer.interface_name(variable).clone()), id);
            if variable.is_used && consumer.is_loose_uniform(variable) {
                scalars += consumer.types.scalar_count(variable.ty);
            } else if variable.is_used && variable.storage == Storage::UniformBlock {
                let is_array = matches!(variable.ty, Type::Array(_));
                blocks += consumer.types.child_count(variable.ty).filter(|_| is_array).unwrap_or(1) as usize;
            }
        }
        Self {
            producer,
            declared,
            shared: FxHashMap::default(),
            copied_structs: FxHashMap::default(),
            spare_scalars: uniform_scalars.saturating_sub(scalars),
            spare_blocks: MOST_UNIFORM_BLOCKS.saturating_sub(blocks),
        }
    }

    fn share(&mut self, id: VariableId, consumer: &mut Module) -> Option<VariableId> {
        if let Some(&known) = self.shared.get(&id) {
            return known;
        }
        let counterpart = self.find_or_add(&self.producer.variables[id], consumer);
        *self.shared.entry(id).or_insert(counterpart)
    }

    fn find_or_add(&mut self, uniform: &Variable, consumer: &mut Module) -> Option<VariableId> {
        let (producer, is_block) = (self.producer, uniform.storage == Storage::UniformBlock);
        // Only OpenGL ES promises that blocks of one name are one buffer.
        let are_gles = [producer, consumer].iter().all(|module| module.language.dialect == Dialect::Gles);
        if is_block && (!are_gles || matches!(uniform.ty, Type::Array(_))) {
            return None;
        }
        let declared = self.declared.get(&(uniform.storage, producer.interface_name(uniform).clone())).copied();
        if let Some(other) = declared.map(|id| &consumer.variables[id]) {
            let is_alike = other.qualifiers.precision == uniform.qualifiers.precision
                && consumer.types.display(other.ty).to_string() == producer.types.display(uniform.ty).to_string();
            if !is_alike || other.is_used {
                return declared.filter(|_| is_alike);
            }
        }
        if is_block {
            // Whoever gave the binding may have written a pipeline layout that hides it from the other stages.
            self.spare_blocks =
                self.spare_blocks.checked_sub(1).filter(|_| uniform.qualifiers.layout.binding.is_none())?;
        } else {
            self.spare_scalars = self.spare_scalars.checked_sub(producer.types.scalar_count(uniform.ty))?;
        }
        let id = match declared {
            Some(id) => id,
            None if !has_fixed_size(&producer.types, uniform.ty) => return None,
            None => {
                let ty = self.copy_type(uniform.ty, &mut consumer.types);
                consumer.variables.add(Variable {
                    ty,
                    qualifiers: undeclared(uniform.qualifiers),
                    span: Span::NONE,
                    ..uniform.clone()
                })
            }
        };
        consumer.variables[id].is_used = true;
        Some(id)
    }

    fn copy_type(&mut self, ty: Type, to: &mut Types) -> Type {
        let from = &self.producer.types;
        match ty {
            Type::Array(id) => {
                let element = self.copy_type(from[id].element, to);
                to.array(element, from[id].length)
            }
            Type::Struct(id) if let Some(&copy) = self.copied_structs.get(&id) => Type::Struct(copy),
            Type::Struct(id) => {
                let copy = |member: &Member| Member {
                    ty: self.copy_type(member.ty, to),
                    qualifiers: undeclared(member.qualifiers),
                    span: Span::NONE,
                    ..member.clone()
                };
                let members = from[id].members.iter().map(copy).collect();
                let copy = to.add_struct(StructType {
                    name: from[id].name.clone(),
                    members,
                    block: from[id].block,
                    span: Span::NONE,
                });
                self.copied_structs.insert(id, copy);
                Type::Struct(copy)
            }
            _ => ty,
        }
    }
}
