//! What Lua makes of a value, and how a message shows it, whether it is in the heap or copied out.

use crate::{Encoding, number, vm::View};
use std::{borrow::Cow, fmt};

/// How many bytes of a script's string a message quotes.
const MAX_QUOTED: usize = 80;
/// How many choices or alternatives a message names.
const MAX_SHOWN: usize = 8;

/// A value without the contents of a table.
#[derive(Clone, Copy)]
pub enum Outline<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    String(&'a [u8]),
    Table,
    /// In the game's files, nothing else can be made.
    Function,
}

pub trait Value<'a>: Copy {
    fn outline(self) -> Outline<'a>;

    #[inline(always)]
    fn bytes(self) -> Option<&'a [u8]> {
        if let Outline::String(bytes) = self.outline() { Some(bytes) } else { None }
    }

    #[inline(always)]
    fn number(self) -> Option<f64> {
        if let Outline::Number(number) = self.outline() { Some(number) } else { None }
    }

    #[inline(always)]
    fn is_table(self) -> bool {
        matches!(self.outline(), Outline::Table)
    }

    /// Whether `..` takes the value.
    #[inline(always)]
    fn is_text(self) -> bool {
        matches!(self.outline(), Outline::String(_) | Outline::Number(_))
    }

    #[inline(always)]
    fn is_empty_string(self) -> bool {
        self.bytes().is_some_and(<[u8]>::is_empty)
    }

    /// Whether `value.field` is no error. A string has no fields of the game's, but it can be asked.
    #[inline(always)]
    fn is_indexable(self) -> bool {
        matches!(self.outline(), Outline::Table | Outline::String(_))
    }

    /// Whether a table can have the value as a key.
    #[inline(always)]
    fn is_key(self) -> bool {
        !matches!(self.outline(), Outline::Nil) && !self.number().is_some_and(f64::is_nan)
    }

    fn type_name(self) -> &'static str {
        match self.outline() {
            Outline::Nil => "nil",
            Outline::Boolean(_) => "boolean",
            Outline::Number(_) => "number",
            Outline::String(_) => "string",
            Outline::Table => "table",
            Outline::Function => "function",
        }
    }

    /// What `tostring` gives, without an address.
    fn to_text(self) -> Cow<'a, [u8]> {
        match self.outline() {
            Outline::String(bytes) => bytes.into(),
            Outline::Number(number) => {
                let mut text = Vec::new();
                number::write(number, &mut text);
                text.into()
            }
            Outline::Boolean(truth) => if truth { "true" } else { "false" }.as_bytes().into(),
            Outline::Nil | Outline::Table | Outline::Function => self.type_name().as_bytes().into(),
        }
    }

    #[inline(always)]
    fn quoted(self, encoding: Encoding) -> Quoted<'a> {
        Quoted(self.outline(), encoding)
    }
}

impl<'a> Value<'a> for Outline<'a> {
    fn outline(self) -> Self {
        self
    }
}

impl<'vm> Value<'vm> for View<'vm> {
    #[inline(always)]
    fn outline(self) -> Outline<'vm> {
        if let Some(string) = self.as_string() {
            Outline::String(string.bytes())
        } else if let Some(number) = self.as_number() {
            Outline::Number(number)
        } else if self.is_nil() {
            Outline::Nil
        } else if self.as_table().is_some() {
            Outline::Table
        } else {
            self.as_boolean().map_or(Outline::Function, Outline::Boolean)
        }
    }
}

/// Shows a script's value in a message, briefly.
#[derive(Clone, Copy)]
pub struct Quoted<'a>(Outline<'a>, Encoding);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.0.to_text();
        // A few bytes more than are shown, so that no character is cut in half.
        let text = self.1.decode(&bytes[..bytes.len().min(MAX_QUOTED + 8)]).0;
        match self.0 {
            Outline::String(_) => write!(out, "\"{}\"", Brief(&text)),
            Outline::Nil | Outline::Boolean(_) | Outline::Number(_) => out.write_str(&text),
            Outline::Table | Outline::Function => write!(out, "a {text}"),
        }
    }
}

/// Shows the start of a script's text in a message, on one line.
#[derive(Clone, Copy)]
pub struct Brief<'a>(pub &'a str);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.floor_char_boundary(MAX_QUOTED));
        write!(out, "{}{}", shown.replace('\n', "\\n"), if rest.is_empty() { "" } else { "..." })
    }
}

/// The first few of `items`, for a message.
pub fn some_of(items: impl Iterator<Item = impl fmt::Display>, separator: &str) -> String {
    let mut shown: Vec<_> = items.take(MAX_SHOWN + 1).map(|item| item.to_string()).collect();
    if let Some(last) = shown.get_mut(MAX_SHOWN) {
        *last = "...".into();
    }
    shown.join(separator)
}
