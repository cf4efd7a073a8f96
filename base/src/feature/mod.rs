//! Which language has which feature. Keywords, the checker's rules and the builtins all ask here.

mod table;

pub use self::table::*;
use crate::{Dialect, Extension, ExtensionSet, Language, Stage, StageSet, Version};

/// The versions, extensions, stages and dialects in which something exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The first version of GLSL ES that has it without an extension.
    pub since: Option<Version>,
    /// The last version of GLSL ES that has it at all.
    pub until: Version,
    /// The first version of desktop GLSL that has it without an extension.
    pub core: Option<Version>,
    /// Any one of these also brings it.
    pub extensions: ExtensionSet,
    pub stages: StageSet,
    /// `Some` if only one dialect has it.
    pub dialect: Option<Dialect>,
}

pub const NEVER: Feature = Feature {
    since: None,
    until: Version::Es320,
    core: None,
    extensions: ExtensionSet::NONE,
    stages: StageSet::ALL,
    dialect: None,
};

/// Every version of desktop GLSL has all of 4.60, but for the few features that would change what an older shader means.
pub const CORE: Feature = NEVER.core_since(Version::Core140);
pub const ES100: Feature = CORE.es_since(Version::Es100);
pub const ES300: Feature = CORE.es_since(Version::Es300);
pub const ES310: Feature = CORE.es_since(Version::Es310);
pub const ES320: Feature = CORE.es_since(Version::Es320);
pub const ES100_ONLY: Feature = ES100.es_until(Version::Es100).not_core();

/// Only with `extension`.
pub const fn with(extension: Extension) -> Feature {
    NEVER.or(extension)
}

impl Feature {
    pub const fn es_since(self, first: Version) -> Self {
        Self { since: Some(first), ..self }
    }

    const fn es_until(self, last: Version) -> Self {
        Self { until: last, ..self }
    }

    pub const fn core_since(self, first: Version) -> Self {
        Self { core: Some(first), ..self }
    }

    const fn not_core(self) -> Self {
        Self { core: None, ..self }
    }

    pub const fn or(self, extension: Extension) -> Self {
        self.or_any(&[extension])
    }

    pub const fn or_any(self, extensions: &[Extension]) -> Self {
        Self { extensions: self.extensions.union(ExtensionSet::of(extensions)), ..self }
    }

    pub const fn stages(self, stages: &[Stage]) -> Self {
        Self { stages: StageSet::of(stages), ..self }
    }

    pub const fn vertex(self) -> Self {
        self.stages(&[Stage::Vertex])
    }

    pub const fn fragment(self) -> Self {
        self.stages(&[Stage::Fragment])
    }

    pub const fn compute(self) -> Self {
        self.stages(&[Stage::Compute])
    }

    pub const fn gles(self) -> Self {
        Self { dialect: Some(Dialect::Gles), ..self }
    }

    pub const fn vulkan(self) -> Self {
        Self { dialect: Some(Dialect::Vulkan), ..self }
    }

    #[inline]
    pub fn holds(self, language: Language) -> bool {
        self.is_in_version(language)
            && self.stages.contains(language.stage)
            && self.dialect.is_none_or(|dialect| dialect == language.dialect)
    }

    /// The first version of the family of `version` that has it without an extension.
    #[inline]
    pub fn first_like(self, version: Version) -> Option<Version> {
        if version.is_es() { self.since } else { self.core }
    }

    /// Whether `version` has it without an extension.
    #[inline]
    fn is_part_of(self, version: Version) -> bool {
        self.first_like(version).is_some_and(|first| first <= version) && !self.was_removed_before(version)
    }

    #[inline]
    fn was_removed_before(self, version: Version) -> bool {
        version > self.until && (version.is_es() || self.until < Version::Es320 && self.core.is_none())
    }

    #[inline]
    fn is_in_version(self, language: Language) -> bool {
        self.is_part_of(language.version)
            || self.extensions.intersects(language.extensions) && !self.was_removed_before(language.version)
    }

    /// Orders the rows of one name by how close `language` comes to having them, the closest first.
    pub fn distance(self, language: Language) -> (bool, bool) {
        (!self.stages.contains(language.stage), self.was_removed_before(language.version))
    }

    /// The version and the extensions that would give it to a shader of `version`.
    fn ways_from(self, version: Version) -> (Option<Version>, impl Iterator<Item = &'static str>) {
        let later = self.first_like(version);
        let is_usable = move |extension: &Extension| later.is_none() || extension.exists_in(version);
        let extensions = self.extensions.iter().filter(is_usable).map(|extension| extension.names()[0]);
        let is_only_core = self.since.is_none() && self.extensions == ExtensionSet::NONE;
        (later.or(self.core.filter(|_| is_only_core).map(|_| Version::Core450)), extensions)
    }

    /// Why `language` lacks it, as the rest of a sentence that starts with its name.
    pub fn explain(self, language: Language) -> String {
        if !self.stages.contains(language.stage) {
            return format!("does not exist in {} shaders", language.stage);
        }
        if self.was_removed_before(language.version) && language.version.is_es() {
            return format!("was removed after {}", self.until.title());
        }
        if self.is_in_version(language) {
            return match language.dialect {
                Dialect::Gles => "exists only in the Vulkan dialect".into(),
                Dialect::Vulkan => "does not exist in the Vulkan dialect".into(),
            };
        }
        let (version, extensions) = self.ways_from(language.version);
        let ways: Vec<String> = version.map(Version::title).into_iter().chain(extensions.map(Into::into)).collect();
        match ways.is_empty() {
            true => format!("does not exist in {}", language.version.title()),
            false => format!("needs {}", ways.join(" or ")),
        }
    }

    /// What a shader of `version` must write to get it.
    pub fn way_to(self, version: Version) -> String {
        let (version, extensions) = self.ways_from(version);
        let version = version.map(|version| format!("`{}`", version.directive()));
        let extension = extensions.take(1).map(|name| format!("`#extension {name} : enable`"));
        format!("it needs {}", version.into_iter().chain(extension).collect::<Vec<_>>().join(" or "))
    }
}

impl Language {
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        feature.holds(self)
    }
}
