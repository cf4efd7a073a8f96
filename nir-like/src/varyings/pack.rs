//! Stores the scalars that cross between two stages in as few locations as their qualifiers allow.
//!
//! As in the packing rules of GLSL ES, the longest vectors are placed first, and the shorter ones fill the columns that
//! are left. Each location then becomes one vector variable, which every output language can express.

use std::cmp::Reverse;

use base::{Arithmetic, IdVec, Lane, Layout, Name, Order, Qualifiers, Storage, Type, Value, VectorType};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Class, Run, Varying, has_vertex_index, leaves};
use crate::interface::{first_location, location_total};
use crate::{Module, Op, Operands, Variable, VariableId, Workspace, rewrite};

/// A name that is joined from others is cut here.
const LONGEST_NAME: usize = 64;

/// A scalar, vector or matrix column of a varying, or what is left of it.
#[derive(Clone)]
struct Piece {
    varying: usize,
    class: Class,
    /// At the producer's end and at the consumer's.
    qualifiers: [Qualifiers; 2],
    location: Option<u32>,
    scalars: SmallVec<[usize; 4]>,
    is_whole: bool,
}

/// The contents of one location.
type Slot = SmallVec<[Piece; 1]>;

/// A slot, and a lane of it.
type Home = (usize, u8);

pub(super) fn pack(producer: &mut Module, consumer: &mut Module, room: u64, workspace: &mut Workspace) {
    let mut varyings = Varying::all(producer, consumer);
    // The members of a block may have locations of their own.
    varyings.retain(|it| {
        let ends = [(&*producer, &producer.variables[it.output]), (&*consumer, &consumer.variables[it.input])];
        ends.iter().all(|(module, end)| module.block_of(end).is_none() || first_location(module, end).is_none())
    });
    workspace.liveness.find(consumer);
    let Pieces { pieces, leaves } = Pieces::of(&varyings, producer, consumer, &workspace.liveness);
    let others = location_total(producer, Storage::Output).saturating_sub(leaves.iter().sum::<usize>() as u64);
    let mut slots = place(pieces.clone());
    if others + slots.len() as u64 > room {
        slots = place(pieces.into_iter().flat_map(loosened).collect());
    }

    // A varying whose parts each have a location to themselves stays as it was written.
    let mut undisturbed = vec![0; varyings.len()];
    slots.iter().filter(|slot| slot.len() == 1 && slot[0].is_whole).for_each(|slot| undisturbed[slot[0].varying] += 1);
    let stays: Vec<bool> = undisturbed.iter().zip(&leaves).map(|(count, leaves)| count == leaves).collect();
    slots.retain(|slot| !stays[slot[0].varying]);
    if !stays.contains(&false) {
        return;
    }

    let mut homes: FxHashMap<(usize, usize), Home> = FxHashMap::default();
    for (index, slot) in slots.iter().enumerate() {
        let scalars = slot.iter().flat_map(|piece| piece.scalars.iter().map(|&scalar| (piece.varying, scalar)));
        homes.extend(scalars.zip(0..).map(|(scalar, lane)| (scalar, (index, lane))));
    }
    let names = names(&slots, &varyings, &stays, producer, consumer);
    let moved = || varyings.iter().enumerate().filter(|&(index, _)| !stays[index]);
    let outputs =
        End { side: 0, slots: &slots, names: &names, variables: varyings.iter().map(|it| it.output).collect() };
    let stores = moved().flat_map(|(index, it)| it.stores.iter().map(move |&run| (index, run)));
    outputs.repack(producer, &stays, stores.collect(), &homes, workspace);
    let inputs = End { side: 1, variables: varyings.iter().map(|it| it.input).collect(), ..outputs };
    let loads = moved().flat_map(|(index, it)| it.loads.iter().map(move |&run| (index, run)));
    inputs.repack(consumer, &stays, loads.collect(), &homes, workspace);
}

struct Pieces {
    pieces: Vec<Piece>,
    /// How many locations each varying takes as it is written.
    leaves: Vec<usize>,
}

impl Pieces {
    fn of(varyings: &[Varying], producer: &Module, consumer: &Module, liveness: &crate::passes::Liveness) -> Self {
        let mut found = Self { pieces: Vec::new(), leaves: Vec::new() };
        for (index, varying) in varyings.iter().enumerate() {
            let (output, input) = (&producer.variables[varying.output], &consumer.variables[varying.input]);
            let is_read = varying.read_scalars(liveness);
            let first_location = output.qualifiers.layout.location.or(input.qualifiers.layout.location);
            let (given, taken) = (leaves(producer, output), leaves(consumer, input));
            found.leaves.push(taken.len());
            let mut first = 0;
            for (((_, given), (ty, taken)), leaf) in given.into_iter().zip(taken).zip(0..) {
                let class = Class::of(ty, &given, &taken);
                let scalars: SmallVec<_> =
                    (first..first + usize::from(ty.lanes)).filter(|&scalar| is_read[scalar]).collect();
                first += usize::from(ty.lanes);
                let (is_whole, location) = (scalars.len() == ty.lanes.into(), first_location.map(|first| first + leaf));
                if !scalars.is_empty() {
                    found.pieces.push(Piece {
                        varying: index,
                        class,
                        qualifiers: [given, taken],
                        location,
                        scalars,
                        is_whole,
                    });
                }
            }
        }
        found
    }
}

/// Where room is short, vectors are split, and share locations whatever their precision and invariance.
fn loosened(piece: Piece) -> SmallVec<[Piece; 4]> {
    if piece.location.is_some() || piece.scalars.len() == 4 {
        return SmallVec::from_elem(piece, 1);
    }
    let class = Class { is_relaxed: false, is_invariant: false, ..piece.class };
    let is_whole = piece.is_whole && piece.scalars.len() == 1;
    piece
        .scalars
        .iter()
        .map(|&scalar| Piece { class, scalars: SmallVec::from_elem(scalar, 1), is_whole, ..piece.clone() })
        .collect()
}

fn lanes_of(slot: &Slot) -> usize {
    slot.iter().map(|piece| piece.scalars.len()).sum()
}

/// Puts each piece, longest first, in the fullest slot of its class that has room.
fn place(mut pieces: Vec<Piece>) -> Vec<Slot> {
    pieces.order_by_key(|piece| Reverse(piece.scalars.len()));
    let mut slots: Vec<Slot> = Vec::new();
    // The slots of each class that have so many free lanes.
    let mut open: FxHashMap<(Class, usize), Vec<usize>> = FxHashMap::default();
    for piece in pieces {
        let (class, may_share) = (piece.class, piece.location.is_none());
        let fitting =
            (piece.scalars.len()..4).filter(|_| may_share).find_map(|free| open.get_mut(&(class, free))?.pop());
        let index = fitting.unwrap_or(slots.len());
        slots.resize_with(slots.len().max(index + 1), Slot::new);
        slots[index].push(piece);
        if may_share {
            open.entry((class, 4 - lanes_of(&slots[index]))).or_default().push(index);
        }
    }
    slots
}

/// Each slot is named after what it holds, as in `uv_fog`. The stages are matched by name, so none may repeat.
fn names(slots: &[Slot], varyings: &[Varying], stays: &[bool], producer: &Module, consumer: &Module) -> Vec<Name> {
    let mut taken = FxHashSet::<Name>::default();
    for (module, storage) in [(producer, Storage::Output), (consumer, Storage::Input)] {
        let variables = module.variables.iter().filter(|variable| variable.storage == storage);
        taken.extend(variables.map(|variable| module.interface_name(variable).clone()));
    }
    let name_of = |varying: usize| consumer.interface_name(&consumer.variables[varyings[varying].input]);
    (0..varyings.len()).filter(|&varying| !stays[varying]).for_each(|varying| _ = taken.remove(name_of(varying)));
    let name = |(index, slot): (usize, &Slot)| {
        let mut parts: Vec<&str> = slot.iter().map(|piece| name_of(piece.varying).as_str()).collect();
        parts.dedup();
        let mut name = Name::from(parts.join("_"));
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        while !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        name
    };
    slots.iter().enumerate().map(name).collect()
}

/// The outputs of the producer, or the inputs of the consumer.
struct End<'e> {
    /// Which of a piece's qualifiers are this end's.
    side: usize,
    slots: &'e [Slot],
    names: &'e [Name],
    /// The variable of each varying.
    variables: Vec<VariableId>,
}

impl End<'_> {
    fn declare(&self, module: &mut Module, slot: &Slot, name: &Name) -> VariableId {
        let (first, old) = (&slot[0], module.variables[self.variables[slot[0].varying]].clone());
        let all = || slot.iter().map(|piece| &piece.qualifiers[self.side]);
        let qualifiers = Qualifiers {
            precision: all().map(|it| it.precision).max().flatten(),
            is_held: all().any(|it| it.is_held),
            invariant: all().any(|it| it.invariant),
            precise: all().any(|it| it.precise),
            interpolation: first.class.interpolation,
            sampling: first.class.sampling,
            layout: Layout { location: first.location, ..Layout::default() },
            ..first.qualifiers[self.side]
        };
        let mut ty = Type::vector(first.class.scalar, lanes_of(slot) as u8);
        if let (Type::Array(vertices), true) = (old.ty, has_vertex_index(module, &old)) {
            ty = module.types.array(ty, module.types[vertices].length);
        }
        module.variables.add(Variable { name: name.clone(), ty, qualifiers, is_used: true, ..old })
    }

    /// Replaces the varyings that do not stay with the slots, and mends the `runs` that access them.
    fn repack(
        &self,
        module: &mut Module,
        stays: &[bool],
        runs: Vec<(usize, Run)>,
        homes: &FxHashMap<(usize, usize), Home>,
        workspace: &mut Workspace,
    ) {
        let slots = self.slots.iter().zip(self.names);
        let slots: Vec<(VariableId, VectorType)> = slots
            .map(|(slot, name)| {
                (self.declare(module, slot, name), VectorType::new(slot[0].class.scalar, lanes_of(slot) as u8))
            })
            .collect();
        let runs: FxHashMap<Value, _> = (runs.into_iter())
            .map(|(varying, run)| {
                let is_per_vertex = has_vertex_index(module, &module.variables[self.variables[varying]]);
                let homes: SmallVec<[_; 4]> = run.scalars().map(|(_, at)| homes.get(&(varying, at)).copied()).collect();
                (run.access, (homes, is_per_vertex))
            })
            .collect();
        rewrite(module, workspace, |rewriter, access| {
            let (homes, is_per_vertex) = runs.get(&access)?;
            let (inst, operands) = (rewriter.old[access], rewriter.mapped_operands(access));
            let is_store = matches!(inst.op, Op::Store(_));
            let vertex = &operands[usize::from(is_store)..][..usize::from(*is_per_vertex)];
            let moved = Moved { slots: &slots, homes, vertex };
            Some(if is_store {
                moved.store(rewriter.builder, operands[0])
            } else {
                moved.load(rewriter.builder, inst.ty)
            })
        });
        let mut is_replaced = IdVec::filled(false, module.variables.len());
        self.variables.iter().zip(stays).for_each(|(&id, stays)| is_replaced[id] = !stays);
        module.remove_variables(&is_replaced);
    }
}

/// One access, whose lanes have gone to slots.
struct Moved<'m> {
    slots: &'m [(VariableId, VectorType)],
    /// `None` for a lane that is not passed.
    homes: &'m [Option<Home>],
    /// The index of the vertex, if the slots are arrays.
    vertex: &'m [Value],
}

impl Moved<'_> {
    fn load(&self, builder: &mut crate::Builder, ty: VectorType) -> Value {
        let lane = |home: &Option<Home>| match *home {
            Some((slot, lane)) => {
                (builder.instruction(Op::Load(self.slots[slot].0), self.slots[slot].1, self.vertex), lane)
            }
            None => (builder.undefined(ty), 0),
        };
        let lanes: SmallVec<[Lane; 4]> = self.homes.iter().map(lane).collect();
        builder.shuffle(&lanes)
    }

    fn store(&self, builder: &mut crate::Builder, data: Value) -> Value {
        let kept: SmallVec<[(u8, Home); 4]> =
            (0..).zip(self.homes).filter_map(|(lane, home)| Some((lane, (*home)?))).collect();
        for part in kept.chunk_by(|(_, (a, _)), (_, (b, _))| a == b) {
            let (slot, ty) = self.slots[part[0].1.0];
            let mut store = |lanes: &[u8], at: Option<u8>| {
                let mut operands = Operands::from_elem(builder.swizzle(data, lanes), 1);
                operands.extend(self.vertex.iter().copied().chain(at.map(|lane| builder.index(lane.into()))));
                builder.instruction(Op::Store(slot), VectorType::NONE, &operands);
            };
            if part.len() == ty.lanes.into() {
                store(&part.iter().map(|&(lane, _)| lane).collect::<SmallVec<[u8; 4]>>(), None);
            } else {
                part.iter().for_each(|&(lane, (_, at))| store(&[lane], Some(at)));
            }
        }
        data
    }
}
