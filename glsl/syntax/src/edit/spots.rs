//! Traces a token back to the text that made it.

use std::ops::Range;

use base::{SourceMap, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::offsets::Offsets;
use crate::preprocessor::Definition;
use crate::preprocessor::SHADERTOY;
use crate::token::Token;
use crate::{COMMAND_LINE, Preprocessed};

/// Text whose replacement would replace one token, or put tokens before it.
#[derive(Clone, Debug)]
pub struct Spot {
    pub span: Span,
    /// How many tokens it would do that to: a macro's body or argument may be used many times.
    pub uses: u32,
    /// What must be written around the new text, when `span` is a macro that stands for more than the token.
    before: String,
    after: String,
    /// Whether a word follows with no space between.
    touches_word: bool,
}

/// The places where an edit to one token can be made.
#[derive(Clone, Debug, Default)]
pub struct Anchor {
    /// Where the declaration stands: the token itself, or the use of a macro.
    pub in_code: Option<Spot>,
    /// In the `#define` that holds the token.
    pub in_macro: Option<Spot>,
}

impl Spot {
    /// Whether `span` stands for the token, or the gap, and no more.
    pub fn is_exact(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// The replacement for `span` that has the effect of writing `text`.
    pub fn with(&self, text: &str) -> String {
        let mut whole = [&self.before, text, &self.after].concat();
        if self.touches_word && whole.ends_with(is_word_character) {
            whole.push(' ');
        }
        whole
    }
}

impl Anchor {
    /// The spot that the fewest other tokens share.
    pub fn nearest(&self) -> Option<Span> {
        self.in_code.as_ref().or(self.in_macro.as_ref()).map(|spot| spot.span)
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub struct Tracer<'t> {
    input: &'t Preprocessed<'t>,
    sources: &'t SourceMap,
    offsets: &'t Offsets,
    /// For each offset in the first copy of a file, how many tokens start there.
    uses: FxHashMap<u32, u32>,
    /// How often each name follows `define`, in skipped code too.
    definition_counts: FxHashMap<&'t str, u32>,
}

impl<'t> Tracer<'t> {
    pub fn new(input: &'t Preprocessed<'t>, sources: &'t SourceMap, offsets: &'t Offsets) -> Self {
        let mut tracer =
            Self { input, sources, offsets, uses: FxHashMap::default(), definition_counts: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for (_, text, _) in sources.files().filter(|&(name, ..)| seen.insert(name)) {
            for (at, keyword) in text.match_indices("define") {
                let name = text[at + keyword.len()..].strip_prefix([' ', '\t']).unwrap_or_default().trim_start();
                let name = name.split(|it| !is_word_character(it)).next().unwrap_or_default();
                *tracer.definition_counts.entry(name).or_default() += 1;
            }
        }
        // What `##` consumed is a use that no edit can suit.
        let pasted = input.pasted.iter().map(|&token| (token, !token.is_from_macro()));
        let output = input.tokens.iter().enumerate().map(|(index, &token)| (token, tracer.starts_its_span(index)));
        let mut uses = FxHashMap::default();
        for (token, starts_its_span) in output.chain(pasted) {
            let in_macro = tracer.definition_of(token).map(|(definition, at)| definition.body[at].span);
            for span in in_macro.into_iter().chain(starts_its_span.then_some(token.span)) {
                *uses.entry(tracer.offsets.as_written(span).start).or_default() += 1;
            }
        }
        Self { uses, ..tracer }
    }

    /// Where to replace the token at `index`. A macro that lies within `prefix` may be written out for it.
    pub fn over(&self, index: usize, prefix: Range<usize>) -> Anchor {
        self.anchor(index, prefix, true)
    }

    /// Where to insert before the token at `index`.
    pub fn before(&self, index: usize, prefix: Range<usize>) -> Anchor {
        self.anchor(index, prefix, false)
    }

    fn anchor(&self, index: usize, prefix: Range<usize>, replaces: bool) -> Anchor {
        let token = self.input.tokens[index];
        let in_code = match self.starts_its_span(index) && (!replaces || self.ends_its_span(index)) {
            true => self.spot(token.span, replaces),
            false => self.written_out(index, prefix, replaces),
        };
        let in_macro =
            self.definition_of(token).and_then(|(definition, at)| self.spot(definition.body[at].span, replaces));
        Anchor { in_code, in_macro }
    }

    fn spot(&self, span: Span, replaces: bool) -> Option<Spot> {
        let mut span = self.offsets.as_written(span);
        if !replaces {
            span.end = span.start;
        }
        let next = self.sources.text(Span { start: span.end, end: span.end + 1 })?;
        (!self.is_on_command_line(span)).then(|| Spot {
            span,
            uses: self.uses.get(&span.start).copied().unwrap_or_default(),
            before: String::new(),
            after: String::new(),
            touches_word: next.starts_with(|next| is_word_character(next) || next == '\\'),
        })
    }

    /// For a name of a type with qualifiers, such as `half4` for `mediump vec4`: its use, to be replaced by its body.
    fn written_out(&self, index: usize, prefix: Range<usize>, replaces: bool) -> Option<Spot> {
        let token = self.input.tokens[index];
        let (definition, at) = self.definition_of(token)?;
        let name = definition.name.text(&self.input.names);
        let is_used_directly = self.sources.text(self.offsets.as_written(token.span)) == Some(name);
        let is_within_prefix = prefix.clone().any(|it| it <= index && self.starts_use(it, token.span))
            && prefix
                .clone()
                .any(|it| it >= index && self.input.tokens[it].span == token.span && self.ends_its_span(it));
        let names_itself = definition.body.iter().any(|it| it.kind.is_word() && it.value == definition.name.value);
        if !is_used_directly || !is_within_prefix || names_itself || !self.is_fixed(definition) {
            return None;
        }
        let spaced = |token: &Token| [if token.spaced { " " } else { "" }, token.text(&self.input.names)].concat();
        let mut before: String = definition.body[..at].iter().map(spaced).collect();
        let mut after: String = definition.body[at + 1..].iter().map(spaced).collect();
        if at > 0 {
            before.push(' ');
        }
        if !replaces {
            after.insert_str(0, token.text(&self.input.names));
        }
        Some(Spot { before, after, ..self.spot(token.span, true)? })
    }

    /// Text that gives these tokens again, with the macros that they were written with where it can. `None` if it would
    /// have to copy from a macro that another compile may define otherwise.
    pub fn spell(&self, range: Range<usize>) -> Option<String> {
        let (mut text, mut index) = (String::new(), range.start);
        while index < range.end {
            let token = self.input.tokens[index];
            if token.spaced && index > range.start || text.ends_with(is_word_character) && token.kind.is_word() {
                text.push(' ');
            }
            if let Some((written, end)) = self.whole_use(index, range.end) {
                text += written;
                index = end;
                continue;
            }
            let is_fixed = |(definition, _)| self.is_fixed(definition);
            if token.is_frozen() || token.is_from_macro() && !self.definition_of(token).is_some_and(is_fixed) {
                return None;
            }
            text += token.text(&self.input.names);
            index += 1;
        }
        Some(text)
    }

    /// The use of a macro whose tokens start at `index` and end by `limit`, and where they end.
    fn whole_use(&self, index: usize, limit: usize) -> Option<(&'t str, usize)> {
        let span = self.input.tokens[index].span;
        if !self.input.tokens[index].is_from_macro() || !self.starts_its_span(index) {
            return None;
        }
        let end = (index + 1..=limit).find(|&next| !self.is_within(next, span))?;
        let text = self.sources.text(self.offsets.as_written(span))?;
        (!text.contains(['\n', '\r'])).then_some((text, end))
    }

    /// Whether the token stands in the code once, and not in a macro.
    pub fn is_plain(&self, index: usize) -> bool {
        let token = self.input.tokens[index];
        let follows_its_neighbour = self.input.tokens[index - 1].span.end <= token.span.start;
        !token.is_from_macro()
            && follows_its_neighbour
            && self.uses.get(&self.offsets.as_written(token.span).start) == Some(&1)
    }

    pub fn has_directive_between(&self, first: usize, last: usize) -> bool {
        let [first, last] = [first, last].map(|index| self.input.tokens[index].span.start);
        let span = Span { start: first.min(last), end: first.max(last) };
        self.offsets.file(first) != self.offsets.file(last)
            || self.sources.text(span).is_none_or(|text| text.contains('#'))
    }

    /// Whether every compile gives the macro this body.
    fn is_fixed(&self, definition: &Definition<'_>) -> bool {
        self.definition_counts.get(definition.name.text(&self.input.names)) == Some(&1)
            && !self.is_on_command_line(definition.name.span)
    }

    /// Shadertoy's text counts too, since there is no file of it to edit.
    fn is_on_command_line(&self, span: Span) -> bool {
        self.sources.file_and_offset(span).is_some_and(|(file, _)| [COMMAND_LINE, SHADERTOY].contains(&file))
    }

    /// The macro whose body holds `token`, and where.
    fn definition_of(&self, token: Token) -> Option<(&'t Definition<'t>, usize)> {
        let (number, definitions) = (token.body_number()?, self.input.definitions);
        let definition = &definitions[definitions.partition_point(|it| it.first_number <= number) - 1];
        Some((definition, number - definition.first_number))
    }

    /// Whether the token at `index` exists, and comes from the use of a macro at `span`.
    fn is_within(&self, index: usize, span: Span) -> bool {
        self.input.tokens.get(index).is_some_and(|token| (span.start..span.end).contains(&token.span.start))
    }

    fn starts_use(&self, index: usize, span: Span) -> bool {
        self.input.tokens[index].span == span && self.starts_its_span(index)
    }

    /// Whether the token is the first that the text of its span gives.
    fn starts_its_span(&self, index: usize) -> bool {
        let token = self.input.tokens[index];
        !token.is_from_macro() || !self.is_within(index.wrapping_sub(1), token.span)
    }

    fn ends_its_span(&self, index: usize) -> bool {
        let token = self.input.tokens[index];
        !token.is_from_macro() || !self.is_within(index + 1, token.span)
    }
}
