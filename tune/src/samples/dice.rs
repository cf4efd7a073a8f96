//! Numbers from a range. Faults gather at its ends and near zero, so those get more than their share.

use base::Scalar;
use fastrand::Rng;

/// How far below a range's largest magnitude its small numbers reach, if it holds zero.
const SMALLEST_SHARE: f64 = 1e-3;

/// How the numbers of one trial lean.
#[derive(Clone, Copy)]
enum Leaning {
    Even,
    /// A product of many even numbers is nearly always tiny, and would hide every error.
    High,
    /// Some are at an end, and some are small.
    Extreme,
}

pub struct Dice {
    pub rng: Rng,
    leaning: Leaning,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let leaning = [Leaning::Even, Leaning::High, Leaning::Extreme][usize::from(rng.u8(..3))];
        Self { rng, leaning }
    }

    /// `Rng::choice` would pick another where `usize` has 32 bits, as in WebAssembly.
    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.rng.u32(..items.len().max(1) as u32) as usize)
    }

    pub fn within(&mut self, [low, high]: [f64; 2], scalar: Scalar) -> f64 {
        let share = self.rng.f64();
        let number = match (self.leaning, self.rng.u8(..8)) {
            (Leaning::High, _) => low + (high - low) * share.sqrt().sqrt(),
            (Leaning::Extreme, 0) => low,
            (Leaning::Extreme, 1) => high,
            (Leaning::Extreme, 2 | 3) => self.by_magnitude([low, high], share),
            _ => low + (high - low) * share,
        };
        if scalar.is_float() { number } else { number.round() }
    }

    /// Each power of ten is as likely as the next.
    fn by_magnitude(&mut self, [low, high]: [f64; 2], share: f64) -> f64 {
        let (far, near) = if high.abs() >= low.abs() { (high, low) } else { (low, high) };
        let least = if near * far > 0.0 { near / far } else { SMALLEST_SHARE };
        let sign = if near * far < 0.0 && self.rng.bool() { -1.0 } else { 1.0 };
        (sign * far * libm::pow(least, share)).max(low.min(high)).min(high.max(low))
    }
}
