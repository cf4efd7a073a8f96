//! The table of declarations that reasons point at, filled as inference meets them.

use base::{IdVec, Origin, OriginId, OriginKind, Precision, Reason, Span, StructId};
use glsl::tree::{FunctionId, Inferred, Shader, VariableId};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Few shaders use more members, functions and builtins of a fixed precision.
const USUAL_OTHERS: usize = 14;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Member(StructId, u32),
    Result(FunctionId),
    Builtin(&'static str, Precision),
}

pub struct Origins<'s, 'a> {
    shader: &'s Shader<'a>,
    pub table: IdVec<OriginId, Origin>,
    of_variables: IdVec<VariableId, Option<OriginId>>,
    of_others: FxHashMap<Key, OriginId>,
}

impl<'s, 'a> Origins<'s, 'a> {
    pub fn new(shader: &'s Shader<'a>) -> Self {
        let of_variables = IdVec::filled(None, shader.variables.len());
        let table = IdVec::with_capacity(shader.variables.len() + USUAL_OTHERS);
        Self {
            shader,
            table,
            of_variables,
            of_others: FxHashMap::with_capacity_and_hasher(USUAL_OTHERS, FxBuildHasher),
        }
    }

    #[inline]
    pub fn id_of(&mut self, id: VariableId) -> OriginId {
        self.of_variables[id].unwrap_or_else(|| self.add_variable(id))
    }

    #[inline(never)]
    fn add_variable(&mut self, id: VariableId) -> OriginId {
        let variable = &self.shader.variables[id];
        let origin = self.shader.origin(variable.name, variable.span, &variable.qualifiers);
        *self.of_variables[id].insert(self.table.add(origin))
    }

    #[inline]
    pub fn variable(&mut self, id: VariableId) -> Inferred {
        match self.shader.variables[id].qualifiers.precision {
            None => Inferred::NONE,
            precision => Inferred { precision, reason: Reason::operand(self.id_of(id)) },
        }
    }

    pub fn member(&mut self, owner: StructId, index: u32) -> Inferred {
        let shader = self.shader;
        let member = &shader.types[owner].members[index as usize];
        let origin = || shader.origin(&member.name, member.span, &member.qualifiers);
        self.other(Key::Member(owner, index), member.qualifiers.precision, origin)
    }

    pub fn result(&mut self, id: FunctionId) -> Inferred {
        let shader = self.shader;
        let function = &shader.functions[id];
        let origin = || shader.origin(function.name, function.span, &function.result_qualifiers);
        self.other(Key::Result(id), function.result_qualifiers.precision, origin)
    }

    /// A precision that the specification fixes for a builtin function's parameter or result.
    pub fn builtin(&mut self, name: &'static str, precision: Precision) -> Inferred {
        let origin =
            || Origin { name: name.into(), span: Span::NONE, precision, kind: OriginKind::Builtin, declaration: None };
        self.other(Key::Builtin(name, precision), Some(precision), origin)
    }

    fn other(&mut self, key: Key, precision: Option<Precision>, origin: impl FnOnce() -> Origin) -> Inferred {
        if precision.is_none() {
            return Inferred::NONE;
        }
        let id = *self.of_others.entry(key).or_insert_with(|| self.table.add(origin()));
        Inferred { precision, reason: Reason::operand(id) }
    }
}
