//! Linear algebra on columns.

use base::{Alu, Arithmetic, Lane, Value};
use smallvec::{SmallVec, smallvec};

use super::operators::each_column;
use super::vectors;
use crate::Columns;

/// A matrix times a matrix or a vector, or a vector times a matrix.
pub(super) fn product(a: &mut dyn Arithmetic, left: &[Value], right: &[Value]) -> Columns {
    if let [row] = *left {
        let lanes: Columns = right.iter().map(|&column| a.alu(Alu::Dot, &[row, column])).collect();
        return smallvec![a.compose(&lanes)];
    }
    right.iter().map(|&weights| weighted_sum(a, left, weights)).collect()
}

fn weighted_sum(a: &mut dyn Arithmetic, columns: &[Value], weights: Value) -> Value {
    let first = scaled_by_lane(a, columns[0], weights, 0);
    columns.iter().zip(0..).skip(1).fold(first, |sum, (&column, lane)| {
        let term = scaled_by_lane(a, column, weights, lane);
        a.alu(Alu::Add, &[sum, term])
    })
}

fn scaled_by_lane(a: &mut dyn Arithmetic, vector: Value, factors: Value, lane: u8) -> Value {
    let ty = a.type_of(vector);
    let factor = a.shuffle(&[(factors, lane); 4][..ty.lanes.into()]);
    a.alu_typed(Alu::Mul, ty, &[vector, factor])
}

pub fn component_product(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    each_column(a, Alu::Mul, &arguments[0], &arguments[1])
}

pub fn outer_product(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [column, row] = vectors(arguments);
    (0..a.type_of(row).lanes).map(|lane| scaled_by_lane(a, column, row, lane)).collect()
}

pub fn transpose(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    transposed(a, &arguments[0])
}

fn transposed(a: &mut dyn Arithmetic, columns: &[Value]) -> Columns {
    let row = |row: u8| columns.iter().map(|&column| (column, row)).collect::<SmallVec<[Lane; 4]>>();
    (0..a.type_of(columns[0]).lanes).map(|index| a.shuffle(&row(index))).collect()
}

pub fn determinant(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let columns = &arguments[0];
    let cofactors = cofactors(a, columns, 1);
    smallvec![a.alu(Alu::Dot, &[columns[0], cofactors[0]])]
}

/// The transposed cofactors, over the determinant.
pub fn inverse(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let columns = &arguments[0];
    let cofactors = cofactors(a, columns, columns.len());
    let determinant = a.alu(Alu::Dot, &[columns[0], cofactors[0]]);
    let one = a.number_like(determinant, 1.0);
    let reciprocal = a.alu(Alu::Div, &[one, determinant]);
    let rows = each_column(a, Alu::Mul, &cofactors, &[reciprocal]);
    transposed(a, &rows)
}

/// The cofactors of each of the first `count` columns.
fn cofactors(a: &mut dyn Arithmetic, columns: &[Value], count: usize) -> Columns {
    let mut minors = None;
    let column = |index: usize| match columns.len() {
        2 => {
            let (other, negated) = (columns[1 - index], a.alu(Alu::Neg, &[columns[1 - index]]));
            a.shuffle(&[[(other, 1), (negated, 0)], [(negated, 1), (other, 0)]][index])
        }
        3 => a.alu(Alu::Cross, &[columns[(index + 1) % 3], columns[(index + 2) % 3]]),
        _ => {
            // Each pair of columns shares the 2x2 minors of the other pair.
            let other_pair = 2 - (index & 2);
            let shared = minors.take().unwrap_or_else(|| Minors::of(a, columns[other_pair], columns[other_pair + 1]));
            let cofactors = shared.expand(a, columns[index ^ 1]);
            if index.is_multiple_of(2) {
                minors = Some(shared);
                cofactors
            } else {
                a.alu(Alu::Neg, &[cofactors])
            }
        }
    };
    (0..count).map(column).collect()
}

/// The six 2x2 minors of two columns of four rows.
#[derive(Clone, Copy)]
struct Minors {
    /// Those among the first three rows.
    upper: Value,
    /// Those of each of the first three rows with the last.
    with_last: Value,
}

impl Minors {
    fn of(a: &mut dyn Arithmetic, p: Value, q: Value) -> Self {
        let [p_top, q_top] = [p, q].map(|column| a.swizzle(column, &[0, 1, 2]));
        let terms = [scaled_by_lane(a, p_top, q, 3), scaled_by_lane(a, q_top, p, 3)];
        Self { upper: a.alu(Alu::Cross, &[p_top, q_top]), with_last: a.alu(Alu::Sub, &terms) }
    }

    /// The cofactors of the first column of a matrix whose other columns are `column`, `p` and `q`.
    fn expand(self, a: &mut dyn Arithmetic, column: Value) -> Value {
        let top = a.swizzle(column, &[0, 1, 2]);
        let terms = [a.alu(Alu::Cross, &[top, self.with_last]), scaled_by_lane(a, self.upper, column, 3)];
        let last = a.alu(Alu::Dot, &[top, self.upper]);
        let parts = [a.alu(Alu::Add, &terms), a.alu(Alu::Neg, &[last])];
        a.compose(&parts)
    }
}
