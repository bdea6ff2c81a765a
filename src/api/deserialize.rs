//! Reads `serde` types straight from the heap.

use super::{Error, Result};
use crate::{
    Encoding, json,
    vm::{TableView, View, Vm},
};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Error as _, Unexpected, Visitor, value::MapAccessDeserializer,
};
use std::{borrow::Cow, fmt};

const MAX_DEPTH: usize = 128;
/// What one slot of a table counts as, in bytes.
pub const SLOT_SIZE: usize = 16;
/// How many characters of a key, and of a message, an error shows.
const MAX_KEY: usize = 40;
const MAX_MESSAGE: usize = 1000;

/// How much more one conversion may copy. A few shared tables can stand for a tree of any size.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub(super) bytes: usize,
    pub(super) levels: usize,
}

impl Allowance {
    pub fn new(vm: &Vm) -> Self {
        Self { bytes: vm.heap.allocated().saturating_mul(2).saturating_add(64 << 20), levels: MAX_DEPTH }
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), &'static str> {
        let left = self.bytes.checked_sub(bytes);
        self.bytes = left.ok_or("the value is too large once its shared parts are repeated")?;
        Ok(())
    }

    pub(super) fn descend(&mut self) -> Result<(), String> {
        let left = self.levels.checked_sub(1);
        self.levels = left.ok_or_else(|| format!("the value nests deeper than {MAX_DEPTH} tables"))?;
        Ok(())
    }
}

/// One conversion.
pub struct Reading<'a> {
    vm: &'a Vm,
    pub(super) allowance: Allowance,
    /// Without one, strings must be UTF-8.
    encoding: Option<Encoding>,
    /// The tables being read, outermost first.
    open: Vec<TableView<'a>>,
}

impl<'a> Reading<'a> {
    pub fn new(vm: &'a Vm, allowance: Allowance, encoding: Option<Encoding>) -> Self {
        Self { vm, allowance, encoding, open: Vec::new() }
    }

    /// With `presets`, `value` is the globals: a map without functions or the pairs that are preset.
    pub fn read<T: DeserializeOwned>(&mut self, value: View<'a>, presets: Option<View<'a>>) -> Result<T> {
        let role = presets.map_or(Role::Plain, Role::Globals);
        T::deserialize(Reader { reading: self, value, role }).map_err(Error::conversion)
    }

    fn child(&mut self, value: View<'a>, role: Role<'a>) -> Reader<'_, 'a> {
        Reader { reading: self, value, role }
    }

    /// Reads `value`, and adds its `key` to the path of any problem.
    fn member<'de, S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
        key: View<'a>,
        value: View<'a>,
    ) -> Outcome<S::Value> {
        seed.deserialize(self.child(value, Role::Plain)).map_err(|mut problem| {
            let step = if let Some(name) = key.as_string() {
                let name = self.encoding.unwrap_or_default().decode(name.bytes()).0;
                format!(".{}", name.chars().take(MAX_KEY).collect::<String>())
            } else {
                let literal =
                    key.as_number().map(|it| it.to_string()).or(key.as_boolean().map(|it| it.to_string()));
                format!("[{}]", literal.as_deref().unwrap_or(key.type_of().name()))
            };
            problem.path.insert_str(0, &step);
            problem
        })
    }

    fn inside<T>(&mut self, table: TableView<'a>, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.open.contains(&table) {
            return Err(Problem::custom("the table is inside itself"));
        }
        self.spend(SLOT_SIZE * table.slots())?;
        self.allowance.descend().map_err(Problem::custom)?;
        self.open.push(table);
        let outcome = read(self);
        self.open.pop();
        self.allowance.levels += 1;
        outcome
    }

    fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.allowance.spend(bytes).map_err(Problem::custom)
    }
}

#[derive(Debug)]
struct Problem {
    message: String,
    path: String,
}

type Outcome<T> = Result<T, Problem>;

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(out, "`{}`: ", self.path.strip_prefix('.').unwrap_or(&self.path))?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string().chars().take(MAX_MESSAGE).collect(), path: String::new() }
    }
}

#[derive(Clone, Copy)]
enum Role<'a> {
    Plain,
    /// A key of this table. A number or a boolean gives its name where text is asked for.
    Key(TableView<'a>),
    /// The globals, and their presets.
    Globals(View<'a>),
}

struct Reader<'r, 'a> {
    reading: &'r mut Reading<'a>,
    value: View<'a>,
    role: Role<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn mismatch<T>(&self, expected: &dyn de::Expected) -> Outcome<T> {
        Err(Problem::invalid_type(Unexpected::Other(self.value.type_of().name()), expected))
    }

    fn text<'de, V: Visitor<'de>>(self, bytes: &[u8], visitor: V) -> Outcome<V::Value> {
        self.reading.spend(bytes.len())?;
        match self.reading.encoding.map(|encoding| encoding.decode(bytes).0) {
            Some(Cow::Borrowed(text)) => visitor.visit_str(text),
            Some(Cow::Owned(text)) => visitor.visit_string(text),
            None => match str::from_utf8(bytes) {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(bytes),
            },
        }
    }

    fn sequence<'de, V: Visitor<'de>>(
        self,
        table: TableView<'a>,
        length: usize,
        visitor: V,
    ) -> Outcome<V::Value> {
        self.reading.inside(table, |reading| {
            let mut items = Items { reading, table, taken: 0, length };
            let read = visitor.visit_seq(&mut items)?;
            if items.taken < length {
                return Err(Problem::invalid_length(length, &&*format!("{} items", items.taken)));
            }
            Ok(read)
        })
    }

    /// With `only_data` it leaves out what JSON does, such as functions.
    fn members<T>(
        self,
        table: TableView<'a>,
        only_data: bool,
        read: impl FnOnce(Members<'_, 'a>) -> Outcome<T>,
    ) -> Outcome<T> {
        let presets = if let Role::Globals(presets) = self.role { Some(presets) } else { None };
        let only_data = only_data || presets.is_some();
        self.reading.inside(table, |reading| {
            let pairs = &mut table.pairs();
            read(Members { reading, table, presets, only_data, pairs, pair: (View::NIL, View::NIL) })
        })
    }
}

/// Methods of `Deserializer` that take the named parameters, ignore them, and do as another does.
macro_rules! same_as {
    ($target:ident: $($method:ident($($parameter:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $parameter,)* visitor: V) -> Outcome<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_, '_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if let Some(string) = self.value.as_string() {
            self.text(string.bytes(), visitor)
        } else if let Some(number) = self.value.as_number() {
            match number {
                _ if number.fract() != 0.0 => visitor.visit_f64(number),
                _ if (0.0..u64::MAX as f64).contains(&number) => visitor.visit_u64(number as u64),
                _ if (i64::MIN as f64..0.0).contains(&number) => visitor.visit_i64(number as i64),
                _ => visitor.visit_f64(number),
            }
        } else if let Some(table) = self.value.as_table() {
            match json::array_length(table) {
                Some(length) if !matches!(self.role, Role::Globals(_)) => {
                    self.sequence(table, length, visitor)
                }
                _ => self.members(table, true, |members| visitor.visit_map(members)),
            }
        } else if let Some(truth) = self.value.as_boolean() {
            visitor.visit_bool(truth)
        } else if self.value.is_nil() {
            visitor.visit_unit()
        } else {
            self.mismatch(&visitor)
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value.as_number() {
            Some(number) => visitor.visit_f64(number),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match (self.role, self.value.as_string()) {
            (_, Some(string)) => self.text(string.bytes(), visitor),
            (Role::Key(table), None) if json::is_data(self.value) && self.value.as_table().is_none() => {
                let name = json::key_name(self.reading.vm, table, self.value);
                self.text(&name, visitor)
            }
            _ => self.mismatch(&visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let Some(string) = self.value.as_string() else { return self.deserialize_any(visitor) };
        self.reading.spend(string.bytes().len())?;
        visitor.visit_bytes(string.bytes())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.value.is_nil() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Outcome<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let Some(table) = self.value.as_table() else { return self.mismatch(&visitor) };
        self.members(table, false, |members| visitor.visit_map(members))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Outcome<V::Value> {
        match self.value.as_table() {
            None if self.value.as_string().is_some() => {
                let name: String = de::Deserialize::deserialize(self)?;
                visitor.visit_enum(de::value::StringDeserializer::new(name))
            }
            Some(table) if table.pairs().take(2).count() == 1 => {
                self.members(table, false, |members| visitor.visit_enum(MapAccessDeserializer::new(members)))
            }
            _ => self.mismatch(&"a string, or a table with one key"),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    same_as!(deserialize_f64: deserialize_f32());
    same_as!(deserialize_str: deserialize_string() deserialize_identifier());
    same_as!(deserialize_bytes: deserialize_byte_buf());
    same_as!(deserialize_map: deserialize_struct(&str, &[&str]));
    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char unit unit_struct seq tuple tuple_struct
    }
}

struct Items<'r, 'a> {
    reading: &'r mut Reading<'a>,
    table: TableView<'a>,
    taken: usize,
    length: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if self.taken == self.length {
            return Ok(None);
        }
        self.taken += 1;
        self.reading.member(seed, (self.taken as f64).into(), self.table.item(self.taken)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.length - self.taken)
    }
}

struct Members<'r, 'a> {
    reading: &'r mut Reading<'a>,
    table: TableView<'a>,
    presets: Option<View<'a>>,
    only_data: bool,
    pairs: &'r mut dyn Iterator<Item = (View<'a>, View<'a>)>,
    pair: (View<'a>, View<'a>),
}

impl<'de> de::MapAccess<'de> for Members<'_, '_> {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        for (key, value) in &mut *self.pairs {
            let is_data = json::is_data(key) && key.as_table().is_none() && json::is_data(value);
            if (is_data || !self.only_data) && self.presets.is_none_or(|presets| presets.get(key) != value) {
                self.pair = (key, value);
                return seed.deserialize(self.reading.child(key, Role::Key(self.table))).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.reading.member(seed, self.pair.0, self.pair.1)
    }
}
