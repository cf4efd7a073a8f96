//! Makes text small for shipping: no names for values, no comments, and no spaces that can go.

use nir::Module;

/// Makes every local a numbered temporary, which is written only if it is read more than once.
pub fn without_local_names(module: &Module) -> Module {
    let mut module = module.clone();
    for value in module.body.values() {
        module.body.source_mut(value).variable = None;
    }
    module
}

/// It works on the characters alone, so it serves every target. A directive keeps a line of its own.
pub fn squeeze(text: &str) -> String {
    let mut small = String::with_capacity(text.len() / 2);
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        if line.starts_with('#') {
            end_line(&mut small);
            small.extend([line, "\n"]);
            continue;
        }
        for word in outside_comments(line).flat_map(str::split_whitespace) {
            if small.chars().next_back().zip(word.chars().next()).is_some_and(would_join) {
                small.push(' ');
            }
            small += word;
        }
    }
    end_line(&mut small);
    small
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

/// No comment that we write spans lines.
fn outside_comments(line: &str) -> impl Iterator<Item = &str> {
    line.split("/*").map(|piece| piece.split_once("*/").map_or(piece, |(_, after)| after))
}

/// Whether two tokens that end and start so could be read as one.
fn would_join((left, right): (char, char)) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_operator = |letter: char| "+-*/<>=&|".contains(letter);
    is_word(left) && is_word(right) || left != '=' && is_operator(left) && is_operator(right)
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_and_directives_stay_apart() {
        let text = "#version 100\n\n// Note.\nhighp float a /* set 0 */,\n    b = - -c;\n#ifdef X\nvar d: array<T> = e - -f;\n#endif\n";
        let small = "#version 100\nhighp float a,b=- -c;\n#ifdef X\nvar d:array<T> =e- -f;\n#endif\n";
        assert_eq!(super::squeeze(text), small);
    }
}
