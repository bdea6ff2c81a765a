//! Table constructors that are not wholly [literal](super::templates).
//!
//! Whatever is constant, nested tables included, goes into a template that one instruction builds.
//! A field whose value is not constant gets a nil there, which keeps its place in the order, and is
//! set afterwards. A computed key may collide with any other, so from the first one on every field is
//! set by an instruction, and positional items go in batches of 50 as in PUC Lua.

use super::{
    Compiler,
    code::Register,
    operand::{Key, Operand, Place, Value},
    reader::Reader,
    templates::Keys,
};
use crate::{
    Dialect,
    bytecode::{Constant, Opcode, Span, TemplateEntry},
    syntax::{Element, Node, SyntaxKind},
};

const BATCH: u32 = 50;

/// One constructor, while its fields are read.
struct Table {
    keys: Keys,
    register: Register,
    items: u32,
    fields: u32,
    has_computed_key: bool,
    /// Whether positional items go in batches; decided at the first one.
    is_batched: Option<bool>,
}

impl<'a> Compiler<'a> {
    pub(super) fn constructor(&mut self, node: Node<'a>) -> Operand {
        let template = if self.is_watched { None } else { self.whole_template(node) };
        let Some(template) = template else { return Operand::temporary(self.fields(node)) };
        self.open(self.free(), Opcode::NewTable, 0, self.free(), template)
    }

    /// Compiles a constructor into a new temporary.
    fn fields(&mut self, node: Node<'a>) -> Register {
        let mut reader = Reader::new(node);
        self.pass(&mut reader);
        let start = self.templates.entries.len();
        self.templates.entries.push(TemplateEntry { key: 0, value: 0 });
        let register = self.reserve(1);
        let creation = self.emit(Opcode::NewTable, register, 0, register, 0);
        let mut table = Table {
            keys: Keys::default(),
            register,
            items: 0,
            fields: 0,
            has_computed_key: false,
            is_batched: None,
        };

        while reader.kind != SyntaxKind::RightBrace {
            if reader.kind == SyntaxKind::LeftBracket {
                let key = self.bracketed_key(&mut reader);
                self.keyed_field(&mut table, key, &mut reader);
                continue;
            }
            match reader.element() {
                Element::Token(name) if reader.kind == SyntaxKind::Equal => {
                    let key = Key::Name(self.token_constant(name));
                    self.keyed_field(&mut table, key, &mut reader);
                }
                value => self.positional_item(&mut table, value, &mut reader),
            }
        }
        self.pass(&mut reader);
        self.flush_batch(&table, None);

        self.templates.entries[start] = TemplateEntry { key: table.items, value: table.fields };
        self.instruction(creation).d =
            Span::append(&mut self.chunk.templates, &self.templates.entries[start..]).start;
        self.templates.entries.truncate(start);
        register
    }

    /// Adds an entry for `key` to the template. Gives the value, unless the entry could take it.
    #[inline(always)]
    fn template_entry(&mut self, key: u32, value: Element<'a>, may_hold_value: bool) -> Option<Operand> {
        let may_hold_value = may_hold_value && !self.is_watched;
        let index = self.templates.entries.len();
        self.templates.entries.push(TemplateEntry { key, value: Constant::NIL });
        if value.as_node().is_some_and(|node| {
            may_hold_value && node.kind() == SyntaxKind::Table && self.literal_table(node)
        }) {
            self.templates.entries[index].value = TemplateEntry::NESTED;
            return None;
        }
        let operand = self.expression(value);
        let Some(constant) = may_hold_value.then(|| self.as_constant(operand)).flatten() else {
            return Some(operand);
        };
        self.templates.entries[index].value = constant;
        None
    }

    /// Reads `= value`, and the separator.
    #[inline(always)]
    fn keyed_field(&mut self, table: &mut Table, key: Key, reader: &mut Reader<'a>) {
        self.pass(reader);
        table.fields += 1;
        table.has_computed_key |= !matches!(key, Key::Name(_));
        let template_key = match key {
            Key::Name(name) if !table.has_computed_key && table.keys.claim(name) => name,
            _ => TemplateEntry::COMPUTED,
        };
        let (value, may_hold_value) = (reader.element(), template_key != TemplateEntry::COMPUTED);
        if let Some(value) = self.template_entry(template_key, value, may_hold_value) {
            self.assign(Value::Member(Place::Register(table.register), key), value);
            self.release(table.register.saturating_add(1).saturating_add(table.pending() as u8));
        }
        self.pass_separator(reader);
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
            self.item_start = value.first_token().map_or(0, |token| token.end());
        }
        let operand = self.template_entry(TemplateEntry::POSITIONAL, value, !is_batched);
        self.pass_separator(reader);
        let Some(operand) = operand else { return table.items += 1 };
        if reader.kind == SyntaxKind::RightBrace {
            self.position = reader.next_position();
            if operand.is_multiple() {
                // Its values are not counted in the size that the table starts with.
                self.templates.entries.pop();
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
    /// The positional items that wait in the registers above the table.
    #[inline(always)]
    fn pending(&self) -> u32 {
        if self.is_batched == Some(true) { self.items % BATCH } else { 0 }
    }
}
