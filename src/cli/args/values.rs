//! The values that flags take, and their parsers.

use clap::ValueEnum;

use crate::{BindingBase, BindingKind, SpirvVersion, Stage, Version, WebGl};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Emit {
    Spirv,
    Spvasm,
    Tree,
    Nir,
    Glsl,
    Hlsl,
    Msl,
    Wgsl,
}

impl Emit {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::Spvasm => "spvasm",
            Self::Tree => "tree",
            Self::Nir => "nir",
            Self::Glsl => "glsl",
            Self::Hlsl => "hlsl",
            Self::Msl => "msl",
            Self::Wgsl => "wgsl",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum WordFormat {
    Bin,
    C,
    Num,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Short,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Environment {
    Vulkan(SpirvVersion),
    Spirv(SpirvVersion),
    /// Perhaps with the rules of WebGL.
    OpenGlEs(Option<WebGl>),
}

pub(super) fn environment(name: &str) -> Result<Environment, &'static str> {
    Ok(match name {
        "vulkan" | "vulkan1.0" => Environment::Vulkan(SpirvVersion::V1_0),
        "vulkan1.1" => Environment::Vulkan(SpirvVersion::V1_3),
        "vulkan1.2" => Environment::Vulkan(SpirvVersion::V1_5),
        "vulkan1.3" | "vulkan1.4" => Environment::Vulkan(SpirvVersion::V1_6),
        "opengles" => Environment::OpenGlEs(None),
        _ if let Some(webgl) = WebGl::from_name(name) => Environment::OpenGlEs(Some(webgl)),
        "opengl" | "opengl4.5" | "opengl_compat" => return Err("SPIR-V for desktop OpenGL is not supported"),
        _ => match name.strip_prefix("spirv").and_then(SpirvVersion::from_name) {
            Some(version) => Environment::Spirv(version),
            None => {
                return Err(
                    "expected vulkan, vulkan1.0 to vulkan1.4, spirv1.0 to spirv1.6, opengles, webgl1 or webgl2",
                );
            }
        },
    })
}

/// `None` for a kind that only HLSL has.
pub(super) fn binding_base(text: &str) -> Result<Option<BindingBase>, &'static str> {
    let mut parts = text.splitn(3, ',');
    let kind = match parts.next() {
        Some("ubo" | "cbuffer") => Some(BindingKind::UniformBlock),
        Some("ssbo") => Some(BindingKind::StorageBlock),
        Some("image") => Some(BindingKind::Image),
        Some("texture") => Some(BindingKind::Texture),
        Some("sampler") => Some(BindingKind::Sampler),
        Some("uav") => None,
        _ => return Err("the kinds are ubo, cbuffer, ssbo, image, texture, sampler and uav"),
    };
    let stage = parts.next().and_then(|name| stage(name).ok());
    let base = parts.next().and_then(|it| it.parse().ok()).filter(|&base| base <= i32::MAX as u32);
    let base = base.ok_or("expected a number after -fKIND-binding-base, or a stage and a number")?;
    Ok(kind.map(|kind| BindingBase::new(kind, stage, base)))
}

pub(super) fn spirv_version(name: &str) -> Result<SpirvVersion, &'static str> {
    name.strip_prefix("spv").and_then(SpirvVersion::from_name).ok_or("expected spv1.0 to spv1.6")
}

/// A stage by its extension, or by glslc's long name.
pub fn stage(name: &str) -> Result<Stage, String> {
    match name {
        "tesscontrol" => Some(Stage::TessControl),
        "tesseval" => Some(Stage::TessEvaluation),
        "vertex" | "geometry" | "fragment" | "compute" => Stage::from_name(name),
        _ => Stage::from_extension(name),
    }
    .ok_or_else(|| format!("expected {}", extensions("")))
}

/// `vert, tesc, ... or comp`, each after `prefix`.
pub fn extensions(prefix: &str) -> String {
    let mut names: Vec<_> = Stage::ALL.iter().map(|stage| format!("{prefix}{}", stage.extension())).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

pub(super) fn version(name: &str) -> Result<Version, &'static str> {
    let number = name.trim_end_matches(|it: char| it.is_ascii_lowercase());
    let fits = |version: &Version| match &name[number.len()..] {
        "" => *version == Version::Es100 || !version.is_es(),
        "es" => version.is_es(),
        profile => profile == "core" && !version.is_es(),
    };
    let version = number.parse().ok().and_then(Version::from_number).filter(fits);
    version.ok_or("expected 100, 300es, 310es or 320es, or one of 140 to 460 such as 450core")
}

pub fn range(text: &str) -> Result<(String, f64, f64), &'static str> {
    let parsed = text.split_once('=').and_then(|(name, ends)| {
        let (low, high) = ends.split_once("..")?;
        Some((String::from(name.trim()), low.trim().parse().ok()?, high.trim().parse().ok()?))
    });
    let is_valid = |(name, low, high): &(String, f64, f64)| !name.is_empty() && low <= high;
    parsed.filter(is_valid).ok_or("expected NAME=LO..HI with LO at most HI, such as depth=0..500")
}

pub(super) fn c_name(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| name.into()).ok_or("expected a C identifier")
}
