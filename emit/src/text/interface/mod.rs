//! Everything around the body: the variables, the entry point and the heading of the file.

mod attributes;
mod bindings;
mod glsl;
mod glsl_heading;
mod internal;
mod resources;
mod stage_io;

use std::fmt::Write;

use base::{Stage, Storage, VectorType};
use nir::{InstFlags, Variable, VariableId};
use rustc_hash::FxHashSet;

use super::types::Home;
use super::{Dialect, Emitter, statement};

/// The entry point outside GLSL.
#[derive(Default)]
struct Entry {
    parameters: Vec<String>,
    /// The struct that it returns, and the variable that holds it.
    output: Option<(String, String)>,
    /// The statements after the body.
    epilogue: Vec<String>,
    /// The next index for buffers, textures and samplers in MSL.
    next_slots: [u32; 3],
    /// The kind of register, the set and the binding of each resource in HLSL and WGSL.
    bindings: FxHashSet<(char, u32, u32)>,
}

impl Emitter<'_> {
    pub(super) fn shader(&mut self) -> String {
        let mut entry = Entry::default();
        if self.is_es() {
            self.keep_interface_names();
        }
        self.for_each_variable(|variable| variable.storage == Storage::SpecConstant, Self::declare_spec_constant);
        if self.dialect == Dialect::Glsl {
            self.declare_glsl_interface();
        } else {
            self.declare_stage_io(&mut entry);
            self.declare_resources(&mut entry);
        }
        let is_internal = |variable: &Variable| variable.storage.is_private() || variable.storage == Storage::Shared;
        self.for_each_variable(is_internal, Self::declare_internal);
        if self.error.is_some() {
            return String::new();
        }

        let leave = entry.output.as_ref().map_or("return".into(), |(_, name)| format!("return {name}"));
        // Outside GLSL a discarded invocation runs on, with none of the values that the other arm would have given it.
        self.walk((self.dialect != Dialect::Glsl).then_some(&leave));
        std::mem::take(&mut entry.epilogue).into_iter().for_each(|line| self.line(line));
        if entry.output.is_some() {
            self.line(leave);
        }
        let signature = self.signature(&entry);
        let (heading, mut text) = (self.heading().join("\n"), String::new());
        for section in [&heading, &self.helper_text, &self.struct_text, &self.global_text] {
            let section = section.trim_end();
            text.extend([section, if section.is_empty() { "" } else { "\n\n" }]);
        }
        _ = writeln!(text, "{signature} {{");
        statement::print(&mut text, &self.statements, 1);
        text + "}\n"
    }

    /// It also points refusals at the declaration, or for a builtin at its first use.
    fn for_each_variable(
        &mut self,
        is_wanted: impl Fn(&Variable) -> bool,
        mut visit: impl FnMut(&mut Self, VariableId),
    ) {
        for (id, variable) in self.module.variables.entries().filter(|(_, variable)| is_wanted(variable)) {
            self.usage.variables[id].first.into_iter().chain([variable.span]).for_each(|span| self.point_at(span));
            visit(self, id);
        }
    }

    fn is_accessed(&self, id: VariableId) -> bool {
        self.usage.variables[id].first.is_some()
    }

    fn global(&mut self, declaration: impl std::fmt::Display) {
        _ = writeln!(self.global_text, "{declaration};");
    }

    /// Chooses the name by which the body knows a variable.
    fn name_variable(&mut self, id: VariableId, wanted: &str) -> String {
        self.accesses[id].text = self.names.claim(wanted).into();
        self.accesses[id].text.clone()
    }

    fn heading(&mut self) -> Vec<String> {
        let is_exact = || self.body.insts().any(|(_, inst)| inst.flags.contains(InstFlags::EXACT));
        let mut lines = Vec::new();
        match self.dialect {
            Dialect::Glsl => return self.glsl_heading(),
            Dialect::Hlsl => {
                let advice = "// Shader model 6.2. Compile with -enable-16bit-types, which makes `half` 16 bits wide.";
                lines.extend(self.has_16_bit_floats.get().then(|| advice.into()));
            }
            Dialect::Msl => {
                lines.extend(["#include <metal_stdlib>", "using namespace metal;"].map(String::from));
                lines.extend(
                    is_exact().then(|| "#pragma METAL fp math_mode(safe)\n#pragma METAL fp contract(off)".into()),
                );
            }
            Dialect::Wgsl => {
                let names = self.has_16_bit_floats.get().then_some(&"f16").into_iter().chain(&self.extensions);
                lines.extend(names.map(|name| format!("enable {name};")));
                // GLSL lets a shader sample in any branch.
                lines.extend((self.stage == Stage::Fragment).then(|| "diagnostic(off, derivative_uniformity);".into()));
            }
        }
        lines
    }

    fn signature(&mut self, entry: &Entry) -> String {
        let parameters = match &entry.parameters[..] {
            [] | [_] => entry.parameters.concat(),
            several => format!("\n    {}\n", several.join(",\n    ")),
        };
        let output = entry.output.as_ref().map(|(ty, _)| ty.as_str());
        let (returned, tests_early) = (output.unwrap_or("void"), self.module.layout.early_fragment_tests);
        if tests_early && self.dialect == Dialect::Wgsl {
            self.refuse("`early_fragment_tests`");
        }
        let early =
            if tests_early { self.pick(["", "[earlydepthstencil]\n", "[[early_fragment_tests]]\n", ""]) } else { "" };
        match (self.dialect, self.stage) {
            (Dialect::Glsl, _) => "void main()".into(),
            (Dialect::Hlsl, Stage::Compute) => {
                format!("[numthreads({})]\nvoid main({parameters})", self.workgroup_size())
            }
            (Dialect::Hlsl, _) => format!("{early}{returned} main({parameters})"),
            (Dialect::Msl, Stage::Compute) => {
                format!(
                    "// Dispatch with threadgroups of ({}).\nkernel void main0({parameters})",
                    self.workgroup_size()
                )
            }
            (Dialect::Msl, stage) => format!("{early}{stage} {returned} main0({parameters})"),
            (Dialect::Wgsl, Stage::Compute) => {
                format!("@compute @workgroup_size({})\nfn main({parameters})", self.workgroup_size())
            }
            (Dialect::Wgsl, stage) => {
                format!("@{stage}\nfn main({parameters}){}", output.map_or(String::new(), |ty| format!(" -> {ty}")))
            }
        }
    }

    fn workgroup_size(&mut self) -> String {
        let layout = self.module.layout;
        let sizes = layout.workgroup_size.unwrap_or([1; 3]).into_iter().zip(layout.workgroup_size_ids);
        let side = |(size, id): (u32, Option<u32>)| {
            let default = self.number(VectorType::U32, size.into());
            id.map_or(size.to_string(), |id| self.spec_constant(id, "workgroup_size", &default))
        };
        sizes.map(side).collect::<Vec<_>>().join(", ")
    }
}
