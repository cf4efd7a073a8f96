//! What the shared code needs to know of a target. Each target's folder has its row.

use std::fmt::Display;

use base::{Code, Diagnostic, Language, Span};

use super::draft::Draft;
use super::names::NameRules;
use super::syntax::Syntax;

/// Declares the interface, walks the body, and gives the whole text.
pub type Write = fn(&mut Draft) -> Result<String, Diagnostic>;

pub struct Profile {
    /// As a refusal names it.
    pub name: &'static str,
    pub write: Write,
    pub syntax: &'static dyn Syntax,
    pub names: &'static NameRules,

    /// Without them, a subpass input becomes a texture.
    pub has_subpass_inputs: bool,
    /// Without them, an external sampler is declared as a 2D one.
    pub has_external_samplers: bool,
    /// Whether two resources may be declared at one binding. If not, those that are alike become one.
    pub has_aliased_bindings: bool,
    pub split_arrays: SplitArrays,
    pub specialised_lengths: SpecialisedLengths,
    pub shared_memory: SharedMemory,
    /// Whether what atomic operations work on has a type of its own.
    pub has_atomic_types: bool,
    /// Whether a store to one lane of a vector in memory may write back the others too. Such a vector is then declared
    /// as an array, since another invocation may own those lanes.
    pub stores_whole_vectors: bool,
    /// Whether the members of a struct must keep the source's names.
    pub keeps_member_names: bool,
    /// What declares a table of constants outside the entry point.
    pub table_keyword: &'static str,
    /// Whether such a table can hold an infinity or a NaN. If not, it is a local variable.
    pub has_non_finite_tables: bool,
    /// Whether such a table can hold matrices. If not, each is an array of its columns.
    pub has_matrix_tables: bool,
    /// Whether an array or struct is initialised by `{a, b}`, and not by a constructor.
    pub has_brace_initializers: bool,

    /// Whether repeated code becomes a function. That needs an interface which every function can name.
    pub has_functions: bool,
    /// Whether `*` multiplies a matrix and a vector.
    pub has_matrix_products: bool,
    /// Whether the type of a texture can say that its texels are read at 16 bits.
    pub has_half_textures: bool,
    pub has_16_bit_integers: bool,
    /// Whether arithmetic on nothing but signed literals, or on choices among them, is done at 64 bits.
    pub has_64_bit_literals: bool,
    /// Whether it computes with 16-bit scalar integers as `int`, as C++ does.
    pub promotes_16_bit_integers: bool,
    pub has_16_bit_derivatives: bool,
    /// Whether a conversion between a 16-bit float and an integer or bool must pass through a 32-bit float.
    pub converts_halves_through_floats: bool,
    /// Whether the result of a builtin function needs a cast to be a 16-bit float.
    pub casts_half_results: bool,
    /// Whether an operation runs at the precision of its operands, and declarations have qualifiers.
    pub has_precision_qualifiers: bool,
    /// Whether a local variable can be `precise`, given the source's version and extensions.
    pub has_precise: fn(Language) -> bool,
    /// Whether it has no way to forbid the fusing and reordering of arithmetic, but for the position.
    pub always_fuses: bool,
    /// Whether `!=` is true if an operand is a NaN.
    pub has_unordered_inequality: bool,
    pub float_suffix: &'static str,
    pub half_suffix: &'static str,

    /// Whether a scalar is repeated in each lane by `(T)x`, and not by `T(x)`.
    pub splats_by_cast: bool,
    /// Without `?:`, a choice is a call of `select`.
    pub has_choice_operator: bool,
    pub shifts_only_by_unsigned: bool,
    /// Whether it is an error for constant arguments to be outside a function's domain, even in code that never runs.
    pub checks_constant_arguments: bool,
    pub has_interpolation_functions: bool,
    pub derivative_x: &'static str,
    pub derivative_y: &'static str,
    pub discard: &'static str,
    /// How deep branches and loops may be nested.
    pub most_depth: usize,
}

/// Which arrays of resources are declared element by element.
#[derive(Clone, Copy, PartialEq)]
pub enum SplitArrays {
    None,
    OfStorageBlocks,
    All,
}

/// Where a specialisation constant may size an array. Whatever this says, it never may where the type itself must bring
/// about a buffer's layout.
#[derive(Clone, Copy, PartialEq)]
pub enum SpecialisedLengths {
    Anywhere,
    OutermostOfSharedMemory,
    Nowhere,
}

/// Where a workgroup's shared memory is declared, and with which keyword.
#[derive(Clone, Copy)]
pub enum SharedMemory {
    Global(&'static str),
    InEntryPoint(&'static str),
}

impl Profile {
    /// The error for a construct that the target cannot express.
    pub fn refusal(&self, span: Span, construct: &dyn Display) -> Diagnostic {
        Diagnostic::error(Code::UnsupportedInTarget, span, format!("{} output cannot express {construct}", self.name))
    }

    /// The commonest answers. A target's row lists where it departs from them.
    pub const fn usual(
        name: &'static str,
        write: Write,
        syntax: &'static dyn Syntax,
        names: &'static NameRules,
    ) -> Self {
        Self {
            name,
            write,
            syntax,
            names,
            has_subpass_inputs: false,
            has_half_textures: false,
            has_external_samplers: false,
            has_aliased_bindings: false,
            split_arrays: SplitArrays::None,
            specialised_lengths: SpecialisedLengths::Anywhere,
            shared_memory: SharedMemory::Global("shared"),
            has_atomic_types: false,
            stores_whole_vectors: false,
            keeps_member_names: false,
            table_keyword: "const",
            has_non_finite_tables: true,
            has_matrix_tables: true,
            has_brace_initializers: false,
            has_functions: false,
            has_matrix_products: true,
            has_16_bit_integers: false,
            has_64_bit_literals: false,
            promotes_16_bit_integers: false,
            has_16_bit_derivatives: false,
            converts_halves_through_floats: false,
            casts_half_results: false,
            has_precision_qualifiers: false,
            has_precise: |_| false,
            always_fuses: false,
            has_unordered_inequality: true,
            float_suffix: "",
            half_suffix: "h",
            splats_by_cast: false,
            has_choice_operator: true,
            shifts_only_by_unsigned: false,
            checks_constant_arguments: false,
            has_interpolation_functions: false,
            derivative_x: "dFdx",
            derivative_y: "dFdy",
            discard: "discard",
            most_depth: usize::MAX,
        }
    }
}

/// Compilers that are built on clang allow 256 levels of braces.
pub const MOST_DEPTH_FOR_CLANG: usize = 250;
