//! A module as the bytes of an output file.

use super::args::{Args, Emit, WordFormat};
use crate::{Compiler, Log, Module};

/// `array` is the name that a C header defines.
pub fn bytes(
    compiler: &mut Compiler,
    module: &Module,
    kind: Emit,
    array: Option<&str>,
    args: &Args,
) -> Result<Vec<u8>, Log> {
    Ok(match kind {
        Emit::Spirv => spirv(&compiler.spirv(module)?, array, args),
        Emit::Spvasm => compiler.spirv_assembly(module)?.into(),
        Emit::Nir => module.ssa().to_string().into(),
        Emit::Glsl | Emit::Hlsl | Emit::Msl | Emit::Wgsl => compiler.text(module)?.into(),
        Emit::Tree => unreachable!("a tree is printed before there is a module"),
    })
}

fn spirv(words: &[u32], array: Option<&str>, args: &Args) -> Vec<u8> {
    let numbers = |per_line: usize, indent: &str| {
        let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
        words.chunks(per_line).map(|words| indent.to_owned() + &line(words)).collect::<Vec<_>>().join(",\n")
    };
    match (array, args.mfmt) {
        (Some(name), _) => {
            format!("#pragma once\n#include <stdint.h>\nconst uint32_t {name}[] = {{\n{}\n}};\n", numbers(8, "\t"))
                .into()
        }
        (_, Some(WordFormat::C)) => format!("{{{}}}\n", numbers(4, "")).into(),
        (_, Some(WordFormat::Num)) => format!("{}\n", numbers(4, "")).into(),
        _ => words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
    }
}
