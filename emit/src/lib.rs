//! Internal to glsl-compile, with no stable interface: the SPIR-V and text writers.
pub mod spirv;
pub mod text;
