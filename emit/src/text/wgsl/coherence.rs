//! Keeps the meaning of `coherent` and `volatile`, which WGSL lacks, or refuses the shader.
//!
//! They matter only where the shader loads what it also writes. Inside a workgroup, WGSL's barriers then do all that
//! GLSL's do. Between workgroups it has only atomics, with no order between them and anything else:
//!
//! | The shader | Becomes |
//! |---|---|
//! | Loads after a memory barrier, and can learn that another workgroup has passed one | A refusal |
//! | Waits in a loop for an integer to change, or has a `volatile` one | Atomic loads and stores |
//! | Waits for anything else | A refusal |

use base::{Barrier, MemoryAccess, Scalar, Storage, TextureKind, Value};
use nir::analysis::{Loops, Uses};
use nir::{Body, Module, Op, VariableId};
use rustc_hash::FxHashSet;

use crate::text::dependencies::dependencies;
use crate::text::draft::Draft;
use crate::text::usage::{Destination, Part};

/// An access to a coherent or volatile buffer or image.
#[derive(Clone, Copy)]
struct Access {
    at: Value,
    variable: VariableId,
    part: Part,
    is_volatile: bool,
    is_image: bool,
}

impl Access {
    fn at(module: &Module, at: Value) -> Option<Self> {
        let body = &module.body;
        let (access, is_image) = match body[at].op {
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => (at, false),
            Op::Texture(texture) if texture.kind != TextureKind::Size => (body.operands(at)[0], true),
            _ => return None,
        };
        let (variable, _) = body[access].op.access()?;
        let Destination { part, memory, .. } = Destination::of(module, variable, body.path(access));
        let is_volatile = memory.contains(MemoryAccess::VOLATILE);
        (is_volatile || memory.contains(MemoryAccess::COHERENT)).then_some(Self {
            at,
            variable,
            part,
            is_volatile,
            is_image,
        })
    }

    fn is_ordered_by(&self, barrier: Barrier) -> bool {
        barrier == Barrier::Memory || barrier == if self.is_image { Barrier::Image } else { Barrier::Buffer }
    }
}

pub(super) fn keep_or_refuse(draft: &mut Draft) {
    let module = draft.module;
    let body = &module.body;
    let accesses = body.values().filter_map(|value| Access::at(module, value));
    let (writes, mut loads): (Vec<_>, Vec<_>) = accesses.partition(|access| body[access.at].op.has_effect());
    let written: FxHashSet<_> = writes.iter().map(|write| (write.variable, write.part)).collect();
    loads.retain(|load| written.contains(&(load.variable, load.part)));
    if loads.is_empty() {
        return;
    }

    let loops = Loops::of(body);
    let places = Places::of(body);
    let steers_a_loop = dependencies(body, body.values().filter(|&value| loops.is_steering(value)));
    let is_awaited = |load: &Access| steers_a_loop[load.at] && places.is_repeated[load.at.0 as usize];
    // A `barrier()` tells only of its own workgroup, and without one a memory barrier must be meant for others.
    let hears_from_other_groups = loads.iter().any(is_awaited)
        || reads_atomic_result(module)
        || !draft.usage.barriers.contains(&Barrier::Execution);
    for load in &loads {
        let is_atomic = draft.usage.atomic_parts.contains(&load.part);
        let is_after_barrier =
            places.barriers.iter().any(|&(barrier, from)| load.is_ordered_by(barrier) && from < load.at);
        let can_be_atomic = !load.is_image && matches!(body[load.at].ty.scalar, Scalar::I32 | Scalar::U32);
        draft.point_at(body.source(load.at).span);
        if is_after_barrier && hears_from_other_groups {
            draft.refuse("a memory barrier that orders `coherent` or `volatile` memory beyond one workgroup");
        } else if can_be_atomic && (load.is_volatile || is_awaited(load)) {
            draft.usage.atomic_parts.insert(load.part);
        } else if is_awaited(load) && !is_atomic {
            draft.refuse("a loop that waits for `coherent` or `volatile` memory, unless for an integer in a buffer");
        }
    }
}

/// Whether anything depends on an atomic operation in a buffer.
fn reads_atomic_result(module: &Module) -> bool {
    let uses = Uses::of(&module.body);
    module.body.insts().any(|(value, inst)| {
        matches!(inst.op, Op::Atomic(variable, _) if module.variables[variable].storage == Storage::Buffer)
            && !uses.of_value(value).is_empty()
    })
}

/// What follows from where the instructions stand.
struct Places {
    /// For each instruction, whether it is in a loop and has the same operands in every round.
    is_repeated: Vec<bool>,
    /// Each kind of barrier, with the first instruction that may run after one.
    barriers: Vec<(Barrier, Value)>,
}

impl Places {
    fn of(body: &Body) -> Self {
        let mut places = Self { is_repeated: Vec::with_capacity(body.len()), barriers: Vec::new() };
        // For each instruction, the last phi or write that it depends on.
        let mut changes_at: Vec<Value> = Vec::with_capacity(body.len());
        let mut open = Vec::new();
        for (value, inst) in body.insts() {
            match inst.op {
                Op::Loop => open.push(value),
                Op::EndLoop => _ = open.pop(),
                Op::Barrier(barrier) if places.barriers.iter().all(|known| known.0 != barrier) => {
                    places.barriers.push((barrier, open.first().copied().unwrap_or(value)));
                }
                _ => {}
            }
            let latest = match inst.op == Op::Phi || inst.op.has_effect() {
                true => value,
                false => {
                    body.operands(value).iter().map(|operand| changes_at[operand.0 as usize]).max().unwrap_or(Value(0))
                }
            };
            changes_at.push(latest);
            places.is_repeated.push(open.last().is_some_and(|&top| latest <= top));
        }
        places
    }
}
