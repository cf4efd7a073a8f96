//! The readers of piglit-lite. The first line of an input is the file's extension.

#![no_main]

use std::path::Path;

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Some((extension, text)) =
        input.split_once('\n').filter(|(it, _)| it.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
    {
        let _ = piglit_lite::count_cases(Path::new(&format!("fuzzed.{extension}")), text);
    }
});
