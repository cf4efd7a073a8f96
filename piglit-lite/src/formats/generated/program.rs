//! The generator's types and state, and the top level of a program.

use std::fmt::Write;
use std::rc::Rc;

use super::statements::{Flow, Statement};

/// Each gets other inputs, so that they part at branches.
pub const INVOCATIONS: usize = 4;
/// The largest magnitude that a small variable holds.
pub const STORED_BOUND: i32 = 8;

/// The address of a global that is never in scope. The input follows it.
pub const CHECKSUM: usize = 0;

/// Every scalar of every variable. Nothing is recursive, so locals have fixed places too.
pub type Memory = Vec<i32>;
pub type Meaning<T> = Rc<dyn Fn(&mut Memory) -> T>;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// A highp `int` with any value.
    Wide,
    /// An `int` of either precision, with a small value.
    Int,
    /// A `float` of either precision, with a small whole value.
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Vector(Family, usize),
    /// Square.
    Matrix(usize),
    /// An index into [`Generator::aggregates`].
    Aggregate(usize),
}

pub enum Aggregate {
    Array(Type, usize),
    Struct(Vec<Type>),
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub address: usize,
    pub is_writable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// At most one is copied out, since the order of such copies is not defined.
    pub parameters: Vec<(&'static str, Variable)>,
    pub result: Variable,
    pub body: Meaning<Flow>,
    /// The fuel that went into it, part of which each call spends again.
    pub size: i32,
}

pub struct Generator {
    pub random: fastrand::Rng,
    pub aggregates: Vec<Aggregate>,
    pub scope: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The result of the function that is being made.
    pub result: Option<Variable>,
    /// When it runs out, nothing more nests.
    pub fuel: i32,
    /// Whether the expression that is being made must have no side effects, because their order would not be defined.
    pub is_pure: bool,
    memory_size: usize,
}

pub struct Program {
    pub text: String,
    /// The input of each invocation.
    pub seeds: [[i32; 4]; INVOCATIONS],
    /// Each scalar of each global, in order of address.
    outputs: Vec<String>,
    main: Statement,
    memory_size: usize,
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn family(&mut self) -> Family {
        self.pick(&[Family::Wide, Family::Int, Family::Float])
    }

    pub fn vector_type(&mut self) -> Type {
        Type::Vector(self.family(), self.pick(&[1, 1, 2, 3, 4]))
    }

    pub fn any_type(&mut self) -> Type {
        match self.random.u8(..8) {
            0 => Type::Matrix(self.random.usize(2..=3)),
            1 | 2 if !self.aggregates.is_empty() => Type::Aggregate(self.random.usize(..self.aggregates.len())),
            _ => self.vector_type(),
        }
    }

    /// The members, elements, columns or lanes.
    pub fn parts(&self, ty: Type) -> Vec<Type> {
        match ty {
            Type::Vector(_, 1) => Vec::new(),
            Type::Vector(family, lanes) => vec![Type::Vector(family, 1); lanes],
            Type::Matrix(size) => vec![Type::Vector(Family::Float, size); size],
            Type::Aggregate(index) => match &self.aggregates[index] {
                &Aggregate::Array(element, length) => vec![element; length],
                Aggregate::Struct(members) => members.clone(),
            },
        }
    }

    pub fn is_struct(&self, ty: Type) -> bool {
        matches!(ty, Type::Aggregate(index) if matches!(self.aggregates[index], Aggregate::Struct(_)))
    }

    pub fn size(&self, ty: Type) -> usize {
        self.parts(ty).into_iter().map(|part| self.size(part)).sum::<usize>().max(1)
    }

    pub fn spell(&self, ty: Type) -> String {
        match ty {
            Type::Vector(Family::Float, 1) => "float".into(),
            Type::Vector(Family::Float, lanes) => format!("vec{lanes}"),
            Type::Vector(_, 1) => "int".into(),
            Type::Vector(_, lanes) => format!("ivec{lanes}"),
            Type::Matrix(size) => format!("mat{size}"),
            Type::Aggregate(index) => match self.aggregates[index] {
                Aggregate::Struct(_) => format!("S{index}"),
                Aggregate::Array(element, length) => {
                    let element = self.spell(element);
                    let (name, dimensions) = element.split_at(element.find('[').unwrap_or(element.len()));
                    format!("{name}[{length}]{dimensions}")
                }
            },
        }
    }

    fn precision(&mut self, ty: Type) -> &'static str {
        match ty {
            Type::Vector(Family::Wide, _) => "highp ",
            Type::Aggregate(_) if self.is_struct(ty) => "",
            Type::Aggregate(_) => self.precision(self.parts(ty)[0]),
            _ => self.pick(&["", "highp ", "mediump ", "mediump "]),
        }
    }

    /// A new variable, which is not yet in scope, and its declaration.
    pub fn variable(&mut self, stem: &str, ty: Type) -> (Variable, String) {
        let (name, address) = (format!("{stem}{}", self.memory_size), self.memory_size);
        self.memory_size += self.size(ty);
        let declaration = format!("{}{} {name}", self.precision(ty), self.spell(ty));
        (Variable { name, ty, address, is_writable: true }, declaration)
    }

    /// How to write each scalar of `name`.
    fn scalars(&self, name: &str, ty: Type) -> Vec<String> {
        let part = |(at, part)| {
            self.scalars(&if self.is_struct(ty) { format!("{name}.m{at}") } else { format!("{name}[{at}]") }, part)
        };
        if self.parts(ty).is_empty() {
            return vec![name.into()];
        }
        self.parts(ty).into_iter().enumerate().flat_map(part).collect()
    }

    fn declare_aggregates(&mut self, text: &mut String) {
        const MOST_SCALARS: usize = 24;
        for index in 0..4 {
            let mut parts: Vec<_> = (0..self.random.usize(2..=3)).map(|_| self.any_type()).collect();
            if parts.iter().any(|&part| parts.len() * self.size(part) > MOST_SCALARS) {
                parts.fill(self.vector_type());
            }
            if self.random.bool() {
                self.aggregates.push(Aggregate::Array(parts[0], parts.len()));
                continue;
            }
            let member = |(at, &ty)| format!("{}{} m{at}; ", self.precision(ty), self.spell(ty));
            let _ =
                writeln!(text, "struct S{index} {{ {}}};", parts.iter().enumerate().map(member).collect::<String>());
            self.aggregates.push(Aggregate::Struct(parts));
        }
    }

    fn add_function(&mut self, text: &mut String) {
        const FUEL: i32 = 50;
        let (globals, result_type) = (self.scope.len(), self.any_type());
        let (result, heading) = self.variable("f", result_type);
        let (mut parameters, mut declarations, mut body) = (Vec::new(), Vec::new(), Vec::new());
        let (count, copied_out) = (self.random.usize(..=3), self.random.usize(..3));
        self.fuel = FUEL;
        for index in 0..count {
            let direction = if index == copied_out { self.pick(&["out", "inout"]) } else { "in" };
            let ty = if direction == "in" { self.any_type() } else { self.vector_type() };
            let (parameter, declaration) = self.variable("p", ty);
            if direction == "out" {
                body.push(self.initialize(&parameter, &parameter.name));
            }
            declarations.push(format!("{direction} {declaration}"));
            self.scope.push(parameter.clone());
            parameters.push((direction, parameter));
        }
        self.result = Some(result.clone());
        body.extend([self.block(Default::default(), 4), self.return_statement()]);
        let body = Statement::sequence(body);
        let _ = writeln!(text, "{heading}({}) {}", declarations.join(", "), body.braced());
        self.scope.truncate(globals);
        let (name, size) = (result.name.clone(), FUEL - self.fuel);
        self.functions.push(Function { name, parameters, result, body: body.meaning, size });
    }
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(seed),
            aggregates: Vec::new(),
            scope: Vec::new(),
            functions: Vec::new(),
            result: None,
            fuel: 0,
            is_pure: false,
            memory_size: CHECKSUM + 1,
        };
        let [float, int] = [(); 2].map(|()| generator.pick(&["highp", "mediump"]));
        let mut text = format!("#version 310 es\nprecision {float} float;\nprecision {int} int;\n");
        let _ = writeln!(text, "layout(local_size_x = {INVOCATIONS}) in;\nuniform highp ivec4 seeds[{INVOCATIONS}];");
        generator.declare_aggregates(&mut text);

        // The first global takes the input, and with the next two there is a place of every vector type.
        let mut types = [Family::Wide, Family::Int, Family::Float].map(|family| Type::Vector(family, 4)).to_vec();
        types.extend([(); 4].map(|()| generator.any_type()));
        let (mut outputs, mut main) = (vec!["checksum".into()], Vec::new());
        text += "highp int checksum = 0;\n";
        for ty in types {
            let (global, declaration) = generator.variable("g", ty);
            let _ = writeln!(text, "{declaration};");
            outputs.extend(generator.scalars(&global.name, ty));
            main.extend((!generator.scope.is_empty()).then(|| generator.initialize(&global, &global.name)));
            generator.scope.push(global);
        }
        for _ in 0..3 {
            generator.add_function(&mut text);
        }
        (generator.result, generator.fuel) = (None, 300);
        main.push(generator.block(Default::default(), 8));
        let main = Statement::sequence(main);

        let count = outputs.len();
        let _ = writeln!(text, "void run() {}", main.braced());
        let _ = writeln!(
            text,
            "layout(std430, binding = 0) buffer Results {{ highp int results[{INVOCATIONS}][{count}]; }};"
        );
        text += "void main() {\n    highp uint id = gl_LocalInvocationIndex;\n    g1 = seeds[id];\n    run();\n";
        text.extend(outputs.iter().enumerate().map(|(at, name)| format!("    results[id][{at}] = int({name});\n")));
        let mut seed = || generator.random.i32(..) >> generator.random.u32(..32);
        let seeds = [(); INVOCATIONS].map(|()| [(); 4].map(|()| seed()));
        Self { text: text + "}\n", seeds, outputs, main, memory_size: generator.memory_size }
    }

    /// The name and the final value of each scalar that an invocation writes out, in order.
    pub fn results(&self, invocation: usize) -> impl Iterator<Item = (&String, i32)> {
        let mut memory = vec![0; self.memory_size];
        memory[CHECKSUM + 1..][..4].copy_from_slice(&self.seeds[invocation]);
        (self.main.meaning)(&mut memory);
        self.outputs.iter().zip(memory)
    }
}
