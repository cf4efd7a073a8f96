use base::{Alu, Scalar, Value, Vector, VectorType};
use fastrand::Rng;

use super::{Interval, RangeTable};
use crate::analysis::Loops;
use crate::{Body, Op};

fn proven(body: &Body) -> RangeTable {
    let (mut table, loops) = (RangeTable::default(), Loops::of(body));
    body.values().for_each(|value| table.push(table.next(body, &loops, value, true)));
    table
}

fn number(rng: &mut Rng, scalar: Scalar) -> u32 {
    let size = [0.0, 1.0, 1.0, 4.0, 31.0, 300.0, 7e4, 3e7, 4e9][rng.usize(..9)];
    let fraction = if rng.bool() { 1.0 } else { rng.f64() };
    scalar.lane_from_float(if scalar == Scalar::Bool {
        rng.u8(..2).into()
    } else {
        size * fraction * [1.0, 1.0, -1.0][rng.usize(..3)]
    })
}

/// A random straight-line program, with the value of each instruction in one run.
fn program(rng: &mut Rng) -> (Body, Vec<Vector>) {
    let (mut body, mut values) = (Body::default(), Vec::new());
    let scalars = [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool];
    for at in 0..24 {
        let ty = VectorType::new(scalars[at % 4], [1, 3][at / 4 % 2]);
        let value = Vector::from_fn(ty, |_| number(rng, ty.scalar));
        values.push(value);
        match at < 16 && ty.scalar != Scalar::Bool {
            true => body.push_constant(value),
            false => body.push(Op::Undefined, ty, &[]),
        };
    }
    for _ in 0..400 {
        let op = if rng.u8(..5) == 0 { Alu::Select } else { Alu::ALL[rng.usize(..Alu::ALL.len())] };
        let model = values[rng.usize(..values.len())].ty;
        let operands: Vec<Value> = (0..op.arity())
            .filter_map(|at| {
                let ty = if op == Alu::Select && at == 0 { model.with_scalar(Scalar::Bool) } else { model };
                rng.choice(body.values().filter(|&value| body[value].ty == ty).collect::<Vec<_>>())
            })
            .collect();
        let types: Vec<VectorType> = operands.iter().map(|&operand| body[operand].ty).collect();
        if types.len() != op.arity() {
            continue;
        }
        let ty = if op == Alu::Convert { model.with_scalar(scalars[rng.usize(..4)]) } else { op.result_type(&types) };
        if op.accepts(ty, &types) {
            let result = op.evaluate(ty, &operands.iter().map(|it| values[it.0 as usize]).collect::<Vec<_>>());
            if result.floats().all(|x| x == 0.0 || (1e-15..1e15).contains(&x.abs())) {
                values.push(result);
                body.push(Op::Alu(op), ty, &operands);
            }
        }
    }
    (body, values)
}

#[test]
fn proven_bounds_hold_the_value_of_every_opcode() {
    let mut bounded = 0;
    for seed in 0..300 {
        let (body, values) = program(&mut Rng::with_seed(seed));
        let table = proven(&body);
        for (value, result) in body.values().zip(&values) {
            for (range, number) in table[value].iter().zip(result.floats()) {
                let operands = || body.operands(value).iter().map(|&operand| table[operand]).collect::<Vec<_>>();
                let holds = (f64::from(range.low)..=f64::from(range.high)).contains(&number);
                assert!(holds, "seed {seed}: {:?} of {:?} gives {number}, outside {range:?}", body[value], operands());
                bounded += usize::from(range.is_finite() && !range.is_point() && result.ty.scalar != Scalar::Bool);
            }
        }
    }
    assert!(bounded > 10_000, "only {bounded} lanes were bounded");
}

/// `for (i = 2; i < 10; i += 3)`, perhaps with a `continue` before the test.
fn counter_range(skips_test: bool) -> Interval {
    let mut body = Body::default();
    let [start, bound, step] = [2.0, 10.0, 3.0].map(|x| body.push_constant(Vector::splat(VectorType::F32, x)));
    let marker = |body: &mut Body, op, operands: &[Value]| body.push(op, VectorType::NONE, operands);
    marker(&mut body, Op::Loop, &[]);
    let phi = body.push(Op::Phi, VectorType::F32, &[]);
    let next = body.push(Op::Alu(Alu::Add), VectorType::F32, &[phi, step]);
    if skips_test {
        let unknown = body.push(Op::Undefined, VectorType::BOOL, &[]);
        marker(&mut body, Op::If, &[unknown]);
        for op in [Op::Continue, Op::Else, Op::EndIf] {
            marker(&mut body, op, &[]);
        }
    }
    let test = body.push(Op::Alu(Alu::Less), VectorType::BOOL, &[phi, bound]);
    marker(&mut body, Op::If, &[test]);
    for op in [Op::Else, Op::Break, Op::EndIf, Op::Continue, Op::EndLoop] {
        marker(&mut body, op, &[]);
    }
    body.set_operands(phi, &[start, next, next][..2 + usize::from(skips_test)]);
    proven(&body)[phi][0]
}

#[test]
fn a_counter_is_bounded_only_by_a_test_that_every_round_meets() {
    assert_eq!(counter_range(false), Interval::new(2.0, 13.0).padded());
    assert_eq!(counter_range(true), Interval::EVERYTHING);
}
