//! Running `glsl-compile` and outside tools on files in a temporary folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub fn stage_of(path: impl AsRef<Path>) -> Option<glsl_compile::Stage> {
    glsl_compile::Stage::from_extension(path.as_ref().extension()?.to_str()?)
}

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

/// The name and text of each file in a folder of the repository, in order of name.
pub fn files_in(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(in_repository(folder)).unwrap().map(Result::unwrap);
    let mut files: Vec<_> =
        entries.map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap())).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files.sort_unstable();
    files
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
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes any folders that the name holds.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of all files at any depth, sorted.
    pub fn files(&self) -> Vec<String> {
        let (mut names, mut prefixes) = (Vec::new(), vec![String::new()]);
        while let Some(prefix) = prefixes.pop() {
            for entry in fs::read_dir(self.path(&prefix)).unwrap().map(Result::unwrap) {
                let name = format!("{prefix}{}", entry.file_name().display());
                if entry.path().is_dir() { prefixes.push(name + "/") } else { names.push(name) }
            }
        }
        names.sort_unstable();
        names
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// The exit status and standard error of `glsl-compile` with these space-separated arguments.
    pub fn outcome(&self, arguments: &str) -> (i32, String) {
        let output = self.glsl_compile(arguments.split_whitespace());
        (output.status.code().unwrap(), text(&output.stderr))
    }

    /// The standard output of a run of `glsl-compile` that must succeed.
    #[track_caller]
    pub fn stdout(&self, arguments: &str) -> Vec<u8> {
        succeeded(self.glsl_compile(arguments.split_whitespace())).stdout
    }

    pub fn run(&self, program: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        self.command(program).args(arguments).output().unwrap()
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
