//! The optional words of a declaration. One list for each struct drives both the printer and the parser.

use std::fmt::Write;

use base::{
    BlendEquations, DepthChange, Dialect, Extension, ExtensionSet, ImageFormat, Interpolation, Language, Layout,
    MemoryAccess, Packing, Precision, Primitive, Qualifiers, Sampling, Spacing, Stage, StageLayout, SystemValue,
    Version, Winding,
};

use crate::DefaultBlock;

/// A field is written `key=value`, or as its value alone if the key is empty. One at its default is left out.
pub trait Field {
    fn write(&self, key: &str, out: &mut String);

    /// Takes `word` if it is this field's.
    fn read(&mut self, key: &str, word: &str) -> bool;
}

pub type Fields<'a> = Vec<(&'static str, &'a mut dyn Field)>;

pub fn write(fields: Fields, out: &mut String) {
    fields.iter().for_each(|(key, field)| field.write(key, out));
}

pub fn read(fields: &mut Fields, word: &str) -> bool {
    fields.iter_mut().any(|(key, field)| field.read(key, word))
}

pub fn of_language(Language { stage, version, dialect, extensions }: &mut Language) -> Fields<'_> {
    vec![("", stage), ("version", version), ("dialect", dialect), ("", extensions)]
}

pub fn of_default_block(DefaultBlock { set, binding, size }: &mut DefaultBlock) -> Fields<'_> {
    vec![("set", set), ("binding", binding), ("size", size)]
}

pub fn of_stage_layout(layout: &mut StageLayout) -> Fields<'_> {
    let StageLayout {
        workgroup_size,
        workgroup_size_ids: [x_id, y_id, z_id],
        early_fragment_tests,
        depth_change,
        input_primitive,
        output_primitive,
        output_vertices,
        invocations,
        spacing,
        winding,
        point_mode,
        blend_equations,
        yuv_output,
        views,
    } = layout;
    vec![
        ("workgroup_size", workgroup_size),
        ("workgroup_x_id", x_id),
        ("workgroup_y_id", y_id),
        ("workgroup_z_id", z_id),
        ("early_fragment_tests", early_fragment_tests),
        ("", depth_change),
        ("input", input_primitive),
        ("output", output_primitive),
        ("vertices", output_vertices),
        ("invocations", invocations),
        ("", spacing),
        ("", winding),
        ("point_mode", point_mode),
        ("advanced_blending", blend_equations),
        ("yuv_output", yuv_output),
        ("views", views),
    ]
}

pub fn of_qualifiers(qualifiers: &mut Qualifiers) -> Fields<'_> {
    let Qualifiers {
        precision,
        precision_is_default,
        is_held,
        declaration: _,
        interpolation,
        sampling,
        patch,
        invariant,
        precise,
        non_uniform,
        memory,
        system,
        layout:
            Layout {
                location,
                component,
                index,
                set,
                binding,
                unit,
                feedback_buffer,
                offset,
                align,
                input_attachment,
                constant_id,
                format,
                row_major,
            },
    } = qualifiers;
    vec![
        ("", precision),
        ("by_default", precision_is_default),
        ("held", is_held),
        ("", interpolation),
        ("", sampling),
        ("patch", patch),
        ("invariant", invariant),
        ("precise", precise),
        ("non_uniform", non_uniform),
        ("", memory),
        ("system", system),
        ("location", location),
        ("component", component),
        ("index", index),
        ("set", set),
        ("binding", binding),
        ("unit", unit),
        ("feedback_buffer", feedback_buffer),
        ("offset", offset),
        ("align", align),
        ("input_attachment", input_attachment),
        ("constant_id", constant_id),
        ("", format),
        ("row_major", row_major),
    ]
}

trait Word: Sized {
    fn spell(&self) -> String;

    fn from_word(word: &str) -> Option<Self>;

    fn write_with(&self, key: &str, out: &mut String) {
        let _ = write!(out, " {key}{}{}", if key.is_empty() { "" } else { "=" }, self.spell());
    }

    fn read_with(key: &str, word: &str) -> Option<Self> {
        Self::from_word(if key.is_empty() { word } else { word.strip_prefix(key)?.strip_prefix('=')? })
    }
}

impl Word for u32 {
    fn spell(&self) -> String {
        self.to_string()
    }

    fn from_word(word: &str) -> Option<Self> {
        word.parse().ok()
    }
}

impl Word for [u32; 3] {
    fn spell(&self) -> String {
        self.map(|size| size.spell()).join("x")
    }

    fn from_word(word: &str) -> Option<Self> {
        word.split('x').map(u32::from_word).collect::<Option<Vec<u32>>>()?.try_into().ok()
    }
}

macro_rules! named_words {
    ($($enum:ident),*) => {$(
        impl Word for $enum {
            fn spell(&self) -> String {
                self.name().replace(' ', "_")
            }

            fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.spell() == word)
            }
        }
    )*};
}

named_words!(Dialect, ImageFormat, Interpolation, Packing, Precision, Primitive, Sampling, Spacing, Stage);
named_words!(DepthChange, SystemValue, Version, Winding);

macro_rules! word_fields {
    ($($ty:ty: $is_written:expr),*) => {$(
        impl Field for $ty {
            fn write(&self, key: &str, out: &mut String) {
                if $is_written(self) {
                    self.write_with(key, out);
                }
            }

            fn read(&mut self, key: &str, word: &str) -> bool {
                Self::read_with(key, word).map(|value| *self = value).is_some()
            }
        }
    )*};
}

fn always<T>(_: &T) -> bool {
    true
}

fn unless_default<T: Default + PartialEq>(value: &T) -> bool {
    *value != T::default()
}

word_fields!(u32: always, Stage: always, Version: always, Dialect: always);
word_fields!(Interpolation: unless_default, Sampling: unless_default);

impl<T: Word> Field for Option<T> {
    fn write(&self, key: &str, out: &mut String) {
        self.iter().for_each(|value| value.write_with(key, out));
    }

    fn read(&mut self, key: &str, word: &str) -> bool {
        T::read_with(key, word).map(|value| self.replace(value)).is_some()
    }
}

impl Field for bool {
    fn write(&self, key: &str, out: &mut String) {
        if *self {
            out.extend([" ", key]);
        }
    }

    fn read(&mut self, key: &str, word: &str) -> bool {
        *self |= word == key;
        word == key
    }
}

impl Field for MemoryAccess {
    fn write(&self, _: &str, out: &mut String) {
        self.iter_names().for_each(|(name, _)| out.extend([" ", &name.to_lowercase()]));
    }

    fn read(&mut self, _: &str, word: &str) -> bool {
        Self::from_name(&word.to_uppercase()).map(|flag| self.insert(flag)).is_some()
    }
}

/// The key alone stands for all of them.
impl Field for BlendEquations {
    fn write(&self, key: &str, out: &mut String) {
        let words = if *self == Self::ALL { vec![key.into()] } else { self.qualifiers() };
        words.iter().for_each(|word| out.extend([" ", word]));
    }

    fn read(&mut self, key: &str, word: &str) -> bool {
        let named = if word == key { Some(Self::ALL) } else { Self::from_qualifier(word) };
        named.map(|named| self.0 |= named.0).is_some()
    }
}

impl Field for ExtensionSet {
    fn write(&self, _: &str, out: &mut String) {
        self.iter().for_each(|extension| out.extend([" ", extension.names()[0]]));
    }

    fn read(&mut self, _: &str, word: &str) -> bool {
        Extension::from_name(word).map(|extension| *self = self.union(Self::of(&[extension]))).is_some()
    }
}
