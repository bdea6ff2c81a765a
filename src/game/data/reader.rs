//! Reads what a script has left in the heap, within limits.
//!
//! A script can use one long list a million times, so reading is metered like running. A copy is paid
//! for as if every shared table were written out, which covers all later work that goes through it once.

use super::{
    plain::{Data, Scalar, Table},
    value::{Quoted, Value},
};
use crate::{
    Encoding, Error, Limit, Limits, Result,
    json::MAX_DEPTH,
    vm::{Fault, TableView, View, Vm},
};
use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    collections::HashMap,
};

/// The steps that looking at one row, and at one item of any other list, costs.
pub const ROW_COST: usize = 60;
pub const ITEM_COST: usize = 12;
/// What one pair of a copy costs in steps, in output besides its strings, and in memory.
const PAIR_COST: usize = 100;
const PAIR_OUTPUT: usize = 4;
const PAIR_MEMORY: usize = 192;
/// A longer string is copied once, however often it is used.
const MAX_UNSHARED: usize = 64;

pub struct Reader<'vm> {
    vm: &'vm Vm,
    pub encoding: Encoding,
    /// What is left of each limit.
    pub steps: Cell<u64>,
    pub memory: Cell<usize>,
    output: Cell<usize>,
    /// Strings and tables by identity. `None` marks a table that is still being copied.
    copies: RefCell<HashMap<u64, Option<Measured>>>,
    /// How often a table was found inside itself, and was copied as nil there.
    pub cycles: Cell<usize>,
    /// Whether some text did not decode.
    pub has_bad_text: Cell<bool>,
}

/// A copy, and its extent if every shared table were written out.
#[derive(Clone, Default)]
struct Measured {
    data: Data,
    bytes: usize,
    pairs: usize,
    height: usize,
}

impl<'vm> Reader<'vm> {
    pub fn new(vm: &'vm Vm, encoding: Encoding) -> Self {
        Self {
            vm,
            encoding,
            steps: Self::steps_within(&vm.limits).into(),
            memory: vm.limits.memory.into(),
            output: vm.output_left().into(),
            copies: RefCell::default(),
            cycles: 0.into(),
            has_bad_text: false.into(),
        }
    }

    /// Reading has a budget of its own, so that it can follow a script that used up the first.
    pub fn steps_within(limits: &Limits) -> u64 {
        limits.steps.max(Limits::default().steps)
    }

    #[cold]
    fn past(&self, limit: Limit) -> Error {
        Error::past(limit, &self.vm.limits)
    }

    #[inline]
    pub fn charge(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get().checked_sub(steps as u64).ok_or_else(|| self.past(Limit::Steps))?);
        Ok(())
    }

    /// Pays for memory that holds what was read.
    #[inline]
    pub fn keep(&self, bytes: usize) -> Result<()> {
        self.memory.set(self.memory.get().checked_sub(bytes).ok_or_else(|| self.past(Limit::Memory))?);
        Ok(())
    }

    #[inline]
    fn show(&self, bytes: usize) -> Result<()> {
        self.output.set(self.output.get().checked_sub(bytes).ok_or_else(|| self.past(Limit::Output))?);
        Ok(())
    }

    pub fn globals(&self) -> View<'vm> {
        self.vm.view_globals().into()
    }

    /// A key to look up many times.
    pub fn key(&self, name: &str) -> View<'vm> {
        self.vm.view_string(name.as_bytes())
    }

    /// Nil unless `table` is one.
    pub fn field(&self, table: View<'vm>, name: &str) -> View<'vm> {
        table.get(self.key(name))
    }

    /// What `pairs` gives, paid for at `cost` steps a slot; nothing unless `table` is one.
    pub fn pairs(
        &self,
        table: View<'vm>,
        cost: usize,
    ) -> Result<impl Iterator<Item = (View<'vm>, View<'vm>)> + use<'vm>> {
        self.charge(table.as_table().map_or(0, TableView::slots).saturating_mul(cost))?;
        Ok(table.as_table().into_iter().flat_map(TableView::pairs))
    }

    #[inline(always)]
    pub fn quoted(&self, value: View<'vm>) -> Quoted<'vm> {
        value.quoted(self.encoding)
    }

    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        self.show(bytes.len())?;
        let (text, has_replacements) = self.encoding.decode(bytes);
        if let Cow::Owned(text) = &text {
            self.keep(text.len())?;
            self.has_bad_text.set(self.has_bad_text.get() | has_replacements);
        }
        Ok(text)
    }

    /// The value as `tostring` gives it.
    #[inline]
    pub fn string(&self, value: View<'vm>) -> Result<Cow<'vm, str>> {
        match value.bytes() {
            Some(bytes) => self.decode(bytes),
            None => {
                self.charge(ROW_COST)?;
                Ok(self.decode(&value.to_text())?.into_owned().into())
            }
        }
    }

    /// A string or a number as text.
    #[inline]
    pub fn text(&self, value: View<'vm>) -> Result<Option<Cow<'vm, str>>> {
        value.is_text().then(|| self.string(value)).transpose()
    }

    #[inline]
    pub fn copy(&self, value: View<'vm>) -> Result<Data> {
        if !value.is_indexable() {
            return Ok(simple(value));
        }
        let Measured { data, bytes, pairs, .. } = self.measure(value, 0)?;
        self.show(pairs.saturating_mul(PAIR_OUTPUT).saturating_add(bytes))?;
        self.charge(pairs.saturating_mul(PAIR_COST))?;
        Ok(data)
    }

    fn measure(&self, value: View<'vm>, depth: usize) -> Result<Measured> {
        let is_shared = value.is_table() || value.bytes().is_some_and(|bytes| bytes.len() > MAX_UNSHARED);
        if is_shared && let Some(known) = self.copies.borrow().get(&value.identity()) {
            self.cycles.update(|cycles| cycles + usize::from(known.is_none()));
            return Ok(known.clone().unwrap_or_default());
        }
        let cycles = self.cycles.get();
        let copy = match value.as_table() {
            Some(table) => {
                self.copies.borrow_mut().insert(value.identity(), None);
                self.measure_table(table, depth)?
            }
            None => {
                let bytes = value.bytes().unwrap_or_default();
                self.keep(bytes.len())?;
                self.has_bad_text.update(|has| has || self.encoding.decode(bytes).1);
                Measured { data: simple(value), bytes: bytes.len(), ..Measured::default() }
            }
        };
        // Where a cycle is cut depends on the way in, so such a copy serves only once.
        if self.cycles.get() > cycles {
            self.copies.borrow_mut().remove(&value.identity());
        } else if is_shared {
            self.copies.borrow_mut().insert(value.identity(), Some(copy.clone()));
        }
        Ok(copy)
    }

    fn measure_table(&self, table: TableView<'vm>, depth: usize) -> Result<Measured> {
        let too_deep = || Err(Error::limit(Fault::Depth, &self.vm.limits));
        if depth >= MAX_DEPTH {
            return too_deep();
        }
        self.keep(PAIR_MEMORY)?;
        let mut copy = Table::default();
        let mut whole = Measured { height: 1, ..Measured::default() };
        let mut opaque_keys = 0;
        for (key, value) in self.pairs(table.into(), 1)? {
            self.keep(PAIR_MEMORY)?;
            let key = if key.is_table() { Measured::default() } else { self.measure(key, depth)? };
            let value = self.measure(value, depth + 1)?;
            whole.bytes = whole.bytes.saturating_add(key.bytes).saturating_add(value.bytes);
            whole.pairs = whole.pairs.saturating_add(value.pairs).saturating_add(1);
            whole.height = whole.height.max(value.height + 1);
            // Storing the key hashes it.
            self.charge(key.bytes / 8)?;
            let key = match key.data {
                Data::Scalar(key) if key != Scalar::Opaque(0) => key,
                _ => {
                    opaque_keys += 1;
                    Scalar::Opaque(opaque_keys)
                }
            };
            copy.set(key, value.data);
        }
        if depth + whole.height > MAX_DEPTH {
            too_deep()
        } else {
            Ok(Measured { data: copy.into(), ..whole })
        }
    }
}

/// Any value but a table.
#[inline]
fn simple(value: View) -> Data {
    if value.is_nil() { Data::Nil } else { Scalar::of(value).unwrap_or(Scalar::Opaque(0)).into() }
}
