//! Says a module's widths with precision qualifiers, for GLSL ES output, where the driver has the last word.
//!
//! There an operation runs at the highest precision of its operands. The writer sees to it that none runs at less than
//! its instruction asks. These passes decide what is declared highp, and where a value comes down to mediump again.

mod declarations;
mod emulation;
mod operations;

use base::{Precision, Stage};
pub use declarations::shares_raised_uniform;
pub use operations::paying_on_phones;

use crate::{LowerPrecision, Module, Options, Workspace};

/// How the stages will be used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// They are a whole program, so that no other shader declares their uniforms.
    pub is_linked: bool,
    /// They may meet the stages of other programs in a pipeline.
    pub is_separable: bool,
    /// The device has no highp in fragment shaders.
    pub lacks_fragment_highp: bool,
    /// Everything runs at highp, and each mediump result passes through a `Relax`, which must round it to 16 bits.
    pub emulates_mediump: bool,
}

/// Takes the place of width selection. The error analysis must have run.
pub fn qualify(modules: &mut [Module], options: &Options, setting: Setting, workspace: &mut Workspace) {
    if options.lower_precision == LowerPrecision::All && !setting.emulates_mediump {
        return;
    }
    let is_all_highp = options.lower_precision == LowerPrecision::None;
    for module in &mut *modules {
        if setting.emulates_mediump {
            emulation::round_mediump(module, workspace);
        }
        if is_all_highp || setting.emulates_mediump {
            declarations::hold_all(module);
            set_precisions(module, |_| Precision::High);
        }
    }
    let may_raise_uniforms = setting.is_linked && !setting.lacks_fragment_highp && !setting.emulates_mediump;
    if setting.is_separable {
        declarations::hold_open_ends(modules);
    }
    declarations::share_holds(modules, may_raise_uniforms);
    for module in modules {
        if setting.lacks_fragment_highp && module.language.stage == Stage::Fragment && !setting.emulates_mediump {
            set_precisions(module, |precision| precision.min(Precision::Medium));
            continue;
        }
        declarations::raise_held(module);
        if !is_all_highp && !setting.emulates_mediump {
            operations::separate_widths(module, options, workspace);
        }
    }
}

fn set_precisions(module: &mut Module, change: impl Fn(Precision) -> Precision) {
    for value in module.body.values() {
        module.body[value].precision = change(module.body[value].precision);
    }
}
