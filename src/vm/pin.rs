//! Values that Rust code keeps across safe points.

use super::{Value, Vm};
use std::{cell::RefCell, rc::Rc};

#[derive(Default)]
pub(super) struct Pins {
    slots: Vec<Value>,
    free: Vec<usize>,
}

impl Pins {
    pub fn values(&self) -> &[Value] {
        &self.slots
    }
}

/// Keeps a value alive. It may outlive its state, and only that state can read it.
pub struct Pin {
    pins: Rc<RefCell<Pins>>,
    index: usize,
}

impl Pin {
    fn new(owner: &Rc<RefCell<Pins>>, value: Value) -> Self {
        let mut pins = owner.borrow_mut();
        let index = pins.free.pop().unwrap_or_else(|| {
            pins.slots.push(Value::NIL);
            pins.slots.len() - 1
        });
        pins.slots[index] = value;
        Self { pins: owner.clone(), index }
    }

    /// The state may be gone, so the value must not be followed.
    fn value(&self) -> Value {
        self.pins.borrow().slots[self.index]
    }
}

impl Clone for Pin {
    fn clone(&self) -> Self {
        Self::new(&self.pins, self.value())
    }
}

impl PartialEq for Pin {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.pins, &other.pins) && self.value() == other.value()
    }
}

impl Vm {
    pub fn pin(&self, value: Value) -> Pin {
        Pin::new(&self.pins, value)
    }

    /// The pinned value, unless it belongs to another state.
    pub fn pinned(&self, pin: &Pin) -> Option<Value> {
        Rc::ptr_eq(&self.pins, &pin.pins).then(|| pin.value())
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut pins = self.pins.borrow_mut();
        pins.slots[self.index] = Value::NIL;
        pins.free.push(self.index);
    }
}
