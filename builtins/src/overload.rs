//! Implicit conversions, and the choice among the overloads of a function.

use base::{Direction, Extension, ExtensionSet, Feature, Language, Scalar, Type, Types, feature};
use smallvec::SmallVec;

use crate::pattern::Bindings;
use crate::{Function, overloads};

/// How well an argument fits a parameter, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    /// From a 16-bit type to `float` or `int`.
    Promotion,
    Conversion,
}

/// One for each argument.
pub type Ranks = SmallVec<[Rank; 8]>;

/// Whether `from` becomes `to` without a constructor. Plain GLSL ES converts nothing.
fn conversion_rank(from: Scalar, to: Scalar, language: Language) -> Option<Rank> {
    use Scalar::{F16, F32, I8, I16, I32, U8, U16, U32};
    match (from, to) {
        _ if from == to => Some(Rank::Exact),
        _ if !allows_arithmetic(from, language.extensions) || !allows_arithmetic(to, language.extensions) => None,
        (I8, U8) | (I8 | U8, I16 | U16 | U32 | F16 | F32) => Some(Rank::Conversion),
        (F16, F32) | (I8 | U8 | I16 | U16, I32) => Some(Rank::Promotion),
        (I16, U16) | (I16 | U16, U32 | F16 | F32) => Some(Rank::Conversion),
        (I32, U32) if language.has(feature::SIGNED_TO_UNSIGNED) => Some(Rank::Conversion),
        (I32 | U32, F32) if language.has(feature::INTEGER_TO_FLOAT) => Some(Rank::Conversion),
        _ => None,
    }
}

/// `GL_EXT_shader_16bit_storage` alone declares the 16-bit types, but only constructors may read them.
pub fn allows_arithmetic(scalar: Scalar, extensions: ExtensionSet) -> bool {
    match scalar {
        Scalar::F16 => extensions.contains(Extension::Float16),
        Scalar::I16 | Scalar::U16 => extensions.contains(Extension::Int16),
        Scalar::I8 | Scalar::U8 => extensions.contains(Extension::Int8),
        _ => true,
    }
}

/// How well `argument` fits a parameter of any function. An `out` parameter converts the other way.
pub fn rank_argument(argument: Type, parameter: Type, direction: Direction, language: Language) -> Option<Rank> {
    if argument == parameter {
        return Some(Rank::Exact);
    }
    let (argument, parameter) = (argument.shape()?, parameter.shape()?);
    match direction {
        _ if argument.with_scalar(parameter.scalar) != parameter => None,
        Direction::In => conversion_rank(argument.scalar, parameter.scalar, language),
        Direction::Out => conversion_rank(parameter.scalar, argument.scalar, language),
        Direction::InOut => None,
    }
}

/// The candidate that beats every other: it is better for some argument and worse for none. `None` if ambiguous.
pub fn best_overload<T>(candidates: &[(T, Ranks)]) -> Option<&T> {
    let beats = |a: &Ranks, b: &Ranks| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
    let best = candidates.iter().reduce(|best, next| if beats(&next.1, &best.1) { next } else { best })?;
    candidates.iter().all(|other| std::ptr::eq(best, other) || beats(&best.1, &other.1)).then_some(&best.0)
}

/// A row, with its generic types filled in.
#[derive(Clone, Debug)]
pub struct Call {
    pub function: &'static Function,
    pub result: Type,
    /// Where one differs from its argument's type, the argument is implicitly converted.
    pub parameters: SmallVec<[Type; 6]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// No builtin of any language has this name.
    Unknown,
    /// This language has no builtin of this name, or lacks the overload that fits.
    Unavailable(Feature),
    NoOverload,
    Ambiguous,
}

/// Chooses the builtin that a call means.
pub fn resolve(name: &str, arguments: &[Type], language: Language, types: &Types) -> Result<Call, Mismatch> {
    let rows = overloads(name);
    let same_count = || rows.iter().filter(|row| row.parameters.len() == arguments.len());
    let available = || same_count().filter(|row| row.availability.holds(language));
    let site = Site { arguments, language, types };
    if let Some(call) = available().find_map(|row| site.exact(row)) {
        return Ok(call);
    }

    let mut candidates: Vec<(Call, Ranks)> = Vec::new();
    for candidate in available().flat_map(|row| site.converting(row)) {
        // On scalars, rows such as `min(genFType, genFType)` and `min(genFType, float)` are one overload.
        if candidates.iter().all(|(known, _)| known.parameters != candidate.0.parameters) {
            candidates.push(candidate);
        }
    }
    if !candidates.is_empty() {
        return best_overload(&candidates).cloned().ok_or(Mismatch::Ambiguous);
    }

    let closest = |row: &&Function| row.availability.distance(language);
    match same_count().filter(|row| site.exact(row).is_some()).min_by_key(closest) {
        Some(row) => Err(Mismatch::Unavailable(row.availability)),
        None if rows.iter().any(|row| row.availability.holds(language)) => Err(Mismatch::NoOverload),
        None => Err(rows
            .iter()
            .min_by_key(closest)
            .map_or(Mismatch::Unknown, |row| Mismatch::Unavailable(row.availability))),
    }
}

struct Site<'a> {
    arguments: &'a [Type],
    language: Language,
    types: &'a Types,
}

impl Site<'_> {
    fn exact(&self, function: &'static Function) -> Option<Call> {
        let mut bindings = Bindings::default();
        for (parameter, &argument) in function.parameters.iter().zip(self.arguments) {
            bindings.bind(parameter.pattern, argument);
            if bindings.instantiate(parameter.pattern, argument, self.types) != Some(argument) {
                return None;
            }
        }
        self.finish(function, &bindings, SmallVec::from_slice(self.arguments))
    }

    /// Each signature of a row that the arguments convert to.
    fn converting(&self, function: &'static Function) -> impl Iterator<Item = (Call, Ranks)> {
        let mut bindings = Bindings::default();
        for (parameter, &argument) in function.parameters.iter().zip(self.arguments) {
            bindings.bind(parameter.pattern, argument);
        }
        let choices = if bindings.scalar.is_some() { Scalar::ALL } else { &[Scalar::F32] };
        choices.iter().filter_map(move |&scalar| {
            bindings.scalar = Some(scalar);
            let (mut parameters, mut ranks) = (SmallVec::new(), Ranks::new());
            for (parameter, &argument) in function.parameters.iter().zip(self.arguments) {
                let ty = bindings.instantiate(parameter.pattern, argument, self.types)?;
                ranks.push(rank_argument(argument, ty, parameter.direction, self.language)?);
                parameters.push(ty);
            }
            Some((self.finish(function, &bindings, parameters)?, ranks))
        })
    }

    fn finish(
        &self,
        function: &'static Function,
        bindings: &Bindings,
        parameters: SmallVec<[Type; 6]>,
    ) -> Option<Call> {
        let result = bindings.instantiate(function.result, Type::Void, self.types)?;
        let allowed = bindings.scalar.is_none_or(|scalar| allows_arithmetic(scalar, self.language.extensions));
        allowed.then_some(Call { function, result, parameters })
    }
}
