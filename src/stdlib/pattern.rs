//! Lua patterns, matched over bytes under a budget of steps.
//!
//! The pattern is read as matching goes, so a malformed part fails only once it is reached. Each
//! repetition leaves a [`Choice`] on an explicit stack, and a mismatch resumes from the latest one.

mod set;
#[cfg(test)]
mod tests;

use std::ops::Range;

use smallvec::SmallVec;

use self::set::ByteSet;
use crate::Dialect;

const MAX_CAPTURES: usize = 32;
/// How many repetitions and capture marks one match may hold. The figure for 5.2 is PUC's; PUC 5.1
/// has no limit but its native stack.
const MAX_DEPTH_52: usize = 199;
const MAX_DEPTH_51: usize = 100_000;
const CACHED_SETS: usize = 4;

/// A step is about four nanoseconds of work.
const STEPS_PER_ITEM: usize = 2;
const TESTED_BYTES_PER_STEP: usize = 4;
/// For bytes that are searched or compared many at a time.
const BULK_BYTES_PER_STEP: usize = 32;

/// Why a search stopped. The messages are PUC's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("pattern matching ran out of steps")]
    OutOfSteps,
    #[error("pattern too complex")]
    TooComplex,
    #[error("malformed pattern (ends with '%')")]
    EndsWithEscape,
    #[error("malformed pattern (missing ']')")]
    UnclosedSet,
    #[error("missing '[' after '%f' in pattern")]
    FrontierWithoutSet,
    #[error("unbalanced pattern")]
    BalanceWithoutPair51,
    #[error("malformed pattern (missing arguments to '%b')")]
    BalanceWithoutPair52,
    #[error("too many captures")]
    TooManyCaptures,
    #[error("invalid pattern capture")]
    UnopenedCapture,
    #[error("unfinished capture")]
    UnfinishedCapture,
    #[error("invalid capture index")]
    InvalidCaptureIndex,
    #[error("invalid capture index %{0}")]
    InvalidBackReference(u8),
}

/// What a capture holds, as offsets into the subject that count from zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Capture {
    Text(Range<usize>),
    Position(usize),
}

/// Whether `string.find` searches for the whole of `pattern` as plain text. This is not metered.
pub fn is_plain(pattern: &[u8], dialect: Dialect) -> bool {
    let is_special =
        |byte| matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-');
    !visible_part(pattern, dialect).iter().copied().any(is_special)
}

/// Lua 5.1 reads a pattern as a C string.
fn visible_part(pattern: &[u8], dialect: Dialect) -> &[u8] {
    match dialect {
        Dialect::Lua51 => &pattern[..memchr::memchr(0, pattern).unwrap_or(pattern.len())],
        Dialect::Lua52 => pattern,
    }
}

/// A pattern item that matches one byte.
#[derive(Clone, Copy)]
enum Single {
    Any,
    Byte(u8),
    Set(ByteSet),
}

impl Single {
    #[inline]
    fn accepts(&self, byte: Option<&u8>) -> bool {
        byte.is_some_and(|&byte| match self {
            Self::Any => true,
            Self::Byte(expected) => byte == *expected,
            Self::Set(set) => set.contains(byte),
        })
    }

    /// How many bytes at the start of `text` match.
    #[inline]
    fn run_length(&self, text: &[u8], budget: &mut i64) -> usize {
        let length = match self {
            Self::Any => return text.len(),
            Self::Byte(expected) => text.iter().take_while(|&byte| byte == expected).count(),
            Self::Set(set) => text.iter().take_while(|&&byte| set.contains(byte)).count(),
        };
        spend(budget, length / TESTED_BYTES_PER_STEP);
        length
    }

    /// How many bytes at the start of `text` do not match.
    #[inline]
    fn gap_length(&self, text: &[u8], budget: &mut i64) -> usize {
        let (found, bytes_per_step) = match self {
            Self::Any => return 0,
            Self::Byte(expected) => (memchr::memchr(*expected, text), BULK_BYTES_PER_STEP),
            Self::Set(set) => (text.iter().position(|&byte| set.contains(byte)), TESTED_BYTES_PER_STEP),
        };
        let length = found.unwrap_or(text.len());
        spend(budget, length / bytes_per_step);
        length
    }
}

/// How far the captures have come. Patterns have no alternatives, so this depends only on the place
/// in the pattern, and restoring it is all that undoing captures takes.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// A bit for each capture that is still open.
    unfinished: u32,
    opened: u8,
    closed: u8,
}

/// A repetition that could take another length.
struct Choice {
    /// Where the repetition ends in the subject for now.
    position: usize,
    /// Where the pattern goes on after it.
    next: usize,
    marks: Marks,
    retry: Retry,
}

enum Retry {
    /// `?`: give the byte back.
    Without,
    /// `*` and `+`: give back a byte at a time.
    Shorter { least: usize },
    /// `-`: take one more byte.
    Longer(Single),
    /// `.-`: take all up to the next byte at which the rest of the pattern can start.
    Until(Single),
}

type Choices = SmallVec<[Choice; 8]>;

/// A bracketed set that has been read, and its place in the pattern.
struct CachedSet {
    span: Range<usize>,
    set: ByteSet,
}

/// Searches one subject for one pattern, and holds the captures of the latest match.
pub struct Matcher<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    dialect: Dialect,
    anchored: bool,
    /// The cost of construction, which the first search pays.
    steps_owed: usize,
    whole: Range<usize>,
    marks: Marks,
    captures: SmallVec<[Capture; 4]>,
    sets: SmallVec<[CachedSet; CACHED_SETS]>,
}

impl<'a> Matcher<'a> {
    /// A matcher for which a leading `^` ties the match to the start of the search.
    #[inline]
    pub fn new(subject: &'a [u8], pattern: &'a [u8], dialect: Dialect) -> Self {
        let rest = pattern.strip_prefix(b"^");
        let mut matcher = Self::unanchored(subject, rest.unwrap_or(pattern), dialect);
        matcher.anchored = rest.is_some();
        matcher
    }

    /// A matcher for which a leading `^` is an ordinary byte, as in `gmatch`.
    #[inline]
    pub fn unanchored(subject: &'a [u8], pattern: &'a [u8], dialect: Dialect) -> Self {
        let pattern = visible_part(pattern, dialect);
        Self {
            subject,
            pattern,
            dialect,
            anchored: false,
            steps_owed: pattern.len() / BULK_BYTES_PER_STEP,
            whole: 0..0,
            marks: Marks::default(),
            captures: SmallVec::new(),
            sets: SmallVec::new(),
        }
    }

    /// Whether the pattern began with an anchor, in which case `gsub` searches only once.
    pub fn is_anchored(&self) -> bool {
        self.anchored
    }

    /// The first match at or after `start`. There is none when `start` is past the subject's end.
    pub fn find(&mut self, mut start: usize, budget: &mut i64) -> Result<Option<Range<usize>>, PatternError> {
        spend(budget, std::mem::take(&mut self.steps_owed) + STEPS_PER_ITEM);
        let first = if self.anchored { Single::Any } else { self.first_byte(0, budget) };
        let mut choices = Choices::new();
        let mut found = None;
        while let Some(rest) = self.subject.get(start..) {
            start += first.gap_length(rest, budget);
            found = self.match_at(start, &mut choices, budget)?.map(|end| start..end);
            if found.is_some() || self.anchored {
                break;
            }
            start += 1;
        }
        check(*budget)?;
        self.whole = found.clone().unwrap_or_default();
        Ok(found)
    }

    /// How many captures the latest match has, the whole match aside.
    pub fn capture_count(&self) -> usize {
        self.marks.opened.into()
    }

    /// A capture of the latest match, from zero. Without captures, the whole match is the first.
    #[inline]
    pub fn capture(&self, index: usize) -> Result<Capture, PatternError> {
        match self.captures.get(index) {
            Some(_) if self.marks.unfinished >> index & 1 != 0 => Err(PatternError::UnfinishedCapture),
            Some(capture) => Ok(capture.clone()),
            None if index == 0 => Ok(Capture::Text(self.whole.clone())),
            None => Err(PatternError::InvalidCaptureIndex),
        }
    }

    /// What a match of the pattern from `from` starts with, as far as that can be told without passing over a fault.
    #[inline]
    fn first_byte(&mut self, from: usize, budget: &mut i64) -> Single {
        let mut at = from;
        while at - from < MAX_CAPTURES && self.pattern.get(at) == Some(&b'(') {
            at += if self.pattern.get(at + 1) == Some(&b')') { 2 } else { 1 };
        }
        spend(budget, at - from);
        match self.pattern[at..] {
            [b'%', b'b', open, _, ..] => Single::Byte(open),
            [] | [b'$'] | [b'(' | b')', ..] | [b'%', b'b' | b'f' | b'0'..=b'9', ..] => Single::Any,
            _ => match self.single(at, budget) {
                Ok((single, end)) if !matches!(self.pattern.get(end), Some(b'*' | b'?' | b'-')) => single,
                _ => Single::Any,
            },
        }
    }

    /// The end of a match that starts at `position`.
    #[inline]
    fn match_at(
        &mut self,
        mut position: usize,
        choices: &mut Choices,
        budget: &mut i64,
    ) -> Result<Option<usize>, PatternError> {
        let (subject, pattern) = (self.subject, self.pattern);
        let max_depth = if self.dialect == Dialect::Lua51 { MAX_DEPTH_51 } else { MAX_DEPTH_52 };
        let mut at = 0;
        self.marks = Marks::default();
        loop {
            spend(budget, STEPS_PER_ITEM);
            check(*budget)?;
            if choices.len() + usize::from(self.marks.opened + self.marks.closed) > max_depth {
                return Err(PatternError::TooComplex);
            }
            // Each item gives the places in the subject and the pattern at which to go on.
            let advanced = match pattern[at..] {
                [] => return Ok(Some(position)),
                [b'$'] => (position == subject.len()).then_some((position, at + 1)),
                [b'(', b')', ..] => {
                    self.open_capture(Capture::Position(position))?;
                    Some((position, at + 2))
                }
                [b'(', ..] => {
                    self.open_capture(Capture::Text(position..position))?;
                    Some((position, at + 1))
                }
                [b')', ..] => {
                    self.close_capture(position)?;
                    Some((position, at + 1))
                }
                [b'%', b'b', ..] => self.balance(position, at + 2, budget)?.map(|end| (end, at + 4)),
                [b'%', b'f', ..] => self.frontier(position, at + 2, budget)?.map(|next| (position, next)),
                [b'%', digit @ b'0'..=b'9', ..] => {
                    self.back_reference(position, digit - b'0', budget)?.map(|end| (end, at + 2))
                }
                _ => self.repetition(position, at, choices, budget)?,
            };
            match advanced.or_else(|| self.backtrack(choices, budget)) {
                Some(places) => (position, at) = places,
                None => return Ok(None),
            }
        }
    }

    /// Matches a single-byte item and its suffix, if it has one.
    #[inline(always)]
    fn repetition(
        &mut self,
        position: usize,
        at: usize,
        choices: &mut Choices,
        budget: &mut i64,
    ) -> Result<Option<(usize, usize)>, PatternError> {
        let (single, end) = self.single(at, budget)?;
        let suffix = self.pattern.get(end).copied();
        let next = end + 1;
        if !single.accepts(self.subject.get(position)) {
            return Ok(matches!(suffix, Some(b'*' | b'?' | b'-')).then_some((position, next)));
        }
        let (length, retry) = match suffix {
            Some(b'?') => (1, Retry::Without),
            Some(b'-') if matches!(single, Single::Any) => {
                // A faulty `)` is met on the first try, before anything is skipped.
                let rest = next + usize::from(self.pattern.get(next) == Some(&b')'));
                (0, Retry::Until(self.first_byte(rest, budget)))
            }
            Some(b'-') => (0, Retry::Longer(single)),
            Some(b'*' | b'+') => {
                let least = position + usize::from(suffix == Some(b'+'));
                (single.run_length(&self.subject[position..], budget), Retry::Shorter { least })
            }
            _ => return Ok(Some((position + 1, end))),
        };
        choices.push(Choice { position: position + length, next, marks: self.marks, retry });
        Ok(Some((position + length, next)))
    }

    /// Changes the latest repetition that still can change, and gives the places after it.
    #[inline(always)]
    fn backtrack(&mut self, choices: &mut Choices, budget: &mut i64) -> Option<(usize, usize)> {
        loop {
            let choice = choices.last_mut()?;
            self.marks = choice.marks;
            match &choice.retry {
                Retry::Without => return choices.pop().map(|choice| (choice.position - 1, choice.next)),
                Retry::Shorter { least } if choice.position > *least => choice.position -= 1,
                Retry::Longer(single) if single.accepts(self.subject.get(choice.position)) => {
                    choice.position += 1
                }
                Retry::Until(first) if choice.position < self.subject.len() => {
                    choice.position += 1 + first.gap_length(&self.subject[choice.position + 1..], budget);
                }
                _ => {
                    choices.pop();
                    continue;
                }
            }
            return Some((choice.position, choice.next));
        }
    }

    /// Reads the single-byte item at `at`, and gives the place after it.
    #[inline(always)]
    fn single(&mut self, at: usize, budget: &mut i64) -> Result<(Single, usize), PatternError> {
        Ok(match self.pattern[at] {
            b'.' => (Single::Any, at + 1),
            b'%' => {
                let letter = *self.pattern.get(at + 1).ok_or(PatternError::EndsWithEscape)?;
                (ByteSet::class(letter, self.dialect).map_or(Single::Byte(letter), Single::Set), at + 2)
            }
            b'[' => self.bracketed(at, budget).map(|cached| (Single::Set(cached.set), cached.span.end))?,
            byte => (Single::Byte(byte), at + 1),
        })
    }

    #[inline]
    fn bracketed(&mut self, at: usize, budget: &mut i64) -> Result<&CachedSet, PatternError> {
        if let Some(index) = self.sets.iter().position(|cached| cached.span.start == at) {
            return Ok(&self.sets[index]);
        }
        let text = &self.pattern[at + 1..];
        let read = ByteSet::bracketed(text, self.dialect);
        spend(budget, STEPS_PER_ITEM * read.map_or(text.len(), |(_, length)| length));
        let (set, length) = read.ok_or(PatternError::UnclosedSet)?;
        // The earliest sets are tried most often, so the later ones share the last slot.
        self.sets.truncate(CACHED_SETS - 1);
        self.sets.push(CachedSet { span: at..at + 1 + length, set });
        Ok(&self.sets[self.sets.len() - 1])
    }

    #[inline]
    fn open_capture(&mut self, capture: Capture) -> Result<(), PatternError> {
        let index = self.capture_count();
        if index == MAX_CAPTURES {
            return Err(PatternError::TooManyCaptures);
        }
        self.marks.unfinished |= u32::from(matches!(capture, Capture::Text(_))) << index;
        self.marks.opened += 1;
        match self.captures.get_mut(index) {
            Some(earlier) => *earlier = capture,
            None => self.captures.push(capture),
        }
        Ok(())
    }

    #[inline]
    fn close_capture(&mut self, position: usize) -> Result<(), PatternError> {
        let index = self.marks.unfinished.checked_ilog2().ok_or(PatternError::UnopenedCapture)?;
        self.marks.unfinished ^= 1 << index;
        self.marks.closed += 1;
        if let Capture::Text(range) = &mut self.captures[index as usize] {
            range.end = position;
        }
        Ok(())
    }

    /// Matches `%b` with the pair at `at`, and gives the end in the subject.
    fn balance(&self, position: usize, at: usize, budget: &mut i64) -> Result<Option<usize>, PatternError> {
        let [open, close, ..] = self.pattern[at..] else {
            return Err(match self.dialect {
                Dialect::Lua51 => PatternError::BalanceWithoutPair51,
                Dialect::Lua52 => PatternError::BalanceWithoutPair52,
            });
        };
        let Some(inside) = self.subject[position..].strip_prefix(&[open]) else { return Ok(None) };
        let mut depth = 1;
        let length = inside.iter().position(|&byte| {
            depth += if byte == close { -1 } else { isize::from(byte == open) };
            depth == 0
        });
        spend(budget, length.unwrap_or(inside.len()) / 2);
        Ok(length.map(|length| position + length + 2))
    }

    /// Matches `%f` with the set at `at`, and gives the place after it in the pattern.
    fn frontier(
        &mut self,
        position: usize,
        at: usize,
        budget: &mut i64,
    ) -> Result<Option<usize>, PatternError> {
        if self.pattern.get(at) != Some(&b'[') {
            return Err(PatternError::FrontierWithoutSet);
        }
        let before = self.subject[..position].last().copied().unwrap_or(0);
        let after = self.subject.get(position).copied().unwrap_or(0);
        let CachedSet { set, span } = self.bracketed(at, budget)?;
        Ok((!set.contains(before) && set.contains(after)).then_some(span.end))
    }

    /// Matches the text of capture `number` again, and gives the end in the subject.
    fn back_reference(
        &self,
        position: usize,
        number: u8,
        budget: &mut i64,
    ) -> Result<Option<usize>, PatternError> {
        if !(1..=self.marks.opened).contains(&number) || self.marks.unfinished >> (number - 1) & 1 != 0 {
            return Err(match self.dialect {
                Dialect::Lua51 => PatternError::InvalidCaptureIndex,
                Dialect::Lua52 => PatternError::InvalidBackReference(number),
            });
        }
        let Capture::Text(range) = &self.captures[usize::from(number - 1)] else { return Ok(None) };
        let Some(candidate) = self.subject[position..].get(..range.len()) else { return Ok(None) };
        spend(budget, STEPS_PER_ITEM + range.len() / BULK_BYTES_PER_STEP);
        Ok((*candidate == self.subject[range.clone()]).then_some(position + range.len()))
    }
}

#[inline]
fn spend(budget: &mut i64, steps: usize) {
    *budget -= steps as i64;
}

#[inline]
fn check(budget: i64) -> Result<(), PatternError> {
    if budget < 0 { Err(PatternError::OutOfSteps) } else { Ok(()) }
}
