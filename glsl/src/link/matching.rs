//! Comparing two declarations, each with the types of its own shader.

use base::{Code, Diagnostic, Qualifiers, Span, Stage, StructId, Type, Types};
use rustc_hash::FxHashSet;

use super::Linker;
use crate::check::counted;
use crate::tree::{Shader, Variable};

/// Something that two declarations must agree on. It gives how to say what one of them has.
pub(super) type Property = fn(&Qualifiers) -> Option<String>;

pub(super) const PRECISION: Property = |it| Some(format!("is `{}`", it.precision?));
pub(super) const INTERPOLATION: Property = |it| Some(format!("is `{}`", it.interpolation));
pub(super) const PATCH: Property = |it| Some(flag(it.patch, "patch"));
pub(super) const INVARIANCE: Property = |it| Some(flag(it.invariant, "invariant"));
pub(super) const MATRIX_ORDER: Property = |it| Some(flag(it.layout.row_major, "row_major"));
pub(super) const FORMAT: Property = |it| Some(format!("has the format `{}`", it.layout.format?));
pub(super) const LOCATION: Property = |it| Some(number(it.layout.location, "location"));
pub(super) const OFFSET: Property = |it| Some(number(it.layout.offset, "offset"));
pub(super) const ALIGN: Property = |it| Some(number(it.layout.align, "align"));
pub(super) const BINDING_OR_ZERO: Property = |it| Some(number(it.layout.binding.or(Some(0)), "binding"));
pub(super) const MEMORY: Property = |it| {
    let words: Vec<_> = it.memory.keywords().collect();
    Some(if words.is_empty() { "has no memory qualifier".to_owned() } else { format!("is `{}`", words.join(" ")) })
};
// These give `None` when the qualifier is left out, which agrees with anything.
pub(super) const ANY_LOCATION: Property = |it| it.layout.location.and(LOCATION(it));
pub(super) const ANY_BINDING: Property = |it| it.layout.binding.and(BINDING_OR_ZERO(it));
pub(super) const ANY_SET: Property = |it| it.layout.set.map(|set| number(Some(set), "set"));

fn flag(is_set: bool, word: &str) -> String {
    format!("is {}`{word}`", if is_set { "" } else { "not " })
}

fn number(value: Option<u32>, name: &str) -> String {
    value.map_or_else(|| format!("has no `{name}`"), |value| format!("has `{name} = {value}`"))
}

/// A variable, or a member at any depth.
#[derive(Clone, Copy)]
pub(super) struct Side<'s> {
    pub stage: Stage,
    pub types: &'s Types,
    pub ty: Type,
    pub qualifiers: &'s Qualifiers,
    pub span: Span,
}

impl<'s> Side<'s> {
    pub fn of(shader: &'s Shader<'_>, variable: &'s Variable<'_>) -> Self {
        let Variable { ty, ref qualifiers, span, .. } = *variable;
        Self { stage: shader.language.stage, types: &shader.types, ty, qualifiers, span }
    }

    /// The block, if this is one or an array of them.
    pub fn block(&self) -> Option<&'s base::StructType> {
        let Type::Struct(id) = self.types.innermost(self.ty) else { return None };
        Some(&self.types[id]).filter(|definition| definition.block.is_some())
    }
}

/// The first way in which two declarations disagree.
pub(super) struct Difference {
    /// The members that lead to it, each after a dot.
    path: String,
    /// What each side is or has.
    sides: [(String, super::StageSpan); 2],
}

impl Difference {
    pub fn new(sides: [Side<'_>; 2], describe: impl Fn(usize) -> String) -> Self {
        Self { path: String::new(), sides: [0, 1].map(|at| (describe(at), (sides[at].stage, sides[at].span))) }
    }
}

pub(super) fn compare_properties(sides: [Side<'_>; 2], properties: &[Property]) -> Result<(), Difference> {
    let [first, second] = sides.map(|side| Qualifiers { declaration: None, ..*side.qualifiers });
    if first == second {
        return Ok(());
    }
    for property in properties {
        if let [Some(first), Some(second)] = sides.map(|side| property(side.qualifiers))
            && first != second
        {
            return Err(Difference::new(sides, |at| [&first, &second][at].clone()));
        }
    }
    Ok(())
}

/// Compares types between the stages of one program.
pub(super) struct Matcher<'p> {
    /// What members must agree on.
    properties: &'p [Property],
    /// Whether structs and their members must have the same names.
    compares_names: bool,
    /// Without this, structs that each hold the last one twice would take exponential time.
    matched: FxHashSet<[(Stage, StructId); 2]>,
}

impl<'p> Matcher<'p> {
    pub fn new(properties: &'p [Property], compares_names: bool) -> Self {
        Self { properties, compares_names, matched: FxHashSet::default() }
    }

    /// Compares the types of two declarations, and the properties of both them and their members.
    pub fn compare(&mut self, sides: [Side<'_>; 2]) -> Result<(), Difference> {
        let [first, second] = sides;
        let different_types = || Difference::new(sides, |at| format!("is `{}`", sides[at].types.display(sides[at].ty)));
        let mut types = [first.ty, second.ty];
        while let [Type::Array(a), Type::Array(b)] = types {
            if !first.types.is_same_length(first.types[a].length, second.types, second.types[b].length) {
                return Err(different_types());
            }
            types = [first.types[a].element, second.types[b].element];
        }
        match types {
            [Type::Struct(a), Type::Struct(b)] => {
                if self.compares_names && first.types[a].name != second.types[b].name {
                    return Err(different_types());
                }
                self.compare_members(sides, [a, b])?;
            }
            [a, b] if a != b => return Err(different_types()),
            _ => {}
        }
        compare_properties(sides, self.properties)
    }

    fn compare_members(&mut self, sides: [Side<'_>; 2], ids: [StructId; 2]) -> Result<(), Difference> {
        let key = [0, 1].map(|at| (sides[at].stage, ids[at]));
        if self.matched.contains(&key) {
            return Ok(());
        }
        let lists = [0, 1].map(|at| &sides[at].types[ids[at]].members);
        if lists[0].len() != lists[1].len() {
            return Err(Difference::new(sides, |at| format!("has {}", counted(lists[at].len(), "member"))));
        }
        for (index, pair) in lists[0].iter().zip(lists[1]).map(<[_; 2]>::from).enumerate() {
            let members = [0, 1].map(|at| Side {
                ty: pair[at].ty,
                qualifiers: &pair[at].qualifiers,
                span: pair[at].span,
                ..sides[at]
            });
            if self.compares_names && pair[0].name != pair[1].name {
                return Err(Difference::new(members, |at| format!("has `{}` as member {}", pair[at].name, index + 1)));
            }
            self.compare(members).map_err(|it| Difference { path: format!(".{}{}", pair[1].name, it.path), ..it })?;
        }
        self.matched.insert(key);
        Ok(())
    }
}

impl Linker<'_> {
    /// Reports a difference at its second side. `adjust` can make the error a warning or add a help.
    pub(super) fn report_difference(
        &mut self,
        (kind, name): (&str, &str),
        difference: Difference,
        adjust: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let Difference { path, sides: [(first, other), (second, (stage, span))] } = difference;
        let message =
            format!("the {kind} `{name}{path}` {first} in the {} shader, but {second} in the {stage} shader", other.0);
        self.report(Some(stage), adjust(Diagnostic::error(Code::LinkMismatch, span, message)), Some(other));
    }
}
