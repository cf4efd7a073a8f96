//! `GL_EXT_buffer_reference`. A reference is a 64-bit value. What it refers to is a buffer variable that has a block at
//! every address, so that `reference.member` is `blocks[address].member`.

use base::{ArrayLength, BinaryOp, BufferRules, Code, Scalar, Span, Storage, StructId, Type, feature};
use syntax::ast::{self, Identifier};

use super::Checker;
use super::blocks::Header;
use super::scope::Entity;
use super::variables::VariableFacts;
use crate::tree::{Expr, ExprKind, VariableId};

/// Without `buffer_reference_align`.
pub(super) const DEFAULT_ALIGNMENT: u32 = 16;

/// The blocks of a reference type, once it is defined.
pub(super) type Referent = Option<VariableId>;

impl<'a> Checker<'a, '_> {
    pub(super) fn is_reference(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(id) if self.referents.contains_key(&id))
    }

    /// The type is declared before its members, which may refer to it.
    pub(super) fn declare_reference(&mut self, name: Identifier) -> StructId {
        if let Some(Entity::Struct(id)) = self.scopes.get(name.symbol).map(|binding| binding.entity)
            && self.referents.get(&id) == Some(&None)
        {
            return id;
        }
        let id = self.add_64_bit_type(self.name(name), name.span);
        self.referents.insert(id, None);
        self.declare(name, Entity::Struct(id));
        id
    }

    pub(super) fn define_reference(
        &mut self,
        block: &'a ast::Block<'a>,
        header: &Header,
        alignment: u32,
    ) -> Option<()> {
        let (reference, span) = (self.declare_reference(block.name), block.name.span);
        if let Some(instance) = block.instance {
            let message = "a `buffer_reference` block declares a type, so it cannot have an instance name";
            self.error(Code::Block, instance.name.span, message);
        }
        let id = self.block_type(block, header)?;
        self.check_offsets(id, Storage::Buffer);
        let ty = self.types.array(Type::Struct(id), ArrayLength::Runtime);
        let mut qualifiers = header.qualifiers;
        qualifiers.layout = base::Layout { align: Some(alignment), ..Default::default() };
        let name = self.name(block.name);
        let blocks = self.add_variable(name, ty, Storage::Buffer, qualifiers, span, VariableFacts::default());
        self.referents.insert(reference, Some(blocks));
        Some(())
    }

    fn referent(&mut self, reference: &Expr<'a>) -> Option<(VariableId, Type)> {
        let Type::Struct(id) = reference.ty else { return None };
        let Some(blocks) = self.referents[&id] else {
            let message = format!("the members of {} are not declared yet", self.show(reference.ty));
            return self.error(Code::Member, reference.span, message).fail();
        };
        Some((blocks, self.types.innermost(self.variables[blocks].ty)))
    }

    pub(super) fn dereference(&mut self, reference: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        let ((blocks, block), span) = (self.referent(reference)?, reference.span);
        let address = self.read(reference).and_then(|reference| self.halves_of(reference, Scalar::U32))?;
        let blocks = self.variable_value(blocks, span)?;
        Some(self.node(ExprKind::Index(blocks, address), block, span, None))
    }

    /// How far apart neighbouring blocks lie, for `GL_EXT_buffer_reference2`.
    fn reference_stride(&mut self, reference: &Expr<'a>, span: Span) -> Option<&'a Expr<'a>> {
        self.require(feature::REFERENCE_ARITHMETIC, span, "arithmetic on a reference")?;
        let (blocks, block @ Type::Struct(id)) = self.referent(reference)? else { return None };
        if self.types[id]
            .members
            .last()
            .is_some_and(|it| matches!(self.as_array(it.ty), Some((_, ArrayLength::Runtime))))
        {
            let message =
                format!("{} ends in an array without a size, so it has no arithmetic", self.show(reference.ty));
            return self.error(Code::Operator, span, message).fail();
        }
        let size = u64::from(BufferRules::of(&self.types, block, Storage::Buffer).block_size(&self.types, id));
        let stride = size.next_multiple_of(self.variables[blocks].qualifiers.layout.align?.into());
        Some(self.long_literal(true, stride, span))
    }

    /// The bytes that `count` blocks take, as a value of the reference's own type.
    pub(super) fn reference_step(
        &mut self,
        reference: &Expr<'a>,
        count: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let stride = self.reference_stride(reference, span)?;
        let Some(bytes) = self.long_binary(BinaryOp::Multiply, count, stride, span) else {
            let message = format!("a reference moves by an integer, not by {}", self.show(count.ty));
            return self.error(Code::Operator, count.span, message).fail();
        };
        Some(self.long_from(bytes, reference.ty, span))
    }

    /// `+` or `-`, where at least one operand is a reference.
    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        if op == BinaryOp::Subtract && left.ty == right.ty {
            let stride = self.reference_stride(left, span)?;
            let (left, right) = (self.long_from(left, stride.ty, span), self.long_from(right, stride.ty, span));
            let bytes = self.long_binary(op, left, right, span)?;
            return self.long_binary(BinaryOp::Divide, bytes, stride, span);
        }
        let (reference, count) = match self.is_reference(left.ty) {
            true => (left, right),
            false if op == BinaryOp::Add => (right, left),
            false => return self.wrong_operands(op, (left, right), span),
        };
        let bytes = self.reference_step(reference, count, span)?;
        let (left, right) = if self.is_reference(left.ty) { (left, bytes) } else { (bytes, right) };
        Some(self.node(ExprKind::Binary(op, left, right), reference.ty, span, None))
    }
}
