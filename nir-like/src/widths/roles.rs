//! What the source and the target allow: which operations have a choice of width, and what each asks of its operands.

use base::{Alu, AluFlags, Scalar, Signature, TextureKind, TextureOperand, Value, VectorType};

use super::{Width, Widths};
use crate::{Body, Capabilities, InstFlags, LowerPrecision, Module, Op, Options, Variable};

/// The width at which an instruction takes an operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    /// That of its own operation.
    Own,
    /// The one that the operand has now.
    Unchanged,
    /// Whichever the operand comes in.
    Any,
}

/// The type of the numbers that an instruction works on.
#[inline(always)]
pub(super) fn operation_type(body: &Body, value: Value) -> VectorType {
    match body[value].op {
        Op::Alu(op) if op.signature() == Signature::Test => body[body.operands(value)[0]].ty,
        Op::Store(_) => body[body.operands(value)[0]].ty,
        _ => body[value].ty,
    }
}

/// What an instruction asks of each operand.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    /// How many leading operands have its own width.
    own: u32,
    /// The operand that may have any.
    any: Option<u8>,
}

impl Demands {
    #[inline(always)]
    fn of(body: &Body, options: &Options, user: Value) -> Self {
        let (own, any) = match body[user].op {
            Op::Alu(Alu::Convert) if converts_at_one_width(body, options, user) => (1, None),
            Op::Alu(Alu::Convert | Alu::Narrow) => (0, Some(0)),
            Op::Alu(op) if op.is(AluFlags::WIDE_ONLY) || matches!(op, Alu::Bitcast | Alu::Widen) => (0, None),
            Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_) => (u32::MAX, None),
            Op::Store(_) => (1, None),
            Op::Texture(texture)
                if options.capabilities.contains(Capabilities::TEXTURES) && texture.kind == TextureKind::Sample =>
            {
                (0, texture.operands().position(|operand| operand == TextureOperand::Coordinate).map(|at| at as u8))
            }
            _ => (0, None),
        };
        Self { own, any }
    }

    #[inline(always)]
    pub fn at(self, position: usize) -> Demand {
        match position {
            _ if position < self.own as usize => Demand::Own,
            _ if self.any.map(usize::from) == Some(position) => Demand::Any,
            _ => Demand::Unchanged,
        }
    }
}

/// One instruction converts between any two types, but the least forgiving phone narrows the operand first.
fn converts_at_one_width(body: &Body, options: &Options, conversion: Value) -> bool {
    let (inst, source) = (&body[conversion], body[body.operands(conversion)[0]].ty.scalar);
    options.lower_precision == LowerPrecision::All && inst.precision.is_relaxed() && allows(options, source)
}

#[inline]
fn allows(options: &Options, scalar: Scalar) -> bool {
    match scalar {
        Scalar::F32 => options.capabilities.contains(Capabilities::FLOAT),
        Scalar::I32 | Scalar::U32 => options.capabilities.contains(Capabilities::INT),
        _ => false,
    }
}

#[inline]
pub(super) fn width_of(ty: VectorType) -> Width {
    if ty.scalar.is_small() { Width::Narrow } else { Width::Wide }
}

/// A private array of mediump numbers. A constant table stays wide, where it is exact and costs no registers.
fn may_narrow_variable(module: &Module, options: &Options, variable: &Variable) -> bool {
    variable.storage.is_private()
        && variable.initializer.is_none()
        && variable.qualifiers.may_narrow()
        && module.types.innermost(variable.ty).shape().is_some_and(|shape| allows(options, shape.scalar))
}

/// Marks as open whatever may run at either width, and says whether anything may.
pub(super) fn open_choices(module: &Module, options: &Options, widths: &mut Widths) -> bool {
    // A choice among small constants fits 16 bits, but a shader that is all highp must not come to need them.
    let is_all_highp = !module.origins.is_empty() && module.origins.iter().all(|it| !it.precision.is_relaxed());
    let (body, lowers) = (&module.body, options.lower_precision != LowerPrecision::None && !is_all_highp);
    let open_if = |is_open: bool, otherwise: Width| if is_open && lowers { Width::Open } else { otherwise };
    widths.of_variables.clear();
    let variables = module.variables.iter();
    widths
        .of_variables
        .extend(variables.map(|variable| open_if(may_narrow_variable(module, options, variable), Width::Wide)));
    widths.of_values.clear();
    widths.demands.clear();
    let pinning = match (options.lower_precision, options.safe_builtins) {
        // The steps of a polyfill are made after the error analysis.
        (LowerPrecision::Auto, true) => InstFlags::EXACT | InstFlags::FRAGILE,
        (LowerPrecision::Auto, false) => InstFlags::EXACT,
        _ => InstFlags::empty(),
    };
    for (value, inst) in body.insts() {
        widths.demands.push(Demands::of(body, options, value));
        let ty = operation_type(body, value);
        // An invariant result needs the same widths in every shader, whatever would pay in this one.
        let is_pinned = inst.flags.intersects(pinning);
        let has_narrow_form = match inst.op {
            Op::Load(variable) | Op::Store(variable) if widths.of_variables[variable] == Width::Open => {
                widths.of_values.push(if is_pinned { Width::Wide } else { Width::Open });
                continue;
            }
            Op::Alu(op) => !op.is(AluFlags::WIDE_ONLY) && op != Alu::Bitcast,
            Op::Shuffle(_) | Op::Phi => true,
            Op::Derivative(_) => options.capabilities.contains(Capabilities::DERIVATIVES),
            Op::Texture(texture) => {
                let gives_texel = !inst.op.has_effect() && !texture.kind.is_query();
                gives_texel && options.capabilities.contains(Capabilities::TEXTURES)
            }
            _ => false,
        };
        let is_open = has_narrow_form && inst.precision.is_relaxed() && allows(options, ty.scalar) && !is_pinned;
        widths.of_values.push(open_if(is_open, width_of(ty)));
    }
    widths.of_values.contains(&Width::Open)
}

/// One access that must be wide keeps its variable wide, and so all the other accesses.
pub(super) fn settle_variables(body: &Body, widths: &mut Widths) {
    if !widths.of_variables.contains(&Width::Open) {
        return;
    }
    let accesses = || body.insts().filter_map(|(value, inst)| Some((value, inst.op.access()?.0)));
    for (_, variable) in accesses().filter(|&(value, _)| widths.of_values[value] == Width::Wide) {
        widths.of_variables[variable] = Width::Wide;
    }
    for (value, variable) in accesses() {
        if widths.of_values[value] == Width::Open {
            widths.of_values[value] = widths.of_variables[variable];
        }
    }
}
