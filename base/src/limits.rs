//! How much a shader may ask of the compiler. Each limit is far above real shaders, and its refusal names it.

/// Bytes of source in one shader, counting each inclusion of a file.
pub const SOURCE_BYTES: usize = 32 << 20;
/// Tokens in one shader after preprocessing.
pub const TOKENS: usize = 8_000_000;
/// Characters in a name or number; the specification allows no more.
pub const TOKEN_LENGTH: usize = 1024;
/// Tokens that the macros of one shader take and produce, counting those that are replaced again.
pub const MACRO_TOKENS: usize = 16_000_000;
/// Levels of macro calls in macro arguments, and of operators and parentheses in an `#if`.
pub const PREPROCESSOR_DEPTH: u32 = 1024;
/// Levels of `#include`.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives carried out for one shader.
pub const INCLUDES: usize = 50_000;
/// Kinds of device that the tests of extension macros tell apart, for GLSL ES output. Each is compiled.
pub const DEVICE_KINDS: usize = 256;
/// Levels in one expression. A sum of N terms is N levels deep.
pub const EXPRESSION_DEPTH: u32 = 100_000;
/// Levels of nested statements. Each `else if` is one more level.
pub const STATEMENT_DEPTH: u32 = 4096;
/// Levels of branches and loops after inlining; SPIR-V allows no more.
pub const CONTROL_FLOW_DEPTH: usize = 1023;
/// Scalars in one variable or type.
pub const SCALARS_IN_A_TYPE: u64 = 1 << 24;
/// Scalars in all the constant arrays and structs that one shader makes or compares.
pub const CONSTANT_SCALARS: u64 = 1 << 24;
/// Members in the interface of one shader, with every nested struct written out, as reflection has them.
pub const INTERFACE_MEMBERS: u64 = 1_000_000;
/// Functions with one name.
pub const OVERLOADS: u32 = 1024;
/// Levels of arrays and structs in one type.
pub const TYPE_DEPTH: u32 = 64;
/// Tree nodes translated, counting each inlined copy.
pub const INLINED_NODES: u64 = 4_000_000;
/// SSA instructions in one shader.
pub const INSTRUCTIONS: usize = 1_000_000;
/// Operands of the phis in one shader: each variable that a branch or loop changes has one for each way out of it.
pub const PHI_OPERANDS: usize = 4_000_000;
/// Operators and operands in an array size over specialisation constants, with each `const` written out.
pub const SIZE_FORMULA: usize = 256;
