//! Internal to glsl-compile, with no stable interface: the SPIR-V and text writers.

mod layouts;
pub mod spirv;
pub mod text;
