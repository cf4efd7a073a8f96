//! Which instructions read each value.

use base::{Id, Value};

use crate::Body;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Value,
    /// Among the user's operands.
    pub position: u32,
}

#[derive(Default)]
pub struct Uses {
    /// Where each value's uses start in `uses`, and at last where they all end.
    starts: Vec<u32>,
    uses: Vec<Use>,
}

impl Uses {
    pub fn of(body: &Body) -> Self {
        let mut uses = Self::default();
        uses.find(body);
        uses
    }

    /// Describes `body`, reusing this one's memory. It is a counting sort of all operands.
    pub fn find(&mut self, body: &Body) {
        self.starts.clear();
        self.starts.resize(body.len() + 1, 0);
        for user in body.values() {
            body.operands(user).iter().for_each(|operand| self.starts[operand.index()] += 1);
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.uses.clear();
        self.uses.resize(total as usize, Use { user: Value(0), position: 0 });
        // Filling each list from its end moves its entry in `starts` to its start.
        for user in body.values().rev() {
            for (position, operand) in body.operands(user).iter().enumerate().rev() {
                let start = &mut self.starts[operand.index()];
                *start -= 1;
                self.uses[*start as usize] = Use { user, position: position as u32 };
            }
        }
    }

    /// In program order.
    #[inline]
    pub fn of_value(&self, value: Value) -> &[Use] {
        &self.uses[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}
