//! Decides, before any text exists, which values are nested in their users and which are held in variables.
//!
//! A position is the index of the instruction at whose statement something is evaluated.

mod loops;
mod variables;

use base::{Alu, IdVec, Scalar, Value};
use nir::analysis::{IdiomSupport, Idioms, path_to_matrix};
use nir::{Body, InstFlags, Module, Op, Operands, Structure};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Profile;
use super::counted::Counted;
pub(super) use loops::Counter;
use loops::Header;
pub(super) use variables::Variables;

/// An expression of more operations than this is cut in two. That also bounds the recursion that spells it.
const MOST_WEIGHT: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Unused,
    /// Spelled out at each use.
    Nested,
    /// Assigned to a variable.
    Held,
    /// Control flow, or an effect whose result nothing reads.
    Statement,
}

/// A phi, and the value that it takes on some edge.
pub(super) type Copies = SmallVec<[(Value, Value); 4]>;

pub(super) struct Plan {
    pub structure: Structure,
    pub forms: IdVec<Value, Form>,
    pub variables: Variables,
    /// The loops that test a condition first.
    headers: FxHashMap<Value, Header>,
    /// Empty unless the text must keep Appendix A.
    pub counted: Counted,
    pub idioms: Idioms,
}

/// What the users of a value ask of it.
#[derive(Clone, Copy, Default)]
struct Demand {
    /// How often its text would be written, up to 2.
    count: u8,
    /// Its last use.
    position: u32,
    /// A user is an operation, and not an assignment or a branch.
    is_operand: bool,
    /// A user may be fused or reordered.
    is_inexact: bool,
    /// It would be behind a `?`, `&&` or `||`.
    is_conditional: bool,
}

/// How many markers and how many effects come before a position.
#[derive(Clone, Copy, Default)]
struct Epoch {
    markers: u32,
    effects: u32,
}

/// What only the draft knows of a load.
pub(super) struct Loads<'l> {
    /// The matrix from which it takes a column can be named.
    pub is_of_whole_matrix: &'l dyn Fn(Value) -> bool,
    /// It stands for a call, and so cannot move.
    pub is_result: &'l dyn Fn(Value) -> bool,
}

impl Plan {
    pub fn new(module: &Module, profile: &Profile, keeps_appendix_a: bool, loads: &Loads<'_>) -> Self {
        let body = &module.body;
        let structure = Structure::of(body);
        let counted = if keeps_appendix_a { Counted::of(body) } else { Counted::default() };
        let headers = if keeps_appendix_a {
            loops::counted_headers(body, &counted)
        } else {
            loops::find_headers(module, profile)
        };
        let support = IdiomSupport {
            loads_matrix: &|load| {
                (loads.is_of_whole_matrix)(load)
                    && !path_to_matrix(body, load).iter().any(|&index| counted.is_spelled_in_full(index, load))
            },
            // Any other is no easier to read than its sum, and ES 1.00 has only square ones.
            builds_matrix: &|shape| shape.columns >= 3 && shape.columns == shape.rows,
            picks_lanes: false,
        };
        let idioms = if profile.has_matrix_products { Idioms::of(module, &support) } else { Idioms::default() };
        let forms = IdVec::filled(Form::Unused, body.len());
        let mut plan = Self { structure, forms, variables: Variables::default(), headers, counted, idioms };
        let demands = plan.choose_forms(module, profile, loads);
        plan.variables = Variables::new(body, &plan, profile, |value| demands[value].position);
        plan
    }

    /// What the text of a value is made from.
    pub fn operands(&self, body: &Body, value: Value) -> Operands {
        self.idioms.at(value).map_or_else(|| body.operands(value).into(), |idiom| idiom.operands(body))
    }

    pub fn counter(&self, top: Value) -> Option<Counter> {
        self.headers.get(&top)?.counter
    }

    /// The assignments to phis that come just before a marker or jump. Those of a loop's counter are left out.
    pub fn copies(&self, body: &Body, at: Value) -> Copies {
        let partner = self.structure.partner(at);
        let on_edge = |marker, edge: usize| body.phis_after(marker).map(move |phi| (phi, body.operands(phi)[edge]));
        let is_counter = |top, phi| self.counter(top).is_some_and(|counter| counter.phi == phi);
        match body[at].op {
            Op::Else => on_edge(partner, 0).collect(),
            Op::EndIf => on_edge(at, 1).collect(),
            Op::Loop => (on_edge(at, 0).filter(|&(phi, _)| !is_counter(at, phi)))
                .chain(on_edge(partner, 0).filter(|&(phi, _)| self.is_preset(body, at, phi)))
                .collect(),
            Op::Continue => {
                on_edge(partner, self.structure.edge(at)).filter(|&(phi, _)| !is_counter(partner, phi)).collect()
            }
            Op::Break => {
                let edge = self.structure.edge(at);
                let exit = on_edge(self.structure.partner(partner), edge);
                exit.filter(|&(phi, _)| edge > 0 || !self.is_preset(body, partner, phi)).collect()
            }
            _ => Copies::new(),
        }
    }

    /// Whether a phi after a loop gets, before the loop, the value that it has if the test ends it. The test then has
    /// nothing to assign, and fits in the header.
    fn is_preset(&self, body: &Body, top: Value, phi: Value) -> bool {
        let value = body.operands(phi)[0];
        self.headers.contains_key(&top) && (value < top || is_literal(body[value].op))
    }

    /// Visits what is read at an instruction, with the position of the read if it is not the instruction's own.
    fn for_each_read(&self, body: &Body, at: Value, mut visit: impl FnMut(Value, Option<u32>)) {
        let op = body[at].op;
        if let Some(idiom) = self.idioms.at(at) {
            return idiom.operands(body).into_iter().for_each(|operand| visit(operand, None));
        }
        // What is spelled from counters alone reads no other variable, and they last as long as their loops.
        if op != Op::Phi && self.counted.tested_by(at).is_none() {
            let (operands, path) = body.operands(at).split_at(body.operands(at).len() - body.path(at).len());
            let indices = path.iter().filter(|&&index| !self.counted.is_spelled_in_full(index, at));
            operands.iter().chain(indices).for_each(|&operand| visit(operand, None));
        }
        if !op.is_control() {
            return;
        }
        self.copies(body, at).into_iter().for_each(|(_, value)| visit(value, None));
        if op == Op::Loop
            && let Some(counter) = self.counter(at)
        {
            // The header comes after the other assignments.
            visit(body.operands(counter.phi)[0], Some(at.0 + 1));
        }
        if op == Op::EndLoop
            && let Some(counter) = self.counter(self.structure.partner(at))
        {
            visit(counter.phi, None);
            visit(counter.amount, None);
        }
    }

    fn choose_forms(&mut self, module: &Module, profile: &Profile, loads: &Loads<'_>) -> IdVec<Value, Demand> {
        let body = &module.body;
        let mut demands = self.count_uses(module);
        let mut epochs = Vec::with_capacity(body.len());
        let mut epoch = Epoch::default();
        let mut weights = IdVec::<Value, u32>::filled(0, body.len());
        for (value, inst) in body.insts() {
            epochs.push(epoch);
            epoch.markers += u32::from(inst.op.is_control());
            epoch.effects += u32::from(inst.op.has_effect());
            let demand = demands[value];
            let operands = if inst.op == Op::Phi { Operands::new() } else { self.operands(body, value) };
            let own = u32::from(!is_literal(inst.op));
            let weight = own + operands.iter().map(|&operand| weights[operand]).sum::<u32>();
            let is_named = body.source(value).variable.is_some() && demand.is_operand;
            let needs_precise = inst.flags.contains(InstFlags::EXACT) && demand.is_inexact;
            // With qualifiers, only a declaration lowers a precision.
            let lowers = profile.has_precision_qualifiers && inst.op == Op::Alu(Alu::Relax) && demand.is_operand;
            let is_held = demand.count > 1 || weight > MOST_WEIGHT || is_named || needs_precise || lowers;
            self.forms[value] = match inst.op {
                Op::Phi => Form::Held,
                op if demand.count == 0 && (op.is_control() || op.has_effect()) => Form::Statement,
                _ if demand.count == 0 => Form::Unused,
                _ if is_free(module, value) => Form::Nested,
                op if op.has_effect() || is_held || (loads.is_result)(value) => Form::Held,
                _ => Form::Nested,
            };
            weights[value] = if self.forms[value] == Form::Nested { weight } else { 0 };
        }

        for (value, inst) in body.insts().rev() {
            let (demand, here) = (demands[value], epochs[value.0 as usize]);
            if self.forms[value] == Form::Nested && !is_free(module, value) {
                let there = epochs[demand.position as usize];
                let is_stale = here.effects != there.effects && reads_writable_memory(module, value);
                if here.markers != there.markers || is_stale || demand.is_conditional && needs_neighbours(inst.op) {
                    self.forms[value] = Form::Held;
                }
            }
            let (position, is_conditional) = match self.forms[value] {
                Form::Unused => continue,
                Form::Nested => (demand.position, demand.is_conditional),
                Form::Held | Form::Statement => (value.0, false),
            };
            let short_circuits = inst.op == Op::Alu(Alu::Select)
                || matches!(inst.op, Op::Alu(Alu::And | Alu::Or)) && inst.ty.scalar == Scalar::Bool;
            self.for_each_read(body, value, |read, elsewhere| {
                let demand = &mut demands[read];
                demand.position = demand.position.max(elsewhere.unwrap_or(position));
                demand.is_conditional |= is_conditional || short_circuits;
            });
        }
        demands
    }

    fn count_uses(&self, module: &Module) -> IdVec<Value, Demand> {
        let body = &module.body;
        let mut demands = IdVec::filled(Demand::default(), body.len());
        for (value, inst) in body.insts().rev() {
            let own: Demand = demands[value];
            if own.count == 0 && !inst.op.is_control() && !inst.op.has_effect() {
                continue;
            }
            let copies = if is_free(module, value) { own.count } else { 1 };
            let is_assignment = inst.op.is_control() || matches!(inst.op, Op::Store(_));
            let is_idiom = self.idioms.at(value).is_some();
            self.for_each_read(body, value, |read, _| {
                let demand = &mut demands[read];
                let mentions = if is_idiom { 1 } else { mentions(body, value, read) };
                demand.count = (demand.count + copies * mentions).min(2);
                demand.is_operand |= !is_assignment && (inst.op != Op::Alu(Alu::Relax) || own.is_operand);
                demand.is_inexact |= is_assignment || !inst.flags.contains(InstFlags::EXACT);
            });
        }
        demands
    }
}

fn is_literal(op: Op) -> bool {
    matches!(op, Op::Constant(_) | Op::Undefined)
}

/// Whether a value is a literal, or an input or uniform at a fixed place.
fn is_invariant(module: &Module, value: Value) -> bool {
    let body = &module.body;
    match body[value].op {
        Op::Load(_) => {
            !reads_writable_memory(module, value)
                && body.operands(value).iter().all(|&index| is_literal(body[index].op))
        }
        op => is_literal(op),
    }
}

/// Whether a value is so cheap to spell that it never needs a variable.
fn is_free(module: &Module, value: Value) -> bool {
    match module.body[value].op {
        Op::Handle(_) => true,
        Op::Shuffle(_) => module.body.operands(value).len() == 1,
        _ => is_invariant(module, value),
    }
}

/// How often the text of `user` names `operand`: a constructor does for each run of its lanes.
fn mentions(body: &Body, user: Value, operand: Value) -> u8 {
    let (Op::Shuffle(shuffle), operands @ [_, _, ..]) = (body[user].op, body.operands(user)) else { return 1 };
    let is_from = |lane: u8| operands[shuffle.get(lane.into()).0] == operand;
    let continues_run = |lane: u8| lane > 0 && is_from(lane - 1) && body[operand].ty.lanes > 1;
    (0..body[user].ty.lanes).filter(|&lane| is_from(lane) && !continues_run(lane)).count() as u8
}

fn reads_writable_memory(module: &Module, value: Value) -> bool {
    match module.body[value].op {
        Op::Load(variable) => {
            let variable = &module.variables[variable];
            // An atomic counter is a uniform.
            !variable.storage.is_read_only() || module.types.contains_opaque(variable.ty)
        }
        Op::Texture(texture) => texture.kind == base::TextureKind::Load,
        _ => false,
    }
}

/// Whether it takes differences across the pixel quad, and so must not move into a branch.
fn needs_neighbours(op: Op) -> bool {
    matches!(op, Op::Derivative(_) | Op::Interpolate(..)) || matches!(op, Op::Texture(op) if op.uses_derivatives())
}
