//! What the passes are asked to do, and the memory that they reuse from one shader to the next.

use base::named_enum;

use crate::{Body, Builder, Module};

named_enum! {
    #[derive(Default)]
    pub enum LowerPrecision {
        /// Everything runs at 32 bits.
        None = "none",
        /// 16 bits where the source allows it, it pays, and its errors cannot be magnified.
        #[default]
        Auto = "auto",
        /// 16 bits wherever the source allows it.
        All = "all",
    }
}

bitflags::bitflags! {
    /// What the target can do at 16 bits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Capabilities: u8 {
        const FLOAT = 1;
        const INT = 2;
        const IO = 4;
        const UNIFORMS = 8;
        const TEXTURES = 16;
        const DERIVATIVES = 32;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Without it, only what translation needs is done: inlining, folding, numbering and removing dead code.
    pub optimize: bool,
    pub lower_precision: LowerPrecision,
    pub capabilities: Capabilities,
    /// Whether `Auto` follows the error analysis.
    pub safe_builtins: bool,
    /// Whether `min`, `max` and `clamp` must give the other operand for a NaN.
    pub keeps_nans: bool,
    /// Whether every index is clamped, and every variable starts as zero.
    pub robust: bool,
}

impl Default for Options {
    fn default() -> Self {
        let capabilities = Capabilities::FLOAT | Capabilities::INT;
        Self {
            optimize: true,
            lower_precision: LowerPrecision::Auto,
            capabilities,
            safe_builtins: true,
            keeps_nans: false,
            robust: false,
        }
    }
}

#[derive(Default)]
pub struct Workspace {
    pub builder: Builder,
    pub(crate) rewrite: crate::rewrite::Scratch,
    pub(crate) liveness: crate::passes::Liveness,
    pub(crate) widths: crate::widths::Scratch,
    spare: Body,
}

impl Workspace {
    /// Keeps the memory of a module that is no longer needed.
    pub fn recycle(&mut self, module: Module) {
        self.spare = module.body;
        self.spare.clear();
    }

    /// An empty list, which may have room already.
    pub fn spare_body(&mut self) -> Body {
        std::mem::take(&mut self.spare)
    }
}
