//! The regression runner of glsl-compile.
