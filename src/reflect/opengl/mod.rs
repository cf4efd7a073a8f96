//! A program as OpenGL ES describes it: the answers of `glGetProgramResource*`, `glGetActiveUniform` and their kin.
//!
//! Each list is one of OpenGL's program interfaces, and a resource's index is its position there. What OpenGL answers
//! with -1 is `None`. Each resource also has its [`Storage`], which says where the compiled code reads it.
//!
//! ```
//! use glsl_compile::{Compiler, Options, Source, Stage};
//!
//! let text = "precision mediump float; struct Light { vec3 colour; sampler2D shadow; }; uniform Light lights[2];
//!             void main() { gl_FragColor = texture2D(lights[1].shadow, lights[1].colour.xy); }";
//! let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &Options::default())?;
//! let interface = program.opengl()?;
//!
//! let location = interface.uniform_location("lights[1].colour").unwrap();
//! let (uniform, _element) = interface.uniform_at(location).unwrap();
//! assert_eq!((uniform.gl_type, &uniform.stages[..]), (0x8B51, &[Stage::Fragment][..]));
//! assert_eq!(uniform.storage.unwrap().offset, 16);
//! # Ok::<(), glsl_compile::Log>(())
//! ```

mod buffers;
mod gl_types;
mod leaves;
mod stage_io;
mod uniforms;

use base::Code;

use self::leaves::{Budget, MOST_RESOURCES};
use crate::{FeedbackMode, Log, Message, Place, Program, Severity, Stage};

/// All the active resources of a program; see [`Program::opengl`].
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ProgramInterface {
    /// `GL_UNIFORM`: those outside blocks, atomic counters, and the members of uniform blocks.
    pub uniforms: Vec<Variable>,
    /// `GL_UNIFORM_BLOCK`, with one for each element of an array.
    pub uniform_blocks: Vec<Buffer>,
    /// `GL_ATOMIC_COUNTER_BUFFER`. They have no names.
    pub atomic_counter_buffers: Vec<Buffer>,
    /// `GL_BUFFER_VARIABLE`.
    pub buffer_variables: Vec<Variable>,
    /// `GL_SHADER_STORAGE_BLOCK`, with one for each element of an array.
    pub storage_blocks: Vec<Buffer>,
    /// `GL_PROGRAM_INPUT`: those of the first stage.
    pub inputs: Vec<Variable>,
    /// `GL_PROGRAM_OUTPUT`: those of the last stage.
    pub outputs: Vec<Variable>,
    /// `GL_TRANSFORM_FEEDBACK_VARYING`, in the order in which they were named.
    pub feedback_varyings: Vec<Variable>,
    /// `GL_TRANSFORM_FEEDBACK_BUFFER_MODE`.
    #[cfg_attr(feature = "json", serde(serialize_with = "super::json::as_text"))]
    pub feedback_mode: FeedbackMode,
}

/// A scalar, vector, matrix or opaque value, or an array of them. Structs and outer arrays are spelt out in the name.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Variable {
    /// Such as `lights[1].colour`. An array's ends in `[0]`.
    pub name: String,
    /// `GL_TYPE`, such as `GL_FLOAT_VEC3`; 0 for a type that OpenGL ES lacks.
    pub gl_type: u32,
    /// The GLSL spelling of that type.
    pub type_name: String,
    /// `GL_ARRAY_SIZE`: 1 if it is no array, and 0 if the bound buffer decides it.
    pub array_size: u32,
    /// `GL_LOCATION` of its first element.
    pub location: Option<u32>,
    /// `GL_LOCATION_INDEX_EXT` of a fragment output.
    pub location_index: Option<u32>,
    /// `GL_IS_PER_PATCH`.
    pub is_per_patch: bool,
    /// `GL_BLOCK_INDEX`; for a feedback varying, its buffer.
    pub block_index: Option<u32>,
    /// `GL_ATOMIC_COUNTER_BUFFER_INDEX`.
    pub counter_buffer_index: Option<u32>,
    /// `GL_OFFSET` in a buffer of the application's.
    pub offset: Option<u32>,
    /// `GL_ARRAY_STRIDE` there; 0 if it is no array.
    pub array_stride: Option<u32>,
    /// `GL_MATRIX_STRIDE` there; 0 if it is no matrix.
    pub matrix_stride: Option<u32>,
    /// `GL_IS_ROW_MAJOR`.
    pub is_row_major: bool,
    /// `GL_TOP_LEVEL_ARRAY_SIZE` of a buffer variable.
    pub top_level_array_size: Option<u32>,
    /// `GL_TOP_LEVEL_ARRAY_STRIDE` of a buffer variable.
    pub top_level_array_stride: Option<u32>,
    /// The unit of each element of a sampler or image, until `glUniform1i` changes it.
    pub initial_units: Vec<u32>,
    /// `GL_REFERENCED_BY_*`: the stages whose source names it.
    #[cfg_attr(feature = "json", serde(serialize_with = "super::json::stage_names"))]
    pub stages: Vec<Stage>,
    /// Where the code reads a uniform that is in no buffer of the application's. `None` in GLSL ES output.
    pub storage: Option<Storage>,
}

/// A block, or the atomic counters of one binding.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Buffer {
    /// Such as `Lights` or `Lights[1]`.
    pub name: String,
    /// `GL_BUFFER_BINDING`, until the application changes it.
    pub binding: u32,
    /// `GL_BUFFER_DATA_SIZE`, which counts one element of a runtime array.
    pub data_size: u32,
    /// `GL_ACTIVE_VARIABLES`: indices of uniforms, or of buffer variables.
    pub variables: Vec<u32>,
    /// `GL_REFERENCED_BY_*`.
    #[cfg_attr(feature = "json", serde(serialize_with = "super::json::stage_names"))]
    pub stages: Vec<Stage>,
    /// The descriptor that takes the buffer which is bound. `None` in GLSL ES output.
    pub storage: Option<Storage>,
}

/// A Vulkan descriptor, and for plain data a place in its buffer, which is then the default block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Storage {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// Which of the binding's descriptors. The elements of an array of samplers follow on from it.
    pub descriptor: u32,
    /// Bytes from the start of the buffer.
    pub offset: u32,
    /// Bytes between the elements of an array.
    pub array_stride: u32,
    /// Bytes between the columns of a matrix.
    pub matrix_stride: u32,
    /// The width in which each number is stored, 16 or 32; 0 for what is not numbers.
    pub bits: u32,
}

impl Program {
    /// Describes the program as OpenGL ES would. A variable is active if the source names it, and so is every member of a
    /// block that is not `packed`. It fails only if there would be over a million resources.
    pub fn opengl(&self) -> Result<ProgramInterface, Log> {
        let mut interface = ProgramInterface { feedback_mode: self.feedback_mode, ..ProgramInterface::default() };
        let budget = &mut Budget::default();
        let listed = uniforms::list(&self.modules, budget, &mut interface)
            .and_then(|()| buffers::list(&self.modules, budget, &mut interface))
            .and_then(|()| stage_io::list(self, budget, &mut interface));
        listed.map(|()| interface).ok_or_else(|| {
            let (mut log, name) = (Log::default(), self.modules.first().map_or("", |module| module.name()));
            let text = format!("OpenGL's view of this program passes the limit of {MOST_RESOURCES} resources");
            log.push(Message::new(Severity::Error, Code::Limit, Place::start_of(name), text));
            log
        })
    }
}

/// The variable that `name` means, and the element that it picks. The `[0]` of an array may be left out.
fn find<'v>(variables: &'v [Variable], name: &str) -> Option<(&'v Variable, u32)> {
    let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).and_then(|(array, digits)| {
        Some((array, digits.parse::<u32>().ok().filter(|element| element.to_string() == digits)?))
    });
    variables.iter().find_map(|variable| match (variable.name.strip_suffix("[0]"), indexed) {
        (array, _) if array.unwrap_or(&variable.name) == name => Some((variable, 0)),
        (Some(array), Some((stem, element))) if array == stem && element < variable.array_size => {
            Some((variable, element))
        }
        _ => None,
    })
}

impl ProgramInterface {
    /// As `glGetUniformLocation`.
    pub fn uniform_location(&self, name: &str) -> Option<u32> {
        let (uniform, element) = find(&self.uniforms, name)?;
        Some(uniform.location? + element)
    }

    /// The uniform that `glUniform*` sets through a location, and the element of it.
    pub fn uniform_at(&self, location: u32) -> Option<(&Variable, u32)> {
        let element_of = |it: &Variable| location.checked_sub(it.location?).filter(|&element| element < it.array_size);
        self.uniforms.iter().find_map(|uniform| Some((uniform, element_of(uniform)?)))
    }

    /// As `glGetAttribLocation`.
    pub fn input_location(&self, name: &str) -> Option<u32> {
        find(&self.inputs, name).and_then(stage_io::location_of_element)
    }

    /// As `glGetFragDataLocation`.
    pub fn output_location(&self, name: &str) -> Option<u32> {
        find(&self.outputs, name).and_then(stage_io::location_of_element)
    }
}
