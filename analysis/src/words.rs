//! Numbers, lists and source text, as messages show them.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let shown = [31000.7_f32.into(), 1e-6_f32.into(), 747796405.0, 3684480.25, -0.0, 0.125].map(number::<f64>);
        assert_eq!(shown, ["31000.7", "1e-6", "747796405", "3.68e6", "0", "0.125"]);
    }
}
