//! Optimisation across linked stages. Varyings go through memory on a tiled GPU, so each one saved is bandwidth saved.
//!
//! [`optimize`] changes what the stages compute: it passes on what needs no interpolation, merges what is equal, and drops what nothing reads.
//! [`pack`] changes only where the rest is stored. It runs after width selection, so that every analysis before it still
//! finds each varying under its own name and id.

mod class;
mod dead;
mod forward;
mod pack;
mod recipe;
mod shadow;
mod twins;

use base::{
    ArrayLength, Dialect, IdVec, Lane, Order, Qualifiers, Sampling, Storage, Type, Types, Value, is_per_vertex,
};

use self::class::{Class, leaves};
use crate::interface::{connections, first_location, location_total};
use crate::{Module, Op, Options, Variable, VariableId, Workspace};

/// No device passes more than this, so a larger varying is not worth taking apart.
const MOST_SCALARS: u64 = 256;

/// Optimises the stages of a program, in pipeline order, against each other. A stage is given a uniform of an earlier one
/// only while all its loose uniforms stay within `uniform_scalars`.
pub fn optimize(modules: &mut [Module], uniform_scalars: u64, options: &Options, workspace: &mut Workspace) {
    for later in 1..modules.len() {
        let [producer, consumer] = modules.get_disjoint_mut([later - 1, later]).expect("two stages");
        if options.optimize && forward::pass_on(producer, consumer, uniform_scalars, workspace) {
            crate::optimize(consumer, options, workspace);
        }
    }
    for later in (1..modules.len()).rev() {
        let [producer, consumer] = modules.get_disjoint_mut([later - 1, later]).expect("two stages");
        if dead::remove_stores(producer, consumer, workspace) {
            crate::optimize(producer, options, workspace);
        }
    }
}

/// Packs the varyings between each two stages of a program that has been optimised, into `room` locations if it can.
pub fn pack(modules: &mut [Module], room: u64, workspace: &mut Workspace) {
    for later in 1..modules.len() {
        let [producer, consumer] = modules.get_disjoint_mut([later - 1, later]).expect("two stages");
        dead::remove_variables(producer, consumer);
        pack::pack(producer, consumer, room, workspace);
        if location_total(producer, Storage::Output) > room {
            shadow::index_copies(producer, Storage::Output, workspace);
            shadow::index_copies(consumer, Storage::Input, workspace);
            pack::pack(producer, consumer, room, workspace);
        }
    }
}

/// Whether some stage passes the next more than `room` locations.
pub fn are_crowded(modules: &[Module], room: u64) -> bool {
    modules.array_windows().any(|[producer, _]| location_total(producer, Storage::Output) > room)
}

/// Whether an input or output means something beyond the value that it carries to the next stage.
fn is_pinned(module: &Module, variable: &Variable) -> bool {
    let qualifiers = &variable.qualifiers;
    let members = module.block_of(variable).map_or(&[][..], |block| &module.types[block].members);
    let is_per_sample =
        members.iter().map(|it| &it.qualifiers).chain([qualifiers]).any(|it| it.sampling == Sampling::Sample);
    // Naming such an input is what makes the shader run for each sample.
    let sets_shading_rate = variable.storage == Storage::Input && variable.is_used && is_per_sample;
    // Vulkan's applications pair a module with any other that has its locations.
    let is_promised = module.language.dialect == Dialect::Vulkan && first_location(module, variable).is_some();
    qualifiers.system.is_some() || qualifiers.layout.feedback_buffer.is_some() || sets_shading_rate || is_promised
}

/// What still holds of an input or output that has become a private variable.
fn as_private(Qualifiers { precision, precision_is_default, is_held, declaration, .. }: Qualifiers) -> Qualifiers {
    Qualifiers { precision, precision_is_default, is_held, declaration, ..Qualifiers::default() }
}

/// The instructions that reach into each input and output.
struct Accesses(IdVec<VariableId, Vec<Value>>);

impl Accesses {
    fn of(module: &Module) -> Self {
        let mut accesses = IdVec::filled(Vec::new(), module.variables.len());
        for (value, inst) in module.body.insts() {
            if let Some((id, _)) = inst.op.access()
                && matches!(module.variables[id].storage, Storage::Input | Storage::Output)
            {
                accesses[id].push(value);
            }
        }
        Self(accesses)
    }

    /// `None` unless each access is `plain`, and reaches scalars that are known now.
    fn runs(&self, module: &Module, id: VariableId, plain: Op) -> Option<Vec<Run>> {
        let run = |&access: &Value| (module.body[access].op == plain).then(|| Run::of(module, id, access))?;
        self.0[id].iter().map(run).collect()
    }
}

/// A load or store of neighbouring scalars, which count through one vertex's part of the varying.
#[derive(Clone, Copy)]
struct Run {
    access: Value,
    first: usize,
    lanes: u8,
}

impl Run {
    fn of(module: &Module, id: VariableId, access: Value) -> Option<Self> {
        let (types, variable) = (&module.types, &module.variables[id]);
        let (mut ty, mut first) = (module.vertex_type(variable), 0);
        for &step in &module.body.path(access)[usize::from(has_vertex_index(module, variable))..] {
            let index = module.body.as_constant(step)?.lanes[0];
            if index >= types.child_count(ty)? {
                return None;
            }
            first += types.scalars_before(ty, index) as usize;
            ty = types.child(ty, index)?;
        }
        Some(Self { access, first, lanes: ty.as_vector()?.lanes })
    }

    /// Each lane, with its scalar.
    fn scalars(self) -> impl Iterator<Item = (u8, usize)> {
        (0..self.lanes).zip(self.first..)
    }
}

fn has_vertex_index(module: &Module, variable: &Variable) -> bool {
    is_per_vertex(module.language.stage, variable.storage, &variable.qualifiers)
}

fn has_fixed_size(types: &Types, ty: Type) -> bool {
    match ty {
        Type::Array(id) => {
            matches!(types[id].length, ArrayLength::Fixed(_)) && has_fixed_size(types, types[id].element)
        }
        Type::Struct(id) => types[id].members.iter().all(|member| has_fixed_size(types, member.ty)),
        _ => true,
    }
}

/// A varying that can be taken apart, since one stage only stores its scalars and the other only loads them.
struct Varying {
    output: VariableId,
    input: VariableId,
    scalars: usize,
    stores: Vec<Run>,
    loads: Vec<Run>,
}

impl Varying {
    /// In order of the consumer's declarations.
    fn all(producer: &Module, consumer: &Module) -> Vec<Self> {
        let (in_producer, in_consumer) = (Accesses::of(producer), Accesses::of(consumer));
        let varying = |(output, input): (VariableId, VariableId)| {
            let ends = [(producer, &producer.variables[output]), (consumer, &consumer.variables[input])];
            let [given, taken] = ends.map(|(module, variable)| {
                let ty = module.vertex_type(variable);
                let count = module.types.scalar_count(ty);
                (count <= MOST_SCALARS && has_fixed_size(&module.types, ty) && !is_pinned(module, variable))
                    .then_some(count)
            });
            let scalars = given.filter(|_| given == taken)? as usize;
            let stores = in_producer.runs(producer, output, Op::Store(output))?;
            Some(Self { output, input, scalars, stores, loads: in_consumer.runs(consumer, input, Op::Load(input))? })
        };
        let mut all: Vec<_> = connections(producer, consumer).into_iter().filter_map(varying).collect();
        all.order_by_key(|varying| varying.input);
        all
    }

    /// Which scalars the consumer needs, by the `liveness` of its code.
    fn read_scalars(&self, liveness: &crate::passes::Liveness) -> Vec<bool> {
        let mut is_read = vec![false; self.scalars];
        for load in &self.loads {
            load.scalars().for_each(|(lane, scalar)| is_read[scalar] |= liveness.lanes(load.access) >> lane & 1 != 0);
        }
        is_read
    }

    /// For each scalar, each store to it and the lane that is stored. A store of an undefined lane is as good as none.
    fn stored_lanes(&self, producer: &Module) -> Vec<Vec<(Value, Lane)>> {
        let (body, mut stored) = (&producer.body, vec![Vec::new(); self.scalars]);
        for store in &self.stores {
            for (lane, scalar) in store.scalars() {
                let source = body.trace((body.operands(store.access)[0], lane));
                stored[scalar].extend((body[source.0].op != Op::Undefined).then_some((store.access, source)));
            }
        }
        stored
    }
}
