//! Turns the flags into the options of the compiler.

use base::Order;
use clap::ArgMatches;

use super::args::{Args, Environment, MessageFormat, positioned};
use crate::{Dialect, Options, OutputLanguage, Warnings};

pub fn from_flags(args: &Args, matches: &ArgMatches) -> Result<Options, String> {
    let mut options = Options {
        dialect: args.dialect,
        version: args.std,
        permissive: args.permissive,
        separable: args.separable,
        optimize: args.optimize != "none",
        strip: args.strip,
        minify: args.minify,
        debug_info: args.debug_info,
        preserve_bindings: args.preserve_bindings,
        nan_clamp: args.nan_clamp,
        // As in glslang, `-e` alone leaves a GLSL source's `main` as it is.
        entry_point: args.entry_point.clone().filter(|_| args.source_entrypoint.is_some()),
        ..Options::default()
    };
    options.target.binding_bases = args.binding_base.iter().flatten().copied().collect();
    args.code.apply(&mut options);
    args.prelude.apply(&mut options);
    args.driver.apply(&mut options);
    options.tuning = args.tuning.as_deref().map(super::tune::read_tuning).transpose()?.map(Into::into);

    let (mut for_vulkan, mut for_spirv) = (None, None);
    for &environment in &args.target_env {
        match environment {
            Environment::Vulkan(version) => for_vulkan = Some(version),
            Environment::Spirv(version) => for_spirv = Some(version),
            Environment::OpenGlEs(webgl) => options.webgl = webgl,
        }
    }
    if options.dialect == Dialect::Auto && (args.vulkan || for_vulkan.is_some()) {
        options.dialect = Dialect::Vulkan;
    }
    let target = &mut options.target;
    target.language = match args.emit {
        _ if args.is_for_gles() => OutputLanguage::GlslEs,
        kind => kind.and_then(|kind| OutputLanguage::from_name(kind.extension())).unwrap_or_default(),
    };
    target.spirv_version = args.target_spv.or(for_spirv).or(for_vulkan).unwrap_or_default();
    target.emulate_mediump = args.emulate_mediump;
    target.set_per_kind = args.set_per_kind;
    target.subpass_as_color = args.subpass_as_color;
    target.invert_y = args.invert_y;
    target.depth_zero_to_one = args.depth_zero_to_one;
    target.default_point_size = args.default_point_size;

    let defines = positioned(matches, "defines", args.defines.iter().map(|text| (true, text)));
    let undefines = positioned(matches, "undefines", args.undefines.iter().map(|text| (false, text)));
    let mut macros: Vec<_> = defines.chain(undefines).collect();
    macros.order();
    for (_, (defines, text)) in macros {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        if defines { options.define(name, value) } else { options.undefine(text) }
    }

    options.warnings.silent = args.no_warnings || args.only_dependencies;
    options.warnings.omits_edits = !args.fix && args.message_format != MessageFormat::Json;
    args.range.iter().for_each(|(name, low, high)| options.warnings.declare_range(name, *low, *high));
    choose_warnings(&args.warnings, &mut options.warnings)?;
    Ok(options)
}

/// Applies the `-W` flags, each given without that prefix.
pub fn choose_warnings(flags: &[String], warnings: &mut Warnings) -> Result<(), String> {
    for flag in flags {
        let (name, is_on) = flag.strip_prefix("no-").map_or((flag.as_str(), true), |name| (name, false));
        match name {
            "all" => warnings.all = is_on,
            "error" => warnings.as_errors = is_on,
            _ if warnings.set(name, is_on) => {}
            _ => {
                let names: Vec<_> = Warnings::names().collect();
                return Err(format!("`-W{flag}` names no warning; they are {}", names.join(", ")));
            }
        }
    }
    Ok(())
}
