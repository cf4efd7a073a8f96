//! One compiled stage, and the forms in which it can be written.

use std::fmt;
use std::sync::{Arc, OnceLock};

use base::{Code, SourceMap};
use emit::text::{EsRules, Linked, Requirements, Target as TextWriter, minify};

use crate::front_end::Checked;
use crate::gles::{self, OtherDevices};
use crate::profile::Profile;
use crate::reflect::Reflection;
use crate::ssa::Ssa;
use crate::timing::Phase;
use crate::{Compiler, Log, LowerPrecision, Options, OutputLanguage, SpirvVersion, Stage, Stats};

/// One stage of a [`Program`](crate::Program): optimised, with its widths chosen and its interface laid out.
#[derive(Clone)]
pub struct Module {
    pub(crate) code: nir::Module,
    linked: Linked,
    /// Its interface before anything was done to it.
    pub(crate) declared: Vec<nir::Variable>,
    pub(crate) uniformity: OnceLock<Arc<nir::analysis::Uniformity>>,
    pub(crate) name: String,
    pub(crate) sources: SourceMap,
    language: OutputLanguage,
    spirv: SpirvSettings,
    is_minified: bool,
    pub(crate) es_rules: EsRules,
    pub(crate) other_devices: OtherDevices,
}

#[derive(Clone)]
struct SpirvSettings {
    keeps_bindings: bool,
    nan_clamp: bool,
    entry_point: Option<String>,
    version: SpirvVersion,
    names: bool,
    relaxed_values: bool,
    debug_info: bool,
    default_point_size: bool,
}

impl Module {
    pub(crate) fn new(
        code: nir::Module,
        linked: Linked,
        declared: Vec<nir::Variable>,
        stage: Checked<'_>,
        feeds_rasteriser: bool,
        options: &Options,
    ) -> Self {
        let spirv = SpirvSettings {
            version: options.target.spirv_version,
            names: !options.strip,
            keeps_bindings: options.preserve_bindings,
            nan_clamp: options.nan_clamp,
            entry_point: options.entry_point.clone(),
            relaxed_values: options.lower_precision == LowerPrecision::None,
            debug_info: options.debug_info,
            // A source that is written for Vulkan follows Vulkan's rule already.
            default_point_size: options.target.default_point_size
                && options.target.language == OutputLanguage::Spirv
                && code.language.dialect == base::Dialect::Gles
                && feeds_rasteriser,
        };
        Self {
            spirv,
            is_minified: options.minify,
            es_rules: gles::rules_of(&stage, options),
            other_devices: OtherDevices::default(),
            code,
            linked,
            declared,
            uniformity: OnceLock::new(),
            name: stage.name.into(),
            sources: stage.sources,
            language: options.target.language,
        }
    }

    /// The name of its source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which stage it is.
    pub fn stage(&self) -> Stage {
        self.code.language.stage
    }

    /// Describes its inputs, outputs and resources.
    pub fn reflect(&self) -> Reflection {
        let Requirements { features, limits, arguments } = self.requirements();
        Reflection {
            interface: nir::interface::reflect(&self.code),
            required_features: features,
            required_limits: limits,
            metal_arguments: arguments,
            entry_point: self.spirv_options().entry_point.into(),
        }
    }

    fn requirements(&self) -> Requirements {
        let profile = Profile::of(self.language);
        match profile.text_writer {
            Some(writer) if !profile.is_for_vulkan => emit::text::requirements(&self.code, &self.linked, writer),
            _ => Requirements {
                features: emit::spirv::required_features(&self.code, &self.spirv_options()),
                ..Requirements::default()
            },
        }
    }

    fn spirv_options(&self) -> emit::spirv::Options<'_> {
        let SpirvSettings {
            version,
            names,
            relaxed_values,
            debug_info,
            default_point_size,
            keeps_bindings,
            nan_clamp,
            ..
        } = self.spirv;
        let entry_point = self.spirv.entry_point.as_deref().unwrap_or("main");
        let sources = debug_info.then_some(&self.sources);
        emit::spirv::Options {
            version: (1, version as u8),
            names,
            relaxed_values,
            default_point_size,
            keeps_bindings,
            nan_clamp,
            entry_point,
            sources,
        }
    }

    /// Counts its operations, conversions and registers, as `--stats` does.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let text = "uniform highp vec4 tint; void main() { gl_FragColor = tint * tint; }";
    /// let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &Options::default())?;
    /// assert_eq!(program.modules()[0].stats().float32, 4);
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn stats(&self) -> Stats {
        Stats::of(&self.code)
    }

    /// Its instructions and variables, for a back end of your own.
    pub fn ssa(&self) -> Ssa<'_> {
        Ssa::new(self)
    }

    fn wrong_language(&self) -> Log {
        let message = format!("this module was built with `target.language` set to `{}`", self.language);
        self.log_of(base::Diagnostic::error(Code::UnsupportedInTarget, base::Span::NONE, message))
    }

    /// A writer's refusal, as a log.
    pub(crate) fn log_of(&self, refusal: base::Diagnostic) -> Log {
        let mut log = Log::default();
        log.add(refusal, &self.name, &self.sources, &Default::default());
        log
    }
}

impl Compiler {
    /// Writes a module as SPIR-V for Vulkan. It fails only for what SPIR-V, or the version asked for, cannot express.
    pub fn spirv(&mut self, module: &Module) -> Result<Vec<u32>, Log> {
        if Profile::of(module.language).is_finished_by_driver {
            return Err(module.wrong_language());
        }
        let words = self.writer.write(&module.code, &module.spirv_options());
        self.watch.lap(Phase::Emit);
        words.map_err(|refusal| module.log_of(refusal))
    }

    /// Writes a module as the assembly text of its SPIR-V, which `spirv-as` reads.
    pub fn spirv_assembly(&mut self, module: &Module) -> Result<String, Log> {
        Ok(emit::spirv::disassemble(&self.spirv(module)?))
    }

    /// Writes a module in the [`OutputLanguage`] that it was built for. It fails for what that cannot express.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, OutputLanguage, Source, Stage};
    ///
    /// let (mut compiler, mut options) = (Compiler::new(), Options::default());
    /// options.target.language = OutputLanguage::Wgsl;
    /// let source = Source::new("a.frag", Stage::Fragment, "void main() { gl_FragColor = vec4(1.0); }");
    /// let program = compiler.build(&[source], &options)?;
    /// assert!(compiler.text(&program.modules()[0])?.contains("@fragment"));
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn text(&mut self, module: &Module) -> Result<String, Log> {
        let text = self.spaced_text(module)?;
        Ok(if module.is_minified { minify::squeeze(&text) } else { text })
    }

    /// The text with a statement on each line, so that the texts for several devices can share their lines.
    pub(crate) fn spaced_text(&mut self, module: &Module) -> Result<String, Log> {
        let writer = Profile::of(module.language).text_writer.ok_or_else(|| module.wrong_language())?;
        let writer = if let TextWriter::GlslEs(_) = writer { TextWriter::GlslEs(module.es_rules) } else { writer };
        let nameless = module.is_minified.then(|| minify::without_local_names(&module.code));
        let code = nameless.as_ref().unwrap_or(&module.code);
        let text = emit::text::write(code, &module.linked, writer).map(|text| module.other_devices.around(text));
        self.watch.lap(Phase::Emit);
        text.map_err(|refusal| module.log_of(refusal))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name).field("stage", &self.stage()).finish_non_exhaustive()
    }
}
