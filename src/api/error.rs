//! The one error type of the public API.

use crate::{
    Advice, Limit, Limits, Spelling,
    bytecode::{LoadError, short_name},
    syntax::SyntaxError,
    vm::{Fault, Place, Value, Vm},
};
use serde::Serialize;
use std::{fmt, io, ops::Range, sync::Arc};

/// A script's message is cut to this length, so that it cannot flood a log.
const MAX_MESSAGE: usize = 4096;

/// A result with dstlua's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source is not Lua.
    Syntax,
    /// The script failed while running.
    Runtime,
    /// One of the [`Limits`] was reached.
    Limit,
    /// The bytecode is damaged, or from another program or a newer release.
    Bytecode,
    /// A file could not be read or written.
    Io,
    /// A value does not fit the Rust type that was asked for, or belongs to another state.
    Conversion,
    /// An edit could not be made exactly, so it was not made.
    Refused,
    /// A request or an option is not one that dstlua has.
    Usage,
}

/// Why an operation failed, and where. It displays as PUC Lua's message would: `file:line: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// What the caller could do about it, and where in `message` the words for that start.
    advice: Option<(Advice, usize)>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    range: Option<Range<usize>>,
    traceback: Option<String>,
    /// While this lives, the state keeps the value that the script raised.
    ticket: Option<Arc<()>>,
}

impl Error {
    /// An error with no place in a source.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            advice: None,
            file: None,
            line: None,
            column: None,
            range: None,
            traceback: None,
            ticket: None,
        }))
    }

    /// An error for a host function to return. The script can catch it with `pcall`.
    pub fn runtime(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Runtime, message.to_string())
    }

    pub(crate) fn refusal(reason: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Refused, format!("cannot edit: {reason}"))
    }

    pub(super) fn conversion(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Conversion, message.to_string())
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message, without the file and line. It may hold a script's own text, control characters too.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Which option would get past the error, such as the limit that was reached.
    pub fn advice(&self) -> Option<Advice> {
        self.0.advice.map(|(advice, _)| advice)
    }

    /// The error with the option in its message named as `spelling` does. At first it is a flag.
    #[must_use]
    pub fn spelled(mut self, spelling: Spelling) -> Self {
        if let Some((advice, start)) = self.0.advice {
            self.0.message.replace_range(start.., &advice.worded(spelling));
        }
        self
    }

    pub(crate) fn with_advice(mut self, advice: Advice) -> Self {
        self.0.advice = Some((advice, self.0.message.len()));
        self.spelled(Spelling::Flag)
    }

    /// The error with its place in its message, for one whose file the reader does not have.
    pub(crate) fn flattened(mut self) -> Self {
        (self.0.column, self.0.range) = (None, None);
        match self.0.file.take().zip(self.0.line.take()) {
            Some((file, line)) => self.about(format_args!("{file}:{line}")),
            None => self,
        }
    }

    /// The error, said to be about `subject`.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        let prefix = format!("{subject}: ");
        self.0.message.insert_str(0, &prefix);
        self.0.advice = self.0.advice.map(|(advice, start)| (advice, start + prefix.len()));
        self
    }

    /// The name of the chunk that `line` is in.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// For a syntax error, the character of the line, counted from 1.
    pub fn column(&self) -> Option<u32> {
        self.0.column
    }

    /// For a syntax error, the bytes of the source at fault.
    pub fn range(&self) -> Option<Range<usize>> {
        self.0.range.clone()
    }

    /// For an error of a script that a [`Lua`](crate::Lua) ran, the calls that led to it.
    pub fn traceback(&self) -> Option<&str> {
        self.0.traceback.as_deref()
    }

    pub(super) fn with_origin(mut self, traceback: Option<String>, ticket: Option<Arc<()>>) -> Self {
        (self.0.traceback, self.0.ticket) = (traceback, ticket);
        self
    }

    pub(super) fn ticket(&self) -> Option<&Arc<()>> {
        self.0.ticket.as_ref()
    }

    pub(crate) fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.0.message = format!("{}; {hint}", self.0.message);
        self
    }

    pub(crate) fn syntax(error: SyntaxError, chunk_name: &[u8]) -> Self {
        let SyntaxError { message, line, column, range } = error;
        let (file, line, column, range) =
            (Some(display_name(chunk_name)), Some(line), Some(column), Some(range));
        Self(Box::new(Details { file, line, column, range, ..*Self::new(ErrorKind::Syntax, message).0 }))
    }

    /// The error for having reached one of `limits`.
    pub(crate) fn past(limit: Limit, limits: &Limits) -> Self {
        let message = match limit {
            Limit::Source => format!("the input is larger than the limit of {}", Size(limits.source)),
            Limit::Steps => format!("the script took more than the limit of {} steps", limits.steps),
            Limit::Memory => {
                format!("the script needs more memory than the limit of {}", Size(limits.memory))
            }
            Limit::Output => format!("the output is larger than the limit of {}", Size(limits.output)),
        };
        Self::new(ErrorKind::Limit, message).with_advice(Advice::Raise(limit))
    }

    /// The error for a fault that is not a Lua error.
    pub(crate) fn limit(fault: Fault, limits: &Limits) -> Self {
        match fault {
            Fault::Steps => Self::past(Limit::Steps, limits),
            Fault::Memory => Self::past(Limit::Memory, limits),
            Fault::Output => Self::past(Limit::Output, limits),
            Fault::Depth => {
                Self::new(ErrorKind::Limit, "the result nests deeper than the limit of 200 tables")
            }
            Fault::SystemMemory => Self::new(ErrorKind::Runtime, "not enough memory"),
            Fault::Error | Fault::Exit => Self::new(ErrorKind::Runtime, "the script was stopped"),
        }
    }

    /// The error for a fault whose frames are still on the stack. It runs no Lua code.
    pub(crate) fn from_fault(vm: &mut Vm, fault: Fault) -> Self {
        let (mut error, place) = match vm.catch(fault) {
            Ok(value) => (Self::new(ErrorKind::Runtime, describe(vm, value)), Place::of_error(value)),
            Err(fault) => (Self::limit(fault, &vm.limits), None),
        };
        if let Some(place) = &place {
            error.0.message.drain(..String::from_utf8_lossy(&place.prefix()).len());
        }
        let innermost = || (0..vm.depth(vm.running_thread())).find_map(|level| vm.place_at(level));
        if let Some(Place { file, line }) = place.or_else(innermost) {
            error.0.file = Some(String::from_utf8_lossy(&file).into());
            error.0.line = line;
        }
        error
    }
}

fn display_name(chunk_name: &[u8]) -> String {
    String::from_utf8_lossy(&short_name(chunk_name)).into()
}

fn describe(vm: &mut Vm, value: Value) -> String {
    match vm.coerce_to_string(value).ok().flatten().as_ref().map(|text| text.bytes()) {
        Some(text) if text.len() > MAX_MESSAGE => {
            format!("{}...", String::from_utf8_lossy(&text[..MAX_MESSAGE]))
        }
        Some(text) => String::from_utf8_lossy(text).into(),
        None => format!("(error object is a {} value)", value.type_name()),
    }
}

/// A number of bytes, in the unit that people would use.
struct Size(usize);

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes @ 1.. if bytes % (1 << 20) == 0 => write!(out, "{} MiB", bytes >> 20),
            bytes => write!(out, "{bytes} bytes"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (self.file(), self.line()) {
            write!(out, "{file}:{line}: ")?;
        }
        out.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// Why something failed.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Error"))]
pub(crate) struct Serialized<'a> {
    /// What kind of thing went wrong.
    kind: ErrorKind,
    /// What went wrong, without the file and line.
    message: &'a str,
    /// Counted from 1.
    line: Option<u32>,
    /// Counted from 1. Only a syntax error has one.
    column: Option<u32>,
}

/// As in a row of `dstlua scan`: `kind`, `message`, `line` and `column`.
impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Serialized { kind: self.kind(), message: self.message(), line: self.line(), column: self.column() }
            .serialize(serializer)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::new(ErrorKind::Bytecode, error.to_string())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}
