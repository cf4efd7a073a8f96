//! What takes several instructions in the SSA and fewer in SPIR-V: matrix products, and a lane at a run-time index.

use base::{Shape, Value, VectorType};
use nir::analysis::{Idiom, LanePick, Matrix, MatrixProduct, VectorPart, path_to_matrix};
use nir::{Op, Operands};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::{Emitter, Id};

/// The matrix that was last built from columns, and the block in which it was.
pub(super) struct Built {
    columns: Operands,
    block: Option<Id>,
    id: Id,
}

impl Emitter<'_> {
    /// Loads the whole matrix of which `load` takes a column.
    pub(super) fn load_matrix(&mut self, load: Value, shape: Shape) -> Id {
        let Op::Load(variable) = self.body[load].op else { unreachable!("a stored column is loaded") };
        let class = self.variables[variable].class;
        let ty = self.out.shape_type(shape);
        let pointer_type = |this: &mut Self| this.out.unique_type(Spv::TypePointer, &[class as u32, ty]);
        let pointer = self.pointer(variable, path_to_matrix(self.body, load), pointer_type);
        self.out.emit(Spv::Load, ty, &[pointer])
    }

    pub(super) fn idiom(&mut self, idiom: &Idiom) -> Id {
        match idiom {
            Idiom::MatrixProduct(product) => self.matrix_product(product),
            Idiom::LanePick(pick) => self.lane_pick(*pick),
        }
    }

    /// An index out of range would be undefined behaviour, so it becomes 0.
    fn lane_pick(&mut self, LanePick { vector, index }: LanePick) -> Id {
        let (vector_type, index_type) = (self.body[vector].ty, self.body[index].ty);
        let (vector, index) = (self.id(vector), self.id(index));
        let count = self.out.lane(index_type.scalar, vector_type.lanes.into());
        let zero = self.out.lane(index_type.scalar, 0);
        let is_in_range = self.out.compute(Spv::ULessThan, VectorType::BOOL, &[index, count]);
        let lane = self.out.compute(Spv::Select, index_type, &[is_in_range, index, zero]);
        self.out.compute(Spv::VectorExtractDynamic, vector_type.with_lanes(1), &[vector, lane])
    }

    fn matrix_product(&mut self, product: &MatrixProduct) -> Id {
        let shape = product.shape;
        let matrix = match &product.matrix {
            Matrix::Stored { first_load, .. } => self.values[*first_load].matrix,
            Matrix::Columns(columns) => self.build_matrix(columns, shape),
        };
        let row = VectorType::new(shape.scalar, shape.columns);
        if product.is_vector_first {
            let vector = self.build_vector(&product.vector, shape.column());
            return self.out.compute(Spv::VectorTimesMatrix, row, &[vector, matrix]);
        }
        let vector = self.build_vector(&product.vector, row);
        let whole = self.out.compute(Spv::MatrixTimesVector, shape.column(), &[matrix, vector]);
        product.kept_lanes.as_ref().map_or(whole, |lanes| self.pick_lanes(whole, shape.column(), lanes))
    }

    /// A product of two matrices asks for the same one once for each column.
    fn build_matrix(&mut self, columns: &Operands, shape: Shape) -> Id {
        if let Some(built) = self.built.as_ref().filter(|built| built.columns == *columns && built.block == self.block)
        {
            return built.id;
        }
        let parts: SmallVec<[Id; 4]> = columns.iter().map(|&column| self.id(column)).collect();
        let ty = self.out.shape_type(shape);
        let id = self.out.emit(Spv::CompositeConstruct, ty, &parts);
        self.built = Some(Built { columns: columns.clone(), block: self.block, id });
        id
    }

    fn build_vector(&mut self, parts: &[VectorPart], ty: VectorType) -> Id {
        let part = |part: &VectorPart| match part {
            VectorPart::Lanes(value, lanes) => {
                let id = self.id(*value);
                self.pick_lanes(id, self.body[*value].ty, lanes)
            }
            VectorPart::Number(bits) => self.out.lane(ty.scalar, *bits),
        };
        match parts.iter().map(part).collect::<SmallVec<[Id; 4]>>()[..] {
            [whole] => whole,
            ref ids => self.out.compute(Spv::CompositeConstruct, ty, ids),
        }
    }
}
