//! The tree as an outline and as JSON. Both show the white space before a token as a token of its own.

use super::{Event, SyntaxError, SyntaxKind, Token, Tree};
use std::{borrow::Cow, fmt::Write, ops::Range};

/// How to show a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One indented line for each node and token, then one for each error.
    Outline,
    /// One line: `{"encoding", "root", "errors"}`. A node is `{"kind", "range", "children"}` and a token
    /// `{"kind", "range", "text"}`. The texts, joined and written in `encoding`, are the file.
    Json,
}

struct Printer<'a> {
    tree: &'a Tree<'a>,
    format: Format,
    out: String,
    depth: usize,
    /// How much of the source the tokens so far cover.
    position: usize,
}

impl Tree<'_> {
    /// The tree and its errors as text with no control characters but its own line feeds, or `None` if
    /// that takes more than `max_length` bytes.
    pub fn print(&self, format: Format, max_length: usize) -> Option<String> {
        let mut printer = Printer { tree: self, format, out: String::new(), depth: 0, position: 0 };
        printer.begin();
        for event in self.root().walk() {
            printer.event(event);
            if printer.out.len() > max_length {
                return None;
            }
        }
        printer.errors();
        Some(printer.out).filter(|out| out.len() <= max_length)
    }
}

impl Printer<'_> {
    fn begin(&mut self) {
        if self.format == Format::Json {
            let encoding = if matches!(self.tree.text.text, Cow::Borrowed(_)) { "utf-8" } else { "latin1" };
            _ = write!(self.out, r#"{{"encoding":"{encoding}","root":"#);
        }
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Enter(node) => {
                if let Some(first) = node.tokens().next().filter(|_| self.depth > 0) {
                    self.space_before(first);
                }
                self.head(node.kind(), self.position..self.tree.range(node).end.max(self.position));
                self.out += if self.format == Format::Json { r#""children":["# } else { "\n" };
                self.depth += 1;
            }
            Event::Token(token) => {
                self.space_before(token);
                self.token(token.kind(), self.tree.range(token).end, token.text());
            }
            Event::Leave(_) => {
                self.depth -= 1;
                self.out += if self.format == Format::Json { "]}" } else { "" };
            }
        }
    }

    fn space_before(&mut self, token: Token) {
        let start = self.tree.range(token).start;
        if self.position < start {
            self.token(SyntaxKind::Whitespace, start, token.leading_space());
        }
    }

    fn token(&mut self, kind: SyntaxKind, end: usize, text: &str) {
        self.head(kind, self.position..end);
        let (before, after) = if self.format == Format::Json { (r#""text":"#, "}") } else { (" ", "\n") };
        _ = write!(self.out, "{before}{}{after}", quoted(text));
        self.position = end;
    }

    fn head(&mut self, kind: SyntaxKind, Range { start, end }: Range<usize>) {
        _ = match self.format {
            Format::Outline => write!(self.out, "{:1$}{kind:?} {start}..{end}", "", 2 * self.depth),
            Format::Json => {
                write!(self.out, r#"{}{{"kind":"{kind:?}","range":[{start},{end}],"#, self.comma())
            }
        };
    }

    fn comma(&self) -> &'static str {
        if self.out.ends_with('}') { "," } else { "" }
    }

    fn errors(&mut self) {
        let (before, after) = if self.format == Format::Json { (r#","errors":["#, "]}\n") } else { ("", "") };
        self.out += before;
        for SyntaxError { message, line, column, range: Range { start, end } } in self.tree.errors() {
            let (message, comma) = (quoted(message), self.comma());
            _ = match self.format {
                Format::Outline => writeln!(self.out, "error at {line}:{column} {message}"),
                Format::Json => write!(
                    self.out,
                    r#"{comma}{{"message":{message},"line":{line},"column":{column},"range":[{start},{end}]}}"#
                ),
            };
        }
        self.out += after;
    }
}

/// A JSON string that also escapes what JSON need not but a terminal would act on or hide.
fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    for character in serde_json::to_string(text).expect("any string is JSON").chars() {
        match character {
            '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}' => {
                _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out
}
