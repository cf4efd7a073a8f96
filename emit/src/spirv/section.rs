//! A run of instructions, as words.

use spirv::Op;

const MOST_WORDS: usize = 0xffff;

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

    #[inline]
    pub fn put<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.words.push((N as u32 + 1) << 16 | op as u32);
        self.words.extend_from_slice(&operands);
    }

    /// An instruction with fixed operands and then a list.
    #[inline]
    pub fn put_list<const N: usize>(&mut self, op: Op, operands: [u32; N], list: &[u32]) {
        let start = self.begin(op, operands);
        self.words.extend(list.iter().copied());
        self.end(start);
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
        self.words.push(op as u32);
        self.words.extend_from_slice(&operands);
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
