//! Joins the texts that a stage has on different devices into one, which the device's preprocessor takes apart.

/// The text of a stage, or the test that chooses between two.
#[derive(Clone, Debug)]
pub enum Sides {
    Text(String),
    /// The source does not compile on this device, for this reason.
    Error(String),
    /// Another stage does not compile on this device, so any text will do.
    Unused,
    Test {
        name: String,
        defined: Box<Sides>,
        undefined: Box<Sides>,
    },
}

/// Lines, each with its line break. A whole conditional is one piece, so that no join cuts through it.
type Pieces = Vec<String>;

impl Sides {
    /// At least one side must be a text. All texts start with the same `#version` line.
    pub fn join(&self) -> String {
        let version = self.version().unwrap_or_default();
        format!("{version}\n{}", self.pieces().unwrap_or_default().concat())
    }

    fn version(&self) -> Option<&str> {
        match self {
            Self::Text(text) => text.lines().next(),
            Self::Test { defined, undefined, .. } => defined.version().or_else(|| undefined.version()),
            Self::Error(_) | Self::Unused => None,
        }
    }

    /// All but the `#version`.
    fn pieces(&self) -> Option<Pieces> {
        match self {
            Self::Text(text) => Some(pieces_of(text)),
            Self::Error(reason) => Some(vec![format!("#error {}\n", plain_words(reason))]),
            Self::Unused => None,
            Self::Test { name, defined, undefined } => match (defined.pieces(), undefined.pieces()) {
                (Some(first), Some(second)) if matches!(**undefined, Self::Error(_)) && first != second => {
                    Some([vec![conditional(name, &[], &second)], first].concat())
                }
                (Some(first), Some(second)) => Some(choose(name, &first, &second)),
                (first, second) => first.or(second),
            },
        }
    }
}

fn pieces_of(text: &str) -> Pieces {
    let (mut pieces, mut depth) = (Pieces::new(), 0);
    for line in text.split_inclusive('\n').skip(1) {
        match pieces.last_mut() {
            Some(open) if depth > 0 => *open += line,
            _ => pieces.push(line.into()),
        }
        depth += i32::from(line.starts_with("#if")) - i32::from(line.starts_with("#endif"));
    }
    pieces
}

/// What both sides start and end with is written once.
fn choose(name: &str, defined: &[String], undefined: &[String]) -> Pieces {
    let start = defined.iter().zip(undefined).take_while(|(a, b)| a == b).count();
    let (first, second) = (&defined[start..], &undefined[start..]);
    let end = first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count();
    let (first, common_end) = first.split_at(first.len() - end);
    let second = &second[..second.len() - end];
    let differences = (first != second).then(|| conditional(name, first, second));
    [&defined[..start], differences.as_slice(), common_end].concat()
}

fn conditional(name: &str, defined: &[String], undefined: &[String]) -> String {
    match (defined.concat(), undefined.concat()) {
        (first, second) if second.is_empty() => format!("#ifdef {name}\n{first}#endif\n"),
        (first, second) if first.is_empty() => format!("#ifndef {name}\n{second}#endif\n"),
        (first, second) => format!("#ifdef {name}\n{first}#else\n{second}#endif\n"),
    }
}

/// A message may quote the source, and WebGL refuses most punctuation even in an `#error`.
fn plain_words(reason: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ',');
    let words = reason.trim_start_matches("#error").split(|c| !is_plain(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").replace(" ,", ",")
}
