//! A Lua value in eight bytes.
//!
//! A number is its own bits. Everything else hides among the NaNs that no arithmetic produces: the
//! top 16 bits are a tag and the rest a pointer. Strings are interned, so apart from numbers two
//! values are equal exactly when their bits are.

use super::{Closure, Gc, Native, Str, Table, Thread, Userdata};
use std::ptr;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value(u64);

const TAG_SHIFT: u32 = 48;
const PAYLOAD: u64 = (1 << TAG_SHIFT) - 1;
const FIRST_TAG: u64 = 0xFFF9;
/// Nil, the booleans and light userdata.
const IMMEDIATE_TAG: u64 = 0xFFFF;

/// A value taken apart.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Nil,
    Boolean(bool),
    Number(f64),
    String(Gc<Str>),
    Table(Gc<Table>),
    Closure(Gc<Closure>),
    Native(Gc<Native>),
    Userdata(Gc<Userdata>),
    Thread(Gc<Thread>),
    /// A bare identity, as `debug.upvalueid` gives.
    LightUserdata,
}

/// The types that `type` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Nil,
    Boolean,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Thread,
}

impl Type {
    pub const COUNT: usize = Type::Thread as usize + 1;

    pub fn name(self) -> &'static str {
        ["nil", "boolean", "number", "string", "table", "function", "userdata", "thread"][self as usize]
    }
}

macro_rules! objects {
    ($($tag:literal $variant:ident $accessor:ident $object:ty,)*) => {
        impl Value {
            $(
                #[inline(always)]
                pub fn $accessor(self) -> Option<Gc<$object>> {
                    // SAFETY: only the `From` below makes a value with this tag.
                    (self.0 >> TAG_SHIFT == $tag).then(|| unsafe { Gc::from_raw(self.address().cast()) })
                }
            )*

            #[inline(always)]
            pub fn unpack(self) -> Unpacked {
                match self.0 >> TAG_SHIFT {
                    // SAFETY: only the `From` below makes a value with this tag.
                    $($tag => Unpacked::$variant(unsafe { Gc::from_raw(self.address().cast()) }),)*
                    IMMEDIATE_TAG if self.is_nil() => Unpacked::Nil,
                    IMMEDIATE_TAG if self.0 >= Self::TRUE.0 => Unpacked::Boolean(self.is_truthy()),
                    IMMEDIATE_TAG => Unpacked::LightUserdata,
                    _ => Unpacked::Number(self.as_float()),
                }
            }
        }

        $(impl From<Gc<$object>> for Value {
            #[inline(always)]
            fn from(object: Gc<$object>) -> Self {
                Self($tag << TAG_SHIFT | object.as_ptr().expose_provenance() as u64)
            }
        })*
    };
}

objects! {
    0xFFF9 String as_string Str,
    0xFFFA Table as_table Table,
    0xFFFB Closure as_closure Closure,
    0xFFFC Native as_native Native,
    0xFFFD Userdata as_userdata Userdata,
    0xFFFE Thread as_thread Thread,
}

impl Value {
    pub const NIL: Self = Self(u64::MAX);
    pub const FALSE: Self = Self(u64::MAX - 1);
    pub const TRUE: Self = Self(u64::MAX - 2);

    /// The result of arithmetic on numbers that were values, which cannot look like a tag.
    #[inline(always)]
    pub(super) fn computed(number: f64) -> Self {
        Self(number.to_bits())
    }

    pub fn light_userdata(identity: u32) -> Self {
        Self(IMMEDIATE_TAG << TAG_SHIFT | u64::from(identity))
    }

    /// A position in a table, kept in a register. It is a number, if a very small one.
    #[inline(always)]
    pub(super) fn cursor(position: usize) -> Self {
        Self(u64::from(position as u32))
    }

    #[inline(always)]
    pub(super) fn as_cursor(self) -> Option<usize> {
        u32::try_from(self.0).ok().map(|position| position as usize)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The number, or a NaN for any other type. Fast paths compute first and look for NaN after.
    #[inline(always)]
    pub(super) fn as_float(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        (self.0 < FIRST_TAG << TAG_SHIFT).then(|| self.as_float())
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0 == Self::NIL.0
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0 < Self::FALSE.0
    }

    #[inline(always)]
    pub fn is_function(self) -> bool {
        self.as_closure().is_some() || self.as_native().is_some()
    }

    /// `None` for nil.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (!self.is_nil()).then_some(self)
    }

    /// Whether the value points to an object.
    #[inline(always)]
    pub(super) fn is_object(self) -> bool {
        (FIRST_TAG..IMMEDIATE_TAG).contains(&(self.0 >> TAG_SHIFT))
    }

    #[inline(always)]
    pub(super) fn address(self) -> *mut u8 {
        ptr::with_exposed_provenance_mut((self.0 & PAYLOAD) as usize)
    }

    #[inline]
    pub fn type_of(self) -> Type {
        match self.unpack() {
            Unpacked::Nil => Type::Nil,
            Unpacked::Boolean(_) => Type::Boolean,
            Unpacked::Number(_) => Type::Number,
            Unpacked::String(_) => Type::String,
            Unpacked::Table(_) => Type::Table,
            Unpacked::Closure(_) | Unpacked::Native(_) => Type::Function,
            Unpacked::Userdata(_) | Unpacked::LightUserdata => Type::Userdata,
            Unpacked::Thread(_) => Type::Thread,
        }
    }

    pub fn type_name(self) -> &'static str {
        self.type_of().name()
    }
}

/// Lua's `rawequal`.
impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match self.as_number() {
            Some(number) => number == other.as_float(),
            None => self.0 == other.0,
        }
    }
}

impl From<f64> for Value {
    /// A NaN from outside may carry any payload, so only its sign is kept.
    #[inline(always)]
    fn from(number: f64) -> Self {
        if number.is_nan() {
            std::hint::cold_path();
            return Self::computed(f64::NAN.copysign(number));
        }
        Self::computed(number)
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Self {
        Self::computed(count as i64 as f64)
    }
}

impl From<i64> for Value {
    #[inline(always)]
    fn from(number: i64) -> Self {
        Self::computed(number as f64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        Self(Self::FALSE.0 - u64::from(truth))
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NIL, Into::into)
    }
}

const _: () = assert!(size_of::<Value>() == 8);
