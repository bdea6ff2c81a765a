//! Writes JSON straight from the heap.

use super::{
    Encoding,
    shape::{self, array_length, is_data},
};
use crate::vm::{Fault, Gc, Result, Str, Table, Unpacked, Value, Vm};
use std::fmt::Write;

const MAX_DEPTH: usize = 200;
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
}

/// Adds JSON to a buffer, within the state's limits on output and steps.
pub struct Writer<'a> {
    vm: &'a mut Vm,
    out: &'a mut Vec<u8>,
    /// The length that `out` had, and the length that it may reach.
    start: usize,
    end: usize,
    style: Style,
    /// The tables being written, outermost first.
    open: Vec<Gc<Table>>,
    cycles: usize,
    has_replaced_text: bool,
    warnings: &'a mut Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(vm: &'a mut Vm, style: Style, out: &'a mut Vec<u8>, warnings: &'a mut Vec<String>) -> Self {
        let (start, end) = (out.len(), out.len().saturating_add(vm.output_left()));
        Self { vm, out, start, end, style, open: Vec::new(), cycles: 0, has_replaced_text: false, warnings }
    }

    pub fn write_value(mut self, value: Value) -> Result<()> {
        self.value(value)?;
        self.finish()
    }

    /// Writes `table` as an object whatever its keys, without the pairs that `hidden` has too.
    pub fn write_globals(mut self, table: Gc<Table>, hidden: Gc<Table>) -> Result<()> {
        self.open.push(table);
        self.object(table, |key, value| hidden.get(key) != value)?;
        self.finish()
    }

    fn finish(self) -> Result<()> {
        self.check_length(0)?;
        self.vm.charge_output(self.out.len() - self.start)
    }

    #[inline(always)]
    fn check_length(&self, more: usize) -> Result<()> {
        if self.out.len() + more > self.end { Err(Fault::Output) } else { Ok(()) }
    }

    #[inline(always)]
    fn value(&mut self, value: Value) -> Result<()> {
        match value.unpack() {
            Unpacked::String(string) => return self.string(string),
            Unpacked::Table(table) => return self.table(table),
            Unpacked::Number(number) => return self.number(number),
            Unpacked::Boolean(true) => self.out.extend_from_slice(b"true"),
            Unpacked::Boolean(false) => self.out.extend_from_slice(b"false"),
            _ => self.out.extend_from_slice(b"null"),
        }
        Ok(())
    }

    fn number(&mut self, number: f64) -> Result<()> {
        const EXACT: f64 = (1u64 << 53) as f64;
        match number as i64 {
            digit @ 0..10 if digit as f64 == number => self.out.push(b'0' + digit as u8),
            whole if whole as f64 == number && number.abs() <= EXACT => self.serialize(&whole),
            _ if number.is_finite() => self.serialize(&number),
            _ if number.is_nan() => self.serialize("NaN"),
            _ => self.serialize(if number > 0.0 { "Infinity" } else { "-Infinity" }),
        }
        self.check_length(0)
    }

    fn serialize<T: serde::Serialize + ?Sized>(&mut self, value: &T) {
        serde_json::to_writer(&mut *self.out, value).expect("writing to memory does not fail");
    }

    #[inline(always)]
    fn string(&mut self, string: Gc<Str>) -> Result<()> {
        let bytes = string.bytes();
        self.check_length(bytes.len())?;
        if string.note.get() != PLAIN || !self.style.encoding.is_utf8() {
            return self.examine_string(string);
        }
        self.plain_string(bytes);
        Ok(())
    }

    #[inline(always)]
    fn plain_string(&mut self, bytes: &[u8]) {
        self.out.reserve(bytes.len() + 2);
        self.out.push(b'"');
        self.out.extend_from_slice(bytes);
        self.out.push(b'"');
    }

    #[inline(never)]
    fn examine_string(&mut self, string: Gc<Str>) -> Result<()> {
        let bytes = string.bytes();
        let needs_escape = |&byte: &u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
        let escapes = bytes.iter().fold(0u8, |any, byte| any | u8::from(needs_escape(byte)));
        let text = self.style.encoding.is_utf8().then(|| simdutf8::basic::from_utf8(bytes).ok()).flatten();
        if text.is_some() && escapes == 0 {
            string.note.set(PLAIN);
            self.plain_string(bytes);
            return Ok(());
        }
        // A byte can become six, so a long string is refused before it is written.
        if self.check_length(bytes.len().saturating_mul(6)).is_err() {
            let long_escapes = bytes.iter().filter(|byte| matches!(byte, ..0x08 | 0x0B | 0x0E..0x20)).count();
            self.check_length(bytes.len().saturating_add(long_escapes.saturating_mul(5)))?;
        }
        match text {
            Some(text) => self.serialize(text),
            None => self.decode(string),
        }
        self.check_length(0)
    }

    #[cold]
    fn decode(&mut self, string: Gc<Str>) {
        // In pieces the text would decode differently; whole, it may triple, so the limit decides first.
        let (text, has_replacements) = self.style.encoding.decode(string.bytes());
        if self.check_length(text.len()).is_ok() {
            self.serialize(&*text);
        } else {
            self.end = 0;
        }
        if has_replacements && !std::mem::replace(&mut self.has_replaced_text, true) {
            let warning = self.style.encoding.warning(&self.path_to(string.into()));
            self.warnings.push(warning);
        }
    }

    fn table(&mut self, table: Gc<Table>) -> Result<()> {
        self.check_length(0)?;
        self.vm.charge(self.open.len() / 8)?;
        if self.open.contains(&table) {
            self.cycle(table);
            return Ok(());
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
    fn begin(&mut self, table: Gc<Table>, bracket: u8) -> Result<()> {
        self.out.push(bracket);
        self.vm.charge(SLOT_COST * (1 + table.items().len() + table.entries().len()))
    }

    /// Starts an item or a member. Each one ends with a comma, and `end` takes the last away.
    #[inline(always)]
    fn indent(&mut self, depth: usize) -> Result<()> {
        if self.style.is_indented {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + 2 * depth, b' ');
            self.check_length(0)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn end(&mut self, bracket: u8) -> Result<()> {
        if self.out.pop_if(|last| *last == b',').is_some() {
            self.indent(self.open.len() - 1)?;
        }
        self.out.push(bracket);
        Ok(())
    }

    #[inline(always)]
    fn array(&mut self, table: Gc<Table>, length: usize) -> Result<()> {
        self.begin(table, b'[')?;
        for key in 1..length as i64 + 1 {
            self.indent(self.open.len())?;
            self.value(table.get_integer(key))?;
            self.out.push(b',');
        }
        self.end(b']')
    }

    #[inline(always)]
    fn object(&mut self, table: Gc<Table>, is_shown: impl Fn(Value, Value) -> bool) -> Result<()> {
        self.begin(table, b'{')?;
        if shape::has_only_string_keys(table) {
            for entry in table.entries() {
                let (key, value) = (entry.key.get(), entry.value.get());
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
    fn mixed_members(&mut self, table: Gc<Table>, is_shown: &dyn Fn(Value, Value) -> bool) -> Result<()> {
        self.vm.charge(KEY_COST * (table.items().len() + table.entries().len()))?;
        let mut members = shape::members(table).into_iter().filter(|&(key, value)| is_shown(key, value));
        members.try_for_each(|(key, value)| self.member(table, key, value))
    }

    #[inline(always)]
    fn member(&mut self, table: Gc<Table>, key: Value, value: Value) -> Result<()> {
        self.indent(self.open.len())?;
        match key.as_string() {
            Some(name) => self.string(name)?,
            None => self.plain_string(&shape::key_name(self.vm, table, key)),
        }
        self.out.push(b':');
        if self.style.is_indented {
            self.out.push(b' ');
        }
        self.value(value)?;
        self.out.push(b',');
        Ok(())
    }

    #[cold]
    fn cycle(&mut self, table: Gc<Table>) {
        self.out.extend_from_slice(b"null");
        self.cycles += 1;
        if self.cycles > MAX_CYCLE_WARNINGS {
            return;
        }
        let warning =
            format!("{} is a table inside itself, and is written as null", self.path_to(table.into()));
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The way to `target` in the innermost open table, such as `options[2].label`. It is worked out
    /// only for a warning, so that writing keeps no path.
    fn path_to(&self, target: Value) -> String {
        let children = self.open.iter().skip(1).map(|&table| Value::from(table)).chain([target]);
        let mut path = String::new();
        for (&parent, child) in self.open.iter().zip(children) {
            let key = parent
                .pairs()
                .find(|&(key, value)| value == child || key == child)
                .map_or(Value::NIL, |pair| pair.0);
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
