//! Statements. Every loop has a counter that nothing else writes, so every program ends.

use std::rc::Rc;

use super::expressions::Expression;
use super::program::{CHECKSUM, Family, Generator, Meaning, Memory, Type, Variable};

/// How a statement ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

/// What a statement is inside.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    loops: u8,
    can_break: bool,
}

pub struct Statement {
    text: String,
    pub meaning: Meaning<Flow>,
}

impl Statement {
    fn new(text: String, meaning: impl Fn(&mut Memory) -> Flow + 'static) -> Self {
        Self { text: text + "\n", meaning: Rc::new(meaning) }
    }

    /// Evaluates `expression`, and ends with `flow`.
    fn evaluate(text: String, expression: Expression, flow: Flow) -> Self {
        Self::new(text, move |memory| {
            (expression.meaning)(memory);
            flow
        })
    }

    pub fn sequence(statements: Vec<Self>) -> Self {
        let text = statements.iter().map(|statement| statement.text.as_str()).collect();
        Self { text, meaning: Rc::new(move |memory| run_all(&statements, memory)) }
    }

    pub fn braced(&self) -> String {
        format!("{{\n{}}}", self.text.lines().flat_map(|line| ["    ", line, "\n"]).collect::<String>())
    }
}

fn run_all(statements: &[Statement], memory: &mut Memory) -> Flow {
    statements
        .iter()
        .map(|statement| (statement.meaning)(memory))
        .find(|&flow| flow != Flow::Next)
        .unwrap_or(Flow::Next)
}

impl Generator {
    pub fn block(&mut self, nesting: Nesting, most: usize) -> Statement {
        let outer = self.scope.len();
        let count = self.random.usize(most / 2..=most);
        // Each statement gets a share of the fuel, or the first would take it all.
        let share = self.fuel / count.max(1) as i32;
        let mut statements = Vec::new();
        for _ in 0..count {
            let kept = std::mem::replace(&mut self.fuel, share) - share;
            statements.extend([self.statement(nesting), self.record()]);
            self.fuel += kept;
        }
        self.scope.truncate(outer);
        Statement::sequence(statements)
    }

    /// Mixes some scalar into the checksum, so that the path taken and the values on the way count too.
    fn record(&mut self) -> Statement {
        let (ty, fuel) = (Type::Vector(self.family(), 1), std::mem::take(&mut self.fuel));
        let value = self.expression(ty);
        self.fuel = fuel;
        Statement::new(format!("checksum = checksum * 31 + int({});", value.text), move |memory| {
            memory[CHECKSUM] = memory[CHECKSUM].wrapping_mul(31).wrapping_add((value.meaning)(memory)[0]);
            Flow::Next
        })
    }

    /// Sets a whole variable, and writes `target` before the `=`.
    pub fn initialize(&mut self, variable: &Variable, target: &str) -> Statement {
        let value = self.storable(variable.ty);
        let text = format!("{target} = {};", value.text);
        Statement::evaluate(text, self.whole(variable).assign("=", value, |_, given| given), Flow::Next)
    }

    pub fn return_statement(&mut self) -> Statement {
        let Some(result) = self.result.clone() else { return Statement::new("return;".into(), |_| Flow::Return) };
        let value = self.storable(result.ty);
        let text = format!("return {};", value.text);
        Statement::evaluate(text, self.whole(&result).assign("=", value, |_, given| given), Flow::Return)
    }

    fn statement(&mut self, nesting: Nesting) -> Statement {
        self.fuel -= 1;
        let ty = self.any_type();
        let expression = match if self.fuel > 0 { self.random.u8(..20) } else { u8::MAX } {
            0..3 => return self.branch(nesting, false),
            3..5 if nesting.can_break || self.result.is_some() => return self.branch(nesting, true),
            5..8 if nesting.loops < 3 => return self.repeat(nesting),
            8 | 9 => return self.switch(nesting),
            10 | 11 => self.call(None),
            12 | 13 => None,
            _ => self.assignment(ty),
        };
        if let Some(expression) = expression {
            return Statement::evaluate(format!("{};", expression.text), expression, Flow::Next);
        }
        let (local, declaration) = self.variable("v", ty);
        let statement = self.initialize(&local, &declaration);
        self.scope.push(local);
        statement
    }

    fn jump(&mut self, nesting: Nesting) -> Statement {
        match self.random.u8(..5) {
            0 | 1 if nesting.can_break => Statement::new("break;".into(), |_| Flow::Break),
            2 | 3 if nesting.loops > 0 => Statement::new("continue;".into(), |_| Flow::Continue),
            _ => self.return_statement(),
        }
    }

    /// A block that may end with a jump. The jump does not see the block's variables.
    fn arm(&mut self, nesting: Nesting, jumps: bool) -> Statement {
        let block = self.block(nesting, if jumps { 1 } else { 2 });
        Statement::sequence([block].into_iter().chain(jumps.then(|| self.jump(nesting))).collect())
    }

    fn branch(&mut self, nesting: Nesting, jumps: bool) -> Statement {
        let (condition, first) = (self.condition(), self.arm(nesting, jumps));
        let second_jumps = jumps && self.random.u8(..3) == 0;
        let second = self.random.bool().then(|| self.arm(nesting, second_jumps));
        let otherwise = second.as_ref().map_or(String::new(), |second| format!(" else {}", second.braced()));
        Statement::new(format!("if ({}) {}{otherwise}", condition.text, first.braced()), move |memory| {
            let arm = if condition.is_true(memory) { Some(&first) } else { second.as_ref() };
            arm.map_or(Flow::Next, |arm| (arm.meaning)(memory))
        })
    }

    fn repeat(&mut self, nesting: Nesting) -> Statement {
        let family = self.family();
        let (counter, declaration) = self.variable("i", Type::Vector(family, 1));
        let (name, address, rounds) = (counter.name.clone(), counter.address, self.random.i32(1..=4));
        let [zero, limit] = [0, rounds].map(|number| Expression::literal(family, number).text);
        self.scope.push(Variable { is_writable: false, ..counter });
        let also = (self.random.u8(..3) == 0).then(|| self.condition());
        let body = self.block(Nesting { loops: nesting.loops + 1, can_break: true }, 3);
        self.scope.pop();
        let test = format!("< {limit}{}", also.as_ref().map_or(String::new(), |also| format!(" && {}", also.text)));
        let (form, inside) = (self.pick(&["for", "for", "while", "do"]), body.braced());
        let text = match form {
            "for" => format!("for ({declaration} = {zero}; {name} {test}; {name}++) {inside}"),
            "while" => format!("{declaration} = {zero};\nwhile ({name}++ {test}) {inside}"),
            _ => format!("{declaration} = {zero};\ndo {inside} while ({name}++ {test});"),
        };
        Statement::new(text, move |memory| {
            let goes_on = |memory: &mut Memory| {
                let is_below = memory[address] < rounds;
                memory[address] += i32::from(form != "for");
                is_below && also.as_ref().is_none_or(|also| also.is_true(memory))
            };
            memory[address] = 0;
            let mut skips_test = form == "do";
            while std::mem::take(&mut skips_test) || goes_on(memory) {
                match (body.meaning)(memory) {
                    Flow::Break => break,
                    Flow::Return => return Flow::Return,
                    Flow::Next | Flow::Continue => memory[address] += i32::from(form == "for"),
                }
            }
            Flow::Next
        })
    }

    fn switch(&mut self, nesting: Nesting) -> Statement {
        let family = self.pick(&[Family::Wide, Family::Int]);
        let selector =
            Expression::lanewise(("{} & 3", |x| x[0] & 3), vec![self.expression(Type::Vector(family, 1))], 3);
        let mut labels = vec![None, Some(0), Some(1), Some(2), Some(3)];
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.usize(1..=4));
        let mut arms = Vec::new();
        for (at, label) in labels.iter().enumerate() {
            let heading = label.map_or("default:".into(), |value| format!("case {value}:"));
            let jumps = self.random.bool();
            arms.push(if at + 1 < labels.len() && self.random.u8(..5) == 0 {
                Statement::new(heading, |_| Flow::Next)
            } else {
                let arm = self.arm(Nesting { can_break: true, ..nesting }, jumps);
                Statement { text: format!("{heading} {}\n", arm.braced()), ..arm }
            });
        }
        let text = arms.iter().map(|arm| arm.text.as_str()).collect::<String>();
        Statement::new(format!("switch ({}) {{\n{text}}}", selector.text), move |memory| {
            let value = (selector.meaning)(memory)[0];
            let find = |wanted| labels.iter().position(|&label| label == wanted);
            match run_all(&arms[find(Some(value)).or(find(None)).unwrap_or(arms.len())..], memory) {
                Flow::Break => Flow::Next,
                flow => flow,
            }
        })
    }
}
