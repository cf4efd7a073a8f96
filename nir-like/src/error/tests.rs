use base::Value;

use super::{Analysis, Cause, Confidence, Fault, Hint, Risk, Traits};
use crate::ranges::Interval;
use crate::{Module, Op, text, validate};

const INTERFACE: &str = "in @m: f32 mediump\nin @v: f32x3 mediump\nuniform @k: f32 mediump\nout @y: f32\n";

/// In `body`, a line that ends in `~` is mediump.
fn module(body: &str) -> Module {
    let module = text::parse(&format!("{INTERFACE}%m = load @m ~\n{body}").replace(" ~", " (mediump)")).unwrap();
    validate(&module).unwrap();
    module
}

fn risks(modules: &[Module], hint: Hint) -> Vec<Analysis> {
    let mut analyses = Vec::new();
    Analysis::of_stages(modules, &|_, _| hint, &mut analyses);
    analyses
}

/// The risk in the first arithmetic instruction.
fn first_risk(body: &str, hint: Hint) -> Option<Risk> {
    let module = [module(body)];
    let first = module[0].body.values().find(|&value| matches!(module[0].body[value].op, Op::Alu(_))).unwrap();
    risks(&module, hint)[0].risks()[first]
}

#[test]
fn each_use_holds_what_feeds_it_and_is_named() {
    let sum = "%k = load @k ~\n%a = sub %m, 0.5 ~\n";
    let cases = [
        ("store @y, %a", None),
        ("%b = mul %a, 2.0 ~\nstore @y, %b", None),
        ("%b = mul %a, 100.0 ~\n%c = saturate %b ~\nstore @y, %c", Some(Cause::Difference)),
        ("%b = mul %a, %k ~\nstore @y, %b", Some(Cause::Difference)),
        ("%b = fract %a ~\nstore @y, %b", Some(Cause::Periodic)),
        ("%b = sin %a ~\nstore @y, %b", Some(Cause::Periodic)),
        ("%b = saturate %a ~\n%c = sin %b ~\nstore @y, %c", None),
        ("%b = saturate %a ~\n%c = pow %b, 200.0 ~\nstore @y, %c", Some(Cause::Power)),
        ("%b = saturate %a ~\n%c = pow %b, 2.2 ~\nstore @y, %c", None),
        ("%b = ddx %a ~\nstore @y, %b", Some(Cause::Derivative)),
        ("%b = smoothstep f32(0.5), f32(0.501), %a ~\nstore @y, %b", Some(Cause::Edge)),
        ("%b = smoothstep f32(0.0), f32(1.0), %a ~\nstore @y, %b", None),
        ("%s = saturate %a ~\n%b = add %s, 1.0 ~\n%c = div %m, %b ~\nstore @y, %c", None),
        ("%b = add %a, %m ~\n%c = div %m, %b ~\nstore @y, %c", Some(Cause::Difference)),
        ("loop {\n%c = less %a, %m ~\nif %c {\nbreak\n}\ncontinue\n}\nstore @y, %m", Some(Cause::LoopExit)),
    ];
    for (rest, cause) in cases {
        let risk = first_risk(&format!("{sum}{rest}"), Hint::default());
        assert_eq!(risk.map(|risk| risk.consumer.cause), cause, "{rest}");
    }
    // Two unknown inputs may both be far from zero, whatever becomes of their difference.
    let offset = first_risk("%k = load @k ~\n%a = sub %m, %k ~\nstore @y, %a", Hint::default());
    assert_eq!(offset.map(|risk| risk.consumer.cause), Some(Cause::Difference));
}

#[test]
fn a_square_is_at_risk_unless_its_infinity_saturates() {
    let fault = |rest| first_risk(&format!("%a = mul %m, %m ~\n{rest}"), Hint::default()).map(|risk| risk.fault);
    assert_eq!(fault("store @y, %a"), None);
    assert_eq!(fault("%b = mul %a, 0.0001 ~\nstore @y, %b"), Some(Fault::Overflow));
    assert_eq!(fault("%b = add %a, 1.0 ~\n%c = div %a, %b ~\nstore @y, %c"), Some(Fault::Overflow));
}

#[test]
fn a_sum_is_at_risk_only_if_it_may_be_long() {
    let cause = |bound: &str| {
        let module = [module(&format!(
            "%k = load @k\nloop {{\n%i = phi f32(0.0), %j\n%s = phi f32(0.0), %t ~\n%c = less %i, {bound}\nif %c {{\n}} else {{\n\
             break\n}}\n%t = add %s, %m ~\n%j = add %i, 1.0\ncontinue\n}}\n%r = mul %s, 0.001 ~\nstore @y, %r"
        ))];
        let body = &module[0].body;
        let sum = body.values().find(|&value| body[value].op == Op::Phi && body.may_narrow(value)).unwrap();
        risks(&module, Hint::default())[0].risks()[sum].map(|risk| (risk.consumer.cause, risk.confidence))
    };
    assert_eq!(cause("20.0"), None);
    assert_eq!(cause("%k"), Some((Cause::Sum, Confidence::Possible)));
    assert_eq!(cause("5000.0"), Some((Cause::Sum, Confidence::Certain)));
}

#[test]
fn a_name_changes_the_confidence_and_a_range_the_risk() {
    let body = "%a = add %m, 1.0 ~\n%b = sin %a ~\nstore @y, %b";
    let confidence = |range, traits| first_risk(body, Hint { range, traits }).map(|risk| risk.confidence);
    assert_eq!(confidence(None, Traits::empty()), Some(Confidence::Possible));
    assert_eq!(confidence(None, Traits::CLOCK), Some(Confidence::Certain));
    assert_eq!(confidence(Some(Interval::new(0.0, 3.0)), Traits::empty()), None);
    assert_eq!(confidence(Some(Interval::new(0.0, 3000.0)), Traits::empty()), Some(Confidence::Certain));
}

#[test]
fn a_need_reaches_back_through_any_number_of_rounds() {
    let length = 40;
    let phis: String = (0..length).map(|at| format!("%p{at} = phi %m, %p{} ~\n", at + 1)).collect();
    let module =
        [module(&format!("loop {{\n{phis}%p{length} = mul %m, 0.5 ~\n%f = fract %p0 ~\nstore @y, %f\ncontinue\n}}"))];
    let body = &module[0].body;
    let product = body.values().find(|&value| body[value].op == Op::Alu(base::Alu::Mul)).unwrap_or(Value(0));
    assert!(risks(&module, Hint::default())[0].risks()[product].is_some());
}
