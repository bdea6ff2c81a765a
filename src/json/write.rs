//! Writes JSON straight from the heap.

use super::{
    Encoding,
    buffer::Buffer,
    shape::{self, Number, array_length, is_data},
    text,
};
use crate::{
    Spelling,
    vm::{Fault, Result, StringView, TableView, View, Vm},
};
use std::fmt::Write;

pub const MAX_DEPTH: usize = 200;
const MAX_CYCLE_WARNINGS: usize = 10;
/// How much of a key a warning shows.
const MAX_PATH_KEY: usize = 40;
/// The note on a string that is UTF-8 and needs no escapes. Most strings are written many times.
const PLAIN: u8 = 1;
/// The steps that looking at one slot of a table costs, and naming one key that is no string.
const SLOT_COST: usize = 2;
const KEY_COST: usize = 60;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub is_indented: bool,
    pub encoding: Encoding,
    /// How warnings name options.
    pub spelling: Spelling,
}

/// Adds JSON to a buffer, within the output that the state has left and a budget of steps.
///
/// Each value is written with the comma after it, and the last comma is taken back.
pub struct Writer<'a> {
    vm: &'a Vm,
    steps: u64,
    out: Buffer<'a>,
    style: Style,
    /// `PLAIN`, or under another encoding a note that no string has.
    plain_note: u8,
    /// The tables being written, outermost first.
    open: Vec<TableView<'a>>,
    cycles: usize,
    has_replaced_text: bool,
    warnings: &'a mut Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(
        vm: &'a Vm,
        style: Style,
        steps: u64,
        out: &'a mut Vec<u8>,
        warnings: &'a mut Vec<String>,
    ) -> Self {
        let out = Buffer::new(out, vm.output_left());
        let plain_note = if style.encoding.is_utf8() { PLAIN } else { u8::MAX };
        Self {
            vm,
            steps,
            out,
            style,
            plain_note,
            open: Vec::new(),
            cycles: 0,
            has_replaced_text: false,
            warnings,
        }
    }

    pub fn write_value(mut self, value: View<'a>) -> Result<()> {
        self.value(value)?;
        self.finish()
    }

    /// Writes the globals as an object whatever their keys, without the pairs that `hidden` has too.
    pub fn write_globals(mut self, hidden: View<'a>) -> Result<()> {
        let globals = self.vm.view_globals();
        self.open.push(globals);
        self.object(globals, |key, value| hidden.get(key) != value)?;
        self.finish()
    }

    fn finish(mut self) -> Result<()> {
        self.out.pop_if(b',');
        if self.out.added() > self.vm.output_left() { Err(Fault::Output) } else { Ok(()) }
    }

    #[inline(always)]
    fn charge(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Fault::Steps)?;
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, value: View<'a>) -> Result<()> {
        if let Some(string) = value.as_string() {
            self.string(string, b',')
        } else if let Some(number) = value.as_number() {
            self.number(number)
        } else if let Some(table) = value.as_table() {
            self.table(table)
        } else {
            match value.as_boolean() {
                Some(true) => self.out.push(b"true,"),
                Some(false) => self.out.push(b"false,"),
                None => self.out.push(b"null,"),
            }
        }
    }

    #[inline(always)]
    fn number(&mut self, number: f64) -> Result<()> {
        let small = number as u8;
        if f64::from(small) != number || small > 99 {
            return self.long_number(number);
        }
        self.out.block(|block| {
            let (tens, ones) = (b'0' + small / 10, b'0' + small % 10);
            *block = if small < 10 { [ones, b',', 0] } else { [tens, ones, b','] };
            2 + usize::from(small >= 10)
        })
    }

    #[inline(never)]
    fn long_number(&mut self, number: f64) -> Result<()> {
        self.serialize(&Number(number), b',')
    }

    fn serialize<T: serde::Serialize + ?Sized>(&mut self, value: &T, follower: u8) -> Result<()> {
        serde_json::to_writer(&mut self.out, value).map_err(|_| Fault::Output)?;
        self.out.push(&[follower])
    }

    #[inline(always)]
    fn string(&mut self, string: StringView<'a>, follower: u8) -> Result<()> {
        if string.note().get() != self.plain_note && !self.is_plain(string) {
            return self.escaped(string, follower);
        }
        let length = string.bytes().len();
        if length > StringView::HEAD {
            return self.quoted(string.bytes(), follower);
        }
        self.out.block(|block: &mut [u8; StringView::HEAD + 3]| {
            block[0] = b'"';
            block[1..=StringView::HEAD].copy_from_slice(string.head());
            block[length + 1..length + 3].copy_from_slice(&[b'"', follower]);
            length + 3
        })
    }

    #[inline(never)]
    fn quoted(&mut self, bytes: &[u8], follower: u8) -> Result<()> {
        self.out.exactly(bytes.len() + 3, |target| {
            target[0] = b'"';
            target[1..=bytes.len()].copy_from_slice(bytes);
            target[bytes.len() + 1..].copy_from_slice(&[b'"', follower]);
        })
    }

    #[inline(never)]
    fn is_plain(&self, string: StringView<'a>) -> bool {
        let is_plain = self.style.encoding.is_utf8() && text::is_plain(string);
        string.note().set(if is_plain { PLAIN } else { 0 });
        is_plain
    }

    #[inline(never)]
    fn escaped(&mut self, string: StringView<'a>, follower: u8) -> Result<()> {
        // Decoding may triple the text, so one that cannot fit is refused first.
        if self.style.encoding.least_decoded_length(string.bytes())
            > self.vm.output_left().saturating_sub(self.out.added())
        {
            return Err(Fault::Output);
        }
        self.charge(string.bytes().len() / 2)?;
        let (text, has_replacements) = self.style.encoding.decode(string.bytes());
        if has_replacements && !std::mem::replace(&mut self.has_replaced_text, true) {
            let warning = self.style.encoding.warning(&self.path_to(string.into()), self.style.spelling);
            self.warnings.push(warning);
        }
        self.serialize(&*text, follower)
    }

    fn table(&mut self, table: TableView<'a>) -> Result<()> {
        if self.open.contains(&table) {
            return self.cycle(table);
        } else if self.open.len() == MAX_DEPTH {
            return Err(Fault::Depth);
        }
        self.open.push(table);
        match array_length(table) {
            Some(length) => self.array(table, length)?,
            None => self.object(table, |_, _| true)?,
        }
        self.open.pop();
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, table: TableView<'a>, bracket: u8) -> Result<()> {
        self.charge(SLOT_COST * (1 + table.slots()) + self.open.len() / 8)?;
        self.out.push(&[bracket])
    }

    #[inline(always)]
    fn indent(&mut self, depth: usize) -> Result<()> {
        if self.style.is_indented { self.new_line(depth) } else { Ok(()) }
    }

    #[inline(never)]
    fn new_line(&mut self, depth: usize) -> Result<()> {
        self.out.exactly(1 + 2 * depth, |line| {
            line.fill(b' ');
            line[0] = b'\n';
        })
    }

    #[inline(always)]
    fn end(&mut self, bracket: u8) -> Result<()> {
        if self.out.pop_if(b',') {
            self.indent(self.open.len() - 1)?;
        }
        self.out.push(&[bracket, b','])
    }

    #[inline(always)]
    fn array(&mut self, table: TableView<'a>, length: usize) -> Result<()> {
        self.begin(table, b'[')?;
        for key in 1..length + 1 {
            self.indent(self.open.len())?;
            self.value(table.item(key))?;
        }
        self.end(b']')
    }

    #[inline(always)]
    fn object(&mut self, table: TableView<'a>, is_shown: impl Fn(View<'a>, View<'a>) -> bool) -> Result<()> {
        self.begin(table, b'{')?;
        if shape::has_only_string_keys(table) {
            for (key, value) in table.entries() {
                if is_data(value) && is_shown(key, value) {
                    self.member(table, key, value)?;
                }
            }
        } else {
            self.mixed_members(table, &is_shown)?;
        }
        self.end(b'}')
    }

    #[inline(never)]
    fn mixed_members(
        &mut self,
        table: TableView<'a>,
        is_shown: &dyn Fn(View<'a>, View<'a>) -> bool,
    ) -> Result<()> {
        self.charge(KEY_COST * table.slots())?;
        let mut members = shape::members(table).into_iter().filter(|&(key, value)| is_shown(key, value));
        members.try_for_each(|(key, value)| self.member(table, key, value))
    }

    #[inline(always)]
    fn member(&mut self, table: TableView<'a>, key: View<'a>, value: View<'a>) -> Result<()> {
        self.indent(self.open.len())?;
        match key.as_string() {
            Some(name) => self.string(name, b':')?,
            None => self.quoted(&shape::key_name(self.vm, table, key), b':')?,
        }
        if self.style.is_indented {
            self.out.push(b" ")?;
        }
        self.value(value)
    }

    #[cold]
    fn cycle(&mut self, table: TableView<'a>) -> Result<()> {
        self.cycles += 1;
        if self.cycles <= MAX_CYCLE_WARNINGS {
            let warning =
                format!("{} is a table inside itself, and is written as null", self.path_to(table.into()));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self.charge(self.open.len() / 8)?;
        self.out.push(b"null,")
    }

    /// The way to `target` in the innermost open table, such as `options[2].label`. It is worked out
    /// only for a warning, so that writing keeps no path.
    fn path_to(&self, target: View<'a>) -> String {
        let children = self.open.iter().skip(1).map(|&table| View::from(table)).chain([target]);
        let mut path = String::new();
        for (&parent, child) in self.open.iter().zip(children) {
            let key = parent
                .pairs()
                .find(|&(key, value)| value == child || key == child)
                .map_or(View::NIL, |pair| pair.0);
            _ = match key.as_string().map(|name| &name.bytes()[..name.bytes().len().min(MAX_PATH_KEY)]) {
                Some(name) => write!(path, ".{}", self.style.encoding.decode(name).0),
                None => write!(path, "[{}]", String::from_utf8_lossy(&shape::key_name(self.vm, parent, key))),
            };
        }
        if path.is_empty() {
            "the result".into()
        } else {
            format!("`{}`", path.strip_prefix('.').unwrap_or(&path))
        }
    }
}
