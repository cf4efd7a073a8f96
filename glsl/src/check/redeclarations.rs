//! Redeclarations of builtin variables, and of `gl_PerVertex`.

use base::{ArrayLength, Code, DepthChange, Qualifiers, Stage, Storage, Type, feature};
use syntax::ast::{self, Identifier, QualifierWord as Word};

use super::Checker;
use super::blocks::Header;
use super::builtin_variables::is_per_vertex_output;
use super::late_sizes::{DistanceKind, distance_kind};
use super::layout::Key;
use super::qualifiers::Words;
use crate::tree::Redeclaration;

impl<'a> Checker<'a, '_> {
    pub(super) fn is_redeclarable(&self, name: Identifier) -> bool {
        match self.name(name).strip_prefix("gl_") {
            Some("Position" | "PointSize") => self.has(feature::REDECLARED_POSITION),
            Some("ClipDistance" | "CullDistance") => self.has(feature::CLIP_DISTANCES),
            Some("FragDepth") => self.has(feature::REDECLARED_DEPTH),
            Some("FragStencilRefARB") => self.has(feature::with(base::Extension::StencilExport)),
            Some("FragCoord") => self.has(feature::REDECLARED_FRAG_COORD),
            _ => false,
        }
    }

    /// `out highp float gl_ClipDistance[2];` and the like.
    pub(super) fn redeclare_builtin(
        &mut self,
        declaration: &'a ast::Variables<'a>,
        declarator: &'a ast::Declarator<'a>,
    ) -> Option<()> {
        let written = self.gather(declaration.qualifiers, false);
        let storage = self.storage(&written)?;
        let invariant = Words::of(&[Word::Invariant]).when(storage == Storage::Output);
        let keys: &[Key] = match self.name(declarator.name) {
            "gl_FragCoord" => &[Key::OriginUpperLeft],
            "gl_FragDepth" => &[Key::DepthChange],
            _ => &[],
        };
        let allowed = Words::COMMON.and(Words::STORAGE).and(invariant).and(Words::LAYOUT.when(!keys.is_empty()));
        self.allow_only(&written, allowed, "a builtin variable")?;
        if let Some(change) = self.layout_items(&written, keys, "this builtin variable").value(Key::DepthChange) {
            self.layout.depth_change = Some(DepthChange::ALL[change as usize]);
        }
        if let Some(block) = self.per_vertex_outputs {
            let message = format!("`{}` can now be redeclared only inside `gl_PerVertex`", self.name(declarator.name));
            return self.error(Code::Redeclared, declarator.name.span, message).label(block, "redeclared here").fail();
        }
        self.redeclare_variable(declaration.ty, declarator, storage, written.resolve())
    }

    fn redeclare_variable(
        &mut self,
        ty: &'a ast::TypeSpecifier<'a>,
        declarator: &'a ast::Declarator<'a>,
        storage: Storage,
        written: Qualifiers,
    ) -> Option<()> {
        let name = declarator.name;
        self.check_first_mention(name)?;
        let mut builtin = self.builtin_declaration(name)?;
        if builtin.storage != storage {
            let message = format!("`{}` must be redeclared as a global `{}` variable", builtin.name, builtin.storage);
            return self.error(Code::Redeclared, name.span, message).fail();
        }
        builtin.ty =
            self.redeclared_type(ty, declarator, builtin.ty, distance_kind(storage, builtin.qualifiers.system))?;
        (builtin.qualifiers.invariant, builtin.qualifiers.precise) = (written.invariant, written.precise);
        self.note_redeclaration(name, storage, builtin.ty, self.per_vertex_outputs.is_some());
        self.add_builtin(name, builtin);
        Some(())
    }

    fn note_redeclaration(&mut self, name: Identifier, storage: Storage, ty: Type, is_in_block: bool) {
        self.redeclarations.push(Redeclaration { name: self.name(name), storage, ty, is_in_block, span: name.span });
    }

    fn check_first_mention(&mut self, name: Identifier) -> Option<()> {
        if self.scopes.get(name.symbol).is_some() {
            let message = format!("`{}` can be redeclared only once, before any use", self.name(name));
            return self.error(Code::Redeclared, name.span, message).fail();
        }
        Some(())
    }

    /// A redeclaration repeats the builtin's type, but may give the distances a size.
    fn redeclared_type(
        &mut self,
        ty: &'a ast::TypeSpecifier<'a>,
        declarator: &'a ast::Declarator<'a>,
        builtin: Type,
        distances: Option<DistanceKind>,
    ) -> Option<Type> {
        let (name, span) = (self.name(declarator.name), declarator.name.span);
        let ty = self.existing_type(ty, "a redeclaration")?;
        let ty = self.with_dimensions(ty, declarator.dimensions)?;
        if let (Some(kind), Some((Type::FLOAT, ArrayLength::Fixed(count)))) = (distances, self.as_array(ty))
            && declarator.initializer.is_none()
        {
            self.need_distances(kind, count, span)?;
        } else if ty != builtin || declarator.initializer.is_some() {
            let message = format!("`{name}` must be redeclared as {}, without an initialiser", self.show(builtin));
            return self.error(Code::Redeclared, span, message).fail();
        }
        Some(ty)
    }

    /// `out gl_PerVertex { ... };`, or the same for `gl_in` or `gl_out`.
    pub(super) fn redeclare_per_vertex(&mut self, block: &'a ast::Block<'a>, header: &Header) -> Option<()> {
        let (storage, span) = (header.storage, block.name.span);
        let wanted = match (self.language.stage, storage) {
            (Stage::Fragment, _) => {
                return self.error(Code::Redeclared, span, "a fragment shader has no `gl_PerVertex`").fail();
            }
            (_, Storage::Input) => Some("gl_in"),
            (Stage::TessControl, _) => Some("gl_out"),
            _ => None,
        };
        if block.instance.map(|instance| self.name(instance.name)) != wanted {
            let form = wanted.map_or("no instance name".to_owned(), |wanted| format!("the instance `{wanted}[]`"));
            return self.error(Code::Redeclared, span, format!("this `gl_PerVertex` must have {form}")).fail();
        }
        if header.qualifiers.layout.location.is_some() || header.qualifiers.patch {
            return self.error(Code::Redeclared, span, "`gl_PerVertex` cannot be `patch` or have a `location`").fail();
        }
        match &block.instance {
            Some(instance) => self.redeclare_vertex_array(block, header, instance),
            None => self.redeclare_vertex_outputs(block, header),
        }
    }

    fn per_vertex_member_qualifiers(&mut self, line: &'a ast::Variables<'a>, header: &Header) -> Qualifiers {
        let written = self.gather(line.qualifiers, false);
        let allowed = Words::COMMON.with(&[header.word, Word::Invariant]);
        self.allow_only(&written, allowed, "a member of `gl_PerVertex`");
        self.member_qualifiers(&super::qualifiers::Written { words: written.words.within(allowed), ..written }, header)
    }

    fn redeclare_vertex_outputs(&mut self, block: &'a ast::Block<'a>, header: &Header) -> Option<()> {
        let is_member =
            |variable: &crate::tree::Variable<'_>| is_per_vertex_output(variable.storage, &variable.qualifiers);
        if self.variables.iter().any(is_member) {
            let message = "`gl_PerVertex` can be redeclared only once, before any use of its members";
            return self.error(Code::Redeclared, block.name.span, message).fail();
        }
        self.per_vertex_outputs = Some(block.name.span);
        for line in block.members {
            let qualifiers = self.per_vertex_member_qualifiers(line, header);
            for declarator in line.declarators {
                if matches!(
                    self.name(declarator.name),
                    "gl_Position" | "gl_PointSize" | "gl_ClipDistance" | "gl_CullDistance"
                ) {
                    self.redeclare_variable(line.ty, declarator, Storage::Output, qualifiers);
                } else {
                    self.not_per_vertex::<()>(declarator.name);
                }
            }
        }
        Some(())
    }

    fn redeclare_vertex_array(
        &mut self,
        block: &'a ast::Block<'a>,
        header: &Header,
        instance: &'a ast::Declarator<'a>,
    ) -> Option<()> {
        self.check_first_mention(instance.name)?;
        let mut builtin = self.builtin_declaration(instance.name)?;
        let Type::Struct(id) = self.types.innermost(builtin.ty) else { return None };
        let mut definition = self.types[id].clone();
        let mut unclaimed = std::mem::take(&mut definition.members);
        for line in block.members {
            let written = self.per_vertex_member_qualifiers(line, header);
            for declarator in line.declarators {
                let Some(index) = unclaimed.iter().position(|member| member.name == self.name(declarator.name)) else {
                    return self.not_per_vertex(declarator.name);
                };
                let mut member = unclaimed.swap_remove(index);
                let distances = distance_kind(header.storage, member.qualifiers.system);
                member.ty = self.redeclared_type(line.ty, declarator, member.ty, distances)?;
                (member.qualifiers.invariant, member.qualifiers.precise) = (written.invariant, written.precise);
                self.note_redeclaration(declarator.name, header.storage, member.ty, true);
                definition.members.push(member);
            }
        }
        let id = self.add_struct(definition);
        let ty = self.with_dimensions(Type::Struct(id), instance.dimensions)?;
        let vertex;
        (builtin.ty, vertex) = self.with_vertex_count(header.storage, &builtin.qualifiers, ty, instance.name.span)?;
        if vertex != Type::Struct(id) {
            return self
                .error(Code::Redeclared, instance.name.span, format!("`{}` has one dimension", builtin.name))
                .fail();
        }
        self.add_builtin(instance.name, builtin);
        Some(())
    }

    #[cold]
    fn not_per_vertex<T>(&mut self, name: Identifier) -> Option<T> {
        let text = self.name(name);
        let help = self.way_to_member(text);
        self.error(Code::Redeclared, name.span, format!("`{text}` cannot be a member of `gl_PerVertex` here"))
            .help_if(help)
            .fail()
    }
}
