//! The values of constant expressions, through the same formulas that build SSA.

use base::{Alu, Arithmetic, Direction, Lane, Shape, Type, Types, Value, Vector, VectorType};
use smallvec::{SmallVec, smallvec};

use crate::{Action, BinaryOp, Columns, Function, UnaryOp, binary, construct, unary};

/// The lanes (see [`Vector`]) of a scalar, vector or matrix, column after column.
pub type Lanes = SmallVec<[u32; 16]>;

#[derive(Clone, Copy, Debug)]
pub struct Constant<'a> {
    pub shape: Shape,
    pub lanes: &'a [u32],
}

/// Computes each step at once. It holds any formula on vectors without allocating.
#[derive(Default)]
struct Folder {
    values: SmallVec<[Vector; 32]>,
}

impl Folder {
    fn get(&self, value: Value) -> &Vector {
        &self.values[value.0 as usize]
    }

    fn columns(&mut self, Constant { shape, lanes }: Constant) -> Columns {
        lanes.chunks(shape.rows.into()).map(|column| self.constant(Vector::from_lanes(shape.scalar, column))).collect()
    }

    fn arguments<'a>(&mut self, arguments: impl IntoIterator<Item = Constant<'a>>) -> SmallVec<[Columns; 4]> {
        arguments.into_iter().map(|argument| self.columns(argument)).collect()
    }

    fn run(formula: impl FnOnce(&mut Self) -> Columns) -> Lanes {
        let (mut folder, mut lanes) = (Self::default(), Lanes::new());
        for column in formula(&mut folder) {
            lanes.extend_from_slice(folder.get(column).as_slice());
        }
        lanes
    }
}

impl Arithmetic for Folder {
    fn type_of(&self, value: Value) -> VectorType {
        self.get(value).ty
    }

    fn constant(&mut self, constant: Vector) -> Value {
        self.values.push(constant);
        Value(self.values.len() as u32 - 1)
    }

    fn alu_typed(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        let operands: SmallVec<[Vector; 4]> = operands.iter().map(|&operand| *self.get(operand)).collect();
        debug_assert!(op.accepts(ty, &operands.iter().map(|operand| operand.ty).collect::<Vec<_>>()), "{op}");
        self.constant(op.evaluate(ty, &operands))
    }

    fn shuffle(&mut self, lanes: &[Lane]) -> Value {
        let ty = self.type_of(lanes[0].0).with_lanes(lanes.len() as u8);
        self.constant(Vector::from_fn(ty, |index| self.get(lanes[index].0).lanes[usize::from(lanes[index].1)]))
    }
}

pub fn fold_unary(op: UnaryOp, operand: Constant) -> Lanes {
    Folder::run(|folder| {
        let operand = folder.columns(operand);
        unary(folder, op, &operand)
    })
}

pub fn fold_binary(op: BinaryOp, left: Constant, right: Constant) -> Lanes {
    Folder::run(|folder| {
        let (left, right) = (folder.columns(left), folder.columns(right));
        binary(folder, op, &left, &right)
    })
}

pub fn fold_construct<'a>(shape: Shape, arguments: impl IntoIterator<Item = Constant<'a>>) -> Lanes {
    Folder::run(|folder| {
        let arguments = folder.arguments(arguments);
        construct(folder, shape, &arguments)
    })
}

/// `None` if a call of `function` is never a constant expression. The arguments have the parameters' types.
pub fn fold_call<'a>(function: &Function, arguments: impl IntoIterator<Item = Constant<'a>>) -> Option<Lanes> {
    match function.action {
        _ if function.parameters.iter().any(|parameter| parameter.direction != Direction::In) => None,
        Action::Alu(op) => Some(Folder::run(|folder| {
            let operands: Columns = arguments.into_iter().map(|argument| folder.columns(argument)[0]).collect();
            smallvec![folder.alu(op, &operands)]
        })),
        Action::Expand(formula) | Action::ExpandFragile(formula) => Some(Folder::run(|folder| {
            let arguments = folder.arguments(arguments);
            formula(folder, &arguments)
        })),
        Action::Derivative(_) => arguments.into_iter().next().map(|argument| smallvec![0; argument.lanes.len()]),
        _ => None,
    }
}

/// `==` on two flattened constants of any type. Floats compare as numbers, so -0 equals 0 and a NaN equals nothing.
pub fn fold_equal(types: &Types, ty: Type, left: &[u32], right: &[u32]) -> bool {
    match types.innermost(ty) {
        Type::Numeric(Shape { scalar, .. }) => {
            left.iter().zip(right).all(|(&left, &right)| scalar.lane_to_float(left) == scalar.lane_to_float(right))
        }
        Type::Struct(id) => {
            let mut start = 0;
            let members = types[id].members.iter().cycle();
            let ranges = members.map_while(|member| {
                let range = start..start + types.scalar_count(member.ty).max(1) as usize;
                start = range.end;
                Some((member.ty, left.get(range.clone())?, right.get(range)?))
            });
            ranges.into_iter().all(|(ty, left, right)| fold_equal(types, ty, left, right))
        }
        _ => left == right,
    }
}
