//! Rewrites what the target lacks into what it has, before any text is planned. Few modules need it, and only those
//! are copied.

mod aliases;
mod exact;
mod half_textures;
mod operands;
mod picks;
mod subpass;

use std::borrow::Cow;

use base::{Precision, Qualifiers, Span, Storage, SystemValue, Type};
use nir::{Module, Variable, VariableId};

use super::profile::{Profile, SplitArrays};
pub use half_textures::read_half_texels;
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
    if profile.always_fuses {
        exact::hide_results(&mut module);
    }
    if profile.has_half_textures {
        half_textures::declare(&mut module);
    }
    module
}

/// A builtin input, which is declared now if the source has not used it.
fn builtin_input(module: &mut Module, system: SystemValue, name: &str, ty: Type) -> VariableId {
    let system = Some(system);
    let declared = module.variables.ids().find(|&id| module.variables[id].qualifiers.system == system);
    declared.unwrap_or_else(|| {
        module.variables.add(Variable {
            name: name.into(),
            ty,
            storage: Storage::Input,
            qualifiers: Qualifiers { system, precision: Some(Precision::High), ..Qualifiers::default() },
            initializer: None,
            is_used: true,
            span: Span::NONE,
        })
    })
}
