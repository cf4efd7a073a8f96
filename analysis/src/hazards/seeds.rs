//! Where evidence starts: declared ranges, builtin inputs, telling names and colour textures.

use base::{Precision, Storage, SystemValue, TextureKind, TextureOp, Type, Value};
use nir::ranges::{Interval, Lanes, range_of_type};
use nir::{Op, Variable};

use super::Finder;
use super::expect::Marks;
use super::pragmas::Names;
use crate::guess::{Meaning, SCREEN_PIXELS, is_row_length, meaning_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Seed {
    Declared(Interval),
    FragCoord,
    Named(Meaning),
    /// A texture that is sampled at lowp.
    ColourTexture,
}

impl<'f> Finder<'f> {
    /// The variable that a load or sample reads, and the names from its own down to its innermost member's.
    pub(super) fn names_of(&self, value: Value) -> Option<(&'f Variable, Names<'f>)> {
        let (module, body) = (self.module, self.body);
        let access = if matches!(body[value].op, Op::Texture(_)) { body.operands(value)[0] } else { value };
        let variable = &module.variables[body[access].op.access()?.0];
        let (mut names, mut ty) = (Names::from_slice(&[variable.name.as_str()]), variable.ty);
        for &step in body.path(access) {
            let index = body.as_constant(step).map_or(0, |index| index.lanes[0]);
            if let Type::Struct(id) = ty {
                names.push(module.types[id].members.get(index as usize)?.name.as_str());
            }
            ty = module.types.child(ty, index)?;
        }
        Some((variable, names))
    }

    pub(super) fn seed_of(&self, value: Value) -> Option<Seed> {
        let (variable, names) = self.names_of(value)?;
        let block = || match self.module.types.innermost(variable.ty) {
            Type::Struct(id) => self.module.types[id].name.as_str(),
            _ => "",
        };
        if self.directives.has_ranges()
            && let Some(range) = self.directives.range_of(&names, block())
        {
            return Some(Seed::Declared(range));
        }
        match (self.body[value].op, variable.qualifiers.system) {
            (Op::Texture(_), _) => (self.body[value].precision == Precision::Low).then_some(Seed::ColourTexture),
            (_, Some(SystemValue::FragCoord)) => Some(Seed::FragCoord),
            (_, Some(SystemValue::PointCoord | SystemValue::TessCoord)) => {
                Some(Seed::Named(Meaning::TextureCoordinate))
            }
            (_, Some(_)) => None,
            _ if self.body[value].ty.scalar.is_int() && is_row_length(names.last()?) => {
                Some(Seed::Named(Meaning::Resolution))
            }
            _ => meaning_of(names.last()?).map(Seed::Named),
        }
    }

    /// What to expect of a load from outside the shader.
    pub(super) fn expect_input(&self, value: Value, storage: Storage) -> (Lanes, Marks) {
        let inst = &self.body[value];
        let (unknown, is_float) = (range_of_type(inst.ty.scalar), inst.ty.scalar.is_float());
        let is_highp_float = is_float && !inst.precision.is_relaxed();
        let (range, marks) = match self.seed_of(value) {
            Some(Seed::Declared(range)) => (range, Marks::empty()),
            Some(Seed::FragCoord) => {
                let pixels = Interval::new(0.5, SCREEN_PIXELS - 0.5);
                return ([pixels, pixels, Interval::UNIT, unknown], Marks::empty());
            }
            Some(Seed::Named(Meaning::Resolution)) if inst.ty.lanes < 4 => {
                let side = Interval::point(SCREEN_PIXELS);
                return ([side, side, unknown, unknown], Marks::GUESSED);
            }
            Some(Seed::Named(Meaning::Clock)) if storage != Storage::Input => (unknown, Marks::CLOCK),
            Some(Seed::Named(Meaning::Clock)) => (unknown, Marks::CLOCK | Marks::GUESSED),
            Some(Seed::Named(Meaning::PerhapsClock)) if storage != Storage::Input && inst.ty.lanes == 1 => {
                (unknown, Marks::CLOCK | Marks::GUESSED)
            }
            Some(Seed::Named(Meaning::TextureCoordinate)) if is_float && storage == Storage::Input => {
                (Interval::UNIT, Marks::GUESSED)
            }
            Some(Seed::Named(Meaning::Colour | Meaning::Direction | Meaning::TextureCoordinate)) => {
                (unknown, Marks::empty())
            }
            Some(Seed::Named(Meaning::Position | Meaning::Depth)) if is_highp_float => {
                (unknown, Marks::WIDE | Marks::DISTANCE)
            }
            _ if is_highp_float => (unknown, Marks::WIDE),
            _ => (unknown, Marks::empty()),
        };
        ([range; 4], marks)
    }

    pub(super) fn expect_sample(&self, value: Value, texture: TextureOp) -> (Lanes, Marks) {
        let inst = &self.body[value];
        let (unknown, is_float) = (range_of_type(inst.ty.scalar), inst.ty.scalar.is_float());
        let declared = if self.directives.has_ranges() { self.seed_of(value) } else { None };
        let (range, marks) = match (texture.kind, declared, inst.precision) {
            (TextureKind::Size, ..) => (unknown, Marks::empty()),
            (_, Some(Seed::Declared(range)), _) => (range, Marks::empty()),
            (_, _, Precision::Low) if is_float => (Interval::UNIT, Marks::GUESSED),
            _ => (unknown, Marks::empty()),
        };
        ([range; 4], marks)
    }
}
