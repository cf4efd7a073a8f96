//! What two adjacent stages must agree on about their builtin variables.

use base::{Code, Diagnostic, Span, Stage, Storage, SystemValue, Type, Version};

use super::{Linker, StageSpan, is_vulkan};
use crate::tree::{Redeclaration, Shader, Variable};

const DISTANCES: [(&str, SystemValue); 2] =
    [("gl_ClipDistance", SystemValue::ClipDistance), ("gl_CullDistance", SystemValue::CullDistance)];

/// The outputs of one stage, or the inputs of the next.
#[derive(Clone, Copy)]
struct End<'s, 'a> {
    shader: &'s Shader<'a>,
    storage: Storage,
}

impl<'s, 'a> End<'s, 'a> {
    fn stage(self) -> Stage {
        self.shader.language.stage
    }

    fn builtins(self) -> impl Iterator<Item = &'s Variable<'a>> {
        self.shader.variables.iter().filter(move |it| it.storage == self.storage && it.is_builtin())
    }

    fn redeclarations(self) -> impl Iterator<Item = &'s Redeclaration<'a>> {
        self.shader.redeclarations.iter().filter(move |it| it.storage == self.storage)
    }

    /// The members of `gl_PerVertex`, and the place of the first, if the block is redeclared.
    fn redeclared_block(self) -> Option<(Vec<&'a str>, StageSpan)> {
        let members = || self.redeclarations().filter(|it| it.is_in_block);
        members().next().map(|first| (members().map(|it| it.name).collect(), (self.stage(), first.span)))
    }

    fn uses_block(self) -> bool {
        use SystemValue::{ClipDistance, CullDistance, PointSize, Position};
        self.builtins().filter(|it| it.is_used).any(|it| {
            matches!(it.name, "gl_in" | "gl_out")
                || matches!(it.qualifiers.system, Some(Position | PointSize | ClipDistance | CullDistance))
        })
    }

    /// The length of a builtin array that the shader has, alone or in `gl_in` or `gl_out`.
    fn length_of(self, system: SystemValue) -> Option<u32> {
        let types = &self.shader.types;
        let ty = self.builtins().find_map(|variable| match types.innermost(variable.ty) {
            Type::Struct(id) => {
                types[id].members.iter().find(|it| it.qualifiers.system == Some(system)).map(|it| it.ty)
            }
            _ => (variable.qualifiers.system == Some(system)).then_some(variable.ty),
        });
        self.length(ty?)
    }

    fn length(self, ty: Type) -> Option<u32> {
        if let Type::Array(id) = ty { self.shader.types[id].length.count() } else { None }
    }

    /// Where a redeclaration gives a builtin array its length.
    fn sizing_of(self, name: &str) -> Option<StageSpan> {
        let sizing = self.redeclarations().find(|it| it.name == name && self.length(it.ty).is_some());
        sizing.map(|it| (self.stage(), it.span))
    }

    fn is_invariant(self, system: SystemValue) -> bool {
        self.builtins().any(|it| it.qualifiers.system == Some(system) && it.qualifiers.invariant)
    }
}

impl Linker<'_> {
    pub(super) fn match_builtins(&mut self, producer: &Shader<'_>, consumer: &Shader<'_>, separable: bool) {
        // Vulkan pairs each builtin by its decoration, whatever block holds it.
        if is_vulkan(producer) || is_vulkan(consumer) {
            return;
        }
        let ends =
            [End { shader: producer, storage: Storage::Output }, End { shader: consumer, storage: Storage::Input }];
        if consumer.language.stage != Stage::Fragment {
            self.match_per_vertex(ends, separable);
        }
        self.match_distances(ends);
        if consumer.language.version == Version::Es100 {
            self.match_invariance(ends);
        }
    }

    /// Reports at the later of the sites that there are.
    fn builtin_mismatch(&mut self, message: String, help: &str, sites: [Option<StageSpan>; 2]) {
        let site = sites[1].or(sites[0]);
        let error = Diagnostic::error(Code::LinkMismatch, site.map_or(Span::NONE, |it| it.1), message);
        self.report(site.map(|it| it.0), error.with_help(help), sites[1].and(sites[0]));
    }

    /// A stage of a separable program may leave `gl_PerVertex` as it is, whatever its neighbour does.
    fn match_per_vertex(&mut self, ends: [End<'_, '_>; 2], separable: bool) {
        let blocks = ends.map(End::redeclared_block);
        let is_wrong = match &blocks {
            [Some((first, _)), Some((second, _))] => first != second,
            [Some(_), None] => !separable && ends[1].uses_block(),
            [None, Some(_)] => !separable && ends[0].uses_block(),
            [None, None] => false,
        };
        if is_wrong {
            let [first, second] = [0, 1].map(|at| match &blocks[at] {
                Some((names, _)) => format!("has `{}` in the {} shader", names.join("`, `"), ends[at].stage()),
                None => format!("is used without a redeclaration in the {} shader", ends[at].stage()),
            });
            let help = "redeclare it with the same members in both, or in neither";
            let sites = blocks.map(|block| block.map(|(_, site)| site));
            self.builtin_mismatch(format!("`gl_PerVertex` {first}, but {second}"), help, sites);
        }
    }

    /// Lengths that only indices imply may differ.
    fn match_distances(&mut self, ends: [End<'_, '_>; 2]) {
        for (name, system) in DISTANCES {
            let sites = ends.map(|end| end.sizing_of(name));
            if sites != [None; 2]
                && let [Some(first), Some(second)] = ends.map(|end| end.length_of(system))
                && first != second
            {
                let [from, to] = ends.map(End::stage);
                let message =
                    format!("`{name}` has the size {first} in the {from} shader, but {second} in the {to} shader");
                self.builtin_mismatch(message, "redeclare it with the same size in both", sites);
            }
        }
    }

    /// In 1.00, a builtin input can be invariant only if the output that it comes from is.
    fn match_invariance(&mut self, [outputs, inputs]: [End<'_, '_>; 2]) {
        let pairs = [
            ("gl_FragCoord", SystemValue::FragCoord, "gl_Position", SystemValue::Position),
            ("gl_PointCoord", SystemValue::PointCoord, "gl_PointSize", SystemValue::PointSize),
        ];
        for (input_name, input, output_name, output) in pairs {
            if inputs.is_invariant(input) && !outputs.is_invariant(output) && !outputs.shader.all_outputs_invariant {
                let message = format!(
                    "`{input_name}` is `invariant`, so `{output_name}` must be `invariant` in the vertex shader"
                );
                self.builtin_mismatch(message, &format!("add `invariant {output_name};` to it"), [None; 2]);
            }
        }
    }
}
