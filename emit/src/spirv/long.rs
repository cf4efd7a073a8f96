//! 64-bit integers and addresses. In memory and between instructions they are pairs of words.

use base::{BinaryOp, BufferRules, LongKind, LongOp, Type, Value, VectorType};
use nir::VariableId;
use spirv::{Capability, MemoryAccess, Op as Spv, StorageClass};

use super::{Emitter, Id};

fn opcode(LongOp { kind, is_signed }: LongOp) -> Spv {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    match kind {
        LongKind::FromFloat => by_sign(Spv::ConvertFToS, Spv::ConvertFToU),
        LongKind::ToFloat => by_sign(Spv::ConvertSToF, Spv::ConvertUToF),
        LongKind::Binary(op) => match op {
            BinaryOp::Add => Spv::IAdd,
            BinaryOp::Subtract => Spv::ISub,
            BinaryOp::Multiply => Spv::IMul,
            BinaryOp::Divide => by_sign(Spv::SDiv, Spv::UDiv),
            BinaryOp::Remainder => by_sign(Spv::SRem, Spv::UMod),
            BinaryOp::ShiftLeft => Spv::ShiftLeftLogical,
            BinaryOp::ShiftRight => by_sign(Spv::ShiftRightArithmetic, Spv::ShiftRightLogical),
            BinaryOp::BitAnd => Spv::BitwiseAnd,
            BinaryOp::BitOr => Spv::BitwiseOr,
            BinaryOp::BitXor | BinaryOp::LogicalXor => Spv::BitwiseXor,
            BinaryOp::Less => by_sign(Spv::SLessThan, Spv::ULessThan),
            BinaryOp::Greater => by_sign(Spv::SGreaterThan, Spv::UGreaterThan),
            BinaryOp::LessEqual => by_sign(Spv::SLessThanEqual, Spv::ULessThanEqual),
            BinaryOp::GreaterEqual => by_sign(Spv::SGreaterThanEqual, Spv::UGreaterThanEqual),
            BinaryOp::Equal => Spv::IEqual,
            BinaryOp::NotEqual => Spv::INotEqual,
        },
    }
}

impl Emitter<'_> {
    pub(super) fn long(&mut self, op: LongOp, ty: VectorType, operands: &[Value]) -> Id {
        self.out.require(Capability::Int64);
        let long = self.out.unique_type(Spv::TypeInt, &[64, 0]);
        let mut ids = [0; 2];
        for (id, &operand) in ids.iter_mut().zip(operands) {
            *id = self.id(operand);
            if self.body[operand].ty == VectorType::LONG {
                *id = self.out.emit(Spv::Bitcast, long, &[*id]);
            }
        }
        if ty != VectorType::LONG {
            return self.out.compute(opcode(op), ty, &ids[..operands.len()]);
        }
        let result = self.out.emit(opcode(op), long, &ids[..operands.len()]);
        self.out.compute(Spv::Bitcast, ty, &[result])
    }

    /// `path` without its last step, if that only enters a 64-bit value, whose type here is just the pair.
    pub(super) fn without_step_into_halves<'p>(&self, variable: VariableId, path: &'p [Value]) -> &'p [Value] {
        let (types, outer) = (&self.module.types, &path[..path.len().saturating_sub(1)]);
        let child = |ty, &step| types.child(ty, self.constant_index(step).unwrap_or(0));
        let parent = outer.iter().try_fold(self.module.variables[variable].ty, child);
        if parent.is_some_and(|ty| types.is_64_bit(ty)) { outer } else { path }
    }

    /// A pointer to the block of a referenced variable that lies at `address`.
    pub(super) fn block_at(&mut self, variable: VariableId, address: Value) -> Id {
        let variable = &self.module.variables[variable];
        self.out.require(Capability::PhysicalStorageBufferAddresses);
        let block = self.type_id(self.module.types.innermost(variable.ty), self.home(variable));
        let declare = || self.out.new_type(Spv::TypePointer, &[StorageClass::PhysicalStorageBuffer as u32, block]);
        let pointer = *self.types.addresses.entry(block).or_insert_with(declare);
        let address = self.id(address);
        self.out.emit(Spv::Bitcast, pointer, &[address])
    }

    /// What a load or store through an address must say of its alignment.
    pub(super) fn alignment_operands(&mut self, variable: VariableId, path: &[Value]) -> Option<[u32; 2]> {
        let (types, variable) = (&self.module.types, &self.module.variables[variable]);
        // Every offset and stride on the way leaves its lowest bit here.
        let mut bits = variable.qualifiers.reference_alignment(variable.storage)?;
        let (mut ty, mut rules) = (types.innermost(variable.ty), BufferRules::of(types, variable.ty, variable.storage));
        for &step in &path[1..] {
            let index = self.constant_index(step);
            let child = types.child(ty, index.unwrap_or(0))?;
            bits |= match ty {
                Type::Struct(id) => {
                    let offset = self.types.layouts.member_offset(types, rules, id, index?);
                    rules = rules.inside(&types[id].members[index? as usize]);
                    offset
                }
                Type::Array(_) => self.types.layouts.array_stride(types, rules, child).wrapping_mul(index.unwrap_or(1)),
                _ => ty.shape()?.scalar.bits() / 8,
            };
            ty = child;
        }
        Some([MemoryAccess::ALIGNED.bits(), (1 << bits.trailing_zeros()).max(ty.shape()?.scalar.bits() / 8)])
    }
}
