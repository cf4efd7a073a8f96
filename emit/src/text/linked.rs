//! What the text of one stage must know of the stages that it is linked with.

use std::collections::BTreeMap;

use base::{Scalar, Stage, Storage, SystemValue, Type};
use nir::{Module, Variable};
use rustc_hash::FxHashSet;

use super::interface::set_and_binding;
use super::usage::Usage;

/// Direct3D has no more registers for varyings than this.
pub const MOST_VARYING_REGISTERS: u32 = 32;

/// The default is that of a stage that is compiled alone.
#[derive(Clone, Debug, Default)]
pub struct Linked {
    /// For a fragment shader, what the vertex shader gives it.
    pub(super) upstream: Option<Varyings>,
    /// The sets and bindings of the resources that any stage writes, and of those that any compares a depth with.
    written: FxHashSet<(u32, u32)>,
    compared: FxHashSet<(u32, u32)>,
}

impl Linked {
    /// Those of each stage of a program, whose interface has been laid out.
    pub fn of_each(program: &[Module]) -> Vec<Self> {
        let mut shared = Self::default();
        if program.len() == 1 {
            return vec![shared];
        }
        let mut from_vertex_shader = None;
        for module in program {
            let usage = Usage::of(module);
            for (id, variable) in module.variables.entries() {
                let uses = &usage.variables[id];
                shared.written.extend(set_and_binding(variable).filter(|_| uses.is_written));
                shared.compared.extend(set_and_binding(variable).filter(|_| uses.is_compared));
            }
            if module.language.stage == Stage::Vertex {
                from_vertex_shader = Some(Varyings::of(module, Storage::Output));
            }
        }
        let own = |module: &Module| {
            let upstream = from_vertex_shader.clone().filter(|_| module.language.stage == Stage::Fragment);
            Self { upstream, ..shared.clone() }
        };
        program.iter().map(own).collect()
    }

    pub(super) fn write_to(&self, resource: &Variable) -> bool {
        set_and_binding(resource).is_some_and(|place| self.written.contains(&place))
    }

    pub(super) fn compare_with(&self, resource: &Variable) -> bool {
        set_and_binding(resource).is_some_and(|place| self.compared.contains(&place))
    }
}

/// One end of the link between the vertex and the fragment shader.
#[derive(Clone, Debug, Default)]
pub struct Varyings {
    /// What is declared at each location, up to [`MOST_VARYING_REGISTERS`].
    pub scalars: BTreeMap<u32, Scalar>,
    pub clip_distances: u32,
    pub cull_distances: u32,
}

impl Varyings {
    pub fn of(module: &Module, side: Storage) -> Self {
        let mut varyings = Self::default();
        for variable in module.variables.iter().filter(|variable| variable.storage == side) {
            let length = module.types.child_count(variable.ty).filter(|_| variable.is_used).unwrap_or(0);
            match variable.qualifiers.system {
                Some(SystemValue::ClipDistance) => varyings.clip_distances = length,
                Some(SystemValue::CullDistance) => varyings.cull_distances = length,
                Some(_) => {}
                None => varyings.note(module, variable.ty, &mut variable.qualifiers.layout.location.unwrap_or(0)),
            }
        }
        varyings
    }

    fn note(&mut self, module: &Module, ty: Type, location: &mut u32) {
        let types = &module.types;
        if let Some(vector) = ty.as_vector() {
            self.scalars.insert(*location, vector.scalar);
            return *location = location.saturating_add(1);
        }
        for index in 0..types.child_count(ty).unwrap_or(0) {
            if let Type::Struct(id) = ty {
                *location = types[id].members[index as usize].qualifiers.layout.location.unwrap_or(*location);
            }
            if *location < MOST_VARYING_REGISTERS {
                self.note(module, types.child(ty, index).unwrap_or(Type::Error), location);
            }
        }
    }
}
