//! The operators that evaluate all their operands.

use crate::named_enum;

named_enum! {
    pub enum UnaryOp {
        Plus = "+",
        Negate = "-",
        LogicalNot = "!",
        BitNot = "~",
    }
}

named_enum! {
    pub enum BinaryOp {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        BitAnd = "&",
        BitOr = "|",
        BitXor = "^",
        LogicalXor = "^^",
        Less = "<",
        Greater = ">",
        LessEqual = "<=",
        GreaterEqual = ">=",
        Equal = "==",
        NotEqual = "!=",
    }
}
