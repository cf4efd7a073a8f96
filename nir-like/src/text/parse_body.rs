//! Reads the instructions of a module.

use base::{
    Alu, Order, Precision, Reason, Scalar, Signature, TextureKind, TextureOperand, Type, Value, Vector, VectorType,
};
use rustc_hash::FxHashMap;

use super::parse::{Declarations, Labels};
use super::spelling::{LANE_LETTERS, blank_ops, lane_from_text, op_name, shape_from_name};
use super::tokens::{Parsed, Tokens};
use crate::{Attributes, Body, InstFlags, Op, Shuffle};

#[derive(Clone, Copy, PartialEq)]
enum Operand<'t> {
    Label(&'t str),
    /// A constant written in place. It becomes an instruction at the top of the list.
    Literal(Vector),
    /// A bare number, whose type is still to be taken from its neighbours.
    Number(&'t str),
}

struct Statement<'t> {
    op: Op,
    ty: VectorType,
    operands: Vec<Operand<'t>>,
    attributes: Attributes,
    line: usize,
}

pub struct BodyParser<'t> {
    ops: FxHashMap<String, Op>,
    statements: Vec<Statement<'t>>,
    /// The index of the statement that gives each value.
    values: Labels<'t, usize>,
    /// The latest marker of each open construct.
    open: Vec<Op>,
}

impl<'t> BodyParser<'t> {
    pub fn new() -> Self {
        let ops = blank_ops().map(|op| (op_name(op), op)).collect();
        Self { ops, statements: Vec::new(), values: Labels::new('%'), open: Vec::new() }
    }

    pub fn line(&mut self, declarations: &Declarations, tokens: &mut Tokens<'t>, line: usize) -> Parsed<()> {
        let blank =
            |op| Statement { op, ty: VectorType::NONE, operands: Vec::new(), attributes: Attributes::default(), line };
        let mut statement = if tokens.take("}") {
            blank(match (self.open.pop(), tokens.take("else")) {
                (Some(Op::If), true) => Op::Else,
                (Some(Op::If), false) => {
                    self.statements.push(blank(Op::Else));
                    Op::EndIf
                }
                (Some(Op::Else), false) => Op::EndIf,
                (Some(Op::Loop), false) => Op::EndLoop,
                _ => return Err("nothing is open for this to close".into()),
            })
        } else {
            let (label, ty) = self.result(tokens)?;
            let mut statement = blank(tokens.read("an instruction", |word| self.ops.get(word).copied())?);
            self.operands(&mut statement, ty, declarations, tokens)?;
            label.into_iter().for_each(|label| self.values.declare(label, self.statements.len()));
            statement
        };
        if matches!(statement.op, Op::If | Op::Else | Op::Loop) {
            tokens.expect("{")?;
            self.open.push(statement.op);
        }
        statement.attributes = attributes(declarations, tokens)?;
        self.statements.push(statement);
        Ok(())
    }

    /// `%name: type =`, `%name =` or nothing.
    fn result(&self, tokens: &mut Tokens<'t>) -> Parsed<(Option<&'t str>, Option<VectorType>)> {
        if !tokens.peek().starts_with('%') {
            return Ok((None, None));
        }
        let label = self.values.fresh(tokens)?;
        let ty = if tokens.take(":") { Some(tokens.read("a scalar or vector type", vector_type)?) } else { None };
        tokens.expect("=")?;
        Ok((Some(label), ty))
    }

    /// Reads the operands, and settles their types and the result's.
    fn operands(
        &self,
        Statement { op, ty, operands, .. }: &mut Statement<'t>,
        written: Option<VectorType>,
        declarations: &Declarations,
        tokens: &mut Tokens<'t>,
    ) -> Parsed<()> {
        let needs_type = || "the result needs a type".to_owned();
        let mut implied = None;
        match op {
            Op::Constant(_) => operands.push(Operand::Literal(lanes(written.ok_or_else(needs_type)?, tokens)?)),
            Op::Shuffle(shuffle) => implied = self.shuffle(shuffle, operands, tokens)?,
            Op::Texture(texture) => {
                let role = |tokens: &mut Tokens| tokens.read("a texture operand", TextureOperand::from_name);
                let mut pairs = tokens.list(|tokens| Ok((role(tokens)?, operand(tokens)?)))?;
                pairs.order_by_key(|(role, _)| *role);
                *texture = pairs.iter().fold(*texture, |texture, (role, _)| texture.with(*role));
                operands.extend(pairs.into_iter().map(|(_, operand)| operand));
            }
            _ if op.access().is_some() => implied = self.access(op, operands, declarations, tokens)?,
            _ if matches!(tokens.peek(), "" | "(" | "{") => {}
            _ => *operands = tokens.list(operand)?,
        }

        let neighbour =
            operands.iter().filter_map(|&operand| self.type_of(operand)).rfind(|ty| ty.scalar != Scalar::Bool);
        let like = implied.or(neighbour).or(written);
        for operand in operands.iter_mut() {
            *operand = with_type(*operand, like)?;
        }
        let types: Option<Vec<VectorType>> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let implied = match *op {
            Op::Alu(op) => types.and_then(|types| alu_type(op, &types)),
            Op::Phi | Op::Derivative(_) => operands.first().and_then(|&operand| self.type_of(operand)),
            Op::ArrayLength(_) => Some(VectorType::I32),
            Op::Shuffle(_) | Op::Load(_) | Op::Atomic(..) | Op::Interpolate(..) => implied,
            Op::Texture(texture) if texture.kind != TextureKind::Store => None,
            Op::Undefined | Op::Subgroup(_) => None,
            Op::Long(op) => Some(op.signature().1),
            Op::IsHelper => Some(VectorType::BOOL),
            _ => Some(VectorType::NONE),
        };
        *ty = written.or(implied).ok_or_else(needs_type)?;
        Ok(())
    }

    /// `%a.xy, %b.z`. Gives the result's type.
    fn shuffle(
        &self,
        shuffle: &mut Shuffle,
        operands: &mut Vec<Operand<'t>>,
        tokens: &mut Tokens<'t>,
    ) -> Parsed<Option<VectorType>> {
        let parts = tokens.list(|tokens| tokens.read("lanes such as `%0.xy`", |word| word.split_once('.')))?;
        let mut count = 0;
        for (label, letter) in
            parts.iter().flat_map(|&(label, letters)| letters.chars().map(move |letter| (label, letter)))
        {
            let lane = LANE_LETTERS.iter().position(|&known| known == letter).filter(|_| count < 4);
            let lane = lane.ok_or("a shuffle has up to four lanes, from `xyzw`")?;
            let index = operands.iter().position(|&known| known == Operand::Label(label)).unwrap_or(operands.len());
            if index == operands.len() {
                operands.push(Operand::Label(label));
            }
            shuffle.set(count, index, lane as u8);
            count += 1;
        }
        Ok(operands.first().and_then(|&first| self.type_of(first)).map(|ty| ty.with_lanes(count as u8)))
    }

    /// `@variable[step][step], other, other`. Gives the type at the end of the path.
    fn access(
        &self,
        op: &mut Op,
        operands: &mut Vec<Operand<'t>>,
        Declarations { module, variables, .. }: &Declarations,
        tokens: &mut Tokens<'t>,
    ) -> Parsed<Option<VectorType>> {
        let variable = variables.read(tokens)?;
        *op = op.with_variable(variable);
        let (mut path, mut ty) = (Vec::new(), Some(module.variables[variable].ty));
        while tokens.take("[") {
            let step = with_type(operand(tokens)?, Some(VectorType::I32))?;
            let index = self.constant(step).map_or(0, |constant| constant.lanes[0]);
            ty = ty.and_then(|ty| module.types.child(ty, index));
            path.push(step);
            tokens.expect("]")?;
        }
        for _ in 0..op.access().map_or(0, |(_, others)| others) {
            tokens.expect(",")?;
            operands.push(operand(tokens)?);
        }
        operands.extend(path);
        Ok(ty.and_then(|ty| if let Type::Opaque(_) = ty { Some(VectorType::U32) } else { ty.as_vector() }))
    }

    fn type_of(&self, operand: Operand) -> Option<VectorType> {
        match operand {
            Operand::Label(label) => self.values.get(label).map(|index| self.statements[index].ty),
            Operand::Literal(constant) => Some(constant.ty),
            Operand::Number(_) => None,
        }
    }

    fn constant(&self, operand: Operand) -> Option<Vector> {
        match operand {
            Operand::Label(label) => self.statements[self.values.get(label)?].constant(),
            Operand::Literal(constant) => Some(constant),
            Operand::Number(_) => None,
        }
    }

    pub fn finish(self) -> Parsed<Body> {
        if let Some(last) = self.statements.last().filter(|_| !self.open.is_empty()) {
            return Err(format!("line {}: an `if` or `loop` is not closed", last.line));
        }
        let (mut body, mut literals) = (Body::default(), FxHashMap::default());
        for statement in self.statements.iter().filter(|statement| statement.constant().is_none()) {
            for &operand in &statement.operands {
                if let Operand::Literal(constant) = operand {
                    literals.entry(constant).or_insert_with(|| body.push_constant(constant));
                }
            }
        }
        for statement in &self.statements {
            let resolve = |operand: &Operand| match *operand {
                Operand::Literal(constant) => Ok(literals[&constant]),
                Operand::Label(label) | Operand::Number(label) => match self.values.get(label) {
                    Some(index) => Ok(Value((literals.len() + index) as u32)),
                    None => Err(format!("line {}: `{label}` is not defined", statement.line)),
                },
            };
            let value = match statement.constant() {
                Some(constant) => body.push_constant(constant),
                None => body.push(
                    statement.op,
                    statement.ty,
                    &statement.operands.iter().map(resolve).collect::<Parsed<Vec<_>>>()?,
                ),
            };
            let Attributes { precision, flags, source } = statement.attributes;
            (body[value].precision, body[value].flags) = (precision, flags);
            *body.source_mut(value) = source;
        }
        Ok(body)
    }
}

impl Statement<'_> {
    fn constant(&self) -> Option<Vector> {
        if let (Op::Constant(_), &[Operand::Literal(constant)]) = (self.op, &self.operands[..]) {
            Some(constant)
        } else {
            None
        }
    }
}

fn vector_type(word: &str) -> Option<VectorType> {
    Type::Numeric(shape_from_name(word)?).as_vector()
}

fn alu_type(op: Alu, operands: &[VectorType]) -> Option<VectorType> {
    match op {
        _ if operands.len() != op.arity() => None,
        Alu::Narrow => Some(operands[0].narrow()),
        Alu::Widen => Some(operands[0].wide()),
        _ if op.signature() == Signature::Conversion => None,
        _ => Some(op.result_type(operands)),
    }
}

/// `%name`, `f32x2(1, 2)` or `1.5`.
fn operand<'t>(tokens: &mut Tokens<'t>) -> Parsed<Operand<'t>> {
    let word = tokens.read("an operand", |word| Some(word).filter(|word| !word.is_empty()))?;
    let Some(ty) = vector_type(word) else {
        return Ok(if word.starts_with('%') { Operand::Label(word) } else { Operand::Number(word) });
    };
    tokens.expect("(")?;
    let constant = lanes(ty, tokens)?;
    tokens.expect(")").map(|()| Operand::Literal(constant))
}

fn with_type(operand: Operand, ty: Option<VectorType>) -> Parsed<Operand> {
    let Operand::Number(text) = operand else { return Ok(operand) };
    let ty =
        ty.filter(|&ty| ty != VectorType::NONE).ok_or_else(|| format!("`{text}` needs a type, as in `f32(1.0)`"))?;
    lanes(ty, &mut Tokens::new(text)).map(Operand::Literal)
}

/// A value for each lane, or one for all.
fn lanes(ty: VectorType, tokens: &mut Tokens) -> Parsed<Vector> {
    let what = format!("a value of type {}", ty.scalar);
    let lanes = tokens.list(|tokens| tokens.read(&what, |text| lane_from_text(ty.scalar, text)))?;
    if lanes.len() != 1 && lanes.len() != ty.lanes.into() {
        return Err(format!("{} values do not make a constant of type {ty}", lanes.len()));
    }
    Ok(Vector::from_fn(ty, |lane| lanes[lane % lanes.len()]))
}

/// `(mediump exact from #origin as #origin)`, or nothing.
fn attributes(Declarations { origins, .. }: &Declarations, tokens: &mut Tokens) -> Parsed<Attributes> {
    let mut attributes = Attributes::default();
    if !tokens.take("(") {
        return Ok(attributes);
    }
    while !tokens.take(")") {
        if tokens.take("from") {
            attributes.source.reason = Reason::operand(origins.read(tokens)?);
        } else if tokens.take("for") {
            attributes.source.reason = Reason::operand(origins.read(tokens)?).through_consumer();
        } else if tokens.take("as") {
            attributes.source.variable = Some(origins.read(tokens)?);
        } else if let Some(precision) = Precision::ALL.iter().find(|precision| tokens.take(precision.name())) {
            attributes.precision = *precision;
        } else {
            attributes.flags |=
                tokens.read("an attribute or `)`", |word| InstFlags::from_name(&word.to_uppercase()))?;
        }
    }
    Ok(attributes)
}
