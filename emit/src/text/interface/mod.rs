//! The pieces that several targets' interface writers are made of. Each writer chooses and orders its own.

pub mod internal;
pub mod push_constants;
pub mod resources;
pub mod stage_io;

use base::{Diagnostic, Span, Stage, Storage, VectorType};
use nir::Variable;

use super::draft::Draft;
use super::walker::{self, Operations};

/// An entry point that takes its inputs as parameters, and returns its outputs.
#[derive(Default)]
pub struct Entry {
    pub parameters: Vec<String>,
    /// How many of them come before the struct of inputs.
    pub leading_parameters: usize,
    pub output: Option<Returned>,
    /// The statements after the body.
    pub epilogue: Vec<String>,
}

/// The struct that an entry point returns.
pub struct Returned {
    pub ty: String,
    pub variable: String,
}

impl Entry {
    /// Writes the body, and the statements that end it.
    pub fn write_body(&mut self, draft: &mut Draft, operations: &mut dyn Operations) -> Result<(), Diagnostic> {
        let leave = self.output.as_ref().map_or("return".into(), |output| format!("return {}", output.variable));
        // A discarded invocation runs on, with none of the values that the other arm would have given it.
        walker::walk(draft, operations, Some(&leave))?;
        self.epilogue.drain(..).for_each(|line| draft.line(line));
        if self.output.is_some() {
            draft.line(leave);
        }
        Ok(())
    }

    pub fn parameter_list(&self) -> String {
        match &self.parameters[..] {
            [] | [_] => self.parameters.concat(),
            several => format!("\n    {}\n", several.join(",\n    ")),
        }
    }

    pub fn output_type(&self) -> Option<&str> {
        self.output.as_ref().map(|output| output.ty.as_str())
    }
}

/// For a target that has only vertex, fragment and compute shaders.
pub fn refuse_other_stages(draft: &mut Draft) -> Result<(), Diagnostic> {
    let body = &draft.module.body;
    let stage = draft.module.language.stage;
    if !matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        draft.point_at(
            body.values().map(|value| body.source(value).span).find(|span| !span.is_none()).unwrap_or(Span::NONE),
        );
        draft.refuse(format_args!("a {stage} shader"));
    }
    draft.check()
}

/// Whether these are the attributes or the colour outputs, which nothing interpolates.
pub fn faces_the_application(stage: Stage, storage: Storage) -> bool {
    matches!((stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
}

/// Where a resource is bound. Any other variable gives `None`.
pub fn set_and_binding(Variable { qualifiers, .. }: &Variable) -> Option<(u32, u32)> {
    qualifiers.layout.set.zip(qualifiers.layout.binding)
}

/// The three sides of the workgroup, with commas between them.
pub fn workgroup_size(draft: &mut Draft) -> String {
    let layout = draft.module.layout;
    let sizes = layout.workgroup_size.unwrap_or([1; 3]).into_iter().zip(layout.workgroup_size_ids);
    let side = |(size, id): (u32, Option<u32>)| {
        let default = draft.number(VectorType::U32, size.into());
        id.map_or(size.to_string(), |id| internal::spec_constant(draft, id, "workgroup_size", &default))
    };
    sizes.map(side).collect::<Vec<_>>().join(", ")
}
