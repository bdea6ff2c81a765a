//! Lua values that outlive their state, so that the results of two runs can be compared.

use super::refusal;
use crate::{
    Error, Result,
    game::{Evaluation, Options, compile},
    json,
    vm::{self, Fault, Gc, Unpacked, Value, Vm},
};
use indexmap::IndexMap;
use std::{collections::HashMap, rc::Rc};

/// As for JSON.
pub const MAX_DEPTH: usize = 200;
/// What a pair counts for against the output limit, besides its strings.
const PAIR_SIZE: usize = 4;
/// About what the copy of a pair takes, which is many times what the pair takes in the Lua heap.
const PAIR_MEMORY: usize = 192;

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Nil,
    Scalar(Scalar),
    Table(Rc<Table>),
}

/// A key, or a value that is no table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Boolean(bool),
    /// The bits of a double. There is one zero and one NaN.
    Number(u64),
    String(Rc<[u8]>),
    /// What cannot be written: a function, or a table used as a key. Keys are numbered within their table.
    Opaque(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// A removed key stays, with nil, so that removing takes constant time and keeps the order.
    pairs: IndexMap<Scalar, Data>,
    /// How JSON names the number and boolean keys that the file's table had.
    pub key_names: Vec<(Vec<u8>, Scalar)>,
}

impl Scalar {
    pub fn number(number: f64) -> Self {
        Self::Number(if number.is_nan() { f64::NAN } else { number + 0.0 }.to_bits())
    }

    pub fn index(index: usize) -> Self {
        Self::number(index as f64)
    }

    pub fn string(bytes: impl AsRef<[u8]>) -> Self {
        Self::String(bytes.as_ref().into())
    }
}

impl Table {
    pub fn get(&self, key: &Scalar) -> &Data {
        self.pairs.get(key).unwrap_or(&Data::Nil)
    }

    pub fn set(&mut self, key: Scalar, value: Data) {
        self.pairs.insert(key, value);
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Scalar, &Data)> {
        self.pairs.iter().filter(|(_, value)| !value.is_nil())
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.pairs().count() == other.pairs().count()
                && self.pairs().all(|(key, value)| other.get(key) == value))
    }
}

impl From<Table> for Data {
    fn from(table: Table) -> Self {
        Self::Table(table.into())
    }
}

impl Data {
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// A copy of the table to change, or a new one in place of any other value.
    pub fn to_table(&self) -> Table {
        self.as_table().cloned().unwrap_or_default()
    }

    /// The value at `key`. What is no table has only nils.
    pub fn get(&self, key: &Scalar) -> &Self {
        self.as_table().map_or(&Self::Nil, |table| table.get(key))
    }

    pub fn at(&self, path: &[Scalar]) -> &Self {
        path.iter().fold(self, Self::get)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Scalar, &Self)> {
        self.as_table().into_iter().flat_map(Table::pairs)
    }

    /// The way to the first place where two values differ, for a message.
    pub fn path_to_difference<'a>(mut self: &'a Self, mut other: &'a Self) -> String {
        let mut path = b"result".to_vec();
        while let (Some(one), Some(two)) = (self.as_table(), other.as_table())
            && let Some((key, _)) =
                one.pairs().chain(two.pairs()).find(|(key, _)| one.get(key) != two.get(key))
        {
            path.push(b'[');
            path.extend(super::literal::scalar(key, b'"').unwrap_or_else(|_| "?".into()));
            path.push(b']');
            (self, other) = (one.get(key), two.get(key));
        }
        String::from_utf8_lossy(&path).into()
    }
}

/// Runs `source`, and copies what it returns.
pub fn evaluate(source: &[u8], options: &Options) -> Result<Data> {
    if crate::Chunk::is_bytecode(source) {
        return Err(refusal("this is bytecode, and the source is needed"));
    }
    let evaluation = Evaluation::finished(&compile(source, options)?, options)?;
    Ok(Copier { vm: &evaluation.vm, copies: HashMap::new(), pairs: 0 }.copy(evaluation.returned, 0)?.data)
}

/// A value, and its extent if every shared table were written out. That bounds all later work on it.
#[derive(Clone)]
struct Measured {
    data: Data,
    size: usize,
    height: usize,
}

struct Copier<'a> {
    vm: &'a Vm,
    /// Strings and tables by identity. `None` marks a table that is still being copied.
    copies: HashMap<u64, Option<Measured>>,
    pairs: usize,
}

impl Copier<'_> {
    fn copy(&mut self, value: Value, depth: usize) -> Result<Measured> {
        let plain = |data| Ok(Measured { data, size: 0, height: 0 });
        let copy = match (value.unpack(), self.copies.get(&value.bits())) {
            (_, Some(copy)) => return copy.clone().ok_or_else(|| refusal("a table holds itself")),
            (Unpacked::Nil, _) => return plain(Data::Nil),
            (Unpacked::Boolean(truth), _) => return plain(Data::Scalar(Scalar::Boolean(truth))),
            (Unpacked::Number(number), _) => return plain(Data::Scalar(Scalar::number(number))),
            (Unpacked::String(string), _) => {
                let bytes = string.bytes();
                Measured { data: Data::Scalar(Scalar::string(bytes)), size: bytes.len(), height: 0 }
            }
            (Unpacked::Table(table), _) => {
                self.copies.insert(value.bits(), None);
                self.copy_table(table, depth)?
            }
            _ => return plain(Data::Scalar(Scalar::Opaque(0))),
        };
        self.copies.insert(value.bits(), Some(copy.clone()));
        Ok(copy)
    }

    fn copy_table(&mut self, table: Gc<vm::Table>, depth: usize) -> Result<Measured> {
        let limits = self.vm.limits;
        let (mut copy, mut size, mut height) = (Table::default(), 0usize, 1);
        let mut opaque_keys = 0;
        for (key, value) in table.pairs() {
            self.pairs += 1;
            if depth >= MAX_DEPTH {
                return Err(Error::limit(Fault::Depth, &limits));
            } else if self.pairs > limits.memory / PAIR_MEMORY {
                return Err(Error::limit(Fault::Memory, &limits));
            }
            let (copied_key, value) = (self.copy(key, depth + 1)?, self.copy(value, depth + 1)?);
            size = size.saturating_add(PAIR_SIZE + copied_key.size).saturating_add(value.size);
            height = height.max(value.height + 1);
            if size > limits.output {
                return Err(Error::limit(Fault::Output, &limits));
            } else if depth + height > MAX_DEPTH {
                return Err(Error::limit(Fault::Depth, &limits));
            }
            let copied_key = match copied_key.data {
                Data::Scalar(string @ Scalar::String(_)) => string,
                Data::Scalar(scalar @ (Scalar::Number(_) | Scalar::Boolean(_))) => {
                    copy.key_names.push((json::key_name(self.vm, table, key), scalar.clone()));
                    scalar
                }
                _ => {
                    opaque_keys += 1;
                    Scalar::Opaque(opaque_keys)
                }
            };
            copy.set(copied_key, value.data);
        }
        Ok(Measured { data: copy.into(), size, height })
    }
}
