//! Reading and writing places. Whatever is built here takes the attributes that the caller has set.

use base::{Alu, Arithmetic, ArrayLength, Code, Lane, OpaqueKind, Span, Type, Value, Vector, VectorType};
use glsl::tree::{Inferred, VariableId};
use nir::{InstFlags, Local, Op, Operands};
use smallvec::SmallVec;

use super::place::{Place, Root};
use super::variables::is_exact;
use super::{Leaves, Outcome, Translator, one, refuse};

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn load(&mut self, place: &Place<'a>) -> Outcome<Leaves> {
        // A device that only stores 16-bit values cannot pick a lane of one that it has loaded.
        if let (Root::Memory(variable, path), Some(ty), [_]) = (&place.root, place.ty.as_vector(), &*place.lanes)
            && ty.scalar.is_small()
            && ty.lanes > 1
        {
            let path = self.scalar_path(place, path);
            return Ok(one(self.builder.instruction(Op::Load(*variable), ty.with_lanes(1), &path)));
        }
        let mut leaves = self.load_whole(place)?;
        if let Some(column) = place.column {
            leaves = one(self.choose(column, &leaves));
        }
        if !place.lanes.is_empty() || place.lane.is_some() {
            leaves[0] = self.pick(place, leaves[0]);
        }
        Ok(leaves)
    }

    /// The lanes of `vector` that the place selects.
    pub(super) fn pick(&mut self, place: &Place<'a>, mut vector: Value) -> Value {
        if !place.lanes.is_empty() {
            vector = self.builder.swizzle(vector, &place.lanes);
        }
        let Some(index) = place.lane else { return vector };
        let lanes: Leaves =
            (0..self.builder.type_of(vector).lanes).map(|lane| self.builder.lane(vector, lane)).collect();
        self.choose(index, &lanes)
    }

    fn load_whole(&mut self, place: &Place<'a>) -> Outcome<Leaves> {
        if place.ty.shape().is_none() {
            self.spend(self.shader.types.leaf_count(place.ty), self.span())?;
        }
        let mut leaves = Leaves::new();
        match &place.root {
            Root::Locals(first) => {
                self.local_range(*first, place.ty).for_each(|local| leaves.push(self.builder.get(local)))
            }
            Root::Values(values) => leaves.extend_from_slice(values),
            Root::Constant(lanes) => {
                let mut rest = *lanes;
                self.shader.types.for_each_leaf(place.ty, &Default::default(), &mut |ty, _| {
                    let lanes = rest.split_off(..ty.lanes.into()).unwrap_or_default();
                    leaves.push(self.builder.constant(Vector::from_lanes(ty.scalar, lanes)));
                });
            }
            Root::Memory(variable, path) => {
                self.for_each_path(place.ty, &mut Operands::from_slice(path), &mut |this, ty, path| {
                    leaves.push(if ty == VectorType::NONE {
                        let (uniform, path) = this.uniform_behind(*variable, path);
                        this.builder.instruction(Op::Handle(uniform), ty, &path)
                    } else {
                        this.builder.instruction(Op::Load(*variable), ty, path)
                    });
                })?
            }
        }
        Ok(leaves)
    }

    /// Visits the path of each leaf, with the attributes of the member that it is in.
    pub(super) fn for_each_path(
        &mut self,
        ty: Type,
        path: &mut Operands,
        visit: &mut impl FnMut(&mut Self, VectorType, &[Value]),
    ) -> Outcome<()> {
        let types = &self.shader.types;
        match ty {
            Type::Numeric(shape) if !shape.is_matrix() => visit(self, shape.column(), path),
            Type::Opaque(opaque) if opaque.kind != OpaqueKind::AtomicCounter => visit(self, VectorType::NONE, path),
            Type::Opaque(_) => {
                return refuse(Code::Unsupported, self.span(), "an atomic counter cannot be copied".into());
            }
            Type::Array(id) if !matches!(types[id].length, ArrayLength::Fixed(_)) => {
                let message = "an array whose length is not fixed at compile time cannot be copied or compared whole";
                return refuse(Code::Unsupported, self.span(), message.into());
            }
            _ => {
                let outer = self.builder.attributes;
                for index in 0..types.child_count(ty).unwrap_or(0) {
                    if let Type::Struct(owner) = ty {
                        let inferred = self.origins.member(owner, index);
                        self.at_span(outer.source.span, inferred);
                        self.builder.attributes.flags = outer.flags;
                        if is_exact(&types[owner].members[index as usize].qualifiers) {
                            self.builder.attributes.flags |= InstFlags::EXACT;
                        }
                    }
                    path.push(self.builder.index(index));
                    self.for_each_path(types.child(ty, index).unwrap_or(Type::Error), path, visit)?;
                    path.pop();
                }
                self.builder.attributes = outer;
            }
        }
        Ok(())
    }

    /// Readies values for something of the `target` precision, which may round them, and names them after it.
    pub(super) fn adopt(&mut self, leaves: &mut [Value], variable: Option<VariableId>, target: Inferred, span: Span) {
        self.at_span(span, target);
        let name = variable.map(|id| self.origins.id_of(id));
        for leaf in leaves {
            let ty = self.builder.type_of(*leaf);
            if self.builder.attributes.precision.is_relaxed() && ty != ty.narrow() {
                *leaf = self.builder.alu_typed(Alu::Relax, ty, &[*leaf]);
            }
            let source = self.builder.body_mut().source_mut(*leaf);
            source.variable = source.variable.or(name);
        }
    }

    pub(super) fn mark_exact(&mut self, leaves: &[Value], is_exact: bool) {
        for &leaf in leaves.iter().filter(|_| is_exact) {
            if !matches!(self.builder.body()[leaf].op, Op::Constant(_) | Op::Undefined) {
                self.builder.body_mut()[leaf].flags |= InstFlags::EXACT;
            }
        }
    }

    pub(super) fn store(&mut self, place: &Place<'a>, leaves: &[Value]) -> Outcome<()> {
        self.mark_exact(leaves, place.is_exact);
        match &place.root {
            Root::Locals(first) => self.store_in_locals(place, *first, leaves),
            Root::Memory(variable, path) => {
                self.builder.attributes.flags.set(InstFlags::EXACT, place.is_exact);
                self.store_in_memory(place, *variable, path, leaves)?;
            }
            Root::Values(_) | Root::Constant(_) => {
                return refuse(Code::NotAssignable, self.span(), "this cannot be assigned".into());
            }
        }
        Ok(())
    }

    fn store_in_locals(&mut self, place: &Place<'a>, first: Local, leaves: &[Value]) {
        let locals = self.local_range(first, place.ty);
        if place.column.is_none() && place.lanes.is_empty() && place.lane.is_none() {
            return locals.zip(leaves).for_each(|(local, &leaf)| self.builder.set(local, leaf));
        }
        for (local, column) in locals.zip(0..) {
            let old = self.builder.get(local);
            let mut new = self.insert(place, old, leaves[0]);
            if let Some(index) = place.column {
                new = self.select_at(index, column, new, old);
            }
            self.builder.set(local, new);
        }
    }

    /// `old`, with `part` in the lanes that the place selects.
    fn insert(&mut self, place: &Place<'a>, old: Value, part: Value) -> Value {
        let count = self.builder.type_of(old).lanes;
        let targets: SmallVec<[u8; 4]> =
            if place.lanes.is_empty() { (0..count).collect() } else { place.lanes.clone() };
        let mut picks: SmallVec<[Lane; 4]> = (0..count).map(|lane| (old, lane)).collect();
        for (&target, position) in targets.iter().zip(0..) {
            picks[usize::from(target)] = match place.lane {
                None => (part, position),
                Some(index) => {
                    let kept = self.builder.lane(old, target);
                    (self.select_at(index, position, part, kept), 0)
                }
            };
        }
        self.builder.shuffle(&picks)
    }

    fn store_in_memory(
        &mut self,
        place: &Place<'a>,
        variable: nir::VariableId,
        path: &Operands,
        leaves: &[Value],
    ) -> Outcome<()> {
        let store = |this: &mut Self, value: Value, path: &[Value]| {
            if this.builder.body()[value].op != Op::Undefined {
                let operands: Operands = std::iter::once(value).chain(path.iter().copied()).collect();
                this.builder.instruction(Op::Store(variable), VectorType::NONE, &operands);
            }
        };
        if place.lane.is_some() {
            let path = self.scalar_path(place, path);
            store(self, leaves[0], &path);
        } else if place.lanes.is_empty() || place.lanes.iter().copied().eq(0..place.ty.shape().map_or(0, |s| s.rows)) {
            self.spend(leaves.len() as u64, self.span())?;
            let mut rest = leaves.iter();
            self.for_each_path(place.ty, &mut Operands::from_slice(path), &mut |this, _, path| {
                rest.next().into_iter().for_each(|&leaf| store(this, leaf, path));
            })?;
        } else {
            // Another invocation may be writing the other lanes.
            for (&target, position) in place.lanes.iter().zip(0..) {
                let (part, step) = (self.builder.lane(leaves[0], position), self.builder.index(target.into()));
                store(self, part, &[path.as_slice(), &[step]].concat());
            }
        }
        Ok(())
    }

    /// The path to the one scalar that a place in memory selects.
    pub(super) fn scalar_path(&mut self, place: &Place<'a>, path: &Operands) -> Operands {
        let steps: Leaves = place.lanes.iter().map(|&lane| self.builder.index(lane.into())).collect();
        let outer = self.builder.attributes;
        self.at_span(outer.source.span, Inferred::NONE);
        let step = match place.lane {
            Some(index) if !steps.is_empty() => Some(self.choose(index, &steps)),
            index => index.or(steps.first().copied()),
        };
        self.builder.attributes = outer;
        path.iter().copied().chain(step).collect()
    }

    /// `options[index]`, or the first if the index is out of range.
    fn choose(&mut self, index: Value, options: &[Value]) -> Value {
        (1..options.len()).fold(options[0], |so_far, at| self.select_at(index, at as u8, options[at], so_far))
    }

    /// `index == at ? hit : miss`, comparing at the index's own precision.
    fn select_at(&mut self, index: Value, at: u8, hit: Value, miss: Value) -> Value {
        let (at, outer) = (self.builder.number_like(index, at.into()), self.builder.attributes);
        self.builder.attributes = nir::Attributes::of(self.builder.body(), index);
        let is_hit = self.builder.alu(Alu::Equal, &[index, at]);
        self.builder.attributes = outer;
        self.builder.alu(Alu::Select, &[is_hit, hit, miss])
    }
}
