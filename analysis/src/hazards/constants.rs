//! Constants that do not fit 16 bits: in mediump operations, and in mediump variables.

use base::{Alu, Origin, Scalar, Span, Value, Vector};
use nir::Op;
use nir::ranges::Interval;

use super::expect::Marks;
use super::report::number;
use super::size::{excess_of, is_huge, is_tiny, must_not_be_zero};
use super::{Finder, Kind, Subject};

const VANISHES: &str = "a 16-bit float below 6.1e-5 may become 0";

/// A misfit that the source gives to a mediump declaration, or computes from one.
pub struct NamedConstant {
    origin: Origin,
    lane: u32,
    scalar: Scalar,
    /// The declared name, or the expression.
    span: Span,
    /// Whether a warning about one of its uses covers it.
    is_covered: bool,
}

impl NamedConstant {
    fn is_assigned(&self) -> bool {
        self.span != self.origin.span
    }
}

/// A uint whose high half is all ones, like `~3u`, means the same at 16 bits.
fn is_short_mask(lane: u32, scalar: Scalar) -> bool {
    scalar == Scalar::U32 && lane >= 0xffff_8000
}

#[inline]
fn is_misfit(lane: u32, scalar: Scalar) -> bool {
    let point = Interval::point(scalar.lane_to_float(lane) as f32);
    (is_huge(point, scalar) || is_tiny(point)) && !scalar.is_16_bit()
}

#[inline]
fn misfit_of(constant: &Vector) -> Option<u32> {
    constant.as_slice().iter().copied().find(|&lane| is_misfit(lane, constant.ty.scalar))
}

pub fn named_misfits(subject: &Subject<'_>) -> Vec<NamedConstant> {
    let mut found = Vec::<NamedConstant>::new();
    let mut add = |origin: &dyn Fn() -> Origin, span, scalar, lanes: &[u32]| {
        let lane = lanes.iter().copied().find(|&lane| is_misfit(lane, scalar) && !is_short_mask(lane, scalar));
        if let Some(lane) = lane.filter(|_| found.len() < Finder::MOST_FINDINGS) {
            found.push(NamedConstant { origin: origin(), lane, scalar, span, is_covered: false });
        }
    };
    for variable in subject.tree.variables.iter().filter(|variable| variable.is_used && !variable.is_builtin()) {
        if let Some(lanes) = variable.constant
            && variable.qualifiers.precision.is_some_and(|precision| precision.is_relaxed())
            && let Some(shape) = subject.tree.types.innermost(variable.ty).shape()
        {
            let origin = || subject.tree.origin(variable.name, variable.span, &variable.qualifiers);
            add(&origin, variable.span, shape.scalar, lanes);
        }
    }
    for misfit in &subject.trail.misfits {
        let origin = misfit.source.reason.origin().map(|id| &subject.module.origins[id]);
        if let Some(origin) = origin.filter(|origin| !origin.span.is_none()) {
            add(&|| origin.clone(), misfit.source.span, misfit.constant.ty.scalar, misfit.constant.as_slice());
        }
    }
    found
}

/// Whether an infinite operand would do as well as a huge one, as for the first value of a running minimum.
fn is_sentinel(op: Op) -> bool {
    use Alu::*;
    matches!(
        op,
        Op::Shuffle(_)
            | Op::Phi
            | Op::Store(_)
            | Op::Alu(Min | Max | Clamp | Select | Less | LessEqual | Equal | NotEqual)
    )
}

impl Finder<'_> {
    #[inline]
    pub(super) fn check_constant_operands(&mut self, value: Value) {
        let operands = self.body.operands(value);
        // A guard that is added at highp is lost all the same if the sum is stored in mediump.
        if self.body[value].op == Op::Alu(Alu::Relax) && self.body[operands[0]].op == Op::Alu(Alu::Add) {
            let mut addends = self.body.operands(operands[0]).iter().filter_map(|&it| self.body.as_constant(it));
            let guard =
                addends.find_map(|it| misfit_of(it).filter(|&lane| it.ty.scalar.lane_to_float(lane).abs() < 1.0));
            if let Some(lane) = guard.filter(|_| self.is_guard(value, 0)) {
                self.check_misfit(value, 0, lane, Scalar::F32);
            }
        }
        for (position, &operand) in operands.iter().enumerate() {
            if let Some(constant) = self.body.as_constant(operand)
                && let Some(lane) = misfit_of(constant)
            {
                self.check_misfit(value, position, lane, constant.ty.scalar);
            }
        }
    }

    /// Whether a tiny operand is there to keep something from being 0.
    fn is_guard(&self, user: Value, position: usize) -> bool {
        use Alu::*;
        let passes = |op| {
            matches!(
                op,
                Op::Shuffle(_) | Op::Phi | Op::Alu(Add | Sub | Max | Clamp | Select | Abs | Relax | Sqrt | Mul)
            )
        };
        let op = self.body[user].op;
        must_not_be_zero(op, position)
            || op != Op::Alu(Mul) && passes(op) && self.reaches(user, passes, must_not_be_zero)
    }

    #[cold]
    fn check_misfit(&mut self, value: Value, position: usize, lane: u32, scalar: Scalar) {
        use Alu::*;
        let (body, op, constant) = (self.body, self.body[value].op, scalar.lane_to_float(lane) as f32);
        let is_bitwise = matches!(op, Op::Shuffle(_) | Op::Alu(And | Or | Xor | Add | Equal | NotEqual | Select));
        if is_bitwise && is_short_mask(lane, scalar) {
            return;
        }
        let is_small = constant.abs() < 1.0;
        let is_guard = is_small && self.is_guard(value, position);
        let (kind, outcome) = if is_small { (Kind::Underflow, VANISHES) } else { excess_of(scalar) };
        let is_certain = if is_small { is_guard } else { !scalar.is_float() || !is_sentinel(op) };
        let is_repeat = body.operands(value).iter().any(|&it| body[it].op == Op::Phi && self.is_reported_counter(it));
        if !self.wants(kind, is_certain) || is_repeat {
            return;
        }
        // A variable, unlike a `const`, is wrong from the assignment on.
        if self.names_of_constant(value, lane, scalar).first().is_some_and(|&at| self.named_constants[at].is_assigned())
        {
            return self.expected.mark(value, Marks::REPORTED);
        }
        let names = self.cover_names(value, lane, scalar);
        let finding = self.flag(kind, is_certain, value, |this| {
            let role = if is_guard && !must_not_be_zero(op, position) { "guard" } else { "constant" };
            format!("{} uses the {role} {}, and {outcome}", this.quote(value), number(scalar.lane_to_float(lane)))
        });
        if let Some(finding) = finding {
            finding.root = names.first().map_or(finding.root, |origin| origin.span);
            finding.declarations.extend(names);
            finding.alternative = is_guard.then_some("raise the constant to 1e-4 or more");
        }
    }

    fn is_reported_counter(&self, phi: Value) -> bool {
        self.body.operands(phi).iter().any(|&next| next > phi)
            && self.expected.marks(self.body, phi).contains(Marks::REPORTED)
    }

    /// The named constants through which a constant came to `user`, if its text names one.
    fn names_of_constant(&self, user: Value, lane: u32, scalar: Scalar) -> Vec<usize> {
        let text = self.subject.sources.text(self.body.source(user).span).unwrap_or_default();
        let holds = |named: &NamedConstant| (named.lane, named.scalar) == (lane, scalar);
        let is_named = |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        if !self.named_constants.iter().any(|named| holds(named) && is_named(&named.origin.name)) {
            return Vec::new();
        }
        (0..self.named_constants.len()).filter(|&at| holds(&self.named_constants[at])).collect()
    }

    /// The mediump declarations of a constant that `user` has. They get no warning of their own.
    pub(super) fn cover_names(&mut self, user: Value, lane: u32, scalar: Scalar) -> Vec<Origin> {
        let names = self.names_of_constant(user, lane, scalar);
        names.iter().for_each(|&at| self.named_constants[at].is_covered = true);
        names.iter().map(|&at| self.named_constants[at].origin.clone()).collect()
    }

    /// A constant is rounded by the declaration that holds it, even if every operation on it is highp.
    pub(super) fn check_named_constants(&mut self) {
        let (body, all) = (self.body, std::mem::take(&mut self.named_constants));
        for named in all.iter().filter(|named| !named.is_covered) {
            let is_it = |operand| {
                body.as_constant(operand)
                    .is_some_and(|it| it.ty.scalar == named.scalar && it.as_slice().contains(&named.lane))
            };
            let uses =
                || body.values().filter_map(|user| Some((user, body.operands(user).iter().position(|&it| is_it(it))?)));
            let constant = named.scalar.lane_to_float(named.lane);
            let (kind, outcome, is_certain) = if constant.abs() > 1.0 {
                let (kind, outcome) = excess_of(named.scalar);
                (kind, outcome, uses().any(|(user, _)| !named.scalar.is_float() || !is_sentinel(body[user].op)))
            } else if uses().any(|(user, _)| body[user].op != Op::Alu(Alu::Mul)) {
                let is_guard = uses().any(|(user, position)| self.is_guard(user, position));
                (Kind::Underflow, VANISHES, is_guard)
            } else {
                continue;
            };
            if !self.wants(kind, is_certain) {
                continue;
            }
            let message = |this: &Self| match named.is_assigned() {
                false => format!("`{}` holds {}, and {outcome}", named.origin.name, number(constant)),
                true => format!(
                    "{} gives {} at {}, and {outcome}",
                    this.quote_span(named.span),
                    number(constant),
                    named.origin.precision
                ),
            };
            let holders = || all.iter().filter(|other| (other.lane, other.scalar) == (named.lane, named.scalar));
            if let Some(finding) = self.flag_span(kind, named.span, message) {
                finding.root = holders().next().map_or(Span::NONE, |first| first.origin.span);
                finding.declarations.extend(holders().map(|holder| holder.origin.clone()));
                finding.culprits.extend(uses().map(|(user, _)| user));
            }
        }
    }
}
