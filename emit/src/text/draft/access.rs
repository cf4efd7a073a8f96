//! How the body reaches each variable: all that an interface writer tells the walker.

use base::{AtomicOp, VectorType};

use super::{Draft, Home};
use crate::text::expr::Expr;

#[derive(Clone, Default)]
pub struct Access {
    /// Empty for a block without an instance name.
    pub root: Expr,
    pub home: Home,
    /// For an input or output that has been taken apart: each scalar, vector and column.
    pub leaves: Vec<Expr>,
    /// For an array of resources that has been taken apart: each of them.
    pub elements: Vec<Expr>,
    /// The sampler of a combined image sampler that has been split.
    pub sampler: Option<Expr>,
    /// The sampler of each of the `elements`.
    pub element_samplers: Vec<Expr>,
    /// For a buffer that is addressed by the byte: how to read and write it.
    pub bytes: Option<&'static dyn ByteBuffer>,
    /// For a buffer whose size the application supplies: that size.
    pub byte_count: Option<Expr>,
    /// It is an array of pointers to buffers.
    pub holds_pointers: bool,
}

/// The place of a scalar, vector or runtime array in a buffer.
pub struct Address {
    /// The buffer, or its [`Access::byte_count`].
    pub buffer: Expr,
    /// The part of the offset that is known only at run time.
    pub indexed: Option<Expr>,
    pub constant: u32,
    /// The bytes from one lane of a vector to the next, or from one element of an array.
    pub stride: u32,
}

impl Address {
    pub fn of_lane(&self, lane: u8) -> Expr {
        let constant = self.constant.wrapping_add(self.stride * u32::from(lane));
        let literal = Expr::literal(format!("{constant}u"), VectorType::U32, constant.into());
        match &self.indexed {
            Some(indexed) if constant == 0 => indexed.clone(),
            Some(indexed) => indexed.infix("+", &literal),
            None => literal,
        }
    }

    /// Whether a value here is 32-bit words with no gaps, which one operation can move.
    pub fn holds_adjacent_words(&self, ty: VectorType) -> bool {
        self.stride == 4 && !ty.scalar.is_16_bit()
    }
}

/// The operations on a buffer that is addressed by the byte.
pub trait ByteBuffer {
    fn load(&self, draft: &mut Draft, address: &Address, ty: VectorType) -> Expr;

    fn store(&self, draft: &mut Draft, address: &Address, value: Expr);

    /// Gives the old value as a `uint`. The last of the `arguments` is the data, and any before it the comparand.
    fn atomic(&self, draft: &mut Draft, address: &Address, op: AtomicOp, arguments: &[Expr]) -> Expr;

    /// The size in bytes.
    fn size(&self, draft: &mut Draft, buffer: &Expr) -> Expr;
}
