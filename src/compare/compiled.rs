//! From sources to what the simulator runs.

use simulate::inputs::DeclaredRange;
use simulate::{Device, Pipeline, Stages};
use syntax::ast::PragmaKind;

use super::Error;
use crate::{Compiler, Log, LowerPrecision, Options, Program, Source, Stage, front_end};

/// A program at 32 bits, and as some options say.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub wide: Program,
    pub narrow: Program,
    device: Device,
}

impl Compiled {
    /// The warnings are those of `narrow`.
    pub fn build(compiler: &mut Compiler, sources: &[Source<'_>], options: &Options) -> Result<Self, Log> {
        // The simulator feeds and blames each varying by the source's own name, and at one location in every compile.
        let mut options = options.clone();
        options.link.optimize_varyings = false;
        let options = &options;
        let narrow = compiler.build(sources, options)?;
        let mut at_32_bits = Options { lower_precision: LowerPrecision::None, ..options.clone() };
        at_32_bits.warnings.silent = true;
        Ok(Self { wide: compiler.build(sources, &at_32_bits)?, narrow, device: device(options) })
    }

    /// The wide one, then the narrow.
    pub fn pipelines(&self) -> Result<[Pipeline<'_>; 2], Error> {
        Ok([pipeline(&self.wide, Device::default())?, pipeline(&self.narrow, self.device)?])
    }
}

/// Under `all`, it stands for a phone's own compiler, which sees every stage.
pub(crate) fn device(options: &Options) -> Device {
    match options.lower_precision {
        LowerPrecision::All => Device { stores_narrow: options.for_passes().capabilities, ..Device::default() },
        _ => Device::default(),
    }
}

pub(crate) fn pipeline(program: &Program, device: Device) -> Result<Pipeline<'_>, Error> {
    let code = |stage| program.module(stage).map(|module| &module.code);
    let fragment = code(Stage::Fragment).ok_or_else(|| Error::Unsuitable("there is no fragment shader".into()))?;
    if let Some(other) = program.modules().iter().find(|it| !matches!(it.stage(), Stage::Vertex | Stage::Fragment)) {
        return Err(Error::Unsuitable(format!("a {} shader cannot be drawn", other.stage())));
    }
    let stages = Stages { vertex: code(Stage::Vertex), fragment };
    Pipeline::new(stages, device).map_err(|stopped| Error::unfinished(stopped, program))
}

/// Those in the sources, and then those in the options, which override them.
pub(crate) fn declared_ranges(
    compiler: &mut Compiler,
    sources: &[Source<'_>],
    options: &Options,
) -> Vec<DeclaredRange> {
    let mut ranges = Vec::new();
    for source in sources {
        compiler.arena.reset();
        for pragma in front_end::check(&compiler.arena, source, options, &mut compiler.watch).pragmas {
            if let PragmaKind::Range { name, low, high } = pragma.kind {
                ranges.push(DeclaredRange { name: name.into(), range: [low, high] });
            }
        }
    }
    let in_options = options.warnings.ranges.iter();
    ranges.extend(in_options.map(|it| DeclaredRange { name: it.name.to_string(), range: [it.low, it.high] }));
    ranges
}
