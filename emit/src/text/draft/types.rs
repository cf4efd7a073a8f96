//! Spells types and initialisers. [`super::layout`] decides how a scalar, vector or matrix is stored.

use std::fmt::Write;

use base::{ArrayLength, BufferRules, Dimension, Member, Name, Scalar, Shape, StructId, Type, Vector, VectorType};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Field};
use crate::text::names::Names;
use crate::text::profile::SpecialisedLengths;
use crate::text::syntax::TypeText;
use crate::text::usage::Part;

/// Where a value is kept, as far as that changes its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Home {
    /// The layout that the type itself must bring about; `None` too where a qualifier asks for it instead.
    pub rules: Option<BufferRules>,
    /// Whether it is writable memory that invocations share, in which the types depend on how they are accessed.
    pub is_contended: bool,
    pub is_atomic: bool,
    /// Whether a vector is declared as an array of its lanes.
    pub splits_vectors: bool,
    /// Whether a matrix is declared as an array of its vectors, wherever it is inside the value.
    pub splits_matrices: bool,
}

impl Home {
    /// That of memory which invocations share, if `is_shared` says so and the target's types need to know.
    pub fn contended(draft: &Draft, is_shared: bool) -> Self {
        let matters = draft.profile.has_atomic_types || draft.profile.stores_whole_vectors;
        Self { is_contended: is_shared && matters, ..Self::default() }
    }
}

/// The names of the source's structs and of their members.
#[derive(Default)]
pub struct Structs {
    /// A struct is defined once for each home.
    defined: FxHashMap<(StructId, Home), Name>,
    pub member_names: FxHashMap<StructId, Vec<Name>>,
    /// Those that other stages know by name.
    pub kept: FxHashSet<StructId>,
}

impl Draft<'_> {
    /// The type that stands in for one that the target lacks.
    pub fn computed_as(&self, scalar: Scalar) -> Scalar {
        if scalar.is_int() && !self.profile.has_16_bit_integers { scalar.wide() } else { scalar }
    }

    pub fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::F16 => self.spelled.half_floats.set(true),
            Scalar::I16 | Scalar::U16 => self.spelled.short_integers.set(true),
            _ => {}
        }
        self.profile.syntax.scalar_name(self.computed_as(scalar))
    }

    pub fn type_name(&self, ty: VectorType) -> String {
        self.shape_name(Shape { scalar: ty.scalar, rows: ty.lanes, columns: 1 })
    }

    pub fn shape_name(&self, shape: Shape) -> String {
        let scalar = self.scalar_name(shape.scalar);
        if shape.is_scalar() {
            return scalar.into();
        }
        self.profile.syntax.shape_name(Shape { scalar: self.computed_as(shape.scalar), ..shape })
    }

    /// A name with its type, and no keyword.
    pub fn declaration(&mut self, name: &str, ty: Type, home: Home) -> String {
        let ty = self.type_text(ty, home);
        self.profile.syntax.declaration(name, &ty)
    }

    pub fn type_text(&mut self, ty: Type, home: Home) -> TypeText {
        self.element_type_text(ty, home, None)
    }

    /// `stride` is that of the array that holds the value.
    fn element_type_text(&mut self, ty: Type, home: Home, stride: Option<u32>) -> TypeText {
        let types = &self.module.types;
        match ty {
            Type::Numeric(shape) => self.stored_type(shape, home, stride),
            Type::Array(id) => {
                let stride = home.rules.map(|rules| self.layouts.array_stride(types, rules, types[id].element));
                let element = self.element_type_text(types[id].element, home, stride);
                let length = self.length(types[id].length, home);
                self.profile.syntax.array_of(element, length.as_deref())
            }
            Type::Struct(id) => self.struct_name(id, home).into(),
            Type::Opaque(mut opaque) => {
                if matches!(opaque.dimension, Dimension::External | Dimension::ExternalYuv)
                    && !self.profile.has_external_samplers
                {
                    opaque.dimension = Dimension::D2;
                }
                opaque.to_string().into()
            }
            Type::Void | Type::Error => unreachable!("a variable has a type"),
        }
    }

    /// `None` for a runtime array.
    pub fn length(&mut self, length: ArrayLength, home: Home) -> Option<String> {
        // Offsets in a buffer come from the default, so another length must move nothing.
        let must_be_fixed = self.profile.specialised_lengths == SpecialisedLengths::Nowhere || home.rules.is_some();
        Some(match length {
            ArrayLength::Fixed(count) => count.to_string(),
            ArrayLength::Runtime => return None,
            ArrayLength::Specialized { constant_id, default } => {
                if must_be_fixed {
                    self.refuse("an array whose length is a specialisation constant here");
                }
                self.spec_constants.get(&constant_id).cloned().unwrap_or_else(|| default.to_string())
            }
            ArrayLength::Computed { formula, .. } => {
                if must_be_fixed {
                    self.refuse("an array whose length is computed from a specialisation constant here");
                }
                self.computed_size(&self.module.types[formula])
            }
        })
    }

    pub fn member_names(&mut self, id: StructId) -> &[Name] {
        let types = &self.module.types;
        let profile = self.profile;
        self.structs.member_names.entry(id).or_insert_with(|| {
            let mut names = Names::new(profile.names);
            for member in types[id].members.iter().filter(|_| profile.names.members_hide_types) {
                if let Type::Struct(inner) = types.innermost(member.ty) {
                    names.avoid(&types[inner].name);
                }
            }
            let name = |member: &Member| match profile.keeps_member_names || member.qualifiers.system.is_some() {
                true => member.name.clone(),
                false => names.claim(&member.name),
            };
            types[id].members.iter().map(name).collect()
        })
    }

    pub fn member_home(&self, id: StructId, index: u32, outer: Home) -> Home {
        let member = &self.module.types[id].members[index as usize];
        self.home_of(Part::Member(id, index), Home { rules: outer.rules.map(|rules| rules.inside(member)), ..outer })
    }

    /// The home of one declaration inside `outer`.
    pub fn home_of(&self, part: Part, outer: Home) -> Home {
        let is_atomic = outer.is_contended && self.profile.has_atomic_types && self.usage.atomic_parts.contains(&part);
        let shares_lanes =
            outer.is_contended && self.profile.stores_whole_vectors && self.usage.parts_stored_by_lane.contains(&part);
        Home { is_atomic, splits_vectors: is_atomic || shares_lanes, ..outer }
    }

    /// Defines the struct the first time that it is needed in a home.
    fn struct_name(&mut self, id: StructId, home: Home) -> Name {
        if let Some(name) = self.structs.defined.get(&(id, home)) {
            return name.clone();
        }
        let types = &self.module.types;
        let names = self.member_names(id).to_vec();
        let mut placed = home.rules.map(|rules| rules.members(types, id));
        let field = |((member, name), index): ((&Member, Name), u32)| Field {
            name,
            ty: member.ty,
            precision: member.qualifiers.precision,
            home: self.member_home(id, index, home),
            offset: placed.as_mut().and_then(Iterator::next).map_or(0, |placed| placed.offset),
        };
        let fields = types[id].members.iter().zip(names).zip(0..).map(field).collect();
        let extent =
            home.rules.filter(|_| types[id].block.is_none()).map(|rules| rules.extent(types, Type::Struct(id)));
        let name = match types[id].name.as_str() {
            "" => self.names.claim("Unnamed"),
            name if self.structs.kept.contains(&id) => name.into(),
            name => self.names.claim_global(name),
        };
        self.define_struct(&name, fields, extent.map(|extent| extent.size));
        self.structs.defined.insert((id, home), name.clone());
        name
    }

    /// Takes the lanes of a value of type `ty` from the front of `lanes`.
    pub fn initializer(&mut self, ty: Type, home: Home, lanes: &mut &[u32]) -> String {
        let types = &self.module.types;
        if let Some(vector) = ty.as_vector() {
            let own = lanes.split_off(..vector.lanes.into()).unwrap_or_default();
            return self.constant(&Vector::from_lanes(vector.scalar, own)).text;
        }
        let TypeText { base, lengths } = self.type_text(ty, home);
        let has_braces = self.profile.has_brace_initializers && (ty.shape().is_none() || home.splits_matrices);
        let mut text = if has_braces { "{".to_string() } else { format!("{base}{lengths}(") };
        let mut line_start = 0;
        for index in 0..types.child_count(ty).unwrap_or(0) {
            let part = self.initializer(types.child(ty, index).unwrap_or(Type::Error), home, lanes);
            let separator = match index {
                0 => "",
                _ if text.len() - line_start + part.len() <= 90 => ", ",
                _ => {
                    line_start = text.len();
                    ",\n    "
                }
            };
            _ = write!(text, "{separator}{part}");
        }
        text + if has_braces { "}" } else { ")" }
    }
}
