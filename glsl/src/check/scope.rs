//! What each name means, and the default precisions. Both follow the nesting of scopes.

use base::{
    Code, DeclarationId, Dimension, Opaque, OpaqueKind, Precision, Scalar, Span, Storage, StructId, Type, feature,
};
use smallvec::SmallVec;
use syntax::ast::{Identifier, Symbol};

use super::Checker;
use crate::tree::{FunctionId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entity {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    BlockMember(VariableId, u32),
    Struct(StructId),
    /// The overload declared last.
    Function(FunctionId),
    /// The name of blocks, with a bit for the [`Storage`] of each.
    Block(u16),
    /// A name that already had its error.
    Broken,
}

impl Entity {
    pub fn block(storage: Storage) -> u16 {
        1 << if storage == Storage::PushConstant { Storage::UniformBlock } else { storage } as u16
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Variable(_) | Self::BlockMember(..) | Self::Broken => "a variable",
            Self::Struct(_) => "a struct type",
            Self::Function(_) => "a function",
            Self::Block(_) => "the name of a block",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub entity: Entity,
    pub span: Span,
    depth: u32,
}

enum Undo {
    Name(Symbol, Option<Binding>),
    Precision(usize, Option<Precision>, Option<DeclarationId>),
}

const PRECISION_SLOTS: usize = 2 + OpaqueKind::ALL.len() * Dimension::ALL.len() * 3 * 8;

/// The index of the default precision that a type follows, if it has a precision at all.
#[inline]
pub(super) fn precision_slot(ty: Type) -> Option<usize> {
    match ty {
        Type::Numeric(shape) if shape.scalar == Scalar::F32 => Some(0),
        Type::Numeric(shape) if matches!(shape.scalar, Scalar::I32 | Scalar::U32) => Some(1),
        Type::Opaque(opaque) => {
            let texel = usize::from(opaque.texel.is_int()) + usize::from(opaque.texel.is_unsigned());
            let family = (opaque.kind as usize * Dimension::ALL.len() + opaque.dimension as usize) * 3 + texel;
            let flags = [opaque.arrayed, opaque.shadow, opaque.multisampled];
            Some(2 + flags.iter().fold(family, |slot, &flag| slot * 2 + usize::from(flag)))
        }
        _ => None,
    }
}

/// For Vulkan's `texture2D` and the like: the slot of its `sampler2D`, which it follows until it has a default of its own.
pub(super) fn fallback_slot(ty: Type) -> Option<usize> {
    let texture = ty.opaque().filter(|opaque| opaque.kind == OpaqueKind::Texture)?;
    precision_slot(Type::Opaque(Opaque { kind: OpaqueKind::Combined, ..texture }))
}

/// Only the innermost meanings are stored, so a look-up is one index. Leaving a scope replays an undo log.
pub(super) struct Scopes {
    bindings: Vec<Option<Binding>>,
    precisions: [Option<Precision>; PRECISION_SLOTS],
    /// The statement behind each of `precisions`, as far as any has one.
    statements: SmallVec<[Option<DeclarationId>; 2]>,
    undo: Vec<Undo>,
    depth: u32,
}

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        Self {
            bindings: vec![None; symbols],
            precisions: [None; _],
            statements: SmallVec::new(),
            undo: Vec::with_capacity(32),
            depth: 0,
        }
    }

    pub fn is_global(&self) -> bool {
        self.depth == 0
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<Binding> {
        self.bindings[symbol.0 as usize]
    }

    pub fn visible(&self) -> impl Iterator<Item = (Symbol, Entity)> {
        (0..).zip(&self.bindings).filter_map(|(index, binding)| Some((Symbol(index), binding.as_ref()?.entity)))
    }

    pub fn bind(&mut self, name: Identifier, entity: Entity) {
        let binding = Binding { entity, span: name.span, depth: self.depth };
        let hidden = self.bindings[name.symbol.0 as usize].replace(binding);
        if !self.is_global() {
            self.undo.push(Undo::Name(name.symbol, hidden));
        }
    }

    /// Gives a name that has no meaning yet one that outlasts every scope.
    pub fn bind_globally(&mut self, symbol: Symbol, entity: Entity) {
        self.bindings[symbol.0 as usize] = Some(Binding { entity, span: Span::NONE, depth: 0 });
    }

    #[inline]
    pub fn precision(&self, slot: usize) -> Option<Precision> {
        self.precisions[slot]
    }

    #[inline]
    pub fn precision_statement(&self, slot: usize) -> Option<DeclarationId> {
        self.statements.get(slot).copied().flatten()
    }

    pub fn set_precision(&mut self, slot: usize, precision: Precision, statement: Option<DeclarationId>) {
        let hidden = self.precisions[slot].replace(precision);
        self.statements.resize(self.statements.len().max(slot + 1), None);
        let hidden_statement = std::mem::replace(&mut self.statements[slot], statement);
        if !self.is_global() {
            self.undo.push(Undo::Precision(slot, hidden, hidden_statement));
        }
    }

    pub fn set_every_precision(&mut self, precision: Precision) {
        self.precisions.fill(Some(precision));
    }

    /// Gives a type that has no default precision one that outlasts every scope.
    pub fn set_precision_globally(&mut self, slot: usize, precision: Precision) {
        self.precisions[slot] = Some(precision);
    }
}

impl<'a> Checker<'a, '_> {
    #[inline]
    pub(super) fn scoped<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.scopes.undo.len();
        self.scopes.depth += 1;
        let result = check(self);
        let scopes = &mut self.scopes;
        scopes.depth -= 1;
        for undo in scopes.undo.drain(mark..).rev() {
            match undo {
                Undo::Name(symbol, hidden) => scopes.bindings[symbol.0 as usize] = hidden,
                Undo::Precision(slot, hidden, statement) => {
                    scopes.precisions[slot] = hidden;
                    scopes.statements[slot] = statement;
                }
            }
        }
        result
    }

    #[inline]
    pub(super) fn name(&self, identifier: Identifier) -> &'a str {
        self.unit.name(identifier.symbol)
    }

    pub(super) fn check_not_reserved(&mut self, name: Identifier) -> Option<()> {
        let text = self.name(name);
        if text.starts_with("gl_") {
            return self
                .error(Code::ReservedName, name.span, format!("`{text}` is reserved, as it starts with `gl_`"))
                .fail();
        }
        Some(())
    }

    /// Gives `name` a meaning in the current scope, where it must not have one yet.
    pub(super) fn declare(&mut self, name: Identifier, entity: Entity) {
        let text = self.name(name);
        self.check_not_reserved(name);
        let earlier = self.scopes.get(name.symbol);
        if let Some(earlier) = earlier.filter(|it| it.depth == self.scopes.depth && !it.span.is_none()) {
            self.error(Code::Redeclared, name.span, format!("`{text}` is already declared in this scope"))
                .label(earlier.span, format!("declared here as {}", earlier.entity.description()));
            return;
        }
        // From 3.00 on, the builtin functions share the global scope.
        if self.scopes.is_global() && !self.has(feature::OVERLOADED_BUILTINS) && self.is_builtin_function(name.symbol) {
            let report = self
                .error(Code::Redeclared, name.span, format!("`{text}` is already declared as a builtin function"))
                .help("choose another name");
            if !matches!(entity, Entity::Function(_)) {
                report.tolerable(Code::HidesBuiltin);
            }
        }
        self.scopes.bind(name, entity);
    }

    /// Reports a name that means nothing, once.
    #[cold]
    pub(super) fn undeclared<T>(&mut self, name: Identifier, wanted: &str) -> Option<T> {
        // Looking for a similar name takes a pass over all of them.
        if self.has_given_up() {
            return None;
        }
        let text = self.name(name);
        let candidates = self.scopes.visible().filter(|&(_, entity)| entity != Entity::Broken);
        let similar = most_similar(text, candidates.map(|(symbol, _)| self.unit.name(symbol)));
        self.scopes.bind_globally(name.symbol, Entity::Broken);
        self.error(Code::Undeclared, name.span, format!("the {wanted} `{text}` is not declared"))
            .help_if(similar.map(|similar| format!("did you mean `{similar}`?")))
            .fail()
    }
}

/// The candidate that `name` is most likely a misspelling of.
#[cold]
pub(super) fn most_similar<'n>(name: &str, candidates: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    // Comparing costs the product of the lengths, so that is kept small.
    const LONGEST: usize = 64;
    let (lowercase, most_edits) = (name.to_ascii_lowercase(), (name.len() / 4).min(3));
    candidates
        .filter(|candidate| name.len() <= LONGEST && candidate.len().abs_diff(name.len()) <= most_edits)
        .take(1000)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(edits, candidate)| edits <= most_edits && candidate != name)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}
