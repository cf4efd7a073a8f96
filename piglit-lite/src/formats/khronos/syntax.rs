//! The grammar of a shader-library file.

use base::{Scalar, Shape, Stage, Version};

use super::tokens::{Token, Tokens};
use crate::formats::requirements::version_numbered;
use crate::formats::{Malformed, malformed, parse_shape};

const MOST_NESTED_GROUPS: usize = 64;

base::named_enum! {
    #[derive(Default)]
    pub enum Expectation {
        #[default]
        Pass = "pass",
        BuildSuccessful = "build_successful",
        CompileFail = "compile_fail",
        LinkFail = "link_fail",
        CompileOrLinkFail = "compile_or_link_fail",
        ValidationFail = "validation_fail",
    }
}

/// An input, output or uniform, with its numbers for each draw.
#[derive(Clone, Debug)]
pub struct Value {
    pub name: String,
    pub shape: Shape,
    pub draws: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, Default)]
pub struct Values {
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    pub uniforms: Vec<Value>,
}

#[derive(Clone, Debug)]
pub enum Requirement {
    /// Any one of the names, turned on in the stages.
    Extension {
        names: Vec<String>,
        stages: Vec<Stage>,
    },
    LimitAbove(String, i32),
    /// Something that this implementation is not.
    Unmet(String),
}

/// A shader before its `${...}` are filled in.
#[derive(Clone, Debug)]
pub struct Template {
    pub text: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub shaders: Vec<(Stage, Template)>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub struct Specification {
    /// With the names of its groups.
    pub name: String,
    pub version: Version,
    pub expectation: Expectation,
    pub values: Values,
    /// A shader to test as a vertex shader and again as a fragment shader.
    pub both: Option<Template>,
    pub program: Program,
    /// Separable programs, in place of the shaders of `program`.
    pub pipeline: Vec<Program>,
}

pub enum Item {
    Case(Box<Specification>),
    /// The cases of another file join the group `prefix`.
    Import {
        prefix: String,
        file: String,
        line: usize,
    },
}

pub fn parse(text: &str) -> Result<Vec<Item>, Malformed> {
    let (mut tokens, mut items, mut groups) = (Tokens::new(text)?, Vec::new(), Vec::new());
    let prefix = |groups: &[&str]| groups.iter().flat_map(|group| [group, "."]).collect::<String>();
    while tokens.peek() != &Token::End || !groups.is_empty() {
        if groups.len() < MOST_NESTED_GROUPS && tokens.eat("group")? {
            groups.push(tokens.word("the group's name")?);
            tokens.string()?;
        } else if tokens.eat("case")? {
            let name = prefix(&groups) + tokens.word("the case's name")?;
            items.push(Item::Case(Box::new(case(&mut tokens, name)?)));
        } else if tokens.eat("import")? {
            items.push(Item::Import { prefix: prefix(&groups), line: tokens.line(), file: tokens.string()? });
        } else if groups.pop().is_none() || !tokens.eat("end")? {
            return tokens.unexpected("`group`, `case`, `import` or the `end` of a group");
        }
    }
    Ok(items)
}

fn stage_named(word: &str) -> Option<Stage> {
    Stage::from_name(&word.replace('_', " ")).filter(|&stage| stage != Stage::Compute)
}

fn case(tokens: &mut Tokens<'_>, name: String) -> Result<Specification, Malformed> {
    let mut case = Specification {
        name,
        version: Version::Es100,
        expectation: Expectation::Pass,
        values: Values::default(),
        both: None,
        program: Program::default(),
        pipeline: Vec::new(),
    };
    let line = tokens.line();
    while !tokens.eat("end")? {
        if tokens.eat("desc")? {
            tokens.string()?;
        } else if tokens.eat("expect")? {
            case.expectation = tokens.parsed("a result, such as `compile_fail`", Expectation::from_name)?;
        } else if tokens.eat("version")? {
            let number = tokens.parsed("a version number", |word| word.parse().ok())?;
            match version_numbered(number).filter(|_| tokens.peek() == &Token::Word("es")) {
                Some(version) => case.version = version,
                None => case.program.requirements.push(Requirement::Unmet(format!("GLSL {number}, which is not ES"))),
            }
            tokens.eat("es")?;
        } else if tokens.eat("values")? {
            values(tokens, &mut case.values)?;
        } else if case.both.is_none() && tokens.eat("both")? {
            case.both = Some(template(tokens)?);
        } else if tokens.eat("pipeline_program")? {
            case.pipeline.push(pipeline_program(tokens)?);
        } else {
            program_part(tokens, &mut case.program)?;
        }
    }
    let forms = [case.both.is_some(), !case.program.shaders.is_empty(), !case.pipeline.is_empty()];
    if forms.into_iter().filter(|&is_used| is_used).count() != 1 {
        return malformed(line, "a case needs one of: `both`, shaders by stage, or pipeline programs");
    }
    Ok(case)
}

fn template(tokens: &mut Tokens<'_>) -> Result<Template, Malformed> {
    Ok(Template { line: tokens.line(), text: tokens.source()? })
}

fn pipeline_program(tokens: &mut Tokens<'_>) -> Result<Program, Malformed> {
    let (mut program, mut active) = (Program::default(), Vec::new());
    while !tokens.eat("end")? {
        if tokens.eat("active_stages")? {
            active = stages(tokens)?;
        } else {
            program_part(tokens, &mut program)?;
        }
    }
    if program.shaders.iter().any(|(stage, _)| !active.contains(stage)) {
        program.requirements.push(Requirement::Unmet("a pipeline that uses only part of a program".into()));
    }
    Ok(program)
}

fn program_part(tokens: &mut Tokens<'_>, program: &mut Program) -> Result<(), Malformed> {
    if tokens.eat("require")? {
        program.requirements.extend(requirement(tokens)?);
    } else {
        program.shaders.push((tokens.parsed("a part of a case, or `end`", stage_named)?, template(tokens)?));
    }
    Ok(())
}

fn stages(tokens: &mut Tokens<'_>) -> Result<Vec<Stage>, Malformed> {
    tokens.list(["{", ",", "}"], |tokens| tokens.parsed("a stage", stage_named))
}

fn requirement(tokens: &mut Tokens<'_>) -> Result<Option<Requirement>, Malformed> {
    Ok(Some(if tokens.eat("extension")? {
        let names = tokens.list(["{", "|", "}"], Tokens::string)?;
        Requirement::Extension { names, stages: if tokens.eat("in")? { stages(tokens)? } else { Stage::ALL.to_vec() } }
    } else if tokens.eat("limit")? {
        let name = tokens.string()?;
        tokens.expect(">")?;
        Requirement::LimitAbove(name, tokens.parsed("an integer", |word| word.parse().ok())?)
    } else if tokens.eat("only_glsl_es_100_support")? {
        Requirement::Unmet("a compiler that knows only GLSL ES 1.00".into())
    } else if tokens.eat("exactly_one_draw_buffer")? || tokens.eat("full_glsl_es_100_support")? {
        // Both hold: a 1.00 shader sees one draw buffer unless it asks for more.
        return Ok(None);
    } else {
        return tokens.unexpected("a requirement");
    }))
}

fn values(tokens: &mut Tokens<'_>, values: &mut Values) -> Result<(), Malformed> {
    tokens.expect("{")?;
    let mut draw_count = 1;
    while !tokens.eat("}")? {
        let lists = [("input", &mut values.inputs), ("output", &mut values.outputs), ("uniform", &mut values.uniforms)];
        let named = |word: &str| lists.into_iter().find(|(name, _)| *name == word).map(|(_, list)| list);
        let list = tokens.parsed("`input`, `output`, `uniform` or `}`", named)?;
        let shape = tokens.parsed("a type", parse_shape)?;
        let name = tokens.word("a name")?.into();
        tokens.expect("=")?;
        let draws = match tokens.peek() {
            Token::Word("[") => tokens.list(["[", "|", "]"], |tokens| element(tokens, shape))?,
            _ => vec![element(tokens, shape)?],
        };
        if draws.len() > 1 && draw_count > 1 && draws.len() != draw_count {
            return malformed(tokens.line(), format!("expected {draw_count} values, as earlier lists have"));
        }
        draw_count = draw_count.max(draws.len());
        tokens.expect(";")?;
        list.push(Value { name, shape, draws });
    }
    Ok(())
}

fn element(tokens: &mut Tokens<'_>, shape: Shape) -> Result<Vec<f64>, Malformed> {
    let scalar = |tokens: &mut Tokens<'_>| {
        let sign = if tokens.eat("-")? { -1.0 } else { 1.0 };
        tokens.parsed(&format!("a scalar of a {shape}"), |word| match shape.scalar {
            Scalar::Bool => word.parse::<bool>().ok().map(f64::from),
            scalar if scalar.is_float() => word.parse::<f64>().ok().map(|number| sign * number),
            _ => word.parse::<u32>().ok().map(|number| sign * f64::from(number)),
        })
    };
    if shape.is_scalar() {
        return Ok(vec![scalar(tokens)?]);
    }
    tokens.parsed(&format!("`{shape}`"), |word| parse_shape(word).filter(|&written| written == shape))?;
    let line = tokens.line();
    let numbers = tokens.list(["(", ",", ")"], scalar)?;
    if numbers.len() != shape.scalar_count() {
        return malformed(line, format!("a {shape} needs {} scalars", shape.scalar_count()));
    }
    Ok(numbers)
}
