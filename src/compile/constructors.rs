//! Table constructors.
//!
//! Whatever is constant, nested tables included, goes into a template that one instruction builds.
//! A field whose value is not constant gets a nil there, which keeps its place in the order, and is
//! set afterwards. A computed key may collide with any other, so from the first one on every field is
//! set by an instruction, and positional items go in batches of 50 as in PUC Lua.

use super::{
    Compiler,
    code::{MAX_REGISTERS, Register},
    constants::{RECENT, expected_constants, recent_slot},
    operand::{Key, Operand, Place, Value},
    reader::Reader,
};
use crate::{
    Dialect,
    bytecode::{Constant, Opcode, Span, TemplateEntry},
    syntax::{Element, Node, SyntaxKind},
};
use foldhash::HashSet;
use smallvec::SmallVec;

const BATCH: u32 = 50;
const FEW_KEYS: usize = 8;
/// Only short tables are shared by the parser.
const MAX_REMEMBERED_ENTRIES: usize = 16;

pub(super) struct Constructors {
    /// The templates of the unfinished constructors, outermost first.
    entries: Vec<TemplateEntry>,
    /// The end of the first token of the latest positional item that may hold a call.
    pub item_start: u32,
    /// The templates of constant tables, by the identity of their node.
    remembered: [(usize, Span); RECENT],
    remembered_entries: Vec<TemplateEntry>,
}

impl Constructors {
    pub fn new(source_length: usize) -> Self {
        let expected = expected_constants(source_length);
        Self {
            entries: Vec::with_capacity(2 * expected),
            item_start: 0,
            remembered: [(0, Span::default()); RECENT],
            remembered_entries: Vec::with_capacity(expected),
        }
    }
}

/// One constructor, while its fields are read.
struct Table {
    /// The string keys so far: the first few, and any others.
    keys: SmallVec<[u32; FEW_KEYS]>,
    more_keys: Option<HashSet<u32>>,
    register: Register,
    items: u32,
    fields: u32,
    has_computed_key: bool,
    /// Whether positional items go in batches; decided at the first one.
    is_batched: Option<bool>,
}

impl<'a> Compiler<'a> {
    pub(super) fn constructor(&mut self, node: Node<'a>) -> Operand {
        let start = self.constructors.entries.len();
        self.table(node).map(Operand::temporary).unwrap_or_else(|| {
            let template = self.finish_template(start);
            self.open(self.free(), Opcode::NewTable, 0, self.free(), template)
        })
    }

    fn finish_template(&mut self, start: usize) -> u32 {
        let template = Span::append(&mut self.chunk.templates, &self.constructors.entries[start..]);
        self.constructors.entries.truncate(start);
        template.start
    }

    /// Compiles a constructor into a new temporary. A wholly constant one gives nothing, and leaves its template behind.
    #[inline(always)]
    fn table(&mut self, node: Node<'a>) -> Option<Register> {
        // Whether a table is remembered is luck, so it must not decide whether registers run out.
        let has_spare_registers = usize::from(self.free()) + MAX_REMEMBERED_ENTRIES <= MAX_REGISTERS;
        let start = self.constructors.entries.len();
        let slot = recent_slot(node.identity());
        if let (key, template) = self.constructors.remembered[slot]
            && key == self.cache_key(node.identity())
            && has_spare_registers
        {
            let constructors = &mut self.constructors;
            constructors.remembered_entries[template.range()]
                .iter()
                .for_each(|&entry| constructors.entries.push(entry));
            self.position = node.end();
            return None;
        }
        let register = self.fields(node);
        let constructors = &mut self.constructors;
        if register.is_none() && constructors.entries.len() - start <= MAX_REMEMBERED_ENTRIES {
            let template = Span::append(&mut constructors.remembered_entries, &constructors.entries[start..]);
            self.constructors.remembered[slot] = (self.cache_key(node.identity()), template);
        }
        register
    }

    fn fields(&mut self, node: Node<'a>) -> Option<Register> {
        let mut reader = Reader::new(node);
        self.pass(&mut reader);
        let start = self.constructors.entries.len();
        self.constructors.entries.push(TemplateEntry { key: 0, value: 0 });
        let (registers, register) = (self.function.registers, self.reserve(1));
        let creation = self.emit(Opcode::NewTable, register, 0, register, 0);
        let mut table = Table {
            keys: SmallVec::new(),
            more_keys: None,
            register,
            items: 0,
            fields: 0,
            has_computed_key: false,
            is_batched: None,
        };

        while reader.kind != SyntaxKind::RightBrace {
            if let Some((name, literal)) = reader.literal_field() {
                let key = Key::Name(self.token_constant(name));
                self.keyed_field(&mut table, key, literal.into());
                continue;
            }
            let key = if reader.kind == SyntaxKind::LeftBracket {
                self.bracketed_key(&mut reader)
            } else {
                match reader.element() {
                    Element::Token(name) if reader.kind == SyntaxKind::Equal => {
                        Key::Name(self.token_constant(name))
                    }
                    value => {
                        self.positional_item(&mut table, value, &mut reader);
                        continue;
                    }
                }
            };
            self.pass(&mut reader);
            self.keyed_field(&mut table, key, reader.element());
            self.pass_separator(&mut reader);
        }
        self.pass(&mut reader);
        self.flush_batch(&table, None);

        self.constructors.entries[start] = TemplateEntry { key: table.items, value: table.fields };
        if self.here() == creation + 1 {
            self.code.pop();
            self.positions.pop();
            self.release(register);
            self.function.registers = registers;
            return None;
        }
        self.instruction(creation).d = self.finish_template(start);
        Some(register)
    }

    /// Adds an entry that holds `value`, if that is a literal. This is most of what a manifest has.
    #[inline(always)]
    fn literal_entry(&mut self, key: u32, value: Element<'a>) -> bool {
        let Element::Token(token) = value else { return false };
        if matches!(token.kind(), SyntaxKind::Name | SyntaxKind::Ellipsis) {
            return false;
        }
        let value = self.token_constant(token);
        self.constructors.entries.push(TemplateEntry { key, value });
        true
    }

    /// Adds an entry for `key` to the template. Gives the value, unless the entry could take it.
    #[inline(always)]
    fn template_entry(&mut self, key: u32, value: Element<'a>, may_hold_value: bool) -> Option<Operand> {
        let index = self.constructors.entries.len();
        self.constructors.entries.push(TemplateEntry { key, value: Constant::NIL });
        if let Some(node) = value.as_node().filter(|node| may_hold_value && node.kind() == SyntaxKind::Table)
        {
            let register = self.table(node);
            if register.is_none() {
                self.constructors.entries[index].value = TemplateEntry::NESTED;
            }
            return register.map(Operand::temporary);
        }
        let operand = self.expression(value);
        let Some(constant) = may_hold_value.then(|| self.as_constant(operand)).flatten() else {
            return Some(operand);
        };
        self.constructors.entries[index].value = constant;
        None
    }

    #[inline(always)]
    fn keyed_field(&mut self, table: &mut Table, key: Key, value: Element<'a>) {
        table.fields += 1;
        table.has_computed_key |= !matches!(key, Key::Name(_));
        let template_key = match key {
            Key::Name(name) if !table.has_computed_key && table.claim(name) => name,
            _ => TemplateEntry::COMPUTED,
        };
        let may_hold_value = template_key != TemplateEntry::COMPUTED;
        if !(may_hold_value && self.literal_entry(template_key, value))
            && let Some(value) = self.template_entry(template_key, value, may_hold_value)
        {
            self.assign(Value::Member(Place::Register(table.register), key), value);
            self.release(table.register.saturating_add(1).saturating_add(table.pending() as u8));
        }
    }

    #[inline(always)]
    fn pass_separator(&mut self, reader: &mut Reader<'a>) {
        if reader.kind != SyntaxKind::RightBrace {
            self.pass(reader);
        }
    }

    #[inline(always)]
    fn positional_item(&mut self, table: &mut Table, value: Element<'a>, reader: &mut Reader<'a>) {
        let is_batched =
            *table.is_batched.get_or_insert_with(|| table.has_computed_key || reader.has_computed_key());
        if self.dialect == Dialect::Lua52
            && value.as_node().is_some_and(|node| node.kind() != SyntaxKind::Table)
        {
            self.constructors.item_start = value.first_token().map_or(0, |token| token.end());
        }
        let is_literal = !is_batched && self.literal_entry(TemplateEntry::POSITIONAL, value);
        let operand = if is_literal {
            None
        } else {
            self.template_entry(TemplateEntry::POSITIONAL, value, !is_batched)
        };
        self.pass_separator(reader);
        let Some(operand) = operand else { return table.items += 1 };
        if reader.kind == SyntaxKind::RightBrace {
            self.position = reader.next_position();
            if operand.is_multiple() {
                // Its values are not counted in the size that the table starts with.
                self.constructors.entries.pop();
                self.flush_batch(table, Some(operand));
                return table.is_batched = Some(false);
            }
        }
        if is_batched {
            self.in_next_register(operand);
            if table.pending() == BATCH - 1 {
                self.emit(Opcode::SetList, table.register, BATCH as u8 + 1, 0, table.items + 1 - BATCH);
                self.release(table.register.saturating_add(1));
            }
        } else {
            self.assign(Value::Member(Place::Register(table.register), Key::Item(table.items)), operand);
        }
        table.items += 1;
    }

    /// Stores the items that wait in registers, and after them all the values of `tail`.
    #[inline(always)]
    fn flush_batch(&mut self, table: &Table, tail: Option<Operand>) {
        if tail.is_some() || table.pending() > 0 {
            tail.inspect(|&tail| self.set_results(tail, None));
            let count = if tail.is_some() { 0 } else { table.pending() as u8 + 1 };
            self.emit(Opcode::SetList, table.register, count, 0, table.items - table.pending());
            self.release(table.register.saturating_add(1));
        }
    }
}

impl Table {
    /// Says whether `key` is new to this constructor.
    #[inline(always)]
    fn claim(&mut self, key: u32) -> bool {
        if self.keys.contains(&key) {
            return false;
        } else if self.keys.len() == FEW_KEYS {
            return self.more_keys.get_or_insert_default().insert(key);
        }
        self.keys.push(key);
        true
    }

    /// The positional items that wait in the registers above the table.
    #[inline(always)]
    fn pending(&self) -> u32 {
        if self.is_batched == Some(true) { self.items % BATCH } else { 0 }
    }
}
