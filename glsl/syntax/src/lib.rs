//! Internal to glsl-compile, with no stable interface: the preprocessor and parser.
