//! The qualifiers of one declaration: their order, their repetition, and where each may stand.

use base::{Code, Interpolation, MemoryAccess, Precision, Qualifiers, Sampling, Span, feature};
use syntax::ast::{Qualifier, QualifierKind, QualifierWord as Word};

use super::Checker;

/// A set of qualifier keywords, and whether there is a precision or a layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Words(u32);

impl Words {
    pub const NONE: Self = Self(0);
    pub const PRECISION: Self = Self(1 << 30);
    pub const LAYOUT: Self = Self(1 << 31);
    pub const DIRECTION: Self = Self::of(&[Word::In, Word::Out, Word::InOut]);
    pub const PIXEL_LOCAL: Self = Self::of(&[Word::PixelLocal, Word::PixelLocalIn, Word::PixelLocalOut]);
    pub const STORAGE: Self = Self::DIRECTION
        .with(&[Word::Const, Word::Attribute, Word::Varying, Word::Uniform, Word::Buffer, Word::Shared])
        .and(Self::PIXEL_LOCAL);
    pub const SAMPLING: Self = Self::of(&[Word::Centroid, Word::Sample]);
    const AUXILIARY: Self = Self::SAMPLING.with(&[Word::Patch]);
    pub const INTERPOLATION: Self = Self::of(&[Word::Smooth, Word::Flat, Word::NoPerspective]);
    pub const MEMORY: Self =
        Self::of(&[Word::Coherent, Word::Volatile, Word::Restrict, Word::ReadOnly, Word::WriteOnly]);
    /// What any variable may have.
    pub const COMMON: Self = Self::PRECISION.with(&[Word::Precise, Word::NonUniform]);

    pub const fn of(words: &[Word]) -> Self {
        match words {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub const fn with(self, words: &[Word]) -> Self {
        self.and(Self::of(words))
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of_qualifier(qualifier: &Qualifier<'_>) -> Self {
        match qualifier.kind {
            QualifierKind::Word(word) => Self(1 << word as u32),
            QualifierKind::Precision(_) => Self::PRECISION,
            QualifierKind::Layout(_) => Self::LAYOUT,
        }
    }
}

/// The order that 1.00 and 3.00 demand. Qualifiers of one group may stand in any order.
const ORDER: [Words; 6] = [
    Words::of(&[Word::Invariant]),
    Words::INTERPOLATION,
    Words::AUXILIARY,
    Words::of(&[Word::Const]),
    Words::STORAGE,
    Words::PRECISION,
];

const MEMORY_ACCESS: [(Word, MemoryAccess); 5] = [
    (Word::Coherent, MemoryAccess::COHERENT),
    (Word::Volatile, MemoryAccess::VOLATILE),
    (Word::Restrict, MemoryAccess::RESTRICT),
    (Word::ReadOnly, MemoryAccess::READONLY),
    (Word::WriteOnly, MemoryAccess::WRITEONLY),
];

fn spelling(qualifier: &Qualifier<'_>) -> &'static str {
    match qualifier.kind {
        QualifierKind::Word(word) => word.name(),
        QualifierKind::Precision(precision) => precision.name(),
        QualifierKind::Layout(_) => "layout",
    }
}

/// The qualifiers as the source has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Written<'a> {
    pub words: Words,
    pub precision: Option<Precision>,
    pub list: &'a [Qualifier<'a>],
}

impl Written<'_> {
    #[inline]
    pub fn has(&self, word: Word) -> bool {
        self.words.0 >> word as u32 & 1 != 0
    }

    /// The first storage qualifier.
    pub fn storage(&self) -> Option<Word> {
        self.list.iter().find_map(|qualifier| match qualifier.kind {
            QualifierKind::Word(word) if Words::of_qualifier(qualifier).meets(Words::STORAGE) => Some(word),
            _ => None,
        })
    }

    /// Where the first of `words` stands.
    pub fn span_of(&self, words: Words) -> Span {
        self.list.iter().find(|it| Words::of_qualifier(it).meets(words)).map_or(Span::NONE, |it| it.span)
    }

    /// What the keywords say; the precision and the layout are left out.
    #[inline]
    pub fn resolve(&self) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        if self.words.0 & !Words::STORAGE.and(Words::PRECISION).0 == 0 {
            return qualifiers;
        }
        if self.has(Word::Flat) {
            qualifiers.interpolation = Interpolation::Flat;
        } else if self.has(Word::NoPerspective) {
            qualifiers.interpolation = Interpolation::NoPerspective;
        }
        if self.has(Word::Centroid) {
            qualifiers.sampling = Sampling::Centroid;
        } else if self.has(Word::Sample) {
            qualifiers.sampling = Sampling::Sample;
        }
        qualifiers.patch = self.has(Word::Patch);
        qualifiers.invariant = self.has(Word::Invariant);
        qualifiers.precise = self.has(Word::Precise);
        qualifiers.memory = MEMORY_ACCESS.iter().filter(|(word, _)| self.has(*word)).map(|&(_, flag)| flag).collect();
        qualifiers
    }
}

impl<'a> Checker<'a, '_> {
    /// Gathers a list of qualifiers. Only a parameter may have `const` beside another storage qualifier.
    #[inline]
    pub(super) fn gather(&mut self, list: &'a [Qualifier<'a>], is_parameter: bool) -> Written<'a> {
        let mut written = Written { list, ..Written::default() };
        for qualifier in list {
            written.words = written.words.and(Words::of_qualifier(qualifier));
            if let QualifierKind::Precision(precision) = qualifier.kind {
                written.precision = Some(precision);
            }
        }
        if list.len() > 1 {
            self.check_sequence(list, is_parameter, !self.has(feature::ANY_QUALIFIER_ORDER));
        }
        written
    }

    fn check_sequence(&mut self, list: &[Qualifier<'a>], is_parameter: bool, is_strict: bool) -> Option<()> {
        let storage = if is_parameter { Words::DIRECTION } else { Words::STORAGE };
        let mut seen = Words::NONE;
        for qualifier in list {
            let this = Words::of_qualifier(qualifier);
            let groups = [storage, Words::AUXILIARY, Words::INTERPOLATION];
            let rivals = groups.into_iter().find(|group| group.meets(this)).unwrap_or(this);
            let rivals = rivals.when(is_strict || this != Words::LAYOUT);
            let later = match ORDER.iter().position(|group| group.meets(this)) {
                _ if !is_strict => Words::NONE,
                Some(rank) => ORDER[rank + 1..].iter().fold(Words::NONE, |all, &group| all.and(group)),
                None => Words::STORAGE.and(Words::PRECISION),
            };
            if seen.meets(rivals.and(later)) {
                let earlier = list.iter().find(|it| Words::of_qualifier(it).meets(rivals.and(later)))?;
                let (first, second, version) = (spelling(earlier), spelling(qualifier), self.language.version);
                let message = match Words::of_qualifier(earlier).meets(rivals) {
                    true if first == second => format!("`{second}` is written twice"),
                    true => format!("a declaration cannot be both `{first}` and `{second}`"),
                    false => {
                        let message = format!("`{second}` must come before `{first}` in GLSL ES {version}");
                        self.error(Code::Qualifier, qualifier.span, message).tolerable(Code::QualifierOrder);
                        // A permissive compile goes on, and must still find the qualifiers that contradict each other.
                        return self.check_sequence(list, is_parameter, false);
                    }
                };
                return self.error(Code::Qualifier, qualifier.span, message).fail();
            }
            seen = seen.and(this);
        }
        Some(())
    }

    /// Reports the qualifiers that are not among those `allowed` on `what`.
    #[inline]
    pub(super) fn allow_only(&mut self, written: &Written<'a>, allowed: Words, what: &str) -> Option<()> {
        let unwanted = Words(written.words.0 & !allowed.0);
        if unwanted == Words::NONE {
            return Some(());
        }
        let qualifier = written.list.iter().find(|it| Words::of_qualifier(it).meets(unwanted))?;
        self.error(Code::Qualifier, qualifier.span, format!("`{}` cannot qualify {what}", spelling(qualifier))).fail()
    }
}
