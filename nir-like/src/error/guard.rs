//! Keeps what is at risk from being narrowed.

use base::{Precision, Span, Value};

use super::{Analysis, Cause, Fault};
use crate::{InstFlags, Module, Op};

/// Why an expression that the source allows 16 bits has 32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub expression: Span,
    pub fault: Fault,
    pub cause: Cause,
    /// The use that would show the fault.
    pub consumer: Span,
}

/// Makes each instruction that is at any risk highp, which every later pass and writer obeys, and notes why in
/// [`Module::holds`]. A builtin that is safe in a longer form is flagged for that instead.
pub fn guard(module: &mut Module, analysis: &Analysis) {
    for value in module.body.values() {
        let body = &mut module.body;
        if !body[value].precision.is_relaxed() {
            continue;
        }
        let expression = body.source(value).span;
        let hold = match (analysis.risks()[value], analysis.backward.needs_long_form[value]) {
            (Some(risk), _) => {
                let consumer = body.source(risk.consumer.at).span;
                Hold { expression, fault: risk.fault, cause: risk.consumer.cause, consumer }
            }
            (None, true) => {
                body[value].flags |= InstFlags::LONG_FORM;
                continue;
            }
            (None, false) => continue,
        };
        make_highp(module, value);
        module.holds.push(hold);
    }
}

/// Whatever it loads, stores or samples is then kept in 32 bits too.
pub(super) fn make_highp(module: &mut Module, value: Value) {
    module.body[value].precision = Precision::High;
    let access = if let Op::Texture(_) = module.body[value].op { module.body.operands(value)[0] } else { value };
    if let Some(qualifiers) = module.qualifiers_of_access_mut(access) {
        qualifiers.is_held = qualifiers.precision.is_some_and(Precision::is_relaxed);
    }
}
