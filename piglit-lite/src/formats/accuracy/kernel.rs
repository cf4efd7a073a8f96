//! A compute shader that maps rows of numbers to rows of numbers.

use base::{Scalar, Shape, Stage};
use glsl_compile::ssa::{Operation, ValueType};
use glsl_compile::{Options, Program, internal};
use nir::Op;
use nir::interface::ResourceKind;

use crate::case::{Context, Outcome, Stop};
use crate::compile::{Build, Source};
use crate::session::{read_scalar, write_scalar};

const WORKGROUP: usize = 16;

pub struct Kernel {
    /// Directives and precision statements. It may define `RESULT` as the declared type of the outputs.
    pub prelude: &'static str,
    /// The type of both buffers' elements.
    pub storage: Scalar,
    /// Statements that read `IN(i)` and write `OUT(i)`, for each place `i` in a row.
    pub body: String,
    pub outputs_per_row: usize,
    pub stand_in: Option<StandIn>,
}

/// Reaches an operation that GLSL cannot spell: the source has `written` in its place.
#[derive(Clone, Copy)]
pub struct StandIn {
    pub written: Op,
    pub meant: Op,
}

/// Links one program with the run's options, as `adjust` changes them.
pub fn link(
    context: &mut Context<'_>,
    sources: Vec<Source>,
    stand_in: Option<StandIn>,
    adjust: impl FnOnce(&mut Options),
) -> Result<Program, Stop> {
    let usual = context.compiler.options.clone();
    adjust(&mut context.compiler.options);
    let polyfills = internal::polyfills(&context.compiler.options);
    if stand_in.is_some() {
        // They wait until the operation is the one that was meant.
        context.compiler.options.target.polyfills = "all=none".parse().expect("it is a list of polyfills");
    }
    let linked = context.compiler.link(&[sources], Build::default());
    context.compiler.options = usual;
    let mut program = linked.map_err(|refusal| Stop::Fail(refusal.to_string()))?;
    if let Some(StandIn { written, meant }) = stand_in {
        for module in internal::code_mut(&mut program) {
            module.body.replace_op(written, meant);
            nir::polyfill(module, &polyfills, &mut nir::Workspace::default());
        }
    }
    Ok(program)
}

/// The name and result type of each arithmetic instruction in a kernel.
pub fn arithmetic(program: &Program) -> impl Iterator<Item = (&'static str, ValueType)> {
    program.modules()[0].ssa().instructions().filter_map(|instruction| match instruction.operation() {
        Operation::Arithmetic(name) => Some((name, instruction.result()?)),
        _ => None,
    })
}

/// `vec2(IN(first), IN(first + 1))`, for any shape.
pub fn constructor(shape: Shape, first: usize) -> String {
    let scalars: Vec<String> = (first..first + shape.scalar_count()).map(|place| format!("IN({place})")).collect();
    format!("{shape}({})", scalars.join(", "))
}

/// Statements that write each scalar of the variable `result`.
pub fn stores(shape: Shape) -> String {
    let store = |place: usize| {
        let (column, row) = (place / usize::from(shape.rows), place % usize::from(shape.rows));
        match (shape.is_matrix(), shape.is_vector()) {
            (true, _) => format!("OUT({place}) = STORED(result[{column}][{row}]);\n"),
            (_, true) => format!("OUT({place}) = STORED(result[{row}]);\n"),
            _ => "OUT(0) = STORED(result);\n".to_owned(),
        }
    };
    (0..shape.scalar_count()).map(store).collect()
}

impl Kernel {
    pub fn link(
        &self,
        context: &mut Context<'_>,
        inputs_per_row: usize,
        adjust: impl FnOnce(&mut Options),
    ) -> Result<Program, Stop> {
        let Self { prelude, body, outputs_per_row, .. } = self;
        let stored = Shape { scalar: self.storage, rows: 1, columns: 1 };
        let text = format!(
            "#version 320 es\n{prelude}\n\
             #define STORED {stored}\n\
             #define IN(i) inputs[row * {inputs_per_row} + i]\n\
             #ifndef RESULT\n#define RESULT STORED\n#endif\n\
             #define OUT(i) outputs[row * {outputs_per_row} + i]\n\
             layout(local_size_x = {WORKGROUP}) in;\n\
             layout(std430, binding = 0) readonly buffer Inputs {{ STORED inputs[]; }};\n\
             layout(std430, binding = 1) writeonly buffer Outputs {{ RESULT outputs[]; }};\n\
             void main() {{\nhighp int row = int(gl_GlobalInvocationID.x);\n{body}}}\n"
        );
        link(context, vec![Source { stage: Stage::Compute, text }], self.stand_in, adjust)
    }

    /// Runs a linked kernel on each row, and gives `judge` the rows that it wrote.
    pub fn run(
        &self,
        context: &mut Context<'_>,
        program: &Program,
        rows: &[Vec<f64>],
        judge: impl FnOnce(Vec<&[f64]>) -> Result<(), Stop>,
    ) -> Outcome {
        let (workgroups, size) = (rows.len().div_ceil(WORKGROUP), self.storage.bits() / 8);
        let offsets = || (0..).step_by(size as usize);
        context.execute(program, |session| {
            for (binding, per_row) in [(0, rows[0].len()), (1, self.outputs_per_row)] {
                *session.buffer(ResourceKind::StorageBlock, binding) =
                    vec![0; workgroups * WORKGROUP * per_row * size as usize];
            }
            // Spare invocations repeat real rows, since a loop on zeros may never end.
            let padded = rows.iter().cycle().take(workgroups * WORKGROUP);
            let inputs = session.buffer(ResourceKind::StorageBlock, 0);
            offsets()
                .zip(padded.flatten())
                .try_for_each(|(offset, &number)| write_scalar(inputs, offset, self.storage, number))?;
            session.dispatch([workgroups as u32, 1, 1])?;
            let outputs = session.buffer(ResourceKind::StorageBlock, 1);
            let numbers = offsets()
                .take(rows.len() * self.outputs_per_row)
                .map(|offset| read_scalar(outputs, offset, self.storage));
            judge(numbers.collect::<Result<Vec<f64>, Stop>>()?.chunks(self.outputs_per_row).collect())
        })
    }
}
