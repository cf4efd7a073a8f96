//! Keeps a new `highp` from breaking a 1.00 fragment shader that is also meant for devices without that precision.

use base::{Replacement, SourceMap, Span, Stage, Version};

use super::offsets::Offsets;
use crate::{FRAGMENT_HIGHP, Preprocessed};

/// The shader's own first test of `GL_FRAGMENT_PRECISION_HIGH`.
#[derive(Clone, Debug)]
pub struct Guard {
    /// The lines that make `highp` mean `mediump` on such a device. They go just before the test, and so are read
    /// whenever it is. `None` if it is an `#elif`, or shares its line.
    fallback: Option<Replacement>,
    precedes_all_code: bool,
}

impl Guard {
    /// `None` if `highp` can be written freely.
    pub fn find(input: &Preprocessed<'_>, sources: &SourceMap, offsets: &Offsets) -> Option<Self> {
        let (name, tokens_before) = input.highp_test?;
        let defines_highp = |text: &str| {
            let words: Vec<_> =
                text.split(|c: char| c.is_whitespace() || c == '#').filter(|it| !it.is_empty()).collect();
            words.array_windows().any(|pair| pair == &["define", "highp"])
        };
        if (input.language.stage, input.language.version) != (Stage::Fragment, Version::Es100)
            || input.skipped.iter().filter_map(|&span| sources.text(span)).any(defines_highp)
        {
            return None;
        }
        let name = offsets.as_written(name);
        let (_, text, first) = sources.files().nth(offsets.file(name.start))?;
        let before = text.get(..(name.start - first) as usize)?;
        let line = before.rfind(['\n', '\r']).map_or(0, |ending| ending + 1);
        let is_if = before[line..].trim_start().strip_prefix('#').is_some_and(|it| it.trim_start().starts_with("if"));
        let ending = if text[line..].split('\n').next().is_some_and(|it| it.ends_with('\r')) { "\r\n" } else { "\n" };
        let fallback = Replacement {
            span: Span { start: first + line as u32, end: first + line as u32 },
            text: format!("#ifndef {FRAGMENT_HIGHP}{ending}#define highp mediump{ending}#endif{ending}"),
        };
        Some(Self { fallback: is_if.then_some(fallback), precedes_all_code: tokens_before == 0 })
    }

    /// The edit that lets `highp` be written at `place`, if there is one.
    pub fn fallback_for(&self, place: Span, offsets: &Offsets) -> Option<&Replacement> {
        self.fallback.as_ref().filter(|Replacement { span, .. }| {
            self.precedes_all_code || offsets.file(span.start) == offsets.file(place.start) && span.start < place.start
        })
    }
}
