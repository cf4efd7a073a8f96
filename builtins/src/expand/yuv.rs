//! The conversions of `GL_EXT_YUV_target`. The second argument numbers a standard, as [`crate::YUV_STANDARDS`] does.

use base::{Alu, Arithmetic, Value, Vector};
use smallvec::smallvec;

use super::vectors;
use crate::Columns;

/// The constants of the type `yuvCscStandardEXT`, in the order of their numbers.
pub const YUV_STANDARDS: [&str; 3] = ["itu_601", "itu_601_full_range", "itu_709"];

struct Standard {
    /// What red and blue weigh in the luma.
    red: f64,
    blue: f64,
    /// In 255ths: the luma of black, and how far the luma and the chromas range.
    black: f64,
    luma_range: f64,
    chroma_range: f64,
}

const ITU_601: Standard = Standard { red: 0.299, blue: 0.114, black: 16.0, luma_range: 219.0, chroma_range: 224.0 };
const STANDARDS: [Standard; 3] = [
    ITU_601,
    Standard { black: 0.0, luma_range: 255.0, chroma_range: 255.0, ..ITU_601 },
    Standard { red: 0.2126, blue: 0.0722, ..ITU_601 },
];

impl Standard {
    fn origin(&self) -> [f64; 3] {
        [self.black, 128.0, 128.0].map(|level| level / 255.0)
    }

    /// What one unit of U adds to blue, and one of V to red.
    fn chroma_gains(&self) -> [f64; 2] {
        [self.blue, self.red].map(|weight| 2.0 * (1.0 - weight) * 255.0 / self.chroma_range)
    }

    fn green(&self) -> f64 {
        1.0 - self.red - self.blue
    }

    /// What red, green or blue adds to Y, U and V.
    fn yuv_of(&self, channel: usize) -> [f64; 3] {
        let luma = [self.red, self.green(), self.blue][channel];
        let [u_gain, v_gain] = self.chroma_gains();
        let beyond_luma = |primary: usize| f64::from(channel == primary) - luma;
        [luma * self.luma_range / 255.0, beyond_luma(2) / u_gain, beyond_luma(0) / v_gain]
    }

    /// What Y, U or V adds to red, green and blue.
    fn rgb_of(&self, channel: usize) -> [f64; 3] {
        let [u_gain, v_gain] = self.chroma_gains();
        match channel {
            0 => [255.0 / self.luma_range; 3],
            1 => [0.0, -u_gain * self.blue / self.green(), u_gain],
            _ => [v_gain, -v_gain * self.red / self.green(), 0.0],
        }
    }
}

/// What `numbers` gives for the standard with this number, in the type of `like`.
fn pick(a: &mut dyn Arithmetic, standard: Value, like: Value, numbers: impl Fn(&Standard) -> [f64; 3]) -> Value {
    let ty = a.type_of(like);
    let [mut chosen, others @ ..] =
        STANDARDS.map(|it| a.constant(Vector::from_fn(ty, |lane| ty.scalar.lane_from_float(numbers(&it)[lane]))));
    for (number, other) in (1..).zip(others) {
        let number = a.number_like(standard, f64::from(number));
        let is_it = a.alu(Alu::Equal, &[standard, number]);
        chosen = a.alu(Alu::Select, &[is_it, other, chosen]);
    }
    chosen
}

fn transform(
    a: &mut dyn Arithmetic,
    colour: Value,
    standard: Value,
    column: fn(&Standard, usize) -> [f64; 3],
) -> Value {
    let [x, y, z] = [0, 1, 2].map(|channel| {
        let operands = [pick(a, standard, colour, |it| column(it, channel.into())), a.lane(colour, channel)];
        a.alu(Alu::Mul, &operands)
    });
    let sum = a.alu(Alu::Add, &[x, y]);
    a.alu(Alu::Add, &[sum, z])
}

pub fn from_rgb(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [rgb, standard] = vectors(arguments);
    let operands = [transform(a, rgb, standard, Standard::yuv_of), pick(a, standard, rgb, Standard::origin)];
    smallvec![a.alu(Alu::Add, &operands)]
}

pub fn to_rgb(a: &mut dyn Arithmetic, arguments: &[Columns]) -> Columns {
    let [yuv, standard] = vectors(arguments);
    let origin = pick(a, standard, yuv, Standard::origin);
    let centred = a.alu(Alu::Sub, &[yuv, origin]);
    smallvec![transform(a, centred, standard, Standard::rgb_of)]
}
