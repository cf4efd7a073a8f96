//! Widths that were chosen from evidence, in place of those that the qualifiers allow.

use base::{Origin, OriginKind, Precision, Span, Stage, Storage, Value};

use super::guard::make_highp;
use crate::{Body, Module, Op};

/// Whether a tuning has a say in an instruction. What the source stores as highp stays so, since others may share it.
pub fn is_tunable(body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let has_choice = match inst.op {
        Op::Constant(_) | Op::Undefined => false,
        _ if inst.op.access().is_some() => inst.precision.is_relaxed(),
        _ => !inst.op.has_effect(),
    };
    has_choice && inst.ty.lanes > 0 && !body.source(value).span.is_none()
}

/// Width selection leaves alone a shader that declares nothing mediump. This declares that a tuning may.
pub fn allow_tuning(module: &mut Module) {
    module.origins.push(Origin {
        name: "the tuning".into(),
        span: Span::NONE,
        precision: Precision::Medium,
        kind: OriginKind::Builtin,
        declaration: None,
    });
}

/// Makes mediump the instructions of the expressions that are narrow, and all others highp.
pub fn apply_tuning(module: &mut Module, is_narrow: &dyn Fn(Span) -> bool) {
    allow_tuning(module);
    for value in module.body.values() {
        let body = &module.body;
        let is_relaxed = match body[value].op {
            Op::Constant(_) | Op::Undefined | Op::Handle(_) => continue,
            Op::Store(id) => {
                let data = body.operands(value)[0];
                let is_colour =
                    module.language.stage == Stage::Fragment && module.variables[id].storage == Storage::Output;
                if is_colour || body[data].precision.is_relaxed() {
                    continue;
                }
                false
            }
            _ => is_tunable(body, value) && is_narrow(body.source(value).span),
        };
        match is_relaxed {
            true => module.body[value].precision = Precision::Medium,
            false => make_highp(module, value),
        }
    }
}
