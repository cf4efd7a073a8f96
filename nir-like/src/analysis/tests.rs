use base::Value;

use super::{CycleKind, Loops, Uniformity, Use, Uses};
use crate::{Module, Op, text, validate};

fn module(body: &str) -> Module {
    let module = text::parse(&format!("in @x: f32\nuniform @u: f32\nout @y: f32\n{body}")).unwrap();
    validate(&module).unwrap();
    module
}

fn phis(module: &Module) -> Vec<Value> {
    module.body.values().filter(|&value| module.body[value].op == Op::Phi).collect()
}

#[test]
fn uses_come_in_program_order() {
    let uses = Uses::of(&module("%x = load @x\n%a = mul %x, %x\n%b = sub %a, %x\nstore @y, %b").body);
    let at = |user, position| Use { user: Value(user), position };
    assert_eq!(uses.of_value(Value(0)), [at(1, 0), at(1, 1), at(2, 1)]);
    assert_eq!(uses.of_value(Value(3)), []);
}

#[test]
fn a_limit_is_found_however_far_down_the_loop_it_is() {
    let filler: String = (0..2000).map(|at| format!("%f{} = sin %f{at}\n", at + 1)).collect();
    let module = module(&format!(
        "%f0 = load @x\nloop {{\n%i = phi f32(0.0), %next\n{filler}store @y, %f2000\n%next = add %i, 1.0\n\
         %done = less_equal 9.0, %next\nif %done {{\nbreak\n}}\ncontinue\n}}"
    ));
    let loops = Loops::of(&module.body);
    let limit = loops.counter(phis(&module)[0]).unwrap().limit.unwrap();
    assert_eq!((limit.is_upper, limit.is_inclusive), (Some(true), false));
    assert_eq!(module.body.as_constant(limit.bound).unwrap().float(0), 9.0);
}

#[test]
fn each_carried_value_has_its_kind() {
    let module = module(
        "%x = load @x\nloop {\n%sum = phi f32(0.0), %sum2\n%product = phi f32(1.0), %product2\n%most = phi f32(0.0), %most2\n\
         %orbit = phi f32(0.0), %orbit2\n%last = phi f32(0.0), %sum2\n%sometimes = phi f32(0.0), %sometimes2\n\
         %c = less %last, %x\nif %c {\nbreak\n}\n%sum2 = add %x, %sum\n%product2 = mul %product, %x\n\
         %most2 = max %most, %x\n%square = mul %orbit, %orbit\n%orbit2 = add %square, %x\n\
         %more = add %sometimes, 1.0\n%sometimes2 = select %c, %more, %sometimes\ncontinue\n}",
    );
    let loops = Loops::of(&module.body);
    let describe = |phi| {
        let is_steady = loops.counter(phi).map(|counter| counter.steady_step().is_some());
        (loops.cycle_of(phi).map(|cycle| cycle.kind), is_steady)
    };
    let expected = [
        (Some(CycleKind::Sum), Some(true)),
        (Some(CycleKind::Product), Some(true)),
        (Some(CycleKind::Choice), None),
        (Some(CycleKind::Iteration), None),
        (None, None),
        (Some(CycleKind::Sum), Some(false)),
    ];
    assert_eq!(phis(&module).into_iter().map(describe).collect::<Vec<_>>(), expected);
    let branch = loops.all()[0].leading_test.unwrap();
    assert!(loops.is_steering(branch));
}

#[test]
fn a_choice_between_uniforms_is_uniform_only_if_its_condition_is() {
    for (tested, is_uniform) in [("%u", true), ("%x", false)] {
        let module = module(&format!(
            "%x = load @x\n%u = load @u\n%c = less {tested}, 1.0\nif %c {{\n%s = sin %u\n}} else {{\n}}\n\
             %p = phi %s, %u\nstore @y, %p"
        ));
        assert_eq!(Uniformity::of(&module).is_uniform(phis(&module)[0]), is_uniform);
    }
}
