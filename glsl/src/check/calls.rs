//! Calls: telling constructors from functions, and choosing among a user's overloads.

use base::{Code, Direction, MemoryAccess, Span, Type};
use builtins::{Rank, Ranks};
use smallvec::SmallVec;
use syntax::ast::{self, Identifier, TypeName};

use super::Checker;
use super::call_graph::CallSite;
use super::report::counted;
use super::scope::Entity;
use crate::tree::{Expr, ExprKind, FunctionId, Parameter};

/// How many overloads a message lists.
const MOST_CANDIDATES: usize = 8;

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::TypeSpecifier<'a>,
        written: &'a [&'a ast::Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        if let (TypeName::Named(name), [first, values @ ..]) = (callee.name, written)
            && let ast::ExprKind::Text(format) = first.kind
            && self.name(name) == "debugPrintfEXT"
        {
            return self.print(format, values, span);
        }
        let arguments = self.arguments(written);
        if let (TypeName::Named(name), []) = (callee.name, callee.dimensions) {
            match self.scopes.get(name.symbol).map(|binding| (binding.entity, binding.span)) {
                None if self.names_long_type(self.name(name)) => {}
                None => return self.builtin_call(name, arguments, span),
                Some((Entity::Function(latest), _)) => return self.user_call(name, latest, arguments?, span),
                Some((Entity::Struct(_) | Entity::Broken, _)) => {}
                Some((entity, declared)) => {
                    let text = self.name(name);
                    let help =
                        self.is_builtin_function(name.symbol).then_some("it hides the builtin function: rename it");
                    return self
                        .error(Code::Call, name.span, format!("`{text}` is {}, not a function", entity.description()))
                        .label(declared, "declared here")
                        .help_if(help)
                        .fail();
                }
            }
        }
        let ty = self.existing_type(callee, "a constructor")?;
        self.construct(ty, arguments?, span)
    }

    /// Whether each is read or written depends on the callee, which checks that.
    fn arguments(&mut self, written: &'a [&'a ast::Expr<'a>]) -> Option<&'a mut [&'a Expr<'a>]> {
        let mut arguments = bumpalo::collections::Vec::with_capacity_in(written.len(), self.arena);
        for argument in written {
            if let Some(argument) = self.place(argument) {
                arguments.push(argument);
            }
        }
        (arguments.len() == written.len()).then(|| arguments.into_bump_slice_mut())
    }

    fn overloads(&self, latest: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(latest), |&id| self.function_facts[id].earlier_overload)
    }

    fn parameter_types(&self, id: FunctionId) -> impl ExactSizeIterator<Item = Type> {
        self.functions[id].parameters.iter().map(|parameter| self.variables[parameter.variable].ty)
    }

    pub(super) fn overload_taking(&self, latest: FunctionId, types: &[Type]) -> Option<FunctionId> {
        self.overloads(latest).find(|&id| self.parameter_types(id).eq(types.iter().copied()))
    }

    fn user_call(
        &mut self,
        name: Identifier,
        latest: FunctionId,
        arguments: &'a mut [&'a Expr<'a>],
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|argument| argument.ty).collect();
        let id = match self.overload_taking(latest, &types) {
            Some(id) => id,
            None if self.means_builtin(name, latest, &types) => return self.builtin_call(name, Some(arguments), span),
            None => self.converting_overload(latest, arguments, span)?,
        };
        for (argument, parameter) in arguments.iter_mut().zip(self.functions[id].parameters) {
            let formal = &self.variables[parameter.variable];
            let (ty, memory) = (formal.ty, formal.qualifiers.memory);
            *argument = self.pass(argument, ty, parameter.direction)?;
            if self.types.contains_opaque(ty) {
                self.check_opaque_argument(argument, memory)?;
            }
        }
        self.call_sites.push(CallSite { caller: self.context.function, callee: id, span: name.span });
        let result = Some(self.functions[id].result).filter(|&ty| ty != Type::Error)?;
        Some(self.node(ExprKind::Call(id, arguments), result, span, None))
    }

    /// Whether a call means the builtin, when the shader's own overloads of that name do not fit it exactly.
    fn means_builtin(&self, name: Identifier, latest: FunctionId, arguments: &[Type]) -> bool {
        let fits = |id: FunctionId| {
            let parameters = self.functions[id].parameters;
            let fits = |(parameter, &argument): (&Parameter, _)| {
                let formal = self.variables[parameter.variable].ty;
                self.rank(argument, formal, parameter.direction).is_some()
            };
            parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(fits)
        };
        let builtin = || builtins::resolve(self.name(name), arguments, self.language, &self.types);
        self.is_builtin_function(name.symbol)
            && (!self.overloads(latest).any(fits) || builtin().is_ok_and(|call| *call.parameters == *arguments))
    }

    /// An argument for a parameter of type `ty`, which it is known to convert to or from.
    #[inline]
    pub(super) fn pass(&mut self, argument: &'a Expr<'a>, ty: Type, direction: Direction) -> Option<&'a Expr<'a>> {
        if direction != Direction::Out {
            self.read(argument)?;
        }
        if direction == Direction::In {
            return Some(self.convert(argument, ty));
        }
        if argument.ty != ty {
            self.note_conversion(ty, argument.span);
        }
        self.check_writable(argument, "use an `out` or `inout` parameter to change")?;
        Some(argument)
    }

    fn check_opaque_argument(&mut self, argument: &'a Expr<'a>, formal: MemoryAccess) -> Option<()> {
        if let ExprKind::Construct(_) = argument.kind {
            return self
                .error(
                    Code::Call,
                    argument.span,
                    "a sampler constructor can only be the argument of a builtin function",
                )
                .help("pass the texture and the sampler separately")
                .fail();
        }
        let actual = self.memory_of(argument);
        let Some(lost) = (actual - formal - MemoryAccess::RESTRICT).keywords().next() else { return Some(()) };
        self.error(Code::Call, argument.span, format!("this image is `{lost}`, so the parameter must be too")).fail()
    }

    fn converting_overload(
        &mut self,
        latest: FunctionId,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Option<FunctionId> {
        let rank = |id: FunctionId, index: usize| -> Option<Rank> {
            let parameter = self.functions[id].parameters[index];
            let (argument, formal) = (arguments[index].ty, self.variables[parameter.variable].ty);
            self.rank(argument, formal, parameter.direction)
        };
        let same_count = || self.overloads(latest).filter(|&id| self.functions[id].parameters.len() == arguments.len());
        let candidates: Vec<(FunctionId, Ranks)> = same_count()
            .filter_map(|id| Some((id, (0..arguments.len()).map(|index| rank(id, index)).collect::<Option<_>>()?)))
            .collect();
        if let Some(&best) = builtins::best_overload(&candidates) {
            return Some(best);
        }
        if self.overloads(latest).any(|id| self.parameter_types(id).any(|ty| ty == Type::Error)) {
            return None;
        }
        let (name, parameters) = (self.functions[latest].name, self.functions[latest].parameters);
        if self.function_facts[latest].earlier_overload.is_none() {
            if parameters.len() != arguments.len() {
                return self.wrong_count(Code::Call, span, &format!("`{name}`"), [parameters.len(), arguments.len()]);
            }
            let index = (0..arguments.len()).find(|&index| rank(latest, index).is_none())?;
            let ty = self.variables[parameters[index].variable].ty;
            return self.wrong_type(arguments[index], ty, format_args!("argument {} of `{name}`", index + 1));
        }
        let given = self.type_list(arguments.iter().map(|argument| argument.ty));
        let (message, listed): (_, Vec<FunctionId>) = match candidates.is_empty() {
            true => (format!("no overload of `{name}` takes `({given})`"), self.overloads(latest).collect()),
            false => (format!("the call `{name}({given})` is ambiguous"), candidates.iter().map(|it| it.0).collect()),
        };
        let describe =
            |&id| (self.functions[id].span, format!("this takes `({})`", self.type_list(self.parameter_types(id))));
        let labels: Vec<_> = listed.iter().rev().take(MOST_CANDIDATES).map(describe).collect();
        labels
            .into_iter()
            .fold(self.error(Code::Call, span, message), |report, (span, text)| report.label(span, text))
            .fail()
    }

    #[cold]
    pub(super) fn type_list(&self, types: impl Iterator<Item = Type>) -> String {
        const MOST_SHOWN: usize = 16;
        let spell =
            |(index, ty)| if index < MOST_SHOWN { self.types.display(ty).to_string() } else { "...".to_owned() };
        types.take(MOST_SHOWN + 1).enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }

    /// Reports that `owner` takes the first number of arguments, and was given the second.
    pub(super) fn wrong_count<T>(&mut self, code: Code, span: Span, owner: &str, counts: [usize; 2]) -> Option<T> {
        let [wanted, given] = counts;
        self.error(code, span, format!("{owner} takes {}, not {given}", counted(wanted, "argument"))).fail()
    }
}
