//! Statements. SSA has no `return` and no `switch`, so leaving either sets a flag that guards what follows.

use base::{Alu, Arithmetic, Span, with_stack};
use glsl::tree::{Expr, FunctionId, If, Inferred, Loop, Stmt};
use nir::{Local, Op};
use smallvec::SmallVec;

use super::{Outcome, Translator, else_if};

/// Past this depth, what follows an early exit is guarded by a flag and no longer nested, so depth stays bounded.
pub(super) const MOST_FOLDED_DEPTH: usize = 32;

/// A function that is being inlined.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub id: FunctionId,
    /// The first of the locals that hold its result.
    pub result: Local,
    /// The flag that its `return` sets.
    pub returned: Local,
}

/// What `break`, `continue` and `return` mean at this point of one function.
#[derive(Clone, Default)]
pub(super) struct Exits<'a> {
    pub function: Option<Callee>,
    /// The innermost loop that is not unrolled.
    pub repeat: Option<&'a Loop<'a>>,
    /// The flags of the constructs inside that loop, or of the function if there is no loop; innermost last.
    pub flags: SmallVec<[Local; 2]>,
    /// Whether a `switch` is nearer than any loop.
    pub is_in_switch: bool,
}

impl Exits<'_> {
    pub fn of_function(id: FunctionId, result: Local, returned: Local) -> Self {
        Self {
            function: Some(Callee { id, result, returned }),
            flags: SmallVec::from_slice(&[returned]),
            ..Self::default()
        }
    }
}

/// Whether control never runs off the end of these statements.
pub(super) fn ends_in_exit(mut statements: &[Stmt<'_>]) -> bool {
    loop {
        match statements.last() {
            Some(Stmt::Block(inner)) => statements = inner,
            last => return matches!(last, Some(Stmt::Return(_) | Stmt::Break | Stmt::Continue | Stmt::Discard(_))),
        }
    }
}

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn statements(&mut self, statements: &[Stmt<'a>]) -> Outcome<()> {
        let hoisted_before = self.hoisted.len();
        let mut is_guarded = false;
        for (at, statement) in statements.iter().enumerate() {
            if !self.builder.is_reachable() {
                break;
            }
            if let Some(has_left) = self.exits.flags.last().map(|&flag| self.builder.get(flag)) {
                match self.builder.known_condition(has_left) {
                    Some(true) => break,
                    Some(false) => {}
                    None => self.guard(&statements[at..], std::mem::replace(&mut is_guarded, true))?,
                }
            }
            match statement {
                Stmt::If(branch) if else_if::is_long(branch) => self.long_chain(branch)?,
                Stmt::If(branch) if let Some(staying) = self.staying_arm(branch) => {
                    self.branch_with_rest(branch, staying, &statements[at + 1..])?;
                    break;
                }
                _ => self.statement(statement)?,
            }
        }
        if is_guarded {
            self.end_guard()?;
        }
        self.hoisted.truncate(hoisted_before);
        Ok(())
    }

    /// Opens a branch that runs only if nothing has left, after closing the one before it.
    fn guard(&mut self, rest: &[Stmt<'a>], is_guarded: bool) -> Outcome<()> {
        if is_guarded {
            self.end_guard()?;
        } else {
            self.hoist(rest)?;
        }
        let span = self.span();
        self.at_span(span, Inferred::NONE);
        let has_left = self.builder.get(self.exits.flags[self.exits.flags.len() - 1]);
        let stays = self.builder.alu(Alu::Not, &[has_left]);
        self.begin_if(stays, span)?;
        self.set_flags(false);
        Ok(())
    }

    fn end_guard(&mut self) -> Outcome<()> {
        self.builder.begin_else();
        self.end_if(self.span())
    }

    /// Declares the variables of `statements` now, since their declarations will be inside a branch.
    pub(super) fn hoist(&mut self, statements: &[Stmt<'a>]) -> Outcome<()> {
        for statement in statements {
            if let Stmt::Declare(id, _) = *statement
                && !self.hoisted.contains(&id)
            {
                self.declare(id, None)?;
                self.hoisted.insert(id);
            }
        }
        Ok(())
    }

    pub(super) fn new_flag(&mut self) -> Local {
        let unset = self.builder.boolean(false);
        self.builder.new_local(unset)
    }

    pub(super) fn set_flag(&mut self, flag: Local, truth: bool) {
        let truth = self.builder.boolean(truth);
        self.builder.set(flag, truth);
    }

    pub(super) fn set_flags(&mut self, truth: bool) {
        let truth = self.builder.boolean(truth);
        self.exits.flags.iter().for_each(|&flag| self.builder.set(flag, truth));
    }

    /// If one arm always leaves by a flag, the other one, into which the rest of the block can go without a guard.
    fn staying_arm(&self, branch: &If<'a>) -> Option<bool> {
        let sets_flag = |arm: &[Stmt<'a>]| match arm {
            [.., Stmt::Block([.., last])] | [.., last] => match last {
                Stmt::Return(_) => self.exits.repeat.is_none(),
                Stmt::Break => self.exits.is_in_switch,
                _ => false,
            },
            [] => false,
        };
        let staying =
            [false, true].into_iter().find(|&arm| sets_flag(if arm { branch.otherwise } else { branch.then }));
        staying.filter(|_| self.builder.depth() < MOST_FOLDED_DEPTH)
    }

    fn branch_with_rest(&mut self, branch: &If<'a>, staying: bool, rest: &[Stmt<'a>]) -> Outcome<()> {
        let condition = self.value(branch.condition)?;
        self.branch(condition, branch.condition.span, |this, truth| {
            with_stack(|| {
                this.statements(if truth { branch.then } else { branch.otherwise })?;
                if truth == staying { this.statements(rest) } else { Ok(()) }
            })
        })
    }

    fn statement(&mut self, statement: &Stmt<'a>) -> Outcome<()> {
        self.spend(1, self.span())?;
        match *statement {
            Stmt::Expr(expr) => self.leaves(expr).map(drop),
            Stmt::Declare(id, value) => {
                let value = value.map(|value| self.leaves(value).map(|leaves| (leaves, value.span))).transpose()?;
                match value {
                    value if !self.hoisted.contains(&id) => self.declare(id, value),
                    Some((leaves, span)) => self.assign_variable(id, leaves, span),
                    None => Ok(()),
                }
            }
            Stmt::Block(body) => with_stack(|| self.statements(body)),
            Stmt::If(branch) => self.branch_with_rest(branch, false, &[]),
            Stmt::Loop(repeat) => with_stack(|| self.repeat(repeat)),
            Stmt::Switch(switch) => with_stack(|| self.switch(switch)),
            Stmt::Break if self.exits.is_in_switch => {
                self.set_flag(*self.exits.flags.last().expect("a switch has a flag"), true);
                Ok(())
            }
            Stmt::Break => self.jump(Op::Break, self.span()),
            Stmt::Continue => self.next_round(),
            Stmt::Discard(span) => self.jump(Op::Discard, span),
            Stmt::Return(value) => self.leave_function(value),
        }
    }

    pub(super) fn jump(&mut self, jump: Op, span: Span) -> Outcome<()> {
        self.at_span(span, Inferred::NONE);
        self.builder.jump(jump);
        Ok(())
    }

    fn leave_function(&mut self, value: Option<&Expr<'a>>) -> Outcome<()> {
        let Some(Callee { id, result, returned }) = self.exits.function else { return Ok(()) };
        if let Some(value) = value {
            let (mut leaves, inferred) = (self.leaves(value)?, self.origins.result(id));
            self.adopt(&mut leaves, None, inferred, value.span);
            self.local_range(result, value.ty).zip(leaves).for_each(|(local, leaf)| self.builder.set(local, leaf));
        }
        if self.exits.repeat.is_none() {
            self.set_flags(true);
            return Ok(());
        }
        self.set_flag(returned, true);
        self.jump(Op::Break, self.span())
    }
}
