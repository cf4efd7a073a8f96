//! Where the time goes.

use std::time::{Duration, Instant};

use base::named_enum;

named_enum! {
    /// The steps from a file to a file, in order. Reading and writing are the caller's to time.
    #[non_exhaustive]
    pub enum Phase {
        Read = "read",
        Preprocess = "preprocess",
        Parse = "parse",
        Check = "check",
        Link = "link",
        Translate = "translate",
        Optimize = "optimize",
        Hazards = "hazards",
        Polyfill = "polyfill",
        SelectWidths = "select widths",
        LayOut = "lay out",
        Emit = "emit",
        Write = "write",
    }
}

/// Adds up the time of each phase. Until it is started it never reads the clock.
///
/// ```
/// use glsl_compile::{Compiler, Options, Phase, Source, Stage};
///
/// let mut compiler = Compiler::new();
/// compiler.stopwatch().start();
/// compiler.check(&Source::new("a.vert", Stage::Vertex, "void main() {}"), &Options::default());
/// println!("parsing took {:?}", compiler.stopwatch().total(Phase::Parse));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stopwatch {
    last: Option<Instant>,
    totals: [Duration; Phase::ALL.len()],
}

impl Stopwatch {
    /// The next lap counts from now.
    pub fn start(&mut self) {
        self.last = Some(Instant::now());
    }

    /// Charges the time since the last lap to `phase`.
    #[inline]
    pub fn lap(&mut self, phase: Phase) {
        if let Some(last) = &mut self.last {
            let now = Instant::now();
            self.totals[phase as usize] += now - std::mem::replace(last, now);
        }
    }

    /// All the time charged to `phase`.
    pub fn total(&self, phase: Phase) -> Duration {
        self.totals[phase as usize]
    }
}
