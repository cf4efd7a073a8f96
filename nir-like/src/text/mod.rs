//! The text form of a module. It keeps everything but source spans; `docs/ssa.md` describes it.

mod fields;
mod parse;
mod parse_body;
mod print;
mod spelling;
#[cfg(test)]
mod tests;
mod tokens;

pub use parse::parse;
pub use print::print;
pub(crate) use spelling::op_name;

/// The number on the first line. It changes when old text would be read wrongly.
const FORMAT_VERSION: u32 = 1;
