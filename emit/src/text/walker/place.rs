//! Follows the path of an access to the text that names what it reaches.

use base::{ArrayLength, Precision, Type, Value};
use nir::VariableId;

use super::Walker;
use crate::text::draft::{Home, StorageCell};
use crate::text::expr::Expr;
use crate::text::usage;

/// Where the lanes of a scalar or vector are.
pub(super) struct Place {
    /// The whole cell, or else each lane.
    pub parts: Vec<Expr>,
    pub is_atomic: bool,
    pub is_packed: bool,
    pub precision: Option<Precision>,
}

/// A point on the way along a path.
pub(super) struct Reached {
    pub expr: Expr,
    /// The sampler that goes with it, if it is a combined image sampler that has been split.
    pub sampler: Option<Expr>,
    pub ty: Type,
    pub precision: Option<Precision>,
    home: Home,
    /// That of the array that holds it.
    stride: Option<u32>,
}

impl Walker<'_, '_> {
    /// A constant is brought into range, since other compilers refuse it even in code that never runs.
    pub(super) fn constant_index(&self, ty: Type, index: Value) -> Option<u32> {
        let is_undefined = self.body[index].op == nir::Op::Undefined;
        let index =
            if is_undefined { 0 } else { self.body.as_constant(index)?.int(0).clamp(0, i32::MAX.into()) as u32 };
        let is_fixed = !matches!(ty, Type::Array(id) if !matches!(self.module.types[id].length, ArrayLength::Fixed(_)));
        Some(self.module.types.child_count(ty).filter(|_| is_fixed).map_or(index, |count| index.min(count - 1)))
    }

    /// `is_repeated` says that it may be written again after a store has changed what it reads.
    pub(super) fn index(&mut self, access: Value, ty: Type, index: Value, is_repeated: bool) -> Expr {
        if let Some(constant) = self.constant_index(ty, index) {
            return Expr::index(constant);
        }
        if self.plan.counted.is_spelled_in_full(index, access) {
            return self.index_in_full(index);
        }
        let expr = self.expr(index);
        if is_repeated { self.draft.repeatable(expr) } else { expr }
    }

    /// Which element a path picks, if the variable is an array of resources that has been taken apart.
    pub(super) fn split_element(&self, variable: VariableId, path: &[Value]) -> Option<usize> {
        let index = *path.first().filter(|_| !self.draft.accesses[variable].elements.is_empty())?;
        let element = self.constant_index(self.module.variables[variable].ty, index);
        Some(element.expect("a run-time index has become branches") as usize)
    }

    /// The type that a path reaches.
    pub(super) fn type_along(&self, variable: VariableId, path: &[Value]) -> Type {
        let step = |ty, &index: &Value| self.module.types.child(ty, self.constant_index(ty, index).unwrap_or(0));
        path.iter().try_fold(self.module.variables[variable].ty, step).unwrap_or(Type::Error)
    }

    /// The opaque value, atomic counter or array that an instruction picks.
    pub(super) fn picked(&mut self, value: Value, variable: VariableId) -> Reached {
        self.reach(value, variable, &mut self.body.path(value), false)
    }

    /// Follows the members and elements at the front of `path`.
    pub(super) fn reach(
        &mut self,
        value: Value,
        variable: VariableId,
        path: &mut &[Value],
        is_repeated: bool,
    ) -> Reached {
        let types = &self.module.types;
        let declared = &self.module.variables[variable];
        let access = &self.draft.accesses[variable];
        let mut at = Reached {
            expr: access.root.clone(),
            sampler: access.sampler.clone(),
            ty: declared.ty,
            precision: declared.qualifiers.precision,
            home: access.home,
            stride: None,
        };
        let mut is_pointer = access.holds_pointers;
        if let Some(element) = self.split_element(variable, path) {
            at.expr = access.elements[element].clone();
            at.sampler = access.element_samplers.get(element).cloned();
            at.ty = types.innermost(at.ty);
            *path = &path[1..];
        }
        while let (Type::Array(_) | Type::Struct(_), [step, rest @ ..]) = (at.ty, *path) {
            *path = rest;
            if let Type::Struct(id) = at.ty {
                let index = self.constant_index(at.ty, *step).unwrap_or(0);
                let member = &types[id].members[index as usize];
                let name = &self.draft.member_names(id)[index as usize];
                at.expr = if is_pointer { at.expr.member_through_pointer(name) } else { at.expr.member(name) };
                is_pointer = false;
                at.ty = member.ty;
                at.precision = member.qualifiers.precision;
                at.home = self.draft.member_home(id, index, at.home);
                at.stride = None;
            } else {
                let index = self.index(value, at.ty, *step, is_repeated);
                at.expr = at.expr.element(&index);
                at.sampler = at.sampler.map(|samplers| samplers.element(&index));
                at.ty = types.child(at.ty, 0).unwrap_or(Type::Error);
                at.stride = at.home.rules.map(|rules| self.draft.layouts.array_stride(types, rules, at.ty));
            }
        }
        at
    }

    /// The same, for an input or output that has been taken apart. It gives `None` for any other variable.
    fn reach_leaf(&self, variable: VariableId, path: &mut &[Value]) -> Option<Reached> {
        let leaves = &self.draft.accesses[variable].leaves;
        let (leaf, rest) = if leaves.is_empty() { None } else { usage::leaf(self.module, variable, path) }?;
        let ty = self.type_along(variable, &path[..path.len() - rest.len()]);
        *path = rest;
        let expr = leaves[leaf as usize].clone();
        Some(Reached { expr, sampler: None, ty, precision: None, home: Home::default(), stride: None })
    }

    pub(super) fn place(&mut self, value: Value, variable: VariableId) -> Place {
        let mut path = self.body.path(value);
        let is_repeated = self.body[value].op.has_effect() && self.draft.accesses[variable].home != Home::default();
        let at =
            self.reach_leaf(variable, &mut path).unwrap_or_else(|| self.reach(value, variable, &mut path, is_repeated));
        let Reached { mut expr, ty, home, stride, precision, .. } = at;
        let shape = ty.shape().expect("a path ends at a scalar or vector");
        let column = shape.is_matrix().then(|| *path.split_off_first().expect("a path picks a column"));
        let lane = path.first().copied();
        let vector = Type::from(shape.column());
        let mut cell = match shape.is_matrix() {
            true => self.draft.matrix_cells(shape, home).0,
            false => self.draft.cell(shape.column(), home, stride),
        };
        // An input may have been declared with more lanes.
        cell.ty.lanes = cell.ty.lanes.max(expr.ty.lanes);
        let inside = |expr: Expr| if cell.is_wrapped { expr.member("value") } else { expr }.typed(cell.ty).at(None);
        let every_row = || (0..shape.rows.into()).map(Expr::index);
        let parts = match column {
            Some(column) if home.rules.is_some_and(|rules| rules.row_major) => {
                let rows: Vec<Expr> = match lane {
                    Some(row) => vec![self.index(value, vector, row, is_repeated)],
                    None => every_row().collect(),
                };
                let column = self.index(value, ty, column, true);
                rows.iter().map(|row| lane_of(&inside(expr.clone().element(row)), cell, &column)).collect()
            }
            _ => {
                if let Some(column) = column {
                    expr = expr.element(&self.index(value, ty, column, is_repeated));
                }
                let whole = inside(expr);
                match lane {
                    Some(lane) => vec![lane_of(&whole, cell, &self.index(value, vector, lane, is_repeated))],
                    None if cell.ty.lanes > 1 && (cell.is_split || shape.rows == 1) => {
                        every_row().map(|lane| lane_of(&whole, cell, &lane)).collect()
                    }
                    None => vec![whole],
                }
            }
        };
        Place { parts, is_atomic: cell.is_atomic, is_packed: cell.is_packed, precision }
    }
}

fn lane_of(whole: &Expr, cell: StorageCell, index: &Expr) -> Expr {
    match index.as_literal() {
        Some(lane) if !cell.is_split && !cell.is_packed => whole.lane(lane as u8),
        _ => whole.clone().element(index).typed(cell.ty.with_lanes(1)),
    }
}
