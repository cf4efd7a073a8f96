//! Runs each float operation at each precision and size, and checks every result against its interval.

use std::f64::consts::PI;
use std::fmt::Write;

use base::{Alu, Scalar, Shape};
use fastrand::Rng;
use glsl_compile::{LowerPrecision, Options, Program};
use nir::Op;

use super::Sampling;
use super::interval::{Format, Interval};
use super::kernel::{Kernel, StandIn, arithmetic, constructor, stores};
use super::operations::{FREM, OPERATIONS, Operation};
use crate::backend::BackendKind;
use crate::case::{Case, Context, Outcome, Stop, fail};

#[derive(Clone, Copy)]
pub struct Mode {
    name: &'static str,
    prelude: &'static str,
    format: Format,
    computed: Scalar,
    stored: Scalar,
    /// Whether every mediump operation is made to run at 16 bits, whatever the run's flags say.
    is_forced: bool,
}

const HIGHP: Mode = Mode {
    name: "highp",
    prelude: "precision highp float;",
    format: Format::High,
    computed: Scalar::F32,
    stored: Scalar::F32,
    is_forced: false,
};
const MEDIUMP: Mode = Mode { name: "mediump", prelude: "precision mediump float;", format: Format::Medium, ..HIGHP };
const FP16: Mode = Mode {
    name: "fp16_storage32",
    prelude: "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n\
              #extension GL_EXT_shader_16bit_storage : require",
    format: Format::Half,
    computed: Scalar::F16,
    ..HIGHP
};

pub const MODES: [Mode; 5] = [
    HIGHP,
    MEDIUMP,
    Mode { name: "mediump_at_16_bits", is_forced: true, ..MEDIUMP },
    FP16,
    Mode { name: "fp16_storage16", stored: Scalar::F16, ..FP16 },
];

pub fn cases(file: &str, sampling: Sampling) -> Vec<Case> {
    let mut cases = Vec::new();
    for (operation, mode) in OPERATIONS.iter().flat_map(|operation| MODES.map(|mode| (operation, mode))) {
        for size in operation.sizes() {
            let test = Test { operation, mode, size, sampling };
            let opcode = (operation.name == FREM).then_some(Alu::Rem);
            let name = format!("{file}/{}/{}/{size}", operation.name, mode.name);
            cases.push(Case::new(name, move |context| test.run(context, opcode)));
        }
    }
    cases
}

#[derive(Clone, Copy)]
pub struct Test {
    pub operation: &'static Operation,
    pub mode: Mode,
    pub size: u8,
    pub sampling: Sampling,
}

impl Test {
    /// `opcode` takes the place of `mod`.
    pub fn run(self, context: &mut Context<'_>, opcode: Option<Alu>) -> Outcome {
        let shapes: Vec<Shape> = self.operation.signature.chars().map(|letter| self.shape(letter)).collect();
        let (result, arguments) = (shapes[0], &shapes[1..]);
        let (mut body, mut inputs) = (String::new(), 0);
        for (&shape, name) in arguments.iter().zip(["x", "y", "z"]) {
            let _ = writeln!(body, "{shape} {name} = {};", constructor(shape, inputs));
            inputs += shape.scalar_count();
        }
        let exponent = Shape { scalar: Scalar::I32, columns: 1, ..arguments[0] };
        let _ = writeln!(
            body,
            "{} spare;\n{exponent} exponent;\n{result} result = {};",
            arguments[0], self.operation.expression
        );
        body += &stores(result);

        let kernel = Kernel {
            prelude: self.mode.prelude,
            storage: self.mode.stored,
            body,
            outputs_per_row: result.scalar_count(),
            stand_in: opcode.map(|opcode| StandIn { written: Op::Alu(Alu::Mod), meant: Op::Alu(opcode) }),
        };
        let program = kernel.link(context, inputs, |options: &mut Options| {
            if self.mode.is_forced {
                (options.lower_precision, options.target.capabilities.float) = (LowerPrecision::All, true);
            }
        })?;
        let rows = self.rows(arguments);
        let flattened: Vec<Vec<f64>> = rows.iter().map(|row| row.concat()).collect();
        let format = self.promised_format(context, &program);
        kernel.run(context, &program, &flattened, |results| self.judge(format, &rows, &results))
    }

    /// Vulkan promises less of a 16-bit `acos` than OpenGL ES asks of a mediump one, and lavapipe uses the room.
    fn promised_format(self, context: &Context<'_>, program: &Program) -> Format {
        let has_half_acos = arithmetic(program).any(|(name, ty)| name == "acos" && ty.bits == 16);
        if has_half_acos && context.arguments.backend == BackendKind::Vulkan { Format::Half } else { self.mode.format }
    }

    fn shape(self, letter: char) -> Shape {
        let (rows, columns) = match letter {
            's' => (1, 1),
            'm' => (self.size, self.size),
            _ => (self.size, 1),
        };
        Shape { scalar: self.mode.computed, rows, columns }
    }

    /// The scalars of each argument, for each invocation.
    fn rows(self, arguments: &[Shape]) -> Vec<Vec<Vec<f64>>> {
        let (format, mut random) = (self.mode.format, Rng::with_seed(self.sampling.seed));
        // A determinant can be factored in many ways, which overflow at different points, so matrices stay near 1.
        let (edges, ranges) = match self.operation.signature.contains('m') {
            true => (vec![0.0, 1.0, -1.0], &[Range::Unit][..]),
            false => (edges(format), &[Range::Unit, Range::Small, Range::Whole][..]),
        };
        let mut rows: Vec<Vec<Vec<f64>>> = Vec::new();
        let mut add_row = |scalar: &mut dyn FnMut(usize) -> f64| {
            let argument = |(index, shape): (usize, &Shape)| (0..shape.scalar_count()).map(|_| scalar(index)).collect();
            rows.push(arguments.iter().enumerate().map(argument).collect());
        };
        // Each edge value is the first argument once, and meets others at random.
        for &edge in edges.iter().cycle().take(edges.len() * arguments.len()) {
            add_row(&mut |argument| if argument == 0 { edge } else { edges[random.usize(..edges.len())] });
        }
        for range in ranges.iter().cycle().take(self.sampling.count) {
            add_row(&mut |_| range.sample(format, &mut random));
        }
        // Few random matrices are far from singular, so every other one gets a heavy diagonal.
        for row in rows.iter_mut().step_by(2).filter(|_| arguments[0].is_matrix()) {
            let diagonal = row[0].iter_mut().step_by(usize::from(self.size) + 1);
            diagonal.for_each(|x| *x = format.round_down(*x + 3.0));
        }
        rows
    }

    fn judge(self, format: Format, rows: &[Vec<Vec<f64>>], results: &[&[f64]]) -> Result<(), Stop> {
        const SHOWN: usize = 3;
        let (mut faults, mut telling) = (Vec::new(), 0);
        for (row, results) in rows.iter().zip(results) {
            let read = |scalars: &Vec<f64>| scalars.iter().map(|&x| Interval::of(x, format)).collect();
            let allowed = self.operation.allowed(&row.iter().map(read).collect::<Vec<_>>());
            telling += usize::from(allowed.iter().any(|interval| interval.is_narrow()));
            if let Some(place) = allowed.iter().zip(*results).position(|(interval, &result)| !interval.contains(result))
            {
                let narrow = |scalars: &[f64]| scalars.iter().map(|&x| x as f32).collect::<Vec<f32>>();
                let inputs =
                    row.iter().zip(["x", "y", "z"]).map(|(scalars, name)| format!("{name} = {:?}", narrow(scalars)));
                let inputs = inputs.collect::<Vec<_>>().join(", ");
                faults.push(format!(
                    "{inputs} gave {:?}; scalar {place} must be in {}",
                    narrow(results),
                    allowed[place]
                ));
            }
        }
        if !faults.is_empty() {
            let (expression, shown) = (self.operation.expression, faults[..faults.len().min(SHOWN)].join("\n"));
            return fail(format!(
                "{expression} is out of bounds for {} of {} inputs:\n{shown}",
                faults.len(),
                rows.len()
            ));
        }
        if telling * 10 < rows.len() {
            return fail(format!(
                "only {telling} of {} inputs have a narrow interval, which proves too little",
                rows.len()
            ));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Range {
    Unit,
    Small,
    /// Every binade is as likely as any other.
    Whole,
}

impl Range {
    fn sample(self, format: Format, random: &mut Rng) -> f64 {
        let (lowest, highest) = format.exponents();
        let magnitude = match self {
            Self::Unit => random.f64(),
            Self::Small => random.f64() * 10.0,
            Self::Whole => (1.0 + random.f64()) * 2_f64.powi(random.i32(lowest..=highest)),
        };
        format.round_down(magnitude) * if random.bool() { 1.0 } else { -1.0 }
    }
}

/// Mediump has no infinity that a shader can count on.
fn edges(format: Format) -> Vec<f64> {
    let smallest = format.smallest_normal();
    let around_one = [0.5, 1.0 - format.ulp(0.5), 1.0, 1.0 + format.ulp(1.0), 1.5, PI / 2.0, 2.0, 2.5, PI];
    let finite = [0.0, smallest / 2.0, smallest, 1.0 / format.ulp(1.0), format.largest()].into_iter().chain(around_one);
    let magnitudes = finite.map(|x| format.round_down(x)).chain((format != Format::Medium).then_some(f64::INFINITY));
    magnitudes.flat_map(|x| [x, -x]).collect()
}
