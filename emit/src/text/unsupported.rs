//! What a target has no way to say at all. It is refused by name before any text is written.

use base::{Code, Diagnostic, ImageFormat, OpaqueKind, Span};
use nir::{Module, Variable};

use super::Target;

pub(super) fn check(module: &Module, target: Target) -> Result<(), Diagnostic> {
    let is_desktop_to_es = matches!(target, Target::GlslEs(_)) && !module.language.version.is_es();
    let language = is_desktop_to_es.then(|| (Span::NONE, "a source in desktop GLSL".into()));
    let mut used = module.variables.iter().filter(|variable| variable.is_used);
    let variable = || used.find_map(|variable| Some((variable.span, of_variable(module, variable, target)?)));
    language.or_else(variable).map_or(Ok(()), |(span, construct)| {
        let message = format!("{} output cannot express {construct}", target.profile().name);
        Err(Diagnostic::error(Code::UnsupportedInTarget, span, message))
    })
}

fn of_variable(module: &Module, variable: &Variable, target: Target) -> Option<String> {
    let is_image = module.types.innermost(variable.ty).opaque().is_some_and(|it| it.kind == OpaqueKind::Image);
    let is_optional_in_webgpu = |format: ImageFormat| format.is_extended() && format.channel_bits()[0] != 32;
    match variable.qualifiers.layout.format {
        None if is_image && target == Target::Wgsl => Some("an image without a format".into()),
        Some(format) if target == Target::Wgsl && is_optional_in_webgpu(format) => {
            Some(format!("the image format `{format}`"))
        }
        _ => None,
    }
}
