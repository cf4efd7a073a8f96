//! The expressions that go badly at 16 bits, for which `--lower-precision auto` has a remedy.

use std::ops::RangeInclusive;

use base::Scalar;
use glsl_compile::ssa::Number;
use glsl_compile::{Capabilities, LowerPrecision};

use super::kernel::{Kernel, arithmetic};
use crate::case::{Case, Context, Outcome, fail};

struct Trap {
    name: &'static str,
    /// Statements that set `r` from `x`, `y` and `z`.
    code: &'static str,
    inputs: [f64; 3],
    allowed: RangeInclusive<f64>,
}

const fn between(name: &'static str, code: &'static str, inputs: [f64; 3], allowed: RangeInclusive<f64>) -> Trap {
    Trap { name, code, inputs, allowed }
}

/// Within 1% of a positive `value`.
const fn near(name: &'static str, code: &'static str, inputs: [f64; 3], value: f64) -> Trap {
    between(name, code, inputs, value * 0.99..=value * 1.01)
}

static TRAPS: &[Trap] = &[
    near("length", "r = length(vec3(x, y, z));", [200.0, 200.0, 0.0], 282.84),
    near("distance", "r = distance(vec3(x, z, z), vec3(y, z, z));", [100.0, 400.0, 5.0], 300.0),
    near("normalize_large", "r = normalize(vec3(x, y, z)).x;", [200.0, 200.0, 0.0], 0.707),
    near("normalize_small", "r = normalize(vec3(x, y, z)).x;", [1e-4, 1e-4, 0.0], 0.707),
    near("tanh_small", "r = tanh(x);", [1e-4, 0.0, 0.0], 1e-4),
    near("tanh_large", "r = tanh(x);", [12.0, 0.0, 0.0], 1.0),
    near("tanh_huge", "r = tanh(x);", [200.0, 0.0, 0.0], 1.0),
    near("sinh", "r = sinh(x);", [11.5, 0.0, 0.0], 49358.0),
    near("cosh", "r = cosh(x);", [11.5, 0.0, 0.0], 49358.0),
    near("asinh", "r = asinh(x);", [300.0, 0.0, 0.0], 6.397),
    near("acosh", "r = acosh(x);", [300.0, 0.0, 0.0], 6.397),
    near("mod_large", "r = mod(x, y);", [5000.0, 3.0, 0.0], 2.0),
    between("mod_by_small", "r = mod(x, y);", [1000.0, 0.01, 0.0], 0.0..=0.0101),
    near("inverse_large", "r = inverse(mat3(x, z, z, z, x, z, z, z, x))[0][0];", [50.0, 0.0, 0.0], 0.02),
    near("inverse_small", "r = inverse(mat3(x))[0][0];", [0.002, 0.0, 0.0], 500.0),
    near("mix", "r = mix(x, y, z);", [4096.0, 1.0, 1.0], 1.0),
    near("large_factor", "r = x * 1e5;", [0.001, 0.0, 0.0], 100.0),
    near("large_divisor", "r = x / 1e5;", [10000.0, 0.0, 0.0], 0.1),
    near("small_addend", "r = x + 1e-8;", [0.0; 3], 1e-8),
    near("guarded_division", "r = y / (x + 1e-8);", [0.0, 1e-4, 0.0], 1e4),
    near("running_count", "r = z; for (int i = 0; i < int(x); i++) r += 1.0;", [3000.0, 0.0, 0.0], 3000.0),
    near("float_counter", "for (r = z; r < x; r += 1.0) {}", [3000.0, 0.0, 0.0], 3000.0),
    near(
        "int_counter",
        "int i = int(x), by = int(y); while (i < 40000) i += by; r = float(i / 100);",
        [0.0, 100.0, 0.0],
        400.0,
    ),
    near(
        "step_in_a_branch",
        "for (r = z; r < x;) { if (y > 0.0) r += 1.0; else r += 2.0; }",
        [3000.0, 1.0, 0.0],
        3000.0,
    ),
    near(
        "lane_counter",
        "vec2 p = vec2(z, y); for (; p.x < x; p.x += 1.0) p.y = p.y * y + z; r = p.x * p.y;",
        [3000.0, 1.0, 0.0],
        3000.0,
    ),
    near("step_in_one_arm", "for (r = z; r < x;) { if (y > 0.0) r += 1.0; }", [3000.0, 1.0, 0.0], 3000.0),
    near(
        "divide_by_length",
        "vec3 v = clamp(vec3(x, y, z), 0.0, 1.0); r = (v / length(v)).x;",
        [1e-4, 1e-4, 0.0],
        0.707,
    ),
    near("table_factor", "const float k[2] = float[](1e5, 1.0); r = x * k[int(y)];", [0.001, 0.0, 0.0], 100.0),
    near("long_shift", "r = float((int(x) << 20) >> 16);", [1.0, 0.0, 0.0], 16.0),
    near("wide_mask", "r = float((int(x) | 0x100000) / 1024);", [1.0, 0.0, 0.0], 1024.0),
    near(
        "computed_int_step",
        "int i = int(x); while (i < 40000) i += int(y); r = float(i / 100);",
        [0.0, 100.0, 0.0],
        400.0,
    ),
    near("computed_float_step", "for (r = z; r < x; r += y * 0.5) {}", [3000.0, 2.0, 0.0], 3000.0),
    between("smoothstep", "r = smoothstep(x, y, z);", [1000.1, 1000.2, 1000.15], 0.0..=1.0),
    near("far_edges", "r = smoothstep(-40000.0, 40000.0, x);", [0.0; 3], 0.5),
    near("one_far_edge", "r = smoothstep(x, 60000.0, y);", [-10000.0, 25000.0, 0.0], 0.5),
    near("close_edges", "r = smoothstep(0.9998, 1.0, x);", [1.0, 0.0, 0.0], 1.0),
    near(
        "constant_from_a_loop",
        "float far = x; for (int i = 0; i < int(y); i++) far = sin(far) > z ? 1e6 : x * x; r = sqrt(far);",
        [1.0, 1.0, 0.0],
        1000.0,
    ),
    near(
        "constant_in_an_array",
        "float a[2]; a[0] = x; a[1] = x; a[int(y)] = 1e6; r = sqrt(a[int(z)] * x);",
        [1.0, 1.0, 1.0],
        1000.0,
    ),
    near("atan_large", "r = atan(x, y);", [16000.0, 16000.0, 0.0], 0.785),
];

pub fn cases(file: &str) -> impl Iterator<Item = Case> {
    TRAPS.iter().map(move |trap| Case::new(format!("{file}/{}", trap.name), |context| trap.run(context)))
}

impl Trap {
    /// The inputs and the result pass through mediump work that changes nothing, so that 16 bits would pay.
    fn run(&self, context: &mut Context<'_>) -> Outcome {
        let body = format!(
            "float one = IN(3), zero = IN(4), r;\n\
             #define BUSY(v) ((((v * one + zero) * one + zero) * one + zero) * one + zero)\n\
             float x = BUSY(IN(0)), y = BUSY(IN(1)), z = BUSY(IN(2));\n{}\nOUT(0) = BUSY(r);\n",
            self.code
        );
        // A lowp result is taken for a colour. Any other would keep the whole kernel at 32 bits.
        let prelude = "precision mediump float;\nprecision mediump int;\n#define RESULT lowp float";
        let kernel = Kernel { prelude, storage: Scalar::F32, body, outputs_per_row: 1, stand_in: None };
        let row = [&self.inputs[..], &[1.0, 0.0]].concat();
        let mut link = |safe_builtins| {
            kernel.link(context, row.len(), |options| {
                (options.lower_precision, options.safe_builtins) = (LowerPrecision::Auto, safe_builtins);
                options.target.capabilities = Capabilities::default();
            })
        };
        if !arithmetic(&link(false)?).any(|(_, ty)| ty.number == Number::Float && ty.bits == 16) {
            return fail("nothing would run at 16 bits, so no remedy is tested");
        }
        let program = link(true)?;
        kernel.run(context, &program, &[row], |results| match results[0][0] {
            result if self.allowed.contains(&result) => Ok(()),
            result => fail(format!("`{}` on {:?} gave {result}, outside {:?}", self.code, self.inputs, self.allowed)),
        })
    }
}
