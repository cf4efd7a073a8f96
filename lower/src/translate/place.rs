//! Places: what a chain of members, indices and swizzles selects, before anything is read or written.

use base::{Arithmetic, ArrayLength, Code, Qualifiers, Storage, Type, Value, with_stack};
use glsl::tree::{Expr, ExprKind, VariableId};
use nir::{Local, Operands};
use smallvec::SmallVec;

use super::variables::{Binding, is_exact};
use super::{Leaves, Outcome, Translator, refuse};

#[derive(Clone)]
pub(super) enum Root<'a> {
    Locals(Local),
    Memory(nir::VariableId, Operands),
    Values(Leaves),
    Constant(&'a [u32]),
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    pub root: Root<'a>,
    /// The type at `root`, before the three selections below.
    pub ty: Type,
    /// A column of a matrix that is not in memory, by an index that is not constant.
    pub column: Option<Value>,
    /// Empty for all of them.
    pub lanes: SmallVec<[u8; 4]>,
    /// One of `lanes`, by an index that is not constant.
    pub lane: Option<Value>,
    /// Whether it is part of something `precise` or `invariant`.
    pub is_exact: bool,
}

impl<'a> Place<'a> {
    pub fn new(root: Root<'a>, ty: Type) -> Self {
        Self { root, ty, column: None, lanes: SmallVec::new(), lane: None, is_exact: false }
    }

    /// Whether it selects a scalar that is no fixed lane of a vector. A swizzle can only repeat that, as `x.xx` does.
    fn is_lone_scalar(&self) -> bool {
        self.lane.is_some() || self.ty.as_vector().is_some_and(|ty| ty.lanes == 1)
    }

    fn pick_lanes(&mut self, picks: &[u8]) {
        let earlier = &self.lanes;
        self.lanes = picks.iter().map(|&pick| earlier.get(usize::from(pick)).copied().unwrap_or(pick)).collect();
    }
}

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn variable_place(&mut self, id: VariableId) -> Outcome<Place<'a>> {
        let variable = &self.shader.variables[id];
        let root = match (&self.bindings[id], variable.constant) {
            (Binding::Locals(first), _) => Root::Locals(*first),
            (Binding::Memory(in_memory, path), _) => Root::Memory(*in_memory, Operands::from_slice(path)),
            (Binding::Unbound, Some(lanes)) => Root::Constant(lanes),
            (Binding::Unbound, None) => {
                return refuse(
                    Code::Undeclared,
                    variable.span,
                    format!("`{}` is used outside its life", variable.name),
                );
            }
        };
        Ok(Place { is_exact: is_exact(&variable.qualifiers), ..Place::new(root, variable.ty) })
    }

    /// Evaluates the indices of any expression, and whatever they select from that is not a variable.
    pub(super) fn place(&mut self, expr: &Expr<'a>) -> Outcome<Place<'a>> {
        match (expr.kind, expr.constant) {
            (_, Some(lanes)) => Ok(Place::new(Root::Constant(lanes), expr.ty)),
            (ExprKind::Variable(id), _) => {
                self.locate_builtin_output(id, expr.span);
                self.variable_place(id)
            }
            (ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _), _) => {
                let mut place = with_stack(|| self.place(base))?;
                self.select(&mut place, base, expr)?;
                Ok(place)
            }
            _ => Ok(Place::new(Root::Values(self.leaves(expr)?), expr.ty)),
        }
    }

    /// A builtin output has no declaration, so a writer that lacks it points at where it is first named.
    #[inline]
    fn locate_builtin_output(&mut self, id: VariableId, span: base::Span) {
        if let Some(at) = self.unnamed_outputs.iter().position(|&(output, _)| output == id) {
            let (_, in_memory) = self.unnamed_outputs.swap_remove(at);
            self.variables[in_memory].span = span;
        }
    }

    fn select(&mut self, place: &mut Place<'a>, base: &Expr<'a>, selection: &Expr<'a>) -> Outcome<()> {
        let types = &self.shader.types;
        match selection.kind {
            ExprKind::Member(_, index) => {
                place.is_exact |=
                    matches!(base.ty, Type::Struct(id) if is_exact(&types[id].members[index as usize].qualifiers));
                self.enter(place, index);
            }
            ExprKind::Swizzle(..) if place.is_lone_scalar() => {}
            ExprKind::Index(_, index) if place.is_lone_scalar() => _ = self.value(index)?,
            ExprKind::Swizzle(_, picks) => {
                place.pick_lanes(&picks[..selection.ty.shape().map_or(1, |shape| shape.rows.into())]);
            }
            ExprKind::Index(_, address) if address.ty == base::VectorType::LONG.into() => {
                let address = self.value(address)?;
                self.enter_dynamically(place, base, address)?;
            }
            ExprKind::Index(_, index) => {
                let index = self.value(index)?;
                let index = self.builder.convert(index, self.builder.type_of(index).scalar.wide());
                let index = if self.is_robust { self.clamp_index(index, place, base) } else { index };
                let is_resizable =
                    matches!(base.ty, Type::Array(id) if !matches!(types[id].length, ArrayLength::Fixed(_)));
                // An index out of range has no defined result, and is often in code that never runs.
                let last =
                    types.child_count(base.ty).filter(|_| !is_resizable).map_or(i32::MAX as u32, |count| count - 1);
                match self.builder.body().as_constant(index).map(|known| known.int(0).clamp(0, last.into()) as u32) {
                    Some(known) if base.ty.as_vector().is_some() => place.pick_lanes(&[known as u8]),
                    Some(known) => self.enter(place, known),
                    None => self.enter_dynamically(place, base, index)?,
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Moves to a member, element or column.
    fn enter(&mut self, place: &mut Place<'a>, index: u32) {
        let types = &self.shader.types;
        let child = types.child(place.ty, index).unwrap_or(Type::Error);
        match &mut place.root {
            Root::Memory(_, path) => path.push(self.builder.index(index)),
            Root::Locals(first) => first.0 += types.leaves_before(place.ty, index),
            Root::Values(leaves) => {
                let start = types.leaves_before(place.ty, index) as usize;
                *leaves = Leaves::from_slice(&leaves[start..][..types.leaf_count(child) as usize]);
            }
            Root::Constant(lanes) => {
                *lanes = &lanes[types.scalars_before(place.ty, index) as usize..][..types.scalar_count(child) as usize];
            }
        }
        place.ty = child;
    }

    fn enter_dynamically(&mut self, place: &mut Place<'a>, base: &Expr<'a>, index: Value) -> Outcome<()> {
        let is_in_memory = matches!(place.root, Root::Memory(..));
        match base.ty.shape() {
            Some(shape) if shape.is_vector() => place.lane = Some(index),
            Some(_) if !is_in_memory => place.column = Some(index),
            _ => {
                if !is_in_memory {
                    place.root = Root::Memory(self.spill(place, base)?, Operands::new());
                }
                if let Root::Memory(_, path) = &mut place.root {
                    path.push(index);
                }
                place.ty = self.shader.types.child(place.ty, 0).unwrap_or(Type::Error);
            }
        }
        Ok(())
    }

    /// Puts an array that is only read in memory, where an index can reach it.
    fn spill(&mut self, place: &Place<'a>, array: &Expr<'a>) -> Outcome<nir::VariableId> {
        let named = array.root_variable().map(|id| &self.shader.variables[id]);
        let (name, span) = named.map_or(("table", array.span), |variable| (variable.name, variable.span));
        let qualifiers = Qualifiers { precision: array.precision.get().precision, ..Qualifiers::default() };
        let mut variable = nir::Variable::new(name, place.ty, Storage::Local, qualifiers, span);
        if let Root::Constant(lanes) = place.root {
            let key = (std::ptr::from_ref(lanes), place.ty);
            if !self.tables.contains_key(&key) {
                self.spend(lanes.len() as u64 / 4, array.span)?;
                (variable.storage, variable.initializer) = (Storage::Private, Some(lanes.into()));
                let table = self.add_variable(variable);
                self.tables.insert(key, table);
            }
            return Ok(self.tables[&key]);
        }
        self.at(array);
        let (leaves, copy) = (self.load(place)?, self.add_variable(variable));
        self.store(&Place::new(Root::Memory(copy, Operands::new()), place.ty), &leaves)?;
        Ok(copy)
    }
}
