//! Internal to glsl-compile, with no stable interface: precision inference and translation to SSA.
