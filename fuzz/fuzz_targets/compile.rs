//! The whole compile. The build has debug assertions, so the SSA is validated after every phase.
//! With `FUZZ_SPIRV_VAL=1`, every output must also pass `spirv-val`.

#![no_main]

use std::io::Write;
use std::process::{Command, Stdio};

use glsl_compile::Compiler;

fn validate(words: &[u32]) {
    let mut command = Command::new("spirv-val");
    let mut child = command.args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).spawn().expect("spirv-val");
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    child.stdin.take().unwrap().write_all(&bytes).unwrap();
    assert!(child.wait().unwrap().success(), "the SPIR-V is invalid");
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (sources, options) = glsl_compile_fuzz::read_input(data);
    let mut compiler = Compiler::new();
    let program = match compiler.build(&sources, &options) {
        Ok(program) => program,
        Err(log) => return assert!(log.has_errors() && !log.to_string().is_empty(), "a refusal must say why"),
    };
    for module in program.modules() {
        module.reflect();
        _ = compiler.text(module);
        if let Ok(words) = compiler.spirv(module)
            && std::env::var_os("FUZZ_SPIRV_VAL").is_some()
        {
            validate(&words);
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    glsl_compile_fuzz::mutate(data, size, max_size, seed)
});
