//! The interface of a stage: all that an application must know to build a pipeline around it and to feed it.
//!
//! These types are for reading. A release may add fields and variants to any of them.
//!
//! ```
//! use glsl_compile::{Compiler, Options, Source, Stage, reflect::ResourceKind};
//!
//! let text = "precision mediump float; uniform sampler2D image; uniform float gain[2]; varying vec2 uv;
//!             void main() { gl_FragColor = texture2D(image, uv) * gain[1]; }";
//! let program = Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, text)], &Options::default())?;
//! let reflection = program.modules()[0].reflect();
//!
//! assert_eq!(reflection.inputs[0].field.location, Some(0));
//! assert_eq!(reflection.find_data("gain[1]").unwrap().offset, 16);
//! assert_eq!(reflection.find_resource("image").unwrap().0.kind, ResourceKind::CombinedSampler);
//! # Ok::<(), glsl_compile::Log>(())
//! ```

#[cfg(feature = "json")]
pub(crate) mod json;

pub use base::{
    Dimension, ImageFormat, Interpolation, MemoryAccess, Opaque, OpaqueKind, Precision, Primitive, Sampling, Scalar,
    Shape, Spacing, StageLayout, SystemValue, Winding,
};
#[cfg(feature = "json")]
pub use json::to_json;
pub use nir::interface::{
    ArrayDimension, BufferPlace, Field, Reflection, Resource, ResourceKind, SpecConstant, StageVariable,
};
