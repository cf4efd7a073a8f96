//! The words of one line. Commas and parentheses only separate them.

use base::Scalar;

use crate::case::{Stop, fail};

/// Keeps a wild size from taking all memory.
const MOST_CELLS: u64 = 1 << 24;

pub type Comparison = fn(f64, f64) -> bool;

pub struct Words<'l> {
    pub line: &'l str,
    words: Vec<&'l str>,
    next: usize,
}

impl<'l> Words<'l> {
    pub fn new(line: &'l str) -> Self {
        let words = line.split(|c: char| c.is_whitespace() || "(),;".contains(c)).filter(|word| !word.is_empty());
        Self { line, words: words.collect(), next: 0 }
    }

    /// Passes over `phrase`, if its words come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let wanted: Vec<_> = phrase.split(' ').collect();
        let is_next = self.words[self.next..].starts_with(&wanted);
        self.next += if is_next { wanted.len() } else { 0 };
        is_next
    }

    pub fn parsed<T>(&mut self, wanted: &str, parse: impl FnOnce(&'l str) -> Option<T>) -> Result<T, Stop> {
        let Some(&word) = self.words.get(self.next) else {
            return fail(format!("expected {wanted} after `{}`", self.line));
        };
        self.next += 1;
        parse(word).map_or_else(|| fail(format!("expected {wanted}, found `{word}`")), Ok)
    }

    pub fn end(&self) -> Result<(), Stop> {
        self.words.get(self.next).map_or(Ok(()), |word| fail(format!("expected the end of the line, found `{word}`")))
    }

    pub fn word(&mut self) -> Result<&'l str, Stop> {
        self.parsed("a name", Some)
    }

    /// A hexadecimal number gives the bits of the scalar.
    pub fn number(&mut self, scalar: Scalar) -> Result<f64, Stop> {
        self.parsed(if scalar.is_float() { "a number" } else { "an integer" }, |word| match word.strip_prefix("0x") {
            Some(digits) => Some(scalar.lane_to_float(scalar.lane_from_memory(u32::from_str_radix(digits, 16).ok()?))),
            None if scalar.is_float() => word.parse().or_else(|_| word.trim_end_matches('f').parse()).ok(),
            None => word.parse().ok().map(|integer| scalar.lane_to_float(scalar.lane_from_int(integer))),
        })
    }

    /// One or more, up to the end of the line.
    pub fn numbers(&mut self, scalar: Scalar) -> Result<Vec<f64>, Stop> {
        let count = (self.words.len() - self.next).max(1);
        (0..count).map(|_| self.number(scalar)).collect()
    }

    pub fn float(&mut self) -> Result<f64, Stop> {
        self.number(Scalar::F32)
    }

    pub fn count(&mut self) -> Result<u32, Stop> {
        let fits = |&count: &u32| u64::from(count) <= MOST_CELLS;
        self.parsed(&format!("a whole number up to {MOST_CELLS}"), |word| word.parse().ok().filter(fits))
    }

    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: fn(&mut Self) -> Result<T, Stop>,
    ) -> Result<[T; N], Stop> {
        let mut items = [T::default(); N];
        items.iter_mut().try_for_each(|item| read(self).map(|read| *item = read))?;
        Ok(items)
    }

    /// The sides of a picture or texture.
    pub fn extents<const N: usize>(&mut self) -> Result<[u32; N], Stop> {
        let extents = self.several(Self::count)?;
        match extents.iter().fold(1_u64, |cells, &extent| cells.saturating_mul(extent.into())) {
            1..=MOST_CELLS => Ok(extents),
            _ => fail(format!("a size needs from 1 to {MOST_CELLS} pixels")),
        }
    }

    pub fn comparison(&mut self) -> Result<Comparison, Stop> {
        self.parsed("a comparison, such as `>=`", |word| -> Option<Comparison> {
            Some(match word {
                "==" => |a, b| a == b,
                "!=" => |a, b| a != b,
                "<" => |a, b| a < b,
                "<=" => |a, b| a <= b,
                ">" => |a, b| a > b,
                ">=" => |a, b| a >= b,
                _ => return None,
            })
        })
    }
}
