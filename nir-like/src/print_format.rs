//! The format of a [`crate::Op::Print`], which its first operands hold.

use base::Value;

use crate::Body;

impl Body {
    /// The format, and the operands that follow it.
    pub fn print_format(&self, print: Value) -> Option<(String, &[Value])> {
        let (mut bytes, mut rest) = (Vec::new(), self.operands(print));
        while bytes.last() != Some(&0) {
            let piece = self.as_constant(*rest.split_off_first()?)?;
            bytes.extend(piece.lanes.iter().flat_map(|lane| lane.to_le_bytes()));
        }
        Some((String::from_utf8_lossy(&bytes).trim_end_matches('\0').into(), rest))
    }
}
