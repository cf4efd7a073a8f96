//! The advanced blend equations that a fragment shader declares support for.

/// A set of the equations of `GL_KHR_blend_equation_advanced`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlendEquations(pub u16);

impl BlendEquations {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << Self::NAMES.len()) - 1);

    /// As they follow `blend_support_` in a layout qualifier. Each has the bit of its index.
    #[rustfmt::skip]
    const NAMES: [&str; 15] = [
        "multiply", "screen", "overlay", "darken", "lighten", "colordodge", "colorburn", "hardlight", "softlight",
        "difference", "exclusion", "hsl_hue", "hsl_saturation", "hsl_color", "hsl_luminosity",
    ];

    /// Those that a layout qualifier such as `blend_support_screen` stands for.
    pub fn from_qualifier(qualifier: &str) -> Option<Self> {
        match qualifier.strip_prefix("blend_support_")? {
            "all_equations" => Some(Self::ALL),
            name => Self::NAMES.iter().position(|&known| known == name).map(|index| Self(1 << index)),
        }
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES.into_iter().zip(0..).filter(move |&(_, index)| self.0 >> index & 1 != 0).map(|(name, _)| name)
    }

    /// The fewest layout qualifiers that declare them.
    pub fn qualifiers(self) -> Vec<String> {
        let names: Vec<_> = if self == Self::ALL { vec!["all_equations"] } else { self.names().collect() };
        names.into_iter().map(|name| format!("blend_support_{name}")).collect()
    }
}
