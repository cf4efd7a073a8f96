//! Finds each list of declarators, and the tokens that an edit to it would touch.

use std::ops::Range;

use base::{Diagnostics, Precision, SourceMap, Span, with_stack};
use bumpalo::Bump;

use super::spots::{Anchor, Tracer};
use crate::Preprocessed;
use crate::ast::*;

/// Declarations that share their qualifiers and type. A parameter, a function's result and a `precision` statement are
/// each a list of one.
#[derive(Clone, Debug)]
pub struct List {
    pub first: Site,
    pub later: Vec<LaterDeclarator>,
    pub is_qualified: bool,
    /// The precision qualifier, or else the gap before the type.
    pub qualifier: Anchor,
    /// `None` if the list cannot be split into statements.
    pub prefix: Option<Prefix>,
}

#[derive(Clone, Debug)]
pub struct LaterDeclarator {
    pub site: Site,
    pub comma: Anchor,
    /// The gap before the name, if no macro has a part in it or in the comma.
    pub name: Option<Anchor>,
}

/// What stands before the first name, to start another statement with.
#[derive(Clone, Debug)]
pub struct Prefix {
    written: String,
    /// Each with a space after it.
    other_qualifiers: String,
    ty: String,
}

impl List {
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        std::iter::once(self.first).chain(self.later.iter().map(|later| later.site))
    }
}

impl Prefix {
    /// With this qualifier, or else as it is.
    pub fn with(&self, precision: Option<Precision>) -> String {
        let Self { written, other_qualifiers, ty } = self;
        precision.map_or_else(|| written.clone(), |precision| format!("{other_qualifiers}{precision} {ty}"))
    }
}

pub fn read(input: &Preprocessed<'_>, sources: &SourceMap, tracer: &Tracer<'_>) -> Vec<List> {
    let mut numbered = input.clone();
    (1..).zip(&mut numbered.tokens).for_each(|(start, token)| token.span = Span { start, end: start + 1 });
    let (arena, mut reader) = (Bump::new(), Reader { tracer, lists: Vec::new() });
    let unit = crate::parse_preprocessed(&arena, &numbered, true, sources, &mut Diagnostics::default());
    for &declaration in unit.map_or(&[][..], |unit| unit.declarations) {
        reader.declaration(declaration, true);
    }
    reader.lists
}

/// The indices that a span of the numbered tokens stands for.
fn tokens(span: Span) -> Range<usize> {
    span.start as usize - 1..span.end as usize - 1
}

fn is_precision(qualifier: &Qualifier<'_>) -> bool {
    matches!(qualifier.kind, QualifierKind::Precision(_))
}

struct Reader<'r> {
    tracer: &'r Tracer<'r>,
    lists: Vec<List>,
}

impl Reader<'_> {
    /// `may_split` is false where the grammar has room for one statement only.
    fn declaration(&mut self, declaration: Declaration<'_>, may_split: bool) {
        match declaration {
            Declaration::Variables(variables) => self.variables(variables, may_split),
            Declaration::Block(block) => block.members.iter().for_each(|line| self.variables(line, true)),
            Declaration::Function(function) => {
                self.struct_members(function.result);
                self.add(function.site, function.qualifiers, function.result);
                for parameter in function.parameters {
                    self.add(parameter.site, parameter.qualifiers, parameter.ty);
                }
                self.statements(function.body.unwrap_or_default());
            }
            Declaration::DefaultPrecision(statement) => {
                let word = tokens(statement.span).start + 1;
                let qualifier = self.tracer.over(word, word..tokens(statement.ty.span).end);
                let later = Vec::new();
                self.lists.push(List { first: statement.site, later, is_qualified: true, qualifier, prefix: None });
            }
            Declaration::Requalify(_) => {}
        }
    }

    fn statements(&mut self, statements: &[Stmt<'_>]) {
        statements.iter().for_each(|statement| self.statement(statement, true));
    }

    fn statement(&mut self, statement: &Stmt<'_>, may_split: bool) {
        with_stack(|| match statement.kind {
            StmtKind::Declaration(declaration) => self.declaration(declaration, may_split),
            StmtKind::Block(body) | StmtKind::Switch(&Switch { body, .. }) => self.statements(body),
            StmtKind::If(branch) => {
                branch.otherwise.into_iter().chain([branch.then]).for_each(|arm| self.statement(arm, false));
            }
            StmtKind::Loop(repeat) => {
                repeat.initializer.into_iter().chain([repeat.body]).for_each(|part| self.statement(part, false));
            }
            StmtKind::DoWhile(body, _) => self.statement(body, false),
            _ => {}
        });
    }

    fn struct_members(&mut self, ty: &TypeSpecifier<'_>) {
        if let TypeName::Struct(definition) = ty.name {
            with_stack(|| definition.members.iter().for_each(|line| self.variables(line, true)));
        }
    }

    fn variables(&mut self, variables: &Variables<'_>, may_split: bool) {
        let Variables { qualifiers, ty, declarators } = *variables;
        if let TypeName::Struct(_) = ty.name {
            return self.struct_members(ty);
        }
        let (tracer, [first, later @ ..]) = (self.tracer, declarators) else { return };
        let list = self.add(first.site, qualifiers, ty);
        let Some(last) = later.last() else { return };
        list.later.extend(later.iter().map(|declarator| {
            let name = tokens(declarator.name.span).start;
            LaterDeclarator {
                site: declarator.site,
                comma: tracer.over(name - 1, 0..0),
                name: (tracer.is_plain(name - 1) && tracer.is_plain(name)).then(|| tracer.before(name, 0..0)),
            }
        }));
        let prefix = prefix_tokens(qualifiers, ty);
        // Under other macros, the type or the neighbours may not be these.
        if may_split && !tracer.has_directive_between(prefix.start, tokens(last.name.span).start) {
            let others = qualifiers.iter().filter(|qualifier| !is_precision(qualifier));
            let others = others.map(|qualifier| Some(tracer.spell(tokens(qualifier.span))? + " ")).collect();
            if let (Some(written), Some(other_qualifiers), Some(ty)) =
                (tracer.spell(prefix), others, tracer.spell(tokens(ty.span)))
            {
                list.prefix = Some(Prefix { written, other_qualifiers, ty });
            }
        }
    }

    fn add(&mut self, first: Site, qualifiers: &[Qualifier<'_>], ty: &TypeSpecifier<'_>) -> &mut List {
        let (written, prefix) = (qualifiers.iter().find(|it| is_precision(it)), prefix_tokens(qualifiers, ty));
        let qualifier = match written {
            // The parser's own `highp`, for a type that says how wide it is.
            Some(written) if written.span == ty.span => Anchor::default(),
            Some(written) => self.tracer.over(tokens(written.span).start, prefix),
            None => self.tracer.before(tokens(ty.span).start, prefix),
        };
        self.lists.push_mut(List { first, later: Vec::new(), is_qualified: written.is_some(), qualifier, prefix: None })
    }
}

fn prefix_tokens(qualifiers: &[Qualifier<'_>], ty: &TypeSpecifier<'_>) -> Range<usize> {
    tokens(qualifiers.first().map_or(ty.span, |first| first.span.union(ty.span)))
}
