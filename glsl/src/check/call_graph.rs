//! Which functions call which: recursion, and what `main` reaches.

use base::{Code, IdVec, Order, Span};

use super::Checker;
use crate::tree::{Function, FunctionId};

#[derive(Clone, Copy)]
pub(super) struct CallSite {
    /// `None` in the initialiser of a global.
    pub caller: Option<FunctionId>,
    pub callee: FunctionId,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Active,
    Done,
}

impl Checker<'_, '_> {
    /// Reports recursion, and marks the functions that `main` and the global initialisers reach.
    pub(super) fn check_call_graph(&mut self) {
        let mut sites = std::mem::take(&mut self.call_sites);
        sites.order_by_key(|site| site.caller);
        let sites_in = |caller: Option<FunctionId>| {
            let rest = &sites[sites.partition_point(|site| site.caller < caller)..];
            rest[..rest.partition_point(|site| site.caller == caller)].iter()
        };
        if let Some(main) = self.main {
            self.functions[main].first_use = Some(self.functions[main].span);
        }
        if sites.is_empty() {
            return;
        }
        let mut visits = IdVec::<FunctionId, _>::filled(Visit::NotYet, self.functions.len());
        let entries = [self.main, None].into_iter().map(|root| (root, true));
        let mut path = Vec::new();
        for (root, is_reached) in entries.chain(self.functions.ids().map(|id| (Some(id), false))) {
            if root.is_none_or(|root| visits[root] == Visit::NotYet) {
                path.push((root, sites_in(root)));
            }
            while let Some((function, remaining)) = path.last_mut() {
                let next = remaining.next();
                if let Some(function) = *function {
                    visits[function] = if next.is_some() { Visit::Active } else { Visit::Done };
                }
                let Some(&CallSite { callee, span, .. }) = next else {
                    path.pop();
                    continue;
                };
                match visits[callee] {
                    Visit::NotYet => {
                        self.functions[callee].first_use = is_reached.then_some(span);
                        path.push((Some(callee), sites_in(Some(callee))));
                    }
                    Visit::Active => {
                        let Function { name, span: declared, .. } = self.functions[callee];
                        self.error(
                            Code::Recursion,
                            span,
                            format!("this call makes `{name}` recursive, which is not allowed"),
                        )
                        .label(declared, "declared here")
                        .help("use a loop");
                    }
                    Visit::Done => {}
                }
            }
        }
    }
}
