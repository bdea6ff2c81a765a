//! When to collect, what the roots are, and finalizers. Collections stop the world, so the
//! interpreter needs no write barriers.

use super::{
    Event, Result, Unpacked, Value, Vm,
    heap::STRESS,
    marker::Marker,
    object::{Colour, Mark},
    string::Interner,
};
use std::collections::{HashMap, VecDeque};

/// A larger buffer for building strings is let go at a collection.
const KEPT_TEXT: usize = 1 << 20;

pub(super) struct Collector {
    colour: Colour,
    /// Objects with `__gc`, oldest first.
    finalizable: Vec<Value>,
    /// Unreachable objects whose `__gc` is yet to run.
    doomed: VecDeque<Value>,
    is_finalizing: bool,
    pub identities: HashMap<*mut u8, u32, foldhash::fast::RandomState>,
    pub last_identity: u32,
}

impl Collector {
    pub fn new() -> Self {
        Self {
            colour: Colour::FIRST,
            finalizable: Vec::new(),
            doomed: VecDeque::new(),
            is_finalizing: false,
            identities: HashMap::default(),
            last_identity: 0,
        }
    }

    pub fn register_finalizer(&mut self, object: Value) {
        if !set_finalizable(object, true) {
            self.finalizable.push(object);
        }
    }
}

/// Gives the old setting.
fn set_finalizable(object: Value, is_finalizable: bool) -> bool {
    match object.unpack() {
        Unpacked::Table(table) => table.is_finalizable.replace(is_finalizable),
        Unpacked::Userdata(userdata) => userdata.is_finalizable.replace(is_finalizable),
        _ => unreachable!("only tables and userdata have finalizers"),
    }
}

impl Vm {
    /// Collects if it is time to. The running thread's values from `top` up must be dead.
    #[inline(always)]
    pub fn safe_point(&mut self, top: usize) -> Result<()> {
        if self.heap.wants_collection { self.collect_when_due(top) } else { Ok(()) }
    }

    #[cold]
    fn collect_when_due(&mut self, top: usize) -> Result<()> {
        if self.heap.is_stopped {
            self.heap.wants_collection = STRESS;
            return Ok(());
        }
        self.stack.top = top;
        self.collect()
    }

    /// Collects now, and runs the finalizers of what has died.
    pub fn collect(&mut self) -> Result<()> {
        let work = self.mark_and_sweep();
        self.heap.charge(if STRESS { 0 } else { work })?;
        self.run_finalizers()
    }

    fn mark_and_sweep(&mut self) -> usize {
        let collector = &mut self.collector;
        collector.colour = collector.colour.next();
        let colour = collector.colour;
        let mut marker = Marker::new(&mut self.heap, colour, self.event_names[Event::Mode as usize]);
        marker.visit_stack(&mut self.stack);
        let tables =
            self.type_metatables.into_iter().chain([Some(self.globals), self.registry, self.modules]);
        tables.for_each(|table| marker.visit(table.into()));
        let pinned = self.pins.borrow();
        let others = [self.thread.into(), self.error];
        for &root in self
            .event_names
            .iter()
            .chain(&self.type_names)
            .chain(&others)
            .chain(pinned.values())
            .chain(&collector.doomed)
        {
            marker.visit(root);
        }
        // Sweeping may drop Rust values that hold pins.
        drop(pinned);
        self.tracer.propagate(&mut marker);

        // An object that comes back for its finalizer is already gone from weak values, but not yet
        // from weak keys.
        marker.clear_weak_values();
        let doomed: Vec<Value> =
            collector.finalizable.extract_if(.., |object| !marker.has_reached(*object)).collect();
        doomed.iter().for_each(|&object| marker.visit(object));
        collector.doomed.extend(doomed.into_iter().rev());
        self.tracer.propagate(&mut marker);
        let (work, owned) = marker.finish();

        let strings = &mut self.interner.strings;
        // Capacities depend on hashes, so the work is counted by lengths, and the room kept near them.
        let work = work + 2 * (strings.len() + collector.identities.len()) + collector.finalizable.len();
        strings.retain(|string| string.mark.has(colour));
        self.interner.shrink();
        // SAFETY: each key is an object that has not been swept yet, and starts with its mark.
        collector.identities.retain(|object, _| unsafe { &*object.cast::<Mark>() }.has(colour));
        collector.identities.shrink_to(2 * collector.identities.len());
        self.tracer.forget_unmarked(colour);
        self.text.shrink_to(KEPT_TEXT);
        self.heap.sweep(colour, owned + self.interner.strings.len() * Interner::OVERHEAD);
        work
    }

    fn run_finalizers(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.collector.is_finalizing, true) {
            return Ok(());
        }
        let mut outcome = Ok(());
        while let (Ok(()), Some(&object)) = (outcome, self.collector.doomed.front()) {
            self.collector.doomed.pop_front();
            outcome = self.finalize(object);
        }
        self.collector.is_finalizing = false;
        outcome
    }

    fn finalize(&mut self, object: Value) -> Result<()> {
        set_finalizable(object, false);
        let finalizer = self.metamethod(object, Event::Finalize);
        if !finalizer.is_function() {
            return Ok(());
        }
        let Err(fault) = self.attempt(|vm| vm.call_one(finalizer, &[object])) else { return Ok(()) };
        let error = self.catch(fault)?;
        let message = error.as_string();
        let message = message.as_ref().map_or(&b"no message"[..], |message| message.bytes());
        Err(self.raise_text([b"error in __gc metamethod (", message, b")"].concat()))
    }

    /// Runs the finalizers of all objects, as closing a state does. Their errors are ignored.
    pub fn finalize_all(&mut self) {
        let collector = &mut self.collector;
        collector.doomed.extend(collector.finalizable.drain(..).rev());
        // Objects that finalizers make do not get their turn, or this might never end.
        self.heap.is_stopped = true;
        while self.run_finalizers().is_err_and(|fault| fault.is_catchable()) {}
    }
}
