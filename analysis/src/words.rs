//! Numbers, lists and source text, as messages show them.

use std::fmt;

use base::{Span, line_ending_length};
use nir::error::Cause;

/// What a value feeds, in the words that warnings and explanations share.
pub fn name_of_use(cause: Cause) -> &'static str {
    match cause {
        Cause::Colour => "a colour",
        Cause::Output => "an output that may be more than a colour",
        Cause::LoopExit => "a loop's exit test",
        Cause::Sum => "a sum over many rounds",
        Cause::Feedback => "a loop that magnifies it in each round",
        Cause::Power => "a power",
        Cause::Derivative => "a derivative",
        Cause::Edge => "a sharp edge",
        Cause::Divisor => "a divisor",
        Cause::Direction => "a vector that is normalised",
        Cause::Difference => "a difference that may cancel",
        Cause::Bits => "an operation on its bits",
        Cause::Index => "an index",
        Cause::Coordinate => "a texture coordinate",
        Cause::Periodic => "a function that wraps or steps",
        Cause::PointSize => "a point size",
        Cause::Depth => "a depth",
        Cause::Position => "a position",
    }
}

/// A whole number in full, up to 32 bits; any other to six digits, or to three in scientific notation.
pub fn number<N: Into<f64>>(value: N) -> String {
    let value: f64 = value.into();
    let rounded = |digits: usize| format!("{value:.digits$e}").parse().unwrap_or(value);
    match value.abs() {
        size if size < 1e6 && (size >= 1e-3 || size == 0.0) => format!("{}", rounded(5) + 0.0),
        size if size < 5e9 && value.fract() == 0.0 && value % 1e5 != 0.0 => format!("{value}"),
        _ => format!("{:e}", rounded(2)),
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub fn list(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        few => few.concat(),
    }
}

/// Source text with its white space collapsed, and its middle left out if it is longer than `width` bytes.
pub fn one_line(text: &str, width: usize) -> String {
    let collapse = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() <= width * 4 && collapse(text).len() <= width {
        return collapse(text);
    }
    let (head, tail) = (text.floor_char_boundary(width / 2), text.ceil_char_boundary(text.len() - width / 2));
    format!("{} ... {}", collapse(&text[..head]), collapse(&text[tail..]))
}

/// `1 pixel` or `2 pixels`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from a shader, with the characters that could break a line or steer a terminal written as escapes.
pub fn printable(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let is_plain = |c: char| c == '\t' || !c.is_control();
        text.chars().try_for_each(|c| if is_plain(c) { write!(f, "{c}") } else { write!(f, "{}", c.escape_default()) })
    })
}

/// The lines of a file that starts at offset `start`, without their endings.
pub fn lines(mut text: &str, mut start: u32) -> impl Iterator<Item = (Span, &str)> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(text.find(['\n', '\r']).or((!text.is_empty()).then_some(text.len()))?);
        let (span, ending) = (Span { start, end: start + line.len() as u32 }, line_ending_length(rest.as_bytes()));
        (text, start) = (&rest[ending..], span.end + ending as u32);
        Some((span, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let shown = [31000.7_f32.into(), 1e-6_f32.into(), 747796405.0, 3684480.25, -0.0, 0.125].map(number::<f64>);
        assert_eq!(shown, ["31000.7", "1e-6", "747796405", "3.68e6", "0", "0.125"]);
    }
}
