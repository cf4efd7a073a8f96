//! Types that the target lays out exactly as std140 or std430 lays out the source's.
//!
//! A vector in an array or matrix gets the lanes that fill its stride, and a struct gets padding wherever the target
//! would not leave the same gap by itself.

use std::fmt::Write;

use base::{Name, Order, Precision, Scalar, Shape, Type, VectorType};

use super::{Draft, Home};
use crate::text::names::Names;
use crate::text::syntax::{BufferLayout, TypeText};

/// The stride of every std140 array of scalars or vectors, and the bytes of a constant register in Direct3D.
pub const REGISTER: u32 = 16;

/// How one scalar, vector, or row or column of a matrix is stored.
#[derive(Clone, Copy)]
pub struct Cell {
    /// It may have more lanes than the value, and holds a bool as a `uint`.
    pub ty: VectorType,
    /// It is the member `value` of a struct, since no vector is as long as the stride.
    pub is_wrapped: bool,
    /// It has the packed variant of its type, which takes no room for a fourth lane.
    pub is_packed: bool,
    /// Several lanes are an array.
    pub is_split: bool,
    /// Each lane is an atomic.
    pub is_atomic: bool,
}

pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub home: Home,
    /// It means nothing unless the home has rules.
    pub offset: u32,
}

/// The members of a struct so far.
pub struct Members {
    pub lines: Vec<String>,
    /// The offsets at which the last member starts and ends.
    pub last_start: u32,
    pub end: u32,
    pub names: Names,
}

impl Draft<'_> {
    /// The target's own layout, if the types in this home must reckon with it.
    fn layout_in(&self, home: Home) -> Option<&'static dyn BufferLayout> {
        home.rules.and(self.profile.syntax.buffer_layout())
    }

    pub fn cell(&self, ty: VectorType, home: Home, stride: Option<u32>) -> Cell {
        let mut cell =
            Cell { ty, is_wrapped: false, is_packed: false, is_split: home.splits_vectors, is_atomic: home.is_atomic };
        let Some(layout) = self.layout_in(home) else { return cell };
        if ty.scalar == Scalar::Bool {
            cell.ty.scalar = Scalar::U32;
        }
        match stride.map(|stride| stride * 8 / ty.scalar.bits()) {
            Some(5..) => cell.is_wrapped = true,
            Some(4) if ty.lanes == 3 && layout.pads_three_lanes() && !cell.is_split => {}
            Some(lanes) => cell.ty.lanes = lanes as u8,
            None => {}
        }
        let is_member = stride.is_none() || cell.is_wrapped;
        cell.is_packed = is_member && layout.needs_packing(ty) && !cell.is_split;
        cell
    }

    /// The vectors that a matrix is stored as, and how many.
    pub fn matrix_cells(&self, matrix: Shape, home: Home) -> (Cell, u8) {
        let is_row_major = home.rules.is_some_and(|rules| rules.row_major);
        let (lanes, count) = if is_row_major { (matrix.columns, matrix.rows) } else { (matrix.rows, matrix.columns) };
        let stride = home.rules.map(|rules| rules.matrix_stride(matrix));
        (self.cell(VectorType::new(matrix.scalar, lanes), home, stride), count)
    }

    fn stores_matrix_as_array(&self, cell: Cell, home: Home) -> bool {
        let has_no_matrices = self.layout_in(home).is_some_and(BufferLayout::stores_matrices_as_arrays);
        has_no_matrices || home.splits_matrices || cell.is_wrapped || cell.is_split
    }

    /// Whether a matrix is declared with its own shape: not as an array, nor padded, nor transposed.
    pub fn keeps_matrix_whole(&self, matrix: Shape, home: Home) -> bool {
        let (cell, _) = self.matrix_cells(matrix, home);
        let is_transposed = home.rules.is_some_and(|rules| rules.row_major);
        cell.ty == matrix.column() && !is_transposed && !self.stores_matrix_as_array(cell, home)
    }

    pub(super) fn stored_type(&mut self, shape: Shape, home: Home, stride: Option<u32>) -> TypeText {
        if home.rules.is_some() && self.computed_as(shape.scalar) != shape.scalar {
            self.refuse("a 16-bit integer in a buffer");
        }
        if !shape.is_matrix() {
            return self.cell_type(self.cell(shape.column(), home, stride), shape.column(), home);
        }
        let (cell, count) = self.matrix_cells(shape, home);
        if self.stores_matrix_as_array(cell, home) {
            let vector = self.cell_type(cell, cell.ty, home);
            return self.profile.syntax.array_of(vector, Some(&count.to_string()));
        }
        self.shape_name(Shape { scalar: shape.scalar, rows: cell.ty.lanes, columns: count }).into()
    }

    fn cell_type(&mut self, cell: Cell, value: VectorType, home: Home) -> TypeText {
        let name = self.type_name(cell.ty);
        if cell.is_wrapped {
            let wanted = format!("Padded_{name}{}", if cell.is_split { "_lanes" } else { "" });
            if !self.generated.contains_key(&wanted) {
                let name = self.names.claim(&wanted);
                let field = Field { name: "value".into(), ty: value.into(), precision: None, home, offset: 0 };
                self.define_struct(&name, vec![field], Some(REGISTER));
                self.generated.insert(wanted.clone(), name);
            }
            return self.generated[&wanted].as_str().into();
        }
        if !cell.is_split {
            return if cell.is_packed { format!("packed_{name}") } else { name }.into();
        }
        let syntax = self.profile.syntax;
        let lane = match cell.is_atomic {
            true => syntax.atomic_type(self.computed_as(cell.ty.scalar)).into(),
            false => self.scalar_name(cell.ty.scalar).into(),
        };
        if cell.ty.lanes == 1 { lane } else { syntax.array_of(lane, Some(&cell.ty.lanes.to_string())) }
    }

    /// `size` is that of a struct in a buffer that is not the block itself.
    pub fn define_struct(&mut self, name: &str, mut fields: Vec<Field>, size: Option<u32>) {
        fields.order_by_key(|field| field.offset);
        let layout = self.profile.syntax.buffer_layout();
        let mut members = Members { lines: Vec::new(), end: 0, last_start: 0, names: self.member_scope() };
        fields.iter().for_each(|field| members.names.avoid(&field.name));
        for field in fields {
            if let Some((layout, rules)) = layout.zip(field.home.rules) {
                // Nothing is aligned to less than a 16-bit scalar.
                let shape = field.ty.shape().filter(|_| !field.home.splits_vectors);
                let alignment = shape.map_or(2, |shape| layout.least_alignment(shape));
                if members.end.next_multiple_of(alignment) != field.offset {
                    layout.pad(self, &mut members, field.offset);
                }
                members.last_start = field.offset;
                members.end = field.offset.saturating_add(self.layouts.size(&self.module.types, rules, field.ty));
            }
            let declaration = self.declaration(&field.name, field.ty, field.home);
            members.lines.push(format!("{}{declaration}", self.precision_word(field.ty, field.precision)));
        }
        if let Some((layout, size)) = layout.zip(size.filter(|&size| size > members.end)) {
            layout.pad(self, &mut members, size);
        }
        self.write_struct(name, &members.lines);
    }

    pub fn write_struct(&mut self, name: &str, members: &[String]) {
        let (after_member, after_struct) = self.profile.syntax.struct_punctuation();
        let text = &mut self.sections.types;
        _ = writeln!(text, "struct {name} {{");
        members.iter().for_each(|member| _ = writeln!(text, "    {member}{after_member}"));
        _ = writeln!(text, "}}{after_struct}\n");
    }
}
