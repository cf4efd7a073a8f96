//! The script that swaps the tuned shaders into a WebGL application. It holds only their text or edits, and no compiler.

use std::fmt::Write;

use super::Tuned;
use crate::edit::Edit;
use crate::source::decode;

/// What a script needs to know of one shader. JavaScript counts text in UTF-16 units.
#[derive(Clone, Debug)]
pub(super) struct Swap {
    fingerprint: String,
    /// Each with its start and end, in order.
    splices: Vec<(usize, usize, String)>,
}

impl Swap {
    /// `edits` are in order.
    pub fn new<'e>(bytes: &[u8], edits: impl Iterator<Item = &'e Edit>) -> Self {
        let units = |bytes: &[u8]| decode(bytes).encode_utf16().count();
        let mut done = (0, 0);
        let mut place = |byte: usize| {
            done = (byte, done.1 + units(&bytes[done.0..byte]));
            done.1
        };
        let splices = edits.map(|edit| (place(edit.range.bytes.start), place(edit.range.bytes.end), edit.text.clone()));
        // The script has to work this out too, so it is the simplest good hash.
        let hash = decode(bytes)
            .encode_utf16()
            .fold(0x811c_9dc5, |hash: u32, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193));
        Self { fingerprint: format!("{}:{hash}", units(bytes)), splices: splices.collect() }
    }

    /// Replaces all of a source.
    #[cfg(feature = "scenes")]
    pub fn whole(bytes: &[u8], text: &str) -> Self {
        let lines: Vec<&str> = text.lines().map(str::trim_start).filter(|line| !line.is_empty()).collect();
        let splice = (0, decode(bytes).encode_utf16().count(), lines.join("\n") + "\n");
        Self { splices: vec![splice], ..Self::new(bytes, [].into_iter()) }
    }
}

/// A string literal that is safe in a `<script>` element too.
fn literal(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\<".contains(&byte) => char::from(byte).to_string(),
        Ok(b'\n') => "\\n".into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(unit).collect::<String>())
}

impl Tuned {
    /// A classic script for a WebGL application whose scenes were tuned. It must be loaded before the application.
    pub fn script(&self) -> String {
        let mut programs = String::from("\n");
        for program in &self.programs {
            let key: Vec<&str> = program.swaps.iter().map(|swap| swap.fingerprint.as_str()).collect();
            let splices = |swap: &Swap| {
                let splices =
                    swap.splices.iter().map(|(start, end, text)| format!("[{start},{end},{}]", literal(text)));
                format!("[{}]", splices.collect::<Vec<_>>().join(","))
            };
            _ = writeln!(
                programs,
                "  \"{}\": [{}],",
                key.join(" "),
                program.swaps.iter().map(splices).collect::<Vec<_>>().join(",")
            );
        }
        include_str!("script.js").replace(" /* PROGRAMS */ ", &programs)
    }
}
