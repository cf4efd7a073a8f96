//! Scalar, vector and matrix types.

use std::fmt;

use crate::{Scalar, VectorType};

/// A scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The type of each number.
    pub scalar: Scalar,
    /// The lanes of a vector, or of one column.
    pub rows: u8,
    /// 1 unless this is a matrix.
    pub columns: u8,
}

impl Shape {
    pub const fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub const fn is_vector(self) -> bool {
        self.rows > 1 && self.columns == 1
    }

    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub const fn column(self) -> VectorType {
        VectorType::new(self.scalar, self.rows)
    }

    pub const fn scalar_count(self) -> usize {
        self.rows as usize * self.columns as usize
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

/// The GLSL spelling.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, prefix) = match self.scalar {
            Scalar::Bool => ("bool", "b"),
            Scalar::I8 => ("int8_t", "i8"),
            Scalar::U8 => ("uint8_t", "u8"),
            Scalar::I16 => ("int16_t", "i16"),
            Scalar::U16 => ("uint16_t", "u16"),
            Scalar::F16 => ("float16_t", "f16"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::F32 => ("float", ""),
        };
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(scalar),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{prefix}mat{rows}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}
