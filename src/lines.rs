//! Byte offsets to lines and columns, counted as Lua counts them.

/// Where each line of a text starts. LF, CR, CRLF and LFCR each end one line.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    /// Indexes `text`.
    pub fn new(text: &[u8]) -> Self {
        let mut starts = vec![0];
        let mut start = 0;
        for position in memchr::memchr2_iter(b'\n', b'\r', text) {
            if position >= start {
                start = position + line_ending_length(&text[position..]);
                starts.push(start as u32);
            }
        }
        Self { starts }
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start as usize <= offset) as u32
    }

    /// As [`LineIndex::line`], but quick where the answer is `guess` or the line after it.
    #[inline]
    pub(crate) fn line_near(&self, offset: usize, guess: u32) -> u32 {
        match self.starts.get((guess as usize).wrapping_sub(1)..) {
            Some(&[start, next, ..]) if (start..next).contains(&(offset as u32)) => guess,
            Some(&[_, next, end, ..]) if (next..end).contains(&(offset as u32)) => guess + 1,
            _ => self.line(offset),
        }
    }

    /// The offset at which `line` starts, if the text has that line.
    pub fn start(&self, line: u32) -> Option<usize> {
        self.starts.get(line.checked_sub(1)? as usize).map(|&start| start as usize)
    }
}

/// The length of the line ending that `text` starts with, or 0.
pub(crate) fn line_ending_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}
