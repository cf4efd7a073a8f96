//! The kinds of test file. To add one, write a reader and give it a row in [`READERS`].

mod accuracy;
mod generated;
mod golden;
mod khronos;
mod linked;
mod parser_test;
mod requirements;
mod shader_test;

use std::io;
use std::path::{Path, PathBuf};

use base::{Scalar, Shape, Stage};

use crate::case::{Case, fail};

pub struct File<'f> {
    pub path: &'f Path,
    /// What the names of its cases start with.
    pub name: &'f str,
    pub text: &'f str,
}

#[derive(Default)]
pub struct Contents {
    pub cases: Vec<Case>,
    /// The other files whose cases are among these.
    pub imports: Vec<PathBuf>,
}

impl From<Case> for Contents {
    fn from(case: Case) -> Self {
        Self { cases: vec![case], imports: Vec::new() }
    }
}

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub line: usize,
    pub message: String,
}

fn malformed<T>(line: usize, message: impl Into<String>) -> Result<T, Malformed> {
    Err(Malformed { line, message: message.into() })
}

type Reader = fn(&File<'_>) -> Result<Contents, Malformed>;

/// By file extension.
const READERS: &[(&str, Reader)] = &[
    ("accuracy", accuracy::read),
    ("test", khronos::read),
    ("shader_test", shader_test::read),
    ("generated", generated::read),
    ("linked", linked::read),
];

/// A shader is a test if a comment says so.
fn read_shader(file: &File<'_>) -> Result<Contents, Malformed> {
    let case = parser_test::read(file).transpose().or_else(|| golden::read(file).transpose()).transpose()?;
    Ok(case.map(Contents::from).unwrap_or_default())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn reader(path: &Path) -> Option<Reader> {
    let by_extension = READERS.iter().find(|(extension, _)| has_extension(path, extension));
    by_extension.map(|&(_, reader)| reader).or(stage_of(path).map(|_| read_shader as Reader))
}

fn stage_of(path: &Path) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|stage| has_extension(path, stage.extension()))
}

/// Decodes as the compiler does. A test may be about line endings, so they stay, unless every one is a lone CR.
pub fn read_text(path: &Path) -> io::Result<String> {
    let text = base::decode(&std::fs::read(path)?).into_owned();
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// A line without its `#` comment, and without the space around it.
fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before).trim()
}

/// Reads a file that a test names. A device or a pipe might never end.
fn read_named(path: &Path) -> io::Result<String> {
    if path.metadata()?.is_file() { read_text(path) } else { Err(io::Error::other("it is not a file")) }
}

/// A file that is no test has no cases, and one that cannot be read has one that fails.
pub fn read(path: &Path, name: &str, arguments: &crate::cli::Arguments) -> Contents {
    if arguments.against.command.is_some() {
        return stage_of(path)
            .and_then(|stage| crate::against::case(path, name, stage))
            .map(Contents::from)
            .unwrap_or_default();
    }
    let Some(reader) = reader(path) else { return Contents::default() };
    let contents = read_text(path).map_err(|error| format!("{}: {error}", path.display())).and_then(|text| {
        let describe = |Malformed { line, message }| format!("{}:{line}: malformed test: {message}", path.display());
        reader(&File { path, name, text: &text }).map_err(describe)
    });
    contents.unwrap_or_else(|message| Case::new(name, move |_| fail(&message)).into())
}

/// Reads `text` as if it were the file `path`, for fuzzing. It gives the number of cases, or the line of the fault.
pub fn count_cases(path: &Path, text: &str) -> Result<usize, usize> {
    let contents = reader(path).map(|reader| reader(&File { path, name: "", text })).transpose();
    contents.map(|contents| contents.unwrap_or_default().cases.len()).map_err(|fault| fault.line)
}

/// The scalar, vector or matrix type that GLSL spells as `name`.
fn parse_shape(name: &str) -> Option<Shape> {
    let sizes = (1..=4).flat_map(|columns| (1..=4).map(move |rows| (columns, rows)));
    let shapes =
        sizes.flat_map(|(columns, rows)| Scalar::ALL.iter().map(move |&scalar| Shape { scalar, rows, columns }));
    let known = shapes.filter(|shape| shape.columns == 1 || shape.rows > 1 && shape.scalar.is_float());
    static NAMES: std::sync::OnceLock<Vec<(String, Shape)>> = std::sync::OnceLock::new();
    let names = NAMES.get_or_init(|| known.map(|shape| (shape.to_string(), shape)).collect());
    let name = ["2x2", "3x3", "4x4"].iter().fold(name, |name, square| match name.ends_with(square) {
        true => &name[..name.len() - 2],
        false => name,
    });
    names.iter().find(|(known, _)| known == name).map(|&(_, shape)| shape)
}
