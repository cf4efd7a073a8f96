//! Which values are the same in every invocation of a draw.

use base::{IdVec, Storage, TextureKind, Value};

use crate::{Module, Op};

pub struct Uniformity(IdVec<Value, bool>);

impl Uniformity {
    pub fn of(module: &Module) -> Self {
        let body = &module.body;
        let mut is_uniform = IdVec::<Value, bool>::with_capacity(body.len());
        let mut open_conditions = Vec::new();
        // Whether all invocations come to the latest marker by the same edge.
        let mut arrive_together = false;
        for (value, inst) in body.insts() {
            let operands = body.operands(value);
            let reads_uniforms = operands.iter().all(|&operand| operand < value && is_uniform[operand]);
            match inst.op {
                Op::If => open_conditions.push(reads_uniforms),
                Op::EndIf => arrive_together = open_conditions.pop() == Some(true),
                Op::Loop | Op::EndLoop => arrive_together = false,
                _ => {}
            }
            let passes_on = match inst.op {
                Op::Constant(_) | Op::Undefined | Op::Alu(_) | Op::Shuffle(_) => true,
                Op::Handle(_) | Op::ArrayLength(_) => true,
                Op::Phi => arrive_together,
                Op::Load(variable) => {
                    let variable = &module.variables[variable];
                    let is_counter = module.types.innermost(variable.ty).opaque().is_some();
                    let is_table = variable.initializer.is_some();
                    is_table || variable.storage.is_read_only() && variable.storage != Storage::Input && !is_counter
                }
                Op::Texture(texture) => !inst.op.has_effect() && texture.kind != TextureKind::Load,
                _ => false,
            };
            is_uniform.push(passes_on && reads_uniforms);
        }
        Self(is_uniform)
    }

    /// Whether it follows from constants, uniforms and textures alone. What a loop carries never counts.
    #[inline]
    pub fn is_uniform(&self, value: Value) -> bool {
        self.0[value]
    }
}
