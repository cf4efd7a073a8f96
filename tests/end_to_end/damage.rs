//! Shaders that break at 16 bits: the default code draws each one right, and the edits of its warnings cure its source.
//!
//! A shader in `tests/cases/damage` has the flags for `compare` on its `// inputs:` line. A vertex shader is drawn with
//! the fragment shader of its name.

use std::fs;

use crate::support::{Folder, in_repository, succeeded, text};

/// These look no different from harmless shaders, until their inputs are known.
const WITHOUT_WARNING: [&str; 6] = [
    "atlas-coordinate.frag",
    "clipping-plane.frag",
    "cone-scale-offset.frag",
    "edge-equation.frag",
    "squared-fog.frag",
    "sum-in-array.frag",
];
/// The percentage of pixels that may be off by over 8/255 in a right picture.
const CLEAN: f64 = 0.5;

struct Case {
    folder: Folder,
    name: String,
    files: String,
    inputs: String,
}

impl Case {
    fn all() -> Vec<Self> {
        let entries = fs::read_dir(in_repository("tests/cases/damage")).unwrap().map(Result::unwrap);
        let files: Vec<_> =
            entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect();
        let case = |(name, bytes): &(String, Vec<u8>)| {
            let inputs = text(bytes).lines().find_map(|line| line.strip_prefix("// inputs: "))?.to_string();
            let folder = Folder::with(&[]);
            files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
            let partner = name.strip_suffix(".vert").map_or_else(String::new, |stem| format!("{stem}.frag"));
            Some(Self { folder, name: name.clone(), files: format!("{name} {partner}"), inputs })
        };
        files.iter().filter_map(case).collect()
    }

    fn run(&self, arguments: &str) -> String {
        let output = succeeded(self.folder.glsl_compile(format!("{arguments} {}", self.files).split_whitespace()));
        text(&[output.stdout, output.stderr].concat())
    }

    fn percent_off(&self, flags: &str) -> f64 {
        let report = self.run(&format!("compare -j1 {} {flags}", self.inputs));
        let line = report.lines().find(|line| line.contains("off by over 8/255")).unwrap();
        line.split(['(', '%']).nth(1).unwrap().parse().unwrap()
    }
}

#[test]
fn the_default_code_draws_what_a_phone_would_not() {
    for case in Case::all() {
        assert!(case.percent_off("") > CLEAN, "{} shows no damage", case.name);
        assert!(case.percent_off("--lower-precision auto") <= CLEAN, "{}", case.name);
    }
}

#[test]
fn the_edits_of_the_warnings_cure_the_source() {
    for case in Case::all() {
        let warns = case.run("--check -Wall").contains("warning[");
        assert_eq!(warns, !WITHOUT_WARNING.contains(&case.name.as_str()), "{}", case.name);
        if warns {
            case.run("-Wall --fix");
            assert!(case.percent_off("") <= CLEAN, "{}", case.name);
        }
    }
}
