//! A back end on the public API alone: it turns a fragment shader into C.
//!
//!     cargo run --example c_back_end examples/lit-sprite.frag
//!
//! The C defines `prepare`, which a driver calls once for each draw, and `shade`, which it calls for each fragment. Every
//! lane of every value is a C variable, and the C compiler does the rest. What needs neighbouring fragments is refused.

mod arithmetic;
mod memory;

use std::error::Error;
use std::process::ExitCode;

use glsl_compile::ssa::{Instruction, Number, Opcode, Ssa, ValueType};
use glsl_compile::{Compiler, Options, Source, Stage};

/// The lines for one instruction, or what in it this back end lacks.
type Lines = Result<Vec<String>, String>;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: c_back_end FILE.frag")?;
    let text = std::fs::read(&path)?;
    let mut options = Options::default();
    // The compiler then expresses the rarer operations by the common ones, which leaves fewer to spell in C.
    options.target.polyfills = "all".parse()?;
    options.robust = true;
    let program = Compiler::new().build(&[Source::new(&path, Stage::Fragment, &text)], &options)?;
    print!("{}", translate(program.modules()[0].ssa())?);
    Ok(())
}

fn c_type(ty: ValueType) -> String {
    match (ty.number, ty.bits) {
        (Number::Float, 16) => "_Float16".into(),
        (Number::Float, _) => "float".into(),
        (Number::Signed, bits) => format!("int{bits}_t"),
        (Number::Unsigned, bits) => format!("uint{bits}_t"),
        _ => "bool".into(),
    }
}

/// The C variable for one lane of a value.
fn lane(value: Instruction<'_>, lane: u8) -> String {
    format!("v{}_{lane}", value.index())
}

fn lanes(value: Instruction<'_>) -> std::ops::Range<u8> {
    0..value.result().map_or(0, |ty| ty.lanes)
}

fn assign(value: Instruction<'_>, mut expression: impl FnMut(u8) -> Result<String, String>) -> Lines {
    lanes(value).map(|at| Ok(format!("{} = {};", lane(value, at), expression(at)?))).collect()
}

fn translate(ssa: Ssa<'_>) -> Result<String, String> {
    let instructions: Vec<_> = ssa.instructions().collect();
    let mut control = Control::new(&instructions);
    let mut is_prepared = vec![false; instructions.len()];
    let (mut globals, mut prepare, mut locals, mut shade) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &value in &instructions {
        // `prepare` has no branches, so it takes only what every fragment would compute.
        let is_constant = matches!(value.opcode(), Opcode::Constant(_) | Opcode::Undefined);
        is_prepared[value.index()] = value.is_uniform()
            && (is_constant || control.open.is_empty() && !matches!(value.opcode(), Opcode::Phi))
            && value.operands().all(|operand| is_prepared[operand.index()]);
        let lines = match value.opcode() {
            Opcode::Constant(bits) => assign(value, |at| Ok(arithmetic::constant(value, bits[usize::from(at)]))),
            Opcode::Undefined => assign(value, |_| Ok("0".into())),
            Opcode::Arithmetic(op) => assign(value, |at| arithmetic::expression(op, value, at)),
            Opcode::Shuffle(picks) => assign(value, |at| {
                let (operand, from) = picks[usize::from(at)];
                Ok(lane(value.operands().nth(operand.into()).expect("a shuffle picks from its operands"), from))
            }),
            Opcode::Phi => assign(value, |at| Ok(format!("next_{}", lane(value, at)))),
            Opcode::Load(variable) => assign(value, |at| memory::scalar(variable, value, value, at)),
            Opcode::Store(variable) => memory::store(variable, value),
            Opcode::Handle(_) => Ok(Vec::new()),
            Opcode::Texture(access) => memory::sample(access, value),
            _ => control.lines(value),
        };
        let place = || value.place().map_or("the shader".into(), |place| place.to_string());
        let lines = lines.map_err(|what| format!("{}: this back end has no {what}", place()))?;
        let names = lanes(value).map(|at| lane(value, at));
        let names =
            names.flat_map(|name| [matches!(value.opcode(), Opcode::Phi).then(|| format!("next_{name}")), Some(name)]);
        let declaration =
            value.result().map(|ty| format!("{} {};", c_type(ty), names.flatten().collect::<Vec<_>>().join(", ")));
        if is_prepared[value.index()] {
            globals.extend(declaration.map(|declaration| format!("static {declaration}")));
            prepare.extend(lines);
        } else {
            locals.extend(declaration);
            shade.extend(lines);
        }
    }
    globals.extend(ssa.variables().filter_map(memory::table));
    locals.extend(ssa.variables().filter_map(memory::array));
    let [globals, prepare, locals, shade] = [globals, prepare, locals, shade].map(|lines| lines.join("\n"));
    Ok(format!(
        "{}\n{globals}\n\nvoid prepare(const Draw *draw) {{\n{prepare}\n}}\n\n\
         bool shade(const Draw *draw, Fragment *fragment) {{\n{locals}\n{shade}\nreturn true;\n}}\n",
        include_str!("prelude.h")
    ))
}

/// Turns markers into C's own branches and loops. Each edge sets the `next_` variables of the phis that it reaches.
struct Control<'c, 'm> {
    instructions: &'c [Instruction<'m>],
    /// The `EndIf` or `EndLoop` of each `If` or `Loop`.
    ends: Vec<usize>,
    open: Vec<Construct>,
}

struct Construct {
    start: usize,
    is_loop: bool,
    /// How many edges have come to the top of a loop, and how many have left it.
    arrivals: usize,
    exits: usize,
}

impl<'c, 'm> Control<'c, 'm> {
    fn new(instructions: &'c [Instruction<'m>]) -> Self {
        let (mut ends, mut starts) = (vec![0; instructions.len()], Vec::new());
        for value in instructions {
            match value.opcode() {
                Opcode::If | Opcode::Loop => starts.push(value.index()),
                Opcode::EndIf | Opcode::EndLoop => ends[starts.pop().expect("markers nest")] = value.index(),
                _ => {}
            }
        }
        Self { instructions, ends, open: Vec::new() }
    }

    /// Takes one edge to the phis after `marker`, and ends with the line `then`.
    fn edge(&self, marker: usize, edge: usize, then: &str) -> Vec<String> {
        let phis = self.instructions[marker + 1..].iter().take_while(|it| matches!(it.opcode(), Opcode::Phi));
        let copies = phis.flat_map(|&phi| {
            let operand = phi.operands().nth(edge).expect("a phi has an operand for each edge");
            lanes(phi).map(move |at| format!("next_{} = {};", lane(phi, at), lane(operand, at)))
        });
        copies.chain([then.into()]).collect()
    }

    fn innermost_loop(&mut self) -> &mut Construct {
        self.open.iter_mut().rfind(|construct| construct.is_loop).expect("a jump is inside a loop")
    }

    fn lines(&mut self, value: Instruction<'_>) -> Lines {
        let (start, end) = (value.index(), self.open.last().map_or(0, |construct| self.ends[construct.start]));
        Ok(match value.opcode() {
            Opcode::If => {
                self.open.push(Construct { start, is_loop: false, arrivals: 0, exits: 0 });
                value.operands().map(|condition| format!("if ({}) {{", lane(condition, 0))).collect()
            }
            Opcode::Else => self.edge(end, 0, "} else {"),
            Opcode::EndIf => {
                self.open.pop();
                self.edge(end, 1, "}")
            }
            Opcode::Loop => {
                self.open.push(Construct { start, is_loop: true, arrivals: 1, exits: 0 });
                self.edge(start, 0, "for (;;) {")
            }
            Opcode::EndLoop => {
                self.open.pop();
                vec!["}".into()]
            }
            Opcode::Continue => {
                let Construct { start, arrivals, .. } = *self.innermost_loop();
                self.innermost_loop().arrivals += 1;
                self.edge(start, arrivals, "continue;")
            }
            Opcode::Break => {
                let Construct { start, exits, .. } = *self.innermost_loop();
                self.innermost_loop().exits += 1;
                self.edge(self.ends[start], exits, "break;")
            }
            Opcode::Discard => vec!["return false;".into()],
            other => return Err(format!("{other:?}")),
        })
    }
}
