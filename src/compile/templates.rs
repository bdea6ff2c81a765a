//! Tables that hold only literals and other such tables. They are most of a manifest, and become a template
//! with no instruction of their own.

use super::{
    Compiler,
    constants::{RECENT, expected_constants, recent_slot},
};
use crate::{
    bytecode::{Position, Span, TemplateEntry},
    syntax::{Element, Node, SyntaxKind},
};
use foldhash::HashSet;

const FEW_KEYS: usize = 8;
/// Only short tables are shared by the parser.
const MAX_REMEMBERED_ENTRIES: usize = 16;
/// Past this many entries in all, what was remembered is forgotten.
const MAX_REMEMBERED_TOTAL: usize = 4096;

pub(super) struct Templates {
    /// The templates of the unfinished constructors, outermost first.
    pub entries: Vec<TemplateEntry>,
    /// The last byte of the latest thing that kept a table from being literal. The tables around it are not
    /// tried again, so none is read more than twice.
    obstacle: Position,
    /// The templates of short tables, by the identity of their node.
    remembered: [(usize, Span); RECENT],
    remembered_entries: Vec<TemplateEntry>,
}

impl Templates {
    pub fn new(source_length: usize) -> Self {
        let expected = expected_constants(source_length);
        Self {
            entries: Vec::with_capacity(2 * expected),
            obstacle: 0,
            remembered: [(0, Span::default()); RECENT],
            remembered_entries: Vec::with_capacity(expected.min(MAX_REMEMBERED_TOTAL)),
        }
    }

    /// Remembers the entries from `start` on.
    #[inline(always)]
    fn remember(&mut self, slot: usize, key: usize, start: usize) {
        if self.remembered_entries.len() > MAX_REMEMBERED_TOTAL {
            self.remembered.fill((0, Span::default()));
            self.remembered_entries.clear();
        }
        self.remembered[slot] = (key, Span::append(&mut self.remembered_entries, &self.entries[start..]));
    }
}

/// The string keys of one constructor: the first few, and any others.
#[derive(Default)]
pub(super) struct Keys {
    count: usize,
    few: [u32; FEW_KEYS],
    more: Option<HashSet<u32>>,
}

impl Keys {
    /// Says whether `key` is new. The unused places hold 0, which is no string.
    #[inline(always)]
    pub fn claim(&mut self, key: u32) -> bool {
        if self.few.iter().fold(false, |found, &known| found | (known == key)) {
            return false;
        } else if self.count == FEW_KEYS {
            return self.more.get_or_insert_default().insert(key);
        }
        self.few[self.count] = key;
        self.count += 1;
        true
    }
}

impl<'a> Compiler<'a> {
    /// Adds the template of a table, if that is literal. Says whether it is.
    #[inline]
    pub(super) fn literal_table(&mut self, node: Node<'a>) -> bool {
        if (node.offset()..node.end()).contains(&self.templates.obstacle) {
            return false;
        }
        let start = self.templates.entries.len();
        if self.remembered_or_new(node).is_none() {
            self.templates.entries.truncate(start);
            return false;
        }
        self.position = node.end();
        true
    }

    /// As `literal_table`, for one that is no part of another template. It may be a whole world, so it is
    /// written where it will stay. Gives its index in the chunk.
    pub(super) fn whole_template(&mut self, node: Node<'a>) -> Option<u32> {
        let start = self.chunk.templates.len() as u32;
        std::mem::swap(&mut self.templates.entries, &mut self.chunk.templates);
        let is_literal = self.literal_table(node);
        std::mem::swap(&mut self.templates.entries, &mut self.chunk.templates);
        is_literal.then_some(start)
    }

    #[inline(always)]
    fn remembered_or_new(&mut self, node: Node<'a>) -> Option<()> {
        let slot = recent_slot(node.identity());
        let (key, template) = self.templates.remembered[slot];
        if key != self.cache_key(node.identity()) {
            return self.literal_fields(node, slot);
        }
        let Templates { entries, remembered_entries, .. } = &mut self.templates;
        entries.extend_from_slice(&remembered_entries[template.range()]);
        Some(())
    }

    fn literal_fields(&mut self, node: Node<'a>, slot: usize) -> Option<()> {
        use SyntaxKind::*;
        let (start, mut children, mut keys) =
            (self.templates.entries.len(), node.children(), Keys::default());
        let (mut key, mut items, mut fields) = (TemplateEntry::POSITIONAL, 0, 0);
        self.templates.entries.push(TemplateEntry { key: 0, value: 0 });
        children.next();
        while let Some(child) = children.next_without_mark() {
            let value = match child {
                Element::Token(token) => match token.kind() {
                    Number | String | True | False | Nil => Some(self.token_constant(token)),
                    Name | LeftBracket => {
                        let name = match token.kind() {
                            Name => Some(token).filter(|_| children.is_at_equal()),
                            _ => children.next().and_then(Element::as_token).filter(|it| it.kind() == String),
                        };
                        if let Some(name) = name.map(|name| self.token_constant(name))
                            && keys.claim(name)
                        {
                            (key, fields) = (name, fields + 1);
                            continue;
                        }
                        None
                    }
                    Ellipsis => None,
                    _ => continue,
                },
                Element::Node(inner) if inner.kind() == Table => Some(TemplateEntry::NESTED),
                Element::Node(inner) => self.negative_numeral(inner),
            };
            let Some(value) = value else {
                self.templates.obstacle = children.offset() - 1;
                return None;
            };
            self.templates.entries.push(TemplateEntry { key, value });
            items += u32::from(
                std::mem::replace(&mut key, TemplateEntry::POSITIONAL) == TemplateEntry::POSITIONAL,
            );
            if let Element::Node(inner) = child
                && value == TemplateEntry::NESTED
            {
                self.remembered_or_new(inner)?;
            }
        }
        self.templates.entries[start] = TemplateEntry { key: items, value: fields };
        if self.templates.entries.len() - start <= MAX_REMEMBERED_ENTRIES {
            self.templates.remember(slot, self.cache_key(node.identity()), start);
        }
        Some(())
    }

    /// The constant for `-1` and the like.
    fn negative_numeral(&mut self, node: Node<'a>) -> Option<u32> {
        let mut tokens = node.children().map(Element::as_token);
        tokens.next()?.filter(|sign| sign.kind() == SyntaxKind::Minus)?;
        let number = self.tree.number_value(tokens.next()??)?;
        Some(self.number_constant(-number))
    }
}
