//! Long chains of `else if`.
//!
//! Nested as written, a thousand links take SPIR-V's validator minutes, and pass the nesting limits of the text
//! languages. So they are cut into groups that follow one another:
//!
//! ```text
//! if (pending) { pending = false; if (a) A else if (b) B … else pending = true; }
//! if (pending) { pending = false; if (q) Q else if (r) R … else Z }
//! ```

use base::with_stack;
use glsl::tree::{If, Stmt};
use nir::Local;

use super::statement::MOST_FOLDED_DEPTH;
use super::{Outcome, Translator};

const GROUP: usize = 16;

fn links<'s, 'a>(first: &'s If<'a>) -> impl Iterator<Item = &'s If<'a>> {
    std::iter::successors(Some(first), |link| match *link.otherwise {
        [Stmt::If(next)] | [Stmt::Block(&[Stmt::If(next)])] => Some(next),
        _ => None,
    })
}

pub(super) fn is_long(first: &If<'_>) -> bool {
    links(first).nth(MOST_FOLDED_DEPTH).is_some()
}

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn long_chain(&mut self, first: &If<'a>) -> Outcome<()> {
        let links: Vec<_> = links(first).collect();
        let (pending, last) = (self.new_flag(), links[links.len() - 1]);
        self.set_flag(pending, true);
        for group in links.chunks(GROUP) {
            if !self.builder.is_reachable() {
                break;
            }
            self.branch(self.builder.get(pending), group[0].condition.span, |this, is_pending| {
                if is_pending {
                    // No arm has run, so nothing has left yet.
                    this.set_flags(false);
                    this.set_flag(pending, false);
                    this.group(group, last, pending)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn group(&mut self, links: &[&If<'a>], last: &If<'a>, pending: Local) -> Outcome<()> {
        let Some((&link, rest)) = links.split_first() else {
            self.set_flag(pending, true);
            return Ok(());
        };
        self.spend(1, link.condition.span)?;
        let condition = self.value(link.condition)?;
        self.branch(condition, link.condition.span, |this, truth| {
            with_stack(|| match truth {
                true => this.statements(link.then),
                false if std::ptr::eq(link, last) => this.statements(link.otherwise),
                false => this.group(rest, last, pending),
            })
        })
    }
}
