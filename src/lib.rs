//! A GLSL ES compiler that turns `mediump` into real 16-bit arithmetic.
