//! Counts for one shader, in the manner of Mesa's shader-db.

use base::{Alu, IdVec, Scalar, Signature, Stage, Storage, Value, VectorType};
use nir::{Body, Module, Op, Structure};

/// Counts of a shader's work. An operation is one lane of a simple instruction: a `vec3` product is 3, and a `vec3` dot
/// product 6. Each instruction counts once, however often a loop runs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Operations on 16-bit floats.
    pub float16: u64,
    /// Operations on 32-bit floats.
    pub float32: u64,
    /// Operations on 16-bit integers.
    pub int16: u64,
    /// Operations on 32-bit integers.
    pub int32: u64,
    /// Lanes that change width between two operations.
    pub conversions: u64,
    /// Lanes that change width as they are loaded, sampled or stored, which mobile GPUs do for nothing.
    pub free_conversions: u64,
    /// Samples, gathers and fetches.
    pub texture_samples: u64,
    /// Loops that were not unrolled.
    pub loops: u64,
    /// The most 32-bit registers that are live at once. Each holds two 16-bit lanes.
    pub peak_registers: u64,
    /// 32-bit components that it takes from the stage before it, for each vertex. Each holds two 16-bit lanes.
    pub varying_inputs: u64,
    /// Those that it gives to the next stage.
    pub varying_outputs: u64,
}

/// What an instruction costs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    Arithmetic { scalar: Scalar, operations: u64 },
    Conversion { lanes: u64 },
    Sample,
}

/// The type of the numbers that an instruction works on.
fn operation_type(body: &Body, value: Value) -> VectorType {
    match body[value].op {
        Op::Alu(op) if !matches!(op.signature(), Signature::Select | Signature::Conversion) => {
            body[body.operands(value)[0]].ty
        }
        _ => body[value].ty,
    }
}

pub(crate) fn work_of(body: &Body, value: Value) -> Option<Work> {
    let VectorType { scalar, lanes } = operation_type(body, value);
    let cost = match body[value].op {
        Op::Alu(Alu::Narrow | Alu::Widen | Alu::Convert)
            if body[body.operands(value)[0]].ty.scalar.wide() == scalar.wide() =>
        {
            return Some(Work::Conversion { lanes: lanes.into() });
        }
        Op::Texture(texture) => {
            return (!texture.kind.is_query() && !body[value].op.has_effect()).then_some(Work::Sample);
        }
        Op::Alu(op) if scalar != Scalar::Bool => op.cost(),
        Op::Derivative(_) => 1,
        _ => return None,
    };
    Some(Work::Arithmetic { scalar, operations: u64::from(cost) * u64::from(lanes) })
}

/// Says of a conversion whether it is part of a load, a sample or a store.
fn free_conversions(body: &Body, is_move: fn(Op) -> bool) -> impl Fn(Value) -> bool {
    let mut is_computed_with = IdVec::<Value, bool>::filled(false, body.len());
    for (user, inst) in body.insts().rev() {
        let only_stores = matches!(inst.op, Op::Store(_)) || is_move(inst.op) && !is_computed_with[user];
        body.operands(user).iter().for_each(|&operand| is_computed_with[operand] |= !only_stores);
    }
    let mut is_loaded = IdVec::<Value, bool>::with_capacity(body.len());
    for (value, inst) in body.insts() {
        let moves_loaded = is_move(inst.op) && body.operands(value).iter().all(|&operand| is_loaded[operand]);
        is_loaded.push(
            moves_loaded || matches!(inst.op, Op::Load(_) | Op::Interpolate(..) | Op::Texture(_) | Op::Constant(_)),
        );
    }
    move |value| body.operands(value).iter().all(|&operand| is_loaded[operand]) || !is_computed_with[value]
}

/// The float work of a shader: 2 for a 32-bit operation, and 1 for a 16-bit one or a conversion between operations.
/// What is in a loop counts four times, for up to three levels.
pub fn float_work(body: &Body) -> u64 {
    // A phone stores a mediump input or output in 16 bits, so it converts once where this code does twice.
    let is_free = free_conversions(body, |op| matches!(op, Op::Shuffle(_) | Op::Alu(Alu::Narrow | Alu::Widen)));
    let cost = |value: Value| match work_of(body, value) {
        Some(Work::Arithmetic { scalar: Scalar::F32, operations }) => 2 * operations,
        Some(Work::Arithmetic { scalar: Scalar::F16, operations }) => operations,
        Some(Work::Conversion { lanes }) if body[value].ty.scalar.is_float() && !is_free(value) => lanes,
        _ => 0,
    };
    body.values().zip(body.loop_depths()).map(|(value, depth)| cost(value) << (2 * depth.min(3))).sum()
}

impl Stats {
    #[doc(hidden)]
    pub fn of(module: &Module) -> Self {
        let body = &module.body;
        let mut stats = Self {
            peak_registers: peak_half_registers(module).div_ceil(2),
            varying_inputs: varying_components(module, Storage::Input),
            varying_outputs: varying_components(module, Storage::Output),
            ..Self::default()
        };
        let is_free = free_conversions(body, |op| matches!(op, Op::Shuffle(_)));
        for value in body.values() {
            stats.loops += u64::from(body[value].op == Op::Loop);
            match work_of(body, value) {
                Some(Work::Arithmetic { scalar: Scalar::F16, operations }) => stats.float16 += operations,
                Some(Work::Arithmetic { scalar: Scalar::F32, operations }) => stats.float32 += operations,
                Some(Work::Arithmetic { scalar: Scalar::I16 | Scalar::U16, operations }) => stats.int16 += operations,
                Some(Work::Arithmetic { operations, .. }) => stats.int32 += operations,
                Some(Work::Conversion { lanes }) if is_free(value) => stats.free_conversions += lanes,
                Some(Work::Conversion { lanes }) => stats.conversions += lanes,
                Some(Work::Sample) => stats.texture_samples += 1,
                None => {}
            }
        }
        stats
    }

    /// Each count, by its name in JSON.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        [
            ("float16", self.float16),
            ("float32", self.float32),
            ("int16", self.int16),
            ("int32", self.int32),
            ("conversions", self.conversions),
            ("free_conversions", self.free_conversions),
            ("texture_samples", self.texture_samples),
            ("loops", self.loops),
            ("peak_registers", self.peak_registers),
            ("varying_inputs", self.varying_inputs),
            ("varying_outputs", self.varying_outputs),
        ]
        .into_iter()
    }
}

/// Builtins, attributes and colours are no varyings.
fn varying_components(module: &Module, storage: Storage) -> u64 {
    if matches!((module.language.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    {
        return 0;
    }
    let mut components = 0;
    for variable in
        module.variables.iter().filter(|it| it.storage == storage && (it.is_used || storage == Storage::Output))
    {
        module.types.for_each_leaf(module.vertex_type(variable), &variable.qualifiers, &mut |ty, qualifiers| {
            let halves = if qualifiers.system.is_none() { halves_of(ty.scalar) * u64::from(ty.lanes) } else { 0 };
            components += halves.div_ceil(2);
        });
    }
    components
}

fn halves_of(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Bool => 0,
        _ => u64::from(scalar.bits() / 16),
    }
}

/// A lane lives from its instruction to its last use, in program order. Constants and shuffles take no register.
fn peak_half_registers(module: &Module) -> u64 {
    let (body, structure) = (&module.body, Structure::of(&module.body));
    let mut last_uses = IdVec::<Value, [Value; 4]>::filled([Value(0); 4], body.len());
    let mut open_loops = Vec::new();
    for (user, inst) in body.insts() {
        match inst.op {
            Op::Loop => open_loops.push(user),
            Op::EndLoop => _ = open_loops.pop(),
            Op::Shuffle(_) => continue,
            _ => {}
        }
        let is_loop_phi = body.is_loop_phi(user);
        for (position, &operand) in body.operands(user).iter().enumerate() {
            for lane in 0..body[operand].ty.lanes.into() {
                let (source, lane) = match body[operand].op {
                    Op::Shuffle(shuffle) => (body.operands(operand)[shuffle.get(lane).0], shuffle.get(lane).1.into()),
                    _ => (operand, lane),
                };
                // What a loop needs from outside lives through all its rounds.
                let outermost = open_loops.get(open_loops.partition_point(|&start| start < source));
                let end = match (is_loop_phi, position) {
                    (true, 0) if outermost == open_loops.last() => None,
                    (true, _) => outermost.or(open_loops.last()),
                    _ => outermost,
                };
                last_uses[source][lane] =
                    last_uses[source][lane].max(end.map_or(user, |&start| structure.partner(start)));
            }
        }
    }
    let (mut freed, mut live, mut peak) = (IdVec::<Value, u64>::filled(0, body.len()), 0, 0);
    let mut is_accessed = IdVec::filled(false, module.variables.len());
    for (value, inst) in body.insts() {
        live -= freed[value];
        for &last_use in last_uses[value].iter().filter(|&&last_use| last_use > value) {
            let halves = if matches!(inst.op, Op::Constant(_) | Op::Undefined) { 0 } else { halves_of(inst.ty.scalar) };
            live += halves;
            freed[last_use] += halves;
        }
        peak = peak.max(live);
        inst.op.access().into_iter().for_each(|(variable, _)| is_accessed[variable] = true);
    }
    let arrays = module
        .variables
        .entries()
        .filter(|&(id, it)| is_accessed[id] && it.storage.is_private() && it.initializer.is_none());
    let size =
        |ty| module.types.scalar_count(ty) * module.types.innermost(ty).shape().map_or(2, |it| halves_of(it.scalar));
    peak + arrays.map(|(_, array)| size(array.ty)).sum::<u64>()
}
