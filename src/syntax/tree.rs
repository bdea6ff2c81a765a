//! A parsed file, and the way from its elements back to the bytes of the source.

use super::{Element, Node, SyntaxError, SyntaxKind, Token, literal, parser::Parser};
use crate::{Dialect, lines::LineIndex, number};
use rowan::GreenNode;
use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
    ops::Range,
};

/// [`Tree::parse`] stops looking for more errors after this many.
const MAX_ERRORS: usize = 100;
/// Rowan's offsets have 32 bits, and a source that is not UTF-8 may double in length.
const MAX_SOURCE: usize = i32::MAX as usize;

/// The syntax tree of one source.
pub struct Tree<'a> {
    pub(crate) text: Text<'a>,
    root: GreenNode,
    /// How many nodes and tokens it has.
    pub(crate) elements: usize,
    errors: Vec<SyntaxError>,
}

/// The source, and the same as rowan needs it: as UTF-8.
pub(crate) struct Text<'a> {
    pub(super) source: &'a [u8],
    /// The source itself or, if that is not UTF-8, each of its bytes as the char of the same number.
    pub(super) text: Cow<'a, str>,
    pub(super) dialect: Dialect,
    /// Where in `text` the bytes that became two are.
    widened: Vec<u32>,
    lines: OnceCell<LineIndex>,
    /// An offset and its column, so that many places in one long line do not each count from its start.
    last_column: Cell<(usize, u32)>,
}

#[derive(Clone, Copy)]
pub(crate) struct ParseOptions {
    pub dialect: Dialect,
    /// The bytes at the start that are not Lua.
    pub preamble: usize,
    /// After this many errors, the rest of the source becomes one token.
    pub max_errors: usize,
    pub max_memory: usize,
}

/// The tree would take more memory than it may.
#[derive(Debug)]
pub(crate) struct TooLarge;

/// The length of what a file may have before its Lua: a byte order mark, the header of the game's
/// save layer, and outside the game a `#!` line.
pub(crate) fn preamble_length(source: &[u8], dialect: Dialect) -> usize {
    let rest = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
    let mut rest = rest.strip_prefix(b"KLEI     1 ").unwrap_or(rest);
    if dialect == Dialect::Lua52 && rest.starts_with(b"#") {
        rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..];
    }
    source.len() - rest.len()
}

impl<'a> Tree<'a> {
    /// Parses a file. Errors do not stop it; see [`Tree::errors`].
    ///
    /// # Panics
    /// If the source is 2 GiB or longer.
    pub fn parse(source: &'a [u8], dialect: Dialect) -> Self {
        Self::parse_within(source, dialect, usize::MAX).expect("the source is under 2 GiB")
    }

    pub(crate) fn parse_within(
        source: &'a [u8],
        dialect: Dialect,
        max_memory: usize,
    ) -> Result<Self, TooLarge> {
        let preamble = preamble_length(source, dialect);
        Self::parse_with(source, ParseOptions { dialect, preamble, max_errors: MAX_ERRORS, max_memory })
    }

    pub(crate) fn parse_with(source: &'a [u8], options: ParseOptions) -> Result<Self, TooLarge> {
        if source.len() > MAX_SOURCE {
            return Err(TooLarge);
        }
        let text = Text::new(source, options.dialect);
        let preamble = match text.text {
            Cow::Borrowed(_) => options.preamble,
            Cow::Owned(_) => source[..options.preamble].iter().map(|&byte| char::from(byte).len_utf8()).sum(),
        };
        let (root, elements, errors) = Parser::parse(&text, ParseOptions { preamble, ..options })?;
        Ok(Self { text, root, elements, errors })
    }

    /// The `Chunk` node.
    pub fn root(&self) -> Node<'_> {
        Node { green: &self.root, offset: 0 }
    }

    /// The syntax errors, in order. The first is the one that Lua reports. Limits on locals and
    /// upvalues and the rules of `goto` are checked later, by the compiler.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// The dialect that the source was parsed as.
    pub fn dialect(&self) -> Dialect {
        self.text.dialect
    }

    /// The bytes that were parsed.
    pub fn source(&self) -> &'a [u8] {
        self.text.source
    }

    /// Prints the tree's tokens, which gives the source byte for byte.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.narrow(self.root.to_string().as_bytes()).into_owned()
    }

    /// Where `element` is in the source, without the white space before it.
    pub fn range<'e>(&self, element: impl Into<Element<'e>>) -> Range<usize> {
        self.text.source_range(element.into().span())
    }

    /// The bytes of `element`, without the white space before it.
    pub fn source_of<'e>(&self, element: impl Into<Element<'e>>) -> &'a [u8] {
        &self.source()[self.range(element)]
    }

    /// The line and the character in it of a byte of the source, both counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let line = self.text.lines().line(offset);
        (line, self.text.column(line, offset))
    }

    /// The line of a byte of the source, counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.text.lines().line(offset)
    }

    /// What a `String` token stands for.
    pub fn string_value(&self, token: Token) -> Option<Vec<u8>> {
        let mut value = Vec::new();
        (token.kind() == SyntaxKind::String).then(|| {
            literal::write_string(self.source_of(token), self.dialect(), &mut value);
            value
        })
    }

    /// What a `Number` token stands for.
    #[inline]
    pub fn number_value(&self, token: Token) -> Option<f64> {
        number::parse(token.bytes(), self.dialect()).filter(|_| token.kind() == SyntaxKind::Number)
    }

    /// The bytes of the source that some of the tree's text stands for.
    #[inline]
    pub(crate) fn narrow<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        match self.text.text {
            Cow::Borrowed(_) => Cow::Borrowed(text),
            Cow::Owned(_) => String::from_utf8_lossy(text).chars().map(|char| char as u8).collect(),
        }
    }
}

impl<'a> Text<'a> {
    fn new(source: &'a [u8], dialect: Dialect) -> Self {
        let text = simdutf8::basic::from_utf8(source)
            .map_or_else(|_| source.iter().map(|&byte| char::from(byte)).collect(), Cow::Borrowed);
        let widened = match &text {
            Cow::Borrowed(_) => Vec::new(),
            Cow::Owned(text) => {
                text.char_indices().filter(|(_, char)| !char.is_ascii()).map(|(at, _)| at as u32).collect()
            }
        };
        Self { source, text, dialect, widened, lines: OnceCell::new(), last_column: Cell::new((0, 1)) }
    }

    /// What the offsets of nodes and tokens point into.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    pub(super) fn source_range(&self, span: Range<usize>) -> Range<usize> {
        let narrow = |offset: usize| offset - self.widened.partition_point(|&at| (at as usize) + 1 < offset);
        narrow(span.start)..narrow(span.end)
    }

    pub(super) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.source))
    }

    /// The line of an offset in the text.
    pub(crate) fn line_at(&self, offset: usize) -> u32 {
        self.lines().line(self.source_range(offset..offset).end)
    }

    pub(super) fn column(&self, line: u32, offset: usize) -> u32 {
        let start = self.lines().start(line).unwrap_or(0).max(preamble_length(self.source, Dialect::Lua51));
        let (from, column) = Some(self.last_column.get())
            .filter(|(last, _)| (start..=offset).contains(last))
            .unwrap_or((start, 1));
        let characters = |range: Range<usize>| {
            let chunks = self.source.get(range).unwrap_or_default().utf8_chunks();
            chunks.map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum::<usize>() as u32
        };
        // Counting can go on later from any place that no character spans.
        let may_start_character = |&at: &usize| self.source.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        let boundary =
            (offset.saturating_sub(3).max(from)..=offset).rfind(may_start_character).unwrap_or(offset);
        let column = column + characters(from..boundary);
        self.last_column.set((boundary, column));
        column + characters(boundary..offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_does_not_depend_on_the_one_asked_for_before() {
        let source = b"\xEF\xBB\xBFa\xE4\xB8\xAD\x80\x80\x80\x80\x80b\n\xF0\x9F\x92\xA1\xE4\xB8c";
        let parse = || Tree::parse(source, Dialect::Lua51);
        let tree = parse();
        for earlier in 0..=source.len() {
            for offset in 0..=source.len() {
                tree.line_and_column(earlier);
                let fresh = parse();
                fresh.text.last_column.set((0, 1));
                assert_eq!(tree.line_and_column(offset), fresh.line_and_column(offset));
            }
        }
    }
}
