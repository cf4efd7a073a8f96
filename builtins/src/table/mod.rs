//! The function table, and its index by name. Both are built while this crate compiles.

mod math;
mod memory;
mod subgroup;
mod texture;
mod words;

use base::Language;

use crate::Function;

/// Declares `ROWS`, from lines of the form `name(parameter: words, ...) -> words, availability => action;`.
/// The rows of one name must be adjacent.
macro_rules! functions {
    ($($name:ident($($parameter:ident: $($word:ident)+ $(| $other:ident)*),*) -> $($result:ident)+,
       $availability:expr => $action:expr;)*) => {
        pub(super) static ROWS: &[crate::Function] = &[$(function(
            stringify!($name),
            &[$(parameter(stringify!($parameter), &[$($word,)+ $($other,)*]),)*],
            &[$($result),+],
            $availability,
            $action,
        ),)*];
    };
}
use functions;

static SECTIONS: [&[Function]; 4] = [math::ROWS, texture::ROWS, memory::ROWS, subgroup::ROWS];

/// The rows of one name; a `count` of 0 marks a free slot.
#[derive(Clone, Copy)]
struct Run {
    section: u8,
    first: u8,
    count: u8,
}

const SLOTS: usize = 1024;

/// An open-addressed hash table, about a quarter full.
static INDEX: [Run; SLOTS] = {
    let mut index = [Run { section: 0, first: 0, count: 0 }; SLOTS];
    let mut section = 0;
    while section < SECTIONS.len() {
        let rows = SECTIONS[section];
        assert!(rows.len() <= u8::MAX as usize);
        let mut row = 0;
        while row < rows.len() {
            let mut slot = home_slot(rows[row].name);
            while index[slot].count != 0 && !is_same(index[slot].rows()[0].name.as_bytes(), rows[row].name.as_bytes()) {
                slot = (slot + 1) % SLOTS;
            }
            let run = &mut index[slot];
            if run.count == 0 {
                *run = Run { section: section as u8, first: row as u8, count: 0 };
            }
            assert!(run.section as usize == section && (run.first + run.count) as usize == row, "a name is split");
            run.count += 1;
            row += 1;
        }
        section += 1;
    }
    index
};

impl Run {
    const fn rows(self) -> &'static [Function] {
        SECTIONS[self.section as usize].split_at(self.first as usize).1.split_at(self.count as usize).0
    }
}

const fn is_same(first: &[u8], second: &[u8]) -> bool {
    match (first, second) {
        ([a, first @ ..], [b, second @ ..]) => *a == *b && is_same(first, second),
        _ => first.len() == second.len(),
    }
}

const fn home_slot(name: &str) -> usize {
    let (mut hash, mut rest) = (0_u32, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        hash = hash.wrapping_mul(33).wrapping_add(*byte as u32);
        rest = tail;
    }
    hash as usize % SLOTS
}

/// Every row of this name, in any language.
pub fn overloads(name: &str) -> &'static [Function] {
    let probes = (home_slot(name)..).map(|slot| INDEX[slot % SLOTS].rows());
    probes.take_while(|rows| !rows.is_empty()).find(|rows| rows[0].name == name).unwrap_or_default()
}

/// Whether `language` has a builtin function of this name.
pub fn is_function(name: &str, language: Language) -> bool {
    overloads(name).iter().any(|row| row.availability.holds(language))
}

pub fn all_functions() -> impl Iterator<Item = &'static Function> {
    SECTIONS.iter().copied().flatten()
}
