//! `#extension`, and what the platform is known to lack.

use base::{Code, Diagnostic, Dialect, Extension, ExtensionSet, Span, Stage, Version, WebGl};

use super::directive::is_name;
use super::{Mark, Preprocessor};
use crate::device::{FRAGMENT_HIGHP, is_up_to_device};

/// Extensions that we lack, and that only add names. An engine's common header requires them for all its shaders, so in
/// desktop GLSL a shader that uses none of the names still compiles.
const ONLY_ADD_NAMES: &[&str] = &[
    "GL_ARB_gpu_shader_fp64",
    "GL_ARB_shader_ballot",
    "GL_ARB_shader_clock",
    "GL_ARB_sparse_texture2",
    "GL_ARB_sparse_texture_clamp",
    "GL_ARB_texture_rectangle",
    "GL_EXT_device_group",
    "GL_EXT_expect_assume",
    "GL_EXT_fragment_shader_barycentric",
    "GL_EXT_integer_dot_product",
    "GL_EXT_shader_atomic_float",
    "GL_EXT_shader_atomic_float2",
    "GL_EXT_shader_atomic_int64",
    "GL_EXT_shader_explicit_arithmetic_types_float64",
    "GL_EXT_shader_image_int64",
    "GL_EXT_shader_realtime_clock",
    "GL_EXT_shader_subgroup_extended_types_int64",
    "GL_KHR_memory_scope_semantics",
];

pub(super) fn with_implied(extensions: ExtensionSet) -> ExtensionSet {
    if extensions == ExtensionSet::NONE {
        return extensions;
    }
    let more = extensions.iter().fold(extensions, |set, extension| set.union(extension.implies()));
    if more == extensions { more } else { with_implied(more) }
}

impl Preprocessor<'_, '_> {
    /// Whether it names an extension, or is the macro of `highp`, and the platform is known not to have that.
    pub(super) fn platform_lacks(&self, name: &str) -> bool {
        if name == FRAGMENT_HIGHP {
            return !self.options.has_fragment_highp && self.language.version == Version::Es100;
        }
        // These two families are the compiler's own business.
        let is_of_device = || {
            let is_extension = Extension::from_name(name).is_some() || is_up_to_device(name, &self.language);
            is_extension && !name.starts_with("GL_GOOGLE_") && name != "GL_KHR_vulkan_glsl"
        };
        self.options.extensions.is_some_and(|offered| is_of_device() && offered.iter().all(|it| it != name))
            || self.webgl_lacks(name)
    }

    /// Refuses each `highp` that the device cannot give.
    pub(super) fn check_fragment_highp(&mut self) {
        if self.language.stage == Stage::Fragment && self.platform_lacks(FRAGMENT_HIGHP) {
            let uses =
                self.output.iter().filter(|token| token.kind.is_word() && token.text(&self.symbols.names) == "highp");
            for span in uses.map(|token| token.span).collect::<Vec<_>>() {
                let error = Diagnostic::error(Code::Precision, span, "the device has no `highp` in fragment shaders");
                self.report(error.with_help("use `mediump`, or test `#ifdef GL_FRAGMENT_PRECISION_HIGH`"));
            }
        }
    }

    /// Whether it names an extension of ours that no browser has, where that matters.
    fn webgl_lacks(&self, name: &str) -> bool {
        self.options.webgl.is_some_and(|webgl| Extension::from_name(name).is_some_and(|it| !webgl.offers(it)))
    }

    pub(super) fn extension(&mut self, hash: Span) {
        let (text, span) = self.read_line_text(hash);
        let parts = text.split_once(':').map(|(name, behavior)| (name.trim_ascii(), behavior.trim_ascii()));
        let Some((name, behavior @ ("require" | "enable" | "warn" | "disable"))) = parts.filter(|it| is_name(it.0))
        else {
            let error = Diagnostic::error(Code::Preprocessor, span, "expected `#extension NAME : BEHAVIOR`");
            return self.report(error.with_help("the behaviours are `require`, `enable`, `warn` and `disable`"));
        };
        if let Some(first) = self.output.first() {
            let error = Diagnostic::error(Code::LateExtension, span, "`#extension` must come before any code");
            // Vulkan shaders are written for glslang, which lets it stand anywhere, as WebGL 1 does.
            let is_accepted = self.options.permissive
                || self.language.dialect == Dialect::Vulkan
                || self.options.webgl == Some(WebGl::V1);
            if self.language.version.is_es() {
                self.report(error.with_label(first.span, "the code starts here").tolerated(is_accepted));
            }
            // The checker may yet find that this is a Vulkan shader.
            self.harmless_errors += usize::from(!is_accepted && !self.stopped);
        }
        self.marks.push((self.output.len(), Mark::Directive("extension", text, span)));
        let version = self.language.version;
        let is_on_device = self.options.device.and_then(|device| device.answer(name));
        let extensions = match Extension::from_name(name) {
            _ if is_on_device == Some(false) || self.platform_lacks(name) => {
                let lacking = self.options.webgl.filter(|_| self.webgl_lacks(name)).map_or("the device", WebGl::title);
                let make = if behavior == "require" { Diagnostic::error } else { Diagnostic::warning };
                return self.report(make(Code::UnsupportedExtension, span, format!("{lacking} lacks `{name}`")));
            }
            Some(extension) if extension.exists_in(version) => ExtensionSet::of(&[extension]),
            // As in glslang, a desktop shader may name an extension of GLSL ES, since core GLSL has nearly all they bring.
            Some(_) if !version.is_es() => ExtensionSet::NONE,
            // No code can be made without knowing what it changes, but the tokens are right.
            None if is_on_device == Some(true) => {
                self.harmless_errors += usize::from(!self.stopped);
                let message = format!("`{name}` is not supported");
                return self.report(Diagnostic::error(Code::UnsupportedExtension, span, message));
            }
            None if name == "all" && matches!(behavior, "require" | "enable") => {
                return self.error(span, "`all` can only be `warn` or `disable`");
            }
            None if name == "all" => (Extension::ALL
                .iter()
                .filter(|it| it.exists_in(version) && it.names().iter().any(|name| !self.platform_lacks(name))))
            .fold(ExtensionSet::NONE, |set, &extension| set.union(ExtensionSet::of(&[extension]))),
            None if name == "GL_KHR_vulkan_glsl" && self.language.dialect == Dialect::Vulkan => ExtensionSet::NONE,
            known => {
                let message = match known {
                    Some(_) => format!("`{name}` does not exist in {}", version.title()),
                    None => format!("`{name}` is not supported"),
                };
                let may_go_unused = !version.is_es() && ONLY_ADD_NAMES.contains(&name);
                let make =
                    if behavior == "require" && !may_go_unused { Diagnostic::error } else { Diagnostic::warning };
                return self.report(make(Code::UnsupportedExtension, span, message));
            }
        };
        // The whole shader has one set of extensions, and the code so far may have used these.
        if behavior == "disable" && !self.output.is_empty() {
            return;
        }
        let set = |set: ExtensionSet, on: bool| if on { set.union(extensions) } else { set.without(extensions) };
        self.language.extensions = set(self.language.extensions, behavior != "disable");
        self.warned_extensions = set(self.warned_extensions, behavior == "warn");
    }
}
