//! The error analysis: which values would come to harm at 16 bits, and through which use.
//!
//! Nearly every 16-bit fault is a small rounding that something later magnifies. So one pass goes forwards and
//! estimates how large each value gets, which says how coarse its steps are. Another goes backwards from what is
//! visible, and finds how much error each value can bear. Where the first exceeds the second, the value is at [`Risk`].
//!
//! [`guard`] keeps every value that is at any risk at 32 bits. Warnings are for the risks that have evidence.

mod backward;
mod demands;
mod estimate;
mod extreme;
mod formulas;
mod forward;
mod guard;
mod inputs;
mod magnifiers;
mod risk;
mod rounds;
mod sinks;
mod terms;
#[cfg(test)]
mod tests;
mod tolerance;
mod tuned;
mod typical;

use base::{IdVec, Value};

use crate::analysis::Loops;
use crate::interface::{connections, in_pipeline_order};
use crate::{Module, VariableId};
use backward::Scope;
pub use estimate::{Estimate, Hint, Traits};
pub use guard::{Hold, guard};
pub use inputs::SCREEN_PIXELS;
pub use risk::{Confidence, Fault, Risk};
pub use tolerance::{Cause, Consumer};
pub use tuned::{allow_tuning, apply_tuning, is_tunable};

/// What is known of a load or sample from outside the SSA, by the index of its stage.
pub type Hints<'h> = &'h dyn Fn(usize, Value) -> Hint;

/// The result for one stage. It holds until the body is next rewritten.
#[derive(Default)]
pub struct Analysis {
    loops: Loops,
    forward: forward::Forward,
    backward: backward::Backward,
}

impl Analysis {
    /// Whether there is anything to find.
    pub fn is_needed(modules: &[Module]) -> bool {
        modules.iter().any(|module| module.body.values().any(|value| module.body.may_narrow(value)))
    }

    /// Analyses the stages of one program, or a stage alone. `analyses` gets an entry for each, and may have more.
    ///
    /// Only a [`Hint::range`] changes what is at risk. The traits of a hint change no more than the confidence.
    pub fn of_stages(modules: &[Module], hints: Hints<'_>, analyses: &mut Vec<Self>) {
        Self::run(modules, hints, Scope::Everything, analyses);
    }

    /// The same, but quicker, since it finds no risk in what is highp.
    pub fn of_relaxed_parts(modules: &[Module], hints: Hints<'_>, analyses: &mut Vec<Self>) {
        Self::run(modules, hints, Scope::Relaxed, analyses);
    }

    fn run(modules: &[Module], hints: Hints<'_>, scope: Scope, analyses: &mut Vec<Self>) {
        analyses.resize_with(analyses.len().max(modules.len()), Self::default);
        let order = in_pipeline_order(modules);
        let links: Vec<Vec<(VariableId, VariableId)>> =
            order.array_windows().map(|&[earlier, later]| connections(&modules[earlier], &modules[later])).collect();

        let mut arriving = Vec::new();
        for (place, &stage) in order.iter().enumerate() {
            let (module, analysis) = (&modules[stage], &mut analyses[stage]);
            analysis.loops = Loops::of(&module.body);
            analysis.forward.run(module, &analysis.loops, &|value| hints(stage, value), &arriving);
            let onward = links.get(place).into_iter().flatten();
            arriving = onward.filter_map(|&(output, input)| Some((input, analysis.forward.stored(output)?))).collect();
        }
        let mut awaited = Vec::new();
        for (place, &stage) in order.iter().enumerate().rev() {
            let (module, analysis) = (&modules[stage], &mut analyses[stage]);
            analysis.backward.run(module, &analysis.loops, &analysis.forward, scope, &awaited);
            let back = place.checked_sub(1).into_iter().flat_map(|earlier| &links[earlier]);
            awaited = back.map(|&(output, input)| (output, analysis.backward.of_variable(input))).collect();
        }
    }

    pub fn estimate(&self, value: Value) -> &Estimate {
        &self.forward.estimates[value]
    }

    /// What would go wrong if the instruction had 16 bits.
    pub fn risks(&self) -> &IdVec<Value, Option<Risk>> {
        &self.backward.risks
    }

    pub fn loops(&self) -> &Loops {
        &self.loops
    }
}
