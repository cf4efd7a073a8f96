//! `#version` and `#extension`.

use base::{Code, Diagnostic, Dialect, Extension, ExtensionSet, Span, Stage, Version, WebGl, feature};

use super::directive::is_name;
use super::{Mark, Preprocessor};
use crate::device::{FRAGMENT_HIGHP, is_up_to_device};
use crate::lexer::Kind;

const VERSIONS: &str = "the versions are `100`, `300 es`, `310 es` and `320 es`, and for Vulkan `140` to `460`";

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

impl Preprocessor<'_, '_> {
    /// Finds the `#version` of the main file, ahead of everything else.
    pub(super) fn read_version(&mut self) {
        let mut first = self.file.next();
        let is_on_first_line = self.file.text().trim_start_matches([' ', '\t']).starts_with('#');
        while first.kind == Kind::Newline {
            first = self.file.next();
        }
        let mut hash = (first.kind == Kind::Directive).then_some(first.span);
        loop {
            if let Some(hash) = hash
                && self.file.next().kind == Kind::Name
                && self.file.slice() == "version"
            {
                let (text, span) = self.read_line_text(hash);
                self.version_at = Some(hash.start);
                if hash != first.span {
                    let error =
                        Diagnostic::error(Code::LateVersion, span, "`#version` must come before everything else");
                    self.tolerate(error.with_label(first.span, "this comes first"));
                }
                match self.options.version.map_or_else(|| parse_version(text, span), Ok) {
                    Ok(version) => self.set_version(version, span),
                    Err(error) => self.stop(*error),
                }
                // The specification forbids this, but piglit's tests rely on it.
                if hash == first.span && !is_on_first_line && !self.language.has(feature::INDENTED_VERSION) {
                    let make = if self.options.webgl.is_some() { Diagnostic::error } else { Diagnostic::warning };
                    let fault = make(Code::LateVersion, span, "this `#version` is not at the very start");
                    self.report(fault.with_note("WebGL and some drivers allow no comment or blank line before it"));
                }
                return;
            }
            // Strict mode meets a late `#version` in its turn, which spares most shaders this search.
            hash = if self.options.permissive { self.file.skip_to_directive() } else { None };
            if hash.is_none() {
                self.set_version(self.options.version.unwrap_or(Version::Es100), Span::NONE);
                return;
            }
        }
    }

    /// Desktop GLSL is taken only as Vulkan's.
    fn set_version(&mut self, version: Version, span: Span) {
        self.language.version = version;
        if let Some(webgl) = self.options.webgl.filter(|webgl| !webgl.takes(version)) {
            let message = format!("{} does not take {}", webgl.title(), version.title());
            return self.stop(Diagnostic::error(Code::Version, span, message));
        }
        if let Some(highest) = self.options.highest_version.filter(|&highest| version > highest) {
            let message = format!("the device has no {}: its highest version is {}", version.title(), highest.title());
            return self.stop(Diagnostic::error(Code::Version, span, message));
        }
        if !version.is_es() {
            self.language.dialect = Dialect::Vulkan;
            if self.options.dialect == Dialect::Gles && !self.options.takes_desktop {
                let message =
                    format!("{} is desktop GLSL, which is supported only in the Vulkan dialect", version.title());
                self.stop(Diagnostic::error(Code::Version, span, message).with_help("leave out `--dialect gles`"));
            }
        }
    }

    pub(super) fn version(&mut self, hash: Span) {
        let (_, span) = self.read_line_text(hash);
        let error = |message| Diagnostic::error(Code::LateVersion, span, message);
        match self.version_at {
            Some(at) if at == hash.start => {}
            Some(_) => self.stop(error("a shader has only one `#version`")),
            None if !self.suspended.is_empty() => self.stop(error("`#version` cannot be in an included file")),
            None => self.stop(error("`#version` must come before everything else").tolerated(false)),
        }
    }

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

fn parse_version(text: &str, span: Span) -> Result<Version, Box<Diagnostic>> {
    let error = |message: String| Diagnostic::error(Code::Version, span, message);
    let (number, profile) = text.split_once(' ').unwrap_or((text, ""));
    let desktop = Version::ALL.iter().copied().find(|it| !it.is_es() && it.number().to_string() == number);
    Err(Box::new(match (number, profile) {
        ("100", "") => return Ok(Version::Es100),
        ("300", "es") => return Ok(Version::Es300),
        ("310", "es") => return Ok(Version::Es310),
        ("320", "es") => return Ok(Version::Es320),
        ("300" | "310" | "320", "") => {
            error(format!("version {number} needs the word `es`")).with_help(format!("write `#version {number} es`"))
        }
        _ if let Some(version) = desktop.filter(|_| matches!(profile, "" | "core")) => return Ok(version),
        (_, "compatibility") if desktop.is_some() => {
            error("the compatibility profile is not supported, and Vulkan has none".into())
                .with_help(format!("write `#version {number}`"))
        }
        ("110" | "120" | "130", "") => error(format!("`#version {number}` is desktop GLSL from before Vulkan"))
            .with_help("write `#version 450` for Vulkan, or `#version 100` or `#version 300 es` for OpenGL ES"),
        _ => error("unknown version".into()).with_help(VERSIONS),
    }))
}
