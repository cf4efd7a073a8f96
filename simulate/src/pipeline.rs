//! The shaders of a program, made ready to run on one kind of device.

use std::sync::Arc;

use base::{Precision, Stage, Storage, Value};
use nir::interface::{Reflection, reflect};
use nir::{Capabilities, Module, Op};

use crate::Stopped;
use crate::interpreter::{Program, Rounding};

/// The instructions that a pixel or vertex may run.
const MOST_STEPS: u64 = 1_000_000;

/// A fragment shader, and the vertex shader that it was linked with, if any.
#[derive(Clone, Copy)]
pub struct Stages<'m> {
    pub vertex: Option<&'m Module>,
    pub fragment: &'m Module,
}

/// What a device does besides running the code. The default does nothing.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    pub rounding: Rounding,
    /// With `IO` it stores every mediump input in 16 bits, and with `UNIFORMS` every mediump float uniform outside a
    /// block. The compiler does that only where it sees all stages, and they agree.
    pub stores_narrow: Capabilities,
}

impl Default for Device {
    fn default() -> Self {
        Self { rounding: Rounding::default(), stores_narrow: Capabilities::empty() }
    }
}

#[derive(Clone)]
pub struct Shader<'m> {
    pub program: Arc<Program<'m>>,
    pub interface: Reflection,
}

#[derive(Clone)]
pub struct Pipeline<'m> {
    pub vertex: Option<Shader<'m>>,
    pub fragment: Shader<'m>,
}

impl<'m> Pipeline<'m> {
    pub fn new(stages: Stages<'m>, device: Device) -> Result<Self, Stopped> {
        let vertex = stages.vertex.map(|module| device.prepare(module)).transpose()?;
        Ok(Self { vertex, fragment: device.prepare(stages.fragment)? })
    }

    pub fn shaders(&self) -> impl Iterator<Item = &Shader<'m>> {
        self.vertex.iter().chain([&self.fragment])
    }

    pub fn shader(&self, stage: Stage) -> Option<&Shader<'m>> {
        self.shaders().find(|shader| shader.interface.stage == stage)
    }

    /// Whether any of its values has 16 bits.
    pub fn is_narrow(&self) -> bool {
        self.shaders().any(|Shader { program, .. }| {
            program.module().body.insts().any(|(value, inst)| inst.ty.scalar.is_16_bit() || program.is_rounded[value])
        })
    }
}

impl Device {
    fn prepare(self, module: &Module) -> Result<Shader<'_>, Stopped> {
        let mut program = Program::new(module).map_err(Stopped::in_stage(module.language.stage))?;
        program.step_budget = MOST_STEPS;
        program.rounding = self.rounding;
        for value in module.body.values() {
            program.is_rounded[value] = self.rounds(module, value);
        }
        Ok(Shader { program: Arc::new(program), interface: reflect(module) })
    }

    fn rounds(self, module: &Module, value: Value) -> bool {
        let inst = &module.body[value];
        let Op::Load(id) = inst.op else { return false };
        let variable = &module.variables[id];
        let kind = if inst.ty.scalar.is_float() { Capabilities::FLOAT } else { Capabilities::INT };
        let needed = match variable.storage {
            Storage::Input if variable.qualifiers.system.is_none() => Capabilities::IO | kind,
            Storage::Uniform if inst.ty.scalar.is_float() => Capabilities::UNIFORMS,
            _ => return false,
        };
        let declared = module.qualifiers_of_access(value).and_then(|qualifiers| qualifiers.precision);
        self.stores_narrow.contains(needed) && declared.is_some_and(Precision::is_relaxed)
    }
}
