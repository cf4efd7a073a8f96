//! Finds what the SSA says in several instructions and a target in one, so that a writer can give it whole.

mod matrices;
mod picks;

use base::{Alu, IdVec, Shape, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Body, Module, Op, Operands};
pub use matrices::{Matrix, MatrixProduct, VectorPart, path_to_matrix};
pub use picks::LanePick;

#[derive(Clone, Debug)]
pub enum Idiom {
    MatrixProduct(MatrixProduct),
    LanePick(LanePick),
}

impl Idiom {
    /// What it reads in place of its instruction's operands.
    pub fn operands(&self, body: &Body) -> Operands {
        match self {
            Self::MatrixProduct(product) => product.operands(body),
            Self::LanePick(pick) => smallvec![pick.vector, pick.index],
        }
    }
}

/// What a writer can give whole.
pub struct IdiomSupport<'s> {
    /// Whether it can name the matrix from which this load takes a column.
    pub loads_matrix: &'s dyn Fn(Value) -> bool,
    /// Whether it should build a matrix of this shape from its columns.
    pub builds_matrix: &'s dyn Fn(Shape) -> bool,
    pub picks_lanes: bool,
}

/// The instructions that do an idiom's work on the way to its result.
type Steps = SmallVec<[Value; 8]>;

#[derive(Default)]
pub struct Idioms {
    /// In order of the instructions that they stand for.
    idioms: Vec<(Value, Idiom)>,
    /// Empty if there are no idioms.
    is_needed: IdVec<Value, bool>,
}

impl Idioms {
    pub fn of(module: &Module, support: &IdiomSupport) -> Self {
        let body = &module.body;
        let (mut candidates, mut steps) = (Vec::new(), Steps::new());
        for (result, inst) in body.insts().rev() {
            steps.clear();
            match inst.op {
                Op::Alu(Alu::Select)
                    if support.picks_lanes
                        && let Some(pick) = picks::find(body, result, &mut steps) =>
                {
                    candidates.push((result, Idiom::LanePick(pick), steps.clone()));
                }
                Op::Alu(Alu::Add) | Op::Shuffle(_)
                    if let Some(product) = matrices::find(module, support, result, &mut steps) =>
                {
                    candidates.push((result, Idiom::MatrixProduct(product), steps.clone()));
                }
                _ => {}
            }
        }
        if candidates.is_empty() {
            return Self::default();
        }
        let mut uses = IdVec::<Value, u8>::filled(0, body.len());
        let mut is_needed = IdVec::filled(false, body.len());
        for (user, inst) in body.insts() {
            for &operand in body.operands(user) {
                uses[operand] = uses[operand].saturating_add(1);
                // A loop's phi comes before what it reads.
                is_needed[operand] |= inst.op == Op::Phi;
            }
        }
        // A step that something else reads would be computed twice.
        candidates.retain(|(.., steps)| steps.iter().all(|&step| uses[step] == 1));
        candidates.reverse();
        let mut idioms = Vec::new();
        for (value, inst) in body.insts().rev() {
            // What nothing read to begin with is there for its own sake.
            is_needed[value] |= uses[value] == 0 || inst.op == Op::Phi || inst.op.has_effect();
            match candidates.pop_if(|candidate| candidate.0 == value) {
                _ if !is_needed[value] => {}
                Some((_, idiom, _)) => {
                    idiom.operands(body).into_iter().for_each(|operand| is_needed[operand] = true);
                    idioms.push((value, idiom));
                }
                None => body.operands(value).iter().for_each(|&operand| is_needed[operand] = true),
            }
        }
        idioms.reverse();
        Self { idioms, is_needed }
    }

    pub fn all(&self) -> &[(Value, Idiom)] {
        &self.idioms
    }

    /// The idiom that gives this value.
    pub fn at(&self, value: Value) -> Option<&Idiom> {
        Some(&self.idioms[self.idioms.binary_search_by_key(&value, |idiom| idiom.0).ok()?].1)
    }

    /// Whether nothing reads a value any more, once the idioms are whole.
    #[inline]
    pub fn is_absorbed(&self, value: Value) -> bool {
        self.is_needed.get(value.0 as usize) == Some(&false)
    }
}
