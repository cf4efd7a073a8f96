//! How a target writes types and declarations. The defaults are C's.

use base::{Scalar, Shape, VectorType};

use super::draft::{Draft, Members};
use super::expr::Expr;

/// A type, as the text before a declared name and the text after it.
pub struct TypeText {
    pub base: String,
    /// Such as `[2][3]`.
    pub lengths: String,
}

impl<T: Into<String>> From<T> for TypeText {
    fn from(base: T) -> Self {
        Self { base: base.into(), lengths: String::new() }
    }
}

/// A specialisation constant that is to be declared.
pub struct SpecConstant<'c> {
    pub id: u32,
    pub name: &'c str,
    pub ty: &'c str,
    pub default: &'c Expr,
}

pub trait Syntax: Sync {
    /// It is not asked for a type that the profile says the target lacks.
    fn scalar_name(&self, scalar: Scalar) -> &'static str;

    /// A vector or matrix. An index must pick what GLSL calls a column.
    fn shape_name(&self, shape: Shape) -> String {
        let scalar = self.scalar_name(shape.scalar);
        if shape.is_matrix() {
            format!("{scalar}{}x{}", shape.columns, shape.rows)
        } else {
            format!("{scalar}{}", shape.rows)
        }
    }

    /// `length` is `None` for a runtime array.
    fn array_of(&self, element: TypeText, length: Option<&str>) -> TypeText {
        TypeText { lengths: format!("[{}]{}", length.unwrap_or(""), element.lengths), ..element }
    }

    /// A member, a parameter, or a variable without its keyword.
    fn declaration(&self, name: &str, ty: &TypeText) -> String {
        format!("{} {name}{}", ty.base, ty.lengths)
    }

    /// A local variable.
    fn variable(&self, name: &str, ty: &TypeText) -> String {
        self.declaration(name, ty)
    }

    /// A local that is assigned only where it is declared. `ty` spells its type, if that is needed.
    fn constant(&self, name: &str, ty: &dyn Fn() -> TypeText) -> String {
        self.declaration(name, &ty())
    }

    fn function_header(&self, name: &str, parameters: &str, result: &str) -> String {
        format!("{result} {name}({parameters})")
    }

    /// What follows each member of a struct, and what follows its closing brace.
    fn struct_punctuation(&self) -> (&'static str, &'static str) {
        (";", ";")
    }

    /// The whole declaration, or a refusal.
    fn spec_constant(&self, draft: &mut Draft, constant: &SpecConstant) -> String;

    /// An infinity or a NaN, at 32 bits.
    fn non_finite(&self, draft: &mut Draft, float: f32) -> Expr;

    /// `None` if a qualifier asks for a buffer's layout, so that the types need not bring it about.
    fn buffer_layout(&self) -> Option<&dyn BufferLayout> {
        None
    }

    /// The type of a scalar that atomic operations work on.
    fn atomic_type(&self, scalar: Scalar) -> String {
        self.scalar_name(scalar).into()
    }
}

/// How a target lays out the members of a buffer by itself, and how to make it leave a gap.
pub trait BufferLayout {
    /// An alignment that every compiler of the language gives a member of this shape.
    fn least_alignment(&self, shape: Shape) -> u32;

    /// Fills the struct up to the offset `to`.
    fn pad(&self, draft: &Draft, members: &mut Members, to: u32);

    /// Whether three lanes take the room of four in an array or matrix.
    fn pads_three_lanes(&self) -> bool {
        true
    }

    /// Whether a member of this type needs the packed variant, so that another can follow it closely.
    fn needs_packing(&self, _ty: VectorType) -> bool {
        false
    }

    /// Whether a matrix is declared as an array of its vectors.
    fn stores_matrices_as_arrays(&self) -> bool {
        false
    }
}

/// The alignment of a vector whose size is rounded up to a power of two. A matrix has at least that of its scalars.
pub fn natural_alignment(shape: Shape) -> u32 {
    let lanes = if shape.is_matrix() { 1 } else { shape.rows.next_power_of_two() };
    shape.scalar.bits() / 8 * u32::from(lanes)
}
