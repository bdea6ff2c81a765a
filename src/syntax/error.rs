//! Syntax errors, worded and placed as PUC Lua does.

use super::{
    SyntaxKind,
    lexer::{Lexeme, Lexer},
    literal,
    tree::Text,
};
use crate::Dialect;
use std::ops::Range;

/// How much of a token a message quotes.
const MAX_QUOTED: usize = 120;

/// A reason why Lua would refuse the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// PUC Lua's words, without the file and line.
    pub message: String,
    /// The line that PUC Lua reports, counted from 1.
    pub line: u32,
    /// The character of that line where `range` starts, counted from 1.
    pub column: u32,
    /// The bytes of the source at fault, as far as they are on that line.
    pub range: Range<usize>,
}

impl Text<'_> {
    fn lexer(&self) -> Lexer<'_> {
        Lexer { text: self.text.as_bytes(), dialect: self.dialect }
    }

    /// How messages name a kind of token that was expected or found.
    pub(super) fn spelling(&self, kind: SyntaxKind) -> String {
        let placeholder = if kind == SyntaxKind::Name { "<name>" } else { "<eof>" };
        match (kind.text(), self.dialect) {
            (None, Dialect::Lua52) => placeholder.into(),
            (text, _) => format!("'{}'", text.unwrap_or(placeholder)),
        }
    }

    /// An error at `token`, which `is_quoted` names in the message. A token's own flaw comes first,
    /// since Lua stops at that before the parser sees it.
    #[cold]
    pub(super) fn error_at(&self, token: Lexeme, message: &str, is_quoted: bool) -> SyntaxError {
        let (message, span) = match self.lexer().flaw_of(token) {
            Some(flaw) => {
                let near =
                    flaw.near.clone().map_or(self.spelling(SyntaxKind::EndOfFile), |near| self.quote(near));
                (format!("{} near {near}", flaw.message), flaw.near.unwrap_or(token.end..token.end))
            }
            None if is_quoted => (format!("{message} near {}", self.describe(token)), token.start..token.end),
            None => (message.into(), token.start..token.end),
        };
        let range = self.source_range(span);
        let line = self.lines().line(range.end);
        let start = range.start.max(self.lines().start(line).unwrap_or(0));
        SyntaxError { message, line, column: self.column(line, start), range: start..range.end }
    }

    /// An error at the first token from `offset`, which is where a one-pass compiler would stand.
    pub(crate) fn error_after(&self, offset: u32, message: &str, is_quoted: bool) -> SyntaxError {
        self.error_at(self.lexer().significant_token_at(offset as usize), message, is_quoted)
    }

    fn describe(&self, token: Lexeme) -> String {
        let source = &self.source[self.source_range(token.start..token.end)];
        match (token.kind, source, self.dialect) {
            (SyntaxKind::EndOfFile, ..) => self.spelling(token.kind),
            (SyntaxKind::Invalid, &[byte], Dialect::Lua51) if !byte.is_ascii_graphic() => {
                format!("'char({byte})'")
            }
            (SyntaxKind::Invalid, &[byte, ..], Dialect::Lua52) if !byte.is_ascii_graphic() => {
                format!("char({byte})")
            }
            (SyntaxKind::String, ..) => quote(&self.unescaped(source)),
            _ => quote(source),
        }
    }

    /// A valid string literal as PUC Lua shows it: its value, between its delimiters.
    fn unescaped(&self, literal: &[u8]) -> Vec<u8> {
        let delimiter = literal::bracket_level(literal).map_or(1, |level| level + 2);
        let mut text = literal[..delimiter].to_vec();
        literal::write_string(literal, self.dialect, &mut text);
        text.extend(&literal[literal.len() - delimiter..]);
        text
    }

    /// Quotes the text of a flaw. Where that is the start of a string, it is valid as far as it goes.
    fn quote(&self, span: Range<usize>) -> String {
        match &self.source[self.source_range(span)] {
            start @ &[mark @ (b'"' | b'\''), ..] => {
                let text = self.unescaped(&[start, &[mark]].concat());
                quote(&text[..text.len() - 1])
            }
            other => quote(other),
        }
    }
}

/// As in PUC Lua, a NUL ends the quotation.
fn quote(text: &[u8]) -> String {
    let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    let dots = if text.len() > MAX_QUOTED { "..." } else { "" };
    format!("'{}{dots}'", String::from_utf8_lossy(&text[..text.len().min(MAX_QUOTED)]))
}
