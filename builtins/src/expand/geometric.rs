//! The geometric functions. On scalars they need no opcode that works across lanes.

use base::{Alu, Arithmetic, Value};
use smallvec::smallvec;

use super::vectors;
use crate::Columns;

fn by_lanes(a: &mut dyn Arithmetic, on_scalars: Alu, on_vectors: Alu, operands: &[Value]) -> Value {
    a.alu(if a.type_of(operands[0]).lanes == 1 { on_scalars } else { on_vectors }, operands)
}

fn dot_product(a: &mut dyn Arithmetic, x: Value, y: Value) -> Value {
    by_lanes(a, Alu::Mul, Alu::Dot, &[x, y])
}

pub fn dot(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [x, y] = vectors(arguments);
    smallvec![dot_product(a, x, y)]
}

pub fn length(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    smallvec![by_lanes(a, Alu::Abs, Alu::Length, &arguments[0])]
}

pub fn distance(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let difference = a.alu(Alu::Sub, &vectors::<2>(arguments));
    smallvec![by_lanes(a, Alu::Abs, Alu::Length, &[difference])]
}

pub fn normalize(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    smallvec![by_lanes(a, Alu::Sign, Alu::Normalize, &arguments[0])]
}

fn is_negative(a: &mut dyn Arithmetic, x: Value) -> Value {
    let zero = a.number_like(x, 0.0);
    a.alu(Alu::Less, &[x, zero])
}

/// `dot(Nref, I) < 0 ? N : -N`.
pub fn face_forward(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [normal, incident, reference] = vectors(arguments);
    let cosine = dot_product(a, reference, incident);
    let (facing, flipped) = (is_negative(a, cosine), a.alu(Alu::Neg, &[normal]));
    smallvec![a.alu(Alu::Select, &[facing, normal, flipped])]
}

/// `I - 2 dot(N, I) N`.
pub fn reflect(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [incident, normal] = vectors(arguments);
    let cosine = dot_product(a, normal, incident);
    let twice = a.alu(Alu::Add, &[cosine, cosine]);
    let along_normal = a.alu(Alu::Mul, &[normal, twice]);
    smallvec![a.alu(Alu::Sub, &[incident, along_normal])]
}

/// `k < 0 ? 0 : eta I - (eta dot(N, I) + sqrt(k)) N`, where `k = 1 - eta^2 (1 - dot(N, I)^2)`.
pub fn refract(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [incident, normal, eta] = vectors(arguments);
    let (one, cosine) = (a.number_like(eta, 1.0), dot_product(a, normal, incident));
    let cosine_squared = a.alu(Alu::Mul, &[cosine, cosine]);
    let factors = [a.alu(Alu::Mul, &[eta, eta]), a.alu(Alu::Sub, &[one, cosine_squared])];
    let sine_squared = a.alu(Alu::Mul, &factors);
    let k = a.alu(Alu::Sub, &[one, sine_squared]);

    let terms = [a.alu(Alu::Mul, &[eta, cosine]), a.alu(Alu::Sqrt, &[k])];
    let bend = a.alu(Alu::Add, &terms);
    let terms = [a.alu(Alu::Mul, &[incident, eta]), a.alu(Alu::Mul, &[normal, bend])];
    let refracted = a.alu(Alu::Sub, &terms);
    let (reflects, zero) = (is_negative(a, k), a.number_like(incident, 0.0));
    smallvec![a.alu(Alu::Select, &[reflects, zero, refracted])]
}
