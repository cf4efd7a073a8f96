//! Rewrites what the target lacks into what it has, before any text is planned. Few modules need it, and only those
//! are copied.

mod aliases;
mod operands;
mod picks;
mod subpass;

use std::borrow::Cow;

use nir::Module;

use super::profile::{Profile, SplitArrays};
pub use operands::written_constant;
pub use picks::{MOST_SPLIT_ELEMENTS, is_split};

pub fn legalise<'m>(module: &'m Module, profile: &Profile) -> Cow<'m, Module> {
    let mut module = Cow::Borrowed(module);
    if !profile.has_subpass_inputs {
        subpass::read_as_textures(&mut module);
    }
    if !profile.has_aliased_bindings {
        aliases::merge(&mut module);
    }
    if profile.split_arrays != SplitArrays::None {
        picks::branch_on_indices(&mut module, profile);
    }
    operands::bring_into_range(&mut module);
    module
}
