//! Metatables, and the names of their events.

use super::{Gc, Table, Unpacked, Value, Vm};

macro_rules! events {
    ($($event:ident $name:literal,)*) => {
        /// A key of a metatable that the VM or the libraries look for.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Event {
            $($event,)*
        }

        impl Event {
            pub(super) const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

events! {
    Index "__index",
    NewIndex "__newindex",
    Call "__call",
    Add "__add",
    Subtract "__sub",
    Multiply "__mul",
    Divide "__div",
    Modulo "__mod",
    Power "__pow",
    Negate "__unm",
    Length "__len",
    Concat "__concat",
    Equal "__eq",
    Less "__lt",
    AtMost "__le",
    Finalize "__gc",
    Mode "__mode",
    ToString "__tostring",
    Metatable "__metatable",
    Pairs "__pairs",
    Ipairs "__ipairs",
}

impl Event {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Vm {
    #[inline(always)]
    pub fn metatable_of(&self, value: Value) -> Option<Gc<Table>> {
        if let Some(table) = value.as_table() {
            table.metatable()
        } else if let Some(userdata) = value.as_userdata() {
            userdata.metatable.get()
        } else {
            self.type_metatables[value.type_of() as usize]
        }
    }

    /// Sets the metatable of a table or a userdata, or that of all values of another type.
    pub fn set_metatable(&mut self, value: Value, metatable: Option<Gc<Table>>) {
        let has_finalizer =
            metatable.is_some_and(|metatable| !self.event_in(metatable, Event::Finalize).is_nil());
        match value.unpack() {
            Unpacked::Table(table) => table.metatable.set(metatable),
            Unpacked::Userdata(userdata) => userdata.metatable.set(metatable),
            _ => return self.type_metatables[value.type_of() as usize] = metatable,
        }
        if has_finalizer {
            self.collector.register_finalizer(value);
        }
    }

    /// What `value`'s metatable has for `event`, or nil.
    #[inline(always)]
    pub fn metamethod(&self, value: Value, event: Event) -> Value {
        self.metatable_of(value).map_or(Value::NIL, |metatable| self.event_in(metatable, event))
    }

    #[inline(always)]
    pub(super) fn event_in(&self, metatable: Gc<Table>, event: Event) -> Value {
        let name = self.event_names[event as usize];
        if event == Event::Index {
            return metatable.field(name, &metatable.index_hint).map_or(Value::NIL, |handler| handler.get());
        }
        metatable.get_from_hash(name)
    }
}
