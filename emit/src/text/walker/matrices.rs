//! Products of a matrix and a vector, each as one operator.

use base::{Shape, Type, Value, VectorType};
use nir::analysis::{Matrix, MatrixProduct, VectorPart, path_to_matrix};

use super::Walker;
use crate::text::draft::Draft;
use crate::text::expr::Expr;

/// Whether the matrix from which `load` takes a column is declared as a matrix of its own shape.
pub fn is_declared_whole(draft: &Draft, load: Value) -> bool {
    let module = draft.module;
    let Some((variable, _)) = module.body[load].op.access() else { return false };
    let access = &draft.accesses[variable];
    let (mut ty, mut home) = (module.variables[variable].ty, access.home);
    for &step in path_to_matrix(&module.body, load) {
        let index = module.body.as_constant(step).map_or(0, |constant| constant.lanes[0]);
        if let Type::Struct(id) = ty {
            home = draft.member_home(id, index, home);
        }
        ty = module.types.child(ty, index).unwrap_or(Type::Error);
    }
    access.leaves.is_empty() && ty.shape().is_some_and(|shape| draft.keeps_matrix_whole(shape, home))
}

impl Walker<'_, '_> {
    pub(super) fn matrix_product(&mut self, value: Value, product: &MatrixProduct) -> Expr {
        let precision = self.body[value].precision;
        let shape = product.shape;
        let matrix = self.matrix(value, &product.matrix, shape);
        let row = VectorType::new(shape.scalar, shape.columns);
        let (taken, given) = if product.is_vector_first { (shape.column(), row) } else { (row, shape.column()) };

        let part = |part: &VectorPart| match part {
            VectorPart::Lanes(whole, lanes) => self.expr(*whole).swizzle(lanes),
            VectorPart::Number(bits) => self.draft.literal(shape.scalar, *bits),
        };
        let mut parts: Vec<Expr> = product.vector.iter().map(part).collect();
        self.draft.keep_precision_of_move(&mut parts, precision);
        let mut vector = self.draft.construct(taken, &parts);
        if matrix.precision < Some(precision) {
            self.draft.keep_precision(std::slice::from_mut(&mut vector), precision);
        }
        let whole = if product.is_vector_first { vector.infix("*", &matrix) } else { matrix.infix("*", &vector) };
        let whole = whole.typed(given);
        product.kept_lanes.as_ref().map_or(whole.clone(), |lanes| whole.swizzle(lanes))
    }

    fn matrix(&mut self, product: Value, matrix: &Matrix, shape: Shape) -> Expr {
        match *matrix {
            Matrix::Stored { variable, first_load } => {
                let reached = self.reach(first_load, variable, &mut path_to_matrix(self.body, first_load), false);
                reached.expr.at(reached.precision)
            }
            Matrix::Columns(ref columns) => {
                let mut columns: Vec<Expr> = columns.iter().map(|&column| self.expr(column)).collect();
                self.draft.keep_precision_of_move(&mut columns, self.body[product].precision);
                Expr::call(self.draft.shape_name(shape), &columns, VectorType::NONE)
            }
        }
    }
}
