//! Function declarations and definitions.

use base::{Code, Direction, Qualifiers, Span, Storage, Type, feature, limits};
use smallvec::SmallVec;
use syntax::ast::{self, QualifierWord as Word};

use super::Checker;
use super::qualifiers::Words;
use super::scope::Entity;
use super::statements::Context;
use super::variables::VariableFacts;
use crate::tree::{Function, FunctionId, Parameter};

#[derive(Clone, Copy, Default)]
pub(super) struct FunctionFacts {
    pub earlier_overload: Option<FunctionId>,
    earlier_overloads: u32,
    has_prototype: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn function(&mut self, written: &'a ast::Function<'a>) -> Option<()> {
        let (name, span) = (self.name(written.name), written.name.span);
        let mut result_qualifiers = Qualifiers::default();
        let result = self.result_type(written, &mut result_qualifiers).unwrap_or(Type::Error);
        let arena = self.arena;
        let parameters = &*arena.alloc_slice_fill_iter(written.parameters.iter().map(|it| self.parameter(it)));
        if !self.scopes.is_global() {
            self.error(Code::Function, span, "a function cannot be declared inside another");
        }
        if name == "main" && (!matches!(result, Type::Void | Type::Error) || !parameters.is_empty()) {
            self.error(Code::Function, span, "`main` must be declared as `void main()`");
        }
        let function = Function { name, parameters, result, result_qualifiers, body: None, span, first_use: None };
        let id = self.declare_function(written, function);
        if name == "main" {
            self.main = Some(id);
        }
        self.scoped(|checker| {
            for (parameter, name) in parameters.iter().zip(written.parameters).flat_map(|(it, by)| Some((it, by.name?)))
            {
                checker.declare_variable(name, parameter.variable);
            }
            checker.function_body(id, written.body?);
            Some(())
        })
    }

    fn function_body(&mut self, id: FunctionId, body: &'a [ast::Stmt<'a>]) {
        self.context = Context { function: Some(id), ..Context::default() };
        self.has_returned = false;
        let body = if self.has(feature::HIDDEN_PARAMETERS) {
            self.scoped(|checker| checker.statements(body))
        } else {
            self.statements(body)
        };
        self.context = Context::default();
        self.functions[id].body = Some(body);
        let Function { name, result, span, .. } = self.functions[id];
        if !self.has_returned && !matches!(result, Type::Void | Type::Error) {
            self.error(
                Code::Function,
                span,
                format!("`{name}` must return {}, but has no `return`", self.show(result)),
            );
        }
    }

    fn result_type(&mut self, function: &'a ast::Function<'a>, qualifiers: &mut Qualifiers) -> Option<Type> {
        const WHAT: &str = "the result of a function";
        let (written, span) = (self.gather(function.qualifiers, false), function.result.span);
        self.allow_only(&written, Words::COMMON, WHAT);
        qualifiers.precise = written.has(Word::Precise);
        let ty = match self.has(feature::STRUCT_DEFINED_IN_RESULT) {
            true => self.type_specifier(function.result)?,
            false => self.existing_type(function.result, WHAT)?,
        };
        self.resolve_precision(qualifiers, written.precision, ty, span);
        if ty != Type::Void {
            self.check_copyable(ty, span, "returned")?;
        }
        self.require_16_bit_arithmetic(ty, span, "a result of type")?;
        self.require_sized(ty, span, WHAT)
    }

    fn parameter(&mut self, parameter: &'a ast::Parameter<'a>) -> Parameter {
        let written = self.gather(parameter.qualifiers, true);
        let direction = match (written.has(Word::InOut), written.has(Word::Out)) {
            (true, _) => Direction::InOut,
            (_, true) => Direction::Out,
            _ => Direction::In,
        };
        let span = parameter.name.map_or(parameter.ty.span, |name| name.span);
        let ty = self.parameter_type(parameter, direction, span).unwrap_or(Type::Error);
        let memory = Words::MEMORY.when(ty == Type::Error || self.is_image(ty) || self.is_reference(ty));
        let allowed = Words::COMMON.and(Words::DIRECTION).and(memory);
        match direction {
            Direction::In => self.allow_only(&written, allowed.with(&[Word::Const]), "this parameter"),
            _ => self.allow_only(&written, allowed, "an `out` or `inout` parameter"),
        };
        let mut qualifiers = written.resolve();
        if ty != Type::Error {
            self.resolve_precision(&mut qualifiers, written.precision, ty, parameter.ty.span);
        }
        let name = parameter.name.map_or("", |name| self.name(name));
        let facts = VariableFacts {
            is_const: written.has(Word::Const),
            is_non_uniform: written.has(Word::NonUniform),
            ..VariableFacts::default()
        };
        Parameter { variable: self.add_variable(name, ty, Storage::Local, qualifiers, span, facts), direction }
    }

    fn parameter_type(&mut self, parameter: &'a ast::Parameter<'a>, direction: Direction, span: Span) -> Option<Type> {
        let ty = self.existing_type(parameter.ty, "a parameter")?;
        let ty = self.with_dimensions(ty, parameter.dimensions)?;
        if ty == Type::Void {
            return self.error(Code::Function, span, "a parameter cannot be `void`").fail();
        }
        if direction != Direction::In && self.types.contains_opaque(ty) {
            let message = format!("{} is or holds an opaque type, so it cannot be `{direction}`", self.show(ty));
            return self.error(Code::Function, span, message).fail();
        }
        self.require_16_bit_arithmetic(ty, span, "a parameter of type")?;
        self.require_sized(ty, span, "a parameter")
    }

    /// Adds `function`, or merges it with its earlier declaration.
    fn declare_function(&mut self, written: &'a ast::Function<'a>, mut function: Function<'a>) -> FunctionId {
        let (name, span, is_prototype) = (function.name, function.span, written.body.is_none());
        let types: SmallVec<[Type; 8]> = function.parameters.iter().map(|it| self.variables[it.variable].ty).collect();
        let latest = self.scopes.get(written.name.symbol).and_then(|binding| match binding.entity {
            Entity::Function(latest) => Some(latest),
            _ => None,
        });
        let earlier = latest.and_then(|latest| self.overload_taking(latest, &types));
        if let Some(id) = earlier.filter(|_| !types.contains(&Type::Error)) {
            let problem = match self.signature_difference(&self.functions[id], &function) {
                _ if !is_prototype && self.functions[id].body.is_some() => "is already defined".to_owned(),
                Some(difference) => format!("was declared with {difference}"),
                None if is_prototype
                    && !self.has(feature::REPEATED_PROTOTYPES)
                    && self.function_facts[id].has_prototype =>
                {
                    "already has a prototype, and GLSL ES 1.00 allows only one".to_owned()
                }
                None => {
                    self.add_function_declarations(written, &mut function, Some(id));
                    self.function_facts[id].has_prototype |= is_prototype;
                    if !is_prototype {
                        self.functions[id] = function;
                    }
                    return id;
                }
            };
            let (signature, declared) = (self.type_list(types.iter().copied()), self.functions[id].span);
            self.error(Code::Redeclared, span, format!("`{name}({signature})` {problem}"))
                .label(declared, "declared here");
        }
        if self.has(feature::OVERLOADED_BUILTINS)
            && !self.has(feature::REDEFINED_BUILTINS)
            && builtins::resolve(name, &types, self.language, &self.types).is_ok()
        {
            self.error(Code::Redeclared, span, format!("`{name}` is already a builtin function with these parameters"))
                .help("choose another name");
        }
        self.add_function_declarations(written, &mut function, None);
        let id = self.functions.add(function);
        let earlier_overloads = latest.map_or(0, |latest| self.function_facts[latest].earlier_overloads + 1);
        self.function_facts.push(FunctionFacts {
            earlier_overload: latest,
            earlier_overloads,
            has_prototype: is_prototype,
        });
        if earlier_overloads >= limits::OVERLOADS {
            self.error(Code::Limit, span, format!("`{name}` passes the limit of {} overloads", limits::OVERLOADS));
        }
        match latest {
            Some(_) => self.scopes.bind(written.name, Entity::Function(id)),
            None => self.declare(written.name, Entity::Function(id)),
        }
        id
    }

    /// How two declarations with the same parameter types disagree.
    fn signature_difference(&self, earlier: &Function<'a>, later: &Function<'a>) -> Option<String> {
        if earlier.result != later.result && earlier.result != Type::Error && later.result != Type::Error {
            return Some(format!("the result {}", self.show(earlier.result)));
        }
        if earlier.result_qualifiers.precision != later.result_qualifiers.precision {
            return Some(format!("a `{}` result", earlier.result_qualifiers.precision?));
        }
        let qualifiers = |parameter: &Parameter| {
            let Qualifiers { precision, memory, .. } = self.variables[parameter.variable].qualifiers;
            (parameter.direction, self.facts[parameter.variable].is_const, precision, memory)
        };
        let index =
            earlier.parameters.iter().zip(later.parameters).position(|(a, b)| qualifiers(a) != qualifiers(b))?;
        Some(format!("other qualifiers on parameter {}", index + 1))
    }
}
