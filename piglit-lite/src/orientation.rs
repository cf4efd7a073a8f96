//! Draws on a framebuffer that is flipped or turned, as a driver on a rotated screen does, and turns the picture back.

use simulate::interpreter::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Orientation {
    Plain,
    FlipX,
    FlipY,
    #[value(name = "turn-90")]
    Turn90,
    #[value(name = "turn-180")]
    Turn180,
    #[value(name = "turn-270")]
    Turn270,
    Transpose,
    AntiTranspose,
}

impl Orientation {
    /// The value of `gl_SurfaceOrientation`: exchange the axes, mirror x, mirror y.
    pub fn flags(self) -> [bool; 3] {
        match self {
            Self::Plain => [false, false, false],
            Self::FlipX => [false, true, false],
            Self::FlipY => [false, false, true],
            Self::Turn90 => [true, true, false],
            Self::Turn180 => [false, true, true],
            Self::Turn270 => [true, false, true],
            Self::Transpose => [true, false, false],
            Self::AntiTranspose => [true, true, true],
        }
    }

    /// Whether it turns a clockwise triangle into a counter-clockwise one.
    pub fn reverses_winding(self) -> bool {
        self.flags().into_iter().filter(|&flag| flag).count() % 2 == 1
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Turn90 => Self::Turn270,
            Self::Turn270 => Self::Turn90,
            other => other,
        }
    }

    /// `picture` as it lies on the framebuffer.
    pub fn apply(self, picture: &Level) -> Level {
        let ([exchanges, mirrors_x, mirrors_y], [columns, rows, _]) = (self.flags(), picture.size);
        let [width, height] = if exchanges { [rows, columns] } else { [columns, rows] };
        Level::from_fn([width, height, 1], |[x, y, _]| {
            let [x, y] = [if mirrors_x { width - 1 - x } else { x }, if mirrors_y { height - 1 - y } else { y }];
            picture.texel(if exchanges { [y, x, 0] } else { [x, y, 0] }.map(u32::cast_signed))
        })
    }
}
