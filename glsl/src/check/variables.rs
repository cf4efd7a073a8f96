//! Variable declarations and their initialisers.

use base::{Code, Qualifiers, Span, Stage, Storage, Type, feature};
use syntax::ast::{self, Identifier, QualifierWord as Word};

use super::Checker;
use super::layout::Key;
use super::qualifiers::{Words, Written};
use super::scope::Entity;
use crate::claims::{Claim, Space};
use crate::tree::{Expr, Stmt, Variable, VariableId};

/// What only the checker needs to know about a variable.
#[derive(Clone, Copy, Default)]
pub(super) struct VariableFacts {
    pub is_const: bool,
    /// A specialisation constant, or a `const` that is computed from one.
    pub is_specialized: bool,
    /// A builtin whose uses have rules of their own.
    pub is_special: bool,
    /// Declared `nonuniformEXT`, or initialised from something that is.
    pub is_non_uniform: bool,
}

/// What the declarators of one declaration share.
pub(super) struct Shared<'a> {
    pub written: Written<'a>,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub ty: Type,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn add_variable(
        &mut self,
        name: &'a str,
        ty: Type,
        storage: Storage,
        qualifiers: Qualifiers,
        span: Span,
        facts: VariableFacts,
    ) -> VariableId {
        self.facts.push(facts);
        let (constant, is_used, is_indexed_dynamically) = (None, false, false);
        self.variables.add(Variable { name, ty, storage, qualifiers, constant, span, is_used, is_indexed_dynamically })
    }

    pub(super) fn declare_variable(&mut self, name: Identifier, id: VariableId) {
        self.declare(name, if self.variables[id].ty == Type::Error { Entity::Broken } else { Entity::Variable(id) });
    }

    pub(super) fn claim(&mut self, space: Space, start: u32, count: u64, owner: Span) {
        self.claims.push(Claim { space, range: start.into()..u64::from(start) + count, owner });
    }

    pub(super) fn variable_declaration(&mut self, declaration: &'a ast::Variables<'a>) -> Option<()> {
        if let [declarator] = declaration.declarators
            && self.is_redeclarable(declarator.name)
        {
            return self.redeclare_builtin(declaration, declarator);
        }
        let mut shared = self.shared_part(declaration);
        if let (Some(shared), []) = (&mut shared, declaration.declarators) {
            return self.empty_declaration(shared, declaration.ty.span);
        }
        for declarator in declaration.declarators {
            let id = match &mut shared {
                Some(shared) => self.declarator(shared, declarator),
                None => declarator.initializer.and_then(|initializer| self.initializer(initializer, None)).and(None),
            };
            self.declare(declarator.name, id.map_or(Entity::Broken, Entity::Variable));
        }
        Some(())
    }

    fn shared_part(&mut self, declaration: &'a ast::Variables<'a>) -> Option<Shared<'a>> {
        let (written, span) = (self.gather(declaration.qualifiers, false), declaration.ty.span);
        let ty = self.type_specifier(declaration.ty)?;
        let mut qualifiers = written.resolve();
        if written.precision.is_some() || !declaration.declarators.is_empty() {
            self.resolve_precision(&mut qualifiers, written.precision, ty, span);
        }
        let mut shared = Shared { written, storage: self.storage(&written)?, qualifiers, ty };
        match shared.storage {
            Storage::Local | Storage::Private | Storage::Shared => {
                self.qualify_private(&mut shared, declaration, span)?
            }
            Storage::Input | Storage::Output => self.qualify_varying(&mut shared),
            _ => self.qualify_uniform(&mut shared, span)?,
        }
        Some(shared)
    }

    /// Where the storage qualifier puts a variable that is declared here.
    pub(super) fn storage(&mut self, written: &Written<'a>) -> Option<Storage> {
        let is_global = self.scopes.is_global();
        let Some(word) = written.storage().filter(|&word| word != Word::Const) else {
            return Some(if is_global { Storage::Private } else { Storage::Local });
        };
        let (span, stage) = (written.span_of(Words::of(&[word])), self.language.stage);
        let (problem, help) = match word {
            _ if !is_global => ("cannot qualify a local variable", Some("declare it outside any function")),
            Word::Uniform => return Some(Storage::Uniform),
            Word::Attribute | Word::Varying if !self.has(feature::ATTRIBUTE_AND_VARYING) => {
                ("was removed after GLSL ES 1.00", Some("write `in` or `out`"))
            }
            Word::In | Word::Out if !self.has(feature::IN_AND_OUT) => (
                "can qualify only a parameter in GLSL ES 1.00",
                Some("start the shader with `#version 300 es`, or write `attribute` or `varying`"),
            ),
            Word::In | Word::Out if stage == Stage::Compute => ("cannot declare a variable in a compute shader", None),
            Word::Attribute if stage != Stage::Vertex => ("exists only in vertex shaders", None),
            Word::Varying if stage == Stage::Vertex => return Some(Storage::Output),
            Word::Attribute | Word::Varying | Word::In => return Some(Storage::Input),
            Word::Out => return Some(Storage::Output),
            Word::InOut if self.has(feature::FETCHED_OUTPUTS) && self.has(feature::IN_AND_OUT) => {
                return Some(Storage::Output);
            }
            Word::Shared if stage == Stage::Compute => return Some(Storage::Shared),
            Word::Shared => ("exists only in compute shaders", None),
            Word::Buffer => ("can qualify only a block", Some("write `buffer Name { ... };`")),
            _ if written.words.meets(Words::PIXEL_LOCAL) => ("can qualify only a block", None),
            _ => ("can qualify only a parameter", None),
        };
        self.error(Code::Qualifier, span, format!("`{word}` {problem}")).help_if(help).fail()
    }

    fn qualify_private(&mut self, shared: &mut Shared<'a>, declaration: &ast::Variables<'a>, span: Span) -> Option<()> {
        let (written, ty) = (shared.written, shared.ty);
        let is_global_const = written.has(Word::Const) && shared.storage == Storage::Private;
        let what = match shared.storage {
            Storage::Local => "a local variable",
            Storage::Shared => "a `shared` variable",
            _ if is_global_const => "a constant",
            _ => "a global variable that is not an input, an output or a uniform",
        };
        let memory = Words::MEMORY.when(self.is_reference(self.types.innermost(ty)));
        self.allow_only(
            &written,
            Words::COMMON.and(Words::STORAGE).and(Words::LAYOUT.when(is_global_const)).and(memory),
            what,
        );
        if is_global_const && written.words.meets(Words::LAYOUT) {
            shared.qualifiers.layout = self.layout_items(&written, &[Key::ConstantId], what).resolve();
        }
        if declaration.declarators.is_empty() {
            return Some(());
        }
        if self.types.contains_opaque(ty) {
            let message =
                format!("{} is or holds an opaque type, so it must be a uniform or a parameter", self.show(ty));
            return self.error(Code::Qualifier, span, message).fail();
        }
        self.require_16_bit_arithmetic(ty, span, "a variable of type")
    }

    /// A declaration without a name, such as `struct S { ... };`.
    fn empty_declaration(&mut self, shared: &mut Shared<'a>, span: Span) -> Option<()> {
        self.require_sized(shared.ty, span, "a declaration without an initialiser")?;
        if shared.storage == Storage::Uniform {
            self.set_counter_offset(shared, span);
        }
        Some(())
    }

    fn declarator(&mut self, shared: &mut Shared<'a>, declarator: &'a ast::Declarator<'a>) -> Option<VariableId> {
        let (name, span) = (self.name(declarator.name), declarator.name.span);
        let declared = self.with_dimensions(shared.ty, declarator.dimensions);
        let earlier_uses = self.non_uniform_uses;
        let initializer = declarator.initializer.map(|initializer| self.initializer(initializer, declared));
        let (mut ty, mut qualifiers) = (declared?, shared.qualifiers);
        let is_non_uniform = shared.written.has(Word::NonUniform) || self.non_uniform_uses > earlier_uses;
        let facts =
            VariableFacts { is_const: shared.written.has(Word::Const), is_non_uniform, ..VariableFacts::default() };
        if ty == Type::Void {
            return self.error(Code::TypeMismatch, span, format!("the variable `{name}` cannot be `void`")).fail();
        }
        if !shared.storage.is_private() {
            self.keep_yuv_standard_private(ty, span)?;
        }
        qualifiers.declaration = self.add_variable_declaration(declarator, ty, shared.storage, &qualifiers);
        if let Some(value) = initializer {
            if !shared.storage.is_private() {
                let word = shared.written.storage()?;
                self.error(Code::Initializer, span, format!("`{name}` is `{word}`, so it cannot have an initialiser"));
            }
            ty = self.fill_sizes(ty, value.map_or(Type::Error, |value| value.ty), span)?;
            let Some(value) = value.and_then(|value| self.initial_value(value, ty, name)) else {
                // Uses of the variable can still be checked, unless they may need its value or size.
                let is_usable = !facts.is_const && ty.shape().is_some();
                return is_usable.then(|| self.add_variable(name, ty, shared.storage, qualifiers, span, facts));
            };
            let id = self.add_variable(name, ty, shared.storage, qualifiers, span, facts);
            return self.initialize(id, value);
        }
        if facts.is_const {
            return self
                .error(Code::Initializer, span, format!("`{name}` is `const`, so it needs an initialiser"))
                .fail();
        }
        let awaits_size;
        (ty, awaits_size) = match shared.storage {
            Storage::Input | Storage::Output
                if base::is_per_vertex(self.language.stage, shared.storage, &qualifiers) =>
            {
                (self.varying(shared.storage, &qualifiers, ty, span)?, false)
            }
            Storage::Input | Storage::Output if self.has(feature::IMPLICIT_ARRAY_SIZES) => {
                match self.with_implicit_size(ty, declarator.site, span, "an input or output")? {
                    (ty, true) => (ty, true),
                    (ty, false) => (self.varying(shared.storage, &qualifiers, ty, span)?, false),
                }
            }
            Storage::Input | Storage::Output => (self.varying(shared.storage, &qualifiers, ty, span)?, false),
            _ => self.with_implicit_size(ty, declarator.site, span, "a variable without an initialiser")?,
        };
        if shared.storage == Storage::Uniform {
            qualifiers.layout = self.place_uniform(shared, ty, span);
        }
        let id = self.add_variable(name, ty, shared.storage, qualifiers, span, facts);
        self.implicitly_sized.extend(awaits_size.then_some((id, declarator.site)));
        if shared.storage == Storage::Local {
            self.pending.push(Stmt::Declare(id, None));
        }
        Some(id)
    }

    fn initial_value(&mut self, value: &'a Expr<'a>, ty: Type, name: &str) -> Option<&'a Expr<'a>> {
        let value = self.coerce(value, ty, format_args!("the initialiser of `{name}`"))?;
        self.check_copyable(ty, value.span, "initialised")?;
        Some(value)
    }

    fn initialize(&mut self, id: VariableId, value: &'a Expr<'a>) -> Option<VariableId> {
        let Variable { name, storage, ty, span, qualifiers: Qualifiers { layout, .. }, .. } = self.variables[id];
        if let Some(constant_id) = layout.constant_id {
            if !ty.shape().is_some_and(|shape| shape.is_scalar()) {
                let message = format!("a specialisation constant must be a scalar, not {}", self.show(ty));
                return self.error(Code::Layout, span, message).fail();
            }
            self.variables[id].constant = Some(self.require_constant(value, format_args!("the default of `{name}`"))?);
            self.variables[id].storage = Storage::SpecConstant;
            self.facts[id].is_specialized = true;
            self.claim(Space::ConstantId, constant_id, 1, span);
            return Some(id);
        }
        let is_const = self.facts[id].is_const;
        if is_const && value.constant.is_some() {
            self.variables[id].constant = value.constant;
            return Some(id);
        }
        if value.constant.is_none() && (is_const || storage == Storage::Private) {
            if self.is_specialization_constant(value) {
                self.facts[id].is_specialized = is_const;
                self.specialized_values.extend(is_const.then_some((id, value)));
            } else if storage == Storage::Local && self.has(feature::READ_ONLY_LOCALS) {
                // It is only read-only, like a `const` parameter.
            } else if is_const {
                let report = self.not_constant(value, format_args!("the initialiser of the `const` variable `{name}`"));
                return report.help_if((storage == Storage::Local).then_some("remove `const`")).fail();
            } else if !self.uses(feature::GLOBAL_INITIALIZERS, value.span) {
                self.not_constant(value, format_args!("the initialiser of the global `{name}`"))
                    .help("assign it at the start of `main`")
                    .tolerable(Code::GlobalInitializer);
            }
        }
        self.pending.push(Stmt::Declare(id, Some(value)));
        Some(id)
    }

    /// `invariant a, b;` and `precise a;`.
    pub(super) fn requalify(&mut self, statement: &'a ast::Requalify<'a>) -> Option<()> {
        let written = self.gather(statement.qualifiers, false);
        if let (Some(Word::Buffer), &[name]) = (written.storage(), statement.names) {
            return self.forward_declaration(&written, name);
        }
        self.allow_only(&written, Words::of(&[Word::Invariant, Word::Precise]), "a variable that is already declared")?;
        if written.has(Word::Invariant) && !self.scopes.is_global() {
            let span = written.span_of(Words::of(&[Word::Invariant]));
            return self.error(Code::Qualifier, span, "`invariant` must stand outside any function").fail();
        }
        for &name in statement.names {
            self.requalify_one(&written, name);
        }
        Some(())
    }

    fn requalify_one(&mut self, written: &Written<'a>, name: Identifier) -> Option<()> {
        let (text, invariant) = (self.name(name), written.has(Word::Invariant));
        let (id, member) = match self.scopes.get(name.symbol).map(|binding| binding.entity) {
            None => (self.builtin_variable(name)?, None),
            Some(Entity::Variable(id)) => (id, None),
            Some(Entity::BlockMember(id, index)) => (id, Some(index as usize)),
            Some(Entity::Broken) => return None,
            Some(entity) => return self.not_a_variable(name, entity),
        };
        let variable = &self.variables[id];
        if invariant && (!self.can_be_invariant(variable.storage) || text == "gl_FrontFacing") {
            return self
                .error(Code::Qualifier, name.span, format!("`{text}` is not an output, so it cannot be `invariant`"))
                .fail();
        }
        if variable.is_used && member.is_none() {
            return self
                .error(Code::Qualifier, name.span, format!("`{text}` cannot be qualified after it has been used"))
                .fail();
        }
        let apply = |qualifiers: &mut Qualifiers| {
            qualifiers.invariant |= invariant;
            qualifiers.precise |= written.has(Word::Precise);
        };
        if let Type::Struct(block) = self.types.innermost(variable.ty)
            && self.types[block].block.is_some()
        {
            let members = &mut self.types[block].members[..];
            let members = if let Some(index) = member { &mut members[index..=index] } else { members };
            members.iter_mut().for_each(|member| apply(&mut member.qualifiers));
        }
        if member.is_none() {
            apply(&mut self.variables[id].qualifiers);
        }
        Some(())
    }
}
