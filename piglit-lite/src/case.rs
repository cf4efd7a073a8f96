//! One test, what it may use, and how it ends.

use glsl_compile::Program;

use crate::backend::Backend;
use crate::cli::Arguments;
use crate::compile::Compiler;
use crate::session::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Complete,
    /// The program linked as it should, but its values were not checked.
    LinkOnly,
}

/// Why a test ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Fail(String),
    Skip(String),
}

impl Stop {
    /// Says where a failure happened.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        if let Self::Fail(message) = self { Self::Fail(format!("{place}: {message}")) } else { self }
    }
}

pub type Outcome = Result<Pass, Stop>;

pub fn fail<T>(message: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Fail(message.into()))
}

pub fn skip<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Skip(reason.into()))
}

/// What a worker keeps from one test to the next.
pub struct Context<'a> {
    pub arguments: &'a Arguments,
    pub compiler: Compiler<'a>,
    pub backend: Box<dyn Backend>,
}

impl Context<'_> {
    /// Runs `test` on a program, unless this run or its back end stops at linking.
    pub fn execute(&mut self, linked: &Program, test: impl FnOnce(&mut Session<'_>) -> Result<(), Stop>) -> Outcome {
        if self.arguments.link_only {
            return Ok(Pass::LinkOnly);
        }
        let stages = self.compiler.finish(linked)?;
        if !stages.iter().all(|stage| self.backend.runs(stage.reflection.stage)) {
            return Ok(Pass::LinkOnly);
        }
        let mut session = Session::new(&stages, &mut *self.backend)?;
        session.orientation = self.arguments.orientation;
        test(&mut session).map(|()| Pass::Complete)
    }
}

type Body = Box<dyn Fn(&mut Context<'_>) -> Outcome>;

pub struct Case {
    pub name: String,
    pub run: Body,
}

impl Case {
    pub fn new(name: impl Into<String>, run: impl Fn(&mut Context<'_>) -> Outcome + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }
}
