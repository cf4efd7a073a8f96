//! A program as the least forgiving phone would compile it: what it costs, and its form for the interpreter.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use analysis::stats;
use base::{Diagnostics, Stage, Value};
use nir::interface::{self, reflect};
use nir::{Capabilities, LowerPrecision, Module, Op, Workspace};
use simulate::interpreter::{Program, Rounding};
use simulate::{Pipeline, Shader, Stopped};

use crate::reading::watched_operands;

/// The two ends of what OpenGL ES allows a phone to do with 16 bits.
pub const PHONES: [Rounding; 2] = [
    Rounding { flushes_subnormals: false, towards_zero: false },
    Rounding { flushes_subnormals: true, towards_zero: true },
];

/// The instructions that one invocation may run.
const MOST_STEPS: u64 = 1_000_000;
/// A frame has about so many pixels for each vertex.
const PIXELS_TO_A_VERTEX: u64 = 8;

/// The stages of a program in pipeline order, with their widths chosen and their interface laid out. That interface is
/// the same for every choice of precisions, so they can all share their resources.
pub struct Code {
    pub modules: Vec<Module>,
}

impl Code {
    /// From optimised modules. `None` if their interface cannot be laid out.
    pub fn new(mut modules: Vec<Module>, lower_precision: LowerPrecision) -> Option<Self> {
        let workspace = &mut Workspace::default();
        modules.iter_mut().for_each(|module| select_widths(module, lower_precision, workspace));
        let mut diagnostics: Vec<_> = modules.iter().map(|_| Diagnostics::default()).collect();
        interface::lay_out(&mut modules, &interface::Options::default(), workspace, &mut diagnostics);
        (!diagnostics.iter().any(Diagnostics::has_errors)).then_some(Self { modules })
    }

    /// Its float work, in which a 16-bit operation of a vertex shader counts as 1.
    pub fn work(&self) -> u64 {
        self.modules.iter().map(work).sum()
    }

    /// That of one stage, at 16 bits wherever it may be.
    pub(crate) fn work_of(mut module: Module) -> u64 {
        select_widths(&mut module, LowerPrecision::All, &mut Workspace::default());
        work(&module)
    }

    /// Many choices give the same code, and this tells which.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for module in &self.modules {
            let body = &module.body;
            for (value, inst) in body.insts() {
                (inst.op, inst.ty, body.operands(value), body.as_constant(value), is_stored_narrow(module, value))
                    .hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// What [`Self::work`] counts for one 32-bit operation on a pixel.
    pub const ONE_OPERATION: u64 = 2 * PIXELS_TO_A_VERTEX;

    /// Each stage, ready to run. A phone may keep whatever is mediump in 16 bits, so such loads are rounded.
    pub(crate) fn programs(&self, rounding: Rounding) -> Result<Vec<Program<'_>>, Stopped> {
        let prepare = |module| {
            let mut program = Program::new(module).map_err(|trap| Stopped { stage: module.language.stage, trap })?;
            program.step_budget = MOST_STEPS;
            program.rounding = rounding;
            program.is_rounded = module.body.values().map(|value| is_stored_narrow(module, value)).collect();
            Ok(program)
        };
        self.modules.iter().map(prepare).collect()
    }

    /// As [`Self::programs`], but an observer sees only what a reading is made of.
    pub(crate) fn watched_programs(&self, rounding: Rounding) -> Result<Vec<Arc<Program<'_>>>, Stopped> {
        let mut programs = self.programs(rounding)?;
        for (program, module) in programs.iter_mut().zip(&self.modules) {
            program.watched = Some(module.body.values().map(|value| watched_operands(module, value)).collect());
        }
        Ok(programs.into_iter().map(Arc::new).collect())
    }

    /// Each stage as the simulator draws it.
    pub fn shaders(&self, rounding: Rounding) -> Result<Vec<Shader<'_>>, Stopped> {
        let programs = self.programs(rounding)?.into_iter();
        Ok(programs
            .map(|program| Shader { interface: reflect(program.module()), program: Arc::new(program) })
            .collect())
    }

    /// `None` for a compute shader.
    pub fn pipeline(&self, rounding: Rounding) -> Result<Option<Pipeline<'_>>, Stopped> {
        let mut shaders = self.shaders(rounding)?;
        let fragment = shaders.pop().filter(|shader| shader.interface.stage == Stage::Fragment);
        Ok(fragment.map(|fragment| Pipeline { vertex: shaders.pop(), fragment }))
    }
}

fn select_widths(module: &mut Module, lower_precision: LowerPrecision, workspace: &mut Workspace) {
    let capabilities = Capabilities::all() - Capabilities::IO - Capabilities::UNIFORMS;
    nir::select_widths(module, &nir::Options { lower_precision, capabilities, ..nir::Options::default() }, workspace);
}

fn work(module: &Module) -> u64 {
    let weight = if module.language.stage == Stage::Vertex { 1 } else { PIXELS_TO_A_VERTEX };
    weight * stats::float_work(&module.body)
}

fn is_stored_narrow(module: &Module, value: Value) -> bool {
    let inst = &module.body[value];
    let (Op::Load(id) | Op::Interpolate(id, _)) = inst.op else { return false };
    inst.precision.is_relaxed() && inst.ty != inst.ty.narrow() && module.variables[id].qualifiers.system.is_none()
}
