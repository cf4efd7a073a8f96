//! A body as the search for repeats sees it: a token for each instruction, and the runs that could stand in a function.

use base::{IdVec, Precision, Span, Value, Vector, VectorType};
use nir::{Body, InstFlags, Module, Op, Structure, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Functions, Role};
use crate::text::counted::Counted;
use crate::text::interface::internal::is_global_table;

/// Equal for instructions that may be copies of each other.
pub type Token = u32;

#[derive(PartialEq, Eq, Hash)]
struct Description {
    /// `None` for a constant, whose lanes are the `parts`.
    op: Option<Op>,
    ty: VectorType,
    precision: Precision,
    span: Span,
    parts: SmallVec<[u32; 4]>,
}

#[derive(Default)]
pub struct Interner(FxHashMap<Description, Token>);

impl Interner {
    fn token(&mut self, description: Description) -> Token {
        let next = self.0.len() as Token;
        *self.0.entry(description).or_insert(next)
    }
}

/// What an operand is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// A literal, or an input or uniform at a fixed place. Any function can spell it, and so it is no item.
    Global(Token),
    Item(usize),
}

pub struct Item {
    pub value: Value,
    pub token: Token,
    /// The end of the instruction, construct or call that starts here, if that can move to a function.
    pub unit_end: Option<usize>,
    /// The earliest and the latest item that reads it, or else itself.
    pub users: (usize, usize),
}

pub struct Listing<'b> {
    pub body: &'b Body,
    pub items: Vec<Item>,
    pub places: IdVec<Value, Place>,
}

/// The first item that a unit must hold for an instruction to move with it. `None` if it can never move.
type Anchor = Option<usize>;

impl<'b> Listing<'b> {
    pub fn of(globals: &Globals, functions: &Functions, body: &'b Body, interner: &mut Interner) -> Self {
        let mut listing = Self { body, items: Vec::new(), places: IdVec::default() };
        let counted = Counted::of(body);
        for value in body.values() {
            let is_global = listing.is_global(globals, value);
            let token = interner.token(listing.describe(functions, &counted, value, is_global));
            let index = listing.items.len();
            listing.places.push(if is_global { Place::Global(token) } else { Place::Item(index) });
            listing.items.extend((!is_global).then_some(Item { value, token, unit_end: None, users: (index, index) }));
        }
        for user in 0..listing.items.len() {
            for &operand in body.operands(listing.items[user].value) {
                if let Place::Item(read) = listing.places[operand] {
                    let (first, last) = listing.items[read].users;
                    listing.items[read].users = (first.min(user), last.max(user));
                }
            }
        }
        listing.find_units(globals, functions, &counted);
        listing
    }

    fn global(&self, value: Value) -> Option<Token> {
        if let Some(&Place::Global(token)) = self.places.get(value.0 as usize) { Some(token) } else { None }
    }

    fn index_of(&self, value: Value) -> Option<usize> {
        if let Place::Item(index) = self.places[value] { Some(index) } else { None }
    }

    fn is_global(&self, globals: &Globals, value: Value) -> bool {
        let operands = self.body.operands(value);
        let has_fixed_path = || operands.iter().all(|&index| self.body.as_constant(index).is_some());
        match self.body[value].op {
            Op::Constant(_) | Op::Undefined => true,
            Op::Shuffle(_) => operands.len() == 1 && self.global(operands[0]).is_some(),
            Op::Handle(_) => has_fixed_path(),
            Op::Load(variable) => globals.contains(variable) && has_fixed_path(),
            _ => false,
        }
    }

    fn describe(&self, functions: &Functions, counted: &Counted, value: Value, is_global: bool) -> Description {
        let inst = &self.body[value];
        if let Some(&Vector { ty, ref lanes }) = self.body.as_constant(value) {
            let parts = lanes[..ty.lanes.into()].into();
            return Description { op: None, ty, precision: Precision::High, span: Span::NONE, parts };
        }
        // Elsewhere, as in a path or a texel offset, a parameter cannot stand for a literal.
        let takes_any_value = match inst.op {
            Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_) => !is_global && !counted.is_term(value),
            Op::Store(variable) => functions.role_of(variable).is_some(),
            _ => false,
        };
        let must_be_equal = |operand: Value| {
            is_global || !takes_any_value && matches!(self.body[operand].op, Op::Constant(_) | Op::Handle(_))
        };
        let part = |&operand: &Value| self.global(operand).filter(|_| must_be_equal(operand)).unwrap_or(Token::MAX);
        Description {
            op: Some(inst.op),
            ty: inst.ty,
            precision: inst.precision,
            span: if is_global { Span::NONE } else { self.body.source(value).span },
            parts: self.body.operands(value).iter().map(part).collect(),
        }
    }

    fn anchor(&self, globals: &Globals, counted: &Counted, index: usize) -> Anchor {
        let value = self.items[index].value;
        let is_pure = match self.body[value].op {
            Op::Alu(_) | Op::Shuffle(_) | Op::Phi | Op::Derivative(_) | Op::Handle(_) => true,
            Op::Texture(texture) => !self.body[value].op.has_effect() && texture.kind != base::TextureKind::Load,
            Op::Load(variable) => globals.contains(variable),
            op => op.is_control() && op != Op::Discard,
        };
        // A counter stays with its loop's header, and an index that is made of counters with them.
        let tied = if counted.is_term(value) { counted.parts(self.body, value) } else { self.body.path(value).into() };
        let terms = tied.into_iter().filter(|&part| counted.is_term(part));
        let anchor = terms.filter_map(|part| self.index_of(part)).fold(index, usize::min);
        (is_pure && !self.body[value].flags.contains(InstFlags::EXACT)).then_some(anchor)
    }

    fn find_units(&mut self, globals: &Globals, functions: &Functions, counted: &Counted) {
        let structure = Structure::of(self.body);
        // The constructs that are open, each with its start and the least anchor in it so far.
        let mut open: Vec<(usize, Anchor)> = Vec::new();
        let mut index = 0;
        while index < self.items.len() {
            let value = self.items[index].value;
            let op = self.body[value].op;
            let has_phis = matches!(op, Op::Loop | Op::EndIf | Op::EndLoop);
            let call_end = self.call_end(functions, index);
            let end = call_end.unwrap_or(index + 1 + if has_phis { self.body.phis_after(value).count() } else { 0 });
            let mut anchor = match op {
                _ if call_end.is_some() => Some(index),
                Op::Break | Op::Continue => self.index_of(structure.partner(value)),
                _ => (index..end).map(|part| self.anchor(globals, counted, part)).min().flatten(),
            };
            let mut start = (!op.is_control()).then_some(index);
            if matches!(op, Op::If | Op::Loop) {
                open.push((index, anchor));
            } else if let Some((opener, inner)) = open.pop_if(|_| matches!(op, Op::EndIf | Op::EndLoop)) {
                start = Some(opener);
                anchor = anchor.min(inner);
            }
            if let Some(start) = start.filter(|&start| anchor >= Some(start)) {
                self.items[start].unit_end = Some(end);
            }
            if let Some((_, least)) = open.last_mut() {
                *least = anchor.min(*least);
            }
            index = end;
        }
    }

    /// Where the call ends that starts at an item, if one does.
    fn call_end(&self, functions: &Functions, index: usize) -> Option<usize> {
        let Op::Store(variable) = self.body[self.items[index].value].op else { return None };
        let (callee, Role::Parameter) = functions.role_of(variable)? else { return None };
        Some(index + functions.all[callee].parameters.len() + functions.all[callee].results.len())
    }
}

/// The variables that every function can name, and would read the same from at any time.
pub struct Globals(FxHashSet<VariableId>);

impl Globals {
    /// The module must not have parameters and results yet.
    pub fn of(module: &Module) -> Self {
        let is_global = |&id: &VariableId| {
            let variable = &module.variables[id];
            let is_constant = variable.storage.is_read_only() && !module.types.contains_opaque(variable.ty);
            is_constant || is_global_table(module, variable)
        };
        Self(module.variables.ids().filter(is_global).collect())
    }

    fn contains(&self, variable: VariableId) -> bool {
        self.0.contains(&variable)
    }
}
