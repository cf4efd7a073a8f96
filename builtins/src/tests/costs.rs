//! Every formula is well typed for every type, and takes no more scalar operations than the usual method.

use base::{Alu, Arithmetic, Direction, Lane, Scalar, Shape, Signature, Type, Types, Value, Vector, VectorType};

use super::{LATEST, numeric_types, resolve_text, type_named};
use crate::pattern::Bindings;
use crate::{Action, BinaryOp, Call, Columns, all_functions, binary, construct, resolve};

#[derive(Default)]
struct Counter {
    types: Vec<VectorType>,
    operations: u32,
}

impl Counter {
    fn value(&mut self, ty: VectorType) -> Value {
        self.types.push(ty);
        Value(self.types.len() as u32 - 1)
    }

    fn columns(&mut self, ty: Type) -> Columns {
        let shape = ty.shape().unwrap();
        (0..shape.columns).map(|_| self.value(shape.column())).collect()
    }

    fn named(&mut self, name: &str) -> Columns {
        self.columns(type_named(name, &mut Types::default()))
    }

    /// Runs a pure builtin, and checks the types of its result and `out` values.
    fn run(call: &Call) -> u32 {
        let mut counter = Self::default();
        let going = |direction| {
            let parameters = call.function.parameters.iter().zip(&call.parameters);
            parameters.filter(move |(parameter, _)| parameter.direction == direction).map(|(_, &ty)| ty)
        };
        let arguments: Vec<Columns> = going(Direction::In).map(|ty| counter.columns(ty)).collect();
        let values = match call.function.action {
            Action::Alu(op) => {
                Columns::from_elem(counter.alu(op, &arguments.iter().map(|columns| columns[0]).collect::<Columns>()), 1)
            }
            Action::Expand(formula) | Action::ExpandFragile(formula) => formula(&mut counter, &arguments),
            _ => unreachable!(),
        };
        let outputs = [call.result].into_iter().chain(going(Direction::Out)).filter_map(Type::shape);
        let expected = outputs.flat_map(|shape| vec![shape.column(); shape.columns.into()]);
        assert!(values.iter().map(|&value| counter.type_of(value)).eq(expected), "{call:?}");
        counter.operations
    }
}

impl Arithmetic for Counter {
    fn type_of(&self, value: Value) -> VectorType {
        self.types[value.0 as usize]
    }

    fn constant(&mut self, constant: Vector) -> Value {
        self.value(constant.ty)
    }

    fn alu_typed(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        let types: Vec<VectorType> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        assert!(op.accepts(ty, &types), "{op} {types:?}");
        assert!(op.signature() != Signature::Reduce || types[0].lanes > 1, "{op} on a scalar");
        self.operations += op.cost() * u32::from(types[0].lanes) - u32::from(op == Alu::Dot);
        self.value(ty)
    }

    fn shuffle(&mut self, lanes: &[Lane]) -> Value {
        let scalar = self.type_of(lanes[0].0).scalar;
        assert!(
            lanes.iter().all(|&(value, lane)| self.type_of(value).scalar == scalar && lane < self.type_of(value).lanes)
        );
        self.value(VectorType::new(scalar, lanes.len() as u8))
    }
}

#[test]
fn every_pure_row_builds_its_declared_types() {
    let types = Types::default();
    let is_pure = |action| matches!(action, Action::Alu(_) | Action::Expand(_) | Action::ExpandFragile(_));
    for row in all_functions().filter(|row| is_pure(row.action)) {
        let mut instances = 0;
        for (first, rest) in
            numeric_types().flat_map(|first| (1..=4).map(move |lanes| (first, Type::vector(Scalar::F32, lanes))))
        {
            let mut bindings = Bindings::default();
            bindings.bind(row.parameters[0].pattern, first);
            let instantiate = |parameter: &crate::Parameter| {
                bindings.bind(parameter.pattern, rest);
                bindings.instantiate(parameter.pattern, Type::Void, &types)
            };
            if let Some(arguments) = row.parameters.iter().map(instantiate).collect::<Option<Vec<Type>>>() {
                Counter::run(&resolve(row.name, &arguments, LATEST, &types).unwrap());
                instances += 1;
            }
        }
        assert!(instances > 0, "{}", row.name);
    }
}

#[test]
fn builtins_cost_what_the_usual_method_does() {
    for (call, operations) in [
        ("determinant(mat2)", 3),
        ("determinant(mat3)", 14),
        ("determinant(mat4)", 45),
        ("inverse(mat2)", 8),
        ("inverse(mat3)", 42),
        ("inverse(mat4)", 140),
        ("distance(vec3, vec3)", 9),
        ("faceforward(vec3, vec3, vec3)", 6),
        ("reflect(vec3, vec3)", 12),
        ("refract(vec3, vec3, float)", 23),
    ] {
        assert_eq!(Counter::run(&resolve_text(call, LATEST, &mut Types::default()).unwrap()), operations, "{call}");
    }
}

#[test]
fn products_cost_what_the_usual_method_does() {
    for (left, right, operations) in [("mat4", "vec4", 28), ("vec3", "mat2x3", 10), ("mat2x3", "mat4x2", 36)] {
        let counter = &mut Counter::default();
        let (left, right) = (counter.named(left), counter.named(right));
        binary(counter, BinaryOp::Multiply, &left, &right);
        assert_eq!(counter.operations, operations);
    }
}

#[test]
fn constructors_convert_only_what_they_use() {
    let float = |columns, rows| Shape { scalar: Scalar::F32, rows, columns };
    for (shape, arguments, conversions) in [
        (float(1, 4), &["int"][..], 1),
        (float(4, 4), &["int"], 1),
        (float(1, 1), &["ivec4"], 1),
        (float(1, 3), &["float", "ivec4"], 2),
        (float(2, 2), &["f16mat4"], 4),
    ] {
        let counter = &mut Counter::default();
        let arguments: Vec<Columns> = arguments.iter().map(|name| counter.named(name)).collect();
        construct(counter, shape, &arguments);
        assert_eq!(counter.operations, conversions, "{shape}");
    }
}
