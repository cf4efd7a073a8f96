//! What an application tells the linker before it links: where attributes and colours go, and what is captured.

use base::{Code, Diagnostic, Order, Span, Storage, Version, location_count, named_enum};
use glsl::tree;

use crate::front_end::Checked;
use crate::profile::Profile;
use crate::{Options, Stage};

/// The state of an OpenGL program object that decides how it links.
///
/// ```
/// use glsl_compile::{Compiler, Options, Source, Stage};
///
/// let mut options = Options::default();
/// options.link.bind_attribute("position", 3);
/// options.link.feedback = vec!["gl_Position".into()];
/// let source = Source::new("a.vert", Stage::Vertex, "attribute vec4 position; void main() { gl_Position = position; }");
/// let interface = Compiler::new().build(&[source], &options)?.opengl()?;
/// assert_eq!(interface.input_location("position"), Some(3));
/// assert_eq!(interface.feedback_varyings[0].type_name, "vec4");
/// # Ok::<(), glsl_compile::Log>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Whether the varyings between linked stages are removed, merged and packed. On by default; a separable program's
    /// never are.
    pub optimize_varyings: bool,
    /// The outputs that transform feedback captures, as for `glTransformFeedbackVaryings`.
    pub feedback: Vec<String>,
    /// How they are spread over buffers.
    pub feedback_mode: FeedbackMode,
    bindings: Vec<Binding>,
}

named_enum! {
    /// Where transform feedback puts what it captures.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum FeedbackMode {
        /// One after another, in buffer 0.
        #[default]
        Interleaved = "interleaved",
        /// Each in a buffer of its own.
        Separate = "separate",
    }
}

/// A location for an input of the vertex shader, or an output of the fragment shader.
#[derive(Clone, Debug, PartialEq)]
struct Binding {
    storage: Storage,
    name: String,
    location: u32,
    index: u32,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self {
            optimize_varyings: true,
            feedback: Vec::new(),
            feedback_mode: FeedbackMode::default(),
            bindings: Vec::new(),
        }
    }
}

impl LinkOptions {
    /// As `glBindAttribLocation`. A location in the source wins, and a name that the shader lacks is ignored.
    pub fn bind_attribute(&mut self, name: &str, location: u32) {
        self.bindings.push(Binding { storage: Storage::Input, name: name.into(), location, index: 0 });
    }

    /// As `glBindFragDataLocationIndexedEXT`, where `index` is 1 for the second source of blending and otherwise 0.
    pub fn bind_output(&mut self, name: &str, location: u32, index: u32) {
        let name = name.strip_suffix("[0]").unwrap_or(name).into();
        self.bindings.push(Binding { storage: Storage::Output, name, location, index });
    }

    pub(crate) fn binds_attributes(&self) -> bool {
        self.bindings.iter().any(|binding| binding.storage == Storage::Input)
    }
}

/// Gives the bound locations to the stages' variables. What is wrong goes to their diagnostics.
pub(crate) fn bind_locations(stages: &mut [Checked<'_>], options: &Options) {
    for stage in stages {
        let Some(tree) = &mut stage.tree else { continue };
        let storage = match tree.language.stage {
            Stage::Vertex => Storage::Input,
            Stage::Fragment => Storage::Output,
            _ => continue,
        };
        if options.link.bindings.iter().any(|binding| binding.storage == storage) {
            let errors = bind(tree, storage, options).and_then(|()| refuse_overlaps(tree, storage)).err();
            errors.into_iter().for_each(|error| stage.diagnostics.push(error));
        }
    }
}

fn bind(tree: &mut tree::Shader<'_>, storage: Storage, options: &Options) -> Result<(), Diagnostic> {
    if Profile::of(options.target.language).is_finished_by_driver {
        let message = "GLSL ES output leaves it to the application to bind locations";
        return Err(Diagnostic::error(Code::UnsupportedInTarget, Span::NONE, message));
    }
    let bindings = options.link.bindings.iter().filter(|binding| binding.storage == storage);
    if let Some(reserved) = bindings.clone().find(|binding| binding.name.starts_with("gl_")) {
        return Err(Diagnostic::error(
            Code::Link,
            Span::NONE,
            format!("the builtin `{}` cannot be bound", reserved.name),
        ));
    }
    // A later binding of a name replaces an earlier one.
    let by_name: std::collections::HashMap<_, _> = bindings.map(|binding| (binding.name.as_str(), binding)).collect();
    let limits = &options.target.limits;
    for variable in
        tree.variables.iter_mut().filter(|it| it.storage == storage && it.qualifiers.layout.location.is_none())
    {
        // In 1.00, only an attribute that is used takes a location.
        let counts = variable.is_used || tree.language.version != Version::Es100;
        let Some(&&Binding { location, index, .. }) = by_name.get(variable.name).filter(|_| counts) else { continue };
        let limit = match (storage, index) {
            (Storage::Input, _) => limits.max_vertex_attribs,
            (_, 0) => limits.max_draw_buffers,
            (_, 1) => limits.max_dual_source_draw_buffers,
            _ => {
                return Err(Diagnostic::error(
                    Code::Link,
                    variable.span,
                    format!("`{}` is bound to index {index}, which is not 0 or 1", variable.name),
                ));
            }
        };
        let end = i64::from(location) + i64::from(location_count(&tree.types, variable.ty));
        if end > limit.into() {
            let message = format!(
                "`{}` is bound to location {location} and so needs {end} locations, but the limit is {limit}",
                variable.name
            );
            return Err(Diagnostic::error(Code::ResourceLimit, variable.span, message));
        }
        variable.qualifiers.layout.location = Some(location);
        variable.qualifiers.layout.index = (index != 0).then_some(index);
    }
    Ok(())
}

fn refuse_overlaps(tree: &tree::Shader<'_>, storage: Storage) -> Result<(), Diagnostic> {
    if storage == Storage::Input && tree.language.version == Version::Es100 {
        return Ok(());
    }
    let own = tree.variables.iter().filter(|variable| variable.storage == storage && !variable.is_builtin());
    let mut placed: Vec<_> = own
        .filter_map(|it| Some((it.qualifiers.layout.index.unwrap_or(0), it.qualifiers.layout.location?, it)))
        .collect();
    placed.order_by_key(|&(index, location, _)| (index, location));
    for &[(index, location, first), (next_index, next_location, second)] in placed.array_windows() {
        if index == next_index && next_location - location < location_count(&tree.types, first.ty) {
            let message = format!("`{}` and `{}` both have location {next_location}", first.name, second.name);
            return Err(Diagnostic::error(Code::Link, second.span, message).with_label(first.span, "the same location"));
        }
    }
    Ok(())
}
