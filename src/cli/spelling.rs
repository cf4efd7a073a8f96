//! Rewrites the flags of glslc and glslangValidator that a conventional parser would misread.

use std::ffi::OsString;

/// Whole arguments.
const FLAGS: &[(&str, &str)] = &[
    ("-MM", "-M"),
    ("-MD", "--MD"),
    ("-MP", "--MP"),
    ("-V100", "-V"),
    ("-O", "--optimize=speed"),
    ("-Os", "--optimize=size"),
    ("-O0", "--optimize=none"),
    ("-fauto-bind-uniforms", "--amb"),
    ("-fauto-map-locations", "--aml"),
    ("-finvert-y", "--invert-y"),
    ("-fpreserve-bindings", "--preserve-bindings"),
    ("-fnan-clamp", "--nan-clamp"),
    ("-g0", "--strip"),
    ("-Od", "--optimize=none"),
];

/// Flags whose value is attached to them, or else is the next argument.
const PREFIXES: &[(&str, &str)] = &[
    ("-fshader-stage=", "--shader-stage"),
    ("-std=", "--std"),
    ("-fentry-point=", "--hlsl-entry-point"),
    ("-mfmt=", "--mfmt"),
    ("-MF", "--MF"),
    ("-MT", "--MT"),
];

/// The forms above that exist only for the parser.
const INTERNAL: &[&str] = &[
    "--MD",
    "--MP",
    "--MF",
    "--MT",
    "--optimize",
    "--shader-stage",
    "--std",
    "--mfmt",
    "--hlsl-entry-point",
    "--binding-base",
];

/// The one-letter flags that take a value.
const SHORT_WITH_VALUE: &[char] = &['D', 'U', 'I', 'W', 'o', 'j'];

/// The result starts with the program's name.
pub fn normalize(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, String> {
    let mut arguments: Vec<OsString> = std::iter::once("glsl-compile".into()).chain(arguments).collect();
    let end_of_flags = |arguments: &[OsString]| arguments.iter().position(|it| it == "--").unwrap_or(arguments.len());
    let flags = &arguments[..end_of_flags(&arguments)];
    let is_glslang = flags.iter().any(|it| it == "-V" || it == "-V100" || it == "--stdin" || it == "--client")
        || follows_spaced_environment(flags);
    let end = end_of_flags(&arguments);
    for argument in &mut arguments[1..end] {
        let Some(flag) = argument.to_str().filter(|it| it.starts_with('-')) else { continue };
        let prefixed = PREFIXES.iter().find_map(|(prefix, long)| Some((long, flag.strip_prefix(prefix)?)));
        *argument = match (FLAGS.iter().find(|(spelling, _)| *spelling == flag), prefixed) {
            (Some((_, long)), _) => long.into(),
            (_, Some((long, ""))) if !flag.ends_with('=') => long.into(),
            (_, Some((long, value))) => format!("{long}={value}").into(),
            _ if binding_kind(flag).is_some() => continue,
            _ if flag == "-S" && is_glslang => "--shader-stage".into(),
            _ if flag == "-x" && is_glslang => "--mfmt=num".into(),
            _ if flag.starts_with("--") && !INTERNAL.iter().any(|&it| flag.split('=').next() == Some(it)) => continue,
            _ if flag.len() <= 2 || flag[1..].starts_with(SHORT_WITH_VALUE) => continue,
            _ => return Err(format!("the flag `{flag}` is not supported; `--help` lists those that are")),
        };
    }
    join_binding_bases(&mut arguments, end);
    Ok(arguments)
}

/// Only glslang takes `--target-env X` with a space, but glslc's `-S FILE` and `-x glsl` may stand beside it here.
fn follows_spaced_environment(flags: &[OsString]) -> bool {
    let is_glslang = |(index, flag): (usize, &OsString)| {
        let next = flags.get(index + 1).and_then(|it| it.to_str()).unwrap_or_default();
        flag == "-S" && super::args::stage(next).is_ok() || flag == "-x" && next != "glsl"
    };
    flags.iter().any(|it| it == "--target-env") && flags.iter().enumerate().any(is_glslang)
}

fn binding_kind(flag: &str) -> Option<&str> {
    flag.strip_prefix("-f")?.strip_suffix("-binding-base")
}

/// `-fubo-binding-base [STAGE] N` becomes `--binding-base=ubo,[STAGE],N`.
fn join_binding_bases(arguments: &mut Vec<OsString>, end: usize) {
    for index in (1..end).rev() {
        let word = |at: usize| arguments.get(at).and_then(|it| it.to_str()).unwrap_or_default();
        let Some(kind) = binding_kind(word(index)) else { continue };
        let has_stage = super::args::stage(word(index + 1)).is_ok();
        let last = index + 1 + usize::from(has_stage);
        let joined = format!("--binding-base={kind},{},{}", if has_stage { word(index + 1) } else { "" }, word(last));
        arguments.splice(index..(last + 1).min(arguments.len()), [joined.into()]);
    }
}
