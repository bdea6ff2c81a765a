//! Raising errors, and finding out who catches them.

use super::{Fault, Gc, Result, Thread, Value, Vm, call::Step, stack::Guard};

/// How often a failing error handler is given its own error, before giving up on it.
const HANDLER_ATTEMPTS: usize = 20;
/// The steps that making and catching an error cost.
const ERROR_COST: usize = 100;

/// Where an error happened.
pub struct Place {
    /// A chunk's [short name](crate::bytecode::short_name).
    pub file: Vec<u8>,
    /// A stripped chunk has none.
    pub line: Option<u32>,
}

impl Place {
    /// How a message starts: `file:line: `.
    pub fn prefix(&self) -> Vec<u8> {
        let line = self.line.map_or("?".into(), |line| line.to_string());
        [&self.file[..], b":", line.as_bytes(), b": "].concat()
    }

    /// The place that the VM put at the start of `error`. Text that merely looks like one is none.
    pub fn of_error(error: Value) -> Option<Self> {
        let message = error.as_string()?;
        let place = message.bytes()[..message.place_length.get().into()].strip_suffix(b": ")?;
        let colon = memchr::memrchr(b':', place)?;
        let line = str::from_utf8(&place[colon + 1..]).ok()?.parse().ok();
        Some(Self { file: place[..colon].into(), line })
    }
}

impl Vm {
    /// Starts an error with any value.
    pub fn raise(&mut self, value: Value) -> Fault {
        self.error = value;
        Fault::Error
    }

    pub fn raise_text(&mut self, message: impl AsRef<[u8]>) -> Fault {
        self.string(message).map_or_else(|fault| fault, |message| self.raise(message))
    }

    /// Starts an error whose message begins with `place`, if there is one.
    pub fn raise_at(&mut self, place: Option<Place>, message: &[u8]) -> Fault {
        let prefix = place.map_or(Vec::new(), |place| place.prefix());
        let string = match self.intern(&[&prefix, message].concat()) {
            Ok(string) => string,
            Err(fault) => return fault,
        };
        if !prefix.is_empty() {
            string.place_length.set(prefix.len() as u8);
        }
        self.raise(string.into())
    }

    /// An error of the running native function, placed at the line that called it.
    #[cold]
    pub fn error(&mut self, message: impl AsRef<[u8]>) -> Fault {
        self.raise_at(self.place_at(1), message.as_ref())
    }

    /// An error of the running instruction.
    #[cold]
    pub(super) fn fail(&mut self, message: impl AsRef<[u8]>) -> Fault {
        self.raise_at(self.place_at(0), message.as_ref())
    }

    /// The value that a script catches for `fault`. A limit has none, and stays a fault.
    pub fn catch(&mut self, fault: Fault) -> Result<Value> {
        match fault {
            Fault::Error => {
                self.heap.charge(ERROR_COST)?;
                Ok(std::mem::replace(&mut self.error, Value::NIL))
            }
            Fault::SystemMemory => {
                self.heap.wants_collection = true;
                self.string("not enough memory")
            }
            _ => Err(fault),
        }
    }

    /// Runs `body`. If it fails, puts the stack back as it was, so that the caller may go on.
    pub fn attempt<T, E>(&mut self, body: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let (depth, top) = (self.stack.frames.len(), self.stack.top);
        body(self).inspect_err(|_| self.unwind_to(depth, top))
    }

    fn unwind_to(&mut self, depth: usize, top: usize) {
        let first_dead = self.stack.frames.get(depth).map_or(top, |frame| top.min(frame.slot as usize));
        self.stack.close_upvalues(first_dead);
        self.stack.frames.truncate(depth);
        self.stack.top = top.min(self.stack.slots.len());
    }

    /// Finds the step after `fault`, looking only above frame `depth` of `thread`. Where nothing
    /// there catches it, `thread` is the running one again.
    pub(super) fn recover(&mut self, mut fault: Fault, thread: Gc<Thread>, depth: usize) -> Result<Step> {
        loop {
            let floor = if self.thread == thread { depth } else { 0 };
            let guarded = self.stack.frames[floor..].iter().rposition(|frame| frame.guard != Guard::None);
            fault = match guarded {
                Some(above) if fault.is_catchable() => match self.deliver(fault, floor + above) {
                    Ok(step) => return Ok(step),
                    Err(fault) => fault,
                },
                _ if self.thread == thread => return Err(fault),
                _ => self.kill_coroutine(fault),
            };
        }
    }

    /// Makes the guarded frame at `index` return false and the error.
    fn deliver(&mut self, fault: Fault, index: usize) -> Result<Step> {
        let guard = std::mem::replace(&mut self.stack.frames[index].guard, Guard::None);
        let base = self.stack.frames[index].base as usize;
        let mut error = self.catch(fault)?;
        if guard == Guard::Handle && fault == Fault::Error {
            error = self.run_handler(self.stack.slots[base], error)?;
        }
        self.unwind_to(index + 1, base);
        self.push(false)?;
        self.push(error)?;
        Ok(Step::Return { first: base as u32 })
    }

    /// Calls the handler on top of the frames that failed, so that it can look at them.
    fn run_handler(&mut self, handler: Value, mut error: Value) -> Result<Value> {
        let was_handling = std::mem::replace(&mut self.is_handling_error, true);
        let mut handle = || {
            for _ in 0..HANDLER_ATTEMPTS {
                self.stack.top = self.stack.top.max(self.stack.frame().end());
                // The slot keeps the handler alive for the next attempt.
                match self.attempt(|vm| vm.push(handler).and_then(|()| vm.call_one(handler, &[error]))) {
                    Ok(result) => return Ok(result),
                    Err(fault) => error = self.catch(fault)?,
                }
            }
            self.string("error in error handling")
        };
        let result = handle();
        self.is_handling_error = was_handling;
        result
    }
}
