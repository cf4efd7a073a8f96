//! A width for each operation, which a later compile applies in place of its own analysis.
//!
//! An expression is named by its first and last token after preprocessing. So a tuning outlives a change of comments,
//! layout or line endings, and a new release of the compiler.

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;

use base::{Code, Diagnostic, Order, Span};
use nir::Module;

use crate::Stage;
use crate::front_end::Checked;
use crate::recording::Recording;

/// The widths of the operations of some shaders. Put it in [`Options::tuning`](crate::Options::tuning).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// What a message calls it, such as the path of its file.
    pub name: String,
    shaders: Vec<TunedShader>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TunedShader {
    name: String,
    stage: Stage,
    fingerprint: u64,
    /// The expressions that may have 16 bits, in order. All others have 32.
    narrow: Vec<[u32; 2]>,
}

/// The tokens of a shader.
pub(crate) struct Words {
    spans: Vec<Span>,
    fingerprint: u64,
}

impl Words {
    pub fn of(tokens: &syntax::Preprocessed<'_>) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        for (word, _) in tokens.words() {
            hasher.write(word.as_bytes());
            hasher.write(b" ");
        }
        Self { spans: tokens.words().map(|(_, span)| span).collect(), fingerprint: hasher.finish() }
    }
}

impl TunedShader {
    pub fn new(recording: &Recording, words: &Words, narrow: &[Span]) -> Self {
        let indexed = || words.spans.iter().enumerate().map(|(index, span)| (span, index as u32));
        let firsts: HashMap<_, _> = indexed().rev().map(|(span, index)| (span.start, index)).collect();
        let lasts: HashMap<_, _> = indexed().map(|(span, index)| (span.end, index)).collect();
        let mut narrow: Vec<_> =
            narrow.iter().filter_map(|span| Some([*firsts.get(&span.start)?, *lasts.get(&span.end)?])).collect();
        narrow.order();
        Self { name: recording.name.clone(), stage: recording.stage, fingerprint: words.fingerprint, narrow }
    }
}

impl Tuning {
    /// A shader that is in several programs gets only what all of them allow.
    pub(super) fn of(tuned: Vec<TunedShader>) -> Self {
        let mut shaders = Vec::<TunedShader>::new();
        for shader in tuned {
            match shaders.iter_mut().find(|it| (it.stage, it.fingerprint) == (shader.stage, shader.fingerprint)) {
                Some(known) => known.narrow.retain(|expression| shader.narrow.binary_search(expression).is_ok()),
                None => shaders.push(shader),
            }
        }
        Self { name: "the tuning".into(), shaders }
    }

    /// Sets the widths of each stage that it has, and says which those are. It reports an error if it has none of
    /// them, or has only another text for one.
    pub(crate) fn apply(&self, stages: &mut [Checked<'_>], modules: &mut [Module]) -> Vec<bool> {
        let apply = |(stage, module): (&Checked<'_>, &mut Module)| {
            let words = Words::of(stage.tokens.as_ref()?);
            let key = (module.language.stage, words.fingerprint);
            let shader = self.shaders.iter().find(|it| (it.stage, it.fingerprint) == key)?;
            let span = |&[first, last]: &[u32; 2]| {
                Some(Span { start: words.spans.get(first as usize)?.start, end: words.spans.get(last as usize)?.end })
            };
            let narrow: HashSet<Span> = shader.narrow.iter().filter_map(span).collect();
            nir::error::apply_tuning(module, &|span| narrow.contains(&span));
            Some(())
        };
        let applied: Vec<bool> = stages.iter().zip(&mut *modules).map(apply).map(|it| it.is_some()).collect();
        for ((stage, module), _) in
            stages.iter_mut().zip(&*modules).zip(&applied).filter(|(_, is_applied)| !**is_applied)
        {
            let mut others = self.shaders.iter().filter(|it| it.stage == module.language.stage);
            let message = match others.clone().find(|it| it.name == stage.name).or(others.next()) {
                Some(other) => format!("{} is stale: it was made for another text, that of {}", self.name, other.name),
                None if applied.contains(&true) => continue,
                None => format!("{} has no {} shader", self.name, module.language.stage),
            };
            let help = "run `glsl-compile tune` again, with the same macros and includes as this compile";
            stage.diagnostics.push(Diagnostic::error(Code::StaleTuning, Span::NONE, message).with_help(help));
        }
        applied
    }
}

#[cfg(feature = "json")]
mod file {
    use serde::{Deserialize, Serialize};

    use super::{Stage, TunedShader, Tuning};

    const VERSION: u64 = 1;

    /// It is read first, since a later version may lay out the rest in another way.
    #[derive(Deserialize)]
    struct Versioned {
        tuning_version: u64,
    }

    #[derive(Serialize, Deserialize)]
    struct Document {
        tuning_version: u64,
        shaders: Vec<Shader>,
    }

    #[derive(Serialize, Deserialize)]
    struct Shader {
        name: String,
        stage: String,
        fingerprint: String,
        narrow: Vec<[u32; 2]>,
    }

    impl Tuning {
        /// The text of a tuning file.
        pub fn to_json(&self) -> String {
            let shader = |it: &TunedShader| Shader {
                name: it.name.clone(),
                stage: it.stage.to_string(),
                fingerprint: format!("{:016x}", it.fingerprint),
                narrow: it.narrow.clone(),
            };
            let document = Document { tuning_version: VERSION, shaders: self.shaders.iter().map(shader).collect() };
            serde_json::to_string(&document).unwrap_or_default() + "\n"
        }

        /// Reads a tuning file, which messages will call `name`. An error says what is wrong with it.
        pub fn from_json(name: &str, bytes: &[u8]) -> Result<Self, String> {
            let text = crate::source::decode(bytes);
            let problem = |error: serde_json::Error| format!("it is not a tuning file: {error}");
            let version = serde_json::from_str::<Versioned>(&text).map_err(problem)?.tuning_version;
            if version != VERSION {
                return Err(format!("its version is {version}, and this release reads version {VERSION}"));
            }
            let shader = |it: Shader| {
                let stage = Stage::from_name(&it.stage).ok_or("a shader has no known stage")?;
                let fingerprint =
                    u64::from_str_radix(&it.fingerprint, 16).map_err(|_| "a fingerprint is not 16 hex digits")?;
                Ok(TunedShader { name: it.name, stage, fingerprint, narrow: it.narrow })
            };
            let shaders = serde_json::from_str::<Document>(&text).map_err(problem)?.shaders.into_iter().map(shader);
            Ok(Self { name: name.into(), shaders: shaders.collect::<Result<_, &str>>()? })
        }
    }
}
