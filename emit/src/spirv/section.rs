//! A run of instructions, as words.

use spirv::Op;

const MOST_WORDS: usize = 0xffff;
/// The most words that are written in one piece.
const LONGEST_HEAD: usize = 9;

#[inline(always)]
pub fn header(op: Op, word_count: usize) -> u32 {
    (word_count as u32) << 16 | op as u32
}

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether some instruction has more words than its header can count.
    pub has_overflowed: bool,
}

impl Section {
    pub fn clear(&mut self) {
        self.words.clear();
        self.has_overflowed = false;
    }

    #[inline(always)]
    pub fn put<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.put_first(op, operands, N);
    }

    /// An instruction with the first `count` of `operands`. Copying a fixed number of words is faster than a loop.
    #[inline(always)]
    pub fn put_first<const N: usize>(&mut self, op: Op, operands: [u32; N], count: usize) {
        let start = self.words.len();
        self.head(header(op, 1 + count), operands);
        self.words.truncate(start + 1 + count);
    }

    /// An instruction with fixed operands and then a list.
    #[inline(always)]
    pub fn put_list<const N: usize>(&mut self, op: Op, operands: [u32; N], list: &[u32]) {
        let count = 1 + N + list.len();
        self.has_overflowed |= count > MOST_WORDS;
        self.head(header(op, count), operands);
        self.words.extend(list.iter().copied());
    }

    #[inline(always)]
    fn head<const N: usize>(&mut self, header: u32, operands: [u32; N]) {
        let mut words = [header; LONGEST_HEAD];
        words[1..=N].copy_from_slice(&operands);
        self.words.extend_from_slice(&words[..=N]);
    }

    /// An instruction with fixed operands and then a string.
    pub fn put_text<const N: usize>(&mut self, op: Op, operands: [u32; N], text: &str) {
        let start = self.begin(op, operands);
        self.text(text);
        self.end(start);
    }

    /// Starts an instruction that [`Section::end`] must finish.
    #[inline]
    pub fn begin<const N: usize>(&mut self, op: Op, operands: [u32; N]) -> usize {
        let start = self.words.len();
        self.head(header(op, 0), operands);
        start
    }

    #[inline]
    pub fn end(&mut self, start: usize) {
        let count = self.words.len() - start;
        self.has_overflowed |= count > MOST_WORDS;
        self.words[start] |= (count as u32) << 16;
    }

    pub fn text(&mut self, text: &str) {
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    }
}
