//! In which versions, stages and dialects a builtin exists.

use base::{Dialect, Extension, ExtensionSet, Language, Stage, StageSet, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Availability {
    /// The first version that has it without an extension.
    pub since: Option<Version>,
    /// The last version that has it at all.
    pub until: Version,
    /// Any one of these also brings it.
    pub extensions: ExtensionSet,
    pub stages: StageSet,
    /// `Some` if only one dialect has it.
    pub dialect: Option<Dialect>,
}

const NEVER: Availability = Availability {
    since: None,
    until: Version::Es320,
    extensions: ExtensionSet::NONE,
    stages: StageSet::ALL,
    dialect: None,
};

pub(crate) const ES100: Availability = Availability { since: Some(Version::Es100), ..NEVER };
pub(crate) const ES100_ONLY: Availability = Availability { until: Version::Es100, ..ES100 };
pub(crate) const ES300: Availability = Availability { since: Some(Version::Es300), ..NEVER };
pub(crate) const ES310: Availability = Availability { since: Some(Version::Es310), ..NEVER };
pub(crate) const ES320: Availability = Availability { since: Some(Version::Es320), ..NEVER };
pub(crate) const GPU_SHADER_5: Availability = ES320.or(Extension::GpuShader5);

/// Only with `extension`.
pub(crate) const fn with(extension: Extension) -> Availability {
    NEVER.or(extension)
}

impl Availability {
    pub(crate) const fn or(self, extension: Extension) -> Self {
        Self { extensions: self.extensions.union(ExtensionSet::of(&[extension])), ..self }
    }

    pub(crate) const fn stages(self, stages: &[Stage]) -> Self {
        Self { stages: StageSet::of(stages), ..self }
    }

    pub(crate) const fn vertex(self) -> Self {
        self.stages(&[Stage::Vertex])
    }

    pub(crate) const fn fragment(self) -> Self {
        self.stages(&[Stage::Fragment])
    }

    pub(crate) const fn compute(self) -> Self {
        self.stages(&[Stage::Compute])
    }

    pub(crate) const fn gles(self) -> Self {
        Self { dialect: Some(Dialect::Gles), ..self }
    }

    pub(crate) const fn vulkan(self) -> Self {
        Self { dialect: Some(Dialect::Vulkan), ..self }
    }

    #[inline]
    pub fn holds(self, language: Language) -> bool {
        self.is_in_version(language)
            && self.stages.contains(language.stage)
            && self.dialect.is_none_or(|dialect| dialect == language.dialect)
    }

    #[inline]
    fn is_in_version(self, language: Language) -> bool {
        let is_core = self.since.is_some_and(|since| since <= language.version);
        language.version <= self.until && (is_core || self.extensions.intersects(language.extensions))
    }

    /// Orders the rows of one name by how close `language` comes to having them, the closest first.
    pub(crate) fn distance(self, language: Language) -> (bool, bool) {
        (!self.stages.contains(language.stage), language.version > self.until)
    }

    /// Why `language` lacks it, as the rest of a sentence that starts with its name.
    pub fn explain(self, language: Language) -> String {
        if !self.stages.contains(language.stage) {
            return format!("does not exist in {} shaders", language.stage);
        }
        if language.version > self.until {
            return format!("was removed after GLSL ES {}", self.until);
        }
        if self.is_in_version(language) {
            return match language.dialect {
                Dialect::Gles => "exists only in the Vulkan dialect".into(),
                Dialect::Vulkan => "does not exist in the Vulkan dialect".into(),
            };
        }
        let usable = |extension: &Extension| self.since.is_none() || extension.exists_in(language.version);
        let extensions = self.extensions.iter().filter(usable).map(|extension| extension.names()[0].to_owned());
        let ways: Vec<String> = self.since.iter().map(|since| format!("GLSL ES {since}")).chain(extensions).collect();
        format!("needs {}", ways.join(" or "))
    }
}
