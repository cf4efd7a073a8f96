//! What the fuzz targets share: the form of an input, and a mutator that works on tokens.

mod mutate;

use glsl_compile::{Dialect, LowerPrecision, Options, OutputLanguage, Source, Stage, WebGl};
pub use mutate::mutate;

/// Parts the stages of a program.
pub const SEPARATOR: u8 = 0x0c;

/// An input is one line of words that choose the stages and options, then the sources with a form feed between them.
pub fn read_input(data: &[u8]) -> (Vec<Source<'_>>, Options) {
    let (heading, rest) = data.split_at(data.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    let heading = String::from_utf8_lossy(heading);
    let mut options = Options::default();
    let mut stages = Vec::new();
    for word in heading.split_whitespace() {
        stages.extend(Stage::from_extension(word));
        apply(word, &mut options);
    }
    let stages = stages.into_iter().chain(std::iter::repeat(Stage::Fragment));
    let texts = rest.split(|&byte| byte == SEPARATOR).take(Stage::ALL.len());
    (stages.zip(texts).map(|(stage, text)| Source::new(stage.extension(), stage, text)).collect(), options)
}

/// The words that [`apply`] knows.
const OPTION_WORDS: [&str; 24] = [
    "gles",
    "vulkan",
    "permissive",
    "separable",
    "all",
    "none",
    "unoptimized",
    "unsafe",
    "narrow",
    "wide_io",
    "polyfill",
    "scalarize",
    "pack",
    "debug",
    "convert",
    "robust",
    "minify",
    "webgl",
    "emulate",
    "glsl",
    "glsl-es",
    "hlsl",
    "msl",
    "wgsl",
];

fn apply(word: &str, options: &mut Options) {
    let target = &mut options.target;
    match word {
        "gles" => options.dialect = Dialect::Gles,
        "vulkan" => options.dialect = Dialect::Vulkan,
        "permissive" => options.permissive = true,
        "separable" => options.separable = true,
        "all" => options.lower_precision = LowerPrecision::All,
        "none" => options.lower_precision = LowerPrecision::None,
        "unoptimized" => options.optimize = false,
        "unsafe" => options.safe_builtins = false,
        "narrow" => target.capabilities = "float,int,io,uniforms,textures,derivatives".parse().unwrap(),
        "wide_io" => target.storage_input_output_16 = false,
        "polyfill" => target.polyfills = "all".parse().unwrap(),
        "scalarize" => target.scalarize = true,
        "pack" => target.pack_pairs = true,
        "debug" => (options.debug_info, options.warnings.all) = (true, true),
        "convert" => (target.invert_y, target.depth_zero_to_one, target.set_per_kind) = (true, true, true),
        "robust" => options.robust = true,
        "minify" => options.minify = true,
        "webgl" => (options.webgl, target.language) = (Some(WebGl::ALL[0]), OutputLanguage::GlslEs),
        "emulate" => (target.emulate_mediump, target.language) = (true, OutputLanguage::GlslEs),
        _ => target.language = OutputLanguage::from_name(word).unwrap_or(target.language),
    }
}
