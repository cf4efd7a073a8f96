//! `#version`.

use base::{Code, Diagnostic, Dialect, Span, Version, feature};

use super::Preprocessor;
use crate::lexer::Kind;

const VERSIONS: &str = "the versions are `100`, `300 es`, `310 es` and `320 es`, and for Vulkan `140` to `460`";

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
