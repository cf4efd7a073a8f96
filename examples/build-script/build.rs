use std::path::Path;
use std::{env, fs};

use glsl_compile::{Compiler, Include, IncludeRequest, Options, Source, Stage};

const SHADERS: &str = "../cmake/shaders";

fn read(name: &str) -> Result<Vec<u8>, String> {
    println!("cargo::rerun-if-changed={SHADERS}/{name}");
    fs::read(Path::new(SHADERS).join(name)).map_err(|error| format!("{name}: {error}"))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let include = |request: &IncludeRequest| Ok(Include::new(request.path, read(request.path)?));
    let mut compiler = Compiler::new();
    for (name, stage) in [("sprite.vert", Stage::Vertex), ("sprite.frag", Stage::Fragment)] {
        let text = read(name)?;
        let source = Source::new(name, stage, &text).with_includes(&include);
        let program = compiler.build(&[source], &Options::default()).unwrap_or_else(|log| panic!("\n{log}"));
        for warning in program.log().messages() {
            println!("cargo::warning={warning}");
        }
        let bytes: Vec<u8> = compiler.spirv(&program.modules()[0])?.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{name}.spv")), bytes)?;
    }
    Ok(())
}
