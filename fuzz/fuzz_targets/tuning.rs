//! A tuning file, for the shader that is stored with one. Whichever expressions it names, each output must be written.

#![no_main]

use glsl_compile::tune::Tuning;
use glsl_compile::{Compiler, Options, OutputLanguage, Source, Stage};

const SHADER: &str = include_str!("../../tests/stored/version-1/tuned.frag");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(tuning) = Tuning::from_json("a.tuning", data) else { return };
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.tuning = Some(tuning.into());
    for &language in OutputLanguage::ALL {
        options.target.language = language;
        let program = match compiler.build(&[Source::new("tuned.frag", Stage::Fragment, SHADER)], &options) {
            Ok(program) => program,
            Err(log) => return assert!(log.messages().iter().any(|it| it.code == "stale-tuning"), "{log}"),
        };
        match language {
            OutputLanguage::Spirv => _ = compiler.spirv(&program.modules()[0]).unwrap(),
            _ => _ = compiler.text(&program.modules()[0]).unwrap(),
        }
    }
});
