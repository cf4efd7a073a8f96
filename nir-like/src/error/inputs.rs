//! Where estimates start: inputs, samples, and what the shader or the stage before it has stored.

use base::{Precision, Storage, SystemValue, Value};

use super::estimate::{Estimate, Traits};
use super::extreme::{Extreme, LARGE_INPUT};
use super::forward::{Draft, Forward, ORDINARY_VARYING};
use crate::ranges::{Interval, Lanes};
use crate::{Module, Op, VariableId};

/// The long side of a modest phone's screen. Either axis may be that one.
pub const SCREEN_PIXELS: f32 = 1920.0;

/// All that has been stored in a variable.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    typical: Lanes,
    extreme: Extreme,
    traits: Traits,
}

impl Forward {
    pub fn store(&mut self, module: &Module, variable: VariableId, store: Value) {
        let (body, value) = (&module.body, module.body.operands(store)[0]);
        let Estimate { extreme, traits, typical: hull, .. } = self.estimates[value];
        let is_whole_vector = module.types.innermost(module.variables[variable].ty).as_vector() == Some(body[value].ty);
        let mut new = Contents {
            typical: if is_whole_vector { self.typical[value] } else { [hull; 4] },
            extreme,
            traits: traits - Traits::UNROUNDED,
        };
        let lanes = usize::from(body[value].ty.lanes);
        let last = new.typical[lanes - 1];
        new.typical[lanes..].fill(last);
        let old = self.contents[variable];
        if let Some(old) = old {
            new.typical = [0, 1, 2, 3].map(|lane| new.typical[lane].hull(old.typical[lane]));
            (new.extreme, new.traits) = (old.extreme.larger(extreme), new.traits | old.traits);
        }
        let is_news = old.is_none_or(|old| new.traits != old.traits || new.extreme.size > 2.0 * old.extreme.size);
        self.is_stale |= is_news && self.is_loaded[variable];
        self.contents[variable] = Some(new);
    }

    /// For a load, a sample or anything else whose value does not follow from its operands.
    pub fn of_input(&mut self, module: &Module, value: Value) -> Draft {
        let (body, inst) = (&module.body, &module.body[value]);
        let grain = if inst.ty.scalar.is_float() { 0.0 } else { 1.0 };
        let extreme = Extreme::input(value, LARGE_INPUT);
        let unknown = |traits| Draft { typical: [Interval::UNIT; 4], extreme, grain, traits };
        let id = match inst.op {
            Op::Load(id) | Op::Interpolate(id, _) => id,
            Op::Texture(texture) if texture.kind.is_query() => {
                return unknown(Traits::GUESSED | Traits::TUNABLE);
            }
            // A lowp texture holds colours.
            Op::Texture(_) if inst.precision == Precision::Low => return unknown(Traits::SAMPLED),
            Op::Texture(_) => return unknown(Traits::GUESSED | Traits::SAMPLED),
            _ => return unknown(Traits::GUESSED),
        };
        let variable = &module.variables[id];
        if let Some(table) = variable.initializer.as_ref().filter(|_| variable.storage.is_private()) {
            self.contents[id].get_or_insert_with(|| of_table(table, module.types.innermost(variable.ty)));
        }
        self.is_loaded[id] = variable.storage.is_private();
        let known = self.contents[id].map(|Contents { mut typical, extreme, traits }| {
            if module.types.innermost(variable.ty).as_vector() != Some(inst.ty) {
                typical = [typical.into_iter().fold(typical[0], Interval::hull); 4];
            }
            Draft { typical, extreme, grain, traits }
        });
        match (variable.storage, variable.qualifiers.system, known) {
            (Storage::Input, Some(SystemValue::FragCoord), _) => {
                let pixels = Interval::new(0.5, SCREEN_PIXELS - 0.5);
                let typical = [pixels, pixels, Interval::UNIT, Interval::UNIT];
                Draft { typical, grain: 0.5, ..unknown(Traits::VARYING | Traits::UNROUNDED) }
            }
            (Storage::Input, Some(_), _) => unknown(Traits::VARYING | Traits::UNROUNDED),
            (Storage::Input, None, Some(Draft { typical, traits, .. })) => {
                let mut traits = (traits & (Traits::GUESSED | Traits::CLOCK | Traits::PERHAPS_CLOCK)) | Traits::VARYING;
                if typical[..body[value].ty.lanes.into()].iter().all(|lane| lane.magnitude() <= ORDINARY_VARYING) {
                    traits -= Traits::GUESSED;
                }
                Draft { typical, ..unknown(traits) }
            }
            (Storage::Input, None, None) => unknown(Traits::VARYING),
            (Storage::Local | Storage::Private, _, Some(known)) => known,
            // An integer is hardly ever below 1.
            _ if !inst.ty.scalar.is_float() => unknown(Traits::TUNABLE),
            _ if inst.ty.lanes <= 2 => unknown(Traits::GUESSED | Traits::TUNABLE),
            _ => unknown(Traits::GUESSED),
        }
    }
}

/// The contents of a constant table. Nothing is said of one that mixes types.
fn of_table(lanes: &[u32], element: base::Type) -> Contents {
    let numbers = element
        .shape()
        .into_iter()
        .flat_map(|shape| lanes.iter().map(move |&lane| Interval::point(shape.scalar.lane_to_float(lane) as f32)));
    let range = numbers.filter(|number| number.is_finite()).reduce(Interval::hull).unwrap_or(Interval::UNIT);
    Contents { typical: [range; 4], extreme: Extreme::constant(range.magnitude()), traits: Traits::empty() }
}
