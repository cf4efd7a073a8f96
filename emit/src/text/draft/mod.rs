//! The text of a shader while it is being written, and everything that can be spelled without looking at the body:
//! types, literals, temporaries and helper functions.

mod access;
mod helpers;
mod layout;
mod literal;
mod precision;
mod size_formula;
mod types;

use std::cell::Cell;
use std::fmt::{Display, Write};

use base::{Diagnostic, IdVec, Name, Precision, Span, Type, VectorType};
use nir::{Module, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::EsRules;
use super::expr::Expr;
use super::linked::Linked;
use super::names::Names;
use super::outline::Outlined;
use super::profile::Profile;
use super::requirements::Requirements;
use super::statement::{self, Statement};
use super::usage::Usage;
use crate::layouts::Layouts;
pub use access::{Access, Address, ByteBuffer};
pub use layout::{Cell as StorageCell, Field, Members, REGISTER};
pub use types::Home;
use types::Structs;

pub struct Draft<'m> {
    pub module: &'m Module,
    /// The module's body in parts, if it is to be written as several functions.
    pub outlined: Option<&'m Outlined>,
    pub linked: &'m Linked,
    pub profile: &'static Profile,
    pub usage: Usage,
    pub names: Names,
    /// The interface writer fills these in, and the walker follows them.
    pub accesses: IdVec<VariableId, Access>,
    /// The statements of the innermost open block.
    pub statements: Vec<Statement>,
    pub structs: Structs,
    /// What stands for each specialisation constant that has been declared, by its id.
    pub spec_constants: FxHashMap<u32, String>,
    pub spelled: Spelled,
    /// All false for any target but GLSL ES.
    pub es_rules: EsRules,
    /// The function that a `Relax` is written as, if it is to round.
    pub rounding_function: Option<Name>,
    /// While it is set, what is spelled must be one expression, with no temporary.
    pub is_spelling_in_full: bool,
    pub requirements: Requirements,
    pub layouts: Layouts,
    /// Helper functions and padding structs, by the name that they asked for.
    generated: FxHashMap<String, Name>,
    sections: Sections,
    /// What is being written, for a refusal.
    span: Span,
    refusal: Option<Diagnostic>,
}

/// What the text has used so far, where the heading may have to ask for it.
#[derive(Default)]
pub struct Spelled {
    pub half_floats: Cell<bool>,
    pub short_integers: Cell<bool>,
    pub highp: Cell<bool>,
    /// An infinity, a NaN or the largest finite number, which mean little where infinities are assumed away.
    pub extreme_floats: bool,
}

/// The text between the heading and the entry point, in its order.
#[derive(Default)]
struct Sections {
    helpers: String,
    /// Structs, and the specialisation constants that may size their arrays.
    types: String,
    globals: String,
    functions: String,
}

impl<'m> Draft<'m> {
    pub fn new(module: &'m Module, linked: &'m Linked, profile: &'static Profile) -> Self {
        Self {
            module,
            outlined: None,
            linked,
            profile,
            usage: Usage::of(module),
            names: Names::new(profile.names),
            accesses: IdVec::filled(Access::default(), module.variables.len()),
            statements: Vec::new(),
            structs: Structs::default(),
            spec_constants: FxHashMap::default(),
            spelled: Spelled::default(),
            es_rules: EsRules::default(),
            rounding_function: None,
            is_spelling_in_full: false,
            requirements: Requirements::default(),
            layouts: Layouts::default(),
            generated: FxHashMap::default(),
            sections: Sections::default(),
            span: Span::NONE,
            refusal: None,
        }
    }

    /// The whole text. `signature` is that of the entry point.
    pub fn finish(&self, heading: &[String], signature: &str) -> Result<String, Diagnostic> {
        self.check()?;
        let mut text = String::new();
        let Sections { helpers, types, globals, functions } = &self.sections;
        for section in [&heading.join("\n"), helpers, types, globals, functions] {
            let section = section.trim_end();
            text.extend([section, if section.is_empty() { "" } else { "\n\n" }]);
        }
        print_function(&mut text, signature, &self.statements);
        Ok(text)
    }

    /// Makes the statements so far the body of a function.
    pub fn finish_function(&mut self, signature: &str) {
        print_function(&mut self.sections.functions, signature, &std::mem::take(&mut self.statements));
        self.sections.functions.push('\n');
    }

    /// Reports the first construct that the target cannot express.
    #[cold]
    pub fn refuse(&mut self, construct: impl Display) {
        self.refusal.get_or_insert(self.profile.refusal(self.span, &construct));
    }

    /// Fails if anything has been refused.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// Says where a refusal from now on is.
    pub fn point_at(&mut self, span: Span) {
        if !span.is_none() {
            self.span = span;
        }
    }

    /// It also points refusals at the declaration, or for a builtin at its first use.
    pub fn for_each_variable(
        &mut self,
        is_wanted: impl Fn(&Variable) -> bool,
        mut visit: impl FnMut(&mut Self, VariableId),
    ) {
        for (id, variable) in self.module.variables.entries().filter(|(_, variable)| is_wanted(variable)) {
            self.usage.variables[id].first.into_iter().chain([variable.span]).for_each(|span| self.point_at(span));
            visit(self, id);
        }
    }

    /// Chooses the name by which the body knows a variable.
    pub fn name_variable(&mut self, id: VariableId, wanted: &str) -> Expr {
        self.accesses[id].root = Expr::untyped(self.names.claim(wanted));
        self.accesses[id].root.clone()
    }

    /// A new scope of names, for the members of a struct.
    pub fn member_scope(&self) -> Names {
        Names::new(self.profile.names)
    }

    /// Adds a declaration outside the entry point.
    pub fn global(&mut self, declaration: impl Display) {
        _ = writeln!(self.sections.globals, "{declaration};");
    }

    /// Adds a definition that later types may depend on.
    pub fn define_before_types(&mut self, definition: &str) {
        _ = writeln!(self.sections.types, "{definition}\n");
    }

    /// Adds a statement. It has no semicolon yet.
    pub fn line(&mut self, text: impl Into<String>) {
        self.statements.push(Statement::Line(text.into()));
    }

    /// Declares a local variable that stands in for one of the interface.
    pub fn declare_copy(&mut self, name: &Expr, ty: Type) {
        let ty = self.type_text(ty, Home::default());
        self.line(self.profile.syntax.variable(&name.text, &ty));
    }

    /// The declaration of a local, without a value.
    pub fn local(&self, name: &str, ty: VectorType, precision: Precision, is_constant: bool) -> String {
        let spell = || self.qualified_type_name(ty, precision).into();
        let syntax = self.profile.syntax;
        if is_constant { syntax.constant(name, &spell) } else { syntax.variable(name, &spell()) }
    }

    /// Evaluates `expr` now, into a new variable of at least this precision.
    pub fn temporary(&mut self, expr: &Expr, precision: Precision) -> Expr {
        let name = self.names.claim("");
        let precision = precision.max(Precision::Medium);
        self.line(format!("{} = {expr}", self.local(&name, expr.ty, precision, true)));
        Expr::name(name, expr.ty).at(Some(precision))
    }

    /// Declares a variable for an output argument.
    pub fn blank_temporary(&mut self, ty: VectorType) -> Expr {
        let name = self.names.claim("");
        self.line(self.local(&name, ty, Precision::High, false));
        Expr::name(name, ty).at(Some(Precision::High))
    }

    /// Something that stands for `expr` and may be repeated.
    pub fn repeatable(&mut self, expr: Expr) -> Expr {
        if expr.is_simple() { expr } else { self.temporary(&expr, expr.precision.unwrap_or(Precision::High)) }
    }
}

fn print_function(text: &mut String, signature: &str, body: &[Statement]) {
    _ = writeln!(text, "{signature} {{");
    statement::print(text, body, 1);
    text.push_str("}\n");
}
