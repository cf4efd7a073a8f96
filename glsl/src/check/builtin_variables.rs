//! Builtin variables, each declared at its first use.

use base::{
    Code, ExtensionSet, Feature, Language, Precision, Qualifiers, Scalar, Span, Stage, Storage, SystemValue, Type,
    Types, feature,
};
use builtins::Missing;
use syntax::ast::{Identifier, Symbol};

use super::Checker;
use super::scope::{Entity, most_similar};
use super::variables::VariableFacts;
use crate::tree::{Expr, ExprKind, VariableId};

const WORKGROUP_SIZE: &str = "gl_WorkGroupSize";

pub(super) fn is_per_vertex_output(storage: Storage, qualifiers: &Qualifiers) -> bool {
    use SystemValue::{ClipDistance, CullDistance, PointSize, Position};
    storage == Storage::Output && matches!(qualifiers.system, Some(Position | PointSize | ClipDistance | CullDistance))
}

impl<'a> Checker<'a, '_> {
    /// Declares the builtin that an unbound name means, or reports the name.
    pub(super) fn builtin_variable(&mut self, name: Identifier) -> Option<VariableId> {
        let declaration = self.builtin_declaration(name)?;
        if self.unit.warned_extensions != ExtensionSet::NONE {
            let unwarned =
                Language { extensions: self.language.extensions.without(self.unit.warned_extensions), ..self.language };
            let found = builtins::variable(
                declaration.name,
                unwarned,
                &self.layout,
                self.options.limits,
                &mut Types::default(),
            );
            if let Err(Missing::Unavailable(availability)) = found {
                self.note_extension_use(availability, name.span);
            }
        }
        if let Some(block) = self.per_vertex_outputs
            && is_per_vertex_output(declaration.storage, &declaration.qualifiers)
        {
            self.scopes.bind_globally(name.symbol, Entity::Broken);
            let message = format!("`{}` is not a member of the redeclared `gl_PerVertex`", declaration.name);
            return self.error(Code::Undeclared, name.span, message).label(block, "redeclared here").fail();
        }
        Some(self.add_builtin(name, declaration))
    }

    /// Declares the one builtin struct type, together with the uniform of that type, if the shader names it.
    pub(super) fn predeclare_depth_range(&mut self) -> Option<()> {
        let symbol = |name| self.unit.names.iter().position(|&it| it == name).map(|index| Symbol(index as u32));
        let (type_name, uniform) = (symbol("gl_DepthRangeParameters")?, symbol("gl_DepthRange"));
        let declaration =
            builtins::variable("gl_DepthRange", self.language, &self.layout, self.options.limits, &mut self.types)
                .ok()?;
        self.note_new_structs();
        if let Type::Struct(id) = declaration.ty {
            self.scopes.bind_globally(type_name, Entity::Struct(id));
        }
        self.add_builtin(Identifier { symbol: uniform?, span: Span::NONE }, declaration);
        Some(())
    }

    pub(super) fn builtin_declaration(&mut self, name: Identifier) -> Option<builtins::Declaration> {
        let text = self.name(name);
        let found = builtins::variable(text, self.language, &self.layout, self.options.limits, &mut self.types);
        self.note_new_structs();
        let missing = match found {
            Ok(declaration) => return Some(declaration),
            Err(Missing::Unknown) if !text.starts_with("gl_") => return self.undeclared(name, "variable"),
            Err(missing) => missing,
        };
        self.scopes.bind_globally(name.symbol, Entity::Broken);
        match missing {
            Missing::Unknown => {
                let help = most_similar(text, builtins::variable_names()).map(|it| format!("did you mean `{it}`?"));
                self.error(Code::Undeclared, name.span, format!("{} has no builtin `{text}`", self.family()))
                    .help_if(help)
                    .fail()
            }
            Missing::Unavailable(availability) => self.unavailable(text, availability, name.span),
            Missing::NoWorkgroupSize => self
                .error(Code::Undeclared, name.span, format!("`{text}` is not known before the local size is declared"))
                .help("put `layout(local_size_x = ...) in;` before this")
                .fail(),
        }
    }

    pub(super) fn add_builtin(&mut self, name: Identifier, declaration: builtins::Declaration) -> VariableId {
        let builtins::Declaration { name: text, ty, storage, mut qualifiers, constant } = declaration;
        qualifiers.layout.input_attachment =
            (qualifiers.system == Some(SystemValue::LastFragColor)).then_some(match text {
                "gl_LastFragDepthARM" => base::Layout::DEPTH_ATTACHMENT,
                "gl_LastFragStencilARM" => base::Layout::STENCIL_ATTACHMENT,
                _ => 0,
            });
        let ty = self.with_late_sizes(ty, storage, &qualifiers);
        let is_color = storage == Storage::Output && qualifiers.layout.location.is_some();
        let is_specialized = text == WORKGROUP_SIZE && self.layout.workgroup_size_ids != [None; 3];
        let facts = VariableFacts {
            is_const: constant.is_some(),
            is_special: is_color || is_specialized,
            is_specialized,
            is_non_uniform: false,
        };
        let id = self.add_variable(text, ty, storage, qualifiers, Span::NONE, facts);
        self.variables[id].constant = constant.map(|constant| self.keep(constant.as_slice()));
        self.scopes.bind_globally(name.symbol, Entity::Variable(id));
        id
    }

    /// A use of `gl_FragColor`, `gl_FragData` or a specialised `gl_WorkGroupSize`.
    pub(super) fn special_variable(&mut self, id: VariableId, span: Span) -> Option<&'a Expr<'a>> {
        if self.facts[id].is_specialized {
            let lanes = self.workgroup_lanes.unwrap_or_else(|| self.add_workgroup_lanes());
            let [x, y, z] = lanes.map(|lane| self.variable_value(lane, span));
            let parts = self.arena.alloc([x?, y?, z?]);
            return Some(self.node(ExprKind::Construct(parts), Type::vector(Scalar::U32, 3), span, None));
        }
        let (first, first_use) = *self.color_output.get_or_insert((id, span));
        if first != id {
            return self
                .error(Code::Interface, span, "a shader cannot use both `gl_FragColor` and `gl_FragData`")
                .label(first_use, "the other is used here")
                .fail();
        }
        self.variable_value(id, span)
    }

    fn add_workgroup_lanes(&mut self) -> [VariableId; 3] {
        let size = self.layout.workgroup_size.unwrap_or([1; 3]);
        let names = ["gl_WorkGroupSize.x", "gl_WorkGroupSize.y", "gl_WorkGroupSize.z"];
        let lanes = [0, 1, 2].map(|axis| {
            let constant_id = self.layout.workgroup_size_ids[axis];
            let mut qualifiers = Qualifiers { precision: Some(Precision::High), ..Qualifiers::default() };
            qualifiers.layout.constant_id = constant_id;
            let storage = if constant_id.is_some() { Storage::SpecConstant } else { Storage::Private };
            let facts =
                VariableFacts { is_const: true, is_specialized: constant_id.is_some(), ..VariableFacts::default() };
            let id = self.add_variable(names[axis], Type::UINT, storage, qualifiers, Span::NONE, facts);
            self.variables[id].constant = Some(self.keep(&[size[axis]]));
            id
        });
        *self.workgroup_lanes.insert(lanes)
    }

    /// The three lanes, if `expr` is a specialised `gl_WorkGroupSize`. One lane can then size an array.
    #[inline]
    pub(super) fn workgroup_size_parts(&self, expr: &Expr<'a>) -> Option<&'a [&'a Expr<'a>]> {
        let (lanes, ExprKind::Construct(parts)) = (self.workgroup_lanes?, expr.kind) else { return None };
        let variables = parts.iter().map(|part| if let ExprKind::Variable(id) = part.kind { Some(id) } else { None });
        (expr.ty == Type::vector(Scalar::U32, 3) && variables.eq(lanes.map(Some))).then_some(parts)
    }

    pub(super) fn has_used_workgroup_size(&self) -> bool {
        self.variables.iter().any(|variable| variable.name == WORKGROUP_SIZE)
    }

    /// The extension that gives `gl_in` and `gl_out` a member of this name.
    pub(super) fn member_feature(&self, name: &str) -> Option<Feature> {
        match name {
            "gl_PointSize" if self.language.stage == Stage::Geometry => Some(feature::GEOMETRY_POINT_SIZE),
            "gl_PointSize" => Some(feature::TESSELLATION_POINT_SIZE),
            "gl_ClipDistance" | "gl_CullDistance" => Some(feature::CLIP_DISTANCES),
            _ => None,
        }
    }

    #[cold]
    pub(super) fn way_to_member(&self, name: &str) -> Option<String> {
        Some(self.member_feature(name)?.way_to(self.language.version))
    }
}
