//! OpenGL's blending, for all attachments at once.

use ash::vk::{BlendFactor, BlendOp};

type Colour = [f32; 4];

/// One term of a blend equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Zero,
    SourceColour,
    SourceAlpha,
    DestinationColour,
    DestinationAlpha,
}

/// A factor, and whether it is subtracted from one.
pub type Weight = (Factor, bool);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blend {
    pub source: Weight,
    pub destination: Weight,
    pub equation: Equation,
}

impl Default for Blend {
    fn default() -> Self {
        Self { source: (Factor::Zero, true), destination: (Factor::Zero, false), equation: Equation::Add }
    }
}

/// By OpenGL's names.
pub const WEIGHTS: [(&str, Weight, BlendFactor); 10] = [
    ("GL_ZERO", (Factor::Zero, false), BlendFactor::ZERO),
    ("GL_ONE", (Factor::Zero, true), BlendFactor::ONE),
    ("GL_SRC_COLOR", (Factor::SourceColour, false), BlendFactor::SRC_COLOR),
    ("GL_ONE_MINUS_SRC_COLOR", (Factor::SourceColour, true), BlendFactor::ONE_MINUS_SRC_COLOR),
    ("GL_SRC_ALPHA", (Factor::SourceAlpha, false), BlendFactor::SRC_ALPHA),
    ("GL_ONE_MINUS_SRC_ALPHA", (Factor::SourceAlpha, true), BlendFactor::ONE_MINUS_SRC_ALPHA),
    ("GL_DST_COLOR", (Factor::DestinationColour, false), BlendFactor::DST_COLOR),
    ("GL_ONE_MINUS_DST_COLOR", (Factor::DestinationColour, true), BlendFactor::ONE_MINUS_DST_COLOR),
    ("GL_DST_ALPHA", (Factor::DestinationAlpha, false), BlendFactor::DST_ALPHA),
    ("GL_ONE_MINUS_DST_ALPHA", (Factor::DestinationAlpha, true), BlendFactor::ONE_MINUS_DST_ALPHA),
];

pub const EQUATIONS: [(&str, Equation, BlendOp); 5] = [
    ("GL_FUNC_ADD", Equation::Add, BlendOp::ADD),
    ("GL_FUNC_SUBTRACT", Equation::Subtract, BlendOp::SUBTRACT),
    ("GL_FUNC_REVERSE_SUBTRACT", Equation::ReverseSubtract, BlendOp::REVERSE_SUBTRACT),
    ("GL_MIN", Equation::Min, BlendOp::MIN),
    ("GL_MAX", Equation::Max, BlendOp::MAX),
];

impl Blend {
    /// Nothing is clamped, since the attachments hold floats.
    pub fn apply(self, source: Colour, destination: Colour) -> Colour {
        std::array::from_fn(|channel| {
            let weight = |(factor, is_complement): Weight| {
                let value = match factor {
                    Factor::Zero => 0.0,
                    Factor::SourceColour => source[channel],
                    Factor::SourceAlpha => source[3],
                    Factor::DestinationColour => destination[channel],
                    Factor::DestinationAlpha => destination[3],
                };
                if is_complement { 1.0 - value } else { value }
            };
            let (new, old) = (source[channel], destination[channel]);
            match self.equation {
                Equation::Add => new * weight(self.source) + old * weight(self.destination),
                Equation::Subtract => new * weight(self.source) - old * weight(self.destination),
                Equation::ReverseSubtract => old * weight(self.destination) - new * weight(self.source),
                Equation::Min => new.min(old),
                Equation::Max => new.max(old),
            }
        })
    }

    /// The source factor, the destination factor and the equation.
    pub fn for_vulkan(self) -> (BlendFactor, BlendFactor, BlendOp) {
        let factor = |weight| WEIGHTS.iter().find(|row| row.1 == weight).expect("every weight has a row").2;
        let equation = EQUATIONS.iter().find(|row| row.1 == self.equation).expect("every equation has a row").2;
        (factor(self.source), factor(self.destination), equation)
    }
}
