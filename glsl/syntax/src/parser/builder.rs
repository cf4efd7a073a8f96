//! The grammar's actions for declarations and statements, and the stacks that its lists are built on.

use base::{Code, Diagnostic, Diagnostics, Language, Precision, Span, Type, feature, limits};
use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::Terminal;
use super::expression::Pending;
use crate::ast::*;
use crate::keywords::Word;

/// Where a list starts on its stack.
#[derive(Clone, Copy)]
pub struct Start(pub u32);

/// The levels in a statement.
pub type Depth = u32;

/// The lists of one kind that are under construction, innermost last.
pub struct Lists<'a, T>(ArenaVec<'a, T>);

impl<'a, T: Copy> Lists<'a, T> {
    fn new(arena: &'a Bump) -> Self {
        Self(ArenaVec::with_capacity_in(8, arena))
    }

    #[inline]
    pub fn end(&self) -> Start {
        Start(self.0.len() as u32)
    }

    #[inline]
    pub fn add(&mut self, item: T) -> Start {
        let at = self.end();
        self.0.push(item);
        at
    }

    #[inline]
    pub fn extend(&mut self, first: Start, item: T) -> Start {
        self.0.push(item);
        first
    }

    /// Removes the last item, if it belongs to the list at `first` and is `wanted`.
    #[inline]
    pub fn pop_if(&mut self, first: Start, wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        if self.0[first.0 as usize..].last().is_some_and(wanted) { self.0.pop() } else { None }
    }

    /// Moves the last list to the arena.
    #[inline]
    pub fn finish(&mut self, first: impl Into<Option<Start>>) -> &'a [T] {
        let Some(Start(first)) = first.into() else { return &[] };
        let list = self.0.bump().alloc_slice_copy(&self.0[first as usize..]);
        self.0.truncate(first as usize);
        list
    }

    fn finish_last(&mut self) -> &'a T {
        &self.finish(Start(self.end().0 - 1))[0]
    }
}

pub struct Builder<'a, 'p> {
    pub arena: &'a Bump,
    /// Indexed by symbol.
    pub words: &'p [Word],
    pub spellings: &'p [&'a str],
    pub diagnostics: Diagnostics,
    pub language: Language,
    permissive: bool,
    has_passed_limit: bool,
    /// The `{` of each block that is open.
    open_blocks: ArenaVec<'a, Span>,
    open_member_lists: u32,
    sites: u32,

    pub declarations: ArenaVec<'a, Declaration<'a>>,
    pub names: Lists<'a, Identifier>,
    pub members: Lists<'a, Variables<'a>>,
    pub arguments: Lists<'a, &'a Expr<'a>>,
    pub operators: Lists<'a, Pending<'a>>,
    pub dimensions: Lists<'a, Dimension<'a>>,
    declarators: Lists<'a, Declarator<'a>>,
    parameters: Lists<'a, Parameter<'a>>,
    qualifiers: Lists<'a, Qualifier<'a>>,
    layout_items: Lists<'a, LayoutItem<'a>>,
    statements: Lists<'a, Stmt<'a>>,
}

impl<'a, 'p> Builder<'a, 'p> {
    pub fn new(
        arena: &'a Bump,
        words: &'p [Word],
        spellings: &'p [&'a str],
        language: Language,
        permissive: bool,
    ) -> Self {
        Self {
            arena,
            words,
            spellings,
            diagnostics: Diagnostics::default(),
            language,
            permissive,
            has_passed_limit: false,
            open_blocks: ArenaVec::with_capacity_in(8, arena),
            open_member_lists: 0,
            sites: 0,
            declarations: ArenaVec::with_capacity_in(32, arena),
            names: Lists::new(arena),
            members: Lists::new(arena),
            arguments: Lists::new(arena),
            operators: Lists::new(arena),
            dimensions: Lists::new(arena),
            declarators: Lists::new(arena),
            parameters: Lists::new(arena),
            qualifiers: Lists::new(arena),
            layout_items: Lists::new(arena),
            statements: Lists::new(arena),
        }
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(Code::Syntax, span, message));
    }

    #[cold]
    pub fn pass_limit(&mut self, span: Span, what: &str, limit: u32) {
        if !std::mem::replace(&mut self.has_passed_limit, true) {
            let message = format!("{what} nested too deeply: the limit is {limit} levels");
            self.diagnostics.push(Diagnostic::error(Code::Limit, span, message));
        }
    }

    pub fn stray_semicolon(&mut self, semicolon: Terminal) {
        if self.language.has(feature::EXTRA_SEMICOLONS) {
            return;
        }
        let error =
            Diagnostic::error(Code::ExtraSemicolon, semicolon.span, "a `;` cannot stand alone outside a function");
        self.diagnostics.push(error.tolerated(self.permissive));
    }
}

/// Declarations.
impl<'a> Builder<'a, '_> {
    #[inline]
    fn next_site(&mut self) -> Site {
        self.sites += 1;
        Site(self.sites)
    }

    /// The qualifiers of a declaration of type `ty`.
    #[inline]
    fn qualifiers_for(&mut self, first: Option<Start>, ty: &TypeSpecifier<'a>) -> &'a [Qualifier<'a>] {
        let written = self.qualifiers.finish(first);
        if ty.says_32_bits { self.with_precision(written, ty.span) } else { written }
    }

    #[cold]
    fn with_precision(&self, written: &'a [Qualifier<'a>], span: Span) -> &'a [Qualifier<'a>] {
        if written.iter().any(|qualifier| matches!(qualifier.kind, QualifierKind::Precision(_))) {
            return written;
        }
        let highp = Qualifier { kind: QualifierKind::Precision(Precision::High), span };
        self.arena.alloc_slice_copy(&[written, &[highp]].concat())
    }

    fn variables(&mut self, qualifiers: Option<Start>, ty: &'a TypeSpecifier<'a>, first: Start) -> Variables<'a> {
        Variables { qualifiers: self.qualifiers_for(qualifiers, ty), ty, declarators: self.declarators.finish(first) }
    }

    pub fn declare(&mut self, qualifiers: Option<Start>, ty: &'a TypeSpecifier<'a>, first: Start) -> Declaration<'a> {
        Declaration::Variables(self.arena.alloc(self.variables(qualifiers, ty, first)))
    }

    pub fn declare_nothing(&mut self, qualifiers: Option<Start>, ty: &'a TypeSpecifier<'a>) -> Declaration<'a> {
        self.declare(qualifiers, ty, self.declarators.end())
    }

    pub fn declarator(&mut self, name: Terminal, dimensions: Option<Start>, value: Option<&'a Expr<'a>>) -> Start {
        let dimensions = self.dimensions.finish(dimensions);
        let site = self.next_site();
        self.declarators.add(Declarator { site, name: name.identifier(), dimensions, initializer: value })
    }

    pub fn dimension(&mut self, open: Terminal, size: Option<&'a Expr<'a>>, close: Terminal) -> Start {
        self.dimensions.add(Dimension { size, span: open.span.union(close.span) })
    }

    pub fn default_precision(
        &mut self,
        keyword: Terminal,
        word: Terminal,
        ty: &'a TypeSpecifier<'a>,
    ) -> Declaration<'a> {
        let Word::Precision(precision) = self.words[word.index()] else { unreachable!("the class follows the word") };
        let span = keyword.span.union(ty.span);
        Declaration::DefaultPrecision(self.arena.alloc(DefaultPrecision {
            site: self.next_site(),
            precision,
            ty,
            span,
        }))
    }

    pub fn block(
        &mut self,
        qualifiers: Start,
        name: Terminal,
        members: Start,
        instance: Option<Start>,
    ) -> Declaration<'a> {
        Declaration::Block(self.arena.alloc(Block {
            qualifiers: self.qualifiers.finish(qualifiers),
            name: name.identifier(),
            members: self.members.finish(members),
            instance: self.declarators.finish(instance).first().copied(),
        }))
    }

    pub fn requalify(&mut self, qualifiers: Start, names: Option<Start>) -> Declaration<'a> {
        let (qualifiers, names) = (self.qualifiers.finish(qualifiers), self.names.finish(names));
        Declaration::Requalify(self.arena.alloc(Requalify { qualifiers, names }))
    }

    pub fn prototype(
        &mut self,
        qualifiers: Option<Start>,
        result: &'a TypeSpecifier<'a>,
        name: Terminal,
        parameters: Option<Start>,
    ) -> &'a mut Function<'a> {
        let is_void = |name: &TypeName<'_>| matches!(name, TypeName::Builtin(Type::Void));
        let parameters = match self.parameters.finish(parameters) {
            [Parameter { qualifiers: [], name: None, ty: TypeSpecifier { name, dimensions: [], .. }, .. }]
                if is_void(name) =>
            {
                &[]
            }
            parameters => parameters,
        };
        let qualifiers = self.qualifiers_for(qualifiers, result);
        self.arena.alloc(Function {
            site: self.next_site(),
            qualifiers,
            result,
            name: name.identifier(),
            parameters,
            body: None,
        })
    }

    pub fn define_function(&mut self, function: &'a mut Function<'a>, (first, _): (Start, Depth)) {
        function.body = Some(self.close_block(first).0);
        self.declarations.push(Declaration::Function(function));
    }

    pub fn parameter(
        &mut self,
        qualifiers: Option<Start>,
        ty: &'a TypeSpecifier<'a>,
        name: Option<Terminal>,
        dimensions: Option<Start>,
    ) -> Start {
        let (qualifiers, dimensions) = (self.qualifiers_for(qualifiers, ty), self.dimensions.finish(dimensions));
        let site = self.next_site();
        self.parameters.add(Parameter { site, qualifiers, ty, name: name.map(Terminal::identifier), dimensions })
    }

    pub fn open_members(&mut self, brace: Terminal) {
        self.open_member_lists += 1;
        if self.open_member_lists > limits::TYPE_DEPTH {
            self.pass_limit(brace.span, "structs are", limits::TYPE_DEPTH);
        }
    }

    pub fn close_members(&mut self, first: Start) -> Start {
        self.open_member_lists -= 1;
        first
    }

    pub fn member(&mut self, qualifiers: Option<Start>, ty: &'a TypeSpecifier<'a>, first: Start) -> Start {
        let member = self.variables(qualifiers, ty, first);
        self.members.add(member)
    }

    pub fn qualifier(&mut self, word: Terminal) -> Start {
        let kind = match self.words[word.index()] {
            Word::Qualifier(word) => QualifierKind::Word(word),
            Word::Precision(precision) => QualifierKind::Precision(precision),
            _ => unreachable!("the class follows the word"),
        };
        self.qualifiers.add(Qualifier { kind, span: word.span })
    }

    pub fn layout(&mut self, keyword: Terminal, items: Start, close: Terminal) -> Start {
        let kind = QualifierKind::Layout(self.layout_items.finish(items));
        self.qualifiers.add(Qualifier { kind, span: keyword.span.union(close.span) })
    }

    pub fn layout_item(&mut self, name: Terminal, value: Option<&'a Expr<'a>>) -> Start {
        self.layout_items.add(LayoutItem { name: name.identifier(), value })
    }

    #[inline]
    pub fn type_specifier(
        &mut self,
        name: TypeName<'a>,
        span: Span,
        dimensions: &'a [Dimension<'a>],
    ) -> &'a mut TypeSpecifier<'a> {
        let span = dimensions.last().map_or(span, |last| span.union(last.span));
        self.arena.alloc(TypeSpecifier { name, dimensions, span, says_32_bits: false })
    }

    pub fn keyword_type(&mut self, word: Terminal, dimensions: Option<Start>) -> &'a TypeSpecifier<'a> {
        let meaning = self.words[word.index()];
        let (Word::Type(ty) | Word::Type32(ty)) = meaning else { unreachable!("the class follows the word") };
        let dimensions = self.dimensions.finish(dimensions);
        let specifier = self.type_specifier(TypeName::Builtin(ty), word.span, dimensions);
        specifier.says_32_bits = matches!(meaning, Word::Type32(_));
        specifier
    }

    pub fn named_type(&mut self, name: Terminal, dimensions: Option<Start>) -> &'a TypeSpecifier<'a> {
        let dimensions = self.dimensions.finish(dimensions);
        self.type_specifier(TypeName::Named(name.identifier()), name.span, dimensions)
    }

    pub fn struct_type(
        &mut self,
        keyword: Terminal,
        name: Option<Terminal>,
        members: Start,
        dimensions: Option<Start>,
    ) -> &'a TypeSpecifier<'a> {
        let definition = Struct { name: name.map(Terminal::identifier), members: self.members.finish(members) };
        let span = keyword.span.union(name.unwrap_or(keyword).span);
        let dimensions = self.dimensions.finish(dimensions);
        self.type_specifier(TypeName::Struct(self.arena.alloc(definition)), span, dimensions)
    }
}

/// Statements.
impl<'a> Builder<'a, '_> {
    #[inline]
    pub fn statement(&mut self, kind: StmtKind<'a>, span: Span) -> Depth {
        self.statements.add(Stmt { kind, span });
        0
    }

    fn enclosing(&mut self, kind: StmtKind<'a>, span: Span, inner: Depth) -> Depth {
        if inner >= limits::STATEMENT_DEPTH {
            self.pass_limit(span, "statements are", limits::STATEMENT_DEPTH);
        }
        self.statement(kind, span);
        inner + 1
    }

    pub fn declaration_statement(&mut self, declaration: Declaration<'a>) -> Depth {
        let first = |qualifiers: &[Qualifier<'_>], next: Span| qualifiers.first().map_or(next, |first| first.span);
        let span = match declaration {
            Declaration::Variables(variables) => first(variables.qualifiers, variables.ty.span),
            Declaration::Function(function) => first(function.qualifiers, function.result.span),
            Declaration::Block(block) => first(block.qualifiers, block.name.span),
            Declaration::DefaultPrecision(default) => default.span,
            Declaration::Requalify(requalify) => first(requalify.qualifiers, Span::NONE),
        };
        self.statement(StmtKind::Declaration(declaration), span)
    }

    /// `discard`, or another keyword that parses as it does.
    pub fn discard(&mut self, keyword: Terminal) -> Depth {
        let kind = if self.spellings[keyword.index()] == "demote" { StmtKind::Demote } else { StmtKind::Discard };
        self.statement(kind, keyword.span)
    }

    /// Those before a branch or loop are only hints, and are dropped.
    pub fn attributes(&mut self, open: Terminal) {
        if !self.language.has(feature::CONTROL_FLOW_ATTRIBUTES) {
            let error = Diagnostic::error(Code::Unavailable, open.span, "a statement cannot have attributes here");
            self.diagnostics.push(error.with_help(feature::CONTROL_FLOW_ATTRIBUTES.way_to(self.language.version)));
        }
    }

    pub fn open_block(&mut self, brace: Terminal) -> (Start, Depth) {
        self.open_blocks.push(brace.span);
        (self.statements.end(), 0)
    }

    fn close_block(&mut self, first: Start) -> (&'a [Stmt<'a>], Span) {
        (self.statements.finish(first), self.open_blocks.pop().unwrap_or_default())
    }

    pub fn block_statement(&mut self, (first, depth): (Start, Depth)) -> Depth {
        let (body, brace) = self.close_block(first);
        self.enclosing(StmtKind::Block(body), brace, depth)
    }

    pub fn switch(&mut self, keyword: Terminal, selector: &'a Expr<'a>, (first, depth): (Start, Depth)) -> Depth {
        let (body, _) = self.close_block(first);
        self.enclosing(StmtKind::Switch(self.arena.alloc(Switch { selector, body })), keyword.span, depth)
    }

    pub fn do_while(&mut self, keyword: Terminal, depth: Depth, condition: &'a Expr<'a>) -> Depth {
        let body = self.statements.finish_last();
        self.enclosing(StmtKind::DoWhile(body, condition), keyword.span, depth)
    }

    pub fn if_statement(
        &mut self,
        keyword: Terminal,
        condition: &'a Expr<'a>,
        then: Depth,
        other: Option<Depth>,
    ) -> Depth {
        let depth = then.max(other.unwrap_or(0));
        let otherwise = other.map(|_| self.statements.finish_last());
        let statement = If { condition, then: self.statements.finish_last(), otherwise };
        self.enclosing(StmtKind::If(self.arena.alloc(statement)), keyword.span, depth)
    }

    /// A `while` or a `for`.
    pub fn repeat(
        &mut self,
        keyword: Terminal,
        condition: Option<&'a Condition<'a>>,
        step: Option<&'a Expr<'a>>,
        depth: Depth,
    ) -> Depth {
        let body = self.statements.finish_last();
        let initializer = (keyword.class == super::Class::For).then(|| self.statements.finish_last());
        let statement = Loop { initializer, condition: condition.copied(), step, body };
        self.enclosing(StmtKind::Loop(self.arena.alloc(statement)), keyword.span, depth)
    }

    pub fn declaring_condition(
        &mut self,
        qualifiers: Option<Start>,
        ty: &'a TypeSpecifier<'a>,
        name: Terminal,
        value: &'a Expr<'a>,
    ) -> &'a Condition<'a> {
        let first = self.declarator(name, None, Some(value));
        self.arena.alloc(Condition::Declaration(self.arena.alloc(self.variables(qualifiers, ty, first))))
    }
}
