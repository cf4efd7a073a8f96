//! The GLSL around a case: it feeds the inputs, compares the outputs with uniforms, and paints white if they agree.
//!
//! Cases use the names that Khronos's harness declares, and its tolerances decide the results, so both are kept.

use base::{Scalar, Shape, Stage, Version};
use glsl_compile::ResourceLimits;

use super::syntax::{Specification, Template, Value};
use crate::compile::Source;
use crate::formats::requirements::version_line;
use crate::formats::{Malformed, malformed};

pub const POSITION: &str = "dEQP_Position";
const SET_POSITION: &str = "gl_Position = dEQP_Position;\n";

/// Attributes and varyings are always floats.
fn carrier(value: &Value) -> Shape {
    value.shape.with_scalar(Scalar::F32)
}

fn is_float(value: &Value) -> bool {
    value.shape.scalar.is_float()
}

/// A float travels under its own name. Anything else travels as a float under a prefixed one.
fn carried_name(value: &Value, prefix: &str) -> String {
    format!("{}{}", if is_float(value) { "" } else { prefix }, value.name)
}

/// The attribute that brings an input. `tested` is the stage that a `both` shader runs in.
pub fn attribute_name(input: &Value, tested: Option<Stage>) -> String {
    if tested == Some(Stage::Fragment) { format!("a_{}", input.name) } else { carried_name(input, "a_") }
}

pub fn reference_name(output: &Value) -> String {
    format!("ref_{}", output.name)
}

fn each<'v>(values: impl IntoIterator<Item = &'v Value>, line: impl Fn(&Value) -> String) -> String {
    values.into_iter().map(|value| line(value) + "\n").collect()
}

fn not_floats(values: &[Value]) -> impl Iterator<Item = &Value> {
    values.iter().filter(|value| !is_float(value))
}

/// An overload of `isOk`, for a value of type `actual`.
fn comparison(actual: Shape, expected: Shape) -> String {
    let all_within = |error: &str, bound: &str| match expected.is_scalar() {
        true => format!("{error} <= {bound}"),
        false => format!("all(lessThanEqual({error}, {bound}))"),
    };
    let test = match expected.scalar {
        _ if expected.is_matrix() => {
            let bound = format!("{}(eps)", Shape { columns: 1, ..expected });
            let columns = (0..expected.columns).map(|at| all_within(&format!("abs(a[{at}] - b[{at}])"), &bound));
            columns.collect::<Vec<_>>().join(" && ")
        }
        scalar if scalar.is_float() => all_within("abs(a - b)", "eps * abs(b) + eps"),
        _ if actual == expected => "a == b".into(),
        Scalar::Bool if expected.is_scalar() => "(a > 0.5) == b".into(),
        Scalar::Bool => format!("greaterThan(a, {actual}(0.5)) == b"),
        _ => format!("{expected}(floor(a + 0.5)) == b"),
    };
    let tolerance = if expected.scalar.is_float() { ", float eps" } else { "" };
    format!("bool isOk({actual} a, {expected} b{tolerance}) {{ return {test}; }}\n")
}

pub struct Harness<'c>(pub &'c Specification);

impl Harness<'_> {
    fn word(&self, in_100: &'static str, later: &'static str) -> &'static str {
        if self.0.version == Version::Es100 { in_100 } else { later }
    }

    fn colour(&self) -> &'static str {
        self.word("gl_FragColor", "dEQP_FragColor")
    }

    fn attributes(&self, tested: Option<Stage>) -> String {
        let keyword = self.word("attribute", "in");
        let declare = |input: &Value| format!("{keyword} {} {};", carrier(input), attribute_name(input, tested));
        format!("{keyword} highp vec4 {POSITION};\n{}", each(&self.0.values.inputs, declare))
    }

    fn varyings(&self, values: &[Value], direction: &'static str) -> String {
        let keyword = self.word("varying", direction);
        each(values, |value| format!("{keyword} {} {};", carrier(value), carried_name(value, "v_")))
    }

    /// A member of a struct is declared by the case itself.
    fn uniforms(&self) -> String {
        let plain = self.0.values.uniforms.iter().filter(|uniform| !uniform.name.contains('.'));
        each(plain, |uniform| format!("uniform {} {};", uniform.shape, uniform.name))
    }

    /// Turns the floats that carried inputs back into their own types.
    fn setup(&self, prefix: &str) -> String {
        each(not_floats(&self.0.values.inputs), |Value { name, shape, .. }| {
            // Interpolation may leave a whole number just short, and the conversion truncates.
            let margin = if prefix == "v_" && shape.scalar.is_signed_int() { " * 1.0025" } else { "" };
            format!("{shape} {name} = {shape}({prefix}{name}{margin});")
        })
    }

    /// What the fragment shader needs to judge the outputs, which are its own globals unless they `are_varyings`.
    fn judge_declarations(&self, are_varyings: bool) -> String {
        let outputs = &self.0.values.outputs;
        let is_first_of_type =
            |&(at, output): &(usize, &Value)| outputs[..at].iter().all(|it| it.shape != output.shape);
        let overloads = outputs
            .iter()
            .enumerate()
            .filter(is_first_of_type)
            .map(|(_, output)| comparison(if are_varyings { carrier(output) } else { output.shape }, output.shape));
        let colour = self.word("", "layout(location = 0) out mediump vec4 dEQP_FragColor;\n");
        let references = each(outputs, |output| format!("uniform {} {};", output.shape, reference_name(output)));
        let actual = if are_varyings { self.varyings(outputs, "in") } else { globals(outputs) };
        [&overloads.collect::<String>(), colour, &references, &actual].concat()
    }

    fn judgement(&self, prefix: &str) -> String {
        let test = |output: &Value| {
            let tolerance = if is_float(output) { ", 0.05" } else { "" };
            format!("isOk({}, {}{tolerance})", carried_name(output, prefix), reference_name(output))
        };
        match self.0.values.outputs.iter().map(test).collect::<Vec<_>>().join(" && ") {
            tests if tests.is_empty() => format!("{} = vec4(1.0);\n", self.colour()),
            tests => format!("bool RES = {tests};\n{} = vec4(RES, RES, RES, 1.0);\n", self.colour()),
        }
    }

    /// The text for `${name}` in a `both` shader.
    fn both_parameter(&self, stage: Stage, name: &str) -> Option<String> {
        let values = &self.0.values;
        Some(match (stage, name) {
            (Stage::Vertex, "DECLARATIONS") => {
                self.attributes(Some(stage))
                    + &self.varyings(&values.outputs, "out")
                    + &globals(not_floats(&values.outputs))
            }
            (Stage::Vertex, "SETUP") => self.setup("a_"),
            (Stage::Vertex, "OUTPUT") => {
                let carry = |output: &Value| format!("v_{0} = {1}({0});", output.name, carrier(output));
                [SET_POSITION, &each(not_floats(&values.outputs), carry)].concat()
            }
            (Stage::Vertex, "POSITION_FRAG_COLOR") => "gl_Position".into(),
            (_, "DECLARATIONS") => self.judge_declarations(false) + &self.varyings(&values.inputs, "in"),
            (_, "SETUP") => self.setup("v_"),
            (_, "OUTPUT") => self.judgement(""),
            (_, "POSITION_FRAG_COLOR") => self.colour().into(),
            _ => return None,
        })
    }

    /// The text for `${name}` in a shader of a whole program.
    fn stage_parameter(&self, stage: Stage, name: &str) -> Option<String> {
        use Stage::{Fragment, Geometry, TessControl, TessEvaluation, Vertex};
        let declarations = |text: &str| [text, &self.uniforms()].concat();
        Some(match (stage, name) {
            (Vertex, "VERTEX_DECLARATIONS") => declarations(&self.attributes(None)),
            (Vertex, "VERTEX_SETUP") => self.setup("a_"),
            (Vertex, "VERTEX_OUTPUT") => SET_POSITION.into(),
            (TessControl, "TESSELLATION_CONTROL_DECLARATIONS") => declarations("layout(vertices = 3) out;\n"),
            (TessControl, "TESSELLATION_CONTROL_OUTPUT") => {
                let levels =
                    |side: &'static str, count| (0..count).map(move |at| format!("gl_TessLevel{side}[{at}] = 2.0;\n"));
                let position = "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;\n";
                [position.into()].into_iter().chain(levels("Inner", 2)).chain(levels("Outer", 4)).collect()
            }
            (TessEvaluation, "TESSELLATION_EVALUATION_DECLARATIONS") => declarations("layout(triangles) in;\n"),
            (TessEvaluation, "TESSELLATION_EVALUATION_OUTPUT") => {
                let shares = [0, 1, 2].map(|corner| format!("gl_TessCoord[{corner}] * gl_in[{corner}].gl_Position"));
                format!("gl_Position = {};\n", shares.join(" + "))
            }
            (TessControl | TessEvaluation, "GL_MAX_PATCH_VERTICES") => {
                ResourceLimits::DEFAULT.max_patch_vertices.to_string()
            }
            (Geometry, "GEOMETRY_DECLARATIONS") => {
                declarations("layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n")
            }
            (Fragment, "FRAGMENT_DECLARATIONS") => declarations(&self.judge_declarations(false)),
            (Fragment, "FRAGMENT_OUTPUT") => self.judgement(""),
            (Fragment, "FRAG_COLOR") => self.colour().into(),
            _ => return None,
        })
    }

    /// Fills in each `${NAME}` and `${NAME:single-line}`.
    pub fn specialize(&self, stage: Stage, template: &Template) -> Result<Source, Malformed> {
        let (mut text, mut rest) = (String::new(), template.text.as_str());
        while let Some((before, after)) = rest.split_once("${") {
            let (parameter, after_parameter) = after.split_once('}').unwrap_or((after, ""));
            let name = parameter.strip_suffix(":single-line").unwrap_or(parameter);
            let value = if self.0.both.is_some() {
                self.both_parameter(stage, name)
            } else {
                self.stage_parameter(stage, name)
            };
            let Some(value) = value else {
                let line = template.line + 1 + template.text[..template.text.len() - after.len()].matches('\n').count();
                let shown = parameter.lines().next().unwrap_or("");
                return malformed(line, format!("${{{shown}}} means nothing in this {stage} shader"));
            };
            text.extend([before, &if name == parameter { value } else { value.replace('\n', " ") }]);
            rest = after_parameter;
        }
        Ok(Source { stage, text: text + rest })
    }

    /// The other stage of the program that tests a `both` shader.
    pub fn partner(&self, tested: Stage) -> Source {
        let inputs = &self.0.values.inputs;
        let (stage, precision, declarations, main) = if tested == Stage::Vertex {
            (Stage::Fragment, self.word("mediump", "highp"), self.judge_declarations(true), self.judgement("v_"))
        } else {
            let pass_on = |input: &Value| format!("{} = a_{};", carried_name(input, "v_"), input.name);
            let declarations = self.attributes(Some(tested)) + &self.varyings(inputs, "out");
            (Stage::Vertex, "highp", declarations, [SET_POSITION, &each(inputs, pass_on)].concat())
        };
        let version = version_line(self.0.version);
        let text = format!(
            "{version}precision {precision} float;\nprecision {precision} int;\n{declarations}void main() {{\n{main}}}\n"
        );
        Source { stage, text }
    }
}

fn globals<'v>(values: impl IntoIterator<Item = &'v Value>) -> String {
    each(values, |value| format!("{} {};", value.shape, value.name))
}
