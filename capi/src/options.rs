//! Options, set by name so that adding one never changes the binary interface.

use std::ffi::c_char;

use glsl_compile::{Dialect, FeedbackMode, LowerPrecision, Options, OutputLanguage, SpirvVersion, Version};

use crate::include::Includer;
use crate::{free, guarded, into_pointer, slice, text};

/// How to compile, and for what.
#[derive(Clone)]
pub struct GlslcompOptions {
    pub(crate) options: Options,
    pub(crate) includer: Option<Includer>,
}

/// The defaults are those of the command line.
#[unsafe(no_mangle)]
pub extern "C" fn glslcomp_options_new() -> *mut GlslcompOptions {
    into_pointer(Some(GlslcompOptions { options: Options::default(), includer: None }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_free(options: *mut GlslcompOptions) {
    unsafe { free(options) }
}

/// Sets one option. Returns false, and changes nothing, for an unknown name or value.
///
/// As on the command line: dialect, lower-precision, lower, polyfill, extensions, mediump-float, mediump-int.
/// language: "spirv", "glsl", "glsl-es", "hlsl", "msl" or "wgsl".
/// "true" or "false": permissive, separable, optimize, safe-builtins, strip, debug-info, use-storage-input-output-16,
/// scalarize, pack-pairs, set-per-kind, invert-y, depth-zero-to-one, no-warnings, all-warnings, warnings-as-errors,
/// robust, runtime-orientation, default-point-size, optimize-varyings, fragment-highp, minify.
/// The name of a warning: enable-warning, disable-warning.
/// version and highest-version ("1.00", "3.00", "3.10" or "3.20") and spirv-version ("1.0" to "1.6").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_set(
    options: *mut GlslcompOptions,
    name: *const c_char,
    value: *const c_char,
) -> bool {
    guarded(|| unsafe { set(&mut options.as_mut()?.options, text(name)?, text(value)?) }).is_some()
}

fn set(options: &mut Options, name: &str, value: &str) -> Option<()> {
    match name {
        "dialect" => options.dialect = Dialect::from_name(value)?,
        "version" => options.version = Some(Version::from_name(value)?),
        "lower-precision" => options.lower_precision = LowerPrecision::from_name(value)?,
        "lower" => options.target.capabilities = value.parse().ok()?,
        "polyfill" => options.target.polyfills = value.parse().ok()?,
        "language" => options.target.language = OutputLanguage::from_name(value)?,
        "extensions" => options.target.device.extensions = value.parse().ok()?,
        "highest-version" => options.target.device.highest_version = Some(Version::from_name(value)?),
        "mediump-float" => options.target.device.mediump_float = value.parse().ok()?,
        "mediump-int" => options.target.device.mediump_int = value.parse().ok()?,
        "spirv-version" => options.target.spirv_version = SpirvVersion::from_name(value)?,
        "enable-warning" | "disable-warning" => options.warnings.set(value, name == "enable-warning").then_some(())?,
        _ => *switch(options, name)? = value.parse().ok()?,
    }
    Some(())
}

fn switch<'o>(options: &'o mut Options, name: &str) -> Option<&'o mut bool> {
    Some(match name {
        "permissive" => &mut options.permissive,
        "separable" => &mut options.separable,
        "optimize" => &mut options.optimize,
        "safe-builtins" => &mut options.safe_builtins,
        "strip" => &mut options.strip,
        "minify" => &mut options.minify,
        "debug-info" => &mut options.debug_info,
        "use-storage-input-output-16" => &mut options.target.storage_input_output_16,
        "scalarize" => &mut options.target.scalarize,
        "pack-pairs" => &mut options.target.pack_pairs,
        "set-per-kind" => &mut options.target.set_per_kind,
        "invert-y" => &mut options.target.invert_y,
        "depth-zero-to-one" => &mut options.target.depth_zero_to_one,
        "robust" => &mut options.robust,
        "runtime-orientation" => &mut options.target.runtime_orientation,
        "default-point-size" => &mut options.target.default_point_size,
        "optimize-varyings" => &mut options.link.optimize_varyings,
        "fragment-highp" => &mut options.target.device.has_fragment_highp,
        "no-warnings" => &mut options.warnings.silent,
        "all-warnings" => &mut options.warnings.all,
        "warnings-as-errors" => &mut options.warnings.as_errors,
        _ => return None,
    })
}

/// Sets a limit of the device, such as "max_draw_buffers". `index` is 0, or the axis of a limit that has three.
/// Returns false if there is no such limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_set_limit(
    options: *mut GlslcompOptions,
    name: *const c_char,
    index: usize,
    value: i32,
) -> bool {
    guarded(|| {
        let (options, name) = unsafe { (options.as_mut()?, text(name)?) };
        options.options.target.limits.get_mut(name)?.get_mut(index).map(|limit| *limit = value)
    })
    .is_some()
}

/// Acts as `#define name value` before the first line. Returns false for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_define(
    options: *mut GlslcompOptions,
    name: *const c_char,
    value: *const c_char,
) -> bool {
    guarded(|| {
        let (options, name, value) = unsafe { (options.as_mut()?, text(name)?, text(value)?) };
        options.options.define(name, value);
        Some(())
    })
    .is_some()
}

/// As `glBindAttribLocation`, for the programs that are linked with these options. Returns false for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_bind_attribute(
    options: *mut GlslcompOptions,
    name: *const c_char,
    location: u32,
) -> bool {
    guarded(|| {
        let (options, name) = unsafe { (options.as_mut()?, text(name)?) };
        options.options.link.bind_attribute(name, location);
        Some(())
    })
    .is_some()
}

/// As `glBindFragDataLocationIndexedEXT`. Returns false for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_bind_output(
    options: *mut GlslcompOptions,
    name: *const c_char,
    location: u32,
    index: u32,
) -> bool {
    guarded(|| {
        let (options, name) = unsafe { (options.as_mut()?, text(name)?) };
        options.options.link.bind_output(name, location, index);
        Some(())
    })
    .is_some()
}

/// As `glTransformFeedbackVaryings`. Returns false, and changes nothing, for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_set_feedback(
    options: *mut GlslcompOptions,
    names: *const *const c_char,
    count: usize,
    is_separate: bool,
) -> bool {
    guarded(|| {
        let (link, names) = unsafe { (&mut options.as_mut()?.options.link, slice(names, count)?) };
        link.feedback = names.iter().map(|&name| unsafe { text(name) }.map(String::from)).collect::<Option<_>>()?;
        link.feedback_mode = if is_separate { FeedbackMode::Separate } else { FeedbackMode::Interleaved };
        Some(())
    })
    .is_some()
}

/// A copy that can be changed on its own, so that each program can start from the options of its device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_options_copy(options: *const GlslcompOptions) -> *mut GlslcompOptions {
    into_pointer(guarded(|| unsafe { options.as_ref() }.cloned()))
}
