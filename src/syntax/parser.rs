//! The machinery under the grammar: reading tokens, building green nodes, and surviving errors.

use super::{
    SyntaxError, SyntaxKind,
    cache::{self, Cache, MAX_TABLE_BYTES, SharedTable},
    element::{CARRIES_MARK, MAX_LEADING_SPACE, raw_kind},
    lexer::{Lexeme, Lexer},
    tree::{ParseOptions, Text, TooLarge},
};
use crate::Dialect;
use rowan::{GreenNode, GreenToken, NodeOrToken};

/// PUC Lua allows 200 levels, of which its own callers have used a few.
pub(super) const MAX_DEPTH: u32 = 198;
/// What one token or node costs, on average, with its share of the compiled code.
const ELEMENT_BYTES: usize = 40;
/// What the cache keeps of a larger source lies all over the tree's memory, and would stop its reuse.
const MAX_CACHED_SOURCE: usize = 1 << 19;
/// After an error, this many tokens must be accepted before another is reported.
const QUIET_TOKENS: usize = 4;

type Green = NodeOrToken<GreenNode, GreenToken>;

/// Where a node starts among the elements that have no parent yet.
#[derive(Clone, Copy)]
pub(super) struct Marker(usize);

pub(super) struct Parser<'a> {
    pub text: &'a Text<'a>,
    source: &'a str,
    lexer: Lexer<'a>,
    /// The next token that is not trivia.
    pub token: Lexeme,
    /// Where the token before it ended. Comments between the two are not in the tree yet.
    pub previous_end: usize,
    has_trivia: bool,
    finished: Vec<Green>,
    cache: Cache,
    /// Elements built so far, marks and shared ones all counted, so that the limit ignores how they are kept.
    elements: usize,
    max_elements: usize,
    depth: u32,
    deepest: u32,
    errors: Vec<SyntaxError>,
    max_errors: usize,
    /// Errors are not reported until `elements` reaches this.
    quiet_until: usize,
    /// Counts the things that make a table unfit to share: errors, and dependence on context.
    pub peculiarities: usize,
    pub function: FunctionContext,
}

/// What the function being parsed allows.
#[derive(Clone, Copy)]
pub(super) struct FunctionContext {
    pub is_vararg: bool,
    pub is_in_loop: bool,
}

impl<'a> Parser<'a> {
    pub fn parse(
        text: &'a Text<'a>,
        options: ParseOptions,
    ) -> Result<(GreenNode, usize, Vec<SyntaxError>), TooLarge> {
        let lexer = Lexer { text: text.bytes(), dialect: options.dialect };
        let mut parser = Self {
            text,
            source: &text.text,
            lexer,
            token: lexer.significant_token_at(options.preamble),
            previous_end: options.preamble,
            has_trivia: true,
            finished: Vec::with_capacity(256),
            cache: Cache::take(options.dialect),
            elements: 0,
            max_elements: options.max_memory / ELEMENT_BYTES,
            depth: 0,
            deepest: 0,
            errors: Vec::new(),
            max_errors: options.max_errors,
            quiet_until: 0,
            peculiarities: 0,
            function: FunctionContext { is_vararg: true, is_in_loop: false },
        };
        if options.preamble > 0 {
            parser.push_rare(SyntaxKind::Preamble, 0, options.preamble);
        }
        parser.chunk();
        let root = GreenNode::new(raw_kind(SyntaxKind::Chunk, 0), parser.finished);
        if parser.source.len() <= MAX_CACHED_SOURCE {
            parser.cache.give_back();
        }
        if parser.elements > parser.max_elements {
            Err(TooLarge)
        } else {
            Ok((root, parser.elements, parser.errors))
        }
    }

    #[inline(always)]
    pub fn is_lua51(&self) -> bool {
        self.lexer.dialect == Dialect::Lua51
    }

    #[inline(always)]
    pub fn at(&self, kind: SyntaxKind) -> bool {
        self.token.kind == kind
    }

    /// Takes the current name and the `=` after it, if there is one.
    #[inline(always)]
    pub fn name_and_equal(&mut self) -> bool {
        match self.lexer.text[self.token.end..] {
            [b' ', b'=', b'=', ..] | [b'=', b'=', ..] => return false,
            [b' ', b'=', ..] => self.bump_with_mark(2),
            [b'=', ..] => self.bump_with_mark(1),
            _ if self.lexer.significant_token_at(self.token.end).kind == SyntaxKind::Equal => {
                self.bump();
                self.expect(SyntaxKind::Equal);
            }
            _ => return false,
        }
        true
    }

    /// Takes a literal and the comma or the closing brace that follows it at once, as with most values in
    /// tables. Says which of the two it was.
    #[inline(always)]
    pub fn literal_and_mark(&mut self) -> Option<SyntaxKind> {
        use SyntaxKind::{Comma, False, Number, RightBrace, String, True};
        if !matches!(self.token.kind, Number | String | True | False) {
            return None;
        }
        let (mark, length) = match self.lexer.text[self.token.end..] {
            [b',', ..] => (Comma, 1),
            [b'}', ..] => (RightBrace, 1),
            [b' ', b'}', ..] => (RightBrace, 2),
            _ => return None,
        };
        self.nested(1, |parser| parser.bump_with_mark(length));
        Some(mark)
    }

    /// Whether a line ends between the token before and the current one.
    pub fn is_on_new_line(&self) -> bool {
        self.lexer.text[self.previous_end..self.token.start].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    pub fn is_at_line_start(&self) -> bool {
        matches!(self.lexer.text[..self.token.start], [.., b'\n' | b'\r'])
    }

    /// Adds the current token to the tree, and reads the next.
    #[inline(never)]
    pub fn bump(&mut self) {
        self.add_token(0, 0);
    }

    /// As `bump`, for a token that carries the mark in the next `length` bytes.
    #[inline(never)]
    fn bump_with_mark(&mut self, length: usize) {
        self.elements += 1;
        self.add_token(CARRIES_MARK, length);
    }

    #[inline(always)]
    fn add_token(&mut self, flag: u16, mark_length: usize) {
        self.add_trivia();
        let Lexeme { kind, space, start, end } = self.token;
        let (kind, end) = (rowan::SyntaxKind(raw_kind(kind, start - space).0 | flag), end + mark_length);
        self.finished.push(self.cache.token(kind, self.source, space, end).into());
        self.elements += 1;
        self.move_to(end);
    }

    #[inline(always)]
    fn move_to(&mut self, offset: usize) {
        self.previous_end = offset;
        self.token = self.lexer.token_at(offset);
        let Lexeme { kind, space, start, .. } = self.token;
        if kind == SyntaxKind::Comment
            || start - space > MAX_LEADING_SPACE
            || self.elements > self.max_elements
        {
            self.pass_trivia();
        }
    }

    #[inline(never)]
    fn pass_trivia(&mut self) {
        self.has_trivia = true;
        self.token = self.lexer.significant_token_at(self.previous_end);
        if self.elements > self.max_elements {
            self.give_up();
        }
    }

    /// Adds the comments before the current token. They wait until now so that no node ends in one.
    #[inline(always)]
    fn add_trivia(&mut self) {
        if self.has_trivia {
            self.add_trivia_slowly();
        }
    }

    #[inline(never)]
    fn add_trivia_slowly(&mut self) {
        self.has_trivia = false;
        loop {
            let Lexeme { mut space, start, end, .. } = if self.previous_end == self.token.space {
                self.token
            } else {
                self.lexer.token_at(self.previous_end)
            };
            if start - space > MAX_LEADING_SPACE {
                self.push_rare(SyntaxKind::Whitespace, space, start);
                space = start;
            }
            if start == self.token.start {
                (self.previous_end, self.token.space) = (space, space);
                return;
            }
            // Past the memory limit there will be no tree.
            if self.elements <= self.max_elements {
                let kind = raw_kind(SyntaxKind::Comment, start - space);
                self.finished.push(cache::new_token(kind, self.source, space..end).into());
                self.elements += 1;
            }
            self.previous_end = end;
        }
    }

    fn push_rare(&mut self, kind: SyntaxKind, start: usize, end: usize) {
        self.finished.push(cache::new_token(raw_kind(kind, 0), self.source, start..end).into());
        self.elements += 1;
    }

    #[inline(always)]
    pub fn eat(&mut self, kind: SyntaxKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.bump();
        }
        is_there
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: SyntaxKind) {
        if !self.eat(kind) {
            self.report_missing(kind, None);
        }
    }

    /// Expects the token that closes `opener`.
    #[inline(always)]
    pub fn expect_closing(&mut self, kind: SyntaxKind, opener: Lexeme) {
        if !self.eat(kind) {
            self.report_missing(kind, Some(opener));
        }
    }

    #[cold]
    pub fn report_missing(&mut self, kind: SyntaxKind, opener: Option<Lexeme>) {
        self.report_with(true, |parser| {
            let expected = format!("{} expected", parser.text.spelling(kind));
            match opener.map(|opener| (opener.kind, parser.text.line_at(opener.end))) {
                Some((opener, line)) if line != parser.text.line_at(parser.token.end) => {
                    format!("{expected} (to close {} at line {line})", parser.text.spelling(opener))
                }
                _ => expected,
            }
        });
    }

    /// Reports an error at the current token.
    #[cold]
    pub fn report(&mut self, message: &str) {
        self.report_with(true, |_| message.into());
    }

    fn report_with(&mut self, is_quoted: bool, message: impl FnOnce(&Self) -> String) {
        self.peculiarities += 1;
        if self.elements >= self.quiet_until {
            self.errors.push(self.text.error_at(self.token, &message(self), is_quoted));
        }
        self.quiet_until = self.quiet_until.max(self.elements + QUIET_TOKENS);
        if self.errors.len() >= self.max_errors {
            self.give_up();
        }
    }

    /// Lets errors be reported again once the current token, which clearly starts a statement, is accepted.
    pub fn regain_footing(&mut self) {
        self.quiet_until = self.quiet_until.min(self.elements + 1);
    }

    /// Puts the current token, which has been reported, in an `Error` node.
    #[cold]
    pub fn skip_token(&mut self) {
        if !self.at(SyntaxKind::EndOfFile) {
            let marker = self.start();
            self.bump();
            self.finish(marker, SyntaxKind::Error);
            self.quiet_until = self.quiet_until.max(self.elements + QUIET_TOKENS);
        }
    }

    /// Makes the rest of the text one token, so that every production ends.
    #[cold]
    fn give_up(&mut self) {
        let end = self.source.len();
        if self.previous_end < end {
            self.push_rare(SyntaxKind::Invalid, self.previous_end, end);
        }
        (self.previous_end, self.token) = (end, self.lexer.token_at(end));
        (self.has_trivia, self.quiet_until) = (false, usize::MAX);
        self.peculiarities += 1;
    }

    #[inline(always)]
    pub fn start(&mut self) -> Marker {
        self.add_trivia();
        Marker(self.finished.len())
    }

    /// Starts a node that may stay empty, and then must not swallow the comments that follow.
    pub fn start_here(&self) -> Marker {
        Marker(self.finished.len())
    }

    /// Makes a node of everything since `marker`. The marker may then start an enclosing node.
    #[inline(never)]
    pub fn finish(&mut self, marker: Marker, kind: SyntaxKind) {
        let node = GreenNode::new(raw_kind(kind, 0), self.finished.drain(marker.0..));
        self.finished.push(node.into());
        self.elements += 1;
    }

    /// Goes `levels` deeper for the length of `production`.
    #[inline(always)]
    pub fn nested(&mut self, levels: u32, production: impl FnOnce(&mut Self)) {
        self.depth += levels;
        self.deepest = self.deepest.max(self.depth);
        if self.depth > MAX_DEPTH {
            self.report_with(false, |_| "chunk has too many syntax levels".into());
            self.give_up();
        } else {
            production(self);
        }
        self.depth -= levels;
    }

    /// Parses a table with `production`, unless it is a short, innermost one that has been seen before.
    #[inline(always)]
    pub fn shared_table(&mut self, production: impl FnOnce(&mut Self)) {
        self.add_trivia();
        let (text, Lexeme { space, end: body, .. }) = (self.lexer.text, self.token);
        let window = &text[body..text.len().min(space + MAX_TABLE_BYTES).max(body)];
        let closer = memchr::memchr2(b'{', b'}', window).filter(|&at| window[at] == b'}');
        let candidate = closer.map(|at| &text[space..=body + at]).map(|text| (Cache::table_hash(text), text));
        if let Some((hash, text)) = candidate
            && let Some(table) =
                self.cache.table(hash, text).filter(|table| self.depth + table.depth <= MAX_DEPTH)
        {
            self.finished.push(table.node.clone().into());
            self.elements += table.elements;
            return self.move_to(space + text.len());
        }
        let (elements, peculiarities) = (self.elements, self.peculiarities);
        self.deepest = self.depth;
        production(self);
        if let (Some((hash, text)), Some(Green::Node(node))) = (candidate, self.finished.last())
            && self.previous_end == space + text.len()
            && self.peculiarities == peculiarities
        {
            let (elements, depth) = (self.elements - elements, self.deepest - self.depth);
            self.cache.offer_table(hash, || SharedTable {
                text: text.into(),
                node: node.clone(),
                elements,
                depth,
            });
        }
    }
}
