//! The parser of the SSA text form. What is valid must print, and the printed text must parse to the same module.

#![no_main]

use glsl_compile::internal::nir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(module) = nir::text::parse(text)
        && nir::validate(&module).is_ok()
    {
        let printed = nir::text::print(&module);
        assert_eq!(nir::text::parse(&printed).map(|again| nir::text::print(&again)).as_ref(), Ok(&printed));
    }
});
