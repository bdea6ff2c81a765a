//! Read-only views of the heap, for the layers that are not trusted with the rule on safe points.
//!
//! A view borrows its [`Vm`]. Whatever could free or move an object needs the `Vm` mutably, so the
//! borrow checker proves that no view, and no slice taken from one, outlives what it shows.

use super::{Gc, Pin, Str, Table, Type, Value, Vm};
use std::{cell::Cell, marker::PhantomData, ptr};

/// Any value. It compares as `rawequal` does.
#[derive(Clone, Copy, PartialEq)]
pub struct View<'vm>(Value, PhantomData<&'vm Vm>);

#[derive(Clone, Copy, PartialEq)]
pub struct TableView<'vm>(Gc<Table>, PhantomData<&'vm Vm>);

#[derive(Clone, Copy)]
pub struct StringView<'vm>(Gc<Str>, PhantomData<&'vm Vm>);

impl Vm {
    /// The pinned value, unless it belongs to another state.
    pub fn view(&self, pin: &Pin) -> Option<View<'_>> {
        self.pinned(pin).map(View::new)
    }

    pub fn view_globals(&self) -> TableView<'_> {
        TableView(self.globals, PhantomData)
    }

    /// The string with these bytes. It is nil if the state has none, and then no table has that key.
    pub fn view_string(&self, bytes: &[u8]) -> View<'_> {
        View::new(self.interner.find(bytes, self.interner.hasher.hash(bytes)).into())
    }
}

impl<'vm> View<'vm> {
    pub const NIL: Self = Self(Value::NIL, PhantomData);

    #[inline(always)]
    fn new(value: Value) -> Self {
        Self(value, PhantomData)
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0.is_nil()
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0.is_truthy()
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        let is_boolean = self.0.bits() == Value::TRUE.bits() || self.0.bits() == Value::FALSE.bits();
        is_boolean.then(|| self.is_truthy())
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        self.0.as_number()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<StringView<'vm>> {
        self.0.as_string().map(|string| StringView(string, PhantomData))
    }

    #[inline(always)]
    pub fn as_table(self) -> Option<TableView<'vm>> {
        self.0.as_table().map(|table| TableView(table, PhantomData))
    }

    pub fn type_of(self) -> Type {
        self.0.type_of()
    }

    /// A number that two views share only if they show the very same value.
    #[inline(always)]
    pub fn identity(self) -> u64 {
        self.0.bits()
    }

    /// `self[key]` without metamethods; nil unless this is a table.
    #[inline(always)]
    pub fn get(self, key: Self) -> Self {
        self.as_table().map_or(Self::NIL, |table| table.get(key))
    }

    /// What `ipairs` gives; nothing unless this is a table.
    #[inline(always)]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let table = self.as_table();
        (1..).map_while(move |key| Some(table?.item(key)).filter(|item| !item.is_nil()))
    }
}

impl<'vm> StringView<'vm> {
    pub const HEAD: usize = Str::HEAD;

    #[inline(always)]
    pub fn bytes(self) -> &'vm [u8] {
        // SAFETY: the string stays where it is while the state is borrowed.
        unsafe { &*ptr::from_ref(self.0.bytes()) }
    }

    /// The first bytes, padded with spaces.
    #[inline(always)]
    pub fn head(self) -> &'vm [u8; Str::HEAD] {
        // SAFETY: as in `bytes`.
        unsafe { &*ptr::from_ref(self.0.head()) }
    }

    /// Room for a fact about the bytes that a reader has worked out; 0 at first.
    #[inline(always)]
    pub fn note(&self) -> &Cell<u8> {
        &self.0.note
    }
}

impl<'vm> TableView<'vm> {
    #[inline(always)]
    fn table(self) -> &'vm Table {
        // SAFETY: the table and its parts stay where they are while the state is borrowed.
        unsafe { &*self.0.as_ptr() }
    }

    #[inline(always)]
    pub fn get(self, key: View<'vm>) -> View<'vm> {
        View::new(self.0.get(key.0))
    }

    #[inline(always)]
    pub fn item(self, key: usize) -> View<'vm> {
        View::new(self.0.get_integer(key as i64))
    }

    /// All pairs, in the order of `next`.
    pub fn pairs(self) -> impl Iterator<Item = (View<'vm>, View<'vm>)> + Clone {
        let mut cursor = 0;
        std::iter::from_fn(move || self.0.next(&mut cursor))
            .map(|(key, value)| (View::new(key), View::new(value)))
    }

    /// The hash part in order. A removed entry has a nil value.
    #[inline(always)]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (View<'vm>, View<'vm>)> {
        self.table().entries().iter().map(|entry| (View::new(entry.key.get()), View::new(entry.value.get())))
    }

    #[inline(always)]
    pub fn array_size(self) -> usize {
        self.0.items().len()
    }

    /// How many items come before the first nil, if the array part is known to hold no others.
    #[inline(always)]
    pub fn dense_length(self) -> Option<usize> {
        self.0.dense_items().map(<[_]>::len)
    }

    /// How many places going through the table looks at.
    #[inline(always)]
    pub fn slots(self) -> usize {
        self.array_size() + self.entries().len()
    }

    /// Lua's `rawlen`.
    pub fn length(self) -> usize {
        self.0.find_border(&mut 0)
    }
}

impl<'vm> From<TableView<'vm>> for View<'vm> {
    #[inline(always)]
    fn from(table: TableView<'vm>) -> Self {
        Self::new(table.0.into())
    }
}

impl<'vm> From<StringView<'vm>> for View<'vm> {
    fn from(string: StringView<'vm>) -> Self {
        Self::new(string.0.into())
    }
}

impl From<f64> for View<'_> {
    fn from(number: f64) -> Self {
        Self::new(number.into())
    }
}

impl From<bool> for View<'_> {
    fn from(truth: bool) -> Self {
        Self::new(truth.into())
    }
}
