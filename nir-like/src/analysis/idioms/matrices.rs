//! Finds the products of a matrix and a vector, which translation has written out by columns.

use base::{Alu, Lane, Order, Shape, Stage, Value};
use smallvec::SmallVec;

use super::{IdiomSupport, Steps};
use crate::{Body, InstFlags, Module, Op, Operands, Shuffle, VariableId};

/// A matrix times a vector, or a vector times a matrix.
#[derive(Clone, Debug)]
pub struct MatrixProduct {
    pub is_vector_first: bool,
    pub shape: Shape,
    pub matrix: Matrix,
    pub vector: SmallVec<[VectorPart; 4]>,
    /// The lanes that are kept of the result, if not all of them in order.
    pub kept_lanes: Option<SmallVec<[u8; 4]>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// In memory that never changes. `first_load` is the earliest load of a column, whose path is one step longer.
    Stored {
        variable: VariableId,
        first_load: Value,
    },
    Columns(Operands),
}

#[derive(Clone, Debug, PartialEq)]
pub enum VectorPart {
    Lanes(Value, SmallVec<[u8; 4]>),
    /// The bits of a constant lane.
    Number(u32),
}

impl MatrixProduct {
    pub(super) fn operands(&self, body: &Body) -> Operands {
        let mut operands = match &self.matrix {
            Matrix::Stored { first_load, .. } => Operands::from_slice(path_to_matrix(body, *first_load)),
            Matrix::Columns(columns) => columns.clone(),
        };
        operands.extend(self.vector.iter().filter_map(|part| match part {
            VectorPart::Lanes(value, _) => Some(*value),
            VectorPart::Number(_) => None,
        }));
        operands
    }
}

/// The path of the matrix from which `load` takes a column.
pub fn path_to_matrix(body: &Body, load: Value) -> &[Value] {
    body.path(load).split_last().map_or(&[], |(_, path)| path)
}

const ONE: u32 = 1f32.to_bits();

/// One column times its weight.
#[derive(Clone, Copy)]
struct Term {
    column: Value,
    weight: Weight,
}

#[derive(Clone, Copy)]
enum Weight {
    Lane(Lane),
    Number(u32),
}

/// A column of a matrix in memory, or some lanes of one.
struct StoredColumn {
    load: Value,
    index: u32,
    lanes: Option<Shuffle>,
}

struct Finder<'f> {
    module: &'f Module,
    body: &'f Body,
    support: &'f IdiomSupport<'f>,
}

/// An exact sum is left alone, since a whole product would not promise its order.
#[inline]
pub(super) fn find(module: &Module, support: &IdiomSupport, result: Value, steps: &mut Steps) -> Option<MatrixProduct> {
    let body = &module.body;
    let inst = &body[result];
    let finder = Finder { module, body, support };
    let product = match inst.op {
        _ if inst.ty.lanes < 2 || !inst.ty.scalar.is_float() => None,
        Op::Shuffle(shuffle) => finder.dots_with_columns(result, shuffle, steps),
        _ => finder.sum_of_columns(result, steps),
    }?;
    let is_alike =
        |&step: &Value| body[step].precision == inst.precision && !body[step].flags.contains(InstFlags::EXACT);
    steps.iter().chain([&result]).all(is_alike).then_some(product)
}

impl Finder<'_> {
    fn sum_of_columns(&self, result: Value, steps: &mut Steps) -> Option<MatrixProduct> {
        let body = self.body;
        let mut terms = SmallVec::<[Term; 4]>::new();
        let mut pending = Operands::from_slice(body.operands(result));
        while let Some(value) = pending.pop() {
            match (body[value].op, body.operands(value)) {
                (Op::Alu(Alu::Add), operands) if terms.len() + pending.len() <= 2 => {
                    pending.extend_from_slice(operands)
                }
                (Op::Alu(Alu::Mul), &[a, b]) => terms.push(self.term(a, b).or_else(|| self.term(b, a))?),
                // The builder has dropped a factor of 1.
                (Op::Load(_) | Op::Shuffle(_), _) => {
                    terms.push(Term { column: value, weight: Weight::Number(ONE) });
                    continue;
                }
                _ => return None,
            }
            steps.push(value);
        }
        if steps.is_empty() {
            return None;
        }
        self.stored_product(&terms).or_else(|| self.built_product(&mut terms))
    }

    fn term(&self, column: Value, splat: Value) -> Option<Term> {
        let weight = match (self.body[splat].op, self.body.as_constant(splat)) {
            (Op::Shuffle(shuffle), _) => {
                let (operand, lane) = shuffle.get(0);
                let repeats = (1..self.body[splat].ty.lanes).all(|at| shuffle.get(at.into()) == (operand, lane));
                repeats.then(|| Weight::Lane((self.body.operands(splat)[operand], lane)))?
            }
            (_, constant) => Weight::Number(constant.filter(|constant| constant.as_splat().is_some())?.lanes[0]),
        };
        Some(Term { column, weight })
    }

    fn stored_product(&self, terms: &[Term]) -> Option<MatrixProduct> {
        let columns: SmallVec<[StoredColumn; 4]> =
            terms.iter().map(|term| self.stored_column(term.column)).collect::<Option<_>>()?;
        let (matrix, shape) = self.whole_matrix(&columns)?;
        // Drivers drop a row that nothing reads, and a factor of 1. A fragment shader runs too often to count on that.
        let adds_work =
            columns[0].lanes.is_some() || terms.iter().any(|term| matches!(term.weight, Weight::Number(ONE)));
        if adds_work && self.module.language.stage == Stage::Fragment {
            return None;
        }
        let mut weights = [Weight::Number(0); 4];
        terms.iter().zip(&columns).for_each(|(term, column)| weights[column.index as usize] = term.weight);
        let count = usize::from(self.body[terms[0].column].ty.lanes);
        let kept_lanes = columns[0].lanes.map(|lanes| (0..count).map(|lane| lanes.get(lane).1).collect());
        Some(MatrixProduct {
            is_vector_first: false,
            shape,
            matrix,
            vector: parts(&weights[..terms.len()]),
            kept_lanes,
        })
    }

    /// The weights must be the first lanes of one vector, each once.
    fn built_product(&self, terms: &mut [Term]) -> Option<MatrixProduct> {
        let lane_of = |term: &Term| if let Weight::Lane(lane) = term.weight { Some(lane) } else { None };
        let (vector, _) = lane_of(&terms[0])?;
        terms.order_by_key(lane_of);
        let ty = self.body[terms[0].column].ty;
        let shape = Shape { scalar: ty.scalar, rows: ty.lanes, columns: terms.len() as u8 };
        let is_whole = terms.iter().zip(0..).all(|(term, lane)| lane_of(term) == Some((vector, lane)));
        (is_whole && (self.support.builds_matrix)(shape)).then(|| MatrixProduct {
            is_vector_first: false,
            shape,
            matrix: Matrix::Columns(terms.iter().map(|term| term.column).collect()),
            vector: [VectorPart::Lanes(vector, (0..shape.columns).collect())].into_iter().collect(),
            kept_lanes: None,
        })
    }

    /// A vector whose lanes are the dot products of one vector with each column in turn.
    fn dots_with_columns(&self, result: Value, shuffle: Shuffle, steps: &mut Steps) -> Option<MatrixProduct> {
        let body = self.body;
        let mut columns = SmallVec::<[StoredColumn; 4]>::new();
        let mut vector = None;
        for lane in 0..body[result].ty.lanes {
            let dot = body.operands(result)[shuffle.get(lane.into()).0];
            let (Op::Alu(Alu::Dot), &[a, b]) = (body[dot].op, body.operands(dot)) else { return None };
            let as_factors = |(row, column)| {
                let column = self.stored_column(column).filter(|it| it.index == lane.into() && it.lanes.is_none())?;
                vector.is_none_or(|vector| vector == row).then_some((row, column))
            };
            let (row, column) = [(a, b), (b, a)].into_iter().find_map(as_factors)?;
            vector = Some(row);
            columns.push(column);
            steps.push(dot);
        }
        let (matrix, shape) = self.whole_matrix(&columns)?;
        let vector = [VectorPart::Lanes(vector?, (0..shape.rows).collect())].into_iter().collect();
        Some(MatrixProduct { is_vector_first: true, shape, matrix, vector, kept_lanes: None })
    }

    fn stored_column(&self, value: Value) -> Option<StoredColumn> {
        let (load, lanes) = match (self.body[value].op, self.body.operands(value)) {
            (Op::Shuffle(shuffle), &[load]) => (load, Some(shuffle)),
            _ => (value, None),
        };
        let Op::Load(_) = self.body[load].op else { return None };
        Some(StoredColumn { load, index: self.body.as_constant(*self.body.path(load).last()?)?.lanes[0], lanes })
    }

    /// The matrix of which these are all the columns, each once and with the same lanes.
    fn whole_matrix(&self, columns: &[StoredColumn]) -> Option<(Matrix, Shape)> {
        let Self { module, body, .. } = *self;
        let first = columns.iter().min_by_key(|column| column.load)?;
        let (variable, _) = body[first.load].op.access()?;
        let path = path_to_matrix(body, first.load);
        let declared = &module.variables[variable];
        let step = |ty, &index: &Value| module.types.child(ty, body.as_constant(index).map_or(0, |it| it.lanes[0]));
        let shape = path.iter().try_fold(declared.ty, step)?.shape().filter(|shape| shape.is_matrix())?;
        let is_sibling = |column: &StoredColumn| {
            let is_same_matrix =
                body[column.load].op == Op::Load(variable) && path_to_matrix(body, column.load) == path;
            is_same_matrix && column.lanes == first.lanes
        };
        let has_each_once = columns.len() == shape.columns.into()
            && (0..shape.columns.into()).all(|index| columns.iter().any(|column| column.index == index));
        let never_changes = declared.storage.is_read_only() || declared.initializer.is_some();
        (has_each_once && never_changes && columns.iter().all(is_sibling) && (self.support.loads_matrix)(first.load))
            .then_some((Matrix::Stored { variable, first_load: first.load }, shape))
    }
}

/// Joins the neighbouring lanes of one value.
fn parts(weights: &[Weight]) -> SmallVec<[VectorPart; 4]> {
    let mut parts = SmallVec::<[VectorPart; 4]>::new();
    for &weight in weights {
        match (weight, parts.last_mut()) {
            (Weight::Lane((value, lane)), Some(VectorPart::Lanes(same, lanes))) if value == *same && lane > 0 => {
                lanes.push(lane)
            }
            (Weight::Lane((value, lane)), _) => parts.push(VectorPart::Lanes(value, [lane].into_iter().collect())),
            (Weight::Number(bits), _) => parts.push(VectorPart::Number(bits)),
        }
    }
    parts
}
