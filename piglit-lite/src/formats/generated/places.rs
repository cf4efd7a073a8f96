//! L-values: variables with members, indices and swizzles.

use std::rc::Rc;

use super::expressions::Expression;
use super::program::{Family, Generator, Meaning, Memory, STORED_BOUND, Type, Variable};

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    /// Where its scalars are.
    pub addresses: Meaning<Vec<usize>>,
}

pub fn load(memory: &Memory, addresses: &[usize]) -> Vec<i32> {
    addresses.iter().map(|&address| memory[address]).collect()
}

pub fn store(memory: &mut Memory, addresses: impl IntoIterator<Item = usize>, values: &[i32]) {
    addresses.into_iter().zip(values).for_each(|(address, &value)| memory[address] = value);
}

impl Place {
    pub fn read(self) -> Expression {
        Expression::new(self.text, STORED_BOUND, move |memory| {
            let addresses = (self.addresses)(memory);
            load(memory, &addresses)
        })
    }

    /// `update` takes the old and the given value. The left side is worked out first.
    pub fn assign(self, operator: &str, value: Expression, update: fn(i32, i32) -> i32) -> Expression {
        Expression::new(format!("({} {operator} {})", self.text, value.text), STORED_BOUND, move |memory| {
            let (addresses, given) = ((self.addresses)(memory), (value.meaning)(memory));
            let new: Vec<_> = addresses.iter().zip(given).map(|(&at, given)| update(memory[at], given)).collect();
            store(memory, addresses, &new);
            new
        })
    }
}

impl Generator {
    pub fn whole(&self, variable: &Variable) -> Place {
        let addresses = variable.address..variable.address + self.size(variable.ty);
        Place { text: variable.name.clone(), ty: variable.ty, addresses: Rc::new(move |_| addresses.clone().collect()) }
    }

    /// A part of some variable in scope, if any has a part of this type.
    pub fn place(&mut self, wanted: Type, for_writing: bool) -> Option<Place> {
        let mut usable: Vec<_> = self.scope.iter().filter(|it| it.is_writable || !for_writing).cloned().collect();
        self.random.shuffle(&mut usable);
        let variable = usable.into_iter().find(|variable| self.holds(variable.ty, wanted))?;
        let mut place = self.whole(&variable);
        while place.ty != wanted {
            place = match (place.ty, wanted) {
                (Type::Vector(..), Type::Vector(_, lanes)) if lanes > 1 || self.random.bool() => {
                    self.swizzle(place, wanted)
                }
                _ => self.part(place, wanted),
            };
        }
        Some(if matches!(wanted, Type::Vector(_, 2..)) && self.random.bool() {
            self.swizzle(place, wanted)
        } else {
            place
        })
    }

    fn holds(&self, ty: Type, wanted: Type) -> bool {
        match (ty, wanted) {
            (Type::Vector(family, lanes), Type::Vector(wanted, needed)) => family == wanted && lanes >= needed,
            _ => ty == wanted || self.parts(ty).into_iter().any(|part| self.holds(part, wanted)),
        }
    }

    fn swizzle(&mut self, place: Place, ty: Type) -> Place {
        let mut lanes: Vec<_> = (0..self.size(place.ty)).collect();
        self.random.shuffle(&mut lanes);
        lanes.truncate(self.size(ty));
        let text =
            format!("{}.{}", place.text, lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane]).collect::<String>());
        let addresses = Rc::new(move |memory: &mut Memory| {
            let all = (place.addresses)(memory);
            lanes.iter().map(|&lane| all[lane]).collect()
        });
        Place { text, ty, addresses }
    }

    fn part(&mut self, place: Place, wanted: Type) -> Place {
        let parts = self.parts(place.ty);
        let at = self.pick(&(0..parts.len()).filter(|&at| self.holds(parts[at], wanted)).collect::<Vec<_>>());
        let mut index = Expression::literal(Family::Int, at as i32);
        if !self.is_struct(place.ty) && self.fuel > 0 && self.random.bool() {
            let chosen = self.purely(|generator| generator.expression(Type::Vector(Family::Int, 1)));
            index = Expression::clamp(chosen, Family::Int, 0, parts.len() as i32 - 1);
        }
        let step = if self.is_struct(place.ty) { format!(".m{at}") } else { format!("[{}]", index.text) };
        let sizes: Vec<_> = parts.iter().map(|&part| self.size(part)).collect();
        let addresses = Rc::new(move |memory: &mut Memory| {
            let (all, index) = ((place.addresses)(memory), (index.meaning)(memory)[0] as usize);
            all[sizes[..index].iter().sum()..][..sizes[index]].to_vec()
        });
        Place { text: place.text + &step, ty: parts[at], addresses }
    }
}
