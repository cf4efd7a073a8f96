//! Writes a module as GLSL, HLSL, MSL or WGSL.
//!
//! Each target has a folder, with its own writer of the interface and its own state. It drives the shared parts, which
//! never ask which target they serve:
//!
//! | Part | Does | Learns of the target from |
//! |---|---|---|
//! | [`legalise`] | Rewrites the SSA where the target can say a thing only in another way | [`profile::Profile`] |
//! | [`outline`] | Makes functions of repeated code | [`profile::Profile`] |
//! | [`plan`] | Decides which values become variables | [`profile::Profile`] |
//! | [`draft`] | Holds the text so far, and spells types, literals and temporaries | [`syntax::Syntax`] |
//! | [`interface`] | Has the pieces that several interface writers need | Their arguments |
//! | [`walker`] | Turns the instructions into statements | [`walker::Operations`] |
//!
//! What a target lacks is refused through [`Draft::refuse`], after which the text is thrown away.

mod counted;
mod dependencies;
mod draft;
mod expr;
mod glsl;
mod hlsl;
mod interface;
mod legalise;
mod linked;
pub mod minify;
mod msl;
mod names;
mod outline;
mod plan;
mod profile;
mod requirements;
mod spelling;
mod statement;
mod syntax;
mod unsupported;
mod usage;
mod walker;
mod wgsl;

use base::Diagnostic;
use nir::Module;

use draft::Draft;
pub use glsl::es::{EsRules, NOT_FOR_DRIVERS};
pub use glsl::sides::Sides;
pub use legalise::read_half_texels;
pub use linked::Linked;
use profile::Profile;
pub use requirements::{MetalArgument, Requirements};
pub use wgsl::move_large_push_constants;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    VulkanGlsl,
    /// GLSL ES in the source's version. Unlike the others, it takes a module that is neither laid out nor narrowed.
    GlslEs(EsRules),
    Hlsl,
    Msl,
    Wgsl,
}

impl Target {
    fn profile(self) -> &'static Profile {
        match self {
            Self::VulkanGlsl => &glsl::vulkan::PROFILE,
            Self::GlslEs(_) => &glsl::es::PROFILE,
            Self::Hlsl => &hlsl::PROFILE,
            Self::Msl => &msl::PROFILE,
            Self::Wgsl => &wgsl::PROFILE,
        }
    }

    fn is_glsl(self) -> bool {
        matches!(self, Self::VulkanGlsl | Self::GlslEs(_))
    }

    /// Without them, explicit 16-bit integers are computed at 32 bits and wrapped.
    pub fn has_16_bit_integers(self) -> bool {
        self.profile().has_16_bit_integers
    }
}

pub fn write(module: &Module, linked: &Linked, target: Target) -> Result<String, Diagnostic> {
    write_and_require(module, linked, target).0
}

/// What the text of a module needs of a device. For a module that is refused, the list may be short.
pub fn requirements(module: &Module, linked: &Linked, target: Target) -> Requirements {
    write_and_require(module, linked, target).1
}

fn write_and_require(module: &Module, linked: &Linked, target: Target) -> (Result<String, Diagnostic>, Requirements) {
    let profile = target.profile();
    if let Err(refusal) = unsupported::check(module, target) {
        return (Err(refusal), Requirements::default());
    }
    let es_rules = if let Target::GlslEs(rules) = target { rules } else { EsRules::default() };
    let mut module = legalise::legalise(module, profile);
    if es_rules.keeps_appendix_a {
        counted::raise_counters(&mut module);
    }
    let outlined = profile.has_functions.then(|| outline::outline(&module)).flatten();
    let mut draft = Draft::new(&module, linked, profile);
    draft.outlined = outlined.as_ref();
    draft.es_rules = es_rules;
    ((profile.write)(&mut draft), draft.requirements)
}
