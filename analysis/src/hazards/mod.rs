//! Hazard warnings: what would go wrong if every mediump and lowp operation ran at 16 bits.
//!
//! Most shaders are cleared by a quick look (`screen`). For the rest, one forward pass gives each value an expected
//! range (`expect`) and holds it against the limits of 16 bits (`size`, `constants`, `fraction`, `loops`, `bits`).
//! Interval arithmetic overestimates, so a suspect is reported only once concrete inputs show the fault (`witness`).
//! `cure` then finds the declarations to change, and `report` words it.

mod bits;
mod constants;
mod cure;
mod expect;
mod fraction;
mod loops;
mod pragmas;
mod report;
mod sampler;
mod screen;
mod seeds;
mod size;
mod witness;

use base::{Alu, Code, Diagnostics, IdVec, Name, Origin, SourceMap, Span, Value, named_enum};
use nir::analysis::{Loops, Uses};
use nir::{Body, Module, Op, Trail};
use smallvec::SmallVec;
use syntax::ast::Pragma;

use expect::{Expectations, Marks};

named_enum! {
    pub enum Kind {
        Overflow = "half-overflow",
        Underflow = "half-underflow",
        FractionLoss = "fraction-loss",
        LoopStep = "loop-step",
        IntRange = "int-range",
        BitCast = "bit-cast",
        LowpSampler = "lowp-sampler",
    }
}

impl Kind {
    fn code(self) -> Code {
        match self {
            Self::Overflow => Code::HalfOverflow,
            Self::Underflow => Code::HalfUnderflow,
            Self::FractionLoss => Code::FractionLoss,
            Self::LoopStep => Code::LoopStep,
            Self::IntRange => Code::IntRange,
            Self::BitCast => Code::BitCast,
            Self::LowpSampler => Code::LowpSampler,
        }
    }
}

/// The values that a uniform, an input or the texels of a sampler will take.
#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredRange {
    /// It may select a member, as in `light.distance`.
    pub name: Name,
    pub low: f64,
    pub high: f64,
}

/// One optimised stage, before width selection.
pub struct Subject<'s> {
    pub tree: &'s glsl::tree::Shader<'s>,
    pub module: &'s Module,
    pub trail: &'s Trail,
    pub sources: &'s SourceMap,
    pub pragmas: &'s [Pragma<'s>],
    /// These override the pragmas.
    pub ranges: &'s [DeclaredRange],
    /// Whether a warning is wanted, by its name and by whether the fault is nearly certain.
    pub wants: &'s dyn Fn(&str, bool) -> bool,
}

/// Memory that is reused from one shader to the next.
#[derive(Default)]
pub struct Scratch {
    screen: IdVec<Value, screen::Sizes>,
    expected: Expectations,
    witness: witness::Scratch,
}

struct Finding {
    kind: Kind,
    span: Span,
    message: String,
    /// The value whose range is the evidence.
    evidence: Option<Value>,
    /// The instructions that need 32 bits.
    culprits: SmallVec<[Value; 4]>,
    /// The declarations that must be highp, besides those that the culprits lead to.
    declarations: Vec<Origin>,
    /// Where the root cause is declared, if other findings may share it.
    root: Span,
    /// A cure that keeps the shader at 16 bits.
    alternative: Option<&'static str>,
}

struct Finder<'f> {
    subject: &'f Subject<'f>,
    module: &'f Module,
    body: &'f Body,
    loops: &'f Loops,
    uses: &'f Uses,
    expected: &'f mut Expectations,
    witness: &'f mut witness::Scratch,
    directives: pragmas::Directives<'f>,
    named_constants: Vec<constants::NamedConstant>,
    findings: Vec<Finding>,
}

/// Adds a warning for each hazard.
pub fn find(subject: &Subject<'_>, scratch: &mut Scratch, diagnostics: &mut Diagnostics) {
    let (module, body) = (subject.module, &subject.module.body);
    let (mut loops, mut uses) = (None, None);
    let directives = pragmas::Directives::read(subject, diagnostics);
    if !Kind::ALL.iter().any(|kind| (subject.wants)(kind.name(), true)) {
        return;
    }
    let named_constants = constants::named_misfits(subject);
    let Scratch { screen, expected, witness } = scratch;
    let is_thorough = directives.has_ranges() || Kind::ALL.iter().any(|kind| (subject.wants)(kind.name(), false));
    let is_suspect = !named_constants.is_empty()
        || body.values().any(|value| is_relaxed(body, value)) && (is_thorough || screen::is_suspect(module, screen));
    if !is_suspect {
        return;
    }
    expected.clear(module);
    witness.renew_budget();
    let (loops, uses) = (&*loops.insert(Loops::of(body)), &*uses.insert(Uses::of(body)));
    let mut finder =
        Finder { subject, module, body, loops, uses, expected, witness, directives, named_constants, findings: vec![] };
    let mut open_loops = SmallVec::<[Value; 4]>::new();
    for (value, inst) in body.insts() {
        finder.expect(value);
        match inst.op {
            Op::Loop => open_loops.push(value),
            Op::EndLoop => open_loops.pop().into_iter().for_each(|start| finder.check_accumulators(start)),
            Op::Phi => finder.check_counter(value),
            Op::Alu(op) => finder.check_arithmetic(value, op),
            Op::Shuffle(_) if inst.precision.is_relaxed() => finder.check_constant_operands(value),
            Op::Load(_) if is_relaxed(body, value) => finder.check_size(value),
            Op::Texture(texture) => finder.check_sample(value, texture),
            _ => {}
        }
    }
    finder.check_named_constants();
    finder.check_samplers();
    finder.report(diagnostics);
}

/// Whether an instruction may round its numbers to 16 bits. A move does so only to a highp operand.
#[inline]
fn is_relaxed(body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let is_computed = |value: Value| !matches!(body[value].op, Op::Constant(_) | Op::Undefined);
    let is_highp = |&operand: &Value| is_computed(operand) && !body[operand].precision.is_relaxed();
    inst.precision.is_relaxed()
        && inst.ty.lanes > 0
        && !inst.ty.scalar.is_16_bit()
        && is_computed(value)
        && (!matches!(inst.op, Op::Shuffle(_)) || body.operands(value).iter().any(is_highp))
}

impl Finder<'_> {
    /// Bounds the work on a shader that is full of faults.
    const MOST_FINDINGS: usize = 256;

    #[inline]
    fn check_arithmetic(&mut self, value: Value, op: Alu) {
        if is_relaxed(self.body, value) {
            self.check_constant_operands(value);
            self.check_size(value);
        }
        self.check_fraction(value, op);
        self.check_bits(value, op);
    }

    fn wants(&self, kind: Kind, is_certain: bool) -> bool {
        (self.subject.wants)(kind.name(), is_certain)
    }

    /// Records a fault of `value`, if it is wanted, and keeps the value's users from reporting it again. Gives the
    /// finding, for more detail, unless a pragma silences it.
    fn flag(
        &mut self,
        kind: Kind,
        is_certain: bool,
        value: Value,
        message: impl FnOnce(&Self) -> String,
    ) -> Option<&mut Finding> {
        if !self.wants(kind, is_certain) {
            return None;
        }
        self.expected.mark(value, Marks::REPORTED);
        let finding = self.flag_span(kind, self.body.source(value).span, message)?;
        finding.culprits.push(value);
        Some(finding)
    }

    /// Inlined and unrolled copies of an expression share one finding.
    fn flag_span(&mut self, kind: Kind, span: Span, message: impl FnOnce(&Self) -> String) -> Option<&mut Finding> {
        if let Some(copy) = self.findings.iter().position(|known| known.kind == kind && known.span == span) {
            return Some(&mut self.findings[copy]);
        }
        if self.findings.len() == Self::MOST_FINDINGS || self.directives.silences(kind, span) {
            return None;
        }
        let (message, culprits, declarations) = (message(self), SmallVec::new(), Vec::new());
        let (evidence, root, alternative) = (None, Span::NONE, None);
        Some(self.findings.push_mut(Finding {
            kind,
            span,
            message,
            evidence,
            culprits,
            declarations,
            root,
            alternative,
        }))
    }

    /// The declaration that gives an instruction its precision.
    fn origin_of(&self, value: Value) -> Option<&Origin> {
        Some(&self.module.origins[self.body.source(value).reason.origin()?])
    }

    /// Whether `value` meets an instruction that `is_goal` accepts, given the position of the operand, by way of
    /// instructions that `passes` accepts.
    fn reaches(&self, value: Value, passes: impl Fn(Op) -> bool, is_goal: impl Fn(Op, usize) -> bool) -> bool {
        let (mut pending, mut reached) = (vec![value], rustc_hash::FxHashSet::default());
        while let Some(value) = pending.pop() {
            for used in self.uses.of_value(value) {
                let op = self.body[used.user].op;
                if is_goal(op, used.position as usize) {
                    return true;
                }
                pending.extend((passes(op) && reached.insert(used.user)).then_some(used.user));
            }
        }
        false
    }
}
