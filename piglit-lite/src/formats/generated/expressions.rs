//! Expressions. Operands are evaluated from left to right, and a bool is 0 or 1.

use std::rc::Rc;

use super::places::{Place, load, store};
use super::program::{Family, Generator, Meaning, Memory, STORED_BOUND, Type};

/// Products of two such numbers, and sums of four products, are still exact in binary16.
const FACTOR_BOUND: i32 = 22;

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// No scalar has a larger magnitude. It means nothing for a wide value.
    pub bound: i32,
    pub meaning: Meaning<Vec<i32>>,
}

/// How to write it, with `{}` for each operand, and its value for one lane.
type Operation = (&'static str, fn(&[i32]) -> i32);

/// At least one operand is highp, so each of these is.
const WIDE_OPERATIONS: &[Operation] = &[
    ("({} + {})", |x| x[0].wrapping_add(x[1])),
    ("({} - {})", |x| x[0].wrapping_sub(x[1])),
    ("({} * {})", |x| x[0].wrapping_mul(x[1])),
    ("({} ^ {})", |x| x[0] ^ x[1]),
    ("({} | ~{})", |x| x[0] | !x[1]),
    ("({} & {})", |x| x[0] & x[1]),
    ("min({}, {})", |x| x[0].min(x[1])),
    ("max({}, {})", |x| x[0].max(x[1])),
];

/// The first operand is highp.
const WIDE_FIRST_OPERATIONS: &[Operation] = &[
    ("({} << ({} & 31))", |x| x[0] << (x[1] & 31)),
    ("({} >> ({} & 31))", |x| x[0] >> (x[1] & 31)),
    ("(({} & 0x7fffffff) / (({} & 255) + 1))", |x| (x[0] & i32::MAX) / ((x[1] & 255) + 1)),
    ("(({} & 0x7fffffff) % (({} & 255) + 1))", |x| (x[0] & i32::MAX) % ((x[1] & 255) + 1)),
    ("(bitfieldReverse({}) + {})", |x| x[0].reverse_bits().wrapping_add(x[1])),
    ("(-{} - {})", |x| x[0].wrapping_neg().wrapping_sub(x[1])),
];

/// With the bound of the result, given those of the operands.
type SmallOperation = (Operation, fn(i32, i32) -> i32);

const SMALL_OPERATIONS: &[SmallOperation] = &[
    (("({} + {})", |x| x[0] + x[1]), |a, b| a + b),
    (("({} - {})", |x| x[0] - x[1]), |a, b| a + b),
    (("({} * {})", |x| x[0] * x[1]), |a, b| (a * b).max(a).max(b)),
    (("(abs({}) + -{})", |x| x[0].abs() - x[1]), |a, b| a + b),
    (("(sign({}) * {})", |x| x[0].signum() * x[1]), |_, b| b),
    (("min({}, {})", |x| x[0].min(x[1])), i32::max),
    (("max({}, {})", |x| x[0].max(x[1])), i32::max),
];

const FLOAT_OPERATIONS: &[SmallOperation] = &[
    (("step({}, {})", |x| (x[1] >= x[0]).into()), |_, _| 1),
    (("floor(mix({}, {}, 0.5))", |x| (x[0] + x[1]) >> 1), i32::max),
    (("(mod({}, 4.0) + {})", |x| x[0].rem_euclid(4) + x[1]), |_, b| b + 3),
    (("(trunc({} / 2.0) - clamp({}, 0.0, 1.0))", |x| x[0] / 2 - x[1].clamp(0, 1)), |a, _| a + 1),
];

const COMPARISONS: &[Operation] = &[
    ("({} < {})", |x| (x[0] < x[1]).into()),
    ("({} <= {})", |x| (x[0] <= x[1]).into()),
    ("({} > {})", |x| (x[0] > x[1]).into()),
    ("!({} >= {})", |x| (x[0] < x[1]).into()),
    ("({} != {})", |x| (x[0] != x[1]).into()),
];

fn fill(template: &str, operands: &[Expression]) -> String {
    let texts = operands.iter().map(|operand| operand.text.as_str()).chain([""]);
    template.split("{}").zip(texts).flat_map(|(before, operand)| [before, operand]).collect()
}

impl Expression {
    pub fn new(text: String, bound: i32, meaning: impl Fn(&mut Memory) -> Vec<i32> + 'static) -> Self {
        Self { text, bound, meaning: Rc::new(meaning) }
    }

    pub fn literal(family: Family, value: i32) -> Self {
        let text = format!("{value}{}", if family == Family::Float { ".0" } else { "" });
        Self::new(if value < 0 { format!("({text})") } else { text }, value.abs(), move |_| vec![value])
    }

    fn of(
        template: &str,
        operands: Vec<Self>,
        bound: i32,
        formula: impl Fn(&[Vec<i32>]) -> Vec<i32> + 'static,
    ) -> Self {
        Self::new(fill(template, &operands), bound, move |memory| {
            formula(&operands.iter().map(|operand| (operand.meaning)(memory)).collect::<Vec<_>>())
        })
    }

    /// A scalar operand serves every lane.
    pub fn lanewise((template, formula): (&str, fn(&[i32]) -> i32), operands: Vec<Self>, bound: i32) -> Self {
        Self::of(template, operands, bound, move |values| {
            let lane = |lane| formula(&values.iter().map(|value| value[lane % value.len()]).collect::<Vec<_>>());
            (0..values.iter().map(Vec::len).max().unwrap_or(0)).map(lane).collect()
        })
    }

    pub fn clamp(self, family: Family, low: i32, high: i32) -> Self {
        let operands = vec![self, Self::literal(family, low), Self::literal(family, high)];
        Self::lanewise(("clamp({}, {}, {})", |x| x[0].clamp(x[1], x[2])), operands, high.max(-low))
    }

    /// Only the chosen arm is evaluated.
    fn choose(operands: [Self; 3]) -> Self {
        Self::new(fill("({} ? {} : {})", &operands), operands[1].bound.max(operands[2].bound), move |memory| {
            let arm = if operands[0].is_true(memory) { 1 } else { 2 };
            (operands[arm].meaning)(memory)
        })
    }

    pub fn is_true(&self, memory: &mut Memory) -> bool {
        (self.meaning)(memory)[0] != 0
    }
}

/// The product of matrices with `inner` columns on the left and as many rows on the right. A vector fits either side.
fn product(left: &[i32], right: &[i32], inner: usize) -> Vec<i32> {
    let rows = left.len() / inner;
    let cell = |column: &[i32], row: usize| (0..inner).map(|at| left[at * rows + row] * column[at]).sum();
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row| cell(column, row))).collect()
}

impl Generator {
    pub fn purely<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let was_pure = std::mem::replace(&mut self.is_pure, true);
        let made = make(self);
        self.is_pure = was_pure;
        made
    }

    /// An expression that a variable may hold.
    pub fn storable(&mut self, ty: Type) -> Expression {
        self.bounded(ty, STORED_BOUND)
    }

    fn bounded(&mut self, ty: Type, bound: i32) -> Expression {
        match (ty, self.expression(ty)) {
            (Type::Vector(family @ (Family::Int | Family::Float), _), value) if value.bound > bound => {
                value.clamp(family, -bound, bound)
            }
            (_, value) => value,
        }
    }

    /// Only a vector's bound can exceed that of a variable.
    pub fn expression(&mut self, ty: Type) -> Expression {
        self.fuel -= 1;
        let choice = if self.fuel > 0 { self.random.u8(..24) } else { u8::MAX };
        let made = match (choice, ty) {
            (0, _) => Some(self.construct(ty)),
            (1, _) if !matches!(ty, Type::Aggregate(_)) || self.is_struct(ty) && !self.has_array(ty) => {
                Some(Expression::choose([self.condition(), self.expression(ty), self.expression(ty)]))
            }
            (2, _) if !self.is_pure => self.assignment(ty),
            (3..6, _) if !self.is_pure => self.call(Some(ty)),
            (6..12, Type::Vector(Family::Wide, lanes)) => Some(self.wide_operation(lanes)),
            (6..10, Type::Vector(family, lanes)) => Some(self.small_operation(family, lanes)),
            (10..13, Type::Vector(family @ (Family::Int | Family::Float), lanes)) => {
                Some(self.conversion(family, lanes))
            }
            (6..10, Type::Matrix(size)) => {
                let transpose =
                    move |x: &[Vec<i32>]| (0..size * size).map(|at| x[0][at % size * size + at / size]).collect();
                Some(Expression::of("transpose({})", vec![self.expression(ty)], STORED_BOUND, transpose))
            }
            (13 | 14, Type::Vector(family @ (Family::Int | Family::Float), 1)) => {
                Some(Expression::literal(family, self.random.i32(-3..=5)))
            }
            _ => None,
        };
        made.or_else(|| self.place(ty, false).map(Place::read)).unwrap_or_else(|| match ty {
            Type::Vector(family @ (Family::Int | Family::Float), lanes) => self.narrowed(family, lanes),
            _ => self.construct(ty),
        })
    }

    fn has_array(&self, ty: Type) -> bool {
        matches!(ty, Type::Aggregate(_))
            && (!self.is_struct(ty) || self.parts(ty).into_iter().any(|it| self.has_array(it)))
    }

    fn construct(&mut self, ty: Type) -> Expression {
        let parts = Some(self.parts(ty)).filter(|parts| !parts.is_empty()).unwrap_or(vec![ty]);
        let template = format!("{}({})", self.spell(ty), vec!["{}"; parts.len()].join(", "));
        Expression::of(
            &template,
            parts.into_iter().map(|part| self.storable(part)).collect(),
            STORED_BOUND,
            <[_]>::concat,
        )
    }

    fn wide_operation(&mut self, lanes: usize) -> Expression {
        let ty = Type::Vector(Family::Wide, lanes);
        let first = self.expression(ty);
        let second = match self.random.u8(..4) {
            0 if lanes == 1 => {
                Expression::literal(Family::Int, self.pick(&[0, 1, -1, 2, 16, 255, 40_000, -77_777, i32::MAX]))
            }
            1 => self.expression(Type::Vector(Family::Int, lanes)),
            _ => self.expression(ty),
        };
        match self.random.u8(..3) {
            0 => Expression::lanewise(self.pick(WIDE_FIRST_OPERATIONS), vec![first, second], 0),
            1 => Expression::lanewise(self.pick(WIDE_OPERATIONS), vec![first, second], 0),
            _ => Expression::lanewise(self.pick(WIDE_OPERATIONS), vec![second, first], 0),
        }
    }

    fn small_operation(&mut self, family: Family, lanes: usize) -> Expression {
        let is_special = family == Family::Float && self.random.u8(..3) == 0;
        let (operation, bound) = self.pick(if is_special { FLOAT_OPERATIONS } else { SMALL_OPERATIONS });
        let [a, b] = [(); 2].map(|()| self.bounded(Type::Vector(family, lanes), FACTOR_BOUND));
        let bound = bound(a.bound, b.bound);
        Expression::lanewise(operation, vec![a, b], bound)
    }

    /// A small value from the low bits of a wide one.
    fn narrowed(&mut self, family: Family, lanes: usize) -> Expression {
        let template = format!("{}(({{}} & 15) - 7)", self.spell(Type::Vector(family, lanes)));
        Expression::lanewise(
            (&template, |x| (x[0] & 15) - 7),
            vec![self.expression(Type::Vector(Family::Wide, lanes))],
            8,
        )
    }

    /// A small value from operands of other types.
    fn conversion(&mut self, family: Family, lanes: usize) -> Expression {
        let cast = format!("{}({{}})", self.spell(Type::Vector(family, lanes)));
        let (floats, matrix) = (|lanes| Type::Vector(Family::Float, lanes), Type::Matrix(lanes));
        let (template, types, inner) = match (self.random.u8(..6), family, lanes) {
            (0, _, 1) => return Expression::lanewise((&cast, |x| x[0]), vec![self.condition()], 1),
            (1, ..) => {
                let other = self
                    .expression(Type::Vector(if family == Family::Int { Family::Float } else { Family::Int }, lanes));
                return Expression::lanewise((&cast, |x| x[0]), vec![other.clone()], other.bound);
            }
            (2 | 3, Family::Float, 1) => {
                let size = self.random.usize(1..=4);
                ("dot({}, {})", [floats(size); 2], size)
            }
            (2, Family::Float, 2 | 3) => ("({} * {})", [matrix, floats(lanes)], lanes),
            (3, Family::Float, 2 | 3) => ("({} * {})", [floats(lanes), matrix], lanes),
            (4, Family::Float, 2 | 3) => ("({} * {})[1]", [matrix; 2], lanes),
            _ => return self.narrowed(family, lanes),
        };
        let operands = types.map(|ty| self.bounded(ty, FACTOR_BOUND)).to_vec();
        let bound = inner as i32 * operands[0].bound * operands[1].bound;
        let skipped = if types == [matrix; 2] { lanes } else { 0 };
        Expression::of(template, operands, bound, move |x| product(&x[0], &x[1], inner)[skipped..][..lanes].to_vec())
    }

    pub fn condition(&mut self) -> Expression {
        self.fuel -= 1;
        match if self.fuel > 0 { self.random.u8(..12) } else { u8::MAX } {
            0 | 1 => {
                let [first, second] = [self.condition(), self.condition()];
                let (operator, deciding) = self.pick(&[("&&", false), ("||", true)]);
                Expression::new(format!("({} {operator} {})", first.text, second.text), 1, move |memory| {
                    vec![if first.is_true(memory) == deciding { deciding } else { second.is_true(memory) }.into()]
                })
            }
            2 => Expression::lanewise(("({} ^^ {})", |x| x[0] ^ x[1]), vec![self.condition(), self.condition()], 1),
            3 => {
                let ty = self.any_type();
                Expression::of("({} == {})", vec![self.expression(ty), self.expression(ty)], 1, |x| {
                    vec![(x[0] == x[1]).into()]
                })
            }
            _ => {
                let ty = Type::Vector(self.family(), 1);
                Expression::lanewise(self.pick(COMPARISONS), vec![self.expression(ty), self.expression(ty)], 1)
            }
        }
    }

    pub fn assignment(&mut self, ty: Type) -> Option<Expression> {
        type Update = (&'static str, fn(i32, i32) -> i32);
        const UPDATES: &[Update] =
            &[("+=", i32::wrapping_add), ("-=", i32::wrapping_sub), ("*=", i32::wrapping_mul), ("^=", |a, b| a ^ b)];
        let place = self.place(ty, true)?;
        Some(match (ty, self.random.u8(..4)) {
            (Type::Vector(Family::Wide, _), 0) => Expression::new(format!("({}++)", place.text), 0, move |memory| {
                let addresses = (place.addresses)(memory);
                let old = load(memory, &addresses);
                store(memory, addresses, &old.iter().map(|value| value.wrapping_add(1)).collect::<Vec<_>>());
                old
            }),
            (Type::Vector(Family::Wide, _), 1 | 2) => {
                let (operator, update) = self.pick(UPDATES);
                place.assign(operator, self.purely(|generator| generator.expression(ty)), update)
            }
            _ => place.assign("=", self.storable(ty), |_, given| given),
        })
    }

    /// A call to a function that gives `ty`, or to any function.
    pub fn call(&mut self, ty: Option<Type>) -> Option<Expression> {
        let fitting = self.functions.iter().filter(|function| ty.is_none_or(|ty| ty == function.result.ty));
        let function = self.random.choice(fitting.collect::<Vec<_>>())?.clone();
        self.fuel -= function.size / 4;
        let (mut texts, mut arguments) = (Vec::new(), Vec::new());
        for (direction, parameter) in &function.parameters {
            let place = if *direction == "in" { None } else { Some(self.place(parameter.ty, true)?) };
            let value = place.clone().map_or_else(|| self.storable(parameter.ty), Place::read);
            texts.push(value.text.clone());
            arguments.push((value, place, parameter.address..parameter.address + self.size(parameter.ty)));
        }
        let result = self.whole(&function.result).read();
        Some(Expression::new(format!("{}({})", function.name, texts.join(", ")), STORED_BOUND, move |memory| {
            let mut evaluate = |(value, place, _): &(Expression, Option<Place>, _)| {
                (place.as_ref().map(|place| (place.addresses)(memory)), (value.meaning)(memory))
            };
            let evaluated: Vec<_> = arguments.iter().map(&mut evaluate).collect();
            for ((_, value), (.., parameter)) in evaluated.iter().zip(&arguments) {
                store(memory, parameter.clone(), value);
            }
            (function.body)(memory);
            for ((addresses, _), (.., parameter)) in evaluated.into_iter().zip(&arguments) {
                let value = memory[parameter.clone()].to_vec();
                store(memory, addresses.unwrap_or_default(), &value);
            }
            (result.meaning)(memory)
        }))
    }
}
