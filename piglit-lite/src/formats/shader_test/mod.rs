//! piglit's `.shader_test` files: requirements, shaders, vertex data and a script.

mod commands;
mod script;
mod textures;
mod words;

use base::{Stage, Version};

use self::commands::Command;
use self::words::Words;
use super::requirements::{require_extension, require_limit, version_line, version_numbered};
use super::{Contents, File, Malformed, malformed, read_named, uncommented};
use crate::case::{Case, Context, Outcome, Pass, Stop, fail, skip};
use crate::compile::{Build, Source, Step};

const DEFAULT_SIZE: [u32; 2] = [250, 250];

/// The values of one attribute, for each vertex.
struct Column {
    name: String,
    width: usize,
    vertices: Vec<Vec<f64>>,
}

struct Test {
    version: Version,
    build: Build,
    size: [u32; 2],
    /// Why it cannot run here.
    obstacle: Option<Stop>,
    /// Parts of the names of drivers that are known to get this test wrong.
    faulty_drivers: Vec<String>,
    shaders: Vec<Source>,
    columns: Vec<Column>,
    /// With the line of each.
    script: Vec<(usize, Command)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Preamble,
    Require,
    Options,
    Shader,
    /// Names a file that holds the shader.
    ShaderFile,
    VertexData,
    Test,
    /// Nothing more is read until the next heading.
    Ignored,
}

pub fn read(file: &File<'_>) -> Result<Contents, Malformed> {
    let mut test = Test {
        version: Version::Es100,
        build: Build::default(),
        size: DEFAULT_SIZE,
        obstacle: None,
        faulty_drivers: Vec::new(),
        shaders: Vec::new(),
        columns: Vec::new(),
        script: Vec::new(),
    };
    let mut section = Section::Preamble;
    let mut is_foreign = false;
    for (number, line) in (1..).zip(file.text.lines()) {
        let content = uncommented(line);
        let read = match (section, test.shaders.last_mut()) {
            _ if line.starts_with('[') => test.start_section(content).map(|started| section = started),
            (Section::Shader, Some(shader)) => {
                shader.text.extend([line, "\n"]);
                Ok(())
            }
            _ if content.is_empty() => Ok(()),
            (Section::ShaderFile, Some(shader)) => read_named(&file.path.with_file_name(content))
                .map(|text| shader.text += &text)
                .map_err(|error| Stop::Fail(format!("cannot read {content}: {error}"))),
            (Section::Require, _) => test.require(&mut Words::new(content)),
            (Section::Options, _) => test.set_option(&mut Words::new(content)),
            (Section::VertexData, _) => test.add_vertex_data(content),
            (Section::Test, _) => commands::parse(content).map(|command| test.script.push((number, command))),
            _ => Ok(()),
        };
        match read {
            // What follows an unmet requirement may be in a dialect that is not known here.
            Err(_) if is_foreign => {}
            Err(Stop::Fail(message)) => return malformed(number, message),
            Ok(()) => {}
            Err(skipped) => {
                is_foreign = section != Section::Test;
                test.obstacle.get_or_insert(skipped);
            }
        }
    }
    if test.shaders.is_empty() && test.obstacle.is_none() {
        return malformed(file.text.lines().count().max(1), "the file has no shader section");
    }
    for shader in test.shaders.iter_mut().filter(|shader| !shader.text.contains("#version")) {
        shader.text.insert_str(0, &version_line(test.version));
    }
    Ok(Case::new(file.name, move |context| test.run(context)).into())
}

impl Test {
    fn start_section(&mut self, heading: &str) -> Result<Section, Stop> {
        let name = heading.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or("");
        let shader = name.split_once(" shader").and_then(|(stage, rest)| Some((Stage::from_name(stage)?, rest)));
        let (stage, text, section) = match (name, shader) {
            ("require", _) => return Ok(Section::Require),
            ("options", _) => return Ok(Section::Options),
            ("vertex data", _) => return Ok(Section::VertexData),
            ("test", _) => return Ok(Section::Test),
            (_, Some((stage, ""))) => (stage, String::new(), Section::Shader),
            (_, Some((stage, " file"))) => (stage, String::new(), Section::ShaderFile),
            (_, Some((Stage::Vertex, " passthrough"))) => {
                let keyword = if self.version == Version::Es100 { "attribute" } else { "in" };
                let text = format!("{keyword} vec4 piglit_vertex;\nvoid main() {{ gl_Position = piglit_vertex; }}\n");
                (Stage::Vertex, text, Section::Ignored)
            }
            (_, Some((_, " spirv" | " specializations"))) | ("vertex program" | "fragment program", _) => {
                return skip(format!("needs {heading}"));
            }
            _ => return fail(format!("{heading} is no section")),
        };
        self.shaders.push(Source { stage, text });
        Ok(section)
    }

    fn require(&mut self, words: &mut Words<'_>) -> Result<(), Stop> {
        if words.eat("GLSL ES") {
            let (holds, number) = (words.comparison()?, (words.float()? * 100.0).round());
            let known = |version: &Version| holds(version.number().into(), number);
            let exact = version_numbered(number as u32).filter(known);
            let Some(version) = exact.or(Version::ES.iter().copied().find(known)) else {
                return skip(format!("needs {}", words.line));
            };
            self.version = version;
        } else if words.eat("GL ES") {
            let (holds, number) = (words.comparison()?, (words.float()? * 10.0).round());
            if ![20.0, 30.0, 31.0, 32.0].into_iter().any(|context| holds(context, number)) {
                return skip(format!("needs {}", words.line));
            }
        } else if words.eat("GL") || words.eat("GLSL") {
            return skip(format!("needs desktop OpenGL: {}", words.line));
        } else if words.eat("SIZE") {
            self.size = words.extents()?;
        } else if words.eat("SSO ENABLED") {
            self.build.separable = true;
        } else if words.eat("GL_KHR_vulkan_glsl") {
            self.build.vulkan = true;
        } else if let Some(name) = words.line.strip_prefix("NOT DRIVER ") {
            self.faulty_drivers.push(name.trim().into());
            return Ok(());
        } else if words.eat("rlimit") {
            words.float()?;
        } else if words.eat("INT") || words.line.starts_with("GL_MAX_") {
            let (name, holds, bound) = (words.word()?, words.comparison()?, words.float()?);
            require_limit(name, |value| holds(value.into(), bound))?;
        } else if words.line.trim_start_matches('!').starts_with("GL_") {
            require_extension(words.word()?)?;
        } else {
            return fail(format!("`{}` is no requirement", words.line));
        }
        words.end()
    }

    /// Not in piglit: what the application asks of the compiler and linker.
    fn set_option(&mut self, words: &mut Words<'_>) -> Result<(), Stop> {
        let link = &mut self.build.link;
        match words.word()? {
            "robust" => self.build.robust = true,
            "attribute" => link.bind_attribute(words.word()?, words.count()?),
            "output" => link.bind_output(words.word()?, words.count()?, 0),
            "feedback" => {
                link.feedback_mode =
                    words.parsed("`interleaved` or `separate`", glsl_compile::FeedbackMode::from_name)?;
                link.feedback = std::iter::from_fn(|| words.word().ok()).map(String::from).collect();
            }
            other => return fail(format!("`{other}` is no option")),
        }
        words.end()
    }

    /// The first line names the columns as `name/type/count` or `name/storage/type`, and each later one is a vertex.
    fn add_vertex_data(&mut self, line: &str) -> Result<(), Stop> {
        if self.columns.is_empty() {
            for heading in line.split_whitespace() {
                let width = |text: &str| text.parse().ok().or(super::parse_shape(text).map(|shape| shape.rows.into()));
                let (name, Some(width @ 1..=4)) = (match heading.split('/').collect::<Vec<_>>()[..] {
                    [name, _, size] => (name, width(size)),
                    [_, _, _, _] => return skip("needs matrix columns in [vertex data]"),
                    _ => (heading, None),
                }) else {
                    return fail(format!("`{heading}` is not like `position/float/2`"));
                };
                self.columns.push(Column { name: name.into(), width, vertices: Vec::new() });
            }
            return Ok(());
        }
        let mut words = Words::new(line);
        for column in &mut self.columns {
            column.vertices.push((0..column.width).map(|_| words.float()).collect::<Result<_, _>>()?);
        }
        words.end()
    }

    fn run(&self, context: &mut Context<'_>) -> Outcome {
        if let Some(obstacle) = &self.obstacle {
            return Err(obstacle.clone());
        }
        let driver = context.backend.driver();
        if self.faulty_drivers.iter().any(|name| driver.contains(name)) {
            return skip(format!("the test lists a fault of {driver}"));
        }
        let programs = match self.build.separable {
            true => self.shaders.iter().map(|shader| vec![shader.clone()]).collect(),
            false => vec![self.shaders.clone()],
        };
        let should_fail = self.script.iter().any(|(_, command)| matches!(command, Command::Link { succeeds: false }));
        match (context.compiler.link(&programs, self.build.clone()), should_fail) {
            (Ok(linked), false) => context.execute(&linked, |session| script::run(self, session)),
            (Ok(_), true) => fail("expected a link error, but the program was accepted"),
            (Err(refusal), true) if refusal.step == Step::Link => Ok(Pass::Complete),
            (Err(refusal), _) => fail(refusal.to_string()),
        }
    }
}
