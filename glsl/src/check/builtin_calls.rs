//! Calls of builtin functions, and what their rows demand of the arguments.

use base::{Barrier, Code, Dialect, Feature, ImageFormat, Span, Stage, Storage, Type, feature};
use builtins::{Action, Demand, Mismatch};
use smallvec::SmallVec;
use syntax::ast::{Identifier, Symbol};

use super::Checker;
use super::constants::{all_constant, numeric_constant};
use super::permissions::selection_path;
use super::scope::Entity;
use crate::tree::{Expr, ExprKind};

/// The texture functions of 1.00 and what 3.00 calls them, for shaders that mix the two.
fn newer_name(name: &str) -> Option<String> {
    let rest = ["texture2D", "texture3D", "textureCube", "shadow2D"].iter().find_map(|stem| name.strip_prefix(stem))?;
    Some(format!("texture{}", rest.trim_end_matches("EXT")))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn is_builtin_function(&self, symbol: Symbol) -> bool {
        builtins::is_function(self.unit.name(symbol), self.language)
    }

    /// `arguments` is `None` if one of them has an error.
    pub(super) fn builtin_call(
        &mut self,
        name: Identifier,
        arguments: Option<&'a mut [&'a Expr<'a>]>,
        span: Span,
    ) -> Option<&'a Expr<'a>> {
        let Some(arguments) = arguments else {
            return builtins::overloads(self.name(name)).is_empty().then(|| self.undeclared(name, "function"))?;
        };
        if self.has(feature::LONG_INTEGERS) {
            if arguments.iter().any(|argument| self.is_long_vector(argument.ty)) {
                return self.long_vector_builtin(self.name(name), arguments, span);
            }
            if let Some(call) = self.long_builtin(self.name(name), arguments, span) {
                return Some(call);
            }
        }
        if self.has(feature::YUV) {
            self.number_yuv_standard(self.name(name), arguments)?;
        }
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|argument| argument.ty).collect();
        let call = match builtins::resolve(self.name(name), &types, self.language, &self.types) {
            // Its row has `void` in place of the string, which a call of a `void` function would match.
            Ok(call) if matches!(call.function.action, Action::Print) => {
                return self.unresolved(name, Mismatch::NoOverload, arguments, span);
            }
            Ok(call) => call,
            Err(mismatch) => return self.unresolved(name, mismatch, arguments, span),
        };
        let function = call.function;
        self.note_extension_use(function.availability, name.span);
        for ((argument, parameter), &ty) in arguments.iter_mut().zip(function.parameters).zip(&call.parameters) {
            if parameter.demand != Demand::None {
                self.check_demand(argument, parameter, function.name)?;
            }
            *argument = self.pass(argument, ty, parameter.direction)?;
        }
        if let Action::Barrier(Barrier::Execution) = function.action {
            self.check_barrier(span)?;
        }
        let mut constant = None;
        if all_constant(arguments) {
            let lanes =
                builtins::fold_call(function, arguments.iter().filter_map(|argument| numeric_constant(argument)));
            constant = lanes.map(|lanes| self.keep(&lanes));
        }
        Some(self.node(ExprKind::Builtin(function, arguments), call.result, span, constant))
    }

    #[cold]
    fn unresolved<T>(
        &mut self,
        name: Identifier,
        mismatch: Mismatch,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Option<T> {
        let text = self.name(name);
        let given = self.type_list(arguments.iter().map(|argument| argument.ty));
        match mismatch {
            Mismatch::Unknown => self.undeclared(name, "function"),
            Mismatch::Unavailable(availability) if self.is_builtin_function(name.symbol) => {
                self.unavailable(&format!("{text}({given})"), availability, span)
            }
            Mismatch::Unavailable(availability) => {
                self.scopes.bind_globally(name.symbol, Entity::Broken);
                self.unavailable(text, availability, name.span)
            }
            Mismatch::Ambiguous => {
                self.error(Code::Call, span, format!("the call `{text}({given})` is ambiguous")).fail()
            }
            Mismatch::NoOverload => {
                let help = self.float_argument_help(text, arguments);
                self.error(Code::Call, span, format!("no overload of `{text}` takes `({given})`")).help_if(help).fail()
            }
        }
    }

    /// The commonest cause of a failed call is an integer where a float belongs.
    fn float_argument_help(&self, name: &str, arguments: &[&'a Expr<'a>]) -> Option<String> {
        let as_float = |ty: Type| match ty {
            Type::Numeric(shape) if shape.scalar.is_int() => Type::Numeric(shape.with_scalar(base::Scalar::F32)),
            _ => ty,
        };
        let types: Vec<Type> = arguments.iter().map(|argument| as_float(argument.ty)).collect();
        builtins::resolve(name, &types, self.language, &self.types).ok()?;
        let (argument, &ty) = arguments.iter().zip(&types).find(|(argument, ty)| argument.ty != **ty)?;
        self.conversion_help(argument, ty)
    }

    /// Reports a builtin function or variable that this language lacks.
    #[cold]
    pub(super) fn unavailable<T>(&mut self, name: &str, availability: Feature, span: Span) -> Option<T> {
        let language = self.language;
        if availability.holds(base::Language { dialect: Dialect::Vulkan, ..language }) {
            return self.needs_vulkan(span, name).fail();
        }
        let help = match name {
            _ if !availability.stages.contains(language.stage) => None,
            "gl_FragColor" | "gl_FragData" => Some("declare an output, such as `out vec4 color;`".to_owned()),
            "gl_VertexID" if self.is_vulkan() => Some("use `gl_VertexIndex`".to_owned()),
            "gl_InstanceID" if self.is_vulkan() => Some("use `gl_InstanceIndex`".to_owned()),
            _ if !self.has(feature::ES300) => None,
            _ => newer_name(name).map(|newer| format!("use `{newer}`")),
        };
        self.error(Code::Unavailable, span, format!("`{name}` {}", availability.explain(language))).help_if(help).fail()
    }

    fn check_demand(&mut self, argument: &'a Expr<'a>, parameter: &builtins::Parameter, function: &str) -> Option<()> {
        let (demand, name, span) = (parameter.demand, parameter.name, argument.span);
        let what = format_args!("the `{name}` of `{function}`");
        if demand.needs_constant(self.language) {
            let lanes = self.require_constant(argument, what)?;
            if demand == Demand::ClusterSize && !lanes[0].is_power_of_two() {
                return self.error(Code::Call, span, format!("{what} must be a power of two, not {}", lanes[0])).fail();
            }
            if let Some(range) = demand.range(self.options.limits)
                && let Some(outside) = lanes.iter().map(|lane| lane.cast_signed()).find(|lane| !range.contains(lane))
            {
                let message = format!("{what} must be from {} to {}, not {outside}", range.start(), range.end());
                return self.error(Code::Call, span, message).fail();
            }
        }
        if demand == Demand::GatherOffset && argument.constant.is_none() {
            self.uses(feature::GPU_SHADER_5, span);
        }
        if let Some(word) = (self.memory_of(argument) & demand.forbidden_access()).keywords().next() {
            return self.error(Code::Call, span, format!("{what} cannot be `{word}`")).fail();
        }
        let variable = argument.root_variable().map(|id| &self.variables[id]);
        let wanted = match demand {
            Demand::Memory => match variable.filter(|it| !it.is_pixel_local()).map(|it| it.storage) {
                Some(Storage::Buffer | Storage::Shared) => return Some(()),
                _ => "a `buffer` or `shared` variable",
            },
            Demand::Interpolant if !self.is_interpolant(argument) => "an input or an element of one, without a swizzle",
            Demand::AtomicImage => match variable.and_then(|it| it.qualifiers.layout.format) {
                Some(ImageFormat::R32i | ImageFormat::R32ui | ImageFormat::R32f) => return Some(()),
                _ => "a uniform with the format `r32i`, `r32ui` or `r32f`",
            },
            _ => return Some(()),
        };
        self.error(Code::Call, span, format!("{what} must be {wanted}")).fail()
    }

    fn is_interpolant(&self, argument: &'a Expr<'a>) -> bool {
        selection_path(argument).all(|step| match step.kind {
            ExprKind::Variable(id) => {
                self.variables[id].storage == Storage::Input && self.variables[id].qualifiers.system.is_none()
            }
            ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..)
                if self.has(feature::PARTIAL_INTERPOLANTS) =>
            {
                true
            }
            ExprKind::Member(base, _) => self.is_block(base.ty),
            ExprKind::Index(base, _) => matches!(base.ty, Type::Array(_)),
            _ => false,
        })
    }

    /// All invocations of a patch must reach the same `barrier()`, which the language ensures by where it may stand.
    fn check_barrier(&mut self, span: Span) -> Option<()> {
        let place = match self.context.function {
            _ if self.language.stage != Stage::TessControl => return Some(()),
            function if function != self.main => "outside `main`",
            _ if self.context.is_conditional => "inside a branch or loop",
            _ if self.has_returned => "after a `return`",
            _ => return Some(()),
        };
        self.error(Code::ControlFlow, span, format!("a tessellation control shader cannot call `barrier()` {place}"))
            .fail()
    }
}
