//! Running `glsl-compile` and outside tools on files in a temporary folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// Whether an outside program can run. If not, the test skips, or fails under `GLSL_COMPILE_REQUIRE_TOOLS=1`.
pub fn has_tool(name: &str) -> bool {
    let is_present = Command::new(name).arg("--version").output().is_ok();
    if !is_present {
        assert!(std::env::var("GLSL_COMPILE_REQUIRE_TOOLS").as_deref() != Ok("1"), "{name} is not installed");
        eprintln!("skipped: {name} is not installed");
    }
    is_present
}

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A temporary working folder.
pub struct Folder(TempDir);

impl Folder {
    /// With these files, by name and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run(&self, program: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        Command::new(program).args(arguments).current_dir(self.0.path()).output().unwrap()
    }

    pub fn glsl_compile(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        self.run(env!("CARGO_BIN_EXE_glsl-compile"), arguments)
    }
}

/// The output of a run that must have succeeded.
#[track_caller]
pub fn succeeded(output: Output) -> Output {
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
    output
}
