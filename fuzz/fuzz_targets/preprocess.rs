//! The preprocessor, with an `#include` that always finds the last source of the input.

#![no_main]

use glsl_compile::{Compiler, Include, IncludeRequest};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut sources, options) = glsl_compile_fuzz::read_input(data);
    let last = data.rsplit(|&byte| byte == glsl_compile_fuzz::SEPARATOR).next().unwrap_or_default();
    let find = |request: &IncludeRequest<'_>| Ok(Include::new(request.path, last));
    let _ = Compiler::new().preprocess(&sources.remove(0).with_includes(&find), &options);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    glsl_compile_fuzz::mutate(data, size, max_size, seed)
});
