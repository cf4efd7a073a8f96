//! The error bounds of the basic functions, and the formulas that the others inherit theirs from.
//!
//! `docs/accuracy.md` lists the bounds. Most that the specification leaves open are the Khronos conformance suites'.

use std::f64::consts::PI;

use super::interval::{Format, Interval};

fn within_ulps(x: Interval, function: fn(f64) -> f64, ulps: impl Fn(f64) -> f64) -> Interval {
    x.within(function, |argument, result| ulps(argument) * x.format.ulp(result))
}

pub fn inverse_sqrt(x: Interval) -> Interval {
    if x.low <= 0.0 { x.anything() } else { within_ulps(x, |x| x.sqrt().recip(), |_| 2.0) }
}

/// `1 / inversesqrt(x)`, and 0 at 0.
pub fn sqrt(x: Interval) -> Interval {
    if x.low == 0.0 {
        let positive = x.constant(x.high.max(x.format.smallest_normal()));
        sqrt(positive).or(x.constant(0.0))
    } else {
        1.0 / inverse_sqrt(x)
    }
}

pub fn exponential(x: Interval, function: fn(f64) -> f64) -> Interval {
    let at_zero = match x.format {
        Format::High => 3.0,
        Format::Medium => 2.0,
        Format::Half => 1.0,
    };
    // Far below the range the error would swamp a result that can only be zero.
    within_ulps(x, function, |argument| at_zero + 2.0 * argument.abs().min(200.0))
}

pub fn exp(x: Interval) -> Interval {
    exponential(x, f64::exp)
}

pub fn logarithm(x: Interval, function: fn(f64) -> f64) -> Interval {
    let error = |argument: f64, result: f64| match argument {
        0.5..=2.0 => 2_f64.powi(if x.format == Format::High { -21 } else { -7 }),
        _ => x.format.ulp(result) * if x.format == Format::Medium { 2.0 } else { 3.0 },
    };
    if x.low <= 0.0 { x.anything() } else { x.within(function, error) }
}

pub fn log(x: Interval) -> Interval {
    logarithm(x, f64::ln)
}

/// `sin` or `cos` of an input, which is narrow enough to hold no turning point.
pub fn wave(x: Interval, function: fn(f64) -> f64) -> Interval {
    x.within(function, |argument, result| {
        let near_zero = match x.format {
            Format::High => 2_f64.powi(-11),
            Format::Medium => 2.0 * x.format.ulp(result),
            Format::Half => 2_f64.powi(-7),
        };
        let far_out = argument.abs() * 2_f64.powi(if x.format == Format::High { -12 } else { -10 });
        if argument.abs() <= PI { near_zero } else { near_zero.max(far_out) }
    })
}

fn arc_tangent_ulps(format: Format) -> f64 {
    match format {
        Format::High => 4096.0,
        Format::Medium => 2.0,
        Format::Half => 5.0,
    }
}

pub fn atan(x: Interval) -> Interval {
    within_ulps(x, f64::atan, |_| arc_tangent_ulps(x.format))
}

/// Undefined at the origin and where `y / x` is; on the negative axis it may take either sign.
pub fn atan2(y: Interval, x: Interval) -> Interval {
    let angle = y.combine(x, f64::atan2, arc_tangent_ulps(x.format));
    match y.contains(0.0) {
        _ if x.magnitude().max(y.magnitude()).is_infinite() => x.anything(),
        true if x.contains(0.0) => x.anything(),
        true if x.low < 0.0 => angle.or(-angle),
        _ => angle,
    }
}

pub fn asin(x: Interval) -> Interval {
    match x.format {
        Format::Half => atan2(x, sqrt(1.0 - x * x)),
        Format::High => x.within(f64::asin, |_, _| 2_f64.powi(-11)),
        Format::Medium => x.within(f64::asin, |_, _| 2_f64.powi(-8)),
    }
}

pub fn acos(x: Interval) -> Interval {
    match x.format {
        Format::Half => atan2(sqrt(1.0 - x * x), x),
        format => within_ulps(x, f64::acos, |_| arc_tangent_ulps(format)),
    }
}

pub fn sinh(x: Interval) -> Interval {
    (exp(x) - exp(-x)) / 2.0
}

pub fn cosh(x: Interval) -> Interval {
    (exp(x) + exp(-x)) / 2.0
}

/// `x - y * whole(x / y)`.
pub fn remainder(x: Interval, y: Interval, whole: fn(f64) -> f64) -> Interval {
    x - y * (x / y).exactly(whole)
}

pub fn clamp(x: Interval, low: Interval, high: Interval) -> Interval {
    if low.high > high.low { x.anything() } else { x.combine(low, f64::max, 0.0).combine(high, f64::min, 0.0) }
}

/// The clamp must absorb whatever the division gives.
pub fn smoothstep(low: Interval, high: Interval, x: Interval) -> Interval {
    let t = (x - low) / (high - low);
    let t = t.around([t.low.clamp(0.0, 1.0), t.high.clamp(0.0, 1.0)]);
    if low.high >= high.low { x.anything() } else { t * t * (3.0 - 2.0 * t) }.or(t * (t * (3.0 - 2.0 * t)))
}

/// `x < 0 ? negative : otherwise`.
pub fn by_sign(x: Interval, negative: Interval, otherwise: Interval) -> Interval {
    match (x.high < 0.0, x.low >= 0.0) {
        (true, _) => negative,
        (_, true) => otherwise,
        _ => negative.or(otherwise),
    }
}

pub fn dot(x: &[Interval], y: &[Interval]) -> Interval {
    Interval::sum(&x.iter().zip(y).map(|(&x, &y)| x * y).collect::<Vec<_>>(), x.len() - 1)
}

/// A sum of squares is not negative, however it is rounded.
pub fn squared_length(x: &[Interval]) -> Interval {
    let sum = dot(x, x);
    if sum.is_anything() { sum } else { Interval { low: sum.low.max(0.0), ..sum } }
}

pub fn refract(incident: &[Interval], normal: &[Interval], eta: Interval) -> Vec<Interval> {
    let cosine = dot(normal, incident);
    let sine_squared = 1.0 - cosine * cosine;
    let k = 1.0 - (eta * eta * sine_squared).or(eta * (eta * sine_squared));
    let root = if k.is_anything() { k } else { sqrt(k.around([k.low.max(0.0), k.high.max(0.0)])) };
    let lane = |(&incident, &normal)| by_sign(k, k.constant(0.0), eta * incident - (eta * cosine + root) * normal);
    incident.iter().zip(normal).map(lane).collect()
}

/// A square matrix, column after column.
#[derive(Clone, Copy)]
pub struct Matrix<'m>(pub &'m [Interval]);

impl Matrix<'_> {
    pub fn size(self) -> usize {
        self.0.len().isqrt()
    }

    pub fn row(self, row: usize) -> Vec<Interval> {
        self.0.iter().copied().skip(row).step_by(self.size()).collect()
    }

    /// Times each column of `columns`.
    pub fn times(self, columns: &[Interval]) -> Vec<Interval> {
        let product = |column| (0..self.size()).map(move |row| dot(&self.row(row), column));
        columns.chunks(self.size()).flat_map(product).collect()
    }

    /// As one sum over all permutations, which bounds every expansion by minors.
    pub fn determinant(self) -> Interval {
        Interval::sum(&self.products(), (1..self.size()).sum())
    }

    pub fn inverse(self) -> Vec<Interval> {
        let (size, determinant) = (self.size(), self.determinant());
        let cofactor =
            |cell: usize| Interval::sum(&self.cofactor_products(cell % size, cell / size), (1..size - 1).sum());
        (0..self.0.len()).map(|cell| cofactor(cell) / determinant).collect()
    }

    fn products(self) -> Vec<Interval> {
        let along_first_column =
            |row: usize| self.cofactor_products(0, row).into_iter().map(move |rest| rest * self.0[row]);
        if self.size() == 1 { self.0.to_vec() } else { (0..self.size()).flat_map(along_first_column).collect() }
    }

    fn cofactor_products(self, column: usize, row: usize) -> Vec<Interval> {
        let kept = (0..self.0.len()).filter(|cell| cell / self.size() != column && cell % self.size() != row);
        let products = Matrix(&kept.map(|cell| self.0[cell]).collect::<Vec<_>>()).products();
        products.into_iter().map(|product| if (column + row).is_multiple_of(2) { product } else { -product }).collect()
    }
}
