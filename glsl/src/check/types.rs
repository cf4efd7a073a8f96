//! Type specifiers: arrays, structs and their limits.

use base::{
    ArrayLength, Code, Extension, Member, Opaque, OpaqueKind, Packing, Qualifiers, Scalar, Span, StructId, StructType,
    Type, feature, limits,
};
use syntax::ast::{self, Identifier, TypeName};

use super::Checker;
use super::declarations::Declared;
use super::qualifiers::Words;
use super::scope::Entity;
use crate::declarations::DeclarationKind;

bitflags::bitflags! {
    /// What a type is or contains, at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Holds: u16 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        const FLOAT16 = 1 << 2;
        const INT16 = 1 << 3;
        const OPAQUE = 1 << 4;
        const ARRAY = 1 << 5;
        const UNSIZED_ARRAY = 1 << 6;
        const SPECIALIZED_ARRAY = 1 << 7;
        /// A struct inside a struct.
        const NESTED_STRUCT = 1 << 8;
        const INT8 = 1 << 9;
        /// A 64-bit integer or a reference.
        const LONG = 1 << 10;
        const YUV_STANDARD = 1 << 11;
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn holds(&self, ty: Type) -> Holds {
        match ty {
            Type::Numeric(shape) => match shape.scalar {
                Scalar::Bool => Holds::BOOL,
                Scalar::I16 | Scalar::U16 => Holds::INTEGER | Holds::INT16,
                Scalar::I8 | Scalar::U8 => Holds::INTEGER | Holds::INT8,
                Scalar::I32 | Scalar::U32 => Holds::INTEGER,
                Scalar::F16 => Holds::FLOAT16,
                Scalar::F32 => Holds::empty(),
            },
            Type::Opaque(_) => Holds::OPAQUE,
            Type::Struct(id) => self.struct_holds[id],
            Type::Array(id) => {
                let length = match self.types[id].length {
                    ArrayLength::Fixed(_) => Holds::empty(),
                    ArrayLength::Specialized { .. } | ArrayLength::Computed { .. } => Holds::SPECIALIZED_ARRAY,
                    ArrayLength::Runtime => Holds::UNSIZED_ARRAY,
                };
                Holds::ARRAY | length | self.holds(self.types[id].element)
            }
            Type::Void | Type::Error => Holds::empty(),
        }
    }

    /// The element type and length of an array.
    pub(super) fn as_array(&self, ty: Type) -> Option<(Type, ArrayLength)> {
        if let Type::Array(id) = ty { Some((self.types[id].element, self.types[id].length)) } else { None }
    }

    /// Whether it is a block or holds an opaque type, or is an array of either.
    pub(super) fn is_resource(&self, ty: Type) -> bool {
        self.types.contains_opaque(ty) || self.is_block(ty)
    }

    pub(super) fn is_block(&self, ty: Type) -> bool {
        matches!(self.types.innermost(ty), Type::Struct(id) if self.types[id].block.is_some())
    }

    #[inline]
    pub(super) fn type_specifier(&mut self, specifier: &'a ast::TypeSpecifier<'a>) -> Option<Type> {
        let ty = match specifier.name {
            TypeName::Builtin(ty) => ty,
            TypeName::Named(name) => self.named_type(name)?,
            TypeName::Struct(definition) => self.struct_definition(definition, specifier.span)?,
        };
        self.with_dimensions(ty, specifier.dimensions)
    }

    /// A type specifier at a `place` where no struct may be defined.
    pub(super) fn existing_type(&mut self, specifier: &'a ast::TypeSpecifier<'a>, place: &str) -> Option<Type> {
        if let TypeName::Struct(_) = specifier.name {
            return self
                .error(Code::Struct, specifier.span, format!("a struct cannot be defined in {place}"))
                .help("define it earlier, in a declaration of its own")
                .fail();
        }
        self.type_specifier(specifier)
    }

    fn named_type(&mut self, name: Identifier) -> Option<Type> {
        let text = self.name(name);
        match self.scopes.get(name.symbol) {
            Some(binding) => match binding.entity {
                Entity::Struct(id) => Some(Type::Struct(id)),
                Entity::Broken => None,
                entity => self
                    .error(Code::TypeMismatch, name.span, format!("`{text}` is {}, not a type", entity.description()))
                    .label(binding.span, "declared here")
                    .fail(),
            },
            None if self.names_long_type(text) => Some(self.named_long_type(text)),
            None if text == super::yuv::STANDARD && self.has(feature::YUV) => Some(self.yuv_standard_type()),
            None if !self.is_vulkan() && is_vulkan_type(text) => self.needs_vulkan(name.span, text).fail(),
            None => self.undeclared(name, "type"),
        }
    }

    /// Wraps `element` in array dimensions. One without a size has [`ArrayLength::Runtime`].
    #[inline]
    pub(super) fn with_dimensions(&mut self, element: Type, dimensions: &'a [ast::Dimension<'a>]) -> Option<Type> {
        dimensions.iter().rev().try_fold(element, |element, dimension| self.with_dimension(element, dimension))
    }

    fn with_dimension(&mut self, element: Type, dimension: &ast::Dimension<'a>) -> Option<Type> {
        let span = dimension.span;
        if element == Type::Void {
            return self.error(Code::Array, span, "there are no arrays of `void`").fail();
        }
        if let Some((_, inner)) = self.as_array(element) {
            self.require(feature::ARRAYS_OF_ARRAYS, span, "arrays of arrays")?;
            if inner.is_specialized() && !self.has(feature::INNER_SPECIALIZED_SIZES) {
                let message = "only the outermost size of an array can be a specialisation constant";
                return self.error(Code::Array, span, message).fail();
            }
        }
        let length = match dimension.size {
            Some(size) => self.array_length(size)?,
            None => ArrayLength::Runtime,
        };
        self.array_type(element, length, span)
    }

    pub(super) fn array_type(&mut self, element: Type, length: ArrayLength, span: Span) -> Option<Type> {
        let ty = self.types.array(element, length);
        self.within_limits(ty, span)
    }

    fn within_limits(&mut self, ty: Type, span: Span) -> Option<Type> {
        let message = if self.types.depth(ty) > limits::TYPE_DEPTH {
            format!("arrays and structs are nested past the limit of {} levels", limits::TYPE_DEPTH)
        } else if self.types.scalar_count(ty) > limits::SCALARS_IN_A_TYPE {
            format!("{} is larger than the limit of {} scalars in a type", self.show(ty), limits::SCALARS_IN_A_TYPE)
        } else {
            return Some(ty);
        };
        self.error(Code::Limit, span, message).fail()
    }

    pub(super) fn array_length(&mut self, size: &'a ast::Expr<'a>) -> Option<ArrayLength> {
        let expr = self.value(size)?;
        let is_integer = expr.ty.as_vector().is_some_and(|ty| ty.lanes == 1 && ty.scalar.is_int());
        let (length, value) = if expr.constant.is_none() && is_integer && self.is_specialization_constant(expr) {
            self.specialized_length(expr)?
        } else {
            let value = self.constant_integer(expr, format_args!("the size of an array"))?;
            (ArrayLength::Fixed(value as u32), value)
        };
        if value < 1 {
            return self
                .error(Code::Array, size.span, format!("the size of an array must be above 0, not {value}"))
                .fail();
        }
        Some(length)
    }

    /// `declared` with the sizes that it leaves out taken from `value`, as far as that has the same form.
    pub(super) fn fill_sizes(&mut self, declared: Type, value: Type, span: Span) -> Option<Type> {
        let (Some((element, length)), Some((inner, given))) = (self.as_array(declared), self.as_array(value)) else {
            return Some(declared);
        };
        let element = self.fill_sizes(element, inner, span)?;
        self.array_type(element, if length == ArrayLength::Runtime { given } else { length }, span)
    }

    #[inline]
    pub(super) fn require_sized(&mut self, ty: Type, span: Span, what: &str) -> Option<Type> {
        let mut dimensions = std::iter::successors(self.as_array(ty), |&(element, _)| self.as_array(element));
        if dimensions.any(|(_, length)| length == ArrayLength::Runtime) {
            return self
                .error(Code::Array, span, format!("{what} needs a size for each dimension of {}", self.show(ty)))
                .fail();
        }
        Some(ty)
    }

    fn struct_definition(&mut self, definition: &'a ast::Struct<'a>, span: Span) -> Option<Type> {
        let mut members = Vec::with_capacity(definition.members.len());
        let mut is_valid = true;
        let name = definition.name.map_or("", |name| self.name(name));
        for declaration in definition.members {
            let written = self.gather(declaration.qualifiers, false);
            self.allow_only(&written, Words::PRECISION, "a member of a struct");
            let base = self.existing_type(declaration.ty, "another struct");
            let mut qualifiers = Qualifiers::default();
            if let Some(base) = base {
                self.resolve_precision(&mut qualifiers, written.precision, base, declaration.ty.span);
            }
            for declarator in declaration.declarators {
                let ty = base.and_then(|base| self.struct_member_type(base, declarator));
                is_valid &= ty.is_some();
                members.push(self.member(declarator, ty, qualifiers, (DeclarationKind::StructMember, name)));
            }
        }
        let span = definition.name.map_or(span, |name| name.span);
        let id = self.define_struct(name, members, None, definition.members, span).filter(|_| is_valid);
        if let Some(name) = definition.name {
            self.declare(name, id.map_or(Entity::Broken, Entity::Struct));
        }
        id.map(Type::Struct)
    }

    fn struct_member_type(&mut self, base: Type, declarator: &'a ast::Declarator<'a>) -> Option<Type> {
        let span = declarator.name.span;
        match self.types.innermost(base) {
            Type::Void
            | Type::Opaque(Opaque {
                kind: OpaqueKind::Image | OpaqueKind::AtomicCounter | OpaqueKind::SubpassInput,
                ..
            }) => {
                return self.error(Code::Struct, span, format!("a struct cannot hold {}", self.show(base))).fail();
            }
            _ => {}
        }
        let ty = self.with_dimensions(base, declarator.dimensions)?;
        self.require_sized(ty, span, "a member of a struct")
    }

    /// `owner` is the kind of member, and the name of its struct or block.
    pub(super) fn member(
        &mut self,
        declarator: &ast::Declarator<'a>,
        ty: Option<Type>,
        mut qualifiers: Qualifiers,
        (kind, owner): (DeclarationKind, &'a str),
    ) -> Member {
        let (name, span, ty) = (self.name(declarator.name), declarator.name.span, ty.unwrap_or(Type::Error));
        let declared = Declared { kind, name, owner, ty, site: declarator.site, span };
        qualifiers.declaration = self.add_declaration(declared, &qualifiers);
        Member { name: name.into(), ty, qualifiers, span }
    }

    /// Adds a struct or block whose `members` stand for the declarators of `written`, in order.
    pub(super) fn define_struct(
        &mut self,
        name: &str,
        members: Vec<Member>,
        block: Option<Packing>,
        written: &'a [ast::Variables<'a>],
        span: Span,
    ) -> Option<StructId> {
        let id = self.add_struct(StructType { name: name.into(), members, block, span });
        self.within_limits(Type::Struct(id), span)?;
        for (index, name) in (0..).zip(member_names(written)) {
            self.check_not_reserved(name);
            if let Some(earlier) = self.members.insert((id, name.symbol), index) {
                let (text, earlier) = (self.name(name), self.types[id].members[earlier as usize].span);
                self.error(Code::Redeclared, name.span, format!("there is already a member named `{text}`"))
                    .label(earlier, "declared here");
            }
        }
        Some(id)
    }

    pub(super) fn add_struct(&mut self, definition: StructType) -> StructId {
        let id = self.types.add_struct(definition);
        self.note_new_structs();
        id
    }

    /// See [`base::Types::is_64_bit`].
    pub(super) fn add_64_bit_type(&mut self, name: &str, span: Span) -> StructId {
        let qualifiers = Qualifiers { precision: Some(base::Precision::High), ..Qualifiers::default() };
        let halves = Member { name: "".into(), ty: base::VectorType::LONG.into(), qualifiers, span: Span::NONE };
        let id = self.add_struct(StructType { name: name.into(), members: vec![halves], block: None, span });
        self.struct_holds[id] |= Holds::LONG;
        id
    }

    /// Extends `struct_holds` to every struct in `types`.
    pub(super) fn note_new_structs(&mut self) {
        for index in self.struct_holds.len()..self.types.structs().len() {
            let members = self.types[StructId(index as u32)].members.iter();
            let holds = members.fold(Holds::empty(), |holds, member| match self.types.innermost(member.ty) {
                Type::Struct(_) => holds | self.holds(member.ty) | Holds::NESTED_STRUCT,
                _ => holds | self.holds(member.ty),
            });
            self.struct_holds.push(holds);
        }
    }

    /// `GL_EXT_shader_16bit_storage` alone only lets 16-bit values be loaded, stored and converted, and so for 8 bits.
    #[inline]
    pub(super) fn require_16_bit_arithmetic(&mut self, ty: Type, span: Span, what: &str) -> Option<()> {
        if self.language.extensions.intersects(base::ExtensionSet::of(&[Extension::Storage16, Extension::Storage8])) {
            let needs = [
                (Holds::FLOAT16, Extension::Float16),
                (Holds::INT16, Extension::Int16),
                (Holds::INT8, Extension::Int8),
            ];
            for (held, extension) in needs {
                if self.holds(ty).contains(held) && !self.uses(feature::with(extension), span) {
                    return self.lacks(feature::with(extension), span, &format!("{what} {}", self.show(ty))).fail();
                }
            }
        }
        Some(())
    }
}

pub(super) fn member_names<'a>(members: &'a [ast::Variables<'a>]) -> impl Iterator<Item = Identifier> + 'a {
    members.iter().flat_map(|member| member.declarators).map(|declarator| declarator.name)
}

/// Whether `name` is a type of Vulkan GLSL. Under OpenGL ES it is an ordinary name.
fn is_vulkan_type(name: &str) -> bool {
    let stem = name.strip_prefix(['i', 'u']).unwrap_or(name);
    let suffixes = ["2D", "3D", "Cube", "2DArray", "CubeArray", "2DMS", "2DMSArray", "Buffer"];
    matches!(name, "sampler" | "samplerShadow")
        || matches!(stem, "subpassInput" | "subpassInputMS")
        || stem.strip_prefix("texture").is_some_and(|suffix| suffixes.contains(&suffix))
}
