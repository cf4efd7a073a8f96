//! Golden tests: a shader with a `// flags:` line, and beside it a file for each output that is pinned.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{File, Malformed, malformed, read_text};
use crate::case::{Case, Context, Outcome, Pass, Stop, fail};

/// Holds the errors and warnings.
const MESSAGES: &str = "stderr";
const REFLECTION: &str = "reflect.json";
/// The extensions of expected files. Most are also values of `--emit`.
const KINDS: [&str; 9] = ["tree", "nir", "spvasm", "glsl", "hlsl", "msl", "wgsl", REFLECTION, MESSAGES];

struct Test {
    shader: PathBuf,
    flags: Vec<String>,
    /// The kind that `--emit` names among the flags.
    named_kind: Option<&'static str>,
}

/// `None` if the shader has no `// flags:` line.
pub fn read(file: &File<'_>) -> Result<Option<Case>, Malformed> {
    let find =
        |(number, line): (usize, &str)| Some((number, shlex::split(line.trim_start().strip_prefix("// flags:")?)));
    let Some((number, words)) = (1..).zip(file.text.lines()).find_map(find) else { return Ok(None) };
    let Some(words) = words else { return malformed(number, "a quotation mark is never closed") };
    let mut test = Test { shader: file.path.into(), flags: Vec::new(), named_kind: None };
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let kind = if word == "--emit" { words.next() } else { word.strip_prefix("--emit=").map(String::from) };
        match kind.map(|kind| KINDS.into_iter().find(|&known| known == kind || kind == "spirv" && known == "spvasm")) {
            None => test.flags.push(word),
            Some(None) => return malformed(number, format!("--emit takes one of {}", KINDS[..7].join(", "))),
            Some(kind) => test.named_kind = kind,
        }
    }
    Ok(Some(Case::new(file.name, move |context| test.run(context))))
}

impl Test {
    fn run(&self, context: &mut Context<'_>) -> Outcome {
        let is_pinned = |&kind: &&str| self.named_kind == Some(kind) || self.expected_path(kind).exists();
        let pinned: Vec<_> = KINDS.into_iter().filter(is_pinned).collect();
        match (pinned.is_empty(), context.arguments.bless) {
            (true, false) => return fail("it has no expected file; --bless writes them"),
            (true, true) => self.bless_new()?,
            (false, true) => pinned.iter().try_for_each(|kind| self.bless(kind, &self.output(kind)?))?,
            (false, false) => {
                let text: String = pinned.iter().map(|kind| self.difference(kind)).collect::<Result<_, _>>()?;
                if !text.is_empty() {
                    return fail(format!("the output has changed; --bless accepts it\n{text}"));
                }
            }
        }
        Ok(Pass::Complete)
    }

    fn expected_path(&self, kind: &str) -> PathBuf {
        self.shader.with_added_extension(kind)
    }

    /// A new test pins every output that it has.
    fn bless_new(&self) -> Result<(), Stop> {
        self.output(MESSAGES)?;
        let outputs = KINDS.into_iter().filter_map(|kind| Some((kind, self.output(kind).ok()?)));
        outputs.filter(|(_, text)| !text.is_empty()).try_for_each(|(kind, text)| self.bless(kind, &text))
    }

    fn bless(&self, kind: &str, text: &str) -> Result<(), Stop> {
        crate::output::save(&self.expected_path(kind), text).map_err(Stop::Fail)
    }

    /// Empty if the output is as expected.
    fn difference(&self, kind: &str) -> Result<String, Stop> {
        let (path, actual) = (self.expected_path(kind), self.output(kind)?);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let expected =
            read_text(&path).or_else(|error| fail(format!("cannot read {name}: {error}; --bless writes it")))?;
        let expected = expected.replace("\r\n", "\n");
        Ok(similar::TextDiff::from_lines(&expected, &actual).unified_diff().header(&name, "output").to_string())
    }

    /// Only the messages can come from a shader with errors.
    fn output(&self, kind: &str) -> Result<String, Stop> {
        let scratch = tempfile::tempdir().or_else(|error| fail(format!("cannot make a folder: {error}")))?;
        let mut arguments: Vec<OsString> = self.flags.iter().map(OsString::from).collect();
        match kind {
            MESSAGES => arguments.extend(["-o", "-"].map(OsString::from)),
            REFLECTION => arguments.extend(["--reflect".into(), "-".into(), "--out-dir".into(), scratch.path().into()]),
            _ => arguments.extend(["--emit", kind, "-o", "-"].map(OsString::from)),
        }
        arguments.push(self.shader.clone().into());
        let (mut out, mut err) = (Vec::new(), Vec::new());
        let status = glsl_compile::cli::run(arguments, &mut out, &mut err);
        // The expected text must not depend on where the checkout is.
        let folder = self.shader.parent().unwrap_or(Path::new("")).join("");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(&*folder.to_string_lossy(), "");
        match (kind, status) {
            (MESSAGES, 0 | 1) => Ok(text(&err)),
            (_, 0) => Ok(text(&out)),
            _ => fail(format!("there is no {kind} output:\n{}", text(&err))),
        }
    }
}
