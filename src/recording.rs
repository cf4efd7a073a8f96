//! Keeps a source so that it can be checked again at link time. A tree lives in the compiler's arena and cannot move
//! between threads, so a [`Shader`](crate::Shader) holds this instead.

use std::cell::RefCell;
use std::collections::HashMap;

use base::{DeclarationId, Precision};
use bumpalo::Bump;

use crate::front_end::{self, Checked};
use crate::gles::Device;
use crate::profile::Profile;
use crate::timing::Stopwatch;
use crate::{Compiler, Include, IncludeRequest, Options, Source, Stage};

/// The callback's answers, by request.
type Includes = HashMap<(String, bool, String), Include>;

fn key(request: &IncludeRequest<'_>) -> (String, bool, String) {
    (request.path.into(), request.angle_brackets, request.from.into())
}

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub name: String,
    pub stage: Stage,
    bytes: Vec<u8>,
    includes: Includes,
    precisions: Vec<(DeclarationId, Precision)>,
    options: Options,
}

impl Recording {
    pub fn record<'a>(
        arena: &'a Bump,
        source: &Source<'_>,
        options: &Options,
        watch: &mut Stopwatch,
    ) -> (Self, Checked<'a>) {
        let includes = RefCell::new(Includes::new());
        let remember = |find: &dyn Fn(&IncludeRequest<'_>) -> Result<Include, String>, request: &IncludeRequest<'_>| {
            let known = includes.borrow().get(&key(request)).cloned();
            known.map_or_else(
                || find(request).inspect(|found| _ = includes.borrow_mut().insert(key(request), found.clone())),
                Ok,
            )
        };
        let checked = match source.includer {
            Some(find) => {
                let find = |request: &IncludeRequest<'_>| remember(find, request);
                let source = source.with_includes(&find);
                if Profile::of(options.target.language).is_finished_by_driver {
                    // Linking will also read what is included only on other devices.
                    _ = Compiler::new().build(&[source], options);
                }
                front_end::check(arena, &source, options, watch)
            }
            None => front_end::check(arena, source, options, watch),
        };
        let mut options = options.clone();
        if checked.tree.as_ref().is_some_and(|tree| tree.language.dialect == base::Dialect::Vulkan) {
            options.dialect = crate::Dialect::Vulkan;
        }
        let (name, bytes) = (source.name.into(), source.bytes.into());
        (
            Self {
                name,
                stage: source.stage,
                bytes,
                includes: includes.into_inner(),
                precisions: source.precisions.into(),
                options,
            },
            checked,
        )
    }

    /// Its diagnostics were reported the first time, and are dropped.
    pub fn replay<'a>(&self, arena: &'a Bump, device: Option<&Device>, watch: &mut Stopwatch) -> Checked<'a> {
        let find = |request: &IncludeRequest<'_>| self.includes.get(&key(request)).cloned().ok_or_else(String::new);
        let source =
            Source::new(&self.name, self.stage, &self.bytes).with_includes(&find).with_precisions(&self.precisions);
        let checked = front_end::check(arena, &Source { device, ..source }, &self.options, watch);
        // Only another device can make it fail now.
        let has_failed = device.is_some() && checked.diagnostics.has_errors();
        if has_failed { checked } else { Checked { diagnostics: Default::default(), ..checked } }
    }
}
