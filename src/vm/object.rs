//! What all heap objects have in common, and userdata.

use super::{Result, Table, Value, Vm};
use std::{any::Any, cell::Cell, ops::Deref, ptr::NonNull, rc::Rc};

/// A pointer to a heap object. It is valid for as long as the collector can reach the object; see
/// the rule on safe points in [`super`].
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `pointer` must be to an initialised object of this state.
    #[inline(always)]
    pub(super) unsafe fn from_raw(pointer: *mut T) -> Self {
        // SAFETY: objects are never at address zero.
        Self(unsafe { NonNull::new_unchecked(pointer) })
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// The items that were allocated right behind the object.
    #[inline(always)]
    pub(super) fn tail<Item>(self) -> *mut Item {
        self.as_ptr().wrapping_add(1).cast()
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: objects do not move, and change only through cells.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// The first byte of every object. Collections use two colours in turn, so marks never need
/// clearing: whatever the last collection reached looks unreached to this one.
#[repr(transparent)]
pub(super) struct Mark(Cell<u8>);

/// The mark that the current collection gives.
#[derive(Clone, Copy)]
pub(super) struct Colour(u8);

impl Colour {
    pub const FIRST: Self = Self(0b01);

    pub fn next(self) -> Self {
        Self(self.0 ^ 0b11)
    }
}

impl Mark {
    pub const fn fresh() -> Self {
        Self(Cell::new(0))
    }

    /// Has both colours, so it is never written to.
    pub const fn permanent() -> Self {
        Self(Cell::new(0b11))
    }

    #[inline(always)]
    pub fn has(&self, colour: Colour) -> bool {
        self.0.get() & colour.0 != 0
    }

    /// Says whether the mark is new.
    #[inline(always)]
    pub fn give(&self, colour: Colour) -> bool {
        let is_new = !self.has(colour);
        if is_new {
            self.0.set(colour.0);
        }
        is_new
    }
}

impl Value {
    #[inline(always)]
    pub(super) fn mark(&self) -> Option<&Mark> {
        // SAFETY: every object is `repr(C)` and starts with its mark.
        self.is_object().then(|| unsafe { &*self.address().cast::<Mark>() })
    }
}

/// A Rust value that Lua holds.
#[repr(C)]
pub struct Userdata {
    mark: Mark,
    pub(super) is_finalizable: Cell<bool>,
    pub(super) metatable: Cell<Option<Gc<Table>>>,
    pub user_value: Cell<Value>,
    payload: Rc<dyn Any>,
}

impl Userdata {
    pub fn payload<T: Any>(&self) -> Option<Rc<T>> {
        self.payload.clone().downcast().ok()
    }

    pub(super) fn payload_size(&self) -> usize {
        size_of_val(&*self.payload)
    }
}

impl Vm {
    pub fn new_userdata(&mut self, payload: Rc<dyn Any>) -> Result<Gc<Userdata>> {
        self.heap.account(size_of_val(&*payload))?;
        self.heap.new_owner(Userdata {
            mark: Mark::fresh(),
            is_finalizable: Cell::new(false),
            metatable: Cell::new(None),
            user_value: Cell::new(Value::NIL),
            payload,
        })
    }
}
