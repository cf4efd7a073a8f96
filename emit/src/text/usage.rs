//! What the body does with each variable, where that decides how it must be declared.

use base::{
    Barrier, IdVec, MemoryAccess, Span, Storage, StructId, TextureKind, TextureOp, TextureOperand, Type, Value,
};
use nir::{Module, Op, VariableId};
use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub struct Uses {
    /// The first access; `None` if there is none.
    pub first: Option<Span>,
    pub is_read: bool,
    pub is_written: bool,
    /// Whether it is read by anything but an atomic operation or a sample.
    pub is_loaded: bool,
    /// Whether the scalar or vector that some access reaches is known only at run time.
    pub is_indexed: bool,
    pub is_measured: bool,
    /// A texture or sampler is sampled without a depth to compare with, or with one.
    pub is_sampled: bool,
    pub is_compared: bool,
}

/// What has one declaration: the last member on the path of an access, or else the whole variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Variable(VariableId),
    Member(StructId, u32),
}

/// Where the path of an access ends.
pub struct Destination {
    pub part: Part,
    /// The qualifiers of the variable and of the members on the way.
    pub memory: MemoryAccess,
    /// Whether it is only some of the lanes of the vectors that are stored.
    pub is_partial: bool,
}

impl Destination {
    pub fn of(module: &Module, variable: VariableId, path: &[Value]) -> Self {
        let declared = &module.variables[variable];
        let mut end = Self { part: Part::Variable(variable), memory: declared.qualifiers.memory, is_partial: false };
        let mut ty = declared.ty;
        let mut is_row_major = false;
        for &step in path {
            let index = module.body.as_constant(step).map_or(0, |constant| constant.lanes[0]);
            match ty {
                Type::Struct(id) => {
                    let qualifiers = &module.types[id].members[index as usize].qualifiers;
                    end.part = Part::Member(id, index);
                    end.memory |= qualifiers.memory;
                    is_row_major |= qualifiers.layout.row_major;
                }
                Type::Numeric(shape) => end.is_partial = is_row_major || !shape.is_matrix(),
                _ => {}
            }
            ty = module.types.child(ty, index).unwrap_or(Type::Error);
        }
        end
    }
}

#[derive(Default)]
pub struct Usage {
    pub variables: IdVec<VariableId, Uses>,
    /// Those that atomic operations work on.
    pub atomic_parts: FxHashSet<Part>,
    /// Those of a buffer or of shared memory in which a store changes only some lanes of a vector.
    pub parts_stored_by_lane: FxHashSet<Part>,
    /// The scalars, vectors and columns that a constant path writes, by their place in their variable.
    pub written_leaves: FxHashSet<(VariableId, u32)>,
    pub has_atomics: bool,
    pub has_short_integers: bool,
    /// Each kind of barrier in the shader, once.
    pub barriers: Vec<Barrier>,
}

/// Which scalar, vector or column of a variable a path reaches, if that is constant, and the rest of the path.
pub fn leaf<'p>(module: &Module, variable: VariableId, mut path: &'p [Value]) -> Option<(u32, &'p [Value])> {
    let (types, mut ty, mut leaf) = (&module.types, module.variables[variable].ty, 0);
    while ty.as_vector().is_none() {
        let (step, last) = (*path.split_off_first()?, types.child_count(ty)?.checked_sub(1)?);
        let index = if last == 0 { 0 } else { module.body.as_constant(step)?.lanes[0].min(last) };
        leaf += types.leaves_before(ty, index);
        ty = types.child(ty, index)?;
    }
    Some((leaf, path))
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let (body, variables) = (&module.body, IdVec::filled(Uses::default(), module.variables.len()));
        let mut usage = Self { variables, ..Self::default() };
        for (value, inst) in body.insts() {
            usage.has_short_integers |= inst.ty.scalar.is_int() && inst.ty.scalar.is_16_bit();
            match inst.op {
                Op::Barrier(barrier) if !usage.barriers.contains(&barrier) => usage.barriers.push(barrier),
                Op::Atomic(..) | Op::Texture(TextureOp { kind: TextureKind::Atomic(_), .. }) => {
                    usage.has_atomics = true
                }
                _ => {}
            }
            if let Some((variable, _)) = inst.op.access() {
                usage.note_access(module, value, variable);
            }
            let Op::Texture(texture) = inst.op else { continue };
            let is_filtered =
                matches!(texture.kind, TextureKind::Sample | TextureKind::SampleClampedToEdge | TextureKind::Gather);
            for &operand in body.operands(value) {
                if let Op::Handle(variable) = body[operand].op {
                    let uses = &mut usage.variables[variable];
                    uses.is_written |= inst.op.has_effect();
                    uses.is_loaded |= texture.kind == TextureKind::Load;
                    uses.is_compared |= texture.has(TextureOperand::Reference);
                    uses.is_sampled |= is_filtered && !texture.has(TextureOperand::Reference);
                }
            }
        }
        usage
    }

    pub fn is_accessed(&self, variable: VariableId) -> bool {
        self.variables[variable].first.is_some()
    }

    fn note_access(&mut self, module: &Module, value: Value, variable: VariableId) {
        let (body, uses) = (&module.body, &mut self.variables[variable]);
        let (op, path) = (body[value].op, body.path(value));
        // The store of a builtin output has no place in the source, but what it stores may.
        let mut spans = std::iter::once(&value).chain(body.operands(value)).map(|&value| body.source(value).span);
        let span = uses.first.filter(|span| !span.is_none()).or_else(|| spans.find(|span| !span.is_none()));
        uses.first = Some(span.unwrap_or(Span::NONE));
        uses.is_written |= op.has_effect();
        uses.is_read |= !matches!(op, Op::Store(_));
        uses.is_loaded |= matches!(op, Op::Load(_));
        uses.is_measured |= matches!(op, Op::ArrayLength(_));
        match leaf(module, variable, path) {
            Some((leaf, _)) if op.has_effect() => _ = self.written_leaves.insert((variable, leaf)),
            Some(_) => {}
            None => uses.is_indexed = true,
        }
        if op.has_effect() && matches!(module.variables[variable].storage, Storage::Buffer | Storage::Shared) {
            let Destination { part, is_partial, .. } = Destination::of(module, variable, path);
            self.atomic_parts.extend(matches!(op, Op::Atomic(..)).then_some(part));
            self.parts_stored_by_lane.extend(is_partial.then_some(part));
        }
    }
}
