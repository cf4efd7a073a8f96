//! `debugPrintfEXT`, the only use of a string.

use base::{Code, Scalar, Span, Type};
use syntax::ast::{self, Symbol};

use super::Checker;
use crate::tree::{Expr, ExprKind};

/// The bytes between the quotes. Any escape but these three stands for the character after the backslash.
fn unquoted(spelling: &str) -> Vec<u8> {
    let mut rest = spelling.as_bytes()[1..spelling.len() - 1].iter().copied();
    let next = || match rest.next()? {
        b'\\' => rest.next().map(|letter| match letter {
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            other => other,
        }),
        byte => Some(byte),
    };
    std::iter::from_fn(next).take_while(|&byte| byte != 0).collect()
}

impl<'a> Checker<'a, '_> {
    /// The call's first arguments are `uvec4` constants that hold the format, up to the one with its closing NUL.
    pub(super) fn print(
        &mut self,
        format: Symbol,
        values: &'a [&'a ast::Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let mut bytes = unquoted(self.unit.name(format));
        bytes.resize((bytes.len() + 1).next_multiple_of(16), 0);
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let piece = |lanes| self.node(ExprKind::Literal, Type::vector(Scalar::U32, 4), span, Some(self.keep(lanes)));
        let mut arguments: Vec<_> = words.chunks(4).map(piece).collect();
        for value in values {
            let value = self.value(value)?;
            if value.ty.as_vector().is_none() && !self.types.is_64_bit(value.ty) {
                let message = format!("only a scalar or a vector can be printed, not {}", self.show(value.ty));
                return self.error(Code::Call, value.span, message).fail();
            }
            arguments.push(value);
        }
        let call =
            ExprKind::Builtin(&builtins::overloads("debugPrintfEXT")[0], self.arena.alloc_slice_copy(&arguments));
        Some(self.node(call, Type::Void, span, None))
    }
}
